"""The benchmark's browser, which can reach loopback only."""

import shutil

from playwright.sync_api import Browser, Playwright, ViewportSize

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
    """Start the system's Chromium if there is one, else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=ARGUMENTS)
