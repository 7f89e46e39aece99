"""The values that a step can refer to. One is put in once, and never read as a template."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.redaction import MARKER
from evoskill.model.spelling import as_number, spell
from evoskill.model.template import Slot
from evoskill.model.text import plain, quote, squeeze
from evoskill.workflows.definition import TESTS, Step

Scope = Mapping[str, Any]
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")  # 010 is a code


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
    return "" if value is None else str(value)


def filled(slot: Slot, scope: Scope) -> str:
    text = as_text(_kept(slot.name, scope), template.slot(slot.name))
    if (spelled := spell(text, slot.spelling)) is None:
        raise InputError(f"{{{slot.name}}} cannot be written as {slot.spelling}")
    return spelled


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
    return render(given, scope)


def holds(step: Step, scope: Scope) -> bool:
    """Whether all the tests of an `if` hold. Case and spacing do not count."""
    value, what = evaluate(step.value, scope), f"the value of `{step.title}`"

    def folded(thing: object) -> str:
        return squeeze(as_text(thing, what)).casefold()

    def number(thing: object) -> Decimal:
        if (found := as_number(as_text(thing, what))) is None:
            raise InputError(f"`{step.title}` compares {quote(str(thing))}, which is no number")
        return found

    def meant(thing: object) -> Decimal | str:
        text = folded(thing)
        return Decimal(text) if _PLAIN_NUMBER.fullmatch(text) else text

    tests: dict[str, Callable[[Any], bool]] = {
        "equals": lambda other: meant(value) == meant(other),
        "one_of": lambda others: meant(value) in map(meant, others),
        "contains": lambda part: (
            meant(part) in map(meant, value)
            if isinstance(value, list)
            else folded(part) in folded(value)
        ),
        "above": lambda other: number(value) > number(other),
        "below": lambda other: number(value) < number(other),
    }
    given = {name: getattr(step, name) for name in TESTS}
    return all(tests[n](evaluate(other, scope)) for n, other in given.items() if other is not None)
