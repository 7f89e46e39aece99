"""`evoskill doctor`: does this installation work, and if not, what to do."""

import platform
import shutil
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.cli.commands.doctor.library import Finding, check_library
from evoskill.cli.io.console import coloured, count, fields, joined, lines, print_json, say, styled
from evoskill.cli.options import JsonOption, LibraryOption, settings_for
from evoskill.errors import BrowserError, EvoskillError

if TYPE_CHECKING:
    from evoskill.settings import Settings

_STATUS_WIDTH, _CHECK_WIDTH = 9, 12
_EXTRAS = {
    "demo": ("django", "`evoskill demo`"),
    "mcp": ("mcp", "`evoskill mcp`"),
    "openai": ("openai", "the OpenAI agent and judge"),
    "pixels": ("rapidocr", "canvases and desktop applications"),
    "ui": ("fastapi", "`evoskill ui`"),
}


def doctor(
    repair: Annotated[
        bool, typer.Option("--repair", help="Mend the library, keeping a copy of what is changed.")
    ] = False,
    live: Annotated[
        bool,
        typer.Option("--live", help="Also make one paid call to each configured model provider."),
    ] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Check the browser, the text model and the library.

    Without --repair it changes nothing, but downloads the text model at first use. The exit
    status is 1 if a problem remains.
    """
    findings = []
    for finding in _run_checks(settings_for(library), live, repair):
        findings.append(finding)
        if not as_json:
            _print(finding)  # at once, since some checks take seconds
    problems = sum(finding.status == "problem" for finding in findings)
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        say()
        say(f"Found {count(problems, 'problem')}." if problems else "No problems.", style="bold")
    raise typer.Exit(1 if problems else 0)


def _print(finding: Finding) -> None:
    gap = " " * (_STATUS_WIDTH - len(finding.status))
    label = joined(coloured(finding.status), f"{finding.check:<{_CHECK_WIDTH}}", between=gap)
    remedy = styled(finding.remedy or "", "dim" if finding.status == "absent" else "")
    fields([(label, lines([finding.detail, remedy]))], indent=0)


def _run_checks(settings: "Settings", live: bool, repair: bool) -> Iterator[Finding]:
    yield Finding("python", "ok", f"{platform.python_version()} on {platform.system()}")
    yield _check_browser(settings)
    if settings.browser_url:
        yield _check_remote_browser(settings, settings.browser_url.get_secret_value())
    yield _check_text_model(settings)
    yield from check_library(settings, repair)
    for extra, (module, purpose) in _EXTRAS.items():
        if find_spec(module):
            yield Finding(f"{extra} extra", "ok", "installed")
        else:
            remedy = f'In a checkout: pip install ".[{extra}]"'
            yield Finding(f"{extra} extra", "absent", f"Needed only for {purpose}.", remedy)
    if settings.desktop_apps:
        yield _check_desktop(settings)
    if live:
        yield from _check_providers(settings)


def _check_browser(settings: "Settings") -> Finding:
    from playwright.sync_api import Error

    from evoskill.surfaces.browser.host import ThreadHost
    from evoskill.surfaces.browser.launch import installed_browser
    from evoskill.surfaces.browser.pages import open_page

    def start() -> str:
        with open_page(host, {}) as page:
            page.screenshot()
            return host.browser().version

    try:
        with closing(ThreadHost(settings)) as host:
            version = host.run(start)
    except (EvoskillError, Error) as error:
        remedy = (
            "Install Chrome or Chromium, or run `playwright install --with-deps chromium`. "
            "EVOSKILL_BROWSER names the one to use."
        )
        cause = error.problem if isinstance(error, BrowserError) else str(error)
        if settings.browser_url:
            return Finding("browser", "absent", "None starts here, so `learn` cannot run.", remedy)
        return Finding("browser", "problem", cause.partition("\n")[0], remedy)
    where = installed_browser(settings) or "Playwright's own"
    return Finding("browser", "ok", f"Chromium {version} starts ({where})")


def _check_remote_browser(settings: "Settings", address: str) -> Finding:
    from playwright.sync_api import Error

    from evoskill.surfaces.browser.host import ThreadHost
    from evoskill.surfaces.browser.pages import open_page
    from evoskill.surfaces.browser.remote import public_name

    def connect() -> str:
        with open_page(host, {}, remote=True) as page:
            page.screenshot()
            return page.context.browser.version if page.context.browser else ""

    where = public_name(address)
    try:
        with closing(ThreadHost(settings)) as host:
            return Finding("remote", "ok", f"Chromium {host.run(connect)} answers at {where}")
    except EvoskillError as error:
        return Finding("remote", "problem", str(error))
    except Error:
        return Finding("remote", "problem", f"The browser at {where} could not show a page.")


def _check_desktop(settings: "Settings") -> Finding:
    from evoskill.surfaces.desktop.launch import require_desktop, words_of
    from evoskill.surfaces.desktop.xvfb import require

    try:
        require_desktop()
        require("Xvfb", "xvfb")
        programs = [word for line in settings.desktop_apps.values() for word in words_of(line)[:1]]
    except EvoskillError as error:
        return Finding("desktop", "problem", str(error))
    if missing := [program for program in programs if not shutil.which(program)]:
        return Finding(
            "desktop", "problem", f"There is no program {missing[0]}.", "See EVOSKILL_DESKTOP_APPS."
        )
    return Finding("desktop", "ok", f"can start {', '.join(settings.desktop_apps)}")


def _check_text_model(settings: "Settings") -> Finding:
    from evoskill.providers.onnx import NoRuntimeError
    from evoskill.providers.text_encoder import LexicalEncoder, open_encoder

    if settings.encoder == LexicalEncoder.name:
        return Finding("text model", "absent", "Turned off: tasks are matched by their words.")
    try:
        open_encoder(settings.encoder).encode("Save")
    except NoRuntimeError as error:
        return Finding("text model", "absent", f"Tasks are matched by their words: {error}.")
    except Exception as error:  # the hub, its HTTP client and onnxruntime share no base class
        cause = str(error).strip().partition("\n")[0]
        remedy = (
            "Allow huggingface.co once, or set EVOSKILL_ENCODER to a folder that holds the model. "
            "Until then, tasks are matched by their words."
        )
        return Finding("text model", "problem", f"{settings.encoder} did not load: {cause}", remedy)
    return Finding("text model", "ok", f"{settings.encoder} loads")


def _check_providers(settings: "Settings") -> Iterator[Finding]:
    from evoskill.providers.probe import probe_all

    probes = probe_all(settings)
    for probe in probes:
        if not probe.configured:
            yield Finding(probe.provider, "absent", probe.detail)
        else:
            yield Finding(probe.provider, "ok" if probe.ok else "problem", probe.detail)
    if not any(probe.configured for probe in probes):
        remedy = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY."
        yield Finding("providers", "problem", "None is configured, so none was called.", remedy)
