from pathlib import Path

import pytest

from evoskill.cli.commands.learn import print_report
from evoskill.learning.report import LearnReport, RunNote, SkillOutcome
from evoskill.model.evidence import Evidence
from tests.cli.records import a_skill
from tests.cli.terminal import converse

FORM = """<h1>Suppliers</h1><label>Name <input id=who></label>
<button onclick="post('save', {name: $('#who').value})">Save</button>"""

SHOP = """
from evoskill import Sandbox, Task

def agent(episode):
    episode.page.fill("#who", episode.task.params["name"])
    episode.page.click("text=Save")

def sandbox_of(copy):
    tasks = [Task(f"Add the supplier {n}", copy.url, {"name": n}) for n in ("Cy Ray", "Di Fox")]
    check = lambda task, page: copy.writes == [("save", task.params)]
    return Sandbox(reset=copy.reset, check=check, tasks=tasks, base_url=copy.url)
"""


@pytest.fixture
def site(serve):
    Path("shop.py").write_text(SHOP)
    return serve({"/": FORM})


def add(cli, site, name, *more):
    given = ["--url", site.url, "--param", f"name={name}", "--agent", "shop.py:agent"]
    return cli("run", f"Add the supplier {name}", *given, *more, "--json").json


def test_a_marked_run_becomes_a_skill_with_no_sandbox(cli, site, documented):
    first = add(cli, site, "Ada Park")
    (note,) = documented(cli("learn", "--json").json)["notes"]
    assert note["run"] == first["id"] and "mark" in note["remedy"]

    cli("runs", "mark", typed="y\n")
    learned = cli("learn").text
    assert "Learned 1 skill" in learned and "weaker" in learned
    assert site.writes == [("save", {"name": "Ada Park"})]

    assert add(cli, site, "Bo Li", "--shadow")["agent_calls"] == 1
    assert cli("runs", "shadow", "--json").json["total"]["agent_calls"] == 1
    assert add(cli, site, "Cy Ray")["agent_calls"] == 0
    assert [data["name"] for _, data in site.writes] == ["Ada Park", "Bo Li", "Cy Ray"]


def test_on_a_terminal_a_costly_skill_is_asked_about(cli, site):
    site.pages["/"] = FORM.replace(">Save<", ">Save and send<")
    add(cli, site, "Ada Park", "--expect-text", "Saved.")
    status, _, seen = converse(["learn"], [("Enable it?", "n")])
    assert status == 0 and "0/1" in seen and "costly" in seen
    assert [skill["state"] for skill in cli("skills", "list", "--json").json] == ["rejected"]


def test_a_sandbox_is_loaded_from_a_file(cli, site, serve, monkeypatch, documented):
    monkeypatch.setattr(type(site), "copy", serve({"/": FORM}), raising=False)
    Path("staging").mkdir()
    Path("staging/box.py").write_text(
        "from shop import sandbox_of\nfrom tests.support.site import Site\n"
        "sandbox = sandbox_of(Site.copy)"
    )
    add(cli, site, "Ada Park", "--expect-text", "Saved.")
    args = ["--agent", "shop:agent", "--sandbox", "staging/box.py:sandbox", "--json"]
    (skill,) = documented(cli("learn", *args).json)["skills"]
    shown = cli("skills", "show", skill["name"], "--json").json
    assert (shown["state"], shown["evidence"]["basis"]) == ("active", "sandbox")
    assert site.writes == [("save", {"name": "Ada Park"})]


@pytest.mark.parametrize(
    ("reference", "said"),
    [("shop", "module:name"), ("shop:agent", "must be an evoskill.Sandbox"), ("bad.py:x", "oops")],
)
def test_a_bad_sandbox_is_named(cli, site, reference, said):
    Path("bad.py").write_text("raise ValueError('oops\\nand more')")
    assert said in cli("learn", "--sandbox", reference).error


def test_the_report_gives_reasons_and_remedies_once_each(capsys):
    skills = [
        SkillOutcome("a", "pay-bill", "composite", "pending", "To pay.", "2/2", "it is costly"),
        SkillOutcome("b", "wait", "atomic", "rejected", "To wait.", "0/2", "it never fired"),
    ]
    notes = [RunNote(f"run{n}", "Pay", "Nobody judged it.", "Mark it.") for n in range(7)]
    print_report(LearnReport(skills, notes))
    shown = " ".join(capsys.readouterr().out.split())
    for said in ("Learned 1 skill", "Why it never fired", "and 2 more", "evoskill review"):
        assert said in shown
    assert shown.count("Why Nobody judged it. Remedy Mark it.") == 1


def test_a_run_that_gives_no_whole_skill_leaves_its_route(cli, site, documented):
    Path("shop.py").write_text(SHOP.replace('episode.task.params["name"]', '"2031-01-02"'))
    add(cli, site, "Ada Park")
    cli("runs", "mark", typed="y\n")
    assert "Kept 1 partial skill" in cli("learn").text
    assert cli("learn").text == "There was nothing new to learn from."
    assert documented(cli("learn", "--again", "--json").json)["notes"]
    assert "add-supplier" in cli("skills", "list").text
    assert 'click button "Save"' in cli("skills", "show", "add-supplier-2").text
    assert "remainder" in cli("skills", "show", "add-supplier-2", "--yaml").text
    assert '"2031-01-02" <- in doubt' in cli("skills", "show", "add-supplier").text


def test_a_candidate_that_goes_on_waiting_is_reported_with_a_remedy(cli, store, documented):
    a_skill(store)
    a_skill(store, "candidate", label="Save that", proposer="an import")
    said = " ".join(cli("learn").text.split())
    assert "Still waiting: 1 candidate" in said and "Version 1 goes on serving" in said
    (waiting,) = documented(cli("learn", "--json").json)["waiting"]
    assert waiting["version"] == 2 and "evoskill runs mark" in waiting["remedy"]


def test_a_draft_is_shown_with_its_doubtful_step(cli, store):
    stored = a_skill(store, "rejected")
    store.skills.add(stored.skill, Evidence(basis="recording", doubtful_step=0), "rejected")
    shown = cli("skills", "show", stored.name).text
    (marked,) = [line for line in shown.splitlines() if "in doubt" in line]
    assert 'fill textbox "Name"' in marked and f"skills edit {stored.name}" in shown
