"""`evoskill learn`: judged runs become skills."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

import typer

from evoskill.cli import asking, loading, shapes
from evoskill.cli.options import (
    HeadedOption,
    JsonOption,
    LibraryOption,
    open_library,
    open_store,
    trailing_command,
)
from evoskill.cli.output import (
    coloured,
    console,
    count,
    dollars,
    duration,
    fields,
    heading,
    inert,
    joined,
    lines,
    print_json,
    say,
    styled,
    suggest,
)
from evoskill.learning.report import LearnReport, Progress, RunNote, SkillOutcome
from evoskill.model.approval import ApprovalRequest
from evoskill.model.text import shorten
from evoskill.runtime.hooks import Approve

_RUNS_NAMED = 5


def learn(
    context: typer.Context,
    sandbox: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:NAME",
            help="An evoskill.Sandbox, as module:name or file.py:name. Without one, skills are "
            "validated on the runs' recordings, with the network closed.",
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"The agent to try repairs with: {loading.AGENT_HELP}"),
    ] = None,
    judge: Annotated[
        Literal["claude", "openai"] | None,
        typer.Option(
            metavar="claude|openai",
            help="Send unjudged runs to this provider's model, which proposes verdicts for "
            "`runs mark`.",
        ),
    ] = None,
    headed: HeadedOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Turn judged runs into validated skills.

    It never touches the live application. On a terminal it asks before it enables a costly or
    irreversible skill; otherwise that skill waits in `evoskill review`. A program after -- is the
    agent, as for `run`.
    """
    import asyncio

    from evoskill.surfaces.browser.bridge import is_async

    actor = loading.load_agent(agent, trailing_command(context))
    copy = loading.load_sandbox(sandbox) if sandbox is not None else None
    if copy is None:
        with open_store(library):  # with no sandbox, a new library could teach nothing
            pass
    hooks = (actor, *((copy.reset, copy.check) if copy else ()))
    with open_library(library, headed=headed, judge=judge) as opened, _bar() as (progress, approve):
        if any(map(is_async, hooks)):
            report = asyncio.run(
                opened.alearn(copy, agent=actor, approve=approve, progress=progress)
            )
        else:
            report = opened.learn(copy, agent=actor, approve=approve, progress=progress)
    if as_json:
        print_json(shapes.learned(report))
    else:
        print_report(report, library)


@contextmanager
def _bar() -> Iterator[tuple[Progress, Approve | None]]:
    """The progress callback, and an `approve` that clears the bar while it asks."""
    from rich import progress
    from rich.table import Column

    out = console(stderr=True)
    doing = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(bar_width=16),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False, table_column=doing),
        console=out,
        expand=True,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not out.is_terminal,
    )
    work = bar.add_task("Reading the runs", total=None)

    def advance(done: int, total: int, what: str) -> None:
        bar.update(work, completed=done, total=total, description=inert(what))

    def approve(request: ApprovalRequest) -> bool:
        bar.stop()
        try:
            return asking.approve(request)
        finally:
            bar.start()

    with bar:
        yield advance, approve if asking.on_terminal() else None


def print_report(report: LearnReport, library: str | None = None) -> None:
    rejected = [skill for skill in report.skills if skill.state == "rejected"]
    if not report.skills and not report.notes:
        say("There was nothing new to learn from.")
        return
    effort = [count(report.replays, "replay")]
    effort += [count(report.agent_runs, "agent run")] if report.agent_runs else []
    effort += [f"{dollars(report.cost)} on models"] if report.cost else []
    learned = count(len(report.admitted), "skill") if report.admitted else "no skill"
    say(f"Learned {learned} in {duration(report.seconds)} ({', '.join(effort)}).", style="bold")
    for skill in report.admitted:
        _print_skill(skill)
    if rejected:
        heading(f"Rejected {count(len(rejected), 'candidate')}")
    for skill in rejected:
        _print_skill(skill)
    if report.notes:
        heading(f"{count(len(report.notes), 'run')} taught nothing")
        _print_notes(report.notes)
    if any(skill.state == "pending" for skill in report.skills):
        say()
        suggest("A pending skill runs once it is approved", "review", library)


def _print_skill(skill: SkillOutcome) -> None:
    say()
    say(styled(skill.name, "bold"), coloured(skill.state), styled(skill.kind, "dim"))
    why = "Why" if skill.state == "rejected" else "Note"
    fields([("Does", skill.description), ("Evidence", skill.evidence), (why, skill.reason)])


def _print_notes(notes: list[RunNote]) -> None:
    alike: dict[tuple[str, str], list[RunNote]] = {}
    for note in notes:
        alike.setdefault((note.why, note.remedy), []).append(note)
    for (why, remedy), group in alike.items():
        named = [joined(styled(n.run_id, "cyan"), shorten(n.task, 50)) for n in group[:_RUNS_NAMED]]
        if len(group) > _RUNS_NAMED:
            named.append(styled(f"and {len(group) - _RUNS_NAMED} more", "dim"))
        say()
        fields([("Runs" if group[1:] else "Run", lines(named)), ("Why", why), ("Remedy", remedy)])
