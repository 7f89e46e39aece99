"""Starting `learn`, its progress, and its report."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from evoskill.curation import requests
from evoskill.learning.report import RunNote
from evoskill.ui.dossier import unproved
from evoskill.ui.learner import Learner
from evoskill.ui.site import Site
from evoskill.ui.visit import Visiting

router = APIRouter(prefix="/learn")


def _learner(request: Request) -> Learner:
    site: Site = request.app.state.site
    return site.learner


Learning = Annotated[Learner, Depends(_learner)]


@router.get("")
def show(visit: Visiting, learner: Learning) -> Response:
    store, attempt = visit.store, learner.latest
    if attempt and attempt.state == "running":
        return visit.page("learning", attempt=attempt)
    report = attempt.report if attempt else None
    notes: dict[tuple[str, str], list[RunNote]] = {}
    for note in report.notes if report else ():
        notes.setdefault((note.why, note.remedy), []).append(note)
    rejected = store.skills.select(states=["rejected"]) if notes else []
    waiting = unproved(store)
    open_ = (queued.request for queued in requests.open_requests(store))
    return visit.page(
        "learn",
        attempt=attempt,
        report=report,
        notes=notes,
        drafts={stored.skill.source_run: stored for stored in rejected},
        asking={request.skill: request.id for request in open_ if request.kind == "enable_skill"},
        candidates=[stored for stored in waiting if stored.state == "candidate"],
        on_trial=[stored for stored in waiting if stored.state == "trial"],
        waits={(note.id, note.version): note for note in report.waiting} if report else {},
    )


@router.post("")
def start(visit: Visiting, learner: Learning) -> Response:
    if learner.start(visit.store, visit.form.get("click", "")):
        return visit.done("", "learn")
    return visit.done("Learning had been started already, and was not started again.", "learn")


@router.post("/stop")
def stop(visit: Visiting, learner: Learning) -> Response:
    learner.stop()
    return visit.done("", "learn")
