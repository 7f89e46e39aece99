"""Prompts are template files, in a `prompts` folder of the package that uses them."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(package: str, name: str, /, **values: Any) -> str:
    return _environment(package).get_template(name).render(values).strip()


@cache
def _environment(package: str) -> Environment:
    loader = PackageLoader(package, "prompts")
    return Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True)
