"""A worker as its job sees it: a process that holds one browser and one sandbox."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from socket import gethostname
from typing import TYPE_CHECKING, Any, Protocol

from evoskill.errors import EvoskillError
from evoskill.jobs.records import Result, Subject
from evoskill.jobs.sandbox_supervisor import end_group
from evoskill.jobs.spec import Example, Job
from evoskill.model.secret import Secrets
from evoskill.settings import Variation
from evoskill.store.jobs import Pictures

if TYPE_CHECKING:
    from evoskill.jobs.instance import Instance

LEAVING = 30
"""Seconds that a worker has to stop its sandbox."""
_IMPORTING = 120


class WorkerLost(Exception):
    """It died or hung. Another may do its work."""


@dataclass(frozen=True)
class Setup:
    job: Job
    folder: str
    settings: dict[str, Any]
    live_origins: set[str]
    secrets: Secrets = field(repr=False)
    written: frozenset[str] = frozenset()
    """The origins that live runs wrote to."""
    number: int = 1
    instance: "Instance | None" = None
    """A shared one, which is already up."""

    @property
    def patience(self) -> float:
        return self.job.sandbox.startup + _IMPORTING


@dataclass(frozen=True)
class Order:
    task: Example
    skills: list[Subject]
    variation: Variation | None
    with_agent: bool
    control: bool
    tries_idling: bool = False
    """Whether to find out if the check passes when nothing is done."""


class Worker(Protocol):
    """Each method raises WorkerLost, or EvoskillError for what no other worker would escape."""

    name: str

    def start(self, setup: Setup) -> "Instance": ...

    def play(self, order: Order) -> tuple[Result, Pictures]: ...

    def close(self) -> None:
        """May be called from another thread, which makes a call under way raise."""


Engine = Callable[[], Worker]


class LocalWorker:
    def __init__(self) -> None:
        self.name = gethostname()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._turn = threading.Lock()

    def start(self, setup: Setup) -> "Instance":
        if not Path(setup.folder).is_dir():
            raise EvoskillError(f"{self.name} has no folder {setup.folder}, which holds the job")
        with self._turn:
            if self._closed:
                raise WorkerLost("it was stopped")
            self._timeout = setup.job.timeout
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "evoskill.jobs.worker_main"], cwd=setup.folder,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True,
            )  # fmt: skip
        instance: Instance = self._ask(setup, setup.patience)
        return instance

    def play(self, order: Order) -> tuple[Result, Pictures]:
        played: tuple[Result, Pictures] = self._ask(order, self._timeout)
        return played

    def _ask(self, message: Setup | Order, seconds: float) -> Any:
        process, overdue = self._process, threading.Event()
        assert process and process.stdin and process.stdout

        def give_up() -> None:
            overdue.set()
            end_group(process)

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            process.stdin.write(pickle.dumps(message))
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            status = process.wait()
            why = f"took over {seconds:g} s" if overdue.is_set() else f"ended with status {status}"
            raise WorkerLost(f"it {why}") from None
        finally:
            timer.cancel()
        if isinstance(answer, EvoskillError):
            raise answer
        return answer

    def close(self) -> None:
        with self._turn:
            self._closed, process = True, self._process
            if process is None or process.stdin is None or process.stdin.closed:
                return
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(LEAVING)
            end_group(process)
            process.wait()
