"""What many runs show together: success over time, what skills saved, and what still fails."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from evoskill.model import template
from evoskill.model.text import QUOTED, squeeze
from evoskill.model.trajectory import Run
from evoskill.store.skills.repository import IN_SERVICE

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


def outcome_of(run: Run) -> str:
    """A success of a skill alone is "served", and a run with no verdict is "open"."""
    if run.passed:
        return "served" if run.served_by and not run.agent_calls else "passed"
    return "failed" if run.status == "failed" else "open"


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


def kind_of(run: Run) -> tuple[str, str]:
    """Its origin, and its wording without the values. Steps are not at hand to infer them from."""
    lists = (v if isinstance(v, list) else [v] for v in run.task.params.values())
    given = {str(place): str(value) for place, value in enumerate(chain.from_iterable(lists))}
    text = squeeze(run.task.text)
    if given:
        return run.origin, template.gist(template.generalise(text, given, respelled=False))
    return run.origin, template.gist(re.sub(r"\d+", "0", template.literal(QUOTED.sub("0", text))))


def savings(runs: Sequence[Run], sources: Mapping[str, Run]) -> Savings:
    """A run that a skill did alone saved a call, at the agent's mean cost for that kind of task.

    Where the agent did none among `runs`, the skill's entry in `sources` gives the cost.
    """
    costs = defaultdict(list)
    for run in runs:
        if run.agent_calls:
            costs[kind_of(run)].append(run.usage.cost)
    means = {kind: fmean(spent) for kind, spent in costs.items()}
    served = [run for run in runs if outcome_of(run) == "served"]
    prices = []
    for run in served:
        source = sources.get(run.served_by)
        price = means.get(kind_of(run), source.usage.cost if source else None)
        if price is not None:
            prices.append(max(0.0, price - run.usage.cost))
    return Savings(len(served), sum(prices), len(prices))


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
    found = [Trouble(group, _usual_cause(group)) for group in failures.values()]
    return sorted(found, key=lambda trouble: -len(trouble.runs))


def _usual_cause(runs: Sequence[Run]) -> str:
    causes = Counter(r.diagnosis.cause for r in runs if r.diagnosis)
    return next((cause for cause, _ in causes.most_common() if cause != "unknown"), "")
