"""Opening the database, and bringing it to the current format."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, inspect, text
from sqlalchemy.exc import InterfaceError, InternalError, OperationalError, SQLAlchemyError
from sqlmodel import Field, Session

from evoskill.errors import LibraryError, NotFoundError
from evoskill.model.base import new_id
from evoskill.store.sql.engines import postgresql_engine, sqlite_engine
from evoskill.store.sql.snapshot import copy_database, is_read_only
from evoskill.store.sql.tables import Table

FORMAT = "0010"
VERSION_TABLE = "evoskill_format"


class UnavailableError(LibraryError):
    """The library is where it should be, and cannot be used for now."""


class RefusedError(LibraryError):
    """The library must not be used by this process, however long it waits."""


class EpochRow(Table, table=True):
    """The only row changes when records are replaced, by a restore or a repair."""

    __tablename__ = "library_epoch"

    id: str = Field(primary_key=True)


def without_password(url: URL) -> str:
    if url.get_backend_name() == "sqlite":
        return url.database or ""
    return url.difference_update_query(["password", "sslpassword"]).render_as_string()


class _Shared(threading.local):
    session: Session | None = None


class Database:
    """A library's SQLite or PostgreSQL database, migrated to the current format on opening."""

    def __init__(self, url: URL, lock: Path, *, create: bool = True, named: str = "") -> None:
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        """None for PostgreSQL."""
        self.where = named or without_password(url)
        self._engine = sqlite_engine(self.file) if self.file else postgresql_engine(url)
        self._shared = _Shared()
        self._writer: Engine = self._engine.execution_options(writing=True)
        self._light_writer: Engine = self._engine.execution_options(writing=True, light=True)
        try:
            with self._as_library_errors():
                with self._engine.connect() as connection:
                    exists = inspect(connection).has_table(VERSION_TABLE)
                    found = self._checked_format(connection) if exists else None
                if not (found or create):
                    raise NotFoundError(f"there is no library in the database {self.where}")
                if found != FORMAT:
                    if self.file and is_read_only(self.file):
                        raise UnavailableError(
                            f"the library at {self.where} is read-only, and of an older format: "
                            "it can only be listed and shown"
                        )
                    with FileLock(lock) if self.file else nullcontext():
                        self._migrate()
            self.identity = self.current_identity()
            """`current_identity` at opening. Data derived from the records is named by it."""
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _as_library_errors(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error) as error:
            cause = getattr(error, "orig", None) or error
            transient = isinstance(error, OperationalError | InterfaceError | InternalError)
            transient |= isinstance(cause, sqlite3.OperationalError) or "malformed" in str(cause)
            first_line = str(cause).strip().partition("\n")[0]
            kind = UnavailableError if transient else LibraryError
            raise kind(f"the library at {self.where} cannot be used: {first_line}") from error

    def _checked_format(self, connection: Connection) -> str | None:
        found: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        if found and found > FORMAT:
            raise RefusedError(
                f"the library at {self.where} has format {found}, and this release reads up to "
                f"{FORMAT}. Upgrade evoskill; nothing was changed."
            )
        return found

    def current_identity(self) -> str:
        """A hash that differs between libraries, and after a restore. Raises if unusable."""
        try:
            inode = self.file.stat().st_ino if self.file else 0
        except OSError as error:
            raise UnavailableError(f"{self.where} cannot be used: {error.strerror}") from None
        with self._as_library_errors(), self._engine.connect() as connection:
            self._checked_format(connection)
            epoch = connection.scalar(text("SELECT id FROM library_epoch"))
        where = inode or self._engine.url.database
        return sha256(repr((where, epoch)).encode()).hexdigest()[:16]

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        self._outside_transaction("PRAGMA journal_mode = WAL")
        config = Config()
        location = str(Path(__file__).parents[1] / "migrations")
        config.set_main_option("script_location", location.replace("%", "%%"))
        with self._writer.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, FORMAT)

    def _outside_transaction(self, pragma: str) -> None:
        if self.file:
            with self._as_library_errors(), closing(self._engine.raw_connection()) as connection:
                connection.cursor().execute(pragma)

    def forget_deleted(self) -> None:
        """Empty the write-ahead log, which still holds what was overwritten."""
        self._outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def session(self, *, writing: bool = False) -> Iterator[Session]:
        """A transaction. Writers hold a lock, so what one has read stays true until it commits."""
        if shared := self._shared.session:
            yield shared
            shared.flush()
            return
        engine = self._writer if writing else self._engine
        with (
            self._as_library_errors(),
            Session(engine, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """One writing transaction, which all that this thread does with the database joins."""
        outer = self._shared.session
        with self.session(writing=True) as session:
            self._shared.session = session
            try:
                yield session
            finally:
                self._shared.session = outer

    def connection(self, *, writing: bool = False) -> AbstractContextManager[Connection]:
        """A transaction like `session`, for plain SQL."""
        return self._begin(self._writer if writing else self._engine)

    def light_write(self) -> AbstractContextManager[Connection]:
        """A transaction for one statement on a run's own rows.

        It takes no write lock in PostgreSQL, and does not flush to disk in SQLite.
        """
        return self._begin(self._light_writer)

    @contextmanager
    def _begin(self, engine: Engine) -> Iterator[Connection]:
        if shared := self._shared.session:
            shared.flush()
            yield shared.connection()
            return
        with self._as_library_errors(), engine.begin() as connection:
            yield connection

    def try_lock(self, name: str) -> Callable[[], None] | None:
        """Take a lock that a kill releases. Returns what releases it, or None if it is held."""
        digest = sha256(name.encode(errors="replace"))
        if self.file:
            path = self.file.with_name(f"request-{digest.hexdigest()[:24]}.lock")
            return _try_file_lock(path)
        key = int.from_bytes(digest.digest()[:8], signed=True)
        with self._as_library_errors(), ExitStack() as stack:
            connection = stack.enter_context(self._engine.connect())
            # Held by a transaction, since a connection pooler may not keep a session.
            if connection.scalar(text("SELECT pg_try_advisory_xact_lock(:key)"), {"key": key}):
                return partial(_close_quietly, stack.pop_all())
        return None

    def close(self) -> None:
        self._engine.dispose()


class Snapshot(Database):
    """A copy of a read-only SQLite database, in the current format. It refuses every write."""

    def __init__(self, url: URL) -> None:
        self.where = where = without_password(url)
        self._scratch = TemporaryDirectory(prefix="evoskill-snapshot-")
        copy = Path(self._scratch.name, "library.db")
        with self._as_library_errors():
            copy_database(Path(where), copy)
        super().__init__(url.set(database=str(copy)), copy.with_suffix(".lock"), named=where)
        self._engine.dispose()
        self._engine = self._writer = self._light_writer = sqlite_engine(copy, query_only=True)

    def close(self) -> None:
        super().close()
        self._scratch.cleanup()


def _close_quietly(stack: ExitStack) -> None:
    with suppress(SQLAlchemyError):  # a server that has gone has let go of its locks
        stack.close()


def _try_file_lock(path: Path) -> Callable[[], None] | None:
    lock = FileLock(path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        return None
    except OSError as error:
        raise UnavailableError(f"{path} cannot be locked: {error.strerror}") from None

    def release() -> None:
        with suppress(OSError):
            path.unlink()
        lock.release()

    return release


def begin_epoch(connection: Connection) -> None:
    """Change the library's identity, so that other processes open it again."""
    connection.execute(text("DELETE FROM library_epoch"))
    connection.execute(text("INSERT INTO library_epoch VALUES (:id)"), {"id": new_id()})
