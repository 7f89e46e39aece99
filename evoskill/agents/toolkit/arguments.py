"""A model's tool arguments, which nothing has validated."""

import json
from collections.abc import Mapping
from math import isfinite
from typing import Any

Point = tuple[float, float]


class ToolFailure(Exception):
    """A call did not do what it asked. The model is told why, and the rest of its batch halts."""


class Arguments:
    def __init__(self, given: object) -> None:
        if isinstance(given, str):
            try:
                given = json.loads(given or "{}")
            except ValueError:
                raise ToolFailure("The arguments are not valid JSON.") from None
        if not isinstance(given, Mapping):
            raise ToolFailure("The arguments must be an object.")
        self.raw: Mapping[str, Any] = given

    def __contains__(self, name: str) -> bool:
        return self.raw.get(name) is not None

    def _get(self, name: str, default: Any, fits: bool, wanted: str) -> Any:
        if name not in self and default is not None:
            return default
        if not fits:
            raise ToolFailure(f"`{name}` must be {wanted}.")
        return self.raw[name]

    def text(self, name: str, default: str | None = None) -> str:
        return str(self._get(name, default, isinstance(self.raw.get(name), str), "text"))

    def number(self, name: str, default: float | None = None) -> float:
        return float(self._get(name, default, _is_number(self.raw.get(name)), "a number"))

    def flag(self, name: str) -> bool:
        return bool(self._get(name, None, isinstance(self.raw.get(name), bool), "true or false"))

    def items(self, name: str, default: list[Any] | None = None) -> list[Any]:
        return list(self._get(name, default, isinstance(self.raw.get(name), list), "a list"))

    def numbers(self, name: str, count: int) -> list[float]:
        given = self.raw.get(name)
        fits = isinstance(given, list) and len(given) == count and all(map(_is_number, given))
        return list(self._get(name, None, fits, f"a list of {count} numbers"))

    def inner(self, name: str) -> "Arguments":
        return Arguments(self._get(name, None, isinstance(self.raw.get(name), dict), "an object"))

    @property
    def point(self) -> Point:
        return self.number("x"), self.number("y")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and isfinite(value)
