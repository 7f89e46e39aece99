"""`evoskill skills search`."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evoskill.cli.io.console import Cell, fields, print_json, say, styled, table, title
from evoskill.cli.options import JsonOption, LibraryOption, settings_for
from evoskill.errors import InputError
from evoskill.model import template

if TYPE_CHECKING:
    from evoskill.retrieval.search import Candidate
    from evoskill.settings import Settings
    from evoskill.store.store import Store


def search(
    text: Annotated[
        str | None, typer.Argument(metavar="TASK", help="A task, in any words.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Only skills for this site.")
    ] = None,
    run: Annotated[
        str | None,
        typer.Option(
            "--run",
            metavar="RUN",
            help="SkillSearch on that run's first screen, and for its task unless TASK is given.",
        ),
    ] = None,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Show each path's score, and why a skill is turned down."),
    ] = False,
    limit: Annotated[int, typer.Option("--limit", min=1, help="How many skills to show.")] = 10,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Find the skills for a task, as a run would. Nothing is run, and no page is opened."""
    from evoskill.store.store import Store

    settings = settings_for(library)
    with closing(Store(settings, create=False)) as store:
        ranked, screened = _ranked(store, settings, text, url, run)
    found = [_shape(candidate, screened, explain) for candidate in ranked[:limit]]
    if as_json:
        print_json(found)
    elif not found:
        say(
            "The library has no composite skill" + (" for that site." if url or run else " in use.")
        )
    elif explain:
        for skill in found:
            _print_explained(skill)
    else:
        rows: list[list[Cell]] = [
            [styled(s["name"], "cyan"), _verdict(s), f"{s['score']:.2f}", s["task"]] for s in found
        ]
        table(["Skill", "Use", "Score", "Task"], rows, wrap=["Skill", "Task"])
    if found and not as_json and not screened:
        say("No screen was compared: --run RUN uses that of an earlier run.", style="dim")


def _ranked(
    store: "Store", settings: "Settings", text: str | None, url: str | None, run_id: str | None
) -> tuple[list["Candidate"], bool]:
    from evoskill.model.task import Task
    from evoskill.model.urls import origin_of
    from evoskill.retrieval.search import SkillSearch
    from evoskill.store.runs import FINAL

    run = store.runs.get(run_id) if run_id else None
    if text is not None:
        task = Task(text, url)
    elif run:
        task = run.task.to_task()
    else:
        raise InputError("give a task to search for, or --run")
    origin = origin_of(url) if url else run.origin if run else None
    finding = SkillSearch(store, settings, task, origin or None, thorough=True)
    finding.by_wording()
    finding.by_meaning()
    if run:
        screens = [*((step.index, step.screen) for step in run.steps), (FINAL, run.final)]
        shown = (pair for pair in screens if pair[1].elements and not pair[1].is_login)
        index, screen = next(shown, screens[0])
        finding.by_screen(screen, lambda: store.runs.screenshot(run.id, index))
    return finding.ranked(), run is not None


def _shape(candidate: "Candidate", screened: bool, explain: bool) -> dict[str, Any]:
    card = candidate.card
    secret = {parameter.name for parameter in card.skill.parameters if parameter.secret}
    values = candidate.reading.values if candidate.accepted else None
    shape = {
        "id": card.id,
        "name": card.name,
        "state": card.state,
        "origin": card.skill.origin,
        "task": template.show(card.skill.task),
        "score": round(candidate.score, 3),
        "accepted": candidate.accepted,
        "values": values and {name: v for name, v in values.items() if name not in secret},
    }
    if not explain:
        return shape
    features = candidate.features._asdict()
    scored = {*candidate.scores, "reuse", "validation"}
    return shape | {
        "recalled_by": candidate.recalled_by,
        "scores": {name: round(x, 3) if name in scored else None for name, x in features.items()},
        "filters": {
            "shape": {
                "passed": not candidate.misfit if screened else None,
                "reason": candidate.misfit or None,
            },
            "meaning": {"passed": not candidate.objection, "reason": candidate.objection or None},
        },
    }


def _verdict(skill: dict[str, Any]) -> str:
    return "fits" if skill["accepted"] else "turned down"


def _print_explained(skill: dict[str, Any]) -> None:
    def outcome(name: str) -> str:
        passed, reason = skill["filters"][name].values()
        return "passed" if passed else f"turned down: {reason}" if reason else "not compared"

    scores = (f"{name} {score:.2f}" for name, score in skill["scores"].items() if score is not None)
    title(skill["name"], _verdict(skill), f"score {skill['score']:.2f}")
    fields(
        [
            ("Task", skill["task"]),
            ("Recalled by", ", ".join(skill["recalled_by"])),
            ("Scores", ", ".join(scores)),
            ("Shape", outcome("shape")),
            ("Meaning", outcome("meaning")),
            ("Values", ", ".join(f'{k}="{v}"' for k, v in (skill["values"] or {}).items())),
        ]
    )
    say()
