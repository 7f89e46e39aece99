"""Finding and starting a Chromium."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Error, Playwright

from evoskill.errors import BrowserError, InputError
from evoskill.settings import Settings

QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync")
VIEWPORT = {"width": 1280, "height": 800}
_COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
)


def installed_browser(settings: Settings) -> str | None:
    """The configured or installed Chrome or Chromium. None leaves it to Playwright's own."""
    if settings.browser:
        if found := shutil.which(settings.browser):
            return found
        raise BrowserError(f"the browser setting names {settings.browser}, which is no program")
    places = [os.path.expandvars(place) for place in _PLACES]
    found_places = (place for place in places if Path(place).is_file())
    return next(filter(None, (*map(shutil.which, _COMMANDS), *found_places)), None)


def launch(playwright: Playwright, settings: Settings, args: Sequence[str] = ()) -> Browser:
    try:
        return playwright.chromium.launch(
            executable_path=installed_browser(settings),
            headless=not settings.headed,
            args=[*QUIET, *args],
        )
    except Error as error:
        cause = error.message.splitlines()[0]
        if settings.headed and "XServer" in error.message.replace(" ", ""):
            raise BrowserError("a visible browser needs a display, and there is none") from None
        raise BrowserError(
            f"no browser could be started ({cause}). Install Chrome or Chromium, run "
            "`playwright install chromium`, or name one in EVOSKILL_BROWSER."
        ) from None


def new_context(browser: Browser, options: Mapping[str, Any]) -> BrowserContext:
    state = options.get("storage_state")
    if isinstance(state, str | Path) and not Path(state).is_file():
        raise InputError(f"there is no saved log-in (storage state) at {state}")
    try:
        return browser.new_context(**{"viewport": VIEWPORT, **options})
    except (TypeError, ValueError, Error) as error:
        raise InputError(f"the browser context's options cannot be used: {error}") from None
