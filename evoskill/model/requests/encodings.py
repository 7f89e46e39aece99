"""The ways in which a request may carry what was entered."""

import html
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal
from unicodedata import combining, normalize

from evoskill.model import template
from evoskill.model.spelling import DATE_ORDERS, days_meant, numbers_meant, same_entry, spell
from evoskill.model.template import Values
from evoskill.model.text import words

Encoding = Literal[
    "decimal point", "decimal comma", "cents", "day", "midnight", "markup", "file", "option", "off",
    "item", "code",
]  # fmt: skip
"""
- `decimal point`, `decimal comma`: a number, where this mark settles what "1.250" means.
- `cents`: a hundred times the number.
- `day`: a date or a time on that day. `midnight`: the start of that day in some time zone.
- `markup`: HTML whose text is the value.
- `file`: the name of the file at that path.
- `option`: the value that the page gives the option of that name.
- `code`: the first words of a choice's name, in any case and without accents.
- `item`: one of several texts with commas or the like between them.
- `off`: a switch that is off, or left out.
"""
_MARKS = {"decimal point": ".", "decimal comma": ","}
_OFF = ("", "false", "0", "off", "no", "null")
_BLOCK = re.compile(r"</?(?:p|div|br|li|h\d|tr|td|blockquote|pre)\b[^<>]*>", re.I)


def text_of(markup: str) -> str:
    return html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", _BLOCK.sub(" ", markup))).strip()


def moment_of(sent: str) -> datetime | None:
    """An ISO date or time, or seconds or milliseconds since 1970, also as .NET writes them."""
    if epoch := re.fullmatch(r"(?:/Date\()?(\d{9,10})(\d{3})?(?:[+-]\d{4})?(?:\)/)?", sent):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(sent)
    return None


def day_of(sent: str, encoding: str) -> date | None:
    moment = moment_of(sent)
    if moment is None or encoding == "day":
        return moment and moment.date()
    on_the_hour = moment.minute % 15 == 0 and not moment.second and moment.year < 9999
    return (moment + timedelta(hours=13)).date() if on_the_hour else None


def is_encoded(value: str, sent: str, encoding: str) -> bool:
    """Whether `sent` is `value` in an encoding that needs nothing but the two texts."""
    match encoding:
        case "decimal point" | "decimal comma":
            # A request is not written for people, so its own mark is the point.
            return not numbers_meant(value, _MARKS[encoding]).isdisjoint(numbers_meant(sent, "."))
        case "cents":
            return any(number / 100 in numbers_meant(value) for number in numbers_meant(sent))
        case "day" | "midnight":
            return day_of(sent, encoding) in days_meant(value)
        case "file":
            return re.split(r"[/\\]", sent)[-1] in (
                re.split(r"[/\\]", path)[-1] for path in value.split("\n")
            )
        case "item":
            return value.strip() in map(str.strip, [sent, *re.split(r"[,;|\n]", sent)])
        case "code":
            name, code = _folded(value), _folded(sent)
            is_short = bool(code) and code == name[: len(code)] and all(map(str.isalpha, name))
            return is_short or "".join(code) == "".join(name)
        case "off":
            return sent.lower() in _OFF
    return False


def carries(wanted: str, sent: str, values: Values, encoding: str = "") -> bool:
    """Whether a field's text is the template `wanted`, with these values and in this encoding."""
    if encoding in _MARKS and not numbers_meant(template.show(wanted, values)):
        encoding = ""  # the example was a number by chance
    if encoding not in ("", "markup"):
        value = template.show(wanted, values)
        orders = (p.spelling for p in template.parse(wanted) if not isinstance(p, str))
        ordered = next((spell(value, order) for order in orders if order in DATE_ORDERS), None)
        return is_encoded(ordered or value, sent, encoding)
    # A browser writes what the form's charset lacks as a character reference.
    forms = [sent, text_of(sent) if encoding else re.sub(r"&#\d+;", _unescaped, sent)]
    if any(template.matches(wanted, form, values) for form in forms):
        return True
    if len(template.parse(wanted)) != 1 or not template.names(wanted):
        return False
    # An application may send 9.50 as 9.5, or a masked entry with its punctuation.
    return any(same_entry(form, template.show(wanted, values), masked=True) for form in forms)


def _folded(text: str) -> list[str]:
    """Its words, without their accents."""
    return words("".join(c for c in normalize("NFD", text) if not combining(c)))


def _unescaped(reference: re.Match[str]) -> str:
    return html.unescape(reference[0][:12])
