"""`evoskill run`: one task."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.agents import loading
from evoskill.cli.io import json_output, prompts, run_text
from evoskill.cli.io.console import print_json, say, suggest
from evoskill.cli.options import (
    HeadedOption,
    JsonOption,
    LibraryOption,
    SecretOption,
    open_library,
    open_store,
    trailing_command,
)
from evoskill.cli.params import parse_params, read_secrets
from evoskill.errors import InputError, LibraryError, NotFoundError
from evoskill.model.task import Expect, Task
from evoskill.model.trajectory import Run

if TYPE_CHECKING:
    from evoskill.library import WrappedAgent
    from evoskill.runtime.result import RunResult

# 2 is taken by errors, so that a script can tell a failed task from a wrong command.
EXIT_STATUS = {"success": 0, "failed": 1, "unverified": 3, "unknown": 4, "needs_approval": 5}
RequestIdOption = Annotated[
    str | None,
    typer.Option(metavar="ID", help="Makes a repeat print the first result, and write nothing."),
]


def run(
    context: typer.Context,
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to do, in quotes.")],
    url: Annotated[
        str,
        typer.Option(
            "--url", metavar="URL", help="Where the task starts: an address, or desktop://NAME."
        ),
    ],
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A value of the task. Repeat a name for a list."),
    ] = None,
    secret: SecretOption = None,
    step: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="A direction for the agent. Give one for each action."),
    ] = None,
    expect_text: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Text that the last screen must show. Repeatable."),
    ] = None,
    expect_url: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Text that the last address must contain.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{loading.AGENT_HELP} Default: local.")
    ] = None,
    storage_state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A log-in that Playwright has saved.")
    ] = None,
    cdp: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Work in a new tab of a running, logged-in Chrome, such as http://127.0.0.1:9222.",
        ),
    ] = None,
    shadow: Annotated[
        bool, typer.Option("--shadow", help="Let no skill act; record what it would have done.")
    ] = False,
    request_id: RequestIdOption = None,
    headed: HeadedOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Do a task, by a skill if one fits, else by the agent.

    The agent may be any program that drives Chromium over CDP: give it after --. On a terminal,
    approvals and help are asked for there; otherwise the run stops, and approvals wait in
    `evoskill review`.

    Exit status: 0 success, 1 failed, 2 error, 3 unverified, 4 unknown, 5 needs approval.
    """
    command = trailing_command(context)
    if cdp and (storage_state or headed):
        raise InputError("--cdp uses a browser as it is: leave out --storage-state and --headed")
    if any(text is not None and not text.strip() for text in (*(expect_text or ()), expect_url)):
        raise InputError("an empty --expect-text or --expect-url would prove nothing")
    expect = Expect(url=expect_url, text=expect_text or None)
    to_run = Task(task, url, parse_params(param), read_secrets(secret), expect, step or ())
    loaded_agent = loading.load_agent("local" if agent is None and not command else agent, command)
    assert loaded_agent is not None
    interactive = prompts.on_terminal()
    with open_library(library, headed=headed, storage_state=storage_state) as opened:
        wrapped = opened.wrap(
            loaded_agent,
            approve=partial(prompts.approve, opened._store) if interactive else None,
            help=prompts.give_help if interactive else None,
            shadow=shadow,
        )
        if interactive:
            say("Running the task…", style="dim", stderr=True)
        result = _run_task(wrapped, loaded_agent, to_run, cdp, request_id)
    report(result, library, as_json)
    raise typer.Exit(EXIT_STATUS[result.status])


def report(result: "RunResult", library: str | None, as_json: bool) -> None:
    try:
        _print_run(result.run_id, library, as_json)
    except (LibraryError, NotFoundError):  # the task is over, and an error would invite a retry
        if as_json:
            print_json({"id": result.run_id, "status": result.status, "reason": result.reason})
        else:
            say(f"Run {result.run_id}: {result.status}. {result.reason}")


def _print_run(run_id: str, library: str | None, as_json: bool) -> None:
    with open_store(library) as store:
        record = store.runs.get(run_id, or_result=True)
        if as_json:
            print_json(json_output.run_detail(store, record, record.diagnosis))
        else:
            run_text.print_outcome(store, record)
            _suggest_next(record, library)


def _run_task(
    wrapped: "WrappedAgent", agent: object, task: Task, cdp: str | None, request_id: str | None
) -> "RunResult":
    import asyncio

    from evoskill.cli.commands import attach
    from evoskill.surfaces.awaiting import is_async

    if is_async(agent):
        arun = partial(wrapped.arun, task, request_id=request_id)
        return asyncio.run(attach.arun(arun, cdp) if cdp else arun())
    run = partial(wrapped.run, task, request_id=request_id)
    return attach.run(run, cdp) if cdp else run()


def _suggest_next(record: Run, library: str | None) -> None:
    if record.status == "unverified":
        purpose, command = "Say whether it worked", f"runs mark {record.id}"
    elif record.status == "unknown":
        purpose, command = "Look in the application, then", f"runs mark {record.id}"
    elif record.passed and record.agent_calls:
        purpose, command = "Turn it into a skill", "learn"
    elif record.status == "failed" and record.steps:
        purpose, command = "See what went wrong", f"runs show {record.id}"
    else:
        return
    say()
    suggest(purpose, command, library)
