"""`evoskill skills merge`, `edit`, `rollback`, `retire` and `regenerate`."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evoskill.cli.commands.skills.show import SkillArgument
from evoskill.cli.io.console import count, print_diff, say, suggest
from evoskill.cli.io.prompts import choose, on_terminal
from evoskill.cli.options import MAX_INTEGER, LibraryOption, open_store, settings_for
from evoskill.errors import EvoskillError, InputError
from evoskill.model.skill import StoredSkill

if TYPE_CHECKING:
    from evoskill.store.store import Store


def suggest_validation(library: str | None) -> None:
    suggest("To validate", "learn --sandbox MODULE:NAME", library)


def merge(
    keep: Annotated[str, typer.Argument(metavar="KEEP", help="The skill whose steps stay.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="Its near-copy, which is retired.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Merge without asking.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo KEEP's latest merge.")] = False,
    library: LibraryOption = None,
) -> None:
    """Merge a near-copy into a skill, after a preview.

    The result is a candidate, and both skills serve until it has been validated. Without a
    terminal and without --yes, this only shows the preview.
    """
    from evoskill.curation import duplicates

    if undo == (other is not None):
        raise InputError("name two skills to merge, or one with --undo")
    with open_store(library) as store:
        if other is None:
            stored = duplicates.undo(store, keep)
            say(f"The merge is undone, and {stored.name} is at version {stored.version}.")
            return
        pair = duplicates.plan(store, settings_for(library), keep, other)
        kept = pair.merge.into.name
        say(f"{kept} and {pair.other.name} are {pair.merge.similarity}.")
        print_diff(pair.preview)
        if not yes and not _confirm_merge():
            suggest(
                "Nothing was changed. To merge",
                f"skills merge {kept} {pair.other.name} --yes",
                library,
            )
            return
        candidate = duplicates.merge(store, pair)
    say(f"Version {candidate.version} of {kept} is a candidate.")
    say(f"When it has been validated, {pair.other.name} is retired.")
    suggest_validation(library)
    suggest("To undo", f"skills merge {kept} --undo", library)


def _confirm_merge() -> bool:
    return on_terminal() and choose("Merge? [y/N]", ("yes", "no"), default="no") == "yes"


def edit(
    name: SkillArgument,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file", metavar="FILE",
            help="Take the new text from here. `skills show --yaml` prints the present text.",
        ),
    ] = None,
    library: LibraryOption = None,
) -> None:  # fmt: skip
    """Change a skill's YAML in $VISUAL or $EDITOR.

    The result is a candidate. The present version serves until that has been validated.
    """
    from evoskill.curation import changes

    with open_store(library) as store:
        store.skills.require_unfrozen()
        before = changes.newest(store, name)
        candidate = _from_file(store, before, file) if file else _from_editor(store, before)
    if candidate is None:
        say("Nothing was changed.")
        return
    print_diff(changes.difference(before, candidate))
    say(f"Version {candidate.version} of {candidate.name} is a candidate.")
    suggest_validation(library)


def _from_file(store: "Store", stored: StoredSkill, file: Path) -> StoredSkill | None:
    from evoskill.curation import changes
    from evoskill.model.documents import read_bytes

    return changes.edit(store, stored.id, read_bytes(file), str(file))


def _from_editor(store: "Store", stored: StoredSkill) -> StoredSkill | None:
    from evoskill.curation import changes

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not on_terminal():
        raise InputError("there is no terminal to edit in: set EDITOR, or give --file")
    command = shlex.split(editor or ("notepad" if os.name == "nt" else "vi"), posix=os.name != "nt")
    handle, path = tempfile.mkstemp(prefix="skill-", suffix=".yaml")
    with os.fdopen(handle, "w", encoding="utf-8") as draft:
        draft.write(changes.as_text(stored))
    try:
        if status := subprocess.run([*command, path], check=False).returncode:
            raise InputError(f"the editor ended with status {status}")
        candidate = _from_file(store, stored, Path(path))
    except (EvoskillError, OSError) as error:
        raise InputError(
            f"{str(error).rstrip('.')}. Your text is kept: correct it, then run "
            f"`evoskill skills edit {stored.name} --file {path}`"
        ) from None
    Path(path).unlink()
    return candidate


def rollback(
    name: SkillArgument,
    to: Annotated[
        int | None,
        typer.Option(
            metavar="VERSION", min=1, max=MAX_INTEGER, help="Any version that was once in service."
        ),
    ] = None,
    library: LibraryOption = None,
) -> None:
    """Go back to the version that served before.

    If a candidate waits, that is dropped instead. With --to, a retired skill can be brought back.
    """
    from evoskill.curation import changes

    with open_store(library) as store:
        latest = changes.newest(store, name)
        stored = changes.roll_back(store, name, to)
    if latest.state in ("candidate", "pending") and latest.version != stored.version:
        say(f"Version {latest.version}, which waited, is dropped.")
    say(f"{stored.name} is at version {stored.version}, and {stored.state}.")


def retire(
    name: SkillArgument,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for its history.")] = "",
    library: LibraryOption = None,
) -> None:
    """Take a skill out of use. Nothing is deleted."""
    from evoskill.curation import changes
    from evoskill.store.skills.transitions import SERVED

    with open_store(library) as store:
        served = store.skills.get(name).state in SERVED
        stored = changes.retire(store, name, reason)
    say(f"{stored.name} is retired.")
    if served:
        suggest("To undo", f"skills rollback {stored.name} --to {stored.version}", library)


def regenerate(name: SkillArgument, library: LibraryOption = None) -> None:
    """Take a skill out of use, and have it learned anew."""
    from evoskill.curation import changes

    with open_store(library) as store:
        runs = changes.regenerate(store, name)
        say(f"{store.skills.get(name).name} is out of use.")
    if runs:
        suggest(f"To learn it anew from {count(len(runs), 'run')}", "learn", library)
    else:
        say("None of its runs can teach it. Have the agent do the task once, then run `learn`.")
