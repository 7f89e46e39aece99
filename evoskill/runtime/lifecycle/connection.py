"""A library's store for as long as a process lives, through outages and restores."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from evoskill.errors import LibraryError, NotFoundError
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import SkillSet
from evoskill.runtime.lifecycle import feedback
from evoskill.runtime.lifecycle.upkeep import Upkeep
from evoskill.settings import Settings
from evoskill.store.location import locate
from evoskill.store.outbox import flush
from evoskill.store.outbox.failover import FailoverStore, warn_unavailable
from evoskill.store.outbox.spool import Outbox, SpooledRun
from evoskill.store.sql.database import RefusedError, UnavailableError
from evoskill.store.store import LiveStore, Store

log = logging.getLogger("evoskill")
RetrieveSkills = Callable[[Store, str], SkillSet]
"""The skills for a run that starts on an origin."""


def _count(store: Store, run: Run, outcomes: list[flush.SkillOutcomeRecord]) -> None:
    """Count a delivered run for those of its skills that the library still has."""
    if run.status == "running":
        feedback.close_abandoned(store, run.id)
    existing = {
        stored.id
        for stored in store.skills.select(ids=[*run.skills, run.stopped_skill], partial=True)
    }
    for outcome in outcomes:
        if outcome.skill in existing:  # a restore may have taken it away
            feedback.count_outcome(store, outcome.skill, run, succeeded=outcome.succeeded)
    shadow = run.shadow if run.shadow and store.skills.select(ids=[run.shadow.skill]) else None
    feedback.count_verdict(
        store, run.but(skills=[s for s in run.skills if s in existing], shadow=shadow)
    )


def flush_outbox(store: Store, outbox: Outbox, own: SpooledRun | None = None) -> None:
    """Move the outbox's runs into the library: all that are unclaimed, or else only `own`."""
    files_offline = False
    for spooled in [own] if own else outbox.unclaimed():
        flush.deliver_records(spooled, store, outbox, partial(_count, store))
        try:
            if not files_offline:
                flush.deliver_files(spooled, store)
        except OSError:
            files_offline = True


class StoreConnection:
    """Opens a library's store at need, and again after an outage or a restore."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._outbox = settings, Outbox(locate(settings))
        self._lock, self._upkeep = threading.Lock(), Upkeep()
        self._store: Store | None = None
        self._has_existed = self.closed = False
        try:
            self.store()
        except UnavailableError as error:
            warn_unavailable(error)

    def store(self) -> Store:
        """The open store. Raises if the library cannot be opened."""
        with self._lock:
            if self.closed:
                raise RefusedError("this library has been closed")
            if self._store is None:
                try:
                    self._store = Store(self._settings, create=not self._has_existed)
                except NotFoundError as error:
                    raise UnavailableError(str(error)) from None
                self._has_existed = True
            return self._store

    def current(self) -> Store:
        """The store, reopened if it was restored, with the outbox delivered into it."""
        store = self.store()
        if not store.is_current():
            with self._lock:
                if self._store is store:  # another thread may have reopened it
                    self._store = None
            store.close()
            store = self.store()
        flush_outbox(store, self._outbox)
        return store

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """The current store, or a copy for the moment if the library is read-only."""
        if self.closed or not locate(self._settings).is_read_only:
            yield self.current()
            return
        with closing(Store(self._settings, reading=True)) as store:
            yield store

    def run(
        self,
        retrieve_skills: RetrieveSkills,
        execute: Callable[[LiveStore, Callable[[str], SkillSet]], Run],
    ) -> Run:
        """Carry out one live run, even if the library is or becomes unavailable.

        `execute` is given the store to write to, and a function from an origin to its skills.
        """
        try:
            store = self.current()
            self._upkeep.start_if_due(store)
        except RefusedError:
            raise
        except LibraryError as error:
            warn_unavailable(error)
            store = None
        failover = FailoverStore(store, self._outbox, self._settings)
        try:
            return execute(failover, partial(self._skills_for, failover, retrieve_skills))
        except LibraryError as error:
            run = failover.runs.as_saved()
            if run is None or run.status == "running":
                raise
            failover.go_offline(error)  # it has its verdict, and is counted when it is delivered
            return run
        finally:
            self._finish(failover)

    def _skills_for(
        self, failover: FailoverStore, retrieve_skills: RetrieveSkills, origin: str
    ) -> SkillSet:
        def retrieve(store: Store) -> SkillSet:
            found = retrieve_skills(store, origin)
            self._outbox.note_irreversible(origin, found.irreversible)
            return found

        # No skill runs from memory: a person may have withdrawn it since.
        return failover.try_store(
            retrieve, lambda: SkillSet(irreversible=self._outbox.irreversible())
        )

    def _finish(self, failover: FailoverStore) -> None:
        """Try to deliver what the run has spooled."""
        if failover.spooled is None:
            return
        with closing(failover.spooled) as spooled:
            if failover.store:  # it may be back, as after a restart
                with suppress(LibraryError):
                    flush_outbox(self.current(), self._outbox, spooled)
            if spooled.unsaved and failover.runs.run:
                log.warning(
                    "Run %s could not be kept in full: no disk took it.", failover.runs.run.id
                )

    def close(self, abandoned: list[str]) -> None:
        """`abandoned` are the runs that were interrupted before they could end themselves."""
        self._upkeep.close()
        with self._lock:
            store, self._store, self.closed = self._store, None, True
        if store:
            with closing(store), suppress(LibraryError, NotFoundError):
                for run_id in abandoned:
                    feedback.close_abandoned(store, run_id)
