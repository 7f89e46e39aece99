"""`evoskill stats` and `gc`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated

import typer

from evoskill.cli.io.console import count, dollars, fields, heading, lines, print_json, say
from evoskill.cli.options import JsonOption, LibraryOption, open_store, settings_for


def _tally(counts: Mapping[str, int]) -> str:
    parts = ", ".join(f"{number:,} {name}" for name, number in counts.items())
    return f"{sum(counts.values()):,}" + (parts and f" ({parts})")


def stats(
    days: Annotated[
        float | None,
        typer.Option(metavar="N", min=0, help="Count only the runs of the last N days."),
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show what the library holds, and what its skills have done."""
    from evoskill.curation.housekeeping import statistics

    with open_store(library) as store:
        found, frozen = statistics(store, days), store.skills.frozen
    if as_json:
        print_json(asdict(found) | {"frozen": frozen})
        return
    total = sum(found.runs.values())
    say("Skills" + " (frozen)" * frozen, style="bold")
    fields(
        [
            ("All", _tally(found.skills)),
            ("To validate", count(found.candidates, "candidate") * bool(found.candidates)),
            ("To review", count(found.reviews, "request") * bool(found.reviews)),
            ("Most used", lines(f"{name} ({n:,})" for name, n in found.most_used.items())),
        ]
    )
    heading("Runs" if days is None else f"Runs of the last {days:g} days")
    fields(
        [
            ("All", _tally(found.runs)),
            (
                "Done by a skill alone",
                f"{found.served:,} ({found.served / total:.0%})" if total else "",
            ),
            ("Helped by a skill", f"{found.assisted:,}"),
            ("Stops of a skill", f"{found.stops:,}"),
            ("Agent calls", f"{found.agent_calls:,}, for {dollars(found.cost)}"),
            ("Yet to learn from", f"{found.unstudied:,}"),
        ]
    )


def gc(
    screenshot_days: Annotated[
        float | None,
        typer.Option(
            metavar="N", min=0,
            help="Also delete the screenshots of runs older than N days, except those that taught "
            "a skill or are yet to be learned from.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:  # fmt: skip
    """Make unused skills dormant, and delete expired recordings.

    No skill, version or run is deleted.
    """
    from evoskill.curation.housekeeping import collect

    with open_store(library) as store:
        done = collect(store, settings_for(library), screenshot_days, dry_run=dry_run)
    if as_json:
        print_json(asdict(done))
        return
    say("Nothing was changed. This would be:" if dry_run else "Done.")
    fields(
        [
            ("Made dormant", lines(done.dormant) or "no skill"),
            ("Deleted", count(done.screenshots, "screenshot") + " and expired recordings"),
            ("Freed", f"{'at least ' * dry_run}{done.bytes / 1e6:.1f} MB"),
        ]
    )
