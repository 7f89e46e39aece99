"""Practice in the sandbox, to find out for certain what a doubtful failure was due to."""

from collections.abc import Sequence
from dataclasses import dataclass

from evoskill.learning.blame import diagnose
from evoskill.learning.blame.symptoms import Symptom
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate.neighbours import atomics_in
from evoskill.learning.proposers.context import SandboxContext
from evoskill.learning.proposers.repair.proposer import Repairer
from evoskill.learning.replay.examples import SandboxExamples, live_origins
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.report import LearnReport, Progress
from evoskill.learning.sandbox import Sandbox
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.skill import Skill
from evoskill.model.text import shorten
from evoskill.model.trajectory import Diagnosis, Run
from evoskill.runtime.hooks import Agent
from evoskill.settings import Settings
from evoskill.store.maintenance.pruning import sparing_runs
from evoskill.store.store import Store
from evoskill.surfaces.browser.host import Host


@dataclass(frozen=True)
class Exploration:
    """A failed run, with its diagnosis after practice."""

    run: Run
    diagnosis: Diagnosis
    note: str


def is_doubtful(run: Run) -> bool:
    settled = run.diagnosis and run.diagnosis.high_confidence
    return run.status == "failed" and bool(run.agent_calls) and not (settled or run.outage)


@sparing_runs
def explore(
    store: Store, settings: Settings, host: Host, *, sandbox: Sandbox, agent: Agent | None,
    limit: int, progress: Progress,
) -> tuple[list[Exploration], LearnReport]:  # fmt: skip
    """The newest `limit` doubtful failures are diagnosed anew. No skill is admitted."""
    report, history = LearnReport(), store.runs.summaries()
    store.skills.require_unfrozen()
    examples = SandboxExamples(sandbox, settings, *live_origins(history))
    runner, tell = ConfinedRunner(host, settings, report, agent), host.on_caller(progress)
    doubtful = [run for run in history if is_doubtful(run)][:limit]
    explored: list[Exploration] = []
    for summary in doubtful:
        run = store.runs.get(summary.id)

        def say(doing: str, run: Run = run) -> None:
            tell(len(explored), len(doubtful), f"{shorten(run.task.text)}: {doing}")

        group = TaskGroup(TaskTemplate.of_run(run), run.origin, [run])
        try:
            twin, proven, note = _practise(SandboxContext(group, store, examples, runner, say))
        except Unlearnable as problem:
            explored.append(
                Exploration(run, run.diagnosis or diagnose.diagnose(run, None), problem.why)
            )
            continue
        store.runs.save(twin)
        diagnosis = diagnose.diagnose(run, twin, proven)
        store.runs.amend(run.id, diagnosis=diagnosis, studied=False)
        for earlier in history:  # a repair exists after all, so `learn` should search again
            if earlier.searched and TaskTemplate.of_run(run).values(earlier) is not None:
                store.runs.amend(earlier.id, searched="")
        explored.append(Exploration(run, diagnosis, note))
    tell(len(doubtful), len(doubtful), "done")
    return explored, report


def _practise(context: SandboxContext) -> tuple[Run, Symptom | None, str]:
    """A passing run of the same task, and the step whose repair made it pass."""
    (run,) = context.runs
    tasks = context.tasks() if context.replayer.examples.covers(run, context.template) else []
    if not tasks:
        raise Unlearnable("The sandbox has no task like it that can be judged.")
    baseline = context.baselines.of(tasks[0])
    if context.passing_runs:
        return context.passing_runs[0], None, "The agent did the task in the sandbox."
    if baseline.runs[0].environment_failed:
        raise Unlearnable(f"The sandbox did not answer: {baseline.runs[0].reason}")
    Repairer(context).repair(baseline)
    if not context.passing_runs:
        raise Unlearnable(f"{context.search.runs} repairs were tried, and none made it pass.")
    proven = _first_repaired(run, context.repairs, context.settings)
    return context.passing_runs[0], proven, "A repair made it pass; `evoskill learn` will gate it."


def _first_repaired(run: Run, skills: Sequence[Skill], settings: Settings) -> Symptom | None:
    atomics = atomics_in(run, skills, settings.encoder)
    for step in diagnose.agent_steps(run):
        for bound in atomics.triggered(step.screen, step.action, step.target):
            detail = f"the task passes with this repair: {bound.skill.describe(bound.values)}"
            return Symptom(step.index, 1, bound.skill.cause or "unknown", detail)
    return None
