"""Pictures as a Screen, with what one look must remember for the next."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b, sha1

from evoskill.language import wording
from evoskill.model.looks import UNREAD, skeleton
from evoskill.model.screen import Box, Cell, Element, Screen
from evoskill.model.text import timeless
from evoskill.surfaces.pixels.marks import DOTS
from evoskill.surfaces.pixels.shapes import Pixels, Rect
from evoskill.surfaces.pixels.tables import Column, find_tables
from evoskill.surfaces.pixels.widgets import Sheet, Widget, alike, in_reading_order
from evoskill.surfaces.protocol import Entry

_NEAR = 12


@dataclass(frozen=True)
class Pane:
    """One picture: a page, a canvas, a window or a menu."""

    place: str
    """Stays the same for as long as it shows one thing."""
    pixels: Pixels
    left: int = 0
    top: int = 0
    scale: float = 1
    """Pixels to a unit of the screen."""
    frame: str = ""
    dialog: str = ""
    is_menu: bool = False
    covered: tuple[Rect, ...] = ()


@dataclass
class _Memory:
    controls: list[tuple[Rect, Element]] = field(default_factory=list)
    headings: list[Element] = field(default_factory=list)
    columns: list[list[Column]] = field(default_factory=list)
    heights: dict[tuple[str, int], int] = field(default_factory=dict)
    """Where each text was, by its words and its left edge."""
    scrolled: bool = False

    def follow(self, widgets: list[Widget]) -> None:
        """A page also scrolls by itself, as to the target of a link."""
        now = {(w.name, w.rect.left // 3): w.rect.top for w in widgets if w.name}
        shifts = Counter((self.heights[k] - y) // 3 for k, y in now.items() if k in self.heights)
        self.scrolled |= any(shift > 3 and count > 2 for shift, count in shifts.most_common(1))
        self.heights = now


class _Picture:
    """Pixels as the key of a cache, which does not keep them."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels.copy() if not pixels.flags.c_contiguous else pixels
        self._key = (pixels.shape, sha1(self.pixels.data, usedforsecurity=False).digest())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Picture) and self._key == other._key


@lru_cache(maxsize=64)
def _sheet(picture: _Picture, fields: tuple[Rect, ...]) -> Sheet:
    sheet = Sheet(picture.pixels, list(fields))
    del picture.pixels
    return sheet


class Perception:
    def __init__(self) -> None:
        self._memories: dict[str, _Memory] = {}
        self._typed: dict[str, list[str]] = {}
        self._confirmed: dict[str, str] = {}
        self.focus = ""
        """The ref of the field that was last clicked, or seen with a cursor."""

    def note_typing(self, element: Element, text: str, *, replaces: bool) -> None:
        """A keyboard makes no 0 of an O, so what was typed settles such doubts in reading it."""
        held = self._typed.get(element.ref, [""])[0] if element.value == DOTS else element.value
        self._typed[element.ref] = [text] if replaces else [held + text, text]
        self._confirmed.pop(element.ref, None)

    def note_scrolling(self) -> None:
        for memory in self._memories.values():
            memory.scrolled = True

    def entry(self, screen: Screen, element: Element) -> Entry | None:
        if (now := screen.element(element.ref)) is None:
            return None
        hidden = now.value == DOTS and now.ref in self._typed
        return Entry(self._typed[now.ref][0] if hidden else now.value, now.checked)

    def see(self, screen: Screen, panes: list[Pane]) -> Screen:
        """`screen`, with all that the panes show."""
        elements, rows, unsure = list(screen.elements), dict(screen.rows), []
        truncated = screen.truncated
        for pane in panes:
            memory = self._memories.setdefault(pane.place, _Memory())
            used = tuple(
                r for r, e in memory.controls if e.ref in (*self._typed, self.focus) and e.input
            )
            sheet = _sheet(_Picture(pane.pixels), used)
            shown = [w for w in sheet.widgets if not any(_meet(w.rect, r) for r in pane.covered)]
            memory.follow(shown)
            found = list(self._elements(pane, memory, shown, sheet.size, rows))
            memory.controls = [(w.rect, e) for w, e in found if w.is_field or e.checked is not None]
            elements += _with_headings(memory, [element for _, element in found])
            unsure += [w.name for w in shown if w.name and not all(mark.sure for mark in w.marks)]
            truncated |= sheet.truncated
        elements = [e.but(focused=True) if e.ref == self.focus else e for e in elements]
        return screen.but(elements=elements, rows=rows, unsure=unsure, truncated=truncated)

    def _elements(
        self, pane: Pane, memory: _Memory, widgets: list[Widget], size: float,
        rows: dict[str, list[Cell]],
    ) -> Iterator[tuple[Widget, Element]]:  # fmt: skip
        refs = _Refs(pane.place)
        placed = {} if pane.is_menu else _in_rows(memory, widgets, size, rows, refs)
        is_complaint = bool(pane.dialog) and sum(w.role == "button" for w in widgets) <= 1
        # A dialog with fields or a list is a place of work, not something that is in the way.
        floats = pane.is_menu or (
            pane.dialog and not placed and not any(w.is_field for w in widgets)
        )
        for widget in in_reading_order(widgets):
            row, column = placed.get(widget, ("", ""))
            role, more = widget.role, widget.more
            if pane.is_menu and widget.name:
                role = "menuitem"
            elif (
                is_complaint
                and not row
                and " " in widget.name
                and wording.ERROR.search(widget.name)
            ):
                role = "error"
            rect = widget.rect.moved(pane.left, pane.top)
            box = Box(*(round(n / pane.scale, 1) for n in (*rect[:2], rect.width, rect.height)))
            element = Element(
                role=role, name=widget.name, row=row, column=column, frame=pane.frame, box=box,
                dialog=pane.dialog, layer=pane.place if floats else "",
                scrolls=bool(row), **{k: v for k, v in more.items() if k in Element.model_fields},
            )  # fmt: skip
            if widget.is_field:
                element = self._as_field(element, widget, memory, refs)
            else:
                element = element.but(ref=refs.new(row, column, timeless(element.title) or role))
            yield widget, element

    def _as_field(
        self, element: Element, widget: Widget, memory: _Memory, refs: "_Refs"
    ) -> Element:
        """It stays the same field when its placeholder gives way, or a list covers its caption."""
        same = (e for r, e in memory.controls if alike(r, widget.rect) and e.checked is None)
        before = next(
            (e for e in same if element.label in ("", e.label) and e.row == element.row), None
        )
        read, faint = element.value, widget.more.get("faint")
        if before:
            element = element.but(ref=refs.keep(before.ref), name=before.name, label=before.label)
        else:
            name = read if faint and not element.label else ""
            element = element.but(
                ref=refs.new(element.row, "field", element.label or name), name=name
            )
        if widget.more.get("focused"):
            self.focus = element.ref
        if element.input == "password":
            value = (
                DOTS if any(mark.kind != "cursor" for mark in widget.marks) and not faint else ""
            )
        elif (
            typed := self._as_typed(element.ref, read, widget.more.get("full", False))
        ) is not None:
            value = typed
        else:
            sure = all(mark.sure for mark in widget.marks if mark.text)
            value = "" if faint else read if sure else read + UNREAD
        return element.but(value=value, focused=False)

    def _as_typed(self, ref: str, read: str, is_full: bool) -> str | None:
        """A full field shows the end of its text while it is typed, and perhaps the start later."""
        seen = skeleton(read)
        for typed in self._typed.get(ref, ()):
            whole, inner = skeleton(typed), seen[2:-2]
            in_part = is_full and len(inner) > 4 and len(whole) >= len(seen)
            known = self._confirmed.get(ref) == typed
            if seen == whole or (
                in_part and (whole.endswith(seen[2:]) or (known and inner in whole))
            ):
                self._confirmed[ref] = typed
                return typed
        return None


