"""The schema of a model's repair plan, and the skills that are built from it.

The model only chooses: among recorded steps and elements, the task's values and fixed words.
Nothing that it writes is copied into a skill, so neither is anything that a page told it to write.

The schema's classes have comments and no docstrings, since Pydantic would send those to the model.
"""

from typing import Any, Literal, get_args

from pydantic import BaseModel

from evoskill.language import wording
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.llm.context import PromptContext
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Seek, Skill, SkillStep
from evoskill.model.target import Target
from evoskill.model.text import mentions, quote
from evoskill.model.trajectory import Cause, Step
from evoskill.runtime.locate import pagination

MAX_SKILLS, MAX_STEPS = 3, 8
Key = Literal["Enter", "Escape", "Tab", "Space", "ArrowDown", "ArrowUp"]
_RISKY = (wording.CONSENT, wording.TERMS, wording.IRREVERSIBLE, wording.LOG_OUT)


# One input. `element` is an id such as "A3.12"; `row_of` names the value that picks its row.
class PlannedStep(BaseModel):
    do: Literal["click", "confirm", "hover", "fill", "select", "tick", "untick", "press", "wait"]
    element: str
    value: str
    row_of: str
    column: str


# One atomic skill. `step` is the id of the agent's step that triggers it, such as "A3".
class PlannedSkill(BaseModel):
    when: Literal["before", "instead", "after", "on_sight"]
    step: str
    cause: Cause
    steps: list[PlannedStep]


# The model's whole answer.
class RepairPlan(BaseModel):
    skills: list[PlannedSkill]


class PlanBuilder:
    """Turns planned skills into atomic skills.

    A plan that breaks a rule raises Unlearnable, with a reason that can go back to the model.
    """

    def __init__(self, context: PromptContext, builder: AtomicSkillBuilder) -> None:
        self._context, self._builder = context, builder
        self._values = without_secrets(builder.values)
        task = context.runs[0].task
        self._task_text = " ".join([task.text, *task.steps])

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
        trigger = self._context.step(plan.step)
        if trigger.source not in ("agent", "page"):
            raise Unlearnable(f"Step {plan.step} was not the agent's, so it can set nothing off.")
        steps = [self._step(planned, trigger) for planned in plan.steps]
        return self._builder.at(trigger, plan.when, steps, plan.cause)

    def _dismissal(self, planned: list[PlannedStep]) -> Skill:
        """An on_sight skill. It fires in every task, so all that it may do is close a notice."""
        screen, control = self._context.element(planned[0].element)
        if len(planned) > 1 or planned[0].do != "click" or not control.layer:
            raise Unlearnable("An on_sight skill is one click on a floating element.")
        changes = wording.COSTLY.search(control.title) or wording.CHANGE.search(control.title)
        if changes and not wording.RETREAT.search(control.title):
            raise Unlearnable(f"{control} does more than close a notice.")
        layer = (e for e in screen.shown if e.layer == control.layer)
        texts = [e.name for e in layer if e.name and not e.is_control]
        if wording.TERMS.search(" ".join(texts)) and not wording.TERMS.search(self._task_text):
            raise Unlearnable("That notice is about terms, which only a person may answer.")
        step = self._step(planned[0], None).but(optional=True)
        return self._builder.on_sight(screen, texts[:1], [step])

    def _step(self, planned: PlannedStep, trigger: Step | None) -> SkillStep:
        if planned.do == "wait":
            return SkillStep(kind="wait")
        if planned.do == "press" and not planned.element:
            return SkillStep(kind="press", value=_key(planned.value))
        screen, element = self._context.element(planned.element)
        self._require_asked(f"using {element}", element.title)
        target = self._target(planned, screen, element)
        seek: list[Seek] = []
        if target.parameters and element.scrolls:
            seek.append("scroll")
        if target.parameters and pagination.next_page(screen, 0):
            seek.append("page")
        return SkillStep(target=target, seek=seek, **self._input(planned, element, trigger))

    def _require_asked(self, action: str, text: str) -> None:
        """Raise Unlearnable if `text` agrees, deletes or logs out and the task does not ask it."""
        if any(pattern.search(text) and not pattern.search(self._task_text) for pattern in _RISKY):
            raise Unlearnable(f"The task does not ask for {action}.")

    def _target(self, planned: PlannedStep, screen: Screen, element: Element) -> Target:
        if not planned.row_of:
            return describe_target(screen, element, self._values)
        if planned.row_of not in self._values:
            raise Unlearnable(f"The task has no value named {quote(planned.row_of, 40)}.")
        cells = [cell.text for cell in screen.cells(element) if cell.column == planned.column]
        if planned.column and not cells:
            raise Unlearnable(f"The row of {element} has no column {quote(planned.column, 40)}.")
        # Describe the control as if the row that it is in had been the one asked for.
        as_if = {planned.row_of: cells[0] if cells else element.title}
        target = describe_target(screen, element, as_if)
        if not target.parameters:
            raise Unlearnable(f"{element} cannot be found by the value {planned.row_of!r}.")
        return target.but(neighbours=[], rivals=[], test_id="", dom_id="")

    def _input(self, planned: PlannedStep, e: Element, trigger: Step | None) -> dict[str, Any]:
        """The fields of the skill step that say which input it gives."""
        match planned.do:
            case "fill" if e.takes_text and e.input != "password":
                return {"kind": "fill", "value": self._value(planned.value, ())}
            case "select" if e.input == "select":
                self._require_asked(f"choosing {quote(planned.value)}", planned.value)
                return {"kind": "select", "value": self._value(planned.value, e.options)}
            case "tick" | "untick" if e.checked is not None:
                return {"kind": "check", "checked": planned.do == "tick"}
            case "press":
                return {"kind": "press", "value": _key(planned.value)}
            case "click" | "hover":
                return {"kind": planned.do}
            case "confirm" if trigger and (asked := trigger.dialogs):
                self._require_asked(f"agreeing to {quote(asked[0].message)}", asked[0].message)
                message = to_template(asked[0].message, self._values)
                return {"kind": "click", "dialogs": [asked[0].but(message=message, accepted=True)]}
        raise Unlearnable(f"{planned.do!r} cannot be done to {e} at that step.")

    def _value(self, text: str, options: tuple[str, ...]) -> str:
        """A value of the task, words of the task or an option. Nothing is ever made up."""
        if text in map(template.slot, self._values):
            return text
        if text in options or not text or ("⟦" not in text and mentions(self._task_text, text)):
            return to_template(text, self._values)
        raise Unlearnable(
            f"The value {quote(text, 40)} is neither a {{name}} of the task's, nor words of the "
            "task, nor an option of that list."
        )


def _key(name: str) -> str:
    if name not in get_args(Key):
        raise Unlearnable(f"Only these keys may be pressed: {', '.join(get_args(Key))}.")
    return name
