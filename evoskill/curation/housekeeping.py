"""Figures about a library, and clearing away what it no longer needs."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from evoskill.curation.trends import outcome_of
from evoskill.model.base import now
from evoskill.settings import Settings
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


def statistics(store: Store, days: float | None = None) -> Statistics:
    """`days` limits the runs that are counted."""
    skills = store.skills.select(partial=True)
    runs = [
        run
        for run in store.runs.summaries()
        if days is None or (now() - run.started).total_seconds() <= days * 86400
    ]
    names = {stored.id: stored.name for stored in skills}
    uses = Counter(names[id_] for run in runs for id_ in set(run.skills) if id_ in names)
    passed = [run for run in runs if run.passed]
    return Statistics(
        skills=dict(Counter(stored.state for stored in skills).most_common()),
        candidates=sum(stored.state == "candidate" for stored in store.skills.waiting()),
        reviews=len(store.approvals.listing("waiting")),
        runs=dict(Counter(run.status for run in runs).most_common()),
        served=sum(outcome_of(run) == "served" for run in passed),
        assisted=sum(bool(run.agent_calls and (run.skills or run.hinted)) for run in passed),
        stops=sum(bool(run.stopped_skill) for run in runs),
        agent_calls=sum(run.agent_calls for run in runs),
        cost=sum(run.usage.cost for run in runs),
        unstudied=len(store.runs.summaries(studied=False)),
        most_used=dict(uses.most_common(5)),
    )


@dataclass(frozen=True)
class Collected:
    dormant: list[str]
    screenshots: int
    bytes: int


def collect(
    store: Store, settings: Settings, screenshot_days: float | None, *, dry_run: bool = False
) -> Collected:
    """No skill, version or run is ever deleted."""
    dormant = store.skills.sweep(settings.dormant_days, dry_run=dry_run)
    old = _old_screenshots(store, screenshot_days) if screenshot_days is not None else {}
    freed = sum(old.values())
    if not dry_run:
        for name in old:
            store.files.delete(name)
        before = _recorded(store)
        store.recordings.prune()
        freed += max(0, before - _recorded(store))
    return Collected(dormant, len(old), freed)


def _recorded(store: Store) -> int:
    return sum(entry.size for entry in store.files.under("recordings"))


def _old_screenshots(store: Store, days: float) -> dict[str, int]:
    """By name, their sizes. Those that a skill came from, or that `learn` has yet to see, stay."""
    since = now() - timedelta(days=min(days, 100_000))
    skills = store.skills
    sources = {
        v.skill.source_run for s in skills.select(partial=True) for v in skills.versions(s.id)
    }
    done = store.runs.summaries(studied=True, live_only=False)
    sources |= {run.id for run in done if run.taught}
    folders = {f"runs/{run.id}" for run in done if run.started < since and run.id not in sources}
    return {
        entry.name: entry.size
        for entry in store.files.under("runs")
        if entry.name.rpartition("/")[0] in folders and entry.name.endswith(".jpg")
    }
