"""Skills: the list, one version in full, and two compared."""

from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Query, Response

from evoskill.curation import changes, requests
from evoskill.model.confidence import confidence_after
from evoskill.model.skill import State, StoredSkill
from evoskill.store.listings import Use
from evoskill.ui.comparison import side_by_side
from evoskill.ui.dossier import Dossier, Standing
from evoskill.ui.paging import Page
from evoskill.ui.visit import Number, OptionalNumber, Visit, Visiting

router = APIRouter(prefix="/skills")
_POINTS = 40


class Point(NamedTuple):
    confidence: float
    use: Use | None
    """None for the confidence with which it was admitted."""


@router.get("")
def listing(
    visit: Visiting,
    state: State | Literal[""] = "",
    q: Annotated[str, Query(max_length=200)] = "",
    page: Number = 1,
) -> Response:
    counts = visit.browsing.skill_counts(q)
    paging = Page.of(counts.get(state, 0) if state else sum(counts.values()), page)
    ids = visit.browsing.skill_ids(paging.size, paging.skip, state=state, words=q)
    skills = visit.store.skills.select(ids=ids, partial=True)
    return visit.page(
        "skills", skills=skills, counts=counts, state=state, q=q, paging=paging,
        damaged=len(ids) - len(skills),
    )  # fmt: skip


@router.get("/{skill_id}")
def show(
    visit: Visiting,
    skill_id: str,
    version: OptionalNumber = None,
    older: Number = 1,
    earlier: Number = 1,
) -> Response:
    skills, standing = visit.store.skills, Standing.of(visit, skill_id)
    stored = skills.get(standing.current.id, version) if version else standing.current
    versions, events = skills.versions(stored.id)[::-1], skills.history(stored.id)[::-1]
    version_page, event_page = Page.of(len(versions), older, 10), Page.of(len(events), earlier, 10)
    kin = [other for other in skills.family(stored.id) if other.id != stored.id]
    asking = (queued.request for queued in requests.open_requests(visit.store))
    return visit.page(
        "skill",
        dossier=Dossier.of(visit, stored),
        standing=standing,
        request=next((r for r in asking if (r.kind, r.skill) == ("enable_skill", stored.id)), None),
        points=_confidence(visit, stored),
        versions=version_page.cut(versions),
        version_page=version_page,
        first=min(other.version for other in (*versions, *kin)),
        sources=visit.browsing.summaries([v.skill.source_run for v in version_page.cut(versions)]),
        events=event_page.cut(events),
        event_page=event_page,
        kin=kin,
    )


def _confidence(visit: Visit, stored: StoredSkill) -> list[Point]:
    """At its admission and after each use, or the latest of those."""
    uses = visit.browsing.uses(stored.id, stored.version)
    if stored.evidence is None or (stored.state == "rejected" and not uses):
        return []
    outcomes = [use.succeeded for use in uses]
    return [
        Point(
            confidence_after(stored.evidence.confidence, outcomes[:n]), uses[n - 1] if n else None
        )
        for n in range(len(uses) + 1)[-_POINTS:]
    ]


@router.get("/{skill_id}/diff")
def diff(
    visit: Visiting, skill_id: str, old: OptionalNumber = None, new: OptionalNumber = None
) -> Response:
    store, standing = visit.store, Standing.of(visit, skill_id)
    own = standing.current.id
    if old and new:
        before, after = store.skills.get(own, old), store.skills.get(own, new)
    else:
        before, after = changes.last_change(store, own, new)
    from_current = (before.id, before.version) == (own, standing.current.version)
    return visit.page(
        "diff",
        before=before,
        after=after,
        standing=standing,
        rows=side_by_side(before.skill, after.skill),
        lines=changes.difference(before, after, before.name)[2:],
        sources=visit.browsing.summaries([before.skill.source_run, after.skill.source_run]),
        numbers=[version.version for version in store.skills.versions(own)],
        can_return=from_current and standing.can_return_to(after.version),
    )
