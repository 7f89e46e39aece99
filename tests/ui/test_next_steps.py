"""Each page says what to do next, with a control of its own."""

import pytest

from evoskill.curation.mends import parameters
from evoskill.errors import InputError
from evoskill.model.evidence import Evidence
from evoskill.ui.advice import on_page
from tests.cli.records import a_run
from tests.curation.samples import PROOF, supplier


@pytest.mark.parametrize(
    "text",
    [
        "Run `evoskill review approve 7ca3`, then the task again.",
        "It is risky, and waits for `evoskill review`",
        "Give a verdict with `evoskill runs mark`.",
        "Version 1 no longer runs; `evoskill skills rollback add` brings it back.",
        "Mend it with `evoskill skills edit add`, or on the review page.",
    ],
)
def test_advice_names_no_command_that_the_page_can_do(text):
    assert "evoskill" not in on_page(text)


def test_a_command_with_no_control_stays():
    assert on_page("Show it with `evoskill teach`.") == "Show it with `evoskill teach`."


def test_a_skill_on_trial_leads_to_learning(ui, store):
    stored = store.skills.add(supplier(), PROOF, "trial")
    assert "1 skill on trial" in ui.text()
    for path in ("learn", f"skills/{stored.id}", f"skills/{stored.id}/mend"):
        assert "give that run a verdict" in ui.text(path), path
        assert "Learn now" in ui.text(path), path


def test_a_person_can_confirm_what_a_skill_has_judged(ui, store):
    run = a_run(store, status="success", judge="skill")
    assert "Yes, it worked" in ui.text(f"runs/{run.id}")
    ui.post(f"runs/{run.id}/mark", ui.form(f"runs/{run.id}") | {"verdict": "success"})
    assert store.runs.get(run.id).judge == "person"
    assert "Yes, it worked" not in ui.text(f"runs/{run.id}")


def test_a_stale_form_leads_back_to_its_page(ui, store):
    run = a_run(store)
    form = ui.form(f"runs/{run.id}") | {"verdict": "success", "seen": "earlier"}
    reply = ui.post(f"runs/{run.id}/mark", form)
    assert reply.status_code == 409
    assert f'/runs/{run.id}">See it as it is now' in reply.text


def test_waiting_for_approval_is_nothing_to_mend(ui, store):
    stored = store.skills.add(supplier(), PROOF, "trial")
    a_run(store, status="needs_approval", stopped_skill=stored.id, stopped_step=3)
    assert "It has not stopped" in ui.text(f"skills/{stored.id}/mend")


def test_a_doubt_about_a_version_with_other_steps_marks_none(ui, store):
    stored = store.skills.add(supplier(), Evidence(basis="sandbox", doubtful_step=3), "rejected")
    store.skills.add(supplier(steps=stored.skill.steps[2:]), None, "candidate", into=stored.id)
    assert "doubtful step" not in ui.text(f"skills/{stored.id}/mend")


def test_bringing_back_compares_no_version_with_itself(ui, store):
    stored = store.skills.add(supplier(), PROOF, "retired")
    text = ui.text(f"skills/{stored.id}/diff?old=1&new=1")
    assert "What it does" in text
    assert "1 to 1" not in text


def test_a_wording_may_not_give_the_old_task_another_value():
    skill = supplier("Add the supplier {name} in Bergen")
    key = next(fixed.key for fixed in parameters.fixed_texts(skill) if fixed.text == "Oslo")
    with pytest.raises(InputError, match='"Bergen" in place of "Oslo"'):
        parameters.make_parameter(skill, key, "city", "Add the supplier {name} in {city}")
