"""Browsers that evoskill starts itself."""

import asyncio
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

import psutil
from greenlet import getcurrent
from playwright.async_api import async_playwright
from playwright.sync_api import Browser, BrowserContext, Error, Playwright, sync_playwright

from evoskill.errors import BrowserError
from evoskill.settings import Settings
from evoskill.surfaces import awaiting
from evoskill.surfaces.browser import bridge, remote
from evoskill.surfaces.browser.launch import launch, launch_persistent

T = TypeVar("T")
_UNWINDING = 15  # seconds that interrupted work gets to store its run and close its page
_DELIVERY = 1  # and before that, to come back to Playwright from an agent's own code
_TIDYING = 1  # seconds for Playwright's driver to remove the profile of a killed browser


@dataclass(frozen=True)
class BrowserNeeds:
    """What an agent asks of its browser, in its attribute `_browser_needs`."""

    debugging_port: bool = False
    window: bool = False


class Host(Protocol):
    def run(self, work: Callable[[], T]) -> T:
        """Do `work` where the browser can be used."""

    def browser(self) -> Browser:
        """Started at first need, and again after a crash. Call it within `run`."""

    def remote_browser(self) -> AbstractContextManager[Browser]:
        """A new connection to the browser at `browser_url`. Call it within `run`."""

    def own_browser(self, options: Mapping[str, Any], needs: BrowserNeeds) -> BrowserContext:
        """The only context of a new browser, which closes with it. Call it within `run`."""

    def on_caller(self, function: Callable[..., T]) -> Callable[..., T]:
        """`function`, made to run on the thread that called `run`."""

    def close(self) -> None: ...


class _Owner:
    def __init__(self, settings: Settings, start: Callable[[], Playwright]) -> None:
        self._settings, self._start = settings, start
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None

    def browser(self) -> Browser:
        if self._browser is None or not self._browser.is_connected():
            self._playwright = self._playwright or self._start()
            self._browser = launch(self._playwright, self._settings)
        return self._browser

    def remote_browser(self) -> AbstractContextManager[Browser]:
        self._playwright = self._playwright or self._start()
        return remote.connected(self._playwright, self._settings)

    def own_browser(self, options: Mapping[str, Any], needs: BrowserNeeds) -> BrowserContext:
        self._playwright = self._playwright or self._start()
        headed = self._settings.headed or needs.window
        settings = self._settings.model_copy(update={"headed": headed})
        # Chromium picks a free port, and listens on loopback only.
        args = ["--remote-debugging-port=0"] if needs.debugging_port else []
        return launch_persistent(self._playwright, settings, options, args)

    def _stop(self) -> None:
        with suppress(Error):
            if self._browser:
                self._browser.close()
        if self._playwright:
            self._playwright.stop()
        self._playwright = self._browser = None


async def _start_async() -> Any:
    """A start that is cancelled half-way would leave Playwright's driver running."""
    starting = asyncio.ensure_future(async_playwright().start())
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        await (await starting).stop()
        raise


class LoopHost(_Owner):
    """An asynchronous browser on the caller's event loop. Use it under `awaiting.run_sync`."""

    def __init__(self, settings: Settings) -> None:
        def start() -> Any:
            started: Any = _start_async()
            return bridge.wrap(awaiting.resolve(started))

        super().__init__(settings, start)

    def run(self, work: Callable[[], T]) -> T:
        return work()

    def on_caller(self, function: Callable[..., T]) -> Callable[..., T]:
        return function

    def close(self) -> None:
        self._stop()


