"""What people have changed, and undoing it."""

from fastapi import APIRouter, Response

from evoskill.runtime.lifecycle.undo import undo
from evoskill.ui.paging import Page
from evoskill.ui.visit import Number, Visiting

router = APIRouter(prefix="/changes")


@router.get("")
def listing(visit: Visiting, page: Number = 1) -> Response:
    paging = Page.of(visit.store.decisions.count(), page)
    records = visit.store.decisions.listing(paging.size, paging.skip)
    return visit.page("changes", records=records, paging=paging)


@router.get("/{change_id}")
def show(visit: Visiting, change_id: str) -> Response:
    record = visit.store.decisions.get(change_id)
    foresight = visit.foresee("undo", lambda: undo(visit.store, record.id))
    return visit.page("change", record=record, foresight=foresight)


@router.post("/{change_id}/undo")
def take_back(visit: Visiting, change_id: str) -> Response:
    with visit.changing() as store:
        record = undo(store, change_id)
    notice = " ".join([f"Undone: {record.summary}", *visit.decision.consequences])
    if record.verdict:
        return visit.done(notice, "runs", record.subject)
    section = "review" if record.subject in record.after.requests else "skills"
    return visit.done(notice, section, record.subject)