class _Refs:
    """A ref is made of what its element says, so one that has come to say more or less is gone."""

    def __init__(self, place: str) -> None:
        self._place, self._taken = place, set[str]()

    def new(self, *said: str) -> str:
        digest = blake2b(repr((self._place, said)).encode(), digest_size=4).hexdigest()
        return self.keep(f"px-{digest}")

    def keep(self, ref: str) -> str:
        while ref in self._taken:
            ref += "x"
        self._taken.add(ref)
        return ref


def _in_rows(
    memory: _Memory, widgets: list[Widget], size: float, rows: dict[str, list[Cell]], refs: _Refs
) -> dict[Widget, tuple[str, str]]:
    """The row and column of each widget in a table. Adds the rows to `rows`."""
    tables = find_tables(widgets, size, memory.columns if memory.scrolled else [])
    headed = [table.columns for table in tables if not table.columns[-1].name.startswith("#")]
    memory.columns = headed or memory.columns
    placed: dict[Widget, tuple[str, str]] = {}
    for table in tables:
        for line in table.rows:
            texts: dict[str, list[str]] = {}
            for widget in line:
                if widget.name and widget.role != "button":
                    texts.setdefault(table.column_of(widget), []).append(widget.name)
            if not texts:
                continue
            cells = [Cell(column=column, text=" ".join(said)) for column, said in texts.items()]
            rows[key := refs.new("row", *(timeless(cell.text) for cell in cells))] = cells
            placed |= {widget: (key, table.column_of(widget)) for widget in line}
    return placed


def _with_headings(memory: _Memory, elements: list[Element]) -> list[Element]:
    """A heading that has been scrolled away still names the page, until one as large shows."""
    shown = [e for e in elements if e.role == "heading"]
    tallest = max((e.box.height for e in shown), default=0)
    gone = [e for e in memory.headings if memory.scrolled and e.box.height > 1.3 * tallest]
    memory.headings = gone + shown
    return [e.but(offscreen=True, box=Box(0, -99, *e.box[2:])) for e in gone] + elements


def _meet(a: Rect, b: Rect) -> bool:
    return a.across(b) > -_NEAR / 2 and a.down(b) > 0


def element_at(elements: list[Element], point: tuple[float, float]) -> Element:
    """The smallest there. Text answers for a little more than its ink, and a name for its row."""

    def distance(e: Element) -> float:
        x, y, width, height = e.box
        return max(
            x - point[0], point[0] - x - width, 2 * (y - point[1]), 2 * (point[1] - y - height), 0
        )

    def is_level(e: Element) -> bool:
        return abs(e.box.centre[1] - point[1]) <= e.box.height and distance(e) < 20 * _NEAR

    shown = [e for e in elements if not e.offscreen]
    near = [e for e in shown if distance(e) <= _NEAR]
    near = near or [e for e in shown if e.name and (e.row or e.role == "menuitem") and is_level(e)]
    best = min(near, key=lambda e: (distance(e), e.box.width * e.box.height), default=None)
    return best or Element(role="blank")
