"""What a page shows around a list: its pager, its total, and whether it is empty."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from evoskill.language import wording
from evoskill.language.lexicon import Meaning
from evoskill.model import template
from evoskill.model.listing import TOTAL, Listing
from evoskill.model.requests.names import says_change
from evoskill.model.screen import Element, Screen
from evoskill.model.table import Table
from evoskill.model.target import Target
from evoskill.model.text import mentions, plain, quote, words
from evoskill.runtime.locate import pagination, tables

COUNT = r"(?<![\d.,])(\d{1,3}(?:[,.'’]\d{3})+|\d+)(?![.,]?\d)"
_RANGE = re.compile(rf"{COUNT}\s*[-–~〜]\s*{COUNT}\s*/\D{{0,12}}{COUNT}")
_SHARE = re.compile(rf"(?<![/\d]){COUNT}(?: [^\W\d]+){{0,2}}\s*/\s*(?:[^\W\d]+ )?{COUNT}(?!\s*/)")
_NEAR = 150  # pixels from a list within which a text or a control may be about it
_NONE = Meaning("negation", "no_items")
_SENTENCE = 3  # words
_STEM = 4  # letters that two forms of one noun share


def around(screen: Screen, table: Table, listing: Listing | None = None) -> Screen:
    """The screen without the list's records, and without what belongs to another list or dialog."""
    own = {ref for row in tables.records(table, listing) for ref in row.refs}
    others = [other for other in screen.tables if _is_rival(other, table)]
    own |= {ref for other in others for row in other.rows for ref in row.refs}
    first = {ref for row in table.rows[:1] for ref in row.refs}
    dialog = next((e.dialog for e in screen.elements if e.ref in first), "")
    kept = [
        e.but(disabled=True) if e.dimmed else e for e in screen.elements
        if e.ref not in own and e.dialog == dialog
        and not any(_belongs(e, other, table) for other in others)
    ]  # fmt: skip
    return screen.but(elements=kept)


def _is_rival(other: Table, table: Table) -> bool:
    if other is table or not tables.records(other):
        return False
    if any(other.headings):
        return len(other.rows) > 1 or other.caption != table.caption
    return bool(table.markup) and other.markup == table.markup and other.caption != table.caption


def _belongs(element: Element, other: Table, table: Table) -> bool:
    (x, y), (left, top, width, height) = element.box.centre, other.box
    our_left, our_top, our_width, our_height = table.box
    if left >= our_left + our_width or left + width <= our_left:  # they stand side by side
        return left <= x <= left + width and top - _NEAR <= y <= top + height + _NEAR
    is_theirs = element.section == other.caption != table.caption
    if top >= our_top + our_height:
        return y > top or is_theirs
    if top + height > our_top or y >= our_top or element.section == table.caption != other.caption:
        return False
    return is_theirs or y - (top + height) < our_top - y


def near(outside: Screen, table: Table) -> list[Element]:
    """What stands just above and below the list. `outside` is the screen `around` it."""
    left, top, width, height = table.box
    return [
        e for e in outside.shown
        if top - _NEAR <= e.box.centre[1] <= top + height + _NEAR and e.frame == table.frame
        and e.box.x < left + width + _NEAR and e.box.x + e.box.width > left - _NEAR
    ]  # fmt: skip


def followers(outside: Screen, table: Table) -> list[Element]:
    """The links and buttons below its last record that may show more of it."""
    own = {ref for row in table.rows[-1:] for ref in row.refs}
    return [
        e for e in near(outside, table)
        if e.is_control and not (e.input or e.disabled or e.current) and e.checked is None
        and (e.ref in own or e.box.centre[1] > table.box[1] + table.box[3])
        and not says_change(e.name)
    ]  # fmt: skip


def label_of(control: Element) -> str:
    return re.sub(r"\d+", "0", plain(control.caption)) or control.role


