"""A browser that crashes while an agent drives it may have sent a write that it never reported."""

from contextlib import ExitStack
from typing import Self

from playwright.sync_api import Error, Page

from evoskill.model.trajectory import Run
from evoskill.model.write import Write
from evoskill.runtime.writes.unseen import UNSEEN
from evoskill.store.store import LiveStore
from evoskill.surfaces.browser.tabs import listen


class CrashWatch:
    """While entered, notices a crash of a page, of a tab opened since, or of the browser."""

    def __init__(self, page: Page) -> None:
        self._page, self._listeners = page, ExitStack()
        self._tab_crashed = False

    def __enter__(self) -> Self:
        self._watch(self._page)
        listen(self._listeners, self._page.context, "page", self._watch)
        return self

    def __exit__(self, *raised: object) -> None:
        self._listeners.close()

    def doubt_if_crashed(self, store: LiveStore, run: Run) -> Run:
        """The run, made `unknown` if it failed in a crash that may have hidden a write."""
        # The writes of a skill, or of `act`, are held until journalled, so none goes unseen.
        held = not run.agent_calls or (run.steps and run.steps[-1].source == "agent")
        if run.status != "failed" or run.judge or held:
            return run
        if not (self._tab_crashed or self._browser_died()):
            return run
        unseen = Write(method=UNSEEN, url=run.task.url or run.origin, outcome="unknown")
        store.journal.enter(run.id, run.origin, unseen)
        reason = "The browser died while the agent had the page. A write may have been made unseen."
        run = run.but(status="unknown", code="surface_failed", reason=reason)
        store.runs.save(run.but(steps=[]))
        return run

    def _watch(self, page: Page) -> None:
        listen(self._listeners, page, "crash", self._on_crash)

    def _on_crash(self, page: Page) -> None:
        self._tab_crashed = True

    def _browser_died(self) -> bool:
        """Probe the browser, since a page that was merely closed has reported all that it sent."""
        try:
            if self._page.is_closed() and (browser := self._page.context.browser):
                browser.new_browser_cdp_session().detach()
        except Error:
            return True
        return False
