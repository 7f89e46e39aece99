"""`evoskill stats` and `gc`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated

import typer
from rich.text import Text

from evoskill.cli.io.console import count, dollars, fields, heading, lines, print_json, say
from evoskill.cli.options import JsonOption, LibraryOption, open_store, settings_for


def _total_with_parts(counts: Mapping[str, int]) -> str:
    parts = ", ".join(f"{number:,} {name}" for name, number in counts.items())
    total = f"{sum(counts.values()):,}"
    return f"{total} ({parts})" if parts else total


def stats(
    days: Annotated[
        float | None,
        typer.Option(metavar="N", min=0, help="Count only the runs of the last N days."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN", help="Count only the runs from then on: 15m, 12h, 7d or 2026-03-31."
        ),
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show what the library holds, what its skills have done, and what needs a person."""
    from evoskill.curation.health import health
    from evoskill.curation.housekeeping import statistics, window_start

    start = window_start(since, days)
    with open_store(library, reading=True) as store:
        counts, state, frozen = statistics(store, start), health(store), store.skills.frozen
    if as_json:
        print_json(asdict(counts) | asdict(state) | {"frozen": frozen})
        return
    total = sum(counts.runs.values())
    say("Skills (frozen)" if frozen else "Skills", style="bold")
    fields(
        [
            ("All", _total_with_parts(counts.skills)),
            ("To validate", count(counts.candidates, "candidate") if counts.candidates else ""),
            ("To review", count(counts.reviews, "request") if counts.reviews else ""),
            ("Most used", lines(f"{name} ({n:,})" for name, n in counts.most_used.items())),
        ]
    )
    recent = f"Runs since {start.astimezone():%Y-%m-%d %H:%M}" if start else "Runs"
    heading(recent if days is None else f"Runs of the last {days:g} days")
    fields(
        [
            ("All", _total_with_parts(counts.runs)),
            (
                "Done by a skill alone",
                f"{counts.served:,} ({counts.served / total:.0%})" if total else "",
            ),
            ("Helped by a skill", f"{counts.assisted:,}"),
            ("Stops of a skill", f"{counts.stops:,}"),
            ("Agent calls", f"{counts.agent_calls:,}, for {dollars(counts.cost)}"),
            ("Yet to learn from", f"{counts.unstudied:,}"),
        ]
    )
    troubles: list[tuple[str, str | Text]] = [
        ("Runs with a write in doubt", lines(state.runs_in_doubt)),
        ("Runs that never ended", lines(state.dead_runs)),
        ("Suspect skills", lines(state.suspect_skills)),
        ("Stopped workflows", lines(state.stopped_workflows)),
        ("In the outbox", count(state.outbox, "run") if state.outbox else ""),
    ]
    if any(text for _, text in troubles):
        heading("Needs a person")
        fields(troubles)


def gc(
    screenshot_days: Annotated[
        float | None,
        typer.Option(
            metavar="N", min=0,
            help="Also delete the screenshots of runs older than N days, except those that taught "
            "a skill or are yet to be learned from. By default, the setting `screenshot_days`.",
        ),
    ] = None,
    run_days: Annotated[
        float | None,
        typer.Option(
            metavar="N", min=0,
            help="Also delete the runs older than N days, except those that are still needed. "
            "By default, the setting `run_days`.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:  # fmt: skip
    """Make unused skills dormant, and delete expired recordings.

    No skill or version is deleted, and no run or screenshot unless an age is given or set.
    """
    from evoskill.curation.housekeeping import collect

    with open_store(library) as store:
        collected = collect(
            store, settings_for(library), screenshot_days, run_days, dry_run=dry_run
        )
    if as_json:
        print_json(asdict(collected))
        return
    freed = f"{collected.bytes / 1e6:.1f} MB"
    say("Nothing was changed. This would be:" if dry_run else "Done.")
    fields(
        [
            ("Made dormant", lines(collected.dormant) or "no skill"),
            ("Deleted", count(collected.screenshots, "screenshot") + " and expired recordings"),
            ("Pruned", count(collected.runs, "run") if collected.runs else ""),
            ("Left for later", "" if collected.finished else "old runs, since `learn` is at work"),
            ("Freed", f"at least {freed}" if dry_run else freed),
        ]
    )
