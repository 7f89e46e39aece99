"""Which shapes are fields, buttons and lists, and which text is whose caption."""

import re
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise
from statistics import median
from typing import Any, TypeVar

import numpy as np

from evoskill.language import wording
from evoskill.model.text import CJK
from evoskill.surfaces.pixels.marks import DOTS, Mark, look_of, read_run
from evoskill.surfaces.pixels.shapes import Panel, Pixels, Rect, find_shapes

_USUAL_SIZE = 10
_FAINT_TEXT = 0.58
_MAX_RUNS = 1500

_HIGHLIGHT = 70
_SCROLL_BAR = 16


@dataclass(eq=False)
class Widget:
    """An element in the making, in the pixels of its picture."""

    role: str
    rect: Rect
    name: str = ""
    marks: list[Mark] = field(default_factory=list)
    cell: Rect | None = None
    """The ruled cell, or the stripe, that it lies in."""
    group: Rect | None = None
    """The large area that it lies in."""
    more: dict[str, Any] = field(default_factory=dict)
    """Further attributes of the element."""

    @property
    def is_field(self) -> bool:
        return self.role in ("textbox", "combobox")

    @property
    def is_loose_text(self) -> bool:
        return self.role == "clickable" and bool(self.name)


Placed = TypeVar("Placed", Mark, Widget)


