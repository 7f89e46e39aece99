"""Build an atomic skill from a trigger, taken from a recorded step, and a response."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from evoskill.learning.compiler.composite import fingerprint, with_parameters
from evoskill.learning.compiler.scenes import describe_scene
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.compiler.writes import write_specs
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import template
from evoskill.model.risk import highest, risk_of
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill, SkillStep, Trigger
from evoskill.model.target import Scene
from evoskill.model.trajectory import Cause, Run, Step
from evoskill.model.write import WriteSpec


@dataclass(frozen=True)
class AtomicSkillBuilder:
    """Builds atomic skills for one task template, from a run that had these `values`."""

    task_template: TaskTemplate
    values: dict[str, str]
    origin: str
    proposer: str
    source_run: str

    def at(
        self,
        step: Step,
        placement: Literal["before", "instead", "after"],
        steps: list[SkillStep],
        cause: Cause,
    ) -> Skill:
        """A skill that takes `steps` before, instead of or after an agent's step like `step`."""
        hit = None
        if step.target and step.target.is_control:
            with suppress(Unlearnable):
                hit = describe_target(step.screen, step.target, self.values)
        intent = to_template(step.action.intent, without_secrets(self.values))
        if not hit and not intent:
            raise Unlearnable(f"Step {step.index + 1} has no intent and no control to know it by.")
        trigger = Trigger(
            scene=self._scene(step.screen), action=step.action.kind, intent=intent, hit=hit,
            placement=placement, key=(step.action.key or "") if step.action.kind == "press" else "",
        )  # fmt: skip
        steps = [new.but(tab=step.screen.tab) for new in steps]
        return self._skill(trigger, steps, cause, step.screen)

    def on_sight(self, screen: Screen, says: list[str], steps: list[SkillStep]) -> Skill:
        """A skill that takes `steps` as soon as any page of the application shows `says`."""
        texts = [
            template.loosen_numbers(template.forget(to_template(t, without_secrets(self.values))))
            for t in says
        ]
        scene = Scene(says=texts) if texts else self._scene(screen)
        return self._skill(Trigger(scene=scene, placement="before"), steps, "overlay", screen)

    def same_input(self, step: Step) -> dict[str, Any]:
        """The fields of a skill step that does what `step` did, to some other target."""
        action = step.action
        if action.kind in ("fill", "select"):
            return {"kind": action.kind, "value": to_template(action.text or "", self.values)}
        return {"kind": "check", "checked": action.checked} if action.kind == "check" else {}

    def _scene(self, screen: Screen) -> Scene:
        """The screen's scene without a record's headings, so that it holds for every record."""
        scene = describe_scene(screen, self.values)
        return scene.but(headings=[]) if template.has_slots(scene.path or "") else scene

    def _skill(
        self, trigger: Trigger, steps: list[SkillStep], cause: Cause, screen: Screen
    ) -> Skill:
        skill = Skill(
            kind="atomic", origin=self.origin, task=self.task_template.text,
            directions=list(self.task_template.directions), trigger=trigger, steps=steps,
            cause=cause, fingerprint=fingerprint([screen]), proposer=self.proposer,
            source_run=self.source_run,
        )  # fmt: skip
        return with_parameters(skill, self.values)


def with_writes(skill: Skill, skill_id: str, run: Run, values: dict[str, str]) -> Skill:
    """Declare the writes that the skill's own steps were seen to send in a passing run."""
    taken = [s for s in run.steps if s.skill == skill_id and not s.seeking and not s.error]
    steps = []
    for step in skill.steps:
        seen = next((s for s in taken if s.action.kind == step.kind), None)
        taken = [s for s in taken if s is not seen]
        sent = seen.sent if seen else []
        specs = [
            WriteSpec(
                method=spec.method, path=template.forget(spec.path), operation=spec.operation,
                fields={k: v for k, v in spec.selectors.items() if not template.has_slots(v)},
                partial=spec.partial,
            )
            for spec in write_specs(sent, values, [], seen.screen if seen else Screen())
        ]  # fmt: skip
        clicked = step.target.name if step.target and step.kind == "click" else ""
        label = " ".join([clicked, *(dialog.message for dialog in step.dialogs)])
        risk = risk_of(
            template.show(template.forget(label)), [write.wording for write in sent],
            around=[run.task.text, *run.final.subjects], language=run.final.language,
        )  # fmt: skip
        steps.append(step.but(writes=specs or step.writes, risk=highest([risk, step.risk])))
    return skill.but(steps=steps, background=run.background)
