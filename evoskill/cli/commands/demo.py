"""`evoskill demo`: fail, learn, reuse and migrate, on a real Django admin."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.cli.io.console import (
    Cell,
    count,
    duration,
    fields,
    heading,
    say,
    styled,
    suggest,
    table,
)
from evoskill.cli.io.progress import ProgressBar
from evoskill.cli.options import HeadedOption, open_store
from evoskill.errors import EvoskillError
from evoskill.learning.report import LearnReport

if TYPE_CHECKING:
    from evoskill.demo.shop import Change
    from evoskill.demo.tour import Migration, Outcome


def demo(
    headed: HeadedOption = False,
    library: Annotated[
        str,
        typer.Option(
            metavar="FOLDER",
            help="Where to leave the demo's library: a new folder, or an earlier demo's, whose "
            "library is replaced.",
        ),
    ] = ".evoskill-demo",
) -> None:
    """Watch an agent fail, learn and then succeed on a real Django admin.

    It ends by re-theming the admin and migrating skills to it. It takes a few minutes and needs no
    API key. It fails if learning fixed nothing, or if a skill wrote wrongly or did not migrate.
    """
    from evoskill.demo.tour import faults, fixed, open_tour

    say("Starting a shop in Django's admin, and a copy of it to learn in.")
    with open_tour(library, headed=headed) as tour:
        heading("1. The local agent works alone")
        with ProgressBar() as progress:
            before = tour.before(progress)
        _print_round(before)
        heading("2. evoskill learns from those runs, in the copy")
        with ProgressBar() as progress:
            report = tour.learn(progress)
        _print_skills(report)
        heading("3. The same kinds of task, with values never seen before")
        with ProgressBar() as progress:
            after = tour.after(progress)
        _print_round(after)
        heading("Judged by the shop's database")
        _print_totals(before, after)
        heading("4. The shop gets a new theme, and skills migrate with no agent")
        with ProgressBar() as progress:
            migration = tour.redesign(after, progress)
        _print_migration(migration, library)
    heading("Look into the library")
    suggest("The skills", "skills list", library)
    suggest("The runs", "runs list", library)
    for failure in fixed(before, after)[:1]:
        suggest("A failure explained", f"runs show {failure.result.run_id}", library)
    for skill in migration.report.admitted[:1]:
        suggest("What a migration changed", f"skills diff {skill.name}", library)
    suggest("All of it, in a browser", "ui", library)
    if found := faults(before, after, migration):
        raise EvoskillError(f"the demo failed: {'; '.join(found)}")


def _print_round(outcomes: "list[Outcome]") -> None:
    rows: list[list[Cell]] = [
        [
            outcome.chore.name,
            styled("done", "green") if outcome.done else styled("failed", "red"),
            _done_by(outcome),
            duration(outcome.result.seconds),
            _database_outcome(outcome),
        ]
        for outcome in outcomes
    ]
    table(["Task", "Result", "By", "Time", "Database"], rows, wrap=["Database"], indent=2)


def _done_by(outcome: "Outcome") -> str:
    if not outcome.result.agent_calls:
        return "skill"
    return "agent, skill" if outcome.result.skills else "agent"


def _database_outcome(outcome: "Outcome") -> str:
    if outcome.unintended:
        return "wrong: " + "; ".join(map(_describe_change, outcome.unintended))
    return "as asked" if outcome.done else "nothing saved"


def _describe_change(change: "Change") -> str:
    kind, before, after = change
    row = before or after or {}
    name = next((row[key] for key in ("name", "number", "code", "username") if key in row), "")
    record = f'{kind.removeprefix("auth_")} "{name}"'
    if before is None or after is None:
        return f"{'added' if after else 'deleted'} {record}"
    changed = (key for key in after if after[key] != before[key])
    columns = ", ".join(key.removesuffix("_id").replace("_", " ") for key in changed)
    return f"set {columns} of {record}"


def _print_skills(report: LearnReport) -> None:
    rejected = len(report.skills) - len(report.admitted)
    say(
        f"{count(len(report.admitted), 'skill')} admitted and {count(rejected, 'candidate')} "
        f"rejected, after {count(report.replays, 'replay')} in {duration(report.seconds)}."
    )
    for skill in report.admitted:
        kind = "corrects the agent" if skill.kind == "atomic" else "does the whole task"
        say()
        say(styled(skill.name, "cyan"), styled(f"{kind}; {skill.evidence}", "dim"))
        fields([("", skill.description)], indent=0)
    for note in report.notes:
        say()
        say(styled("Nothing learned", "yellow"), f"from {note.task}: {note.why}")


def _print_migration(migration: "Migration", library: str) -> None:
    if not migration.before:
        say("No skill does one of its tasks alone, so there is none to migrate.")
        return
    say("The old skills, on the new theme:")
    for outcome in migration.before:
        say()
        say(styled(outcome.chore.name, "cyan"), styled(_database_outcome(outcome), "dim"))
        fields([("", _why_stopped(outcome, library))], indent=0)
    say()
    stopped_runs = {outcome.result.run_id for outcome in migration.before}
    notes = [note for note in migration.report.notes if note.run_id in stopped_runs]
    _print_skills(replace(migration.report, notes=notes))
    say()
    _print_round(migration.after)


def _why_stopped(outcome: "Outcome", library: str) -> str:
    """The run's reason. If the check failed because a skill stopped, only why the skill did."""
    with open_store(library) as store:
        run = store.runs.get(outcome.result.run_id)
    return (
        run.skill_stop if run.judge == "check" and not run.passed and run.skill_stop else run.reason
    )


def _print_totals(before: "list[Outcome]", after: "list[Outcome]") -> None:
    def totals(outcomes: "list[Outcome]") -> list[str]:
        return [
            f"{sum(o.done for o in outcomes)} of {len(outcomes)}",
            str(sum(len(o.unintended) for o in outcomes)),
            str(sum(o.result.agent_calls for o in outcomes)),
            duration(sum(o.result.seconds for o in outcomes)),
        ]

    labels = ("Tasks completed", "Wrong writes", "Agent calls", "Time")
    rows = zip(labels, totals(before), totals(after), strict=True)
    table(["", "Before", "After"], rows, indent=2)
