"""A skill for the first part of a task that gave no whole one, with the rest as a hint."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.composite import Draft, compile_run, with_parameters
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate import precedents
from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.gate.rules import check_rules
from evoskill.learning.proposers.context import RecordingContext
from evoskill.learning.proposers.route import describe_route
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.model import lists, template
from evoskill.model.evidence import Evidence
from evoskill.model.risk import Risk
from evoskill.model.skill import ENTRIES, IN_SERVICE, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.trajectory import Run
from evoskill.store.store import Store

_MAX_INPUTS = 30  # of a run, among which a first part is looked for
_PROPOSER = "the part that compiles"
_REPORT = "finish the task"


def partial_rulings(context: RecordingContext, run: Run, *, with_steps: bool) -> Iterator[Ruling]:
    """The partial skills of a passing run that may be admitted, the longest first.

    A first part is replayed like any composite. It is only for an agent that reads its hints: one
    that does not would start over on the wrong screen. A route takes no step, and needs no replay.
    """
    group = context.group
    if with_steps and run.read_hints and (draft := first_part(run, group)):
        candidate = Candidate(draft.skill, run, [run], draft)
        (ruling,) = context.gate.evaluate([candidate], vary=False)
        is_proved = ruling.decision.outcome == "admit"
        if is_proved and not precedents.objection(context.store.skills, ruling):
            yield ruling
    route = Candidate(route_alone(run, group), run, [run])
    decision = GateDecision("admit", "proved", "It takes no step.")
    ruling = Ruling(route, decision, Evidence(basis="recording"))
    if not (check_rules(route) or precedents.objection(context.store.skills, ruling)):
        yield ruling


def goes_further(store: Store, skill: Skill) -> bool:
    """Whether it takes more steps than each partial skill that is in service for its task."""
    return all(
        len(old.skill.steps) < len(skill.steps)
        for old in store.skills.select(states=IN_SERVICE, origins=[skill.origin], partial=True)
        if old.skill.remainder
        and (old.skill.task, old.skill.directions) == (skill.task, skill.directions)
    )


def first_part(run: Run, group: TaskGroup) -> Draft | None:
    """The longest start of the run that compiles, commits nothing, and decides nothing."""
    values = group.template.values(run) or {}
    commits = (s.index for s in run.steps if s.sent and not s.screen.is_login)
    end = 0 if group.template.has_condition else min(next(commits, len(run.steps)), _MAX_INPUTS)
    for cut in range(end, 0, -1):
        start = run.but(steps=run.steps[:cut], final=run.screen_after(cut - 1), outputs={})
        with suppress(Unlearnable):
            draft = compile_run(start, group.template, values, group.origin, branching=False)
            skill = draft.skill
            in_doubt = draft.suspected_constant or draft.ambiguous_parameters
            if (
                skill.task == group.template.text
                and not in_doubt
                and all(map(_is_safe, skill.steps))
            ):
                rest = describe_route(run.steps[cut:], values)
                return replace(draft, skill=_partial(skill, rest))
    return None


def _is_safe(step: SkillStep) -> bool:
    """Whether it changes nothing, and makes no choice that the agent may have worked out."""
    if step.login:
        return True
    target, given = step.target, any(map(template.names, step.uses()))
    acts = step.writes or step.dialogs or step.downloads or step.output
    chooses = step.kind in (*ENTRIES, "upload", "navigate") or (
        target is not None and bool(target.row or target.role in ("option", "radio"))
    )
    return step.risk is Risk.READ_ONLY and not acts and (given or not chooses)


def route_alone(run: Run, group: TaskGroup) -> Skill:
    """A skill with no steps, whose hint is the run's whole route."""
    task, values = group.template, group.template.values(run) or {}
    skill = Skill(
        kind="composite", origin=group.origin, task=task.text, directions=list(task.directions),
        parameters=list(task.parameters), steps=[SkillStep(kind="wait")], source_run=run.id,
    )  # fmt: skip
    listed = [parameter.name for parameter in task.parameters if parameter.separator]
    given = lists.without_items(values, listed)
    return _partial(with_parameters(skill, given).but(steps=[]), describe_route(run.steps, given))


def _partial(skill: Skill, rest: list[str]) -> Skill:
    """It proves nothing, and is pinned to no value: the agent uses those that its steps do not."""
    return skill.but(
        remainder=rest or [_REPORT], postcondition=Scene(), visible_proof=False, notices=None,
        parameters=[parameter.but(pinned=False) for parameter in skill.parameters],
        proposer=_PROPOSER,
    )  # fmt: skip
