"""The meaning filter: whether a task asks, in any words, for just what a skill does.

Sentence vectors put "activate the user" next to "deactivate the user", so they cannot decide this.
Here every word of either sentence must be accounted for, and each value must have one place.

Throughout, `ours` is from the skill's wording and `theirs` from the task's.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.alias import Alias
from evoskill.model.skill import Skill
from evoskill.model.spelling import as_date
from evoskill.model.task import Task
from evoskill.model.text import CJK, quote, words
from evoskill.retrieval.matching import grammar as grammar
from evoskill.retrieval.matching import parser
from evoskill.retrieval.matching.exact import bind, bind_wording
from evoskill.retrieval.matching.parser import NounPhrase, Phrase, Sentence
from evoskill.retrieval.matching.values import (
    MaskedText,
    guess_chinese_names,
    guess_values,
    mask_wording,
    task_prefix,
    wording_prefix,
)

T = TypeVar("T")
Pairs = list[tuple[int, int]]
"""Which value of the task goes with which slot of the skill, as (slot, value)."""
MAX_LENGTH = 600
"""A longer wording, without its values, is matched only word for word."""


@dataclass(frozen=True)
class ParaphraseMatch:
    """The meaning filter's result: the values for the skill, or an objection."""

    values: dict[str, str] | None = None
    objection: str | None = None
    exact: bool = False
    """Whether the task is in the skill's own words."""
    alias: Alias | None = None
    """The alias whose words it is in."""
    near_synonyms: set[str] = field(default_factory=set)
    """Words of one wording that were taken for the other's, such as "vendor" for "supplier"."""


def wordings(skill: Skill) -> list[str]:
    return [skill.task, *skill.wordings]


def _same_prefix(task: Task, wording: str) -> bool:
    return task_prefix(task).startswith(wording_prefix(wording))


def may_match(wording: str, task: Task, masked: MaskedText) -> bool:
    """A quick test that needs no steps. False only where `match_paraphrase` would object."""
    # In Chinese, which of the task's words are names depends on the skill's examples.
    if _same_prefix(task, wording) or not wording.isascii():
        return True
    if len(masked.text) > MAX_LENGTH:
        return False
    text, _ = mask_wording(wording)
    ours = parser.parse(text)
    theirs = parser.parse(guess_values(masked, set(words(text))).text)
    return bool(ours.meanings & theirs.meanings) and set(ours.words) <= set(theirs.words)


def match_paraphrase(skill: Skill, task: Task, masked: MaskedText) -> ParaphraseMatch:
    """The match with the first of the skill's wordings that fits, or the objection to its task."""
    alike = any(_same_prefix(task, wording) for wording in wordings(skill))
    if alike and (values := bind(skill, task)) is not None:
        return ParaphraseMatch(values, exact=True)
    if len(masked.text) > MAX_LENGTH:
        return ParaphraseMatch(objection="it is too long to be matched in other words")
    matches = [_match_wording(wording, skill, task, masked) for wording in wordings(skill)]
    return next((match for match in matches if match.values is not None), matches[0])


def _match_wording(wording: str, skill: Skill, task: Task, masked: MaskedText) -> ParaphraseMatch:
    text, slots = mask_wording(wording)
    masked = guess_values(masked, set(words(text)))
    if not wording.isascii():
        masked = guess_chinese_names(masked, skill, wording)
    ours, theirs = parser.parse(text), parser.parse(masked.text)
    pairs = None
    if _same_verb(ours, theirs, skill):
        pairs = _Alignment(skill, slots).align(ours, theirs)
    if pairs is None:
        return ParaphraseMatch(objection=_difference(ours, theirs, skill))
    values: dict[str, str] = {}
    for slot_index, number in pairs:
        slot, value = slots[slot_index], masked.values[number]
        wanted = slot if isinstance(slot, str) else values.setdefault(slot.name, value.text)
        if value.text != wanted:
            return ParaphraseMatch(objection=f"it names something other than {quote(wanted)}")
        if value.guessed and not isinstance(slot, str) and not _fits(skill, slot.name, value.text):
            return ParaphraseMatch(
                objection=f"{quote(value.text)} may be more than a value: quote it"
            )
    bound = _bind(skill, wording, task, values)
    if bound is None:
        return ParaphraseMatch(
            objection="its values or directions are not those that the skill is for"
        )
    return ParaphraseMatch(
        bound, near_synonyms=parser.near_synonyms_in(masked.text) ^ parser.near_synonyms_in(text)
    )


def _same_verb(ours: Sentence, theirs: Sentence, skill: Skill) -> bool:
    shared = ours.meanings & theirs.meanings
    # Where it writes, to "open" an account or to "show" a product is not to look at one.
    if shared & grammar.VIEWING and ours.verb != theirs.verb:
        return not skill.writes
    return bool(shared)


