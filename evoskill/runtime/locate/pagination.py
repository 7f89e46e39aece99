"""Recognising the control that shows more of a list."""

import re

from evoskill.model import wording
from evoskill.model.screen import Element, Screen
from evoskill.model.text import plain
from evoskill.model.urls import path_of

_PAGE_NUMBER = re.compile(r"(?:(?:go to )?page )?(\d{1,4})", re.I)
_SAME_LINE = 12  # pixels between the centres of two page numbers, vertically


def _number(element: Element) -> int | None:
    found = _PAGE_NUMBER.fullmatch(element.name.strip())
    return int(found[1]) if found and not element.column and not element.input else None


def _numbered(screen: Screen) -> list[tuple[int, Element]]:
    """Numbers that stand in a line with others, as a pager's do."""
    numbers = [(n, e) for e in screen.shown if (n := _number(e)) is not None]
    return [
        (n, e)
        for n, e in numbers
        if any(
            abs(n - m) == 1 and abs(e.box.centre[1] - o.box.centre[1]) < _SAME_LINE
            for m, o in numbers
        )
    ]


def is_pager(screen: Screen, element: Element) -> bool:
    if not element.is_control or element.submits or element.column or element.input:
        return False
    numbered = any(e.ref == element.ref for _, e in _numbered(screen))
    return numbered or wording.NEXT_PAGE.search(element.name) is not None


def next_page(screen: Screen, turned: int) -> Element | None:
    """The control that leads to the next page, if there is one.

    `turned` counts the pages left behind, for pagers that do not mark the current one.
    """
    in_dialog = any(e.dialog for e in screen.controls)
    for e in screen.controls:
        worded = wording.NEXT_PAGE.search(e.name) and is_pager(screen, e)
        if worded and bool(e.dialog) == in_dialog and e.name.strip() != "»":
            return None if e.disabled else e
    numbered = _numbered(screen)
    marked = (n for n, e in numbered if e.current or not e.is_control)
    current = next(marked, turned + 1)
    following = (e for n, e in numbered if n == current + 1 and e.is_control)
    # » is the next page in some pagers and the last in others, so a number goes first.
    arrows = (e for e in screen.controls if e.name.strip() == "»" and not e.disabled)
    return next(following, None) or next(arrows, None)


def same_list(before: Screen, after: Screen) -> bool:
    """Whether Next turned a page, rather than opening the next record."""

    def place(screen: Screen) -> object:
        path = re.sub(r"/(?:page|p)[/-]?\d+", "", path_of(screen.url)).rstrip("/")
        titles = [re.sub(r"page \d+.*", "", plain(heading)) for heading in screen.headings[:1]]
        return path, titles

    return place(before) == place(after)
