"""Giving a step another target, from a recorded screen."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from evoskill.curation.mends.mend import Mended, listed, step_at, with_step
from evoskill.errors import InputError, NotFoundError
from evoskill.language import wording
from evoskill.learning.compiler.targets import describe_target, positional_target
from evoskill.learning.errors import Unlearnable
from evoskill.model import template
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ITEM, Skill, SkillStep
from evoskill.model.target import Target
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.model.write import WriteSpec
from evoskill.runtime.locate import scenes
from evoskill.runtime.writes.allowance import choice_of


class Choice(NamedTuple):
    """An element that a step could act on."""

    place: int
    """Its index among the screen's elements."""
    element: Element
    said: str
    """Unlike that of any other choice."""


def choices(step: SkillStep, screen: Screen) -> list[Choice]:
    found = [(i, e) for i, e in enumerate(screen.elements) if not e.hidden and _suits(step, e)]
    names = Counter(str(element) for _, element in found)
    said = [f"{e}{_whereabouts(screen, e) if names[str(e)] > 1 else ''}" for _, e in found]
    twins, seen = Counter(said), Counter[str]()
    result = []
    for (place, element), text in zip(found, said, strict=True):
        seen[text] += 1
        which = f", {seen[text]} of {twins[text]}" if twins[text] > 1 else ""
        result.append(Choice(place, element, text + which))
    return result


def _suits(step: SkillStep, element: Element) -> bool:
    match step.kind:
        case "fill":
            return element.takes_text
        case "select":
            return element.input == "select"
        case "upload":
            return element.input == "file"
        case "check":
            return element.checked is not None
        case "read" | "scroll":
            return bool(element.name or element.input)
    is_text = step.target is not None and step.target.role == element.role and bool(element.name)
    return element.is_control or is_text


def _whereabouts(screen: Screen, element: Element) -> str:
    others = (cell for cell in screen.cells(element) if cell.text != element.name)
    if cells := [c.text for c in others if not element.column or c.column != element.column]:
        return f" in the row of {quote(' | '.join(cells[:3]), 60)}"
    if element.dialog:
        return f" in the dialog {quote(element.dialog, 60)}"
    if element.section:
        return f" under {quote(element.section, 60)}"
    return f" in the {element.landmark}" if element.landmark else ""


def retarget(skill: Skill, index: int, screen: Screen, place: int, values: Values) -> Mended:
    """`values` are those of the run that showed the screen, by the skill's names for them."""
    step = step_at(skill, index)
    choice = next((c for c in choices(step, screen) if c.place == place), None)
    if step.target is None or choice is None:
        raise NotFoundError(f"That screen has no such target for step {index + 1}.")
    old, element = step.target, choice.element
    new = _described(step, old, screen, element, values)
    if lost := old.parameters - new.parameters:
        given = " and ".join(quote(values[name]) for name in sorted(lost) if name in values)
        raise InputError(
            f"The step finds its target by {listed(lost)}, and {choice.said} does not go with "
            f"that. Pick one that belongs to {given or 'the record of this run'}."
        )
    if _is_grave(new) and not (_is_grave(old) or step.commits):
        raise InputError(
            f"{choice.said} may do what cannot be taken back, and this step declares no write."
        )
    changed = step.but(target=new, calls="", beside=False)
    mended = with_step(skill, index, changed)
    if (before := choice_of(step)) != (after := choice_of(changed)):
        later = [
            other.but(writes=[_choosing(write, before, after) for write in other.writes])
            for other in mended.steps[index:]
        ]
        mended = mended.but(steps=[*mended.steps[:index], *later])
    summary = f"Step {index + 1} acts on {new.describe()}, in place of {old.describe()}."
    return Mended(mended, summary, [*_cautions(step, new, screen, values)])


def _described(
    step: SkillStep, old: Target, screen: Screen, element: Element, values: Values
) -> Target:
    if old.nth:
        if (anywhere := positional_target(screen, element)) is None:
            raise InputError("The step finds its target by its position, so pick one in a list.")
        return anywhere.but(nth=old.nth)
    items = template.items_of(step.each, values) if step.each else []
    own = {name: text for name, text in values.items() if name.partition(".")[0] != step.each}
    try:
        found = [
            describe_target(screen, element, given, reading=step.kind == "read")
            for given in [own | {ITEM: item} for item in items] or [own]
        ]
    except Unlearnable as problem:
        raise InputError(f"{problem.why} Pick another.") from None
    return max(found, key=lambda target: len(target.parameters))


def _is_grave(target: Target) -> bool:
    said = template.show(template.forget(target.name or target.label or target.icon))
    return wording.IRREVERSIBLE.search(said) is not None


def _choosing(write: WriteSpec, before: str, after: str) -> WriteSpec:
    """A commit refers to a chosen option by the option's name."""
    named = (n for n, text in write.fields.items() if text == before)
    options = [name for name in named if write.encodings.get(name) == "option"]
    return write.but(fields=write.fields | dict.fromkeys(options, after))


def _cautions(step: SkillStep, new: Target, screen: Screen, values: Values) -> Iterator[str]:
    for write in step.writes:
        yield f"It must still send {write}. Any other write is held back, and the skill stops."
    if new.row and not new.parameters:
        yield "It will take this same row, whatever the task's values."
    if problem := scenes.mismatch(step.scene, screen, values):
        yield f"On this screen the step would still stop: it {problem}."
