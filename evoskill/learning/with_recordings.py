"""Learning one kind of task with no sandbox. Nothing here can reach the live system."""

from collections.abc import Callable
from dataclasses import replace

from evoskill.learning.compiler import hardcoded_values
from evoskill.learning.compiler.atomic import AtomicSkillBuilder, with_writes
from evoskill.learning.compiler.best_draft import best_draft
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate import grounding, lint
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.trials import Ruling
from evoskill.learning.proposers import contrast
from evoskill.learning.replay import recording
from evoskill.learning.replay.runner import ConfinedRunner, draft_id
from evoskill.learning.replay.scripted_agent import ScriptedAgent, script_of
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.recording import Exchange
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.providers.text_encoder import load_encoder
from evoskill.store.skills.repository import USABLE


class RecordingStudy:
    def __init__(
        self,
        topic: TaskGroup,
        arena: ConfinedRunner,
        admission: Admission,
        tell: Callable[[str], object],
    ) -> None:
        self._topic, self._arena, self._admission, self._tell = topic, arena, admission, tell
        self._store = admission.store

    def run(self) -> None:
        topic = self._topic
        for failed in topic.failed:
            self._admission.diagnose(failed, topic.passed)
            # A failure waits for the passing run or the correction that can explain it.
            waits = not topic.passed and not (failed.correction and failed.correction.instead)
            self._study([failed], lambda run=failed: self._from_failure(run), again=waits)  # type: ignore[misc]
        if passed := [run for run in topic.runs if run.passed]:
            self._study(passed, self._compose)

    def _study(
        self, runs: list[Run], teach: Callable[[], StoredSkill], *, again: bool = False
    ) -> None:
        taught, why, remedy = [], "", ""
        try:
            taught, again = [teach()], False
        except Unlearnable as problem:
            why, remedy, again = problem.why, problem.remedy, again or problem.again
        if taught and taught[0].state == "rejected":
            remedy = "Another passing run, or a sandbox, may get past that."
        for run in runs:
            self._admission.conclude(run, taught, why, remedy, again=again)

    def _recording(self, run: Run) -> list[Exchange]:
        if desktop_app(run.origin):
            raise Unlearnable(
                "A desktop application cannot be replayed from a recording.",
                "Learn with a sandbox whose `command` starts it on a copy of its data.",
                again=True,
            )
        exchanges = self._store.recordings.load(run.id)
        if not exchanges or not any("html" in exchange.content_type for exchange in exchanges):
            raise Unlearnable(
                "There is no recording of its pages: recordings are off, it was pruned, or the run "
                "began on a page that was already open.",
                "Run the task again with its `url` and recordings on, or learn with a sandbox.",
            )
        return recording.without_refusals(exchanges, run)

    def _compose(self) -> StoredSkill:
        topic = self._topic
        if topic.is_covered:
            raise Unlearnable("A skill already covers it.")
        recorded = [run for run in topic.passed if self._store.recordings.load(run.id)]
        others = [run for run in topic.passed if run not in recorded]
        self._recording((recorded or others)[0])
        # A recording holds one outcome of a try, and so cannot vouch for a branch.
        draft, source = best_draft(recorded, topic.kind, topic.origin, others, branching=False)
        if draft.suspicion:
            raise Unlearnable(draft.suspicion, hardcoded_values.REMEDY)
        if draft.doubtful:
            name = min(draft.doubtful)
            raise Unlearnable(
                f"The value of {name!r}, {draft.values[name]}, was entered twice, and one of "
                "those may be a constant.",
                "Run the task once with another value.",
            )
        self._tell("replaying against the recording")
        objection = lint.objection(draft.skill) or grounding.objection(draft.skill, topic.passed)
        ruling = Ruling(Evidence(basis="recording"), objection)
        if not ruling.rejection:
            ruling = recording.judge_composite(self._arena, draft, source, self._recording(source))
        return self._admission.enter(draft.skill, ruling, source, self._arena.screenshot)

    def _from_failure(self, failed: Run) -> StoredSkill:
        topic = self._topic
        author = AtomicSkillBuilder(
            topic.kind, topic.kind.values(failed) or {}, topic.origin, "contrast", failed.id
        )
        if not failed.agent_calls:
            raise Unlearnable("A skill made this run, and the failure has been counted against it.")
        if topic.passed:
            try:
                return self._by_contrast(failed, topic.passed[0], author)
            except Unlearnable:
                if failed.correction is None:
                    raise
        if not failed.steps:
            raise Unlearnable("It failed before any step.", "Show it once with `evoskill teach`.")
        if failed.correction is None:
            raise Unlearnable(
                "It failed, and there is no passing run of that task to compare it with.",
                f"Point at the wrong step with `evoskill runs mark {failed.id}`, "
                "do the task once with `evoskill teach`, or learn with a sandbox.",
            )
        return self._by_correction(failed, replace(author, proposer="a person's correction"))

    def _refuse_twin(self, key: str) -> None:
        if twins := self._store.skills.select(key=key, states=[*USABLE, "pending"]):
            raise Unlearnable(f"The skill {twins[0].name} already holds its lesson.")

    def _by_contrast(self, failed: Run, passing: Run, author: AtomicSkillBuilder) -> StoredSkill:
        skill, script = contrast.contrast(failed, passing, author)
        self._refuse_twin(skill.key)
        self._tell("replaying the mistake, with and without the lesson")
        values = author.kind.values(passing) or {}
        task, puppet = (
            recording.task_with(skill, passing, values, values),
            ScriptedAgent(author.kind, script),
        )
        exchanges, expected = (
            self._recording(passing),
            [w for w in passing.writes if w.outcome != "refused"],
        )

        def problem(run: Run) -> str:
            elsewhere = not expected and run.final.state != passing.final.state
            return (
                recording.difference(expected, run.writes, values, values)
                or "It ended on another screen." * elsewhere
            )

        without = recording.rehearse(self._arena, task, exchanges, agent=puppet).run
        run, missing = recording.rehearse(
            self._arena, task, exchanges, agent=puppet, unproven=[skill]
        )
        fired = draft_id(skill) in run.skills
        trial = Trial(
            task=run.task.text,
            passed_without=not problem(without),
            passed_with=not problem(run),
            fired=fired,
            detail=problem(run),
        )
        outside = fired and bool(problem(run) and missing)
        skill = with_writes(skill, draft_id(skill), run, values)
        rejection = lint.objection(skill) or grounding.objection(skill, [failed, passing])
        rejection = rejection or "It never fired in the replay." * (not fired)
        rejection = rejection or "The task passes without it." * bool(trial.passed_without)
        ruling = Ruling(
            Evidence(basis="recording", trials=[trial]), rejection or trial.detail * (not outside)
        )
        return self._admission.enter(skill, ruling, failed, self._arena.screenshot, trial=outside)

    def _by_correction(self, failed: Run, author: AtomicSkillBuilder) -> StoredSkill:
        """Nothing recorded shows where the right step leads, so the lesson goes on trial."""
        assert failed.correction is not None
        skill = contrast.corrected(failed, author, load_encoder(self._arena.settings.encoder))
        self._refuse_twin(skill.key)
        objection = lint.objection(skill) or grounding.objection(skill, [failed])
        ruling = Ruling(Evidence(basis="person"), objection)
        screenshot = self._store.runs.screenshot(failed.id, failed.correction.step)
        exchanges = self._store.recordings.load(failed.id)
        through_act = failed.steps[failed.correction.step].source == "agent"
        if exchanges and through_act and not ruling.rejection:
            self._tell("replaying the correction against the recording")
            upto = failed.but(
                steps=failed.steps[: failed.correction.step + 2],
                final=failed.screen_after(failed.correction.step + 1),
            )
            script = script_of(upto, author.values)
            task = recording.task_with(skill, failed, author.values, author.values)
            run = recording.rehearse(
                self._arena,
                task,
                exchanges,
                agent=ScriptedAgent(author.kind, script),
                unproven=[skill],
            ).run
            # A replay that the recording cannot carry as far as the step shows nothing either way.
            refusals = [
                s.error for s in run.steps if s.error and draft_id(skill) in (s.skill, *run.skills)
            ]
            if draft_id(skill) in run.skills:
                skill = with_writes(skill, draft_id(skill), run, author.values)
                ruling.rejection = lint.objection(skill)
            elif refusals:
                ruling.rejection = f"Against the recording: {refusals[0]}"
        return self._admission.enter(skill, ruling, failed, screenshot, trial=True)
