"""`evoskill skills history`, `diff` and `duplicates`."""

from typing import Annotated

import typer

from evoskill.cli.commands.skills.show import SkillArgument
from evoskill.cli.io.console import moment, print_diff, print_json, say, styled, suggest, table
from evoskill.cli.options import MAX_INTEGER, JsonOption, LibraryOption, open_store, settings_for


def history(
    name: SkillArgument, as_json: JsonOption = False, library: LibraryOption = None
) -> None:
    """Show what has happened to a skill and its adaptations."""
    with open_store(library, reading=True) as store:
        family = store.skills.family(name)
        events = [
            (member.name, event) for member in family for event in store.skills.history(member.id)
        ]
    events.sort(key=lambda pair: pair[1].at)
    if as_json:
        print_json(
            [
                {"at": e.at.isoformat(), "skill": skill, "version": e.version, "event": e.kind,
                 "detail": e.detail or None, "who": e.who or None}
                for skill, e in events
            ]
        )  # fmt: skip
        return
    columns = {"Skill": len(family) > 1, "Who": any(event.who for _, event in events)}
    table(
        ["When", "Skill", "Version", "Event", "Who", "Detail"],
        ([moment(e.at), skill, str(e.version), e.kind, e.who, e.detail] for skill, e in events),
        wrap=["Skill", "Detail"],
        hide=[name for name, is_told in columns.items() if not is_told],
    )


def diff(
    name: SkillArgument,
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="Another skill to compare it with.")
    ] = None,
    old: Annotated[
        int | None,
        typer.Option(
            "--from", metavar="VERSION", min=1, max=MAX_INTEGER, help="The older version."
        ),
    ] = None,
    new: Annotated[
        int | None,
        typer.Option("--to", metavar="VERSION", min=1, max=MAX_INTEGER, help="The newer version."),
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Compare two versions of a skill, or two skills.

    With no option, it shows the latest change.
    """
    from evoskill.curation import changes

    with open_store(library, reading=True) as store:
        if other or old:
            before = store.skills.get(name, old)
            later = other or name
            after = store.skills.get(later, new) if new or other else changes.newest(store, later)
        else:
            before, after = changes.last_change(store, name, new)
    lines = changes.difference(before, after, before.name)
    if as_json:
        sides = [{"name": stored.name, "version": stored.version} for stored in (before, after)]
        print_json({"from": sides[0], "to": sides[1], "diff": lines})
    elif lines:
        print_diff(lines)
    else:
        say("They are the same.")


def duplicates(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List the near-copies that can be merged."""
    from evoskill.curation.duplicates import duplicates as find

    with open_store(library) as store:
        pairs = find(store, settings_for(library))
    found = [(pair.merge.into.name, pair.other.name, pair.merge.similarity) for pair in pairs]
    if as_json:
        print_json(
            [
                {"keep": keep, "other": other, "scene": round(similarity.scene, 3),
                 "steps": round(similarity.steps, 3)}
                for keep, other, similarity in found
            ]
        )  # fmt: skip
    elif found:
        rows = (
            (
                styled(keep, "cyan"),
                styled(other, "cyan"),
                f"{similarity.scene:.0%}",
                f"{similarity.steps:.0%}",
            )
            for keep, other, similarity in found
        )
        table(["Keep", "Near-copy", "Scene", "Steps"], rows, wrap=["Keep", "Near-copy"])
        say()
        suggest("Preview", f"skills merge {found[0][0]} {found[0][1]}", library)
    else:
        say("No skill is a near-copy of another.")
