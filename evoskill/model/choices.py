"""The controls that a step could have used instead, as a person is offered them."""

from collections import Counter, defaultdict
from typing import NamedTuple

from evoskill.model.screen import Element, Screen
from evoskill.model.text import plain, shorten
from evoskill.model.trajectory import Step

_PART_LENGTH = 60


class Choice(NamedTuple):
    element: int
    """Its index in the step's `screen.elements`."""
    name: str
    label: str
    """Its name, and what tells it from others of that name."""


def choices_of(step: Step) -> list[Choice]:
    """The named controls of the step's screen, in its order, without the one that it used."""
    screen, used = step.screen, _index_of_target(step)
    namesakes = defaultdict(list)
    for index, element in enumerate(screen.elements):
        if element.is_control and element.title and not element.hidden:
            namesakes[plain(shorten(element.title, _PART_LENGTH))].append(index)
    choices = [
        Choice(index, screen.elements[index].title, label)
        for group in namesakes.values()
        for index, label in zip(group, _labels(screen, group), strict=True)
    ]
    return sorted(choice for choice in choices if choice.element != used)


def _index_of_target(step: Step) -> int | None:
    target = step.target
    same = (
        index
        for index, element in enumerate(step.screen.elements)
        if target and (element.ref == target.ref if target.ref else element == target)
    )
    return next(same, None)


def _labels(screen: Screen, group: list[int]) -> list[str]:
    """For controls of one name: each is given what differs between them, or else its position."""
    elements = [screen.elements[index] for index in group]
    traits = [_traits(screen, element) for element in elements]
    differing = [len(set(column)) > 1 for column in zip(*traits, strict=True)]
    notes = [
        ", ".join(trait for trait, differs in zip(own, differing, strict=True) if differs and trait)
        for own in traits
    ]
    times, labels = Counter(notes), []
    for place, (element, note) in enumerate(zip(elements, notes, strict=True), 1):
        is_unclear = len(group) > 1 and (times[note] > 1 or not note)
        said = ", ".join(filter(None, (note, f"{place} of {len(group)}" if is_unclear else "")))
        name = shorten(element.title, _PART_LENGTH)
        labels.append(f"{name} ({said})" if said else name)
    return labels


def _traits(screen: Screen, element: Element) -> list[str]:
    row = screen.record(element) if screen.cells(element) else ""
    places = {"row": row, "column": element.column, "in": element.dialog or element.section}
    said = [text and f"{word} {shorten(text, _PART_LENGTH)}" for word, text in places.items()]
    return [element.role, *said]
