"""Each way of sending a request reaches the run once, whole, and plays from a recording."""

import os
import signal
import subprocess
import sys
import time
from urllib.parse import quote

import pytest

from evoskill.learning.replay.substitute import perturb, renamed
from evoskill.model.recording import Exchange
from evoskill.model.write import Write
from evoskill.surfaces.browser.playback import Playback
from evoskill.surfaces.browser.sent import Forms
from tests.support.teaching import stored_run
from tests.support.wire_site import HANG_UP, demonstrate, learn_from_recording

FIELD = "<h1>Orders</h1><label>Name <input id=t name=name></label>"
SCRIPTED = FIELD + """<button id=go onclick="post('add', {name: $('#t').value})">Add</button>"""
FORM = f"<form method=post action=/api/add>{FIELD}<button id=go>Add</button></form>"
WORKER = """onactivate = event => event.waitUntil(clients.claim());
onfetch = event => event.respondWith(fetch(event.request.method === 'POST' && event.request.mode !== 'navigate'
  ? new Request(event.request, {headers: {'X-Signed': 'yes'}}) : event.request))"""
BEHIND_WORKER = """<script>document.body.hidden = true; navigator.serviceWorker.register('/sw.js');
const controlled = () => navigator.serviceWorker.controller
  ? document.body.hidden = false : setTimeout(controlled, 10); controlled()</script>"""


def add(page, name):
    page.fill("#t", name)
    page.click("#go")


def redirect_after_post(lesson):
    def on_post(path, data):
        lesson.site.writes.append(("add", data))
        return 303, {"Location": "/done"}, ""

    lesson.site.on_post = on_post
    lesson.site.pages["/done"] = "<h1>Saved.</h1>"


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("new FormData(form)", {"name": "Acme", "scan": "scan.bin"}),
        ("withBlob()", {"name": "Acme", "scan": "scan.bin", "more": "more.bin"}),
        ("new Blob([JSON.stringify({name: $('#t').value})])", {"name": "Acme"}),
        (None, {"name": "Acme", "scan": "scan.bin"}),
    ],
    ids=["file", "large blob part", "blob", "form"],
)
def test_an_unheld_body_is_read_whole(wired, tmp_path, body, fields):
    sends = f"fetch('/api/add', {{method: 'POST', body: {body}}}); return false" if body else ""
    lesson = wired(
        "Add {name}",
        f"""<form method=post action=/api/add enctype=multipart/form-data>{FIELD}
        <input id=f type=file name=scan><button id=go onclick="{sends}">Add</button></form><script>
        const withBlob = () => {{ const data = new FormData(document.forms[0]);
          data.append('more', new Blob(['x'.repeat(11e6)]), 'more.bin'); return data }}</script>""",
    )
    (tmp_path / "scan.bin").write_bytes(os.urandom(50_000))

    def upload(page, name):
        page.set_input_files("#f", tmp_path / "scan.bin")
        add(page, name)

    [write] = demonstrate(lesson, upload, name="Acme").writes
    assert (write.fields, write.truncated, len(lesson.site.writes)) == (fields, False, 1)


def test_a_stream_never_looks_empty(wired):
    sends = "fetch('/api/add', {method: 'POST', duplex: 'half', body: new Blob(['a']).stream()})"
    lesson = wired("Add {name}", f'<button id=go onclick="{sends}">Add</button>')

    def agent(episode):
        box = episode.page.locator("#go").bounding_box()
        episode.act({"kind": "click", "x": box["x"] + 5, "y": box["y"] + 5})

    [write] = stored_run(lesson.library, lesson.replay(agent, name="Acme")).writes
    assert write.truncated


@pytest.mark.parametrize("link", ["href=/export", "href=/moved download"])
def test_a_download_is_learned_from_its_recording(wired, link):
    file = {
        "Content-Type": "application/json",
        "Content-Disposition": "attachment; filename=a.json",
    }
    pages = {"/export": (200, file, "[]"), "/moved": (302, {"Location": "/export"}, "")}
    lesson = wired("Export the orders", pages | {"/": f"<h1>Orders</h1><a {link}>Export</a>"})

    def export(page):
        with page.expect_download():
            page.click("a")

    demonstrate(lesson, export)
    learn_from_recording(lesson)
    assert lesson.replay().outputs["downloads"][0].endswith("a.json")


def test_a_recording_answers_by_call_and_ignores_counters():
    url = "http://x.test/rpc"
    save, delete = (Write(method="POST", url=url, fields={"action": a}) for a in ("save", "delete"))
    playback = Playback([
        Exchange("POST", url, 200, body=b"list", action="list"),
        Exchange("POST", url, 200, body=b"saved", action="save", is_write=True),
        Exchange("GET", f"{url}?r=7&q=a", 200, body=b"read"),
    ])  # fmt: skip
    assert playback.reply("POST", url, save).body == b"saved"
    assert playback.reply("POST", url, delete) is None
    assert playback.reply("GET", f"{url}?r=9&q=a").body == b"read"
    assert playback.reply("GET", f"{url}?r=9&q=b") is None
    released = Playback([Exchange("POST", url, 200, body=body) for body in (b"1", b"2")])
    assert [released.reply("POST", url, save).body for _ in "12"] == [b"1", b"2"]


@pytest.mark.parametrize(
    ("page_in", "accepts", "names"),
    [
        ("shift_jis", "", ("山田商事", "鈴木テスト")),
        ("utf-8", "gbk", ("北京公司", "上海贸易")),
        ("windows-1252", "", ("Café Müller", "Señor Ødegård")),
    ],
)
def test_a_form_is_read_in_its_own_charset(wired, page_in, accepts, names):
    form = FORM.replace("<form", f"<meta charset={page_in}><form accept-charset='{accepts}'")
    lesson = wired("Add {name}", {"/": (200, {"Content-Type": "text/html"}, form.encode(page_in))})
    redirect_after_post(lesson)
    [write] = demonstrate(lesson, add, name=names[0]).writes
    assert write.fields == {"name": names[0]}
    learn_from_recording(lesson)
    assert (lesson.replay(name=names[1]).status, len(lesson.site.writes)) == ("success", 1)


