"""`evoskill workflow`."""

import shlex
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evoskill.agents import loading
from evoskill.cli.commands.run import EXIT_STATUS
from evoskill.cli.io import prompts
from evoskill.cli.io.console import (
    coloured,
    count,
    fields,
    moment,
    print_json,
    say,
    suggest,
    table,
    title,
)
from evoskill.cli.options import (
    MAX_INTEGER,
    HeadedOption,
    JsonOption,
    LibraryOption,
    open_library,
    open_store,
    trailing_command,
)
from evoskill.cli.params import parse_params, read_secrets
from evoskill.errors import InputError, NotFoundError
from evoskill.model.text import shorten
from evoskill.model.workflow import WorkflowResult

if TYPE_CHECKING:
    from evoskill.workflows.workflow import Workflow

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The workflow, in YAML.")]
IdArgument = Annotated[str, typer.Argument(metavar="ID", help="A workflow run, or its id's start.")]
InputOption = Annotated[
    list[str] | None,
    typer.Option("--input", metavar="NAME=VALUE", help="An input. Repeat a name for a list."),
]
FunctionsOption = Annotated[
    str | None,
    typer.Option(
        metavar="MODULE:NAME", help="A mapping of the functions that `call` steps may name."
    ),
]
AgentOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"{loading.AGENT_HELP} Default: skills alone."),
]
StateOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A log-in that Playwright has saved.")
]
_RUNS_SHOWN = 20
_STEPS_SHOWN = 20
_ROWS_SHOWN = 5


def run(
    context: typer.Context, file: FileArgument, inputs: InputOption = None,
    functions: FunctionsOption = None, agent: AgentOption = None,
    storage_state: StateOption = None, headed: HeadedOption = False,
    as_json: JsonOption = False, library: LibraryOption = None,
) -> None:  # fmt: skip
    """Run a workflow, until it is done or a step is not a proven success.

    Its secrets are read from EVOSKILL_SECRET_<NAME> or <NAME>, or else asked for. The exit status
    is that of `evoskill run`.
    """
    workflow, given = _load(file, functions), parse_params(inputs, "--input")
    browser = {"headed": headed, "storage_state": storage_state}
    result = _run_workflow(
        context, workflow, workflow.run, workflow.arun, agent, library, browser, inputs=given
    )
    _report_and_exit(context, result)


def resume(
    context: typer.Context, run_id: IdArgument,
    done: Annotated[bool, typer.Option("--done", help="The step it stopped at is done.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="That step is to be done again.")] = False,
    skip: Annotated[
        bool, typer.Option("--skip", help="Leave out that step, and the rest of its row.")
    ] = False,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="The workflow, if it has moved.")
    ] = None,
    inputs: InputOption = None, functions: FunctionsOption = None, agent: AgentOption = None,
    storage_state: StateOption = None, headed: HeadedOption = False,
    as_json: JsonOption = False, library: LibraryOption = None,
) -> None:  # fmt: skip
    """Go on from where a workflow stopped.

    Nothing that is done is repeated. A step that may have changed something waits for --done,
    --retry or --skip.
    """
    flags = {"done": done, "retry": retry, "skip": skip}
    decisions = [name for name, given in flags.items() if given]
    if len(decisions) > 1:
        raise InputError("give only one of --done, --retry and --skip")
    with open_store(library) as store:
        record = store.workflows.get(run_id)
    if not (file or record.source):
        raise InputError(f"run {record.id} was defined in Python: resume it there, or give --file")
    workflow = _load(file or Path(record.source), functions)
    decision = decisions[0] if decisions else None
    result = _run_workflow(
        context, workflow, workflow.resume, workflow.aresume, agent, library,
        {"headed": headed, "storage_state": storage_state},
        run_id=record.id, decision=decision, inputs=parse_params(inputs, "--input"),
    )  # fmt: skip
    _report_and_exit(context, result)


