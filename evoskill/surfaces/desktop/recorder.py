"""What a person does in the application, each input with the view that came before it.

Inputs that go to any other window are dropped as they arrive.
"""

import threading
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass
from math import dist
from time import monotonic
from typing import Any

from Xlib import XK, X
from Xlib.error import ConnectionClosedError
from Xlib.ext import record
from Xlib.protocol.rq import EventField

from evoskill.model.action import Action
from evoskill.surfaces.desktop.display import Display, View, connect
from evoskill.surfaces.desktop.inputs import BUTTONS, KEYSYMS, NOTCH
from evoskill.surfaces.protocol import SurfaceError

_BETWEEN_VIEWS, _DOUBLE_CLICK, _DRAG = 0.05, 0.4, 12
_KEYS = {XK.string_to_keysym(keysym): name for name, keysym in KEYSYMS.items()}
_HELD: dict[Any, int] = {
    "Control": X.ControlMask, "Alt": X.Mod1Mask, "Meta": X.Mod4Mask, "Shift": X.ShiftMask,
}  # fmt: skip
_UNICODE = 0x1000000


@dataclass
class Input:
    action: Action
    view: View
    at: float
    after: View | None = None
    """The view before the next input."""


class Recorder:
    def __init__(self, display: Display) -> None:
        self.muted = False
        """While evoskill itself is acting."""
        self._inputs: list[Input] = []
        self._views: deque[tuple[View, bool]] = deque(maxlen=2)
        self._lock, self._over = threading.Lock(), threading.Event()
        self._control, self._feed = connect(display.variables), connect(display.variables)
        nothing = dict.fromkeys(
            ("core_requests", "core_replies", "delivered_events", "errors"), (0, 0)
        )
        wanted = nothing | {
            "ext_requests": (0, 0, 0, 0), "ext_replies": (0, 0, 0, 0), "client_started": False,
            "client_died": False, "device_events": (X.KeyPress, X.ButtonRelease),
        }  # fmt: skip
        self._context = self._control.record_create_context(0, [record.AllClients], [wanted])
        self._control.sync()
        self._listening, self._watching = threading.Event(), threading.Event()
        self._threads = [
            threading.Thread(target=self._listen, daemon=True),
            threading.Thread(target=self._watch, args=(display,), daemon=True),
        ]
        for thread in self._threads:
            thread.start()
        if not (self._listening.wait(10) and self._watching.wait(10)):
            raise SurfaceError("the display does not let inputs be recorded")

    def close(self) -> None:
        self._over.set()
        with suppress(ConnectionClosedError):
            self._control.record_disable_context(self._context)
            self._control.sync()
            for thread in self._threads:
                thread.join(5)
            self._control.close()

    def take(self, *, all_of_them: bool) -> list[Input]:
        """The latest may yet go on, with another key or a second click."""
        with self._lock:
            done = len(self._inputs) - (not all_of_them)
            taken, self._inputs = self._inputs[:done], self._inputs[done:]
        return taken

    def _watch(self, like: Display) -> None:
        with suppress(SurfaceError), closing(Display(like.variables, like.name)) as display:
            display.session = like.session
            while not self._over.wait(_BETWEEN_VIEWS):
                view = display.view()
                self._views.append((view, display.has_focus(view.windows)))
                self._watching.set()

    def _listen(self) -> None:
        with suppress(ConnectionClosedError), closing(self._feed):
            self._feed.record_enable_context(self._context, self._receive)

    def _receive(self, reply: Any) -> None:
        self._listening.set()
        data = reply.data if reply.category == record.FromServer else b""
        while len(data) >= 32 and self._views and not self.muted:
            event, data = EventField(None).parse_binary_value(data, self._feed.display, None, None)
            view = self._views[0][0]  # the newest may show the input's effect already
            with self._lock:
                if event.type == X.KeyPress and self._views[-1][1]:
                    self._key(event, view)
                elif event.type == X.ButtonPress and view.is_ours(event.root_x, event.root_y):
                    self._button(event, view)
                elif event.type == X.ButtonRelease and event.detail == 1:
                    self._release(event)

    def _add(self, view: View, **action: Any) -> None:
        if self._inputs:
            self._inputs[-1].after = view
        self._inputs.append(Input(Action(**action), view, monotonic()))

    def _key(self, event: Any, view: View) -> None:
        held = [name for name, mask in _HELD.items() if event.state & mask]
        symbols = self._control.get_keyboard_mapping(event.detail, 1)[0]
        keysym = (held == ["Shift"] and symbols[1]) or symbols[0]
        if event.state & X.Mod5Mask and len(symbols) > 4:  # AltGr
            keysym = symbols[4] or keysym
        pad = symbols[1] if event.state & X.Mod2Mask and symbols[1] else symbols[0]  # Num Lock
        if XK.XK_KP_Multiply <= pad <= XK.XK_KP_9:
            keysym = pad - XK.XK_KP_0 + ord("0")
        character = chr(keysym % _UNICODE) if keysym < 0x100 or keysym > _UNICODE else ""
        last = self._inputs[-1] if self._inputs else None
        typed = last.action.text if last and last.action.kind == "type" else None
        if character.isprintable() and character and held in ([], ["Shift"]):
            character = character.swapcase() if event.state & X.LockMask else character
            if last and typed is not None:
                last.action = last.action.but(text=typed + character)
            else:
                self._add(view, kind="type", text=character)
        elif last and typed and keysym == XK.XK_BackSpace and not held:
            last.action = last.action.but(text=typed[:-1])
        elif name := _KEYS.get(symbols[0]) or character.strip("\0"):
            self._add(view, kind="press", key="+".join([*held, name]))

    def _button(self, event: Any, view: View) -> None:
        at, last = (
            {"x": event.root_x, "y": event.root_y},
            self._inputs[-1] if self._inputs else None,
        )
        button = next((name for name, number in BUTTONS.items() if number == event.detail), None)
        if button is None:
            if not (last and last.action.kind == "scroll"):
                self._add(view, kind="scroll", dy=NOTCH if event.detail == 5 else -NOTCH, **at)
        elif (
            last and last.action.kind == "click" and monotonic() - last.at < _DOUBLE_CLICK
            and _distance(last, event) < 5
        ):  # fmt: skip
            last.action = last.action.but(count=min(3, last.action.count + 1))
        else:
            held = [name for name, mask in _HELD.items() if event.state & mask]
            self._add(view, kind="click", button=button, modifiers=held, **at)

    def _release(self, event: Any) -> None:
        last = self._inputs[-1] if self._inputs else None
        ours = last and last.view.is_ours(event.root_x, event.root_y)
        if last and ours and last.action.kind == "click" and _distance(last, event) > _DRAG:
            last.action = last.action.but(kind="drag", to_x=event.root_x, to_y=event.root_y)


def _distance(earlier: Input, event: Any) -> float:
    return dist(earlier.action.point or (0, 0), (event.root_x, event.root_y))
