"""The first page: how the library is doing."""

from collections import Counter
from datetime import timedelta
from typing import Literal

from fastapi import APIRouter, Response

from evoskill.curation import trends
from evoskill.curation.run_words import UNJUDGED
from evoskill.model.base import now
from evoskill.model.trajectory import Run
from evoskill.ui.paging import Page
from evoskill.ui.visit import Number, Visit, Visiting

router = APIRouter()
MAX_RUNS = 10_000
_SPANS = {"day": 1, "week": 7, "month": 30}


@router.get("/")
def overview(
    visit: Visiting, span: Literal["day", "week", "month", "all"] = "all", page: Number = 1
) -> Response:
    statuses, skills = visit.browsing.run_counts(), visit.browsing.skill_states()
    if not (statuses or skills):
        return visit.page("welcome", why="")
    since = now() - timedelta(days=_SPANS[span]) if span in _SPANS else None
    runs = visit.browsing.runs(MAX_RUNS, since=since)
    troubles = trends.unfixed(runs, skills)
    paging = Page.of(len(troubles), page, size=8)
    return visit.page(
        "overview",
        span=span,
        total=len(runs),
        cut_short=len(runs) == MAX_RUNS,
        outcomes=Counter(map(trends.outcome_of, runs)),
        periods=trends.over_time(runs),
        saved=trends.savings(runs, _sources(visit, runs)),
        calls=sum(run.agent_calls for run in runs),
        spent=sum(run.usage.cost for run in runs),
        troubles=paging.cut(troubles),
        paging=paging,
        has_skills=bool(skills),
        unjudged={status: statuses[status] for status in UNJUDGED if status in statuses},
    )


def _sources(visit: Visit, runs: list[Run]) -> dict[str, Run]:
    """By the id of a skill that served, the agent's run that it came from."""
    serving = visit.store.skills.select(ids={run.served_by for run in runs})
    held = visit.browsing.summaries({stored.skill.source_run for stored in serving})
    sources = ((stored.id, held.get(stored.skill.source_run)) for stored in serving)
    return {skill_id: run for skill_id, run in sources if run and run.agent_calls}
