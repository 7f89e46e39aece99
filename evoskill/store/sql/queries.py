"""Finding rows by the start of an id, or among many."""

from typing import Any, TypeVar

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from evoskill.errors import NotFoundError
from evoskill.store.sql.tables import Table

Row = TypeVar("Row", bound=Table)


def among(column: Any, name: str) -> Any:
    """An IN condition whose list is the parameter `name`, for a query that is built once."""
    return col(column).in_(bindparam(name, expanding=True))


def by_prefix(session: Session, table: type[Row], prefix: str, noun: str) -> Row:
    """The one row whose id is, or starts with, `prefix`. The error calls a row a `noun`."""
    if exact := session.get(table, prefix):  # a search by prefix reads the whole table
        return exact
    id_column: Any = table.id  # type: ignore[attr-defined]
    query = select(table).where(col(id_column).startswith(prefix, autoescape=True)).limit(2)
    rows = session.exec(query).all() if prefix else []
    if len(rows) == 1:
        return rows[0]
    if rows:
        raise NotFoundError(f"more than one {noun} starts with {prefix!r}: give more of its id")
    raise NotFoundError(f"there is no {noun} {prefix!r} in this library")
