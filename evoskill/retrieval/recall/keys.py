"""The keys under which a skill is indexed, so that a run finds it without reading the others."""

from functools import lru_cache

from pydantic import TypeAdapter

from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.urls import path_of
from evoskill.model.write import WriteSpec
from evoskill.retrieval.matching.paraphrase import wordings
from evoskill.retrieval.matching.values import MaskedText, task_prefix, wording_prefix

ATOMIC, COMPOSITE, LOGIN, IRREVERSIBLE = "atomic", "composite", "login", "irreversible"
_MAX_PATH_SEGMENTS = 64


def of_skill(skill: Skill) -> dict[str, str]:
    """The skill's keys, each with the detail that is stored beside it. Most have none."""
    keys: list[str] = [skill.kind]
    if any(step.login for step in skill.steps):
        keys.append(LOGIN)
    for wording in wordings(skill):
        keys.append(f"{skill.kind} says {template.gist(wording)}")
        keys.append(f"{skill.kind} starts {wording_prefix(wording)}")
    if skill.trigger:
        segments = (skill.trigger.scene.path or "").rstrip("/").split("/")
        fixed = next((i for i, s in enumerate(segments) if "{" in s or "}" in s), len(segments))
        keys.append("at " + "/".join(segments[:fixed]))
    found = dict.fromkeys(keys, "")
    if skill.kind == ATOMIC:
        found[ATOMIC] = skill.key[:12]  # distinct, so that they can be counted
    irreversible = [
        w for step in skill.steps if step.risk is Risk.IRREVERSIBLE for w in step.writes
    ]
    if irreversible:
        found[IRREVERSIBLE] = (
            _writes_adapter().dump_json(irreversible, exclude_defaults=True).decode()
        )
    return found


def wording_keys(kind: str, task: Task, masked: MaskedText) -> set[str]:
    """The keys of skills with the task's exact wording, where its values are known."""
    generalised = template.generalise(task.text, task.values | task._secret_texts)
    return {f"{kind} says {template.gist(wording)}" for wording in (generalised, masked.template)}


def prefix_keys(kind: str, task: Task) -> set[str]:
    """The keys of skills whose wording, up to its first value, is how the task starts."""
    letters = task_prefix(task)
    return {f"{kind} starts {letters[:length]}" for length in range(len(letters) + 1)}


def path_keys(url: str) -> set[str]:
    """The keys of atomic skills that may apply at this address."""
    segments = path_of(url).rstrip("/").split("/")[:_MAX_PATH_SEGMENTS]
    return {"at " + "/".join(segments[:length]) for length in range(len(segments) + 1)}


@lru_cache(maxsize=1)
def _writes_adapter() -> TypeAdapter[list[WriteSpec]]:
    return TypeAdapter(list[WriteSpec])


@lru_cache(maxsize=32)
def irreversible_writes(details: tuple[str, ...]) -> list[WriteSpec]:
    """The writes in the details that are stored under the key `IRREVERSIBLE`."""
    return [write for detail in details for write in _writes_adapter().validate_json(detail)]
