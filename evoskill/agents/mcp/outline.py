"""A screen as a few lines of text, with a short number for each element."""

from itertools import groupby
from typing import NamedTuple

from evoskill.errors import InputError
from evoskill.model.screen import Element
from evoskill.model.text import quote, shorten
from evoskill.runtime.episode import Observation

_BUDGET = 6000  # characters of one reply
_WIDEST = 12  # elements on one line
_OPTIONS = 15
_FLAGS = ("required", "disabled", "readonly", "current", "expanded")
_DIALOG = "A dialog is open. The page under it is left out; observe shows it."


class _Line(NamedTuple):
    text: str
    key: str
    """Its text whether or not something covers it."""


class Outline:
    """A number is never given out twice in a run, so a stale one cannot hit something else."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._place, self._known = "", set[str]()
        self._has_dialog = False
        self._page = set[str]()
        """The lines that were last seen with no dialog open."""

    def ref(self, number: int) -> str:
        if not 1 <= number <= len(self._numbers):
            raise InputError(f"There is no element {number}. Call observe for the current numbers.")
        return list(self._numbers)[number - 1]

    def whole(self, seen: Observation, *, find: str = "", offset: int = 0) -> str:
        lines = [line.text for line in self._take_in(seen)]
        if find:
            lines = [line for line in lines if find.casefold() in line.casefold()]
        body = _within_budget(lines, offset) or "Nothing matches. Is it on another page?"
        return f"{self._place}\n{body}"

    def changes(self, seen: Observation) -> str:
        """Only what is new, unless most of it is."""
        place, known, page = self._place, self._known, self._page
        had_dialog = self._has_dialog
        lines = self._take_in(seen)
        if place == self._place and self._has_dialog:
            fresh = [line.text for line in lines if line.key not in known | page]
            head = "New or changed:" if had_dialog else _DIALOG
            return f"{head}\n{_within_budget(fresh, 0)}" if fresh else ""
        new = [line.text for line in lines if line.key not in page]
        gone = len(page - self._known) - len(new)
        mostly_new = len(new) + max(gone, 0) > len(lines) / 2 or sum(map(len, new)) > _BUDGET
        if place != self._place or mostly_new:
            return f"{self._place}\n{_within_budget([line.text for line in lines], 0)}"
        parts = ["The dialog has closed."] if had_dialog else []
        parts += ["New or changed:", *new] if new else []
        return "\n".join(parts + [f"Lines that are gone: {gone}"] * (gone > 0))

    def _take_in(self, seen: Observation) -> list[_Line]:
        place, self._place = self._place, f"Page {quote(seen.title)} at {shorten(seen.url, 200)}"
        if len(seen.tabs) > 1:
            tabs = ", ".join(f"{n} {shorten(url)}" for n, url in enumerate(seen.tabs))
            self._place += f"\nIn tab {seen.tab} of: {tabs}"
        # A label that is told apart from its field gets filled in by mistake.
        labels = {e.title for e in seen.elements if e.input or e.checked is not None}
        worth_telling = (
            e
            for e in seen.elements
            if e.is_control or e.role == "canvas" or (e.name and not _is_label(e, labels))
        )
        # A dialog comes first and menus last, since the end of a long page is cut off.
        ordered = sorted(worth_telling, key=lambda e: (not e.dialog, e.landmark == "navigation"))
        lines = []
        for (label, _), group in groupby(ordered, _line_of):
            parts = [(self._describe(element), element.covered) for element in group]
            for start in range(0, len(parts), _WIDEST):
                own = parts[start : start + _WIDEST]
                text = " ".join(f"{part} covered" if covered else part for part, covered in own)
                lines.append(_Line(label + text, label + " ".join(part for part, _ in own)))
        self._known = {line.key for line in lines}
        self._has_dialog = any(e.dialog for e in ordered)
        if not self._has_dialog:
            self._page = self._known
        elif self._place != place:
            self._page = {key for key in self._known if not key.startswith("dialog: ")}
        return lines

    def _describe(self, element: Element) -> str:
        number = self._numbers.setdefault(element.ref, len(self._numbers) + 1)
        parts = [f"[{number}]"] if element.role == "text" else [f"[{number}]", element.role]
        name = element.title or element.field or element.icon_name
        if element.look and not name:  # only a screenshot tells what it is
            parts.append("icon at ({:.0f}, {:.0f})".format(*element.box.centre))
        elif name:
            parts.append(quote(name, 100 if element.is_control else 300))
        if element.input not in ("", "text", "textarea", "search"):
            parts.append(f"({element.input})")
        if element.input and element.value:
            parts.append(f"= {quote(element.value, 200)}")
        if element.options:
            more = len(element.options) - _OPTIONS
            listed = ",".join(quote(option) for option in element.options[:_OPTIONS])
            parts.append(f"of {listed}" + f" and {more} more" * (more > 0))
        if element.checked is not None:
            parts.append("checked" if element.checked else "unchecked")
        return " ".join(parts + [flag for flag in _FLAGS if getattr(element, flag)])


def _is_label(element: Element, labels: set[str]) -> bool:
    return element.role == "text" and not element.column and element.name in labels


def _line_of(element: Element) -> tuple[str, str]:
    """The label and the key of the line that an element shares with its neighbours."""
    dialog = "dialog: " if element.dialog else ""
    if element.landmark == "navigation":
        return f"{dialog}menu: ", ""
    return (f"{dialog}row: ", element.row) if element.column else (dialog, element.ref)


def _within_budget(lines: list[str], offset: int) -> str:
    kept, size = list[str](), 0
    for line in lines[offset:]:
        size += len(line)
        if kept and size > _BUDGET:
            end = offset + len(kept)
            kept.append(f"{len(lines) - end} more lines: observe with offset={end}, or with find.")
            break
        kept.append(line)
    return "\n".join(kept)
