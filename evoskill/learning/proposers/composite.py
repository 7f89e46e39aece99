"""Composite skills, compiled from the runs that passed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler import generalise, hardcoded_values
from evoskill.learning.compiler.composite import Draft, compile_run, entered_twice
from evoskill.learning.compiler.deciding import DecidingDraft, drafts_for
from evoskill.learning.errors import TEACH, Refused, Unlearnable
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.proposers.context import RecordingContext, SandboxContext
from evoskill.learning.proposers.protocol import Batch
from evoskill.learning.proposers.redesign.proposer import inherit, outdated_skill
from evoskill.learning.replay.replay import draft_id
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.skill import COMPARED, Skill
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.runtime.locate import scenes

_COVERED = "A skill already covers it."


class RecordedCompositeProposer:
    """Compiles the passing runs, first those with a recording. What is in doubt is not proposed."""

    def propose(self, context: RecordingContext) -> Iterator[Batch]:
        group, replayer = context.group, context.replayer
        if context.failed:
            return
        if group.is_covered:
            raise Unlearnable(_COVERED)
        recorded = [run for run in group.passed if replayer.has_recording(run)]
        others = [run for run in group.passed if run not in recorded]
        if desktop_app(group.origin):  # it has no request that a person could confirm on trial
            replayer.recording_of(group.passed[0])
        if not recorded:
            recorded, others = others, []
        # A recording holds one outcome of a try, and so cannot vouch for a branch.
        drafts = _drafts(recorded, group.template, group.origin, others, branching=False)
        candidates = [
            Candidate(draft.skill, source, group.passed, draft)
            for draft, source in drafts
            if _doubt(draft) is None
        ]
        if not candidates and (doubt := _doubt(drafts[0][0])):
            raise doubt
        # A branch that its recordings do not bear out gives way to a skill for one side.
        proved = (
            candidate
            for candidate in candidates[:-1]
            if context.gate.evaluate([candidate], vary=False)[0].decision.outcome == "admit"
        )
        yield [next(proved, candidates[-1])]


def _drafts(
    runs: Sequence[Run], task_template: TaskTemplate, origin: str,
    supporting_runs: Sequence[Run] = (), *, branching: bool = True,
) -> list[tuple[Draft, Run]]:  # fmt: skip
    try:
        return drafts_for(runs, task_template, origin, supporting_runs, branching=branching)
    except Unlearnable as problem:
        raise Refused(problem.why, problem.remedy, again=problem.again) from None


def _doubt(draft: Draft) -> Refused | None:
    """What one recording cannot settle."""
    if draft.suspected_constant:
        return Refused(draft.suspected_constant, hardcoded_values.REMEDY)
    if draft.ambiguous_parameters:
        name = min(draft.ambiguous_parameters)
        why = entered_twice(name, draft.values)
        return Refused(why, "Run the task once with another value.")
    return None


class CompositeProposer:
    """Compiles the passing runs, live and replayed, and refines the draft by its own replays."""

    def propose(self, context: SandboxContext) -> Iterator[Batch]:
        group = context.group
        runs = [*context.passing_runs, *group.sources]
        outdated = None
        if runs and not _stopped_at_condition(context):
            outdated = outdated_skill(context, runs[0])
        if outdated:
            runs = [run for run in runs if run not in group.earlier]  # those met the old UI
        if not runs:
            raise Unlearnable(
                f"{context.search.runs} repairs were tried in the sandbox, and none made it pass.",
                TEACH + (", or pass the agent to `learn`." if context.agent is None else "."),
            )
        if group.is_covered and not group.failed:
            raise Unlearnable(_COVERED)
        short: list[Ruling] = []
        for draft, source in _drafts([*runs, *_idle(context)], context.template, group.origin):
            skill = _link_atomic_calls(context, draft.skill, source)
            skill = skill.but(pitfalls=_pitfalls(context, source))
            if migrates := outdated or context.migrated:
                skill = inherit(skill, migrates.skill, source)
            base = context.candidate(skill, source)
            base = replace(base, migrates=migrates, serves_beside=outdated)
            for interpretation in generalise.interpretations(replace(draft, skill=skill)):
                ruling = context.gate.evaluate([_refined(context, base, interpretation)])[0]
                if ruling.decision.code in ("proved", "unsettled") and not ruling.spared:
                    yield [ruling.candidate]
                    return
                short.append(ruling)
        short.sort(key=lambda ruling: ruling.decision.outcome != "admit")
        yield [ruling.candidate for ruling in short[:1]]


def _stopped_at_condition(context: SandboxContext) -> bool:
    """Whether the skill that stopped left a decision to the agent. Its UI is as it was, then."""
    if context.stopped and unevaluated_condition(context.stopped.skill):
        return True
    by_skill = ([s for s in run.steps if s.source == "skill"] for run in context.runs)
    return any(steps and steps[-1].action.name == COMPARED for steps in by_skill)


def _idle(context: SandboxContext) -> list[Run]:
    """The sandbox's runs that passed with no step, which may show a side that asks for nothing."""
    if not context.template.has_condition:
        return []
    runs = (run for task in context.tasks() for run in context.baselines.of(task).runs)
    return [run for run in runs if run.passed and not run.steps]


