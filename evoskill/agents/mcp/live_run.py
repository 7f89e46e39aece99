"""A run that lasts over several tool calls: its agent does whatever the next one asks."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from evoskill.agents.mcp.call import fulfil, in_background
from evoskill.library import Library
from evoskill.model.approval import ApprovalRequest
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.runtime.hooks import Hooks
from evoskill.runtime.result import RunResult
from evoskill.wrapped import WrappedAgent

T = TypeVar("T")
_POLL = 0.02


class Hold(NamedTuple):
    """A step that waits for a person."""

    request: ApprovalRequest
    released: "Future[bool]"


class LiveRun:
    """The run is on the browser's thread, and these methods are for any other."""

    def __init__(self, library: Library, hooks: Hooks, *, has_agent: bool) -> None:
        self.run_id = ""
        """Empty until it has begun, and for good if a stored result stands in for it."""
        self.on_begin: Callable[[str], object] = lambda run_id: None
        self.on_action: Callable[[str], object] = lambda action: None
        self._queue: SimpleQueue[tuple[Callable[[Episode], Any], Future[Any]]] = SimpleQueue()
        self._cancelled = threading.Event()
        self._hold: Hold | None = None
        # With no `approve`, every request waits in the review queue for a person.
        hooks = replace(
            hooks, cancelled=self._cancelled.is_set, began=self._began, hold=self._held,
            acting=lambda action: self.on_action(action),
        )  # fmt: skip
        self._wrapped = WrappedAgent(library, self._agent if has_agent else None, hooks, False)
        self._result: Future[RunResult] = Future()

    def start(self, how: Callable[[WrappedAgent], RunResult]) -> None:
        self._result = in_background(lambda: how(self._wrapped))

    @property
    def is_open(self) -> bool:
        return not self._result.done()

    @property
    def broke(self) -> bool:
        """It ended with no run, as when no browser could be started."""
        return self._result.done() and self._result.exception() is not None

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def hold(self) -> Hold | None:
        hold = self._hold
        return hold if hold and not hold.released.done() else None

    def result(self) -> RunResult:
        return self._result.result()

    def submit(self, work: Callable[[Episode], T]) -> "Future[T]":
        """The future is never done if the run ends before the work's turn."""
        done: Future[T] = Future()
        self._queue.put((work, done))
        return done

    def wait(self, work: "Future[Any] | None" = None) -> None:
        """Until the work is done, the run has ended, or a step waits for a person."""
        awaited = [self._result, *([work] if work else [])]
        while not (self.hold or wait(awaited, _POLL, FIRST_COMPLETED).done):
            pass

    def release(self, *, ask_again: bool) -> None:
        """End the hold. The run goes on only if it then finds an approval in the queue."""
        if hold := self.hold:
            with suppress(InvalidStateError):  # it has just reached its time limit
                hold.released.set_result(ask_again)

    def cancel(self) -> None:
        self._cancelled.set()

    def await_end(self) -> None:
        """For a run that has been told to end. Any step that waits for a person is given up."""
        while not wait([self._result], _POLL).done:
            if not self.cancelled:
                self.release(ask_again=False)

    def _began(self, run_id: str) -> None:
        self.run_id = run_id
        self.on_begin(run_id)

    def _held(self, request: ApprovalRequest) -> "Future[bool]":
        self._hold = hold = Hold(request, Future())
        return hold.released

    def _agent(self, episode: Episode) -> None:
        driver = DriverAccess(episode)
        while not (driver.has_finished or episode.stopped):
            if not driver.wait_for(lambda: not self._queue.empty()):
                return
            work, done = self._queue.get()
            fulfil(done, work, episode)
