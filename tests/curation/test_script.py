"""Exported scripts, run by a Python that cannot import evoskill, and judged by the server."""

import json
import subprocess
import sys

import pytest

from evoskill.curation.export import script
from evoskill.curation.export.files import export
from evoskill.model.screen import Cell
from evoskill.model.skill import Condition, Parameter
from evoskill.model.target import Target
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import installed_browser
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
    ],
)
def test_what_a_script_cannot_do_faithfully_is_refused(step, said):
    with pytest.raises(script.Unscriptable, match=said):
        script.write("x", supplier(extra=[step]))


def test_a_desktop_skill_is_no_playwright_script():
    with pytest.raises(script.Unscriptable, match="desktop"):
        script.write("x", supplier().but(origin="desktop://books"))
