"""Pruning in the background of a process that makes runs."""

import logging
import threading
from contextlib import suppress
from time import time

from evoskill.errors import EvoskillError
from evoskill.store.maintenance.pruning import prune
from evoskill.store.store import Store

log = logging.getLogger("evoskill")
_INTERVAL = 3600  # seconds
_STAMP = "pruned"
"""A file in the library's folder, by whose time other processes know of the latest pruning."""


class Upkeep:
    """Prunes at most once an hour, and only if a setting asks for it."""

    def __init__(self) -> None:
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._tried = 0.0

    def start_if_due(self, store: Store) -> None:
        if store.settings.run_days is None and store.settings.screenshot_days is None:
            return
        with self._lock:
            with suppress(OSError):
                self._tried = max(self._tried, (store.folder / _STAMP).stat().st_mtime)
            if time() - self._tried < _INTERVAL or (self._thread and self._thread.is_alive()):
                return
            self._tried = time()
            self._thread = threading.Thread(
                target=self._prune, args=(store,), name="evoskill-pruning", daemon=True
            )
            self._thread.start()

    def _prune(self, store: Store) -> None:
        days = store.settings.run_days, store.settings.screenshot_days
        try:
            if prune(store, *days, stopping=self._stopping.is_set).finished:
                (store.folder / _STAMP).touch(mode=0o600)
        except (OSError, ValueError, EvoskillError) as error:
            log.warning("Old runs could not be pruned: %s", str(error).partition("\n")[0])

    def close(self) -> None:
        """Wait for the batch that is under way. The next process goes on from there."""
        self._stopping.set()
        if self._thread:
            self._thread.join()
