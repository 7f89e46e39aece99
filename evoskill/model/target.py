"""How a skill describes an element and a screen, so that it can know them again."""

from collections.abc import Iterator
from typing import Literal

from evoskill.model import template
from evoskill.model.base import Data
from evoskill.model.screen import Cell
from evoskill.model.template import Values
from evoskill.model.text import quote

Attribute = Literal[
    "role", "test_id", "field", "href", "column", "dialog", "landmark", "section", "dom_id", "look",
    "neighbours", "parent", "place",
]  # fmt: skip


class Target(Data):
    """Many attributes of one element. `name`, `label`, `section` and row texts are templates."""

    role: str
    name: str = ""
    label: str = ""
    aliases: list[str] = []
    """What other layouts of the screen call it."""
    nth: str = ""
    """A template for its place, from 1, among all that fit the rest, over all of a list's pages."""
    row: list[Cell] = []
    """Cells that the row or card holding it must have, exactly and in these columns."""
    column: str = ""
    frame: str = ""
    dialog: str = ""
    landmark: str = ""
    section: str = ""
    must: list[Attribute] = []
    """Attributes that told it from a twin, and so have to match rather than merely count."""
    test_id: str = ""
    dom_id: str = ""
    field: str = ""
    href: str = ""
    look: str = ""
    icon: str = ""
    """What the markup calls its icon."""
    parent: str = ""
    """A template for the item that it is indented under, in a tree."""
    place: str = ""
    """Which of its row's unnamed controls it is: "2 of 3"."""
    neighbours: list[str] = []
    rivals: list[str] = []
    """Names of similar controls on the recorded screen. None of them can be this one."""
    position: tuple[float, float] | None = None
    """Its centre, as fractions of the viewport."""

    def templates(self) -> Iterator[str]:
        yield from (self.name, self.label, self.nth, *(cell.text for cell in self.row))
        if "section" in self.must:
            yield self.section
        if "parent" in self.must:
            yield self.parent

    @property
    def parameters(self) -> set[str]:
        return {name for text in self.templates() for name in template.names(text)}

    def describe(self, values: Values | None = None) -> str:
        title = template.show(self.name or self.label, values)
        text = f"{self.role} {quote(title)}" if title else f"the unnamed {self.role}"
        if not title and self.icon:
            text = f"the {self.role} with the icon {quote(self.icon)}"
        elif "place" in self.must:
            text += f" {self.place}"
        if self.nth:
            return f"the {self.role} at position {template.show(self.nth, values)} of the list"
        if self.row:
            cells = ", ".join(quote(template.show(cell.text, values)) for cell in self.row)
            return f"{text} in the row of {cells}"
        if "section" in self.must:
            return f"{text} under {quote(template.show(self.section, values))}"
        if "parent" in self.must and self.parent:
            return f"{text} under {quote(template.show(self.parent, values))}"
        return text


class Drop(Data):
    """Where a drag ends. `around` and `at` are as in `Landing`."""

    target: Target
    around: bool = False
    at: tuple[float, float] = (0.5, 0.5)


class Scene(Data):
    """The identity of a screen, and of the record that it shows. Texts are templates."""

    path: str | None = None
    query: dict[str, str] = {}
    headings: list[str] = []
    """One of these must be there."""
    shows: list[str] = []
    """Each of these must be there, as a heading or a title: they name the record."""
    says: list[str] = []
    """Each of these must be somewhere in the text."""
    holds: dict[str, str] = {}
    """By label, values that fields must hold."""
    shape: list[str] = []
    """The screen's controls, compared where no heading tells it apart."""

    def templates(self) -> Iterator[str]:
        yield from (self.path or "", *self.query.values(), *self.headings)
        yield from (*self.shows, *self.says, *self.holds.values())

    @property
    def parameters(self) -> set[str]:
        return {name for text in self.templates() for name in template.names(text)}

    def describe(self, values: Values | None = None) -> str:
        names = self.shows[:1] or self.headings[:1] or [self.path or "any screen"]
        return quote(template.show(names[0], values))
