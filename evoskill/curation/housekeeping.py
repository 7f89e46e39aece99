"""Figures about a library, and clearing away what it no longer needs."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from evoskill.curation.run_filter import RunFilter
from evoskill.curation.trends import outcome_of
from evoskill.errors import InputError, LibraryError
from evoskill.model.base import now
from evoskill.settings import Settings
from evoskill.store.listings import Listings
from evoskill.store.maintenance.pruning import prune
from evoskill.store.store import Store


@dataclass(frozen=True)
class Statistics:
    skills: dict[str, int]
    """By state."""
    candidates: int
    """Versions that wait to be validated."""
    reviews: int
    runs: dict[str, int]
    """By status."""
    served: int
    """Successes that a skill had with no call to the agent."""
    assisted: int
    """Successes of the agent in which a skill took part."""
    stops: int
    agent_calls: int
    cost: float
    unstudied: int
    most_used: dict[str, int]
    since: str | None
    codes: dict[str, int]
    success_rate: float | None
    """Of the runs that have ended."""
    stops_by_skill: dict[str, int]


def window_start(since: str | None, days: float | None) -> datetime | None:
    """`since` is a date, or a length of time such as 15m, 12h or 7d."""
    if since is not None and days is not None:
        raise InputError("give either --since or --days")
    if length := re.fullmatch(r"(\d+(?:\.\d+)?)([mhd])", since or ""):
        days = float(length[1]) / {"m": 1440, "h": 24, "d": 1}[length[2]]
    if days is not None:
        return now() - timedelta(days=min(days, 100_000))
    try:
        start = RunFilter.of({"since": since}).start
    except InputError as error:
        raise InputError(f"{error}; or give a length of time, such as 15m, 12h or 7d") from None
    return start and start.astimezone(UTC)


def statistics(store: Store, since: datetime | None = None) -> Statistics:
    """`since` limits the runs that are counted."""
    skills = store.skills.select(partial=True)
    listings = Listings(store.database)
    runs = list(listings.scan(since=since))
    ended = sum(run.status != "running" for run in runs)
    names = {stored.id: stored.name for stored in skills}
    uses = Counter(names[id_] for run in runs for id_ in set(run.skills) if id_ in names)
    stops = Counter(names[run.stopped_skill] for run in runs if run.stopped_skill in names)
    passed = [run for run in runs if run.passed]
    return Statistics(
        skills=dict(Counter(stored.state for stored in skills).most_common()),
        candidates=sum(stored.state == "candidate" for stored in store.skills.waiting()),
        reviews=listings.waiting_requests(),
        runs=dict(Counter(run.status for run in runs).most_common()),
        served=sum(outcome_of(run) == "served" for run in passed),
        assisted=sum(bool(run.agent_calls and (run.skills or run.hinted)) for run in passed),
        stops=sum(bool(run.stopped_skill) for run in runs),
        agent_calls=sum(run.agent_calls for run in runs),
        cost=sum(run.usage.cost for run in runs),
        unstudied=listings.unstudied(),
        most_used=dict(uses.most_common(5)),
        since=since.isoformat() if since else None,
        codes=dict(Counter(run.code for run in runs if run.code).most_common()),
        success_rate=len(passed) / ended if ended else None,
        stops_by_skill=dict(stops.most_common()),
    )


@dataclass(frozen=True)
class Collected:
    dormant: list[str]
    screenshots: int
    bytes: int
    runs: int
    finished: bool
    """False if pruning gave way to `learn`."""


def collect(
    store: Store,
    settings: Settings,
    screenshot_days: float | None,
    run_days: float | None,
    *,
    dry_run: bool = False,
) -> Collected:
    """An age that is None is taken from the settings. No skill or version is ever deleted."""
    dormant = store.skills.sweep(settings.dormant_days, dry_run=dry_run)
    run_days = settings.run_days if run_days is None else run_days
    screenshot_days = settings.screenshot_days if screenshot_days is None else screenshot_days
    try:
        pruned = prune(store, run_days, screenshot_days, dry_run=dry_run)
    except OSError as error:
        raise LibraryError(f"pruning has stopped: {error}") from None
    freed = pruned.bytes
    if not dry_run:
        before = _recorded(store)
        store.recordings.prune()
        freed += max(0, before - _recorded(store))
    return Collected(dormant, pruned.screenshots, freed, pruned.runs, pruned.finished)


def _recorded(store: Store) -> int:
    return sum(entry.size for entry in store.files.under("recordings"))
