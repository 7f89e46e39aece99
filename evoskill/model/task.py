"""What a user asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from evoskill.errors import InputError
from evoskill.model.base import Data, explain
from evoskill.model.secret import Secret, texts_of
from evoskill.model.urls import desktop_app, origin_of

MAX_TEXT = 20_000
MAX_VALUES = 200
_SCHEMES = ("http", "https", "file", "about", "data")


class Expect(Data):
    """Declarative checks of the final screen. Every one that is given must hold."""

    url: str | None = None
    """Text that the address contains."""
    text: str | list[str] | None = None
    """Text that the screen shows."""
    no_text: str | list[str] | None = None
    """Text that the screen does not show."""
    fields: dict[str, str | bool] = {}
    """By label, the value of a field or the state of a checkbox."""


@dataclass(frozen=True)
class Task:
    """One thing to do. Only `text` is required."""

    text: str
    url: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    secrets: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Each is text, a function that is asked for it at each entry, or a `Secret`."""
    expect: Expect | Mapping[str, Any] | None = None
    steps: Sequence[str] = ()
    """Plain-language directions for the agent, one action each."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise InputError("a task needs text that says what to do")
        if isinstance(self.steps, str) or not all(isinstance(s, str) for s in self.steps):
            raise InputError("a task's steps are a list of sentences")
        if len(self.text) + sum(map(len, self.steps)) > MAX_TEXT:
            raise InputError(f"a task's text and steps may hold {MAX_TEXT} characters at most")
        for name in ("params", "secrets"):
            given = getattr(self, name) or {}
            if not isinstance(given, Mapping):
                raise InputError(f"a task's {name} are a mapping of names to values")
            object.__setattr__(self, name, dict(given))
        object.__setattr__(self, "steps", tuple(self.steps))
        object.__setattr__(self, "expect", self.expectation)
        _check_url(self.url)
        _check_values(self)
        object.__setattr__(self, "_texts", texts_of(self.secrets))

    @property
    def _secret_texts(self) -> dict[str, str]:
        """`texts_of` its secrets as they were given, which asks no function."""
        return dict(self.__dict__["_texts"])

    @property
    def expectation(self) -> Expect | None:
        if self.expect is None:
            return None
        try:
            expect = Expect.model_validate(self.expect)
        except ValidationError as error:
            raise InputError(f"bad expect (url, text, no_text, fields): {explain(error)}") from None
        return expect if any(expect.model_dump().values()) else None

    @property
    def values(self) -> dict[str, str]:
        """The parameters as text. The items of a list are `name.0`, `name.1` and so on."""
        flat: dict[str, str] = {}
        for name, value in self.params.items():
            if isinstance(value, list | tuple):
                flat |= {f"{name}.{i}": str(item) for i, item in enumerate(value)}
            elif value is not None:
                flat[name] = str(value)
        return flat


def _check_url(url: str | None) -> None:
    if url is None:
        return
    try:
        usable = isinstance(url, str) and bool(origin_of(url))
        usable = usable and (urlsplit(url).scheme in _SCHEMES or bool(desktop_app(url)))
    except ValueError:
        usable = False
    if not usable:
        raise InputError("a task's url is a whole address, such as https://example.com/admin/")


def _check_values(task: Task) -> None:
    for name in (*task.params, *task.secrets):
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w .-]*", name):
            raise InputError(f"{name!r} cannot name a value: use letters, digits and _")
    for name, value in task.params.items():
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, Mapping | list | tuple | set | bytes) for item in items):
            raise InputError(f"parameter {name!r} is nested: give text, a number or a flat list")
    for name, secret in task.secrets.items():
        if not (isinstance(secret, str | Secret) or callable(secret)):
            raise InputError(f"secret {name!r} must be text, or a function that returns it")
        if name in task.params:
            raise InputError(f"{name!r} is both a parameter and a secret")
    values = task.values
    if len(values) > MAX_VALUES or any(len(value) > MAX_TEXT for value in values.values()):
        raise InputError(f"a task holds {MAX_VALUES} values of {MAX_TEXT} characters at most")
