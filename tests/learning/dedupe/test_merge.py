"""Near-copies and candidates meet the gate, in a browser."""

from evoskill import Sandbox, Task
from evoskill.curation import changes, duplicates, importing
from evoskill.curation.export.files import export
from evoskill.model.target import Scene
from tests.learning.test_with_sandbox import NAME_AND_SAVE, Course
from tests.support.teaching import idle, scripted, yes

PAGE = """<h1>New</h1><label>Name <input id=n></label><button onclick="post('draft')">Save draft</button>
<button onclick="post('save', {name: $('#n').value})">Save</button>"""
QUICK = {"gate_variations": [], "gate_tasks": 1, "encoder": "lexical", "patience": 1}


def enter(page, **values):
    page.get_by_label("Name").fill(*values.values())
    page.get_by_role("button", name="Save", exact=True).click()


def sandbox(site, *tasks):
    def check(task, page):
        return site.writes == [("save", {"name": next(iter(task.params.values()))})]

    return Sandbox(reset=site.reset, check=check, tasks=tasks)


def quick(lesson):
    taught = lesson("Add {name}", PAGE).teach(enter, name="Ada Park")
    taught.library._settings = taught.library._settings.model_copy(update=QUICK)
    for run in taught.library._store.runs.summaries():
        taught.library._store.runs.amend(run.id, studied=True)
    return taught, taught.library, taught.library._store


def test_a_near_copy_is_merged_and_both_wordings_are_served(lesson):
    taught, library, store = quick(lesson)
    other = Task("Put Bo Lind on the books", taught.site.url, {"who": "Bo Lind"})
    copy = sandbox(taught.site, taught.task(name="Cy Dunn"), other)
    (outcome,) = library.learn(copy, agent=scripted(enter), approve=yes).skills
    (stored,) = store.skills.select()
    assert (outcome.id, stored.version, stored.state) == (taught.stored.id, 2, "active")
    assert {trial.task for trial in stored.evidence.trials} == {"Add Cy Dunn", other.text}
    assert store.skills.history(stored.id)[-1].kind == "merged"
    taught.text = "Put {who} on the books"
    assert taught.replay(who="Di Fox").status == "success"
    assert taught.site.writes == [("save", {"name": "Di Fox"})]


def test_an_import_runs_only_once_validated_and_a_bad_edit_displaces_nothing(lesson, tmp_path):
    taught, library, store = quick(lesson)
    ((name, text),) = export(store, [], "yaml")[0].files.items()
    (tmp_path / name).write_text(text, "utf-8")
    changes.retire(store, "add")
    importing.add(
        store, importing.read_files([tmp_path / name], {"app": taught.stored.skill.origin})
    )
    assert (taught.replay(idle, name="Bo Lind").skills, taught.site.writes) == ([], [])
    store.runs.amend(store.runs.summaries()[0].id, studied=True)
    copy = sandbox(taught.site, taught.task(name="Cy Dunn"))
    assert [skill.state for skill in library.learn(copy).skills] == ["active"]

    serving = store.skills.get("add")
    steps = [step.but(scene=Scene(headings=["Old"])) for step in serving.skill.steps]
    edited = changes.as_text(serving.but(skill=serving.skill.but(steps=steps)))
    changes.edit(store, "add", edited.encode(), "the edit")
    assert [skill.state for skill in library.learn(copy).skills] == ["rejected"]
    assert taught.replay(name="Di Fox").status == "success"


def test_an_atomic_near_copy_is_merged_and_still_corrects_the_agent(lesson):
    course = Course(lesson, "Add {name}", PAGE.replace("post('draft')", "this.after('Kept')"))
    library, store = course.library, course.library._store
    library._settings = library._settings.model_copy(update=QUICK)
    course.run(NAME_AND_SAVE, "Ada Park")
    learned = course.learn(NAME_AND_SAVE, names=["Ada Park"]).skills
    first, whole = (store.skills.get(outcome.id) for outcome in learned)
    changes.retire(store, whole.id)
    steps = [step.but(scene=Scene(says=["Save draft"])) for step in first.skill.steps]
    shouted = first.skill.trigger.but(intent="SAVE")
    near = first.skill.but(trigger=shouted, steps=steps, pitfalls=["Mind it"])
    copy = store.skills.add(near, first.evidence, "active")
    assert copy.id != first.id

    duplicates.merge(store, duplicates.plan(store, library._settings, first.id, copy.id))
    (outcome,) = course.learn(NAME_AND_SAVE, names=["Bo Lind"]).skills
    merged = store.skills.get(first.id)
    assert (outcome.id, merged.version, merged.state) == (first.id, 2, "active")
    assert (merged.skill.pitfalls, merged.skill.steps[-1].scene.says) == (
        ["Mind it"],
        ["Save draft"],
    )
    assert [(t.passed_without, t.passed_with) for t in merged.evidence.trials] == [(False, True)]
    assert store.skills.get(copy.id).state == "retired"
    result = course.run(NAME_AND_SAVE, "Cy Dunn")
    assert (result.status, result.skills) == ("success", [first.id])
