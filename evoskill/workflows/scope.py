"""The values that a step can refer to. One is put in once, and never read as a template."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from evoskill.errors import InputError
from evoskill.language import wording
from evoskill.language.locales import Convention
from evoskill.model import template
from evoskill.model.conversion import PROGRAM, Written, number_in, numbers_in, respelled
from evoskill.model.redaction import MARKER
from evoskill.model.spelling import NUMBER_SPELLINGS
from evoskill.model.template import Slot
from evoskill.model.text import plain, quote, squeeze
from evoskill.workflows.definition import TESTS, Step

Scope = Mapping[str, Any]
_CODE = re.compile(r"0\d")  # 010 is not 10


def lookup(reference: str, scope: Scope) -> Any:
    """`{order.lines.0.price}` goes down through mappings and lists."""
    value: Any = scope
    parts, path = reference.split("."), ""
    while parts:
        inner = dict(enumerate(value)) if isinstance(value, list) else value
        keys = list(inner) if isinstance(inner, Mapping) else []
        # A column's name may itself hold a dot.
        size = next((n for n in (len(parts), 1) if _keys(keys, parts[:n])), 1)
        found = _keys(keys, parts[:size])
        if len(found) != 1:
            has = ", ".join(quote(str(key), 30) for key in keys[:12]) or "nothing"
            raise InputError(f"{{{reference}}} has no value: {path or 'the workflow'} has {has}")
        value, path, parts = inner[found[0]], f"{path}.{found[0]}".lstrip("."), parts[size:]
    return value


def _keys(keys: list[Any], parts: list[str]) -> list[Any]:
    name = ".".join(parts)
    exact = [key for key in keys if str(key) == name]
    return exact or [key for key in keys if isinstance(key, str) and plain(key) == plain(name)]


def slots_in(texts: Iterable[str]) -> list[Slot]:
    return [part for text in texts for part in template.parse(text) if isinstance(part, Slot)]


def as_text(value: object, what: str) -> str:
    if isinstance(value, Mapping | list):
        raise InputError(f"{what} is a {'list' if isinstance(value, list) else 'record'}, not text")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return Written.of(str(value), PROGRAM)
    return value if isinstance(value, Written) else "" if value is None else str(value)


def filled(slot: Slot, scope: Scope) -> str:
    text = as_text(_kept(slot.name, scope), template.slot(slot.name))
    if (spelled := respelled(text, slot.spelling)) is None:
        said = "" if wording.SECRET_NAME.search(slot.name) else f": it is {quote(text, 40)}"
        raise InputError(f"{{{slot.name}}} cannot be written as {slot.spelling}{said}")
    return Written.of(spelled, PROGRAM) if slot.spelling in NUMBER_SPELLINGS else spelled


def _kept(reference: str, scope: Scope) -> Any:
    value = lookup(reference, scope)
    if MARKER.search(str(value)):
        raise InputError(f"{{{reference}}} holds a secret, and those are not kept")
    return value


def render(text: str, scope: Scope, fill: Callable[[Slot, Scope], str] = filled) -> str:
    return "".join(p if isinstance(p, str) else fill(p, scope) for p in template.parse(text))


def evaluate(given: Any, scope: Scope, get: Callable[[str, Scope], Any] = _kept) -> Any:
    """A reference that stands alone keeps its kind: a list stays a list."""
    if isinstance(given, list):
        return [evaluate(item, scope) for item in given]
    if isinstance(given, dict):
        return {name: evaluate(item, scope) for name, item in given.items()}
    if not isinstance(given, str):
        return given
    match template.parse(given):
        case (Slot(name, ""),):
            return get(name, scope)
        case (Slot() as slot,):
            return filled(slot, scope)
    return render(given, scope)


def holds(step: Step, scope: Scope, convention: Convention) -> bool:
    """Whether all the tests of an `if` hold. Case and spacing do not count."""
    value, what = evaluate(step.value, scope), f"the value of `{step.title}`"

    def folded(thing: object) -> str:
        return squeeze(as_text(thing, what)).casefold()

    def number(thing: object) -> Decimal:
        if (found := number_in(as_text(thing, what), convention)) is None:
            raise InputError(f"`{step.title}` compares {quote(str(thing))}, which is no number")
        return Decimal(found)

    def numbers(thing: object) -> set[Decimal]:
        text = as_text(thing, what)
        is_bare = re.fullmatch(r"-?[\d.,'’\s]+", text) and not _CODE.match(text.strip("- "))
        return {*map(Decimal, numbers_in(text, convention))} if is_bare else set()

    def same(a: object, b: object) -> bool:
        if folded(a) == folded(b) or numbers(a).isdisjoint(numbers(b)):
            return folded(a) == folded(b)
        return number(a) == number(b)

    tests: dict[str, Callable[[Any], bool]] = {
        "equals": lambda other: same(value, other),
        "one_of": lambda others: any(same(value, other) for other in others),
        "contains": lambda part: (
            any(same(item, part) for item in value)
            if isinstance(value, list)
            else folded(part) in folded(value)
        ),
        "above": lambda other: number(value) > number(other),
        "below": lambda other: number(value) < number(other),
    }
    given = {name: getattr(step, name) for name in TESTS}
    return all(tests[n](evaluate(other, scope)) for n, other in given.items() if other is not None)
