"""A model's draft, and the skills that it stands for.

The model only chooses: among recorded steps and elements, the task's values and fixed words.
Nothing that it writes is copied into a skill, so neither is anything that a page told it to write.
"""

from typing import Any, Literal, get_args

from pydantic import BaseModel

from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.llm.context import PromptContext
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template, wording
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Seek, Skill, SkillStep
from evoskill.model.target import Target
from evoskill.model.text import mentions, quote
from evoskill.model.trajectory import Cause, Step
from evoskill.runtime.locate import pagination

MAX_SKILLS, MAX_STEPS = 3, 8
Key = Literal["Enter", "Escape", "Tab", "Space", "ArrowDown", "ArrowUp"]
_GRAVE = (wording.CONSENT, wording.TERMS, wording.IRREVERSIBLE, wording.LOG_OUT)


class PlannedStep(BaseModel):
    do: Literal["click", "confirm", "hover", "fill", "select", "tick", "untick", "press", "wait"]
    element: str
    value: str
    row_of: str
    column: str


class PlannedSkill(BaseModel):
    when: Literal["before", "instead", "after", "on_sight"]
    step: str
    cause: Cause
    steps: list[PlannedStep]


class RepairPlan(BaseModel):
    reasoning: str
    skills: list[PlannedSkill]


class Builder:
    """Raises Unlearnable, with a reason that can go back to the model."""

    def __init__(self, briefing: PromptContext, author: AtomicSkillBuilder) -> None:
        self._briefing, self._author = briefing, author
        self._values = without_secrets(author.values)
        task = briefing.runs[0].task
        self._asked = " ".join([task.text, *task.steps])

    def skills(self, plans: list[PlannedSkill]) -> tuple[Skill, ...]:
        if len(plans) > MAX_SKILLS or sum(len(plan.steps) for plan in plans) > MAX_STEPS:
            raise Unlearnable(f"A repair has {MAX_SKILLS} skills and {MAX_STEPS} steps at most.")
        skills = tuple(map(self._skill, plans))
        if len({skill.key for skill in skills}) < len(skills):
            raise Unlearnable("Two of its skills are the same.")
        return skills

    def _skill(self, plan: PlannedSkill) -> Skill:
        if not plan.steps:
            raise Unlearnable("A skill needs a step.")
        if plan.when == "on_sight":
            return self._dismissal(plan.steps)
        trigger = self._briefing.step(plan.step)
        if trigger.source not in ("agent", "page"):
            raise Unlearnable(f"Step {plan.step} was not the agent's, so it can set nothing off.")
        steps = [self._step(planned, trigger) for planned in plan.steps]
        return self._author.at(trigger, plan.when, steps, plan.cause)

    def _dismissal(self, planned: list[PlannedStep]) -> Skill:
        """It will fire in every task on the application, so all it may do is close a notice."""
        screen, control = self._briefing.element(planned[0].element)
        if len(planned) > 1 or planned[0].do != "click" or not control.layer:
            raise Unlearnable("An on_sight skill is one click on a floating element.")
        deeds = (wording.COSTLY, wording.CHANGE)
        if any(deed.search(control.title) for deed in deeds) and not wording.RETREAT.search(
            control.title
        ):
            raise Unlearnable(f"{control} does more than close a notice.")
        layer = (e for e in screen.shown if e.layer == control.layer)
        said = [e.name for e in layer if e.name and not e.is_control]
        if wording.TERMS.search(" ".join(said)) and not wording.TERMS.search(self._asked):
            raise Unlearnable("That notice is about terms, which only a person may answer.")
        step = self._step(planned[0], None).but(optional=True)
        return self._author.on_sight(screen, said[:1], [step])

    def _step(self, planned: PlannedStep, trigger: Step | None) -> SkillStep:
        if planned.do == "wait":
            return SkillStep(kind="wait")
        if planned.do == "press" and not planned.element:
            return SkillStep(kind="press", value=_key(planned.value))
        screen, element = self._briefing.element(planned.element)
        self._permit(f"using {element}", element.title)
        target = self._target(planned, screen, element)
        ways: dict[Seek, object] = {
            "scroll": element.scrolls,
            "page": pagination.next_page(screen, 0),
        }
        seek = [way for way, applies in ways.items() if applies and target.parameters]
        return SkillStep(target=target, seek=seek, **self._input(planned, element, trigger))

    def _permit(self, deed: str, said: str) -> None:
        if any(grave.search(said) and not grave.search(self._asked) for grave in _GRAVE):
            raise Unlearnable(f"The task does not ask for {deed}.")

    def _target(self, planned: PlannedStep, screen: Screen, element: Element) -> Target:
        if not planned.row_of:
            return describe_target(screen, element, self._values)
        if planned.row_of not in self._values:
            raise Unlearnable(f"The task has no value named {quote(planned.row_of, 40)}.")
        cells = [cell.text for cell in screen.cells(element) if cell.column == planned.column]
        if planned.column and not cells:
            raise Unlearnable(f"The row of {element} has no column {quote(planned.column, 40)}.")
        # Describe the control as if the row that it is in had been the one asked for.
        pretended = {planned.row_of: cells[0] if cells else element.title}
        target = describe_target(screen, element, pretended)
        if not target.parameters:
            raise Unlearnable(f"{element} cannot be found by the value {planned.row_of!r}.")
        return target.but(neighbours=[], rivals=[], test_id="", dom_id="")

    def _input(self, planned: PlannedStep, e: Element, trigger: Step | None) -> dict[str, Any]:
        match planned.do:
            case "fill" if e.takes_text and e.input != "password":
                return {"kind": "fill", "value": self._value(planned.value, ())}
            case "select" if e.input == "select":
                self._permit(f"choosing {quote(planned.value)}", planned.value)
                return {"kind": "select", "value": self._value(planned.value, e.options)}
            case "tick" | "untick" if e.checked is not None:
                return {"kind": "check", "checked": planned.do == "tick"}
            case "press":
                return {"kind": "press", "value": _key(planned.value)}
            case "click" | "hover":
                return {"kind": planned.do}
            case "confirm" if trigger and (asked := trigger.dialogs):
                self._permit(f"agreeing to {quote(asked[0].message)}", asked[0].message)
                message = to_template(asked[0].message, self._values)
                return {"kind": "click", "dialogs": [asked[0].but(message=message, accepted=True)]}
        raise Unlearnable(f"{planned.do!r} cannot be done to {e} at that step.")

    def _value(self, text: str, options: tuple[str, ...]) -> str:
        """A value of the task, words of the task or an option. Nothing is ever made up."""
        if text in map(template.slot, self._values):
            return text
        if text in options or not text or ("⟦" not in text and mentions(self._asked, text)):
            return to_template(text, self._values)
        raise Unlearnable(
            f"The value {quote(text, 40)} is neither a {{name}} of the task's, nor words of the "
            "task, nor an option of that list."
        )


def _key(name: str) -> str:
    if name not in get_args(Key):
        raise Unlearnable(f"Only these keys may be pressed: {', '.join(get_args(Key))}.")
    return name
