"""`Library.learn`: sort the runs, and study each kind of task."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from evoskill.errors import EvoskillError
from evoskill.learning.compiler.atomic import with_writes
from evoskill.learning.gate import lint
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.trials import Ruling
from evoskill.learning.proposers.cross_app import transfer
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.replay.sandbox import SandboxReplayer, live_origins
from evoskill.learning.report import LearnReport, Progress
from evoskill.learning.sandbox import Sandbox
from evoskill.learning.tasks import groups
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.learning.tasks.template import TaskTemplate, infer_parameters, values_of
from evoskill.learning.with_recordings import RecordingStudy
from evoskill.learning.with_sandbox import SandboxStudy
from evoskill.model.base import now
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.redaction import marker
from evoskill.model.skill import StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Diagnosis, Run, Usage
from evoskill.retrieval.matching.exact import bind
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.runtime.hooks import Agent, Approve
from evoskill.runtime.lifecycle import feedback
from evoskill.runtime.recording.secrets import redactor_for, stored_task
from evoskill.settings import Settings
from evoskill.store.runs import FINAL
from evoskill.store.skills.repository import IN_SERVICE
from evoskill.store.store import Store
from evoskill.surfaces.browser.host import Host

_EARLIER_EXAMPLES = 2


def learn(
    store: Store, settings: Settings, host: Host, sandbox: Sandbox | None,
    agent: Agent | None, approve: Approve | None, progress: Progress | None,
) -> LearnReport:  # fmt: skip
    began, report = monotonic(), LearnReport()
    arena = ConfinedRunner(host, settings, report, agent)
    store.skills.require_unfrozen()
    for run in store.runs.summaries(status="running"):
        if (now() - run.started).total_seconds() > 2 * settings.max_seconds:
            feedback.close_abandoned(store, run.id)
    history = store.runs.summaries()
    practice = SandboxReplayer(sandbox, arena, *live_origins(history)) if sandbox else None
    admission = Admission(store, report, approve and host.on_caller(approve), practice)
    learner = _Learner(admission, arena, practice, history)
    tell = host.on_caller(progress) if progress else lambda *_: None
    admission.validate_candidates()
    transfer(admission, practice, partial(tell, 0, 0))
    found = learner.topics()
    for done, topic in enumerate(found):
        learner.study(topic, partial(_announce, tell, done, len(found), topic))
    transfer(admission, None)
    tell(len(found), len(found), "done")
    store.skills.sweep(settings.dormant_days)
    update_index_and_reranker(store, settings)
    store.recordings.prune()
    report.seconds = monotonic() - began
    return report


def _announce(tell: Progress, done: int, total: int, topic: TaskGroup, doing: str) -> None:
    tell(done, total, f"{topic.kind.text}: {doing}")


class _Learner:
    def __init__(
        self,
        admission: Admission,
        arena: ConfinedRunner,
        practice: SandboxReplayer | None,
        history: list[Run],
    ) -> None:
        self._admission, self._arena, self._practice = admission, arena, practice
        self._store, self._settings, self._history = admission.store, arena.settings, history

    def topics(self) -> list[TaskGroup]:
        fresh = [
            self._store.runs.get(s.id)
            for s in self._store.runs.summaries(studied=False)
            if s.status != "running"
        ]
        for run in fresh:
            self._end_trials(run)
        found = groups.group_runs([run for run in fresh if self._worth_studying(run)])
        fresh_ids = {run.id for run in fresh}
        for topic in found:
            earlier = [
                r
                for r in self._history
                if r.passed and r.agent_calls and r.id not in fresh_ids and topic.takes(r)
            ]
            topic.searched = {r.searched for r in self._history if r.searched and topic.takes(r)}
            topic.earlier = [self._store.runs.get(run.id) for run in earlier[:_EARLIER_EXAMPLES]]
        if self._practice and self._arena.agent:
            for task in self._practice.tasks:
                if task.url and not any(topic.kind.bind(task) is not None for topic in found):
                    kind = _kind_of(task)
                    # A kind that has run live is studied when it has something new to show.
                    if all(kind.values(run) is None for run in self._history):
                        found.append(TaskGroup(kind, self._practice.live_origin(task.url)))
        return found

    def _worth_studying(self, run: Run) -> bool:
        conclude = partial(self._admission.conclude, run, [])
        if run.passed and run.served_by:
            conclude("A skill did it, and has gained confidence.")
        elif run.status == "failed" and run.outage:
            self._store.runs.amend(run.id, diagnosis=Diagnosis(cause="environment"))
            conclude(
                f"The application or the model was down: {run.outage.rstrip('.')}.",
                "Run the task again.",
            )
        elif run.status == "needs_approval":
            conclude(
                "It stopped to wait for a person.",
                "See `evoskill review`, then run the task again.",
            )
        elif run.status == "unknown" or (
            run.status == "unverified" and (run.served_by or not self._practice)
        ):
            self._await_verdict(run)
        else:
            return True
        return False

    def _await_verdict(self, run: Run) -> None:
        why = "Nobody has said whether it worked."
        if run.status == "unknown":
            why = "It is not known whether its write was made."
        if self._settings.judge and not run.proposed_reason:
            from evoskill.learning.llm_judge import propose_verdict

            try:
                proposal = propose_verdict(
                    self._settings, run, self._store.runs.screenshot(run.id, FINAL)
                )
            except EvoskillError as error:
                why += f" The judge failed: {error}"
                self._arena.report.cost += getattr(error, "usage", Usage()).cost
            else:
                self._arena.report.cost += proposal.usage.cost
                run = self._store.runs.amend(
                    run.id, proposed_verdict=proposal.success, proposed_reason=proposal.reason
                )
        if run.proposed_verdict is not None:
            why += f" The judge proposes {'success' if run.proposed_verdict else 'failure'}."
        remedy = "Give a verdict with `evoskill runs mark`, or give such tasks an `expect`."
        self._admission.conclude(run, [], why, remedy, again=True)

    def _end_trials(self, run: Run) -> None:
        """A skill on trial that led to a success is admitted, with the writes that it made."""
        for stored in self._store.skills.select(
            ids=run.skills if run.passed else [], states=["trial"]
        ):
            values = bind(stored.skill, run.task.to_task()) or values_of(run)
            skill = with_writes(stored.skill, stored.id, run, values)
            trial = Trial(
                task=run.task.text,
                variation="live, each write confirmed",
                passed_with=True,
                fired=True,
                agent_calls=1,
                run=run.id,
            )
            ruling = Ruling(Evidence(basis="person", trials=[trial]), lint.objection(skill))
            self._admission.enter(skill, ruling, run, self._store.runs.screenshot(run.id, FINAL))

    def study(self, topic: TaskGroup, tell: Callable[[str], object]) -> None:
        existing = self._existing(topic)
        refused = next((s for s in existing if s.code == "rejected_by_person"), None)
        in_force = [s for s in existing if s.state in (*IN_SERVICE, "pending")]
        fell_short = any(
            run.stopped_skill or (run.served_by and not run.passed) for run in topic.runs
        )
        topic.is_covered = refused is not None or (bool(in_force) and not fell_short)
        settled = [
            s for s in existing
            if s.state not in ("candidate", "retired") or s.code == "retired_by_person"
        ]  # fmt: skip
        if not topic.runs and settled:
            return
        if topic.is_covered and not topic.failed:
            why = f"The skill {(refused or in_force[0]).name} " + (
                "does it, and a person has rejected that." if refused else "already covers it."
            )
            for run in topic.runs:
                self._admission.conclude(run, [], why)
            return
        tell("reading the runs")
        practice = self._practice
        if practice and (not topic.runs or practice.hosts(topic.runs[0], topic.kind)):
            SandboxStudy(topic, practice, self._admission, tell).run()
            return
        for run in topic.runs:
            if run.status == "unverified":
                self._await_verdict(run)
        RecordingStudy(topic, self._arena, self._admission, tell).run()

    def _existing(self, topic: TaskGroup) -> list[StoredSkill]:
        """The composites that apply to every task of the topic."""
        tasks = [run.task.to_task() for run in topic.runs]
        if not tasks and self._practice:
            tasks = [task for task in self._practice.tasks if topic.kind.bind(task) is not None]
        composites = self._store.skills.select(
            origins=self._settings.origins_like(topic.origin), kind="composite"
        )
        return [s for s in composites if all(bind(s.skill, task) is not None for task in tasks)]


def _kind_of(task: Task) -> TaskTemplate:
    redactor = redactor_for(task)
    safe = stored_task(task, redactor).to_task()
    secrets = {name: marker(name) for name in redactor.secrets}
    return TaskTemplate.of(safe, secrets | (safe.values or infer_parameters(safe.text, [])))
