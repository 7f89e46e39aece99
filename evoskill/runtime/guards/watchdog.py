"""Ending an agent that is past `max_seconds`, and does not come back by itself."""

import asyncio
import ctypes
import inspect
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any

from greenlet import getcurrent

from evoskill.surfaces import awaiting

_GRACE = 2.0  # seconds past the cap, in which an agent can notice it and return
_RETRY = 1.0  # seconds between interruptions
_TRIES = 2  # that an agent ignores before it is given up
_LOOK = 0.02  # seconds between looks for a moment at which it can be interrupted
# An exception in these could lose a write or leave a process, and they keep to the cap anyway.
_OURS = (
    "evoskill.runtime.", "evoskill.store.", "evoskill.surfaces.", "evoskill.agents.command",
    "evoskill.agents.mcp.",
)  # fmt: skip
_PLAYWRIGHT = ("playwright.",)


class Overdue(BaseException):
    """Raised in a hung agent. It is no `Exception`, which a retry loop would swallow."""


class Abandoned(BaseException):
    """Unwinds the thread of an agent whose run has been ended without it."""


class Watchdog:
    """Watches one call of an agent, from another thread.

    `stop` halts the run. `abandon`, if given, ends it while the agent's thread is still stuck.
    """

    def __init__(
        self, seconds: float, stop: Callable[[], object], abandon: Callable[[], bool] | None
    ) -> None:
        self._seconds = min(max(seconds, 0) + _GRACE, threading.TIMEOUT_MAX)
        self._stop, self._abandon = stop, abandon
        self._thread, self._greenlet = threading.get_ident(), getcurrent()
        self._loop: asyncio.AbstractEventLoop | None = None
        with suppress(RuntimeError):
            self._loop = asyncio.get_running_loop()
        self._returned, self._ending = threading.Event(), threading.Lock()
        self._entry: FrameType | None = None
        self._by_signal = self._abandoned = self._was_thrown = False
        self.fired = False
        self.may_act = False
        """The agent, or a call that it made to Playwright, may still act on the page."""

    def call(self, agent: Callable[[], object]) -> object:
        """What the agent returns, or None if it was ended."""
        try:
            with self._watching():
                self._entry = inspect.currentframe()
                return agent()
        except Overdue as overdue:
            self._note(overdue)
            return None

    def wait(self, outcome: object) -> None:
        """Await what an asynchronous agent has returned."""
        if inspect.isawaitable(outcome):
            with self._watching():
                racing: Any = self._race(outcome)
                awaiting.resolve(racing)

    async def _race(self, outcome: Awaitable[object]) -> None:
        async def agent() -> None:
            self._entry = inspect.currentframe()
            try:
                await outcome
            except (Overdue, asyncio.CancelledError) as ended:
                if not self.fired:
                    raise
                self._note(ended)

        task = asyncio.ensure_future(agent())
        try:
            await asyncio.wait([task], timeout=self._seconds)
            if not task.done():
                self._fire()
        finally:
            if task.cancel():
                await asyncio.wait([task], timeout=_RETRY if self.fired else self._seconds)
        if task.done():
            task.result()
        else:
            self.may_act = True

    @contextmanager
    def _watching(self) -> Iterator[None]:
        self._returned = returned = threading.Event()
        with self._handling_signal():
            name = "evoskill-watchdog"
            threading.Thread(target=self._watch, args=[returned], name=name, daemon=True).start()
            try:
                yield
            finally:
                with self._ending:
                    returned.set()
                    self._entry = None
                if self._abandoned:
                    raise Abandoned

    @contextmanager
    def _handling_signal(self) -> Iterator[None]:
        """Only a signal wakes a thread from a sleep or a read, and only the main one."""
        self._by_signal = (
            sys.platform != "win32"
            and threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGURG) == signal.SIG_DFL
        )
        if not self._by_signal:
            yield
            return
        signal.signal(signal.SIGURG, self._on_signal)
        try:
            yield
        finally:
            signal.signal(signal.SIGURG, signal.SIG_DFL)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self.fired and self._is_agents(frame, _OURS + _PLAYWRIGHT):
            raise Overdue

    def _watch(self, returned: threading.Event) -> None:
        pause, tries = self._seconds, 0
        while not returned.wait(pause):
            with self._ending:
                if returned.is_set():
                    return
                self._fire()
                if tries >= _TRIES and self._abandon and self._abandon():
                    self._abandoned = True
                    return
                interrupted = self._interrupt()
            tries, pause = tries + interrupted, _RETRY if interrupted else _LOOK

    def _fire(self) -> None:
        self.fired = True
        self._stop()

    def _interrupt(self) -> bool:
        """False if this is no moment for it."""
        if self._was_thrown:
            self._was_thrown = False
            return True
        if self._is_agents(sys._current_frames().get(self._thread), _OURS + _PLAYWRIGHT):
            if self._by_signal:
                signal.pthread_kill(self._thread, signal.SIGURG)
            else:  # raised at the thread's next line of Python, so also when it wakes
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._thread), ctypes.py_object(Overdue)
                )
            return True
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._throw)
        return False

    def _throw(self) -> None:
        """Reaches a synchronous agent that waits for Playwright, whose loop runs meanwhile."""
        if not self._was_thrown and self._is_agents(self._greenlet.gr_frame, _OURS):
            self._was_thrown = self.may_act = True
            self._greenlet.throw(Overdue)

    def _is_agents(self, frame: FrameType | None, spared: tuple[str, ...]) -> bool:
        """Whether the stack leads down to the agent's call through none of the `spared` modules."""
        for each, _ in walk_stack(frame) if frame else ():
            if each is self._entry:
                return each is not frame
            if _is_in(each, spared):
                return False
        return False

    def _note(self, ended: BaseException) -> None:
        self.may_act |= any(_is_in(frame, _PLAYWRIGHT) for frame, _ in walk_tb(ended.__traceback__))


def _is_in(frame: FrameType, modules: tuple[str, ...]) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(modules)
