"""The skills at hand for one run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from evoskill.model.alias import Alias
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.write import WriteSpec
from evoskill.retrieval.matching.exact import bind
from evoskill.retrieval.matching.matcher import Offer


@dataclass
class BoundSkill:
    """A skill with the values that it would run with.

    An executor has its own copy, to which it adds its readings and the side that it takes.
    """

    id: str
    name: str
    skill: Skill
    values: dict[str, str]
    same_task: bool = True
    on_trial: bool = False
    alias: Alias | None = None
    """The wording by which it was reached, if that is not its own."""
    shortcut: str = ""
    """As in `Evidence`."""

    @classmethod
    def to(cls, task: Task, skill: Skill, id_: str, name: str = "") -> "BoundSkill":
        """The skill with the task's values. One learned on another task takes them by name."""
        values = bind(skill, task)
        same_task = values is not None
        if values is None:
            values = task.values | task._secret_texts
        return cls(id_, name or id_, skill, values, same_task)


class NamedSkill(NamedTuple):
    """A skill that a caller has asked for by name."""

    ids: list[str]
    """Its own, and those of its versions for other UIs."""
    values: dict[str, str]
    unavailable: str
    """What to say if none of them may run."""


@dataclass
class SkillSet:
    """The skills that a run may use, by kind. This base class holds a fixed set."""

    composites: list[BoundSkill] = field(default_factory=list)
    """The skills for this task: those in service, then those on trial, then the partial ones."""
    atomics: list[BoundSkill] = field(default_factory=list)
    logins: list[BoundSkill] = field(default_factory=list)
    irreversible: list[WriteSpec] = field(default_factory=list)
    """The writes that any skill for this application has shown to be irreversible."""

    @cached_property
    def related(self) -> list[BoundSkill]:
        """Composites for other tasks: they give hints, and run only if the agent asks for one."""
        return []

    def refine(self, screen: Screen, screenshot: Callable[[], bytes | None]) -> None:
        """Update `composites` in place, given the run's first screen."""

    def shortlist(self) -> list[Offer]:
        """The skills to show a matcher, after `refine`."""
        return []

    def closest(self) -> str:
        """Which skill came closest to the task, and why it does not fit. It may be empty."""
        return ""

    def offer(self, name: str) -> Offer | None:
        """A composite of this application that is in service, whatever the task."""
        return None

    def atomics_for(self, screen: Screen) -> list[BoundSkill]:
        """The atomic skills that may apply on this screen, and possibly others."""
        return self.atomics

    def add(self, bound: BoundSkill) -> None:
        """Add a skill to its list. An atomic skill that lacks a value is left out.

        So is one that would choose for the agent, where its task leaves that to a condition.
        """
        if bound.skill.kind == "composite":
            (self.composites if bound.same_task else self.related).append(bound)
        elif bound.skill.needs <= bound.values.keys() and not unevaluated_condition(bound.skill):
            self.atomics.append(bound)
