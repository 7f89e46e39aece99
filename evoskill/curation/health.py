"""What needs a person now, whatever the period."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from evoskill.model.base import now
from evoskill.store.listings import Listings
from evoskill.store.outbox.spool import Outbox
from evoskill.store.store import Store

_DEAD_RUN_FACTOR = 2  # a run this many times older than its time limit has died


@dataclass(frozen=True)
class Health:
    writes_in_doubt: int
    runs_in_doubt: list[str]
    dead_runs: list[str]
    oldest_review_seconds: float | None
    suspect_skills: list[str]
    stopped_workflows: list[str]
    outbox: int
    last_run: str | None
    database_bytes: int
    file_bytes: int | None
    """None if the files cannot be reached."""


def _dead_before(store: Store) -> datetime:
    return now() - timedelta(seconds=_DEAD_RUN_FACTOR * store.settings.max_seconds)


def _was_killed(store: Store, workflow_id: str) -> bool:
    run = store.workflows.get(workflow_id)
    return max([run.started, *(step.started for step in run.steps)]) < _dead_before(store)


def dead_runs(store: Store) -> list[str]:
    until = _dead_before(store)
    return [entry.id for entry in Listings(store.database).entries(["running"], until=until)]


def health(store: Store) -> Health:
    listings, dead = Listings(store.database), dead_runs(store)
    unresolved = store.journal.unresolved(None)
    # Every write is in doubt until its reply has come, which is no cause for an alert.
    at_work = {entry.id for entry in listings.entries(["running"])}.difference(dead)
    doubts = [doubt.run_id for doubt in unresolved if doubt.run_id not in at_work]
    oldest, latest = listings.oldest_request(), listings.entries(limit=1)
    states = listings.skill_states()
    return Health(
        writes_in_doubt=len(doubts),
        runs_in_doubt=sorted(set(doubts)),
        dead_runs=dead,
        oldest_review_seconds=round((now() - oldest).total_seconds(), 3) if oldest else None,
        suspect_skills=sorted(name for name, state in states.items() if state == "suspect"),
        stopped_workflows=[
            id_
            for id_, status in listings.unfinished_workflows().items()
            if status != "running" or _was_killed(store, id_)
        ],
        outbox=len(list(Outbox(store.location).spooled_runs())),
        last_run=latest[0].started.isoformat() if latest else None,
        database_bytes=listings.database_bytes(),
        file_bytes=_file_bytes(store),
    )


def _file_bytes(store: Store) -> int | None:
    try:
        return sum(f.size for folder in ("runs", "recordings") for f in store.files.under(folder))
    except OSError:
        return None
