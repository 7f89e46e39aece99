"""`evoskill learn`: judged runs become skills."""

from typing import Annotated, Literal

import typer

from evoskill.agents import loading
from evoskill.cli.io import json_output, prompts
from evoskill.cli.io.console import (
    coloured,
    count,
    dollars,
    duration,
    fields,
    heading,
    joined,
    lines,
    print_json,
    say,
    styled,
    suggest,
    title,
)
from evoskill.cli.io.progress import ProgressBar
from evoskill.cli.options import (
    HeadedOption,
    JsonOption,
    LibraryOption,
    open_library,
    open_store,
    trailing_command,
)
from evoskill.learning.report import LearnReport, RunNote, SkillOutcome
from evoskill.model.text import shorten

_RUNS_SHOWN = 5
_TASK_LENGTH = 50
_TRIAL_ADVICE = (
    "A skill on trial asks before each write. Where nobody can answer, the agent does the task and "
    "the skill is compared with it. Judge that run with `evoskill runs mark`, and learn again."
)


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
    again: Annotated[
        bool,
        typer.Option(
            "--again", help="Study the runs that gave no proved skill, even if nothing has changed."
        ),
    ] = False,
    headed: HeadedOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Turn judged runs into validated skills.

    It never touches the live application. A costly or irreversible skill waits in
    `evoskill review`; on a terminal you are asked about it at the end. A program after -- is the
    agent, as for `run`.
    """
    import asyncio

    from evoskill.curation.learning_lock import only_learner
    from evoskill.surfaces.awaiting import is_async

    loaded_agent = loading.load_agent(agent, trailing_command(context))
    loaded_sandbox = loading.load_sandbox(sandbox) if sandbox is not None else None
    if loaded_sandbox is None:
        with open_store(library):  # fails if there is no library, and so no runs to learn from
            pass
    hooks = (
        [loaded_agent, loaded_sandbox.reset, loaded_sandbox.check]
        if loaded_sandbox
        else [loaded_agent]
    )
    with (
        open_library(library, headed=headed, judge=judge) as opened,
        open_store(library) as store,
        only_learner(store),
        ProgressBar() as bar,
    ):
        if any(map(is_async, hooks)):
            report = asyncio.run(
                opened.alearn(loaded_sandbox, agent=loaded_agent, progress=bar, again=again)
            )
        else:
            report = opened.learn(loaded_sandbox, agent=loaded_agent, progress=bar, again=again)
    if as_json:
        print_json(json_output.learned(report))
    else:
        print_report(report, library)
    pending = {skill.id for skill in report.skills if skill.state == "pending"}
    if pending and prompts.on_terminal():
        _ask_to_enable(pending, library)


def _ask_to_enable(pending: set[str], library: str | None) -> None:
    """Asked at the end, so that a long `learn` is never held up by a question."""
    from evoskill.runtime.lifecycle.review import decide

    with open_store(library) as store:
        newest = {q.request.skill: q.request for q in store.approvals.listing("waiting")}
        for request in (newest[skill] for skill in newest if skill in pending):
            with prompts.showing_request(store, request):
                question = "Enable it? [y]es, [n]o to reject it, or Enter to decide later:"
                answer = prompts.choose(question, ("yes", "no", "later"), default="later")
            if answer in ("yes", "no"):
                decide(store, request.id, "approved" if answer == "yes" else "rejected")
            stored = store.skills.get(request.skill)
            say(f"{stored.name} is", coloured(stored.state), stderr=True)


def print_report(report: LearnReport, library: str | None = None) -> None:
    rejected = [skill for skill in report.skills if skill.state == "rejected"]
    if not (report.skills or report.notes or report.waiting):
        say("There was nothing new to learn from.")
        return
    effort = [count(report.replays, "replay")]
    if report.agent_runs:
        effort.append(count(report.agent_runs, "agent run"))
    if report.cost:
        effort.append(f"{dollars(report.cost)} on models")
    learned = count(len(report.admitted), "skill") if report.admitted else "no skill"
    if report.on_trial:
        learned += f", {len(report.on_trial)} on trial,"
    say(f"Learned {learned} in {duration(report.seconds)} ({', '.join(effort)}).", style="bold")
    for skill in report.admitted:
        _print_skill(skill)
    if report.on_trial:
        say()
        say(_TRIAL_ADVICE)
    if report.partial:
        heading(f"Kept {count(len(report.partial), 'partial skill')} for the agent")
    for skill in report.partial:
        _print_skill(skill)
    if rejected:
        heading(f"Rejected {count(len(rejected), 'candidate')}")
    for skill in rejected:
        _print_skill(skill)
    if report.waiting:
        heading(f"Still waiting: {count(len(report.waiting), 'candidate')}")
    for waiting in report.waiting:
        say()
        title(waiting.name, "candidate", f"version {waiting.version}")
        fields([("Why", waiting.why), ("Remedy", waiting.remedy)])
    if report.notes:
        heading(f"{count(len(report.notes), 'run')} taught nothing")
        _print_notes(report.notes)
    if any(skill.state == "pending" for skill in report.skills):
        say()
        suggest("A pending skill runs once it is approved", "review", library)


def _print_skill(skill: SkillOutcome) -> None:
    say()
    title(skill.name, skill.state, skill.kind)
    why = "Why" if skill.state == "rejected" else "Note"
    fields([("Does", skill.description), ("Evidence", skill.evidence), (why, skill.reason)])


def _print_notes(notes: list[RunNote]) -> None:
    by_reason: dict[tuple[str, str], list[RunNote]] = {}
    for note in notes:
        by_reason.setdefault((note.why, note.remedy), []).append(note)
    for (why, remedy), group in by_reason.items():
        runs = [
            joined(styled(n.run_id, "cyan"), shorten(n.task, _TASK_LENGTH))
            for n in group[:_RUNS_SHOWN]
        ]
        if len(group) > _RUNS_SHOWN:
            runs.append(styled(f"and {len(group) - _RUNS_SHOWN} more", "dim"))
        say()
        label = "Runs" if len(group) > 1 else "Run"
        fields([(label, lines(runs)), ("Why", why), ("Remedy", remedy)])
