"""The entry point, and the one place where errors become a line and an exit status."""

import gc
import io
import logging
import os
import sys
import traceback
from collections.abc import Sequence

import typer

from evoskill.cli.io.console import complain
from evoskill.cli.registry import build_app
from evoskill.errors import EvoskillError

ERROR, INTERRUPTED = 2, 130
_YOUNG_OBJECTS = 50_000  # at Python's 700, the collector keeps searching what imports have made


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain("warning", record.getMessage())


def main(args: Sequence[str] | None = None) -> int:
    if args is None:  # the process is ours
        args = sys.argv[1:]
        gc.set_threshold(_YOUNG_OBJECTS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a page's text may not fit the locale
    log, warnings = logging.getLogger("evoskill"), _Warnings(logging.WARNING)
    log.addHandler(warnings)
    try:
        command = typer.main.get_command(build_app(args))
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
