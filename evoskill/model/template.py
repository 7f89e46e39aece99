"""Text with slots: `{name}`, `{name|spelling}`, `{#}` for an id and `{*}` for anything.

`{{` and `}}` are braces. A value is put in once, as text, and never read as a template.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import count, takewhile
from typing import NamedTuple
from unicodedata import normalize

from evoskill.errors import InputError
from evoskill.model.spelling import spell, spellings
from evoskill.model.text import squeeze, whole, words

Values = Mapping[str, str]
ANYTHING, ID = "{*}", "{#}"
JOINED = "list:"
"""Begins the spelling of a list's items with another text between them, as in `{tags|list:;}`."""
OPAQUE_ID = r"(?=(?:[\w-]*?[A-Z]){4})(?=[\w-]*[a-z])[\w-]{12,}"
_WILDCARDS = {"*": ".*?", "#": rf"(?:[\w.,:-]*\d[\w.,:-]*|{OPAQUE_ID})"}
_COURTESIES = frozenset({"please", "kindly", "the", "请"})
_ZERO = re.compile(r"(?<![\w.,:{-])0(?![\w}]|[.,:-]\d)")
_TOKEN = re.compile(r"\{\{|\}\}|\{([^{}|]+)(?:\|([^{}]+))?\}")


class Slot(NamedTuple):
    name: str
    spelling: str = ""


def literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def slot(name: str, spelling: str = "") -> str:
    return f"{{{name}|{spelling}}}" if spelling else f"{{{name}}}"


@lru_cache(maxsize=4096)
def parse(template: str) -> tuple[str | Slot, ...]:
    parts: list[str | Slot] = []
    text, end = "", 0
    for token in _TOKEN.finditer(template):
        text += template[end : token.start()]
        end = token.end()
        if token[1] is None:
            text += token[0][0]
        else:
            parts += [text, Slot(token[1], token[2] or "")]
            text = ""
    return tuple(part for part in (*parts, text + template[end:]) if part)


def names(template: str) -> set[str]:
    return {p.name for p in parse(template) if isinstance(p, Slot) and p.name not in _WILDCARDS}


def gist(template: str) -> str:
    """A task's wording without its values, case, punctuation and courtesies."""
    text = " ".join(p if isinstance(p, str) else "xslotx" for p in parse(template))
    return " ".join(word for word in words(text) if word not in _COURTESIES)


@lru_cache(maxsize=4096)
def has_slots(template: str) -> bool:
    return any(isinstance(part, Slot) for part in parse(template))


def items_of(name: str, values: Values) -> list[str]:
    """The items of a list, which are the values `name.0`, `name.1` and so on."""
    keys = takewhile(values.__contains__, (f"{name}.{i}" for i in count()))
    return [values[key] for key in keys]


def _joined(part: Slot, values: Values) -> str:
    items, joiner = items_of(part.name, values), part.spelling.removeprefix(JOINED)
    if not items or any((joiner.strip() or joiner) in item for item in items):
        raise InputError(f"the value of {part.name!r} cannot be written as {part.spelling}")
    return joiner.join(items)


def _fill(part: Slot, values: Values) -> str:
    if part.spelling.startswith(JOINED):
        return _joined(part, values)
    if part.name not in values:
        raise InputError(f"the task has no value for {part.name!r}")
    text = spell(values[part.name], part.spelling)
    if text is None:
        raise InputError(f"the value of {part.name!r} cannot be written as {part.spelling}")
    return text


def render(template: str, values: Values) -> str:
    return "".join(p if isinstance(p, str) else _fill(p, values) for p in parse(template))


def show(template: str, values: Values | None = None) -> str:
    """For people: known values are filled in, other slots keep their name."""

    def text(part: Slot) -> str:
        if part.name in _WILDCARDS:
            return "…"
        return (values or {}).get(part.name, slot(part.name))

    return "".join(p if isinstance(p, str) else text(p) for p in parse(template))


def matches(template: str, text: str, values: Values) -> bool:
    """Whether `text` is the template with exactly these values."""
    pieces, wildcards = [""], []
    try:
        for part in parse(template):
            if isinstance(part, Slot) and part.name in _WILDCARDS:
                wildcards.append(_WILDCARDS[part.name])
                pieces.append("")
            else:
                pieces[-1] += part if isinstance(part, str) else squeeze(_fill(part, values))
    except InputError:
        return False
    pieces[0] = pieces[0].lstrip()
    pieces[-1] = pieces[-1].rstrip()
    return _pattern(tuple(pieces), tuple(wildcards)).fullmatch(squeeze(text)) is not None


