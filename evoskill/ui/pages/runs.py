"""Runs: the list, the filmstrip, its pictures, and a person's verdict."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Path, Response

from evoskill.curation import run_words
from evoskill.model.trajectory import Run, Status
from evoskill.runtime.lifecycle import verdicts
from evoskill.store.runs import FINAL
from evoskill.ui.frames import frames_of
from evoskill.ui.paging import Page
from evoskill.ui.sketch import sketch
from evoskill.ui.visit import Number, OptionalNumber, Visiting, stamp

router = APIRouter(prefix="/runs")
_FRAMES = 20


@router.get("")
def listing(
    visit: Visiting, status: Status | Literal["running", ""] = "", page: Number = 1
) -> Response:
    counts = visit.browsing.run_counts()
    paging = Page.of(counts.get(status, 0) if status else sum(counts.values()), page)
    runs = visit.browsing.runs(paging.size, paging.skip, status=status)
    return visit.page("runs", runs=runs, counts=counts, status=status, paging=paging)


@router.get("/{run_id}")
def show(visit: Visiting, run_id: str, step: OptionalNumber = None) -> Response:
    store = visit.store
    run = store.runs.get(run_id)
    diagnosis = run_words.diagnosis_of(run)
    frames = frames_of(run, diagnosis)
    blamed = next((f for f in frames[:-1] if diagnosis and f.number - 1 == diagnosis.step), None)
    at = min(step or (blamed.number if blamed else 1), len(frames))
    chosen, staged = frames[at - 1], frames[at - 1 : at + 1]
    strip = Page.of(len(frames), (at - 1) // _FRAMES + 1, _FRAMES)
    involved = dict.fromkeys(filter(None, (*run.skills, run.stopped_skill, *run.hinted)))
    controls = chosen.step.screen.controls if chosen.step else []
    return visit.page(
        "run",
        run=run,
        diagnosis=diagnosis,
        blamed=blamed,
        frames=frames,
        strip=strip,
        at=at,
        sketched=[f.number for f in staged if not store.runs.screenshot(run.id, f.position)],
        differing=next((frame for frame in frames if frame.region), None),
        comparable=bool(diagnosis and visit.browsing.summaries([diagnosis.compared_with])),
        skills={id_: run_words.skill_name(store, id_) for id_ in involved},
        shadow=run_words.shadow(store, run),
        controls=list(dict.fromkeys(e.title for e in controls if e.title)),
        seen=_stamp(run),
    )


@router.get("/{run_id}/screens/{name}")
def picture(
    visit: Visiting, run_id: str, name: Annotated[str, Path(pattern=r"^(last|[1-9][0-9]{0,5})$")]
) -> Response:
    index = FINAL if name == "last" else int(name) - 1
    screen = visit.browsing.screen(run_id, index)  # first, so that only a real id names a file
    if jpeg := visit.store.runs.screenshot(run_id, index):
        return Response(jpeg, media_type="image/jpeg")
    return Response(sketch(screen), media_type="image/svg+xml")


@router.post("/{run_id}/mark")
def mark(visit: Visiting, run_id: str) -> Response:
    verdict = visit.form.get("verdict")
    if verdict not in ("success", "failed", "blamed"):
        raise HTTPException(400, "Say whether the run did its task.")
    step = visit.number("step") if verdict == "blamed" else None
    instead = visit.form.get("instead") if verdict == "blamed" else None
    with visit.changing() as store:
        run = store.runs.get(run_id)
        visit.require_seen(_stamp(run))
        if run.mode != "live" or run.status == "running":
            raise HTTPException(409, "Only a live run that has ended takes a verdict here.")
        run = verdicts.mark(store, run.id, verdict == "success", step, instead)
    notice = f"The run is marked {run.status}. The next “evoskill learn” will study it."
    return visit.done(notice, "runs", run.id)


def _stamp(run: Run) -> str:
    return stamp(run.id, run.status, run.judge, run.correction, len(run.steps))
