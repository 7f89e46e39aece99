"""Exported scripts, run by a Python that cannot import evoskill, and judged by the server."""

import json
import re
import subprocess
import sys
from base64 import b64encode
from hashlib import sha1
from socketserver import BaseRequestHandler, TCPServer
from threading import Thread

import pytest

from evoskill.curation.export import script
from evoskill.curation.export.files import export
from evoskill.model.screen import Cell
from evoskill.model.skill import Condition, Parameter
from evoskill.model.target import Target
from evoskill.model.write import WriteSpec
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import installed_browser
from tests.curation import tickets
from tests.curation.samples import click, fill, supplier

ODD = 'O\'Neil "Jr" {x} (a/b) >> 张'
PEOPLE = [("Ada Park", "Bo Lind"), ("Bo Lindqvist", ODD), ("Bo Lind", "Ada Park"), (ODD, "nobody")]
ALONE = "import sys, runpy; sys.modules['evoskill'] = None; runpy.run_path('skill.py', run_name='__main__')"


def listing(query):
    first = 2 * int(query.get("page", 0))
    rows = "".join(
        f"<tr><td>{boss}<td>{name}<td><a href=/edit?id={n}>Edit</a>"
        for n, (name, boss) in list(enumerate(PEOPLE))[first : first + 2]
    )
    more = "" if first else "<a href=?page=1>Next</a>"
    return f"<h1>People</h1><table><tr><th>Boss<th>Name<th>Do</tr>{rows}</table>{more}"


def form(query, sent="$('#c').value"):
    return f"""<h1>Edit {PEOPLE[int(query["id"])][0]}</h1><dl><dt>Number<dd>N-{query["id"]}7</dl>
    <label>City <input id=c></label><label>Tier <select id=t><option>Basic<option>Gold</select></label>
    <label><input type=checkbox id=v> Verified</label><button onclick="post('draft')">Save draft</button>
    <button onclick="confirm('Sure?') && post('save', {{id: {query["id"]}, city: {sent}, tier: $('#t').value, ok: $('#v').checked}})">Save</button>"""


def move(page, name, city):
    page.locator("tr", has=page.locator(f"td:nth-child(2):text-is('{name}')")).get_by_text(
        "Edit"
    ).click()
    page.get_by_label("City").fill(city)
    page.get_by_label("Tier").select_option("Gold")
    page.get_by_label("Verified").check()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Save", exact=True).click()


def run(site, *args):
    site.reset()
    browser = ["--browser", path] if (path := installed_browser(Settings())) else []
    command = [sys.executable, "-c", ALONE, site.url, "--patience", "3", *browser, *args]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90, check=False)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def test_a_learned_skill_runs_as_a_script(lesson, tmp_path):
    taught = lesson("Move {name} to {city}", {"/": listing, "/edit": form})
    taught.teach(move, name="Ada Park", city="Oslo")
    skill, site = taught.stored.skill, taught.site
    number = click("", kind="read", output="number", scene=skill.steps[1].scene)
    number = number.but(target=Target(role="text", label="Number"), value="N-{output}")
    steps = [skill.steps[0].but(seek=["page"]), number, *skill.steps[1:]]
    taught.library._store.skills.add(skill.but(steps=steps), taught.stored.evidence, "active")
    (exported,) = export(taught.library._store, [], "playwright")
    (text,) = exported.files.values()
    assert "Ada" not in text and str(site.server_port) not in text
    (tmp_path / "skill.py").write_text(text, "utf-8")

    status, said = run(site, "--name", ODD, "--city", ODD)
    assert (status, said["outputs"]) == (0, {"number": "37"}), said
    assert site.writes == [("save", {"id": 3, "city": ODD, "tier": "Gold", "ok": True})]

    site.pages["/edit"] = lambda query: form(query, sent="'Elsewhere'")
    status, said = run(site, "--name", "Bo Lind", "--city", "Rome")
    assert (status, site.writes) == (1, [])
    assert "POST /api/save was held back" in said["reason"]

    accepting = site.on_post
    site.pages["/edit"], site.on_post = form, lambda path, data: (502, {}, "")
    assert run(site, "--name", "Ada Park", "--city", "Rome")[0] == 4
    assert site.requests.count("POST /api/save") == 1

    site.on_post = accepting
    longer = skill.but(steps=[*skill.steps, click("Missing", scene=skill.steps[-1].scene)])
    (tmp_path / "skill.py").write_text(script.write("move", longer), "utf-8")
    status, said = run(site, "--name", "Ada Park", "--city", "Rome")
    assert (status, len(site.writes)) == (3, 1)
    assert "after a write was accepted" in said["reason"]


