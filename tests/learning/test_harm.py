"""Ways in which a skill that passes its own tasks could still do harm."""

import pytest

from evoskill import Sandbox, Task
from evoskill.learning.arena import Arena
from evoskill.learning.practice import Practice, live_origins
from evoskill.learning.report import LearnReport
from evoskill.model.action import Action
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill, SkillStep, Trigger
from evoskill.model.target import Scene, Target
from evoskill.model.trajectory import Run, StoredTask
from evoskill.model.write import Write, WriteSpec
from evoskill.retrieval.repertoire import Bound, Repertoire
from evoskill.runtime.ledger import Allowance
from evoskill.runtime.lessons import Lessons
from evoskill.settings import Settings
from tests.learning.test_in_sandbox import FIELD, SAVE, Course, enter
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
        lessons = Lessons(Repertoire(atomics=[Bound.to(Task(text), skill, "id")]), "lexical")
        return bool(lessons.triggered(Screen(), Action(kind="click", ref="1", intent="Save"), None))

    assert (fires("Order a large one"), fires("Order a small one")) == (True, elsewhere)


def test_a_submit_with_other_values_does_not_pass_for_an_autosave():
    write = Write(method="POST", url="http://app/save", fields={"name": "Bo"})
    spec = WriteSpec(method="POST", path="/save", fields={"name": "{name}"})
    skill = Skill(kind="composite", origin="", task="", steps=[], incidental=[write.signature])
    assert Allowance(skill, {"name": "Ada"}).objection(write) == ""
    assert "expected name" in Allowance(skill, {"name": "Ada"}, unused=[spec]).objection(write)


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
        Practice(sandbox, Arena(None, Settings(), LearnReport(), None), *live_origins([live]))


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
