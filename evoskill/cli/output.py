"""Printing. Text from pages, tasks and models is data: never markup, never a control code."""

import io
import json
import shlex
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

Cell = str | Text

_COLOURS = {
    "green": ("success", "active", "approved", "standing", "accepted", "passed", "same", "ok"),
    "red": ("failed", "rejected", "refused", "suspect", "different", "irreversible", "problem"),
    "yellow": (
        "unverified", "unknown", "needs_approval", "pending", "trial", "waiting", "costly",
        "stopped", "warning", "candidate",
    ),
}  # fmt: skip
_JOINERS = "\u200c\u200d"  # invisible, but part of how Persian and emoji are spelled


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def inert(text: str) -> str:
    """One line, in which escapes and changes of writing direction show as a mark."""
    return "".join(
        " " if c.isspace()
        else "\ufffd" if unicodedata.category(c) in ("Cc", "Cf", "Cs") and c not in _JOINERS
        else c
        for c in text
    )  # fmt: skip


def styled(text: Cell, style: str = "") -> Text:
    return text if isinstance(text, Text) else Text(inert(text), style)


def joined(*parts: Cell, between: str = " ") -> Text:
    return Text(between).join(styled(part) for part in parts if part)


def lines(parts: Iterable[Cell]) -> Text:
    return joined(*parts, between="\n")


def coloured(word: str) -> Text:
    """A status, state or risk."""
    return styled(word, next((colour for colour, words in _COLOURS.items() if word in words), ""))


def say(*parts: Cell, style: str = "", stderr: bool = False) -> None:
    text = joined(*parts)
    text.style = style
    _print_trimmed(text, stderr=stderr)


def unbroken(*parts: Cell, stderr: bool = False) -> None:
    """A line that holds a path or a command, which must survive being copied."""
    console(stderr=stderr).print(joined(*parts), soft_wrap=True)


def complain(level: str, message: str) -> None:
    style = "bold red" if level == "error" else "yellow"
    unbroken(styled(f"{level}:", style), " ".join(message.split()), stderr=True)


def heading(text: str, *, stderr: bool = False) -> None:
    say(stderr=stderr)
    say(text, style="bold", stderr=stderr)


def title(name: str, state: str, note: str = "") -> None:
    named = joined(styled(name, "bold"), coloured(state), between=": ")
    say(named, styled(note and f"({note})", "dim"))


def suggest(purpose: str, command: str, library: str | None = None) -> None:
    """The next command. A database URL is not repeated, since it may hold a password."""
    where = f" --library {shlex.quote(library)}" if library and "://" not in library else ""
    unbroken(f"{purpose}:", styled(f"evoskill {command}{where}", "cyan"))


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    wrap: Sequence[str] = (),
    indent: int = 0,
) -> None:
    """Only the columns named in `wrap` give way on a narrow terminal."""
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for header in headers:
        grid.add_column(header, no_wrap=header not in wrap, overflow="fold")
    for row in rows:
        grid.add_row(*map(styled, row))
    _print_trimmed(Padding.indent(grid, indent))


def fields(pairs: Iterable[tuple[Cell, Cell]], *, stderr: bool = False, indent: int = 2) -> None:
    """Labelled values, without the empty ones."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in pairs:
        if value:
            grid.add_row(styled(label, "dim"), styled(value))
    if grid.row_count:
        _print_trimmed(Padding.indent(grid, indent), stderr=stderr)


def _print_trimmed(block: RenderableType, *, stderr: bool = False) -> None:
    # Rich pads each row to the table's width, which makes a mess of a pasted or resized screen.
    out = console(stderr=stderr)
    for segments in out.render_lines(block, pad=False):
        line = Text.assemble(*((s.text, s.style or "") for s in segments))
        line.rstrip()
        out.print(line, soft_wrap=True)


def print_json(data: object) -> None:
    sys.stdout.write(json.dumps(data, indent=2, default=str) + "\n")
    sys.stdout.flush()


def print_diff(changes: Iterable[str]) -> None:
    for line in changes:
        unbroken(styled(line, {"+": "green", "-": "red", "@": "dim"}.get(line[:1], "")))


def print_file(text: str) -> None:
    """UTF-8 whatever the locale, since it is meant to be saved."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(text)
    sys.stdout.flush()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


def dollars(cost: float) -> str:
    return f"${cost:.4f}" if 0 < cost < 0.01 else f"${cost:.2f}"
