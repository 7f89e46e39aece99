"""Handing cases to workers, and again to another when one is lost."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from queue import Empty, SimpleQueue

from evoskill.errors import EvoskillError
from evoskill.jobs.records import Result
from evoskill.jobs.workers import Engine, Order, Setup, Worker, WorkerLost
from evoskill.store.jobs import Pictures

log = logging.getLogger("evoskill")
ATTEMPTS = 3
_TICK = 0.2
Played = tuple[str, Result, Pictures]


class Dispatcher:
    """One thread tends each worker. Results reach the caller's thread, which alone stores them."""

    def __init__(self, engine: Engine, setup: Setup, orders: Mapping[str, Order]) -> None:
        self._engine, self._setup, self._orders = engine, setup, orders
        self._waiting = SimpleQueue[str]()
        for case_id in orders:
            self._waiting.put(case_id)
        self._news = SimpleQueue[Played | BaseException]()
        self._attempts = Counter[str]()
        self._workers: dict[int, Worker] = {}
        self._threads: list[threading.Thread] = []
        self._hiring, self._over = threading.Lock(), threading.Event()
        shared = setup.job.sandbox.is_shared
        self._turn: AbstractContextManager[object] = threading.Lock() if shared else nullcontext()

    def run(self, count: int, carry_on: Callable[[], bool]) -> Iterator[Played]:
        """Ends early once `carry_on` is false. The caller must `close`."""
        count, left = min(count, len(self._orders)), len(self._orders)
        self._threads = [
            threading.Thread(target=self._tend, args=(number,), daemon=True)
            for number in range(1, count + 1)
        ]
        for thread in self._threads:
            thread.start()
        while left and carry_on():
            try:
                news = self._news.get(timeout=_TICK)
            except Empty:
                continue
            if isinstance(news, WorkerLost):  # one that never starts leaves its share to the rest
                if not (count := count - 1):
                    raise EvoskillError(f"no worker could be started: {news}")
                log.warning("A worker could not be started: %s", news)
            elif isinstance(news, BaseException):
                raise news
            else:
                left -= 1
                yield news

    def close(self) -> None:
        with self._hiring:
            self._over.set()
        with ThreadPoolExecutor(len(self._workers) or 1) as pool:
            list(pool.map(lambda worker: worker.close(), self._workers.values()))
        for thread in self._threads:
            thread.join()

    def _tend(self, number: int) -> None:
        try:
            while not self._over.is_set():
                self._serve(self._hire(number), number)
        except BaseException as error:
            self._news.put(error)

    def _hire(self, number: int, attempt: int = 1) -> Worker:
        with self._hiring:
            if self._over.is_set():
                raise WorkerLost("the job has ended")
            worker = self._workers[number] = self._engine()
        try:
            worker.start(replace(self._setup, number=number))
        except WorkerLost:
            worker.close()
            if attempt == ATTEMPTS:
                raise
            return self._hire(number, attempt + 1)
        return worker

    def _serve(self, worker: Worker, number: int) -> None:
        """Until the job is over, or the worker is lost."""
        name = f"{number} on {worker.name}"
        while not self._over.is_set():
            try:
                case_id = self._waiting.get(timeout=_TICK)
            except Empty:
                continue
            self._attempts[case_id] += 1
            lost = False
            with self._turn:
                try:
                    result, pictures = worker.play(self._orders[case_id])
                except WorkerLost as loss:
                    worker.close()  # before another has its turn on a shared sandbox
                    result = Result(status="error", reason=f"Worker {name} was lost: {loss}.")
                    lost, pictures = True, Pictures()
            if self._over.is_set():
                return
            attempts = self._attempts[case_id]
            if result.status == "error" and attempts < ATTEMPTS:
                log.warning("%s The case is tried again.", result.reason)
                self._waiting.put(case_id)
            else:
                self._news.put((case_id, result.but(worker=name, attempts=attempts), pictures))
            if lost:
                return