def export_script(taught, tmp_path):
    (exported,) = export(taught.library._store, [], "playwright")
    (tmp_path / "skill.py").write_text(*exported.files.values(), "utf-8")


def test_a_script_tells_commits_from_lookups_at_one_address(lesson, tmp_path):
    taught = lesson(tickets.TASK, tickets.PAGE)
    site = taught.site
    site.on_post = tickets.answering(site)
    export_script(taught.teach(tickets.add_ticket, **tickets.EXAMPLE), tmp_path)
    args = ["--title", "No heat", "--priority", "Urgent", "--due", "2032-01-02", "--remark", "Hall"]

    status, said = run(site, *args)
    assert status == 0, said
    (_, made), (_, assigned) = site.writes
    assert (json.loads(made)["priority_id"], assigned["ticket_id"] > 7000) == (13, True)

    for right, wrong, ending in (
        ("+$('#p').value", "12", (1, 0, "expected params.args.0>priority_id")),
        ("made.result.id", "6999", (3, 1, "expected params.args.0.ticket_id")),
        ("'Saved.';", "'Saved.'; $('h1').insertAdjacentHTML('afterend', '<p role=alert>On hold')",
         (3, 2, "On hold")),
    ):  # fmt: skip
        site.pages["/"] = tickets.PAGE.replace(right, wrong)
        status, said = run(site, *args)
        assert (status, len(site.writes)) == ending[:2] and ending[2] in said["reason"], said

    # The first write stands, so the refusal of the second does not invite another run.
    site.pages["/"] = tickets.PAGE
    site.on_post = tickets.answering(site, assign={"error": {"code": 7, "message": "No team"}})
    assert run(site, *args)[0] == 3


def test_a_form_carries_the_code_of_its_choice_in_its_own_charset(lesson, tmp_path):
    html = """<h1>New part</h1><form method=post action=/parts accept-charset=windows-1252>
    <label>Name <input name=name></label>
    <label><input type=radio name=size value=s1> Small</label>
    <label><input type=radio name=size value=s2> Large</label><button>Save</button></form>"""

    def add(page, name, size):
        page.get_by_label("Name").fill(name)
        page.get_by_label(size).check()
        page.get_by_role("button").click()

    taught = lesson("Add {name} in {size}", {"/": html, "/done": "<h1>Parts</h1><p>It was added."})
    site = taught.site
    site.on_post = lambda path, data: site.writes.append(data) or (302, {"Location": "/done"}, "")
    export_script(taught.teach(add, name="Bolt", size="Small"), tmp_path)
    args = ["--name", "Écrou", "--size", "Large"]
    status, said = run(site, *args)
    assert (status, [data["size"] for data in site.writes]) == (0, ["s2"]), said

    site.pages["/done"] = "<h1>Parts</h1><p>It awaits a second signature."
    assert run(site, *args)[0] == 3
    site.pages["/"] = html.replace("<form", "<form onformdata=\"event.formData.set('size', 's1')\"")
    assert (run(site, *args)[0], site.writes) == (1, [])


def test_a_link_that_writes_leaves_only_for_its_own_record(lesson, tmp_path):
    def page(number):
        row = "<tr><td>{0}<td><a href='/archive?name={1}'>Archive</a>".format
        rows = row("Ada Park", "Ada Park") + row("Bo Lind", number)
        return f"<h1>People</h1><table><tr><th>Name<th>Do</tr>{rows}</table>"

    done = "<h1>Done</h1><p role=status>It is archived."
    taught = lesson("Archive {name}", {"/": page("Bo Lind"), "/archive": done})
    taught.teach(
        lambda p, name: p.locator("tr", has_text=name).get_by_role("link").click(), name="Ada Park"
    )
    export_script(taught, tmp_path)
    site = taught.site
    status, said = run(site, "--name", "Bo Lind")
    assert (status, site.requests.count("GET /archive?name=Bo%20Lind")) == (0, 1), said
    site.pages["/"] = page("Cy Ray")
    assert run(site, "--name", "Bo Lind")[0] == 1
    assert not [request for request in site.requests if "archive" in request]


