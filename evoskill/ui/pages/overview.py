"""The first page: how the library is doing."""

from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from typing import Literal, NamedTuple

from fastapi import APIRouter, Response

from evoskill.curation import trends
from evoskill.curation.run_filter import WAITING, as_bound
from evoskill.curation.run_search import source_runs
from evoskill.curation.run_words import UNJUDGED, diagnosis_of
from evoskill.model.base import now
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run
from evoskill.store.skills.repository import USABLE
from evoskill.ui.dossier import unproved
from evoskill.ui.paging import Page
from evoskill.ui.visit import Number, Visit, Visiting

router = APIRouter()
MAX_RUNS = 10_000
_SPANS = {"day": 1, "week": 7, "month": 30}
_DIAGNOSED = 3, 20
"""Of one kind's failures that `learn` has not seen: at least, and at most while no cause shows."""


class Ailing(NamedTuple):
    stored: StoredSkill
    record: trends.Record | None
    """None for a suspect skill that went wrong before the period."""


@router.get("/")
def overview(
    visit: Visiting,
    span: Literal["day", "week", "month", "all"] = "all",
    page: Number = 1,
    more: Number = 1,
) -> Response:
    statuses, skills = visit.browsing.run_counts(), visit.browsing.skill_states()
    if not (statuses or skills):
        return visit.page("welcome", why="")
    minute = now().replace(second=0, microsecond=0)
    since = minute - timedelta(days=_SPANS[span]) if span in _SPANS else None
    newest = visit.browsing.entries(since=since, limit=MAX_RUNS + 1)
    if cut_short := len(newest) > MAX_RUNS:  # as a time, so that a link can ask for the same runs
        since = newest[MAX_RUNS - 1].started
    runs = list(visit.browsing.scan(since=since))
    troubles, ailing = trends.unfixed(runs, skills), _ailing(visit, runs)
    paging, ailing_page = Page.of(len(troubles), page, size=8), Page.of(len(ailing), more, size=5)
    return visit.page(
        "overview",
        span=span,
        total=len(runs),
        cut_short=cut_short,
        to_runs=partial(_to_runs, visit, since),
        outcomes=Counter(map(trends.outcome_of, runs)),
        periods=trends.over_time(runs),
        saved=trends.savings(runs, source_runs(visit.store, runs)),
        calls=sum(run.agent_calls for run in runs),
        spent=sum(run.usage.cost for run in runs),
        troubles=[_with_cause(visit, trouble) for trouble in paging.cut(troubles)],
        ailing=ailing_page.cut(ailing),
        ailing_page=ailing_page,
        paging=paging,
        unproved=Counter(stored.state for stored in unproved(visit.store)),
        has_skills=bool(skills),
        unjudged={status: statuses[status] for status in UNJUDGED if status in statuses},
        to_judge=_to_judge(visit),
    )


def _to_runs(
    visit: Visit, since: datetime | None, period: trends.Period | None = None, **conditions: str
) -> str:
    """The address of those runs of the overview that meet the conditions."""
    if period:
        start = period.start.astimezone()
        since = max(start, since or start)
        conditions["until"] = as_bound(period.start + period.width)
    return visit.link("runs", since=since and as_bound(since), **conditions)


def _to_judge(visit: Visit) -> str:
    first = visit.browsing.entries(UNJUDGED, limit=1)
    return visit.link("runs", first[0].id, status=WAITING, judging=1) if first else ""


def _ailing(visit: Visit, runs: list[Run]) -> list[Ailing]:
    """Suspect skills first, and last those that have passed since they went wrong."""

    def urgency(one: Ailing) -> tuple[bool, bool, int, int]:
        stops, failures, _, has_passed = one.record or (0, 0, None, False)
        return one.stored.state != "suspect", has_passed, -failures, -stops

    records, select = trends.going_wrong(runs), partial(visit.store.skills.select, partial=True)
    skills = select(states=["suspect"]) + select(states=USABLE, ids=records)
    return sorted((Ailing(stored, records.get(stored.id)) for stored in skills), key=urgency)


def _with_cause(visit: Visit, trouble: trends.Trouble) -> trends.Trouble:
    """A run's page diagnoses a failure that `learn` has not seen, and so this does too."""
    known = [run for run in trouble.runs if run.diagnosis]
    unseen = [run for run in trouble.runs if not run.diagnosis][: _DIAGNOSED[1]]
    for done, run in enumerate(unseen):
        if done >= _DIAGNOSED[0] and trends.usual_cause(known):
            break
        known.append(run.but(diagnosis=diagnosis_of(visit.store.runs.get(run.id))))
    known.sort(key=lambda run: run.started, reverse=True)
    return trouble._replace(cause=trends.usual_cause(known))
