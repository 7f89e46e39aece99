"""Runs: the list, the filmstrip, its pictures, and a person's verdict."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Request, Response

from evoskill.curation import run_words, trends
from evoskill.curation.run_filter import WAITING, RunFilter
from evoskill.curation.run_search import find_runs, load_runs
from evoskill.errors import InputError, NotFoundError
from evoskill.model.choices import choices_of
from evoskill.model.trajectory import Run
from evoskill.runtime.lifecycle import verdicts
from evoskill.store.runs import FINAL
from evoskill.ui.frames import frames_of
from evoskill.ui.judging import Judging, lead_on
from evoskill.ui.paging import Page
from evoskill.ui.sketch import sketch
from evoskill.ui.visit import Foresight, Number, OptionalNumber, Visit, Visiting, stamp

router = APIRouter(prefix="/runs")
_FRAMES = 20


@router.get("")
def listing(visit: Visiting, request: Request, page: Number = 1) -> Response:
    store, problem = visit.store, ""
    try:
        wanted = RunFilter.of(request.query_params)
        entries = find_runs(store, replace(wanted, status=""))  # each status has a tab to count
    except (InputError, NotFoundError) as error:
        wanted, entries, problem = RunFilter(), [], str(error)
    statuses = wanted.statuses
    chosen = [entry for entry in entries if not statuses or entry.status in statuses]
    counts, paging = Counter(entry.status for entry in entries), Page.of(len(chosen), page)
    runs = load_runs(store, paging.cut(chosen))
    response = visit.page(
        "runs",
        runs=runs,
        paging=paging,
        wanted=wanted,
        typed=request.query_params,
        problem=problem,
        tabs=[("", len(entries)), *_unjudged_tab(counts), *counts.most_common()],
        unjudged=[entry for entry in chosen if entry.status in run_words.UNJUDGED],
        example=store.runs.get(wanted.kind) if wanted.kind else None,
        skill_names=sorted(visit.browsing.skill_states()),
        origins=sorted({*visit.browsing.skill_origins(), *(run.origin for run in runs)}),
    )
    response.status_code = 400 if problem else 200
    return response


def _unjudged_tab(counts: Counter[str]) -> list[tuple[str, int]]:
    waiting = sum(counts[status] for status in run_words.UNJUDGED)
    return [(WAITING, waiting)] if waiting else []


@router.get("/{run_id}")
def show(visit: Visiting, request: Request, run_id: str, step: OptionalNumber = None) -> Response:
    store = visit.store
    run = store.runs.get(run_id)
    try:
        judging = Judging.at(visit, run, request.query_params)
    except InputError as error:
        raise HTTPException(400, f"In the address, {error}.") from None
    diagnosis = run_words.diagnosis_of(run)
    frames = frames_of(run, diagnosis)
    blamed = next((f for f in frames[:-1] if diagnosis and f.number - 1 == diagnosis.step), None)
    first = max(1, len(run.steps)) if judging.is_begun else 1  # a verdict is on how it ended
    at = min(step or (blamed.number if blamed else first), len(frames))
    chosen, staged = frames[at - 1], frames[at - 1 : at + 1]
    strip = Page.of(len(frames), (at - 1) // _FRAMES + 1, _FRAMES)
    at_fault = trends.skills_in(run, "stopped") | trends.skills_in(run, "failed")
    involved = dict.fromkeys(filter(None, (*run.skills, run.stopped_skill, *run.hinted)))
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
        choices=choices_of(chosen.step) if chosen.step else [],
        judging=judging,
        to_mend=store.skills.select(ids=at_fault, partial=True),
        seen=_stamp(run),
        foresee=partial(_foresee, visit, run),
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
    with visit.changing() as store:
        run = store.runs.get(run_id)
        visit.require_seen(_stamp(run))
        if run.mode != "live" or run.status == "running":
            raise HTTPException(409, "Only a live run that has ended takes a verdict here.")
        instead, element = _meant(visit, run, step) if verdict == "blamed" else (None, None)
        run = verdicts.mark(store, run.id, verdict == "success", step, instead, element=element)
    notice = f"The run is marked {run.status}. The next “Learn” will study it."
    return lead_on(visit, run, notice)


def _foresee(visit: Visit, run: Run, success: bool, blamed: int | None = None) -> Foresight:
    # Which control will be chosen is not known, so it is taken to be another than the present one.
    element = -1 if blamed else None
    mark = partial(verdicts.mark, visit.store, run.id, success, blamed, None, element=element)
    return visit.foresee("mark", mark)


def _meant(visit: Visit, run: Run, step: int | None) -> tuple[str | None, int | None]:
    """The name and the index of the control that the form says should have been used."""
    if (element := visit.number("element")) is None:
        return visit.form.get("instead"), None
    offered = choices_of(run.steps[step - 1]) if step and step <= len(run.steps) else []
    for choice in offered:
        if choice.element == element:
            return choice.name, element
    raise HTTPException(400, "That control is not among those that the step could have used.")


def _stamp(run: Run) -> str:
    return stamp(run.id, run.status, run.judge, run.correction, len(run.steps))
