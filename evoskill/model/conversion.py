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
    as_number,
    days_meant,
    readings,
    spell,
)
from evoskill.model.text import quote

UNKNOWN, PROGRAM = Convention(), Convention(".")
_BARE_NUMBER = re.compile(r"[-−]?(?!0\d)\d(?:[\d.,'’\s]*\d)?")
_SHORT_YEAR = re.compile(r"\d\d?([./-])\d\d?\1\d\d")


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


def _convention(value: str, otherwise: Convention) -> Convention:
    return value.convention if isinstance(value, Written) else otherwise


def numbers_in(value: str, otherwise: Convention = UNKNOWN) -> set[str]:
    """The numbers that a value may be, as a program writes them."""
    found = readings(value) if as_number(value) is not None else {}
    mark = _convention(value, otherwise).decimal
    if not (mark or isinstance(value, Written)) and "," in value:
        mark = "."  # with no sign of a decimal comma, "1,200" is English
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
    if parameter is None or parameter.secret or parameter.pinned or value == parameter.example:
        return value
    slots = (slot for step in skill.steps for text in step.uses() for slot in template.parse(text))
    used = {s.spelling for s in slots if isinstance(s, template.Slot) and s.name == name}
    if not used:
        return value
    if days_meant(parameter.example):
        return _like_date(value, parameter.example, used, given, page)
    if as_number(parameter.example) is not None and _BARE_NUMBER.fullmatch(value):
        return _like_number(value, parameter.example, used, given, page)
    return value


def _like_date(
    value: str, example: str, used: Collection[str], given: Convention, page: Convention
) -> str:
    if _SHORT_YEAR.fullmatch(value):
        raise InputError(f"{quote(value)} is no certain date: write its year in full")
    examples = days_meant(example)
    own = [order for order in DATE_ORDERS if spell(example, order) and len(examples) == 1]
    order = next((o for o in DATE_ORDERS if o in used), own[0] if len(own) == 1 else "")
    shape, source = re.compile(r"\d+"), _convention(value, given)
    if shape.sub("0", value) == shape.sub("0", example) and len(own) < 2:
        is_other_order = order and source.order not in ("", order)
        if not is_other_order:  # it is written as the example was
            return value
    if (day := day_in(value, given.or_else(page))) is None:
        return value
    if "" not in used:
        return day.isoformat()
    shown = day_in(example, Convention(order=order or page.order or source.order)) or day
    layout = next((s for s in DATE_SPELLINGS if spell(shown.isoformat(), s) == example), None)
    return (layout and spell(day.isoformat(), layout)) or value


def _like_number(
    value: str, example: str, used: Collection[str], given: Convention, page: Convention
) -> str:
    found = readings(value)
    if value.lstrip("-").isdigit() or not found:
        return value
    if "" not in used and not {*used}.isdisjoint(NUMBER_SPELLINGS[:2]):
        number = number_in(value, given.or_else(page)) or value
        return _unambiguous(number)
    shown = readings(example)
    source = _convention(value, given).decimal
    if len(shown) == 1 and "." in min(shown.values()):
        mark = min(shown)
    elif isinstance(value, Written) or source:
        mark = page.decimal or source
    else:
        return value
    is_open = len({*found.values()}) > 1
    if is_open and not (source or isinstance(value, Written)):
        return value  # it is written for this field, which reads it as it always has
    number = number_in(value, given) or value
    if found.get(mark) == number and (page.decimal or len(shown) == 1 or "." in number):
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
    by_page = page if "," in value else UNKNOWN if page.decimal == "," else PROGRAM
    return number_in(value, given.or_else(by_page)) or value
