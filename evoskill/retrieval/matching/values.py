"""Telling the values in a sentence from its wording."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from evoskill.model import template
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import CJK, QUOTED, squeeze, whole, words
from evoskill.retrieval.matching import grammar as grammar

MAX_VALUES = grammar.SLOT_COUNT
_PREFIX_LENGTH = 32  # letters; prefixes are stored as look-up keys
_SLOT = re.compile(grammar.SLOT)
_SEPARATORS = rf"\s,;，；。：、？！{CJK}"
_BARE_WORD = re.compile(
    rf"[^{_SEPARATORS}\ue000-\ue0ff]+?(?=(?:['’]s)?[.!?:]*(?![^{_SEPARATORS}]))"
)
_NEVER_VALUES = frozenset({"i", "id", "a", "z", "az", "za"}) | grammar.TIMES


class Value(NamedTuple):
    """A value found in a task's text."""

    text: str
    guessed: bool = False
    """Neither in quotes nor given as a parameter."""


class MaskedText(NamedTuple):
    """A task's text, with a `grammar.SLOT` character in the place of each value."""

    text: str
    values: tuple[Value, ...]

    def with_masked(
        self, spans: list[tuple[int, int, str]], *, guessed: bool = False
    ) -> "MaskedText":
        """A copy in which each span, as (start, end, value), is masked too."""
        spans = spans[: MAX_VALUES - len(self.values)]
        text = self.text
        for number, (start, end, _) in reversed(list(enumerate(spans, len(self.values)))):
            text = text[:start] + chr(grammar.FIRST_SLOT + number) + text[end:]
        return MaskedText(text, (*self.values, *(Value(span[2], guessed) for span in spans)))

    @property
    def wording(self) -> str:
        """The text without its values."""
        return squeeze(_SLOT.sub(" ", self.text))

    @property
    def template(self) -> str:
        """The text as a template, with a slot for each value."""
        return _SLOT.sub(template.slot("value"), template.literal(self.text))


@lru_cache(maxsize=16)
def _prefix(text: str) -> str:
    gist = template.gist(template.literal(text[: 8 * _PREFIX_LENGTH]))
    return gist.replace(" ", "")[:_PREFIX_LENGTH]


@lru_cache(maxsize=16384)
def wording_prefix(wording: str) -> str:
    """The first letters of a wording, up to its first value, without spaces."""
    start = next(iter(template.parse(wording)), "")
    return _prefix(start) if isinstance(start, str) else ""


def task_prefix(task: Task) -> str:
    """The task's first letters. If it is in a skill's words, they start with `wording_prefix`."""
    return _prefix(task.text)


def _quoted_spans(text: str) -> list[tuple[int, int, str]]:
    return [(*found.span(), next(filter(None, found.groups()))) for found in QUOTED.finditer(text)]


def mask_task(task: Task) -> MaskedText:
    """The task's text with its certain values masked: quoted ones, and those in its parameters."""
    masked = MaskedText(_SLOT.sub("\ufffd", squeeze(task.text)), ())
    masked = masked.with_masked(_quoted_spans(masked.text))
    taken = {value.text for value in masked.values}
    given = {squeeze(v) for v in (task.values | task._secret_texts).values()} - taken - {""}
    if not given:
        return masked
    pattern = "|".join(map(whole, sorted(given, key=len, reverse=True)))
    return masked.with_masked(
        [(*found.span(), found[0]) for found in re.finditer(pattern, masked.text)]
    )


@lru_cache(maxsize=16384)
def mask_wording(wording: str) -> tuple[str, tuple[template.Slot | str, ...]]:
    """A skill's masked wording, and what each mask stands for: a slot, or fixed quoted text."""
    text, slots = "", list[template.Slot | str]()
    for part in template.parse(wording):
        if isinstance(part, str):
            text += part
        else:
            text += chr(grammar.FIRST_SLOT + len(slots))
            slots.append(part)

    def unquoted(found: re.Match[str]) -> str:
        inside = next(filter(None, found.groups()))
        if _SLOT.search(inside):
            return inside
        slots.append(inside)
        return chr(grammar.FIRST_SLOT + len(slots) - 1)

    return QUOTED.sub(unquoted, text), tuple(slots)


@lru_cache(maxsize=8)  # a task is compared with each skill that was recalled
def _possible_values(text: str) -> list[re.Match[str]]:
    chinese = re.search(f"[{CJK}]", text) is not None
    return [
        found
        for found in _BARE_WORD.finditer(text)
        if found.start() and found[0][0] not in "'’"
        if chinese or found[0][0].isupper() or re.search(r"[\d@/]", found[0])
    ]


def guess_values(
    masked: MaskedText, own_words: Collection[str] = (), *, acronyms: bool = True
) -> MaskedText:
    """`masked` with likely values masked too: capitalised names, numbers and addresses."""
    text, spans = masked.text, list[tuple[int, int, str]]()
    for found in _possible_values(text):
        word, (start, end) = found[0], found.span()
        if all(w in own_words or w in _NEVER_VALUES for w in words(word)):
            continue
        if not acronyms and word.isalpha() and word.isupper():
            continue
        if spans and text[spans[-1][1] : start] == " ":
            start = spans.pop()[0]
        spans.append((start, end, text[start:end]))
    return masked.with_masked(spans, guessed=True)


def guess_chinese_names(masked: MaskedText, skill: Skill, wording: str) -> MaskedText:
    """`masked` with Chinese names masked too.

    Chinese has no capitals, so a name must resemble the skill's example and follow the same noun.
    """
    examples = {parameter.name: parameter.example for parameter in skill.parameters}
    for noun, name in re.findall(rf"([{CJK}]{{2}})[“「]?\{{([^{{}}|]+)\}}", wording):
        example = examples.get(name, "")
        if not re.fullmatch(f"[{CJK}]{{2,}}", example):
            continue
        person = len(example) <= 3 and example[0] in grammar.SURNAMES
        alike = f"[{grammar.SURNAMES}][{CJK}]{{1,2}}?" if person else f"[{CJK}]+?{example[-2:]}"
        ending = rf"(?=[的，,。！]|$|{grammar.VERB.pattern})"
        if found := re.search(f"(?<={noun})({alike}){ending}", masked.text):
            masked = masked.with_masked([(*found.span(), found[0])], guessed=True)
    return masked
