"""Making a person's decision from the command line: its preview, its consequences, its undoing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.cli.io.console import say, suggest

if TYPE_CHECKING:
    from evoskill.runtime.lifecycle.decisions import Deciding
    from evoskill.store.store import Store

DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Say what would follow, and change nothing.")
]


@contextmanager
def deciding(store: "Store", *, dry_run: bool = False) -> Iterator["Deciding"]:
    """After a dry run, this prints the preview and ends the command."""
    from evoskill.runtime.lifecycle import decisions

    with decisions.deciding(store, dry_run=dry_run) as decision:
        yield decision
    if dry_run:
        # The answer to an action's request moves no skill, and is its own consequence.
        following = decision.consequences or ([decision.summary] if decision.summary else [])
        say("Nothing was changed.", "This would follow:" if following else "")
        print_consequences(following)
        raise typer.Exit


def print_consequences(consequences: list[str]) -> None:
    for sentence in consequences:
        say(f"- {sentence}")


def print_outcome(decision: "Deciding", library: str | None, lead: str = "") -> None:
    """What has followed from a decision, after `lead`, and the command that undoes it."""
    if lead:
        say(lead)
    print_consequences([sentence for sentence in decision.consequences if sentence != lead])
    if decision.record:
        suggest("To undo", f"undo {decision.record.id}", library)
