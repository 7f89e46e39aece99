"""What lies around an element, and may tell it from others of its name."""

from evoskill.model.screen import Element, Screen
from evoskill.model.text import plain

_NEIGHBOURS_EACH_SIDE = 2
_NEIGHBOUR_LENGTH = 40  # characters
_LEVEL = 6, 64
"""The least and the most pixels by which a tree indents a level."""


def neighbours(screen: Screen, element: Element) -> list[str]:
    """The texts just before and after an element, without those that hold a number."""
    named = [e for e in screen.shown if e is element or (e.name and not e.column)]
    at = next((i for i, e in enumerate(named) if e is element), None)
    if at is None:
        return []
    reach = _NEIGHBOURS_EACH_SIDE
    around = named[max(0, at - reach) : at] + named[at + 1 : at + 1 + reach]
    return [plain(e.name)[:_NEIGHBOUR_LENGTH] for e in around if not any(map(str.isdigit, e.name))]


def parent_of(screen: Screen, item: Element) -> str:
    """The name of the item of a tree that this one is indented under. Empty at the top."""
    if not (item.row or item.role == "treeitem"):
        return ""
    place, parent = (item.role, item.column, item.landmark, item.layer), ""
    for e in screen.shown:
        if e.ref == item.ref:
            break
        step = (item.box.x + item.indent) - (e.box.x + e.indent)
        is_above = e.name and e.box.y < item.box.y and (e.row or e.role == "treeitem")
        if is_above and (e.role, e.column, e.landmark, e.layer) == place and step >= _LEVEL[0]:
            parent = e.name if step <= _LEVEL[1] else ""
    return parent


def place_of(screen: Screen, control: Element) -> str:
    """Which of the unnamed controls of its row it is: "2 of 3". Empty if it has a name."""
    if control.title or control.input or not control.row:
        return ""
    alike = (control.role, control.row, control.column)
    refs = [e.ref for e in screen.elements if not e.title and (e.role, e.row, e.column) == alike]
    return f"{refs.index(control.ref) + 1} of {len(refs)}" if control.ref in refs else ""
