"""Learning one kind of task in a sandbox: explore, repair, compile, gate."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from evoskill.learning import constants, gate, lint, merging
from evoskill.learning.admission import Admission
from evoskill.learning.arena import draft_id
from evoskill.learning.atomics import Author, with_writes
from evoskill.learning.compiler import Draft, compile_run
from evoskill.learning.describing import Unlearnable
from evoskill.learning.drafting import best_draft
from evoskill.learning.gate import Control, Ruling
from evoskill.learning.kinds import Kind
from evoskill.learning.practice import Practice
from evoskill.learning.puppet import Puppet, script_of
from evoskill.learning.search import Repair, Search
from evoskill.learning.topics import Topic
from evoskill.model.skill import Evidence, Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.repertoire import Bound, Repertoire
from evoskill.runtime.hooks import Agent
from evoskill.runtime.lessons import Lessons

_HINTED_TRIES = 3  # an agent that only reads hints is an expensive way to try an edit
_NEIGHBOURS, _RECENT = 2, 40


class SandboxStudy:
    def __init__(
        self, topic: Topic, practice: Practice, admission: Admission, tell: Callable[[str], object]
    ) -> None:
        self._topic, self._practice, self._admission, self._tell = topic, practice, admission, tell
        self._store, self._agent = admission.store, practice.arena.agent
        self._kind = topic.kind
        origins = practice.arena.settings.origins_like(topic.origin)
        stored = self._store.skills.select(states=["active"], origins=origins, kind="atomic")
        self._known = [s.skill for s in stored]
        self._search = Search(practice, self._known, tell)
        self._controls: dict[str, Control] = {}
        self._passing: list[Run] = []
        self._taught: list[StoredSkill] = []
        self._pitfalls: list[str] = []

    def run(self) -> None:
        topic, why, remedy = self._topic, "", ""
        again = False
        try:
            if not self._tasks():
                raise Unlearnable(
                    "The sandbox has no task like it that can be judged and has its secrets.",
                    "Add one to the sandbox's tasks.",
                )
            self._explore()
            self._compose()
        except Unlearnable as problem:
            why, remedy = problem.why, problem.remedy
            again = problem.again or self._agent is None
        refused = sorted(self._practice.arena.refused)
        if refused and not any(stored.state != "rejected" for stored in self._taught):
            remedy += (
                f" Its pages were kept from {', '.join(refused[:3])}: see the sandbox's `allow`."
            )
        for run in topic.runs:
            if run.status == "failed":
                self._admission.diagnose(run, [*self._passing, *topic.passed])
            self._admission.conclude(run, self._taught, why, remedy.strip(), again=again)

    def _tasks(self) -> list[Task]:
        runs = sorted(self._topic.runs, key=lambda run: run.status != "failed")
        return self._practice.examples(self._kind, runs)

    def _control(self, task: Task) -> Control:
        key = repr((task.text, task.values))
        if key not in self._controls:
            self._tell("replaying without a new skill")
            runs = [self._practice.replay(task, self._agent, self._known)]
            if runs[0].usage.input_tokens:  # a model does not do the same thing twice
                repeats = self._practice.arena.settings.gate_repeats - 1
                runs += [
                    self._practice.replay(task, self._agent, self._known) for _ in range(repeats)
                ]
            self._passing += [run for run in runs if run.passed and run.steps]
            self._controls[key] = Control(task, runs, feasible=False)
        control = self._controls[key]
        done = any(run.task.text == control.runs[0].task.text for run in self._passing)
        return replace(control, feasible=done)

    def _explore(self) -> None:
        controls = [self._control(task) for task in self._tasks()]
        if all(_unreachable(control.runs[0]) for control in controls):
            first = controls[0].runs[0]
            raise Unlearnable(
                f"The sandbox or the model did not answer: {first.outage or first.reason}",
                "See to that, and learn again.",
                again=True,
            )
        failing = [c for c in controls if c.pass_rate < 1 and not _unreachable(c.runs[0])]
        if self._agent is None and (self._topic.sources or not self._topic.failed):
            return
        skills: tuple[Skill, ...] = ()
        declared: dict[str, Skill] = {}
        for control in failing:
            if repair := self._repair(control, skills):
                skills = repair.skills
                self._passing.append(repair.run)
                values = self._kind.values(repair.run) or {}
                for skill in skills:
                    declared[skill.key] = with_writes(
                        declared.get(skill.key, skill), draft_id(skill), repair.run, values
                    )
        if self._passing and not self._passing[0].task.params:
            self._kind = Kind.of_run(self._passing[0])  # a whole run shows more of the values
        if declared:
            self._gate_atomics([declared[skill.key] for skill in skills])

    def _repair(self, control: Control, given: tuple[Skill, ...]) -> Repair | None:
        search, task, agent = self._search, control.task, self._agent
        failed = (
            next(run for run in control.runs if not run.passed) if agent else self._topic.failed[0]
        )
        values = self._kind.values(failed) or {}
        source = (self._topic.failed or [failed])[0]
        author = Author(self._kind, values, self._topic.origin, "repair search", source.id)
        self._source = source
        stand_ins: list[tuple[Agent, int | None]] = []
        if agent is None or not any(step.source == "agent" for step in failed.steps):
            stand_ins.append(
                (Puppet(self._kind, script_of(failed, values)), search_share(agent, self._practice))
            )
        if agent is not None:
            stand_ins.append((agent, _HINTED_TRIES if stand_ins else None))
        for player, limit in stand_ins:
            if search.spent:
                break
            start = search.attempt(task, player, given) if given or player is not agent else failed
            if start.passed:
                return Repair(given, start)
            if repair := search.repair(task, player, start, author, given, limit):
                return repair
        return None

    def _gate_atomics(self, skills: list[Skill]) -> None:
        self._pitfalls = [skill.describe() for skill in skills]
        if self._agent is None:
            return  # whether a lesson helps an agent cannot be shown without that agent
        self._tell("replaying with the repair")
        objections = [lint.objection(skill) for skill in skills]
        controls = [self._control(task) for task in (*self._tasks(), *self._neighbours(skills))]
        rulings = gate.judge_atomics(self._practice, skills, self._known, self._agent, controls)
        for skill, ruling, objection in zip(skills, rulings, objections, strict=True):
            ruling.rejection = objection or ruling.rejection
            self._taught.append(
                self._admission.enter(skill, ruling, self._source, self._practice.arena.screenshot)
            )

    def _neighbours(self, skills: list[Skill]) -> list[Task]:
        """Other tasks that have passed, in which one of the skills would have fired."""
        found: dict[str, Task] = {}
        for summary in self._store.runs.summaries(status="success", limit=_RECENT):
            if (
                summary.origin != self._topic.origin
                or self._kind.values(summary) is not None
                or not summary.agent_calls
            ):
                continue
            run, repertoire = self._store.runs.get(summary.id), Repertoire()
            for skill in skills:
                repertoire.add(Bound.to(run.task.to_task(), skill, draft_id(skill)))
            lessons, kind = (
                Lessons(repertoire, self._practice.arena.settings.encoder),
                Kind.of_run(run),
            )
            if any(lessons.triggered(step.screen, step.action, step.target) for step in run.steps):
                for task in self._practice.examples(kind, [run])[:1]:
                    found.setdefault(kind.text, task)
        return list(found.values())[:_NEIGHBOURS]

    def _compose(self) -> None:
        runs = [*self._passing, *self._topic.sources]
        if not runs:
            tried = f"{self._search.runs} repairs were tried in the sandbox, and none made it pass."
            raise Unlearnable(
                tried,
                "Show it once with `evoskill teach`"
                + (", or pass the agent to `learn`." if self._agent is None else "."),
            )
        if self._topic.is_covered and not self._topic.failed:
            raise Unlearnable("A skill already covers it.")
        draft, source = best_draft(runs, self._kind, self._topic.origin)
        draft = replace(draft, skill=draft.skill.but(pitfalls=self._pitfalls))
        self._tell("replaying the skill alone")
        rulings = []
        for reading in merging.readings_of(draft):
            rulings.append(self._gate_composite(reading))
            if not rulings[-1][1].rejection:
                break
        draft, ruling = rulings[-1] if not rulings[-1][1].rejection else rulings[0]
        if draft.suspicion and not ruling.evidence.other_values:
            ruling.rejection = ruling.rejection or f"{draft.suspicion} {constants.REMEDY}"
        if draft.doubtful and not ruling.evidence.other_values and not ruling.rejection:
            ruling.rejection = (
                f"The value of {min(draft.doubtful)!r} was entered twice, and only a task with "
                "another value can show whether both are the parameter."
            )
        self._taught.append(
            self._admission.enter(draft.skill, ruling, source, self._practice.arena.screenshot)
        )

    def _gate_composite(self, draft: Draft) -> tuple[Draft, Ruling]:
        if objection := lint.objection(draft.skill):
            return draft, Ruling(Evidence(basis="sandbox"), objection)
        pinned = {p.name: p.example for p in draft.skill.parameters if p.pinned}
        tasks = [t for t in self._tasks() if pinned.items() <= (self._kind.bind(t) or {}).items()]
        if not tasks:
            raise Unlearnable(
                f"No step uses its value for {min(pinned, default='')!r}, "
                "and the sandbox has no task with that value."
            )
        controls = [self._control(task) for task in tasks]
        calibrated: set[int] = set()
        while True:
            ruling = gate.judge_composite(self._practice, draft.skill, controls)
            stopped = [
                i for i, run in enumerate(ruling.runs) if run.skill_stop and i not in calibrated
            ]
            if not stopped:
                return draft, ruling
            calibrated.add(stopped[0])
            # One example cannot show which checks belong to the record; a second pass can.
            task = controls[stopped[0]].task
            run = self._practice.replay(task, None, unproven=[merging.loosened(draft.skill)])
            if not run.passed:
                return draft, ruling
            self._passing.append(run)
            controls = [self._control(task) for task in tasks]
            with suppress(Unlearnable):
                draft = merging.merge(
                    draft,
                    compile_run(run, self._kind, self._kind.values(run) or {}, self._topic.origin),
                )
            if objection := lint.objection(draft.skill):
                return draft, replace(ruling, rejection=objection)


def _unreachable(run: Run) -> bool:
    return not run.passed and (bool(run.outage) or run.reason.startswith("The browser"))


def search_share(agent: Agent | None, practice: Practice) -> int:
    """The runs that a stand-in may use, leaving some for the agent itself."""
    return max(1, practice.arena.settings.search_runs - (_HINTED_TRIES + 1 if agent else 0))
