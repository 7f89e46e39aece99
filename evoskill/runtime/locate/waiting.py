"""Waiting on a page for as long as it shows signs of work."""

from collections.abc import Callable
from time import monotonic

from evoskill.model import wording
from evoskill.model.screen import Screen
from evoskill.runtime.session import Session

POLL = 0.05


def is_busy(screen: Screen) -> bool:
    return screen.busy or any(wording.BUSY.search(e.name) for e in screen.shown if not e.is_control)


class Waiter:
    """Runs out when the screen has been idle for long enough, or busy for too long."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.renew()

    def renew(self) -> None:
        self._began = self._active = monotonic()
        self._state = ""

    def idle(self, screen: Screen) -> float:
        state = screen.state
        if state != self._state or is_busy(screen):
            self._state, self._active = state, monotonic()
        return min(monotonic() - self._active, self._session.surface.quiet_for)

    def wait(self, screen: Screen, limit: float | None = None) -> Screen | None:
        """The screen a moment later, or None once it is no use waiting."""
        settings = self._session.settings
        self._session.check_running()
        waited = monotonic() - self._began
        if self.idle(screen) >= (limit or settings.patience) or waited > settings.timeout:
            return None
        self._session.surface.pause(min(POLL * 4, max(POLL, waited / 5)))
        return self._session.look()

    def until(self, screen: Screen, done: Callable[[Screen], object]) -> tuple[Screen, bool]:
        while not done(screen):
            if (later := self.wait(screen)) is None:
                return screen, False
            screen = later
        return screen, True
