"""A secret as a user gives it: text, or a function that is asked for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from evoskill.errors import InputError
from evoskill.model.redaction import marker
from evoskill.model.urls import is_application, origin_of

Source = str | Callable[[], object]


@dataclass(frozen=True)
class Secret:
    """A secret that may be typed only on `origins`, such as those of a single sign-on."""

    value: Source = field(repr=False)
    origins: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.value, str) or callable(self.value)):
            raise InputError("a secret is text, or a function that returns it")
        given = [self.origins] if isinstance(self.origins, str) else list(self.origins)
        if not all(isinstance(origin, str) and is_application(origin) for origin in given):
            raise InputError("a secret's origins are whole addresses, such as https://example.com")
        object.__setattr__(self, "origins", tuple(map(origin_of, given)))


GivenSecret = Source | Secret
Secrets = Mapping[str, GivenSecret]


def as_secret(given: GivenSecret) -> Secret:
    return given if isinstance(given, Secret) else Secret(given)


def texts_of(secrets: Secrets) -> dict[str, str]:
    """By name, the text of each. A marker stands for one that has yet to be asked for."""
    sources = {name: as_secret(given).value for name, given in secrets.items()}
    return {name: s if isinstance(s, str) else marker(name) for name, s in sources.items()}
