"""Atomic skills for the tasks that an agent fails in the sandbox: propose, then gate."""

from collections.abc import Callable
from functools import partial

from evoskill.learning.compiler.atomic import AtomicSkillBuilder, with_writes
from evoskill.learning.gate import grounding, lint, trials
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.trials import Baseline, Ruling
from evoskill.learning.proposers.llm.proposer import model_repair
from evoskill.learning.proposers.repair.search import Repair, RepairSearch
from evoskill.learning.replay.baseline import Baselines, is_unreachable
from evoskill.learning.replay.runner import draft_id
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.replay.scripted_agent import ScriptedAgent, script_of
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.hooks import Agent

_HINTED_TRIES = 3  # an agent that only reads hints is an expensive way to try an edit
_NEIGHBOURS, _RECENT = 2, 40


class Repairing:
    def __init__(
        self, topic: TaskGroup, practice: SandboxReplayer, admission: Admission,
        controls: Baselines, tell: Callable[[str], object],
    ) -> None:  # fmt: skip
        self._topic, self._practice, self._admission = topic, practice, admission
        self._controls, self._tell, self._agent = controls, tell, practice.arena.agent
        self.search = RepairSearch(practice, controls.known, tell)
        self.skills: tuple[Skill, ...] = ()
        self._declared: dict[str, Skill] = {}

    def run(self, tasks: list[Task]) -> list[StoredSkill]:
        controls = [self._controls.of(task) for task in tasks]
        failing = [c for c in controls if c.pass_rate < 1 and not is_unreachable(c.runs[0])]
        while failing and not self.skills:
            self.repair(failing.pop(0))
        if self._agent is None:  # whether a lesson helps an agent cannot be shown without it
            for control in failing:
                self.repair(control)
            return []
        if not self.skills:
            return []
        rulings = self._gate(tasks, self._agent)
        # The gate's replays show which tasks have a further fault.
        passed, before = [run.task for run in rulings[0].runs if run.passed], self.skills
        for control in failing:
            if control.runs[0].task not in passed:
                self.repair(control)
        if self.skills != before:
            rulings = self._gate(tasks, self._agent)
        return self._enter(rulings)

    def repair(self, control: Baseline) -> None:
        """Add to `skills` what makes that task pass, if that can be found."""
        if repair := self._propose(control):
            self.skills = repair.skills
            self._controls.passing.append(repair.run)
            values = self._topic.kind.values(repair.run) or {}
            for skill in repair.skills:
                known = self._declared.get(skill.key, skill)
                self._declared[skill.key] = with_writes(known, draft_id(skill), repair.run, values)

    def _propose(self, control: Baseline) -> Repair | None:
        search, task, agent, given = self.search, control.task, self._agent, self.skills
        topic, arena = self._topic, self._practice.arena
        failed = next(run for run in control.runs if not run.passed) if agent else topic.failed[0]
        values = topic.kind.values(failed) or {}
        self._source = (topic.failed or [failed])[0]
        author = AtomicSkillBuilder(
            topic.kind, values, topic.origin, "repair search", self._source.id
        )
        players: list[tuple[Agent, int | None]] = []
        if agent is None or not any(step.source == "agent" for step in failed.steps):
            share = arena.settings.search_runs - (_HINTED_TRIES + 1 if agent else 0)
            players.append((ScriptedAgent(topic.kind, script_of(failed, values)), max(1, share)))
        if agent is not None:
            players.append((agent, _HINTED_TRIES if players else None))
        starts: list[tuple[Agent, Run]] = []
        for player, limit in players:
            if search.spent and (starts or not arena.settings.proposer):
                break
            start = search.attempt(task, player, given) if given or player is not agent else failed
            if start.passed:
                return Repair(given, start)
            starts.append((player, start))
            if repair := search.repair(task, player, start, author, given, limit):
                return repair
        for player, start in starts[:1]:
            attempt = partial(search.attempt, task, player, given=given)
            known = self._controls.known
            if found := model_repair(arena.settings, arena.report, start, author, known, attempt):
                return Repair((*given, *found[0]), found[1])
        return None

    def _gate(self, tasks: list[Task], agent: Agent) -> list[Ruling]:
        self._tell("replaying with the repair")
        skills = [self._declared[skill.key] for skill in self.skills]
        controls = [self._controls.of(task) for task in (*tasks, *self._neighbours(skills))]
        return trials.judge_atomics(self._practice, skills, self._controls.known, agent, controls)

    def _enter(self, rulings: list[Ruling]) -> list[StoredSkill]:
        controls, replays = self._controls, rulings[0].runs
        done = [run.task for run in controls.passing]
        controls.passing += [run for run in replays if run.passed and run.task not in done]
        seen = [*self._topic.runs, *controls.failing, *controls.passing, *self.search.tried]
        taught, screenshot = [], self._practice.arena.screenshot
        for draft, ruling in zip(self.skills, rulings, strict=True):
            skill = self._declared[draft.key]
            objection = lint.objection(skill) or grounding.objection(skill, seen)
            ruling.rejection = objection or ruling.rejection
            taught.append(self._admission.enter(skill, ruling, self._source, screenshot))
        return taught

    def _neighbours(self, skills: list[Skill]) -> list[Task]:
        """Other tasks that have passed, in which one of the skills would have fired."""
        found: dict[str, Task] = {}
        runs, topic = self._admission.store.runs, self._topic
        for summary in runs.summaries(status="success", limit=_RECENT):
            if summary.origin != topic.origin or topic.takes(summary) or not summary.agent_calls:
                continue
            run, repertoire = runs.get(summary.id), SkillSet()
            for skill in skills:
                repertoire.add(BoundSkill.to(run.task.to_task(), skill, draft_id(skill)))
            lessons = AtomicSkills(repertoire, self._practice.arena.settings.encoder)
            if any(lessons.triggered(step.screen, step.action, step.target) for step in run.steps):
                kind = TaskTemplate.of_run(run)
                for task in self._practice.examples(kind, [run])[:1]:
                    found.setdefault(kind.text, task)
        return list(found.values())[:_NEIGHBOURS]
