"""Options that several commands share, and opening the library that they name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from evoskill.cli.io.console import stdout_for_json
from evoskill.errors import InputError

if TYPE_CHECKING:
    from evoskill.library import Library
    from evoskill.settings import Settings
    from evoskill.store.store import Store

LibraryOption = Annotated[
    str | None,
    typer.Option(
        "--library",
        metavar="FOLDER",
        help="The library's folder or database URL. Default: EVOSKILL_LIBRARY, or .evoskill.",
    ),
]
MAX_INTEGER = 10**9  # the largest limit or version, so that it fits a database's integer


def _on_json_option(context: typer.Context, as_json: bool) -> bool:
    if as_json:
        context.with_resource(stdout_for_json())
    return as_json


JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.", callback=_on_json_option)]
SecretOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="A value that is never stored. It is read from the variable "
        "EVOSKILL_SECRET_<NAME> or <NAME>, or else asked for. EVOSKILL_SECRET_<NAME>_TOTP gives a "
        "seed for one-time codes, _COMMAND a program that prints it, and _ORIGINS where it may go.",
    ),
]
HeadedOption = Annotated[
    bool, typer.Option("--headed", help="Show the browser or the application.")
]


def enter_group(context: typer.Context, library: LibraryOption = None) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
    pass_library_on(context, library)


def pass_library_on(context: typer.Context, library: str | None) -> None:
    """A `--library` before the subcommand is the default of the subcommand's own."""
    if library is not None and context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"library": library}}


def settings_for(library: str | None, **options: Any) -> "Settings":
    """An option that was not given leaves its setting to the environment."""
    from evoskill.settings import load_settings

    given = {"library": library, **options}
    settings = load_settings(**{k: v for k, v in given.items() if v is not None and v is not False})
    if not settings.library.strip():
        raise InputError("the library's name is empty: check --library and EVOSKILL_LIBRARY")
    return settings


def open_library(library: str | None, **options: Any) -> "Library":
    """For commands that add to a library, and so may create it."""
    from evoskill.library import Library

    return Library(**settings_for(library, **options).model_dump())


@contextmanager
def open_store(library: str | None, *, reading: bool = False) -> Iterator["Store"]:
    """For commands that need no browser and no text model, and must start fast."""
    from evoskill.store.store import Store

    settings = settings_for(library)
    with settings.own_words(), closing(Store(settings, create=False, reading=reading)) as store:
        yield store


class CommandWithProgram(TyperCommand):
    """A command that takes the agent's program after `--`.

    Other extra words, such as those of an unquoted task, are never started as a program.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            at = args.index("--")
            args, ctx.meta[__name__] = args[:at], args[at + 1 :]
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND ...]"]


def trailing_command(context: typer.Context) -> list[str] | None:
    """The words after `--`, or None if there is no `--`."""
    command: list[str] | None = context.meta.get(__name__)
    if command == []:
        raise InputError("name the agent's program after --")
    return command
