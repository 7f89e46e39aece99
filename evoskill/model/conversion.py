"""Numbers and dates, from the way their source writes them to the way a control takes them."""

import re
from collections.abc import Collection
from datetime import date
from typing import Any, Self

from evoskill.errors import InputError
from evoskill.language.locales import Convention
from evoskill.model import template
from evoskill.model.skill import Skill
from evoskill.model.spelling import (
    DATE_ORDERS,
    DATE_SPELLINGS,
    NUMBER_SPELLINGS,
    as_date,
    as_number,
    days_meant,
    readings,
    spell,
)
from evoskill.model.text import quote

UNKNOWN, PROGRAM = Convention(), Convention(".")
_BARE_NUMBER = re.compile(r"[-−]?(?!0\d)\d(?:[\d.,'’\s]*\d)?")
_SHORT_YEAR = re.compile(r"\d\d?([./-])\d\d?\1\d\d")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/-])(\d\d?)\2\d\d(?:\d\d)?(?: .*)?")
_WITH_UNIT = re.compile(
    r"((?:[A-Z]{0,2}[$€£¥₹₩]\s?|[A-Z]{3}\s)?\+?)([-−]?[.,]?\d(?:[\d.,'’\s]*\d)?)"
    r"(\s?[$€£¥₹₩₽₺₴%円元원]|\s[^\W\d]{1,3}\.?|)"
)


class Written(str):
    """A text with its source's convention. What that leaves open, no page's locale settles."""

    convention = UNKNOWN

    @classmethod
    def of(cls, text: str, convention: Convention) -> Self:
        written = cls(text)
        written.convention = convention
        return written


def with_convention(data: Any, convention: Convention) -> Any:
    """Plain data, with each text that has no convention of its own given this one."""
    if isinstance(data, dict):
        return {key: with_convention(item, convention) for key, item in data.items()}
    if isinstance(data, list):
        return [with_convention(item, convention) for item in data]
    is_bare = isinstance(data, str) and not isinstance(data, Written)
    return Written.of(data, convention) if is_bare and any(convention) else data


def split_unit(value: str) -> tuple[str, str, str]:
    """What stands before a number, the number, and what follows it, as in "9,50 €"."""
    found = _WITH_UNIT.fullmatch(value)
    return (found[1], found[2], found[3]) if found else ("", value, "")


def _convention(value: str, otherwise: Convention) -> Convention:
    return value.convention if isinstance(value, Written) else otherwise


def numbers_in(value: str, otherwise: Convention = UNKNOWN) -> set[str]:
    """The numbers that a value may be, as a program writes them."""
    found = readings(value) if as_number(value) is not None else {}
    mark = _convention(value, otherwise).decimal
    if not (any(otherwise) or isinstance(value, Written)) and "," in value:
        mark = "."  # with no sign of a locale, "1,200" is English
    return {found[mark]} if mark in found else {*found.values()}


def number_in(value: str, otherwise: Convention = UNKNOWN) -> str | None:
    """None if the value is no number. Raises InputError if it may be two."""
    found = sorted(numbers_in(value, otherwise), key=float)
    if len(found) > 1:
        raise InputError(
            f"{quote(value)} may be {found[0].rstrip('0').rstrip('.')} or {found[1]}: "
            "set `locale`, such as de-DE or en-US, to say how numbers are written"
        )
    return found[0] if found else None


def day_in(value: str, otherwise: Convention = UNKNOWN) -> date | None:
    """None if the value is no date. Raises InputError if it may be two."""
    days, order = days_meant(value), _convention(value, otherwise).order
    if len(days) > 1 and not order:
        raise InputError(
            f"{quote(value)} may be {days[0]} or {days[1]}: "
            "set `locale`, such as en-GB or en-US, to say whether the day comes first"
        )
    return days[DATE_ORDERS.index(order) if len(days) > 1 else 0] if days else None


def respelled(value: str, spelling: str, otherwise: Convention = UNKNOWN) -> str | None:
    """Like `spell`, with what is ambiguous settled by the value's convention, or refused."""
    if spelling in ("money", "number") and (number := number_in(value, otherwise)):
        return spell(_unambiguous(number), spelling) if spelling == "money" else number
    if spelling.startswith("date:") and (day := day_in(value, otherwise)):
        return spell(day.isoformat(), spelling)
    return spell(value, spelling)


def _unambiguous(number: str) -> str:
    """1.200 as 1.2000, which nobody takes for twelve hundred."""
    return f"{number}0" if len({*readings(number).values()}) > 1 else number


def for_skill(
    skill: Skill, name: str, value: str, given: Convention, page: Convention = UNKNOWN
) -> str:
    """The value as the skill's example was written, if both are dates or both are numbers.

    `given` is the convention that the user has named. Raises InputError if the value is ambiguous.
    """
    parameter = next((p for p in skill.parameters if p.name == name), None)
    if parameter is None or parameter.secret or parameter.pinned:
        return value
    if value == parameter.example and not any(_convention(value, UNKNOWN)):
        return value
    slots = (slot for step in skill.steps for text in step.uses() for slot in template.parse(text))
    used = {s.spelling for s in slots if isinstance(s, template.Slot) and s.name == name}
    if not used:
        return value
    if days_meant(parameter.example):
        return _like_date(value, parameter.example, used, given, page)
    if _DAY_AND_MONTH.fullmatch(parameter.example):
        return _in_order(value, _order_of(parameter.example, used, given.or_else(page)))
    (before, number, after), example = split_unit(value), split_unit(parameter.example)[1]
    is_fraction = re.fullmatch(r"-?[.,]\d+", number)
    if as_number(example) is None or not (_BARE_NUMBER.fullmatch(number) or is_fraction):
        return value
    bare = re.sub(r"^(-?)(?=[.,])", r"\g<1>0", number)
    bare = Written.of(bare, value.convention) if isinstance(value, Written) else bare
    written = _like_number(bare, example, used, given, page)
    return value if written == bare else before + written + after


