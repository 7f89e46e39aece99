"""What proves a skill's success, and what withholds it."""

import json
import time

import pytest

from evoskill.model.downloads import looks_like_error, type_of
from tests.support.teaching import scripted

JSON = {"Content-Type": "application/json"}
FORM = "<h1>New entry</h1><form method=post action=/add><label>Name <input name=n></label><button>Add</button></form>"


def add(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_role("button").click()


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("<p>Der Eintrag wurde gespeichert.</p>", "<p>Der Monat ist abgeschlossen.</p>"),
        ("<p>Entry stored</p>", "<p>Month already closed</p>"),
        ("", "<p>Der Monat ist abgeschlossen.</p>"),
        (
            "<p role=status>Stored.</p>",
            "<p role=status>Stored.</p><p role=alert>Held for review</p>",
        ),
        ("", "<p>Quota reached</p>"),
        ("<p>1 entry added.</p>", "<p>0 entry added.</p>"),
        ("", (500, {}, "<h1>Entries</h1>")),
    ],
)
def test_another_notice_or_an_error_status_after_the_redirect_is_no_success(lesson, usual, other):
    taught = lesson("Add {name}", {"/": FORM, "/list": f"<h1>Entries</h1>{usual}"})
    taught.site.on_post = lambda path, data: (303, {"Location": "/list?added=7"}, "")
    assert taught.teach(add, name="Travel").replay(name="Audit").status == "success"
    taught.site.pages["/list"] = other if isinstance(other, tuple) else f"<h1>Entries</h1>{other}"
    assert taught.replay(name="Audit").status == "unverified"


def test_a_toast_that_was_gone_before_the_agent_finished_is_familiar(lesson):
    html = """<h1>New entry</h1><label>Name <input id=n></label><button onclick="post('add', {n: $('#n').value})
      .then(() => setTimeout(() => $('#toast').textContent = '', 1500))">Add</button>"""

    def slowly(page, name):
        add(page, name)
        page.wait_for_timeout(1900)

    taught = lesson("Add {name}", html)
    taught.library.wrap(scripted(slowly)).run(taught.task(name="Travel"), page=taught.page).mark(
        True
    )
    taught.library.learn()
    assert taught.replay(name="Audit").status == "success"


def listing(lesson, after_save):
    """A page whose save gets a bare 200, whether or not the server keeps the name."""
    html = f"""<h1>Names</h1><label>Name <input id=n></label><button id=s>Add</button><div id=l></div><script>
    const draw = names => $('#l').innerHTML = names.map(name => `<p>${{name}}</p>`).join('');
    const load = () => fetch('/names').then(reply => reply.json());
    $('#s').onclick = async () => {{ const name = $('#n').value;
      await fetch('/add', {{method: 'POST', body: JSON.stringify({{name}})}}); {after_save} }}</script>"""
    kept = []
    taught = lesson(
        "Add {name}", {"/": html, "/names": lambda query: (200, JSON, json.dumps(kept))}
    )

    def store(path, data):
        kept[:] = [data["name"]] * (data["name"] != "Lost")
        return 200, {}, ""

    taught.site.on_post = store
    return taught


def test_a_later_read_proves_a_bare_200(lesson):
    taught = listing(lesson, "load()").teach(add, name="Travel")
    assert taught.replay(name="Audit").status == "success"
    assert taught.replay(name="Lost").status == "unverified"


def test_a_later_read_does_not_outvote_a_reply_that_says_no(lesson):
    taught = listing(lesson, "load()")
    store = taught.site.on_post
    taught.site.on_post = lambda path, data: (
        store(path, data) and (200, JSON, json.dumps({"saved": data["name"] == "Travel"}))
    )
    assert taught.teach(add, name="Travel").replay(name="Audit").status == "unknown"


def test_what_the_page_takes_back_later_is_no_success(lesson):
    taught = listing(lesson, "draw([name]); setTimeout(() => load().then(draw), 900)").teach(
        add, name="Travel"
    )
    assert taught.replay(name="Audit").status == "success"
    assert taught.replay(name="Lost").status == "unverified"


def test_a_late_rollback_outweighs_a_reply_that_looked_right(lesson):
    def patiently(page, name):
        add(page, name)
        page.wait_for_timeout(1300)

    taught = listing(lesson, "draw([name]); setTimeout(() => load().then(draw), 900)")
    store = taught.site.on_post
    taught.site.on_post = lambda path, data: store(path, data) and (200, JSON, '{"ok": true}')
    assert taught.teach(patiently, name="Travel").replay(name="Audit").status == "success"
    assert taught.replay(name="Lost").status == "unverified"


def test_the_page_that_answers_a_form_proves_it_by_the_familiar_notice(lesson):
    taught = lesson("Add {name}", FORM)
    taught.site.on_post = lambda path, data: (
        200,
        {},
        "<h1>New entry</h1><p>Thank you, it is filed.</p>",
    )
    assert taught.teach(add, name="Travel").replay(name="Audit").status == "success"
    taught.site.on_post = lambda path, data: (200, {}, "<h1>New entry</h1>")
    assert taught.replay(name="Audit").status == "unverified"


