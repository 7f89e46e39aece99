"""One library's storage, and the part of it that a live run needs."""

import errno
import logging
from collections.abc import Collection
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Protocol

from evoskill.errors import LibraryError, NotFoundError
from evoskill.model.alias import Alias
from evoskill.model.approval import ApprovalRequest
from evoskill.model.recording import Exchange
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run, Step
from evoskill.model.write import Write
from evoskill.settings import Settings
from evoskill.store.approvals import Approvals
from evoskill.store.decisions import Decisions
from evoskill.store.files import Files, LocalFiles, RemoteFiles, private_folder
from evoskill.store.jobs import Jobs
from evoskill.store.journal import Journal, UnresolvedWrite
from evoskill.store.kept_runs import kept_runs
from evoskill.store.location import StorageLocation, locate
from evoskill.store.recordings import Recordings
from evoskill.store.request_ids import RequestIds
from evoskill.store.runs import Runs
from evoskill.store.search.keyword_index import SkillIndex
from evoskill.store.search.reranker_samples import Samples
from evoskill.store.search.vector_index import VectorIndex
from evoskill.store.skills.aliases import Aliases
from evoskill.store.skills.repository import Skills
from evoskill.store.sql.database import Database, RefusedError, Snapshot, UnavailableError
from evoskill.store.workflows import Workflows

MOVED = "MOVED"
"""A file beside the database, which says where the library has gone."""
_UNUSABLE_PATH = (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG)


class RunSink(Protocol):
    """Takes a run's trajectory and files as they are made."""

    def save(self, run: Run) -> None: ...

    def save_step(self, run_id: str, step: Step) -> None: ...

    def save_screenshot(self, run_id: str, index: int, jpeg: bytes) -> None: ...

    def drop_screenshot(self, run_id: str, index: int) -> None: ...

    def download_path(self, run_id: str, name: str) -> Path: ...

    def forget_replaced(self) -> None:
        """Erase what is left of overwritten records, which may hold a secret."""


class WriteJournal(Protocol):
    """Takes each write before it is sent, and knows those whose outcome is unknown."""

    @property
    def unavailable_reason(self) -> str:
        """Why writes cannot be entered just now. None may be sent unless this is empty."""

    def enter(self, run_id: str, origin: str, write: Write) -> None: ...

    def unresolved(self, origins: Collection[str] | None) -> list[UnresolvedWrite]: ...

    def settle(self, run_id: str) -> None: ...


class ApprovalQueue(Protocol):
    """The review queue, from the side that asks."""

    def use(
        self, *forms: ApprovalRequest, standing_counts: bool = True, asked: str = ""
    ) -> bool: ...

    def has_granted(self, skill: str, origin: str, task: str) -> bool: ...

    def queue(self, request: ApprovalRequest) -> str: ...


class SkillOutcomes(Protocol):
    """Counts a run for or against the skills that took part in it."""

    @property
    def frozen(self) -> bool: ...

    def note_use(self, ids: Collection[str]) -> None: ...

    def record(
        self, skill_id: str, run_id: str, *, succeeded: bool, began: datetime | None = None,
        stopped: bool = False,
    ) -> StoredSkill: ...  # fmt: skip


class AliasSink(Protocol):
    """Takes the wordings that runs prove or disprove."""

    def add(self, alias: Alias) -> None: ...

    def withdraw(self, run_id: str, used: Alias | None) -> None: ...


class RecordingSink(Protocol):
    """Takes a run's recorded traffic. Raises OSError if it cannot."""

    def save(self, run_id: str, exchanges: list[Exchange]) -> None: ...


class LiveStore(Protocol):
    """All that a live run needs of a store. `Store` is one, and so is `FailoverStore`."""

    @property
    def runs(self) -> RunSink: ...

    @property
    def journal(self) -> WriteJournal: ...

    @property
    def approvals(self) -> ApprovalQueue: ...

    @property
    def skills(self) -> SkillOutcomes: ...

    @property
    def aliases(self) -> AliasSink: ...

    @property
    def recordings(self) -> RecordingSink: ...


def _refuse_if_moved(location: StorageLocation) -> None:
    if location.file is None:
        return
    try:
        destination = (location.folder / MOVED).read_text(encoding="utf-8").strip()
    except OSError:
        return
    raise RefusedError(
        f"this library has moved to {destination}: name that with --library or EVOSKILL_LIBRARY. "
        f"To use the old one all the same, delete {location.folder / MOVED}"
    )


def _make_room(location: StorageLocation, named: str, create: bool) -> None:
    file = location.file
    try:
        if file and not create and not file.exists():
            raise NotFoundError(
                f"there is no library at {named}: name one with --library or EVOSKILL_LIBRARY"
            )
        private_folder(location.folder)
        if file and not file.exists():
            private_folder(file.parent)
            file.touch(mode=0o600)
    except OSError as error:
        kind = LibraryError if error.errno in _UNUSABLE_PATH else UnavailableError
        raise kind(f"{location.folder} cannot hold a library: {error.strerror}") from None


class Store:
    """The repositories of one library, opened from a folder or a database URL.

    A caller that is only `reading` can also open a library that this user may not change.
    """

    def __init__(self, settings: Settings, *, create: bool = True, reading: bool = False) -> None:
        self.settings = settings
        self.location = places = locate(settings)
        self.folder = places.folder
        self.files: Files = RemoteFiles(places.remote) if places.remote else LocalFiles(self.folder)
        _refuse_if_moved(places)
        if reading and places.is_read_only:
            self.database: Database = Snapshot(places.url)
        else:
            _make_room(places, settings.library, create)
            self.database = Database(places.url, self.folder / "format.lock", create=create)
        if places.file and places.file.drive.startswith("\\\\"):
            logging.getLogger("evoskill").warning(
                "%s is on a network path. Two machines that use it at once will damage it: "
                "to share a library, move it to PostgreSQL.", places.file,
            )  # fmt: skip
        self.runs = Runs(self.database, self.files, self.folder)
        self.skills = Skills(self.database, frozen=settings.frozen)
        self.aliases = Aliases(self.database, frozen=settings.frozen)
        self.request_ids = RequestIds(self.database)
        self.journal = Journal(self.database)
        self.approvals = Approvals(self.database)
        self.decisions = Decisions(self.database)
        self.jobs = Jobs(self.database)
        self.workflows = Workflows(self.database)
        self.index = VectorIndex(self.database, self.folder / "index", settings.chroma_url)
        self.skill_index = SkillIndex(self.database)
        self.samples = Samples(self.database)
        self.recordings = Recordings(
            self.files, settings.recording_days, settings.recording_megabytes,
            partial(kept_runs, self.database),
        )  # fmt: skip

    def is_current(self) -> bool:
        """Whether this is still the library's database. Raises if it cannot be used.

        After a restore or a repair it is not, and the store must be opened again.
        """
        _refuse_if_moved(self.location)
        return self.database.current_identity() == self.database.identity

    def close(self) -> None:
        self.index.close()
        self.database.close()
