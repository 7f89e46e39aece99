"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeVar

T = TypeVar("T")


class Page(NamedTuple):
    number: int
    size: int
    total: int

    @classmethod
    def of(cls, total: int, wanted: int, size: int = 30) -> Self:
        """A list may have shrunk since the link was made: past its end is its last page."""
        return cls(max(1, min(wanted, -(-total // size))), size, total)

    @property
    def skip(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.total, self.skip + self.size)

    def cut(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.skip : self.end]
