"""The edits that might repair a failed run, ranked by how well each fits its symptoms."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from evoskill.learning.blame import diagnose, symptoms
from evoskill.learning.blame.symptoms import Symptom
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.repair.failed_run import FailedRun, SuspectStep
from evoskill.learning.proposers.repair.generators import GENERATORS, ScoredSkill, dismissals
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run, Step
from evoskill.providers.text_encoder import TextEncoder

# An edit's score is its generator's score, times the weight of its step's worst symptom, times
# those of these factors that apply.
_FACTORS = {
    "no_symptom": 0.2,  # in place of a symptom's weight
    "left_button_disabled": 0.75,  # likewise
    "after_first_fault": 0.4,  # more likely a consequence than a cause
    "other_cause_is_certain": 0.5,
    "final_screen_blocked": 0.6,
}
_CERTAIN_CAUSES = {"wrong record", "not ready"}  # a strong symptom of these explains the step
_VAGUE_CAUSES = ("off screen", "missing step")  # any run that ends early may seem to have these


class Edit(NamedTuple):
    """One small change to a run: an atomic skill, and the index of the step that it repairs."""

    score: float
    """Its score. The search tries the highest first."""
    step: int
    skill: Skill


def propose(run: Run, builder: AtomicSkillBuilder, encoder: TextEncoder) -> list[Edit]:
    """Every generator's edits for every step of the agent, the best first, each skill once."""
    found = diagnose.find_symptoms(run, builder.values)
    steps = diagnose.agent_steps(run)
    failed = FailedRun(run, builder, encoder)
    edits: dict[str, Edit] = {}
    for step in steps:
        here = [symptom for symptom in found if symptom.step == step.index]
        weight = _step_weight(run, step, found)
        certain = {s.cause for s in here if s.weight >= diagnose.STRONG} & _CERTAIN_CAUSES
        suspect = SuspectStep(step, {symptom.cause for symptom in here}, is_last=step is steps[-1])
        for score, skill in _generate(failed, suspect):
            score *= weight
            if certain and skill.cause in _VAGUE_CAUSES:
                score *= _FACTORS["other_cause_is_certain"]
            if skill.key not in edits or score >= edits[skill.key].score:
                edits[skill.key] = Edit(score, step.index, skill)
    # An agent that waits for a covered control leaves no step.
    if symptoms.is_blocked(run.final) and not (run.claim and run.writes):
        for score, skill in dismissals(failed, run.final):
            score *= _FACTORS["final_screen_blocked"]
            edits.setdefault(skill.key, Edit(score, len(run.steps), skill))
    return sorted(edits.values(), key=lambda edit: -edit.score)


def _step_weight(run: Run, step: Step, found: list[Symptom]) -> float:
    """How likely the step is to be the one at fault, from 0 to 1."""
    if run.correction and run.correction.step == step.index:
        return 1
    weight = max((s.weight for s in found if s.step == step.index), default=_FACTORS["no_symptom"])
    if symptoms.disabled_after(run, step):  # the next step suffers, and this one is to be mended
        weight = max(weight, _FACTORS["left_button_disabled"])
    strong = [symptom.step for symptom in found if symptom.weight >= diagnose.STRONG]
    if strong and step.index > min(strong) + 1:
        weight *= _FACTORS["after_first_fault"]
    return weight


def _generate(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    for generator in GENERATORS:
        with suppress(Unlearnable):  # such as a step that no trigger can describe
            yield from generator(failed, suspect)
