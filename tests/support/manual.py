"""The README and every page under docs/, taken apart."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]


class Snippet(NamedTuple):
    page: str
    line: int
    language: str
    code: str


@cache
def blocks(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return MarkdownIt("commonmark").enable("table").parse(text)


def inlines(page):
    return [child for block in blocks(page) for child in block.children or ()]


def snippets(*languages):
    """All of them, if no language is named."""
    return [
        Snippet(page, block.map[0] + 1, block.info, block.content)
        for page in PAGES
        for block in blocks(page)
        if block.type == "fence" and (not languages or block.info in languages)
    ]


def each_snippet(*languages):
    found = snippets(*languages)
    return pytest.mark.parametrize("snippet", found, ids=[f"{s.page}:{s.line}" for s in found])


def snippet_with(page, text):
    """The code of the page's first snippet that holds the text."""
    found = [s.code for s in snippets() if s.page == page and text in s.code]
    assert found, f"{page} has no snippet with {text!r} any more"
    return found[0]
