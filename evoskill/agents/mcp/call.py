"""One tool call, as the work that answers it sees it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Reply:
    """A tool's answer: a text, and perhaps the same as data, or a JPEG."""

    text: str
    data: dict[str, Any] | None = None
    picture: bytes | None = None


class Call:
    """Carries progress to the client, and its cancellation to the work.

    Two calls have the same `signature` if they name the same tool with the same arguments.
    """

    def __init__(self, signature: str = "") -> None:
        self.signature, self.cancelled = signature, False
        self.progress: list[str] = []
        self._lock = threading.Lock()
        self._on_cancel: list[Callable[[], object]] = []
        self._on_answer: list[Callable[[], object]] = []

    def report(self, doing: str) -> None:
        self.progress.append(doing)

    def on_cancel(self, callback: Callable[[], object]) -> None:
        """It is called at once if the call has been cancelled already."""
        with self._lock:
            if not self.cancelled:
                self._on_cancel.append(callback)
                return
        callback()

    def on_answer(self, callback: Callable[[], object]) -> None:
        self._on_answer.append(callback)

    def cancel(self) -> None:
        """The client has given up. This may follow `answer`, if the two crossed on the way."""
        with self._lock:
            callbacks, self._on_cancel, self.cancelled = self._on_cancel, [], True
        for callback in callbacks:
            callback()

    def answer(self) -> None:
        """The reply is being sent."""
        callbacks, self._on_answer = self._on_answer, []
        for callback in () if self.cancelled else callbacks:
            callback()


def in_background(work: Callable[[], T]) -> "Future[T]":
    future: Future[T] = Future()
    threading.Thread(target=fulfil, args=(future, work), daemon=True).start()
    return future


def fulfil(future: "Future[T]", work: Callable[..., T], *arguments: Any) -> None:
    try:
        future.set_result(work(*arguments))
    except Exception as error:
        future.set_exception(error)
