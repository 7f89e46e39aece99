"""`evoskill runs list` and `runs show`."""

from collections.abc import Iterable
from typing import Annotated, Literal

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
from evoskill.curation.run_words import diagnosis_of, done_by
from evoskill.model.text import shorten

_RUNS_SHOWN = 30
_WIDE_TERMINAL = 100  # columns from which the year and the duration fit
_TASK_LENGTH = 100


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
            max=MAX_INTEGER,
            help=f"At most this many. Default: {_RUNS_SHOWN}, or all with --json.",
        ),
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List live runs, the newest first."""
    shown = limit or _RUNS_SHOWN
    with open_store(library) as store:
        runs = store.runs.summaries(status=status, limit=limit if as_json else shown + 1)
    if as_json:
        print_json([json_output.run_summary(run) for run in runs])
        return
    if not runs:
        say(f"No run is {status}." if status else "No runs yet. Start one with `evoskill run`.")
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
    with open_store(library) as store:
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
