"""Connecting to a browser that runs elsewhere. Its address and headers may hold keys."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, Playwright

from evoskill.errors import BrowserError
from evoskill.settings import Settings

_STATUS = re.compile(
    r"(?:Unexpected status|WebSocket error: \S+|<ws unexpected response> \S+) (\d{3})\b"
)
_UNREACHABLE = {
    "ECONNREFUSED": "the connection was refused",
    "ECONNRESET": "the connection was dropped",
    "socket hang up": "the connection was dropped",
    "ENOTFOUND": "its host name is not known",
    "EAI_AGAIN": "its host name is not known",
    "EHOSTUNREACH": "there is no route to it",
    "ENETUNREACH": "there is no route to it",
}
_KINDS = {"cdp": "a CDP endpoint", "playwright": "a Playwright server"}
_START = "Start it, or correct the setting browser_url."
_MEND = 'Check the path in browser_url, and browser_protocol ("cdp" or "playwright").'


@contextmanager
def connected(playwright: Playwright, settings: Settings) -> Iterator[Browser]:
    """The browser at `browser_url`. Leaving closes only the contexts that were made through it."""
    browser = _connect(playwright, settings)
    try:
        for context in browser.contexts:
            # With no listener, Playwright would dismiss the dialogs of other people's tabs.
            context.on("dialog", lambda dialog: None)
        yield browser
    finally:
        with suppress(Error):
            browser.close()


def _connect(playwright: Playwright, settings: Settings, *, retry: bool = True) -> Browser:
    assert settings.browser_url is not None
    address, kind = settings.browser_url.get_secret_value(), settings.browser_protocol
    headers = {name: value.get_secret_value() for name, value in settings.browser_headers.items()}
    chromium, timeout = playwright.chromium, settings.timeout * 1000
    try:
        if kind == "cdp":
            return chromium.connect_over_cdp(
                address, headers=headers, timeout=timeout, no_defaults=True
            )
        return chromium.connect(
            address, headers={"x-playwright-browser": "chromium", **headers}, timeout=timeout
        )
    except Error as error:
        message = error.message
    # Playwright keeps its HTTP connection, which a browser that has restarted no longer knows.
    if retry and ("ECONNRESET" in message or "socket hang up" in message):
        return _connect(playwright, settings, retry=False)
    # Raised out here, it has no context that would quote the address.
    raise connection_error(message, address, kind)


def connection_error(
    message: str, address: str, kind: str = "cdp", *, start: str = _START, mend: str = _MEND
) -> BrowserError:
    """What Playwright's `message` means, in words that repeat nothing of it.

    `start` is the remedy if nothing answers, and `mend` if something else does.
    """
    where, found = public_name(address), _STATUS.search(message)
    status = found[1] if found else ""
    if status in ("401", "403"):
        return BrowserError(
            f"the browser at {where} refused the key (HTTP {status}).",
            "Check the key in its address or headers.",
        )
    if status == "428":
        return BrowserError(
            f"the server at {where} has another version of Playwright.",
            "Run the same major and minor version on both sides.",
        )
    if status in ("402", "429") or status.startswith("5"):
        return BrowserError(
            f"the service at {where} has no browser to give (HTTP {status}).",
            "Check its quota and its state.",
        )
    if cause := next((words for code, words in _UNREACHABLE.items() if code in message), ""):
        return BrowserError(f"no browser answers at {where}: {cause}.", start)
    if re.search(r"certificate|EPROTO|SSL routines", message):
        return BrowserError(
            f"no secure connection could be made to {where}.",
            "Check the address's scheme. NODE_EXTRA_CA_CERTS names a private authority.",
        )
    if re.search(r"Timeout \d+(\.\d+)?ms exceeded", message) and "<ws connected>" not in message:
        return BrowserError(f"no browser answers at {where}: the connection timed out.", start)
    answer = f" (HTTP {status})" if status else ""
    return BrowserError(f"{where} does not answer as {_KINDS[kind]}{answer}.", mend)


def public_name(address: str) -> str:
    """The scheme, host and port: a key may be in any other part."""
    with suppress(ValueError):
        parts = urlsplit(address)
        if "://" in address and parts.hostname:
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return f"{parts.scheme}://{host}" + (f":{parts.port}" if parts.port else "")
    return "that address"
