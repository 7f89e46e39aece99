"""Finding the runs that a filter asks for.

The database narrows by status and time. The rest is decided here, on each run's record, so that
it means the same in every database and language.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from evoskill.curation import trends
from evoskill.curation.run_filter import ROLES, WAITING, RunFilter
from evoskill.curation.run_words import UNJUDGED
from evoskill.curation.task_kinds import kind_of
from evoskill.model.trajectory import Run
from evoskill.store.listings import Listings, RunEntry

if TYPE_CHECKING:
    from evoskill.store.store import Store

Test = Callable[[Run], bool]


def find_runs(store: "Store", wanted: RunFilter, limit: int | None = None) -> list[RunEntry]:
    """The newest first. Raises NotFoundError if the filter names an unknown skill or run."""
    listings, tests = Listings(store.database), list(_tests(store, wanted))
    if not tests:
        return listings.entries(wanted.statuses, wanted.start, wanted.end, limit)
    runs = listings.scan(wanted.statuses, wanted.start, wanted.end)
    fitting = (run for run in runs if all(test(run) for test in tests))
    return [RunEntry(run.id, run.started, run.status) for run in islice(fitting, limit)]


def find_unjudged(store: "Store", wanted: RunFilter) -> list[RunEntry]:
    """Those of `find_runs` that wait for a verdict."""
    if wanted.status not in ("", WAITING, *UNJUDGED):
        return []
    return find_runs(store, replace(wanted, status=wanted.status or WAITING))


def load_runs(store: "Store", entries: Sequence[RunEntry]) -> list[Run]:
    """Those runs, in that order, without their steps."""
    held = Listings(store.database).summaries([entry.id for entry in entries])
    return [held[entry.id] for entry in entries if entry.id in held]


def source_runs(store: "Store", runs: Sequence[Run]) -> dict[str, Run]:
    """By the id of a skill that served among `runs`, the agent's run that it came from."""
    serving = store.skills.select(ids={run.served_by for run in runs})
    held = Listings(store.database).summaries({stored.skill.source_run for stored in serving})
    sources = ((stored.id, held.get(stored.skill.source_run)) for stored in serving)
    return {skill_id: run for skill_id, run in sources if run and run.agent_calls}


def _tests(store: "Store", wanted: RunFilter) -> Iterator[Test]:
    """The cheapest first."""
    if origins := wanted.origins:
        yield lambda run: run.origin in origins
    if wanted.skill or wanted.role:
        yield _skill_test(store, wanted)
    if wanted.only:
        yield _group_test(store, wanted)
    if words := _folded(wanted.task).split():
        yield lambda run: all(map(_folded(run.task.text).__contains__, words))
    if wanted.kind:
        kind = kind_of(store.runs.get(wanted.kind))
        yield lambda run: run.origin == kind[0] and kind_of(run) == kind


def _folded(text: str) -> str:
    """Without case or width. Turkish pairs its two i's otherwise, so they count as one."""
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("ı", "i")


def _skill_test(store: "Store", wanted: RunFilter) -> Test:
    if not wanted.skill:
        return lambda run: bool(trends.skills_in(run, wanted.role))
    versions = store.skills.versions(wanted.skill)
    known_as = {versions[0].id, versions[0].name}
    roles = [wanted.role] if wanted.role else ROLES
    # A new verdict clears a run's `taught`, while the skill still names its source.
    sources = {version.skill.source_run for version in versions if "taught" in roles}
    return lambda run: (
        run.id in sources or any(known_as & trends.skills_in(run, role) for role in roles)
    )


def _group_test(store: "Store", wanted: RunFilter) -> Test:
    if wanted.only == "called":
        return lambda run: run.agent_calls > 0
    if wanted.only not in ("unfixed", "unpriced"):
        return lambda run: trends.outcome_of(run) == wanted.only
    # These two depend on the other runs since then, whatever else the filter asks.
    listings = Listings(store.database)
    runs = list(listings.scan(since=wanted.start))
    if wanted.only == "unfixed":
        troubles = trends.unfixed(runs, listings.skill_states())
        ids = {run.id for trouble in troubles for run in trouble.runs}
    else:
        ids = {
            run.id for run, price in trends.prices(runs, source_runs(store, runs)) if price is None
        }
    return lambda run: run.id in ids
