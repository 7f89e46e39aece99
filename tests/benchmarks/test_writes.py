import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.apps.database import Database, Schema, copy_database
from benchmarks.tasks.writes import Added, Edited, Removed, Write, judge

SCHEMA = Schema(
    views={"people": "SELECT id, name, city FROM person"},
    covered=("person",),
    bookkeeping=("log_*",),
)
VALUES = {"name": "Ada", "city": "Cork"}
ADD = Added("people", {"name": "Cy"})
MOVE = Edited("people", {"name": "{name}"}, {"city": "{city}"})
REMOVE = Removed("people", {"name": "{name}"})
INSERT = "INSERT INTO person (name) VALUES ('Cy');"


def run(path: Path, script: str) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def database(tmp_path: Path) -> Database:
    run(
        tmp_path / "db",
        """
        CREATE TABLE person (id INTEGER PRIMARY KEY, name, city, seen);
        CREATE TABLE invoice (total);
        CREATE TABLE log_visits (path);
        INSERT INTO person (name, city) VALUES ('Ada', 'Lyon'), ('Bo', NULL);
        """,
    )
    return Database(tmp_path / "db", SCHEMA)


@pytest.mark.parametrize(
    ("write", "script", "missing", "wrong"),
    [
        (MOVE, "", 1, 0),
        (MOVE, "UPDATE person SET city = 'Cork' WHERE id = 1", 0, 0),
        (MOVE, "UPDATE person SET city = 'Cork' WHERE id = 2", 1, 1),
        (MOVE, "UPDATE person SET city = 'Cork'", 0, 1),
        (MOVE, "UPDATE person SET city = 'Oslo' WHERE id = 1", 1, 1),
        (MOVE, "UPDATE person SET city = 'Cork', name = 'Eve' WHERE id = 1", 1, 1),
        (ADD, INSERT, 0, 0),
        (ADD, INSERT * 2, 0, 1),
        (ADD, "INSERT INTO person (name, city) VALUES ('Cy', 'Oslo')", 1, 1),
        (ADD, INSERT + "INSERT INTO invoice VALUES (5)", 0, 1),
        (REMOVE, "DELETE FROM person WHERE id = 1", 0, 0),
        (REMOVE, "DELETE FROM person WHERE id = 2", 1, 1),
    ],
)
def test_wrong_writes_are_told_from_missing_ones(
    database: Database, write: Write, script: str, missing: int, wrong: int
) -> None:
    run(database.path, script)
    assert tuple(map(len, judge([write], database.changes(), VALUES))) == (missing, wrong)


def test_bookkeeping_is_no_change(database: Database) -> None:
    run(database.path, "INSERT INTO log_visits VALUES ('/'); UPDATE person SET seen = 1")
    run(database.path, "UPDATE person SET city = '' WHERE city IS NULL")
    assert database.changes() == []


def test_a_reset_reaches_an_open_connection(database: Database, tmp_path: Path) -> None:
    copy_database(database.path, tmp_path / "seeded")
    with closing(sqlite3.connect(database.path)) as server:
        server.executescript("DELETE FROM person")
        copy_database(tmp_path / "seeded", database.path)
        assert server.execute("SELECT count(*) FROM person").fetchone() == (2,)
    assert database.changes() == []


def test_the_view_is_read_only(database: Database) -> None:
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        database.query("DELETE FROM person")
