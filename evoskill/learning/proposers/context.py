"""What proposers are given, for the runs of one task template."""

from collections.abc import Callable, Sequence

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate.doubts import unsettled_value
from evoskill.learning.gate.gate import Experiment, Gate, Ruling
from evoskill.learning.gate.neighbours import neighbouring_tasks
from evoskill.learning.gate.recording_trials import RecordingExperiment
from evoskill.learning.gate.sandbox_trials import SandboxExperiment
from evoskill.learning.proposers.repair.search import RepairSearch
from evoskill.learning.replay.baseline import Baselines, atomics_in_service
from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.replay.recording import RecordingReplayer
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.store.skills.repository import USABLE
from evoskill.store.store import Store

Tell = Callable[[str], object]
"""Reports what is being tried."""


class LearningContext:
    """Some runs to learn from, the gate for what they teach, and what has come of that so far."""

    def __init__(
        self, group: TaskGroup, runs: list[Run], store: Store, runner: ConfinedRunner,
        experiment: Experiment, tell: Tell,
    ) -> None:  # fmt: skip
        self.group, self.runs, self.store, self.tell = group, runs, store, tell
        self.settings, self.report, self.agent = runner.settings, runner.report, runner.agent
        self.gate = Gate(experiment)
        self.outcomes: list[tuple[Ruling, StoredSkill | None]] = []
        """Each ruling, with the candidate as admission stored it."""
        self.problem: Unlearnable | None = None
        """Why a proposer gave up."""

    @property
    def admitted(self) -> list[StoredSkill]:
        return [stored for _, stored in self.outcomes if stored and stored.state != "rejected"]

    def builder(self, failed: Run, proposer: str, source: Run | None = None) -> AtomicSkillBuilder:
        """For lessons from that run. `proposer` is stored with them, and `source` if given."""
        template = self.group.template
        values, source = template.values(failed) or {}, source or failed
        return AtomicSkillBuilder(template, values, self.group.origin, proposer, source.id)


class RecordingContext(LearningContext):
    """With no sandbox: one failed run, or else the passing ones."""

    def __init__(
        self, group: TaskGroup, runs: list[Run], store: Store, runner: ConfinedRunner, tell: Tell
    ) -> None:
        self.replayer = RecordingReplayer(store.recordings, runner)
        experiment = RecordingExperiment(self.replayer, group.template, tell)
        super().__init__(group, runs, store, runner, experiment, tell)

    @property
    def failed(self) -> Run | None:
        return next((run for run in self.runs if run.status == "failed"), None)

    def require_new(self, skill: Skill) -> None:
        if twins := self.store.skills.select(key=skill.key, states=[*USABLE, "pending"]):
            raise Unlearnable(f"The skill {twins[0].name} already holds its lesson.")


class SandboxContext(LearningContext):
    """With a sandbox: all of the group's runs, and what replays have added to them."""

    def __init__(
        self, group: TaskGroup, store: Store, examples: SandboxExamples, runner: ConfinedRunner,
        tell: Tell,
    ) -> None:  # fmt: skip
        self.replayer = SandboxReplayer(examples, runner)
        self.atomics = atomics_in_service(store, runner.settings, group.origin)
        self.baselines = Baselines(self.replayer, [stored.skill for stored in self.atomics], tell)
        self.search = RepairSearch(self.replayer, self.baselines.known, tell)
        self.template = group.template
        """The group's, until a whole run or a stopped skill shows more of the values."""
        self.repairs: Sequence[Skill] = ()
        """The atomic skills with which the agent's failures passed."""
        self.set_aside: dict[str, str] = {}
        """By run id, why a person's correction gave no repair."""
        self.migrated: StoredSkill | None = None
        """The stopped skill, once its steps have been taken on the new screens."""
        stopped = store.skills.select(ids={r.stopped_skill for r in group.runs}, kind="composite")
        self.stopped = next((s for s in stopped if s.state not in ("retired", "trial")), None)
        """The composite that stopped in one of the runs."""
        experiment = SandboxExperiment(self.replayer, self.baselines, self._gate_tasks, self._doubt)
        super().__init__(group, group.runs, store, runner, experiment, tell)

    @property
    def passing_runs(self) -> list[Run]:
        """The replays that have passed. A proposer adds its own, for the composite compiler."""
        return self.baselines.passing

    def candidate(self, skill: Skill, source: Run) -> Candidate:
        """A candidate that is grounded in every run and replay so far."""
        replays = [*self.passing_runs, *self.baselines.failing, *self.search.tried]
        return Candidate(
            skill, source, [*self.runs, *self.group.earlier, *replays],
            source_screenshot=self.replayer.screenshot_of(source),
        )  # fmt: skip

    def tasks(self) -> list[Task]:
        """The group's tasks in the sandbox, those that failed first."""
        runs = sorted(self.runs, key=lambda run: run.status != "failed")
        return self.replayer.examples.tasks_for(self.template, runs)

    def tasks_of(self, composite: Skill) -> list[Task]:
        """Those of `tasks` that have the values to which the skill is pinned."""
        pinned = {p.name: p.example for p in composite.parameters if p.pinned}
        return [t for t in self.tasks() if pinned.items() <= (self.template.bind(t) or {}).items()]

    def _gate_tasks(self, batch: Sequence[Candidate]) -> list[Task]:
        if batch[0].skill.kind == "composite":
            return self.tasks_of(batch[0].skill)
        skills, examples = [candidate.skill for candidate in batch], self.replayer.examples
        own = self.tasks()
        if all(skill.is_lifted for skill in skills) and self.admitted:
            # The lesson that they stand in for has been tried on them all.
            own = [task for task in own if self.baselines.of(task).pass_rate < 1][-1:]
        return [*own, *neighbouring_tasks(self.store, examples, self.group, skills)]

    def _doubt(self, candidate: Candidate, passed: list[Run]) -> str | None:
        sources = [*self.passing_runs, *self.group.passed]
        draft = candidate.draft
        return unsettled_value(draft, self.template, sources, passed) if draft else None
