"""Where the settings say that a library's parts are."""

import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from evoskill.errors import InputError
from evoskill.settings import Settings
from evoskill.store.sql.snapshot import is_read_only


class StorageLocation(NamedTuple):
    """Where a library's database and files are."""

    url: URL
    folder: Path
    """On this machine: the index, downloads, and the other files unless they are `remote`."""
    remote: str | None = None
    """The fsspec URL of screenshots and recordings, if they are not in `folder`."""

    @property
    def file(self) -> Path | None:
        """The database, if it is SQLite."""
        return Path(self.url.database or "") if self.url.get_backend_name() == "sqlite" else None

    @property
    def is_read_only(self) -> bool:
        return self.file is not None and is_read_only(self.file)

    @property
    def state(self) -> Path:
        """This user's own folder for this library."""
        return _state_folder(self.url)


def _state_folder(url: URL) -> Path:
    # Unlike Path.home, this does not raise for a container's user who has no home.
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    server = [url.query.get(name) for name in ("host", "port", "options")]
    identity = repr((url.host, url.port or 5432, url.database, server))
    return Path(home, "evoskill", sha256(identity.encode()).hexdigest()[:16])


def locate(settings: Settings) -> StorageLocation:
    if "://" not in settings.library:
        folder = Path(settings.library).expanduser().resolve()
        return StorageLocation(URL.create("sqlite", database=str(folder / "library.db")), folder)
    try:
        url = make_url(settings.library)
    except (ArgumentError, ValueError):
        raise InputError("the library is neither a folder nor a database URL") from None
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise InputError("an in-memory database cannot hold a library: give a temporary folder")
        file = Path(url.database or "").resolve()
        url, default_folder = url.set(database=str(file)), file.with_suffix(".files")
    elif url.get_backend_name() in ("postgresql", "postgres"):
        default_folder = _state_folder(url)
    else:
        raise InputError(f"a library is kept in SQLite or PostgreSQL, not {url.get_backend_name()}")
    files = str(settings.files or "").removeprefix("file://")
    if "://" in files:
        return StorageLocation(url, default_folder, files)
    return StorageLocation(url, Path(files).expanduser().resolve() if files else default_folder)
