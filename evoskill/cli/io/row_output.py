"""A result's rows as CSV, in which text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from evoskill.errors import InputError
from evoskill.model.listing import INCOMPLETE

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:[.,]\d+)*")
_NOT_DATA = ("downloads", INCOMPLETE)


def as_text(value: object) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def lists_in(outputs: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Each list among the outputs, as rows."""
    return {
        name: [row if isinstance(row, dict) else {name: row} for row in value]
        for name, value in outputs.items()
        if isinstance(value, list) and name not in _NOT_DATA
    }


def as_csv(outputs: Mapping[str, Any], name: str | None = None, columns: Sequence[str] = ()) -> str:
    """The list of that name, or the only one. Where there is none, the outputs are one row.

    `columns` are the header even of an empty list.
    """
    lists = lists_in(outputs)
    if name is None and len(lists) > 1:
        raise InputError(f"the result has the lists {', '.join(lists)}: name one with --output")
    single = {k: v for k, v in outputs.items() if k not in _NOT_DATA and name in (None, k)}
    rows = lists.get(name or next(iter(lists), ""), [single] if single else [])
    names = [*dict.fromkeys([*columns, *(column for row in rows for column in row)])]
    table: list[list[Any]] = [names, *([row.get(column) for column in names] for row in rows)]
    # With every cell in quotes, a spreadsheet that splits at semicolons finds no formula either.
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
        [*map(as_text, row)] for row in table if row
    )
    return text.getvalue()
