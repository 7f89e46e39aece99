"""Which column of a list gives the values that an agent reported under one key, and how."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import get_args

from evoskill.learning.errors import Unlearnable
from evoskill.model import cells, template
from evoskill.model.cells import NUMBER, Unreadable, Value
from evoskill.model.listing import VALUE, WITHOUT, Column, Form
from evoskill.model.table import Row, Table
from evoskill.model.text import plain, quote, whole, words
from evoskill.runtime.locate import tables

_SLOT = template.slot(VALUE)
_MAX_AFFIXES = 3  # ways in which one column may word its numbers: "1 item", "2 items"


def columns_giving(
    name: str, given: Sequence[Value], table: Table, rows: Sequence[Row]
) -> list[Column]:
    """Each cell, or part of one, whose texts in these rows give exactly those values."""
    found = []
    for key in dict.fromkeys(key for row in rows for key in row.texts):
        position, _, part = key.partition("/")
        texts = [row.texts.get(key, "") for row in rows]
        heading = table.headings[int(position)] if int(position) < len(table.headings) else ""
        lacking = [row for row in rows if key not in row.texts and row.texts.get(position)]
        if any(tables.unranked(k) == tables.unranked(key) for row in lacking for k in row.texts):
            continue
        place = Column(
            name=name, heading=heading, position=0 if heading else int(position), part=part,
            optional=bool(part and lacking), follows=_caption(name, key, rows),
            digits=not heading and all(re.search(r"\d", text) for text in texts),
        )  # fmt: skip
        column = _giving(place, texts, given)
        own = [row.own.get(key, [text])[0] for row, text in zip(rows, texts, strict=True)]
        kinds = " ".join(sorted({kind for row in rows for kind in row.own.get(key, [])[1:]}))
        # What stands around a value may be a badge, which the example happened not to vary.
        if kinds and all(own) and (column is None or column.around):
            bare = _giving(place.but(part=part + WITHOUT + kinds), own, given)
            column = bare if bare and (column is None or not bare.around) else column
        if column:
            found.append(column)
    return found


def _giving(place: Column, texts: Sequence[str], given: Sequence[Value]) -> Column | None:
    return next((c for c in _forms(place, texts, given) if _gives(c, texts, given)), None)


def the_column(name: str, found: Sequence[Column], table: Table) -> Column:
    """The only one of these that can be meant. Its name decides between columns that are equal."""

    def title(column: Column) -> str:
        return column.heading or column.follows or column.path.rpartition("/")[2]

    def own_words(text: str) -> set[str]:
        return set(words(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", text)))

    best = list(found)
    for is_better in (
        lambda c: bool(name) and plain(title(c)) == plain(name),
        lambda c: not own_words(title(c)).isdisjoint(own_words(name)),
        lambda c: template.ANYTHING not in "".join(c.around),
        lambda c: not c.around or c.form in ("numeral", "number"),
        # A cell is its column's whatever is in it. A card may gain parts.
        lambda c: not c.path and table.width > 1,
        lambda c: not any(_holds(c, other) for other in found),
    ):
        best = [*filter(is_better, best)] or best
    if len(best) > 1:
        raise Unlearnable(
            f"Its values for {quote(name or 'the list')} are in two columns alike, "
            f"{quote(title(best[0]))} and {quote(title(best[1]))}.",
            "Use the column's heading as the key, or run the task where those columns differ.",
        )
    (column,) = best
    if column.heading and table.headings.count(column.heading) > 1:
        raise Unlearnable(f"Two columns of its list are headed {quote(column.heading)}.")
    return column


def _holds(outer: Column, inner: Column) -> bool:
    is_same_cell = (outer.heading, outer.position) == (inner.heading, inner.position)
    path = f"{outer.path}/" if outer.path and not inner.path.startswith('"') else ""
    return is_same_cell and outer.path != inner.path != "" and inner.path.startswith(path)


def _caption(name: str, key: str, rows: Sequence[Row]) -> str:
    """The text before a part, if that is the same in every row and is what the key calls it."""
    before = {tables.text_before(row, key) for row in rows}
    text = before.pop() if len(before) == 1 and '"' not in key else ""
    return text if set(words(text)) & set(words(name.replace("_", " "))) else ""


def _gives(column: Column, texts: Sequence[str], given: Sequence[Value]) -> bool:
    try:
        return all(
            (ours := cells.value_of(column, text)) == value
            and isinstance(ours, bool) == isinstance(value, bool)
            for text, value in zip(texts, given, strict=True)
        )
    except Unreadable:
        return False


def _forms(place: Column, texts: Sequence[str], given: Sequence[Value]) -> Iterator[Column]:
    """The ways in which the texts may give the values, the plainest first."""
    pairs = list(zip(texts, given, strict=True))
    filled = [(text, value) for text, value in pairs if value not in ("", None)]
    blanks = sorted({text for text, value in pairs if text and value in ("", None)})
    if len(blanks) > 1 or (blanks and not filled) or not all(text for text, _ in filled):
        return
    is_typed = any(not isinstance(value, str) for _, value in filled)
    place = place.but(blanks=blanks, null=None in given or (is_typed and "" not in given))
    said = [text for text, _ in filled]
    numeric = [
        place.but(around=_affixes(said), mark=mark)
        for mark in dict.fromkeys([cells.mark_of(said), ".", ","])
        if len(_affixes(said)) <= _MAX_AFFIXES
    ]
    if is_typed:
        yield place.but(form="boolean")
        yield from (column.but(form="number") for column in numeric)
        return
    worded: list[Form] = [f for f in get_args(Form) if f not in ("boolean", "numeral", "number")]
    yield from (place.but(form=form) for form in worded)
    # After a letter, digits are a part of a code, and are given as they stand.
    if not any(re.match(r"\w*[^\W\d]-?\d|#", text) for text in said):
        yield from (column.but(form="numeral") for column in numeric)
    if around := _around([(text, str(value)) for text, value in filled]):
        yield place.but(around=[around])
    yield from (column.but(form="numeral") for column in numeric)


def _affixes(texts: Sequence[str]) -> list[str]:
    """What stands around the texts' numbers. Empty if they are bare."""
    found = {
        re.sub(rf"(?:(?<!\w)[-−])?{NUMBER}", _SLOT, template.literal(text.lstrip("-−")), count=1)
        for text in texts
    }
    return [] if found <= {_SLOT} else sorted(found)


def _around(pairs: Sequence[tuple[str, str]]) -> str | None:
    """One template for texts that each hold their value. What varies must lie beyond a mark."""
    hits = [(text, re.search(whole(value), text)) for text, value in pairs]
    sides = [(text[: hit.start()], text[hit.end() :]) for text, hit in hits if hit]
    if not sides or len(sides) < len(pairs):
        return None
    before = _side([left[::-1] for left, _ in sides])
    after = _side([right for _, right in sides])
    if before is None or after is None:
        return None
    lead = template.ANYTHING * before[1] + template.literal(before[0][::-1])
    return lead + _SLOT + template.literal(after[0]) + template.ANYTHING * after[1]


def _side(texts: Sequence[str]) -> tuple[str, bool] | None:
    """How texts that lead away from a value all begin, and whether they then go on."""
    if len(set(texts)) == 1 and (len(texts) > 1 or not any(map(str.isalnum, texts[0]))):
        return texts[0], False
    shared = takewhile(lambda chars: len(set(chars)) == 1, zip(*texts, strict=False))
    mark = re.match(r"\W*", "".join(chars[0] for chars in shared))
    if mark and mark[0].strip():
        return mark[0], True
    return (texts[0], False) if len(set(texts)) == 1 else None
