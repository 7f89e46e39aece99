"""What the page must show at the end of a task that writes nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright.sync_api import Error, Page

from benchmarks.apps import Database
from benchmarks.tasks.writes import Fields, Values, has


@dataclass(frozen=True)
class At:
    """The page is at `path`, whose `{id}` is that of the record in `table` matching `where`."""

    path: str
    table: str | None = None
    where: Fields = field(default_factory=dict)

    def problem(self, values: Values, database: Database, page: Page) -> str | None:
        rows = database.snapshot()[self.table].values() if self.table else [{"id": None}]
        wanted = [
            self.path.format(id=row["id"], **values) for row in rows if has(row, self.where, values)
        ]
        path = urlsplit(page.url).path
        if path.rstrip("/") in [p.rstrip("/") for p in wanted]:
            return None
        return f"the page is at {path}, not at {' or '.join(wanted)}"


@dataclass(frozen=True)
class Lists:
    """The table at `path` has exactly the expected rows, in order, however it got there."""

    path: str
    expected: Callable[[Values], list[str]]  # a text that identifies each row
    rows: str = "table tbody tr"

    def problem(self, values: Values, database: Database, page: Page) -> str | None:
        if problem := At(self.path).problem(values, database, page):
            return problem
        try:
            shown = page.locator(self.rows).filter(visible=True).all_inner_texts()
        except Error as error:  # it is navigating, or closed
            return f"the page cannot be read: {error.message}"
        expected = self.expected(values)
        if len(shown) != len(expected):
            return f"the list has {len(shown)} rows, not {len(expected)}"
        if all(text in row for text, row in zip(expected, shown, strict=True)):
            return None
        return f"the rows are not {expected}"


Screen = At | Lists
