"""Which of a skill's steps are taken: its branches, tested as they are reached."""

from evoskill.model import template
from evoskill.model.screen import Screen
from evoskill.model.skill import Condition, SkillStep
from evoskill.runtime.locate.scenes import text_matches


class Branches:
    """Follows the conditions of a skill's steps through one run."""

    def __init__(self, values: dict[str, str]) -> None:
        self._values = values
        self._condition: Condition | None = None
        self._taken = True
        self._entered: dict[object, str] = {}

    def takes(self, step: SkillStep, screen: Screen, *, refused: bool) -> bool:
        """Whether to take the step. Steps in a row with one condition share its first result."""
        if step.when != self._condition:
            self._condition = step.when
            self._taken = step.when is None or self._holds(step.when, screen, refused)
        if step.kind in ("fill", "select") and step.target:
            self._note_entry((step.target.name, step.target.label), step.value)
        return self._taken

    def _holds(self, condition: Condition, screen: Screen, refused: bool) -> bool:
        values = self._values
        tests = [refused] if condition.refused else []
        if condition.says:
            tests.append(any(text_matches(condition.says, e.name, values) for e in screen.shown))
        if condition.value:
            tests.append(
                text_matches(condition.equals, template.show(condition.value, values), values)
            )
        return all(tests) != condition.negated

    def _note_entry(self, field: object, value: str) -> None:
        """If a fallback value was not needed, bind its parameter to the value that was entered."""
        name = min(template.names(value), default="")
        if self._taken:
            self._entered[field] = template.show(value, self._values)
        elif self._condition and self._condition.refused and value == template.slot(name):
            self._values[name] = self._entered.get(field, self._values[name])
