"""The review queue. A request is answered on its own page, where all of it shows."""

from typing import cast, get_args

from fastapi import APIRouter, HTTPException, Response

from evoskill.curation import changes, requests
from evoskill.errors import NotFoundError
from evoskill.model.skill import StoredSkill
from evoskill.runtime.lifecycle.review import decide
from evoskill.store.approvals import UNANSWERED, Decision, Queued
from evoskill.store.skills.transitions import SERVED
from evoskill.ui.dossier import Dossier, Standing
from evoskill.ui.paging import Page
from evoskill.ui.visit import Number, Visiting, stamp

router = APIRouter(prefix="/review")
_FAILURES_SHOWN = 3


@router.get("")
def queue(visit: Visiting, page: Number = 1, more: Number = 1) -> Response:
    order = list(requests.SECTIONS)
    open_ = sorted(requests.open_requests(visit.store), key=lambda q: order.index(q.state))
    candidates = [stored for stored in visit.store.skills.waiting() if stored.state == "candidate"]
    paging, candidate_page = Page.of(len(open_), page, 20), Page.of(len(candidates), more, 10)
    return visit.page(
        "review", queue=paging.cut(open_), paging=paging,
        candidates=candidate_page.cut(candidates), candidate_page=candidate_page,
    )  # fmt: skip


@router.get("/{request_id}")
def show(visit: Visiting, request_id: str) -> Response:
    queued = visit.store.approvals.get(request_id)
    asked = requests.version_asked(visit.store, queued.request)
    standing = Standing.of(visit, asked.id) if asked else None
    current = standing.current if standing else None
    replaced = None
    if asked and current and current.version != asked.version and current.state in SERVED:
        replaced = current
    uses = visit.browsing.uses(asked.id, asked.version) if asked else []
    return visit.page(
        "request",
        queued=queued,
        dossier=asked and Dossier.of(visit, asked),
        standing=standing,
        replaced=replaced,
        failures=[use for use in uses if not use.succeeded][-_FAILURES_SHOWN:],
        lines=changes.difference(replaced, asked)[2:] if replaced and asked else [],
        seen=_stamp(queued, asked),
        foresee=lambda answer: visit.foresee(
            queued.request.id, lambda: decide(visit.store, request_id, answer)
        ),
    )


@router.get("/{request_id}/screen")
def picture(visit: Visiting, request_id: str) -> Response:
    request = visit.store.approvals.get(request_id).request
    if not request.screenshot:
        raise NotFoundError(f"request {request.id} has no screenshot")
    return Response(request.screenshot, media_type="image/jpeg")


@router.post("/{request_id}")
def answer(visit: Visiting, request_id: str) -> Response:
    if visit.form.get("decision") not in get_args(Decision):
        raise HTTPException(400, "Say whether the request is approved or rejected.")
    decision = cast(Decision, visit.form["decision"])
    with visit.changing() as store:
        queued = store.approvals.get(request_id)
        asked = requests.version_asked(store, queued.request)
        visit.require_seen(_stamp(queued, asked))
        if not requests.is_open(queued):
            raise HTTPException(409, f"This request is already {queued.state}.")
        request = decide(store, queued.request.id, decision)
    if decision == "rejected":
        notice = "Rejected." if queued.state in UNANSWERED else "The approval is withdrawn."
    elif decision == "standing":
        notice = f"Approved from now on: {requests.scope(request)}."
    elif asked:
        notice = f"Version {asked.version} of {asked.name} is enabled."
    else:
        notice = "Approved once. Run the task again to carry it out, or resume its MCP run."
    return visit.done(notice, "review")


def _stamp(queued: Queued, asked: StoredSkill | None) -> str:
    """The binding covers an action's task, record and values, and a skill's content hash."""
    return stamp(queued.request.id, queued.request.binding, queued.state, asked and asked.state)
