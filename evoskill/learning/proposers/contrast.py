"""Atomic skills from failures where there is no sandbox: by contrast, or from a correction."""

from typing import NamedTuple

from evoskill.learning.compiler.align import differences
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.compiler.clean import clean_trajectory
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.repair import edits
from evoskill.learning.replay.scripted_agent import ScriptStep, script_step
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.trajectory import Cause, Run
from evoskill.providers.text_encoder import TextEncoder
from evoskill.runtime.locate.match import find

_MAX_INSERTED = 3
_PROMISING = 0.8


class Contrast(NamedTuple):
    skill: Skill
    script: list[ScriptStep]
    """The passing run's moves, with the failed run's mistake put back in."""


def contrast(failed: Run, passing: Run, author: AtomicSkillBuilder) -> Contrast:
    """The first place where the two runs part, as a lesson for the one that failed."""
    theirs = author.kind.values(passing) or {}
    moves = clean_trajectory(failed, author.values, tolerant=True)
    bad = [script_step(move, author.values, failed.origin) for move in moves]
    good = [script_step(move, theirs, passing.origin) for move in clean_trajectory(passing, theirs)]
    changes = differences([line.step for line in bad], [line.step for line in good])
    for change, i, _, j, j_end in changes:
        if change == "equal":
            pairs = zip(range(i, len(bad)), range(j, j_end), strict=False)
            other_row = next(((a, b) for a, b in pairs if _rows(bad[a]) != _rows(good[b])), None)
            if other_row is None:
                continue
            change, (i, j) = "replace", other_row
        if change == "insert" and j_end - j <= _MAX_INSERTED and moves:
            added = [line.step for line in good[j:j_end]]
            cause: Cause = "overlay" if added[0].optional else "missing step"
            if i < len(moves):
                return Contrast(
                    author.at(moves[i].first, "before", added, cause),
                    [*good[:j], bad[i], *good[j_end + 1 :]],
                )
            return Contrast(
                author.at(moves[-1].step, "after", added, cause), [*good[: j - 1], bad[-1]]
            )
        right = good[j].step if change == "replace" else None
        if right and right.target and right.kind == bad[i].step.kind:
            found = find(right.target, moves[i].step.screen, author.values).element
            cause = (
                "wrong record"
                if right.target.parameters
                else "off screen"
                if found and found.offscreen
                else "look-alike"
            )
            instead = SkillStep(kind="click", target=right.target) if bad[i].clicks_first else right
            skill = author.at(moves[i].first, "instead", [instead.but(changes=False)], cause)
            return Contrast(skill, [*good[:j], bad[i], *good[j + 1 :]])
        break
    raise Unlearnable("It does not differ from the passing run in any single step.")


def _rows(line: ScriptStep) -> set[str]:
    return line.step.target.parameters if line.step.target else set()


def corrected(failed: Run, author: AtomicSkillBuilder, encoder: TextEncoder) -> Skill:
    """What a person said the step should have done; if they only pointed, the likeliest edit."""
    assert failed.correction is not None
    step, instead = failed.steps[failed.correction.step], failed.correction.instead
    if step.action.kind == "type" and step.index and instead:  # the click before chose the field
        step = failed.steps[step.index - 1]
    if instead is None:
        proposed = [e for e in edits.propose(failed, author, encoder) if e.step == step.index]
        if proposed and proposed[0].promise >= _PROMISING:
            return proposed[0].skill
        raise Unlearnable(
            f"Step {step.index + 1} was marked as wrong, but not what would have been right.",
            "Name the control with `evoskill runs mark`, or show it with `evoskill teach`.",
        )
    targets = []
    for element in sorted(step.screen.named(instead), key=lambda e: e.hidden):
        try:
            targets.append((describe_target(step.screen, element, author.values), element))
        except Unlearnable:
            continue
    by_value = [pair for pair in targets if pair[0].parameters]
    choices = by_value or [pair for pair in targets if not pair[1].hidden] or targets
    if not choices or len({target.describe() for target, _ in choices}) > 1:
        raise Unlearnable(
            f"More than one control is called {instead!r} at that step.",
            "Do the task once with `evoskill teach`.",
        )
    target, element = choices[0]
    new = SkillStep.model_validate({"kind": "click", **author.same_input(step), "target": target})
    return author.at(step, "instead", [new], "off screen" if element.offscreen else "look-alike")
