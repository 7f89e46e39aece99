"""Waiting for a step's screen and target, and bringing the target within reach."""

from evoskill.model import template
from evoskill.model.action import Action
from evoskill.model.screen import CANVAS, Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import days_meant
from evoskill.model.urls import origin_of, path_of
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import scenes, sections
from evoskill.runtime.locate.match import Match, find
from evoskill.runtime.locate.seeking import ListSearch, SectionSearch, Seeker
from evoskill.runtime.locate.waiting import Waiter, is_busy
from evoskill.runtime.session import Session
from evoskill.surfaces.protocol import UnreachableError

_HOVERS = 3  # attempts at hovering over what reveals a target
_SECOND_LOOK = 0.4  # seconds: enough to tell a lasting state from one in mid-redraw


class LoggedOut(SkillStopped):
    """A skill has met the log-in screen."""

    def __init__(self, screen: Screen) -> None:
        super().__init__(
            "to be logged in",
            f"saw the log-in screen {screen}",
            blames_skill=False,
            code="logged_out",
        )


class Locator:
    """Finds the target of one step, by waiting, hovering, scrolling, paging or opening."""

    def __init__(self, session: Session, bound: BoundSkill, step: SkillStep) -> None:
        self._session, self._bound, self._step = session, bound, step
        self._waiter = Waiter(session)
        self._hovers_left = _HOVERS
        self._seeker = Seeker(session, bound)
        self._list = ListSearch(self._seeker, step)
        self._sections_left = "section" in step.seek
        self._scene = step.scene

    def locate(self, screen: Screen) -> tuple[Screen, Element | None]:
        """The screen and the target, once it is within reach. Raises SkillStopped otherwise."""
        step = self._step
        self._waiter.renew()
        if step.target and step.target.frame == CANVAS:
            self._session.surface.read_canvases()
            screen = self._session.look()
        while True:
            problem, match = self._problem(screen)
            if problem and screen.left_out:
                self._session.glances.widen()
                screen = self._session.look()
                continue
            if self._should_search_sections(screen, match):
                screen = self._search_sections(screen)
                self._waiter.renew()
                continue
            if problem is None:
                return screen, match.element if match else None
            if screen.is_login and not step.login and match is None:
                raise LoggedOut(screen)
            if (moved := self._approach(screen, match)) is not None:
                screen = moved
                self._waiter.renew()
                continue
            settled = step.optional or (match and match.state == "ambiguous")
            later = self._waiter.wait(screen, _SECOND_LOOK if settled else None)
            if later is None:
                raise problem
            screen = later

    def _problem(self, screen: Screen) -> tuple[SkillStopped | None, Match | None]:
        """What keeps the step from being taken on this screen, and the target's match."""
        session, step, values = self._session, self._step, self._bound.values
        home, here = step.origin or session.origin, origin_of(screen.url)
        if step.kind != "navigate" and not session.settings.same_system(home, here):
            return SkillStopped(f"a page of {home}", f"this is {here}"), None
        problem = scenes.mismatch(self._scene, screen, values)
        if problem or step.target is None:
            return problem, None
        match = find(
            step.target, screen, values, strict=bool(step.writes), passed=self._list.rows_passed
        )
        element = match.element
        # These take their value without a pointer, and widgets commonly hide them.
        if match.state == "hidden" and element and element.input in ("file", "select"):
            return None, match
        if match.state == "disabled" and step.kind in ("read", "scroll"):
            return None, match
        is_locked = step.kind == "fill" and element is not None and element.readonly
        if is_locked and not (match.problem or days_meant(template.show(step.value, values))):
            # A form may be locked while it loads. A date's field is, for its calendar.
            seen = f"{element} cannot be edited"
            return SkillStopped(f"to {step.describe(values)}", seen, blames_skill=False), match
        return match.problem, match

    def _approach(self, screen: Screen, match: Match | None) -> Screen | None:
        """Do something that may bring the target out. None if there is nothing left to try."""
        session, step = self._session, self._step
        if step.tab != screen.tab and step.tab < len(session.surface.tabs):
            return self._seeker.move(Action(kind="switch_tab", tab=step.tab), screen, None)
        if match is None or match.state not in ("absent", "hidden"):
            return None
        if self._hovers_left:
            opener = match.element
            if step.hover:
                opener = find(step.hover, screen, self._bound.values).element or opener
            if opener is not None:
                return self._hover(screen, opener)
        if step.optional:
            return None
        if match.state == "absent" and (cleared := session.dismiss_overlay(screen)):
            return cleared
        if not (step.seek or screen.drawn) or is_busy(screen) or not session.surface.quiet_for:
            return None
        return self.seek_on(screen)

    def _hover(self, screen: Screen, opener: Element) -> Screen | None:
        self._hovers_left -= 1
        try:
            screen = self._seeker.move(Action(kind="hover", ref=opener.ref), screen, opener)
        except UnreachableError:  # as in a dialog that has yet to fade in
            return None
        self._hovers_left = 0
        if self._step.seek:  # a row's buttons may fade in, and paging on would leave the row behind
            screen, _ = Waiter(self._session).until(screen, lambda now: not self._is_hidden(now))
        return screen

    def _is_hidden(self, screen: Screen) -> bool:
        _, match = self._problem(screen)
        return match is not None and match.state == "hidden"

    def seek_on(self, screen: Screen) -> Screen | None:
        """Scroll or page on once. None at the end of the list."""
        after = self._list.show_more(screen)
        if after and path_of(after.url) != path_of(screen.url):  # it holds the page's number
            self._scene = self._scene.but(path=template.literal(path_of(after.url)))
        return after

    def _should_search_sections(self, screen: Screen, match: Match | None) -> bool:
        """Once. If runs had to open sections, the one that is open at first has no precedence."""
        if match is None or not self._sections_left or is_busy(screen):
            return False
        if "section" in self._step.seek_with:
            return True
        return not sections.is_shown(match, screen) and bool(self._session.surface.quiet_for)

    def _search_sections(self, screen: Screen) -> Screen:
        self._sections_left = False
        screen = SectionSearch(self._seeker, self._step, self._search_list).run(screen)
        self._scene = self._scene.but(
            path=template.literal(path_of(screen.url)), headings=[], shape=[]
        )
        return screen

    def _search_list(self, screen: Screen) -> tuple[Screen, Match]:
        """Look through the open section's list, to the target or to its end."""
        step = self._step
        assert step.target is not None
        self._list = ListSearch(self._seeker, step)
        while True:
            match = find(step.target, screen, self._bound.values, strict=bool(step.writes))
            if sections.is_shown(match, screen) or not (more := self._list.show_more(screen)):
                return screen, match
            screen = more
