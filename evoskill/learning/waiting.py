"""The candidates that wait in the library: edits, imports, merges, skills for every application.

Each meets the gate in the sandbox, else on recordings, else on real tasks.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.errors import SEE_TO_THAT, Unlearnable
from evoskill.learning.gate.decision import NO_BENEFIT, ON_TRIAL, GateDecision, GatePolicy
from evoskill.learning.gate.gate import Experiment, Gate, Ruling
from evoskill.learning.gate.live_trial import trial_in_shadow
from evoskill.learning.gate.mend_trials import AtomicMendExperiment, CompositeMendExperiment
from evoskill.learning.gate.recorded_examples import Example, RecordedExamples, template_of
from evoskill.learning.gate.recording_trials import RecordingExperiment
from evoskill.learning.proposers.context import Tell
from evoskill.learning.proposers.contrast import contrast
from evoskill.learning.proposers.draft import is_draft
from evoskill.learning.replay.scripted_agent import ScriptStep
from evoskill.learning.report import WaitingNote
from evoskill.model.precedence import EDIT
from evoskill.model.skill import ANY_ORIGIN, IN_SERVICE, Skill, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.store.exchange.hosts import origins_of
from evoskill.store.skills.transitions import SERVED
from evoskill.store.store import Store

_IN_SANDBOX = "Learn with a sandbox that has such a task"
_RUN_IT = (
    "It is compared with each passing run from now on. Run the task with other values, in each of "
    "its wordings, give a verdict with `evoskill runs mark`, and learn again."
)


@dataclass(frozen=True)
class WithoutSandbox:
    """Rules on a candidate by the live runs of its task."""

    store: Store
    examples: RecordedExamples
    tell: Tell

    def rule_on(self, stored: StoredSkill) -> Ruling:
        """Untested if it has to go on waiting."""
        failed = self._failed_source(stored.skill)
        gate = Gate(self._experiment(stored, failed), GatePolicy(waits_on=NO_BENEFIT))
        ruling = self._grounded(gate.evaluate([Candidate(stored.skill, failed, stored=stored)])[0])
        decision = ruling.decision
        if decision.outcome == "reject" and decision.code != "rule":
            return _with_remedy(ruling)
        if decision.outcome != "trial" and decision.code not in NO_BENEFIT:
            return ruling
        why = decision.reason.removesuffix(ON_TRIAL).strip() or "No replay could prove it."
        if obstacle := self._obstacle_to_trial(stored):
            waits = GateDecision("untested", "inconclusive", f"{why} {obstacle}")
            shadowed = trial_in_shadow(self.store, stored, self.examples.history)
            return self._grounded(shadowed) if shadowed else replace(ruling, decision=waits)
        current = self.store.skills.get(stored.id)
        reason = f"{why} {ON_TRIAL}"
        if current.state in IN_SERVICE:
            back = f"`evoskill skills rollback {stored.name}`"
            reason += f" Version {current.version} no longer runs; {back} brings it back."
        return replace(ruling, decision=GateDecision("trial", "inconclusive", reason))

    def _grounded(self, ruling: Ruling) -> Ruling:
        """With its runs as they were read, so that admission notices a verdict that has changed."""
        ids = {trial.run for trial in ruling.evidence.trials}
        runs = [run for run in self.examples.history if run.id in ids]
        return replace(ruling, candidate=replace(ruling.candidate, grounded_in=runs))

    def _failed_source(self, skill: Skill) -> Run | None:
        """The run whose mistake an atomic skill mends, while that counts as failed."""
        sources = (run for run in self.examples.history if run.id == skill.source_run)
        is_failed = skill.kind == "atomic" and any(run.status == "failed" for run in sources)
        return self.store.runs.get(skill.source_run) if is_failed else None

    def _experiment(self, stored: StoredSkill, failed: Run | None) -> Experiment:
        skill, replayer = stored.skill, self.examples.replayer
        versions, current = self.store.skills.versions(stored.id), self.store.skills.get(stored.id)
        earlier = [v.skill for v in reversed(versions) if v.version != stored.version]
        wordings = (skill.task, *skill.wordings)
        examples = [e for text in wordings for e in self.examples.of(skill, text, earlier)]
        if skill.kind == "atomic":
            examples = [e for e in examples if template_of(e.skill).values(e.run) is not None]
            if failed and failed.correction and not examples:
                return RecordingExperiment(replayer, template_of(skill), self.tell)
            mistakes = [*_mistakes(failed, examples)][:1] if failed else []
            return AtomicMendExperiment(replayer, examples, mistakes, self.tell)
        has_served = current.state in SERVED and not current.skill.remainder
        return CompositeMendExperiment(
            replayer, examples, self.tell, current.skill.steps if has_served else (),
            from_draft=not has_served and any(map(is_draft, earlier)),
        )  # fmt: skip

    def _obstacle_to_trial(self, stored: StoredSkill) -> str | None:
        """Why it may not take the place of the current version before it is proved."""
        skills, skill = self.store.skills, stored.skill
        current = skills.get(stored.id)
        if desktop_app(skill.origin):
            return "A desktop application has no request that a person could confirm on trial."
        if stored.version in skills.merges(stored.id):
            return "Both skills stay as they are until it is proved."
        if skill.proposer != EDIT and current.state in IN_SERVICE:
            return f"Version {current.version} goes on serving until it is proved."
        if not skill.source_run and current.state not in SERVED and _passes_unchecked(skill):
            return "It comes from a file, and lets requests pass that no trial would confirm."
        return None


def _mistakes(failed: Run, examples: list[Example]) -> Iterator[tuple[Example, list[ScriptStep]]]:
    """The examples into whose steps the run's mistake can be put."""
    for example in examples:
        task = template_of(example.skill)
        builder = AtomicSkillBuilder(task, task.values(failed) or {}, failed.origin, "", "")
        with suppress(Unlearnable):
            yield example, contrast(failed, example.run, builder).script


