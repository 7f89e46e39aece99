"""Looking further for a target: scrolling, turning pages and opening sections. None may write."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.text import timeless
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import pagination, sections
from evoskill.runtime.locate.match import Match, peers
from evoskill.runtime.locate.waiting import Waiter, is_busy
from evoskill.runtime.session import Session
from evoskill.runtime.writes.allowance import Allowance
from evoskill.surfaces.protocol import UnreachableError

_SCROLLS_PER_PAGE = 10  # allowed for each page of the setting `max_pages`
_MAX_MISSES = 8  # clicks on a pager that did not reach it
_NO_ANSWER = 0.5  # seconds of an idle screen after which a section has shown all that it will


class Seeker:
    """Makes the inputs of a search."""

    def __init__(self, session: Session, bound: BoundSkill) -> None:
        self.session, self.bound = session, bound

    def move(self, action: Action, screen: Screen, target: Element | None) -> Screen:
        return self.session.perform(
            "skill", action, screen, target, skill=self.bound.id, seeking=True
        )

    def use(
        self, control: Element, screen: Screen, actions: list[Action],
        done: Callable[[Screen], bool], limit: float | None = None, *, guessed: bool = False,
    ) -> tuple[Screen, bool]:  # fmt: skip
        """Use a control with only lookups allowed, even to a draft, and wait until it is `done`.

        A `guessed` control may not send what other controls' requests have shown to be lookups:
        over a socket, all buttons may send one kind of frame.
        """
        session, first = self.session, len(self.session.recorder.steps)
        skill = self.bound.skill.but(incidental=[])  # an autosave may be of the same kind as Save
        if guessed:
            steps = [step.but(optional_writes=[]) for step in skill.steps]
            skill = skill.but(background=[], steps=steps)
        with session.firewall.restricted_to(Allowance(skill, dict(self.bound.values))):
            for action in actions:
                if not done(screen) and (now := screen.element(control.ref)):
                    screen = self.move(action.but(ref=control.ref), screen, now)
            waiter = Waiter(session)
            while not (arrived := done(screen) and not is_busy(screen)):
                self._require_no_write(control, first)
                if (later := waiter.wait(screen, limit)) is None:
                    break
                screen = later
        self._require_no_write(control, first)
        return screen, arrived

    def _require_no_write(self, control: Element, first: int) -> None:
        writes = (write for step in self.session.recorder.steps[first:] for write in step.writes)
        if blocked := next((write for write in writes if write.outcome == "blocked"), None):
            raise SkillStopped(
                f"{control} only to show more",
                f"it would send {blocked}, which is not known to be a lookup",
                blames_skill=False,
            )


class ListSearch:
    """Goes through one list, by scrolling and paging."""

    def __init__(self, seeker: Seeker, step: SkillStep) -> None:
        self._seeker, self._step = seeker, step
        self._pagers = list(step.seek_with.get("page", ()))
        self._turned = self._scrolled = self._misses = 0
        self._fully_drawn = False
        self._first: Screen | None = None
        self._seen: set[str] = set()
        self.rows_passed = 0
        """For a target that is known by its position: the rows on the pages left behind."""

    def show_more(self, screen: Screen) -> Screen | None:
        """Scroll or page on once. None at the end of the list."""
        session, seek = self._seeker.session, self._step.seek
        pager = pagination.next_page(screen, self._turned, self._pagers) if "page" in seek else None
        if pager and pager.offscreen:  # it scrolls with the rows, and is drawn, so they are too
            self._fully_drawn |= pager.scrolls == any(e.scrolls for e in screen.shown if e.column)
        scrolls = screen.drawn or ("scroll" in seek and not (pager and self._fully_drawn))
        if scrolls and self._scrolled < session.settings.max_pages * _SCROLLS_PER_PAGE:
            self._scrolled += 1
            first = self._scrolled == 1
            if (first and session.surface.scroll_on(from_top=True)) or session.surface.scroll_on():
                session.surface.settle()
                after = session.look()
                # A page of a list that has a pager is nearly always drawn whole.
                self._fully_drawn = list(after.rows.values()) == list(screen.rows.values())
                return after
        if pager is None or self._turned >= session.settings.max_pages:
            return None
        if pager.covered and (cleared := session.dismiss_overlay(screen)):
            return cleared
        return self._turn(screen, pager)

    def _turn(self, screen: Screen, pager: Element) -> Screen:
        def turned(now: Screen) -> bool:
            """A page's number may change before its rows, and it may show none while it loads."""
            if then := self._records(screen):
                is_loaded = self._records(now) and pagination.same_list(self._first or screen, now)
                return bool(is_loaded) and self._records(now) != then
            return list(now.rows.values()) != list(screen.rows.values()) or now.text != screen.text

        self._first = self._first or screen
        self._seen.add(screen.state)
        try:
            after, moved = self._seeker.use(pager, screen, turning(pager), turned)
        except UnreachableError:  # the page is still being drawn
            self._misses += 1
            if self._misses > _MAX_MISSES:
                raise
            self._seeker.session.surface.settle()
            return self._seeker.session.look()
        self._turned += 1
        if after.state != screen.state and not pagination.same_list(self._first, after):
            raise SkillStopped(f"{pager} to turn the page of {screen}", f"it led to {after}")
        if not moved or after.state in self._seen:  # some pagers start again after the last page
            self._turned = self._seeker.session.settings.max_pages
            if self._step.target and self._step.target.nth and moved:
                raise SkillStopped("a further page", "the list has ended", blames_skill=False)
            return after
        if not (pager.name or pager.input):  # only the first page shows which icon leads on
            self._pagers.append(pagination.as_target(pager))
        if (target := self._step.target) and target.nth:
            values = self._seeker.bound.values
            then, now = ([s.cells(e) for e in peers(target, s, values)] for s in (screen, after))
            if now[: len(then)] != then:  # "Load more" keeps the rows that it has shown
                self.rows_passed += len(then)
        return after

    def _records(self, screen: Screen) -> list[str]:
        """What the list's rows say in the place where the target is named."""
        target = self._step.target
        columns = {cell.column for cell in target.row} or {target.column} if target else set()
        cells = (cell for row in screen.rows.values() for cell in row if cell.column in columns)
        return [cell.text for cell in cells if cell.column and cell.text != cell.column]


