"""The Surface of one application on an X display."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import monotonic, sleep
from typing import Any

import cv2
from sqlalchemy.util.concurrency import await_only, in_greenlet

from evoskill.model.action import Action
from evoskill.model.recording import Exchange
from evoskill.model.requests.reply import Reply
from evoskill.model.screen import Element, Landing, Screen
from evoskill.model.urls import origin_of
from evoskill.model.write import Write
from evoskill.surfaces.desktop.display import Display, View, Window
from evoskill.surfaces.desktop.inputs import send_input
from evoskill.surfaces.desktop.presses import Presses
from evoskill.surfaces.desktop.recorder import Recorder
from evoskill.surfaces.pixels.input import PixelInput
from evoskill.surfaces.pixels.perception import Pane, Perception, element_at
from evoskill.surfaces.protocol import (
    DialogPolicy,
    Entry,
    Ready,
    SurfaceError,
    UnreachableError,
    Watcher,
)

_TICK, _STILL, _RESTLESS = 0.05, 0.25, 3
_CURSOR = 3  # the width of a change that is only a blinking cursor


class DesktopSurface:
    """`has_failed` tells whether the application's process has ended with an error."""

    def __init__(
        self, origin: str, display: Display, timeout: float, has_failed: Callable[[], bool]
    ) -> None:
        self._display, self._timeout, self._has_failed = display, timeout, has_failed
        self.url = f"{origin}/"
        self._eye, self._presses = Perception(), Presses()
        self._hands = PixelInput(
            self._eye, self.screen, self._send, self._await_stillness, _select_all
        )
        self._recorder: Recorder | None = None
        self._before_input: View | None = None
        self._unanswered: list[Write] = []
        self._acted, self._settled, self._answers = monotonic(), False, True
        self._focused = 0

    @property
    def native(self) -> Any:
        return self

    @property
    def tabs(self) -> list[str]:
        return [self.url]

    @property
    def platform(self) -> str:
        return f"desktop, X11, {sys.platform}"

    @property
    def quiet_for(self) -> float:
        return monotonic() - self._acted

    @contextmanager
    def watch(self, watcher: Watcher, *, allowed: Sequence[str], record: bool) -> Iterator[None]:
        self._watcher = watcher
        try:
            yield
        finally:
            if self._recorder:
                self._recorder.close()

    def watch_inputs(self) -> None:
        if self._display.name and self._recorder is None:  # nobody else has a virtual display
            self._recorder = Recorder(self._display)

    # Each press of evoskill's own is vetted, and a person's cannot be. A dialog is a window.

    def vetting(self, *, paused: bool = False) -> AbstractContextManager[None]:
        return nullcontext()

    def vet_from_now(self, paths: Sequence[str] = ("*",)) -> None:
        pass

    def answering(self, policy: DialogPolicy) -> AbstractContextManager[None]:
        return nullcontext()

    @contextmanager
    def leaving_dialogs(self) -> Iterator[None]:
        yield
        self._report_inputs(all_of_them=True)

    def recording(self) -> tuple[list[Exchange], list[str]]:
        return [], []

    def reads_since(self, moment: float) -> list[tuple[str, str]]:
        return []

    def read_canvases(self) -> None:
        pass

    def screen(self, *, anew: bool = False, glance: bool = False) -> Screen:
        return self._screen_of(self._display.view())

    def _screen_of(self, view: View) -> Screen:
        windows, top = view.windows, view.top
        # What lies behind a dialog is half hidden, and can seldom be used.
        first = windows.index(top) if top and top.kind == "dialog" else 0
        panes, dialog = [], ""
        for at, window in enumerate(windows[first:], first):
            if window.kind in ("foreign", "passing"):
                continue
            if window.kind != "menu":
                dialog = (window.title or "dialog") if window.kind == "dialog" else ""
            left, upper = window.rect[:2]
            panes.append(
                Pane(
                    str(window.id), window.rect.of(view.pixels), left, upper, dialog=dialog,
                    is_menu=window.kind == "menu",
                    covered=tuple(w.rect.moved(-left, -upper) for w in windows[at + 1 :]),
                )
            )  # fmt: skip
        size = {"width": self._display.width, "height": self._display.height}
        blank = Screen(url=self.url, title=top.title if top else "", drawn=True, **size)
        return self._eye.see(blank, panes)

    def screenshot(self) -> bytes:
        return _jpeg(self._display.view())

    def picture_ahead(self) -> None:
        """Each input comes with the view before it."""

    def picture_before_input(self) -> bytes | None:
        return _jpeg(self._before_input) if self._before_input else None

    def element_at(self, screen: Screen, point: tuple[float, float]) -> Element:
        return element_at(screen.elements, point)

    def entry(self, element: Element) -> Entry | None:
        return self._eye.entry(self.screen(), element)

    def perform(self, action: Action, target: Element | None = None) -> None:
        if action.kind == "wait":
            self.pause(action.seconds)
            self._settled = False
        elif action.kind == "navigate":
            if origin_of(action.url or "") != origin_of(self.url):
                raise SurfaceError("a desktop application opens no address")
        elif action.kind not in ("read", "ask_human"):
            action, target = self._hands.aim(action, target)
            self._check_reach(action)
            self._presses.note(action, target)
            if self._may(self._presses.write_for(action, self.screen(), target)):
                self._hands.perform(action, target)

    def _may(self, write: Write | None) -> bool:
        if write is None:
            return True
        before = self.screen().state
        # Vetting may wait for a person, and meanwhile the window may change.
        if self._watcher.vet(write):
            if self.screen().state == before:
                self._unanswered.append(write)
                return True
            self._watcher.on_write(write.but(outcome="blocked"))
            raise SurfaceError(f"the window changed just before {write}, which was not made")
        self._watcher.on_write(write.but(outcome="blocked"))
        return False

    def _check_reach(self, action: Action) -> None:
        """No input may land in another program."""
        view = self._display.view()
        if view.top is None:
            raise SurfaceError("the application has no window")
        ends = [
            action.point,
            (action.to_x or 0, action.to_y or 0) if action.kind == "drag" else None,
        ]
        if not all(view.is_ours(*point) for point in ends if point):
            raise UnreachableError("that point is outside the application's windows")
        if action.point is None:
            if not self._display.has_focus(view.windows):
                self._display.focus(view.top)
            if not self._display.has_focus(view.windows):
                raise UnreachableError("the application did not take the keyboard")

    def _send(self, action: Action) -> None:
        if action.point is None:
            if action.kind not in ("type", "press"):
                raise SurfaceError(f"on a desktop, {action.kind} is not possible without a point")
            self._check_reach(action)
        if self._recorder:
            self._recorder.muted = True
        self._acted, self._settled = monotonic(), False
        send_input(self._display.variables, action)

    def landings(self, dragged: Element, point: tuple[float, float]) -> list[Landing]:
        return []

    def drop_point(self, dragged: Element, landing: Landing) -> tuple[float, float]:
        raise SurfaceError("a picture does not show where a lane or a list ends")

    def scroll_on(self, *, from_top: bool = False) -> bool:
        return self._hands.scroll_on(from_top=from_top, whole_page=False)

    def settle(self, *, briefly: bool = False, ready: Ready | None = None) -> bool:
        self._report_inputs(all_of_them=True)
        if not self._settled:
            self._await_stillness()
        if self._recorder:
            self._recorder.muted = False
        return False

    def _await_stillness(self) -> None:
        began = changed = monotonic()
        last = self._display.view()
        while monotonic() - changed < _STILL and monotonic() - began < _RESTLESS:
            self._sleep(_TICK)
            asked = monotonic()
            self._answers = last.top is None or self._display.answers(last.top, self._timeout)
            view = self._display.view()
            if _differ(last, view) or monotonic() - asked > _STILL:
                changed = monotonic()
            self._follow(view.top)
            last = view
        self._settled = True

    def _follow(self, top: Window | None) -> None:
        """Give a new window the keyboard, as a window manager would."""
        if top and top.id != self._focused and not self._display.name:
            self._display.focus(top)
            self._focused = top.id

    def await_writes(self) -> None:
        """An application that hangs or dies after a press may or may not have written."""
        if self._unanswered and not self._settled:
            self._await_stillness()
        writes, self._unanswered = self._unanswered, []
        lives = bool(writes) and self._answers and not self._has_failed()
        for write in writes:
            self._watcher.on_write(write.answered(Reply(status=200, drawn=True) if lives else None))

    def pause(self, seconds: float) -> None:
        self._sleep(seconds)
        self._report_inputs(all_of_them=False)

    def _sleep(self, seconds: float) -> None:
        if in_greenlet():  # under `arun` the caller's event loop goes on meanwhile
            await_only(asyncio.sleep(seconds))
        else:
            sleep(seconds)

    def _report_inputs(self, *, all_of_them: bool) -> None:
        for made in self._recorder.take(all_of_them=all_of_them) if self._recorder else ():
            action, screen = made.action, self._screen_of(made.view)
            target = element_at(screen.elements, action.point) if action.point else screen.focus
            if action.kind == "type":
                later = self._screen_of(made.after or self._display.view())
                target = _typed_into(screen, later)
                action = action if target else action.but(text="…")  # it may be a password
            self._hands.note(action, target)
            self._presses.note(action, target)
            self._before_input = made.view
            self._watcher.on_input(action.but(ref=target and target.ref), screen, target, None)
            self._settled = False
            if write := self._presses.write_for(action, screen, target):
                self._watcher.on_write(write.answered(Reply(status=200, drawn=True)))


def _jpeg(view: View) -> bytes:
    return cv2.imencode(".jpg", view.pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def _typed_into(before: Screen, after: Screen) -> Element | None:
    """The field that changed. After Tab, a picture may not show which has the keyboard."""
    pairs = [(e, now) for e in before.elements if e.takes_text and (now := after.element(e.ref))]
    changed = [e.but(input=now.input) for e, now in pairs if now.value and now.value != e.value]
    changed.sort(key=lambda e: (e.input != "password", not e.focused))
    return next(iter(changed), None)


def _select_all(field: Element) -> list[str]:
    """In Tk and Motif, Control+a goes to the start of the line."""
    keys = ["End", "Shift+Home"]
    return [f"Control+{key}" for key in keys] if field.input == "textarea" else keys


def _differ(a: View, b: View) -> bool:
    changes = cv2.absdiff(a.pixels, b.pixels).reshape(len(a.pixels), -1)
    return a.windows != b.windows or cv2.boundingRect(changes)[2] > 3 * _CURSOR
