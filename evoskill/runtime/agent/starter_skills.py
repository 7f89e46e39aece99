"""Atomic skills that a symptom sets off, on any application.

They act only where an agent's input would be lost anyway, give no hints, and are dropped for the
rest of a run once they have failed to help.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.session import Session


def is_working(screen: Screen) -> bool:
    """Whether the page says that it is busy. A row whose state is "Loading" does not count."""
    return screen.busy or any(
        wording.BUSY.search(e.name) and (e.role == "status" or e.name.endswith(("…", "...")))
        for e in screen.shown
        if not (e.is_control or e.row or e.offscreen)
    )


def _covered_control(action: Action, screen: Screen, target: Element) -> Element | None:
    """The control that an action is meant for, if something lies over it."""
    if target.is_control or action.point is None:
        return target if target.covered else None
    x, y = action.point
    beneath = (
        e
        for e in screen.controls
        if e.covered and 0 <= x - e.box.x <= e.box.width and 0 <= y - e.box.y <= e.box.height
    )
    return next(beneath, None)


class StarterSkills:
    """Applies the starter skills for the symptoms `covered` and `busy`."""

    def __init__(self, session: Session, atomic_skills: AtomicSkills) -> None:
        self._session, self._atomic_skills = session, atomic_skills
        self._ineffective: set[str] = set()

    def _for_symptom(self, symptom: str, screen: Screen) -> Iterator[BoundSkill]:
        return (b for b in self._atomic_skills.on(screen, symptom) if b.id not in self._ineffective)

    def unblock(
        self, action: Action, screen: Screen, target: Element, apply: Callable[[BoundSkill], object]
    ) -> Screen | None:
        """Dismiss what covers the action's control. Returns the new screen, or None."""
        meant = _covered_control(action, screen, target)
        if meant is None:
            return None
        for bound in self._for_symptom("covered", screen):
            step = bound.skill.steps[0]
            exits = [
                e for e in screen.controls
                if step.target and e.layer not in ("", meant.layer)
                and not (e.covered or e.disabled or e.input or e.column)
                and scenes.text_matches(step.target.name, e.name, bound.values)
            ]  # fmt: skip
            if len(exits) != 1 or step.target is None:
                continue
            # Whether the layer calls itself a dialog, and by what name, is the application's own.
            here = step.target.but(dialog=template.literal(exits[0].dialog), frame=exits[0].frame)
            steps = [step.but(target=here, tab=screen.tab), *bound.skill.steps[1:]]
            with suppress(SkillStopped):
                apply(replace(bound, skill=bound.skill.but(steps=steps)))
            after = self._session.look()
            if exits[0] in after.controls:
                self._ineffective.add(bound.id)
            return after
        return None

    def wait_until_idle(self, screen: Screen, before: Screen | None = None) -> Screen:
        """Wait, for `patience` at most, for a page that has become busy since `before`."""
        bound = next(self._for_symptom("busy", screen), None)
        if bound is None or not is_working(screen) or (before and is_working(before)):
            return screen
        session = self._session
        if session.halted:
            return screen
        deadline = monotonic() + session.settings.patience
        session.fired(bound.id)
        session.recorder.begin("skill", Action(kind="wait"), screen, skill=bound.id)
        Waiter(session).until(screen, lambda now: not is_working(now) or monotonic() > deadline)
        session.surface.settle()
        screen = session.look()
        session.recorder.end(screen)
        if is_working(screen):
            self._ineffective.add(bound.id)
        return screen
