"""The cells of a CSV file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from evoskill.errors import InputError
from evoskill.model.charsets import decode
from evoskill.workflows.tables.grid import Grid, Line, trimmed

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")
_SAMPLE = 200  # rows by which the separator is chosen


def read_csv(
    data: bytes, source: str, encoding: str | None, is_header: Callable[[list[str]], bool]
) -> Grid:
    text, encoding = decode(data, source, encoding)
    declared = re.match(r'"?sep=(.)[",;]*', text)  # Excel's note to itself
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else _separator(text, is_header)
    reader, lines, end = _reader(text, separator), list[Line](), 0
    try:
        for raw in reader:
            if any(cells := [trimmed(cell) for cell in raw]):
                start = reader.line_num - "".join(raw).count("\n")
                fault = (
                    "a cell holds a control character" if _CONTROL.search("".join(cells)) else ""
                )
                lines.append(Line(reader.line_num, cells, start > end + 1, fault=fault))
                end = reader.line_num
    except csv.Error as error:
        raise InputError(f"{source}, line {reader.line_num}: this is not CSV: {error}") from None
    is_unicode = encoding.lower().startswith(("utf", "ascii"))
    return Grid(lines, separator, [] if is_unicode else [f"It is read as {encoding}."])


def _reader(text: str, separator: str) -> "Reader":
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _separator(text: str, is_header: Callable[[list[str]], bool]) -> str:
    """That which gives the wanted columns, or else the most rows of one width."""
    first, *_ = re.sub(r'"[^"]*"', "", text.lstrip()[:100_000]).splitlines() or [""]

    def fit(separator: str) -> tuple[int, int, int]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(filter(any, islice(_reader(text, separator), _SAMPLE)))
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        named = [len(row) for row in rows if is_header([*map(trimmed, row)])]
        # A single column is wanted whole, whatever signs its cells have.
        is_whole = named[:1] == [1] and count == len(rows)
        has_columns = min(2, max(named, default=0))  # a title may be the name of a column
        return has_columns, count if width > 1 or is_whole else 0, first.count(separator)

    return max(_SEPARATORS, key=fit)
