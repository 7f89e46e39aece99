"""`evoskill explore`: doubtful failures become certain ones."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evoskill.agents import loading
from evoskill.cli.io.console import count, fields, joined, print_json, say, styled
from evoskill.cli.io.progress import ProgressBar
from evoskill.cli.options import (
    HeadedOption,
    JsonOption,
    LibraryOption,
    open_library,
    open_store,
    trailing_command,
)

if TYPE_CHECKING:
    from evoskill.learning.explore import Exploration


def explore(
    context: typer.Context,
    sandbox: Annotated[
        str,
        typer.Option(
            metavar="MODULE:NAME", help="An evoskill.Sandbox, as module:name or file.py:name."
        ),
    ],
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"The agent to practise with: {loading.AGENT_HELP}"),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most runs to explore.")] = 10,
    headed: HeadedOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Practise in the sandbox, to find out what doubtful failures were due to.

    Each is done again, and repaired if it fails, until there is a passing run to compare it with.
    No skill is admitted. A program after -- is the agent, as for `run`.
    """
    import asyncio

    from evoskill.learning import explore as exploring
    from evoskill.surfaces.awaiting import is_async
    from evoskill.wrapped import on_loop

    actor, copy = (
        loading.load_agent(agent, trailing_command(context)),
        loading.load_sandbox(sandbox),
    )
    with open_store(library):  # a new library has no failures
        pass
    with open_library(library, headed=headed) as opened, ProgressBar() as bar:
        work = partial(
            exploring.explore, opened._store, opened._settings,
            sandbox=copy, agent=actor, limit=limit, progress=bar,
        )  # fmt: skip
        if any(map(is_async, (actor, copy.reset, copy.check))):
            findings, report = asyncio.run(on_loop(opened._settings, work))
        else:
            findings, report = opened._host.run(partial(work, opened._host))
    if as_json:
        effort = {"replays": report.replays, "agent_runs": report.agent_runs, "cost": report.cost}
        print_json({"runs": [*map(_shape, findings)], **effort})
    elif not findings:
        say("No failure is in doubt.")
    else:
        settled = sum(finding.diagnosis.high_confidence for finding in findings)
        say(
            f"Settled {settled} of {count(len(findings), 'doubtful failure')} in "
            f"{count(report.replays, 'replay')}.",
            style="bold",
        )
        for finding in findings:
            _print(finding)


def _shape(finding: "Exploration") -> dict[str, Any]:
    diagnosis = finding.diagnosis
    return {
        "id": finding.run.id,
        "task": finding.run.task.text,
        "step": None if diagnosis.step is None else diagnosis.step + 1,
        "cause": diagnosis.cause,
        "high_confidence": diagnosis.high_confidence,
        "note": finding.note,
    }


def _print(finding: "Exploration") -> None:
    run, diagnosis, blamed = finding.run, finding.diagnosis, ""
    if diagnosis.step is not None:
        sure = "high confidence" if diagnosis.high_confidence else "still in doubt"
        step = run.steps[diagnosis.step]
        blamed = f"step {step.index + 1}, {step}: {diagnosis.cause} ({sure})"
    say()
    named = joined(styled(run.id, "cyan"), run.task.text)
    fields([("Run", named), ("Blamed", blamed), ("Note", finding.note)])
