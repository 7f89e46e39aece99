"""Finding a skill's list among a screen's tables, and the records among its rows."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, takewhile

from evoskill.language import wording
from evoskill.language.locales import convention_of
from evoskill.model import cells, template
from evoskill.model.cells import Unreadable, Value
from evoskill.model.listing import Column, Listing
from evoskill.model.screen import Screen
from evoskill.model.spelling import as_number
from evoskill.model.table import Row, Table
from evoskill.model.template import Values
from evoskill.model.text import overlap, plain, quote, timeless
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate.scenes import text_matches

Record = dict[str, Value] | Value
"""A row of a reading: its values by name, or in a flat list the only one."""
_ALIKE = 0.5  # the share of their parts that two cards of one list have in common
_HEADINGS_KEPT = 0.5  # the share of the learned headings that must still be there


def find_table(listing: Listing, screen: Screen, values: Values) -> Table | None:
    """The list, or None if the screen has none like it. Two that fit are a stop."""
    alike = [table for table in screen.tables if is_like(listing, table)]
    fitting = [table for table in alike if has_columns(listing, table)] or alike
    if len(fitting) > 1 and not listing.twins:
        raise SkillStopped(f"one list with {listing.describe()}", f"{len(fitting)} have that")
    if listing.caption:
        fitting = [t for t in fitting if text_matches(listing.caption, t.caption, values)]
    if len(fitting) > 1:
        fitting = [t for t in fitting if _plain(t.headings) == _plain(listing.headings)] or fitting
    if len(fitting) > 1:
        raise SkillStopped(f"one list with {listing.describe()}", f"{len(fitting)} have that")
    if fitting and listing.twins and not listing.caption:
        return fitting[0] if _plain(fitting[0].headings) == _plain(listing.headings) else None
    return next(iter(fitting), None)


def is_like(listing: Listing, table: Table) -> bool:
    """Whether it may be the list, though a column may have gone."""
    if table.frame != listing.frame:
        return False
    known = _plain(listing.headings)
    if known:
        return len(known & _plain(table.headings)) >= _HEADINGS_KEPT * len(known)
    if table.markup != listing.markup or any(table.headings):
        return False
    parts = {key_of(column, table) for column in listing.columns if column.path}
    has_parts = not parts or not table.rows or any(parts & row.texts.keys() for row in table.rows)
    has_width = table.width == listing.width or not records(table)
    return has_width and (has_parts or "." in table.markup.partition(" ")[0])


def has_columns(listing: Listing, table: Table) -> bool:
    return _plain([column.heading for column in listing.columns]) <= _plain(table.headings)


def _plain(headings: Sequence[str]) -> set[str]:
    return {plain(heading) for heading in headings if heading}


def key_of(column: Column, table: Table) -> str:
    """Where a row of the table has the column's text. Raises SkillStopped if that is not sure."""
    at = column.position
    if column.heading:
        places = [i for i, h in enumerate(table.headings) if plain(h) == plain(column.heading)]
        exact = [i for i in places if table.headings[i] == column.heading]
        if len(places := exact or places) != 1:
            has = ", ".join(quote(heading, 30) for heading in table.headings if heading)
            raise SkillStopped(f"one column {quote(column.heading)}", f"the list has {has}")
        (at,) = places
    return f"{at}/{column.path}" if column.path else str(at)


def keys_of(listing: Listing, table: Table) -> list[str]:
    """The key of each column. One with no heading is trusted only if no column has moved."""
    keys = [key_of(column, table) for column in listing.columns]
    by_position = any(not column.heading for column in listing.columns) and any(table.headings)
    if by_position and [*map(plain, table.headings)] != [*map(plain, listing.headings)]:
        raise SkillStopped("the columns in their order", "one with no heading may have moved")
    return keys


def records(table: Table, listing: Listing | None = None) -> list[Row]:
    """Its rows without headings, totals, titles of groups and remarks."""
    rows = [row for row in table.rows if _is_record(row, table)]
    if table.markup and not table.headings:
        parts = [f"0/{c.path}" for c in listing.columns if c.path] if listing else []
        usual = [row.texts.keys() for row in rows if not row.odd and len(row.texts) > 2]

        def is_card(row: Row) -> bool:
            """A card's class may only be its state. One of a single text is a title among them."""
            if parts and any(part in row.texts for part in parts):
                is_alike = any(overlap({*row.texts}, {*keys}) > _ALIKE for keys in usual)
                return not row.odd or is_alike or all(part in row.texts for part in parts)
            if row.odd:
                return row.texts.keys() in usual
            return len(row.texts) > 2 or not (usual or parts)

        return [row for row in rows if is_card(row)]
    return rows


def _is_record(row: Row, table: Table) -> bool:
    said = row.cells
    if not said or row.footer or row.spans:
        return False
    if row is table.rows[-1] and len(said) == 1 and _is_about_more(said[0]):
        return False
    if table.width == 1:
        return said != table.headings
    whole = [key for key in row.texts if "/" not in key]
    is_short = len(whole) < table.width or len(said) < len(whole)
    if len(said) == 1 and (row.bold or len(whole) <= 2 < table.width):
        return False
    if [*map(plain, said)] == [plain(heading) for heading in table.headings if heading]:
        return False
    label = plain(re.sub(r"[(（].*", "", said[0]))
    stands_out = row.bold and not all(other.bold for other in table.rows)
    if wording.TOTAL.fullmatch(label):
        adds_up = _only_figures(said[1:]) and (is_short or _is_sum(row, table))
        return not (stands_out or row.odd or adds_up)
    return not (stands_out and is_short and wording.TOTAL.search(label))


