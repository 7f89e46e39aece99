"""With no network to watch, an input that may write stands in for the request.

It is put to the same ledger before it is made, with what the window shows at that moment as its
fields: the entries, and the row that is selected. So a skill makes only the presses that it was
validated with, and only when the task's values are there to be seen.
"""

import re
from itertools import count
from urllib.parse import quote

from evoskill.language import wording
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.text import plain
from evoskill.model.urls import origin_of
from evoskill.model.write import PRESS, Write

_FIELDS = ("textbox", "combobox")
_CLICKS = ("click", "check", "mouse_down", "drag")
_DEEDS = (wording.COMMITS, wording.AFFIRM, wording.IRREVERSIBLE, wording.COSTLY)
_SHORTCUT = re.compile(
    r"(?:Shift\+)?(?:Control|Meta|ControlOrMeta)\+(?:Shift\+)?(?:s|d|Enter|Delete)", re.I
)


class Presses:
    def __init__(self) -> None:
        self._turns = count(1)
        self._entered: dict[str, Element] = {}
        self._picked: set[tuple[str, int]] = set()
        """The dialog and the left edge of each text that was clicked."""

    def note(self, action: Action, target: Element | None) -> None:
        if target is None:
            return
        if action.kind in ("fill", "select", "type") or target.checked is not None:
            if not wording.BROWSES.match(target.title):
                self._entered[target.ref] = target
        elif action.kind == "click" and target.name and target.role == "clickable":
            self._picked.add((target.dialog, round(target.box.x)))

    def write_for(self, action: Action, screen: Screen, target: Element | None) -> Write | None:
        entries = [
            e
            for e in screen.elements
            if e.ref in self._entered or (e.role in _FIELDS and not wording.BROWSES.match(e.title))
        ]
        # A skill does not fill in a field that already holds its value.
        has_entries = any(e.ref in self._entered or (e.takes_text and e.value) for e in entries)
        if not (name := _deed(action, screen, target, has_entries)):
            return None
        fields: dict[str, str] = {}
        for entry in (e for e in entries if e.title or e.ref in self._entered):
            key = entry.title or "field"
            while key in fields:
                key += "+"
            fields[key] = entry.held
        question = " ".join(e.name for e in screen.shown if e.dialog and e.layer)
        if grave := wording.IRREVERSIBLE.search(question):  # a Yes does what it was asked
            fields["action"] = grave[0].lower()
        if target and target.row and not target.input:
            fields |= {cell.column: cell.text for cell in screen.cells(target)}
        if chosen := [e.name for e in screen.elements if e.current and self._is_in_list(e)]:
            fields["selected"] = ", ".join(chosen)
        if name == "icon":  # two icons are not one deed, and the second is no repeat
            fields["turn"] = f"icon {next(self._turns)}"
        url = f"{origin_of(screen.url)}/{quote(name.replace('/', ' '), safe='')}"
        return Write(method=PRESS, url=url, fields=fields)

    def _is_in_list(self, e: Element) -> bool:
        return any(e.dialog == dialog and abs(e.box.x - x) < 6 for dialog, x in self._picked)


def _deed(action: Action, screen: Screen, target: Element | None, has_entries: bool) -> str:
    """What the input is called, if it may write. Where that cannot be told, it may."""
    key = "Enter" if action.kind == "type" and "\n" in (action.text or "") else action.key or ""
    key = "+".join([*action.modifiers, re.sub(r"Key(\w)$", r"\1", key)]) if key else ""
    if action.kind in ("press", "type"):
        in_field = target is not None and target.takes_text
        in_dialog = any(e.dialog for e in screen.elements)
        if key.endswith("Enter") and not _SHORTCUT.fullmatch(key):
            stays = target and (target.input == "textarea" or wording.BROWSES.match(target.title))
            return "" if stays else "enter"
        spaces = key in ("Space", " ") or " " in (action.text or "")
        answers = in_dialog and (key.startswith("Alt+") or (spaces and not in_field))
        deletes = key.endswith("Delete") and not in_field
        return plain(key) or "space" if answers or deletes or _SHORTCUT.fullmatch(key) else ""
    if action.kind not in _CLICKS or action.button != "left" or target is None:
        return ""
    title = target.name
    if not title:
        return "icon" if target.role in ("button", "clickable") else ""
    if has_entries and wording.CLOSE.search(title):  # such a window keeps what was entered
        return plain(title)
    if wording.RETREAT.search(title) or wording.BROWSES.match(title):
        return ""
    if target.role == "button":
        opens = title.endswith(("..", "…")) or (wording.OPENS.match(title) and not has_entries)
        return "" if opens and not wording.IRREVERSIBLE.search(title) else plain(title)
    is_order = target.is_control and not target.column and not title.endswith(("..", "…"))
    deeds = (*_DEEDS, wording.OPENS) if has_entries else _DEEDS
    return plain(title) if is_order and any(deed.match(title) for deed in deeds) else ""
