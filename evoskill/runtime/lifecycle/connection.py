"""A library's store for as long as a process lives, through outages and restores."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import cast

from evoskill.errors import LibraryError, NotFoundError
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import SkillSet
from evoskill.runtime.lifecycle import feedback
from evoskill.settings import Settings
from evoskill.store.location import locate
from evoskill.store.outbox import flush
from evoskill.store.outbox.failover import RunStore, warn_unavailable
from evoskill.store.outbox.spool import Outbox, SpooledRun
from evoskill.store.sql.database import RefusedError, UnavailableError
from evoskill.store.store import Store

log = logging.getLogger("evoskill")
Recall = Callable[[Store, str], SkillSet]
"""The skills for a run that starts on an origin."""


def _count(store: Store, run: Run, verdicts: list[flush.SkillOutcomeRecord]) -> None:
    if run.status == "running":
        feedback.close_abandoned(store, run.id)
    held = {stored.id for stored in store.skills.select(ids=[*run.skills, run.stopped_skill])}
    for verdict in verdicts:
        if verdict.skill in held:  # a restore may have taken it away
            feedback.count(store, verdict.skill, run, succeeded=verdict.succeeded)
    shadow = run.shadow if run.shadow and store.skills.select(ids=[run.shadow.skill]) else None
    feedback.count_verdict(
        store, run.but(skills=[s for s in run.skills if s in held], shadow=shadow)
    )


def deliver(store: Store, standby: Outbox, own: SpooledRun | None = None) -> None:
    """Put into the library what was kept while it was away, or else only `own`."""
    files_away = False
    for parcel in [own] if own else standby.unclaimed():
        flush.deliver_records(parcel, store, standby, partial(_count, store))
        try:
            if not files_away:
                flush.deliver_files(parcel, store)
        except OSError:
            files_away = True


class StoreConnection:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._standby = settings, Outbox(locate(settings))
        self._turn = threading.Lock()
        self._store: Store | None = None
        self._has_existed = self.closed = False
        try:
            self.store()
        except UnavailableError as error:
            warn_unavailable(error)

    def store(self) -> Store:
        """Raises if the library cannot be opened."""
        with self._turn:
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
        """The store as it is now, with all that was kept for it."""
        store = self.store()
        if not store.is_current():
            with self._turn:
                self._store = None if self._store is store else self._store
            store.close()
            store = self.store()
        deliver(store, self._standby)
        return store

    def run(
        self, recall: Recall, conduct: Callable[[Store, Callable[[str], SkillSet]], Run]
    ) -> Run:
        """One live run, whatever becomes of the library. `conduct` gets a store and the skills."""
        try:
            store = self.current()
        except RefusedError:
            raise
        except LibraryError as error:
            warn_unavailable(error)
            store = None
        view = RunStore(store, self._standby, self._settings)
        try:
            return conduct(cast(Store, view), partial(self._repertoire, view, recall))
        except LibraryError as error:
            run = view.runs.as_saved()
            if run is None or run.status == "running":
                raise
            view.go_on_without(error)  # it has its verdict, and is counted when it is delivered
            return run
        finally:
            self._finish(view)

    def _repertoire(self, view: RunStore, recall: Recall, origin: str) -> SkillSet:
        def recalled(store: Store) -> SkillSet:
            found = recall(store, origin)
            self._standby.note_irreversible(origin, found.irreversible)
            return found

        # No skill runs from memory: a person may have withdrawn it since.
        return view.ask(recalled, lambda: SkillSet(irreversible=self._standby.irreversible()))

    def _finish(self, view: RunStore) -> None:
        if view.parcel is None:
            return
        with closing(view.parcel) as parcel:
            if view.store:  # it may be back, as after a restart
                with suppress(LibraryError):
                    deliver(self.current(), self._standby, parcel)
            if parcel.unsaved and view.runs.run:
                log.warning("Run %s could not be kept in full: no disk took it.", view.runs.run.id)

    def close(self, abandoned: list[str]) -> None:
        """`abandoned` are the runs that were interrupted before they could end themselves."""
        with self._turn:
            store, self._store, self.closed = self._store, None, True
        if store:
            with closing(store), suppress(LibraryError, NotFoundError):
                for run_id in abandoned:
                    feedback.close_abandoned(store, run_id)
