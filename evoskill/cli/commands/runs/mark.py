"""`evoskill runs mark`: a person's verdicts."""

from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.cli.io import request_text, run_text
from evoskill.cli.io.console import coloured, count, fields, heading, say, suggest
from evoskill.cli.io.control_prompt import ask_control
from evoskill.cli.io.decision_text import DryRunOption, deciding, print_consequences, print_outcome
from evoskill.cli.io.prompts import ask, choose
from evoskill.cli.options import LibraryOption, open_store
from evoskill.curation.run_words import UNJUDGED, correction
from evoskill.errors import InputError
from evoskill.model.text import quote
from evoskill.model.trajectory import Run

if TYPE_CHECKING:
    from evoskill.store.store import Store


def mark(
    run_id: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="A run's id, or its start.")
    ] = None,
    success: Annotated[bool, typer.Option("--success", help="It did the task.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="It did not.")] = False,
    step: Annotated[
        int | None,
        typer.Option(metavar="N", help="The step that went wrong, as `runs show` numbers it."),
    ] = None,
    instead: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The control that this step should have used."),
    ] = None,
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Say whether runs worked, so that they can teach.

    With no RUN it walks through the unverified and unknown runs, the oldest first. With a RUN and
    --success or --failed it asks nothing.
    """
    from evoskill.runtime.lifecycle import verdicts

    scripted = success or failed or step is not None or instead is not None
    if scripted and run_id is None:
        raise InputError("name the run to mark; `evoskill runs list` shows their ids")
    if (scripted or dry_run) and success == failed:
        raise InputError("give either --success or --failed")
    with open_store(library) as store:
        if run_id is not None and scripted:
            with deciding(store, dry_run=dry_run) as decision:
                run = verdicts.mark(store, run_id, success, step, instead)
            _print_verdict(run)
            print_outcome(decision, library)
            return
        waiting = [run for status in UNJUDGED for run in store.runs.summaries(status=status)]
        waiting.sort(key=lambda run: run.started)
        marked = _ask_verdicts(store, [run.id for run in waiting] if run_id is None else [run_id])
    if marked:
        say()
        suggest(f"Marked {count(marked, 'run')}. Next", "learn", library)
    elif run_id is not None:
        raise InputError("the run was not marked; a script gives --success or --failed")
    elif not waiting:
        say("No run is waiting for a verdict.")


def _ask_verdicts(store: "Store", run_ids: list[str]) -> int:
    """Show each run and ask for its verdict. Returns how many were marked."""
    from evoskill.runtime.lifecycle import verdicts

    marked = 0
    for number, run_id in enumerate(run_ids, 1):
        run = store.runs.get(run_id)
        if len(run_ids) > 1:
            say(f"── {number} of {len(run_ids)} ──", style="dim")
        _print_run(store, run)
        # There is no default: the model's proposal must not become a verdict by a stray Enter.
        answer = choose(
            "Did it do the task? [y]es, [n]o, [s]kip, [q]uit:", ("yes", "no", "skip", "quit")
        )
        if answer in (None, "quit"):
            break
        if answer != "skip":
            step = _ask_step(run) if answer == "no" else None
            instead, element = ask_control(run.steps[step - 1]) if step else (None, None)
            with deciding(store) as decision:
                run = verdicts.mark(store, run.id, answer == "yes", step, instead, element=element)
            _print_verdict(run)
            print_consequences(decision.consequences)
            marked += 1
        if number < len(run_ids):
            say()
    return marked


def _print_run(store: "Store", run: Run) -> None:
    run_text.print_summary(store, run, with_writes=False)
    run_text.print_steps(run)
    run_text.print_screenshots(store, run)
    heading("Outcome")
    last = f"{run.final} at {run.final.url}" if run.final.url else ""
    fields([("Wrote", request_text.wrote(run)), ("Ended on", last)])
    if run.status == "unknown":
        say(
            "Look in the application first: after your verdict, this task can be run again.",
            style="yellow",
        )
    say()


def _ask_step(run: Run) -> int | None:
    numbers = [str(step.index + 1) for step in run.steps]
    question = f"Which step went wrong first? (1-{len(numbers)}, or Enter if unsure):"
    while numbers and (answer := ask(question)):
        if answer in numbers:
            return int(answer)
        say(f"There is no step {quote(answer)}.", stderr=True)
    return None


def _print_verdict(run: Run) -> None:
    blame = f"({correction(run.correction)})" if run.correction else ""
    say(f"Run {run.id} is marked", coloured(run.status), blame)
