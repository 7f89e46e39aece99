"""See to it that a browser starts: an installed one, else Playwright's, else Debian's."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing

from evoskill.errors import BrowserError, EvoskillError
from evoskill.settings import Settings, load_settings
from evoskill.surfaces.browser.host import ThreadHost
from evoskill.surfaces.browser.launch import installed_browser

DOWNLOAD_SECONDS = 600


def fault(settings: Settings) -> str:
    """Why no browser starts; empty if one does."""
    try:
        with closing(ThreadHost(settings)) as host:
            host.run(host.browser)
    except BrowserError as error:
        return str(error)
    return ""


def succeeds(*command: str, timeout: float | None = None) -> bool:
    print("+", shlex.join(command), flush=True)
    try:
        return subprocess.run(command, timeout=timeout, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def install_playwrights(settings: Settings) -> bool:
    playwright = (sys.executable, "-m", "playwright")
    if not succeeds(*playwright, "install", "chromium", timeout=DOWNLOAD_SECONDS):
        return False
    if fault(settings):  # a bare Linux lacks the libraries that it links to
        succeeds(*playwright, "install-deps", "chromium")
    return not fault(settings)


def install_debians() -> None:
    if shutil.which("apt-get"):
        root = ("sudo",) if os.geteuid() else ()
        apt = (*root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq")
        succeeds(*apt, "update")
        succeeds(*apt, "install", "-y", "chromium")
        # Faster for headless runs. It is asked for apart, since not every release has it.
        succeeds(*apt, "install", "-y", "chromium-headless-shell")


def main() -> str:
    settings = load_settings(headed=False)
    problem = fault(settings)
    # An installed browser is always the one used, so another would not help if it is broken.
    if not problem or installed_browser(settings):
        return problem
    print("No Chrome or Chromium is installed. Fetching Playwright's.", flush=True)
    if install_playwrights(settings):
        return ""
    print("That did not work. Trying the system's package.", flush=True)
    install_debians()
    return fault(settings)


if __name__ == "__main__":
    try:
        problem = main()
    except EvoskillError as error:
        problem = str(error)
    sys.exit(f"error: {problem}" if problem else 0)