def _passes_unchecked(skill: Skill) -> bool:
    optional = any(step.optional_writes for step in skill.steps)
    return bool(skill.background or skill.incidental or optional or origins_of(skill)[1:])


def _with_remedy(rejection: Ruling) -> Ruling:
    """A recording tells against a skill only as long as its run counts as passed."""
    trials = [trial for trial in rejection.evidence.trials if not trial.passed_with]
    run = next((trial.run for trial in sorted(trials, key=lambda t: not t.went_wrong)), "")
    if not run:
        return rejection
    remedy = f"If run {run} was itself wrong, mark it as failed, and make the change again."
    reason = f"{rejection.decision.reason} {remedy}"
    return replace(rejection, decision=replace(rejection.decision, reason=reason))


def note_on(stored: StoredSkill, decision: GateDecision | None) -> WaitingNote:
    """Why a candidate goes on waiting. There is no `decision` if nothing has tried it."""
    skill, code = stored.skill, decision and decision.code
    note = partial(WaitingNote, stored.id, stored.name, stored.version)
    why = decision.reason if decision else "Only a sandbox can try a skill for every application."
    if skill.origin == ANY_ORIGIN and code != "environment":
        return note(why, "Learn with the agent, and a sandbox of an application where it can help.")
    if decision is None or decision.outcome != "untested":
        return note(
            "It, or a verdict on one of its runs, changed during the study.", "Learn again."
        )
    if code == "environment":
        return note(why, SEE_TO_THAT)
    if code == "rule":
        return note(why, f"Edit it, or drop it with `evoskill skills rollback {stored.name}`.")
    if skill.kind == "atomic":
        return note(why, f"{_IN_SANDBOX}, and with the agent.")
    return note(why, f"{_IN_SANDBOX}." if desktop_app(skill.origin) else _RUN_IT)
