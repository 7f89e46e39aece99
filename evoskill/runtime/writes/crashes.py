"""A browser that dies under an agent may take the news of a write with it."""

from playwright.sync_api import Error, Page

from evoskill.model.trajectory import Run
from evoskill.model.write import Write
from evoskill.store.store import Store


def _has_died(page: Page, run: Run) -> bool:
    """A page that was merely closed has reported all that it sent."""
    if "Target crashed" in run.reason or "Page crashed" in run.reason:
        return True
    try:
        if page.is_closed() and (browser := page.context.browser):
            browser.new_browser_cdp_session().detach()
    except Error:
        return True
    return False


def doubt_if_crashed(store: Store, run: Run, page: Page) -> Run:
    """The writes of a skill, or of `act`, are held until journalled, and leave no such doubt."""
    held = not run.agent_calls or (run.steps and run.steps[-1].source == "agent")
    if run.status != "failed" or run.judge or held or not _has_died(page, run):
        return run
    unseen = Write(method="a write to", url=run.task.url or run.origin, outcome="unknown")
    store.journal.enter(run.id, run.origin, unseen)
    reason = "The browser died while the agent had the page. A write may have been made unseen."
    run = run.but(status="unknown", code="surface_failed", reason=reason)
    store.runs.save(run.but(steps=[]))
    return run
