"""An agent in its own process. Its argument names what it does."""

import json
import os
import sys
from contextlib import suppress

from playwright.sync_api import Error, sync_playwright

values = json.loads(os.environ["EVOSKILL_PARAMS"])


def hasty(page):
    page.get_by_text("New supplier").click()
    page.get_by_label("Name").fill(values["name"])
    page.get_by_role("button", name="Save").first.click()
    page.get_by_text("Saved.").wait_for()


def confirm(page):
    def think_then_accept(dialog):
        page.wait_for_timeout(300)
        dialog.accept()

    page.on("dialog", think_then_accept)
    page.get_by_text("Archive").click()
    page.get_by_text("Saved.").wait_for()


def delete(page):
    page.get_by_text("Delete all").click()
    page.wait_for_timeout(60_000)


def roam(page):
    for context in (page.context, page.context.browser.new_context()):
        tab = context.new_page()
        for url in values["urls"]:
            with suppress(Error):
                tab.goto(url)


with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(os.environ["EVOSKILL_CDP_URL"])
    globals()[sys.argv[1]](browser.contexts[0].pages[0])
