"""The gate for a skill that no run has just taught: an edit, an import or a merge."""

from collections.abc import Sequence
from contextlib import suppress

from evoskill.errors import NotFoundError
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.decision import GateDecision, GatePolicy
from evoskill.learning.gate.gate import Gate, Ruling
from evoskill.learning.gate.sandbox_trials import SandboxExperiment
from evoskill.learning.replay.baseline import Baselines, atomics_in_service
from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import template
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.store.store import Store

_RECENT_RUNS = 200


class _NoTask(Exception):
    """This sandbox has no means of trying the skill."""


def revalidate(
    store: Store, replayer: SandboxReplayer, candidate: Candidate, *, replacing: str
) -> Ruling:
    """Try it on a task for each of its wordings. `replacing` is the id of the skill it would be."""
    skill = candidate.skill

    def tasks(_: Sequence[Candidate]) -> list[Task]:
        if skill.kind == "atomic" and replayer.agent is None:
            raise _NoTask("Whether an atomic skill helps cannot be shown without the agent.")
        return _tasks(store, replayer.examples, skill, candidate.source)

    if skill.kind == "composite":
        baselines = Baselines(replayer, idle=True)
    else:
        # A copy that it absorbs will retire too, and would hide its gain until then.
        absorbed = store.skills.merges(replacing).values()
        others = atomics_in_service(store, replayer.settings, skill.origin)
        known = [s.skill for s in others if s.id != replacing and s.skill.key not in absorbed]
        baselines = Baselines(replayer, known)
    # A skill for no task in particular may yet meet its screen in another sandbox.
    policy = GatePolicy() if skill.task else GatePolicy(waits_on=["never_fired"])
    experiment = SandboxExperiment(replayer, baselines, tasks, every_task=True)
    try:
        return Gate(experiment, policy).evaluate([candidate])[0]
    except _NoTask as why:
        decision = GateDecision("untested", "no_task", str(why))
        return Ruling(candidate, decision, Evidence(basis="sandbox"))


def _tasks(store: Store, examples: SandboxExamples, skill: Skill, also: Run | None) -> list[Task]:
    if not skill.task:
        return list(examples.own)[: examples.settings.gate_tasks]
    origins = examples.settings.origins_like(skill.origin)
    recent = store.runs.summaries(status="success", limit=_RECENT_RUNS)
    runs = [*filter(None, [also]), *(run for run in recent if run.origin in origins)]
    with suppress(NotFoundError):
        runs.append(store.runs.get(skill.source_run))
    tasks: list[Task] = []
    for wording in (skill.task, *skill.wordings):
        wanted = TaskTemplate(wording, tuple(skill.directions), tuple(skill.parameters))
        live = [r for r in runs if wanted.values(r) is not None and examples.covers(r, wanted)]
        # A live task may need a record that the sandbox lacks, so the sandbox's own come first.
        found = examples.tasks_for(wanted, []) or examples.tasks_for(wanted, live)
        if not found:
            like = quote(template.show(wording))
            raise _NoTask(f"The sandbox has no task like {like} that can be judged.")
        tasks += found
    return tasks