def _is_about_more(text: str) -> bool:
    """ "Load more" and "Loading" may be a list's last item."""
    return bool(wording.BUSY.search(text) or (" " in text and wording.NEXT_PAGE.search(text)))


def _only_figures(texts: Sequence[str]) -> bool:
    return all(any(map(str.isdigit, text)) for text in texts)


def _is_sum(row: Row, table: Table) -> bool:
    """Whether one of its figures is the sum of some that stand just above it."""
    above = list(takewhile(lambda other: other is not row, table.rows))
    for key, text in row.texts.items():
        figures = [_figure(other.texts.get(key, "")) for other in reversed(above)]
        if _figure(text) and _figure(text) in accumulate(figures):
            return True
    return False


def _figure(text: str) -> Decimal:
    found = re.search(rf"-?{cells.NUMBER}", text)
    return (found and as_number(found[0])) or Decimal(0)


def _doubtful(table: Table) -> Row | None:
    """A row that may be a record as well as none."""
    for row in (row for row in table.rows if row.cells and not (row.footer or row.bold or row.odd)):
        is_total = wording.TOTAL.search(row.cells[0])
        if row.spans and not is_total and len(row.cells) > (1 if table.markup else 2):
            return row
    for row in table.rows[-1:]:
        label, *rest = row.cells or [""]
        if rest and wording.TOTAL.fullmatch(plain(label)) and _only_figures(rest):
            return row if _is_record(row, table) else None
    return None


def remarks(table: Table, listing: Listing | None = None) -> list[str]:
    """What its other rows say, without a footer's totals."""
    kept = {id(row) for row in records(table, listing)}
    others = (row for row in table.rows if id(row) not in kept and not row.footer)
    return [row.cells[0] for row in others if len(row.cells) == 1]


def content(row: Row) -> tuple[str, ...]:
    """Equal for two rows that say the same, whatever the clock."""
    return tuple(map(timeless, row.cells))


def read_rows(listing: Listing, table: Table, rows: Sequence[Row], language: str) -> list[Record]:
    """The values of these rows of the table. Raises SkillStopped at one that is in doubt."""
    if row := _doubtful(table):
        seen = f"the row {quote(' '.join(row.cells))} may be one or none"
        raise SkillStopped("rows that are plainly records", seen, blames_skill=False)
    columns = {
        column.name: _values(column, key, rows, language)
        for column, key in zip(listing.columns, keys_of(listing, table), strict=True)
    }
    if "" in columns:
        return [*columns[""]]
    return [dict(zip(columns, line, strict=True)) for line in zip(*columns.values(), strict=True)]


def _values(column: Column, key: str, rows: Sequence[Row], language: str) -> list[Value]:
    texts = [_text(column, key, row) for row in rows]
    said = [text for text in texts if any(map(str.isalpha, text)) and text not in column.blanks]
    if column.digits and len(said) == len(texts) > 0 and not re.search(r"\d", "".join(said)):
        raise SkillStopped(f"figures for {column.describe()}", f"read {quote(said[0])}")
    mark = ""
    if column.form in ("numeral", "number") and not column.mark:
        mark = cells.mark_of(texts) or convention_of(language).decimal
    values = []
    for text in texts:
        try:
            values.append(cells.value_of(column, text, mark))
        except Unreadable as why:
            seen = f"read {quote(text)}, which is {why}"
            raise SkillStopped(f"a value for {column.describe()}", seen) from None
    return values


def _text(column: Column, key: str, row: Row) -> str:
    if (
        column.follows
        and key in row.texts
        and plain(text_before(row, key)) != plain(column.follows)
    ):
        raise SkillStopped(f"a value after {quote(column.follows)}", "another caption is there")
    if key in row.texts or not column.path or not row.texts.get(key.partition("/")[0]):
        return _own_text(column, key, row) if column.left_out else row.texts.get(key, "")
    has_shifted = any(unranked(other) == unranked(key) for other in row.texts)
    if has_shifted or not column.optional:
        seen = f"it is not sure where the row {quote(' '.join(row.cells))} has that"
        raise SkillStopped(f"{column.describe()} in every row", seen)
    return ""


def _own_text(column: Column, key: str, row: Row) -> str:
    """An element of a new kind may hold some of the value, as the mark of a search does."""
    text, *kinds = row.own.get(key, [row.texts.get(key, "")])
    if key in row.own and not (text and {*kinds} <= {*column.left_out}):
        seen = f"it is not sure how much of {quote(row.texts.get(key, ''))} that is"
        raise SkillStopped(f"{column.describe()} in every row", seen)
    return text


def unranked(key: str) -> str:
    return re.sub(r":\d+of\d+", "", key)


def text_before(row: Row, key: str) -> str:
    keys = [other for other in row.texts if "/" in other]
    return row.texts[keys[keys.index(key) - 1]] if key in keys[1:] else ""


def describe_list(listing: Listing, values: Values) -> str:
    caption = template.show(listing.caption, values)
    return f"the list {quote(caption)}" if caption else f"a list with {listing.describe()}"
