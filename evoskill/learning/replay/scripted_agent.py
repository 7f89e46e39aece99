"""A stand-in for an agent that is not at hand, or that skills cannot reach through `act`."""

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
from evoskill.runtime.episode import Episode
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.locate.match import find
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.skills.executor import action_for


class ScriptStep(NamedTuple):
    step: SkillStep
    intent: str
    """A template."""
    clicks_first: bool


def script_step(move: Operation, values: Values, origin: str) -> ScriptStep:
    step = to_step(move, values, origin)
    named = (step.target.name or step.target.label) if step.target else ""
    intent = to_template(move.first.action.intent, without_secrets(values)) or named
    return ScriptStep(step, intent, move.kind == "fill" and move.first.action.kind == "click")


def script_of(run: Run, values: Values) -> list[ScriptStep]:
    lines = []
    for move in clean_trajectory(run, values, tolerant=True):
        try:
            lines.append(script_step(move, values, run.origin))
        except Unlearnable:
            break
    return lines


class ScriptedAgent:
    """Repeats recorded moves, mistakes included, with the values of the task that it is given."""

    def __init__(self, kind: TaskTemplate, script: list[ScriptStep]) -> None:
        self._kind, self._script = kind, script

    def __call__(self, episode: Episode) -> None:
        # It runs inside the core, so even on an asynchronous page it takes the blocking way in.
        session = episode._session
        values = dict(episode.task.secrets) | (self._kind.bind(episode.task) or episode.task.values)

        def act(action: Action, **changes: Any) -> bool:
            return not episode._act(action.but(**changes)).stop

        for step, intent, clicks_first in self._script:
            if not step.needs <= values.keys():
                continue  # logging in, where the sandbox has seen to that

            def target(screen: Screen, step: SkillStep = step) -> Element | None:
                found = find(step.target, screen, values) if step.target else None
                return found.element if found and found.state != "ambiguous" else None

            try:
                screen = session.look()
                if step.target and not step.optional:
                    screen, _ = Waiter(session).until(screen, target)
            except RunHalted:
                return
            element, meant = target(screen), template.show(intent, values)
            if step.target and element is None:
                if step.optional:
                    continue
                return
            if clicks_first and element:
                act(Action(kind="click", ref=element.ref), intent=meant)
                element, meant = session.surface.screen().focus or element, ""
            dialog = {"dialog": "accept"} if any(d.accepted for d in step.dialogs) else {}
            if not act(action_for(step, element, values, session.origin), intent=meant, **dialog):
                return
