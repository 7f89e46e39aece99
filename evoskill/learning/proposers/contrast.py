"""Atomic skills from the first place where a failed run and a passing one differ."""

from collections.abc import Iterator
from typing import NamedTuple

from evoskill.learning.candidate import Candidate, Mistake
from evoskill.learning.compiler.align import differences
from evoskill.learning.compiler.atomic import AtomicSkillBuilder, with_writes
from evoskill.learning.compiler.clean import clean_trajectory
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate.persons_word import follows_correction
from evoskill.learning.proposers.context import RecordingContext
from evoskill.learning.proposers.protocol import Batch
from evoskill.learning.replay.replay import draft_id
from evoskill.learning.replay.scripted_agent import ScriptStep, script_step
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.trajectory import Cause, Run
from evoskill.runtime.locate.match import find

_MAX_INSERTED = 3  # steps


class ContrastProposer:
    """Compares a failed run with a passing run of the same task.

    Where a person has corrected the run, only a lesson that agrees is proposed.
    """

    def propose(self, context: RecordingContext) -> Iterator[Batch]:
        failed = context.failed
        if failed is None:
            return
        if not failed.agent_calls:
            raise Unlearnable(
                "A skill made this run, and the failure has been counted against it.",
                "Mend the skill in `evoskill ui`, or with `evoskill skills edit`."
                if failed.correction
                else "",
            )
        for passing in context.group.passed[:1]:
            try:
                found = contrast(failed, passing, context.builder(failed, "contrast"))
            except Unlearnable:
                if failed.correction is None:
                    raise
                return
            marked = failed.correction is None or failed.correction.step in found.steps
            if marked and follows_correction(found.skill, failed):
                yield [_candidate(context, failed, passing, found)]


def _candidate(
    context: RecordingContext, failed: Run, passing: Run, found: "Contrast"
) -> Candidate:
    template, skill, script = context.group.template, found.skill, found.script
    context.require_new(skill)
    replay = context.replayer.replay_script(script, passing, template, skill, [skill])
    skill = with_writes(skill, draft_id(skill), replay.run, template.values(passing) or {})
    return Candidate(skill, failed, [failed, passing], mistake=Mistake(script, passing))


class Contrast(NamedTuple):
    """A lesson, and the script on which it can be tried."""

    skill: Skill
    script: list[ScriptStep]
    """The passing run's steps, with the failed run's mistake put back in."""
    steps: range
    """The indexes of the failed run's steps that made the mistake."""


def _span(operation: Operation) -> range:
    return range(operation.first.index, operation.step.index + 1)


def contrast(failed: Run, passing: Run, builder: AtomicSkillBuilder) -> Contrast:
    """The first place where the two runs part, as a lesson for the one that failed."""
    theirs = builder.task_template.values(passing) or {}
    operations = clean_trajectory(failed, builder.values, tolerant=True)
    bad = [script_step(op, builder.values, failed.origin) for op in operations]
    good = [script_step(op, theirs, passing.origin) for op in clean_trajectory(passing, theirs)]
    changes = differences([scripted.step for scripted in bad], [scripted.step for scripted in good])
    for change, i, _, j, j_end in changes:
        if change == "equal":
            pairs = zip(range(i, len(bad)), range(j, j_end), strict=False)
            other_row = next(((a, b) for a, b in pairs if _rows(bad[a]) != _rows(good[b])), None)
            if other_row is None:
                continue
            change, (i, j) = "replace", other_row
        if change == "insert" and j_end - j <= _MAX_INSERTED and operations:
            added = [scripted.step for scripted in good[j:j_end]]
            cause: Cause = "overlay" if added[0].optional else "missing step"
            if i < len(operations):
                return Contrast(
                    builder.at(operations[i].first, "before", added, cause),
                    [*good[:j], bad[i], *good[j_end + 1 :]],
                    _span(operations[i]),
                )
            return Contrast(
                builder.at(operations[-1].step, "after", added, cause),
                [*good[: j - 1], bad[-1]],
                _span(operations[-1]),
            )
        right = good[j].step if change == "replace" else None
        if right and right.target and right.kind == bad[i].step.kind:
            found = find(right.target, operations[i].step.screen, builder.values).element
            cause = (
                "wrong record"
                if right.target.parameters
                else "off screen"
                if found and found.offscreen
                else "look-alike"
            )
            instead = SkillStep(kind="click", target=right.target) if bad[i].clicks_first else right
            skill = builder.at(operations[i].first, "instead", [instead.but(changes=False)], cause)
            return Contrast(skill, [*good[:j], bad[i], *good[j + 1 :]], _span(operations[i]))
        if right and _did_nothing(operations[i]) and j_end - j <= _MAX_INSERTED:
            # Such as a shortcut that the page does not have, in place of a click on Save.
            steps = [scripted.step.but(changes=False) for scripted in good[j:j_end]]
            skill = builder.at(operations[i].first, "instead", steps, "missing step")
            return Contrast(skill, [*good[:j], bad[i], *good[j_end:]], _span(operations[i]))
        break
    raise Unlearnable("It does not differ from the passing run in any single step.")


def _did_nothing(op: Operation) -> bool:
    return op.kind in ("press", "click") and not (op.step.effect.changed or op.writes)


def _rows(scripted: ScriptStep) -> set[str]:
    return scripted.step.target.parameters if scripted.step.target else set()
