"""What a loop goes over."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.documents import decode
from evoskill.model.text import quote
from evoskill.workflows.definition import INNER, OUTER, Step
from evoskill.workflows.scope import Scope, evaluate, lookup, render, slots_in

MAX_MEGABYTES = 20
_TOTAL = re.compile(r"(?:(?:grand|sub-?)?totals?|sum|合计|总计|小计)\W*(?:[(（].*)?", re.I)
_FOOTER, _WORDS_OF_A_NOTE = 3, 5
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")


def rows_of(step: Step, scope: Scope, folder: Path) -> list[Any]:
    """A file that the workflow names lies beside it; one that an input names, where it is run."""
    if step.csv is not None:
        given = isinstance(template.parse(step.csv)[0], template.Slot)
        path = (Path() if given else folder) / render(step.csv, scope)
        columns, records = read_csv(path, step.encoding)
        for reference in row_references(step, [s for one in step.steps for s in one.nested()]):
            lookup(reference.name, {step.row: dict.fromkeys(columns)})
        rows: Any = records
    else:
        rows = evaluate(step.each, scope, lookup)
    if step.split and isinstance(rows, str):
        rows = [item.strip() for item in rows.split(step.split) if item.strip()]
    if not isinstance(rows, list):
        raise InputError(f"`{step.title}` needs a list, or text with `split`")
    if len(rows) > step.limit:
        raise InputError(f"`{step.title}` has {len(rows)} rows, and its `limit` is {step.limit}")
    return rows


def row_references(loop: Step, steps: Iterable[Step]) -> list[template.Slot]:
    used = {slot for step in steps for slot in slots_in(step.texts(*OUTER, *INNER))}
    return sorted(slot for slot in used if slot.name.startswith(f"{loop.row}."))


def read_csv(path: Path, encoding: str | None = None) -> tuple[list[str], list[dict[str, str]]]:
    """The columns that the first line names, and the rows. Cells are text, trimmed."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 10**6 + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_MEGABYTES * 10**6:
        raise InputError(f"{path} is larger than {MAX_MEGABYTES} MB")
    if data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a spreadsheet: save it as CSV")
    text = _decoded(data, path, encoding)
    text = re.sub(r'\A"?sep=.[",;]*', "", text)  # Excel's note to itself
    (_, header), *lines = _records(text, path) or [(1, [])]
    names = [name for name in header if name]
    if not names:
        raise InputError(f"{path} is empty: its first line names the columns")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{path} has two columns named {quote(twice)}")
    width = max(i for i, name in enumerate(header, 1) if name)
    for line, cells in lines:
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{path}, line {line}: it has {len(cells)} cells, and the first line names {width} "
                "columns. Remove any title or note, and quote cells that hold the separator."
            )
        if cells == header:
            raise InputError(f"{path}, line {line}: the names of the columns are repeated")
        if any(map(_CONTROL.search, cells)):
            raise InputError(f"{path}, line {line}: a cell holds a control character")
    _refuse_footer([cells[:width] for _, cells in lines], [line for line, _ in lines], path)
    rows = [{n: cell for n, cell in zip(header, cells, strict=False) if n} for _, cells in lines]
    return names, rows


def _decoded(data: bytes, path: Path, encoding: str | None) -> str:
    if encoding is None:
        try:
            return decode(data, str(path))
        except InputError as error:
            raise InputError(f"{error}, or name its `encoding`") from None
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"{quote(encoding)} is no encoding; one is windows-1250") from None
    except ValueError:
        raise InputError(f"{path} is not in {encoding}") from None


def _refuse_footer(rows: list[list[str]], lines: list[int], path: Path) -> None:
    """A spreadsheet pads its totals and notes with separators, so they have a record's shape."""
    filled = [[cell for cell in cells if cell] for cells in rows]
    for index in range(1, len(rows))[-_FOOTER:]:
        first, *others = filled[index]
        is_set_off = lines[index] > lines[index - 1] + 1 + "".join(rows[index]).count("\n")
        is_sentence = len(first.split()) >= _WORDS_OF_A_NOTE
        stands_out = not others and all(len(cells) > 1 for cells in filled[:index])
        is_total = _TOTAL.fullmatch("".join(first.split()))
        if is_total or (stands_out and index > 1 and (is_set_off or is_sentence)):
            raise InputError(
                f"{path}, line {lines[index]}: this looks like {'totals' if is_total else 'a note'}"
                ". Remove it, or if it is a record, make it the first."
            )


def _records(text: str, path: Path) -> list[tuple[int, list[str]]]:
    """Those that are not blank, each with its line."""
    first = re.sub(r'"[^"]*"', "", text.lstrip()[:100_000]).splitlines() or [""]
    separator = max(",;\t|", key=first[0].count)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        records = [(reader.line_num, [_cell(cell) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: this is not CSV: {error}") from None
    return [(line, cells) for line, cells in records if any(cells)]


def _cell(text: str) -> str:
    """Spreadsheets leave no-break spaces, which no search in an application would find."""
    return text.replace("\xa0", " ").strip()
