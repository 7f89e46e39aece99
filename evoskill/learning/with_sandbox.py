"""Learning one kind of task in a sandbox: explore, repair, compile, gate."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from hashlib import sha256

from evoskill.errors import NotFoundError
from evoskill.learning.blame import diagnose
from evoskill.learning.compiler import generalise, hardcoded_values
from evoskill.learning.compiler.best_draft import best_draft
from evoskill.learning.compiler.composite import Draft, compile_run
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate import grounding, lint, migration_checks, trials
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.trials import Ruling
from evoskill.learning.proposers.redesign import proposer
from evoskill.learning.proposers.repair.proposer import Repairing
from evoskill.learning.replay.baseline import Baselines, in_service, is_unreachable
from evoskill.learning.replay.runner import draft_id
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.learning.tasks.slots import to_template
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.providers.text_encoder import load_encoder
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.lifecycle import feedback
from evoskill.runtime.locate import scenes

_TEACH = "Show it once with `evoskill teach`"


class SandboxStudy:
    def __init__(
        self,
        topic: TaskGroup,
        practice: SandboxReplayer,
        admission: Admission,
        tell: Callable[[str], object],
    ) -> None:
        self._topic, self._practice, self._admission, self._tell = topic, practice, admission, tell
        self._agent, self._kind = practice.arena.agent, topic.kind
        self._atomics = in_service(admission.store, practice.arena.settings, topic.origin)
        self._controls = Baselines(practice, [stored.skill for stored in self._atomics], tell)
        self._repairing = Repairing(topic, practice, admission, self._controls, tell)
        self._taught: list[StoredSkill] = []
        ids = {run.stopped_skill for run in topic.runs}
        stopped = admission.store.skills.select(ids=ids, kind="composite")
        self._stopped = next((s for s in stopped if s.state != "retired"), None)
        self._followed: StoredSkill | None = None
        if self._stopped and not any(run.passed or run.task.params for run in topic.runs):
            self._kind = proposer.template_of(self._stopped.skill, topic.runs) or self._kind

    def run(self) -> None:
        topic, why, remedy, again = self._topic, "", "", False
        try:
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
        passing = [*self._controls.passing, *topic.passed]
        in_vain = self._repairing.search.runs and not (passing or again or refused)
        for run in topic.runs:
            if run.status == "failed":
                self._admission.diagnose(run, passing)
                if in_vain:
                    self._admission.store.runs.amend(run.id, searched=self._predicament(run))
            self._admission.conclude(run, self._taught, why, remedy.strip(), again=again)

    def _tasks(self) -> list[Task]:
        runs = sorted(self._topic.runs, key=lambda run: run.status != "failed")
        return self._practice.examples(self._kind, runs)

    def _predicament(self, run: Run) -> str:
        """Equal for two failures on which a search would make the same tries."""
        values, agent = self._kind.values(run) or {}, self._agent
        meant = [
            to_template(s.action.intent, values) or s.action.kind for s in diagnose.agent_steps(run)
        ]
        settings = self._practice.arena.settings
        means = (settings.search_runs, settings.search_seconds, settings.proposer)
        examples = [t.text for t in self._practice.tasks if self._kind.bind(t) is not None]
        said = (meant[:3], getattr(agent, "__qualname__", type(agent).__name__), means, examples)
        return sha256(repr(said).encode()).hexdigest()[:16]

    def _explore(self) -> None:
        topic, tasks = self._topic, self._tasks()
        if not tasks:
            raise Unlearnable(
                "The sandbox has no task like it that can be judged and has its secrets.",
                "Add one to the sandbox's tasks.",
            )
        known = (self._predicament(run) in topic.searched for run in topic.failed)
        if topic.failed and not topic.sources and all(known):
            raise Unlearnable(
                "A search for a repair of this very failure has already come to nothing.",
                f"{_TEACH}, or search again with `evoskill explore`.",
            )
        firsts = [self._controls.of(task).runs[0] for task in tasks]
        if all(map(is_unreachable, firsts)):
            raise Unlearnable(
                f"The sandbox or the model did not answer: {firsts[0].outage or firsts[0].reason}",
                "See to that, and learn again.",
                again=True,
            )
        if self._stopped and not (self._controls.passing or any(r.passed for r in topic.runs)):
            self._follow(self._stopped, tasks)
        if self._agent is None and (self._controls.passing or topic.sources or not topic.failed):
            return
        self._taught += self._repairing.run(tasks)
        for run in self._controls.passing[:1]:
            whole = TaskTemplate.of_run(run)  # a whole run shows more of the values
            if not run.task.params and len(whole.parameters) > len(self._kind.parameters):
                self._kind = whole

    def _follow(self, old: StoredSkill, tasks: list[Task]) -> None:
        self._tell(f"finding the targets of {old.name} again")
        search, encoder = self._repairing.search, self._practice.arena.settings.encoder
        if runs := proposer.migrate(old.skill, tasks, search, load_encoder(encoder)):
            self._controls.passing += runs
            self._followed = old

    def _outdated(self, source: Run) -> StoredSkill | None:
        """The skill that stopped, if that was because the application has been redesigned."""
        old, then = self._stopped, None
        if old is None:
            return None
        with suppress(NotFoundError):
            then = self._admission.store.runs.get(old.skill.source_run)
        return old if proposer.is_redesign(old.skill, then, source) else None

    def _compose(self) -> None:
        runs = [*self._controls.passing, *self._topic.sources]
        if old := self._outdated(runs[0]) if runs else None:  # the earlier runs met the old UI
            runs = [run for run in runs if run not in self._topic.earlier]
        if not runs:
            tried = self._repairing.search.runs
            raise Unlearnable(
                f"{tried} repairs were tried in the sandbox, and none made it pass.",
                _TEACH + (", or pass the agent to `learn`." if self._agent is None else "."),
            )
        if self._topic.is_covered and not self._topic.failed:
            raise Unlearnable("A skill already covers it.")
        draft, source = best_draft(runs, self._kind, self._topic.origin)
        pitfalls = self._pitfalls(source)
        draft = replace(draft, skill=self._calling(draft.skill, source).but(pitfalls=pitfalls))
        if healed := old or self._followed:
            draft = replace(
                draft, skill=migration_checks.inherit(draft.skill, healed.skill, source)
            )
        self._tell("replaying the skill alone")
        rulings = []
        for reading in generalise.interpretations(draft):
            rulings.append(self._gate_composite(reading))
            if not rulings[-1][1].rejection:
                break
        draft, ruling = rulings[-1] if not rulings[-1][1].rejection else rulings[0]
        ruling.rejection = ruling.rejection or self._unsettled(draft, ruling)
        skill = draft.skill
        if healed and not ruling.rejection:
            named = bind(healed.skill, source.task.to_task()) or {}
            ruling.rejection = migration_checks.objection(skill, draft.values, healed.skill, named)
        picture, adapts = self._practice.arena.screenshot, old.id if old else ""
        self._taught.append(self._admission.enter(skill, ruling, source, picture, adapts=adapts))
        if old and not ruling.rejection:
            stops = [run.id for run in self._topic.runs if run.stopped_skill == old.id]
            why = f"the application was redesigned, and {self._taught[-1].name} serves the new UI"
            feedback.discount_failures(self._admission.store, old.id, stops, why)

    def _pitfalls(self, source: Run) -> list[str]:
        """The repairs, in words. One that made the source run pass holds true even if this agent
        ignores hints; one that did harm, or that a rule or a person refused, is not passed on."""
        refused = {
            stored.skill.key
            for stored in self._taught
            if stored.state == "rejected"
            and not (stored.reason == trials.NO_GAIN and draft_id(stored.skill) in source.skills)
        }
        return [skill.describe() for skill in self._repairing.skills if skill.key not in refused]

    def _calling(self, skill: Skill, source: Run) -> Skill:
        """Each step that an atomic skill took in the source run calls that skill."""
        admitted = [s for s in (*self._atomics, *self._taught) if s.state != "rejected"]
        by_id = {id_: s for s in admitted for id_ in (s.id, draft_id(s.skill))}
        called = [by_id[s.skill] for s in source.steps if s.skill in by_id]
        names = {
            (last.kind, last.target.describe()): stored.name
            for stored in called
            if (last := stored.skill.steps[-1]).target
        }
        steps = [
            step.but(calls=names.get((step.kind, step.target.describe()), ""))
            if step.target
            else step
            for step in skill.steps
        ]
        return skill.but(steps=steps)

    def _objection(self, skill: Skill) -> str:
        runs = [*self._controls.passing, *self._topic.sources]
        return lint.objection(skill) or grounding.objection(skill, runs)

    def _gate_composite(self, draft: Draft) -> tuple[Draft, Ruling]:
        if objection := self._objection(draft.skill):
            return draft, Ruling(Evidence(basis="sandbox"), objection)
        pinned = {p.name: p.example for p in draft.skill.parameters if p.pinned}
        tasks = [t for t in self._tasks() if pinned.items() <= (self._kind.bind(t) or {}).items()]
        if not tasks:
            raise Unlearnable(
                f"No step uses its value for {min(pinned, default='')!r}, "
                "and the sandbox has no task with that value."
            )
        calibrated: set[int] = set()
        while True:
            controls = [self._controls.of(task) for task in tasks]
            ruling = trials.judge_composite(self._practice, draft.skill, controls)
            stopped = [
                i for i, run in enumerate(ruling.runs) if run.skill_stop and i not in calibrated
            ]
            if not stopped:
                break
            calibrated.add(stopped[0])
            # One example cannot show which checks belong to the record; a second pass can.
            loose = generalise.without_screen_checks(draft.skill)
            run = self._practice.replay(tasks[stopped[0]], None, unproven=[loose])
            if not run.passed:
                break
            self._controls.passing.append(run)
            with suppress(Unlearnable):
                values = self._kind.values(run) or {}
                other = compile_run(run, self._kind, values, self._topic.origin)
                draft = generalise.generalise_with(draft, other)
            if objection := self._objection(draft.skill):
                return draft, replace(ruling, rejection=objection)
        if not (ruling.rejection or self._unsettled(draft, ruling)):
            draft = reduce(self._ending_like, [run for run in ruling.runs if run.passed], draft)
            self._tell("replaying the skill in a changed environment")
            ruling = trials.vary(self._practice, draft.skill, controls, ruling)
        return draft, ruling

    def _ending_like(self, draft: Draft, passed: Run) -> Draft:
        """Keep of the postcondition what also holds after that replay, which the check judged."""
        values = self._kind.values(passed) or {}
        if draft.skill.postcondition.parameters - values.keys() or not scenes.mismatch(
            draft.skill.postcondition, passed.final, values
        ):
            return draft
        with suppress(Unlearnable):
            other = compile_run(passed, self._kind, values, self._topic.origin)
            both = generalise.generalise_with(draft, other).skill
            ending = {"postcondition": both.postcondition, "visible_proof": both.visible_proof}
            return replace(draft, skill=draft.skill.but(**ending))
        return draft

    def _unsettled(self, draft: Draft, ruling: Ruling) -> str:
        """What the gate's tasks were too few, or too alike, to settle."""
        passed = [run for run in ruling.runs if run.passed]
        sources = (*self._controls.passing, *self._topic.passed)
        untried = {run.task.text for run in sources} - {run.task.text for run in passed}
        if draft.suspicion and (not ruling.evidence.other_values or (draft.disproved and untried)):
            return f"{draft.suspicion} {hardcoded_values.REMEDY}"
        for name in sorted(draft.doubtful):
            if all(
                (self._kind.values(run) or {}).get(name) == draft.values[name] for run in passed
            ):
                return (
                    f"The value of {name!r} was entered twice, and only a task with another "
                    "value can show whether both are the parameter."
                )
        return ""