class Sheet:
    """All that one picture holds. `fields` are places where a field is known to be."""

    def __init__(self, pixels: Pixels, fields: list[Rect]) -> None:
        self._pixels = pixels
        self._panels, toggles, runs = find_shapes(pixels)
        self.truncated = len(runs) > _MAX_RUNS
        self._edge = Rect(1, 1, pixels.shape[1] - 1, pixels.shape[0] - 1)
        marks = [mark for run in runs[:_MAX_RUNS] for mark in self._read(pixels, run)]
        sizes = [mark.size for mark in marks if len(mark.text) > 2]
        self.size: float = median(sizes) if sizes else _USUAL_SIZE
        """The height of a capital letter in most of its text."""
        self._has_cjk = any(re.search(f"[{CJK}]{{2}}", mark.text) for mark in marks)
        self._marks = [m for m in map(self._reconsidered, marks) if self._is_whole(m)]
        self.widgets = [Widget(t.role, t.rect, more={"checked": t.checked}) for t in toggles]
        self._cells = {p for p in self._panels if self._is_stacked(p)}
        for panel in self._panels:
            self._consider(panel, any(alike(panel.rect, known) for known in fields))
        self._add_loose()
        self._leave_dimmed(pixels)
        self._arrange()
        self._join_wrapped()
        self._caption()
        del self._pixels  # sheets are cached

    def _read(self, pixels: Pixels, run: Rect) -> list[Mark]:
        """Text that runs into an edge may go on behind it: "Ada" may be "Ada Park"."""
        around = next((p.rect for p in self._panels if p.rect.holds(run)), self._edge)
        beyond = Rect(run.right + 1, run.top, run.right + 2 + run.height // 4, run.bottom).of(
            pixels
        )
        cut = run.bottom >= around.bottom or run.top <= around.top or run.right >= around.right - 1
        cut = cut or (beyond.size > 0 and int(np.ptp(beyond[..., 1])) > 100)
        return [replace(mark, sure=False) if cut else mark for mark in read_run(pixels, run)]

    def _reconsidered(self, mark: Mark) -> Mark:
        """A large or a square lone character is an icon that happens to look like one."""
        rect, is_lone = mark.rect, len(mark.text) == 1
        if not mark.look or rect.width <= 0.75 * rect.height:
            return mark
        is_icon = rect.height > (1.15 if is_lone else 1.7) * self.size
        if is_lone and re.match(f"[{CJK}]", mark.text):
            is_icon |= not self._has_cjk
        elif is_lone and mark.text.isdigit():
            is_icon |= rect.width > 0.9 * rect.height
        return replace(mark, kind="icon", text="", sure=True) if is_icon else mark

    def _is_whole(self, mark: Mark) -> bool:
        """Half a line reads as some other text."""
        rect, edge = mark.rect, self._edge
        inside = edge.top < rect.top and rect.bottom < edge.bottom
        return inside and edge.left <= rect.left and rect.right <= edge.right

    def _is_stacked(self, panel: Panel) -> bool:
        rect = panel.rect
        others = [other.rect for other in self._panels]
        above = (other for other in others if 0 <= rect.top - other.bottom <= 5)
        below = (other for other in others if 0 <= other.top - rect.bottom <= 5)
        shared = (sum(max(0, rect.across(other) + 3) for other in side) for side in (above, below))
        return rect.height < 12 * self.size and max(shared) >= 0.92 * rect.width

    def _consider(self, panel: Panel, is_known: bool) -> None:
        rect, size = panel.rect, self.size
        if rect.height < 1.4 * size or (panel in self._cells and not is_known):
            return
        is_highlight = panel.chroma > _HIGHLIGHT and rect.height < 1.8 * size
        if is_highlight or any(rect.holds(widget.rect) for widget in self.widgets):
            return
        inside = own = [mark for mark in self._marks if rect.holds(mark.rect)]
        is_plain = panel.bordered and panel.chroma < 16 and rect.height < 5 * size
        if is_plain and (lit := _selection(self._pixels, rect, size)):
            own = [mark for mark in inside if not lit.holds(mark.rect)]
            own, is_known = own + read_run(self._pixels, lit), True
        if widget := self._widget(panel, in_reading_order(own), is_known):
            self.widgets.append(widget)
            self._marks = [mark for mark in self._marks if mark not in inside]

    def _widget(self, panel: Panel, inside: list[Mark], is_known: bool) -> Widget | None:
        rect, size = panel.rect, self.size
        is_tall = rect.height > 5 * size
        grip = Rect(rect.right - 16, rect.bottom - 16, rect.right, rect.bottom)  # to resize it by
        inside = [m for m in inside if not (is_tall and grip.holds(m.rect))]
        texts = [m for m in inside if m.kind == "text"]
        drawn = [m.rect for m in inside if m.kind != "cursor"]
        said = _joined([m.text for m in texts])
        plain = panel.bordered and panel.chroma < 40
        if is_known or (plain and not drawn and rect.width > max(3 * size, 1.3 * rect.height)):
            return _field(panel, inside, is_tall)
        if is_tall or not drawn:
            return None
        before = min(r.left for r in drawn) - rect.left
        after = rect.right - max(r.right for r in drawn)
        if min(before, after) < 2 and texts:  # the highlight of selected text
            return None
        arrow = next((m.rect for m in inside if m.kind == "arrow"), None)
        closes = arrow is not None and rect.right - arrow.right < 2.5 * size
        words_end = max((m.rect.right for m in texts), default=rect.left)
        if plain and arrow and closes and arrow.left - words_end > 1.4 * size * (1 if texts else 3):
            more = {"value": said, "expanded": False}
            return Widget("combobox", rect, marks=inside, more=more)
        if any(-a.rect.across(b.rect) > 1.2 * size for a, b in pairwise(texts)):
            return None
        room = rect.right - words_end
        centred = abs(before - after) <= max(size, 0.12 * rect.width) and (room < 6 * size or texts)
        if centred and not (plain and texts and room > 5 * size and before < 2.5 * size):
            look = "" if texts else look_of(self._pixels, reduce(Rect.join, drawn))
            return Widget("button", rect, said, inside, more={"look": look})
        if plain and panel.chroma < 16 and rect.width > 4 * size and min(before, after) < 3 * size:
            return _field(panel, inside, is_tall=False)
        if texts and 16 <= panel.chroma < 90 and rect.width > 25 * size and len(said) > 12:
            return Widget("alert", rect, said, inside)
        return None

    def _add_loose(self) -> None:
        texts = [m for m in self._marks if m.kind == "text"]
        for mark in texts:
            self.widgets.append(Widget(self._role_of(mark), mark.rect, mark.text, [mark]))
        for mark in self._marks:
            rect = mark.rect
            large = max(rect.width, rect.height) >= 0.8 * self.size
            adorns = any(t.rect.down(rect) > 0 and -t.rect.across(rect) < self.size for t in texts)
            if mark.kind == "icon" and large and not adorns:
                self.widgets.append(Widget("clickable", rect, "", [mark], more={"look": mark.look}))

    def _role_of(self, mark: Mark) -> str:
        """Pixels do not tell a link or a menu from a word, so any short text may be clicked."""
        blue, green, red = mark.colour
        if (
            red > max(green, blue) + 70
            and abs(green - blue) < 45
            and wording.ERROR.search(mark.text)
        ):
            return "error"
        if mark.size >= 1.4 * self.size and len(mark.text) > 2:
            return "heading"
        return "text" if len(mark.text) > 80 or mark.text.endswith((":", "：")) else "clickable"

    def _arrange(self) -> None:
        """A highlighted row cuts its list into several panels, which still are one area."""
        ruled = [p.rect for p in self._cells if any(_side_by_side(p, o) for o in self._cells)]
        stacks: list[list[Panel]] = []
        for panel in sorted(self._panels, key=lambda p: p.rect.top):
            if panel.rect not in ruled:
                stack = next((s for s in stacks if _continues(s[-1].rect, panel.rect)), None)
                if stack is None:
                    stacks.append(stack := [])
                stack.append(panel)
        striped = [s for s in stacks if len(s) > 2 and all(p.chroma <= _HIGHLIGHT for p in s)]
        cells = ruled + [p.rect for stack in striped for p in stack if p in self._cells]
        areas = [area for stack in stacks for area in _areas(stack, stack in striped)]
        areas = [area for area in areas if area.height >= 12 * self.size]
        lit = [
            p.rect for p in self._panels if p.chroma > _HIGHLIGHT and p.rect.height < 5 * self.size
        ]
        for widget in self.widgets:
            widget.cell, widget.group = _smallest(cells, widget), _smallest(areas, widget)
            if widget.role == "clickable" and _smallest(lit, widget):
                widget.more["current"] = True

    def _leave_dimmed(self, pixels: Pixels) -> None:
        """What a dialog has greyed out cannot be used. Its headings still say where this is."""
        rim = np.concatenate([pixels[-1], pixels[:, 0], pixels[:, -1]]).max(axis=1)
        bright = [p.rect for p in self._panels if min(p.colour) > 225]
        if bright and rim.max() < 200 and np.median(rim) > 70:
            dialog = reduce(Rect.join, bright)
            if dialog.area > 300 * self.size**2 and dialog.width < 0.95 * pixels.shape[1]:
                self.widgets = [
                    w for w in self.widgets if dialog.holds(w.rect) or w.role == "heading"
                ]

    def _join_wrapped(self) -> None:
        """The lines of one cell are one text."""
        last: dict[Rect, Widget] = {}
        for widget in sorted(self.widgets, key=lambda w: w.rect.top):
            if widget.cell is None or not widget.is_loose_text:
                continue
            above = last.setdefault(widget.cell, widget)
            close = 0 <= widget.rect.top - above.rect.bottom < 1.2 * self.size
            full = above.rect.width + widget.rect.width > 0.6 * widget.cell.width
            if close and full and abs(widget.rect.left - above.rect.left) <= 3:
                above.name, above.rect = (
                    _joined([above.name, widget.name]),
                    above.rect.join(widget.rect),
                )
                above.marks += widget.marks
                self.widgets.remove(widget)
            else:
                last[widget.cell] = widget

    def _caption(self) -> None:
        texts = [w for w in self.widgets if w.name and w.role in ("clickable", "text")]
        for widget in self.widgets:
            if widget.is_field:
                caption = self._beside(widget, texts, -1, 16) or self._above(widget, texts)
                above = self._above(widget, texts)
                if caption and above and -caption.rect.across(widget.rect) > 4 * self.size:
                    caption = caption if caption.role == "text" else above
            elif "checked" in widget.more:
                caption = self._beside(widget, texts, 1, 1.8) or self._beside(widget, texts, -1, 3)
                caption = caption or self._above(widget, texts, aligned=True)
            else:
                caption = self._beside(widget, texts, -1, 6) if widget.is_loose_text else None
                if caption and caption.role == "text":
                    widget.role, widget.more["label"] = "text", _bare(caption.name)
                continue
            if caption:
                widget.more["label"] = _bare(caption.name)
                caption.more["captions"] = True
                if widget.role == "textbox" and wording.PASSWORD.search(caption.name):
                    widget.more["input"] = "password"

    def _beside(self, widget: Widget, texts: list[Widget], way: int, reach: float) -> Widget | None:
        rect = widget.rect.grown(0 if widget.name or widget.is_field else 3)  # a box may sit high
        level = [
            w for w in self.widgets
            if w is not widget and w.rect.down(rect) > 0.5 * min(w.rect.height, rect.height)
            and (w.rect.x - rect.x) * way > 0 and w.rect.across(widget.rect) <= 0
            and (w.name or w.role != "clickable")
        ]  # fmt: skip
        nearest = max(level, key=lambda w: w.rect.across(rect), default=None)
        if nearest is None or nearest not in texts or nearest.group != widget.group:
            return None
        apart = nearest.cell != widget.cell and nearest.role != "text"
        return nearest if -nearest.rect.across(rect) <= reach * self.size and not apart else None

    def _above(
        self, widget: Widget, texts: list[Widget], *, aligned: bool = False
    ) -> Widget | None:
        """In a ruled table that is the head of its column."""
        rect, size = widget.rect, self.size
        reach = 5 * size if widget.cell and not aligned else 2 * size
        over = [
            w for w in texts
            if -2 <= rect.top - w.rect.bottom <= reach
            and abs(w.rect.left - rect.left) <= 1.5 * size
            and (not aligned or w.cell == widget.cell)
        ]  # fmt: skip
        return max(over, key=lambda w: w.rect.bottom, default=None)


