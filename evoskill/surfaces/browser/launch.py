"""Finding and starting a Chromium."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Error, Playwright

from evoskill.errors import BrowserError, InputError
from evoskill.settings import Settings

QUIET_FLAGS = ("--disable-background-networking", "--disable-component-update", "--disable-sync")
VIEWPORT = {"width": 1280, "height": 800}
_COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
_EDGE_COMMANDS = ("microsoft-edge", "microsoft-edge-stable", "msedge")
_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_INSTALL_PATHS = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
    r"%ProgramFiles%\Microsoft\Edge\Application\msedge.exe",
    r"%LocalAppData%\Microsoft\Edge\Application\msedge.exe",
)


def installed_browser(settings: Settings) -> str | None:
    """The configured or installed Chrome, Chromium or Edge. None leaves it to Playwright's own."""
    if settings.browser:
        if found := shutil.which(settings.browser):
            return found
        raise BrowserError(f"the browser setting names {settings.browser}, which is no program")
    # The shell has no windows to build, so a new context costs a fraction of the time.
    if not settings.headed and (shell := _first_on_path(_HEADLESS_SHELLS)):
        return shell
    if browser := _first_on_path(_COMMANDS):
        return browser
    paths = map(os.path.expandvars, _INSTALL_PATHS)
    return next((path for path in paths if Path(path).is_file()), _first_on_path(_EDGE_COMMANDS))


def _first_on_path(commands: Sequence[str]) -> str | None:
    return next(filter(None, map(shutil.which, commands)), None)


def launch(playwright: Playwright, settings: Settings, args: Sequence[str] = ()) -> Browser:
    try:
        return playwright.chromium.launch(**_launch_options(settings, args))
    except Error as error:
        raise _launch_error(error, settings) from None


def launch_persistent(
    playwright: Playwright, settings: Settings, options: Mapping[str, Any], args: Sequence[str]
) -> BrowserContext:
    """A browser for one run, whose default context has the `options` of `new_context`.

    A CDP client's new tabs land in the default context, and its new contexts inherit the proxy.
    """
    context_options = {"viewport": VIEWPORT, **options}
    state = _read_storage_state(context_options)
    context_options.pop("storage_state", None)
    try:
        # With no folder named, Playwright makes a temporary profile and removes it afterwards.
        context = playwright.chromium.launch_persistent_context(
            "", **_launch_options(settings, args), **context_options
        )
    except TypeError as error:
        raise _options_error(error) from None
    except Error as error:
        raise _launch_error(error, settings) from None
    try:
        if state:
            context.set_storage_state(state)
    except (ValueError, Error) as error:
        context.close()
        raise _options_error(error) from None
    return context


def new_context(browser: Browser, options: Mapping[str, Any]) -> BrowserContext:
    state = _read_storage_state(options)
    try:
        return browser.new_context(**{"viewport": VIEWPORT, **options, "storage_state": state})
    except (TypeError, ValueError, Error) as error:
        raise _options_error(error) from None


def _launch_options(settings: Settings, args: Sequence[str]) -> dict[str, Any]:
    return {
        "executable_path": installed_browser(settings),
        "headless": not settings.headed,
        "args": [*QUIET_FLAGS, *args],
    }


def _read_storage_state(options: Mapping[str, Any]) -> Any:
    """Read here, since Playwright takes neither a BOM nor UTF-16, as Windows tools write them."""
    state = options.get("storage_state")
    if not isinstance(state, str | Path):
        return state
    if not Path(state).is_file():
        raise InputError(f"there is no saved log-in (storage state) at {state}")
    try:
        saved = json.loads(Path(state).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"the saved log-in at {state} cannot be read as JSON: {error}") from None
    if not isinstance(saved, dict) or not saved.keys() & {"cookies", "origins"}:
        raise InputError(f"{state} is no Playwright storage state: it has no cookies or origins")
    return saved


def _options_error(error: Exception) -> InputError:
    return InputError(f"the browser context's options cannot be used: {error}")


def _launch_error(error: Error, settings: Settings) -> BrowserError:
    why = (
        " Learning needs one on this machine, even with browser_url."
        if settings.browser_url
        else ""
    )
    if settings.headed and "XServer" in error.message.replace(" ", ""):
        return BrowserError("a visible browser needs a display, and there is none")
    return BrowserError(
        f"no browser could be started ({error.message.splitlines()[0]}).{why}",
        remedy="Install Chrome or Chromium, run `playwright install chromium`, or name one in "
        "EVOSKILL_BROWSER.",
    )
