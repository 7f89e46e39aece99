"""Atomic skills for the tasks that an agent fails in the sandbox."""

from collections.abc import Iterator
from functools import partial

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import with_writes
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.context import SandboxContext
from evoskill.learning.proposers.correction import lesson_of
from evoskill.learning.proposers.llm.proposer import model_repair
from evoskill.learning.proposers.protocol import Batch
from evoskill.learning.proposers.repair.lifting import untried_lifts
from evoskill.learning.proposers.repair.search import Repair
from evoskill.learning.replay.baseline import Baseline
from evoskill.learning.replay.replay import draft_id
from evoskill.learning.replay.scripted_agent import ScriptedAgent, script_of
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.hooks import Agent

_HINTED_TRIES = 3  # an agent that only reads hints is an expensive way to try an edit


class RepairProposer:
    """Searches for small edits that make a failing task pass, and then asks a model for one."""

    def propose(self, context: SandboxContext) -> Iterator[Batch]:
        group = context.group
        if context.agent is None and (context.passing_runs or group.sources or not group.failed):
            return
        if batch := self._repair_all(context):
            yield batch
        for run in context.passing_runs[:1]:
            whole = TaskTemplate.of_run(run)  # a whole run shows more of the values
            if not run.task.params and len(whole.parameters) > len(context.template.parameters):
                context.template = whole

    def _repair_all(self, context: SandboxContext) -> Batch:
        repairer, baselines = Repairer(context), map(context.baselines.known_of, context.tasks())
        failing = [b for b in baselines if b.pass_rate < 1 and not b.runs[0].environment_failed]
        while failing and not context.repairs:
            repairer.repair(failing.pop(0))
        if context.agent is None:  # the runs serve the composite; a lesson cannot be gated
            for baseline in failing:
                repairer.repair(baseline)
            return []

        def passing_replays() -> list[Run]:
            rulings = context.gate.evaluate(repairer.candidates())
            replays = next((ruling.replays for ruling in rulings if ruling.replays), ())
            return [replay.run for replay in replays if replay.run.passed]

        # The gate's replays show which tasks have a further fault.
        mended = [run.task for run in passing_replays()]
        for baseline in failing:
            if baseline.runs[0].task not in mended:
                repairer.repair(baseline)
        done = [run.task for run in context.passing_runs]
        context.passing_runs.extend(run for run in passing_replays() if run.task not in done)
        return repairer.candidates()


class Repairer:
    """Builds up `context.repairs`, one failing task at a time."""

    def __init__(self, context: SandboxContext) -> None:
        self._context = context
        self._with_writes: dict[str, Skill] = {}
        self._source: Run | None = None

    def repair(self, baseline: Baseline) -> None:
        """Add what makes that task pass, if that can be found."""
        context = self._context
        if repair := self._find(baseline):
            context.repairs = repair.skills
            context.passing_runs.append(repair.run)
            values = context.group.template.values(repair.run) or {}
            for skill in repair.skills:
                known = self._with_writes.get(skill.key, skill)
                self._with_writes[skill.key] = with_writes(
                    known, draft_id(skill), repair.run, values
                )

    def candidates(self) -> list[Candidate]:
        """The repairs so far, each with the writes that it was seen to make."""
        context, source = self._context, self._source
        skills = [self._with_writes[skill.key] for skill in context.repairs]
        return [context.candidate(skill, source) for skill in skills] if source else []

    def _find(self, baseline: Baseline) -> Repair | None:
        context, task = self._context, baseline.task
        group, search, agent = context.group, context.search, context.agent
        given = tuple(context.repairs)
        failed = next(run for run in baseline.runs if not run.passed) if agent else group.failed[0]
        self._source = (group.failed or [failed])[0]
        builder = context.builder(failed, "repair search", self._source)
        starts: list[tuple[Agent, Run]] = []
        for player, limit in self._players(failed, builder.values):
            if search.spent and (starts or not context.settings.proposer):
                break
            start = search.attempt(task, player, given) if given or player is not agent else failed
            if start.passed:
                return Repair(given, start)
            starts.append((player, start))
            if repair := self._by_correction(task, player, given):
                return repair
            lifts = self._lifts(task, given) if player is agent else []
            if repair := search.repair(task, player, start, builder, given, limit, lifts):
                return repair
        if not starts:
            return None
        player, start = starts[0]
        attempt, known = partial(search.attempt, task, player, given=given), context.baselines.known
        found = model_repair(context.settings, context.report, start, builder, known, attempt)
        return found and Repair((*given, *found.skills), found.run)

    def _lifts(self, task: Task, given: tuple[Skill, ...]) -> list[Skill]:
        """The lifted forms of other tasks' lessons that are not yet in service."""
        context, taken = self._context, {skill.key for skill in given}
        others = (stored.skill for stored in context.atomics if bind(stored.skill, task) is None)
        return [lift for lift in untried_lifts(context.store, others) if lift.key not in taken]

    def _by_correction(self, task: Task, player: Agent, given: tuple[Skill, ...]) -> Repair | None:
        """What people said should have been done is tried before any search."""
        context = self._context
        for failed in (run for run in context.group.failed if run.correction and run.agent_calls):
            try:
                lesson = lesson_of(context, failed)
            except Unlearnable as problem:
                context.set_aside[failed.id] = problem.why
                continue
            if lesson.key in {skill.key for skill in (*given, *context.baselines.known)}:
                continue
            run = context.search.attempt(task, player, (*given, lesson))
            if run.passed:
                self._source = failed
                context.set_aside.pop(failed.id, None)
                return Repair((*given, lesson), run)
            context.set_aside[failed.id] = "With it, the task still failed in the sandbox."
        return None

    def _players(self, failed: Run, values: dict[str, str]) -> list[tuple[Agent, int | None]]:
        """Who tries the edits, and how many. Skills cannot reach an agent that avoids `act`."""
        context, agent = self._context, self._context.agent
        if agent and any(step.source == "agent" for step in failed.steps):
            return [(agent, None)]
        scripted = ScriptedAgent(context.group.template, script_of(failed, values))
        if agent is None:
            return [(scripted, max(1, context.settings.search_runs))]
        share = context.settings.search_runs - _HINTED_TRIES - 1
        return [(scripted, max(1, share)), (agent, _HINTED_TRIES)]
