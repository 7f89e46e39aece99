"""A file's cells, before it is known which rows are records."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

_COMPOSABLE = re.compile("[^\uf900-\ufaff]+")  # those ideographs are how some names are written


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
    """Without no-break spaces or detached accents, which no search in an application would find."""
    if not text.isascii():
        text = _COMPOSABLE.sub(lambda run: normalize("NFC", run[0]), text.replace("\xa0", " "))
    return text.strip()
