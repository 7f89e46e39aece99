"""One running copy of an application."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Self
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, build_opener

from playwright.sync_api import StorageState

from benchmarks.apps.database import Database, copy_database
from benchmarks.apps.install import CACHE, DATABASE, Installation, SetupError, tail
from benchmarks.apps.releases import RELEASES, Release

START_SECONDS = 180
TETHER = (sys.executable, "-I", Path(__file__).with_name("tether.py"))
CSRF_FIELD = re.compile(r'name="(csrf\w+)"[^>]*?value="([^"]+)"')


class Application:
    """A context manager that sets a release up if need be, and serves it on a loopback port.

    Each copy has its own database, so several can run at once.
    """

    url: str  # the origin, with no trailing slash
    database: Database

    def __init__(
        self, name: str | Release, *,
        port: int | None = None, log: str = "server.log", cache: Path = CACHE,
    ) -> None:  # fmt: skip
        """`port` keeps the origin the same between starts; the default is any free one."""
        if isinstance(name, str) and name not in RELEASES:
            raise ValueError(f"Unknown application {name!r}; choose from {', '.join(RELEASES)}")
        self.release = RELEASES[name] if isinstance(name, str) else name
        self.installation = Installation(self.release, cache)
        self.log = self.installation.home / log
        self._port = port

    def __enter__(self) -> Self:
        self.installation.ensure()
        with ExitStack() as stack:
            data = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix=f"{self.release.name}-"))
            )
            copy_database(self.installation.seeded, data / DATABASE)
            self.database = Database(data / DATABASE, self.release.schema)
            port = free_port(self._port)
            self.url = f"http://127.0.0.1:{port}"
            serve = [argument.format(port=port) for argument in self.release.serve]
            self._server = server = subprocess.Popen(
                [*TETHER, self.installation.python, *serve],
                cwd=data,
                env=self.installation.environment(data),
                stdin=subprocess.PIPE,
                stdout=stack.enter_context(self.log.open("w")),
                stderr=subprocess.STDOUT,
            )
            stack.enter_context(server)  # leaving it closes the pipe, and waits
            self._wait_for(server)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def require_running(self) -> None:
        if self._server.poll() is not None:
            raise SetupError(f"{self.release.name} has stopped; {self.log} ends:\n{tail(self.log)}")

    def reset(self) -> None:
        """Put the seeded records back. The server keeps running and log-ins stay valid."""
        copy_database(self.installation.seeded, self.database.path)

    def storage_state(self) -> StorageState:
        """Log in as the administrator, for `browser.new_context(storage_state=...)`."""
        jar = CookieJar()
        opener, url = _opener(jar), self.url + self.release.login_path
        with opener.open(url, timeout=60) as reply:
            form = {**dict(CSRF_FIELD.findall(reply.read().decode())), **self.release.login_form}
        try:
            with opener.open(url, urlencode(form).encode(), timeout=60) as reply:
                refused = reply.url.startswith(url)
        except HTTPError as error:
            raise SetupError(f"Logging in at {url} failed: {error}\n{tail(self.log)}") from error
        if refused:
            raise SetupError(f"{url} refused the administrator's log-in")
        self.reset()  # the log-in is noted in the user's record
        return {
            "cookies": [
                {
                    "name": cookie.name,
                    "value": cookie.value or "",
                    "domain": "127.0.0.1",
                    "path": cookie.path,
                    "expires": -1,
                    "httpOnly": cookie.has_nonstandard_attr("HttpOnly"),
                    "secure": False,
                    "sameSite": "Lax",
                }
                for cookie in jar
            ],
            "origins": [],
        }

    def _wait_for(self, server: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            try:
                _opener(CookieJar()).open(self.url + self.release.login_path, timeout=60).close()
                return
            except HTTPError:
                break  # it is up, and broken
            except OSError:
                time.sleep(0.2)
        raise SetupError(f"{self.release.name} did not start; {self.log} ends:\n{tail(self.log)}")


def _opener(jar: CookieJar) -> OpenerDirector:
    return build_opener(ProxyHandler({}), HTTPCookieProcessor(jar))


def free_port(wanted: int | None = None) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted or 0)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise SetupError(f"Port {wanted} is not free: {error}") from error
