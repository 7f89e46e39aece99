"""A browser's page where its DOM does not tell enough: on a canvas, or with the DOM turned off.

Writes are still seen, held and judged on the network.
"""

import logging
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from time import monotonic
from typing import TYPE_CHECKING, Any

from playwright.sync_api import Error, Page

from evoskill.errors import MissingExtraError
from evoskill.model.action import Action
from evoskill.model.screen import CANVAS, Element, Screen
from evoskill.model.urls import origin_of, path_of
from evoskill.settings import Settings
from evoskill.surfaces.browser.surface import BrowserSurface, _translated
from evoskill.surfaces.protocol import Entry, Ready, Surface

if TYPE_CHECKING:
    from evoskill.surfaces.pixels.input import PixelInput

log = logging.getLogger("evoskill")
_RESTLESS = 1.5
_FRESH = 1  # a picture this young, with no input and no pause since, is not taken again
_STILL = 0.06
_LEAVING = 3
_GLIMPSE: dict[str, Any] = {"type": "jpeg", "quality": 30, "scale": "css", "caret": "hide"}
_FEW_CONTROLS = 5


def page_surface(page: Page, settings: Settings) -> Surface:
    if settings.dom:
        return CanvasPage(page, settings.timeout)
    _require_pixels()
    return DrawnPage(page, settings.timeout)


def _require_pixels() -> None:
    from evoskill.providers.ocr import model_file

    model_file()


@lru_cache(maxsize=1)
def _decoded(png: bytes) -> Any:
    import cv2
    import numpy as np

    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


@cache
def _can_read_canvases() -> bool:
    try:
        _require_pixels()
    except MissingExtraError as error:
        log.warning("A canvas cannot be read. %s", error)
        return False
    return True


def _is_drawn(element: Element | None) -> bool:
    return element is not None and element.ref.startswith("px-")


class _Seeing(BrowserSurface):
    _shot = (0.0, b"")

    @cached_property
    def _hands(self) -> "PixelInput":
        from evoskill.surfaces.pixels.input import PixelInput
        from evoskill.surfaces.pixels.perception import Perception

        def settle() -> None:
            self._settle(_STILL)

        return PixelInput(
            Perception(), self.screen, self._send, settle, lambda _: ["ControlOrMeta+a"]
        )

    def _send(self, action: Action) -> None:
        self._shot = (0, b"")
        super().perform(action)

    def _pixels(self, *, anew: bool) -> Any:
        if anew or monotonic() - self._shot[0] > _FRESH:
            png = self._shoot(type="png")
            self._shot = (monotonic(), png)
        return _decoded(self._shot[1])

    def _shoot(self, **how: Any) -> bytes:
        """A picture that is asked for as the page leaves never comes."""
        with suppress(Error):
            return self._tabs.active.screenshot(timeout=_LEAVING * 1000, **how)
        self._await_page()
        with _translated():
            return self._tabs.active.screenshot(timeout=self._timeout * 1000, **how)

    def _await_stillness(self) -> None:
        began, last = monotonic(), self._shoot(**_GLIMPSE)
        while True:
            self.pause(_STILL)
            if last == (last := self._shoot(**_GLIMPSE)) or monotonic() - began > _RESTLESS:
                return

    def pause(self, seconds: float) -> None:
        self._shot = (0, b"")
        super().pause(seconds)

    @property
    def _place(self) -> str:
        return origin_of(self.url) + path_of(self.url)

    def entry(self, element: Element) -> Entry | None:
        if _is_drawn(element):
            return self._hands.eye.entry(self.screen(), element)
        return super().entry(element)


