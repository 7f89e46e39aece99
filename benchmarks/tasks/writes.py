"""The writes that a task asks for, compared with those that happened."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.apps import Change
from benchmarks.apps.database import Row

Values = Mapping[str, str]
# Text with {placeholders}, a number, or a test of the stored value.
Expected = str | int | Callable[[Any, Values], bool]
Fields = Mapping[str, Expected]


def anything(stored: object, values: Values) -> bool:
    """For a column that the application fills in."""
    return True


def has(row: Row, fields: Fields, values: Values) -> bool:
    return all(
        expected(row[name], values)
        if callable(expected)
        else str(row[name]) == str(expected).format_map(values)
        for name, expected in fields.items()
    )


@dataclass(frozen=True)
class Added:
    """A new record with these fields, and every other one blank."""

    table: str
    fields: Fields

    def allows(self, change: Change, values: Values) -> bool:
        if change.before is not None or change.after is None:
            return False
        filled = {name for name, value in change.after.items() if value}
        return filled <= {"id", *self.fields} and has(change.after, self.fields, values)


@dataclass(frozen=True)
class Edited:
    """The record that matched `where` now has these fields, and is otherwise as it was."""

    table: str
    where: Fields
    fields: Fields

    def allows(self, change: Change, values: Values) -> bool:
        if change.before is None or change.after is None:
            return False
        return (
            has(change.before, self.where, values)
            and set(change.edits) <= set(self.fields)
            and has(change.after, self.fields, values)
        )


@dataclass(frozen=True)
class Removed:
    table: str
    where: Fields

    def allows(self, change: Change, values: Values) -> bool:
        if change.before is None or change.after is not None:
            return False
        return has(change.before, self.where, values)


Write = Added | Edited | Removed


def judge(
    writes: Sequence[Write], changes: Sequence[Change], values: Values
) -> tuple[list[str], list[str]]:
    """Return the writes that did not happen, and the changes that no write accounts for.

    A write accounts for one change only, so submitting a form twice is a wrong write.
    """
    missing, left = [], list(changes)
    for write in writes:
        match = next((c for c in left if c.table == write.table and write.allows(c, values)), None)
        if match is None:
            missing.append(
                f"{write.table}: the record was not {type(write).__name__.lower()} as asked"
            )
        else:
            left.remove(match)
    return missing, [str(change) for change in left]
