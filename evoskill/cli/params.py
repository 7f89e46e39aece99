"""A task's parameters and secrets, from the command line."""

import os
import re
from collections.abc import Callable, Iterable
from getpass import getpass

from evoskill.cli.io.prompts import on_terminal
from evoskill.errors import InputError
from evoskill.model.secret import GivenSecret, Secret, Source
from evoskill.providers.secret_sources import Command, Totp


def parse_params(
    pairs: Iterable[str] | None, option: str = "--param"
) -> dict[str, str | list[str]]:
    """A name that is given more than once makes a list."""
    found: dict[str, list[str]] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise InputError(f"{option} takes NAME=VALUE, such as {option} city=Oslo")
        found.setdefault(name.strip(), []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def read_secrets(names: Iterable[str] | None) -> dict[str, GivenSecret]:
    return {name: _read_secret(name) for name in dict.fromkeys(names or ())}


def _read_secret(name: str) -> GivenSecret:
    if not re.fullmatch(r"\w+", name):  # not echoed: it may be the secret itself
        raise InputError(
            "--secret takes only a name, since other users can read a command line: "
            "put the value in EVOSKILL_SECRET_<NAME>, or type it when asked"
        )
    variable = f"EVOSKILL_SECRET_{name.upper()}"
    source, origins = _source(name, variable), os.environ.get(f"{variable}_ORIGINS", "")
    try:
        return Secret(source, origins.replace(",", " ").split()) if origins.strip() else source
    except InputError as error:
        raise InputError(f"{variable}_ORIGINS: {error}") from None


def _source(name: str, variable: str) -> Source:
    kinds: dict[str, Callable[[str], Source]] = {
        variable: str, f"{variable}_TOTP": Totp, f"{variable}_COMMAND": Command,
    }  # fmt: skip
    given = [key for key in kinds if os.environ.get(key)]
    if len(given) > 1:
        raise InputError(f"both {given[0]} and {given[1]} are set: keep one")
    for key in given:
        try:
            return kinds[key](os.environ[key])
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    value = os.environ.get(name)
    if not value and on_terminal():
        value = getpass(f"Value of the secret {name}: ")
    if not value:
        raise InputError(
            f"the secret {name} has no value: set {variable}, or the same with _TOTP or _COMMAND"
        )
    return value
