"""What the mends share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from evoskill.errors import NotFoundError
from evoskill.model import template
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.text import is_telling, mentions


@dataclass(frozen=True)
class Mended:
    """A skill after a mend, with what a person should know before keeping it."""

    skill: Skill
    summary: str
    cautions: list[str] = field(default_factory=list)


class Placed(Protocol):
    @property
    def key(self) -> str:
        """Names the place within one version of a skill."""


P = TypeVar("P", bound=Placed)


def chosen(places: Iterable[P], key: str) -> P:
    found = next((place for place in places if place.key == key), None)
    if found is None:
        raise NotFoundError("The skill has no such place to mend. It may have changed meanwhile.")
    return found


def step_at(skill: Skill, index: int) -> SkillStep:
    if not 0 <= index < len(skill.steps):
        raise NotFoundError(f"The skill has no step {index + 1}.")
    return skill.steps[index]


def with_step(skill: Skill, index: int, step: SkillStep) -> Skill:
    return skill.but(steps=[*skill.steps[:index], step, *skill.steps[index + 1 :]])


def slots_in(texts: Iterable[str]) -> set[str]:
    return {name for text in texts for name in template.names(text)}


def checked_values(skill: Skill) -> set[str]:
    """The values that must be on a screen or in a request, or else the skill stops."""

    def checks(step: SkillStep) -> Iterator[str]:
        yield from step.checks()
        yield from step.target.templates() if step.target else ()
        yield from step.drop.target.templates() if step.drop else ()

    return slots_in(text for step in skill.steps if not step.optional for text in checks(step))


def is_asked_for(skill: Skill, text: str) -> bool:
    """Whether the task's own words have this fixed text."""
    fixed = template.show(text).casefold()
    asked = (template.show(template.forget(t)).casefold() for t in (skill.task, *skill.directions))
    return is_telling(fixed) and any(mentions(said, fixed) for said in asked)


def listed(names: Iterable[str]) -> str:
    """Such as "{city} and {name}"."""
    return " and ".join(template.slot(name) for name in sorted(names))
