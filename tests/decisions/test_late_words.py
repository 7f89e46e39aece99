"""A person's word counts the same, however late it comes and by whatever way a skill returns."""

from contextlib import nullcontext, suppress

import pytest

from evoskill.curation import changes
from evoskill.errors import InputError
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.live_trial import finished_trials
from evoskill.learning.report import LearnReport
from evoskill.model.alias import Alias
from evoskill.model.redaction import Redactor
from evoskill.model.risk import Risk
from evoskill.model.task import Task
from evoskill.model.trajectory import Run, StoredTask
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.lifecycle import review
from evoskill.runtime.lifecycle.undo import undo
from evoskill.runtime.writes.approval import Approver
from tests.curation.samples import supplier
from tests.decisions.desk import ADD, CREATE, deletion


def served(store, stored, name, **fields):
    run = Run(
        task=StoredTask(text=f"Add the supplier {name}"), origin=stored.skill.origin,
        skills=[stored.id], served_by=stored.id, **fields,
    )  # fmt: skip
    store.runs.save(run)
    return run


def end_trial(store, stored):
    run = served(store, stored, "Zenith", status="success", judge="check")
    (ruling,) = finished_trials(store, run, store.runs.summaries())
    return Admission(store, LearnReport()).admit(ruling)


def test_answers_count_in_the_order_that_they_were_given(store):
    remove, delete = deletion("Acme", "Remove Acme"), deletion("Acme")
    first, second = map(store.approvals.queue, (remove, delete))
    review.decide(store, second, "standing")
    review.decide(store, first, "rejected")
    assert not store.approvals.use(delete)
    review.decide(store, store.approvals.queue(deletion("Acme")), "approved")
    assert store.approvals.use(delete)
    assert store.approvals.use(delete)


def test_a_single_approval_is_used_up_under_a_standing_one_too(store):
    acme, bolt = (store.approvals.queue(deletion(name)) for name in ("Acme", "Bolt"))
    review.decide(store, acme, "approved")
    review.decide(store, bolt, "standing")
    assert store.approvals.use(deletion("Acme"))
    review.decide(store, bolt, "rejected")
    assert not store.approvals.use(deletion("Acme"))


@pytest.mark.parametrize(("granted", "rejected"), [("old", "new"), ("new", "old")])
def test_a_rejection_outranks_an_approval_in_the_words_of_another_release(store, granted, rejected):
    for record, subject, answer in (("Bolt", granted, "standing"), ("Acme", rejected, "rejected")):
        request = deletion(record, f"Remove {record}").but(subject=subject)
        review.decide(store, store.approvals.queue(request), answer)

    def delete(record):
        Approver(
            Task(f"Delete {record}"), Redactor({}), None, store.approvals, lambda *_: None,
            lambda _: False,
        ).require(
            "https://erp.test", "new", "Delete", Risk.IRREVERSIBLE, released=("old", {}),
            record=record,
        )  # fmt: skip

    delete("Cora")
    with pytest.raises(RunHalted):
        delete("Acme")


def test_a_run_of_the_trial_that_is_failed_after_the_trial_withdraws_the_skill(store, desk):
    stored, _ = desk.teach(state="trial")
    unjudged = served(store, stored, "Bolt", status="unverified")
    assert end_trial(store, stored).state == "active"
    desk.mark(unjudged.id, False)
    assert desk.state(stored) == (2, "rejected")


@pytest.mark.parametrize("way", ["undo", "bring back", "verdict"])
def test_a_trial_that_failed_while_its_skill_was_out_does_not_go_on(store, desk, way):
    stored, source = desk.teach(state="trial")
    run = served(store, stored, "Bolt", status="unverified")
    desk.mark(source, False) if way == "verdict" else changes.retire(store, stored.id)
    taken_out = desk.last
    desk.mark(run.id, False)
    with suppress(InputError):
        changes.roll_back(store, stored.id, 1) if way == "bring back" else undo(store, taken_out.id)
    assert not desk.automated()


def test_an_edit_that_lets_a_request_pass_waits_for_approval_after_its_trial_too(store, desk):
    stored, _ = desk.teach()
    edit = stored.skill.but(proposer="an edit", background=["POST /suppliers/purge"])
    store.skills.add(edit, None, "candidate", into=stored.id)
    (on_trial,) = desk.validate("trial")
    assert end_trial(store, on_trial).state == "pending"


@pytest.mark.parametrize("word", ["retired", "failed"])
def test_an_adaptation_that_was_taken_out_is_not_learned_back_into_service(store, desk, word):
    root, _ = desk.teach()

    def adapt():
        run = store.runs.get(desk.run(status="success", judge="check"))
        skill = supplier(ADD).but(source_run=run.id, fingerprint="another UI")
        return desk.admit(Candidate(skill, run, [run], serves_beside=root), "admit")

    first = adapt()
    assert (first.state, first.id != root.id) == ("active", True)
    if word == "retired":
        changes.retire(store, first.id)
    else:
        desk.mark(first.skill.source_run, False)
    assert adapt().state == "pending"


def test_disowned_steps_wait_for_approval_after_a_rollback_too(store, desk):
    stored, _ = desk.teach()

    def learn_other_steps():
        run = store.runs.get(desk.run(status="success", judge="check"))
        skill = stored.skill.but(source_run=run.id, steps=stored.skill.steps[-1:] * 2)
        skill = skill.but(steps=[*stored.skill.steps, *skill.steps])
        return desk.admit(Candidate(skill, run, [run]), "admit")

    desk.mark(learn_other_steps().skill.source_run, False)
    changes.roll_back(store, stored.id, 1)
    assert learn_other_steps().state == "pending"


@pytest.mark.parametrize("answered", ["itself", "another"])
def test_a_held_request_that_a_person_must_see_needs_an_answer_of_its_own(store, answered):
    def answer(held):
        other = store.approvals.queue(deletion("Bolt"))
        return bool(review.decide(store, held.id if answered == "itself" else other, "standing"))

    approver = Approver(
        Task("Tidy Acme"), Redactor({}), None, store.approvals, lambda *_: None, answer
    )
    approver.standing_counts = False
    with pytest.raises(RunHalted) if answered == "another" else nullcontext():
        approver.require("https://erp.test", "click Delete", "Delete", Risk.IRREVERSIBLE)


def test_a_retirement_ends_the_alias_by_which_another_skill_does_the_task(store, desk):
    desk.teach(ADD)
    stored, _ = desk.teach(CREATE, state="trial")
    run = served(store, stored, "Bolt", status="unverified")
    desk.mark(run.id, False)
    store.aliases.add(
        Alias(
            skill=store.skills.select(states=["active"])[0].id, wording=CREATE, source="same steps"
        )
    )
    desk.mark(run.id, True)
    changes.retire(store, stored.id)
    assert desk.automated() == {ADD}
    assert "no longer answers" in " ".join(desk.last.consequences)
    undo(store, desk.last.id)
    assert store.decisions.snapshot().aliases
