"""What many runs show together: success over time, what skills saved, and what still fails."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from statistics import fmean
from typing import NamedTuple

from evoskill.curation.task_kinds import kind_of
from evoskill.model.skill import IN_SERVICE
from evoskill.model.trajectory import Run

MAX_PERIODS = 32
_WIDTHS = [timedelta(minutes=n) for n in (1, 5, 15, 60, 180, 360, 1440, 7 * 1440, 28 * 1440)]
_A_MONDAY = datetime(2001, 1, 1)


class Period(NamedTuple):
    start: datetime
    """In local time."""
    width: timedelta
    outcomes: Counter[str]


class Savings(NamedTuple):
    calls: int
    cost: float
    priced: int
    """Of those calls, how many had a run of the agent's to compare with."""


class Trouble(NamedTuple):
    """Failures of one kind of task."""

    runs: list[Run]
    """The newest first."""
    cause: str


class Record(NamedTuple):
    """How one skill has gone wrong."""

    stops: int
    failures: int
    latest: Run
    """The newest of those runs."""
    has_passed_since: bool


def outcome_of(run: Run) -> str:
    """A success of a skill alone is "served", and a run with no verdict is "open"."""
    if run.passed:
        return "served" if run.served_by and not run.agent_calls else "passed"
    return "failed" if run.status == "failed" else "open"


def skills_in(run: Run, role: str) -> set[str]:
    """The ids of the skills that were "used", "stopped" or "failed"; the names of those "taught".

    One that stopped has not also failed, and none fails through a breakdown around it.
    """
    if role == "taught":
        return set(run.taught)
    if role == "stopped":
        return {run.stopped_skill} - {""} if run.status != "needs_approval" else set()
    acted = {*run.skills, run.served_by, run.begun_by}
    if role == "failed":
        is_failure = run.status == "failed" and not run.environment_failed
        return acted - {"", run.stopped_skill} if is_failure else set()
    return {*acted, *run.hinted, run.stopped_skill} - {""}


def going_wrong(runs: Sequence[Run]) -> dict[str, Record]:
    """By id, the skills that stopped or failed among `runs`, which are the newest first."""
    records: dict[str, Record] = {}
    passed: set[str] = set()
    for run in runs:
        stopped, failed = skills_in(run, "stopped"), skills_in(run, "failed")
        for skill in stopped | failed:
            known = records.get(skill) or Record(0, 0, run, skill in passed)
            records[skill] = known._replace(
                stops=known.stops + (skill in stopped), failures=known.failures + (skill in failed)
            )
        if run.passed:
            passed |= set(run.skills) - stopped
    return records


def over_time(runs: Sequence[Run]) -> list[Period]:
    """From the first run to the last, in the shortest periods of which a chart can hold all."""
    if not runs:
        return []
    ages = [run.started.astimezone().replace(tzinfo=None) - _A_MONDAY for run in runs]
    first, last = min(ages), max(ages)
    widths = iter(_WIDTHS)
    width = next(widths)
    while last // width - first // width >= MAX_PERIODS:
        width = next(widths, width * 2)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for age, run in zip(ages, runs, strict=True):
        counts[age // width][outcome_of(run)] += 1
    places = range(first // width, last // width + 1)
    return [Period(_A_MONDAY + place * width, width, counts[place]) for place in places]


def savings(runs: Sequence[Run], sources: Mapping[str, Run]) -> Savings:
    saved = [price for _, price in prices(runs, sources)]
    known = [price for price in saved if price is not None]
    return Savings(len(saved), sum(known), len(known))


def prices(runs: Sequence[Run], sources: Mapping[str, Run]) -> Iterator[tuple[Run, float | None]]:
    """Each run that a skill did alone, and what it saved: the agent's mean cost for its kind.

    Where the agent did none among `runs`, the skill's entry in `sources` gives the cost.
    """
    costs = defaultdict(list)
    for run in runs:
        if run.agent_calls:
            costs[kind_of(run)].append(run.usage.cost)
    means = {kind: fmean(spent) for kind, spent in costs.items()}
    for run in runs:
        if outcome_of(run) == "served":
            source = sources.get(run.served_by)
            price = means.get(kind_of(run), source.usage.cost if source else None)
            yield run, None if price is None else max(0.0, price - run.usage.cost)


def unfixed(runs: Sequence[Run], states: Mapping[str, str]) -> list[Trouble]:
    """The most frequent first. `runs` are the newest first; `states` are of skills, by name.

    A failure is fixed by a skill in service that it taught. One that the agent had alone is also
    fixed once a skill has helped that kind of task to pass. An outage needs no fix.
    """
    helped, failures = set(), defaultdict(list)
    for run in runs:
        with_skill = bool(run.skills or run.hinted or run.stopped_skill)
        if run.passed and (run.skills or run.hinted):
            helped.add(kind_of(run))
        elif run.status == "failed" and not run.outage:
            learned = any(states.get(name) in IN_SERVICE for name in run.taught)
            if not learned and (with_skill or kind_of(run) not in helped):
                failures[kind_of(run)].append(run)
    found = [Trouble(group, usual_cause(group)) for group in failures.values()]
    return sorted(found, key=lambda trouble: -len(trouble.runs))


def usual_cause(runs: Sequence[Run]) -> str:
    """The commonest in their diagnoses. Empty if none is known."""
    causes = Counter(r.diagnosis.cause for r in runs if r.diagnosis)
    return next((cause for cause, _ in causes.most_common() if cause != "unknown"), "")
