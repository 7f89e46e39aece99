"""Atomic skills that recur, made general and tried on another application."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from evoskill.learning.gate import trials
from evoskill.learning.gate.admission import Admission
from evoskill.learning.replay.baseline import in_service
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import template, wording
from evoskill.model.risk import Risk
from evoskill.model.skill import ANY_ORIGIN, Skill, SkillStep, StoredSkill
from evoskill.model.target import Scene, Target
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.settings import Settings
from evoskill.store.skills.repository import IN_SERVICE
from evoskill.store.store import Store

_RECURS = 2
_RECENT = 40
_DECIDING = (
    wording.IRREVERSIBLE, wording.COSTLY, wording.CONSENT, wording.AFFIRM, wording.LOG_OUT,
)  # fmt: skip


def transfer(
    admission: Admission,
    practice: SandboxReplayer | None,
    tell: Callable[[str], object] = lambda _: None,
) -> None:
    """Nominate what recurs, and put the candidates through the gate where they can be.

    Agent runs are spent only on a candidate that would have fired in a run that has failed since
    the last `learn`, on an application that did not teach it.
    """
    store = admission.store
    taught = _by_general_form(store)
    for general, alike in taught.values():
        if len(alike) >= _RECURS and store.skills.home_of(general) is None:
            names = ", ".join(stored.name for stored in alike[:3])
            reason = f"{names} are alike; it waits for a trial on another application"
            store.skills.add(general, None, "candidate", reason=reason)
    if practice is None or practice.arena.agent is None:
        return
    for candidate in store.skills.waiting():
        if candidate.state == "candidate" and candidate.skill.origin == ANY_ORIGIN:
            home = source_origins(store, practice.arena.settings, candidate.skill)
            _validate(admission, practice, candidate.skill, home, tell)


def source_origins(store: Store, settings: Settings, general: Skill) -> set[str]:
    """The origins that taught a general skill, none of which can vouch for it."""
    _, alike = _by_general_form(store).get(general.key, (general, []))
    return {origin for stored in alike for origin in settings.origins_like(stored.skill.origin)}


def _by_general_form(store: Store) -> dict[str, tuple[Skill, list[StoredSkill]]]:
    found: dict[str, tuple[Skill, list[StoredSkill]]] = {}
    for stored in store.skills.select(states=IN_SERVICE, kind="atomic"):
        if general := general_form(stored.skill):
            found.setdefault(general.key, (general, []))[1].append(stored)
    return found


def general_form(skill: Skill) -> Skill | None:
    """Only its controls' wording is kept. None for a skill that enters or decides anything."""
    trigger = skill.trigger
    if trigger is None or trigger.symptom or skill.origin == ANY_ORIGIN:
        return None
    if skill.writes or skill.risk is not Risk.READ_ONLY or not all(map(_is_harmless, skill.steps)):
        return None
    if trigger.hit and not _is_nameable(trigger.hit):
        return None
    needs_intent = trigger.placement == "instead" or not trigger.hit
    if (needs_intent and template.has_slots(trigger.intent)) or any(
        map(template.names, trigger.scene.says)
    ):
        return None
    # With no address or heading left, these words keep its hint off the screens of no concern.
    targets = (trigger.hit, skill.steps[0].target)
    says = list(dict.fromkeys([*trigger.scene.says, *(t.name for t in targets if t)]))
    if not says:
        return None
    return Skill(
        kind="atomic", origin=ANY_ORIGIN, task="", cause=skill.cause, proposer="recurrence",
        source_run=skill.source_run,
        trigger=trigger.but(
            scene=Scene(says=says), hit=trigger.hit and _by_name(trigger.hit),
            intent=trigger.intent if needs_intent else "",
        ),
        steps=[
            SkillStep(kind=s.kind, target=s.target and _by_name(s.target), optional=s.optional)
            for s in skill.steps
        ],
    )  # fmt: skip


def _is_harmless(step: SkillStep) -> bool:
    if step.kind == "wait":
        return not step.when
    plain = SkillStep(kind=step.kind)
    special = ("button", "count", "modifiers", "dialogs", "downloads", "when", "each", "calls")
    return (
        step.kind in ("click", "hover")
        and all(getattr(step, name) == getattr(plain, name) for name in special)
        and step.target is not None
        and _is_nameable(step.target)
        and not any(pattern.search(step.target.name) for pattern in _DECIDING)
    )


def _is_nameable(target: Target) -> bool:
    """Its name alone told it from the rest of its screen."""
    return bool(target.name) and not (target.row or target.must or template.has_slots(target.name))


def _by_name(target: Target) -> Target:
    return Target(role=target.role, name=target.name, dialog=target.dialog and template.ANYTHING)


def _validate(
    admission: Admission, practice: SandboxReplayer, skill: Skill, home: set[str],
    tell: Callable[[str], object],
) -> None:  # fmt: skip
    store, settings, agent = admission.store, practice.arena.settings, practice.arena.agent
    assert agent is not None
    failures = store.runs.summaries(status="failed", studied=False, limit=_RECENT)
    abroad = defaultdict[str, list[Run]](list)
    for summary in failures:
        if summary.origin not in home and not summary.outage:
            abroad[summary.origin].append(summary)
    for origin, failed in abroad.items():
        tasks = dict(_met(store, practice, skill, failed))
        if not tasks:
            continue
        tell("trying a skill from another application")
        passed = store.runs.summaries(status="success", limit=_RECENT)
        others = dict(_met(store, practice, skill, [r for r in passed if r.origin == origin]))
        chosen = {t.text: t for g in (tasks, others) for t in [*g.values()][: settings.gate_tasks]}
        known = [stored.skill for stored in in_service(store, settings, origin)]
        controls = [_control(practice, task, known) for task in chosen.values()]
        (ruling,) = trials.judge_atomics(practice, [skill], known, agent, controls)
        harmed = any(
            t.fired and t.passed_without and not t.passed_with for t in ruling.evidence.trials
        )
        # One that merely did not help here may yet help elsewhere, and stays a candidate.
        if harmed or not ruling.rejection:
            admission.enter(skill, ruling, ruling.runs[-1], practice.arena.screenshot)
            return


def _met(
    store: Store, practice: SandboxReplayer, skill: Skill, summaries: list[Run]
) -> Iterator[tuple[str, Task]]:
    """The sandbox's versions of the tasks in which the skill would have fired."""
    repertoire = SkillSet(atomics=[BoundSkill("general", "general", skill, {}, same_task=False)])
    lessons = AtomicSkills(repertoire, practice.arena.settings.encoder)
    on_sight = skill.trigger is not None and not (skill.trigger.hit or skill.trigger.intent)
    for run in (store.runs.get(summary.id) for summary in summaries if summary.agent_calls):
        fires = any(lessons.triggered(s.screen, s.action, s.target) for s in run.steps)
        kind = TaskTemplate.of_run(run)
        if (fires or (on_sight and any(lessons.on(run.final)))) and practice.hosts(run, kind):
            yield from ((task.text, task) for task in practice.examples(kind, [run]))


def _control(practice: SandboxReplayer, task: Task, known: list[Skill]) -> trials.Baseline:
    runs = [practice.replay(task, practice.arena.agent, known)]
    while runs[0].usage.input_tokens and len(runs) < practice.arena.settings.gate_repeats:
        runs.append(practice.replay(task, practice.arena.agent, known))
    return trials.Baseline(task, runs, feasible=False)