def turning(pager: Element) -> list[Action]:
    if not pager.input:
        return [Action(kind="click", ref=pager.ref)]
    number = str(int(pager.value) + 1)
    if pager.input == "select":
        choice = Action(kind="select", ref=pager.ref, text=number)
        return [choice] if number in pager.options else []
    return [Action(kind="fill", ref=pager.ref, text=number), Action(kind="press", key="Enter")]


class SectionSearch:
    """Opens each tab or section, and ends in the only one that has the target.

    `search_list` looks through the section that is open.
    """

    def __init__(
        self, seeker: Seeker, step: SkillStep, search_list: Callable[[Screen], tuple[Screen, Match]]
    ) -> None:
        self._seeker, self._step, self._search_list = seeker, step, search_list
        self._known = step.seek_with.get("section", [])
        self._opened: set[object] = set()

    def run(self, screen: Screen) -> Screen:
        """The screen with the target, or the last one if none has it. Two that do are a stop."""
        session, start = self._seeker.session, screen
        screen, match = self._search_list(screen)
        here = sections.is_shown(match, screen)
        if here and not self._known:
            return screen
        found, way = (screen if here else None), None
        self._opened = {key for key, e in self._openers(screen) if not sections.is_closed(e)}
        # A recording lacks the sections that its run did not open.
        exhaustive = session.recorder.run.mode != "recording"
        while (exhaustive or not found) and (following := self._next(screen, sure=bool(found))):
            if match.state == "ambiguous" and here:
                return screen
            before, was_here = screen, here
            screen, match = self._search_list(self._open(screen, *following))
            here = sections.is_shown(match, screen)
            if not here or (was_here and _texts(before) <= _texts(screen)):
                continue
            if found and _texts(found) != _texts(screen):
                raise self._stop("two sections have it")
            if not self._known and not _same_columns(start, screen):
                raise self._stop(f"only {following[1]} has it, which is another kind of list")
            found, way = screen, following[0]
        return screen if here or not found else self._return(screen, way)

    def _return(self, screen: Screen, way: object) -> Screen:
        """Open the target's section again. If it was open at first, it has to be looked for."""
        self._opened = set()
        while following := self._next(screen, sure=False, first=way):
            screen, match = self._search_list(self._open(screen, *following))
            if sections.is_shown(match, screen):
                break
        return screen

    def _openers(self, screen: Screen, *, sure: bool = False) -> Iterator[tuple[object, Element]]:
        """Each control with a key that outlasts a redrawn page."""
        certain, likely = sections.openers(screen, self._known)
        seen: Counter[object] = Counter()
        for e in certain if sure else (*certain, *likely):
            seen[name := (e.role, e.name)] += 1
            yield (name, seen[name]) if e.name and e.expanded is None else (name, e.ref), e

    def _next(
        self, screen: Screen, *, sure: bool, first: object = None
    ) -> tuple[object, Element] | None:
        closed = [
            (key, e) for key, e in self._openers(screen, sure=sure)
            if key not in self._opened and sections.is_closed(e)
        ]  # fmt: skip
        if closed and len(self._opened) >= self._seeker.session.settings.max_pages:
            raise self._stop("there are more sections than `max_pages` allows")
        return min(closed, key=lambda pair: pair[0] != first, default=None)

    def _open(self, screen: Screen, key: object, control: Element) -> Screen:
        session = self._seeker.session
        self._opened.add(key)
        actions = [Action(kind="click", ref=control.ref)]
        if control.role == "treeitem":  # a click may only select it
            actions.append(Action(kind="press", key="ArrowRight"))

        def opened(now: Screen) -> bool:
            return _texts(now) != _texts(screen)

        waiter = Waiter(session)
        guessed = all(e.ref != control.ref for _, e in self._openers(screen, sure=True))
        while True:
            with suppress(UnreachableError):  # the section before it may still be sliding
                after, _ = self._seeker.use(
                    control, screen, actions, opened, _NO_ANSWER, guessed=guessed
                )
                break
            if (later := session.dismiss_overlay(screen) or waiter.wait(screen)) is None:
                raise self._stop(f"{control} cannot be opened")
            screen = later
        if not sections.is_beside(screen.url, after.url):
            raise SkillStopped(f"{control} to open a section of {screen}", f"it led to {after}")
        if _texts(after) <= _texts(screen):  # one has closed, and the next is yet to be drawn
            while later := waiter.wait(after, _NO_ANSWER):
                after = later
        return after

    def _stop(self, seen: str) -> SkillStopped:
        assert self._step.target is not None
        wanted = self._step.target.describe(self._seeker.bound.values)
        return SkillStopped(wanted, seen, blames_skill=False)


def _texts(screen: Screen) -> set[str]:
    return {timeless(e.name) for e in screen.shown if e.role != "treeitem" or e.expanded is None}


def _same_columns(a: Screen, b: Screen) -> bool:
    return not sections.columns(a) or sections.columns(a) == sections.columns(b)
