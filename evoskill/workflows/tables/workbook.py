"""The cells of an xlsx workbook's sheet."""

import io
import re
import warnings
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zipfile import BadZipFile, ZipFile

from evoskill.errors import InputError
from evoskill.model.conversion import PROGRAM, Written
from evoskill.model.text import quote
from evoskill.workflows.tables.grid import Grid, Line, trimmed

MAX_UNPACKED_MEGABYTES, MAX_CELLS = 50, 2_000_000
_NOISE = Decimal("1e-10")  # what binary arithmetic leaves: 100.1 - 100 is 0.0999999999999943
_SUM = re.compile(r"=\+?(?:SUM\(|SUBTOTAL\(\d+,)(?:\$?([A-Z]+)\$?\d+:\$?\1\$?\d|\w*\[[^@])", re.I)


def read_workbook(data: bytes, source: str, name: str | None) -> Grid:
    values, formulas = (_open(data, source, as_values) for as_values in (True, False))
    sheet = _chosen(values, source, name)
    if sheet.max_row * sheet.max_column > MAX_CELLS:
        raise InputError(
            f"{source} has more than {MAX_CELLS:,} cells: copy its rows to a new sheet"
        )
    merged = {
        row
        for area in sheet.merged_cells.ranges
        if area.max_row > area.min_row
        for row in range(area.min_row + 1, area.max_row + 1)
    }
    lines: list[Line] = []
    pairs = zip(sheet.iter_rows(), formulas[sheet.title].iter_rows(), strict=True)
    for number, (cells, written) in enumerate(pairs, 1):
        fault = next(filter(None, map(_fault, cells, written)), "")
        texts = [_text(cell.value, cell.number_format) for cell in cells]
        if not (any(texts) or fault):
            continue
        if number in merged:
            fault = fault or "it shares a merged cell with the row above: unmerge it, and fill both"
        if number in sheet.row_dimensions and sheet.row_dimensions[number].hidden:
            fault = fault or "it is hidden, or filtered out: show it, or remove it"
        has_sum = any(cell.data_type == "f" and _SUM.match(str(cell.value)) for cell in written)
        is_set_off = bool(lines) and number > lines[-1].number + 1
        lines.append(Line(number, texts, is_set_off, has_sum, fault))
    return Grid(lines, notes=[f"The sheet is {quote(sheet.title)}."])


def _open(data: bytes, source: str, as_values: bool) -> Any:
    from openpyxl import load_workbook

    try:
        with ZipFile(io.BytesIO(data)) as archive:
            size = sum(part.file_size for part in archive.infolist())
        if size <= MAX_UNPACKED_MEGABYTES * 10**6:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of styles and extensions, which are not used
                return load_workbook(io.BytesIO(data), data_only=as_values, keep_links=False)
    except (BadZipFile, KeyError, ValueError, TypeError, OSError, SyntaxError, EOFError):
        raise InputError(f"{source} is no xlsx workbook, or is damaged: save it as CSV") from None
    raise InputError(f"{source} is larger than {MAX_UNPACKED_MEGABYTES} MB when unpacked")


def _chosen(book: Any, source: str, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        if name not in sheets:
            raise InputError(f"{source} has no sheet {quote(name)}; it has {_listed(sheets)}")
        return sheets[name]
    shown = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    used = {s.title: s for s in shown if s.max_row > 1 or s.max_column > 1 or s["A1"].value}
    if len(used) > 1:
        raise InputError(f"{source} has the sheets {_listed(used)}: name one with `sheet`")
    if not used:
        raise InputError(f"{source} is empty: its first row names the columns")
    return used.popitem()[1]


def _listed(sheets: dict[str, Any]) -> str:
    return ", ".join(quote(title, 40) for title in [*sheets][:10])


def _fault(cell: Any, written: Any) -> str:
    if cell.data_type == "e":
        return f"the cell {cell.coordinate} holds the error {cell.value}"
    if written.data_type == "f" and cell.value is None and cell.data_type == "n":
        return f"the formula in {cell.coordinate} has no result: open the file, and save it again"
    return ""


def _text(value: object, layout: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() if value >= 0 and (code := _as_code(value, layout)):
            return code
        case int() | float():
            return Written.of(_number(value, layout), PROGRAM)
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case datetime() | time():
            return str(value.replace(microsecond=0)).removesuffix(":00")
        case date():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            sign = "-" if value < timedelta() else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return trimmed(str(value).replace("_x000D_", ""))  # how Excel stores a carriage return


def _as_code(value: int, layout: str) -> str | None:
    """A number whose format makes a code of it, such as 01310-100 or K-00420."""
    mask = re.sub(r'["\\]', "", layout.partition(";")[0])
    if not re.fullmatch(r"(?:[A-Za-z]+-?)?00+(?:[-/]0+)*", mask) or not mask.strip("0"):
        return None
    digits = [*str(value).zfill(mask.count("0"))]
    if len(digits) > mask.count("0"):
        mask = mask.replace("0", "0" * (len(digits) - mask.count("0") + 1), 1)
    return "".join(digits.pop(0) if sign == "0" else sign for sign in mask)


def _number(value: float, layout: str) -> str:
    """With the zeros that its format shows, as in 00420 and 9.50. It is never rounded to them."""
    layout = re.sub(r'"[^"]*"|\[[^]]*\]|[\\_*].', "", layout.partition(";")[0])
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # Excel's precision
    if abs(number - (near := Decimal(f"{number:.6f}"))) < _NOISE:
        number = near or Decimal(0)
    number *= 100 if "%" in layout else 1
    whole, _, fraction = f"{number:f}".partition(".")
    shown = re.search(r"\.(0+)(?![0#]*E)", layout)
    fraction = fraction.rstrip("0").ljust(len(shown[1]) if shown else 0, "0")
    whole = whole.zfill(len(layout)) if re.fullmatch("0+", layout) and number >= 0 else whole
    return whole + (f".{fraction}" if fraction else "") + ("%" if "%" in layout else "")
