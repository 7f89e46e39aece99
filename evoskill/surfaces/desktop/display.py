"""An X display: the windows of one application, and their pixels."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import monotonic, sleep
from typing import Any

import cv2
import mss
import numpy as np
import Xlib.display
import Xlib.threaded
from Xlib import X
from Xlib.error import ConnectionClosedError, DisplayError, XError
from Xlib.protocol.event import ClientMessage

from evoskill.errors import EvoskillError
from evoskill.surfaces.pixels.shapes import Pixels, Rect
from evoskill.surfaces.protocol import SurfaceError

_CONNECTING = threading.Lock()


@dataclass(frozen=True)
class Window:
    id: int
    rect: Rect
    title: str = ""
    kind: str = "foreign"
    """"main", "dialog", "menu", "passing" (a tooltip or a splash), or another program's."""


@dataclass(frozen=True)
class View:
    """The display at one moment. All but the application is blacked out."""

    windows: list[Window]
    """From the bottom up."""
    pixels: Pixels

    @property
    def top(self) -> Window | None:
        return next((w for w in reversed(self.windows) if w.kind in ("main", "dialog")), None)

    def is_ours(self, x: float, y: float) -> bool:
        spot = Rect(int(x), int(y), int(x), int(y))
        there = [window for window in self.windows if window.rect.holds(spot)]
        return bool(there) and there[-1].kind != "foreign"


@contextmanager
def _reaching(variables: Mapping[str, str]) -> Iterator[None]:
    """Both X libraries take the display's key from the environment, and only from there."""
    with _CONNECTING:
        before = os.environ.get("XAUTHORITY")
        if "XAUTHORITY" in variables:
            os.environ["XAUTHORITY"] = variables["XAUTHORITY"]
        try:
            yield
        except (DisplayError, OSError, mss.ScreenShotError) as error:
            raise EvoskillError(
                f"the display {variables['DISPLAY']} cannot be used: {error}"
            ) from None
        finally:
            if before is None:
                os.environ.pop("XAUTHORITY", None)
            else:
                os.environ["XAUTHORITY"] = before


def connect(variables: Mapping[str, str]) -> Any:
    with _reaching(variables):
        link = Xlib.display.Display(variables["DISPLAY"])
    link.set_error_handler(lambda *_: None)  # a window may close at any moment
    return link


