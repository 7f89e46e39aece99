"""The tables of `evoskill replay`."""

from typing import TYPE_CHECKING

from evoskill.cli.io.console import (
    Cell,
    coloured,
    duration,
    heading,
    joined,
    moment,
    say,
    styled,
    suggest,
    table,
    title,
)

if TYPE_CHECKING:
    from evoskill.jobs.records import Case, Report
    from evoskill.store.jobs import JobRun

_PASSES_SHOWN = 40


def print_runs(runs: "list[JobRun]") -> None:
    from evoskill.jobs.records import percent, state_of, summary_of

    if not runs:
        suggest("No job has run yet. To write one", "init")
        return
    rows = []
    for run in runs:
        summary, state = summary_of(run), coloured(state_of(run))
        rate = percent(summary.rate) if summary and summary.total else ""
        rows.append((run.id, moment(run.started), state, f"{run.done}/{run.total}", rate, run.name))
    table(("Run", "Started", "State", "Replays", "Passed", "Job"), rows, wrap=["Job"])


def print_report(report: "Report", library: str | None) -> None:
    from evoskill.jobs.records import percent, state_of

    run, summary, state = report.run, report.summary, state_of(report.run)
    title(run.name, state, f"run {run.id}")
    _print_cases(report)
    if summary is None:
        say()
        say(f"{run.done} of {run.total} replays are done.")
        if state != "running":
            suggest("To go on", f"replay resume {run.id}", library)
        return
    if summary.skills:
        heading("Skills")
        rows = [
            (f.name, coloured(f.verdict), f"{f.passed}/{f.total}",
             joined(f.change and joined("Now", coloured(f.change)), f.reason, between=". "))
            for f in summary.skills
        ]  # fmt: skip
        table(("Skill", "Verdict", "Passed", "Note"), rows, wrap=["Skill", "Note"])
    if summary.total:
        say()
        say(f"{summary.passed} of {summary.total} passed ({percent(summary.rate)}).", style="bold")
    for problem in summary.problems:
        say(problem, style="red")
    if any(finding.change in ("suspect", "pending") for finding in summary.skills):
        suggest("A suspect or pending skill runs once it is approved", "review", library)


def _print_cases(report: "Report") -> None:
    results, compares = report.results, report.plan.job.validates
    played = [case for case in report.counted if case.id in results]
    shown = played
    if len(played) > _PASSES_SHOWN:
        shown = [case for case in played if results[case.id].status != "passed"]

    def row(case: "Case") -> list[Cell]:
        result, control = results[case.id], report.control_of(case)
        without = results.get(control.id) if control else None
        return [
            coloured(result.status),
            *[styled(without.status if without else "", "dim")] * compares,
            duration(result.seconds),
            joined(report.plan.title(case), styled(result.reason, "dim"), between="\n"),
        ]

    if shown:
        say()
        table(["Result", *["Without"] * compares, "Time", "Task"], map(row, shown), wrap=["Task"])
    if len(shown) < len(played):
        say(f"{len(played) - len(shown)} cases that passed are left out.", style="dim")
