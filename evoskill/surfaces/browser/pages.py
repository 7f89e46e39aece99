"""A fresh page for one run, and sharing it with something that drives it from outside."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Dialog, Error, Page

from evoskill.errors import BrowserError, InputError
from evoskill.surfaces.browser.host import Host
from evoskill.surfaces.browser.launch import new_context
from evoskill.surfaces.browser.tabs import listen


@contextmanager
def open_page(
    host: Host, options: Mapping[str, Any], agent: object = None, *, remote: bool = False
) -> Iterator[Page]:
    """`options` are those of `new_context`, and `agent` is who will use the page.

    Only a live run may be `remote`: a replay is confined by a proxy on this machine.
    """
    needs = getattr(agent, "_browser_needs", None)
    if needs and remote:
        need = "a debugging port" if needs.debugging_port else "a window"
        raise InputError(
            f"this agent needs a browser of its own with {need} on this machine, "
            "and cannot use a remote one: leave out the setting browser_url"
        )
    with ExitStack() as stack:
        if needs:
            context = host.own_browser(options, needs)
        else:
            browser = stack.enter_context(host.remote_browser()) if remote else host.browser()
            _require_chromium(browser)
            context = new_context(browser, options)
        try:
            yield next(iter(context.pages), None) or context.new_page()
        finally:
            with suppress(Error):
                context.close()


def require_usable(page: Any) -> None:
    """Raise InputError for a page that no run can be made on."""
    if not hasattr(page, "main_frame"):
        raise InputError(f"page must be a Playwright page, not {type(page).__name__}")
    if page.is_closed():
        raise InputError("the page has been closed")
    if browser := page.context.browser:
        _require_chromium(browser)


def _require_chromium(browser: Browser) -> None:
    if (name := browser.browser_type.name) != "chromium":
        raise InputError(
            f"the browser is {name}, whose writes evoskill cannot guard: "
            "use Chromium, Chrome or Edge (playwright.chromium)"
        )


def debugging_endpoint(page: Page) -> str:
    """The CDP address of the page's own browser, so that a replay cannot reach a live one."""
    browser, command = page.context.browser, ""
    if browser:
        session = browser.new_browser_cdp_session()
        command = session.send("SystemInfo.getInfo")["commandLine"]
        session.detach()
    port = _switch(command, "remote-debugging-port")
    if port == "0":
        chosen = Path(_switch(command, "user-data-dir")) / "DevToolsActivePort"
        with suppress(OSError):
            port = chosen.read_text().partition("\n")[0]
    if port in ("", "0") or not _serves(int(port), target_id(page)):
        raise BrowserError(
            "this browser has no debugging port. Give `wrap` and `learn` the agent itself and let "
            "evoskill start the browser, or start yours on this machine with "
            "--remote-debugging-port=0"
        )
    return f"http://127.0.0.1:{port}"


def _serves(port: int, target: str) -> bool:
    """False for a browser on another machine, whose port may be someone else's here."""
    with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", port, 10)) as link:
        link.request("GET", "/json/list")
        return target.encode() in link.getresponse().read()
    return False


def _switch(command: str, name: str) -> str:
    found = re.findall(rf'--{name}="?(.*?)"?(?= "?--| about:blank| https?://|$)', command)
    return found[-1] if found else ""


def target_id(page: Page) -> str:
    """What CDP calls the page."""
    session = page.context.new_cdp_session(page)
    found: str = session.send("Target.getTargetInfo")["targetInfo"]["targetId"]
    session.detach()
    return found


@contextmanager
def dialogs_left_open(context: BrowserContext) -> Iterator[None]:
    """Playwright dismisses a native dialog unless someone listens for it."""
    opened: list[Dialog] = []
    try:
        with ExitStack() as stack:
            listen(stack, context, "dialog", opened.append)
            yield
    finally:
        for dialog in opened:  # one that nobody answered would block its page for good
            with suppress(Error):
                dialog.dismiss()
