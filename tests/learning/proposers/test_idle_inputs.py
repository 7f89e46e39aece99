"""Failures in which an input came to nothing: a disabled button, and a shortcut."""

from evoskill.learning.blame.diagnose import diagnose
from evoskill.model.action import Action
from evoskill.model.screen import Cell, Element, Screen
from evoskill.model.trajectory import Effect, Run, Step, StoredTask
from tests.learning.test_with_sandbox import FIELD, SAVE, Course, states
from tests.support.teaching import click, stored_run


def types_and(*keys):
    """An agent that enters the name, and then presses these keys, or else clicks Save."""

    def agent(episode):
        click(episode, "#n", intent="Name")
        episode.act({"kind": "type", "text": episode.task.params["name"], "intent": "Name"})
        for key in keys:
            episode.act({"kind": "press", "key": key})
        if not keys:
            click(episode, "button", intent="Save")

    return agent


def test_a_button_that_is_disabled_after_typing_is_waited_for(lesson):
    html = f"""<h1>New</h1>{FIELD}{SAVE}<script>n.oninput = () => {{ $('button').disabled = true;
    clearTimeout(window.t); t = setTimeout(() => $('button').disabled = false, 1000) }}</script>"""
    course = Course(lesson, "Add {name}", html)
    assert course.run(types_and(), "Ada Park").status == "failed"
    report = course.learn(types_and(), names=["Bo Lind"])
    assert states(report) == [("atomic", "active"), ("composite", "active")]
    assert 'wait until button "Save" is enabled' in report.skills[0].description


def test_a_shortcut_that_did_nothing_gives_way_to_the_passing_runs_click(lesson):
    course = Course(lesson, "Add {name}", f"<h1>New</h1>{FIELD}{SAVE}")
    failed = course.run(types_and("Control+Enter"), "Ada Park")
    course.run(types_and(), "Bo Lind")
    report = course.library.learn()
    assert ("atomic", "active") in states(report), str(report)
    diagnosis = stored_run(course.library, failed).diagnosis
    assert (diagnosis.step, diagnosis.cause) == (2, "missing step")

    skills = course.library._store.skills
    for composite in skills.select(kind="composite"):
        skills.set_state(composite.id, "retired")
    course.run(types_and("Home"), "Cy Moss")
    assert course.site.writes == []
    assert course.run(types_and("Control+Enter"), "Cy Moss").status == "success"


def test_a_skill_that_stopped_has_none_of_its_right_steps_blamed():
    links = [Element(ref=n, role="link", name=n, row=n, column="App") for n in ("Users", "Groups")]
    screen = Screen(elements=links, rows={e.row: [Cell(column="App", text=e.name)] for e in links})
    step = Step(
        index=0, source="skill", action=Action(kind="click", ref="Users"), screen=screen,
        target=links[0], effect=Effect(changed=True),
    )  # fmt: skip
    task = StoredTask(text="Add Ada Park", params={"name": "Ada Park"})
    run = Run(task=task, status="failed", steps=[step], skill_stop="It saw no button Add.")
    diagnosis = diagnose(run, None)
    assert (diagnosis.step, diagnosis.cause) == (None, "skill stopped")
