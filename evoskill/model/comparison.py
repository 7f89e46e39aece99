"""Comparing a text from a screen with a task's threshold. Any doubt raises Incomparable."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import product
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from evoskill.language import conditions
from evoskill.model import template
from evoskill.model.skill import Condition, Operator
from evoskill.model.spelling import days_meant
from evoskill.model.template import Values
from evoskill.model.text import quote, squeeze, words

T = TypeVar("T", Decimal, date)
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?![\d,])")


class Incomparable(Exception):
    """The comparison has no certain result. The message says why."""


class Quantity(NamedTuple):
    number: Decimal
    unit: str
    """A currency's sign, "%" or a word, or empty."""


def _quantity() -> re.Pattern[str]:
    signs = "|".join(map(re.escape, sorted(conditions.currencies(), key=len, reverse=True)))
    return re.compile(rf"([-+]?)({signs})? ?([-+]?)(\d(?:[\d.,' ]*\d)?) ?({signs}|%|[^\W\d]+)?")


def unit_of(word: str) -> str:
    """One spelling for a unit: "€" for "EUR", "day" for "days"."""
    return conditions.currencies().get(word) or (word.removesuffix("s") if len(word) > 3 else word)


def as_quantity(text: str, page: str = "") -> Quantity | None:
    """The number that `text` is, with its unit. None if it is none, or may be one of two.

    "1,200" is twelve hundred, unless the `page` around it writes decimals with a comma.
    """
    text = squeeze(normalize("NFKC", text)).casefold().replace("−", "-").replace("’", "'")
    found = _quantity().fullmatch(text)
    if found is None:
        return None
    sign, before, digits, after = found[1] + found[3], found[2], found[4], found[5]
    number = _number(digits, decimal_comma=bool(_DECIMAL_COMMA.search(page)))
    units = {unit_of(unit) for unit in (before, after) if unit}
    scaled = after and not conditions.magnitudes().isdisjoint(words(after))
    if number is None or len(sign) > 1 or len(units) > 1 or scaled:
        return None
    return Quantity(-number if sign == "-" else number, min(units, default=""))


def _number(digits: str, *, decimal_comma: bool) -> Decimal | None:
    if found := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", digits):
        grouped = found[1] == "," and not decimal_comma
        return Decimal(digits.replace(",", "")) if grouped else None
    if re.fullmatch(r"\d+(?:[.,]\d+)?", digits):
        return Decimal(digits.replace(",", "."))
    found = re.fullmatch(r"([1-9]\d{0,2}([.,' ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?", digits)
    return Decimal(f"{found[1].replace(found[2], '')}.{found[3] or 0}") if found else None


def is_measure(text: str) -> bool:
    """Whether it is written as a number or a date, even an ambiguous one."""
    return bool(days_meant(text) or _quantity().fullmatch(squeeze(text).casefold()))


def holds(condition: Condition, values: Values, page: str = "") -> bool:
    """Whether the condition's comparison is true of these values, whatever its `negated` says."""
    texts = (condition.value, *condition.to)
    if missing := {name for text in texts for name in template.names(text)} - values.keys():
        raise Incomparable(f"nothing has given {min(missing)!r} a value")
    value, *bounds = (squeeze(template.show(text, values)) for text in texts)
    return compare(value, condition.compare or "=", bounds, unit=condition.unit, page=page)


def compare(
    value: str, operator: Operator, bounds: Sequence[str], *, unit: str = "", page: str = ""
) -> bool:
    """Compares dates or numbers, as the thresholds are; for "=", also texts.

    A number must have the `unit`, so that 400 yen are not taken for 400 euros.
    """
    if len(bounds) != (2 if operator == "between" else 1):
        raise Incomparable(f"{operator} cannot take {len(bounds)} thresholds")
    if operator == "=" and not is_measure(bounds[0]):
        return _same_text(value, bounds[0])
    if all(map(days_meant, bounds)):
        readings = product(*map(days_meant, (value, *bounds)))
        results = {_ordered(day, operator, limits) for day, *limits in readings}
        if len(results) != 1:
            raise Incomparable(f"{quote(value)} cannot be compared as a date for sure")
        return results.pop()
    shown = as_quantity(value, page)
    if shown is None:
        raise Incomparable(f"{quote(value)} cannot be read as a number for sure")
    if shown.unit != unit:
        raise Incomparable(f"{quote(value)} is not in the unit that the skill was shown")
    return _ordered(shown.number, operator, [_threshold(bound, unit) for bound in bounds])


def _threshold(text: str, unit: str) -> Decimal:
    limit = as_quantity(text)
    if limit is None:
        raise Incomparable(f"the task's {quote(text)} cannot be read as a number for sure")
    if limit.unit not in ("", unit) and (unit or limit.unit not in conditions.currencies()):
        raise Incomparable(f"the task's {quote(text)} is in another unit than the screen's value")
    return limit.number


def _ordered(value: T, operator: Operator, limits: Sequence[T]) -> bool:
    if operator == "between":
        if value in limits:
            raise Incomparable(f'"between" does not say on which side {value} itself lies')
        return min(limits) < value < max(limits)
    return {"<": value < limits[0], ">": value > limits[0], "=": value == limits[0],
            "<=": value <= limits[0], ">=": value >= limits[0]}[operator]  # fmt: skip


def _same_text(value: str, wanted: str) -> bool:
    """Case does not count. "Overdue (3 days)" is neither "Overdue" nor anything else."""
    if value.casefold() == wanted.casefold() and value:
        return True
    ours, theirs = words(value), words(wanted)
    cut_off = value.endswith(("…", "..."))
    alike = set(ours) <= set(theirs) or set(theirs) <= set(ours) or "".join(ours) == "".join(theirs)
    grammar = conditions.Grammar.of(wanted)
    several = "," in wanted or grammar.joins.search(wanted) or grammar.negation.match(wanted)
    if cut_off or alike or several or is_measure(value):
        raise Incomparable(f"it is not certain whether {quote(value)} counts as {quote(wanted)}")
    return False
