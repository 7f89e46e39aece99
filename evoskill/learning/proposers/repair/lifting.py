"""Lifting a proved lesson from its task and screen to its kind of mistake."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from evoskill.learning.gate.neighbours import other_passes
from evoskill.learning.proposers.context import SandboxContext
from evoskill.learning.proposers.protocol import Batch
from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.skill import ANY_ORIGIN, Mistake, Skill, SkillStep, Trigger
from evoskill.model.target import Scene, Target
from evoskill.model.text import plain
from evoskill.model.trajectory import Cause
from evoskill.store.store import Store

LIFTING = "lifting"
"""The `proposer` of a lifted lesson."""
_CAUSES: dict[Mistake, Cause] = {
    "other record": "wrong record", "other control": "look-alike", "same control": "look-alike",
    "idle click": "look-alike", "too early": "not ready", "out of view": "off screen",
}  # fmt: skip


class LiftProposer:
    """Lifts the lessons that a study has just proved, if other tasks' runs can show them harmless.

    A lift stands in for its lesson in the replays, so it must mend the task by itself.
    """

    def propose(self, context: SandboxContext) -> Iterator[Batch]:
        admitted = (r.candidate for r, _ in context.outcomes if r.decision.outcome == "admit")
        proved = [c for c in admitted if c.skill.kind == "atomic" and c.source]
        lifts = untried_lifts(context.store, [c.skill for c in proved])
        if not lifts or not any(other_passes(context.store, context.group)):
            return
        keys = {lift.key for lift in lifts}
        kept = [c.skill for c in proved if keys.isdisjoint(s.key for s in lifts_of(c.skill))]
        assert proved[0].source
        batch = [
            replace(context.candidate(lift, proved[0].source), beside=[*kept, *lifts])
            for lift in lifts
        ]
        # One that was of no use here may yet mend another task.
        rulings = context.gate.evaluate(batch)
        if judged := [r.candidate for r in rulings if r.decision.code in ("proved", "harmed")]:
            yield judged


def untried_lifts(store: Store, lessons: Iterable[Skill]) -> list[Skill]:
    """The lifted forms of these lessons, on which the gate has not yet ruled."""
    lifts = {lift.key: lift for lesson in lessons for lift in lifts_of(lesson)}
    known = ((lift, store.skills.find_existing(lift)) for lift in lifts.values())
    return [lift for lift, stored in known if stored is None or stored.state == "candidate"]


def lifts_of(lesson: Skill) -> Iterator[Skill]:
    """The lessons for the kinds of mistake of which this one mends a case."""
    trigger, last = lesson.trigger, lesson.steps[-1]
    if trigger is None or trigger.symptom or lesson.origin == ANY_ORIGIN:
        return
    if lesson.cause == "not ready" and last.kind == "wait" and not last.until_enabled:
        yield _lifted(lesson, "too early")
    if lesson.cause == "off screen" and len(lesson.steps) == 1:
        yield _lifted(lesson, "out of view")
    if trigger.placement != "instead" or last.target is None:
        return
    if lesson.cause == "wrong record":
        yield _lifted(lesson, "other record")
    if lesson.cause not in ("look-alike", "off screen", "overlay"):
        return
    hit, right = trigger.hit, last.target
    if hit and trigger.action == "click" and plain(right.name) in map(plain, (hit.name, hit.label)):
        yield _lifted(lesson, "idle click")
    elif plain(template.forget(trigger.intent)) in plain(right.name or right.label):
        yield _lifted(lesson, "other control")
    if hit and _holds_on_any_screen(lesson, hit, right):
        anywhere = trigger.but(scene=Scene(), hit=_placeless(hit), symptom="same control")
        steps = [SkillStep(kind="scroll", target=_placeless(right))]
        yield _lifted(lesson, "same control").but(trigger=anywhere, steps=steps)


def _holds_on_any_screen(lesson: Skill, wrong: Target, right: Target) -> bool:
    """Whether it only swaps two named controls, such as every screen's header may have."""
    intent = lesson.trigger.intent if lesson.trigger else ""
    is_fixed = not (wrong.parameters or right.parameters or template.has_slots(intent))
    is_harmless = len(lesson.steps) == 1 and not lesson.writes and lesson.risk is Risk.READ_ONLY
    are_named = all((target.name or target.label) and not target.row for target in (wrong, right))
    return lesson.cause == "look-alike" and bool(intent) and is_fixed and is_harmless and are_named


def _lifted(lesson: Skill, mistake: Mistake) -> Skill:
    """What it does follows from the mistake, so its one step is never taken."""
    follows = mistake in ("too early", "out of view")
    trigger = Trigger(scene=Scene(), placement="after" if follows else "instead", symptom=mistake)
    return Skill(
        kind="atomic", origin=lesson.origin, task="", cause=_CAUSES[mistake], proposer=LIFTING,
        trigger=trigger, steps=[SkillStep(kind="wait")],
        source_run=lesson.source_run,
    )  # fmt: skip


def _placeless(target: Target) -> Target:
    """Without what belongs to one screen."""
    local: dict[str, object] = {
        "section": "", "neighbours": [], "href": "", "position": None, "rivals": [],
    }  # fmt: skip
    return target.but(**local, must=[name for name in target.must if name not in local])
