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
            help="Search on that run's first screen, and for its task unless TASK is given.",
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
        ranked, screen_compared = _rank_skills(store, settings, text, url, run)
    found = [_candidate_json(candidate, screen_compared, explain) for candidate in ranked[:limit]]
    if as_json:
        print_json(found)
    elif not found:
        where = "for that site" if url or run else "in use"
        say(f"The library has no composite skill {where}.")
    elif explain:
        for skill in found:
            _print_explained(skill)
    else:
        rows: list[list[Cell]] = [
            [styled(s["name"], "cyan"), _verdict(s), f"{s['score']:.2f}", task]
            for s, candidate in zip(found, ranked, strict=False)
            for task in [candidate.summary.skill.with_limit(s["task"])]
        ]
        table(["Skill", "Use", "Score", "Task"], rows, wrap=["Skill", "Task"])
    if found and not as_json and not screen_compared:
        say("No screen was compared: --run RUN uses that of an earlier run.", style="dim")


def _rank_skills(
    store: "Store", settings: "Settings", text: str | None, url: str | None, run_id: str | None
) -> tuple[list["Candidate"], bool]:
    """The candidates, the best first, and whether they were compared with a screen."""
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
    origin = run.origin if run else None
    if url:
        origin = origin_of(url)
    skill_search = SkillSearch(store, settings, task, origin or None, thorough=True)
    skill_search.by_wording()
    skill_search.by_meaning()
    if run:
        screens = [*((step.index, step.screen) for step in run.steps), (FINAL, run.final)]
        shown = (pair for pair in screens if pair[1].elements and not pair[1].is_login)
        index, screen = next(shown, screens[0])
        skill_search.by_screen(screen, lambda: store.runs.screenshot(run.id, index))
    return skill_search.ranked(), run is not None


def _candidate_json(candidate: "Candidate", screen_compared: bool, explain: bool) -> dict[str, Any]:
    summary = candidate.summary
    secret = {parameter.name for parameter in summary.skill.parameters if parameter.secret}
    values = candidate.match.values if candidate.accepted else None
    if values:
        values = {name: value for name, value in values.items() if name not in secret}
    result = {
        "id": summary.id,
        "name": summary.name,
        "state": summary.state,
        "origin": summary.skill.origin,
        "task": template.show(summary.skill.task),
        "pinned": {p.name: p.example for p in summary.skill.parameters if p.pinned},
        "score": round(candidate.score, 3),
        "accepted": candidate.accepted,
        "values": values,
    }
    if not explain:
        return result
    features = candidate.features._asdict()
    scored = {*candidate.scores, "reuse", "validation"}
    return result | {
        "recalled_by": candidate.recalled_by,
        "scores": {name: round(x, 3) if name in scored else None for name, x in features.items()},
        "filters": {
            "shape": {
                "passed": not candidate.screen_objection if screen_compared else None,
                "reason": candidate.screen_objection or None,
            },
            "meaning": {"passed": not candidate.objection, "reason": candidate.objection or None},
        },
    }


def _verdict(skill: dict[str, Any]) -> str:
    return "fits" if skill["accepted"] else "turned down"


def _print_explained(skill: dict[str, Any]) -> None:
    def outcome(name: str) -> str:
        passed, reason = skill["filters"][name].values()
        if passed:
            return "passed"
        return f"turned down: {reason}" if reason else "not compared"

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
