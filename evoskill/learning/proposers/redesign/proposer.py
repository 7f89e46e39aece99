"""After a redesign: taking an old skill through the new screens, with no agent and no model."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import count

from evoskill.errors import NotFoundError
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.grounding import ungrounded_target
from evoskill.learning.gate.migration_checks import fixed_checks, has_check
from evoskill.learning.proposers.context import SandboxContext
from evoskill.learning.proposers.protocol import Batch
from evoskill.learning.proposers.redesign.agent import Choice, MigrationAgent, MigrationNotes
from evoskill.learning.proposers.repair.search import RepairSearch
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.risk import highest
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.text import overlap
from evoskill.model.trajectory import Run
from evoskill.providers.text_encoder import TextEncoder, load_encoder
from evoskill.runtime.locate import scenes

_SAME_UI = 0.9  # the share of controls that two runs on one UI have in common
_EXAMPLES = 2  # a second run shows which checks belong to the record
# The loss by which the search orders its tries.
_SPOILED = 0.1  # for a run that went into a dead end
_EXCLUSION = 0.01  # for each choice that is ruled out
_HOPELESS = 1.0  # an option that was this far behind the one taken is not worth a run


class RedesignProposer:
    """Makes passing runs out of a skill that stopped. `CompositeProposer` compiles them."""

    def propose(self, context: SandboxContext) -> Iterable[Batch]:
        old = context.stopped
        if old and not (context.passing_runs or any(run.passed for run in context.runs)):
            context.tell(f"finding the targets of {old.name} again")
            encoder, notes = load_encoder(context.settings.encoder), MigrationNotes()
            for task in context.tasks()[:_EXAMPLES]:
                if run := _passing(old.skill, task, context.search, encoder, notes):
                    context.passing_runs.append(run)
                    context.migrated = old
        return ()


def outdated_skill(context: SandboxContext, now: Run) -> StoredSkill | None:
    """The skill that stopped, if `now` met another UI than the run that it was made from."""

    def controls(run: Run) -> set[str]:
        return {control for step in run.steps for control in step.screen.shape}

    if (old := context.stopped) is None:
        return None
    try:
        then = context.store.runs.get(old.skill.source_run)
        changed = overlap(controls(then), controls(now)) < _SAME_UI
    except NotFoundError:
        changed = False
    return old if changed or ungrounded_target(Candidate(old.skill, grounded_in=[now])) else None


def inherit(skill: Skill, old: Skill, source: Run) -> Skill:
    """A draft from `source`, with what no run shows: the risk, and checks that a person added."""
    readings = {step.output: step for step in old.steps if step.output}
    steps = [
        step.but(pattern=was.pattern, choices=was.choices)
        if (was := readings.get(step.output))
        else step
        for step in skill.steps
    ]
    last = max((i for i, step in enumerate(steps) if step.writes), default=-1)
    scene = steps[last].scene
    screen = next((step.screen for step in reversed(source.steps) if step.sent), None)
    for check in fixed_checks(old):
        if screen and not has_check(scene, check) and not scenes.mismatch(check, screen, {}):
            scene = scene.but(
                shows=scene.shows + check.shows,
                says=scene.says + check.says,
                holds=scene.holds | check.holds,
            )
    steps[last] = steps[last].but(scene=scene, risk=highest([steps[last].risk, old.risk]))
    same_names = {p.name for p in skill.parameters} == {p.name for p in old.parameters}
    wordings = [text for text in (old.task, *old.wordings) if text != skill.task]
    return skill.but(steps=steps, wordings=wordings if same_names else [])


def template_of(old: Skill, runs: Sequence[Run]) -> TaskTemplate | None:
    """The old skill's template, if the runs fit it. A run that stopped shows few of its values."""
    parameters = tuple(parameter.but(pinned=False) for parameter in old.parameters)
    found = TaskTemplate(old.task, tuple(old.directions), parameters)
    return found if all(found.values(run) is not None for run in runs) else None


def _passing(
    old: Skill, task: Task, search: RepairSearch, encoder: TextEncoder, notes: MigrationNotes
) -> Run | None:
    """A run with no wrong turn. After a failure, the closest choice is the first to change."""
    order, nothing = count(), frozenset[Choice]()
    queue, seen = [(0.0, 0, nothing)], {nothing}
    while queue and not search.spent:
        loss, _, excluded = heapq.heappop(queue)
        agent = MigrationAgent(old, encoder, notes, excluded)
        run = search.attempt(task, agent, ())
        if run.passed:
            notes.proven = {choice for choice, _ in agent.choices}
            if not agent.met_dead_end:
                return run
        if run.passed or agent.could_not_undo:  # again, now that the dead ends are known
            heapq.heappush(queue, (loss + _SPOILED * agent.could_not_undo, -next(order), excluded))
        for choice, lead in agent.choices:
            if lead is not None and lead < _HOPELESS and (more := excluded | {choice}) not in seen:
                seen.add(more)
                heapq.heappush(queue, (loss + lead + _EXCLUSION, -next(order), more))
    return None
