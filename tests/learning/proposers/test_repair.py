"""The causes that are named, the repairs that answer them, and what the gate records."""

import json

import pytest

from evoskill import Library, Sandbox
from evoskill.agents import LocalAgent
from evoskill.cli.main import main
from tests.learning.test_with_sandbox import FIELD, NAME_AND_SAVE, SAVE, Course, enter, states
from tests.support.teaching import idle, scripted, stored_run

FAR = "<div style='height: 1500px'></div>"


def diagnosis(course, result):
    found = stored_run(course.library, result).diagnosis
    return found.step, found.cause


@pytest.mark.long
def test_an_agent_that_gives_up_before_a_dialog_opens_and_then_cannot_see_the_end_of_it(lesson):
    html = f"""<h1>People</h1><button onclick="setTimeout(() => f.hidden = false, 400)">New</button>
    <div id=f hidden>{FIELD}{FAR}<label><input type=checkbox id=c>Active</label>
    <button onclick="c.checked && post('save', {{name: n.value}})">Save</button></div>"""
    course = Course(lesson, 'Click New, type "{name}" into Name, tick Active and click Save', html)
    course.run(agent := LocalAgent(), "Ada Park")
    report = course.learn(agent, names=["Bo Lind"])
    assert states(report) == [("atomic", "active")] * 2 + [("composite", "active")]
    assert "wait until" in report.skills[0].description
    assert 'scroll to checkbox "Active"' in report.skills[1].description
    assert course.run(idle, "Cy Moss").status == "success"


def test_a_misread_value_is_named_and_put_right(lesson):
    def agent(episode):
        field, save = (e for e in episode.observe().elements if e.is_control)
        text = episode.task.params["name"].replace("a", "o")
        episode.act({"kind": "fill", "ref": field.ref, "text": text, "intent": "Name"})
        episode.act({"kind": "click", "ref": save.ref, "intent": "Save"})

    course = Course(lesson, "Add {name}", f"<h1>New</h1>{FIELD}{SAVE}")
    failed = course.run(agent, "Ben Park")
    report = course.learn(agent, names=["Bo Sand"])
    assert diagnosis(course, failed) == (0, "misread")
    assert (states(report), report.agent_runs) == (
        [("atomic", "active"), ("composite", "active")],
        5,
    )


def test_a_search_that_came_to_nothing_is_not_paid_for_twice(lesson):
    course = Course(lesson, "Add {name}", f"<h1>New</h1>{FIELD}<button>Save</button>")
    course.run(NAME_AND_SAVE, "Ada Park")
    assert course.learn(NAME_AND_SAVE, names=["Ada Park"]).agent_runs > 1
    course.run(NAME_AND_SAVE, "Cy Moss")
    report = course.learn(NAME_AND_SAVE, names=["Ada Park"])
    assert report.replays == 0 and "evoskill explore" in report.notes[0].remedy
    steered = course.run(NAME_AND_SAVE, "Di Fox")
    course.library._store.runs.amend(steered.run_id, steered_by=["a-later-lesson"])
    assert course.learn(NAME_AND_SAVE, names=["Ada Park"]).agent_runs > 1


def test_the_gate_records_where_a_skill_stops_and_rejects_one_that_goes_wrong(lesson, tmp_path):
    narrow = "<style>@media (max-width: 1100px) { button { display: none } }</style>"
    dark = "<script>if (matchMedia('(prefers-color-scheme: dark)').matches) $('button').onclick = () => post('save', {name: n.value, all: 1})</script>"
    outcomes = []
    for extra, changes in ((narrow, ["zoom", "slow"]), (dark, ["dark"])):
        course = Course(lesson, "Add {name}", f"<h1>New</h1>{FIELD}{SAVE}{extra}")
        with Library(
            tmp_path / changes[0], gate_variations=changes, patience=0.5
        ) as course.library:
            (skill,) = course.learn(scripted(enter), names=["Ada Park"]).skills
            varied = course.library._store.skills.get(skill.id).evidence.varied
            outcomes.append((skill.state, [(t.variation, t.passed_with) for t in varied]))
    assert outcomes == [
        ("active", [("125% zoom", False), ("slow network", True)]),
        ("rejected", [("dark theme", False)]),
    ]


