"""Recognising the tabs, accordions and folders behind which a target may lie."""

from collections.abc import Sequence
from itertools import takewhile

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.requests.identity import OPERATION_NAME
from evoskill.model.requests.names import says_change
from evoskill.model.screen import Element, Screen
from evoskill.model.target import Target
from evoskill.model.urls import path_of, query_of
from evoskill.runtime.locate.match import Match
from evoskill.runtime.locate.pagination import in_line, is_within

_ALIGNED = 3  # pixels
_OUTSIDE = ("navigation", "banner", "contentinfo")


def may_open(e: Element) -> bool:
    """Whether nothing says that the control enters, chooses or changes something."""
    takes_entry = e.input or e.checked is not None or e.role in ("combobox", "option", "menuitem")
    if not e.is_control or takes_entry or e.submits or e.disabled or e.column:
        return False
    # "Orders" and "Sent" name a tab; "Order" and "Send" may do so only if its role says so.
    acts = says_change(e.name) or wording.LOG_OUT.search(e.name) or _gives_order(e.href)
    return e.role in ("tab", "treeitem") or e.expanded is not None or not acts


def _gives_order(href: str) -> bool:
    """Whether a link's address names an operation. A GET cannot be held back."""
    query = query_of(href)
    said = [path_of(href).rstrip("/").rpartition("/")[2], *query.values()]
    return any(map(says_change, said)) or any(map(OPERATION_NAME.search, query))


def declared(screen: Screen) -> list[Element]:
    """The controls that ARIA or HTML marks as one of several sections.

    Expanders count where they stand one above the other. Side by side, they open menus.
    """
    in_dialog = any(e.dialog for e in screen.controls)
    controls = [e for e in screen.controls if bool(e.dialog) == in_dialog and may_open(e)]
    controls = [e for e in controls if e.role == "tab" or e.landmark not in _OUTSIDE]
    expanders = [e for e in controls if e.expanded is not None]
    return [
        e for e in controls
        if e.role == "tab" or (e.role == "treeitem" and e.expanded is not None)
        or (e.expanded is not None and any(_is_stacked(e, other) for other in expanders))
    ]  # fmt: skip


def declared_at(screen: Screen, element: Element) -> Element | None:
    """The declared section that a click on `element` opens: itself, or the tab around its link."""
    around = [
        e for e in declared(screen)
        if e.ref == element.ref
        or (e.role in ("tab", "treeitem") and is_closed(e) and is_within(element, e))
    ]  # fmt: skip
    return min(around, key=lambda e: e.box.width * e.box.height, default=None)


def is_closed(e: Element) -> bool:
    return e.expanded is False or (e.expanded is None and not e.current)


def _is_stacked(a: Element, b: Element) -> bool:
    alike = a.ref != b.ref and (a.role, a.landmark) == (b.role, b.landmark)
    return alike and abs(a.box.x - b.box.x) < _ALIGNED and not in_line(a, b)


def siblings(screen: Screen, element: Element) -> list[Element]:
    """The controls that are built like an undeclared section's: its strip, or its stack."""

    def alike(e: Element) -> bool:
        same = (e.role, e.landmark, e.dialog) == (element.role, element.landmark, element.dialog)
        as_high = abs(e.box.height - element.box.height) < _ALIGNED
        return same and as_high and may_open(e) and _leads_alike(e.href, element.href)

    def in_strip(e: Element) -> bool:
        return in_line(e, element) and alike(e)

    controls = screen.controls
    at = next((i for i, e in enumerate(controls) if e.ref == element.ref), None)
    if at is None:
        return []
    before = [*takewhile(in_strip, reversed(controls[:at]))][::-1]
    strip = [*before, *takewhile(in_strip, controls[at + 1 :])]
    return strip or [
        e for e in controls
        if alike(e) and _is_stacked(e, element) and e.look == element.look
        and abs(e.box.width - element.box.width) < _ALIGNED
    ]  # fmt: skip


def _leads_alike(a: str, b: str) -> bool:
    """Whether two links differ only in their anchor, one value of their query, or their end."""
    if not (a and b):
        return a == b
    ours, theirs = query_of(a), query_of(b)
    if path_of(a) != path_of(b):
        return is_beside(a, b) and ours == theirs
    return ours.keys() == theirs.keys() and len(ours.items() - theirs.items()) <= 1


def is_beside(a: str, b: str) -> bool:
    """Whether two addresses may be sections of one page: /tickets, /tickets/open, /tickets/done."""
    ours, theirs = (path_of(url).rstrip("/") for url in (a, b))
    parents = [path.rpartition("/")[0] for path in (ours, theirs)]
    return ours in (theirs, parents[1]) or parents[0] == theirs or parents[0] == parents[1] != ""


def as_target(element: Element) -> Target:
    """How a section's control is remembered."""
    name = template.literal(element.name)
    return Target(role=element.role, name=name, look=element.look, landmark=element.landmark)


def openers(screen: Screen, known: Sequence[Target]) -> tuple[list[Element], list[Element]]:
    """The controls that surely only open a section, and those that are merely built like them.

    Those that runs have opened come first, since a recording has what lies behind them.
    """
    used = [e for e in screen.controls if may_open(e) and as_target(e) in known]
    roles = {target.role for target in known}
    marked = [e for e in declared(screen) if not known or e.role in roles]
    sure = {e.ref: e for e in (*used, *marked)}
    plain = [e for e in used if all(e.ref != other.ref for other in marked)]
    likely = {e.ref: e for own in plain for e in siblings(screen, own) if e.ref not in sure}
    # A GET cannot be held back, and a link with a path of its own may be an order.
    paths = {path_of(e.href) for e in sure.values() if e.href}
    likely = {ref: e for ref, e in likely.items() if not e.href or path_of(e.href) in paths}
    return [*sure.values()], [*likely.values()]


def is_shown(match: Match, screen: Screen) -> bool:
    """Whether the match is in an open section. A row's button may still need a hover."""
    e = match.element
    if e is None or not e.hidden:
        return e is not None
    return bool(e.row) and any(
        other.row == e.row and not other.is_control for other in screen.shown
    )


def columns(screen: Screen) -> set[str]:
    """The headings of the tables that are shown. Sections of one list have the same."""
    return {e.column for e in screen.shown if e.column and not e.column.startswith("#")}
