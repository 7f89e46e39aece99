"""The store as one live run sees it: what the library cannot take is spooled to the outbox.

After the first failure the rest of the run goes there too. That keeps its records in order, and
spares each step a timeout.
"""

import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from evoskill.errors import LibraryError
from evoskill.model.alias import Alias
from evoskill.model.approval import ApprovalRequest
from evoskill.model.base import Data
from evoskill.model.recording import Exchange
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run, Step
from evoskill.model.write import Write
from evoskill.settings import Settings
from evoskill.store.files import private_folder
from evoskill.store.journal import UnresolvedWrite, in_doubt
from evoskill.store.outbox import flush
from evoskill.store.outbox.flush import FILE, JournalEntry, SkillOutcomeRecord
from evoskill.store.outbox.spool import Outbox, SpooledRun
from evoskill.store.runs import download_name, packed, screenshot_name
from evoskill.store.sql.database import UnavailableError
from evoskill.store.store import RecordingSink, Store

log = logging.getLogger("evoskill")
T = TypeVar("T")


class FailoverStore:
    """A `LiveStore` that outlasts an outage. `store` is None if it could not be opened."""

    def __init__(self, store: Store | None, outbox: Outbox, settings: Settings) -> None:
        self.store, self.outbox, self.offline = store, outbox, store is None
        self.spooled: SpooledRun | None = None
        self.runs, self.journal, self.approvals = _Runs(self), _Journal(self), _Approvals(self)
        self.skills = _Skills(self, settings.frozen)
        self.aliases = _Aliases(self)
        self.recordings: RecordingSink = store.recordings if store else _OfflineRecordings()

    def try_store(self, work: Callable[[Store], T], otherwise: Callable[[], T]) -> T:
        """The result of `work` on the store, or of `otherwise` if the store is or goes offline."""
        if self.store and not self.offline:
            try:
                return work(self.store)
            except LibraryError as error:
                self.go_offline(error)
        return otherwise()

    def go_offline(self, error: Exception) -> None:
        """Spool the rest of the run, starting with its own record."""
        if not self.offline:
            self.offline = True
            warn_unavailable(error)
            if self.runs.run:
                self.spool(flush.RUN, self.runs.run, durable=True)

    def spool(self, name: str, record: Data | bytes, *, durable: bool = False) -> bool:
        """Put a record in the outbox. Returns False if no disk would take it."""
        self.spooled = self.spooled or self.outbox.new_spooled_run()
        try:
            data = record if isinstance(record, bytes) else packed(record)
            self.spooled.put(name, data, durable=durable)
        except OSError as error:
            if self.offline:
                self.journal.unavailable_reason = (
                    "it cannot be journalled, neither in the library nor in "
                    f"{self.outbox.folders[-1]} ({error.strerror})"
                )
            return False
        return True


def warn_unavailable(error: Exception) -> None:
    log.warning(
        "The library is unavailable (%s). The agent runs with its guards and no further skills; "
        "its records wait on this machine until the library is back.",
        error,
    )


class _Runs:
    """A `RunSink` that also remembers the run, to spool it if the store goes offline."""

    def __init__(self, failover: FailoverStore) -> None:
        self._failover, self._steps = failover, dict[int, Step]()
        self._files = failover.store.files if failover.store else None
        self.run: Run | None = None

    def as_saved(self) -> Run | None:
        """The run with its steps, as last saved."""
        return self.run and self.run.but(steps=[step for _, step in sorted(self._steps.items())])

    def save(self, run: Run) -> None:
        self.run = bare = run.but(steps=[])
        self._steps.update((step.index, step) for step in run.steps)

        def spool() -> None:
            for step in run.steps:
                self._spool(step)
            self._failover.spool(flush.RUN, bare, durable=True)

        self._failover.try_store(lambda store: store.runs.save(run), spool)
        self._failover.journal.refresh_notes()

    def save_step(self, run_id: str, step: Step) -> None:
        self._steps[step.index] = step
        self._failover.try_store(
            lambda store: store.runs.save_step(run_id, step), lambda: self._spool(step)
        )

    def _spool(self, step: Step) -> None:
        self._failover.spool(f"{flush.STEP}{step.index:06}", step)

    def save_screenshot(self, run_id: str, index: int, jpeg: bytes) -> None:
        self._put_file(screenshot_name(run_id, index), jpeg)

    def drop_screenshot(self, run_id: str, index: int) -> None:
        self._put_file(screenshot_name(run_id, index), b"")

    def _put_file(self, name: str, data: bytes) -> None:
        """Store or spool a file. Files may be kept apart from the database, and fail apart."""
        if self._files:
            try:
                return flush.put_file(self._files, name, data)
            except OSError as error:
                log.warning("Screenshots wait on this machine: %s", error)
                self._files = None
        if self._failover.spooled:
            self._failover.spooled.remove(FILE + name)
        self._failover.spool(FILE + name, data)
        return None

    def download_path(self, run_id: str, name: str) -> Path:
        if store := self._failover.store:
            with suppress(OSError):
                path = store.runs.download_path(run_id, name)
                return private_folder(path.parent) / path.name
        return self._failover.outbox.downloads / download_name(run_id, name)

    def forget_replaced(self) -> None:
        self._failover.try_store(lambda store: store.runs.forget_replaced(), lambda: None)