@lru_cache(maxsize=256)
def _pattern(pieces: tuple[str, ...], wildcards: tuple[str, ...]) -> re.Pattern[str]:
    fixed = [re.escape(re.sub(r"\s+", " ", normalize("NFC", piece))) for piece in pieces]
    pattern = fixed[0] + "".join(
        # Before another {*} the first place that fits is as good as any, and spares backtracking.
        f"(?>{wildcard}{piece})"
        if wildcards[i : i + 2] == (_WILDCARDS["*"],) * 2
        else wildcard + piece
        for i, (wildcard, piece) in enumerate(zip(wildcards, fixed[1:], strict=True))
    )
    return re.compile(pattern)


def extract(template: str, text: str) -> dict[str, str] | None:
    """The values that make the template read `text`, if exactly one set does."""
    parts = parse(template)
    found: list[dict[str, str]] = []
    budget = 20_000  # a text that repeats the template's words must not take forever

    def walk(index: int, at: int, bound: dict[str, str]) -> None:
        nonlocal budget
        budget -= 1
        if len(found) > 1 or budget < 0:
            return
        if index == len(parts):
            if at == len(text):
                found.append(bound)
            return
        part = parts[index]
        known = part if isinstance(part, str) else bound.get(part.name)
        if known is not None:
            here = text[at : at + len(known)]
            if here == known or (isinstance(part, str) and here.lower() == known.lower()):
                walk(index + 1, at + len(known), bound)
        elif isinstance(part, Slot):
            last = index == len(parts) - 1
            for end in range(max(len(text), at + 1) if last else at + 1, len(text) + 1):
                walk(index + 1, end, {**bound, part.name: text[at:end]})

    walk(0, 0, {})
    return found[0] if len(found) == 1 and budget >= 0 else None


def generalise(text: str, values: Values, *, respelled: bool = True) -> str:
    """Turn each whole occurrence of a value into its slot, the longest first."""
    slots = _slots(tuple(values.items()), respelled)
    present = sorted((form for form in slots if form in text), key=len, reverse=True)
    if not present:
        return literal(text)
    pieces = re.split("(" + "|".join(map(whole, present)) + ")", text)
    return "".join(slots[piece] if i % 2 else literal(piece) for i, piece in enumerate(pieces))


@lru_cache(maxsize=8)
def _slots(values: tuple[tuple[str, str], ...], respelled: bool) -> dict[str, str]:
    slots = {value: slot(name) for name, value in reversed(values) if value.strip()}
    for name, value in values if respelled else ():
        for form, spelling in spellings(value).items() if "⟦" not in value else ():
            if len(form.strip()) > 2:
                slots.setdefault(form, slot(name, spelling))
    return slots


def forget(template: str) -> str:
    """The template with a wildcard for each value."""
    return "".join(
        literal(p) if isinstance(p, str) else slot(*p) if p.name in _WILDCARDS else ANYTHING
        for p in parse(template)
    )


def loosen_counts(template: str) -> str:
    """Like `loosen_numbers`, but a zero stays: "0 failed" says something else than "2 failed"."""
    return "0".join(map(loosen_numbers, _ZERO.split(template)))


def matches_counts(template: str, text: str, values: Values) -> bool:
    """Like `matches`, but no number that may vary has become zero."""
    zeros = len(_ZERO.findall(show(template, values)))
    return matches(template, text, values) and len(_ZERO.findall(text)) <= zeros


def loosen_numbers(template: str) -> str:
    """Let the template's own numbers vary: they are counts, totals or ids."""
    return "".join(
        re.sub(r"\d+(?:[.,:-]\d+)*", ID, literal(p)) if isinstance(p, str) else slot(*p)
        for p in parse(template)
    )


def rename(template: str, names: Mapping[str, str]) -> str:
    """The template with other names in its slots. "*" makes a wildcard of one."""

    def renamed(part: Slot) -> str:
        name = names.get(part.name, part.name)
        return ANYTHING if name == "*" else slot(name, part.spelling)

    return "".join(literal(p) if isinstance(p, str) else renamed(p) for p in parse(template))
