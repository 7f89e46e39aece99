"""Every live write, entered before it is sent."""

from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import col, select

from evoskill.model.base import now
from evoskill.model.trajectory import Run, StoredTask
from evoskill.model.write import Write
from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import JournalRow, RunRow


class UnresolvedWrite(NamedTuple):
    """A write that may or may not have happened."""

    run_id: str
    task: StoredTask
    request: str
    digest: str
    """`Write.journal_keys`."""
    write_id: str
    origin: str


def in_doubt(write: Write) -> bool:
    return write.outcome in ("pending", "unknown")


def _task_of(run: str | None) -> StoredTask:
    """The task in a run's JSON; an empty one if that is damaged, so the write stays in doubt."""
    try:
        return Run.model_validate_json(run or "").task
    except ValueError:
        return StoredTask(text="")


class Journal:
    """The record of live writes, from which those of unknown outcome are found after a crash."""

    unavailable_reason = ""
    """Why writes cannot be recorded just now, if so. No write may be sent meanwhile."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def enter(self, run_id: str, origin: str, write: Write) -> None:
        """Record a write, or update its outcome."""
        row = JournalRow(
            id=write.id, run_id=run_id, at=now(), origin=origin, request=str(write),
            digest=write.journal_keys, outcome=write.outcome,
            in_doubt=in_doubt(write),
        )  # fmt: skip
        with self._database.session(writing=True) as session:
            session.merge(row)

    def unresolved(self, origins: Collection[str] | None) -> list[UnresolvedWrite]:
        """The unresolved writes to these origins, or to any if `origins` is None."""
        query = select(JournalRow, RunRow.body).outerjoin(
            RunRow, col(RunRow.id) == JournalRow.run_id
        )
        query = query.where(col(JournalRow.in_doubt))
        if origins is not None:
            query = query.where(col(JournalRow.origin).in_(origins))
        with self._database.session() as session:
            return [
                UnresolvedWrite(
                    row.run_id, _task_of(run), row.request, row.digest, row.id, row.origin
                )
                for row, run in session.exec(query)
            ]

    def settle(self, run_id: str) -> None:
        """Mark the run's writes as resolved: a check or a person has said what became of them."""
        with self._database.session(writing=True) as session:
            for row in session.exec(select(JournalRow).where(JournalRow.run_id == run_id)):
                row.in_doubt = False

    def reopen(self, write_ids: Collection[str]) -> None:
        """Put writes in doubt again, since the word that settled them has been taken back."""
        with self._database.session(writing=True) as session:
            for row in session.exec(select(JournalRow).where(col(JournalRow.id).in_(write_ids))):
                row.in_doubt = True

    def sent_by(self, run_id: str) -> set[str]:
        """The ids of the run's writes that were made, or may have been."""
        query = select(JournalRow.id).where(
            JournalRow.run_id == run_id, col(JournalRow.outcome).not_in(["refused", "blocked"])
        )
        with self._database.session() as session:
            return set(session.exec(query))