def _refined(context: SandboxContext, base: Candidate, draft: Draft) -> Candidate:
    """The draft with only the screen checks and the postcondition that all its tasks bear out."""

    def candidate() -> Candidate:
        grounded_in = [*context.passing_runs, *context.group.sources]
        return replace(base, skill=draft.skill, grounded_in=grounded_in, draft=draft)

    tasks, loosened = context.tasks_of(draft.skill), set[int]()
    while True:
        (ruling,) = context.gate.evaluate([candidate()], vary=False)
        _require_tasks(ruling)
        stops = (i for i, r in enumerate(ruling.replays) if r.run.skill_stop and i not in loosened)
        if (stopped := next(stops, None)) is None:
            break
        loosened.add(stopped)
        # One example cannot show which checks belong to the record; a second pass can.
        loose = generalise.without_screen_checks(draft.skill)
        run = context.replayer.replay(tasks[stopped], drafts=[loose]).run
        if not run.passed:
            break
        context.passing_runs.append(run)
        draft = _generalised(context, draft, run)
    if ruling.decision.outcome == "admit":
        for run in (replay.run for replay in ruling.replays if replay.run.passed):
            draft = _narrow_postcondition(context, draft, run)
    return candidate()


def _require_tasks(ruling: Ruling) -> None:
    if ruling.decision.code == "no_task":
        pinned = min((p.name for p in ruling.candidate.skill.parameters if p.pinned), default="")
        raise Unlearnable(
            f"No step uses its value for {pinned!r}, and the sandbox has no task with that value."
        )


def _generalised(context: SandboxContext, draft: Draft, run: Run) -> Draft:
    """What of the draft a second passing run confirms; all of it, if that run does not compile."""
    values = context.template.values(run) or {}
    if isinstance(draft, DecidingDraft):
        return _recompiled(context, draft, run)
    with suppress(Unlearnable):
        other = compile_run(run, context.template, values, context.group.origin)
        return generalise.generalise_with(draft, other)
    return draft


def _recompiled(context: SandboxContext, draft: DecidingDraft, run: Run) -> Draft:
    """A decision's draft for the same sides, with that run among the examples of its own side."""
    runs = [*(side.run for side in draft.sides), run, *context.passing_runs]
    unique, known = {run.id: run for run in runs}, {side.holds for side in draft.sides}
    with suppress(Unlearnable):
        for new, _ in drafts_for([*unique.values()], context.template, context.group.origin):
            if isinstance(new, DecidingDraft) and {side.holds for side in new.sides} == known:
                return replace(new, skill=new.skill.but(pitfalls=draft.skill.pitfalls))
    return draft


def _narrow_postcondition(context: SandboxContext, draft: Draft, passed: Run) -> Draft:
    """Keep of the postcondition what also holds after that replay, which the check judged."""
    values, goal = context.template.values(passed) or {}, draft.skill.postcondition
    fits = goal.parameters - values.keys() or not scenes.mismatch(goal, passed.final, values)
    if fits and not draft.skill.otherwise:
        return draft
    both = _generalised(context, draft, passed).skill
    skill = draft.skill.but(
        postcondition=both.postcondition,
        visible_proof=both.visible_proof,
        notices=both.notices,
        otherwise=both.otherwise,
    )
    return replace(draft, skill=skill)


def _pitfalls(context: SandboxContext, source: Run) -> list[str]:
    """The repairs, in words, except those that are untested, or were rejected.

    One that made the source run pass holds true, even if this agent ignores its hint.
    """
    rejected = {
        skill.key
        for ruling, stored in context.outcomes
        for skill in [stored.skill if stored else ruling.candidate.skill]
        if (stored is None or stored.state == "rejected")
        and not (ruling.decision.code == "no_gain" and draft_id(skill) in source.skills)
    }
    return [skill.describe() for skill in context.repairs if skill.key not in rejected]


def _link_atomic_calls(context: SandboxContext, skill: Skill, source: Run) -> Skill:
    """Each step that an atomic skill took in the source run calls that skill."""
    atomics = (*context.atomics, *context.admitted)
    by_id = {id_: stored for stored in atomics for id_ in (stored.id, draft_id(stored.skill))}
    names = {
        (last.kind, last.target.describe()): stored.name
        for stored in (by_id[step.skill] for step in source.steps if step.skill in by_id)
        if (last := stored.skill.steps[-1]).target and not stored.skill.is_lifted
    }
    steps = [
        step.but(calls=names.get((step.kind, step.target.describe()), "")) if step.target else step
        for step in skill.steps
    ]
    return skill.but(steps=steps)
