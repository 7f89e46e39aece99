"""Making SQLite and PostgreSQL behave alike: one writer at a time, and readers see a snapshot."""

import os
import sqlite3
from pathlib import Path, PurePath
from typing import Any, cast
from urllib.parse import quote

from sqlalchemy import URL, Connection, Engine, create_engine, event

from evoskill.errors import MissingExtraError

_PRAGMAS = (
    "busy_timeout = 30000",
    "foreign_keys = ON",
    "secure_delete = ON",  # text that turned out to be a secret must not linger in free pages
)
# A server that has gone silent must not hold up a run for the minutes that TCP would take.
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "tcp_user_timeout": "15000",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "client_encoding": "utf8",
    "application_name": "evoskill",
}
# The server ends a writer that froze while it held the lock. The number spells "evoskill".
_TAKE_WRITE_LOCK = (
    "SET LOCAL lock_timeout = '30s'; SET LOCAL idle_in_transaction_session_timeout = '60s'; "
    "SELECT pg_advisory_xact_lock(7311153608343776364)"
)


def sqlite_uri(file: PurePath, options: str) -> str:
    """Unlike `as_uri`, it keeps a Windows network path's server in the path, as SQLite asks."""
    path = file.as_posix()
    return f"file://{'' if path.startswith('/') else '/'}{quote(os.fsencode(path), '/:')}?{options}"


def sqlite_engine(file: Path, *, query_only: bool = False) -> Engine:
    def connect() -> sqlite3.Connection:
        # "rw": a library that has vanished must not come back empty.
        connection = sqlite3.connect(
            sqlite_uri(file, "mode=rw"), uri=True, check_same_thread=False, isolation_level=None
        )
        for pragma in (*_PRAGMAS, f"query_only = {query_only}"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    url = URL.create("sqlite", database=str(file))
    engine = create_engine(url, creator=connect, hide_parameters=True, max_overflow=-1)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _begin_sqlite(connection: Connection) -> None:
    options = connection.get_execution_options()
    if not options.get("writing"):
        # It cannot fail, and through SQLAlchemy it would cost as much as the query that follows.
        cast(sqlite3.Connection, connection.connection.driver_connection).execute("BEGIN")
        return
    # Both survive a kill. FULL also survives a power cut, and flushes earlier commits too.
    connection.exec_driver_sql(
        f"PRAGMA synchronous = {'NORMAL' if options.get('light') else 'FULL'}"
    )
    # A reader that turns writer fails at once if another process wrote in between.
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def postgresql_engine(url: URL) -> Engine:
    url = url.set(drivername="postgresql+psycopg", query=_POSTGRESQL_DEFAULTS | dict(url.query))
    try:
        engine = create_engine(
            url, pool_pre_ping=True, hide_parameters=True, max_overflow=-1,
            connect_args={"prepare_threshold": None},  # which a connection pooler may not support
        )  # fmt: skip
    except ImportError:
        raise MissingExtraError("A library in PostgreSQL", "cluster") from None
    event.listen(engine, "begin", _begin_postgresql)
    event.listen(engine, "before_cursor_execute", _before_postgresql, retval=True)
    return engine


def _begin_postgresql(connection: Connection) -> None:
    options = connection.get_execution_options()
    if not options.get("writing"):
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    elif not options.get("light"):
        connection.exec_driver_sql(_TAKE_WRITE_LOCK)


def _before_postgresql(
    _connection: object, _cursor: object, statement: str, parameters: Any, *_: object
) -> tuple[str, Any]:
    return statement, _without_nul(parameters)


def _without_nul(value: Any) -> Any:
    """The value with each NUL replaced: a page's text can hold one, and PostgreSQL's cannot."""
    if isinstance(value, dict):
        return {name: _without_nul(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_without_nul, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
