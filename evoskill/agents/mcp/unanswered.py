"""Calls whose reply never reached the client, so that a retry does not write again.

Each is a file that names its run. It is made before the call acts and removed when the reply is
sent, so it also outlives a server that is killed.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import time
from typing import NamedTuple

from evoskill.errors import NotFoundError
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.task import Task
from evoskill.model.text import squeeze
from evoskill.model.trajectory import Run
from evoskill.model.urls import origin_of
from evoskill.store.files import write_private
from evoskill.store.store import Store

_KEPT = 3600  # seconds for which the same call counts as a retry


class Asked(NamedTuple):
    """What a call asks for, as digests. A skill by name and its task in words are the same."""

    what: str
    where: str
    """Empty if the call gave no address, and so may mean any."""

    @classmethod
    def of(cls, text: str, params: Mapping[str, object], origin: str, url: str | None) -> "Asked":
        values = Task(text, params=params).values
        unsaid = {name: value for name, value in values.items() if value not in text}
        return cls(_digest([squeeze(text), unsaid, origin_of(origin)]), _digest(url) if url else "")


def _digest(said: object) -> str:
    return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:32]


class Unanswered:
    """The records in one folder, which several servers may share."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def note(self, asked: Asked, run_id: str) -> None:
        write_private(self._path(asked, run_id), b"")

    def forget(self, asked: Asked, run_id: str) -> None:
        self._path(asked, run_id).unlink(missing_ok=True)

    def that_wrote(self, asked: Asked, store: Store) -> Run | None:
        """The run of an unanswered call for the same, if it may have changed something."""
        for path in self._folder.glob("*_*_*"):
            what, where, run_id = path.name.split("_", 2)
            with suppress(FileNotFoundError, NotFoundError):
                if time() - path.stat().st_mtime > _KEPT:
                    path.unlink()
                    continue
                is_same = what == asked.what and (
                    where == asked.where or "" in (where, asked.where)
                )
                if is_same and _may_have_written(run := store.runs.get(run_id), store):
                    return run
        return None

    def _path(self, asked: Asked, run_id: str) -> Path:
        return self._folder / f"{asked.what}_{asked.where}_{run_id}"


def _may_have_written(run: Run, store: Store) -> bool:
    if run.status != "running":
        return not is_safe_to_retry(run)
    # Its server was killed, perhaps before the last step was stored.
    return bool(store.journal.sent_by(run.id)) or not is_safe_to_retry(run.but(status="failed"))
