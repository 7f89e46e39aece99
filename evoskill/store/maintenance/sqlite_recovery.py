"""A damaged SQLite file: finding the damage, and saving every row that can still be read."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from evoskill.errors import LibraryError
from evoskill.model.base import new_id, now
from evoskill.store.sql.database import FORMAT, VERSION_TABLE
from evoskill.store.sql.engines import sqlite_uri

_EXTRA_ROW_IDS = 10_000  # to try past the last that is known, where the listing breaks off
_MAX_SPARSENESS = 100  # row numbers to try for each that is known: a damaged one may be huge


class UnreadableError(LibraryError):
    """Not even the list of tables is left."""


class Recovery(NamedTuple):
    """The result of rebuilding a damaged file."""

    original: Path
    """A copy of the file as it was."""
    harmed: list[str]
    """The tables that may have lost rows."""


def _connect(file: Path) -> closing[sqlite3.Connection]:
    uri = sqlite_uri(file, "mode=rw")
    return closing(sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None))


def faults(file: Path) -> list[str]:
    """The damage that SQLite finds in the file. Being locked or out of reach is no damage."""
    try:
        with _connect(file) as database:
            found = [fault for (fault,) in database.execute("PRAGMA integrity_check(5)")]
    except sqlite3.DatabaseError as error:
        damage = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        return [str(error)] if damage else []
    return [fault.splitlines()[-1] for fault in found if fault != "ok"]


def set_aside(file: Path, *, copy: bool = False) -> Path:
    """Move or copy the file and its write-ahead log to a dated name, and return that."""
    aside = file.with_name(f"damaged-{now():%Y%m%d-%H%M%S}-{new_id()[:4]}-{file.name}")
    for suffix in ("-shm", "-wal", ""):
        with suppress(FileNotFoundError):
            (shutil.copy if copy else shutil.move)(f"{file}{suffix}", f"{aside}{suffix}")
    return aside


def _copy_table(old: sqlite3.Connection, new: sqlite3.Connection, table: str) -> bool:
    """Copy row by row, so that a bad page loses only its own rows. False if any may be lost."""
    numbers: set[int] = set()
    complete = True
    for index_clause in ("", "NOT INDEXED"):
        try:
            for (number,) in old.execute(f'SELECT rowid FROM "{table}" {index_clause}'):
                numbers.add(number)
        except sqlite3.DatabaseError:
            if index_clause:  # a damaged index loses no rows; a damaged table does
                complete = False
    if not complete:
        last = min(max(numbers, default=0), _MAX_SPARSENESS * len(numbers))
        numbers.update(range(1, last + _EXTRA_ROW_IDS))
    for number in sorted(numbers):
        try:
            if row := old.execute(f'SELECT * FROM "{table}" WHERE rowid = ?', (number,)).fetchone():
                new.execute(f'INSERT INTO "{table}" VALUES ({",".join("?" * len(row))})', row)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                raise
            complete = False
    return complete


def _schema(old: sqlite3.Connection, file: Path) -> list[tuple[str, str, str]]:
    try:
        [(found,)] = old.execute(f"SELECT version_num FROM {VERSION_TABLE}")
        query = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
        schema = old.execute(f"{query} ORDER BY type DESC").fetchall()
    except (sqlite3.DatabaseError, ValueError) as error:
        raise UnreadableError(f"{file} is beyond repair ({error})") from None
    if found > FORMAT:
        raise LibraryError(f"{file} has the newer format {found}; nothing was changed")
    return schema


def rebuild(file: Path) -> Recovery:
    """Rebuild the file in place, after copying it. This process must not have it open."""
    with _connect(file) as old:
        schema = _schema(old, file)
    original, harmed = set_aside(file, copy=True), set()
    with _connect(file) as old, closing(sqlite3.connect("")) as new:
        changes = old.execute("PRAGMA data_version").fetchone()
        for kind, name, statement in schema:
            new.execute(statement)
            if kind == "table" and not _copy_table(old, new, name):
                harmed.add(name)
        while orphans := new.execute("PRAGMA foreign_key_check").fetchall():
            for table, number, *_ in orphans:
                new.execute(f'DELETE FROM "{table}" WHERE rowid = ?', (number,))
                harmed.add(table)
        names = {name for _, name, _ in schema}
        if "skill_notes" in names:  # without them, all is indexed anew
            new.execute("DELETE FROM skill_notes")
        if "library_epoch" in names:
            new.execute("DELETE FROM library_epoch")
            new.execute("INSERT INTO library_epoch VALUES (?)", (new_id(),))
        new.commit()
        if old.execute("PRAGMA data_version").fetchone() != changes:
            raise LibraryError(f"{file} is being written to: stop its agents, and try again")
        new.backup(old)
    return Recovery(original, sorted(harmed))
