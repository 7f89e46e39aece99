"""The keys under which a skill is filed, so that a run finds it without reading the others."""

from functools import lru_cache

from pydantic import TypeAdapter

from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.urls import path_of
from evoskill.model.write import WriteSpec
from evoskill.retrieval.matching.paraphrase import wordings
from evoskill.retrieval.matching.values import MaskedText, opening, opening_of

ATOMIC, COMPOSITE, LOGIN, IRREVERSIBLE = "atomic", "composite", "login", "irreversible"


def of_skill(skill: Skill) -> dict[str, str]:
    """Each key, with its detail."""
    keys = [skill.kind] + [LOGIN] * any(step.login for step in skill.steps)
    for wording in wordings(skill):
        keys.append(f"{skill.kind} says {template.gist(wording)}")
        keys.append(f"{skill.kind} starts {opening(wording)}")
    if skill.trigger:
        segments = (skill.trigger.scene.path or "").rstrip("/").split("/")
        fixed = next((i for i, s in enumerate(segments) if "{" in s or "}" in s), len(segments))
        keys.append("at " + "/".join(segments[:fixed]))
    found = dict.fromkeys(keys, "")
    if skill.kind == ATOMIC:
        found[ATOMIC] = skill.key[:12]  # distinct, so that they can be counted
    if grave := [w for step in skill.steps if step.risk is Risk.IRREVERSIBLE for w in step.writes]:
        found[IRREVERSIBLE] = _writes().dump_json(grave, exclude_defaults=True).decode()
    return found


def wording_keys(kind: str, task: Task, marked: MaskedText) -> set[str]:
    """For skills with the task's very wording, where its values are known."""
    general = template.generalise(task.text, task.values | dict(task.secrets))
    return {f"{kind} says {template.gist(wording)}" for wording in (general, marked.template)}


def prefix_keys(kind: str, task: Task) -> set[str]:
    """For skills whose wording, up to its first value, is how the task starts."""
    letters = opening_of(task)
    return {f"{kind} starts {letters[:length]}" for length in range(len(letters) + 1)}


def path_keys(url: str) -> set[str]:
    """For atomic skills that may apply at this address."""
    segments = path_of(url).rstrip("/").split("/")[:64]
    return {"at " + "/".join(segments[:length]) for length in range(len(segments) + 1)}


@lru_cache(maxsize=1)
def _writes() -> TypeAdapter[list[WriteSpec]]:
    return TypeAdapter(list[WriteSpec])


@lru_cache(maxsize=32)
def irreversible_writes(details: tuple[str, ...]) -> list[WriteSpec]:
    return [write for detail in details for write in _writes().validate_json(detail)]
