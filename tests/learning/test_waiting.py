"""Edits, imports and merges with no sandbox: judged on recordings, or else by real tasks."""

import shutil

import pytest

from evoskill import Sandbox, Task
from evoskill.curation import changes, duplicates, importing
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.proposers.contrast import contrast
from evoskill.learning.tasks.template import TaskTemplate, values_of
from evoskill.model.evidence import Evidence
from evoskill.model.target import Scene, Target
from evoskill.runtime.lifecycle import verdicts
from tests.support.mending import edit, learn, with_step
from tests.support.teaching import click, scripted, stored_run

FORM = """<h1>New</h1><label>Name <input id=n></label>
<button id=keep onclick="post('save', {name: $('#n').value, shelf: 18})">Create</button>
<button id=draft onclick="post('draft', {name: $('#n').value})">Draft</button>
<button id=also onclick="post('save', {name: $('#n').value, shelf: 17})">Add</button>
<button id=save onclick="post('save', {name: $('#n').value, shelf: 17})">Save</button>"""


def presses(button):
    def script(page, name):
        page.fill("#n", name)
        page.click(button)

    return scripted(script)


def aims_at(label):
    return lambda skill: with_step(skill, -1, target=Target(role="button", name=label))


def saved(name, shelf=17):
    return [("save", {"name": name, "shelf": shelf})]


def taught_by(lesson, button="#save", page=FORM):
    """A skill in service, whose run has a recording. Learning it is not what is tested here."""
    taught = lesson("Add {name}", page).teach_by(presses(button), name="Ada Park")
    taught.store, taught.run = taught.library._store, taught.stored.skill.source_run
    taught.store.runs.amend(
        taught.run, status="success", judge="person", studied=True, taught=["x"]
    )
    taught.name = taught.stored.name
    return taught


def forget_recordings(taught):
    shutil.rmtree(taught.store.folder / "recordings")


def test_a_right_edit_serves_and_a_wrong_one_never_does(lesson):
    taught = taught_by(lesson)

    def drafts(skill):
        [spec] = skill.writes
        return with_step(
            aims_at("Draft")(skill), -1, writes=[spec.but(path="/api/draft", fields={})]
        )

    def builds_in(skill):
        fixed = with_step(skill, 0, value="Ada Park")
        return with_step(fixed, -1, writes=[skill.writes[0].but(fields={})])

    def calls_it_a_read(skill):
        kind = taught.store.runs.get(taught.run).writes[0].kind
        return with_step(skill, -1, writes=[]).but(background=[kind])

    for wrong in (drafts, builds_in, calls_it_a_read):
        edit(taught.store, taught.name, wrong)
        [outcome] = learn(taught).skills
        assert outcome.state == "rejected" and taught.run in outcome.reason, wrong
    assert taught.store.skills.get(taught.name).version == 1

    edit(taught.store, taught.name, lambda s: with_step(aims_at("Add")(s), 0, scene=Scene()))
    assert [outcome.state for outcome in learn(taught).skills] == ["active"]
    assert {trial.run for trial in taught.store.skills.get(taught.name).evidence.trials} == {
        taught.run
    }
    assert taught.replay(name="Bo Lind").status == "success"
    assert taught.site.writes == saved("Bo Lind")


def test_another_control_that_sends_another_id_is_not_taken_for_a_counter(lesson):
    taught = taught_by(lesson)

    def keeps(skill):
        return with_step(aims_at("Create")(skill), -1, writes=[skill.writes[0].but(fields={})])

    edit(taught.store, taught.name, keeps)
    [outcome] = learn(taught).skills
    assert outcome.state in ("rejected", "trial") and '"18"' in outcome.reason
    taught.replay(presses("#save"), {}, name="Bo Lind").mark(True)
    learn(taught)
    taught.replay(presses("#save"), {}, name="Cy Dunn")
    assert taught.site.writes == saved("Cy Dunn")


def test_a_request_that_is_called_a_read_need_not_come(lesson):
    page = FORM.replace("<input id=n>", "<input id=n onchange=\"post('wobble', {on: true})\">")
    taught = taught_by(lesson, page=page)
    [wobble] = [w for w in taught.store.runs.get(taught.run).writes if "wobble" in w.url]

    def calls_it_a_read(skill):
        steps = [
            step.but(writes=[w for w in step.writes if "wobble" not in w.path], optional_writes=[])
            for step in skill.steps
        ]
        return skill.but(steps=steps, background=[wobble.kind])

    edit(taught.store, taught.name, calls_it_a_read)
    [outcome] = learn(taught).skills
    assert (outcome.state, outcome.evidence) == ("pending", "2/2 in the recording (weaker)")


def test_the_mend_of_a_wrong_run_is_proved_by_a_real_task(lesson):
    taught = taught_by(lesson, "#keep", FORM.replace("shelf: 18", "shelf: 'attic'"))
    taught.store.skills.set_state(taught.stored.id, "rejected")

    def saves(skill):
        [spec] = skill.writes
        return with_step(aims_at("Save")(skill), -1, writes=[spec.carrying({"name": "{name}"})])

    edit(taught.store, taught.name, saves)
    [outcome] = learn(taught).skills
    assert outcome.state == "rejected" and f"If run {taught.run} was itself wrong" in outcome.reason
    verdicts.mark(taught.store, taught.run, False, None, None)
    edit(taught.store, taught.name, lambda skill: skill)
    assert [outcome.state for outcome in learn(taught).skills] == ["trial"]
    edit(taught.store, taught.name, lambda skill: skill.but(pitfalls=["Create does not save."]))
    report = learn(taught)
    assert ([outcome.state for outcome in report.skills], report.waiting) == (["trial"], [])

    taught.replay(name="Bo Lind").mark(True)
    assert taught.site.writes == saved("Bo Lind")
    assert [outcome.state for outcome in learn(taught).admitted] == ["active"]
    assert taught.store.skills.get(taught.name).skill.pitfalls == ["Create does not save."]


