"""Finished pieces of work, kept so that a run which was killed can go on where it was."""

import json
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from benchmarks.attempt import Attempt

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Journal:
    """JSON values by key, one a line. The last line for a key counts."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self._path = folder, folder / "journal.jsonl"
        self._path.touch()
        whole, newline, torn = self._path.read_bytes().rpartition(b"\n")
        if torn:
            os.truncate(self._path, len(whole + newline))
        self._entries: dict[str, Any] = dict(map(json.loads, whole.splitlines()))

    def get(self, key: str) -> Any:
        return self._entries.get(key)

    def put(self, key: str, value: object) -> None:
        line = json.dumps([key, value])
        with self._path.open("a") as file:
            file.write(line + "\n")
        self._entries[key] = json.loads(line)[1]  # as a resumed run would see it

    def once(self, key: str, work: Callable[[], T]) -> T:
        if key not in self._entries:
            self.put(key, work())
        return cast(T, self._entries[key])

    def attempt(self, key: str, work: Callable[[], Attempt]) -> Attempt:
        """`once`, with a line in the log."""

        def announced() -> Attempt:
            attempt = work()
            outcome = "ok" if attempt["passed"] else "FAIL"
            logger.info("%-4s %6.1f s  %s", outcome, attempt["seconds"], key)
            return attempt

        return self.once(key, announced)
