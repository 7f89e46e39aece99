"""A file's records, by the names of its columns."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from evoskill.errors import InputError
from evoskill.language.locales import Convention
from evoskill.model.conversion import UNKNOWN
from evoskill.model.text import plain, quote
from evoskill.workflows.definition import MAX_ROWS
from evoskill.workflows.tables import layout
from evoskill.workflows.tables.conventions import with_conventions
from evoskill.workflows.tables.csv_file import read_csv
from evoskill.workflows.tables.grid import Grid, Line
from evoskill.workflows.tables.workbook import read_workbook

MAX_MEGABYTES = 20
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# What a spreadsheet saves in place of a value, in any of its languages.
_LOST = {
    "an error": re.compile(r"#(?:N/?[ADBV]|Н/Д|[¡¿]?[^\W\d][\w/]*[!?]|#{3,})"),
    "a long number that has lost digits": re.compile(r"\d(?:[.,]\d{1,5})?E\+[12]\d"),
}


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[dict[str, str]]
    """Each cell is trimmed text, which knows how the file writes numbers and dates."""
    notes: list[str]
    """How it was read, and what was left out."""


def read_table(
    path: Path, wanted: Collection[str] = (), *, encoding: str | None = None,
    sheet: str | None = None, header: int | None = None, footer: int | None = None,
    convention: Convention = UNKNOWN,
) -> Table:  # fmt: skip
    """`wanted` are the columns that will be used. The rest overrule what is inferred."""

    def is_header(cells: list[str]) -> bool:
        return bool(wanted) and {*map(plain, wanted)} <= {*map(plain, cells)}

    data, source = _read(path), str(path)
    if data.startswith(_ZIP):
        grid = read_workbook(data, source, sheet)
    else:
        grid = read_csv(data, source, encoding, is_header)
    if not grid.lines:
        raise InputError(f"{path} is empty: its first line names the columns")
    if len(grid.lines) > 2 * MAX_ROWS:
        raise InputError(
            f"{path} has {len(grid.lines):,} rows, and a loop takes {MAX_ROWS:,} at most"
        )
    at = layout.header_of(grid.lines, is_header) if header is None else _place(grid, header, source)
    names, lines = grid.lines[at], grid.lines[at + 1 :]
    records = lines if footer is None else lines[: max(0, len(lines) - footer)]
    width = _check(names, records, source)
    records = [line._replace(cells=line.cells[:width]) for line in records]
    if header is None and layout.starts_with_units(records):
        raise InputError(
            f"{path}, line {records[0].number}: this looks like units, or a second header. "
            f"Remove it, or give `header: {names.number}` if it is a record."
        )
    if footer is None:
        records = layout.without_totals(names._replace(cells=names.cells[:width]), records, source)
    _check_values(names, records, wanted, source)
    cells = with_conventions([line.cells for line in records], grid.separator, convention)
    rows = [{n: cell for n, cell in zip(names.cells, row, strict=False) if n} for row in cells]
    left_out = (*grid.lines[:at], *lines[len(records) :])
    notes = [
        f"Line {line.number} is left out: {quote(' '.join(line.filled), 60)}" for line in left_out
    ]
    return Table(names.filled, rows, [*grid.notes, *notes])


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 10**6 + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_MEGABYTES * 10**6:
        raise InputError(f"{path} is larger than {MAX_MEGABYTES} MB")
    if data.startswith(_OLD_EXCEL):
        raise InputError(f"{path} is an xls workbook, or has a password: save it as xlsx or CSV")
    return data


def _place(grid: Grid, header: int, source: str) -> int:
    for at, line in enumerate(grid.lines):
        if line.number == header:
            return at
    raise InputError(f"{source} has nothing in line {header}, which `header` names")


def _check(header: Line, records: list[Line], source: str) -> int:
    """The number of columns. Raises InputError for a row that does not fit under them."""
    names = header.filled
    if header.fault or not names:
        raise InputError(f"{source}, line {header.number}: {header.fault}")
    if len({*names}) < len(names):
        twice = next(name for at, name in enumerate(names) if name in names[:at])
        raise InputError(f"{source} has two columns named {quote(twice)}")
    width = max(at for at, name in enumerate(header.cells, 1) if name)
    for line in records:
        where = f"{source}, line {line.number}"
        if line.fault:
            raise InputError(f"{where}: {line.fault}")
        if len(line.cells) < width or any(line.cells[width:]):
            raise InputError(
                f"{where}: it has {len(line.cells)} cells, and line {header.number} names {width} "
                "columns. Quote cells that hold the separator. For a title or a note, give "
                "`header` or `footer`."
            )
        if line.cells[:width] == header.cells[:width]:
            raise InputError(f"{where}: the names of the columns are repeated")
    return width


def _check_values(header: Line, records: list[Line], wanted: Collection[str], source: str) -> None:
    """Raises InputError for a cell that will be used, and whose value the spreadsheet has lost."""
    used = {*map(plain, wanted)}
    places = [at for at, name in enumerate(header.cells) if name and plain(name) in used]
    for line, at, (what, form) in product(records, places, _LOST.items()):
        if form.fullmatch(cell := line.cells[at]) and not cell.islower():
            raise InputError(
                f"{source}, line {line.number}: {quote(cell)} is {what}. "
                "Write the cell's value out."
            )
