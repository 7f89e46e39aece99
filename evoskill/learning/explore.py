"""Practice in the sandbox, to find out for certain what a doubtful failure was due to."""

from collections.abc import Callable
from dataclasses import dataclass

from evoskill.learning.blame import diagnose
from evoskill.learning.blame.symptoms import Symptom
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate.admission import Admission
from evoskill.learning.proposers.repair.proposer import Repairing
from evoskill.learning.replay.baseline import Baselines, in_service, is_unreachable
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.replay.sandbox import SandboxReplayer, live_origins
from evoskill.learning.report import LearnReport, Progress
from evoskill.learning.sandbox import Sandbox
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.skill import Skill
from evoskill.model.text import shorten
from evoskill.model.trajectory import Diagnosis, Run
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.hooks import Agent
from evoskill.settings import Settings
from evoskill.store.store import Store
from evoskill.surfaces.browser.host import Host


@dataclass(frozen=True)
class Exploration:
    run: Run
    diagnosis: Diagnosis
    note: str


def is_doubtful(run: Run) -> bool:
    settled = run.diagnosis and run.diagnosis.high_confidence
    return run.status == "failed" and bool(run.agent_calls) and not (settled or run.outage)


def explore(
    store: Store, settings: Settings, host: Host, *, sandbox: Sandbox, agent: Agent | None,
    limit: int, progress: Progress,
) -> tuple[list[Exploration], LearnReport]:  # fmt: skip
    """The newest `limit` doubtful failures are diagnosed anew. No skill is admitted."""
    report, history = LearnReport(), store.runs.summaries()
    practice = SandboxReplayer(
        sandbox, ConfinedRunner(host, settings, report, agent), *live_origins(history)
    )
    admission, tell = Admission(store, report, None), host.on_caller(progress)
    doubtful = [run for run in history if is_doubtful(run)][:limit]
    findings: list[Exploration] = []
    for summary in doubtful:
        run = store.runs.get(summary.id)

        def say(doing: str, run: Run = run) -> None:
            tell(len(findings), len(doubtful), f"{shorten(run.task.text)}: {doing}")

        try:
            twin, proven, note = _practise(run, practice, admission, say)
        except Unlearnable as problem:
            findings.append(
                Exploration(run, run.diagnosis or diagnose.diagnose(run, None), problem.why)
            )
            continue
        store.runs.save(twin)
        diagnosis = diagnose.diagnose(run, twin, proven)
        store.runs.amend(run.id, diagnosis=diagnosis, studied=False)
        for earlier in history:  # a repair exists after all, so `learn` should search again
            if earlier.searched and TaskTemplate.of_run(run).values(earlier) is not None:
                store.runs.amend(earlier.id, searched="")
        findings.append(Exploration(run, diagnosis, note))
    tell(len(doubtful), len(doubtful), "done")
    return findings, report


def _practise(
    run: Run, practice: SandboxReplayer, admission: Admission, tell: Callable[[str], object]
) -> tuple[Run, Symptom | None, str]:
    """A passing run of the same task, and the step whose repair made it pass."""
    topic = TaskGroup(TaskTemplate.of_run(run), run.origin, [run])
    tasks = practice.examples(topic.kind, [run]) if practice.hosts(run, topic.kind) else []
    if not tasks:
        raise Unlearnable("The sandbox has no task like it that can be judged.")
    known = in_service(admission.store, practice.arena.settings, run.origin)
    controls = Baselines(practice, [stored.skill for stored in known], tell)
    control = controls.of(tasks[0])
    if controls.passing:
        return controls.passing[0], None, "The agent did the task in the sandbox."
    if is_unreachable(control.runs[0]):
        raise Unlearnable(f"The sandbox did not answer: {control.runs[0].reason}")
    repairing = Repairing(topic, practice, admission, controls, tell)
    repairing.repair(control)
    if not controls.passing:
        raise Unlearnable(f"{repairing.search.runs} repairs were tried, and none made it pass.")
    proven = _first_repaired(run, repairing.skills, practice.arena.settings)
    return controls.passing[0], proven, "A repair made it pass; `evoskill learn` will gate it."


def _first_repaired(run: Run, skills: tuple[Skill, ...], settings: Settings) -> Symptom | None:
    repertoire = SkillSet()
    for skill in skills:
        repertoire.add(BoundSkill.to(run.task.to_task(), skill, skill.key))
    lessons = AtomicSkills(repertoire, settings.encoder)
    for step in diagnose.agent_steps(run):
        for bound in lessons.triggered(step.screen, step.action, step.target):
            detail = f"the task passes with this repair: {bound.skill.describe(bound.values)}"
            return Symptom(step.index, 1, bound.skill.cause or "unknown", detail)
    return None
