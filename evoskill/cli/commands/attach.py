"""A run in a new tab of a browser that is already open. Its other tabs are left alone."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import async_playwright
from playwright.sync_api import Error, sync_playwright

from evoskill.errors import BrowserError
from evoskill.runtime.result import RunResult
from evoskill.surfaces.browser.remote import connection_error


def run(do: Callable[..., RunResult], endpoint: str) -> RunResult:
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.connect_over_cdp(endpoint)
            page = browser.contexts[0].new_page()
        except Error as error:
            raise _connection_error(error, endpoint) from None
        try:
            return do(page=page)
        finally:
            with suppress(Error):
                page.close()


async def arun(do: Callable[..., Awaitable[RunResult]], endpoint: str) -> RunResult:
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.connect_over_cdp(endpoint)
            page = await browser.contexts[0].new_page()
        except Error as error:
            raise _connection_error(error, endpoint) from None
        try:
            return await do(page=page)
        finally:
            with suppress(Error):
                await page.close()


def _connection_error(error: Error, endpoint: str) -> BrowserError:
    start = (
        "Start Chrome with --remote-debugging-port=9222 and --user-data-dir=FOLDER, "
        "and give --cdp http://127.0.0.1:9222"
    )
    mend = "Give --cdp the address of a --remote-debugging-port, such as http://127.0.0.1:9222"
    return connection_error(error.message, endpoint, start=start, mend=mend)