class _Journal:
    """A `WriteJournal` that also notes each unresolved write on this machine."""

    def __init__(self, failover: FailoverStore) -> None:
        self._failover, self.unavailable_reason = failover, ""
        self._entered: dict[str, JournalEntry] = {}
        self._settled: set[str] = set()

    def enter(self, run_id: str, origin: str, write: Write) -> None:
        failover, entry = self._failover, JournalEntry(run_id=run_id, origin=origin, write=write)
        if self._entered.get(write.id) == entry:
            return

        def spool() -> None:
            if failover.spool(flush.ENTRY + write.id, entry, durable=True):
                self.unavailable_reason = ""

        failover.try_store(lambda store: store.journal.enter(run_id, origin, write), spool)
        if not self.unavailable_reason:
            self._entered[write.id] = entry
            self._note(entry)
        if write.outcome == "pending":
            self._require_request_id()

    def _require_request_id(self) -> None:
        """Checked after the entry, so a caller that takes the id over is sure to see the write."""
        run = self._failover.runs.run
        if (
            run
            and run.request_id
            and not self._failover.try_store(
                lambda store: store.request_ids.may_write(run.request_id, run.id), lambda: False
            )
        ):
            self.unavailable_reason = "the library cannot confirm that this run has its request_id"

    def _note(self, entry: JournalEntry) -> None:
        """Note it even while online: a later process may find the library unavailable."""
        if run := self._failover.runs.run:
            outbox = self._failover.outbox
            change = outbox.note_doubt if in_doubt(entry.write) else outbox.forget_doubt
            change(entry.doubt(run.task))

    def _unresolved(self) -> list[JournalEntry]:
        return [entry for entry in self._entered.values() if in_doubt(entry.write)]

    def refresh_notes(self) -> None:
        """Write the notes again, since a secret may have been redacted from their task."""
        for entry in self._unresolved():
            self._note(entry)

    def unresolved(self, origins: Collection[str] | None) -> list[UnresolvedWrite]:
        outbox = self._failover.outbox
        known = self._failover.try_store(
            lambda store: flush.refresh_notes(store, outbox), outbox.unresolved
        )
        return [
            doubt
            for doubt in flush.with_undelivered(known, outbox)
            if doubt.run_id not in self._settled and (origins is None or doubt.origin in origins)
        ]

    def settle(self, run_id: str) -> None:
        failover = self._failover
        is_own = failover.runs.run is not None and run_id == failover.runs.run.id
        if is_own and not (self._unresolved() or failover.offline):
            return

        def spool() -> None:
            failover.spool(flush.SETTLED + run_id, b"", durable=True)

        failover.try_store(lambda store: store.journal.settle(run_id), spool)
        self._settled.add(run_id)
        for doubt in failover.outbox.unresolved():
            if doubt.run_id == run_id:
                failover.outbox.forget_doubt(doubt)


class _Approvals:
    """An `ApprovalQueue` that approves nothing while offline, and spools its requests."""

    def __init__(self, failover: FailoverStore) -> None:
        self._failover = failover

    def use(self, *forms: ApprovalRequest, standing_counts: bool = True, asked: str = "") -> bool:
        """False while offline, since an approval could not be marked as used."""
        return self._failover.try_store(
            lambda store: store.approvals.use(*forms, standing_counts=standing_counts, asked=asked),
            lambda: False,
        )

    def has_granted(self, skill: str, origin: str, task: str) -> bool:
        return self._failover.try_store(
            lambda store: store.approvals.has_granted(skill, origin, task), lambda: False
        )

    def queue(self, request: ApprovalRequest) -> str:
        def spool() -> str:
            if request.screenshot:
                self._failover.spool(flush.PICTURE + request.id, request.screenshot)
            self._failover.spool(flush.REQUEST + request.id, request, durable=True)
            log.warning(
                "Request %s reaches `evoskill review` once the library is back.", request.id
            )
            return request.id

        return self._failover.try_store(lambda store: store.approvals.queue(request), spool)


class _Skills:
    """`SkillOutcomes`. While offline, `record` spools the outcome and raises."""

    def __init__(self, failover: FailoverStore, frozen: bool) -> None:
        self._failover, self.frozen = failover, frozen

    def note_use(self, ids: Collection[str]) -> None:
        self._failover.try_store(lambda store: store.skills.note_use(ids), lambda: None)

    def record(
        self, skill_id: str, run_id: str, *, succeeded: bool, began: datetime | None = None,
        stopped: bool = False,
    ) -> StoredSkill:  # fmt: skip
        def spool() -> StoredSkill:
            outcome = SkillOutcomeRecord(skill=skill_id, succeeded=succeeded)
            self._failover.spool(flush.VERDICT + skill_id, outcome, durable=True)
            raise UnavailableError("the library is unavailable")

        return self._failover.try_store(
            lambda store: store.skills.record(
                skill_id, run_id, succeeded=succeeded, began=began, stopped=stopped
            ),
            spool,
        )


class _Aliases:
    """An `AliasSink`. What it misses while offline is done when the run is delivered."""

    def __init__(self, failover: FailoverStore) -> None:
        self._failover = failover

    def add(self, alias: Alias) -> None:
        self._failover.try_store(lambda store: store.aliases.add(alias), lambda: None)

    def withdraw(self, run_id: str, used: Alias | None) -> None:
        self._failover.try_store(lambda store: store.aliases.withdraw(run_id, used), lambda: None)


class _OfflineRecordings:
    """A `RecordingSink` that refuses, since nothing would bound the size of spooled traffic."""

    def save(self, run_id: str, exchanges: list[Exchange]) -> None:
        raise OSError("the library is unavailable")
