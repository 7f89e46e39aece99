"""One run, turned inside out: its agent does whatever the next tool call asks."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from evoskill.agents.mcp.outline import Outline
from evoskill.library import Library
from evoskill.model.task import Task
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.runtime.hooks import Check
from evoskill.runtime.result import RunResult

T = TypeVar("T")
_Errand = tuple[Callable[[Episode], Any], "Future[Any]"]


def in_background(work: Callable[[], T]) -> "Future[T]":
    future: Future[T] = Future()
    threading.Thread(target=_fulfil, args=(future, work), daemon=True).start()
    return future


def _fulfil(future: "Future[T]", work: Callable[..., T], *arguments: Any) -> None:
    try:
        future.set_result(work(*arguments))
    except Exception as error:
        future.set_exception(error)


class Job:
    def __init__(self, library: Library, task: Task, check: Check | None) -> None:
        self.task, self.outline = task, Outline()
        self._errands: SimpleQueue[_Errand] = SimpleQueue()
        self._finished = False
        # With no `approve`, every request waits in the review queue for a person.
        wrapped = library.wrap(self._agent, check=check)
        self._result = in_background(lambda: wrapped.run(task))

    @property
    def is_open(self) -> bool:
        return not self._result.done()

    @property
    def broke(self) -> bool:
        """It ended with no run, as when no browser could be started."""
        return self._result.done() and self._result.exception() is not None

    def result(self) -> RunResult:
        return self._result.result()

    def do(self, work: Callable[[Episode], T]) -> T | None:
        """What `work` gave on the browser's thread, or None if the run ended before its turn."""
        done: Future[Any] = Future()
        self._errands.put((work, done))
        wait([done, self._result], return_when=FIRST_COMPLETED)
        return done.result() if done.done() else None

    def finish(self, success: bool, outputs: dict[str, str], reason: str) -> RunResult:
        def claim(episode: Episode) -> None:
            episode.finish(success, outputs, reason)
            self._finished = True

        self.do(claim)
        return self.result()

    def _agent(self, episode: Episode) -> None:
        driver = DriverAccess(episode)
        while not self._finished and not episode.stopped:
            if not driver.wait_for(lambda: not self._errands.empty()):
                return
            work, done = self._errands.get()
            _fulfil(done, work, episode)
