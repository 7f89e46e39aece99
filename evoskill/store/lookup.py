"""Finding a row by the start of its id."""

from typing import Any, TypeVar

from sqlmodel import Session, col, select

from evoskill.errors import NotFoundError
from evoskill.store.tables import Table

Row = TypeVar("Row", bound=Table)


def by_prefix(session: Session, table: type[Row], prefix: str, noun: str) -> Row:
    id_column: Any = table.id  # type: ignore[attr-defined]
    query = select(table).where(col(id_column).startswith(prefix, autoescape=True)).limit(2)
    rows = session.exec(query).all() if prefix else []
    if len(rows) == 1:
        return rows[0]
    if rows:
        raise NotFoundError(f"more than one {noun} starts with {prefix!r}: give more of its id")
    raise NotFoundError(f"there is no {noun} {prefix!r} in this library")
