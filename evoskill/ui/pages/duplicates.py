"""Near-copies side by side, and merging them."""

from fastapi import APIRouter, Response

from evoskill.curation import duplicates
from evoskill.ui.comparison import side_by_side
from evoskill.ui.paging import Page
from evoskill.ui.visit import Number, Visit, Visiting, stamp

router = APIRouter(prefix="/duplicates")


@router.get("")
def listing(visit: Visiting, page: Number = 1) -> Response:
    pairs = duplicates.duplicates(visit.store, visit.settings)
    paging = Page.of(len(pairs), page, size=5)
    return _show(visit, list(paging.cut(pairs)), paging)


@router.get("/{keep}/{other}")
def show(visit: Visiting, keep: str, other: str) -> Response:
    pair = duplicates.plan(visit.store, visit.settings, keep, other)
    return _show(visit, [pair], Page.of(1, 1))


def _show(visit: Visit, pairs: list[duplicates.Pair], paging: Page) -> Response:
    shown = [
        (pair, side_by_side(pair.merge.into.skill, pair.other.skill), _stamp(pair))
        for pair in pairs
    ]
    waits = {stored.id: stored for stored in visit.store.skills.waiting()}
    return visit.page(
        "duplicates",
        pairs=shown,
        paging=paging,
        waits=waits,
        foresee=lambda pair: visit.foresee(
            pair.other.id, lambda: duplicates.merge(visit.store, pair)
        ),
    )


@router.post("/{keep}/{other}")
def merge(visit: Visiting, keep: str, other: str) -> Response:
    with visit.changing() as store:
        pair = duplicates.plan(store, visit.settings, keep, other)
        visit.require_seen(_stamp(pair))
        candidate = duplicates.merge(store, pair)
    notice = (
        f"Version {candidate.version} of {candidate.name} is a candidate. When it has been "
        f"validated, {pair.other.name} is retired."
    )
    return visit.done(notice, "skills", candidate.id)


def _stamp(pair: duplicates.Pair) -> str:
    return stamp(*((s.id, s.version, s.content_hash) for s in (pair.merge.into, pair.other)))
