"""The benchmark's browser, which can reach loopback only."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from playwright.sync_api import Browser, Error, Page, Playwright, StorageState, ViewportSize

from benchmarks.backstage import browser_path

VIEWPORT: ViewportSize = {"width": 1440, "height": 900}
ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # An agent may follow a Help link. Routing in Playwright would stop that too, but it turns
    # the cache off, which slows Superset down severalfold.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]


def launch(playwright: Playwright) -> Browser:
    """Start the Chromium that evoskill starts for learning."""
    return playwright.chromium.launch(executable_path=browser_path(), args=ARGUMENTS)


def leave(page: Page) -> None:
    """Take a page off the application, so that it can neither write nor navigate any more.

    Call this before a reset, and before `page.close()`, which can hang for good on a page that is
    in the middle of navigating.
    """
    for _ in range(5):
        with suppress(Error):  # a late redirect of the page's own may cut in
            page.goto("about:blank", timeout=3000)
            return
        page.wait_for_timeout(500)  # trying again at once would collide with the last try
    page.goto("about:blank")


@contextmanager
def fresh_page(browser: Browser, log_in: StorageState | None = None) -> Iterator[Page]:
    """A page that inherits nothing from an earlier attempt.

    After an error the context is left to close with its browser: an interrupted Playwright may
    never answer again.
    """
    context = browser.new_context(storage_state=log_in, viewport=VIEWPORT)
    page = context.new_page()
    yield page
    for tab in context.pages:
        leave(tab)
    context.close()


class Tab:
    """One page for many attempts. Each inherits the browser's cache, and nothing else."""

    def __init__(self, browser: Browser, log_in: StorageState | None = None) -> None:
        self._log_in = log_in
        self._context = browser.new_context(storage_state=log_in, viewport=VIEWPORT)

    @contextmanager
    def cleared(self) -> Iterator[Page]:
        context = self._context
        page = next(iter(context.pages), None) or context.new_page()
        yield page
        for tab in context.pages:
            with suppress(Error):  # it is on no site, or between two
                tab.evaluate("() => { localStorage.clear(); sessionStorage.clear(); }")
            leave(tab)
            if tab != page:
                tab.close()
        page.mouse.move(0, 0)
        context.clear_cookies()
        context.add_cookies(cast(Any, (self._log_in or {}).get("cookies", [])))

    def close(self) -> None:
        self._context.close()