def check(
    file: FileArgument, inputs: InputOption = None, functions: FunctionsOption = None,
    as_json: JsonOption = False, library: LibraryOption = None,
) -> None:  # fmt: skip
    """Check a workflow, and show its first rows as they will be used. Nothing is run."""
    workflow = _load(file, functions)
    with ExitStack() as stack:
        try:
            store = stack.enter_context(open_store(library))
        except NotFoundError:  # a check creates no library
            empty = stack.enter_context(TemporaryDirectory())
            store = stack.enter_context(open_library(empty))._store
        loops = workflow._preview(store, parse_params(inputs, "--input"))
    if as_json:
        print_json(
            [
                {"loop": loop.title, "rows": loop.rows, "used": loop.used, "notes": loop.notes}
                for loop in loops
            ]
        )
        return
    say(f"{file} is ready to run.")
    for loop in loops:
        say()
        fields([(loop.title, count(len(loop.rows), "row"))], indent=0)
        for note in loop.notes:
            say(f"  {note}")
        first = loop.used[:_ROWS_SHOWN]
        if names := [*dict.fromkeys(name for row in first for name in row)]:
            cells = ([shorten(row.get(name, ""), 40) for name in names] for row in first)
            table(names, cells, wrap=names, indent=2)


def list_runs(
    limit: Annotated[
        int, typer.Option(min=1, max=MAX_INTEGER, metavar="N", help="How many.")
    ] = _RUNS_SHOWN,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List runs of workflows, the newest first."""
    with open_store(library, reading=True) as store:
        runs = store.workflows.summaries(limit)
    if as_json:
        print_json([run.model_dump(mode="json", exclude={"steps"}) for run in runs])
    elif runs:
        rows = ((run.id, moment(run.started), coloured(run.status), run.name) for run in runs)
        table(["Id", "Started", "Status", "Workflow"], rows, wrap=["Workflow"])
    else:
        say("No workflow has run yet.")


def show(run_id: IdArgument, as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """Show a workflow run and its steps."""
    with open_store(library, reading=True) as store:
        _print(store.workflows.get(run_id), as_json, None)


def abandon(run_id: IdArgument, library: LibraryOption = None) -> None:
    """Give up a run, so that the workflow can start anew. Nothing is undone."""
    with open_store(library) as store:
        record = store.workflows.abandon(run_id)
    title(record.name, record.status, f"run {record.id}")


def _load(file: Path, functions: str | None) -> "Workflow":
    from evoskill.workflows.workflow import Workflow

    return Workflow(file, functions=loading.load(functions) if functions else None)


def _run_workflow(
    context: typer.Context, workflow: "Workflow",
    method: Callable[..., WorkflowResult], async_method: Callable[..., Any],
    agent: str | None, library: str | None, browser: dict[str, Any], **arguments: Any,
) -> WorkflowResult:  # fmt: skip
    """Call `method`, or `async_method` if the agent (with none, a function) is asynchronous."""
    import asyncio

    from evoskill.surfaces.awaiting import is_async

    loaded_agent = loading.load_agent(agent, trailing_command(context))
    arguments["secrets"] = read_secrets(workflow._definition.secret_names)
    hooks: dict[str, Any] = {}
    with open_library(library, **browser) as opened:
        if prompts.on_terminal():
            hooks = {"approve": partial(prompts.approve, opened._store), "help": prompts.give_help}
        wrapped = opened.wrap(loaded_agent, **hooks)
        callables = [loaded_agent] if loaded_agent else list(workflow._functions.values())
        if any(map(is_async, callables)):
            result: WorkflowResult = asyncio.run(async_method(wrapped, **arguments))
        else:
            result = method(wrapped, **arguments)
    return result


def _report_and_exit(context: typer.Context, result: WorkflowResult) -> None:
    given = context.params
    as_json = given["as_json"]
    _print(result, as_json, _STEPS_SHOWN)
    if not as_json and not result.is_over:
        needs_decision = any(step.is_open and not step.repeatable for step in result.steps[-1:])
        say()
        purpose = "With --done, --retry or --skip" if needs_decision else "To go on"
        words = ["workflow", "resume", result.id]
        for name in ("functions", "agent", "storage_state"):
            if given[name]:
                words += [f"--{name.replace('_', '-')}", str(given[name])]
        trailing = trailing_command(context) or []
        suggest(purpose, shlex.join(words), given["library"], trailing)
    raise typer.Exit(EXIT_STATUS.get(result.status, 1))


def _print(result: WorkflowResult, as_json: bool, last: int | None) -> None:
    if as_json:
        print_json(result.model_dump(mode="json"))
        return
    title(result.name, result.status, f"run {result.id}")
    fields([("Reason", result.reason), *((k, str(v)) for k, v in result.outputs.items())])
    steps = result.steps[-last:] if last else result.steps
    rows = [(str(s.position + 1), coloured(s.status), s.run_id, s.row, s.what) for s in steps]
    if rows:
        table(["Step", "Status", "Run", "Row", "What"], rows, wrap=["What"], indent=2)
