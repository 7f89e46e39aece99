"""The other tasks that an atomic skill could break."""

from collections.abc import Iterator, Sequence

from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.replay.replay import draft_id
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.agent.lifted_lessons import would_fire
from evoskill.store.store import Store

_MAX_TASKS = 2
_RECENT_RUNS = 40


def other_passes(store: Store, group: TaskGroup) -> Iterator[Run]:
    """The summaries of recent runs in which an agent did another task of the application."""
    for summary in store.runs.summaries(status="success", limit=_RECENT_RUNS):
        if summary.origin == group.origin and not group.matches(summary) and summary.agent_calls:
            yield summary


def neighbouring_tasks(
    store: Store, examples: SandboxExamples, group: TaskGroup, skills: Sequence[Skill]
) -> list[Task]:
    """Tasks outside the group that have passed, in which one of the skills would have fired."""
    found: dict[str, Task] = {}
    for summary in other_passes(store, group):
        run = store.runs.get(summary.id)
        atomics = atomics_in(run, skills, examples.settings.encoder)
        triggers = any(atomics.triggered(s.screen, s.action, s.target) for s in run.steps)
        if triggers or any(would_fire(skill, run) for skill in skills if skill.is_lifted):
            template = TaskTemplate.of_run(run)
            for task in examples.tasks_for(template, [run])[:1]:
                found.setdefault(template.text, task)
    return list(found.values())[:_MAX_TASKS]


def atomics_in(run: Run, skills: Sequence[Skill], encoder: str) -> AtomicSkills:
    """The skills as that run would have had them."""
    at_hand = SkillSet()
    for skill in skills:
        at_hand.add(BoundSkill.to(run.task.to_task(), skill, draft_id(skill)))
    return AtomicSkills(at_hand, encoder)