def signs(
    outside: Screen, table: Table, values: Iterable[str], slack: int = 0
) -> dict[str, Element]:
    """By label, what may mean that there are more rows, unless a whole list had it too.

    That is a control just above the list or anywhere below it, or a sentence beside it. A control
    that names a heading, or a value of the task or of a cell, sorts or filters.
    `slack` is how many pixels further to look.
    """
    left, top, width, height = table.box
    asked = [plain(value) for value in values if words(value)]
    data = {*asked, *map(plain, table.headings)}
    data |= {plain(text) for row in table.rows for text in row.cells}
    wider = table.but(box=(left, top - slack, width, height + 2 * slack))
    close = {e.ref for e in near(outside, wider)}
    found = {label_of(e): e for e in followers(outside, table)}
    taken = {e.ref for e in followers(outside, table)}
    for e in outside.shown:
        if e.ref in taken or e.frame != table.frame or e.input or e.disabled or e.current:
            continue
        (x, y), label = e.box.centre, label_of(e)
        if not e.is_control:
            if e.ref in close and e.role != "heading" and _is_remark(e.name):
                said = [word for word in words(e.name) if not any(word in a for a in asked)]
                found[re.sub(r"\d+", "0", " ".join(said))] = e
            continue
        is_above = e.ref in close and y < top
        is_below = y > top + height and left <= x <= left + width and e.landmark != "contentinfo"
        name = plain(re.sub(r"[(（]?\d+[)）]?\s*$", "", e.name))
        is_filter = name in data - {""} or any(mentions(plain(e.name), value) for value in asked)
        if (is_above or is_below) and e.checked is None and not (is_filter or says_change(e.name)):
            own = label if words(e.name) else f"{label} {e.look}"
            found[f"above: {own}" if is_above else own] = e
    return found


def _is_remark(text: str) -> bool:
    """A sentence, unlike a sum, a date or a count."""
    return sum(not word.isdigit() for word in words(text)) >= _SENTENCE


def may_be_cap(count: int) -> bool:
    """Whether a server may have chosen this number of rows as the most that it sends."""
    return count >= 10 and (count % 5 == 0 or count.bit_count() == 1)


def pager_of(outside: Screen, table: Table, turned: int, known: Sequence[Target]) -> Element | None:
    """Below a list, "Show 20 more orders" is a pager too."""
    worded = (
        e for e in followers(outside, table)
        if e.expanded is None
        and wording.NEXT_PAGE.search(" ".join(re.sub(r"[\d()]+", " ", e.name).split()[:2]))
        and len(e.name.split()) > 1
    )  # fmt: skip
    return pagination.next_page(outside, turned, known) or next(worded, None)


def unused_pager(outside: Screen) -> Element | None:
    """A control that says "next", and that `pager_of` was not sure enough of."""
    said = (e for e in outside.controls if e.rel == "next" or wording.NEXT_PAGE.search(e.name))
    usable = (e for e in said if not (e.disabled or e.input) and e.expanded is None)
    return next((e for e in usable if words(e.name) and e.role not in pagination.CHOICES), None)


