"""The gate for a skill that is meant for every application. It must win on a new one."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from evoskill.learning.candidate import Candidate
from evoskill.learning.dedupe.general_form import source_origins
from evoskill.learning.gate.decision import NO_BENEFIT, GatePolicy
from evoskill.learning.gate.gate import Gate, Ruling
from evoskill.learning.gate.sandbox_trials import SandboxExperiment
from evoskill.learning.replay.baseline import Baselines, atomics_in_service
from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.store.store import Store

_RECENT_RUNS = 40
_POLICY = GatePolicy(waits_on=NO_BENEFIT)  # what did not help here may yet help elsewhere


def try_on_other_origins(
    store: Store, replayer: SandboxReplayer, stored: StoredSkill, tell: Callable[[str], object]
) -> Ruling | None:
    """The first ruling that admits or rejects it.

    Agent runs are spent only where it would have fired in a run that has failed since the last
    `learn`, on an application that did not teach it.
    """
    settings, skill = replayer.settings, stored.skill
    taught_it = source_origins(store, settings, skill)
    failures = defaultdict[str, list[Run]](list)
    for run in store.runs.summaries(status="failed", studied=False, limit=_RECENT_RUNS):
        if run.origin not in taught_it and not run.outage:
            failures[run.origin].append(run)
    for origin, failed in failures.items():
        tasks = _tasks(store, replayer.examples, skill, origin, failed)
        if not tasks:
            continue
        tell("trying a skill from another application")
        known = [other.skill for other in atomics_in_service(store, settings, origin)]
        (ruling,) = _gate(replayer, known, tasks).evaluate([Candidate(skill, stored=stored)])
        if ruling.decision.outcome != "untested":
            return ruling
    return None


def _gate(replayer: SandboxReplayer, known: list[Skill], tasks: list[Task]) -> Gate:
    return Gate(SandboxExperiment(replayer, Baselines(replayer, known), lambda _: tasks), _POLICY)


def _tasks(
    store: Store, examples: SandboxExamples, skill: Skill, origin: str, failed: list[Run]
) -> list[Task]:
    """Failed tasks that it might mend, and then passing ones that it might break."""

    def first_few(runs: list[Run]) -> dict[str, Task]:
        tasks = {task.text: task for task in _where_it_fires(store, examples, skill, runs)}
        return dict(list(tasks.items())[: examples.settings.gate_tasks])

    if not (to_mend := first_few(failed)):
        return []
    passed = store.runs.summaries(status="success", limit=_RECENT_RUNS)
    return list((to_mend | first_few([run for run in passed if run.origin == origin])).values())


def _where_it_fires(
    store: Store, examples: SandboxExamples, skill: Skill, summaries: list[Run]
) -> Iterator[Task]:
    """The sandbox's versions of the tasks in which the skill would have fired."""
    skills = SkillSet(atomics=[BoundSkill("general", "general", skill, {}, same_task=False)])
    atomics = AtomicSkills(skills, examples.settings.encoder)
    on_sight = skill.trigger is not None and not (skill.trigger.hit or skill.trigger.intent)
    for run in (store.runs.get(summary.id) for summary in summaries if summary.agent_calls):
        fires = any(atomics.triggered(s.screen, s.action, s.target) for s in run.steps)
        fires = fires or (on_sight and any(atomics.on(run.final)))
        if fires and examples.covers(run, template := TaskTemplate.of_run(run)):
            yield from examples.tasks_for(template, [run])
