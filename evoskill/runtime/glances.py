"""Reading no more of a page than a skill's step needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from evoskill.model.screen import Screen
from evoskill.surfaces.protocol import Sought, Surface


class Glances:
    """Decides whether a look is a glance. Two screens compare only if both are, or neither."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._sought: Sought = None
        self._whole_at: str | None = None
        """The address at which a glance has not been enough."""

    @contextmanager
    def seeking(self, sought: Sought) -> Iterator[None]:
        """Meanwhile, looks are glances that keep the rows with one of these texts."""
        outer = self._sought, self._whole_at
        self._sought, self._whole_at = sought, None
        try:
            yield
        finally:
            self._sought, self._whole_at = outer

    def widen(self) -> None:
        """Read the whole page, until it leads to another."""
        self._whole_at = self._surface.url

    @property
    def active(self) -> bool:
        return self._sought is not None and self._whole_at != self._surface.url

    def screen(self, *, anew: bool = False) -> Screen:
        return self._surface.screen(anew=anew, sought=self._sought if self.active else None)
