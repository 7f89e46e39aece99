"""What follows from each decision, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from evoskill.curation import changes, duplicates
from evoskill.errors import InputError
from evoskill.model.risk import Risk
from evoskill.model.write import Write
from evoskill.runtime.lifecycle.decisions import preview
from evoskill.runtime.lifecycle.review import decide
from evoskill.runtime.lifecycle.undo import undo
from evoskill.runtime.lifecycle.verdicts import follow_verdict
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.decisions.desk import ADD, CREATE, Desk, deletion


def merged(desk):
    (kept, _), (other, run_id) = desk.teach(ADD), desk.teach(CREATE)
    store = desk.store
    duplicates.merge(store, duplicates.plan(store, store.settings, kept.id, other.id))
    return kept, other, run_id


def test_a_verdict_that_is_taken_back_withdraws_its_skill_until_it_is_undone(desk, store):
    skill, run_id = desk.teach()
    store.runs.amend(run_id, taught=[skill.name])
    said = [f"{skill.name} is out of use: it rests on run {run_id}, which is marked as failed."]
    assert preview(store, lambda: desk.mark(run_id, False)) == said
    assert desk.state(skill) == (1, "active")

    assert desk.mark(run_id, False).taught == [skill.name]
    assert (desk.state(skill), desk.last.consequences) == ((1, "rejected"), said)
    assert store.skills.history(skill.id)[-1].who == desk.last.who == "Ann"
    with pytest.raises(InputError, match="marked as failed"):
        changes.roll_back(store, skill.id, 1)

    undo(store, desk.last.id)
    assert desk.state(skill) == (1, "active") and store.runs.get(run_id).passed
    assert store.skills.get(skill.id).confidence == skill.confidence


def test_the_same_steps_from_another_run_wait_for_approval(desk):
    _, run_id = desk.teach()
    desk.mark(run_id, False)
    again = desk.learn(ADD, desk.run(status="success"))
    assert again.state == "pending" and "a person marked as failed" in again.reason


def test_a_verdict_that_changes_during_learn_admits_nothing(desk, store):
    run_id = desk.run(status="success")
    read = store.runs.get(run_id)
    desk.mark(run_id, False)
    assert desk.learn(ADD, run_id, read=read) is None and store.skills.select() == []


def test_a_mend_made_after_the_verdict_does_not_rest_on_it(desk):
    skill, run_id = desk.teach()
    desk.mark(run_id, False)
    desk.edit(skill.id)
    assert [(s.version, s.state) for s in desk.validate()] == [(2, "active")]


@pytest.mark.parametrize(
    ("state", "failures", "fallen"), [("active", 2, "suspect"), ("trial", 1, "rejected")]
)
def test_a_failure_that_is_taken_back_no_longer_counts(desk, store, state, failures, fallen):
    skill, _ = desk.teach(state=state)
    for _ in range(failures):
        desk.mark(desk.run(skills=[skill.id], served_by=skill.id), False)
    assert desk.state(skill) == (1, fallen)
    undo(store, desk.last.id)
    assert desk.state(skill) == (1, state)
    assert (store.approvals.listing("waiting"), store.skills.setbacks(skill.id)) == ([], [])


def test_undoing_a_verdict_puts_its_write_in_doubt_again(desk, store):
    run_id = desk.run(status="unknown")
    write = Write(method="POST", url="https://erp.test/pay", outcome="unknown")
    store.journal.enter(run_id, "https://erp.test", write)
    desk.mark(run_id, False)
    assert store.journal.unresolved(None) == []
    undo(store, desk.last.id)
    assert [doubt.write_id for doubt in store.journal.unresolved(None)] == [write.id]
    assert store.runs.get(run_id).status == "unknown"


def test_a_frozen_library_keeps_the_verdict_and_follows_it_later(desk, store, location, caplog):
    skill, run_id = desk.teach()
    with closing(Store(Settings(library=location, frozen=True))) as frozen:
        Desk(frozen).mark(run_id, False)
    assert desk.state(skill) == (1, "active") and skill.name in caplog.text
    follow_verdict(store, run_id)
    assert desk.state(skill) == (1, "rejected")


def test_a_rejection_outranks_a_standing_approval(desk, store):
    approvals = store.approvals
    acme, bolt = approvals.queue(deletion("Acme")), approvals.queue(deletion("Bolt"))
    decide(store, acme, "standing")
    assert approvals.listing("waiting") == [] and "Delete Bolt" in desk.last.consequences[0]
    decide(store, bolt, "rejected")
    assert not approvals.use(deletion("Bolt"))
    assert not approvals.use(deletion("Bolt", "Get rid of Bolt"))
    assert approvals.use(deletion("Coil"))
    undo(store, desk.last.id)
    assert approvals.use(deletion("Bolt"))


def test_what_a_withdrawn_standing_approval_covered_waits_again(store):
    acme, bolt = (store.approvals.queue(deletion(name)) for name in ("Acme", "Bolt"))
    decide(store, acme, "standing")
    decide(store, acme, "rejected")
    assert [queued.request.id for queued in store.approvals.listing("waiting")] == [bolt]


def test_an_approval_that_was_used_cannot_be_undone(desk, store):
    decide(store, store.approvals.queue(deletion("Acme")), "approved")
    assert store.approvals.use(deletion("Acme"))
    with pytest.raises(InputError, match="already used"):
        undo(store, desk.last.id)


@pytest.mark.parametrize("validated", [False, True])
def test_a_retirement_outlasts_a_merge(desk, store, validated):
    kept, other, _ = merged(desk)
    if validated:
        desk.validate()
    changes.retire(store, other.id)
    assert any(kept.name in sentence for sentence in desk.last.consequences)
    desk.validate()
    assert desk.automated() == {ADD}
    with pytest.raises(InputError, match="which a person retired"):
        changes.roll_back(store, kept.id, 2)


def test_a_retirement_covers_the_tasks_that_were_merged_in_and_every_relearning(desk, store):
    kept, _, _ = merged(desk)
    desk.validate()
    changes.retire(store, kept.id)
    for task in (CREATE, CREATE, ADD, ADD, "Register {name}"):
        assert desk.learn(task, desk.run(status="success")).state == "pending"
    assert desk.learn("Enrol {name}", desk.run(status="success"), "trial").state == "rejected"
    assert desk.automated() == set()


def test_a_merge_rests_on_the_runs_of_both(desk):
    kept, _, run_id = merged(desk)
    desk.validate()
    desk.mark(run_id, False)
    assert desk.automated() == set()
    changes.roll_back(desk.store, kept.id)
    assert desk.automated() == {ADD}


def test_undoing_a_validated_merge_restores_both(desk, store):
    kept, other, _ = merged(desk)
    merge = desk.last
    desk.validate()
    assert f"{other.name} serves again." in preview(store, lambda: undo(store, merge.id))
    undo(store, merge.id)
    assert (desk.state(kept), desk.state(other)) == ((1, "active"), (1, "active"))


def test_a_skill_that_was_retired_while_it_waited_can_be_brought_back(desk, store):
    skill = desk.learn(ADD, desk.run(status="success"), risk=Risk.COSTLY)
    for bring_back in (
        lambda: undo(store, desk.last.id),
        lambda: changes.roll_back(store, skill.id, 1),
    ):
        changes.retire(store, skill.id)
        assert store.approvals.listing("waiting") == []
        bring_back()
        assert desk.state(skill) == (1, "pending")
        assert len(store.approvals.listing("waiting")) == 1


def test_a_change_that_another_builds_on_is_undone_after_it(desk, store):
    skill, _ = desk.teach()
    desk.edit(skill.id)
    edit = desk.last
    changes.retire(store, skill.id)
    with pytest.raises(InputError, match=f"First undo {desk.last.id}"):
        undo(store, edit.id)
    undo(store, desk.last.id)
    assert undo(store, edit.id).undone_by == "Ann"
    assert (desk.state(skill), store.skills.waiting()) == ((1, "active"), [])


def test_a_change_that_eight_people_send_at_once_is_made_once(desk, store, location):
    skill, _ = desk.teach()

    def retire(number):
        with closing(Store(Settings(library=location, reviewer=f"p{number}"))) as own:
            changes.retire(own, skill.id)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(retire, range(8)))
    assert len(store.decisions.listing(subject=skill.id)) == 1
    assert [event.kind for event in store.skills.history(skill.id)] == ["learned", "retired"]
