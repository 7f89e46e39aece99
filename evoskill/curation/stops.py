"""The runs in which a skill stopped or failed, and the screens on which its steps took place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evoskill.learning.tasks.template import values_of
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill, SkillStep, StoredSkill
from evoskill.model.template import Values
from evoskill.model.trajectory import Run, Step
from evoskill.model.write import Write
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.locate import match, scenes
from evoskill.store.listings import Listings
from evoskill.store.store import Store

_SEARCHED = 200
_WENT_WRONG = ("failed", "unknown", "unverified")


class Moment(NamedTuple):
    """One screen of a run, with the run's values by the skill's names for them."""

    run: Run
    position: int
    """The index of the step that follows it, or the number of steps for the last screen."""
    values: Values

    @property
    def screen(self) -> Screen:
        return self.run.screen_after(self.position - 1)


@dataclass(frozen=True)
class Stop:
    """A run in which a skill stopped, or ran to its end and had not proved the task done."""

    moment: Moment
    """Where the skill left off."""
    why: str
    step: int | None
    """The index of the step that it stopped in, or that a person has blamed."""
    finished: bool
    changed_since: bool
    """That step, or with none the skill, is no longer as it was in the run."""
    held: list[tuple[Write, int | None]]
    """The requests that it held back, each with the index of the step that it left undone."""

    @property
    def run(self) -> Run:
        return self.moment.run


def latest_stops(store: Store, stored: StoredSkill, limit: int = 3) -> list[Stop]:
    """The replays that this version failed, then live runs, the newest first.

    Steps are counted in `stored`, so a stop of a version with other steps names none.
    """
    listings, versions = Listings(store.database), store.skills.versions(stored.id)
    trials = stored.evidence.trials if stored.evidence else []
    replays = listings.summaries([trial.run for trial in trials if not trial.passed_with])
    live = [
        run
        for run in listings.runs(_SEARCHED, mentioning=stored.id)
        if run.stopped_skill == stored.id or (stored.id in run.skills and run.status in _WENT_WRONG)
    ]
    stops = []
    for summary in [*replays.values(), *live][:limit]:
        run = store.runs.get(summary.id)
        before = [v for v in versions if v.evidence and v.validated <= run.started]
        ran = stored if run.id in replays else max(before, key=_recency, default=stored)
        values = values_in(run, [stored.skill, *(v.skill for v in versions)])
        stops.append(_stop(run, stored, ran.skill, values))
    return stops


def _recency(version: StoredSkill) -> tuple[bool, int]:
    return version.state != "rejected", version.version


def _stop(run: Run, stored: StoredSkill, ran: Skill, values: Values) -> Stop:
    steps = stored.skill.steps
    is_alike = [step.kind for step in ran.steps] == [step.kind for step in steps]
    is_replay = run.mode != "live"  # there a skill goes by another id
    own = [s for s in run.steps if s.source == "skill" and (is_replay or s.skill == stored.id)]
    stopped = bool(run.stopped_skill) and (is_replay or run.stopped_skill == stored.id)
    at = run.stopped_step if stopped and is_alike else None
    if at is not None and at >= len(steps):  # a rollback has hidden which version ran
        at = None
    if not stopped and run.correction:
        blamed = run.steps[run.correction.step]
        at = next((i for i, step in enumerate(steps) if _carries_out(blamed, step, values)), None)
    held = [
        (write, _unfinished(taken, steps, values, at) if taken is own[-1] else None)
        for taken in own
        for write in taken.writes
        if write.outcome == "blocked"
    ]
    moment = Moment(run, own[-1].index + 1 if own else 0, values)
    changed = ran.steps[at] != steps[at] if at is not None and is_alike else ran != stored.skill
    return Stop(moment, run.skill_stop if stopped else run.reason, at, not stopped, changed, held)


def _unfinished(
    taken: Step, steps: Sequence[SkillStep], values: Values, stopped: int | None
) -> int | None:
    """The index of the step that was taken, unless it has sent all that it declares.

    Where that cannot be told, it is the one that stopped, or else the last that writes.
    """
    fitting = [i for i, step in enumerate(steps) if _carries_out(taken, step, values)]
    writing = [i for i, step in enumerate(steps) if step.commits]
    likely = [stopped] if stopped is not None and (stopped in fitting or not fitting) else fitting
    at = next(reversed(likely or writing), None)
    is_done = at is not None and 0 < len(steps[at].writes) <= len(taken.sent)
    return None if is_done else at


def values_in(run: Run, versions: Sequence[Skill]) -> Values:
    """The run's values, by the first of a skill's versions that knows its task's wording.

    A parameter that was a fixed text in that version has its example, which is that text.
    """
    task, known = run.task.to_task(), versions[0].parameters
    bound = next((found for skill in versions if (found := bind(skill, task)) is not None), None)
    if bound is None:
        names = {parameter.name for parameter in known}
        bound = {k: v for k, v in values_of(run).items() if k.partition(".")[0] in names}
    examples = {p.name: p.example for p in known if p.example and not p.separator}
    outputs = {step.output for step in versions[0].steps if step.output and not step.rows}
    return {k: str(v) for k, v in run.outputs.items() if k in outputs} | examples | bound


def moment_of(skill: Skill, index: int, run: Run, values: Values) -> Moment | None:
    """The screen on which the run took that step, or else the first that fits its scene."""
    step = skill.steps[index]
    moments = [Moment(run, i, values) for i in range(len(run.steps) + 1)]
    taken = (moments[s.index] for s in run.steps if _carries_out(s, step, values))
    fitting = [m for m in moments if not scenes.mismatch(step.scene, m.screen, values)]
    fitting = [m for m in fitting if m.screen.elements]
    return next(taken, None) or next(iter(fitting), None)


def moment_at(stop: Stop, skill: Skill) -> Moment:
    """The screen on which the step that stopped was taken, or should have been."""
    run, position, values = stop.moment
    if stop.step is None:
        return stop.moment
    step = skill.steps[stop.step]
    taken = run.steps[:position] if stop.finished else run.steps[:position][-1:]
    last = next((s for s in reversed(taken) if _carries_out(s, step, values)), None)
    return Moment(run, last.index, values) if last else stop.moment


def _carries_out(taken: Step, step: SkillStep, values: Values) -> bool:
    if taken.target is None or step.target is None or taken.seeking:
        return False
    if scenes.mismatch(step.scene, taken.screen, values):
        return False
    found = match.find(step.target, taken.screen, values).element
    return found is not None and found.ref == taken.target.ref
