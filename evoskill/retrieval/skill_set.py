"""The skills at hand for one run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from evoskill.model.screen import Screen
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.write import WriteSpec
from evoskill.retrieval.matching.exact import bind


@dataclass(frozen=True)
class BoundSkill:
    """A skill with the values that it would run with."""

    id: str
    name: str
    skill: Skill
    values: dict[str, str]
    same_task: bool = True
    on_trial: bool = False

    @classmethod
    def to(cls, task: Task, skill: Skill, id_: str, name: str = "") -> "BoundSkill":
        """A skill that was learned on another task takes this one's values by their names."""
        values = bind(skill, task)
        by_name = task.values | dict(task.secrets)
        return cls(
            id_, name or id_, skill, by_name if values is None else values, values is not None
        )


@dataclass
class SkillSet:
    composites: list[BoundSkill] = field(default_factory=list)
    """Those that do this very task, the most trusted first."""
    atomics: list[BoundSkill] = field(default_factory=list)
    logins: list[BoundSkill] = field(default_factory=list)
    irreversible: list[WriteSpec] = field(default_factory=list)

    @cached_property
    def related(self) -> list[BoundSkill]:
        """Composites for other tasks: they give hints, and run only if the agent asks for one."""
        return []

    def refine(self, screen: Screen, screenshot: Callable[[], bytes | None]) -> None:
        """Settle the composites, in place, now that the first screen is there."""

    def atomics_for(self, screen: Screen) -> list[BoundSkill]:
        """At least those that may apply on this screen."""
        return self.atomics

    def add(self, bound: BoundSkill) -> None:
        if bound.skill.kind == "composite":
            (self.composites if bound.same_task else self.related).append(bound)
        elif bound.skill.needs <= bound.values.keys():
            self.atomics.append(bound)
