"""One library's storage, opened from a folder or a database URL."""

import errno

from evoskill.errors import LibraryError, NotFoundError
from evoskill.settings import Settings
from evoskill.store.approvals import Approvals
from evoskill.store.files import Files, LocalFiles, RemoteFiles, private_folder
from evoskill.store.jobs import Jobs
from evoskill.store.journal import Journal
from evoskill.store.location import StorageLocation, locate
from evoskill.store.recordings import Recordings
from evoskill.store.runs import Runs
from evoskill.store.search.keyword_index import SkillIndex
from evoskill.store.search.reranker_samples import Samples
from evoskill.store.search.vector_index import VectorIndex
from evoskill.store.skills.repository import Skills
from evoskill.store.sql.database import Database, RefusedError, UnavailableError
from evoskill.store.workflows import Workflows

MOVED = "MOVED"
"""A file beside the database, which says where the library has gone."""
_WRONG_PLACE = (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG)


def _refuse_if_moved(places: StorageLocation) -> None:
    if places.file is None:
        return
    try:
        destination = (places.folder / MOVED).read_text(encoding="utf-8").strip()
    except OSError:
        return
    raise RefusedError(
        f"this library has moved to {destination}: name that with --library or EVOSKILL_LIBRARY. "
        f"To use the old one all the same, delete {places.folder / MOVED}"
    )


def _make_room(places: StorageLocation, named: str, create: bool) -> None:
    file = places.file
    try:
        if file and not create and not file.exists():
            raise NotFoundError(
                f"there is no library at {named}: name one with --library or EVOSKILL_LIBRARY"
            )
        private_folder(places.folder)
        if file and not file.exists():
            private_folder(file.parent)
            file.touch(mode=0o600)
    except OSError as error:
        kind = LibraryError if error.errno in _WRONG_PLACE else UnavailableError
        raise kind(f"{places.folder} cannot hold a library: {error.strerror}") from None


class Store:
    def __init__(self, settings: Settings, *, create: bool = True) -> None:
        self.places = places = locate(settings)
        self.folder = places.folder
        self.files: Files = RemoteFiles(places.remote) if places.remote else LocalFiles(self.folder)
        _refuse_if_moved(places)
        _make_room(places, settings.library, create)
        self.database = Database(places.url, self.folder / "format.lock", create=create)
        self.runs = Runs(self.database, self.files, self.folder)
        self.skills = Skills(self.database, frozen=settings.frozen)
        self.journal = Journal(self.database)
        self.approvals = Approvals(self.database)
        self.jobs = Jobs(self.database)
        self.workflows = Workflows(self.database)
        self.index = VectorIndex(self.database, self.folder / "index", settings.chroma_url)
        self.catalogue = SkillIndex(self.database)
        self.samples = Samples(self.database)
        self.recordings = Recordings(
            self.files, settings.recording_days, settings.recording_megabytes
        )

    def is_current(self) -> bool:
        """False after a restore or a repair: open it again. Raises if it cannot be used."""
        _refuse_if_moved(self.places)
        return self.database.current_identity() == self.database.identity

    def close(self) -> None:
        self.index.close()
        self.database.close()
