"""Waiting on a page for as long as it shows signs of work."""

from collections.abc import Callable
from time import monotonic

from evoskill.language import wording
from evoskill.model.screen import Screen
from evoskill.runtime.session import Session

# Seconds between looks: a fifth of the time waited so far, within these bounds.
_MIN_POLL, _MAX_POLL, _POLL_DIVISOR = 0.05, 0.2, 5


def is_busy(screen: Screen) -> bool:
    return screen.busy or any(wording.BUSY.search(e.name) for e in screen.shown if not e.is_control)


class Waiter:
    """One wait, which ends when the screen has been idle for long enough, or busy for too long."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.renew()

    def renew(self) -> None:
        """Start the wait again."""
        self._began = self._active = monotonic()
        self._state = ""

    def idle(self, screen: Screen) -> float:
        """Seconds since the screen changed or a request was under way."""
        state = screen.state
        if state != self._state or is_busy(screen):
            self._state, self._active = state, monotonic()
        return min(monotonic() - self._active, self._session.surface.quiet_for)

    def wait(self, screen: Screen, limit: float | None = None) -> Screen | None:
        """The screen a moment later, or None once it has been idle for `limit`, or `patience`."""
        settings = self._session.settings
        self._session.check_running()
        waited = monotonic() - self._began
        if self.idle(screen) >= (limit or settings.patience) or waited > settings.timeout:
            return None
        self._session.surface.pause(min(_MAX_POLL, max(_MIN_POLL, waited / _POLL_DIVISOR)))
        return self._session.look()

    def until(self, screen: Screen, done: Callable[[Screen], object]) -> tuple[Screen, bool]:
        """Wait for a screen that is `done`. Returns the last screen, and whether it is."""
        while not done(screen):
            if (later := self.wait(screen)) is None:
                return screen, False
            screen = later
        return screen, True
