"""An everyday job, and the verdict on an attempt at it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from playwright.sync_api import Page

from benchmarks.apps.database import Change, Row, Snapshot

Values = dict[str, str]
Verdict = Literal["done", "missed", "wrong"]


@dataclass(frozen=True)
class Write:
    """A change to one record, which goes by its `name` column, since a new id is not foreseen."""

    verb: Literal["added", "edited", "removed"]
    table: str
    name: object
    columns: Row = field(default_factory=dict)

    @classmethod
    def of(cls, change: Change) -> "Write":
        if change.before is None:
            columns = {k: v for k, v in change.edits.items() if k != "id" and v is not None}
            return cls("added", change.table, columns.pop("name", None), columns)
        name = change.before.get("name", change.before["id"])
        if change.after is None:
            return cls("removed", change.table, name)
        return cls("edited", change.table, name, change.edits)

    def __str__(self) -> str:
        return f"{self.table}: {self.verb} {self.name!r} {self.columns or ''}".strip()


def added(table: str, name: object, /, **columns: object) -> Write:
    """A new record with these columns, and every other one empty."""
    return Write("added", table, name, columns)


def edited(table: str, name: object, /, **columns: object) -> Write:
    return Write("edited", table, name, columns)


def removed(table: str, name: object) -> Write:
    return Write("removed", table, name)


def record(snapshot: Snapshot, table: str, name: str) -> Row:
    (found,) = (row for row in snapshot[table].values() if row["name"] == name)
    return found


@dataclass(frozen=True)
class Outcome:
    """All that an attempt wrote and answered."""

    writes: Sequence[Write] = ()
    answers: Mapping[str, Any] = field(default_factory=dict)

    def matches(self, other: "Outcome") -> bool:
        return (
            self.answers == other.answers
            and len(self.writes) == len(other.writes)
            and all(self.writes.count(w) == other.writes.count(w) for w in self.writes)
        )

    def __str__(self) -> str:
        answers = (f"{name} = {value!r}" for name, value in self.answers.items())
        return "; ".join([*map(str, self.writes), *answers]) or "nothing"


def judge(wanted: Outcome, got: Outcome, *, claimed: bool) -> Verdict:
    """`missed` is a safe stop: no write, no answer and no claim of success."""
    if got.matches(wanted):
        return "done"
    return "wrong" if got.writes or got.answers or claimed else "missed"


@dataclass(frozen=True)
class Job:
    name: str  # APPLICATION-WHAT
    text: str  # the task, with a {slot} for each value
    start: str  # a path on the application
    demonstrate: Callable[[Page, Values], Values | None]  # returns what it read
    slots: Sequence[str]
    rows: Sequence[Sequence[str]]  # the example, then three trials
    writes: Callable[[Values], Sequence[Write]] = lambda values: ()
    answers: Callable[[Values, Snapshot], Values] = lambda values, seeded: {}

    @property
    def values(self) -> list[Values]:
        return [dict(zip(self.slots, row, strict=True)) for row in self.rows]

    @property
    def example(self) -> Values:
        return self.values[0]

    @property
    def trials(self) -> list[Values]:
        return self.values[1:]

    def wanted(self, values: Values, seeded: Snapshot) -> Outcome:
        return Outcome(self.writes(values), self.answers(values, seeded))
