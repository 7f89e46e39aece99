"""The command tree. Only the modules of the command that is asked for are imported."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated

import typer

from evoskill.cli.options import LibraryOption, TakesCommand, enter_group

_COMMANDS = {
    "demo": "demo.demo",
    "run": "run.run",
    "teach": "teach.teach",
    "learn": "learn.learn",
    "explore": "explore.explore",
    "ui": "ui.ui",
    "mcp": "mcp.mcp",
    "doctor": "doctor.doctor",
    "stats": "housekeeping.stats",
    "gc": "housekeeping.gc",
    "init": "replay.init",
    "backup": "upkeep.backup",
    "restore": "upkeep.restore",
    "move": "upkeep.move",
    "runs list": "runs.list_runs",
    "runs show": "runs.show_run",
    "runs mark": "marking.mark",
    "runs shadow": "shadow.report",
    "skills list": "skills.list_skills",
    "skills show": "skills.show_skill",
    "skills search": "search.search",
    "skills history": "lineage.history",
    "skills diff": "lineage.diff",
    "skills duplicates": "lineage.duplicates",
    "skills merge": "changing.merge",
    "skills edit": "changing.edit",
    "skills rollback": "changing.rollback",
    "skills retire": "changing.retire",
    "skills regenerate": "changing.regenerate",
    "skills export": "exchange.export",
    "skills import": "exchange.import_skills",
    "skills schema": "exchange.schema",
    "workflow run": "workflow.run",
    "workflow resume": "workflow.resume",
    "workflow check": "workflow.check",
    "workflow list": "workflow.list_runs",
    "workflow show": "workflow.show",
    "workflow abandon": "workflow.abandon",
    "replay run": "replay.run",
    "replay list": "replay.list_runs",
    "replay show": "replay.show",
    "replay resume": "replay.resume",
    "replay cancel": "replay.cancel",
    "review list": "review.list_requests",
    "review show": "review.show_request",
    "review approve": "review.approve",
    "review reject": "review.reject",
}
"""Each command's function, in a module of this package. The help lists them in this order."""
_GROUPS = {
    "runs": "List, explain and judge recorded runs.",
    "skills": "List and inspect what has been learned.",
    "workflow": "Run skills and functions in order, over rows.",
    "replay": "Validate candidates, or re-check a library, in a sandbox.",
    "review": "Approve or reject what waits for a person.",
}
_ALONE = {"review": "review.enter"}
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


def _load(place: str) -> Callable[..., None]:
    module, _, name = place.partition(".")
    function: Callable[..., None] = getattr(import_module(f"evoskill.cli.{module}"), name)
    return function


def _within_reach(args: Sequence[str]) -> list[str]:
    """The command that these arguments name; or else all those of their group; or else all."""
    words, rest = [], iter(args)
    for word in rest:
        if word == "--library":
            next(rest, None)
        elif not word.startswith("--library="):
            words.append(word)
    for said in (words[:2], words[:1]):
        if named := [path for path in _COMMANDS if path.split()[: len(said)] == said]:
            return named
    return list(_COMMANDS)


def build_app(args: Sequence[str] = ()) -> typer.Typer:
    """As much of the tree as `args` can reach."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root)
    groups = {"": app}
    for path in _within_reach(args):
        group, _, name = path.rpartition(" ")
        if group not in groups:
            groups[group] = typer.Typer(help=_GROUPS[group], rich_markup_mode=None)
            enter = _load(_ALONE[group]) if group in _ALONE else enter_group
            groups[group].callback(invoke_without_command=True)(enter)
            app.add_typer(groups[group], name=group)
        kind = TakesCommand if path in _TAKE_A_PROGRAM else None
        add = groups[group].command(name, cls=kind, short_help=_SHORT_HELP.get(path))
        add(_load(_COMMANDS[path]))
    return app
