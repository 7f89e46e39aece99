"""Taking a decision back."""

from evoskill.errors import InputError, NotFoundError
from evoskill.model.alias import Alias
from evoskill.model.base import now
from evoskill.model.decision_record import DecisionRecord
from evoskill.model.trajectory import Run
from evoskill.runtime.lifecycle.decisions import deciding, reviewer
from evoskill.runtime.lifecycle.verdicts import set_verdict
from evoskill.store.store import Store


def undo(store: Store, decision_id: str) -> DecisionRecord:
    """Undo a decision, unless that has been done. What a run did under it stays done."""
    with deciding(store) as decision:
        record = store.decisions.get(decision_id)
        if record.undone_at:
            return record
        decision.subject = record.subject
        _require_latest(store, record)
        if record.verdict:
            set_verdict(store, _judged_run(store, record), record.verdict)
            store.journal.reopen(record.settled)
        else:
            if record.after.skills:
                store.skills.require_unfrozen()
            store.decisions.restore(record)
        for body in record.before.aliases.values():
            store.aliases.add(Alias.model_validate_json(body))
        record = record.but(undone_by=reviewer(store.settings), undone_at=now())
        store.decisions.save(record)
    return record


def _judged_run(store: Store, record: DecisionRecord) -> Run:
    try:
        return store.runs.get(record.subject)
    except NotFoundError:
        raise InputError(f"run {record.subject} has been pruned, so its verdict stands") from None


def _require_latest(store: Store, record: DecisionRecord) -> None:
    """A verdict is given anew, so only a later one on its run stands in the way."""
    subject = record.subject if record.verdict else ""
    for later in store.decisions.listing(subject=subject, after=record.id):
        if not later.undone_at and later.touched & record.touched:
            raise InputError(
                f"a later change by {later.who} builds on it. First undo {later.id}: "
                f"{later.summary}"
            )
