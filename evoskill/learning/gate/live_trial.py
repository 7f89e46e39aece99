"""The end of a trial: real tasks that the skill did, or would have done as the agent did."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import with_writes
from evoskill.learning.gate.decision import Attempt, TrialPair, evidence_of
from evoskill.learning.gate.gate import Gate, Ruling, Trials
from evoskill.learning.replay.replay import Replay
from evoskill.learning.tasks.template import values_of
from evoskill.model.evidence import Basis
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.retrieval.matching.exact import bind
from evoskill.store.runs import FINAL
from evoskill.store.store import Store

_SELF_JUDGED = 2  # tasks that admit a composite when only its own proof has judged them


def finished_trials(store: Store, run: Run, history: Sequence[Run]) -> Iterator[Ruling]:
    """A ruling on each trial skill whose trial this passing run completes.

    An atomic skill is given the writes that it made. `history` has the summaries of live runs.
    """
    took_part = [*run.skills, *([run.shadow.skill] if run.shadow else [])]
    for stored in store.skills.select(ids=took_part if run.passed else [], states=["trial"]):
        if stored.skill.kind == "atomic" and stored.id in run.skills:
            values = bind(stored.skill, run.task.to_task()) or values_of(run)
            candidate, runs = (
                Candidate(with_writes(stored.skill, stored.id, run, values), run),
                [run],
            )
        else:
            candidate, runs = Candidate(stored.skill, run), proving_runs(stored, history)
        if runs:
            basis: Basis = "person" if stored.skill.kind == "atomic" else "live"
            latest = Replay(run, store.runs.screenshot(run.id, FINAL))
            yield from Gate(_LiveRuns(runs, latest, basis)).evaluate([candidate])


def proving_runs(stored: StoredSkill, history: Sequence[Run]) -> list[Run]:
    """The runs that prove a composite on trial, or none if they are not yet enough.

    It takes one with other values than its example's, judged by a check, an `expect` or a person;
    or two, where the skill's own proof was the only judge.
    """
    skill = stored.skill
    varies = any(not (p.secret or p.pinned) for p in skill.parameters)
    by_task: dict[str, Run] = {}
    for run in sorted(history, key=lambda run: run.judge != "skill"):
        if run.passed and run.started >= stored.validated and _bears_out(stored, run):
            values = _open_values(skill, run)
            if not varies or any(
                p.example != values.get(p.name, p.example) for p in skill.parameters
            ):
                by_task[repr(values) if varies else run.id] = run
    runs = list(by_task.values())
    return runs if len(runs) >= _SELF_JUDGED or any(r.judge != "skill" for r in runs) else []


def _open_values(skill: Skill, run: Run) -> dict[str, str]:
    values = bind(skill, run.task.to_task()) or {}
    return {p.name: values[p.name] for p in skill.parameters if p.name in values and not p.secret}


def _bears_out(stored: StoredSkill, run: Run) -> bool:
    """The skill did the task; or it agreed with the agent, on every output too."""
    if run.shadow is None or run.shadow.skill != stored.id:
        return run.served_by == stored.id
    outputs = {step.output for step in stored.skill.steps if step.output}
    compared = any(step.commits for step in stored.skill.steps) or outputs <= run.outputs.keys()
    return run.shadow.outcome == "same" and compared


@dataclass(frozen=True)
class _LiveRuns:
    """An experiment that has already taken place."""

    runs: Sequence[Run]
    latest: Replay
    basis: Basis

    def run(self, batch: Sequence[Candidate]) -> list[Trials]:
        pairs = [
            TrialPair(
                run.task.text,
                [Attempt(passed=run.passed, fired=True, agent_calls=run.agent_calls)],
                variation="live, in shadow" if run.shadow else "live, each write confirmed",
                number=number,
            )
            for number, run in enumerate(self.runs)
        ]
        evidence = evidence_of(self.basis, pairs)
        rows = [row.but(run=run.id) for row, run in zip(evidence.trials, self.runs, strict=True)]
        evidence = evidence.but(trials=rows, other_values=self.basis == "live")
        return [Trials(pairs, evidence, [self.latest]) for _ in batch]

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        return []
