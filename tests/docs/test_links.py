import re
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.manual import PAGES, ROOT, blocks, inlines


def links(page):
    for token in (*blocks(page), *inlines(page)):
        if token.type in ("link_open", "image"):
            yield token.attrs.get("href") or token.attrs["src"]
        elif token.type in ("html_block", "html_inline"):
            yield from re.findall(r'\b(?:href|src|srcset)="([^"]+)"', token.content)


def anchors(page):
    """As GitHub makes them."""
    seen = Counter()
    for opening, heading in pairwise(blocks(page)):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def targets(page):
    for link in map(urlsplit, links(page)):
        if not link.scheme:
            file = (ROOT / page).parent / unquote(link.path) if link.path else ROOT / page
            yield file.resolve(), unquote(link.fragment)


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in targets(page):
        assert file.exists() and file.is_relative_to(ROOT), f"there is no {file}"
        if anchor and file.suffix == ".md":
            assert anchor in anchors(file.relative_to(ROOT)), f"{file.name} has no #{anchor}"


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in targets(page) if file != ROOT / page}
    assert [page for page in PAGES[1:] if ROOT / page not in linked] == []
