"""One pass through the runs that wait for a verdict. All of its state is in the address."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, urlencode

from fastapi import Response

from evoskill.curation.run_filter import RunFilter
from evoskill.curation.run_search import find_unjudged
from evoskill.curation.run_words import UNJUDGED
from evoskill.errors import EvoskillError
from evoskill.model.text import shorten
from evoskill.model.trajectory import Run
from evoskill.ui.visit import Visit

_TRAIL_KEPT = 20
Query = dict[str, str]


@dataclass(frozen=True)
class Judging:
    """Where a pass stands at one run."""

    run: Run
    within: RunFilter
    is_begun: bool
    trail: list[str]
    """The ids of the runs that were judged or skipped before, the latest last."""
    left: int
    """The runs that wait, this one among them if it does."""
    following: str
    """The id of the next that waits. After the oldest come those that were skipped."""

    @classmethod
    def at(cls, visit: Visit, run: Run, query: Mapping[str, str]) -> Self:
        within, is_begun = RunFilter.of(query), bool(query.get("judging"))
        is_open = is_begun or run.status in UNJUDGED
        waiting = find_unjudged(visit.store, within) if is_open else []
        others = [entry for entry in waiting if entry.id != run.id]
        later = [e for e in others if (run.started, e.id) > (e.started, run.id)]
        trail = [run_id for run_id in query.get("trail", "").split(".") if run_id]
        following = next((entry.id for entry in later or others), "")
        return cls(run, within, is_begun, trail[-_TRAIL_KEPT:], len(waiting), following)

    @property
    def is_open(self) -> bool:
        """Whether a verdict on this run leads on."""
        return self.is_begun or self.run.status in UNJUDGED

    @property
    def here(self) -> Query:
        return self._query(self.trail)

    @property
    def onward(self) -> Query:
        return self._query([*self.trail, self.run.id])

    @property
    def backward(self) -> Query:
        return self._query(self.trail[:-1])

    @property
    def as_field(self) -> str:
        """What a verdict's form holds in `onward`, for `lead_on`."""
        return urlencode(self.here)

    def _query(self, trail: list[str]) -> Query:
        return self.within.given | {"judging": "1"} | ({"trail": ".".join(trail)} if trail else {})


def lead_on(visit: Visit, run: Run, notice: str) -> Response:
    """The answer to a verdict: the next run that waits if its form asks for that, else this one."""
    query = dict(parse_qsl(visit.form.get("onward", "")))
    try:
        judging = Judging.at(visit, run, query) if query else None
    except EvoskillError:  # the verdict is stored, and an error would say that it is not
        judging = None
    if judging is None:
        return visit.done(notice, "runs", run.id)
    if judging.following:
        notice = f"You have just judged “{shorten(run.task.text)}”. {notice}"
    onward = judging.onward if judging.following else judging.here
    return visit.done(notice, "runs", judging.following or run.id, **onward)
