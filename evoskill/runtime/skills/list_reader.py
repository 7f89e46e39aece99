"""Reading every row of a list: down its scroller and over its pages, with only lookups allowed."""

from collections.abc import Callable
from functools import partial

from evoskill.model.action import Action
from evoskill.model.listing import mark_whole
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.stitching import stitched
from evoskill.model.table import Row, Table
from evoskill.model.text import quote, timeless
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.locate import list_ends, pagination, tables
from evoskill.runtime.locate.seeking import Seeker, turning
from evoskill.runtime.session import Session
from evoskill.runtime.skills.list_pages import LATE, QUIET, ListPage, ListWatch
from evoskill.runtime.writes.allowance import Allowance
from evoskill.surfaces.protocol import ShowsLists, SurfaceError, UnreachableError

_SCROLLS_PER_PAGE = 10  # allowed for each page of the setting `max_pages`
_DRAWN = 0.1  # seconds for which the rows that a scroll has brought must stay
_MAX_MISSES = 3  # clicks that did not reach a pager, or windows that did not join
_WINDOW = 8  # rows that a grid which scrolls by its own script is taken to show at least
_KEPT_IN_VIEW = 0.25  # of a scroller's height: how far down a scroll leaves the last row


class _Short(Exception):
    """Why the end of a list was not reached."""


def _calm_after_scroll(before: ListPage, answered: float, silent: float, now: ListPage) -> float:
    """Only a further last row is an answer: a virtual list also drops rows while it waits."""
    if not (now.records and before.records):
        return answered if now.records else silent
    is_further = now.records[-1].top > before.records[-1].top
    return answered if is_further and now.content != before.content else silent


