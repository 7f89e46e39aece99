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
from evoskill.cli.io.decision_text import DryRunOption, deciding, print_consequences, print_outcome
from evoskill.cli.io.prompts import choose, on_terminal
from evoskill.cli.options import MAX_INTEGER, LibraryOption, open_store, settings_for
from evoskill.errors import EvoskillError, InputError
from evoskill.model.skill import StoredSkill

if TYPE_CHECKING:
    from evoskill.store.store import Store


def suggest_validation(library: str | None) -> None:
    suggest("To validate", "learn", library)


def merge(
    keep: Annotated[str, typer.Argument(metavar="KEEP", help="The skill whose steps stay.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="Its near-copy, which is retired.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Merge without asking.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo KEEP's latest merge.")] = False,
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Merge a near-copy into a skill, after a preview.

    The result is a candidate, and both skills serve until it has been validated. Without a
    terminal and without --yes, this only shows the preview.
    """
    from evoskill.curation import duplicates
    from evoskill.runtime.lifecycle.decisions import preview

    if undo == (other is not None):
        raise InputError("name two skills to merge, or one with --undo")
    with open_store(library) as store:
        if other is None:
            with deciding(store, dry_run=dry_run) as decision:
                stored = duplicates.undo(store, keep)
            say(f"The merge is undone, and {stored.name} is at version {stored.version}.")
            print_outcome(decision, library)
            return
        pair = duplicates.plan(store, settings_for(library), keep, other)
        kept = pair.merge.into.name
        say(f"{kept} and {pair.other.name} are {pair.merge.similarity}.")
        print_diff(pair.preview)
        asks = dry_run or not yes
        if asks and not store.skills.frozen:
            print_consequences(preview(store, lambda: duplicates.merge(store, pair)))
        if dry_run or (asks and not _confirm_merge()):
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
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:  # fmt: skip
    """Change a skill's YAML in $VISUAL or $EDITOR.

    The result is a candidate. The present version serves until that has been validated.
    """
    from evoskill.curation import changes

    with open_store(library) as store:
        store.skills.require_unfrozen()
        before = changes.newest(store, name)
        if dry_run and file is None:
            raise InputError(
                "--dry-run goes with --file, since the text of an editor would be lost"
            )
        if file:
            _edit(store, before, file, dry_run=dry_run, library=library)
        else:
            _edit_in_editor(store, before, library)


def _edit(
    store: "Store", before: StoredSkill, file: Path, *, dry_run: bool, library: str | None
) -> None:
    from evoskill.curation import changes
    from evoskill.model.documents import read_bytes

    data = read_bytes(file)
    with deciding(store, dry_run=dry_run) as decision:
        if changes.newest(store, before.id).version != before.version:
            raise InputError(f"{before.name} has had another version since you began to edit it")
        if candidate := changes.edit(store, before.id, data, str(file)):
            print_diff(changes.difference(before, candidate))
    if candidate is None:
        say("Nothing was changed.")
        return
    say(f"Version {candidate.version} of {candidate.name} is a candidate.")
    print_outcome(decision, library)
    suggest_validation(library)


def _edit_in_editor(store: "Store", stored: StoredSkill, library: str | None) -> None:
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
        _edit(store, stored, Path(path), dry_run=False, library=library)
    except (EvoskillError, OSError) as error:
        raise InputError(
            f"{str(error).rstrip('.')}. Your text is kept: correct it, then run "
            f"`evoskill skills edit {stored.name} --file {path}`"
        ) from None
    Path(path).unlink()


def rollback(
    name: SkillArgument,
    to: Annotated[
        int | None,
        typer.Option(
            metavar="VERSION", min=1, max=MAX_INTEGER, help="Any version that was once in service."
        ),
    ] = None,
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Go back to the version that served before.

    If a candidate waits, that is dropped instead. With --to, a retired skill can be brought back.
    """
    from evoskill.curation import changes

    with open_store(library) as store, deciding(store, dry_run=dry_run) as decision:
        stored = changes.roll_back(store, name, to)
    say(f"{stored.name} is at version {stored.version}, and {stored.state}.")
    print_outcome(decision, library)


def retire(
    name: SkillArgument,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for its history.")] = "",
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Take a skill out of use. Nothing is deleted."""
    from evoskill.curation import changes

    with open_store(library) as store, deciding(store, dry_run=dry_run) as decision:
        stored = changes.retire(store, name, reason)
    print_outcome(decision, library, f"{stored.name} is retired.")


def regenerate(
    name: SkillArgument, dry_run: DryRunOption = False, library: LibraryOption = None
) -> None:
    """Take a skill out of use, and have it learned anew."""
    from evoskill.curation import changes

    with open_store(library) as store, deciding(store, dry_run=dry_run) as decision:
        runs, stored = changes.regenerate(store, name), store.skills.get(name)
    say(f"{stored.name} is out of use.")
    print_outcome(decision, library)
    if runs:
        suggest(f"To learn it anew from {count(len(runs), 'run')}", "learn", library)
    else:
        say("None of its runs can teach it. Have the agent do the task once, then run `learn`.")
