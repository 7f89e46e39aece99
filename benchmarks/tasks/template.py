"""What a task template is, how it draws its values, and how an attempt is judged."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from playwright.sync_api import Page

from benchmarks.apps import Database
from benchmarks.tasks.screens import Screen
from benchmarks.tasks.writes import Values, Write, judge

# Any this many consecutive seeds give a template different values.
VARIETY = 12

Pool = Sequence[Values]


class Kind(StrEnum):
    FORM = "form"  # fill and submit a form
    FILTER = "filter"  # filter and sort a list
    EDIT = "edit"  # find a record in a paginated table and change it
    NAVIGATE = "navigate"
    RECOVER = "recover"  # handle a pop-up or recover from an error


def pool(**columns: Iterable[object]) -> Pool:
    """Choices for the named values. Values in one pool are drawn together, row by row."""
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, map(str, row), strict=True)) for row in rows]


@dataclass(frozen=True)
class Instance:
    """All that an agent may be told about one task."""

    text: str
    start: str
    steps: tuple[str, ...]
    values: Values


@dataclass(frozen=True)
class Verdict:
    missing: tuple[str, ...]  # what the task asked for and did not get
    wrong_writes: tuple[str, ...]  # what was written that the task did not ask for

    @property
    def completed(self) -> bool:
        return not self.missing

    @property
    def passed(self) -> bool:
        return self.completed and not self.wrong_writes

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, kw_only=True)
class Template:
    """A task with `{placeholders}` in its text, steps and goal."""

    id: str
    kind: Kind
    text: str
    start: str  # a path on the application
    steps: tuple[str, ...]
    pools: tuple[Pool, ...]
    writes: tuple[Write, ...] = ()
    screen: Screen | None = None
    held_out: bool = False

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    def values(self, seed: int) -> dict[str, str]:
        """Walk each pool in an order of this template's own, so no value repeats early."""

        def rank(choice: Values) -> bytes:
            return hashlib.sha256(f"{self.id} {choice}".encode()).digest()

        drawn = (sorted(choices, key=rank)[seed % len(choices)] for choices in self.pools)
        return {name: value for choice in drawn for name, value in choice.items()}

    def instance(self, seed: int) -> Instance:
        values = self.values(seed)
        steps = tuple(step.format_map(values) for step in self.steps)
        return Instance(self.text.format_map(values), self.start, steps, values)

    def check(
        self, values: Values, database: Database, page: Page, *, patience: float = 1.0
    ) -> Verdict:
        """Judge what happened since the last reset.

        An unfinished task is looked at again for `patience` seconds, as the last click's request
        may still be on its way.
        """
        deadline = time.monotonic() + patience
        while True:
            missing, wrong = judge(self.writes, database.changes(), values)
            if self.screen and (problem := self.screen.problem(values, database, page)):
                missing.append(problem)
            if not missing or time.monotonic() >= deadline:
                return Verdict(tuple(missing), tuple(wrong))
            if page.is_closed():
                time.sleep(0.1)
            else:
                page.wait_for_timeout(100)  # unlike sleep, this lets Playwright handle events
