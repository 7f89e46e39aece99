"""Waiting until a list is what it is going to be: loaded, filtered, and at rest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from time import monotonic

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.listing import Listing
from evoskill.model.screen import Screen
from evoskill.model.table import Row, Table
from evoskill.model.template import Values
from evoskill.model.text import plain, quote
from evoskill.model.trajectory import Step
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import list_ends, tables
from evoskill.runtime.locate.scenes import text_matches
from evoskill.runtime.locate.waiting import Waiter, is_busy
from evoskill.runtime.session import Session

QUIET = 0.3  # seconds without a change after which a list that has answered is whole
LATE = 1.5  # seconds that a page may wait before it loads or draws, and give no sign


@dataclass(frozen=True)
class ListPage:
    """One look at a list. Where it is empty, a page may have no table at all."""

    listing: Listing
    screen: Screen
    table: Table | None

    @cached_property
    def records(self) -> list[Row]:
        return tables.records(self.table, self.listing) if self.table else []

    @cached_property
    def content(self) -> list[tuple[str, ...]]:
        return [*map(tables.content, self.records)]

    @cached_property
    def outside(self) -> Screen:
        return (
            list_ends.around(self.screen, self.table, self.listing) if self.table else self.screen
        )

    @property
    def is_loading(self) -> bool:
        """Also by a remark that begins "Loading", or by rows that are only placeholders."""
        if is_busy(self.outside):
            return True
        if self.table is None:
            return False
        remarks = tables.remarks(self.table, self.listing)
        return any(wording.BUSY.search(text.split()[0]) for text in remarks) or (
            not self.records and sum(not row.cells for row in self.table.rows) > 2
        )


def _prose(screen: Screen) -> list[str]:
    shown = (e for e in screen.shown if e.landmark not in ("navigation", "complementary"))
    return [e.name for e in shown if not e.is_control]


class ListWatch:
    """Looks at one list until it is at rest."""

    def __init__(self, session: Session, listing: Listing, values: Values, name: str) -> None:
        self._session, self._listing, self._values, self._name = session, listing, values, name

    def page(self, screen: Screen) -> ListPage:
        table = tables.find_table(self._listing, screen, self._values)
        return ListPage(self._listing, screen, table)

    def rest(self, screen: Screen, calm: Callable[[ListPage], float]) -> ListPage:
        """The page once its rows have stayed, with nothing loading, as long as `calm` asks."""
        session, waiter = self._session, Waiter(self._session)
        known, since = Screen(), monotonic()
        while True:
            page = self.page(screen)
            seconds = min(calm(page), session.settings.patience)
            # Only the list counts: a page may have a ticker, or more elements than are kept.
            state = Screen(url=repr((page.content, page.table is None)), busy=page.is_loading)
            if state != known or page.is_loading:
                known, since = state, monotonic()
            # A page that polls is never idle for long.
            has_stayed = monotonic() - since >= seconds + session.settings.patience
            if waiter.idle(state) >= (min(seconds, QUIET) if has_stayed else seconds):
                return page
            if (later := waiter.wait(state, session.settings.timeout)) is None:
                raise SkillStopped("a list at rest", "it is still loading", blames_skill=False)
            screen = later

    def first(self, screen: Screen) -> ListPage:
        """The list's first page, as the last input has left it. Raises SkillStopped in doubt."""
        patience = self._session.settings.patience
        inputs = [s for s in self._session.recorder.steps if s.action.kind not in ("read", "wait")]
        last = next((step for step in reversed(inputs) if not step.seeking), None)

        def calm(page: ListPage) -> float:
            if self.is_empty(page):
                is_news = not self._is_same_document(page, last) or self._was_answered(last)
                return LATE if is_news and self._says_empty(page) else patience
            if not page.records:
                return patience
            if self._is_as_before(page, last):
                return LATE if self._was_answered(last) and self._is_filtered(page) else patience
            if self._listing.filters:
                return QUIET if self._is_filtered(page) else LATE
            # With no request to wait for, these rows may be the late answer to an earlier input.
            return (
                LATE
                if self._is_same_document(page, last) and not self._was_answered(last)
                else QUIET
            )

        page = self.rest(screen, calm)
        wanted = tables.describe_list(self._listing, self._values)
        is_old = self._is_as_before(page, last)
        is_empty = self.is_empty(page)
        if (is_old or is_empty) and last and (failure := self.failure(last.index, page)):
            raise SkillStopped(wanted, failure, blames_skill=False)
        if is_empty:
            if error := next(iter(page.screen.errors), None):
                raise SkillStopped(wanted, f"the page says {quote(error)}", blames_skill=False)
            return ListPage(self._listing, page.screen, None)
        if page.table is None:
            raise SkillStopped(wanted, f"{page.screen} has none, and does not say that it is empty")
        if not page.records or self._is_remark(page):
            said = next((row.cells[0] for row in page.table.rows if row.cells), "")
            raise SkillStopped(wanted, f"it only says {quote(said)}", blames_skill=False)
        if is_old and not self._is_filtered(page):
            raise SkillStopped(wanted, "it shows the rows that it had before", blames_skill=False)
        for text in (text for text in self._listing.required if not self._all_show(page, text)):
            value = quote(template.show(text, self._values))
            raise SkillStopped(f"only rows with {value}", "the list has others", blames_skill=False)
        if "." not in (page.table.markup or ".") and self._counts_none(page):
            raise SkillStopped(wanted, "the page says that there is none", blames_skill=False)
        return page

    def failure(self, since: int, page: ListPage) -> str | None:
        """A request that has failed since that step began, or an error that is new since."""
        steps = self._session.recorder.steps[since:]
        for step in steps:
            if read := next((r for r in step.reads if not 0 < r.status < 400), None):
                return f"a request was answered {read.status or 'nothing'}"
            for write in (w for w in step.writes if w.sign != "beacon"):
                if write.outcome == "blocked":
                    return f"it would send {write}, which is not known to be a lookup"
                if write.outcome == "refused" or (write.reply and write.reply.status >= 400):
                    return f"{write} got {write.reply}"
        known = steps[0].screen.errors if steps else []
        error = next((text for text in page.screen.errors if text not in known), None)
        return f"the page says {quote(error)}" if error else None

    def _is_as_before(self, page: ListPage, last: Step | None) -> bool:
        """Whether the same document shows the rows that it did before the last input."""
        if last is None or page.table is None or not page.records:
            return False
        document = page.table.ref.partition("-")[0]
        before = (t for t in last.screen.tables if t.ref.partition("-")[0] == document)
        return any(ListPage(self._listing, last.screen, t).content == page.content for t in before)

    def _is_same_document(self, page: ListPage, last: Step | None) -> bool:
        return last is not None and any(
            last.screen.element(e.ref) for e in page.screen.elements[:3]
        )

    def _was_answered(self, last: Step | None) -> bool:
        return last is not None and any(
            step.reads or step.writes for step in self._session.recorder.steps[last.index :]
        )

    def _is_filtered(self, page: ListPage) -> bool:
        return all(self._all_show(page, text) for text in self._listing.filters)

    def _all_show(self, page: ListPage, text: str) -> bool:
        value = plain(template.show(text, self._values))
        return all(value in plain(" ".join(row.cells)) for row in page.records)

    def _is_remark(self, page: ListPage) -> bool:
        """In a list of single texts, "No results" looks like a record."""
        if len(page.records) != 1 or len(page.records[0].texts) > 2:
            return False
        text, *more = page.records[0].cells
        return not more and (list_ends.opens_with_denial(text) or bool(wording.ERROR.match(text)))

    def _counts_none(self, page: ListPage) -> bool:
        """Whether a text outside the list says that there is none of what it lists."""
        subjects = [self._name, *page.screen.headings[:1], page.table.caption if page.table else ""]
        # Beside a list that is there, "No data" may be said of a chart.
        is_bare = page.table is None and any(map(wording.NO_RESULTS.search, _prose(page.outside)))
        return is_bare or any(list_ends.counts_none(t, subjects) for t in _prose(page.outside))

    def _says_empty(self, page: ListPage) -> bool:
        listing, table = self._listing, page.table
        texts = page.records[0].cells if page.records else _prose(page.screen)
        if any(text_matches(said, text, self._values) for said in listing.empty for text in texts):
            return True
        if page.records:  # its only row looks like a remark
            return list_ends.counts_none(texts[0], [self._name, *page.screen.headings[:1]])
        if table and any(map(list_ends.denies, tables.remarks(table, listing))):
            return True
        if table is None and self._may_be_renamed(page.screen):
            return False
        counts = [list_ends.counted(counter, page.outside) for counter in listing.counters]
        is_zero = [0] in counts or list_ends.range_shown(page.outside, 0) == (0, 0, 0)
        return is_zero or self._counts_none(page)

    def _may_be_renamed(self, screen: Screen) -> bool:
        """Whether the list that was not found may be there all the same."""
        listing = self._listing
        if listing.twins:
            return not any(text_matches(listing.caption, h, self._values) for h in screen.headings)
        return any(
            tables.is_like(listing, other) or 1 < len(other.headings) >= len(listing.headings)
            for other in screen.tables
            if tables.records(other)
        )

    def is_empty(self, page: ListPage) -> bool:
        """Whether the page says so, or shows the list with nothing at all in it."""
        table = page.table
        if table and (table.size > len(table.rows) or (page.records and not self._is_remark(page))):
            return False
        if table and any(list_ends.totals(self._listing, page.outside, table, 0)):
            return False
        if table and any(len(row.cells) > 2 and row.spans for row in table.rows):
            return False
        if self._says_empty(page):
            return True
        if table is None or page.records or tables.remarks(table, self._listing):
            return False
        if any(row.cells for row in table.rows if table.markup or (row.spans and not row.footer)):
            return False
        beside = (e.name for e in list_ends.near(page.outside, table) if not e.is_control)
        return not any(map(wording.ERROR.search, beside))
