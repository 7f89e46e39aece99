"""Opening the database, and bringing it to the current format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, event, inspect, text
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import Session, create_engine

from evoskill.errors import LibraryError

FORMAT = "0004"
VERSION_TABLE = "evoskill_format"
_PRAGMAS = (
    "busy_timeout = 30000",
    "foreign_keys = ON",
    "synchronous = FULL",  # a journalled write must outlive a power cut
    "secure_delete = ON",  # text that turned out to be a secret must not linger in free pages
)


class Database:
    def __init__(self, url: URL, lock: Path) -> None:
        self._sqlite = url.get_backend_name() == "sqlite"
        self._where = url.database if self._sqlite else url.render_as_string()
        try:
            self._engine = create_engine(url, pool_pre_ping=not self._sqlite, hide_parameters=True)
            if self._sqlite:
                event.listen(self._engine, "connect", _configure)
                event.listen(self._engine, "begin", _begin)
            if self._format() != FORMAT:
                with FileLock(lock):
                    self._migrate()
        except (SQLAlchemyError, ImportError) as error:
            raise self._unusable(error) from error

    def _unusable(self, error: Exception) -> LibraryError:
        cause = getattr(error, "orig", None) or error
        return LibraryError(f"the library at {self._where} cannot be used: {cause}")

    def _format(self) -> str | None:
        with self._engine.connect() as connection:
            if not inspect(connection).has_table(VERSION_TABLE):
                return None
            found: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        if found and found > FORMAT:
            self.close()
            raise LibraryError(
                f"the library at {self._where} has format {found}, and this release reads up to "
                f"{FORMAT}. Upgrade evoskill; nothing was changed."
            )
        return found

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        self._outside_transaction("PRAGMA journal_mode = WAL")
        config = Config()
        location = str(Path(__file__).with_name("migrations"))
        config.set_main_option("script_location", location.replace("%", "%%"))
        with self._engine.execution_options(writing=True).begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, FORMAT)

    def _outside_transaction(self, pragma: str) -> None:
        if self._sqlite:
            connection = self._engine.raw_connection()
            try:
                connection.cursor().execute(pragma)
            finally:
                connection.close()

    def forget_deleted(self) -> None:
        """Empty the write-ahead log, which still holds what was overwritten."""
        self._outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def session(self, *, writing: bool = False) -> Iterator[Session]:
        engine = self._engine.execution_options(writing=writing)
        try:
            with Session(engine, expire_on_commit=False) as session, session.begin():
                yield session
        except SQLAlchemyError as error:
            raise self._unusable(error) from error

    def close(self) -> None:
        self._engine.dispose()


def _configure(connection: Any, _: object) -> None:
    connection.isolation_level = None
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A reader that turns writer fails at once if another process wrote in between.
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
