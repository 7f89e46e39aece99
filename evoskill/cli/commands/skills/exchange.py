"""`evoskill skills export`, `import` and `schema`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evoskill.cli.commands.skills.edit import suggest_validation
from evoskill.cli.io.console import (
    coloured,
    count,
    fields,
    lines,
    print_file,
    print_json,
    say,
    say_unwrapped,
    styled,
    table,
)
from evoskill.cli.options import JsonOption, LibraryOption, open_store, settings_for
from evoskill.errors import InputError

if TYPE_CHECKING:
    from evoskill.curation.export.files import Exported

_FORMAT_OF_SUFFIX = {".yaml": "yaml", ".yml": "yaml", ".py": "playwright"}


def export(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SKILL]...", help="Default: all that are in service."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="PATH",
            help="A folder, or for one skill a .yaml or .py file. Default: standard output.",
        ),
    ] = None,
    format_: Annotated[
        Literal["yaml", "agent-skills", "playwright"] | None,
        typer.Option(
            "--format", metavar="FORMAT", help="yaml (the default), agent-skills or playwright."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite files that differ.")] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:  # fmt: skip
    """Write skills out, without secrets, personal data and hosts.

    It says what it removed, and which fixed values to read before you share the files.
    """
    from evoskill.curation.export import files

    implied = (
        _FORMAT_OF_SUFFIX.get(output.suffix.lower()) if output and not output.is_dir() else None
    )
    chosen = format_ or ("playwright" if implied == "playwright" else "yaml")
    if implied not in (None, chosen):
        raise InputError(f"{output} is no name for the format {chosen}")
    with open_store(library, reading=True) as store:
        results = files.export(store, names or [], chosen)
    texts = {name: text for result in results for name, text in result.files.items()}
    if not texts:
        raise InputError(f"no skill can be a script; {results[0].name}: {results[0].refusal}")
    to_folder = output is not None and implied is None
    json_takes_stdout = as_json and output is None
    if json_takes_stdout or (len(texts) > 1 and not to_folder):
        raise InputError(f"name a folder for {count(len(texts), 'file')}, with --output")
    paths = {name: output if implied else output / name for name in texts} if output else {}
    files.save({path: texts[name] for name, path in paths.items()}, overwrite=force)
    if as_json:
        print_json(
            [
                {"name": r.name, "files": [paths[name] for name in r.files], "removed": r.removed,
                 "kept": r.kept, "refusal": r.refusal or None}
                for r in results
            ]
        )  # fmt: skip
        return
    if not output:
        print_file(*texts.values())
    for result in results:
        _report(result, paths, stderr=not output)


def _report(result: "Exported", paths: dict[str, Path], *, stderr: bool) -> None:
    where = next((str(paths[name]) for name in result.files if name in paths), "")
    say_unwrapped(styled(result.name, "cyan"), where, stderr=stderr)
    notes = {"Left out": [result.refusal], "Removed": result.removed, "Kept; read it": result.kept}
    fields(((label, lines(texts)) for label, texts in notes.items()), stderr=stderr)


def import_skills(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="YAML files, or folders of them.")
    ],
    origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL",
            help="Where the application is. For further hosts, repeat it as app-2=URL.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check the files.")] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Add skills from files, as candidates: all of them, or none.

    A candidate does not run until it has been validated.
    """
    from evoskill.curation import importing
    from evoskill.errors import NotFoundError
    from evoskill.store.exchange.hosts import parse_origins
    from evoskill.store.store import Store

    incoming = importing.read_files(paths, parse_origins(origin or []))
    try:
        with closing(Store(settings_for(library), create=not dry_run)) as store:
            results = importing.add(store, incoming, dry_run=dry_run)
    except NotFoundError:
        if not dry_run:
            raise
        results = [importing.Imported(one.file, one.name, "new", one.skill) for one in incoming]
    if as_json:
        print_json(
            [
                {"file": r.file, "name": r.name, "outcome": r.outcome, "risk": r.skill.risk.value,
                 "origin": r.skill.origin}
                for r in results
            ]
        )  # fmt: skip
        return
    rows = (
        [styled(r.name, "cyan"), r.outcome, coloured(r.skill.risk), r.skill.origin] for r in results
    )
    table(["Skill", "Import", "Risk", "Origin"], rows, wrap=["Skill", "Origin"])
    if dry_run:
        say("The files are sound. Nothing was imported.")
    elif added := sum(result.outcome != "unchanged" for result in results):
        say(f"{count(added, 'candidate')} added. None runs until it has been validated.")
        suggest_validation(library)


def schema(library: LibraryOption = None) -> None:
    """Print the JSON Schema of skill files."""
    from evoskill.store.exchange.format import json_schema

    print_json(json_schema())
