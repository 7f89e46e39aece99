"""The controlled experiment: the same tasks on the same data, with the candidate and without."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.decision import Attempt, TrialPair, evidence_of
from evoskill.learning.gate.gate import Trials
from evoskill.learning.gate.variations import run_variations
from evoskill.learning.replay.baseline import Baseline, Baselines
from evoskill.learning.replay.replay import Replay, draft_id, took_part, wrote_wrongly
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.model import comparison, lists, template
from evoskill.model.shortcuts import shortcut_in
from evoskill.model.skill import Skill
from evoskill.model.target import Scene
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.skills.row_outputs import difference
from evoskill.settings import Variation

TasksFor = Callable[[Sequence[Candidate]], list[Task]]
DoubtAbout = Callable[[Candidate, list[Run]], str | None]
"""What a candidate's passing replays leave unsettled."""
_WINS_OVER_A_STOP = 2  # one task alone does not show that the skill holds for other values


class SandboxExperiment:
    """Tries candidates in the user's sandbox. A replay that it has made is not made again.

    A task whose baseline breaks down is passed over, and so is one on which a composite stops
    safely while others prove it, unless `every_task` must be judged.
    """

    basis: Literal["sandbox"] = "sandbox"

    def __init__(
        self,
        replayer: SandboxReplayer,
        baselines: Baselines,
        tasks_for: TasksFor,
        doubt_about: DoubtAbout = lambda candidate, passed: None,
        *,
        every_task: bool = False,
    ) -> None:
        self._replayer, self._baselines = replayer, baselines
        self._tasks_for, self._doubt_about = tasks_for, doubt_about
        self._every_task = every_task
        self._made: dict[str, Replay] = {}

    def run(self, batch: Sequence[Candidate]) -> list[Trials]:
        if all(candidate.skill.kind == "atomic" for candidate in batch):
            return self._with_agent(batch)
        return [
            self._alone(c) if c.skill.kind == "composite" else self._with_agent([c])[0]
            for c in batch
        ]

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        skill = candidate.skill
        passed = [pair for pair in trials.pairs if pair.with_it[0].passed][-1]
        task = self._tasks_for([candidate])[passed.number]

        def attempt(changes: Sequence[Variation]) -> Attempt:
            self._baselines.tell("replaying the skill in a changed environment")
            run = self._replay(task, [skill], variations=changes).run
            went_wrong = (bool(run.served_by) and not run.passed) or wrote_wrongly(run, skill)
            return replace(_attempt(run, skill), went_wrong=went_wrong)

        return run_variations(passed, self._replayer.settings.gate_variations, attempt)

    def shortcut(self, candidate: Candidate, trials: Trials) -> str:
        skill = candidate.skill
        wins = [pair for pair in trials.pairs if pair.with_it[0].passed and not pair.passes_idly]
        if not (wins and self._replayer.settings.shortcuts) or skill.remainder:
            return ""
        number = wins[-1].number
        if not (address := shortcut_in(trials.replays[number].run, skill)):
            return ""
        self._baselines.tell("replaying the skill from a shortcut")
        run = self._replay(self._tasks_for([candidate])[number], [skill], shortcut=address).run
        was_taken = bool(run.steps) and run.steps[0].action.kind == "navigate"
        is_same = run.outputs == trials.replays[number].run.outputs
        return address if was_taken and is_same and _composite_attempt(run, skill).passed else ""

    def _alone(self, candidate: Candidate) -> Trials:
        """A composite, with no agent, task by task until one of them settles the matter."""
        skill, pairs, replays = candidate.skill, list[TrialPair](), list[Replay]()
        baselines = [self._baselines.known_of(task) for task in self._tasks_for([candidate])]
        self._baselines.tell("replaying the skill alone")
        has_won = False
        for number, baseline in enumerate(baselines):
            replays.append(self._replay(baseline.task, [skill]))
            attempt = _composite_attempt(replays[-1].run, skill)
            if not attempt.passed or any(step.rows for step in skill.steps):
                baseline = self._baselines.of(baseline.task)  # what the sandbox's own data gives
            if not self._every_task and _stopped_at_twins(replays[-1].run, skill):
                attempt = replace(attempt, inconclusive=True)
            if attempt.passed and (other := _other_rows(replays[-1].run, skill, baseline.runs)):
                attempt = replace(attempt, passed=False, went_wrong=True, reason=other)
            known = [*baseline.runs, *candidate.grounded_in]
            answered = _gives_known_rows(replays[-1].run, skill, known)
            # One real win shows that the check means something, and spares further idle replays.
            idle = attempt.passed and not (has_won or answered) and self._passes_idly(baseline)
            has_won |= attempt.passed and not idle
            required = baseline.feasible and not _is_not_its_side(replays[-1].run, skill)
            pair = _pair(number, baseline, [attempt], required=required)
            if not self._every_task:
                pair = replace(pair, without=[a for a in pair.without if not a.environment_failed])
            pairs.append(replace(pair, passes_idly=idle))
            if attempt.went_wrong or not self._may_pass(pairs, to_come=len(baselines) - len(pairs)):
                break
        spared = has_won and self._may_pass(pairs, to_come=0)
        spared &= any(pair.required and _stopped_safely(pair) for pair in pairs)
        if spared:
            pairs = [replace(p, required=False) if _stopped_safely(p) else p for p in pairs]
        doubt = self._doubt_about(candidate, [r.run for r in replays if r.run.passed])
        return Trials(pairs, evidence_of(self.basis, pairs), replays, doubt, spared)

    def _may_pass(self, pairs: Sequence[TrialPair], to_come: int) -> bool:
        """Whether the composite has failed on no task, or on one that the others can outweigh."""
        attempts = [(pair, pair.with_it[0]) for pair in pairs]
        failed = [p for p, a in attempts if p.required and not (a.passed or a.inconclusive)]
        wins = sum(a.passed and not p.passes_idly for p, a in attempts)
        if self._every_task or len(failed) != 1:
            return not failed
        return _stopped_safely(failed[0]) and wins + to_come >= _WINS_OVER_A_STOP

    def _passes_idly(self, baseline: Baseline) -> bool:
        if baseline.pass_rate < 1:
            return False
        return not baseline.runs[0].steps or self._replay(baseline.task, []).run.passed

    def _with_agent(self, batch: Sequence[Candidate]) -> list[Trials]:
        """Atomic skills are replayed together, since a task may have several faults."""
        if self._replayer.agent is None:
            return [Trials((), evidence_of(self.basis, ())) for _ in batch]
        new = {skill.key: skill for c in batch for skill in (*c.beside, c.skill)}
        skills = [*self._baselines.known, *new.values()]
        baselines = [self._baselines.of(task) for task in self._tasks_for(batch)]
        self._baselines.tell("replaying with the new skill")
        repeats = [
            [self._replay(b.task, skills, with_agent=True, repeat=n) for n in range(len(b.runs))]
            for b in baselines
        ]

        def trials(skill: Skill) -> Trials:
            pairs = [
                _pair(
                    number,
                    baseline,
                    [_attempt(replay.run, skill) for replay in repeats[number]],
                    required=self._every_task or not baseline.runs[0].environment_failed,
                )
                for number, baseline in enumerate(baselines)
            ]
            replays = [replay for of_task in repeats for replay in of_task]
            return Trials(pairs, evidence_of(self.basis, pairs), replays)

        return [trials(candidate.skill) for candidate in batch]

    def _replay(
        self, task: Task, skills: Sequence[Skill], *, with_agent: bool = False, repeat: int = 0,
        variations: Sequence[Variation] = (), shortcut: str = "",
    ) -> Replay:  # fmt: skip
        # The sandbox judges a replay, so a skill's own postcondition does not bear on it.
        acting = [s.but(postcondition=Scene(), visible_proof=False) for s in skills]
        key = repr((task, acting, with_agent, repeat, variations, shortcut))
        if key not in self._made:
            agent = self._replayer.agent if with_agent else None
            self._made[key] = self._replayer.replay(
                task, agent=agent, skills=skills, variations=variations, shortcut=shortcut
            )
        return self._made[key]


