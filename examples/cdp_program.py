"""An agent in a process of its own, which knows nothing of evoskill but its environment.

command_agent.py runs it. A real one would hand EVOSKILL_TASK and EVOSKILL_HINTS to a model.
"""

import json
import os

from playwright.sync_api import sync_playwright

values = json.loads(os.environ["EVOSKILL_PARAMS"])
with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(os.environ["EVOSKILL_CDP_URL"])
    page = browser.contexts[0].pages[0]  # already at the task's address
    page.get_by_role("link", name="Add supplier").click()
    page.get_by_label("Name").fill(values["name"])
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("was added successfully").wait_for()
