"""A read-only view of an application's SQLite database, and what changed in it."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Snapshot = dict[str, dict[Any, Row]]


@dataclass(frozen=True)
class Schema:
    """How to read a database as business records.

    Every table is compared unless it is listed, so a write that nobody foresaw still shows.
    """

    views: Mapping[str, str]  # name -> a query with a unique `id` column
    covered: tuple[str, ...] = ()  # tables that the views stand for
    bookkeeping: tuple[str, ...] = ()  # patterns of logs, indexes and caches


@dataclass(frozen=True)
class Change:
    """One record that was added (no `before`), removed (no `after`) or edited."""

    table: str
    before: Row | None
    after: Row | None

    @property
    def edits(self) -> Row:
        before = self.before or {}
        return {k: v for k, v in (self.after or {}).items() if k not in before or before[k] != v}

    def __str__(self) -> str:
        if self.before is None:
            return f"{self.table}: added {self.after}"
        if self.after is None:
            return f"{self.table}: removed {self.before}"
        return f"{self.table}: set {self.edits} in {self.before}"


def diff(before: Snapshot, after: Snapshot) -> list[Change]:
    changes = []
    for table in before | after:
        old, new = before.get(table, {}), after.get(table, {})
        changes += [
            Change(table, old.get(k), new.get(k)) for k in old | new if old.get(k) != new.get(k)
        ]
    return changes


def _record(row: sqlite3.Row) -> Row:
    # Saving a form turns NULL into "" in fields that nobody touched.
    return {name: None if value == "" else value for name, value in dict(row).items()}


def copy_database(source: Path, target: Path) -> None:
    """Copy through SQLite's own locks, so that a server may keep the target open."""
    with closing(sqlite3.connect(source)) as src, closing(sqlite3.connect(target)) as dst:
        src.backup(dst)


class Database:
    """Reads a live database. `changes()` compares it with its state when this object was made."""

    def __init__(self, path: Path, schema: Schema) -> None:
        self.path = path
        self.schema = schema
        self._baseline = self.snapshot()

    def query(self, sql: str, *parameters: object) -> list[Row]:
        with closing(self._connect()) as connection:
            return [dict(row) for row in connection.execute(sql, parameters)]

    def snapshot(self) -> Snapshot:
        skipped = ("sqlite_*", *self.schema.covered, *self.schema.bookkeeping)
        with closing(self._connect()) as connection:
            connection.execute("BEGIN")  # all tables as of one moment
            tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            queries = {
                name: f'SELECT rowid AS id, * FROM "{name}"'
                for (name,) in tables.fetchall()
                if not any(fnmatch(name, pattern) for pattern in skipped)
            }
            return {
                name: {row["id"]: _record(row) for row in connection.execute(sql)}
                for name, sql in {**queries, **self.schema.views}.items()
            }

    def changes(self) -> list[Change]:
        return diff(self._baseline, self.snapshot())

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.path.resolve().as_uri()}?mode=ro", uri=True, timeout=30
        )
        connection.row_factory = sqlite3.Row
        return connection
