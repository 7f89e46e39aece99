"""Which skills an export holds, and the files that they become."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from evoskill.curation.export import agent_skill, script
from evoskill.errors import InputError
from evoskill.model.skill import IN_SERVICE, StoredSkill
from evoskill.store.exchange.format import dump_skill
from evoskill.store.exchange.hosts import HostPlaceholders
from evoskill.store.exchange.scrub import Scrubbed, scrub
from evoskill.store.skills.rows import name_for
from evoskill.store.store import Store

Format = Literal["yaml", "agent-skills", "playwright"]
_LONGEST = 72  # characters, which in UTF-8 must still fit the name of a file


@dataclass(frozen=True)
class Exported:
    name: str
    files: dict[str, str]
    """By relative path, their text. The first is the main one."""
    removed: list[str]
    kept: list[str]
    refusal: str = ""


def export(store: Store, names: Sequence[str], format_: Format) -> list[Exported]:
    """With no names, all skills in service; those that the format cannot hold are then noted."""
    skills = list({s.id: s for s in map(store.skills.get_whole, names)}.values())
    skills = skills or sorted(store.skills.select(states=IN_SERVICE), key=lambda s: s.name)
    if not skills:
        raise InputError("no skill is in service, so there is nothing to export")
    if format_ == "yaml":
        called = {step.calls for s in skills for step in s.skill.steps} - {s.name for s in skills}
        skills += [s for s in store.skills.select(kind="atomic") if s.name in called]
    stand_ins, results, taken = HostPlaceholders(), [], set[str]()
    for stored in skills:
        clean = scrub(stored.skill, stand_ins)
        name = _name(stored, clean, format_, taken)
        try:
            files = _files(stored, name, clean, format_)
        except script.Unscriptable as why:
            if names:
                raise InputError(f"{stored.name} cannot be a script: {why}") from None
            results.append(Exported(stored.name, {}, [], [], str(why)))
        else:
            results.append(Exported(stored.name, files, clean.removed, clean.kept))
    return results


def _name(stored: StoredSkill, clean: Scrubbed, format_: Format, taken: set[str]) -> str:
    """A name is made of the task's words, so it may hold what was removed from them."""
    name = stored.name if name_for(clean.skill) == name_for(stored.skill) else name_for(clean.skill)
    stem = agent_skill.folder_name(name) if format_ == "agent-skills" else name[:_LONGEST]
    options = (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3)))
    name = next(option for option in options if option.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _files(stored: StoredSkill, name: str, clean: Scrubbed, format_: Format) -> dict[str, str]:
    if format_ != "yaml" and stored.state not in IN_SERVICE:
        raise InputError(
            f"{stored.name} is {stored.state}. Only a skill in service is exported in a form that "
            "runs with no validation."
        )
    if format_ == "playwright":
        return {f"{name.replace('-', '_')}_skill.py": script.write(name, clean.skill)}
    if format_ == "agent-skills":
        return {f"{name}/{path}": text for path, text in agent_skill.write(name, clean).items()}
    notes = [f"Removed: {what}" for what in clean.removed]
    return {f"{name}.yaml": dump_skill(name, clean.skill, notes)}


def save(files: dict[Path, str], *, overwrite: bool) -> None:
    """Nothing is written if one of the files is there already with other content."""
    for path, text in files.items():
        if path.is_dir():
            raise InputError(f"{path} is a folder")
        if not overwrite and path.exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path} exists and differs: --force overwrites it")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
