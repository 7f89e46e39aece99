"""Ways in which a skill that passes its own tasks could still do harm."""

import pytest

from evoskill import Sandbox, Task
from evoskill.learning.errors import Unlearnable
from evoskill.learning.replay.examples import SandboxExamples, live_origins
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import lists
from evoskill.model.action import Action
from evoskill.model.screen import Screen
from evoskill.model.skill import Parameter, Skill, SkillStep, Trigger
from evoskill.model.target import Scene, Target
from evoskill.model.trajectory import Run, StoredTask
from evoskill.model.write import Write, WriteSpec
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.writes.allowance import Allowance
from evoskill.settings import Settings
from tests.learning.test_with_sandbox import FIELD, SAVE, Course, enter
from tests.support.teaching import scripted


@pytest.mark.parametrize(
    ("step", "elsewhere"),
    [
        (
            SkillStep(kind="select", target=Target(role="combobox", name="Size"), value="Large"),
            False,
        ),
        (SkillStep(kind="click", writes=[WriteSpec(method="POST", path="/save")]), False),
        (SkillStep(kind="wait"), True),
    ],
)
def test_a_lesson_adds_no_entry_and_no_write_to_another_task(step, elsewhere):
    trigger = Trigger(scene=Scene(), intent="Save", placement="before")
    skill = Skill(kind="atomic", origin="", task="Order a large one", trigger=trigger, steps=[step])

    def fires(text):
        lessons = AtomicSkills(
            SkillSet(atomics=[BoundSkill.to(Task(text), skill, "id")]), "lexical"
        )
        return bool(lessons.triggered(Screen(), Action(kind="click", ref="1", intent="Save"), None))

    assert (fires("Order a large one"), fires("Order a small one")) == (True, elsewhere)


def test_a_submit_with_other_values_does_not_pass_for_an_autosave():
    write = Write(method="POST", url="http://app/save", fields={"name": "Bo"})
    spec = WriteSpec(method="POST", path="/save", fields={"name": "{name}"})
    skill = Skill(kind="composite", origin="", task="", steps=[], incidental=[write.signature])
    assert Allowance(skill, {"name": "Ada"}).objection(write) is None
    allowance = Allowance(skill, {"name": "Ada"})
    with allowance.expecting([spec]):
        assert "expected name" in allowance.objection(write)


def test_a_sandbox_may_not_reach_the_api_that_live_runs_wrote_to():
    live = Run(
        task=StoredTask(text="Add"),
        origin="https://erp.example",
        written_to=["https://api.example"],
    )
    sandbox = Sandbox(
        reset=print, check=print, base_url="http://127.0.0.1:1", allow=["https://api.example"]
    )
    with pytest.raises(ValueError, match=r"api\.example, which live runs use"):
        SandboxExamples(sandbox, Settings(), *live_origins([live]))


def test_a_check_that_always_passes_admits_nothing(lesson):
    course = Course(lesson, "Add {name}", f"<h1>New</h1>{FIELD}{SAVE}")
    course.check = lambda task, page: True
    (skill,) = course.learn(scripted(enter), names=["Ada Park"]).skills
    assert skill.state == "rejected" and "proves nothing" in skill.reason


def test_a_place_is_not_counted_twice_in_a_list_that_grows(lesson):
    html = """<h1>Reports</h1><ul id=l></ul><button onclick=more()>Load more</button><script>
    let n = 0; const more = () => { for (const i of [++n, ++n, ++n]) l.insertAdjacentHTML('beforeend',
      `<li><a href=# onclick="post('open', {n: ${i}})">Report ${String.fromCharCode(64 + i)}</a> <span>due</span>`) };
    more()</script>"""
    taught = lesson("Select the {place} report", html)
    taught.teach(lambda page, place: page.get_by_text("Report B").click(), place="2nd")
    taught.replay(place="5th")
    assert taught.site.writes == [("open", {"n": 5})]


def examples_on(base_url, *origins):
    runs = [Run(task=StoredTask(text="Add", url=f"{o}/erp/new"), origin=o) for o in origins]
    sandbox = Sandbox(reset=print, check=print, base_url=base_url)
    return SandboxExamples(sandbox, Settings(), *live_origins(runs)), runs


def test_a_copy_under_another_path_of_the_live_origin_is_refused():
    examples, runs = examples_on("http://localhost/erp_test/", "http://localhost")
    with pytest.raises(ValueError, match="not by path"):
        examples.tasks_for(TaskTemplate.of_run(runs[0]), runs)


def test_one_applications_sandbox_does_not_stand_in_for_another():
    for origins, hosted in ((["https://crm"], True), (["https://crm", "https://erp"], False)):
        examples, runs = examples_on("http://localhost:1", *origins)
        assert examples.covers(runs[-1], TaskTemplate.of_run(runs[-1])) == hosted


def test_a_day_that_was_clicked_in_a_calendar_is_not_built_in(lesson):
    html = f"""<h1>New</h1>{FIELD}<label>Due <input id=d readonly></label>
    <button id=day onclick="d.value = '2031-03-26'">26</button>{SAVE}"""

    def script(page, name):
        page.click("#day")
        enter(page, name)

    with pytest.raises(Unlearnable, match="picked the date"):
        lesson("Call {name} tomorrow", html).teach(script, name="Ada Park")


def test_a_choice_that_is_called_reject_is_not_optional(lesson):
    html = """<h1>Claim</h1><div role=dialog style="position: fixed; top: 90px">
    <button onclick="this.innerText += '!'; choice = 2">Reject</button>
    <button onclick="post('claim', {choice})">Save</button></div><script>let choice = 0</script>"""

    def script(page):
        page.get_by_text("Reject").click()
        page.get_by_text("Save", exact=True).click()

    skill = lesson("Turn the claim down", html).draft(scripted(script)).skill
    assert [step.optional for step in skill.steps] == [False, False]


def test_a_quoted_item_of_a_list_is_not_split():
    tags = Parameter(name="tags", separator=lists.COMMA)
    items = lists.split('"Sales and Marketing", "Legal"', tags)
    assert [*items.values()] == ["Sales and Marketing", "Legal"]