def test_an_error_page_saved_as_the_download_is_no_success(lesson):
    def export(page):
        with page.expect_download():
            page.get_by_role("link").click()

    pages = {
        "/": "<h1>Stock</h1><a href=/s download=stock.csv>Export</a>",
        "/s": (200, {"Content-Type": "text/csv"}, "a,b\n1,2\n"),
    }
    taught = lesson("Export the stock", pages).teach(export)
    assert taught.replay().status == "success"
    for error in ("<h1>Log in again</h1>", (200, JSON, '{"error": "expired"}')):
        taught.site.pages["/s"] = error
        assert taught.replay().status == "failed"


@pytest.mark.parametrize(
    ("name", "content", "expected", "is_error"),
    [
        ("a.csv", b"\xef\xbb\xbfa;b\n", "table", False),
        ("a.csv", "a,b".encode("utf-16"), "table", False),
        ("a.csv", b"Session expired", "table", True),
        ("a.csv", b"", "table", True),
        ("a.pdf", b"\n<!-- x --><HTML>", "pdf", True),
        ("a.pdf", b"<?xml version='1.0'?><Error/>", "pdf", True),
        ("a.png", b"\x89PNG\r\n\x1a\n\0", "pdf", False),
        ("a.txt", b"Notes", "pdf", False),
        ("a.xls", b"<html>", "html", False),
        ("a.csv", b"<html>", "", True),
        ("a.html", b"<html>", "", False),
    ],
)
def test_a_download_is_known_by_its_content(name, content, expected, is_error):
    assert looks_like_error(name, type_of(content), expected) == is_error


def test_an_error_that_has_gone_before_the_skill_looks_is_no_success(lesson):
    html = """<h1>New entry</h1><label>Name <input id=n></label><button onclick="post('add', {n: $('#n').value})
      .then(async () => { MORE; await fetch('/slow'); $('#toast').textContent = '' })">Add</button>"""
    pages = {"/": html.replace("MORE", ""), "/slow": lambda query: time.sleep(0.6) or ""}
    taught = lesson("Add {name}", pages).teach(
        lambda page, name: add(page, name) or page.wait_for_timeout(900), name="Travel"
    )
    assert taught.replay(name="Audit").status == "success"
    taught.site.pages["/"] = html.replace(
        "MORE", "$('#toast').textContent = 'It could not be filed'"
    )
    assert taught.replay(name="Audit").status == "unverified"


def test_a_piece_of_html_proves_a_write_by_the_familiar_notice(lesson):
    html = """<h1>New entry</h1><label>Name <input id=n></label><div id=out></div><button onclick="fetch('/add',
      {method: 'POST', body: 'n=' + $('#n').value}).then(r => r.text()).then(t => $('#out').innerHTML = t)">Add</button>"""
    taught = lesson("Add {name}", html)
    taught.site.on_post = lambda path, data: (200, {}, "<p>It is on file now</p>")
    assert taught.teach(add, name="Travel").replay(name="Audit").status == "success"
    taught.site.on_post = lambda path, data: (200, {}, "<p>The month is closed</p>")
    assert taught.replay(name="Audit").status == "unverified"


@pytest.mark.parametrize(("noisy", "status"), [("/firm", "success"), ("/stock", "unverified")])
def test_a_held_request_spoils_an_answer_only_on_the_page_that_gives_it(lesson, noisy, status):
    pages = {
        "/": "<h1>Home</h1><a href=/firm>Firm</a>",
        "/firm": "<h1>Firm</h1><a href=/stock>Stock</a>",
        "/stock": "<h1>Stock</h1><dl><dt>Total<dd>417</dl>",
    }

    def agent(episode):
        episode.page.click("text=Firm")
        episode.page.click("text=Stock")
        episode.finish(True, outputs={"total": episode.page.inner_text("dd")})

    taught = lesson("What is the total stock?", pages).teach_by(agent)
    taught.site.pages[noisy] += "<script>post('tally', {by: 'day'}); $('#toast').remove()</script>"
    result = taught.replay()
    assert (result.status, result.outputs, taught.site.writes) == (status, {"total": "417"}, [])


def test_an_answer_is_proved_though_its_record_was_listed_before_the_search(lesson):
    html = """<h1>Assets</h1><input aria-label=Search><table></table><script>
    const all = [['Lathe', 'Graz'], ['Mixer', 'Lyon'], ['Press', 'Oslo']];
    const draw = rows => $('table').innerHTML = '<tr><th>Name<th>Site' + rows.map(r => `<tr><td>${r[0]}<td>${r[1]}`).join('');
    draw(all.slice(1));
    $('input').oninput = e => fetch('/rpc', {method: 'POST', body: JSON.stringify({event: 7, text: e.target.value})})
      .then(() => draw(all.filter(r => r[0] == e.target.value)))</script>"""

    def agent(episode):
        episode.page.fill("input", episode.task.params["name"])
        episode.page.wait_for_selector("text=Graz")
        episode.finish(True, outputs={"site": "Graz"})

    taught = lesson("Where is {name}?", html)
    taught.site.on_post = lambda path, data: (200, {}, "")
    result = taught.teach_by(agent, name="Lathe").replay(name="Mixer")
    assert (result.status, result.outputs) == ("success", {"site": "Lyon"}), result.reason