class ThreadHost(_Owner):
    """A browser on a thread of its own, since one thread can hold only one Playwright."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, self._start_playwright)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._work: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._errands: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._turn = threading.RLock()
        self._done: Future[Any] = Future()
        self._driver: psutil.Process | None = None
        self._closed = False
        self.abandoned = False
        """Its thread is stuck, and its browser has been killed."""
        self._thread = threading.Thread(target=self._serve, name="evoskill-browser", daemon=True)

    def _start_playwright(self) -> Playwright:
        manager: Any = sync_playwright()
        playwright: Playwright = manager.start()
        self._loop, self._worker = asyncio.get_running_loop(), getcurrent()
        # Playwright has no public way to be ended from another thread.
        with suppress(AttributeError):
            self._driver = psutil.Process(manager._client._transport._proc.pid)
        return playwright

    @property
    def is_current(self) -> bool:
        return threading.current_thread() is self._thread

    def _serve(self) -> None:
        while (work := self._work.get()) is not None:
            work()
        if self._playwright and self.abandoned:  # the stuck work has woken, and left its loop open
            with suppress(Exception):
                self._playwright.stop()

    def run(self, work: Callable[[], T]) -> T:
        if self.is_current:
            return work()
        with self._turn:
            if self.abandoned:
                raise BrowserError("this library's browser was interrupted; open the library again")
            if self._closed:
                raise BrowserError("this library has been closed")
            if self._thread.ident is None:
                self._thread.start()
            done: Future[T] = Future()
            self._done = done
            errands = self._errands = SimpleQueue()
            done.add_done_callback(lambda _: errands.put(None))
            self._work.put(partial(self._answer, done, work))
            try:
                while (errand := errands.get()) is not None:
                    errand()
            except KeyboardInterrupt:
                try:
                    if self._interrupt(done):
                        wait([done], _UNWINDING)
                finally:
                    if not done.done():
                        self._kill()
                raise
            return done.result()

    def _answer(self, done: "Future[T]", work: Callable[[], T]) -> None:
        own: Future[T] = Future()
        _fulfil(own, work)
        if not self.abandoned:
            _fulfil(done, own.result)

    def abandon(self, instead: Callable[[], object]) -> bool:
        """Kill the browser under stuck work. Its `run` then returns what `instead` gives."""
        if self._driver is None:  # with its browser alive, the work could still write
            return False

        def end() -> object:
            self._kill()
            return instead()

        # The stuck work may wake as its browser dies, and must not be the one to answer.
        self.abandoned = True
        _fulfil(self._done, end)
        return True

    def _kill(self) -> None:
        """With the driver goes a remote browser's connection, and so the run's context."""
        self.abandoned = True
        self._work.put(None)
        if self._driver is None:
            return
        with suppress(psutil.NoSuchProcess):
            if browsers := self._driver.children(recursive=True):
                for process in browsers:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                time.sleep(_TIDYING)
            self._driver.kill()
            # Not `wait`, which would take the exit status that asyncio is waiting for.
            deadline = time.monotonic() + _UNWINDING
            while self._driver.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)

    def _interrupt(self, work: "Future[Any]") -> bool:
        """Pass Ctrl-C on to the browser's thread, where it next waits for Playwright.

        False if it does not do so soon: Python cannot wake another thread from a sleep or a read.
        """
        arrived = threading.Event()
        work.add_done_callback(lambda _: arrived.set())

        def throw() -> None:
            arrived.set()
            if not work.done():
                self._worker.throw(KeyboardInterrupt)

        if self._loop is not None and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(throw)
        return arrived.wait(_DELIVERY)

    def on_caller(self, function: Callable[..., T]) -> Callable[..., T]:
        def errand(*arguments: Any) -> T:
            if not self.is_current:
                return function(*arguments)
            done: Future[T] = Future()
            self._errands.put(partial(_fulfil, done, partial(function, *arguments)))
            return done.result()

        return errand

    def close(self) -> None:
        # Its own thread would wait for the turn of the very caller that it works for.
        with nullcontext() if self.is_current else self._turn:
            if self._thread.is_alive() and not self.abandoned:
                self.run(self._stop)
                self._work.put(None)
                self._thread.join()
            self._closed = True


def _fulfil(future: "Future[T]", work: Callable[[], T]) -> None:
    try:
        settle = partial(future.set_result, work())
    except BaseException as error:
        settle = partial(future.set_exception, error)
    with suppress(InvalidStateError):  # the work was abandoned, and has come back after all
        settle()
