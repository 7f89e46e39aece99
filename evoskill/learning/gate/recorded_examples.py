"""The passing runs on whose recordings an edit, an import or a merge can be tried."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from evoskill.learning.compiler.composite import Draft, compile_run
from evoskill.learning.compiler.refusals import Refusal
from evoskill.learning.compiler.roles import TaskWords, with_named_roles, with_roles
from evoskill.learning.errors import Unlearnable
from evoskill.learning.replay.recording import RecordingReplayer
from evoskill.learning.tasks.slots import without_secrets
from evoskill.learning.tasks.template import TaskTemplate, is_secret, values_of
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.skill import Skill
from evoskill.model.text import mentions
from evoskill.model.trajectory import Run
from evoskill.model.write import Write
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.locate import scenes
from evoskill.runtime.writes.roles import is_named_as_change
from evoskill.store.store import Store

_MAX_RUNS = 200  # of one task, among which recordings are looked for


@dataclass(frozen=True)
class Example:
    """A passing run with a recording, and the skill's values for its task."""

    skill: Skill
    """With the run's wording as its only one."""
    run: Run
    values: dict[str, str]
    compiled: Draft | None
    """What the compiler makes of the run with those values, its refusals noted."""

    @property
    def draft(self) -> Draft:
        """The skill, with the writes that it must send."""
        skill, final = self.skill, self.run.final
        holds = skill.otherwise is None or not scenes.mismatch(
            skill.postcondition, final, self.values
        )
        return Draft(skill.ending_for(holds), self.values, [self._commits()])

    def _commits(self) -> list[Write]:
        """The run's, less those that the skill calls reads. The task's own change is never one."""
        values, compiled = without_secrets(self.values), self.compiled
        writes = [w for w in with_roles(self.run, values).writes if w.outcome != "refused"]
        if compiled and not any(refusal.at is not None for refusal in compiled.refusals):
            declared = [write for own in compiled.writes for write in own]
            writes = [*declared, *filter(self._is_declared, self._left_out(declared))]
            order = {w.id: (s.index, i) for s in self.run.steps for i, w in enumerate(s.writes)}
            if all(write.id in order for write in writes):
                writes.sort(key=lambda write: order[write.id])
        task, kept = TaskWords(self.run, values), [w for w in writes if not self._is_excused(w)]
        if not task.changes:
            return kept

        def saves(write: Write) -> bool:
            return is_named_as_change(write) and task.is_in(write, (*task.entered, *task.values))

        return kept if kept and any(map(saves, kept)) == any(map(saves, writes)) else writes

    def _left_out(self, declared: Sequence[Write]) -> Iterator[Write]:
        """What the run sent that the compiler takes for no commit, and a person may."""
        ids = {write.id for write in declared}
        sent = (write for step in self.run.steps for write in step.writes)
        return (write for write in sent if write.outcome == "accepted" and write.id not in ids)

    def _is_declared(self, write: Write) -> bool:
        own = self.compiled.skill.writes if self.compiled else []
        is_new = not any(spec.is_like(write) for spec in own)
        return is_new and any(spec.matches(write, self.values) for spec in self.skill.writes)

    def _is_excused(self, write: Write) -> bool:
        skill = self.skill
        if any(spec.is_like(write) for spec in skill.writes):
            return False
        optional = (spec for step in skill.steps for spec in step.optional_writes)
        known = (*skill.background, *skill.incidental)
        return write.is_among(known) or any(spec.is_like(write) for spec in optional)

    def standing_refusal(self) -> Refusal | None:
        """One that is about the run as a whole, or about a step that the skill still takes."""
        if self.compiled is None:
            return None
        taken, steps = {step.describe() for step in self.skill.steps}, self.compiled.skill.steps
        standing = (
            r for r in self.compiled.refusals if r.at is None or steps[r.at].describe() in taken
        )
        return next(standing, None)


@dataclass(frozen=True)
class RecordedExamples:
    """Finds examples among the live runs. `history` has their summaries, the newest first."""

    store: Store
    replayer: RecordingReplayer
    history: Sequence[Run]

    def of(self, skill: Skill, wording: str, earlier: Sequence[Skill] = ()) -> list[Example]:
        """Up to `gate_tasks` of them, the newest first. The skill's source run is always one.

        `earlier` are its other versions. Their runs serve where it has gained a parameter.
        """
        skill, limit = skill.but(task=wording, wordings=[]), self.replayer.settings.gate_tasks
        origins = self.replayer.settings.origins_like(skill.origin)
        # A run that a skill served has a recording only if it was taken for failed.
        passed = (r for r in self.history if r.passed and (r.judge == "person" or not r.served_by))
        fitting = (
            run
            for run in sorted(passed, key=lambda run: run.id != skill.source_run)
            if run.origin in origins
            and any(bind(own, run.task.to_task()) is not None for own in (skill, *earlier))
        )
        found: list[Example] = []
        for summary in islice(fitting, _MAX_RUNS):
            if len(found) == limit:
                break
            if not self.replayer.has_recording(summary):
                continue
            with suppress(Unlearnable):
                run = self._whole(summary)
                self.replayer.recording_of(run)
                if (values := _values(skill, earlier, run)) is not None:
                    found.append(Example(skill, run, values, _compiled(skill, run, values)))
        return sorted(found, key=lambda example: example.run.started, reverse=True)

    def _whole(self, summary: Run) -> Run:
        settings = self.replayer.settings
        named = NamedRoles(settings.reads, settings.writes)
        return with_named_roles(self.store.runs.get(summary.id), named)


def template_of(skill: Skill) -> TaskTemplate:
    return TaskTemplate(skill.task, tuple(skill.directions), tuple(skill.parameters))


def _values(skill: Skill, earlier: Sequence[Skill], run: Run) -> dict[str, str] | None:
    """A parameter that the run's task does not give has its example, if the run used that."""
    task = run.task.to_task()
    own = bind(skill, task)
    given = next((v for v in (own, *(bind(old, task) for old in earlier)) if v is not None), {})
    new = {p.name: p.example for p in skill.parameters if not p.secret and p.name not in given}
    if own is None and not new:  # it is worded anew, and may now be for another task
        return None
    used = [
        text or ""
        for step in run.steps
        for text in (
            step.value,
            step.action.text,
            step.action.url,
            step.target and step.target.title,
        )
    ]
    used += [c.text for step in run.steps if step.target for c in step.screen.cells(step.target)]
    if not all(value and any(mentions(text, value) for text in used) for value in new.values()):
        return None
    names = {parameter.name for parameter in skill.parameters}
    given = {n: v for n, v in given.items() if {n, n.rpartition(".")[0]} & names}
    return {n: v for n, v in values_of(run).items() if is_secret(v)} | given | new


def _compiled(skill: Skill, run: Run, values: dict[str, str]) -> Draft | None:
    with suppress(Unlearnable):
        return compile_run(
            run, template_of(skill), values, skill.origin, branching=False, lenient=True
        )
    return None
