"""Skills from files: all of them become candidates, or none does."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from evoskill.curation.vetting import same_content, vet
from evoskill.errors import InputError
from evoskill.model.precedence import IMPORT
from evoskill.model.skill import Skill
from evoskill.model.text import shorten
from evoskill.runtime.lifecycle.decisions import deciding
from evoskill.store.exchange.format import read_skill
from evoskill.store.exchange.hosts import localise
from evoskill.store.skills.transitions import UNVALIDATED, NewVersion
from evoskill.store.store import Store

MAX_FILES = 2000
_SHOWN = 5


class Incoming(NamedTuple):
    file: Path
    name: str
    skill: Skill


class Imported(NamedTuple):
    file: Path
    name: str
    outcome: Literal["new", "new version", "unchanged"]
    skill: Skill


def read_files(paths: Sequence[Path], origins: Mapping[str, str]) -> list[Incoming]:
    """A folder stands for the YAML files below it. Raises InputError for the first few faults."""
    found: list[Incoming] = []
    faults: list[str] = []
    for file in _files(paths):
        try:
            found.append(_read(file, origins, found))
        except InputError as error:
            faults.append(str(error).rstrip("."))
    if faults:
        more = [f"{len(faults) - _SHOWN} more files have faults"] * (len(faults) > _SHOWN)
        raise InputError(".\n".join([*faults[:_SHOWN], *more, "Nothing was imported."]))
    return found


def _files(paths: Sequence[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        inside = [path]
        if path.is_dir():
            below = (p for p in path.rglob("*") if p.suffix.lower() in (".yaml", ".yml"))
            inside = sorted(p for p in below if p.is_file() and not _hidden(p.relative_to(path)))
        if not inside:
            raise InputError(f"{path} holds no .yaml file")
        files |= {file.resolve(): file for file in inside}
    if len(files) > MAX_FILES:
        raise InputError(f"one import takes {MAX_FILES:,} files at most, not {len(files):,}")
    return list(files.values())


def _hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _read(file: Path, origins: Mapping[str, str], earlier: list[Incoming]) -> Incoming:
    name, skill = read_skill(file)
    try:
        skill = vet(localise(skill, origins)).but(source_run="", proposer=IMPORT)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if twin := next((other for other in earlier if other.name == name), None):
        raise InputError(f"{file} and {twin.file} both hold a skill named {name}")
    return Incoming(file, name, skill)


def add(store: Store, incoming: Sequence[Incoming], *, dry_run: bool = False) -> list[Imported]:
    """A skill that the library has already becomes its next version, and waits beside it."""
    known = {stored.name for stored in store.skills.select(partial=True)}
    homes = {one.name: store.skills.find_existing(one.skill) for one in incoming}
    names: dict[str, str] = {}
    for one in incoming:  # settled first, since a step may call another skill by its name
        home, free = homes[one.name], one.name
        for number in range(2, len(known) + 3):
            free = f"{one.name[:72]}-{number}" if free in known else free
        names[one.name] = home.name if home else free
        known.add(names[one.name])
    results, entries, firsts = [], [], dict[str, Incoming]()
    for one in incoming:
        skill, home, name = _relinked(one, names, known), homes[one.name], names[one.name]
        skill = vet(skill, home.skill) if home else skill  # a known write keeps its risk
        first = firsts.setdefault(skill.key, one)
        if first is not one and first.skill.fingerprint == skill.fingerprint:
            raise InputError(f"{one.file} and {first.file} hold one skill. Nothing was imported.")
        standing = [home, *store.skills.waiting(home.id)] if home else []
        if any(same_content(s.skill, skill) and s.state != "rejected" for s in standing):
            results.append(Imported(one.file, name, "unchanged", skill))
            continue
        # The same job on another UI serves beside the first, as it did where it came from.
        adapts = names[first.name] if first is not one else ""
        entry = NewVersion(
            skill, None, "candidate", UNVALIDATED, name=name, adapts=adapts, event="imported",
            detail=f"from {one.file.name}",
        )  # fmt: skip
        entries.append((len(results), entry))
        results.append(Imported(one.file, name, "new version" if home else "new", skill))
    if entries and not dry_run:
        with deciding(store) as decision:
            added = store.skills.add_all([entry for _, entry in entries])
            listed = shorten(", ".join(stored.name for stored in added), 200)
            decision.name(added[0].id, f"Imported {listed}.")
        for (index, _), stored in zip(entries, added, strict=True):
            results[index] = results[index]._replace(name=stored.name)
    return results


def _relinked(one: Incoming, names: Mapping[str, str], known: set[str]) -> Skill:
    steps = [step.but(calls=names.get(step.calls, step.calls)) for step in one.skill.steps]
    for step in steps:
        if step.calls and step.calls not in known and step.target is None:
            raise InputError(
                f"{one.file} calls {step.calls!r}, which is neither among the files nor in the "
                "library. Nothing was imported."
            )
    return one.skill.but(steps=steps)