def _reported(run: Run, skill: Skill, others: Sequence[Run]) -> Iterator[list[str | None]]:
    """For each list of the replay, how it differs from that of each agent that did its task."""
    same = [r for r in others if r.passed and r.agent_calls and r.task.text == run.task.text]
    for name in (step.output for step in skill.steps if step.rows):
        ours = run.outputs.get(name)
        yield [difference(name, ours, r.outputs[name]) for r in same if name in r.outputs]


def _other_rows(run: Run, skill: Skill, baselines: Sequence[Run]) -> str | None:
    """A check sees only the page, so rows are judged by the agent's on the same data."""
    found = (
        differences[0]
        for differences in _reported(run, skill, baselines)
        if differences and all(differences)
    )
    return next((f"In the sandbox {other}." for other in found), None)


def _gives_known_rows(run: Run, skill: Skill, others: Sequence[Run]) -> bool:
    """Doing nothing may pass a check, but gives no rows."""
    return any(None in differences for differences in _reported(run, skill, others))


def _stopped_safely(pair: TrialPair) -> bool:
    return not any(
        a.passed or a.wrote or a.went_wrong or a.environment_failed for a in pair.with_it
    )


def _stopped_at_twins(run: Run, skill: Skill) -> bool:
    """Whether the skill stopped before any write, where several controls fit one of its targets."""
    if not run.skill_stop or run.writes:
        return False
    values = bind(skill, run.task.to_task()) or {}
    return any(
        find(step.target, run.final, values).state == "ambiguous"
        for step in lists.unrolled(skill.steps, skill.parameters, values)
        if step.target and step.needs <= values.keys()
        if not scenes.mismatch(step.scene, run.final, values)
    )


