"""Telling the values in a sentence from its wording."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from evoskill.model import template
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import CJK, QUOTED, squeeze, whole, words
from evoskill.retrieval.matching import grammar as known

MAX_VALUES = 256
_OPENING = 32
_SLOT = re.compile(known.SLOT)
_GAP = rf"\s,;，；。：、？！{CJK}"
_BARE = re.compile(rf"[^{_GAP}\ue000-\ue0ff]+?(?=(?:['’]s)?[.!?:]*(?![^{_GAP}]))")
_NO_VALUES = frozenset({"i", "id", "a", "z", "az", "za"}) | known.TIMES


class Value(NamedTuple):
    text: str
    guessed: bool = False
    """Neither in quotes nor given as a parameter."""


class MaskedText(NamedTuple):
    """A task's text, with a `vocabulary.SLOT` character in the place of each value."""

    text: str
    values: tuple[Value, ...]

    def taking(self, spans: list[tuple[int, int, str]], *, guessed: bool = False) -> "MaskedText":
        spans = spans[: MAX_VALUES - len(self.values)]
        text = self.text
        for number, (start, end, _) in reversed(list(enumerate(spans, len(self.values)))):
            text = text[:start] + chr(known.FIRST_SLOT + number) + text[end:]
        return MaskedText(text, (*self.values, *(Value(span[2], guessed) for span in spans)))

    @property
    def wording(self) -> str:
        return squeeze(_SLOT.sub(" ", self.text))

    @property
    def template(self) -> str:
        return _SLOT.sub(template.slot("value"), template.literal(self.text))


@lru_cache(maxsize=16)
def _letters(text: str) -> str:
    return template.gist(template.literal(text[: 8 * _OPENING])).replace(" ", "")[:_OPENING]


@lru_cache(maxsize=16384)
def opening(wording: str) -> str:
    """The first letters of a wording, up to its first value. A task in those words starts so."""
    start = next(iter(template.parse(wording)), "")
    return _letters(start) if isinstance(start, str) else ""


def opening_of(task: Task) -> str:
    return _letters(task.text)


def _quotes(text: str) -> list[tuple[int, int, str]]:
    return [(*found.span(), next(filter(None, found.groups()))) for found in QUOTED.finditer(text)]


def mask_task(task: Task) -> MaskedText:
    """The values that are beyond doubt: those in quotes, and those given as parameters."""
    marked = MaskedText(_SLOT.sub("\ufffd", squeeze(task.text)), ())
    marked = marked.taking(_quotes(marked.text))
    taken = {value.text for value in marked.values}
    given = {squeeze(v) for v in (task.values | dict(task.secrets)).values()} - taken - {""}
    if not given:
        return marked
    pattern = "|".join(map(whole, sorted(given, key=len, reverse=True)))
    return marked.taking([(*found.span(), found[0]) for found in re.finditer(pattern, marked.text)])


@lru_cache(maxsize=16384)
def mask_wording(wording: str) -> tuple[str, tuple[template.Slot | str, ...]]:
    """A skill's wording, and what each mark stands for: a slot, or quoted text that is fixed."""
    text, slots = "", list[template.Slot | str]()
    for part in template.parse(wording):
        text += part if isinstance(part, str) else chr(known.FIRST_SLOT + len(slots))
        slots += [] if isinstance(part, str) else [part]

    def unquoted(found: re.Match[str]) -> str:
        inside = next(filter(None, found.groups()))
        if _SLOT.search(inside):
            return inside
        slots.append(inside)
        return chr(known.FIRST_SLOT + len(slots) - 1)

    return QUOTED.sub(unquoted, text), tuple(slots)


@lru_cache(maxsize=8)  # a task is held against each skill that was recalled
def _unusual(text: str) -> list[re.Match[str]]:
    chinese = re.search(f"[{CJK}]", text) is not None
    return [
        found
        for found in _BARE.finditer(text)
        if found.start() and found[0][0] not in "'’"
        if chinese or found[0][0].isupper() or re.search(r"[\d@/]", found[0])
    ]


def guess_values(
    marked: MaskedText, own_words: Collection[str] = (), *, acronyms: bool = True
) -> MaskedText:
    """Also take what could hardly be wording: names with capitals, numbers and addresses."""
    text, spans = marked.text, list[tuple[int, int, str]]()
    for found in _unusual(text):
        word, (start, end) = found[0], found.span()
        if all(w in own_words or w in _NO_VALUES for w in words(word)):
            continue
        if not acronyms and word.isalpha() and word.isupper():
            continue
        if spans and text[spans[-1][1] : start] == " ":
            start = spans.pop()[0]
        spans.append((start, end, text[start:end]))
    return marked.taking(spans, guessed=True)


def guess_chinese_names(marked: MaskedText, skill: Skill, wording: str) -> MaskedText:
    """Chinese has no capitals, so a name must resemble the example, and follow the same noun."""
    examples = {parameter.name: parameter.example for parameter in skill.parameters}
    for noun, name in re.findall(rf"([{CJK}]{{2}})[“「]?\{{([^{{}}|]+)\}}", wording):
        example = examples.get(name, "")
        if not re.fullmatch(f"[{CJK}]{{2,}}", example):
            continue
        person = len(example) <= 3 and example[0] in known.SURNAMES
        alike = f"[{known.SURNAMES}][{CJK}]{{1,2}}?" if person else f"[{CJK}]+?{example[-2:]}"
        ending = rf"(?=[的，,。！]|$|{known.VERB.pattern})"
        if found := re.search(f"(?<={noun})({alike}){ending}", marked.text):
            marked = marked.taking([(*found.span(), found[0])], guessed=True)
    return marked
