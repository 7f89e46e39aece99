"""An application on loopback, with a logged-in user and records that can be put back."""

import inspect
import os
import shutil
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import ClassVar, Self
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import Browser, Error, Page, Playwright, StorageState

from benchmarks.apps.application import START_SECONDS, TETHER, free_port
from benchmarks.apps.database import Database, Schema, Snapshot, copy_database, diff
from benchmarks.apps.install import DATABASE, SetupError, tail
from benchmarks.field import packages
from benchmarks.field.jobs import Job, Outcome, Write

USER, PASSWORD = "admin", "field-benchmark-7"
SETTLE_MS = 500  # for a write that is still on its way
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
BROWSER_ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
)
DIRECT = build_opener(ProxyHandler({}))


def launch(playwright: Playwright) -> Browser:
    """A Chromium that reaches loopback only."""
    names = filter(None, (os.environ.get("EVOSKILL_BROWSER"), *BROWSERS))
    path = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=path, args=BROWSER_ARGUMENTS)


class Application(ABC):
    """A context manager that installs and seeds if need be, serves a copy, and logs in.

    `reset` returns to the database as it was just after the log-in, so the session outlives it.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    jobs: ClassVar[Sequence[Job]]
    schema: ClassVar[Schema]
    database_file: ClassVar[str] = DATABASE

    version: str  # known once it is installed
    data: Path  # the folder of the database and of all else that the server writes
    seeded: Snapshot

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._session: StorageState | None = None
        self._servers: list[subprocess.Popen[bytes]] = []
        self._cleanup = ExitStack()
        self._log = packages.CACHE / self.name / "server.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    @abstractmethod
    def install(self) -> None:
        """Get the programs, and set `version`."""

    @abstractmethod
    def seed(self) -> None:
        """Fill the empty folder `data`. It may start servers."""

    @abstractmethod
    def serve(self) -> None:
        """Start the servers, with `start`."""

    @abstractmethod
    def log_in(self, page: Page) -> None:
        """Log in, and dismiss what greets a new user."""

    def facts(self) -> Snapshot:
        """The records, as the application's own database has them now."""
        return Database(self.data / self.database_file, self.schema).snapshot()

    def checkpoint(self) -> None:
        copy_database(self.data / self.database_file, self.data / "checkpoint")

    def reset(self) -> None:
        copy_database(self.data / "checkpoint", self.data / self.database_file)

    def prepare(self) -> Path:
        """Install and seed, unless the cache has that. Returns the folder of the seed."""

        def build(folder: Path) -> None:
            self.data = folder
            with self._cleanup:
                self.seed()
            self._servers.clear()

        self.install()
        module = Path(inspect.getfile(type(self)))
        project = sorted((packages.PROJECTS / self.name).glob("*.*"))
        sources = [path.read_text("utf-8") for path in (module, *project)]
        return packages.cached(f"{self.name}/seed", [self.version, *sources], build)

    def __enter__(self) -> Self:
        seed = self.prepare()
        with ExitStack() as failing:
            failing.push(self)
            self.data = self.scratch()
            shutil.copytree(seed, self.data, symlinks=True, dirs_exist_ok=True)
            self._log.write_text("")
            self.serve()
            with self._page() as page:
                self.log_in(page)
                page.wait_for_timeout(SETTLE_MS)
                self._session = page.context.storage_state()
            self.checkpoint()
            self.seeded = self.facts()
            failing.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def scratch(self) -> Path:
        """A private folder, which lasts as long as the servers that are started after it."""
        folder = tempfile.TemporaryDirectory(prefix=f"{self.name}-")
        return Path(self._cleanup.enter_context(folder))

    def start(
        self, command: packages.Command, ready: Callable[[], object],
        variables: Mapping[str, str] | None = None,
    ) -> None:  # fmt: skip
        """Start a server that ends with this process, and wait until `ready` no longer raises."""
        with self._log.open("a") as log:
            server = subprocess.Popen(
                [*TETHER, *command],
                cwd=self.data,
                env={**os.environ, **(variables or {})},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self._servers.append(self._cleanup.enter_context(server))
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            self.require_running()
            with suppress(OSError, SetupError):
                ready()
                return
            time.sleep(0.3)
        raise SetupError(f"{self.title} did not start; {self._log} ends:\n{tail(self._log)}")

    def answers_at(self, path: str) -> Callable[[], object]:
        return lambda: DIRECT.open(self.url + path, timeout=60).close()

    def require_running(self) -> None:
        if any(server.poll() is not None for server in self._servers):
            raise SetupError(f"{self.title} has stopped; {self._log} ends:\n{tail(self._log)}")

    @contextmanager
    def fresh_page(self) -> Iterator[Page]:
        """A blank, logged-in page, with the records as they were seeded."""
        self.reset()
        with self._page() as page:
            yield page
            page.wait_for_timeout(SETTLE_MS)
        self.require_running()

    def outcome(self, answers: Mapping[str, object] | None = None) -> Outcome:
        """What has been written since the last reset, with the answers that were given."""
        writes = [Write.of(change) for change in diff(self.seeded, self.facts())]
        return Outcome(writes, answers or {})

    @contextmanager
    def _page(self) -> Iterator[Page]:
        # After an error the context closes with its browser: an interrupted Playwright may hang.
        context = self._browser.new_context(
            storage_state=self._session,
            viewport={"width": 1280, "height": 800},
            locale="en-US",
            timezone_id="UTC",
        )
        yield context.new_page()
        for tab in context.pages:
            with suppress(Error):  # closing a page that is in the middle of navigating can hang
                tab.goto("about:blank", timeout=3000)
        context.close()
