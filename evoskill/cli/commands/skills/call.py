"""`evoskill skills run`: one skill, by name."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evoskill.agents import loading
from evoskill.cli.commands.run import EXIT_STATUS, RequestIdOption, report
from evoskill.cli.io import prompts, row_output
from evoskill.cli.io.console import print_file, print_json, say
from evoskill.cli.options import (
    HeadedOption,
    JsonOption,
    LibraryOption,
    SecretOption,
    open_library,
    open_store,
)
from evoskill.cli.params import parse_params, read_secrets
from evoskill.errors import InputError

if TYPE_CHECKING:
    from evoskill.runtime.result import RunResult


def run(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A composite skill.")],
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="One of its inputs. Repeat a name for a list."),
    ] = None,
    secret: SecretOption = None,
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="Where it starts. Default: where it was learned."
        ),
    ] = None,
    request_id: RequestIdOption = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"Takes over if the skill stops. {loading.AGENT_HELP}"),
    ] = None,
    storage_state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A log-in that Playwright has saved.")
    ] = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print the rows that it read as CSV, if it succeeds.")
    ] = False,
    output: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --csv, which of its outputs to print.")
    ] = None,
    headed: HeadedOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Run a skill by name, with no model.

    Exit status: 0 success, 1 failed, 2 error, 3 unverified, 4 unknown, 5 needs approval.
    """
    import asyncio

    from evoskill.calling.order import find
    from evoskill.surfaces.awaiting import is_async

    if (as_csv and as_json) or (output and not as_csv):
        raise InputError("give either --json or --csv; --output goes with --csv")
    with open_store(library) as store:
        steps = find(store, name).skill.steps
    # Checked first: an error after the run would invite a retry.
    lists = {step.output: step.column_names for step in steps if step.rows}
    if output and output not in {step.output for step in steps}:
        raise InputError(f"{name} has no output {output!r}")
    if as_csv and not output and len(lists) > 1:
        raise InputError(f"{name} reads the lists {', '.join(lists)}: name one with --output")
    given: dict[str, Any] = {"url": url, "secrets": read_secrets(secret), "request_id": request_id}
    values, loaded = parse_params(param), loading.load_agent(agent, None) if agent else None
    interactive = prompts.on_terminal()
    with open_library(library, headed=headed, storage_state=storage_state) as opened:
        wrapped = opened.wrap(
            loaded,
            approve=partial(prompts.approve, opened._store) if interactive else None,
            help=prompts.give_help if interactive else None,
        )
        if is_async(loaded):
            result = asyncio.run(wrapped.acall(name, values, **given))
        else:
            result = wrapped.call(name, values, **given)
    if as_json:
        print_json(result.to_dict())
    elif as_csv:
        chosen = output or next(iter(lists), None)
        _print_rows(result, chosen, lists.get(chosen or "", []))
    else:
        report(result, library, as_json=False)
    raise typer.Exit(EXIT_STATUS[result.status])


def _print_rows(result: "RunResult", name: str | None, columns: list[str]) -> None:
    """Only a success is printed, so that a part of a list cannot pass for the whole."""
    if result.status == "success":
        print_file(row_output.as_csv(result.outputs, name, columns))
    else:
        say(f"Run {result.run_id}: {result.status}. {result.reason}", stderr=True)
