"""The command tree, and the one place where errors become a line and an exit status."""

import io
import logging
import os
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated

import typer

from evoskill.cli import (
    curation,
    demo,
    doctor,
    explore,
    learn,
    marking,
    mcp,
    replay,
    review,
    run,
    runs,
    search,
    shadow,
    skills,
    teach,
    ui,
    upkeep,
    workflow,
)
from evoskill.cli.options import LibraryOption, TakesCommand, enter_group, group
from evoskill.cli.output import complain
from evoskill.errors import EvoskillError

ERROR, INTERRUPTED = 2, 130


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"evoskill {version('evoskill')}")
        raise typer.Exit


def _root(
    context: typer.Context,
    library: LibraryOption = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version and exit."
        ),
    ] = False,
) -> None:
    """A self-improving skill library for GUI agents.

    Start with `demo`. Then do tasks with `run`, judge them with `runs mark`, and turn them into
    skills with `learn`.
    """
    enter_group(context, library)


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root)
    app.command(short_help="Watch the whole loop on a real Django admin.")(demo.demo)
    app.command(cls=TakesCommand)(run.run)
    app.command()(teach.teach)
    app.command(cls=TakesCommand)(learn.learn)
    app.command(cls=TakesCommand)(explore.explore)
    app.command()(ui.ui)
    app.command()(mcp.mcp)
    app.command()(doctor.doctor)

    commands = group(app, "runs", "List, explain and judge recorded runs.")
    commands.command("list")(runs.list_runs)
    commands.command("show")(runs.show_run)
    commands.command("mark")(marking.mark)
    commands.command("shadow")(shadow.report)

    commands = group(app, "skills", "List and inspect what has been learned.")
    commands.command("list")(skills.list_skills)
    commands.command("show")(skills.show_skill)
    search.register(commands)
    curation.register(app, commands)
    workflow.register(app)
    replay.register(app)
    upkeep.register(app)

    commands = group(app, "review", "Approve or reject what waits for a person.", review.enter)
    commands.command("list")(review.list_requests)
    commands.command("show")(review.show_request)
    commands.command("approve")(review.approve)
    commands.command("reject")(review.reject)
    return app


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain("warning", record.getMessage())


def main(args: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a page's text may not fit the locale
    log, warnings = logging.getLogger("evoskill"), _Warnings(logging.WARNING)
    log.addHandler(warnings)
    try:
        command = typer.main.get_command(build_app())
        status = command.main(args, prog_name="evoskill", standalone_mode=False)
    except (typer.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("EVOSKILL_DEBUG"):
            traceback.print_exc()
        complain("error", _explain(error))
        return ERROR
    finally:
        log.removeHandler(warnings)
    return status if isinstance(status, int) else 0


def _explain(error: Exception) -> str:
    if isinstance(error, EvoskillError):
        return str(error)
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        said = error.format_message()
        said += "" if said.endswith((".", "?")) else "."
        return f"{said} See `{context.command_path} --help`." if context else said
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    first_line = str(error).strip().partition("\n")[0]
    return f"unexpected {type(error).__name__}: {first_line} (EVOSKILL_DEBUG=1 shows where)"
