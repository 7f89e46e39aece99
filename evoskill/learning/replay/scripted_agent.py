"""An agent that repeats a recorded run, where the real one is absent or bypasses `act`."""

from typing import Any, NamedTuple

from evoskill.learning.compiler.clean import clean_trajectory
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.steps import to_step
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import template
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.template import Values
from evoskill.model.trajectory import Run
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.locate.match import find
from evoskill.runtime.skills.executor import action_for


class ScriptStep(NamedTuple):
    """One recorded operation, ready to be repeated with other values."""

    step: SkillStep
    intent: str
    """A template for what the agent said that it meant."""
    clicks_first: bool
    """The agent clicked the field before it typed."""


def script_step(operation: Operation, values: Values, origin: str) -> ScriptStep:
    step = to_step(operation, values, origin)
    if step.drop or step.beside or step.appends or template.Slot("*") in template.parse(step.value):
        raise Unlearnable(f"Only a skill can {step.describe()}.")
    named = (step.target.name or step.target.label) if step.target else ""
    intent = to_template(operation.first.action.intent, without_secrets(values)) or named
    return ScriptStep(
        step, intent, operation.kind == "fill" and operation.first.action.kind == "click"
    )


def script_of(run: Run, values: Values) -> list[ScriptStep]:
    """The run's operations, up to the first that cannot become a step."""
    script = []
    for operation in clean_trajectory(run, values, tolerant=True):
        try:
            script.append(script_step(operation, values, run.origin))
        except Unlearnable:
            break
    return script


class ScriptedAgent:
    """Repeats a script, mistakes included, with the values of the task that it is given."""

    def __init__(self, task_template: TaskTemplate, script: list[ScriptStep]) -> None:
        self._template, self._script = task_template, script

    def __call__(self, episode: Episode) -> None:
        # It runs inside the core, so it blocks even on an asynchronous page.
        driver = DriverAccess(episode)
        values = episode.task._secret_texts | (
            self._template.bind(episode.task) or episode.task.values
        )

        def act(action: Action, **changes: Any) -> bool:
            return not driver.act(action.but(**changes)).stop

        for step, intent, clicks_first in self._script:
            if not step.needs <= values.keys():
                continue  # a log-in step, in a sandbox that is logged in already

            def target(screen: Screen, step: SkillStep = step) -> Element | None:
                found = find(step.target, screen, values) if step.target else None
                return found.element if found and found.state != "ambiguous" else None

            try:
                screen = driver.look()
                if step.target and not step.optional:
                    screen, _ = driver.waiter().until(screen, target)
            except RunHalted:
                return
            element, meant = target(screen), template.show(intent, values)
            if step.target and element is None:
                if step.optional:
                    continue
                return
            if clicks_first and element:
                act(Action(kind="click", ref=element.ref), intent=meant)
                element, meant = driver.peek().focus or element, ""
            dialog = {"dialog": "accept"} if any(d.accepted for d in step.dialogs) else {}
            if not act(action_for(step, element, values, driver.origin), intent=meant, **dialog):
                return
