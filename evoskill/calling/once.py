"""Doing what a request id stands for at most once, across threads, processes and kills."""

from collections.abc import Callable
from time import monotonic
from uuid import UUID

from evoskill.errors import InputError, LibraryError, NotFoundError
from evoskill.model.base import new_id
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.trajectory import Run
from evoskill.runtime.lifecycle.feedback import close_abandoned
from evoskill.store.store import Store

MAX_LENGTH = 200
_POLL = 0.1


def checked_id(request_id: object) -> str:
    text = str(request_id)
    is_usable = isinstance(request_id, str | int | UUID) and not isinstance(request_id, bool)
    if not (is_usable and text.strip() and text.isprintable() and len(text) <= MAX_LENGTH):
        raise InputError(f"a request_id is printable text of 1 to {MAX_LENGTH} characters")
    return text


class Once:
    """One caller's turn at a request id. Call `wait`, then `earlier`, then `begin`, and `close`."""

    def __init__(self, store: Store, request_id: str, digest: str) -> None:
        self._store, self._id, self._digest = store, request_id, digest
        self._release: Callable[[], None] | None = None
        self._latest: str | None = None

    def wait(self, sleep: Callable[[float], object]) -> None:
        """Wait for any other caller with this id to end."""
        deadline = monotonic() + self._store.settings.max_seconds
        while (release := self._store.request_ids.try_lock(self._id)) is None:
            if monotonic() > deadline:
                raise self._taken()
            sleep(_POLL)
        self._release = release

    def earlier(self) -> Run | None:
        """The run whose result stands. None if there is none, or the request may be tried again."""
        store = self._store
        if (row := store.request_ids.revoke(self._id)) is None:
            return None
        if row.digest != self._digest:
            raise InputError(
                f"the request_id {self._id!r} was used with another task or other values, "
                f"in run {row.run_id}"
            )
        self._latest = row.run_id
        if (run := _ended(store, row.run_id)) is None:
            return None
        # An agent may have done the task by a way that showed no write, such as a plain link.
        may_be_done = run.status == "unverified" and run.code != "interrupted" and run.agent_calls
        return run if run.passed or may_be_done or not is_safe_to_retry(run) else None

    def begin(self) -> str:
        """The id for the new run."""
        run_id = new_id()
        if not self._store.request_ids.assign(self._id, self._digest, run_id, after=self._latest):
            raise self._taken()
        return run_id

    def close(self) -> None:
        if self._release:
            self._release()

    def _taken(self) -> LibraryError:
        return LibraryError(f"another caller is at work on {self._id!r}: ask again for its result")


def run_for(store: Store, request_id: str) -> Run | None:
    """The request's latest run, which can write no more. None if no run of it has begun."""
    if (release := store.request_ids.try_lock(request_id)) is None:
        raise LibraryError(f"another caller is at work on {request_id!r}")
    try:
        row = store.request_ids.revoke(request_id)
        return _ended(store, row.run_id) if row else None
    finally:
        release()


def _ended(store: Store, run_id: str) -> Run | None:
    try:
        run = store.runs.get(run_id, or_result=True)
    except NotFoundError:  # it ended before the run began, as when no browser could be started
        return None
    if run.status == "running":
        close_abandoned(store, run.id)
        run = store.runs.get(run.id)
    return run
