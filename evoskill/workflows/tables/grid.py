"""A file's cells, before it is known which rows are records."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Line(NamedTuple):
    """A row that is not blank."""

    number: int
    cells: list[str]
    is_set_off: bool = False
    """A blank row comes before it."""
    has_sum: bool = False
    """One of its cells is a formula that adds up a column."""
    fault: str = ""
    """Why it cannot be used as a record."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Grid:
    lines: list[Line]
    separator: str = ""
    """Between the cells of a CSV file. A workbook has none."""
    notes: list[str] = field(default_factory=list)
    """How it was read, for a person."""


def trimmed(text: str) -> str:
    """Spreadsheets leave no-break spaces, which no search in an application would find."""
    return text.replace("\xa0", " ").strip()
