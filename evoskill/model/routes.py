"""The ways from screen to screen with which a skill begins."""

from itertools import takewhile
from typing import NamedTuple

from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.target import Scene


class Route(NamedTuple):
    """Steps that only navigate, and the screen that they lead to."""

    steps: list[SkillStep]
    to: Scene

    @property
    def is_fixed(self) -> bool:
        """Whether each page on it has one address, with no id or value in that."""
        paths = [scene.path for scene in (*(step.scene for step in self.steps), self.to)]
        return all(path and template.parse(path) == (template.show(path),) for path in paths)

    def describe(self) -> str:
        steps = "; ".join(step.describe() for step in self.steps)
        return f"To reach {self.to.describe()} from {self.steps[0].scene.describe()}: {steps}."


def only_navigates(step: SkillStep) -> bool:
    """Whether it is a plain click or hover that is the same for every task, and changes nothing."""
    target = step.target
    if step.kind not in ("click", "hover") or target is None or target.row or target.nth:
        return False
    is_plain = (step.button, step.count, step.modifiers) == ("left", 1, [])
    is_special = step.conditions or step.needs or step.dialogs or step.downloads or step.seek
    is_elsewhere = step.tab or step.origin
    writes = step.writes or step.optional_writes or step.risk is not Risk.READ_ONLY
    return is_plain and not (is_special or is_elsewhere or writes)


def routes_of(skill: Skill) -> list[Route]:
    """One from the skill's first screen to each further page that its leading steps reach."""
    steps = [step for step in skill.steps if not step.login]
    leading = list(takewhile(only_navigates, steps))
    return [
        Route(leading[:count], following.scene)
        for count, following in enumerate(steps[1 : len(leading) + 1], 1)
        if following.scene.path not in (None, leading[count - 1].scene.path)
        and not (following.scene.parameters or following.tab or following.origin)
    ]
