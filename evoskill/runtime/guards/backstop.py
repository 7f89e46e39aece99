"""Ending a run from outside, when its thread is stuck wherever no watchdog can reach it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, Self, TypeVar

from evoskill.errors import BrowserError
from evoskill.model.trajectory import Run
from evoskill.runtime.guards.watchdog import Abandoned
from evoskill.settings import Settings

T = TypeVar("T")
_TIMEOUTS = 4  # that a run past its cap may still wait out, as for its last writes
_MIN_MARGIN = 60.0  # seconds
_LOOK = 1.0  # seconds between looks at the clock


def _never_began() -> Run:
    raise BrowserError("the browser stopped answering before the run began")


class Backstop:
    """While entered, abandons a run that is long past `max_seconds`.

    `take_browser` kills the browser and calls what it is given, or else returns False.
    """

    def __init__(
        self, settings: Settings, take_browser: Callable[[Callable[[], Run]], bool]
    ) -> None:
        self._margin = max(_TIMEOUTS * settings.timeout, _MIN_MARGIN)
        self._due = monotonic() + settings.max_seconds + self._margin
        self._take_browser = take_browser
        self._lock, self._left = threading.RLock(), threading.Event()
        self._hooks_at_work = 0
        self._abandoned = False
        self.end: Callable[[], Run] = _never_began
        """Closes the run from another thread."""

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, name="evoskill-backstop", daemon=True).start()
        return self

    def __exit__(self, *raised: object) -> None:
        with self._lock:  # or it could take the browser of the next run
            self._left.set()

    def abandon(self) -> bool:
        """End the run now. False if its browser cannot be taken from it."""
        with self._lock:
            if not (self._abandoned or self._left.is_set()):
                self._abandoned = self._take_browser(self.end)
            return self._abandoned

    @contextmanager
    def held(self) -> Iterator[None]:
        """The run stays its own thread's meanwhile. Raises Abandoned if it no longer is."""
        with self._lock:
            if self._abandoned:
                raise Abandoned
            yield

    def sparing(self, hook: Callable[..., T]) -> Callable[..., T]:
        """`hook`, which may take as long as it likes."""

        def call(*arguments: Any) -> T:
            with self.held():
                self._hooks_at_work += 1
            try:
                return hook(*arguments)
            finally:
                with self._lock:
                    self._hooks_at_work -= 1
                    self._due = max(self._due, monotonic() + self._margin)

        return call

    def _watch(self) -> None:
        while not self._left.wait(_LOOK):
            with self._lock:
                if not self._hooks_at_work and monotonic() >= self._due and self.abandon():
                    return
