"""Questions for the person at the terminal. They go to stderr, which leaves stdout to results."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from evoskill.cli.io import request_text
from evoskill.cli.io.console import (
    Cell,
    coloured,
    console,
    count,
    fields,
    heading,
    lines,
    say,
    say_unwrapped,
    styled,
)
from evoskill.curation.requests import values_and_context, version_asked
from evoskill.curation.skill_requests import request_names
from evoskill.model.approval import ApprovalRequest, HelpRequest

if TYPE_CHECKING:
    from evoskill.store.store import Store


def on_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str | None:
    """The answer, or None at the end of the input."""
    if sys.platform != "win32" and sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # keys pressed while waiting answer nothing
    console(stderr=True).print(f"{question} ", style="bold", end="", soft_wrap=True)
    answer = sys.stdin.readline()
    if not answer or not sys.stdin.isatty():
        say(stderr=True)
    return answer.strip() if answer else None


def choose(question: str, choices: Sequence[str], default: str = "") -> str | None:
    """One of `choices`, by its first letters. None at the end of the input."""
    while (answer := ask(question)) is not None:
        matching = [choice for choice in choices if choice.startswith(answer.lower() or default)]
        if len(matching) == 1:
            return matching[0]
        say(f"Answer {', '.join(choices[:-1])} or {choices[-1]}.", stderr=True)
    return None


def request_fields(request: ApprovalRequest) -> list[tuple[Cell, Cell]]:
    """Nothing is shortened: a person approves what they can see. `print_context` has the rest."""
    own, context = values_and_context(request)
    folded = styled(f"and {count(len(context), 'field')} of context" if context else "", "dim")
    values = lines([*(f"{name} = {value}" for name, value in own.items()), folded])
    return [
        ("What", request.summary),
        ("Risk", coloured(request.risk)),
        ("Task", request.task),
        ("Origin", request.origin),
        ("Record", request.record),
        ("Values" if request.kind == "action" else "Examples", values),
    ]


def print_context(request: ApprovalRequest, *, stderr: bool = False) -> None:
    if context := values_and_context(request)[1]:
        heading("Context that is sent with it", stderr=stderr)
        said = ", ".join(f"{name} = {value}" for name, value in context.items())
        fields([("", styled(said, "dim"))], stderr=stderr, indent=0)


def approve(store: "Store", request: ApprovalRequest) -> bool:
    with showing_request(store, request):
        if request.kind != "action":
            return choose("Enable it? [y]es, or [n]o to reject it:", ("yes", "no")) == "yes"
        if values_and_context(request)[1]:
            answer = choose("Approve? [y/N], or [s]how the context:", ("yes", "no", "show"), "no")
            if answer != "show":
                return answer == "yes"
            print_context(request, stderr=True)
        return choose("Approve? [y/N]", ("yes", "no"), default="no") == "yes"


@contextmanager
def showing_request(store: "Store", request: ApprovalRequest) -> Iterator[None]:
    """Show a request, and keep its screenshot on disk while the block asks about it."""
    what = "An action" if request.kind == "action" else "A skill"
    heading(f"{what} needs your approval", stderr=True)
    fields(request_fields(request), stderr=True)
    if stored := version_asked(store, request):
        request_text.print_declared(stored.skill, request_names(store, stored.skill), stderr=True)
    with _temporary_screenshot(request.screenshot):
        yield


def give_help(request: HelpRequest) -> object:
    """`Person` asks on a thread of its own, so that the page works, and is recorded, meanwhile."""
    from evoskill.agents.person import Person

    return Person(ask=lambda _: _ask_for_help(request))(request)


def _ask_for_help(request: HelpRequest) -> str:
    heading("The run needs your help", stderr=True)
    fields([("Why", request.message), ("Task", request.task), ("Page", request.url)], stderr=True)
    say("To act in the page yourself, the run needs --headed or --cdp.", style="dim", stderr=True)
    with _temporary_screenshot(request.screenshot):
        answer = ask("Use the browser or type an answer, then press Enter (or type cancel):")
    return "cancel" if answer is None else answer


@contextmanager
def _temporary_screenshot(screenshot: bytes | None) -> Iterator[None]:
    """The screenshot is on disk, in a private folder, only while the question is open."""
    with TemporaryDirectory(prefix="evoskill-") as folder:
        if screenshot:
            path = Path(folder, "screen.jpg")
            path.write_bytes(screenshot)
            say_unwrapped("Screenshot:", str(path), stderr=True)
        yield
