"""A person's decision: one transaction, which can be previewed, and is logged with its effects."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from getpass import getuser

from evoskill.model.decision_record import DecisionRecord, Snapshot, Verdict
from evoskill.runtime.lifecycle.consequences import consequences
from evoskill.runtime.lifecycle.feedback import update_requests
from evoskill.settings import Settings
from evoskill.store.skills.transitions import WHO
from evoskill.store.store import Store

_OPEN = "decision"


@dataclass
class Deciding:
    """A decision while it is made. Its last three fields are filled in when it ends."""

    subject: str = ""
    summary: str = ""
    """It is logged only with one."""
    form: str = ""
    verdict: Verdict | None = None
    settled: list[str] = field(default_factory=list)
    consequences: list[str] = field(default_factory=list)
    moves: set[str] = field(default_factory=set)
    """For each skill that it moves, a word for where to."""
    record: DecisionRecord | None = None
    """None if it changed nothing, or was only previewed."""

    def name(self, subject: str, summary: str) -> None:
        self.subject, self.summary = subject, summary


class _PreviewEnded(Exception):
    """Rolls the transaction back."""


def reviewer(settings: Settings) -> str:
    try:
        return settings.reviewer or getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unnamed"


@contextmanager
def deciding(store: Store, *, dry_run: bool = False) -> Iterator[Deciding]:
    """All changes inside are made together or not at all. An inner one joins the outer one."""
    with suppress(_PreviewEnded), store.database.transaction() as session:
        if outer := session.info.get(_OPEN):
            yield outer
            return
        decision, who = Deciding(), reviewer(store.settings)
        session.info.update({_OPEN: decision, WHO: who})
        start = store.decisions.snapshot()
        yield decision
        before, after = _differences(store, start)
        decision.consequences += consequences(store, before, after, decision.subject)
        decision.moves = {
            f"{id_}:{to.version}:{to.state}:{to.waiting}" for id_, to in after.skills.items()
        }
        if dry_run:
            raise _PreviewEnded
        if decision.summary and (decision.verdict or after != before):
            decision.record = DecisionRecord(
                who=who, subject=decision.subject, summary=decision.summary, form=decision.form,
                consequences=decision.consequences, before=before, after=after,
                verdict=decision.verdict, settled=decision.settled,
            )  # fmt: skip
            store.decisions.save(decision.record)


def _differences(store: Store, start: Snapshot) -> tuple[Snapshot, Snapshot]:
    """What has changed, as it was and as it is, once the review queue has followed the skills."""
    end = store.decisions.snapshot()
    if moved := end.without(start).skills:
        for skill_id in moved:
            update_requests(store, skill_id)
        end = store.decisions.snapshot()
    return start.without(end), end.without(start)


def preview(store: Store, change: Callable[[], object]) -> list[str]:
    """The consequences that a change would have. It raises what the change would raise."""
    with deciding(store, dry_run=True) as decision:
        change()
    return decision.consequences
