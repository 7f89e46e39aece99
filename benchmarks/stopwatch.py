"""Time, without the benchmark's own work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


class Stopwatch:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock, self._began = clock, clock()

    @property
    def seconds(self) -> float:
        return round(self._clock() - self._began, 3)

    @contextmanager
    def paused(self) -> Iterator[None]:
        since = self._clock()
        try:
            yield
        finally:
            self._began += self._clock() - since
