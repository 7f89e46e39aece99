"""Mending a skill: what went wrong, each mend's preview, and storing it as an edit."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from evoskill.curation import changes
from evoskill.curation.mends import conditions, parameters, targets
from evoskill.curation.mends.mend import chosen
from evoskill.curation.vetting import same_content, vet
from evoskill.errors import InputError
from evoskill.model import template
from evoskill.store.exchange.format import dump_skill
from evoskill.ui.dossier import Standing
from evoskill.ui.frames import clipped
from evoskill.ui.visit import Number, Visiting
from evoskill.ui.workbench import Kind, Workbench

router = APIRouter(prefix="/skills/{skill_id}/mend")
Text = Annotated[str, Query(max_length=2000)]
_UNCHANGED = "That would change nothing."


@router.get("")
def show(visit: Visiting, skill_id: str) -> Response:
    return visit.page(
        "mend", bench=Workbench(visit, skill_id), standing=Standing.of(visit, skill_id)
    )


@router.get("/pick")
def pick(visit: Visiting, skill_id: str, step: Number, view: Text = "") -> Response:
    bench = Workbench(visit, skill_id)
    views = bench.views(step - 1)
    shown = chosen(views, view) if view else next(iter(views), None)
    choices = targets.choices(bench.skill.steps[step - 1], shown.moment.screen) if shown else []
    in_sight = (c for c in choices if not (c.element.covered or c.element.offscreen))
    boxes = [(c, clipped(c.element.box, shown.frame.whole)) for c in in_sight] if shown else []
    jpeg = shown and visit.store.runs.screenshot(shown.frame.run_id, shown.frame.position)
    return visit.page(
        "mend_pick", bench=bench, index=step - 1, views=views, view=shown, choices=choices,
        boxes=[(choice, box) for choice, box in boxes if box], photographed=bool(jpeg),
    )  # fmt: skip


@router.get("/{kind}")
def preview(
    visit: Visiting, skill_id: str, kind: Kind, at: Text, name: Text = "", wording: Text = "",
    view: Text = "", pick: Text = "", everywhere: Text = "",
) -> Response:  # fmt: skip
    # First, so that a change made meanwhile cannot pass for one that was seen.
    standing, bench = Standing.of(visit, skill_id), Workbench(visit, skill_id)
    given = {"at": at, "name": name, "wording": wording, "view": view, "pick": pick}
    shown: dict[str, Any] = {"fixed": None, "alike": [], "mended": None, "refusal": ""}
    if kind == "condition":
        shown["alike"], given["everywhere"] = conditions.alike(bench.skill, at), everywhere
    if kind == "parameter":
        fixed = shown["fixed"] = chosen(parameters.fixed_texts(bench.skill), at)
        usual = parameters.suggested_name(bench.skill, fixed)
        given["name"] = name = name.strip() or usual
        wording = wording or parameters.suggested_wording(bench.skill, fixed, usual)
        # A person who has only changed the name means the slot too.
        renames = name.isidentifier() and name not in template.names(wording)
        given["wording"] = template.rename(wording, {usual: name}) if renames else wording
    try:
        mended = bench.mended(kind, given)
        vetted = vet(mended.skill, standing.current.skill)
        if same_content(vetted, bench.skill):
            raise InputError(_UNCHANGED)
        lines = changes.difference(bench.base, bench.base.but(skill=vetted))[2:]
        shown |= {"mended": mended, "after": vetted, "lines": lines}
    except InputError as error:
        shown["refusal"] = str(error)
    return visit.page(
        "mend_preview", bench=bench, standing=standing, kind=kind, given=given, **shown
    )


@router.post("/{kind}")
def keep(visit: Visiting, skill_id: str, kind: Kind) -> Response:
    with visit.changing() as store:
        visit.require_seen(Standing.of(visit, skill_id).stamp)
        bench = Workbench(visit, skill_id)
        mended, base = bench.mended(kind, visit.form), bench.base
        text = dump_skill(base.name, mended.skill)
        if changes.edit(store, base.id, text.encode(), "the mend") is None:
            raise HTTPException(409, _UNCHANGED)
    return visit.done(mended.summary, "skills", base.id, "mend")
