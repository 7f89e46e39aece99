"""The command tree. Only the modules of the command that is asked for are imported."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated

import typer

from evoskill.cli.options import CommandWithProgram, LibraryOption, enter_group

_COMMANDS = {
    "demo": "demo.demo",
    "run": "run.run",
    "teach": "teach.teach",
    "learn": "learn.learn",
    "explore": "explore.explore",
    "ui": "ui.ui",
    "changes": "undo.changes",
    "undo": "undo.undo",
    "mcp": "mcp.mcp",
    "doctor": "doctor.install.doctor",
    "stats": "stats_gc.stats",
    "gc": "stats_gc.gc",
    "init": "replay.run.init",
    "backup": "backup.backup",
    "restore": "backup.restore",
    "move": "backup.move",
    "runs list": "runs.show.list_runs",
    "runs show": "runs.show.show_run",
    "runs mark": "runs.mark.mark",
    "runs shadow": "runs.shadow.report",
    "skills list": "skills.show.list_skills",
    "skills show": "skills.show.show_skill",
    "skills run": "skills.call.run",
    "skills search": "skills.search.search",
    "skills history": "skills.history.history",
    "skills diff": "skills.history.diff",
    "skills duplicates": "skills.history.duplicates",
    "skills merge": "skills.edit.merge",
    "skills edit": "skills.edit.edit",
    "skills rollback": "skills.edit.rollback",
    "skills retire": "skills.edit.retire",
    "skills regenerate": "skills.edit.regenerate",
    "skills export": "skills.exchange.export",
    "skills import": "skills.exchange.import_skills",
    "skills schema": "skills.exchange.schema",
    "workflow run": "workflow.run",
    "workflow resume": "workflow.resume",
    "workflow check": "workflow.check",
    "workflow list": "workflow.list_runs",
    "workflow show": "workflow.show",
    "workflow abandon": "workflow.abandon",
    "replay run": "replay.run.run",
    "replay list": "replay.run.list_runs",
    "replay show": "replay.run.show",
    "replay resume": "replay.run.resume",
    "replay cancel": "replay.run.cancel",
    "review list": "review.list_requests",
    "review show": "review.show_request",
    "review approve": "review.approve",
    "review reject": "review.reject",
}
"""Each command's function, in a module of `commands`. The help lists them in this order."""
_GROUPS = {
    "runs": "List, explain and judge recorded runs.",
    "skills": "List, inspect and run what has been learned.",
    "workflow": "Run skills and functions in order, over rows.",
    "replay": "Validate candidates, or re-check a library, in a sandbox.",
    "review": "Approve or reject what waits for a person.",
}
_GROUP_CALLBACKS = {"review": "review.enter_review"}
"""What a group does with no subcommand, where that is more than showing its help."""
_TAKE_A_PROGRAM = ("run", "learn", "explore", "workflow run", "workflow resume")
_SHORT_HELP = {"demo": "Watch the whole loop on a real Django admin."}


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


def _load(reference: str) -> Callable[..., None]:
    module, _, name = reference.rpartition(".")
    function: Callable[..., None] = getattr(import_module(f"evoskill.cli.commands.{module}"), name)
    return function


def _commands_to_load(args: Sequence[str]) -> list[str]:
    """The command that `args` name. Failing that, all of their group; failing that, all."""
    words, rest = [], iter(args)
    for word in rest:
        if word == "--library":
            next(rest, None)
        elif not word.startswith("--library="):
            words.append(word)
    for prefix in (words[:2], words[:1]):
        if named := [path for path in _COMMANDS if path.split()[: len(prefix)] == prefix]:
            return named
    return list(_COMMANDS)


def build_app(args: Sequence[str] = ()) -> typer.Typer:
    """The application, with only the commands that `args` can mean."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root)
    groups = {"": app}
    for path in _commands_to_load(args):
        group, _, name = path.rpartition(" ")
        if group not in groups:
            groups[group] = typer.Typer(help=_GROUPS[group], rich_markup_mode=None)
            callback = _load(_GROUP_CALLBACKS[group]) if group in _GROUP_CALLBACKS else enter_group
            groups[group].callback(invoke_without_command=True)(callback)
            app.add_typer(groups[group], name=group)
        command_class = CommandWithProgram if path in _TAKE_A_PROGRAM else None
        register = groups[group].command(name, cls=command_class, short_help=_SHORT_HELP.get(path))
        register(_load(_COMMANDS[path]))
    return app
