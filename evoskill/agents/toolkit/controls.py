"""An episode's screen, mouse and keyboard, in the pixels of the pictures that a model is sent."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evoskill.agents.toolkit import keys
from evoskill.agents.toolkit.arguments import Point, ToolFailure
from evoskill.agents.toolkit.tabs import Tabs
from evoskill.errors import InputError
from evoskill.model.action import ActResult
from evoskill.model.screen import TOGGLE_ROLES, Element
from evoskill.model.text import plain, quote, shorten
from evoskill.model.urls import desktop_app
from evoskill.providers.images import ImageLimit, Picture, fitted
from evoskill.runtime.episode import Episode, Observation

Target = Point | str
"""A point of the picture, or an element's ref."""
NOTCH = 100
_MAX_WAIT = 30
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_PREPARING = ("hover", "scroll", "switch_tab", "wait")
# Keys are sent to the page, where the browser's own shortcuts do nothing.
_SHORTCUTS = {
    "Alt+ArrowLeft": "back", "Alt+ArrowRight": "forward", "F5": "reload", "Control+r": "reload",
    "Meta+r": "reload",
}  # fmt: skip


@dataclass
class Announcement:
    """What the model has said of its next few actions."""

    aim: str = ""
    expect: str = ""
    dialog: str | None = None
    dialog_text: str = ""