def test_the_query_of_a_form_is_read_and_renamed_in_its_charset():
    url, forms = "http://x.test/add?name={}".format, Forms()
    old, new = (url(quote(name, encoding="cp932")) for name in ("山田商事", "鈴木商店"))
    forms.submitted(None, {"action": url(""), "charset": "Shift_JIS"})
    assert forms.write_of("GET", old, {}, b"", is_page=True).fields == {"?name": "山田商事"}
    recorded = [Exchange("GET", old, 200, "text/html; charset=Shift_JIS")]
    assert renamed(recorded, {"name": "山田商事"}, {"name": "鈴木商店"}, [])[0].url == new
    assert perturb("山田商事").encode("cp932").decode("cp932") != "山田商事"


@pytest.mark.parametrize(
    "html",
    [
        pytest.param(SCRIPTED, id="fetch"),
        pytest.param(
            SCRIPTED.replace('})">', "}).then(() => location = '/done')\">"),
            id="fetch, then a page",
        ),
        pytest.param(FORM, id="form"),
    ],
)
def test_a_write_through_a_service_worker_is_held_and_recorded_once(wired, html):
    worker = (200, {"Content-Type": "text/javascript"}, WORKER)
    lesson = wired("Add {name}", {"/": html + BEHIND_WORKER, "/sw.js": worker})
    if html is FORM:
        redirect_after_post(lesson)
    else:
        lesson.site.pages["/done"] = lambda query: (
            f"<h1>Added {lesson.site.writes[-1][1]['name']}</h1>"
        )
    assert len(demonstrate(lesson, add, name="Acme").writes) == 1
    learn_from_recording(lesson)
    result = lesson.replay(name="Bolt")
    assert (result.status, lesson.site.writes) == ("success", [("add", {"name": "Bolt"})]), result
    assert len(stored_run(lesson.library, result).writes) == 1
    lesson.site.pages["/"] += "<script>$('#go').onmousedown = () => $('#t').value = 'Else'</script>"
    assert lesson.replay(name="Cord").status != "success" and lesson.site.writes == []


BESIDE_A_READ = SCRIPTED.replace("post(", "fetch('/slow'); post(")
SYNCHRONOUS = (
    FIELD
    + """<button id=go onclick="const request = new XMLHttpRequest();
request.open('POST', '/api/add', false); request.send(JSON.stringify({name: $('#t').value}));
$('#toast').textContent = 'Saved.'">Add</button>"""
)


@pytest.mark.parametrize(
    "html", [SCRIPTED, FORM, BESIDE_A_READ, SYNCHRONOUS], ids=["fetch", "form", "busy", "sync"]
)
def test_the_browser_does_not_resend_a_commit_whose_connection_closes(wired, html):
    images = "".join(f"<img src=/{n}.png>" for n in range(8))  # these leave idle connections
    lesson = wired("Add {name}", html + images)
    lesson.site.pages["/slow"] = lambda query: time.sleep(0.15) or "Late"
    if html is FORM:
        redirect_after_post(lesson)
    lesson.teach(add, name="Acme")
    assert (lesson.replay(name="Bolt").status, len(lesson.site.writes)) == ("success", 1)

    def store_and_hang_up(path, data):
        lesson.site.writes.append(data)
        return (HANG_UP,) if len(lesson.site.writes) == 1 else (200, {}, "")

    lesson.site.on_post = store_and_hang_up
    assert (lesson.replay(name="Cord").status, lesson.site.writes) == (
        "unknown",
        [{"name": "Cord"}],
    )
    extra = {r.partition("?")[0] for r in lesson.site.requests if not r.startswith(("GET", "POST"))}
    assert extra == {"HEAD /favicon.ico"}


def test_the_first_request_of_a_new_tab_is_held(wired):
    lesson = wired("Add {name}", FORM.replace("<form", "<form target=_blank"))
    redirect_after_post(lesson)

    def add_in_tab(page, name):
        with page.expect_popup():
            add(page, name)

    lesson.teach(add_in_tab, name="Acme")
    for status, writes in (("success", [("add", {"name": "Bolt"})]), ("failed", [])):
        for tab in lesson.page.context.pages[1:]:
            tab.close()
        assert (lesson.replay(name="Bolt").status, lesson.site.writes) == (status, writes)
        lesson.site.pages["/"] += (
            "<script>$('#go').onmousedown = () => $('#t').value = 'X'</script>"
        )


def test_a_crashed_page_does_not_hang_the_end_of_a_run(wired):
    lesson = wired("Add {name}", SCRIPTED)
    result = lesson.replay(lambda episode: episode.page.goto("chrome://crash"), name="Acme")
    assert result.status == "unknown"


SLEEPER = """
import sys, time, evoskill
def agent(episode):
    print("asleep", flush=True)
    time.sleep(60)
with evoskill.Library("library") as library:
    library.wrap(agent).run(evoskill.Task("Wait", sys.argv[1]))
"""


def test_ctrl_c_is_prompt_while_the_agent_sleeps(serve):
    with subprocess.Popen(
        [sys.executable, "-c", SLEEPER, serve({"/": FIELD}).url],
        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        assert process.stdout.readline() == b"asleep\n"
        began = time.monotonic()
        process.send_signal(signal.SIGINT)
        process.wait(30)
    assert time.monotonic() - began < 8
