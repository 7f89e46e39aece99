"""Opening a task's first page, or the page that its skill's first steps would lead to."""

import logging

from evoskill.model.action import Action
from evoskill.model.routes import Route, routes_of
from evoskill.model.screen import Screen
from evoskill.model.skill import SkillStep
from evoskill.model.trajectory import Run
from evoskill.model.urls import origin_of, path_fits, query_of
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.session import Session
from evoskill.runtime.skills import pace
from evoskill.runtime.skills.confirmed_shortcuts import ConfirmedShortcuts
from evoskill.surfaces.protocol import KeepsCookies, SurfaceError

log = logging.getLogger("evoskill")
_PATIENCE = 1  # seconds of an idle screen after which a shortcut has led nowhere


class Opening:
    """Gives a run its first screen. In a replay, `confirmed` is None and a shortcut is taken."""

    def __init__(self, session: Session, confirmed: ConfirmedShortcuts | None) -> None:
        self._session, self._confirmed = session, confirmed
        self._with_shortcut: tuple[BoundSkill, str] | None = None
        self.skipped: list[SkillStep] = []
        """The skill's steps that a shortcut has replaced."""

    def open(self, bound: BoundSkill | None) -> Screen:
        """`bound` is the task's only skill, if any. A glance will do where that can begin."""
        session, url = self._session, self._session.task.url
        if bound is None:
            _go(session, url)
            session.surface.settle()
            return session.look()
        if url and (route := _replaced(bound, url)) and self._may_take_shortcut(bound, url):
            if screen := _by_shortcut(session, bound, url, route):
                self.skipped = route.steps
                return screen
            log.info("The shortcut of %s led elsewhere, so its steps are taken.", bound.name)
        step = bound.skill.steps[0]
        screen = _open_for(session, bound, step, url)
        can_begin = not screen.left_out or pace.usable_target(step, screen, bound.values)
        return screen if can_begin else session.look()

    def _may_take_shortcut(self, bound: BoundSkill, url: str) -> bool:
        surface = self._session.surface
        if not (self._session.settings.shortcuts and isinstance(surface, KeepsCookies)):
            return False
        self._with_shortcut = bound, surface.visitor(url)
        return self._confirmed is None or self._confirmed.holds(*self._with_shortcut)

    def conclude(self, run: Run) -> None:
        if self._confirmed and self._with_shortcut:
            self._confirmed.note(*self._with_shortcut, run)


def _replaced(bound: BoundSkill, start: str) -> Route | None:
    """The steps that its shortcut replaces, if the task starts where they do."""
    if not bound.shortcut or query_of(start):
        return None
    for route in routes_of(bound.skill):
        first, last = route.steps[0].scene.path or "", route.to.path or ""
        if route.is_fixed and path_fits(first, start, {}) and path_fits(last, bound.shortcut, {}):
            return route
    return None


def _by_shortcut(session: Session, bound: BoundSkill, start: str, route: Route) -> Screen | None:
    """The screen for the step after the route. None if the address does not give that."""
    url, values = origin_of(start) + bound.shortcut, bound.values
    step = [step for step in bound.skill.steps if not step.login][len(route.steps)]
    is_always_there = step.target and not (step.optional or pace.needs_whole_page(step))

    def has_arrived(now: Screen) -> bool:
        if is_always_there:
            return pace.usable_target(step, now, values) is not None
        return not scenes.mismatch(step.scene, now, values)

    try:
        screen: Screen | None = _open_for(session, bound, step, url)
    except SurfaceError:
        return None
    waiter = Waiter(session)
    while screen and not has_arrived(screen):
        screen = None if screen.is_login else waiter.wait(screen, _PATIENCE)
    if screen is None or session.page_statuses.get(url.partition("#")[0], 0) >= 400:
        return None
    action = Action(kind="navigate", url=url)
    session.recorder.begin("skill", action, Screen(url=start), skill=bound.id)
    session.recorder.end(screen)
    session.recorder.update_run(by_shortcut=True)
    return screen


def _open_for(session: Session, bound: BoundSkill, step: SkillStep, url: str | None) -> Screen:
    def goes_on(screen: Screen, _: bool) -> bool:
        target = pace.usable_target(step, screen, bound.values)
        return target is not None and pace.needs_no_script(step, target)

    _go(session, url)
    glances = pace.glances_at(bound.skill, step)
    with session.glances.allowed(here=glances, further=glances):
        session.settle(goes_on)
        return session.look()


def _go(session: Session, url: str | None) -> None:
    if url:
        session.await_rate_limit(url)
        session.surface.perform(Action(kind="navigate", url=url))
