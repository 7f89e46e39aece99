"""The browser's program, for tests that start it themselves."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import sync_playwright

from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import installed_browser


def browser_program():
    """The installed browser, or else Playwright's own."""
    with ThreadPoolExecutor(1) as apart:  # this thread may hold another Playwright
        return installed_browser(Settings()) or apart.submit(_playwrights_own).result()


def _playwrights_own():
    with sync_playwright() as playwright:
        return playwright.chromium.executable_path
