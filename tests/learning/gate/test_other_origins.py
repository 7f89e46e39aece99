"""Atomic skills across applications."""

import pytest

from evoskill import Sandbox, Task
from evoskill.jobs import planning
from evoskill.learning.dedupe.general_form import general_form
from evoskill.learning.gate.admission import Admission
from evoskill.learning.pipeline import rule_on_waiting
from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.report import LearnReport
from evoskill.model.evidence import Evidence
from evoskill.model.screen import Cell
from evoskill.model.skill import ANY_ORIGIN, Skill, SkillStep, Trigger
from evoskill.model.target import Scene, Target
from evoskill.model.write import WriteSpec
from tests.jobs.support import OWN, write_job
from tests.support.teaching import click

HOME = "https://erp.example.test"
LIST = """<h1>Tickets</h1><button id=import onclick="$('h1').textContent = 'Upload a file'">Import</button>
<a href=# onclick="$('h1').textContent = 'Blank form'">New</a>"""


def lesson_at(path, origin=HOME, **step):
    new = Target(role="button", name="New", dom_id="new-" + path[1:], position=(0.9, 0.1))
    trigger = Trigger(
        scene=Scene(path=path, headings=[path[1:]]), action="click", intent="add a record",
        hit=Target(role="button", name="Import", test_id=path), placement="instead",
    )  # fmt: skip
    steps = [SkillStep(**{"kind": "click", "target": new} | step)]
    return Skill(kind="atomic", origin=origin, task=f"Add to {path}", trigger=trigger, steps=steps)


def hasty(episode):
    click(episode, "#import", intent="add a record")


def learn_across(library, site=None, tasks=(), agent=hasty):
    report, store = LearnReport(), library._store
    settings = library._settings
    examples = site and SandboxExamples(Sandbox(reset=site.reset, tasks=tasks), settings, set())
    runner = ConfinedRunner(library._host, settings, report, agent)

    def work():
        for ruling in rule_on_waiting(store, site and SandboxReplayer(examples, runner), print):
            Admission(store, report).admit(ruling)

    library._host.run(work)
    return report.agent_runs, [s.state for s in store.skills.select(origins=[ANY_ORIGIN])]


def know(library, *skills):
    for skill in skills:
        library._store.skills.add(skill, Evidence(basis="sandbox"), "active")


def test_only_the_wording_survives():
    general = general_form(lesson_at("/suppliers"))
    assert general.key == general_form(lesson_at("/orders", "https://crm.example.test")).key
    assert "suppliers" not in general.model_dump_json()
    assert (general.origin, general.trigger.scene) == (ANY_ORIGIN, Scene(says=["Import", "New"]))


@pytest.mark.parametrize(
    "step",
    [
        {"writes": [WriteSpec(method="POST", path="/new")]},
        {"kind": "fill", "value": "EUR"},
        {"kind": "check"},
        {"downloads": True},
        {"target": Target(role="button", name="Accept all")},
        {"target": Target(role="button", name="Delete")},
        {"target": Target(role="link", name="{name}")},
        {"target": Target(role="link", name="Open", row=[Cell(column="Id", text="7")])},
    ],
)
def test_what_enters_decides_or_names_a_record_stays_at_home(step):
    assert general_form(lesson_at("/suppliers", **step)) is None


@pytest.mark.long
def test_a_lesson_that_recurs_is_admitted_only_by_winning_elsewhere(library, page, serve):
    home, abroad = serve({"/": LIST}), serve({"/": LIST})
    origin = home.url.rstrip("/")

    def fail_on(site):
        task = Task("Start a ticket", site.url, expect={"text": "Blank form"})
        assert library.wrap(hasty).run(task, page=page).status == "failed"
        return learn_across(library, site, [task])

    know(library, lesson_at("/suppliers", origin))
    assert learn_across(library) == (0, [])
    know(library, lesson_at("/orders", origin))
    assert fail_on(home) == (0, ["candidate"])

    job = write_job(sandbox=OWN | {"stands_for": origin}, skills="candidates", agent="local")
    plan = planning.plan_for(planning.read_job(job), job.parent, library._store, library._settings)
    assert "must win on another" in plan.skills[0].objection

    assert fail_on(abroad) == (2, ["active"])
    third = Task("Open a case", serve({"/": LIST}).url, expect={"text": "Blank form"})
    assert library.wrap(hasty).run(third, page=page).status == "success"


def test_a_general_lesson_that_breaks_a_task_elsewhere_is_rejected(library, page, serve):
    site = serve({"/": LIST})
    know(library, lesson_at("/suppliers"), lesson_at("/orders"))
    tasks = [
        Task("Start a ticket", site.url, expect={"text": "Blank form"}),
        Task("Bring in the old tickets from a file", site.url, expect={"text": "Upload a file"}),
    ]
    assert [library.wrap(hasty).run(task, page=page).status for task in tasks] == [
        "failed",
        "success",
    ]
    assert learn_across(library, site, tasks) == (4, ["rejected"])


def test_a_general_lesson_that_makes_a_failure_write_is_rejected(library, page, serve):
    form = """<script>$('a').addEventListener('click', () => $('a').after(
      Object.assign(document.createElement('button'), {id: 'go', textContent: 'Go',
        onclick: () => post('open', {name: 'Printer jam'})})))</script>"""
    site = serve({"/": LIST + form})

    def agent(episode):
        hasty(episode)
        if episode.page.locator("#go").count():
            click(episode, "#go")

    know(library, lesson_at("/suppliers"), lesson_at("/orders"))
    task = Task("Log Printer jam", site.url, {"name": "Printer jam"}, expect={"text": "Logged"})
    assert library.wrap(agent).run(task, page=page).status == "failed"
    assert learn_across(library, site, [task], agent) == (2, ["rejected"])