def _order_of(example: str, used: Collection[str], otherwise: Convention) -> str:
    """Whether the field takes the day first. An example that cannot tell was read as tasks are."""
    if not (found := _DAY_AND_MONTH.fullmatch(example)):
        return next((order for order in DATE_ORDERS if order in used), "")
    shown = "dmy" if int(found[1]) > 12 else "mdy" if int(found[3]) > 12 else otherwise.order
    return next((order for order in DATE_ORDERS if order in used), shown)


def _in_order(value: str, order: str) -> str:
    """For a date that is not converted: it has a time or a short year, or the example has."""
    source = _convention(value, UNKNOWN).order
    if _DAY_AND_MONTH.fullmatch(value) and source and order and source != order:
        raise InputError(
            f"{quote(value)} has its day and month in the other order than the field takes: "
            "write it as the page does, and give that `locale`"
        )
    return value


def _like_date(
    value: str, example: str, used: Collection[str], given: Convention, page: Convention
) -> str:
    if _SHORT_YEAR.fullmatch(value):
        raise InputError(f"{quote(value)} is no certain date: write its year in full")
    order, source = _order_of(example, used, given.or_else(page)), _convention(value, given)
    is_alike = re.sub(r"\d+", "0", value) == re.sub(r"\d+", "0", example)
    is_open = is_alike and len(days_meant(value)) > 1 and not source.order
    if is_open and not (order and isinstance(value, Written)):
        return value  # it is written for this field, as the example was
    if (day := day_in(value, given.or_else(page))) is None:
        return _in_order(value, order)
    if is_alike and (as_date(value) or spell(value, order or source.order) == day.isoformat()):
        return value
    if "" not in used:
        return day.isoformat()
    if not (slashed := _DAY_AND_MONTH.fullmatch(example)):
        return _laid_out(day, example) or (value if as_date(value) else day.isoformat())
    if not (order := order or source.order):
        if is_alike:
            return value
        raise InputError(
            f"the skill's example {quote(example)} does not show whether the day comes first: "
            "set `locale`, such as en-GB or en-US"
        )
    parts = (day.day, day.month) if order == "dmy" else (day.month, day.day)
    width = min(len(slashed[1]), len(slashed[3]))
    return slashed[2].join([*(f"{part:0{width}}" for part in parts), str(day.year)])


def _laid_out(day: date, example: str) -> str | None:
    """As the example is written. None if that has a month's name in another language."""
    if layout := next((s for s in DATE_SPELLINGS if spell(example, s) == example), None):
        return spell(day.isoformat(), layout)
    pieces = re.split(r"(\d+)", example)
    if len(numbers := pieces[1::2]) == 3:
        parts = [day.year, day.month, day.day][:: 1 if len(numbers[0]) == 4 else -1]
        pieces[1::2] = (f"{part:0{min(map(len, numbers))}}" for part in parts)
        return "".join(pieces)
    return None


def _like_number(
    value: str, example: str, used: Collection[str], given: Convention, page: Convention
) -> str:
    found = readings(value)
    if value.lstrip("-").isdigit() or not found:
        return value
    source = _convention(value, given).decimal
    # A spelling with a mark of its own settles only what the value's source leaves to it.
    spelled = NUMBER_SPELLINGS if source or isinstance(value, Written) else NUMBER_SPELLINGS[:2]
    if "" not in used and not {*used}.isdisjoint(spelled):
        number = number_in(value, given.or_else(page)) or value
        return _unambiguous(number)
    shown = readings(example)
    if len(shown) == 1:
        mark = min(shown)
    elif isinstance(value, Written) or source:
        mark = page.decimal or source
    else:
        return value
    is_open = len({*found.values()}) > 1
    if is_open and not (source or isinstance(value, Written)):
        return value  # it is written for this field, which reads it as it always has
    number = number_in(value, given) or value
    is_read = found.get(mark) == number and (page.decimal or len(shown) == 1 or "." in number)
    # A field that took the other mark may well take its page's own too, and so no grouping by it.
    if is_read and (page.decimal in ("", mark) or page.decimal not in value):
        return value
    return number.replace(".", mark or ("," if "," in found else "."))


def for_control(value: str, control: str, given: Convention, page: Convention) -> str:
    """The value as a native date or number field takes it. Raises InputError if it is ambiguous."""
    if control == "date":
        day = day_in(value, given.or_else(page))
        return day.isoformat() if day else value
    if control != "number" or not _BARE_NUMBER.fullmatch(value):
        return value
    # A program may have written "1.125", whatever the language of the page.
    may_group = any(page) and page.decimal != "."
    by_page = page if "," in value else UNKNOWN if may_group else PROGRAM
    return number_in(value, given.or_else(by_page)) or value
