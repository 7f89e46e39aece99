"""The `learn` that the page has started, on a thread of its own."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from threading import Event, Lock, Thread
from typing import Literal

from evoskill.curation.learning_lock import only_learner
from evoskill.errors import EvoskillError
from evoskill.learning.report import LearnReport
from evoskill.library import Library
from evoskill.model.base import now
from evoskill.settings import Settings
from evoskill.store.store import Store

log = logging.getLogger("evoskill")
_CLICKS_KEPT = 200
_UNWINDING = 30  # seconds for a stopped `learn` to close its browser


@dataclass(frozen=True)
class Attempt:
    """How far one `learn` has got."""

    state: Literal["running", "done", "failed", "stopped"] = "running"
    started: datetime = field(default_factory=now)
    done: int = 0
    total: int = 0
    doing: str = ""
    report: LearnReport | None = None
    error: str = ""

    @property
    def seconds(self) -> float:
        return (now() - self.started).total_seconds()


class Learner:
    """Runs one `learn` at a time, with no sandbox, and keeps the latest one's report."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._starting = Lock()
        self._clicks: deque[str] = deque(maxlen=_CLICKS_KEPT)
        self._thread: Thread | None = None
        self._stopping = Event()
        self._cancel: Callable[[], object] = lambda: None
        self.latest: Attempt | None = None

    def start(self, store: Store, click: str) -> bool:
        """False if one is running, or that `click` has started one before.

        Raises InputError if another process is learning.
        """
        with self._starting:
            if (self.latest and self.latest.state == "running") or click in self._clicks:
                return False
            with ExitStack() as claim:
                claim.enter_context(only_learner(store))
                self._clicks.extend(filter(None, [click]))
                self._stopping.clear()
                self.latest = Attempt()
                self._thread = Thread(target=self._work, args=(claim.pop_all(),), daemon=True)
                self._thread.start()
            return True

    def stop(self) -> None:
        """What has been learned so far stays. The other runs wait for the next `learn`."""
        with self._starting:
            if not self._stopping.is_set():  # a second cancellation would cut the cleaning short
                self._stopping.set()
                with suppress(RuntimeError):  # its loop has closed
                    self._cancel()

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(_UNWINDING)

    def _work(self, claim: ExitStack) -> None:
        ended = Attempt("stopped")
        try:
            with claim:
                ended = Attempt("done", report=asyncio.run(self._learn()))
        except asyncio.CancelledError:
            pass
        except EvoskillError as error:
            ended = Attempt("failed", error=str(error))
        except Exception as error:
            log.exception("Learning failed")
            why = f"unexpected {type(error).__name__}; the terminal shows where"
            ended = Attempt("failed", error=why)
        finally:
            self.latest = replace(ended, started=(self.latest or ended).started)

    async def _learn(self) -> LearnReport:
        # Unlike `learn`, `alearn` can be cancelled from another thread, in the middle of a replay.
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None
        self._cancel = lambda: loop.call_soon_threadsafe(task.cancel)
        self._note(0, 0, "")
        with Library(**self._settings.model_dump()) as library:
            return await library.alearn(progress=self._note)

    def _note(self, done: int, total: int, doing: str) -> None:
        if self._stopping.is_set():
            raise asyncio.CancelledError
        self.latest = replace(self.latest or Attempt(), done=done, total=total, doing=doing)
