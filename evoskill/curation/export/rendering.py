"""The templates of exported files."""

import re
from importlib.resources import files
from typing import Any


def source(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text(encoding="utf-8")


def render(name: str, /, **values: Any) -> str:
    from jinja2 import StrictUndefined, Template

    options: dict[str, Any] = {"trim_blocks": True, "keep_trailing_newline": True}
    text: str = Template(source(name), undefined=StrictUndefined, **options).render(values)
    return text


def markdown_line(text: str) -> str:
    """Text from a page starts no tag, link, image or code."""
    return re.sub(r"[\\`]|\](?=[(\[:])", r"\\\g<0>", one_line(text)).replace("<", "&lt;")


def one_line(text: str) -> str:
    """Text from a page cannot end a comment or start a heading."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
