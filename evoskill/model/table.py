"""A table, a grid or a list of cards, as a screen shows it."""

from typing import NamedTuple

from evoskill.model.base import Data


class Row(Data):
    """One row or card. It may be no record, but a total, a group's title or a remark."""

    texts: dict[str, str] = {}
    """By column, counted from "0". A part of a cell is at "0/h3". A whole card is one cell."""
    own: dict[str, list[str]] = {}
    """By the same keys, a text without the elements in it, and then their kinds."""
    refs: list[str] = []
    """The screen's elements in it."""
    top: float = 0
    """Pixels from the start of what scrolls."""
    height: float = 0
    index: int = 0
    """Its place in the whole list, where the page declares that."""
    footer: bool = False
    spans: bool = False
    """Its first text lies across several columns."""
    bold: bool = False
    odd: bool = False
    """Its markup is unlike that of the cards beside it."""

    @property
    def cells(self) -> list[str]:
        """The texts of its whole cells, without the blank ones."""
        return [text for key, text in self.texts.items() if "/" not in key and text]


class View(NamedTuple):
    """What scrolls a list, in pixels."""

    top: float = 0
    height: float = 0
    extent: float = 0

    @property
    def at_end(self) -> bool:
        return self.top + self.height >= self.extent - 2


class Table(Data):
    """The rows that are drawn. A list may have more: on other pages, or further down."""

    ref: str = ""
    markup: str = ""
    """For what is no table, the kinds of its box and of its rows: "ul.orders > li"."""
    headings: list[str] = []
    width: int = 1
    """How many columns it has."""
    caption: str = ""
    """Its own name, or else the heading before it."""
    rows: list[Row] = []
    size: int = 0
    """How many rows the page declares it to have, headings apart."""
    frame: str = ""
    box: tuple[float, float, float, float] = (0, 0, 0, 0)
    """As much of it as its scroller shows."""
    view: View = View()
    scrolls: bool = False
    """It lies in a scroller of its own, not just in the page's."""
