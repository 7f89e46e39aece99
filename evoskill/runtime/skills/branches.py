"""Which of a skill's steps are taken: its branches, tested as they are reached."""

from evoskill.model import comparison, template
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.screen import Screen
from evoskill.model.skill import Condition, SkillStep
from evoskill.model.text import quote
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate.scenes import text_matches


class Branches:
    """Follows the conditions of a skill's steps through one run.

    A skill that would ignore its task's condition stops here, before the first of `steps`. Once a
    comparison has picked a side, `bound` has the skill with that side's ending.
    """

    def __init__(self, bound: BoundSkill, steps: list[SkillStep]) -> None:
        if not all(step.login for step in steps) and (said := unevaluated_condition(bound.skill)):
            raise SkillStopped(
                f"to evaluate {quote(said)}",
                "it has no such test, and must be learned again",
                blames_skill=False,
            )
        self._bound, self._skill, self._values = bound, bound.skill, bound.values
        self._condition: Condition | None = None
        self._taken = True
        self._entered: dict[object, str] = {}

    def takes(self, step: SkillStep, screen: Screen, *, refused: bool) -> bool:
        """Whether to take the step. Steps in a row with one condition share its first result."""
        if step.when != self._condition:
            self._condition = step.when
            self._taken = step.when is None or self._holds(step.when, screen, refused)
        if self._taken and step.requires and not self._holds(step.requires, screen, refused):
            raise SkillStopped(
                f"to go on {step.requires.describe(self._values)}",
                "this is the other side of the task's condition, which it has not been shown",
                blames_skill=False,
            )
        if step.kind in ("fill", "select") and step.target:
            self._note_entry((step.target.name, step.target.label), step.value)
        return self._taken

    def _holds(self, condition: Condition, screen: Screen, refused: bool) -> bool:
        values = self._values
        tests = [refused] if condition.refused else []
        if condition.says:
            tests.append(any(text_matches(condition.says, e.name, values) for e in screen.shown))
        if condition.compare:
            tests.append(self._compare(condition, screen))
        elif condition.value:
            tests.append(
                text_matches(condition.equals, template.show(condition.value, values), values)
            )
        return all(tests) != condition.negated

    def _compare(self, condition: Condition, screen: Screen) -> bool:
        try:
            holds = comparison.holds(condition, self._values, screen.text)
        except comparison.Incomparable as doubt:
            raise SkillStopped("a value to decide by", str(doubt), blames_skill=False) from None
        self._bound.skill = self._skill.ending_for(holds)
        return holds

    def _note_entry(self, field: object, value: str) -> None:
        """If a fallback value was not needed, bind its parameter to the value that was entered."""
        name = min(template.names(value), default="")
        if self._taken:
            self._entered[field] = template.show(value, self._values)
        elif self._condition and self._condition.refused and value == template.slot(name):
            self._values[name] = self._entered.get(field, self._values[name])