class Controls:
    def __init__(self, episode: Episode, limit: ImageLimit) -> None:
        self.episode, self._limit = episode, limit
        self.announced = Announcement()
        self.closing = False
        """The call that is running is the last one that the announcement covers."""
        self.hints: list[str] = []
        self.log: list[str] = []
        self.unseen = False
        """Something was done since the last picture."""
        self.seen = self.look()
        self.on_desktop = bool(desktop_app(self.seen.url))
        self.size = limit.fit((self.seen.width, self.seen.height))
        self._scale = self.seen.width / self.size[0], self.seen.height / self.size[1]
        self.cursor: Point = (0, 0)
        self.tabs = Tabs(episode)

    def look(self) -> Observation:
        self.seen = self.episode.observe()
        return self.seen

    def screenshot(self) -> Picture:
        seen = self.look()
        picture = fitted(seen.screenshot, self._limit)
        self.size, self.unseen = picture.size, False
        self._scale = seen.width / self.size[0], seen.height / self.size[1]
        return picture

    def zoom(self, region: list[float]) -> Picture:
        left, top = self._on_page((region[0], region[1]))
        far = min(region[2], self.size[0]), min(region[3], self.size[1])
        crop = tuple(map(round, (left, top, *self._scaled(far))))
        if crop[2] <= crop[0] or crop[3] <= crop[1]:
            raise ToolFailure("`region` must be [left, top, right, bottom], and not empty.")
        return fitted(self.look().screenshot, self._limit, crop=crop)

    def _scaled(self, point: Point) -> Point:
        return round(point[0] * self._scale[0], 1), round(point[1] * self._scale[1], 1)

    def _on_page(self, point: Point) -> Point:
        (x, y), (width, height) = point, self.size
        if not (0 <= x < width and 0 <= y < height):
            raise ToolFailure(f"({x:g}, {y:g}) is outside the {width}x{height} screenshot.")
        return self._scaled(point)

    def act(
        self, kind: str, target: Target | None = None, *, last: bool = True, **more: Any
    ) -> str:
        """`last` is false where the same call has further actions to come."""
        action = {"kind": kind, **self._said(kind, last), **more}
        if isinstance(target, str):
            action["ref"] = target
        elif target is not None:
            action["x"], action["y"] = self._on_page(target)
            self.cursor = target
        try:
            result = self.episode.act(action)
        except InputError as error:
            raise ToolFailure(str(error)) from None
        entered = more.get("key") or more.get("url") or more.get("text")
        what = (kind, entered and quote(entered), action.get("intent") and f"({action['intent']})")
        return self.report(" ".join(filter(None, what)), result)

    def _said(self, kind: str, last: bool) -> dict[str, Any]:
        """The aim belongs to the first real input, and the predicted effect to the last."""
        announced = self.announced
        said = {"intent": announced.aim}
        if kind not in _PREPARING:
            announced.aim = ""
        if last and self.closing and kind != "switch_tab":
            said["expect"] = announced.expect
        if announced.dialog and kind in ("click", "press"):
            said |= {"dialog": announced.dialog, "text": announced.dialog_text}
        return said

    def report(self, what: str, result: ActResult) -> str:
        said = str(result.but(hint=""))
        self.unseen = True
        self.log.append(f"{what}: {shorten(said, 600)}")
        self.hints += filter(None, [result.hint])
        self.tabs.refresh()
        if not result.ok:
            raise ToolFailure(said)
        return said

    def click(
        self, target: Target, button: str = "left", count: int = 1, held: Iterable[str] = ()
    ) -> str:
        return self.act("click", target, button=button, count=count, modifiers=keys.modifiers(held))

    def drag(self, path: list[Point], held: Iterable[str] = ()) -> str:
        if len(path) < 2:
            raise ToolFailure("A drag needs two points.")
        to_x, to_y = [self._on_page(point) for point in path][-1]
        modifiers = keys.modifiers(held)
        if _is_straight(path):
            said = self.act("drag", path[0], to_x=to_x, to_y=to_y, modifiers=modifiers)
            self.cursor = path[-1]
            return said
        if modifiers:
            raise ToolFailure("Keys can be held only through a straight drag.")
        self.act("mouse_down", path[0], last=False)
        for point in path[1 : -1 : len(path) // 7 + 1]:  # a long path would trip the idle guard
            self.act("hover", point, last=False)
        return self.act("mouse_up", path[-1])

    def scroll(self, at: Point | None, by: Point, held: Iterable[str] = ()) -> str:
        dx, dy = self._scaled(by)
        at = at or (self.size[0] // 2, self.size[1] // 2)
        return self.act("scroll", at, dx=dx, dy=dy, modifiers=keys.modifiers(held))

    def press(self, names: list[str], *, count: int = 1, hold: float = 0, last: bool = True) -> str:
        key = keys.chord(names)
        if key in _SHORTCUTS and not self.on_desktop:
            return self.act(_SHORTCUTS[key], last=last)
        return self.act("press", key=key, count=count, seconds=min(hold, _MAX_WAIT), last=last)

    def wait(self, seconds: float) -> str:
        return self.act("wait", seconds=min(seconds, _MAX_WAIT))

    def go(self, url: str) -> str:
        if url in ("back", "forward", "reload"):
            return self.act(url)
        return self.act("navigate", url=web_address(url))

    def switch_to(self, tab_id: str) -> None:
        if (index := self.tabs.index(tab_id)) != self.tabs.active:
            self.act("switch_tab", tab=index)

    def close(self, tab_id: str) -> str:
        index = self.tabs.closing = self.tabs.index(tab_id)
        return self.act("close_tab", tab=index)

    def element(self, ref: str) -> Element:
        if found := next((e for e in self.seen.elements if e.ref == ref), None):
            return found
        raise ToolFailure(f"There is no element {quote(ref)}. Read the page again.")

    def set_value(self, ref: str, value: object) -> str:
        element = self.element(ref)
        if (element.role in TOGGLE_ROLES) != isinstance(value, bool):
            wanted = "text" if isinstance(value, bool) else "true or false"
            raise ToolFailure(f"{element} takes {wanted}.")
        if isinstance(value, bool):
            return self.act("check", ref, checked=value)
        if not isinstance(value, str | int | float):
            raise ToolFailure("`value` must be text, a number, or true or false.")
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if element.input != "select":
            return self.act("fill", ref, text=text)
        alike = [option for option in element.options if option.casefold() == text.casefold()]
        return self.act("select", ref, text=alike[0] if len(alike) == 1 else text)

    def shows(self, text: str) -> bool:
        return plain(text) in plain(" ".join(e.name for e in self.look().elements))


def toward(direction: str, distance: float) -> Point:
    if direction not in _DIRECTIONS:
        raise ToolFailure("The direction must be up, down, left or right.")
    x, y = _DIRECTIONS[direction]
    return x * distance, y * distance


def web_address(url: str) -> str:
    """A page can talk a model into any address, so local files and scripts are out of reach."""
    url = url.strip()
    if re.match(r"https?://", url, re.I):
        return url
    if re.match(r"[\w-][\w.-]*(:\d+)?([/?#]|$)", url):
        return f"https://{url}"
    raise ToolFailure("Only whole http and https addresses can be opened.")


def _is_straight(path: list[Point]) -> bool:
    start, end = complex(*path[0]), complex(*path[-1])
    detours = (abs(complex(*p) - start) + abs(end - complex(*p)) - abs(end - start) for p in path)
    return max(detours) <= 8  # pixels