class Display:
    """`name` is the application's window class. Without one, all windows are the application's."""

    def __init__(self, variables: Mapping[str, str], name: str = "") -> None:
        self.variables, self.name = variables, name
        self.session: int | None = None
        """Of the process that was started, whose windows count whatever their class."""
        self._link = connect(variables)
        with _reaching(variables):
            self._camera = mss.MSS(display=variables["DISPLAY"])
        self._root = self._link.screen().root
        size = self._root.get_geometry()
        self.width, self.height = size.width, size.height
        self._atom = self._link.get_atom

    def close(self) -> None:
        for close in (self._camera.close, self._link.close):
            with suppress(ConnectionClosedError, OSError, mss.ScreenShotError):
                close()

    def view(self) -> View:
        windows = self.windows()
        try:
            shot = self._camera.grab((0, 0, self.width, self.height))
        except mss.ScreenShotError as error:
            raise SurfaceError(f"the display cannot be pictured: {error}") from None
        whole: Any = cv2.cvtColor(np.asarray(shot), cv2.COLOR_BGRA2BGR)
        pixels = np.zeros_like(whole)
        for window in windows:
            window.rect.of(pixels)[:] = 0 if window.kind == "foreign" else window.rect.of(whole)
        return View(windows, pixels)

    def windows(self) -> list[Window]:
        found: list[tuple[Window, bool]] = []
        try:
            for frame in self._root.query_tree().children:
                with suppress(XError):
                    found += self._described(frame)
        except ConnectionClosedError:
            raise SurfaceError("the display has closed") from None
        # A menu has no class, but comes over the same connection as the window that it is for.
        mask = ~self._link.display.info.resource_id_mask
        clients = {window.id & mask for window, named in found if named}
        return [w if w.id & mask in clients else Window(w.id, w.rect) for w, _ in found]

    def _described(self, frame: Any) -> list[tuple[Window, bool]]:
        state = frame.get_attributes()
        if state.map_state != X.IsViewable or state.win_class == X.InputOnly:
            return []
        window = self._client_of(frame) or frame
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        right, bottom = corner.x + size.width, corner.y + size.height
        rect = Rect(
            max(0, corner.x), max(0, corner.y), min(self.width, right), min(self.height, bottom)
        )
        if min(rect.width, rect.height) < 8:
            return []
        types = self._values(window, "_NET_WM_WINDOW_TYPE")

        def is_a(*names: str) -> bool:
            return any(self._atom(f"_NET_WM_WINDOW_TYPE_{name}") in types for name in names)

        if is_a("TOOLTIP", "SPLASH"):
            kind = "passing"
        elif state.override_redirect:
            kind = "menu"
        else:
            asks = is_a("DIALOG") or self._values(window, "WM_TRANSIENT_FOR")
            kind = "dialog" if asks and not is_a("UTILITY", "TOOLBAR") else "main"
        title = bytes(self._values(window, "_NET_WM_NAME") or self._values(window, "WM_NAME"))
        described = Window(window.id, rect, title.decode(errors="replace"), kind)
        return [(described, self._is_named(window))]

    def _client_of(self, frame: Any, depth: int = 2) -> Any:
        """A window manager puts the application's window inside a frame of its own."""
        if self._values(frame, "WM_STATE") or not self.name:
            return frame
        inner = (self._client_of(w, depth - 1) for w in frame.query_tree().children if depth)
        return next((window for window in inner if window), None)

    def _is_named(self, window: Any) -> bool:
        classes = bytes(self._values(window, "WM_CLASS")).decode(errors="replace").lower()
        if not self.name or self.name in classes.split("\0"):
            return True
        with suppress(OSError):
            return any(
                os.getsid(pid) == self.session for pid in self._values(window, "_NET_WM_PID")
            )
        return False

    def _values(self, window: Any, name: str) -> Any:
        found = window.get_property(self._atom(name), X.AnyPropertyType, 0, 256)
        return found.value if found else ()

    def has_focus(self, windows: list[Window]) -> bool:
        mask, focus = ~self._link.display.info.resource_id_mask, self._link.get_input_focus().focus
        ours = {window.id & mask for window in windows if window.kind != "foreign"}
        return not isinstance(focus, int) and focus.id & mask in ours

    def focus(self, window: Window, *, lift: bool = False) -> None:
        """A virtual display has no window manager to do this."""
        own = self._link.create_resource_object("window", window.id)
        if lift:
            self._tell(self._root, own, "_NET_ACTIVE_WINDOW", [2], X.SubstructureRedirectMask)
            own.raise_window()
        own.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
        self._link.sync()

    def move(self, window: Window, left: int, top: int) -> None:
        self._link.create_resource_object("window", window.id).configure(x=left, y=top)
        self._link.sync()

    def answers(self, window: Window, seconds: float) -> bool:
        """Whether the application has dealt with all that it was sent, or closed that window."""
        own, ping = (
            self._link.create_resource_object("window", window.id),
            self._atom("_NET_WM_PING"),
        )
        deadline, stamp = monotonic() + seconds, int(monotonic() * 1000) % 2**31
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)
        with suppress(XError):
            if ping in self._values(own, "WM_PROTOCOLS"):
                self._tell(own, own, "WM_PROTOCOLS", [ping, stamp, window.id], 0)
                while own.get_attributes().map_state == X.IsViewable:
                    events = [self._link.next_event() for _ in range(self._link.pending_events())]
                    if any(e.type == X.ClientMessage and e.data[1][1] == stamp for e in events):
                        break
                    if monotonic() > deadline:
                        return False
                    sleep(0.01)
        return True

    def _tell(self, to: Any, about: Any, kind: str, data: list[int], mask: int) -> None:
        five = (32, [*data, 0, 0, 0, 0][:5])
        to.send_event(ClientMessage(window=about, client_type=self._atom(kind), data=five), mask)