def _field(panel: Panel, inside: list[Mark], is_tall: bool) -> Widget:
    texts = [mark for mark in inside if mark.kind == "text"]
    said = _joined([m.text for m in texts])
    more: dict[str, Any] = {"input": "textarea" if is_tall else "text", "value": said}
    more["focused"] = any(m.kind == "cursor" for m in inside)
    if said == DOTS:
        more["input"] = "password"
    more["faint"] = bool(texts) and all(m.contrast < _FAINT_TEXT for m in texts)
    more["full"] = sum(m.rect.width for m in texts) > 0.75 * panel.rect.width
    return Widget("textbox", panel.rect, marks=inside, more=more)


def _selection(pixels: Pixels, field: Rect, size: float) -> Rect | None:
    """The highlight of selected text, which would pass for a border."""
    within = field.grown(-2)
    lit = np.ptp(within.of(pixels), axis=2) > _HIGHLIGHT
    rows, columns = np.flatnonzero(lit.any(axis=1)), np.flatnonzero(lit.any(axis=0))
    if not 1.3 * size < len(rows) < 3 * size or lit[rows[0]].sum() < max(size, 0.9 * len(columns)):
        return None
    found = Rect(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
    is_solid = found.of(lit).mean() > 0.5 and found.of(lit)[-1].mean() > 0.9
    return found.moved(within.left, within.top).grown(-1) if is_solid else None


def _side_by_side(a: Panel, b: Panel) -> bool:
    level = abs(a.rect.top - b.rect.top) <= 3 and abs(a.rect.bottom - b.rect.bottom) <= 3
    return level and -6 <= a.rect.across(b.rect) <= 0


def _continues(upper: Rect, lower: Rect) -> bool:
    flush = abs(upper.left - lower.left) <= 3 and abs(upper.right - lower.right) <= _SCROLL_BAR
    return flush and 0 <= lower.top - upper.bottom <= 5


def _areas(stack: list[Panel], is_striped: bool) -> list[Rect]:
    """A toolbar of another colour over or under a list is no part of it."""
    ground = sum(max(stack, key=lambda panel: panel.rect.area).colour)
    own = [
        panel.rect
        for panel in stack
        if is_striped or panel.chroma > _HIGHLIGHT or abs(sum(panel.colour) - ground) < 15
    ]
    return [own[0].join(own[-1]), *(panel.rect for panel in stack if panel.rect not in own)]


def _smallest(rects: list[Rect], widget: Widget) -> Rect | None:
    around = (rect for rect in rects if rect.holds(widget.rect) and rect.area > widget.rect.area)
    return min(around, key=lambda rect: rect.area, default=None)


def alike(a: Rect, b: Rect) -> bool:
    return all(abs(mine - theirs) <= 4 for mine, theirs in zip(a, b, strict=True))


def in_reading_order(things: list[Placed]) -> list[Placed]:
    lines: list[list[Placed]] = []
    for thing in sorted(things, key=lambda thing: thing.rect.y):
        if not lines or thing.rect.y > lines[-1][0].rect.y + min(lines[-1][0].rect.height / 2, 9):
            lines.append([])
        lines[-1].append(thing)
    return [thing for line in lines for thing in sorted(line, key=lambda thing: thing.rect.left)]


def _joined(texts: list[str]) -> str:
    return re.sub(rf"(?<=[{CJK}]) (?=[{CJK}])", "", " ".join(texts))


def _bare(caption: str) -> str:
    return caption.strip(" :：*") or caption
