"""Atomic skills from a person's word on a failed run."""

from collections.abc import Iterator

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import with_writes
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.errors import TEACH, Unlearnable
from evoskill.learning.proposers.context import LearningContext, RecordingContext
from evoskill.learning.proposers.protocol import Batch
from evoskill.learning.proposers.repair import edits
from evoskill.learning.replay.replay import draft_id
from evoskill.model.precedence import CORRECTION
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.trajectory import Run
from evoskill.providers.text_encoder import load_encoder

_PROMISING = 0.8  # the score from which an edit is taken to be what the person meant


class CorrectionProposer:
    """Turns a marked step into a lesson, unless a passing run has just proved the same."""

    def propose(self, context: RecordingContext) -> Iterator[Batch]:
        failed = context.failed
        if failed is None or context.admitted or (context.outcomes and not failed.correction):
            return
        if not failed.steps:
            raise Unlearnable("It failed before any step.", f"{TEACH}.")
        if failed.correction is None:
            raise Unlearnable(
                "It failed, and there is no passing run of that task to compare it with.",
                f"Point at the wrong step with `evoskill runs mark {failed.id}`, "
                "do the task once with `evoskill teach`, or learn with a sandbox.",
            )
        skill = lesson_of(context, failed)
        context.require_new(skill)
        context.tell("replaying the correction against the recording")
        replay = context.replayer.replay_correction(failed, context.group.template, skill)
        if replay and draft_id(skill) in replay.run.skills:
            values = context.group.template.values(failed) or {}
            skill = with_writes(skill, draft_id(skill), replay.run, values)
        yield [Candidate(skill, failed, [failed])]


def lesson_of(context: LearningContext, failed: Run) -> Skill:
    """What a person said the step should have done; if they only pointed, the likeliest edit."""
    assert failed.correction is not None
    builder = context.builder(failed, CORRECTION)
    step, instead = failed.steps[failed.correction.step], failed.correction.instead
    if step.action.kind == "type" and step.index and instead:  # the click before chose the field
        step = failed.steps[step.index - 1]
    if instead is None:
        encoder = load_encoder(context.settings.encoder)
        proposed = [e for e in edits.propose(failed, builder, encoder) if e.step == step.index]
        if proposed and proposed[0].score >= _PROMISING:
            return proposed[0].skill
        raise Unlearnable(
            f"Step {step.index + 1} was marked as wrong, but not what would have been right.",
            "Name the control with `evoskill runs mark`, or show it with `evoskill teach`.",
        )
    targets, meant = [], failed.correction.meant(step.screen)
    if step.index != failed.correction.step:  # the index is one of the later screen
        refs = {e.ref for e in failed.correction.meant(failed.steps[step.index + 1].screen)}
        named = step.screen.named(instead)
        meant = [element for element in named if element.ref in refs] or named
    for element in sorted(meant, key=lambda e: e.hidden):
        try:
            targets.append((describe_target(step.screen, element, builder.values), element))
        except Unlearnable:
            continue
    by_value = [pair for pair in targets if pair[0].parameters]
    choices = by_value or [pair for pair in targets if not pair[1].hidden] or targets
    if not choices or len({target.describe() for target, _ in choices}) > 1:
        raise Unlearnable(
            f"More than one control is called {instead!r} at that step.",
            f"Choose among them with `evoskill runs mark {failed.id}`, or in `evoskill ui`.",
        )
    target, element = choices[0]
    new = SkillStep.model_validate({"kind": "click", **builder.same_input(step), "target": target})
    return builder.at(step, "instead", [new], "off screen" if element.offscreen else "look-alike")