@pytest.mark.parametrize(
    ("page", "step", "ending"),
    [
        (
            "<label>Sum <input oninput=\"this.value = this.value.replace(',', '')\"></label>",
            fill("Sum", "1,24").but(masked=True),
            (1, "did not take its value"),
        ),
        (
            "<a href=/file download=report.pdf>Get</a>",
            click("Get", "link", downloads=True, download_type="pdf"),
            (1, "is html, and not pdf"),
        ),
        ("<a href=/gone>Get</a>", click("Get", "link"), (3, "the status 404")),
        (
            """<button onclick="ws.send(JSON.stringify({action: 'drop'}))">Get</button>
            <script>const ws = new WebSocket('ws://127.0.0.1:PORT/')</script>""",
            click("Get"),
            (3, "a frame to / (drop) was held back"),
        ),
    ],
    ids=["decimal comma", "error page as a file", "error status", "frame"],
)
def test_what_only_looks_done_is_no_success(serve, socket_port, tmp_path, page, step, ending):
    page = page.replace("PORT", str(socket_port))
    site = serve({"/": f"<h1>New supplier</h1>{page}", "/file": "<p>Log in first"})
    step = step.but(scene=step.scene.but(path=None))
    skill = supplier(steps=[step], parameters=[], visible_proof=True, holds_frames=True)
    (tmp_path / "skill.py").write_text(script.write("x", skill), "utf-8")
    status, said = run(site)
    assert status == ending[0] and ending[1] in said["reason"], said


@pytest.fixture
def socket_port():
    """Of a WebSocket server that must be sent no text."""
    received = []

    class Handler(BaseRequestHandler):
        def handle(self):
            key = re.search(rb"(?i)Sec-WebSocket-Key: (\S+)", self.request.recv(4096))[1]
            accept = b64encode(sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
            self.request.sendall(
                b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                b"Sec-WebSocket-Accept: %s\r\n\r\n" % accept
            )
            received.append(self.request.recv(1))

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()
    assert b"\x81" not in received  # how a frame of text begins


def test_a_name_is_never_read_as_the_scripts_encoding():
    assert compile(script.write("add-coding", supplier()).encode(), "skill.py", "exec").co_names


def test_branches_loops_and_spellings(serve, tmp_path):
    site = serve(
        {
            "/": """<title>Tags</title><h1>New supplier</h1><p>Open</p><label>Tag: <input id=t></label>
            <button onclick="fetch('/seen?' + $('#t').value)">Add</button>"""
        }
    )
    anywhere = {"scene": click("").scene.but(path=None)}
    steps = [
        fill("Tag", "{item|upper}-{class|date:dd.mm.y}").but(each="tags", **anywhere),
        click("Add", each="tags", **anywhere),
        click("Missing", when=Condition(says="Open", negated=True), **anywhere),
        click("Got it", optional=True, **anywhere),
    ]
    parameters = [Parameter(name="tags", separator=", "), Parameter(name="class")]
    text = script.write("x", supplier(steps=steps, parameters=parameters))
    (tmp_path / "skill.py").write_text(text, "utf-8")
    status, said = run(site, "--tags", "a", "b", "--the-class", "2024-03-01")
    assert (status, said["status"]) == (3, "unverified"), said
    assert [r for r in site.requests if "seen" in r] == [f"GET /seen?{t}-01.03.2024" for t in "AB"]


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (click("A", tab=1), "another tab"),
        (click("A", calls="other"), "calls another skill"),
        (click("A", target=Target(role="button", name="A", frame="f")), "frame"),
        (click("A", target=Target(role="button", look="drawn x")), "neither a name nor an id"),
        (click("A", target=Target(role="button", name="A", must=["section"])), "by its section"),
        (click("A", target=Target(role="link", row=[Cell(column="h3", text="{name}")])), "card"),
        (click("A", writes=[WriteSpec(method="SOCKET", path="/live")]), "WebSocket frame"),
        (click("A", when=Condition(refused=True)), "may be refused"),
    ],
)
def test_what_a_script_cannot_do_faithfully_is_refused(step, said):
    with pytest.raises(script.Unscriptable, match=said):
        script.write("x", supplier(extra=[step]))


def test_a_condition_with_a_field_that_scripts_do_not_know_is_refused():
    class Wider(Condition):
        novelty: str = ""

    step = click("A", when=Wider(says="Open", novelty="3"))
    with pytest.raises(script.Unscriptable, match="a condition's novelty"):
        script.write("x", supplier(extra=[step]))


def test_a_desktop_skill_is_no_playwright_script():
    with pytest.raises(script.Unscriptable, match="desktop"):
        script.write("x", supplier().but(origin="desktop://books"))