def test_a_composite_follows_the_atomic_skill_that_it_calls(lesson):
    html = f"<h1>New</h1>{FIELD}<button onclick=\"this.after('Kept')\">Save draft</button>{SAVE}"
    course = Course(lesson, "Add {name}", html)
    course.run(NAME_AND_SAVE, "Ada Park")
    skills = course.library._store.skills
    atomic, composite = (skills.get(s.id) for s in course.learn(NAME_AND_SAVE, ["Ada Park"]).skills)
    assert composite.skill.steps[-1].calls == atomic.name

    course.site.pages["/"] = html.replace(">Save<", ">Store<")
    step = atomic.skill.steps[0]
    renamed = atomic.skill.but(steps=[step.but(target=step.target.but(name="Store"))])
    skills.add(renamed, atomic.evidence, "active", into=atomic.id)
    assert course.run(idle, "Cy Moss").status == "success"


SANDBOX = AGENT = None


def test_explore_settles_a_doubtful_failure_and_admits_nothing(
    lesson, tmp_path, capsys, monkeypatch
):
    html = f"<h1>New</h1>{FIELD}<button onclick=\"this.after('Kept')\">Save draft</button>{SAVE}"
    course = Course(lesson, "Add {name}", html)
    failed = course.run(NAME_AND_SAVE, "Ada Park")
    here = "tests.learning.proposers.test_repair"
    monkeypatch.setattr(f"{here}.SANDBOX", Sandbox(reset=course.site.reset, check=course.check))
    monkeypatch.setattr(f"{here}.AGENT", NAME_AND_SAVE)
    command = [
        "explore",
        "--sandbox",
        f"{here}:SANDBOX",
        "--agent",
        f"{here}:AGENT",
        "--library",
        str(tmp_path / "library"),
    ]

    assert main([*command, "--json"]) == 0
    (found,) = json.loads(capsys.readouterr().out)["runs"]
    assert (found["id"], found["step"], found["cause"]) == (failed.run_id, 3, "look-alike")
    assert found["high_confidence"] and not course.library._store.skills.select()
    assert main(command) == 0 and "No failure is in doubt" in capsys.readouterr().out


def test_a_lesson_leaves_alone_the_step_that_names_the_field_it_once_hit(lesson):
    html = f"""<h1>New</h1><label>Name <input id=n></label>{FAR}<label>Name again <input id=m></label>
    <button onclick="n.value && n.value == m.value && post('save', {{name: n.value}})">Save</button>"""
    text = 'Type "{name}" into Name, type "{name}" into Name again and click Save'
    course = Course(lesson, text, html)
    agent = LocalAgent()
    assert course.run(agent, "Ada Park").status == "failed"
    report = course.learn(agent, names=["Bo Lind"])
    assert ("atomic", "active") in states(report)
    assert 'fill textbox "Name again"' in report.skills[0].description


@pytest.mark.long
def test_the_right_search_box_is_then_waited_for(lesson):
    html = """<h1>People</h1><input aria-label=Search><input aria-label="Search term" id=q
    oninput="clearTimeout(window.t); t = setTimeout(() => found.innerText = q.value, 500)">
    <table><tr><th>Name<tr><td id=found>Everyone</table>
    <button onclick="post('save', {name: found.innerText})">Keep</button>"""
    course = Course(lesson, 'Type "{name}" into Search and click Keep', html)
    course.run(agent := LocalAgent(), "Ada Park")
    report = course.learn(agent, names=["Bo Lind"])
    assert states(report) == [("atomic", "active")] * 2 + [("composite", "active")]
    assert report.agent_runs <= 8


def test_a_postcondition_drops_what_held_for_one_record_only(lesson):
    html = f"""<h1>New</h1>{FIELD}<p role=status id=said></p><button onclick="post('save', {{name: n.value}})
    .then(() => said.innerText = `${{n.value}} joins team ${{n.value < 'B' ? 'North' : 'South'}}`)">Save</button>"""
    course = Course(lesson, "Add {name}", html)
    course.run(scripted(enter), "Ada Park")
    course.learn(None, names=["Bo Lind"])
    assert course.lesson.replay(name="Cy Moss").status == "success"
