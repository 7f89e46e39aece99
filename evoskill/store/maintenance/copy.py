"""Copying a library's records and files, whatever its tables and its back end."""

from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from sqlalchemy import Connection, Table, func, select, text
from sqlalchemy.dialects import postgresql, sqlite

from evoskill.errors import InputError, LibraryError
from evoskill.model.base import now
from evoskill.store.files import Files, write_private
from evoskill.store.sql import tables
from evoskill.store.sql.database import EpochRow, begin_epoch
from evoskill.store.store import MOVED, Store

FOLDERS = ("runs", "recordings")
_BATCH = 200
Counts = dict[str, int]


def record_tables() -> list[Table]:
    """The tables to copy, each after those that it refers to."""
    return [t for t in tables.Table.metadata.sorted_tables if t.name != EpochRow.__tablename__]


def count_rows(connection: Connection) -> Counts:
    return {
        table.name: connection.execute(select(func.count()).select_from(table)).scalar_one()
        for table in record_tables()
    }


def require_empty(connection: Connection, where: str, advice: str) -> None:
    if any(count_rows(connection).values()):
        raise InputError(f"the library at {where} is not empty: {advice}")


def copy_rows(source: Connection, target: Connection) -> None:
    """Copy every row, except those whose key the target already has."""
    on_postgresql = target.dialect.name == "postgresql"
    for table in record_tables():
        insert = (postgresql if on_postgresql else sqlite).insert(table).on_conflict_do_nothing()
        rows = source.execute(select(table).execution_options(yield_per=_BATCH))
        for batch in rows.mappings().partitions():
            target.execute(insert, [dict(row) for row in batch])
        if on_postgresql and (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.max(serial))))
    begin_epoch(target)


def reopen_single_approvals(connection: Connection) -> None:
    """Make single approvals wait again: one may have been used since the copy was made."""
    connection.execute(
        text("UPDATE approvals SET state = 'waiting' WHERE state = 'approved' AND body LIKE :kind"),
        {"kind": '%"kind":"action"%'},
    )


def stored_files(files: Files, skip: Container[str] = ()) -> Iterator[tuple[str, bytes]]:
    for name in (entry.name for folder in FOLDERS for entry in files.under(folder)):
        # One may be half written, or pruned while we read.
        wanted = name not in skip and not name.endswith(".part")
        if wanted and (data := files.read(name)) is not None:
            yield name, data


def _require_idle(source: Store, max_seconds: float) -> None:
    for run in source.runs.summaries(status="running"):
        if now() - run.started < timedelta(seconds=2 * max_seconds):
            raise InputError(
                f"run {run.id} is under way, and its end would be left behind. Wait for it, or if "
                f"its process is dead, judge it with `evoskill runs mark {run.id}`"
            )


@contextmanager
def _marking_as_moved(source: Store, destination: str) -> Iterator[None]:
    """Close the source to other processes. The marker is removed again if the move fails."""
    marker = source.folder / MOVED
    write_private(marker, f"{destination} (that move has not ended)".encode(), durable=True)
    try:
        yield
    except BaseException:
        marker.unlink()
        raise
    write_private(marker, destination.encode(), durable=True)


def move(source: Store, target: Store, max_seconds: float, *, copy: bool) -> tuple[Counts, int]:
    """Move a library into an empty one. Returns the counts of rows and files.

    Unless it is a `copy`, the source refuses further use.
    """
    advice = "a library moves only into an empty one"
    if not copy and source.location.file is None:
        raise InputError("only a local library can be closed after a move: add --copy")
    with target.database.connection() as new:
        require_empty(new, target.database.where, advice)
    copied: set[str] = set()

    def copy_files() -> None:
        if source.files.where != target.files.where:
            for name, data in stored_files(source.files, copied):
                target.files.write(name, data)
                copied.add(name)

    copy_files()
    with source.database.connection(writing=not copy) as old, ExitStack() as stack:
        if not copy:  # under its write lock, so that nothing is added before it is closed
            _require_idle(source, max_seconds)
            stack.enter_context(_marking_as_moved(source, target.database.where))
            copy_files()
        with target.database.connection(writing=True) as new:
            require_empty(new, target.database.where, advice)
            copy_rows(old, new)
            if (counts := count_rows(new)) != count_rows(old):
                raise LibraryError("the copy lacks some records, and has been taken back")
            if copy:
                reopen_single_approvals(new)
    return counts, len(copied)
