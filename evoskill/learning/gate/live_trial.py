"""The end of a trial: real tasks that the skill did, or would have done as the agent did."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import with_writes
from evoskill.learning.gate.decision import Attempt, TrialPair, evidence_of
from evoskill.learning.gate.gate import Gate, Ruling, Trials
from evoskill.learning.gate.inputs import acts_alike
from evoskill.learning.replay.replay import Replay
from evoskill.learning.tasks.template import values_of
from evoskill.model.evidence import Basis
from evoskill.model.precedence import EDIT, IMPORT
from evoskill.model.redaction import marker
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.retrieval.matching.exact import bind
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.skills import shadow
from evoskill.store.runs import FINAL
from evoskill.store.store import Store

_SELF_JUDGED = 2  # tasks that admit a composite when only its own proof has judged them
_COMPARED = 20  # runs of one wording, with a candidate that waits


def finished_trials(store: Store, run: Run, history: Sequence[Run]) -> Iterator[Ruling]:
    """A ruling on each trial skill whose trial this passing run completes.

    An atomic skill is given the writes that it made. `history` has the summaries of live runs.
    """
    waiting = {stored.id for stored in store.skills.waiting()} if run.passed else set()
    took_part = [*run.skills, *([run.shadow.skill] if run.shadow else [])]
    for stored in store.skills.select(ids=took_part if run.passed else [], states=["trial"]):
        # The run met an earlier version; or a new one would push out the version that waits.
        if run.started < stored.validated or stored.id in waiting:
            continue
        if stored.skill.kind == "atomic" and stored.id in run.skills:
            values = bind(stored.skill, run.task.to_task()) or values_of(run)
            candidate, runs = (
                Candidate(with_writes(stored.skill, stored.id, run, values), run),
                [run.but(shadow=None)],
            )
        else:
            candidate, runs = Candidate(stored.skill, run), _proving(store, stored, history)
        if runs:
            basis: Basis = "person" if stored.skill.kind == "atomic" else "live"
            latest = Replay(run, store.runs.screenshot(run.id, FINAL))
            # Until now, a failure of any run of the trial would have ended it. So does a later one.
            used = [
                r for r in history
                if stored.id in r.skills and stored.id != r.stopped_skill
                and r.started >= stored.validated and r.status not in ("failed", "running")
            ]  # fmt: skip
            for ruling in Gate(_LiveRuns(runs, latest, basis)).evaluate([candidate]):
                yield replace(ruling, candidate=replace(ruling.candidate, grounded_in=used))


def trial_in_shadow(store: Store, stored: StoredSkill, history: Sequence[Run]) -> Ruling | None:
    """A ruling on a composite that waits, by the passing runs since then, whoever made them.

    None until one differs from it, or those that agree prove each of its wordings.
    """
    skill = stored.skill
    if skill.kind != "composite" or desktop_app(skill.origin):
        return None
    origins = store.settings.origins_like(skill.origin)
    since = [
        r for r in history if r.passed and r.started >= stored.validated and r.origin in origins
    ]
    proofs = []
    for wording in (skill.task, *skill.wordings):
        own = stored.but(skill=skill.but(task=wording, wordings=[]))
        fitting = (run for run in since if bind(own.skill, run.task.to_task()) is not None)
        # Those that somebody has judged come first.
        chosen = sorted(fitting, key=lambda run: run.judge == "skill")[:_COMPARED]
        runs = [_shadowed(own, store.runs.get(run.id)) for run in chosen]
        proofs.append([run for run in runs if _difference(run)][:1] or _proving(store, own, runs))
    runs = [run for proof in proofs for run in proof]
    if not (all(proofs) or any(map(_difference, runs))):
        return None
    latest = Replay(runs[0], store.runs.screenshot(runs[0].id, FINAL))
    return Gate(_LiveRuns(runs, latest, "live")).evaluate([Candidate(skill, stored=stored)])[0]


def _shadowed(stored: StoredSkill, run: Run) -> Run:
    bound = BoundSkill(stored.id, stored.name, stored.skill, _values(stored.skill, run))
    return run.but(shadow=shadow.compare(bound, run.steps, run.final, run.outputs))


def _values(skill: Skill, run: Run) -> dict[str, str]:
    secrets = {name: marker(name) for name in run.task.secret_names}
    return secrets | (bind(skill, run.task.to_task()) or {})


def _difference(run: Run) -> str:
    differs = run.shadow and run.shadow.outcome == "different"
    return f"In run {run.id}, {run.shadow.detail}." if run.shadow and differs else ""


def _proving(store: Store, stored: StoredSkill, history: Sequence[Run]) -> list[Run]:
    """As `proving_runs`. What a person wrote must also have agreed with a run in its inputs."""
    skill = stored.skill

    def counts(run: Run) -> bool:
        if run.shadow is None or run.shadow.skill != stored.id or run.started < stored.validated:
            return True
        return acts_alike(skill, store.runs.get(run.id), _values(skill, run))

    is_written = skill.proposer in (EDIT, IMPORT)
    return proving_runs(stored, [*filter(counts, history)] if is_written else history)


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


def _attempt(run: Run) -> Attempt:
    wrong = _difference(run)
    return Attempt(
        passed=run.passed and not wrong, fired=True, went_wrong=bool(wrong), reason=wrong,
        agent_calls=run.agent_calls,
    )  # fmt: skip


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
                [_attempt(run)],
                variation="live, in shadow" if run.shadow else "live, each write confirmed",
                number=number,
                run=run.id,
            )
            for number, run in enumerate(self.runs)
        ]
        evidence = evidence_of(self.basis, pairs).but(other_values=self.basis == "live")
        return [Trials(pairs, evidence, [self.latest]) for _ in batch]

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        return []
