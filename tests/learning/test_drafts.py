"""A refused run leaves a draft, which never runs until a person has mended it."""

from evoskill.learning.compiler.composite import compile_run
from evoskill.learning.tasks.template import TaskTemplate, values_of
from evoskill.model.skill import Parameter
from tests.support.mending import edit, learn, with_step
from tests.support.teaching import scripted, stored_run

FORM = """<h1>Ticket</h1><label>Title <input id=t></label><label>Code <input id=c></label>
<button onclick="post('save', {title: $('#t').value, code: $('#c').value})">Save</button>"""


def files(code):
    def script(page, title):
        page.fill("#t", title)
        page.fill("#c", code)
        page.get_by_role("button").click()

    return scripted(script)


def test_a_draft_is_kept_once_and_serves_when_its_doubt_is_mended(lesson):
    taught = lesson("File {title}", FORM)
    store, result = taught.library._store, taught.replay(files("north"), title="Lost key")
    result.mark(True)
    report = learn(taught)
    [outcome], [note] = report.drafts, report.notes
    draft = store.skills.get(outcome.name)
    assert (draft.state, draft.reason, draft.skill.source_run) == (
        "rejected",
        note.why,
        note.run_id,
    )
    assert draft.evidence.doubtful_step == 1 and len(report.partial) == 1
    assert f"evoskill skills edit {draft.name}" in note.remedy
    assert note.remedy in stored_run(taught.library, result).lesson
    assert (taught.replay(None, title="Flat tyre").skills, taught.site.writes) == ([], [])

    assert [again.id for again in taught.library.learn(again=True).drafts] == [draft.id]
    assert len(store.skills.versions(draft.id)) == 1

    edit(store, draft.name, lambda skill: skill.but(pitfalls=["The doubt is still there."]))
    [outcome] = learn(taught).skills
    assert outcome.state == "trial" and "north" in outcome.reason

    def with_code(skill):
        mended = with_step(skill, 1, value="{code}")
        spec = skill.writes[0].carrying({"title": "{title}", "code": "{code}"})
        return with_step(mended, 2, writes=[spec]).but(
            task="File {title} under {code}",
            parameters=[*skill.parameters, Parameter(name="code", example="north")],
        )

    edit(store, draft.name, with_code)
    assert [outcome.state for outcome in learn(taught).skills] == ["active"]
    assert taught.library.learn(again=True).drafts == []
    taught.text = "File {title} under {code}"
    assert taught.replay(None, title="Flat tyre", code="south").status == "success"
    assert taught.site.writes == [("save", {"title": "Flat tyre", "code": "south"})]


def test_a_broken_rule_marks_its_step_and_is_stored_once(lesson):
    taught = lesson("File {title}", FORM.replace(">Save<", ">Send email<"))

    def script(page, title):
        page.fill("#t", title)
        page.get_by_role("button").click()

    taught.replay(scripted(script), title="Lost key").mark(True)
    for again in (False, True):
        report = taught.library.learn(again=again)
        [draft] = taught.library._store.skills.versions(report.skills[0].id)
        assert (draft.state, draft.evidence.doubtful_step) == ("rejected", 1)
        assert f"step 2 of its draft {draft.name}" in report.notes[0].remedy


def test_a_lenient_compilation_notes_every_refusal_at_its_step(lesson):
    page = FORM.replace("<button", "<label>Due <input id=d></label><button")

    def script(page, title):
        for field, text in (("#c", "north"), ("#t", title), ("#d", "2031-04-05")):
            page.fill(field, text)
        page.get_by_role("button").click()

    taught = lesson("File {title}", page)
    run = stored_run(taught.library, taught.replay(scripted(script), title="Lost key"))
    run = run.but(outputs={"ticket": "nowhere"})
    draft = compile_run(run, TaskTemplate.of_run(run), values_of(run), run.origin, lenient=True)
    words = ("nowhere", "north", "2031-04-05")
    found = {word: at for why, at in draft.refusals for word in words if word in why}
    assert found == {"nowhere": None, "north": 0, "2031-04-05": 2}
