"""`evoskill backup`, `restore` and `move`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.cli.io.console import count, print_json, say, say_unwrapped
from evoskill.cli.options import JsonOption, LibraryOption, open_store, settings_for

if TYPE_CHECKING:
    from evoskill.store.store import Store


def flush_outbox(store: "Store") -> None:
    """Store the runs that this machine kept in its outbox during an outage."""
    from evoskill.runtime.lifecycle import connection
    from evoskill.store.outbox.spool import Outbox

    connection.flush_outbox(store, Outbox(store.location))


def queue_missing_requests(store: "Store") -> None:
    from evoskill.runtime.lifecycle.feedback import missing_requests

    for request in missing_requests(store):
        store.approvals.queue(request)


def _report(done: str, rows: dict[str, int], files: int, as_json: bool) -> None:
    skills, runs = rows["skills"], rows["runs"]
    if as_json:
        print_json({"skills": skills, "runs": runs, "files": files})
    else:
        counts = f"{count(skills, 'skill')}, {count(runs, 'run')}, {count(files, 'file')}."
        say_unwrapped(f"{done}:", counts)


def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to write. It must not exist.")],
    records_only: Annotated[
        bool, typer.Option("--records-only", help="Leave out screenshots and recordings.")
    ] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Save the library in one file. Agents may go on running."""
    from evoskill.store.maintenance.backup import back_up

    with open_store(library) as store:
        flush_outbox(store)
        rows, files = back_up(store, file, with_files=not records_only)
    _report(f"Saved in {file}", rows, files, as_json)


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Restore into a library that is not empty.")
    ] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Put a backup into a library. Agents may go on running.

    With --replace the skills become what they were, and what has happened since stays on record:
    runs, the journal of writes, and approvals.
    """
    from evoskill.store.maintenance import backup as backups

    rows, files, previous = backups.restore(file, settings_for(library), replace=replace)
    with open_store(library) as store:
        queue_missing_requests(store)
    _report("Restored", rows, files, as_json)
    if previous:
        say_unwrapped(f"The library as it was before is in {previous}", stderr=as_json)


def move(
    destination: Annotated[
        str,
        typer.Argument(
            envvar="EVOSKILL_DESTINATION",
            help="The URL of an empty database, or a folder. EVOSKILL_DESTINATION may give it "
            "instead, which keeps a password off the command line.",
        ),
    ],
    files: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Where screenshots and recordings go: a folder or an fsspec URL. "
            "Default: EVOSKILL_FILES.",
        ),
    ] = None,
    copy: Annotated[bool, typer.Option("--copy", help="Leave the old library in use.")] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Move the library to a shared database.

    Nothing is deleted. The old library refuses further use, and says where it has gone.
    """
    from evoskill.errors import InputError
    from evoskill.store.maintenance import copy as copying
    from evoskill.store.store import Store

    if not destination.strip():
        raise InputError("the destination is empty: give a database's URL or a folder")
    if files and "://" not in destination:
        raise InputError("a library in a folder holds its own files: leave out --files")
    settings = settings_for(destination, files=files)
    with open_store(library) as source, closing(Store(settings)) as target:
        flush_outbox(source)
        rows, copied = copying.move(source, target, settings.max_seconds, copy=copy)
    _report(f"{'Copied' if copy else 'Moved'} to {target.database.where}", rows, copied, as_json)
    if not as_json:
        say_unwrapped(f"Its files are in {target.files.where}")
        also = " and EVOSKILL_FILES" if settings.files else ""
        say(f"To use it, set EVOSKILL_LIBRARY{also} on each machine.")
