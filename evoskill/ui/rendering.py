"""Templates. Whatever is put into one is text: escaped, and with no invisible characters."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evoskill.curation import (
    display,
    requests,
    run_filter,
    run_requests,
    run_words,
    skill_requests,
    skill_words,
)
from evoskill.model import template
from evoskill.model.text import shorten
from evoskill.ui.advice import on_page

_SLOT = r"\{(\w[\w .-]*)\}"


def _as_text(value: object) -> object:
    if isinstance(value, Markup):
        return value
    return "" if value is None else "\n".join(map(display.inert, str(value).split("\n")))


def _around_slots(text: str) -> list[str]:
    """Text and the names of slots, by turns. A slot that is marked needs no quotation marks."""
    return re.split(_SLOT, re.sub(f'"{_SLOT}"', r"{\1}", text))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("evoskill.ui"), autoescape=True, finalize=_as_text,
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True,
    )  # fmt: skip
    environment.globals |= {
        "run_words": run_words, "skill_words": skill_words, "requests": requests,
        "run_requests": run_requests, "skill_requests": skill_requests, "run_filter": run_filter,
    }  # fmt: skip
    environment.filters |= {
        "colour": display.colour_of,
        "counted": display.count,
        "dollars": display.dollars,
        "duration": display.duration,
        "moment": display.moment,
        "around_slots": _around_slots,
        "figure": "{:,}".format,
        "on_page": on_page,
        "percent": display.percent,
        "sentence": lambda text: text[:1].upper() + text[1:],
        "shorten": shorten,
        "shown": template.show,
        "tally": display.tally,
    }
    return environment


def render(name: str, shown: Mapping[str, Any]) -> str:
    return _environment().get_template(name).render(shown)
