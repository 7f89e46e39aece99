"""`evoskill review`: the queue of what waits for a person."""

from pathlib import Path
from typing import Annotated

import typer

from evoskill.cli.commands.skills import show
from evoskill.cli.io import json_output
from evoskill.cli.io.console import (
    Cell,
    coloured,
    fields,
    heading,
    lines,
    moment,
    print_json,
    say,
    say_unwrapped,
    styled,
    suggest,
    table,
    title,
)
from evoskill.cli.io.decision_text import DryRunOption, deciding, print_outcome
from evoskill.cli.io.prompts import print_context, request_fields
from evoskill.cli.options import JsonOption, LibraryOption, open_store, pass_library_on
from evoskill.curation.requests import SECTIONS, open_requests, scope, version_asked
from evoskill.curation.skill_requests import request_names
from evoskill.errors import InputError, NotFoundError
from evoskill.model.approval import ApprovalRequest
from evoskill.model.text import shorten

_SUMMARY_LENGTH = 160
RequestArgument = Annotated[
    str, typer.Argument(metavar="REQUEST", help="A request's id, or its start.")
]


def enter_review(
    context: typer.Context, as_json: JsonOption = False, library: LibraryOption = None
) -> None:
    if context.invoked_subcommand is None:
        list_requests(as_json, library)
    elif as_json:
        raise InputError("put --json after the subcommand")
    pass_library_on(context, library)


def list_requests(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List requests that wait, and approvals still in force.

    `evoskill review` alone does the same.
    """
    with open_store(library, reading=True) as store:
        queue = open_requests(store)
        suspects = store.skills.select(states=["suspect"], ids=[q.request.skill for q in queue])
    if as_json:
        print_json([json_output.request(queued) for queued in queue])
        return
    waiting = any(queued.state == "waiting" for queued in queue)
    if waiting:
        say(SECTIONS["waiting"], style="bold")
    else:
        say("Nothing waits for review.")
    for state, section in SECTIONS.items():
        requests = [queued.request for queued in queue if queued.state == state]
        if requests:
            if state != "waiting":
                heading(section)
            rows = (_row(request, state) for request in requests)
            table(["Request", "Risk", "What"], rows, wrap=["What"], indent=2)
    if queue:
        say()
        verbs = "show|approve|reject" if waiting else "show|reject"
        suggest("Next", f"review {verbs} REQUEST", library)
    for stored in suspects:
        _suggest_remedies(stored.name, library)


def _suggest_remedies(name: str, library: str | None) -> None:
    suggest("Or, as it keeps failing", f"skills rollback|retire|regenerate {name}", library)


def _row(request: ApprovalRequest, state: str) -> list[Cell]:
    applies_to = f"on {request.origin}"
    if request.kind == "action" and state != "standing":
        applies_to = f'for "{shorten(request.task)}" {applies_to}'
    elif request.kind == "action":
        applies_to = f"covers {scope(request)}"
    what = lines([shorten(request.summary, _SUMMARY_LENGTH), styled(applies_to, "dim")])
    return [styled(request.id, "cyan"), coloured(request.risk), what]


def show_request(
    request_id: RequestArgument,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save its screenshot, a JPEG, here.")
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show all that a request would allow."""
    from evoskill.store.files import write_private

    with open_store(library, reading=True) as store:
        queued = store.approvals.get(request_id)
        request = queued.request
        stored = version_asked(store, request)
        names = request_names(store, stored.skill) if stored else {}
    if screenshot:
        if request.screenshot is None:
            raise NotFoundError(f"request {request.id} has no screenshot")
        if screenshot.is_dir():
            raise InputError(f"{screenshot} is a folder: name a file, such as screen.jpg")
        if screenshot.exists() and screenshot.suffix.lower() not in (".jpg", ".jpeg"):
            raise InputError(f"{screenshot} exists, and is no .jpg file: name another")
        write_private(screenshot, request.screenshot)
    if as_json:
        print_json(json_output.request(queued))
        return
    title(f"Request {request.id}", queued.state)
    fields([*request_fields(request), ("Asked", moment(queued.at))])
    print_context(request)
    if request.kind == "action" and queued.state in SECTIONS:
        say()
        say(f"A standing approval covers {scope(request)}.", style="dim")
    if stored:
        show.print_procedure(stored, names)
        if stored.evidence:
            show.print_evidence(stored.evidence)
        if stored.state == "suspect":
            say()
            _suggest_remedies(stored.name, library)
    if screenshot:
        say()
        say_unwrapped("Screenshot:", str(screenshot))
    elif request.screenshot:
        say()
        suggest("See the screen", f"review show {request.id} --screenshot screen.jpg", library)


def approve(
    request_id: RequestArgument,
    standing: Annotated[
        bool,
        typer.Option(
            "--standing", help="Allow this action on this origin from now on, with any values."
        ),
    ] = False,
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Enable a skill, or allow an action once.

    An action's approval is bound to its task, record and values. Running the task again uses it
    up.
    """
    from evoskill.runtime.lifecycle.review import decide

    with open_store(library) as store:
        with deciding(store, dry_run=dry_run) as decision:
            request = decide(store, request_id, "standing" if standing else "approved")
            if dry_run and standing:
                decision.consequences.append(f"Approved from now on: {scope(request)}.")
        if request.kind == "enable_skill":
            say(f"The skill {store.skills.get(request.skill).name} is enabled.")
        elif standing:
            say(f"Approved from now on: {scope(request)}.")
            suggest("To withdraw it", f"review reject {request.id}", library)
        else:
            say(f"Approved once: {request.summary}")
            say("Run the task again to carry it out, or resume a run that MCP holds.")
    print_outcome(decision, library)


def reject(
    request_id: RequestArgument, dry_run: DryRunOption = False, library: LibraryOption = None
) -> None:
    """Reject a request, or withdraw an approval.

    No standing approval covers an action that was rejected, until it is approved itself.
    """
    from evoskill.runtime.lifecycle.review import decide

    with open_store(library) as store, deciding(store, dry_run=dry_run) as decision:
        granted = store.approvals.get(request_id).state in ("approved", "standing")
        request = decide(store, request_id, "rejected")
    say(f"{'Withdrawn' if granted else 'Rejected'}: {shorten(request.summary, _SUMMARY_LENGTH)}")
    print_outcome(decision, library)
