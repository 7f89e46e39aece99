"""The records of a spooled run, and their delivery to the library, which is idempotent."""

import gzip
import logging
import zlib
from collections.abc import Callable, Iterator
from typing import TypeVar

from evoskill.errors import NotFoundError
from evoskill.model.approval import ApprovalRequest
from evoskill.model.base import Data
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.model.write import Write
from evoskill.store.files import Files
from evoskill.store.journal import UnresolvedWrite, in_doubt
from evoskill.store.outbox.spool import Outbox, SpooledRun
from evoskill.store.store import Store

log = logging.getLogger("evoskill")
T = TypeVar("T", bound=Data)

# How a record's name starts.
RUN, STEP, ENTRY, SETTLED = "run", "step/", "entry/", "settled/"
REQUEST, PICTURE, VERDICT, FILE = "request/", "picture/", "verdict/", "file/"


class JournalEntry(Data):
    """A spooled call of `Journal.enter`."""

    run_id: str
    origin: str
    write: Write

    def doubt(self, task: StoredTask) -> UnresolvedWrite:
        write = self.write
        return UnresolvedWrite(
            self.run_id, task, str(write), write.journal_keys, write.id, self.origin
        )


class SkillOutcomeRecord(Data):
    """A spooled success or failure of a skill."""

    skill: str
    succeeded: bool


def _unpacked(spooled: SpooledRun, start: str, kind: type[T]) -> Iterator[T]:
    for name, data in spooled.records(start).items():
        try:
            yield kind.model_validate_json(gzip.decompress(data))
        except (ValueError, OSError, EOFError, zlib.error):
            log.warning("The record %s, kept while the library was away, is damaged.", name)


def _settled(spooled: SpooledRun) -> list[str]:
    return [name.removeprefix(SETTLED) for name in spooled.records(SETTLED)]


def with_undelivered(doubts: list[UnresolvedWrite], outbox: Outbox) -> list[UnresolvedWrite]:
    """The unresolved writes, as they will be when every spooled run has been delivered."""
    by_write = {doubt.write_id: doubt for doubt in doubts}
    for spooled in outbox.spooled_runs():
        run = next(_unpacked(spooled, RUN, Run), None)
        for entry in _unpacked(spooled, ENTRY, JournalEntry):
            by_write[entry.write.id] = entry.doubt(run.task if run else StoredTask(text=""))
            if not in_doubt(entry.write):
                del by_write[entry.write.id]
        settled = _settled(spooled)
        by_write = {id_: doubt for id_, doubt in by_write.items() if doubt.run_id not in settled}
    return list(by_write.values())


def refresh_notes(store: Store, outbox: Outbox) -> list[UnresolvedWrite]:
    """Bring this machine's notes into line with the library's unresolved writes; return those."""
    noted = outbox.unresolved()  # first: what another process notes meanwhile is not ours to forget
    doubts = store.journal.unresolved(None)
    for doubt in noted:
        if doubt not in doubts:
            outbox.forget_doubt(doubt)
    for doubt in doubts:
        if doubt not in noted:
            outbox.note_doubt(doubt)
    return doubts


def deliver_records(
    spooled: SpooledRun,
    store: Store,
    outbox: Outbox,
    count: Callable[[Run, list[SkillOutcomeRecord]], None],
) -> None:
    """Move a spooled run's records into the database.

    `count` applies the run to its skills, before the records are removed from the outbox.
    """
    names = spooled.records(RUN, STEP, ENTRY, SETTLED, REQUEST, PICTURE, VERDICT)
    if not names:
        return
    run = next(_unpacked(spooled, RUN, Run), None)
    if run:
        store.runs.catch_up(run.but(steps=list(_unpacked(spooled, STEP, Step))))
    for entry in _unpacked(spooled, ENTRY, JournalEntry):
        store.journal.enter(entry.run_id, entry.origin, entry.write)
    for run_id in _settled(spooled):
        store.journal.settle(run_id)
    for request in _unpacked(spooled, REQUEST, ApprovalRequest):
        try:
            store.approvals.get(request.id)
        except NotFoundError:
            store.approvals.queue(request.but(screenshot=names.get(PICTURE + request.id)))
    if run:
        count(store.runs.amend(run.id), list(_unpacked(spooled, VERDICT, SkillOutcomeRecord)))
    refresh_notes(store, outbox)
    for name in names:
        spooled.remove(name)


def put_file(files: Files, name: str, data: bytes) -> None:
    """Write a file, or delete it if `data` is empty."""
    if data:
        files.write(name, data)
    else:
        files.delete(name)


def deliver_files(spooled: SpooledRun, store: Store) -> None:
    for name, data in spooled.records(FILE).items():
        put_file(store.files, name.removeprefix(FILE), data)
        spooled.remove(name)