def test_the_run_in_which_it_stopped_proves_the_edit_and_does_not_replace_it(lesson):
    taught = taught_by(lesson)
    taught.site.pages["/"] = FORM.replace("id=save", "id=new").replace(">Save<", ">Update<")
    stopped = taught.replay(scripted(lambda page, name: page.click("#new")), name="Bo Lind")
    stopped.mark(True)
    edit(taught.store, taught.name, aims_at("Update"))
    report = learn(taught)
    assert [outcome.state for outcome in report.skills] == ["active"]
    current = taught.store.skills.get(taught.name)
    assert (current.version, current.evidence.trials[0].run) == (2, stopped.run_id)
    assert taught.replay(name="Cy Dunn").status == "success"
    assert taught.site.writes == saved("Cy Dunn")


def test_an_import_that_nothing_can_judge_costs_no_skill_its_service(lesson, tmp_path):
    taught = taught_by(lesson)
    forget_recordings(taught)
    skill = taught.stored.skill.but(source_run="", pitfalls=["Mind the shelf."])
    importing.add(taught.store, [importing.Incoming(tmp_path / "add.yaml", "add", skill)])
    report = learn(taught)
    [waiting] = report.waiting
    assert "Version 1 goes on serving" in waiting.why and "runs mark" in waiting.remedy
    assert waiting.why in str(report)

    result = taught.replay(None, {}, name="Bo Lind")
    assert (result.status, taught.site.writes) == ("success", saved("Bo Lind"))
    result.mark(True)
    report = learn(taught)
    assert ([outcome.state for outcome in report.skills], report.waiting) == (["active"], [])
    assert taught.store.skills.get(taught.name).version == 2


@pytest.mark.parametrize("recorded", [True, False])
def test_a_merge_retires_the_other_skill_once_both_wordings_are_proved(lesson, recorded):
    taught = taught_by(lesson)
    store, skills = taught.store, taught.store.skills
    taught.text = "Enrol {name}"
    other = taught.teach_by(presses("#save"), name="Bo Lind").stored
    store.runs.amend(other.skill.source_run, status="success", studied=True, taught=["x"])
    duplicates.merge(store, duplicates.plan(store, store.settings, taught.name, other.name))
    if not recorded:
        forget_recordings(taught)
        for taught.text in ("Add {name}", "Enrol {name}"):
            assert [waiting.name for waiting in learn(taught).waiting] == [taught.name]
            assert [stored.state for stored in skills.select()] == ["active", "active"]
            taught.replay(None, {}, name="Cy Dunn").mark(True)
    assert [outcome.state for outcome in learn(taught).skills] == ["active"]
    assert skills.get(other.id).state == "retired"
    result = taught.replay(None, {}, name="Di Fox")
    assert (result.skills, taught.site.writes) == ([skills.get(taught.name).id], saved("Di Fox"))


def test_a_risky_edit_of_a_retired_skill_waits_for_approval_after_its_trial(lesson, serve):
    taught = taught_by(lesson, page=FORM.replace(">Save<", ">Pay now<"))
    forget_recordings(taught)
    changes.retire(taught.store, taught.name)
    edit(taught.store, taught.name, lambda skill: with_step(skill, 0, scene=Scene()))
    unrelated = Sandbox(
        reset=lambda: None,
        check=lambda task, page: True,
        tasks=[Task("Count the stock", serve().url)],
    )
    assert [outcome.state for outcome in taught.library.learn(unrelated).skills] == ["trial"]
    taught.replay(presses("#save"), name="Bo Lind").mark(True)
    assert [outcome.state for outcome in learn(taught).skills] == ["pending"]


def test_an_edited_answer_must_be_the_recorded_one(lesson):
    taught = lesson("Look up the stock", "<h1>Stock</h1><dl><dt>Free<dd id=f>7<dt>Held<dd>9</dl>")
    taught.teach_by(lambda episode: episode.finish(True, outputs={"free": "7"}))
    store = taught.library._store
    store.runs.amend(taught.stored.skill.source_run, status="success", studied=True, taught=["x"])
    edit(
        store,
        taught.stored.name,
        lambda s: with_step(s, 0, target=Target(role=s.steps[0].target.role, name="9")),
    )
    [outcome] = learn(taught).skills
    assert outcome.state == "rejected" and '"9"' in outcome.reason


def test_an_edited_lesson_is_replayed_against_its_mistake(lesson):
    def agent(button):
        def act(episode):
            click(episode, "#n", intent="Name")
            episode.act({"kind": "type", "text": "Ada Park"})
            click(episode, button, intent="store it")

        return act

    taught = lesson("Add {name}", FORM)
    store = taught.library._store
    failed, passing = (
        stored_run(taught.library, taught.replay(agent(button), name="Ada Park"))
        for button in ("#draft", "#save")
    )
    for run, status in ((failed, "failed"), (passing, "success")):
        store.runs.amend(run.id, status=status, studied=True, taught=["x"])
    builder = AtomicSkillBuilder(
        TaskTemplate.of_run(failed), values_of(failed), failed.origin, "contrast", failed.id
    )
    skill = contrast(failed, passing, builder).skill
    name = store.skills.add(skill, Evidence(basis="recording"), "suspect").name
    for label, active in (("Create", False), ("Add", True)):
        edit(store, name, aims_at(label))
        [outcome] = learn(taught).skills
        assert (outcome.state in ("active", "pending")) == active, outcome.reason
