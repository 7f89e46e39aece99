"""From the text of a cell to the value that a column gives for it."""

import re
from collections.abc import Iterable
from decimal import Decimal

from evoskill.model import template
from evoskill.model.listing import VALUE, Column
from evoskill.model.spelling import as_date, readings

Value = str | int | float | bool | None
NUMBER = r"\d(?:[\d.,'’ ]*\d)?"
_SIGNS = "-−"


class Unreadable(ValueError):
    """A cell's text is not of its column's form."""


def value_of(column: Column, text: str, mark: str = "") -> Value:
    """`mark` is the decimal mark to go by if the column has none."""
    is_worded = column.form in ("text", "upper", "lower") and not column.around
    if not text or text in column.blanks or not (is_worded or any(map(str.isalnum, text))):
        return None if column.null else ""
    if column.form in ("numeral", "number"):
        return _number(column, text, column.mark or mark)
    text = _inner(column.around, text, ".+")
    match column.form:
        case "upper":
            return text.upper()
        case "lower":
            return text.lower()
        case "date" if day := as_date(text):
            return day.isoformat()
        case "boolean" if text.lower() in ("true", "false"):
            return text.lower() == "true"
        case "text":
            return text
    raise Unreadable(f"no {column.form}")


def mark_of(texts: Iterable[str]) -> str:
    """The decimal mark, if these texts' numbers allow only one."""
    marks = {".", ","}
    for number in (found for text in texts for found in re.findall(NUMBER, text)):
        marks &= readings(number).keys() or marks
    return marks.pop() if len(marks) == 1 else ""


def _number(column: Column, text: str, mark: str) -> Value:
    """The sign may stand before the currency. Any other new text may change what is meant."""
    is_negative = text[0] in _SIGNS
    inner = _inner(column.around, text[is_negative:], rf"[{_SIGNS}]?{NUMBER}")
    found = readings("-" * is_negative + inner)
    numbers = {found[mark]} if mark in found else set() if column.mark else set(found.values())
    if len(numbers) != 1 or not re.fullmatch(rf"[{_SIGNS}]?{NUMBER}", inner):
        raise Unreadable("no number, or one that can be read in two ways")
    number = numbers.pop()
    if column.form == "numeral":
        return number
    if "." not in number:
        return int(number)
    if Decimal(str(float(number))) != Decimal(number):
        raise Unreadable("a number with too many digits")
    return float(number)


def _inner(arounds: list[str], text: str, value: str) -> str:
    """What stands in the place of `{value}`, if that can be only one thing."""
    found = {
        hit[1]
        for around in arounds
        for greedy in (True, False)
        if (hit := re.fullmatch(_pattern(around, value, greedy=greedy), text)) and hit.lastindex
    }
    if arounds and len(found) != 1:
        raise Unreadable(f"not like {template.show(arounds[0])}")
    return found.pop() if arounds else text


def _pattern(around: str, value: str, *, greedy: bool) -> str:
    own = f"({value}?)" if value == ".+" and not greedy else f"({value})"
    other = ".*?" if greedy else ".*"
    return "".join(
        re.escape(part) if isinstance(part, str) else own if part.name == VALUE else other
        for part in template.parse(around)
    )
