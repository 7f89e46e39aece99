"""The entry point, and the one place where errors become a line and an exit status."""

import atexit
import gc
import io
import logging
import os
import sys
import traceback
from collections.abc import Sequence

import typer

from evoskill.cli.io.console import print_problem
from evoskill.cli.registry import build_app
from evoskill.errors import EvoskillError

ERROR, INTERRUPTED = 2, 130
_GC_THRESHOLD = 50_000  # at Python's default of 700, collections slow the imports down


class _WarningHandler(logging.Handler):
    """Prints each log record as one `warning:` line on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        print_problem("warning", record.getMessage())


def main(args: Sequence[str] | None = None) -> int:
    if args is None:  # run as a program, so process-wide settings may change
        args = sys.argv[1:]
        gc.set_threshold(_GC_THRESHOLD)
        atexit.register(gc.freeze)  # spares the collection of everything as Python exits
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a page's text may not fit the locale
    log, handler = logging.getLogger("evoskill"), _WarningHandler(logging.WARNING)
    log.addHandler(handler)
    try:
        command = typer.main.get_command(build_app(args))
        status = command.main(args, prog_name="evoskill", standalone_mode=False)
    except (typer.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("EVOSKILL_DEBUG"):
            traceback.print_exc()
        print_problem("error", _error_message(error))
        return ERROR
    finally:
        log.removeHandler(handler)
    return status if isinstance(status, int) else 0


def _error_message(error: Exception) -> str:
    if isinstance(error, EvoskillError):
        return str(error)
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        message = error.format_message()
        if not message.endswith((".", "?")):
            message += "."
        return f"{message} See `{context.command_path} --help`." if context else message
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    first_line = str(error).strip().partition("\n")[0]
    return f"unexpected {type(error).__name__}: {first_line} (EVOSKILL_DEBUG=1 shows where)"
