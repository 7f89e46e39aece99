"""The other ways in which a page may spell a task's value."""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from urllib.parse import quote

_DATE_SPELLINGS = (
    "{y}-{mm}-{dd}", "{mm}/{dd}/{y}", "{dd}/{mm}/{y}", "{dd}.{mm}.{y}", "{y}/{mm}/{dd}",
    "{m}/{d}/{y}", "{d}/{m}/{y}", "{month} {d}, {y}", "{d} {month} {y}", "{mon} {d}, {y}",
    "{d} {mon} {y}", "{y}年{m}月{d}日",
)  # fmt: skip
_DATES = {"date:" + re.sub("[{}]", "", spelling): spelling for spelling in _DATE_SPELLINGS}
# 01/02/2024 is left out on purpose: nothing says which part is the month.
_READABLE_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%B %d, %Y", "%d %B %Y", "%b %d, %Y",
                   "%d %b %Y", "%Y年%m月%d日")  # fmt: skip
MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September",
          "October", "November", "December")  # fmt: skip
DATE_ORDERS = {"mdy": "%m/%d/%Y", "dmy": "%d/%m/%Y"}
"""Spellings that read a date with slashes in this order, and write it as ISO does."""
SPELLINGS = ("", *_DATES, "money", "lower", "upper", "slug", "underscored")
DATE_PARTS = {
    "year": ("date:y",), "month": ("date:m", "date:mm", "date:month", "date:mon"),
    "day": ("date:d", "date:dd"),
}  # fmt: skip
_LAYOUTS = _DATES | {s: f"{{{s[5:]}}}" for spellings in DATE_PARTS.values() for s in spellings}


@lru_cache(maxsize=512)
def as_date(value: str) -> date | None:
    if re.search(r"\d{4}", value):
        for layout in _READABLE_DATES:
            try:
                return datetime.strptime(value, layout).date()
            except ValueError:
                continue
    return None


_GROUP = re.compile(r"[^\W_]+(?:[+#-]+$)?")  # with the signs that end A+ and C#


def days_meant(value: str) -> list[date]:
    """The days that a value may stand for. 01/02/2024 has two."""
    slashed = filter(None, (spell(value, order) for order in DATE_ORDERS))
    return [day] if (day := as_date(value)) else [*map(date.fromisoformat, dict.fromkeys(slashed))]


def as_number(value: str) -> Decimal | None:
    number = re.fullmatch(r"[$€£¥]?\s*(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)", value.strip())
    return Decimal(number[1].replace(",", "")) if number else None


def numbers_meant(value: str, mark: str = "") -> set[Decimal]:
    """The numbers that a text may stand for. "1.250" has two, unless `mark` is the decimal one."""
    bare = value.strip().strip("$€£¥%").strip().replace("−", "-")
    found = {}
    for point, other in (".,", ",."):
        # The second kind of grouping is India's: 12,34,567.
        gap = rf"[{other}'’ \u00a0\u202f]"
        whole = rf"\d+|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
        if number := re.fullmatch(rf"([-+]?)({whole}|)(?:[{point}](\d+))?", bare, re.A):
            digits = re.sub(r"\D", "", number[2])
            if digits or number[3]:
                found[point] = Decimal(f"{number[1]}{digits or 0}.{number[3] or 0}")
    return {found[mark]} if mark in found else set(found.values())


def as_ordinal(value: str) -> int | None:
    found = re.fullmatch(r"第?(\d{1,4})(?:st|nd|rd|th|[个条项行])?", value)
    return int(found[1]) if found else None


def spell(value: str, spelling: str) -> str | None:
    """`value` in that spelling, or None where it has none."""
    match spelling:
        case "":
            return value
        case "url":
            return quote(value, safe="")
        case "lower":
            return value.lower()
        case "upper":
            return value.upper()
        case "underscored":
            return value.replace(" ", "_")
        case "slug":
            return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", value.lower())).strip("-")
        case "money":
            number = as_number(value)
            exact = number is not None and Decimal(f"{number:.2f}") == number
            return f"{number:.2f}" if exact else None
        case "mdy" | "dmy" if "/" in value:
            with suppress(ValueError):
                return datetime.strptime(value, DATE_ORDERS[spelling]).date().isoformat()
    day = as_date(value)
    if day is None or spelling not in _LAYOUTS:
        return None
    month = MONTHS[day.month - 1]
    return _LAYOUTS[spelling].format(
        y=day.year, m=day.month, d=day.day, mm=f"{day.month:02}", dd=f"{day.day:02}",
        month=month, mon=month[:3],
    )  # fmt: skip


def spellings(value: str) -> dict[str, str]:
    """Each distinct text that stands for `value`, with the first spelling that gives it."""
    found: dict[str, str] = {}
    for spelling in SPELLINGS:
        if text := spell(value, spelling):
            found.setdefault(text, spelling)
    return found


def same_entry(held: str, wanted: str, *, masked: bool = False) -> bool:
    """Whether a field that holds `held` took `wanted`. A mask may add punctuation."""
    if held.split() == wanted.split():
        return True
    if not masked:
        return False
    a, b = numbers_meant(held), numbers_meant(wanted)
    if a and b:
        return not a.isdisjoint(b)
    if b and not wanted.isdigit() and " " not in wanted:
        return False
    if a and "," in wanted:  # a mistyped number, which a mask must not make into another
        return False
    one, other = (_GROUP.findall(text.casefold()) for text in (held, wanted))
    whole = "".join(one)
    if whole != "".join(other):
        return False
    # Grouping tells 1/11 from 11/1. It says nothing in a number as long as a telephone's.
    is_long_number = whole.isdigit() and len(whole) > len("yyyymmdd")
    return one == other or 1 in (len(one), len(other)) or is_long_number
