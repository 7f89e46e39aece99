"""`evoskill runs list` and `runs show`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from evoskill.cli.io import json_output, request_text, run_text
from evoskill.cli.io.console import (
    Cell,
    coloured,
    console,
    duration,
    moment,
    print_json,
    say,
    styled,
    table,
)
from evoskill.cli.options import MAX_INTEGER, JsonOption, LibraryOption, open_store
from evoskill.curation.run_filter import RunFilter
from evoskill.curation.run_words import diagnosis_of, done_by
from evoskill.model.text import shorten

_RUNS_SHOWN = 30
_WIDE_TERMINAL = 100  # columns from which the year and the duration fit
_TASK_LENGTH = 100


def list_runs(
    status: Annotated[
        str | None,
        typer.Option(
            "--status",
            metavar="STATUS",
            help="Only these: success, failed, unverified, unknown, needs_approval or running; "
            "or unjudged, for those that wait for a verdict.",
        ),
    ] = None,
    task: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Only tasks whose text has all of these.")
    ] = None,
    kind: Annotated[
        str | None, typer.Option(metavar="RUN", help="Only tasks of the same kind as this run's.")
    ] = None,
    skill: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only runs that used or taught this skill. Or its id."),
    ] = None,
    role: Annotated[
        str | None,
        typer.Option(
            "--role",
            metavar="ROLE",
            help="Only where that skill, or else any, was used, stopped, failed or was taught: "
            "used, stopped, failed or taught.",
        ),
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="GROUP",
            help="Only what the review page's overview counts as served, passed, open, called, "
            "unpriced or unfixed.",
        ),
    ] = None,
    origin: Annotated[
        str | None, typer.Option(metavar="URL", help="Only on this application. Or its host.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Only from then on: 2026-03-31, or '2026-03-31 14:30'."),
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only through that day, or before that time.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=MAX_INTEGER,
            help=f"At most this many. Default: {_RUNS_SHOWN}, or all with --json.",
        ),
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List live runs, the newest first."""
    from evoskill.curation.run_search import find_runs, load_runs

    wanted = RunFilter.of(
        {"task": task, "kind": kind, "skill": skill, "role": role, "status": status, "only": only,
         "origin": origin, "since": since, "until": until}
    )  # fmt: skip
    shown = limit or _RUNS_SHOWN
    with open_store(library, reading=True) as store:
        runs = load_runs(store, find_runs(store, wanted, limit if as_json else shown + 1))
    if as_json:
        print_json([json_output.run_summary(run) for run in runs])
        return
    if not runs:
        fits = f"No run is {status}." if [*wanted.given] == ["status"] else "No run fits."
        say(fits if wanted.given else "No runs yet. Start one with `evoskill run`.")
        return
    wide = console().width >= _WIDE_TERMINAL
    headers = ["Run", "Started", "Status", "By", "Time", "Task"]
    rows: Iterable[list[Cell]] = (
        [
            styled(run.id, "cyan"),
            moment(run.started) if wide else moment(run.started)[len("YYYY-") :],
            coloured(run.status),
            done_by(run),
            duration(run.seconds),
            shorten(run.task.text, _TASK_LENGTH),
        ]
        for run in runs[:shown]
    )
    table(headers, rows, wrap=["Task"], hide=[] if wide else ["Time"])
    if len(runs) > shown:
        say(f"These are the newest {shown}; --limit shows more.", style="dim")


def show_run(
    run_id: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or its start.")],
    requests: Annotated[
        bool,
        typer.Option(
            "--requests",
            help="Also list every write and lookup in full, as the settings `reads` and `writes` "
            "name them.",
        ),
    ] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show a run's steps and writes, and why it failed."""
    with open_store(library, reading=True) as store:
        run = store.runs.get(run_id)
        diagnosis = diagnosis_of(run)
        if as_json:
            print_json(json_output.run_detail(store, run, diagnosis))
            return
        blamed = diagnosis.step if diagnosis else None
        run_text.print_summary(store, run)
        run_text.print_steps(run, blamed)
        if requests:
            request_text.print_requests(run)
        if diagnosis:
            run_text.print_diagnosis(run, diagnosis)
        run_text.print_screenshots(store, run, blamed)
