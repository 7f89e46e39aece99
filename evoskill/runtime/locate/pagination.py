"""Recognising the control that shows more of a list.

The signs, the strongest first: a run turned a page with it; `rel=next`; its label; the number after
the current one; its place among a pager's icons; a field for the page's number.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.requests import vocabulary
from evoskill.model.screen import Element, Screen
from evoskill.model.target import Target
from evoskill.model.text import plain
from evoskill.model.urls import path_of

CHOICES = ("option", "menuitem")
"""The roles of the items of an open dropdown or menu."""
_PAGE_NUMBER = re.compile(r"(\D{0,20}?)\[?(\d{1,4})\]?\.?( ?\w{0,8})")
_NUMBER_RUN = re.compile(r"\d+(?:[\s|·,\[\]()]+\d+)+")
_POSITION = re.compile(r"(\d+)\s*[-–~〜]\s*\d+\D{1,12}\d+|(\d+)\s*/\s*\d+")
_LAST_OR_NEXT = ("»", ">>")  # the next page in some pagers, and the last in others
_SAME_LINE = 12  # pixels between the centres of two things in one line, vertically
_MAX_PAGERS = 2  # one above the list, and one below


def in_line(a: Element, b: Element) -> bool:
    return abs(a.box.centre[1] - b.box.centre[1]) < _SAME_LINE


def is_within(inner: Element, outer: Element) -> bool:
    (x, y), box = inner.box.centre, outer.box
    return box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height


def in_record(screen: Screen, element: Element) -> bool:
    """Whether it is in a table's row of data or headings, unlike a footer that spans columns."""
    if not element.column:
        return False
    own = screen.cells(element)
    if all(cell.column.startswith("#") and not plain(cell.text).isalpha() for cell in own):
        return False  # a pager that is laid out as a table

    def width(row: str) -> int:
        return sum("/" not in cell.column for cell in screen.rows.get(row, []))

    return width(element.row) >= max(map(width, screen.rows))


def number_of(element: Element) -> int | None:
    found = _PAGE_NUMBER.fullmatch(element.name.strip())
    if not found or element.input or element.role == "option":
        return None
    said = f"{found[1]} {found[3]}"
    return int(found[2]) if not said.strip() or wording.NUMBERED_PAGE.search(said) else None


def _numbered(screen: Screen) -> list[tuple[int, Element]]:
    """Numbers that stand in a line with the one before or after, as a pager's do."""
    numbers = [(n, e) for e in screen.shown if (n := number_of(e)) is not None]
    records = {e.row: e for _, e in numbers if e.column}
    records = {row: e for row, e in records.items() if in_record(screen, e)}
    numbers = [(n, e) for n, e in numbers if not (e.column and e.row in records)]
    numbers += _bare_numbers(screen, [(n, e) for n, e in numbers if e.is_control])

    def adjoins(a: Element, b: Element) -> bool:
        one_cell = a.column == b.column or a.column.startswith("#")
        return one_cell and (in_line(a, b) or is_within(a, b) or is_within(b, a))

    return [
        (n, e) for n, e in numbers if any(abs(n - m) == 1 and adjoins(e, o) for m, o in numbers)
    ]


def _bare_numbers(
    screen: Screen, links: list[tuple[int, Element]]
) -> Iterator[tuple[int, Element]]:
    """The current page where it has no element of its own: the 1 of "Pages: 1 [2] [3]"."""
    for text in (e for e in screen.shown if links and not e.is_control):
        linked = {n for n, link in links if is_within(link, text)}
        for run in _NUMBER_RUN.findall(text.name) if linked else ():
            said = {int(number) for number in re.findall(r"\d+", run)}
            if said & linked and len(bare := said - linked) == 1:
                yield bare.pop(), text
        if linked and (alone := re.fullmatch(r"\D*(\d+)\W*", text.name)):  # buttons are left out
            yield from ((n, text) for n in {int(alone[1])} - linked)


def page_shown(screen: Screen) -> int | None:
    """The number that the pager marks as the current page."""
    marked = (n for n, e in _numbered(screen) if e.current or e.disabled or not e.is_control)
    return next(marked, None)


def page_numbers(screen: Screen) -> set[int]:
    """Those that the pager lists, without a far one such as the last."""
    return {n for n, _ in _numbered(screen)}


def position_shown(screen: Screen) -> int | None:
    """The 11 of "11-20 of 24", or the 2 of "2 / 3"."""
    return next((start for start, _ in _positions(screen)), None)


def in_signs(text: str) -> str:
    """ "1 to 10 of 24" as "1 - 10 / 24"."""
    if len(re.findall(r"\d+", text)) < 2:
        return text
    return wording.OUT_OF.sub("/", wording.THROUGH.sub("-", text))


def _positions(screen: Screen) -> Iterator[tuple[int, Element]]:
    for e in screen.shown:
        found = None if e.is_control else _POSITION.search(in_signs(e.name))
        if found and not in_record(screen, e):
            yield int(found[1] or found[2]), e


