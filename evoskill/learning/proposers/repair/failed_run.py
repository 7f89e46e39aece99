"""What an edit generator is given: the failed run, and the step to repair."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from evoskill.language import wording
from evoskill.learning.blame import symptoms
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.repair.ranking import intent_scores
from evoskill.learning.tasks.slots import without_secrets
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.trajectory import Cause, Run, Step
from evoskill.providers.text_encoder import TextEncoder


@dataclass(frozen=True)
class SuspectStep:
    """A step of the agent, with the causes that its symptoms suggest."""

    step: Step
    causes: set[Cause]
    is_last: bool

    @property
    def can_be_retargeted(self) -> bool:
        """Whether the agent itself chose a target for it, on a screen that was recorded."""
        aimed = self.step.action.kind in ("click", "fill", "select", "check")
        return aimed and self.step.source != "skill" and bool(self.step.screen.elements)

    @property
    def may_submit(self) -> bool:
        """Whether it is a key press, or a click on anything but a text field."""
        kind, target = self.step.action.kind, self.step.target
        return kind == "press" or (kind == "click" and not (target and target.takes_text))


class FailedRun:
    """The run under repair, with the facts and helpers that the edit generators share."""

    def __init__(self, run: Run, builder: AtomicSkillBuilder, encoder: TextEncoder) -> None:
        self.run, self.builder, self.encoder = run, builder, encoder
        self.values = without_secrets(builder.values)
        self.task_text = " ".join([run.task.text, *run.task.steps])
        self.unused_values = symptoms.unused_values(run, self.values)
        entries = (s for s in run.steps if s.action.text in self.values.values() and not s.error)
        self.form_layers = {s.target.layer for s in entries if s.target and s.target.input}
        """The layers in which a task value was entered. These are not notices to be closed."""

    def allows(self, element: Element, step: Step | None = None) -> bool:
        """Whether an edit may use the element. None agrees or deletes unless that was asked."""
        asked = f"{self.task_text} {step.action.intent if step else ''}"
        return not element.disabled and all(
            pattern.search(asked) or not pattern.search(element.title)
            for pattern in wording.NEVER_UNASKED
        )

    def steps_on(
        self, screen: Screen, elements: list[Element], **fields: Any
    ) -> Iterator[tuple[Element, SkillStep]]:
        """Each element that can be described, with a step on it: by default, a click."""
        for element in elements:
            with suppress(Unlearnable):
                target = describe_target(screen, element, self.values)
                yield element, SkillStep(target=target, **{"kind": "click", **fields})

    def intent_scores(self, step: Step, candidates: list[Element]) -> dict[str, float]:
        return intent_scores(self.run, step, candidates, self.values, self.encoder)