class ListReader:
    """Takes one step that reads rows."""

    def __init__(self, session: Session, bound: BoundSkill, step: SkillStep) -> None:
        assert step.rows is not None
        if not isinstance(surface := session.surface, ShowsLists):
            raise SkillStopped("a web page's list", "this is no web page", blames_skill=False)
        self._session, self._bound, self._step, self._listing = session, bound, step, step.rows
        self._surface, self._seeker = surface, Seeker(session, bound)
        self._watch = ListWatch(session, step.rows, bound.values, step.output)
        self._pagers = list(step.seek_with.get("page", ()))
        self._done: list[tables.Record] = []
        """The rows of the pages that are left behind."""
        self._rows: list[Row] = []
        """Those of this page, with their `_values`."""
        self._values: list[tables.Record] = []
        self._pages: list[list[tuple[str, ...]]] = []
        self._totals: set[int] = set()
        self._other_rows = self._turned = self._scrolled = 0
        self._is_virtual = False

    @property
    def _count(self) -> int:
        return len(self._done) + len(self._rows)

    def read(self) -> Screen:
        """Put the rows into the outputs. Raises SkillStopped unless they are the whole list."""
        session, name = self._session, self._step.output
        self._surface.expect_list(self._listing.markup)
        # An autosave may be of the same kind as Save.
        lookups = Allowance(self._bound.skill.but(incidental=[]), dict(self._bound.values))
        with session.firewall.restricted_to(lookups):
            page = self._watch.first(session.look())
            if page.table:
                tables.read_rows(self._listing, page.table, page.records, page.screen.language)
            try:
                page = self._read_all(page) if page.table else page
            except (RunHalted, SurfaceError):
                self._give(whole=False)
                raise
            except (_Short, SkillStopped) as why:
                self._give(whole=False)
                raise self._stop(str(why)) from None
        self._give(whole=True)
        action, said = Action(kind="read", ref="", name=name), f"{self._count} rows"
        session.recorder.begin("skill", action, page.screen, value=said, skill=self._bound.id)
        session.recorder.end(page.screen)
        return page.screen

    def _give(self, *, whole: bool) -> None:
        outputs, name = self._session.outputs, self._step.output
        outputs[name] = [*self._done, *self._values]
        mark_whole(outputs, name, whole=whole)

    def _stop(self, why: str) -> SkillStopped:
        return SkillStopped(
            f"to read {self._step.output} to its end",
            f"it is incomplete after {self._count} rows: {why}",
            blames_skill=False, code="incomplete",
        )  # fmt: skip

    def _read_all(self, page: ListPage) -> ListPage:
        is_later = list_ends.starts_later(page.outside, len(page.records))
        page = self._from_top(page)
        while True:
            self._pages.append(page.content)
            page = self._scroll_through(page)
            if is_later:
                raise _Short("the list did not open on its first page")
            pager = self._pager(page)
            if pager is None or self._is_declared_whole(page):
                break
            if self._turned + 1 >= self._session.settings.max_pages:
                raise _Short(f"it has more than {self._turned + 1} pages (max_pages)")
            if (after := self._turn(page, pager)) is None:
                break
            page = after
        self._require_end(page)
        return page

    def _pager(self, page: ListPage) -> Element | None:
        assert page.table is not None
        return list_ends.pager_of(page.outside, page.table, self._turned, self._pagers)

    def _take(self, page: ListPage) -> bool:
        """Join the rows that are drawn to those of this page. False if they do not join."""
        if (table := page.table) is None:
            raise _Short("the list has gone")
        keys = tables.keys_of(self._listing, table)
        rows = stitched(
            self._rows, page.records, lambda row: [timeless(row.texts.get(k, "")) for k in keys]
        )
        if rows is None:
            return False
        known = {id(row): value for row, value in zip(self._rows, self._values, strict=True)}
        new = tables.read_rows(self._listing, table, page.records, page.screen.language)
        known |= {id(row): value for row, value in zip(page.records, new, strict=True)}
        self._is_virtual |= len(rows) > len(page.records)
        self._rows, self._values = rows, [known[id(row)] for row in rows]
        if closed := list_ends.collapsed(page.screen, table, self._listing):
            raise _Short(f"{closed} holds rows that are folded away")
        self._totals |= list_ends.totals(self._listing, page.outside, table, len(page.records))
        self._other_rows = max(self._other_rows, len(table.rows) - len(page.records))
        return True

    # Scrolling

    def _from_top(self, page: ListPage) -> ListPage:
        """A list that is drawn only where it is in view may have been left further down."""
        if page.table is None or not page.table.view.top or not page.records:
            return page
        if page.records[0].top <= page.table.view.height and not page.table.scrolls:
            return page
        return self._scroll(page, 0, lambda now: QUIET if now.records else LATE)

    def _scroll(self, page: ListPage, top: float, calm: Callable[[ListPage], float]) -> ListPage:
        session, recorder = self._session, self._session.recorder
        assert page.table is not None
        self._scrolled += 1
        if self._scrolled > session.settings.max_pages * _SCROLLS_PER_PAGE:
            raise _Short(f"it goes on after {self._scrolled - 1} scrolls (max_pages)")
        session.await_rate_limit()
        if not (recorder.last and recorder.last.seeking and recorder.last.action.kind == "scroll"):
            scroll = Action(kind="scroll")
            recorder.begin("skill", scroll, page.screen, skill=self._bound.id, seeking=True)
        recorder.amend(reads=[])  # a step keeps only its first few
        self._surface.scroll_list(page.table, top)
        session.surface.settle()
        after = self._watch.rest(session.look(), calm)
        failure = self._watch.failure(len(recorder.steps) - 1, after)
        if failure and after.content == page.content:
            raise _Short(failure)
        return after

    def _scroll_through(self, page: ListPage) -> ListPage:
        """Take rows until the scroller is at its end and no more come."""
        if not self._take(page):
            raise _Short("its rows changed while they were read")
        misses, to_end = 0, False
        while (table := page.table) and self._rows and not self._is_declared_whole(page):
            view, count = table.view, self._count
            has_pager = self._pager(page) is not None
            is_fixed = view.extent <= view.height + 2
            if has_pager and (is_fixed or not self._may_hide_rows(page)):
                break
            # A full box that has no scroller may still answer the wheel.
            if is_fixed and (self._turned or count < max(self._listing.page_size, _WINDOW)):
                break
            top = self._rows[-1].top - _KEPT_IN_VIEW * view.height
            to_end = to_end or top <= view.top or top + view.height >= view.extent
            may_load = to_end and not (is_fixed or self._is_paged(page))
            wait = LATE if misses or may_load else QUIET
            calm = partial(_calm_after_scroll, page, LATE if misses else _DRAWN, wait)
            is_stuck = to_end and top <= view.top + 1
            page = self._scroll(page, view.extent if is_stuck else top, calm)
            while not self._take(page):
                if (misses := misses + 1) > _MAX_MISSES:
                    raise _Short("its rows changed while they were read")
                page = self._scroll(page, top, lambda now: LATE)
            if self._count > count:
                to_end = False
            elif to_end and page.table and (page.table.view.at_end or page.table.view == view):
                break
            else:
                to_end = True
        return page

    def _may_hide_rows(self, page: ListPage) -> bool:
        """Whether a page of a list with a pager may itself be drawn only in part."""
        assert page.table is not None
        last, view = self._rows[-1], page.table.view
        below = view.extent - last.top - last.height
        return below > (last.height if page.table.scrolls else view.height / 2)

    def _is_paged(self, page: ListPage) -> bool:
        """A list with a pager does not also load as it is scrolled."""
        return not self._is_virtual and bool(self._turned or self._pager(page))

    def _is_declared_whole(self, page: ListPage) -> bool:
        """Whether the page's own total has been reached, and nothing says that there is more."""
        assert page.table is not None
        if self._totals != {self._count} or page.table.size > self._count + self._other_rows:
            return False
        found = list_ends.range_shown(page.outside, len(page.records))
        return found is not None and found[1] == found[2]

    # Paging

    def _turn(self, page: ListPage, pager: Element) -> ListPage | None:
        """The next page, or this one with more rows. None if the list turns out to have ended."""
        first = len(self._session.recorder.steps)

        def moved(now: ListPage) -> bool:
            return bool(now.records) and (
                now.content != page.content or self._grew(page, now) or self._is_reloaded(page, now)
            )

        screen = self._press(page, pager)
        after = self._watch.rest(screen, lambda now: QUIET if moved(now) else float("inf"))
        is_old = not moved(after) or after.content in self._pages
        if is_old and (failure := self._watch.failure(first, after)):
            raise _Short(f"{pager} showed no more: {failure}")
        if not moved(after) or after.table is None:
            if self._has_ended(page, after, pager):
                return None
            raise _Short(f"{pager} showed no more")
        if not pagination.same_list(page.outside, after.outside):
            raise _Short(f"{pager} led to {after.screen}")
        self._turned += 1
        if not (pager.name or pager.input):  # only the first page shows which icon leads on
            self._pagers.append(pagination.as_target(pager))
        if self._grew(page, after):
            return after
        if after.content in self._pages and not self._is_numbered(after):
            if self._has_ended(page, page, pager):
                return None
            raise _Short(f"{pager} led to rows that it had shown before")
        self._done, self._rows, self._values = [*self._done, *self._values], [], []
        return self._from_top(after)

    def _press(self, page: ListPage, pager: Element) -> Screen:
        session, screen = self._session, page.screen
        for _ in range(_MAX_MISSES):
            try:
                for action in turning(pager):
                    screen = self._seeker.move(action.but(ref=pager.ref), screen, pager)
                return screen
            except UnreachableError:  # it is covered, or is being drawn anew
                screen = session.dismiss_overlay(session.look()) or session.look()
                page = self._watch.rest(screen, lambda now: QUIET)
                if page.table is None or (again := self._pager(page)) is None:
                    break
                screen, pager = page.screen, again
        raise _Short(f"{pager} cannot be reached")

    def _grew(self, before: ListPage, after: ListPage) -> bool:
        """Whether the rows have stayed, with more below them."""
        old, new = before.content, after.content
        if before.table is None or after.table is None:
            return False
        if self._is_virtual:
            is_longer = after.table.view.extent > before.table.view.extent
            return is_longer and old[-1] in new and after.table.view.top > 0
        return len(new) > len(old) and new[: len(old)] == old

    def _is_reloaded(self, before: ListPage, after: ListPage) -> bool:
        """Whether the server has sent a further page, which may have the very same rows."""
        documents = {p.table.ref.partition("-")[0] for p in (before, after) if p.table}
        return len(documents) == 2

    def _is_numbered(self, page: ListPage) -> bool:
        """Whether the pager vouches that this is the page which is due."""
        found = list_ends.range_shown(page.outside, len(page.records))
        if found:
            return found[0] == self._count + 1
        return pagination.page_shown(page.outside) == self._turned + 1

    def _has_ended(self, before: ListPage, after: ListPage, pager: Element) -> bool:
        """Whether a pager that showed no more was only left there at the list's end."""
        if self._totals:
            return self._totals == {self._count}
        is_last = list_ends.is_last_page(before.outside, len(self._pages), len(before.records))
        if is_last is not None:
            return is_last
        if not after.records:
            return self._watch.is_empty(after)
        is_short = len(self._pages) > 1 and len(before.records) < len(self._pages[0])
        return is_short or all(e.name != pager.name for e in after.screen.shown)

    def _require_end(self, page: ListPage) -> None:
        """Raise _Short if anything on the last page says that there is more, or was."""
        table, count, outside = page.table, self._count, page.outside
        assert table is not None
        if wrong := sorted(self._totals - {count}):
            # A count that grows with the list says how much of it is shown.
            latest = list_ends.totals(self._listing, outside, table, len(page.records))
            if wrong[-1] > count or latest != {count} or self._done:
                raise _Short(f"the page says that there are {wrong[-1]}")
        indexes = [row.index for row in self._rows if row.index]
        declared = indexes[-1] - indexes[0] + 1 if indexes and not self._done else count
        if table.size > max(count, declared) + self._other_rows:
            raise _Short(f"the page says that there are {table.size}")
        if cut := list_ends.says_cut(outside, table, count):
            raise _Short(cut)
        if self._is_declared_whole(page):
            return
        if list_ends.is_last_page(outside, self._turned + 1, len(page.records)) is False:
            raise _Short("its pager has further pages, and no way to them is known")
        is_blank = any(row.height > 2 and not row.cells for row in table.rows[-1:])
        if self._is_virtual and (is_blank or list_ends.undrawn(page.screen, table)):
            raise _Short("its last rows were not drawn")
        if self._pager(page) is None and (unused := list_ends.unused_pager(outside)):
            raise _Short(f"{unused} may lead on")
        if not self._turned and count >= self._listing.page_size and self._pager(page) is None:
            self._require_no_sign(outside, table)

    def _require_no_sign(self, outside: Screen, table: Table) -> None:
        """Raise _Short if a full page has something beside it that the whole example had not."""
        following = {e.ref for e in list_ends.followers(outside, table)}
        is_counted = self._totals == {self._count}
        for label, e in list_ends.signs(outside, table, self._bound.values.values()).items():
            if label in self._listing.followed_by or pagination.is_pager(outside, e):
                continue
            if e.ref in following:
                raise _Short(f"{e} follows it, and may show more")
            if e.is_control and not is_counted:
                raise _Short(f"{e} is new beside it, and may show more")
            if list_ends.may_be_cap(self._count) and not is_counted:
                raise _Short(f"the page says {quote(e.name)}, which may mean that it is cut off")
