"""The time that an application has had to answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class PageClock:
    """It stands still while a write is held, as when a person is asked about it."""

    def __init__(self) -> None:
        self._lost = 0.0

    def now(self) -> float:
        return monotonic() - self._lost

    @contextmanager
    def stopped(self) -> Iterator[None]:
        reading = self.now()
        try:
            yield
        finally:
            self._lost = max(self._lost, monotonic() - reading)
