"""One library's storage, opened from a folder or a database URL."""

from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from evoskill.errors import InputError, LibraryError, NotFoundError
from evoskill.settings import Settings
from evoskill.store.approvals import Approvals
from evoskill.store.database import Database
from evoskill.store.files import private_folder
from evoskill.store.index import VectorIndex
from evoskill.store.journal import Journal
from evoskill.store.recordings import Recordings
from evoskill.store.runs import Runs
from evoskill.store.skills import Skills


def _locate(settings: Settings) -> tuple[URL, Path]:
    if "://" not in settings.library:
        folder = Path(settings.library).expanduser().resolve()
        return URL.create("sqlite", database=str(folder / "library.db")), folder
    try:
        url = make_url(settings.library)
    except (ArgumentError, ValueError):
        raise InputError("the library is neither a folder nor a database URL") from None
    if url.get_backend_name() != "sqlite":
        return url, Path(settings.files or ".evoskill").resolve()
    if url.database in (None, "", ":memory:"):
        raise InputError("an in-memory database cannot hold a library: give a temporary folder")
    file = Path(url.database or "").resolve()
    return url.set(database=str(file)), Path(settings.files or file.with_suffix(".files")).resolve()


class Store:
    def __init__(self, settings: Settings, *, create: bool = True) -> None:
        url, self.folder = _locate(settings)
        file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        if file and not create and not file.exists():
            raise NotFoundError(
                f"there is no library at {settings.library}: name one with --library or "
                "EVOSKILL_LIBRARY"
            )
        try:
            private_folder(self.folder)
            if file and not file.exists():
                private_folder(file.parent)
                file.touch(mode=0o600)
        except OSError as error:
            raise LibraryError(f"{self.folder} cannot hold a library: {error.strerror}") from None
        self._database = Database(url, self.folder / "format.lock")
        self.runs = Runs(self._database, self.folder / "runs")
        self.skills = Skills(self._database)
        self.journal = Journal(self._database)
        self.approvals = Approvals(self._database)
        self.index = VectorIndex(self._database, self.folder / "index")
        self.recordings = Recordings(
            self.folder / "recordings", settings.recording_days, settings.recording_megabytes
        )

    def close(self) -> None:
        self.index.close()
        self._database.close()
