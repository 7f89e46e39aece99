"""A damaged SQLite file: finding the damage, and saving every row that can still be read."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from evoskill.errors import LibraryError
from evoskill.model.base import new_id, now
from evoskill.store.sql.database import FORMAT, VERSION_TABLE

_BEYOND = 10_000  # row numbers to try past the last that is known, where the listing breaks off


class UnreadableError(LibraryError):
    """Not even the list of tables is left."""


class Salvage(NamedTuple):
    original: Path
    harmed: list[str]
    """The tables that may have lost rows."""


def _connect(file: Path) -> closing[sqlite3.Connection]:
    uri = f"{file.as_uri()}?mode=rw"
    return closing(sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None))


def faults(file: Path) -> list[str]:
    """A file that is merely locked or out of reach has none."""
    try:
        with _connect(file) as database:
            found = [fault for (fault,) in database.execute("PRAGMA integrity_check(5)")]
    except sqlite3.DatabaseError as error:
        damage = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        return [str(error)] if damage else []
    return [fault.splitlines()[-1] for fault in found if fault != "ok"]


def set_aside(file: Path, *, copy: bool = False) -> Path:
    aside = file.with_name(f"damaged-{now():%Y%m%d-%H%M%S}-{new_id()[:4]}-{file.name}")
    for suffix in ("-shm", "-wal", ""):
        with suppress(FileNotFoundError):
            (shutil.copy if copy else shutil.move)(f"{file}{suffix}", f"{aside}{suffix}")
    return aside


def _copy_table(old: sqlite3.Connection, new: sqlite3.Connection, table: str) -> bool:
    """Row by row, so that a bad page costs only its own. False if some could not be read."""
    numbers: set[int] = set()
    whole = True
    for way in ("", "NOT INDEXED"):
        try:
            for (number,) in old.execute(f'SELECT rowid FROM "{table}" {way}'):
                numbers.add(number)
        except sqlite3.DatabaseError:
            whole = whole and not way
    if not whole:
        numbers.update(range(1, min(max(numbers, default=0), 100 * len(numbers)) + _BEYOND))
    for number in sorted(numbers):
        try:
            if row := old.execute(f'SELECT * FROM "{table}" WHERE rowid = ?', (number,)).fetchone():
                new.execute(f'INSERT INTO "{table}" VALUES ({",".join("?" * len(row))})', row)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                raise
            whole = False
    return whole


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


def rebuild(file: Path) -> Salvage:
    """In place, after copying the damaged file. This process must not have it open."""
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
    return Salvage(original, sorted(harmed))
