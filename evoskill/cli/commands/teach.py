"""`evoskill teach`: a person does a task once, and it becomes a skill."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.agents import loading
from evoskill.cli.commands.learn import learn
from evoskill.cli.io import prompts, run_text
from evoskill.cli.io.console import say, suggest
from evoskill.cli.options import LibraryOption, open_library
from evoskill.cli.params import parse_params, read_secrets
from evoskill.errors import InputError
from evoskill.model.approval import ApprovalRequest
from evoskill.model.task import Task

if TYPE_CHECKING:
    from evoskill.library import Library
    from evoskill.runtime.result import RunResult


def teach(
    context: typer.Context,
    url: Annotated[
        str,
        typer.Argument(metavar="URL", help="Where the task starts: an address, or desktop://NAME."),
    ],
    task: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="The task, with this time's values in it. Asked for if left out."
        ),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A value that will differ next time. Repeatable."),
    ] = None,
    secret: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A value that you will type and that is never stored. It is read from the "
            "variable EVOSKILL_SECRET_<NAME> or <NAME>, or else asked for.",
        ),
    ] = None,
    storage_state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A log-in that Playwright has saved.")
    ] = None,
    sandbox: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:NAME",
            help="An evoskill.Sandbox in which to prove the skill. Without one, it is validated "
            "on the recording.",
        ),
    ] = None,
    no_learn: Annotated[
        bool, typer.Option("--no-learn", help="Only record; `evoskill learn` does the rest.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Record yourself doing a task in a visible browser or application, and learn it.

    What you do there is real: it changes the application's data. Exit status 1 means that the
    demonstration was cancelled or did not go through.
    """
    if sandbox is not None:  # a wrong name should not cost a demonstration
        loading.load_sandbox(sandbox)
    to_teach = Task(task or "-", url, parse_params(param), read_secrets(secret))
    if task is None:
        to_teach = _ask_for_task(to_teach)
    with open_library(library, storage_state=storage_state) as opened:
        result = _demonstrate(opened, to_teach)
        run = opened._store.runs.get(result.run_id)
        # A refused or unanswered write outranks the person's "done".
        if run.claim and run.steps and run.status == "unverified":
            result.mark(True)
        run_text.print_outcome(opened._store, opened._store.runs.get(run.id))
        say()
        if result.status != "success":
            if run.steps:
                suggest("If it worked after all", f"runs mark {run.id}", library)
            else:
                say("Nothing was done there, so there is nothing to learn.")
            raise typer.Exit(1)
    if no_learn:
        suggest("Turn it into a skill", "learn", library)
    else:
        learn(context, sandbox=sandbox, library=library)


def _ask_for_task(given: Task) -> Task:
    text = prompts.ask('The task, with this time\'s values (as in "Add the supplier Ada Park"):')
    if not text:
        raise InputError("say what the task is: answer the question, or give --task")
    pairs: list[str] = []
    while not given.params and (
        pair := prompts.ask("A value that will differ next time, as NAME=VALUE (Enter if no more):")
    ):
        if re.fullmatch(r"\w+\s*=.+", pair):
            pairs.append(re.sub(r"=\s*", "=", pair, count=1))
        else:
            say("Write it like name=Ada Park.", stderr=True)
    return replace(given, text=text, params=given.params or parse_params(pairs))


def _demonstrate(library: "Library", task: Task) -> "RunResult":
    from evoskill.agents.person import Person

    begun = False

    def ask(message: str) -> str:
        nonlocal begun
        begun = True
        *lines, question = message.splitlines()
        for line in lines:
            say(line, stderr=True)
        answer = prompts.ask(question.strip())
        return "cancel" if answer is None else answer

    def approve(request: ApprovalRequest) -> bool:
        """Once the person has begun, every write is theirs: no skill acts in shadow mode."""
        return begun or prompts.approve(library._store, request)

    person = Person(ask=ask)
    return library.wrap(person, approve=approve, help=person, shadow=True).run(task)
