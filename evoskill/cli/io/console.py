"""Printing. Text from pages, tasks and models is data: never markup, never a control code."""

import io
import json
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import TextIO

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from evoskill.curation.display import colour_of
from evoskill.curation.display import count as count
from evoskill.curation.display import dollars as dollars
from evoskill.curation.display import duration as duration
from evoskill.curation.display import inert as inert
from evoskill.curation.display import moment as moment

Cell = str | Text
_json_stream = ContextVar[TextIO]("json_stream")


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def styled(text: Cell, style: str = "") -> Text:
    return text if isinstance(text, Text) else Text(inert(text), style)


def joined(*parts: Cell, between: str = " ") -> Text:
    return Text(between).join(styled(part) for part in parts if part)


def lines(parts: Iterable[Cell]) -> Text:
    return joined(*parts, between="\n")


def coloured(word: str) -> Text:
    """A status, state or risk, in its colour."""
    return styled(word, colour_of(word))


def aside(note: str) -> Text:
    """A dim note in brackets. Empty if `note` is."""
    return styled(f"({note})" if note else "", "dim")


def say(*parts: Cell, style: str = "", stderr: bool = False) -> None:
    text = joined(*parts)
    text.style = style
    _print_trimmed(text, stderr=stderr)


def say_unwrapped(*parts: Cell, stderr: bool = False) -> None:
    """Print a line without wrapping it: a path or a command must survive being copied."""
    console(stderr=stderr).print(joined(*parts), soft_wrap=True)


def print_problem(level: str, message: str) -> None:
    style = "bold red" if level == "error" else "yellow"
    say_unwrapped(styled(f"{level}:", style), " ".join(message.split()), stderr=True)


def heading(text: str, *, stderr: bool = False) -> None:
    say(stderr=stderr)
    say(text, style="bold", stderr=stderr)


def title(name: str, state: str, note: str = "") -> None:
    say(joined(styled(name, "bold"), coloured(state), between=": "), aside(note))


def suggest(
    purpose: str, command: str, library: str | None = None, trailing: Sequence[str] = ()
) -> None:
    """Print the command to run next, without a database URL, which may hold a password."""
    library_option = (
        f" --library {shlex.quote(library)}" if library and "://" not in library else ""
    )
    program = f" -- {shlex.join(trailing)}" if trailing else ""
    say_unwrapped(f"{purpose}:", styled(f"evoskill {command}{library_option}{program}", "cyan"))


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    wrap: Sequence[str] = (),
    indent: int = 0,
    hide: Sequence[str] = (),
) -> None:
    """Print a table without the columns in `hide`. On a narrow terminal, those in `wrap` wrap."""
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for header in headers:
        if header not in hide:
            grid.add_column(header, no_wrap=header not in wrap, overflow="fold")
    for row in rows:
        cells = zip(headers, row, strict=True)
        grid.add_row(*(styled(cell) for header, cell in cells if header not in hide))
    _print_trimmed(Padding.indent(grid, indent))


def fields(pairs: Iterable[tuple[Cell, Cell]], *, stderr: bool = False, indent: int = 2) -> None:
    """Print labelled values, without the empty ones."""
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


@contextmanager
def stdout_for_json() -> Iterator[None]:
    """Keep standard output for `print_json`. What a user's code prints goes to standard error."""
    token = _json_stream.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _json_stream.reset(token)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, default=str), file=_json_stream.get(sys.stdout), flush=True)


def print_diff(changes: Iterable[str]) -> None:
    for line in changes:
        say_unwrapped(styled(line, {"+": "green", "-": "red", "@": "dim"}.get(line[:1], "")))


def print_file(text: str) -> None:
    """Print in UTF-8 whatever the locale, since the text is meant to be saved."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(text)
    sys.stdout.flush()
