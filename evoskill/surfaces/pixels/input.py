"""Acting on what was seen in pixels, with nothing but a pointer and keys."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.urls import desktop_app
from evoskill.surfaces.pixels.perception import Perception
from evoskill.surfaces.protocol import SurfaceError, UnreachableError

_TO_THE_TOP = -30


@dataclass
class PixelInput:
    eye: Perception
    look: Callable[[], Screen]
    send: Callable[[Action], None]
    """Carries out an action that needs no element."""
    settle: Callable[[], None]
    select_all: Callable[[Element], Sequence[str]]
    """The keys that select all that a field holds."""
    _before_click: set[str] = field(default_factory=set)

    def aim(self, action: Action, target: Element | None) -> tuple[Action, Element | None]:
        """The action at the place where its target is now, after one more look."""
        if target is None or action.point or (action.kind in ("type", "press") and not action.ref):
            return action, target
        screen = self.look()
        now = screen.element(target.ref)
        if now is None or now.offscreen:
            raise UnreachableError(f"{target} is no longer in sight")
        if action.kind == "click":
            self._before_click = {e.ref for e in screen.elements}
        return action.but(x=now.box.centre[0], y=now.box.centre[1]), now

    def perform(self, action: Action, target: Element | None) -> None:
        """`action` has been aimed."""
        match action.kind:
            case "fill" if target:
                self._fill(action, target)
            case "select" if target:
                self._select(action, target)
            case "upload":
                raise SurfaceError("pixels show no file field: type the path into the file dialog")
            case "type" | "press":
                if action.point and target and target.takes_text and not target.focused:
                    self._click(action, target)
                self.note(action, target)
                self.send(action.but(x=None, y=None, ref=None))
            case _:
                self.note(action, target)
                self.send(action.but(kind="click") if action.kind == "check" else action)

    def note(self, action: Action, target: Element | None) -> None:
        """Tell the eye of an input, whoever made it."""
        text = action.text or ""
        if action.kind in ("click", "check"):
            self.eye.focus = target.ref if target and target.takes_text else ""
        elif action.kind == "scroll":
            self.eye.note_scrolling()
        elif action.kind == "type" and target and target.takes_text:
            self.eye.note_typing(target, text.rstrip("\t\n"), replaces=False)
        if (action.key or "").endswith("Tab") or (action.kind == "type" and "\t" in text):
            self.eye.focus = ""

    def _click(self, at: Action, target: Element | None) -> None:
        self.perform(Action(kind="click", x=at.x, y=at.y), target)

    def _fill(self, action: Action, target: Element) -> None:
        text = action.text or ""
        if not target.takes_text:
            raise SurfaceError(f"{target} takes no text")
        if "\t" in text or "\r" in text or ("\n" in text and target.input != "textarea"):
            raise SurfaceError(f"a tab or a line break would leave {target}")
        self._click(action, target)
        self.settle()
        # Keys that land elsewhere are shortcuts.
        if self.look().element(target.ref) is None:
            raise SurfaceError(f"{target} went away when it was clicked, so nothing was typed")
        for key in self.select_all(target):
            self._key("press", key=key)
        self.eye.note_typing(target, text, replaces=True)
        if text:
            self._key("type", text=text)
        else:
            self._key("press", key="Backspace")

    def _select(self, action: Action, target: Element) -> None:
        """A browser draws its own lists outside the page, where only keys reach them."""
        if target.role != "combobox":
            raise SurfaceError(f"{target} offers no choices")
        known = {e.ref for e in self.look().elements}
        self._click(action, target)
        self.settle()
        fresh = [e for e in self.look().elements if e.ref not in known and e.name]
        options = [e for e in fresh if e.name == action.text]
        if len(options) == 1:
            self._click(*self.aim(Action(kind="click", ref=options[0].ref), options[0]))
        elif desktop_app(self.look().url) and not fresh:  # there Enter presses the default button
            raise SurfaceError(f"{target} opened no list")
        elif fresh or not (action.text or "").isprintable():
            self._key("press", key="Escape")
            raise SurfaceError(f"{target} does not show that choice exactly once")
        else:
            self._key("type", text=action.text)
            self._key("press", key="Enter")

    def _key(self, kind: Any, **what: Any) -> None:
        self.send(Action(kind=kind, **what))

    def scroll_on(self, *, from_top: bool, whole_page: bool) -> bool:
        """The wheel turns only over a list or the page, since over a field it changes the value."""
        before = self.look()
        texts = [e for e in before.elements if e.name and not e.offscreen]
        opened = [e for e in texts if self._before_click and e.ref not in self._before_click]
        columns = Counter(round(e.box.x) for e in texts if e.role in ("clickable", "menuitem"))
        left, count = next(iter(columns.most_common(1)), (0, 0))
        listed = [e for e in texts if e.row and e.role != "button"]
        listed = listed or [e for e in texts if count > 4 and round(e.box.x) == left]
        if 4 < len(opened) < len(texts) / 2:
            listed = opened
        points = [listed[len(listed) // 2].box.centre] if listed else []
        points += [(before.width / 2, before.height / 2), (4, before.height / 2)] * whole_page
        for x, y in points[: 1 if from_top else None]:
            dy = before.height * (_TO_THE_TOP if from_top else 0.7 if whole_page else 0.33)
            self.perform(Action(kind="scroll", x=x, y=y, dy=dy), None)
            self.settle()
            if _moved(before, self.look()):
                return True
        return False


def _moved(before: Screen, after: Screen) -> bool:
    """More than what the pointer lights up, or a clock."""
    then, now = (
        {(e.name, round(e.box.y / 4)) for e in s.elements if e.name} for s in (before, after)
    )
    return len(now - then) > 2 or len(then - now) > 2
