"""Repair search: small edits at the blamed step, tried in the sandbox, with no model."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, pairwise
from time import monotonic
from typing import NamedTuple

from evoskill.learning.blame import diagnose
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.proposers.repair import edits
from evoskill.learning.replay.replay import draft_id, took_part
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.providers.text_encoder import load_encoder
from evoskill.runtime.agent.lifted_lessons import would_fire
from evoskill.runtime.hooks import Agent

_MAX_EDITS = 5
_PATIENCE = 3  # seconds: most edits are wrong, and each wrong one is waited for

# Progress is counted in steps. What is built on an edit has its own score, times a weight.
_SYMPTOM_COST = 0.1
_CLEAR_GAIN, _CLEAR_LOSS = 0.9, -0.5
_WEIGHTS = {"clear gain": 1.3, "slight gain": 0.8, "wait after an entry": 4}


class Repair(NamedTuple):
    """Atomic skills, and the run that passed with them."""

    skills: tuple[Skill, ...]
    run: Run


class RepairSearch:
    """Tries edits in the sandbox, within one budget for all the tasks of a template."""

    def __init__(
        self, replayer: SandboxReplayer, known: Sequence[Skill], tell: Callable[[str], object]
    ) -> None:
        self._replayer, self._known, self._tell = replayer, known, tell
        self._settings = replayer.settings
        self._deadline = monotonic() + self._settings.search_seconds
        self._cost = 0.0
        self.tried: list[Run] = []

    @property
    def spent(self) -> bool:
        settings = self._settings
        return (
            self.runs >= settings.search_runs
            or monotonic() > self._deadline
            or self._cost >= settings.max_cost
        )

    @property
    def runs(self) -> int:
        return len(self.tried)

    def attempt(
        self, task: Task, agent: Agent, skills: Sequence[Skill], given: Sequence[Skill] = ()
    ) -> Run:
        drafts = [*given, *skills]
        run = self._replayer.replay(
            task, agent=agent, skills=self._known, drafts=drafts, patience=_PATIENCE
        ).run
        self.tried.append(run)
        self._cost += run.usage.cost
        return run

    def repair(
        self, task: Task, agent: Agent, failed: Run, builder: AtomicSkillBuilder,
        given: tuple[Skill, ...] = (), limit: int | None = None, lifts: Sequence[Skill] = (),
    ) -> Repair | None:  # fmt: skip
        """Best first. An edit that gets the run further is built upon, for a second fault.

        The `lifts` of other tasks' lessons come before any edit.
        """
        encoder, order = load_encoder(self._settings.encoder), count()
        queue: list[tuple[float, int, tuple[Skill, ...], float]] = []
        seen = {frozenset(skill.key for skill in given)}
        known = {skill.key for skill in self._known}
        last = self.runs + (limit or self._settings.search_runs)

        def expand(skills: tuple[Skill, ...], run: Run, weight: float, only: str = "") -> None:
            values = builder.task_template.values(run) or builder.values
            reached = _progress(run, values)
            for edit in edits.propose(run, replace(builder, values=values), encoder):
                tried = (*skills, edit.skill)
                keys = frozenset(skill.key for skill in tried)
                wanted = not only or (edit.skill.cause == only and _follows(edit.skill, skills[-1]))
                if wanted and keys not in seen and edit.skill.key not in known:
                    seen.add(keys)
                    heapq.heappush(queue, (-edit.score * weight, next(order), tried, reached))

        expand(given, failed, 1)
        if any(would_fire(lift, failed) for lift in lifts) and not self.spent:
            self._tell("trying what other tasks have taught")
            run = self.attempt(task, agent, lifts, given)
            fired = (*given, *(lift for lift in lifts if took_part(lift, run)))
            if run.passed and fired != given:
                return self._minimal(task, agent, Repair(fired, run), len(given))
            if fired != given and _progress(run, builder.values) > _progress(
                failed, builder.values
            ):
                expand(fired, run, _WEIGHTS["clear gain"])
        while queue and not self.spent and self.runs < last:
            priority, _, skills, reached = heapq.heappop(queue)
            self._tell(f"trying: {skills[-1].describe()}")
            run = self.attempt(task, agent, skills)
            if not took_part(skills[-1], run) or (_misfired(skills[-1], run) and not run.passed):
                continue
            if run.passed:
                return self._minimal(task, agent, Repair(skills, run), len(given))
            gain = _progress(run, builder.task_template.values(run) or builder.values) - reached
            if len(skills) == _MAX_EDITS:
                continue
            if _CLEAR_LOSS < gain < _CLEAR_GAIN and skills[-1].steps[-1].kind == "fill":
                # The right field shows little gain until the page is given time to answer it.
                expand(skills, run, _WEIGHTS["wait after an entry"] * -priority, only="not ready")
            if gain > 0:
                clear = _WEIGHTS["clear gain"] ** len(skills)
                expand(skills, run, clear if gain >= _CLEAR_GAIN else _WEIGHTS["slight gain"])
        return None

    def _minimal(self, task: Task, agent: Agent, repair: Repair, needed: int) -> Repair:
        """Drop each edit that the task passes without. The last was needed, unless it is a lift."""
        added = repair.skills[needed:]
        for skill in added if added[-1].is_lifted else added[:-1]:
            if len(repair.skills) == needed + 1:
                break
            fewer = tuple(other for other in repair.skills if other is not skill)
            if (run := self.attempt(task, agent, fewer)).passed:
                repair = Repair(fewer, run)
        return repair


def _misfired(skill: Skill, run: Run) -> bool:
    """The skill began, and stopped: its step is followed by the refusal of the agent's action."""
    return any(a.skill == draft_id(skill) and b.mismatch for a, b in pairwise(run.steps))


def _follows(skill: Skill, other: Skill) -> bool:
    return bool(skill.trigger and other.trigger and skill.trigger.intent == other.trigger.intent)


def _progress(run: Run, values: dict[str, str]) -> float:
    """The agent's steps before the first strong symptom, less a little for each symptom."""
    found = diagnose.find_symptoms(run, values)
    trouble = min((s.step for s in found if s.weight >= diagnose.STRONG), default=len(run.steps))
    good = sum(step.index < trouble for step in diagnose.agent_steps(run))
    return good - _SYMPTOM_COST * sum(symptom.weight for symptom in found)