def _worded(screen: Screen) -> list[Element]:
    """The controls that say "next". One that every record has is the record's."""
    said = [
        e for e in screen.controls
        if (e.rel == "next" or wording.NEXT_PAGE.search(e.name or e.icon)) and not e.input
        and e.expanded is None and e.role not in CHOICES and not in_record(screen, e)
    ]  # fmt: skip
    said = [
        e for e in said if sum((o.name, o.role) == (e.name, e.role) for o in said) <= _MAX_PAGERS
    ]
    return sorted(said, key=lambda e: e.rel != "next")


def _next_icon(screen: Screen) -> Element | None:
    """On a first page: of two or four icons beside "1-10 of 24", the first after the disabled."""
    anchors = [e for _, e in (*_positions(screen), *_numbered(screen))]
    icons = [
        e for e in screen.controls
        if not e.input and e.checked is None and not any(map(str.isalnum, e.name))
        and any(in_line(e, anchor) for anchor in anchors)
    ]  # fmt: skip
    for _, line in groupby(icons, key=lambda e: round(e.box.centre[1])):
        group = list(line)
        if [e.disabled for e in group] in ([True, False], [True, True, False, False]):
            return group[len(group) // 2]
    return None


def _page_fields(screen: Screen) -> list[Element]:
    """The fields that hold the current page's number, unlike those for a page's size."""
    return [
        e for e in screen.controls
        if e.input and e.value.isdigit() and not (e.readonly or e.disabled)
        and (wording.PAGE.search(e.title) or vocabulary.PAGE_FIELD.fullmatch(e.field))
        and e.options[:2] in ((), ("1", "2")) and not in_record(screen, e)
    ]  # fmt: skip


def is_pager(screen: Screen, element: Element) -> bool:
    """Whether the page itself shows the element to be a part of a pager."""
    if not element.is_control:
        return False
    parts = [*_worded(screen), *_page_fields(screen), *(e for _, e in _numbered(screen))]
    return any(e and e.ref == element.ref for e in (*parts, _next_icon(screen)))


def follows_numbers(screen: Screen, element: Element) -> bool:
    """Whether it stands just after a pager's numbers, where an arrow with any name leads on."""
    ends = [e.box.x + e.box.width for _, e in _numbered(screen) if in_line(e, element)]
    is_button = element.is_control and not element.input and element.expanded is None
    return is_button and bool(ends) and -2 <= element.box.x - max(ends) < element.box.width


def as_target(element: Element) -> Target:
    """How a pager is remembered. A number stands for whichever comes next."""
    if number_of(element) is not None:
        return Target(role=element.role, name=template.ID)
    name = template.loosen_numbers(template.literal(element.name))
    return Target(role=element.role, name=name, look=element.look, landmark=element.landmark)


def _remembered(screen: Screen, target: Target) -> Element | None:
    same = [e for e in screen.controls if as_target(e) == target and not in_record(screen, e)]
    line = [e for e in same if in_line(e, same[0])]
    # Where one icon is drawn both ways, the later one leads on.
    return line[-1] if line and len(same) <= _MAX_PAGERS * len(line) else None


def next_page(screen: Screen, turned: int, known: Sequence[Target] = ()) -> Element | None:
    """The control that leads to the next page, or the field that takes its number.

    `turned` counts the pages left behind, for pagers that do not mark the current one. `known` are
    the controls that have turned this list's pages before.
    """
    if any(e.dialog for e in screen.controls):
        screen = screen.but(elements=[e for e in screen.elements if e.dialog])
    current = page_shown(screen) or turned + 1
    following = [e for n, e in _numbered(screen) if n == current + 1 and e.is_control]
    worded = _worded(screen)
    candidates = [
        *(following if any(target.name == template.ID for target in known) else ()),
        *(_remembered(screen, target) for target in known if target.name != template.ID),
        *(e for e in worded if e.rel == "next" or e.name.strip() not in _LAST_OR_NEXT),
        *following,
        *worded,
        _next_icon(screen),
        *(e for e in _page_fields(screen) if int(e.value) == turned + 1),
    ]
    pager = next(filter(None, candidates), None)
    return None if pager is None or pager.disabled else pager


def same_list(first: Screen, later: Screen) -> bool:
    """Whether `later` is a page of the list on `first`, rather than the next record."""

    def path(screen: Screen) -> str:
        bare = re.sub(r"[/_-](?:page|p)[/_-]?\d+", "", path_of(screen.url)).rstrip("/")
        return bare.removesuffix(f"/{page_shown(screen)}")

    def title(screen: Screen) -> list[str]:
        return [re.sub(r"page \d+.*", "", plain(h)).strip() for h in screen.headings[:1]]

    numbered = re.fullmatch(rf"{re.escape(path(first))}(?:/\w+)?/\d+", path(later))
    # The list of record 2 has not lost its id on page 2.
    is_same = path_of(first.url) == path_of(later.url) or path(first) == path(later)
    return (is_same or bool(numbered)) and title(first) == title(later)
