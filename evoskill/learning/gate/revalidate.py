"""The gate for a skill that no run has just taught: an edit, an import or a merge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from evoskill.errors import NotFoundError
from evoskill.learning.gate import grounding, lint
from evoskill.learning.gate.trials import Baseline, Ruling, judge_atomics, judge_composite, vary
from evoskill.learning.replay.baseline import Baselines, in_service, is_unreachable
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import template
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.store.store import Store

_RECENT = 200


class Untestable(Exception):
    """This sandbox cannot show whether the skill works, so there is no verdict."""


def revalidate(
    store: Store,
    practice: SandboxReplayer,
    skill: Skill,
    *,
    replacing: str = "",
    also: Sequence[Run] = (),
) -> Ruling:
    """Each wording must have a task. `replacing` is the id of the skill that it would become."""
    if objection := lint.objection(skill) or grounding.prompt_injection(skill):
        return Ruling(Evidence(basis="sandbox"), objection)
    tasks = _tasks(store, practice, skill, also)
    if skill.kind == "composite":
        # With nothing acting, a run shows whether the check passes by itself.
        controls = [Baseline(task, [practice.replay(task, None)], feasible=True) for task in tasks]
        _require_answers([control.runs[0] for control in controls])
        ruling = judge_composite(practice, skill, controls)
        if not ruling.rejection:
            ruling = vary(practice, skill, controls, ruling)
        trials = [trial.but(passed_without=None) for trial in ruling.evidence.trials]
        ruling = replace(ruling, evidence=ruling.evidence.but(trials=trials))
    else:
        ruling = _judge_atomic(store, practice, skill, replacing, tasks)
    _require_answers(ruling.runs)
    return ruling


def _tasks(
    store: Store, practice: SandboxReplayer, skill: Skill, also: Sequence[Run]
) -> list[Task]:
    if not skill.task:
        return list(practice.tasks)[: practice.arena.settings.gate_tasks]
    origins = practice.arena.settings.origins_like(skill.origin)
    recent = store.runs.summaries(status="success", limit=_RECENT)
    runs = [*also, *(run for run in recent if run.origin in origins)]
    with suppress(NotFoundError):
        runs.append(store.runs.get(skill.source_run))
    tasks: list[Task] = []
    for wording in (skill.task, *skill.wordings):
        kind = TaskTemplate(wording, tuple(skill.directions), tuple(skill.parameters))
        known = [run for run in runs if kind.values(run) is not None and practice.hosts(run, kind)]
        # A live task may need a record that the sandbox lacks, so the sandbox's own come first.
        found = practice.examples(kind, []) or practice.examples(kind, known)
        if not found:
            raise Untestable(
                f"the sandbox has no task like {quote(template.show(wording))} that can be judged"
            )
        tasks += found
    return tasks


def _judge_atomic(
    store: Store, practice: SandboxReplayer, skill: Skill, replacing: str, tasks: list[Task]
) -> Ruling:
    agent, settings = practice.arena.agent, practice.arena.settings
    if agent is None:
        raise Untestable("whether an atomic skill helps an agent cannot be shown without the agent")
    others = in_service(store, settings, skill.origin)
    # A copy that it absorbs will retire too, and would hide its gain until then.
    absorbed = store.skills.merges(replacing).values() if replacing else ()
    known = [s.skill for s in others if s.id != replacing and s.skill.key not in absorbed]
    without = Baselines(practice, known, lambda doing: None)
    controls = [without.of(task) for task in tasks]
    _require_answers([run for control in controls for run in control.runs])
    (ruling,) = judge_atomics(practice, [skill], without.known, agent, controls)
    if not skill.task and not any(trial.fired for trial in ruling.evidence.trials):
        raise Untestable("none of the sandbox's tasks set it off")
    return ruling


def _require_answers(runs: Sequence[Run]) -> None:
    """An outage counts against no skill."""
    for run in runs:
        if is_unreachable(run):
            raise Untestable(f"the sandbox did not answer ({run.outage or run.reason})")
