"""Workers on a Ray cluster. Each is an actor that holds a local worker on its node."""

import logging
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from evoskill.errors import EvoskillError, InputError, MissingExtraError
from evoskill.jobs.records import Result
from evoskill.jobs.workers import LEAVING, Engine, LocalWorker, Order, Setup, WorkerLost
from evoskill.model.urls import is_loopback
from evoskill.store.jobs import Pictures

if TYPE_CHECKING:
    from evoskill.jobs.instance import Instance


class _OnNode(LocalWorker):
    def where(self) -> str:
        import ray

        return f"{self.name}/{ray.get_runtime_context().get_node_id()[:8]}"


class RayWorker:
    def __init__(self, ray: Any, actor_class: Any) -> None:
        self.name = "a Ray node"
        self._ray, self._actor = ray, actor_class.remote()
        self._placed, self._closed = False, threading.Event()

    def start(self, setup: Setup) -> "Instance":
        self.name = self._await(self._actor.where.remote(), setup.patience)
        self._placed, self._timeout = True, setup.job.timeout
        instance: Instance = self._await(self._actor.start.remote(setup), setup.patience + LEAVING)
        return instance

    def play(self, order: Order) -> tuple[Result, Pictures]:
        call = self._actor.play.remote(order)
        played: tuple[Result, Pictures] = self._await(call, self._timeout + LEAVING)
        return played

    def _await(self, call: Any, seconds: float) -> Any:
        ray, deadline = self._ray, monotonic() + seconds
        while not ray.wait([call], timeout=0.5)[0]:
            if self._closed.is_set() or monotonic() > deadline:
                raise WorkerLost("its node is silent" if self._placed else "no node has a free CPU")
        try:
            return ray.get(call)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, EvoskillError | WorkerLost):
                raise cause from None
            last_line = str(error).strip().rpartition("\n")[2]
            raise WorkerLost(f"Ray reports {type(error).__name__}: {last_line}") from None

    def close(self) -> None:
        if self._placed and not self._closed.is_set():
            with suppress(WorkerLost):
                self._await(self._actor.close.remote(), LEAVING + 5)
        self._closed.set()
        self._ray.kill(self._actor)


@contextmanager
def connect(address: str | None) -> Iterator[Engine]:
    """Join a cluster. None is ever started: Ray's head contacts outside hosts when it starts."""
    address = address or os.environ.get("RAY_ADDRESS") or "auto"
    if address == "local":
        raise InputError("give the address of a running Ray cluster, or use --engine local")
    _require_listener(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if is_loopback(f"//{address}"):  # else Ray looks for this machine's route to 8.8.8.8
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ImportError:
        raise MissingExtraError("--engine ray", "cluster") from None
    with redirect_stdout(sys.stderr):  # Ray prints the news of a dead node, even as it shuts down
        yield from _joined(ray, address)


def _joined(ray: Any, address: str) -> Iterator[Engine]:
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise EvoskillError(f"the Ray cluster at {address} cannot be joined: {error}") from None
    try:
        # A second thread lets `close` reach an actor that is in the middle of a replay.
        options: Any = {"num_cpus": 1, "max_concurrency": 2, "scheduling_strategy": "SPREAD"}
        actor_class = ray.remote(**options)(_OnNode)
        yield lambda: RayWorker(ray, actor_class)
    finally:
        ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray itself would go on trying for many minutes."""
    host, _, port = address.rpartition("://")[2].rpartition(":")
    if host and port.isdigit():
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except (OSError, OverflowError) as error:
            raise EvoskillError(f"no Ray cluster answers at {address}: {error}") from None
