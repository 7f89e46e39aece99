"""How a skill describes a list that it reads, and each of its columns."""

from collections.abc import Mapping
from typing import Any, Literal

from evoskill.model.base import Data
from evoskill.model.text import quote

INCOMPLETE = "incomplete"
"""The output that names the lists which were not read to their end."""
VALUE, TOTAL = "value", "total"
"""The slots in `Column.around` and in `Listing.counters`."""
WITHOUT = "//"
"""In a `Column.part`, it comes before the kinds of element whose texts are left out."""
Form = Literal["text", "upper", "lower", "date", "boolean", "numeral", "number"]
"""A `numeral` is a number as text, such as "1209.50". A `date` is written as ISO does."""


class Column(Data):
    """One key of the rows that a skill gives, and where its values stand."""

    name: str = ""
    """Empty for the only column of a flat list."""
    heading: str = ""
    position: int = 0
    """From 0. It counts only where there is no heading."""
    part: str = ""
    """The path to a part of the cell or the card."""
    follows: str = ""
    """The caption that must come just before that part."""
    optional: bool = False
    """A row may lack that part."""
    digits: bool = False
    """Its texts have digits. It is checked where no heading vouches for the column."""
    form: Form = "text"
    around: list[str] = []
    """Templates for the text, if it says more than the `{value}`. One must fit."""
    mark: Literal["", ".", ","] = ""
    """The decimal mark, if the example showed it."""
    blanks: list[str] = []
    """Texts that stand for no value."""
    null: bool = False
    """No value is given as null, and not as an empty text."""

    @property
    def path(self) -> str:
        """Its `part`, as a row's keys have it."""
        return self.part.partition(WITHOUT)[0]

    @property
    def left_out(self) -> list[str]:
        return self.part[len(self.path) :].removeprefix(WITHOUT).split()

    def describe(self) -> str:
        if self.name and self.heading not in ("", self.name):
            return f"{quote(self.name)} (under {quote(self.heading)})"
        return quote(self.name or self.heading) if self.name or self.heading else "the text"


class Listing(Data):
    """A list of which a step reads every row."""

    columns: list[Column]
    markup: str = ""
    """As in a screen's table: for what is no table, the kinds of its box and of its rows."""
    headings: list[str] = []
    """All that it had. Most must still be there."""
    width: int = 0
    """How many columns it must have, if one is known only by its position."""
    frame: str = ""
    caption: str = ""
    """A template for its name, or for the heading before it."""
    twins: bool = False
    """Other lists had the same columns. Otherwise a second such list is a stop."""
    counters: list[str] = []
    """Templates for the words with which the page states the `{total}`."""
    counts_unfiltered: bool = False
    """In the page's "3 of 57", 57 is the size of the list before it was filtered."""
    empty: list[str] = []
    """Templates for what the page says when the list is empty."""
    filters: list[str] = []
    """Templates for the values that every row showed, and by which an old list is known."""
    required: list[str] = []
    """Templates for the values that every row must show, or else the filter has not worked."""
    page_size: int = 0
    """The most rows that it showed at once. A shorter list has not been cut off."""
    followed_by: list[str] = []
    """The controls and remarks around its end, which mean no further rows."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns if column.name]

    def templates(self) -> list[str]:
        return [self.caption, *self.filters, *self.required]

    def describe(self) -> str:
        return ", ".join(column.describe() for column in self.columns)


def incomplete(outputs: Mapping[str, Any]) -> list[str]:
    """The lists among the outputs that were not read to their end."""
    names = outputs.get(INCOMPLETE)
    return [name for name in outputs if name in names] if isinstance(names, list) else []


def mark_whole(outputs: dict[str, Any], name: str, *, whole: bool) -> None:
    short = [other for other in incomplete(outputs) if other != name] + [name] * (not whole)
    outputs.pop(INCOMPLETE, None)
    if short:
        outputs[INCOMPLETE] = short