def _fits(skill: Skill, name: str, value: str) -> bool:
    """Whether a guessed value is plausible for the parameter `name`."""
    example = next((p.example for p in skill.parameters if p.name == name), "")
    if as_date(value) and not as_date(example):  # it more likely says when
        return False
    return bind_wording(template.slot(name), (), skill.parameters, Task(value)) is not None


def _bind(skill: Skill, wording: str, task: Task, values: dict[str, str]) -> dict[str, str] | None:
    """The values from `bind` for the task put in the skill's words, so that its rules apply too."""
    names = {parameter.name for parameter in skill.parameters}
    given = {k: v for k, v in task.params.items() if k in names or str(v) not in values.values()}
    params = {k: v for k, v in values.items() if k not in task.secrets} | given
    try:
        bound = bind(skill, replace(task, text=template.render(wording, values), params=params))
    except InputError:
        return None
    return bound if bound is not None and values.items() <= bound.items() else None


class _Alignment:
    """Pairs a skill's slots with a task's values, phrase by phrase. None means no match."""

    def __init__(self, skill: Skill, slots: Sequence[template.Slot | str]) -> None:
        self._skill, self._slots = skill, slots

    def align(self, ours: Sentence, theirs: Sentence) -> Pairs | None:
        match = _in_order if ours.ordered or theirs.ordered else _in_any_order

        def group(a: tuple[Phrase, ...], b: tuple[Phrase, ...]) -> Pairs | None:
            head, rest = self._phrase(a[0], b[0]), match(a[1:], b[1:], self._phrase)
            return None if head is None or rest is None else head + rest

        return match(ours.groups, theirs.groups, group)

    def _phrase(self, ours: Phrase, theirs: Phrase) -> Pairs | None:
        roles = {ours.role, theirs.role}
        if len(roles) > 1:
            # `, city "Oslo"` is `in "Oslo"`, but `with "Oslo"` could be anything.
            labelled = any(noun.words for noun in theirs.nouns[:1])
            alike = roles == {"with", "in"} or ("," in roles and roles <= grammar.ATTRIBUTES)
            if not (labelled and alike):
                return None
        return _in_order(ours.nouns, theirs.nouns, self._noun)

    def _noun(self, ours: NounPhrase, theirs: NounPhrase) -> Pairs | None:
        if len(ours.slots) != len(theirs.slots):
            return None
        # A task may say what a value is where the skill's wording does not, but never the reverse.
        if ours.words != theirs.words and not (
            not ours.words and "".join(theirs.words) in self._labels(ours.slots[0])
        ):
            return None
        return list(zip(ours.slots, theirs.slots, strict=True))

    def _labels(self, slot_index: int) -> set[str]:
        """What the skill's own screens call a value: its field, or the list that it picks from."""
        slot = self._slots[slot_index]
        if isinstance(slot, str):
            return set()
        labels = [slot.name]
        for step in self._skill.steps:
            if step.target and slot.name in template.names(step.value):
                labels += [step.target.name, step.target.label]
            elif step.target and slot.name in step.target.parameters:
                labels += [re.sub(r"s$|列表$", "", heading) for heading in step.scene.headings[:1]]
        return {"".join(words(label)) for label in labels}


def _in_order(
    ours: Sequence[T], theirs: Sequence[T], match: Callable[[T, T], Pairs | None]
) -> Pairs | None:
    if len(ours) != len(theirs):
        return None
    pairs: Pairs = []
    for a, b in zip(ours, theirs, strict=True):
        if (found := match(a, b)) is None:
            return None
        pairs += found
    return pairs


def _in_any_order(
    ours: Sequence[T], theirs: Sequence[T], match: Callable[[T, T], Pairs | None]
) -> Pairs | None:
    """The pairs in the given order, or else if each has one partner: a guess could swap values."""
    if (pairs := _in_order(ours, theirs, match)) is not None or len(ours) != len(theirs):
        return pairs
    partners = [[i for i, b in enumerate(theirs) if match(a, b) is not None] for a in ours]
    if sorted(partners) != [[i] for i in range(len(theirs))]:
        return None
    return _in_order(ours, [theirs[i] for (i,) in partners], match)


def _difference(ours: Sentence, theirs: Sentence, skill: Skill) -> str:
    """The objection to show for two sentences that do not match."""
    for pattern, what in ((grammar.QUESTION, "a question"), (grammar.NEGATION, "a negation")):
        if len(pattern.findall(theirs.text)) > len(pattern.findall(ours.text)):
            return f"it is {what}"
    if not _same_verb(ours, theirs, skill):
        if ours.verb == theirs.verb:
            return f"it uses {quote(ours.verb)} in another sense"
        return f"it starts with {quote(theirs.verb)}, not with {quote(ours.verb)} or its like"
    wanted, said = Counter(ours.words), Counter(theirs.words)
    parts = [
        f"{how} {quote(re.sub(f'(?<=[{CJK}]) ', '', ' '.join(differing)))}"
        for how, differing in (("adds", said - wanted), ("leaves out", wanted - said))
        if differing
    ]
    return f"it {' and '.join(parts)}" if parts else "its words or values are related differently"
