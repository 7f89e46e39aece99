"""A browser for each thread that needs one, up to `max_browsers`."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar

from playwright.sync_api import Browser, BrowserContext

from evoskill.errors import BrowserError
from evoskill.settings import Settings
from evoskill.surfaces.browser.host import BrowserNeeds, ThreadHost

T = TypeVar("T")


class HostPool:
    """A `Host` that lends each `run` a `ThreadHost`. The latest to come back is lent first."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._hosts: list[ThreadHost] = []
        self._idle: list[ThreadHost] = []
        self._changed = threading.Condition()
        self._closed = False

    @property
    def current(self) -> ThreadHost | None:
        """The one whose thread this is."""
        with self._changed:
            return next((host for host in self._hosts if host.is_current), None)

    @contextmanager
    def lend(self) -> Iterator[ThreadHost]:
        """Waits while all are in use."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._closed or self._idle or len(self._hosts) < self._settings.max_browsers
            )
            if self._closed:
                raise BrowserError("this library has been closed")
            if self._idle:
                host = self._idle.pop()
            else:
                self._hosts.append(host := ThreadHost(self._settings))
        try:
            yield host
        finally:
            with self._changed:
                if host.abandoned:
                    self._hosts.remove(host)
                else:
                    self._idle.append(host)
                self._changed.notify_all()

    def run(self, work: Callable[[], T]) -> T:
        if self.current:
            return work()
        with self.lend() as host:
            return host.run(work)

    def browser(self) -> Browser:
        return self._lent().browser()

    def remote_browser(self) -> AbstractContextManager[Browser]:
        return self._lent().remote_browser()

    def own_browser(self, options: Mapping[str, Any], needs: BrowserNeeds) -> BrowserContext:
        return self._lent().own_browser(options, needs)

    def on_caller(self, function: Callable[..., T]) -> Callable[..., T]:
        return host.on_caller(function) if (host := self.current) else function

    def close(self) -> None:
        """Waits for the runs that are under way."""
        with self._changed, ExitStack() as closing:
            self._closed = True
            self._changed.notify_all()
            for host in self._hosts:
                closing.callback(host.close)
            unlocked = closing.pop_all()
        unlocked.close()

    def _lent(self) -> ThreadHost:
        if host := self.current:
            return host
        raise BrowserError("this run's browser has been taken from it")