class CanvasPage(_Seeing):
    """The DOM, until a canvas matters: it is pointed at, a skill needs it, or it is the page."""

    _reads = False
    _judged: Screen | None = None

    def read_canvases(self) -> None:
        self._reads = _can_read_canvases()

    def screen(self, *, anew: bool = False, glance: bool = False) -> Screen:
        screen = super().screen(anew=anew, glance=glance and not self._reads)
        if not self._reads and screen is not self._judged:
            self._judged = screen
            area = sum(e.box.width * e.box.height for e in _canvases(screen))
            if area > screen.width * screen.height / 4 and _has_little_else(screen):
                self.read_canvases()
        return self._with_canvases(screen, anew) if self._reads else screen

    def _with_canvases(self, screen: Screen, anew: bool) -> Screen:
        if not (canvases := _canvases(screen)):
            return screen
        from evoskill.surfaces.pixels.perception import Pane
        from evoskill.surfaces.pixels.shapes import Rect

        pixels = self._pixels(anew=anew)
        scale = pixels.shape[1] / screen.width

        def rect(e: Element) -> Rect:
            x, y, width, height = e.box
            return Rect(*(max(0, round(n * scale)) for n in (x, y, x + width, y + height)))

        # What lies over a canvas has been described by the DOM already.
        over = [rect(e) for e in screen.shown if (e.name or e.input) and e.role != "canvas"]
        panes = [
            Pane(
                f"{self._place} {n}", area.of(pixels), area.left, area.top, scale, frame=CANVAS,
                covered=tuple(r.moved(-area.left, -area.top) for r in over if area.holds(r)),
            )
            for n, area in enumerate(dict.fromkeys(map(rect, canvases)))
            if min(area.of(pixels).shape[:2]) > 16
        ]  # fmt: skip
        return self._hands.eye.see(screen, panes)

    def element_at(self, screen: Screen, point: tuple[float, float]) -> Element:
        element = super().element_at(screen, point)
        if element.role != "canvas":
            return element
        if not self._reads:
            self.read_canvases()
            if not self._reads:
                return element
            seen = self.screen()
            screen.elements.extend(filter(_is_drawn, seen.elements))
            screen.rows.update(seen.rows)
            super().screen(anew=True)  # the look that was added to must not serve again
        from evoskill.surfaces.pixels.perception import element_at

        drawn = element_at(list(filter(_is_drawn, screen.elements)), point)
        return element if drawn.role == "blank" else drawn

    def perform(self, action: Action, target: Element | None = None) -> None:
        if _is_drawn(target):
            self._hands.perform(*self._hands.aim(action, target))
            return
        if self._reads:
            self._hands.note(action, target)
        self._shot = (0, b"")
        super().perform(action, target)

    def _settle(self, still: float, ready: Ready | None = None) -> bool:
        if not self._reads:
            return super()._settle(still, ready)
        super()._settle(still)
        if _canvases(super().screen()):
            self._await_stillness()
        return False


class DrawnPage(_Seeing):
    """Pixels alone, and the address."""

    def read_canvases(self) -> None:
        pass

    def screen(self, *, anew: bool = False, glance: bool = False) -> Screen:
        from evoskill.surfaces.pixels.perception import Pane

        self._await_page()
        page, url, pixels = self._tabs.active, self.url, self._pixels(anew=anew)
        blank = Screen(url=url, tab=self._tabs.index(page), drawn=True, **self._size())
        pane = Pane(self._place, pixels, scale=pixels.shape[1] / blank.width)
        return self._hands.eye.see(blank, [pane])

    def screenshot(self) -> bytes:
        """The very picture that the latest screen was made from."""
        import cv2

        size = self._size()
        pixels = cv2.resize(
            self._pixels(anew=False), (size["width"], size["height"]), interpolation=cv2.INTER_AREA
        )
        return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()

    def _size(self) -> Any:
        page = self._tabs.active
        with _translated():  # a window of the user's own has no fixed size
            return page.viewport_size or page.evaluate("({width: innerWidth, height: innerHeight})")

    def element_at(self, screen: Screen, point: tuple[float, float]) -> Element:
        from evoskill.surfaces.pixels.perception import element_at

        return element_at(screen.elements, point)

    def perform(self, action: Action, target: Element | None = None) -> None:
        self._hands.perform(*self._hands.aim(action, target))

    def scroll_on(self, *, from_top: bool = False) -> bool:
        return self._hands.scroll_on(from_top=from_top, whole_page=True)

    def _settle(self, still: float, ready: Ready | None = None) -> bool:
        began = monotonic()
        if self._shot[0] > self._acted and began - self._shot[0] < _FRESH and self._calm:
            return False
        self.pause(_STILL)
        while monotonic() - began < self._timeout:
            self._await_page()
            self._wait(self._fetching, self._timeout)
            self._await_stillness()
            if self._calm:
                break
        return False

    @property
    def _calm(self) -> bool:
        return not (self._network.navigating or self._fetching())


def _has_little_else(screen: Screen) -> bool:
    """Behind a form, a canvas is an ornament."""
    controls = screen.controls
    return len(controls) <= _FEW_CONTROLS and not any(e.takes_text for e in controls)


def _canvases(screen: Screen) -> list[Element]:
    return [e for e in screen.elements if e.role == "canvas" and not e.hidden and e.box.height > 30]
