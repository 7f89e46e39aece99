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
        rows = []
        for skill in summary.skills:
            change = joined("Now", coloured(skill.change)) if skill.change else ""
            note = joined(change, skill.reason, between=". ")
            passed = f"{skill.passed}/{skill.total}"
            rows.append((skill.name, coloured(skill.verdict), passed, note))
        table(("Skill", "Verdict", "Passed", "Note"), rows, wrap=["Skill", "Note"])
    if summary.total:
        say()
        say(f"{summary.passed} of {summary.total} passed ({percent(summary.rate)}).", style="bold")
    for problem in summary.problems:
        say(problem, style="red")
    if any(skill.change in ("suspect", "pending") for skill in summary.skills):
        suggest("A suspect or pending skill runs once it is approved", "review", library)


def _print_cases(report: "Report") -> None:
    results = report.results
    finished = [case for case in report.counted if case.id in results]
    shown = finished
    if len(finished) > _PASSES_SHOWN:
        shown = [case for case in finished if results[case.id].status != "passed"]

    def row(case: "Case") -> list[Cell]:
        result, baseline = results[case.id], report.control_of(case)
        without = results.get(baseline.id) if baseline else None
        return [
            coloured(result.status),
            styled(without.status if without else "", "dim"),
            duration(result.seconds),
            joined(report.plan.title(case), styled(result.reason, "dim"), between="\n"),
        ]

    if shown:
        say()
        hide = [] if report.plan.job.validates else ["Without"]
        table(["Result", "Without", "Time", "Task"], map(row, shown), wrap=["Task"], hide=hide)
    if len(shown) < len(finished):
        say(f"{len(finished) - len(shown)} cases that passed are left out.", style="dim")
