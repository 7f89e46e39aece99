"""What earlier runs' writes of unknown outcome mean for a run that begins."""

import re

from evoskill.model.redaction import MARKER
from evoskill.model.risk import Risk
from evoskill.model.task import Task
from evoskill.model.text import squeeze
from evoskill.model.trajectory import StoredTask
from evoskill.runtime.session import Session
from evoskill.runtime.writes.unseen import UNSEEN, UnseenWrites
from evoskill.store.journal import UnresolvedWrite


def check_unresolved_writes(session: Session, origin: str) -> None:
    """A task that left a write unknown does not run again unless a person says so."""
    store = session.store
    if store is None:
        return
    origins = session.settings.origins_like(origin) if origin else None

    def unresolved() -> list[UnresolvedWrite]:
        found = store.journal.unresolved(origins)
        return [doubt for doubt in found if not UnseenWrites.is_open(doubt.write_id)]

    doubts = unresolved()
    for doubt in doubts:
        if _same_task(doubt.task, session.task):
            summary = f"Repeat this task (run {doubt.run_id} may have made {doubt.request})"
            session.approver.require(origin, f"repeat {doubt.run_id}", summary, Risk.IRREVERSIBLE)
            store.journal.settle(doubt.run_id)
            doubts = unresolved()
            if not any(_same_task(other.task, session.task) for other in doubts):
                break
    session.firewall.guard_unresolved(d for d in doubts if not d.request.startswith(UNSEEN))


def _same_task(stored: StoredTask, task: Task) -> bool:
    """Whether a stored task is this one. A redacted secret matches any text."""

    def same(redacted: object, given: object) -> bool:
        pieces = MARKER.split(squeeze(str(redacted)))[::2]
        return (
            re.fullmatch(".+".join(map(re.escape, pieces)), squeeze(str(given)), re.I) is not None
        )

    then, now = stored.to_task().values, task.values
    return same(stored.text, task.text) and all(
        same(then[k], now[k]) for k in then.keys() & now.keys()
    )
