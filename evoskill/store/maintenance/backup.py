"""A library in one ZIP file: its records as a SQLite database, and its files."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from sqlalchemy import URL

from evoskill.errors import InputError, LibraryError
from evoskill.model.base import new_id, now
from evoskill.settings import Settings
from evoskill.store.files import private_folder
from evoskill.store.location import locate
from evoskill.store.maintenance import sqlite_recovery
from evoskill.store.maintenance.copy import (
    FOLDERS,
    Counts,
    copy_rows,
    count_rows,
    record_tables,
    reopen_single_approvals,
    require_empty,
    stored_files,
)
from evoskill.store.sql.database import Database
from evoskill.store.store import Store

_RECORDS = "library.db"
_SKILL_TABLE_PREFIX = "skill"
"""A restore replaces the tables whose names start with this. The others are history."""


def _database(file: Path) -> closing[Database]:
    return closing(Database(URL.create("sqlite", database=str(file)), file.with_suffix(".lock")))


def back_up(store: Store, path: Path, *, with_files: bool = True) -> tuple[Counts, int]:
    """Write a backup, with the records of one moment. Returns the counts of rows and files."""
    if path.exists():
        raise InputError(f"{path} exists, and a backup never overwrites a file")
    saved = 0
    with TemporaryDirectory(
        dir=private_folder(path.resolve().parent), prefix=".backup-"
    ) as scratch:
        records, partial = Path(scratch, _RECORDS).resolve(), Path(scratch, "draft")
        records.touch(0o600)
        partial.touch(0o600)
        with (
            _database(records) as copy,
            store.database.connection() as old,
            copy.connection(writing=True) as new,
        ):
            copy_rows(old, new)
            counts = count_rows(new)
        with partial.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                archive.write(records, _RECORDS, zipfile.ZIP_DEFLATED)
                if with_files:
                    for name, data in stored_files(store.files):
                        archive.writestr(name, data)
                        saved += 1
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    return counts, saved


def back_up_records(store: Store, occasion: str) -> Path:
    """Back up the records, without files, before a restore or a repair. Returns the path."""
    path = store.folder / "backups" / f"before-{occasion}-{now():%Y%m%d-%H%M%S}-{new_id()[:4]}.zip"
    back_up(store, path, with_files=False)
    return path


def _is_stored_file(name: str) -> bool:
    parts = PurePosixPath(name).parts
    inside = ".." not in parts and not (os.name == "nt" and {"\\", ":"} & set(name))
    return inside and len(parts) > 1 and parts[0] in FOLDERS and not name.endswith("/")


@contextmanager
def _open_backup(path: Path) -> Iterator[tuple[zipfile.ZipFile, Database]]:
    """The archive and its database, fully checked and migrated before any library is touched."""
    with TemporaryDirectory() as scratch, path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            if _RECORDS not in archive.namelist():
                raise zipfile.BadZipFile(f"it has no {_RECORDS}")
            if bad := archive.testzip():
                raise zipfile.BadZipFile(f"{bad} fails its checksum")
            records = Path(archive.extract(_RECORDS, scratch)).resolve()
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"{path} is not a backup, or is damaged: {error}") from None
        try:
            if faults := sqlite_recovery.faults(records):
                raise LibraryError(faults[0])
            if not records.stat().st_size:
                raise LibraryError("it holds no records")
            opened = _database(records)
        except LibraryError as error:
            raise InputError(
                str(error).replace(str(records), str(path)) + f" (in {path})"
            ) from None
        with opened as database:
            yield archive, database


def restore(path: Path, settings: Settings, *, replace: bool) -> tuple[Counts, int, Path | None]:
    """Restore a backup. Returns the counts of rows and files, and where the old records are.

    Skills become what they were, in one transaction. What has happened since stays on record: a
    write in doubt, or an approval that was used, must not be forgotten.
    """
    kept, restored = None, 0
    advice = "add --replace to put the backup's skills in place of its own"
    if replace and settings.frozen:
        raise InputError("the library is frozen, so its skills cannot be replaced")
    with _open_backup(path) as (archive, source):
        file = locate(settings).file
        if replace and file and file.exists() and sqlite_recovery.faults(file):
            try:
                kept = sqlite_recovery.rebuild(file).original
            except sqlite_recovery.UnreadableError:
                kept = sqlite_recovery.set_aside(file)
        with closing(Store(settings)) as store:
            if not replace:
                with store.database.connection() as new:
                    require_empty(new, store.database.where, advice)
            elif kept is None:
                kept = back_up_records(store, "restore")
            for name in filter(_is_stored_file, archive.namelist()):
                store.files.write(name, archive.read(name))
                restored += 1
            with source.connection(writing=True) as old:
                reopen_single_approvals(old)
                with store.database.connection(writing=True) as new:
                    if not replace:
                        require_empty(new, store.database.where, advice)
                    for table in reversed(record_tables()):
                        if table.name.startswith(_SKILL_TABLE_PREFIX):
                            new.execute(table.delete())
                    copy_rows(old, new)
                return count_rows(old), restored, kept
