"""A composite skill on trial, on a real task: when it may run, and what it may claim."""

from collections.abc import Iterable

from evoskill.model.risk import Risk
from evoskill.model.skill import ITEM, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.urls import path_pattern
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.session import Session


def may_run(session: Session, bound: BoundSkill, *, has_agent: bool) -> bool:
    """Whether each of its commits can be confirmed.

    With no hook, an answer comes from the review queue, for a later run. That suits one commit
    only: a run that ended at a second would leave the task half done.
    """
    commits = _count_commits(bound.skill)
    if not commits or session.hooks.approve or session.store is None:
        return True
    if commits > 1:
        return False
    task = session.redactor.text(session.task.text)
    return not has_agent or session.store.approvals.has_granted(bound.name, session.origin, task)


def confirm_unseen_change(session: Session, bound: BoundSkill, step: SkillStep) -> None:
    """Ask before a step that changes something with no request that could be held.

    An irreversible step asks by itself. Raises RunHalted unless the answer is yes.
    """
    if bound.on_trial and _changes_unseen(step) and step.risk is not Risk.IRREVERSIBLE:
        page = path_pattern(session.surface.url, bound.values)
        session.approver.require(
            session.origin, f"{step.describe()} on {page}, with a skill on trial",
            f"With a skill on trial: {step.describe(bound.values)}", step.risk, skill=bound.name,
        )  # fmt: skip


def note_unseen_change(session: Session, done: Iterable[SkillStep]) -> None:
    """After such a step, no retry is known to be safe."""
    if any(map(_changes_unseen, done)):
        session.recorder.update_run(changed_unseen=True)


def unverified_parameter(bound: BoundSkill) -> str | None:
    """Why a skill on trial that commits nothing has not shown that it used the task's values."""
    skill = bound.skill
    if not bound.on_trial or any(step.commits for step in skill.steps):
        return None
    seen = _confirmed_by(skill.postcondition)
    for step in (step for step in skill.steps if not (step.optional or step.when)):
        names = _confirmed_by(step.scene) | (step.target.parameters if step.target else set())
        seen |= {step.each if name == ITEM else name for name in names}
    unseen = [p.name for p in skill.parameters if not (p.secret or p.pinned or p.name in seen)]
    return (
        f"it is on trial, and no screen confirmed its value for {unseen[0]!r}" if unseen else None
    )


def _confirmed_by(scene: Scene) -> set[str]:
    """A query or a field only repeats what the skill has entered."""
    return set(scene.but(query={}, holds={}).parameters)


def _count_commits(skill: Skill) -> int:
    """In its longest branch. One in a loop, and an incidental write, count as several."""
    sides: dict[bool | None, int] = {None: 2 * len(skill.incidental), True: 0, False: 0}
    for step in skill.steps:
        own = 0 if step.login else len(step.writes) or int(_changes_unseen(step))
        side = step.when.negated if step.when and step.when.compare else None
        sides[side] += 2 * own if step.each else own
    return sides[None] + max(sides[True], sides[False])


def _changes_unseen(step: SkillStep) -> bool:
    return step.risk is not Risk.READ_ONLY and not (step.writes or step.login)