def _is_not_its_side(run: Run, skill: Skill) -> bool:
    """Whether the skill read a value for which it is meant to stop."""
    values = (bind(skill, run.task.to_task()) or {}) | run.outputs
    for step in skill.steps:
        for condition in step.conditions:
            if condition.compare and template.names(condition.value) <= values.keys():
                try:
                    holds = comparison.holds(condition, values, run.final.text)
                except comparison.Incomparable:
                    return True
                if condition is step.requires and holds == condition.negated:
                    return True
    return False


def _pair(number: int, baseline: Baseline, with_it: list[Attempt], *, required: bool) -> TrialPair:
    without = [_attempt(run, None) for run in baseline.runs]
    return TrialPair(baseline.runs[0].task.text, with_it, without, required=required, number=number)


def _attempt(run: Run, skill: Skill | None) -> Attempt:
    return Attempt(
        passed=run.passed,
        fired=skill is not None and took_part(skill, run),
        environment_failed=run.environment_failed,
        wrote=any(write.outcome != "refused" for write in run.writes),
        wrote_wrongly=wrote_wrongly(run),
        agent_calls=run.agent_calls,
        reason="" if run.passed else run.outage or run.reason,
    )


def _composite_attempt(run: Run, skill: Skill) -> Attempt:
    """A composite passes only by running to its end."""
    attempt, served = _attempt(run, skill), run.served_by == draft_id(skill)
    if run.passed and served:
        return attempt
    reason = attempt.reason
    if not (served or run.environment_failed):
        halted = run.reason if attempt.fired else ""
        if any(write.outcome == "unknown" for write in run.writes):  # though the check may pass
            halted = "The reply to its write did not show that it was accepted."
        reason = run.skill_stop or halted or "It did not apply to that task."
    return replace(attempt, passed=False, went_wrong=attempt.wrote or served, reason=reason)