def _number(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def _statements(outside: Screen) -> Iterator[str]:
    """Its texts with digits, "1 to 10 of 24" as "1 - 10 / 24"."""
    for e in outside.shown:
        if not e.input and re.search(r"\d", e.name):
            yield pagination.in_signs(e.name)


def range_shown(outside: Screen, on_page: int) -> tuple[int, int, int] | None:
    """The numbers of "11-20 of 24", if it counts as many rows as are there."""
    for text in _statements(outside):
        if found := _RANGE.search(text):
            first, last, total = map(_number, found.groups())
            if on_page in (last - first + 1, last) or last == total == 0:
                return first, last, total
    return None


def shares(outside: Screen) -> Iterator[tuple[int, int, bool]]:
    """Each "10 of 24", and whether it may count pages."""
    for text in _statements(outside):
        if not _RANGE.search(text) and (found := _SHARE.search(text)):
            of_pages = bool(wording.PAGE.search(text)) or not re.search(r"[^\W\d]", text)
            yield _number(found[1]), _number(found[2]), of_pages


def counted(counter: str, outside: Screen) -> list[int]:
    """The totals that the screen states in these words."""
    pattern = "".join(
        re.escape(part) if isinstance(part, str) else COUNT if part.name == TOTAL else ".+?"
        for part in template.parse(counter)
    )
    texts = (e.name for e in outside.shown if not e.input)
    found = (re.search(rf"(?<!\w){pattern}(?![^\W\d])", text) for text in texts)
    return [_number(hit[1]) for hit in found if hit and hit.lastindex]


def totals(listing: Listing, outside: Screen, table: Table, drawn: int) -> set[int]:
    """How many records the page says that the list has. `drawn` are on this page."""
    stated = {found[2] for found in [range_shown(outside, drawn)] if found}
    beside = outside.but(elements=[*near(outside, table), *_titles(outside)])
    for counter in listing.counters:
        if len(found := set(counted(counter, beside))) == 1:
            stated |= found
    if not listing.counts_unfiltered:
        stated |= {n for shown, n, of_pages in shares(beside) if shown == drawn and not of_pages}
    return stated


def _titles(outside: Screen) -> list[Element]:
    return [e for e in outside.shown if e.role in ("heading", "status")]


def is_last_page(outside: Screen, pages: int, drawn: int) -> bool | None:
    """Whether the pager says that this page, the last of `pages`, ends the list. None if silent."""
    if found := range_shown(outside, drawn):
        return found[1] >= found[2]
    for page, last, of_pages in shares(outside):
        if of_pages and page in (pages, drawn):
            return page >= last
    numbers = pagination.page_numbers(outside)
    return pages >= max(numbers) if pages in numbers else None


def starts_later(outside: Screen, drawn: int) -> bool:
    """Whether the pager says that there are pages before this one."""
    if found := range_shown(outside, drawn):
        return found[0] > 1
    if any(of_pages and 1 < page != drawn for page, _, of_pages in shares(outside)):
        return True
    return (pagination.page_shown(outside) or 0) > 1


def says_cut(outside: Screen, table: Table, count: int) -> str | None:
    """A remark such as "Only the first 100 are shown", or "100+ results"."""
    for e in (e for e in near(outside, table) if not e.is_control and e.role != "heading"):
        for found in re.finditer(COUNT, e.name):
            before = " ".join(e.name[: found.start()].split()[-2:])
            is_bound = wording.RANKED.search(before) or e.name[found.end() :].startswith("+")
            if _number(found[1]) == count and is_bound:
                return f"the page says {quote(e.name)}"
    return None


def undrawn(screen: Screen, table: Table) -> bool:
    """Whether its own scroller has room for many rows below all that is drawn in it."""
    if not table.scrolls or not table.rows:
        return False
    last, (left, _, width, _) = table.rows[-1], table.box
    inside = [e for e in screen.shown if e.scrolls and left <= e.box.centre[0] <= left + width]
    own = max((e.box.y + e.box.height for e in inside if e.ref in last.refs), default=None)
    if own is None:
        return False
    below = max(e.box.y + e.box.height for e in inside) - own
    return table.view.extent - last.top - last.height - below > max(_NEAR, 4 * last.height)


def counts_none(text: str, subjects: Collection[str]) -> bool:
    """Whether it is like "No open orders", and unlike "No access to orders"."""
    stems = {word[:_STEM] for subject in subjects for word in words(subject) if len(word) >= _STEM}
    marks = [*_NONE.finditer(text), *re.finditer(r"(?<![\d.,])0(?= )", text)]
    following = (word for found in marks for word in words(text[found.end() :])[:2])
    return any(word[:_STEM] in stems for word in following) and not wording.ERROR.search(text)


def collapsed(screen: Screen, table: Table, listing: Listing) -> Element | None:
    """The control of a group whose rows are folded away."""
    kept = {id(row) for row in tables.records(table, listing)}
    refs = {ref for row in table.rows if id(row) not in kept and not row.footer for ref in row.refs}
    return next((e for e in screen.controls if e.expanded is False and e.ref in refs), None)


def denies(text: str) -> bool:
    """Whether a remark inside a list with no record says that there is none."""
    is_none = _NONE.search(text) or re.search(r"(?<![\d.,])0(?![\d.,])", text)
    return bool(is_none) and not wording.ERROR.search(text)


def opens_with_denial(text: str) -> bool:
    """As "No results" does, and the name of a record seldom does."""
    found = _NONE.match(text)
    return found is not None and text[found.end() :].startswith(" ")
