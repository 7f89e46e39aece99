"""`evoskill runs list` and `runs show`."""

from collections.abc import Iterable
from typing import Annotated, Literal

import typer

from evoskill.cli.io import json_output, run_text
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
from evoskill.cli.options import MOST, JsonOption, LibraryOption, open_store
from evoskill.curation.run_words import diagnosis_of, done_by
from evoskill.model.text import shorten

_PAGE = 30
_ROOMY = 100


def list_runs(
    status: Annotated[
        Literal["success", "failed", "unverified", "unknown", "needs_approval", "running"] | None,
        typer.Option(
            "--status",
            metavar="STATUS",
            help="Only these: success, failed, unverified, unknown, needs_approval or running.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=MOST,
            help=f"At most this many. Default: {_PAGE}, or all with --json.",
        ),
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List live runs, the newest first."""
    shown = limit or _PAGE
    with open_store(library) as store:
        runs = store.runs.summaries(status=status, limit=limit if as_json else shown + 1)
    if as_json:
        print_json([json_output.run_summary(run) for run in runs])
        return
    if not runs:
        say(f"No run is {status}." if status else "No runs yet. Start one with `evoskill run`.")
        return
    roomy = console().width >= _ROOMY
    headers = ["Run", "Started", "Status", "By", *["Time"] * roomy, "Task"]
    rows: Iterable[list[Cell]] = (
        [
            styled(run.id, "cyan"),
            moment(run.started)[0 if roomy else len("2000-") :],
            coloured(run.status),
            done_by(run),
            *[duration(run.seconds)] * roomy,
            shorten(run.task.text, 100),
        ]
        for run in runs[:shown]
    )
    table(headers, rows, wrap=["Task"])
    if runs[shown:]:
        say(f"These are the newest {shown}; --limit shows more.", style="dim")


def show_run(
    run_id: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or its start.")],
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show a run's steps and writes, and why it failed."""
    with open_store(library) as store:
        run = store.runs.get(run_id)
        diagnosis = diagnosis_of(run)
        if as_json:
            print_json(json_output.run_detail(store, run, diagnosis))
            return
        blamed = diagnosis.step if diagnosis else None
        run_text.print_summary(store, run)
        run_text.print_steps(run, blamed)
        if diagnosis:
            run_text.print_diagnosis(run, diagnosis)
        run_text.print_screenshots(store, run, blamed)
