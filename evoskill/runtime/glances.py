"""Reading no more of a page than a skill's step needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from evoskill.model.screen import Screen
from evoskill.surfaces.protocol import Surface


class Glances:
    """Decides whether a look is a glance. Two screens compare only if both are, or neither."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._url, self._here, self._further = "", False, False

    @contextmanager
    def allowed(self, *, here: bool, further: bool) -> Iterator[None]:
        """Whether looks are glances meanwhile: at this address, and at those that it leads to."""
        outer = self._url, self._here, self._further
        self._url, self._here, self._further = self._surface.url, here, further
        try:
            yield
        finally:
            self._url, self._here, self._further = outer

    def widen(self) -> None:
        """Read the whole page, until it leads to another."""
        self._url, self._here = self._surface.url, False

    @property
    def active(self) -> bool:
        if self._here == self._further:
            return self._here
        return self._here if self._surface.url == self._url else self._further

    def screen(self, *, anew: bool = False) -> Screen:
        return self._surface.screen(anew=anew, glance=self.active)
