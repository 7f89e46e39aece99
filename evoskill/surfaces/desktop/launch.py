"""Starting a desktop application for one run. This module is light; what it opens is not."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING

from evoskill.errors import EvoskillError, InputError, MissingExtraError
from evoskill.model.text import squeeze
from evoskill.model.urls import desktop_app, origin_of
from evoskill.settings import Settings, Variation
from evoskill.surfaces.desktop.xvfb import require, virtual_display
from evoskill.surfaces.protocol import Surface

if TYPE_CHECKING:
    from evoskill.surfaces.desktop.display import Display, Window

_SIZE, _OTHER_SIZE, _MOVED = (1440, 900), (1600, 1000), (170, 110)
_VARIED: dict[Variation, dict[str, str]] = {
    "dark": {"GTK_THEME": "Adwaita:dark"},
    "zoom": {"GDK_DPI_SCALE": "1.25", "QT_SCALE_FACTOR": "1.25"},
}
# A second copy of a program would otherwise hand its work to the one on the user's own desktop.
_APART = {
    "DBUS_SESSION_BUS_ADDRESS": "disabled:", "NO_AT_BRIDGE": "1", "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
}  # fmt: skip
_PROGRAMS = (".py", ".jar", ".sh", ".tcl", ".js", ".exe")
_OF_THE_SESSION = ("WAYLAND_DISPLAY", "SESSION_MANAGER")


def live_command(url: str, settings: Settings) -> str:
    name = desktop_app(url)
    if name not in settings.desktop_apps:
        raise InputError(
            f"nothing says how to start {origin_of(url)}: name it in the setting desktop_apps, "
            f"""as in EVOSKILL_DESKTOP_APPS='{{"{name}": "COMMAND"}}'"""
        )
    return settings.desktop_apps[name]


def words_of(command: str) -> list[str]:
    try:
        return [os.path.expanduser(word) for word in shlex.split(command)]  # noqa: PTH111
    except ValueError as error:
        raise InputError(f"the application's command cannot be read: {error}") from None


def data_of(command: str) -> set[str]:
    """The files and folders that a command names, apart from programs."""
    words = [part for word in words_of(command)[1:] for part in {word, *word.split()}]
    paths = (Path(word.rpartition("=")[2]) for word in words if word.rpartition("=")[2])
    return {
        os.path.realpath(path)
        for path in paths
        if os.path.exists(path) and path.suffix not in _PROGRAMS and path.parent.name != "bin"  # noqa: PTH110
    }


def require_desktop() -> None:
    if not all(map(find_spec, ("mss", "Xlib", "cv2", "rapidocr"))):
        raise MissingExtraError("A desktop application", "pixels")
    require("xdotool", "xdotool")


@contextmanager
def open_desktop(
    url: str, command: str, settings: Settings, agent: object = None, *,
    sandboxed: bool = False, variations: Collection[Variation] = (),
) -> Iterator[Surface]:  # fmt: skip
    """On a virtual display the application ends with the run. On the user's it stays open."""
    needs, timeout = getattr(agent, "_browser_needs", None), settings.timeout
    if needs and needs.debugging_port:
        raise InputError("that agent drives a browser, and cannot work in a desktop application")
    visible = not sandboxed and (settings.headed or bool(needs and needs.window))
    require_desktop()
    from evoskill.surfaces.desktop.display import Display
    from evoskill.surfaces.desktop.surface import DesktopSurface

    with ExitStack() as stack:
        if not sandboxed:
            stack.enter_context(
                _alone(url, os.environ.get("DISPLAY", "") if visible else "", command)
            )
        folder = Path(
            stack.enter_context(
                tempfile.TemporaryDirectory(prefix="evoskill-", ignore_cleanup_errors=True)
            )
        )
        if visible:
            variables = {"DISPLAY": os.environ.get("DISPLAY", "")}
            if not variables["DISPLAY"]:
                raise EvoskillError("there is no display to show the application on: set DISPLAY")
            environment = {**os.environ, "GDK_BACKEND": "x11", "QT_QPA_PLATFORM": "xcb"}
        else:
            size = _OTHER_SIZE if "viewport" in variations else _SIZE
            variables = stack.enter_context(virtual_display(folder, size))
            environment = _environment(folder, sandboxed, variations) | variables
        name = desktop_app(url) if visible else ""
        display = stack.enter_context(closing(Display(variables, name)))
        process, window = None, _top(display)
        if window is None:
            process = _start(url, command, environment, folder / "output")
            display.session = process.pid
            if not visible:
                stack.callback(_stop, process)
            window = _await_window(display, process, folder / "output", timeout)
        display.answers(window, timeout)
        if "viewport" in variations:
            display.move(window, *_MOVED)
        display.focus(window, lift=visible)

        def has_failed() -> bool:
            """Of a program that was open already, only its windows tell."""
            status = process.poll() if process else 0
            return bool(status) or (status == 0 and _top(display) is None)

        yield DesktopSurface(origin_of(url), display, timeout, has_failed)


@contextmanager
def _alone(url: str, display: str, command: str) -> Iterator[None]:
    """Two copies of a program on one file would each save over the other's work."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        for shared in {display, *(data_of(command) or [desktop_app(url)])} - {""}:
            name = f"evoskill-{os.getuid()}-{sha256(shared.encode()).hexdigest()[:16]}.lock"
            try:
                stack.enter_context(FileLock(Path(tempfile.gettempdir(), name), timeout=0))
            except Timeout:
                raise EvoskillError(f"another run is working in {origin_of(url)}") from None
        yield


def _environment(
    folder: Path, sandboxed: bool, variations: Collection[Variation]
) -> dict[str, str]:
    """In a sandbox the user's own settings, log-ins and recent files are out of its way."""
    dropped = (
        *_OF_THE_SESSION,
        "EVOSKILL_",
        *(
            ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
            if sandboxed
            else ()
        ),
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith(dropped)} | _APART
    for name in ("XDG_RUNTIME_DIR", *(("HOME", "TMPDIR") if sandboxed else ())):
        (folder / name).mkdir(mode=0o700)
        environment[name] = str(folder / name)
    for variation in variations:
        environment |= _VARIED.get(variation, {})
    return environment


def _start(
    url: str, command: str, environment: dict[str, str], log: Path
) -> subprocess.Popen[bytes]:
    if not (words := words_of(command)):
        raise InputError(f"{origin_of(url)} has no open window, and no command that starts it")
    try:
        with log.open("wb") as output:
            return subprocess.Popen(
                words, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                start_new_session=True,
            )  # fmt: skip
    except OSError as error:
        raise EvoskillError(f"{words[0]} could not be started: {error.strerror}") from None


def _stop(process: subprocess.Popen[bytes]) -> None:
    for how in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, how)
            process.wait(5)
            return


def _top(display: "Display") -> "Window | None":
    return next((w for w in reversed(display.windows()) if w.kind in ("main", "dialog")), None)


def _await_window(
    display: "Display", process: subprocess.Popen[bytes], log: Path, timeout: float
) -> "Window":
    deadline = monotonic() + timeout
    while (window := _top(display)) is None:
        status = process.poll()
        if status or monotonic() > deadline:
            how = f"ended with status {status}" if status else f"opened no window in {timeout:g} s"
            said = squeeze(log.read_text(errors="replace")[-400:])
            raise EvoskillError(f"the application {how}. {said and f'It said: {said}'}".strip())
        sleep(0.05)
    return window
