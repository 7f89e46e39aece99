"""Reading a field off the screen."""

import re
from collections.abc import Sequence

from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.looks import UNREAD
from evoskill.model.screen import Element
from evoskill.model.text import quote
from evoskill.runtime.errors import SkillStopped

OUTPUT = "output"
"""The slot for the value in a step's `value`, where the element says more than that."""


def read(element: Element, around: str, pattern: str | None, choices: Sequence[str]) -> str:
    """The element's text, if it is valid."""
    text = element.value if element.input else element.name
    if text.endswith(UNREAD):
        raise SkillStopped(
            "a value to read", f"{element} cannot be read for sure", blames_skill=False
        )
    if around:
        text = (template.extract(around, text) or {}).get(OUTPUT, "")
    if not text:
        raise SkillStopped("a value to read", f"{element} gives none")
    if choices and text not in choices:
        raise SkillStopped(f"one of {', '.join(map(quote, choices))}", f"read {quote(text)}")
    try:
        if pattern and not re.fullmatch(pattern, text):
            raise SkillStopped(f"a value like {pattern}", f"read {quote(text)}")
    except re.error as error:
        raise InputError(f"{pattern!r} is no regular expression: {error}") from None
    return text
