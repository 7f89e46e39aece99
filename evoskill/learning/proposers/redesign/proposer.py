"""After a redesign: following an old skill through the new screens, with no agent and no model."""

import heapq
from collections.abc import Sequence
from itertools import count

from evoskill.learning.gate import grounding
from evoskill.learning.proposers.redesign.agent import Choice, MigrationAgent, Notes
from evoskill.learning.proposers.repair.search import RepairSearch
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import overlap
from evoskill.model.trajectory import Run
from evoskill.providers.text_encoder import TextEncoder

_SAME_UI = 0.9
_EXAMPLES = 2  # a second run shows which checks belong to the record
_SPOILED = 0.1
_HOPELESS = 1.0  # a way that was this far behind the one taken is not worth a run


def is_redesign(old: Skill, then: Run | None, now: Run) -> bool:
    """Whether `now` met another UI than `then`, the run that the old skill was made from."""

    def controls(run: Run) -> set[str]:
        return {control for step in run.steps for control in step.screen.shape}

    changed = then is not None and overlap(controls(then), controls(now)) < _SAME_UI
    return changed or bool(grounding.ungrounded_target(old, [now]))


def template_of(old: Skill, runs: Sequence[Run]) -> TaskTemplate | None:
    """A run that stopped at once shows few of its values, and the old skill knows them all."""
    parameters = tuple(parameter.but(pinned=False) for parameter in old.parameters)
    kind = TaskTemplate(old.task, tuple(old.directions), parameters)
    return kind if all(kind.values(run) is not None for run in runs) else None


def migrate(
    old: Skill, tasks: Sequence[Task], search: RepairSearch, encoder: TextEncoder
) -> list[Run]:
    """Passing runs of the old skill's steps, each without a wrong turn."""
    notes = Notes()
    runs = (_passing(old, task, search, encoder, notes) for task in tasks[:_EXAMPLES])
    return [run for run in runs if run]


def _passing(
    old: Skill, task: Task, search: RepairSearch, encoder: TextEncoder, notes: Notes
) -> Run | None:
    """After a failure, the choice that was closest is the first to be made otherwise."""
    order, nothing = count(), frozenset[Choice]()
    queue, seen = [(0.0, 0, nothing)], {nothing}
    while queue and not search.spent:
        loss, _, barred = heapq.heappop(queue)
        follower = MigrationAgent(old, encoder, notes, barred)
        run = search.attempt(task, follower, ())
        if run.passed:
            notes.proven = {choice for choice, _ in follower.taken}
            if not follower.strayed:
                return run
        if run.passed or follower.spoiled:  # again, now that the duds are known
            heapq.heappush(queue, (loss + _SPOILED * follower.spoiled, -next(order), barred))
        for choice, lead in follower.taken:
            if lead is not None and lead < _HOPELESS and (more := barred | {choice}) not in seen:
                seen.add(more)
                heapq.heappush(queue, (loss + lead + 0.01, -next(order), more))
    return None
