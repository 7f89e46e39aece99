"""The controlled experiment: the same tasks on the same data, with the candidate and without."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evoskill.learning.proposers.repair.search import took_part
from evoskill.learning.replay.runner import draft_id
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.runtime.hooks import Agent
from evoskill.settings import Variation

NO_GAIN = "The agent did no better with it than without."
_WORDS: dict[Variation, str] = {
    "dark": "dark theme", "zoom": "125% zoom", "viewport": "another viewport",
    "slow": "slow network",
}  # fmt: skip


@dataclass
class Ruling:
    evidence: Evidence
    rejection: str = ""
    runs: list[Run] = field(default_factory=list)
    """The replays with the candidate."""


@dataclass(frozen=True)
class Baseline:
    """A task, and how it goes without the candidate."""

    task: Task
    runs: list[Run]
    feasible: bool
    """It is known that the task can be done in this sandbox."""

    @property
    def pass_rate(self) -> float:
        return sum(run.passed for run in self.runs) / len(self.runs)


def _trial(control: Baseline, run: Run, fired: bool) -> Trial:
    return Trial(
        task=run.task.text, passed_without=control.pass_rate > 0.5, passed_with=run.passed,
        fired=fired, agent_calls=run.agent_calls, detail="" if run.passed else run.reason,
    )  # fmt: skip


def judge_composite(
    practice: SandboxReplayer, skill: Skill, controls: Sequence[Baseline]
) -> Ruling:
    """It has to do every task alone, except that it may stop on one that nothing has done."""
    trials, runs, rejection = [], [], ""
    for control in controls:
        run = practice.replay(control.task, None, [skill])
        served = run.served_by == draft_id(skill)
        trials.append(
            _trial(control, run, draft_id(skill) in run.skills).but(
                passed_with=run.passed and served
            )
        )
        runs.append(run)
        wrote = any(write.outcome != "refused" for write in run.writes)
        if not (run.passed and served) and (control.feasible or wrote or served):
            why = run.skill_stop or (run.reason if served else "It did not apply to that task.")
            lead = "It wrote, and failed" if wrote else "It failed"
            rejection = f"{lead} on {quote(run.task.text)}. {why}"
            break
    if not rejection and not any(trial.passed_with for trial in trials):
        rejection = f"It completed no task. {runs[0].skill_stop or runs[0].reason}"
    if not rejection and _proves_nothing(practice, controls):
        rejection = "The check passes when nothing is done, so it proves nothing."
    return Ruling(Evidence.of_sandbox(trials), rejection, runs)


def _proves_nothing(practice: SandboxReplayer, controls: Sequence[Baseline]) -> bool:
    """Whether the check passes on every task even if nothing is done."""

    def passes_idly(control: Baseline) -> bool:
        return not control.runs[0].steps or practice.replay(control.task, None).passed

    return all(control.pass_rate == 1 for control in controls) and all(map(passes_idly, controls))


def wrote_wrongly(run: Run, skill: Skill | None = None) -> bool:
    """It failed after a write that carried the task's values, or that ends the skill's work."""
    values = {value for value in run.task.to_task().values.values() if len(value) > 1}
    last = skill.writes[-1:] if skill else []
    return not run.passed and any(
        not values.isdisjoint(write.fields.values()) or any(spec.is_like(write) for spec in last)
        for write in run.writes
        if write.outcome != "refused"
    )


def vary(
    practice: SandboxReplayer, skill: Skill, controls: Sequence[Baseline], ruling: Ruling
) -> Ruling:
    """Record where an admissible skill holds. It may stop elsewhere, but never go wrong.

    All the changes are tried at once, and one by one only if that fails.
    """
    trials, rejection = ruling.evidence.trials, ""
    task = [c.task for c, trial in zip(controls, trials, strict=True) if trial.passed_with][-1]

    def tried(changes: Sequence[Variation]) -> Trial:
        nonlocal rejection
        run = practice.replay(task, None, [skill], variation=changes)
        where = ", ".join(_WORDS[change] for change in changes)
        if (run.served_by and not run.passed) or wrote_wrongly(run, skill):
            rejection = f"With {where} it did not stop, and failed on {quote(run.task.text)}."
        return Trial(
            task=run.task.text, variation=where, passed_with=run.passed,
            fired=draft_id(skill) in run.skills, detail="" if run.passed else run.reason,
        )  # fmt: skip

    changes = practice.arena.settings.gate_variations
    varied = [tried(changes)] if changes else []
    if len(changes) > 1 and not (varied[0].passed_with or rejection):
        varied = [tried([change]) for change in changes]
    return replace(ruling, evidence=ruling.evidence.but(varied=varied), rejection=rejection)


def judge_atomics(
    practice: SandboxReplayer, skills: Sequence[Skill], known: Sequence[Skill], agent: Agent,
    controls: Sequence[Baseline],
) -> list[Ruling]:  # fmt: skip
    """One ruling each. They are replayed together, since a task may have several faults."""
    runs = [
        [practice.replay(control.task, agent, [*known, *skills]) for _ in control.runs]
        for control in controls
    ]
    rulings = []
    for skill in skills:
        trials, helped, harmed = [], False, ""
        for control, repeats in zip(controls, runs, strict=True):
            trials += [_trial(control, run, took_part(skill, run)) for run in repeats]
            rate = sum(run.passed for run in repeats) / len(repeats)
            fired = any(took_part(skill, run) for run in repeats)
            helped |= fired and rate > control.pass_rate
            if fired and rate < control.pass_rate:
                harmed = f"It broke {quote(repeats[0].task.text)}, which passes without it."
            elif fired and any(map(wrote_wrongly, repeats)) > any(map(wrote_wrongly, control.runs)):
                harmed = f"With it, a failure of {quote(repeats[0].task.text)} also wrote."
        rejection = harmed
        if not any(trial.fired for trial in trials):
            rejection = "It never fired in the replays."
        elif not helped and not harmed:
            rejection = NO_GAIN
        rulings.append(
            Ruling(Evidence.of_sandbox(trials), rejection, [run for r in runs for run in r])
        )
    return rulings
