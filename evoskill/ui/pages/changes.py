"""Rolling back, retiring and regenerating a skill."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter, HTTPException, Response

from evoskill.curation import changes
from evoskill.curation.display import count
from evoskill.model.text import shorten
from evoskill.ui.dossier import Standing
from evoskill.ui.visit import Visit, Visiting

router = APIRouter(prefix="/skills/{skill_id}")


@contextmanager
def _as_seen(visit: Visit, skill_id: str) -> Iterator[Standing]:
    with visit.changing():
        standing = Standing.of(visit, skill_id)
        visit.require_seen(standing.stamp)
        yield standing


@router.post("/rollback")
def roll_back(visit: Visiting, skill_id: str) -> Response:
    to = visit.number("to")
    if to is None:
        raise HTTPException(400, "Say to which version.")
    with _as_seen(visit, skill_id) as standing:
        stored = changes.roll_back(visit.store, standing.current.id, to)
    notice = f"{stored.name} is at version {stored.version}, and {stored.state}."
    return visit.done(notice, "skills", stored.id)


@router.post("/drop")
def drop(visit: Visiting, skill_id: str) -> Response:
    with _as_seen(visit, skill_id) as standing:
        waiting = standing.beside
        if waiting is None:
            raise HTTPException(409, "No version waits beside the current one.")
        changes.roll_back(visit.store, waiting.id)
    return visit.done(f"Version {waiting.version}, which waited, is dropped.", "skills", waiting.id)


@router.post("/retire")
def retire(visit: Visiting, skill_id: str) -> Response:
    with _as_seen(visit, skill_id) as standing:
        why = shorten(visit.form.get("reason", ""), 500)
        stored = changes.retire(visit.store, standing.current.id, why)
    return visit.done(f"{stored.name} is retired.", "skills", stored.id)


@router.post("/regenerate")
def regenerate(visit: Visiting, skill_id: str) -> Response:
    with _as_seen(visit, skill_id) as standing:
        stored = standing.current
        runs = changes.regenerate(visit.store, stored.id)
    then = "None of its runs can teach it: have the agent do the task once, then learn."
    if runs:
        then = f"The next “Learn” studies {count(len(runs), 'run')} anew."
    return visit.done(f"{stored.name} is out of use. {then}", "skills", stored.id)
