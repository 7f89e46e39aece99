"""What a page says after a write that it had not said before."""

import re
from collections.abc import Iterable

from evoskill.model.screen import MESSAGE_ROLES, Element, Screen
from evoskill.model.text import timeless, words

_MAX_LENGTH = 300  # characters; more is the page's content
_FEW_ROWS = 2  # so few cards are a layout, and not a list of records


def new_notices(earlier: Iterable[Screen], screen: Screen) -> list[Element]:
    """The messages and lines of prose on `screen` that none of the `earlier` ones had."""
    known = {timeless(text) for s in earlier for e in s.shown for text in (e.name, e.value)}

    def is_notice(e: Element) -> bool:
        if e.role in MESSAGE_ROLES:
            return bool(words(e.name))
        of_record = e.column or (e.row and len(screen.rows) > _FEW_ROWS)
        around = e.landmark in ("navigation", "contentinfo", "complementary")
        return e.role == "text" and not (of_record or around) and len(words(e.name)) > 1

    new = (e for e in screen.shown if len(e.name) < _MAX_LENGTH and timeless(e.name) not in known)
    return [e for e in new if is_notice(e)]


def is_sentence(text: str) -> bool:
    return re.search(r"[^\W\d][.!。！]$", text) is not None


def gone_messages(earlier: Iterable[Screen], screen: Screen) -> list[Element]:
    """The messages that came after the `earlier` screens, and had gone again by `screen`."""
    known = {timeless(e.name) for e in screen.shown}
    for before in earlier:
        known |= {timeless(text) for text in (*before.messages, *(e.name for e in before.shown))}
    gone = (text for text in screen.messages if words(text) and timeless(text) not in known)
    return [Element(role="status", name=text) for text in gone if len(text) < _MAX_LENGTH]
