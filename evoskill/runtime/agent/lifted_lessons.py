"""Applying the lessons for kinds of mistake, which hold in any task of their application.

They only steer: they page, scroll, wait, leave a search box, close a message, and aim the agent's
own action anew. That action then meets the guards as any other does.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import dist

from evoskill.language import wording
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Mistake, Skill, SkillStep
from evoskill.model.target import Target
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.agent import mistakes
from evoskill.runtime.agent.mistakes import Attempt
from evoskill.runtime.agent.next_step import unseen_control
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate.seeking import ListSearch, Seeker
from evoskill.runtime.locate.waiting import Waiter, is_busy
from evoskill.runtime.session import Session
from evoskill.runtime.writes.allowance import Allowance
from evoskill.surfaces.protocol import UnreachableError

_ANSWER = 1.5  # seconds of an idle screen after which no answer will come
_AT_REST = 0.35  # and after which an answer is complete


def would_fire(lesson: Skill, run: Run) -> bool:
    """Whether the lesson would have acted in that run."""
    task, symptom = run.task.to_task(), lesson.trigger and lesson.trigger.symptom
    for step in (step for step in run.steps if step.source == "agent"):
        earlier, after = run.steps[: step.index], run.screen_after(step.index)
        attempt = Attempt(task, earlier, step.screen, step.action, step.target)
        if (
            (symptom == "other record" and mistakes.is_other_record(attempt))
            or (symptom == "too early" and mistakes.is_unanswered(step, after))
            or (symptom == "too early" and mistakes.leaves_search(attempt))
            or (symptom == "out of view" and unseen_control(task, [*earlier, step], after))
            or mistakes.meant_control(attempt, lesson)
        ):
            return True
    return False


class LiftedLessons:
    """Applies them around each of an agent's actions. `applied` gets a line for each that acts."""

    def __init__(self, session: Session, lessons: Sequence[BoundSkill]) -> None:
        self._session, self._lessons = session, lessons

    def _for(self, *symptoms: Mistake) -> Iterator[BoundSkill]:
        for symptom in symptoms:
            yield from (
                b for b in self._lessons if b.skill.trigger and b.skill.trigger.symptom == symptom
            )

    def _note(self, bound: BoundSkill, applied: list[str]) -> None:
        recorder = self._session.recorder
        self._session.fired(bound.id)
        recorder.update_run(steered_by=sorted({*recorder.run.steered_by, bound.id}))
        applied.append(f"Skill {bound.name}: {bound.skill.describe()}")

    def aim(
        self, screen: Screen, action: Action, hit: Element | None, applied: list[str]
    ) -> tuple[Screen, Element | None]:
        """The screen, and the control that the action should land on in place of `hit`, if any.

        Raises SkillStopped if the action is for a record that the list does not have once.
        """
        session = self._session
        attempt = Attempt(session.task, session.recorder.steps, screen, action, hit)
        for bound in self._for("too early"):
            if hit and mistakes.leaves_search(attempt):
                self._note(bound, applied)
                after = self._leave_search(bound, screen)
                if not (same := mistakes.redrawn(hit, screen, after)):
                    return after, None
                after, meant = self._correct(replace(attempt, screen=after, hit=same), applied)
                return after, meant or same
        return self._correct(attempt, applied)

    def _leave_search(self, bound: BoundSkill, screen: Screen) -> Screen:
        tab, waiter = Action(kind="press", key="Tab"), Waiter(self._session)
        screen = self._session.perform("skill", tab, screen, screen.focus, skill=bound.id)
        while later := waiter.wait(screen, _AT_REST):
            screen = later
        return screen

    def _correct(self, attempt: Attempt, applied: list[str]) -> tuple[Screen, Element | None]:
        screen = attempt.screen
        for bound in self._for("other record"):
            if mistakes.is_other_record(attempt):
                self._note(bound, applied)
                return self._in_record(bound, attempt)
        for bound in self._for("same control", "other control", "idle click"):
            if control := mistakes.meant_control(attempt, bound.skill):
                screen, reached = self._reach(bound, screen, control)
                if reached:
                    self._note(bound, applied)
                    return screen, reached
        return screen, None

    def _in_record(self, bound: BoundSkill, attempt: Attempt) -> tuple[Screen, Element]:
        hit, screen, waiter = attempt.hit, attempt.screen, Waiter(self._session)
        assert hit is not None
        like = Target(role=hit.role, column=hit.column)
        step = SkillStep(
            kind="scroll", target=like, seek=["scroll", "page"] if hit.scrolls else ["page"]
        )
        search = ListSearch(Seeker(self._session, bound), step)
        record = " and ".join(map(quote, attempt.record))
        while not (rows := mistakes.rows_of(attempt.record, screen, hit)):
            is_loading = is_busy(screen) or not self._session.surface.quiet_for
            later = (waiter.wait(screen) if is_loading else None) or search.show_more(screen)
            if later is None:
                seen = "it is in no row of this list, from here to its end"
                raise SkillStopped(f"the record {record}", seen, blames_skill=False)
            screen = later
        if len(rows) > 1 or screen.truncated:
            raise SkillStopped(f"one record {record}", "several rows have it", blames_skill=False)
        control = mistakes.control_in_row(attempt, screen, rows[0])
        screen, reached = self._reach(bound, screen, control) if control else (screen, None)
        if reached is None:
            screen = self._point_at_row(bound, screen, rows[0])
            seen = "its row is now in view, and shows no such control. Look at the screen again"
            raise SkillStopped(f"{quote(attempt.action.intent)}", seen, blames_skill=False)
        return screen, reached

    def _reach(
        self, bound: BoundSkill, screen: Screen, control: Element
    ) -> tuple[Screen, Element | None]:
        """Bring out a control that only a hover shows, or that lies under a message."""
        if control.hidden and control.row:
            screen = self._point_at_row(bound, screen, control.row)
        elif control.covered and (close := _close_button(screen, control)):
            session = self._session
            with (
                session.firewall.restricted_to(Allowance(bound.skill, {})),
                suppress(UnreachableError),
            ):
                click = Action(kind="click", ref=close.ref)
                screen = session.perform("skill", click, screen, close, skill=bound.id)

        def usable(now: Screen) -> Element | None:
            same = now.element(control.ref)
            # One that lies under a fixed bar is scrolled clear when it is aimed at.
            is_blocked = same and same.covered and _close_button(now, same)
            return None if same is None or same.hidden or is_blocked else same

        waiter = Waiter(self._session)
        while not usable(screen) and (later := waiter.wait(screen, _AT_REST)):
            screen = later
        return screen, usable(screen)

    def _point_at_row(self, bound: BoundSkill, screen: Screen, row: str) -> Screen:
        for e in [e for e in screen.shown if e.row == row][:1]:
            with suppress(UnreachableError):
                return Seeker(self._session, bound).move(Action(kind="hover", ref=e.ref), screen, e)
        return screen

    def follow_up(self, screen: Screen, applied: list[str]) -> Screen:
        """After an action, or before the first: the screen on which the agent should go on."""
        session, last = self._session, self._session.recorder.last
        if session.halted:
            return screen
        for bound in self._for("too early"):
            if last and last.source == "agent" and mistakes.is_unanswered(last, screen):
                screen = self._await_answer(bound, screen, applied)
        for bound in self._for("out of view"):
            if control := unseen_control(session.task, session.recorder.steps, screen):
                with suppress(UnreachableError):
                    scroll = Action(kind="scroll", ref=control.ref)
                    screen = Seeker(session, bound).move(scroll, screen, control)
                    self._note(bound, applied)
        return screen

    def _await_answer(self, bound: BoundSkill, screen: Screen, applied: list[str]) -> Screen:
        """It counts as having acted only if the answer came."""
        session, first, waiter = self._session, screen, Waiter(self._session)
        step = session.recorder.steps[-1]
        session.recorder.begin("skill", Action(kind="wait"), screen, skill=bound.id)
        while later := waiter.wait(
            screen, _ANSWER if mistakes.is_unanswered(step, screen) else _AT_REST
        ):
            screen = later
        session.recorder.end(screen)
        if screen.state != first.state:
            self._note(bound, applied)
        return screen


def _close_button(screen: Screen, covered: Element) -> Element | None:
    """That of the nearest message which floats over the control. A dialog is no message."""
    exits = [
        e for e in screen.controls
        if e.layer not in ("", covered.layer) and not (e.dialog or e.covered or e.column)
        and wording.CLOSE.search(e.name)
    ]  # fmt: skip
    return min(exits, key=lambda e: dist(e.box.centre, covered.box.centre), default=None)
