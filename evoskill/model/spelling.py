"""The other ways in which a page may spell a task's value."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import lru_cache
from urllib.parse import quote

from evoskill.language import months, wording

_DATE_SPELLINGS = (
    "{y}-{mm}-{dd}", "{mm}/{dd}/{y}", "{dd}/{mm}/{y}", "{dd}.{mm}.{y}", "{y}/{mm}/{dd}",
    "{m}/{d}/{y}", "{d}/{m}/{y}", "{month} {d}, {y}", "{d} {month} {y}", "{mon} {d}, {y}",
    "{d} {mon} {y}", "{y}年{m}月{d}日",
)  # fmt: skip
_DATES = {"date:" + re.sub("[{}]", "", spelling): spelling for spelling in _DATE_SPELLINGS}
_YEAR_FIRST = r"(?P<y>\d{4})(?:[-/]|[.年년] ?)(?P<m>\d\d?)(?:[-/]|[.月월] ?)(?P<d>\d\d?)[日일]?"
_NAME = r"(?P<m>[^\W\d]{3,12})\.?"
_READABLE_DATES = (
    _YEAR_FIRST,
    r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})",
    rf"{_NAME} (?P<d>\d\d?), (?P<y>\d{{4}})",
    rf"(?P<d>\d\d?)(?:\.|er|º)?(?: de |[ -]){_NAME}(?: de |[ -])(?P<y>\d{{4}})",
)
_YEAR_LAST = r"(\d\d?)[/-](\d\d?)[/-](\d{4})"  # nothing in it says which part is the month
_ANY_DATE = [re.sub(r"\((?:\?P<\w>|(?!\?))", "(?:", p) for p in (*_READABLE_DATES, _YEAR_LAST)]
DATE = re.compile("|".join(_ANY_DATE))
"""What may be a date inside a text. `days_meant` tells."""
NUMERIC_DATE = re.compile(rf"(?<![\dA-Za-z])(?:{'|'.join([*_ANY_DATE[:2], _ANY_DATE[-1]])})(?!\d)")
MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September",
          "October", "November", "December")  # fmt: skip
_ENGLISH_MONTHS = {name.lower()[:end]: n for n, name in enumerate(MONTHS, 1) for end in (3, None)}
DATE_ORDERS = ("mdy", "dmy")
"""Spellings that read a date with slashes in this order, and write it as ISO does."""
DATE_SPELLINGS = tuple(_DATES)
_NUMBERS = {"number": "", "number:.": ".", "number:,": ","}
"""These write a number as a program does. The last two read "1.200" by that decimal mark."""
NUMBER_SPELLINGS = ("money", *_NUMBERS)
SPELLINGS = ("", *_DATES, "money", "lower", "upper", "slug", "underscored", *_NUMBERS)
DATE_PARTS = {
    "year": ("date:y",), "month": ("date:m", "date:mm", "date:month", "date:mon"),
    "day": ("date:d", "date:dd"),
}  # fmt: skip
_LAYOUTS = _DATES | {s: f"{{{s[5:]}}}" for spellings in DATE_PARTS.values() for s in spellings}


def month_number(name: str) -> int | None:
    """English needs no look at CLDR, which takes a moment to load."""
    return _ENGLISH_MONTHS.get(name.lower()) or months.month_numbers().get(name.casefold())


def _day(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError):
        return date(
            int(year), int(month) if month.isdigit() else month_number(month) or 0, int(day)
        )
    return None


@lru_cache(maxsize=512)
def as_date(value: str) -> date | None:
    """The day that a value is by its form alone."""
    if re.search(r"\d{4}", value):
        bare = re.sub(r"(?<=\d)(?:\.| ?(?:[грr]\.?|года|року))$", "", " ".join(value.split()))
        for layout in _READABLE_DATES:
            if found := re.fullmatch(layout, bare):
                return _day(found["y"], found["m"], found["d"])
    return None


_CURRENCY = "$€£¥"
_AMOUNT = re.compile(rf"\s*[{_CURRENCY}]?\s*[-−]?\d(?:[\d.,'’\s]*\d)?\s*[{_CURRENCY}]?\s*")
_GROUP = re.compile(r"[^\W_]+(?:[+#-]+$)?")  # with the signs that end A+ and C#


def days_meant(value: str) -> list[date]:
    """The days that a value may stand for. 01/02/2024 has two."""
    slashed = filter(None, (spell(value, order) for order in DATE_ORDERS))
    return [day] if (day := as_date(value)) else [*map(date.fromisoformat, dict.fromkeys(slashed))]


def readings(value: str) -> dict[str, str]:
    """By decimal mark, the number that a text is, as a program writes it. "1.250" has two."""
    bare = value.strip().strip(_CURRENCY + "%").strip().replace("−", "-")
    found = {}
    for point, other in (".,", ",."):
        # The second kind of grouping is India's: 12,34,567.
        gap = rf"[{other}'’ \u00a0\u202f]"
        whole = rf"\d+|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
        if number := re.fullmatch(rf"([-+]?)({whole}|)(?:[{point}](\d+))?", bare, re.A):
            digits, fraction = re.sub(r"\D", "", number[2]), number[3] and f".{number[3]}"
            if digits or fraction:
                found[point] = f"{number[1].strip('+')}{digits or 0}{fraction or ''}"
    return found


def as_number(value: str) -> Decimal | None:
    """The number that a text is. Where it may be two, it is read as English writes it."""
    found = readings(value) if _AMOUNT.fullmatch(value) else {}
    return Decimal(found.get(".") or found[","]) if found else None


def numbers_meant(value: str, mark: str = "") -> set[Decimal]:
    """The numbers that a text may stand for. "1.250" has two, unless `mark` is the decimal one."""
    found = readings(value)
    return {Decimal(found[mark])} if mark in found else set(map(Decimal, found.values()))


def _as_programs_write(value: str, mark: str) -> str | None:
    """None for a code such as 007, and for what may be two numbers."""
    found = readings(value) if _AMOUNT.fullmatch(value) and not re.match(r"0\d", value) else {}
    return found.get(mark) or (min(found.values()) if len({*found.values()}) == 1 else None)


def as_ordinal(value: str) -> int | None:
    is_one = re.fullmatch(r"\d{1,4}", value) or wording.ORDINAL.fullmatch(value)
    return int(found[0]) if is_one and (found := re.search(r"\d+", value)) else None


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
            # Nobody writes 1.20 as "1.200", but half of Europe writes 1200 so.
            number = None if "." in value and len(numbers_meant(value)) > 1 else as_number(value)
            exact = number is not None and Decimal(f"{number:.2f}") == number
            return f"{number:.2f}" if exact else None
        case "number" | "number:." | "number:,":
            return _as_programs_write(value, _NUMBERS[spelling])
        case "mdy" | "dmy":
            day = as_date(value)
            if found := re.fullmatch(_YEAR_LAST, value):
                day = _day(found[3], found[spelling.index("m") + 1], found[spelling.index("d") + 1])
            return day.isoformat() if day else None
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
        if spelling == "slug" and as_number(value) is not None:
            continue  # it makes 1200 of "1.200", and would make 95 of "9,5"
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
