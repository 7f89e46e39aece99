"""What the page that follows a write says of it, where the reply itself says nothing."""

from collections.abc import Iterable

from evoskill.model.requests.result import sounds_wrong
from evoskill.model.screen import Element, Screen
from evoskill.model.text import timeless
from evoskill.model.write import Write


def new_errors(before: Screen, after: Screen, values: Iterable[str]) -> list[str]:
    """The errors that have appeared. A value with the word "error" in it makes none."""
    known, values = {timeless(text) for text in before.errors}, list(values)
    said = [
        e.name
        for e in after.shown
        if e.is_error and timeless(e.name) not in known
        if e.role == "error" or sounds_wrong(e.name, values)
    ]
    return said + [e.complaint for e in after.shown if e.complaint and e.complaint not in known]


def form_came_back(before: Screen, after: Screen, *, may_be_blank: bool = False) -> bool:
    """Whether the server has drawn the form anew. A blank one may be for the next record."""
    fields = [e for e in before.controls if e.input and e.title]
    filled = {(e.title, e.value) for e in fields if e.value and e.takes_text}
    again = [e for e in after.controls if e.input and not before.element(e.ref)]
    if _other_tab_came_back(before, after, again):
        return True
    if may_be_blank or before.is_login or not filled:
        return not {e.title for e in fields}.isdisjoint(e.title for e in again)
    return not filled.isdisjoint((e.title, e.value) for e in again)


def _other_tab_came_back(before: Screen, after: Screen, again: list[Element]) -> bool:
    """A form in tabs may come back on another of them. It then has every entry that was sent."""

    def entries(fields: Iterable[Element]) -> set[tuple[str, str]]:
        return {(e.field, e.value) for e in fields if e.takes_text and e.field and e.value}

    unseen = entries(e for e in before.elements if e.hidden)
    has_all = entries(before.elements) <= entries(after.elements)
    return has_all and not unseen.isdisjoint(entries(again))


def judged_by_page(write: Write, before: Screen, after: Screen) -> Write:
    """A bare 200 with an error on the page: refused if the form came back, and else unknown."""
    if write.background or not (write.got_bare_page and write.outcome == "accepted"):
        return write
    if not (before.elements and new_errors(before, after, write.decoded.fields.values())):
        return write
    is_clear = form_came_back(before, after) or (write.reply and write.reply.drawn)
    return write.but(outcome="refused" if is_clear else "unknown")
