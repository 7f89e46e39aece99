"""A library's skills as a caller or a model sees them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from evoskill.errors import NotFoundError
from evoskill.model import template
from evoskill.model.controls import Control, controls_of
from evoskill.model.inputs import input_schema, start_of
from evoskill.model.skill import COMPARED, IN_SERVICE, Skill, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.model.urls import origin_of
from evoskill.store.store import Store


@dataclass(frozen=True)
class SkillInfo:
    """A composite skill, which can be called by its name."""

    name: str
    description: str
    risk: str
    """"read-only", "reversible", "costly" or "irreversible"."""
    state: str
    origin: str
    input_schema: dict[str, Any]
    """A JSON Schema for its values."""
    outputs: list[str]
    """The names under which a result has what it read."""


def in_service(store: Store, origin: str | None = None) -> list[StoredSkill]:
    """By name. Of a skill that has a version for each UI, only the first is listed."""
    origins = None if origin is None else store.settings.origins_like(origin_of(origin))
    found = store.skills.select(states=IN_SERVICE, origins=origins, kind="composite")
    by_task: dict[str, StoredSkill] = {}
    for stored in sorted(found, key=lambda stored: stored.name):
        by_task.setdefault(stored.skill.key, stored)
    return list(by_task.values())


def describe(
    store: Store, stored: StoredSkill, seen: Mapping[str, Control] | None = None
) -> SkillInfo:
    """`seen` is the result of `controls`, if it is at hand."""
    skill, seen = stored.skill, controls(store, stored) if seen is None else seen
    return SkillInfo(
        stored.name, _description(skill), skill.risk.value, stored.state, skill.origin,
        input_schema(skill, seen), _outputs(skill),
    )  # fmt: skip


def controls(store: Store, stored: StoredSkill) -> dict[str, Control]:
    """As the run that taught the skill showed them, and the latest one that it served."""
    runs: list[Run] = []
    for run_id in filter(None, (stored.skill.source_run, store.skills.last_success(stored.id))):
        with suppress(NotFoundError):  # an imported skill comes without its run
            runs.append(store.runs.get(run_id))
    return controls_of(stored.skill, runs)


def _outputs(skill: Skill) -> list[str]:
    names = [step.output for step in skill.steps if step.output]
    return [*dict.fromkeys(names + ["downloads"] * any(step.downloads for step in skill.steps))]


def _description(skill: Skill) -> str:
    sentences = [skill.with_limit(template.show(skill.task).rstrip("."))]
    columns = {step.output: step.column_names for step in skill.steps}
    if said := [
        f"{name} (rows of {', '.join(columns[name])})" if columns.get(name) else name
        for name in _outputs(skill)
        if name != COMPARED
    ]:
        sentences.append(f"Returns {', '.join(said)}")
    sentences.append(f"It is {skill.risk.value}, and works on {start_of(skill) or skill.origin}")
    return " ".join(s if s.endswith(("?", "。", "？")) else f"{s}." for s in sentences)
