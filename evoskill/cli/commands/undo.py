"""`evoskill changes` and `undo`: what people have decided, and taking it back."""

from typing import Annotated

import typer

from evoskill.cli.io.console import Cell, lines, moment, print_json, say, styled, suggest, table
from evoskill.cli.io.decision_text import DryRunOption, deciding, print_consequences
from evoskill.cli.options import MAX_INTEGER, JsonOption, LibraryOption, open_store
from evoskill.model.decision_record import DecisionRecord


def changes(
    limit: Annotated[int, typer.Option(min=1, max=MAX_INTEGER, help="How many to show.")] = 20,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List the verdicts, answers and changes that people made."""
    with open_store(library) as store:
        records = store.decisions.listing(limit)
    if as_json:
        print_json(
            [
                {"id": r.id, "at": r.at.isoformat(), "who": r.who, "summary": r.summary,
                 "consequences": r.consequences, "undone_by": r.undone_by or None}
                for r in records
            ]
        )  # fmt: skip
        return
    if not records:
        say("Nobody has changed anything yet.")
        return
    table(["Change", "When", "Who", "What"], map(_row, records), wrap=["What"])
    say()
    suggest("To take one back", "undo CHANGE", library)


def _row(record: DecisionRecord) -> list[Cell]:
    what: list[Cell] = [record.summary, *(styled(said, "dim") for said in record.consequences)]
    if record.undone_at:
        what.append(f"Undone by {record.undone_by}.")
    return [styled(record.id, "cyan"), moment(record.at), record.who, lines(what)]


def undo(
    change: Annotated[str, typer.Argument(metavar="CHANGE", help="A change's id, or its start.")],
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Take back a verdict, an answer or a change to a skill.

    What runs have written in the meantime stays written.
    """
    from evoskill.runtime.lifecycle.undo import undo as take_back

    with open_store(library) as store, deciding(store, dry_run=dry_run) as decision:
        record = take_back(store, change)
    say(f"Undone: {record.summary}")
    print_consequences(decision.consequences)
