"""What a caller has asked for: a task in words, or a skill by name."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from hashlib import sha256
from typing import Any, NamedTuple

from evoskill.calling.start import start_address, taught_run
from evoskill.errors import InputError, NotFoundError
from evoskill.model import inputs, template
from evoskill.model.secret import Secrets, texts_of
from evoskill.model.skill import StoredSkill
from evoskill.model.task import Task
from evoskill.model.urls import origin_of
from evoskill.retrieval import catalog
from evoskill.retrieval.closest import out_of_service
from evoskill.retrieval.skill_set import NamedSkill
from evoskill.runtime.recording.secrets import redactor_for, stored_task
from evoskill.store.skills.repository import USABLE
from evoskill.store.store import Store

_MAX_NAMED = 10  # skills in a message


class Work(NamedTuple):
    task: Task
    named: NamedSkill | None = None


@dataclass(frozen=True)
class Order:
    """`work` is called only if the order is to be carried out: a repeat needs no skill."""

    digest: Callable[[], str]
    """Equal for two orders that ask for the same. No secret goes into it."""
    work: Callable[[], Work]


def _digest(asked: object) -> str:
    return sha256(json.dumps(asked, sort_keys=True, default=str).encode()).hexdigest()


def of_task(given: Task | str) -> Order:
    task = given if isinstance(given, Task) else Task(given)

    def digest() -> str:
        safe = stored_task(task, redactor_for(task)).to_task()
        return _digest([safe.text, safe.url, safe.values, safe.steps])

    return Order(digest, lambda: Work(task))


def of_call(
    store: Callable[[], Store], name: str, values: object, url: str | None,
    secrets: Secrets | None, page_url: Callable[[], str],
) -> Order:  # fmt: skip
    """`page_url` gives the address of the caller's page, and nothing if there is none."""
    if not isinstance(name, str) or not name.strip():
        raise InputError("a call needs the name of a skill, as `library.skills()` lists them")
    values = {} if values is None else values
    if not isinstance(values, Mapping):
        raise InputError(f"the values for {name} are a mapping, not {type(values).__name__}")
    as_given = Task(name, url, values, secrets or {})

    def work() -> Work:
        opened = store()
        stored = find(opened, name)
        params = inputs.checked(name, catalog.describe(opened, stored).input_schema, values)
        task, bound = _task(stored, params, as_given.secrets)
        start = url or start_address(stored.skill, taught_run(opened, stored.skill), bound)
        origin = origin_of(start or page_url())
        if not start and not opened.settings.same_system(stored.skill.origin, origin):
            raise InputError(f"where {name} starts depends on the record: give a `url`")
        if not opened.settings.same_system(stored.skill.origin, origin):
            raise InputError(
                f"{name} works on {stored.skill.origin}, not on {origin}. If that is the same "
                "system, list both origins in the setting `aliases`."
            )
        family = [
            s.id for s in opened.skills.family(stored.id) if s.skill.needs <= stored.skill.needs
        ]
        named = NamedSkill(family, bound, _why_not(stored))
        return Work(Task(task.text, start or None, params, task.secrets, None, task.steps), named)

    return Order(lambda: _digest(["call", of_task(as_given).digest()]), work)


def _why_not(stored: StoredSkill) -> str:
    """What is said if it does not serve the call."""
    if stored.state not in USABLE:
        return out_of_service(stored.name, stored.state)
    does = "does only a first part of this task" if stored.skill.remainder else "was not available"
    return f"The skill {stored.name} {does}."


def find(store: Store, name: str) -> StoredSkill:
    """The composite of that name, or the one that it was merged into."""
    try:
        stored = store.skills.get(name)
    except NotFoundError:
        stored = None
    if stored is None or name not in (stored.name, stored.id):  # the start of an id is too little
        names = [s.name for s in catalog.in_service(store)]
        close = ", ".join(get_close_matches(name, names, _MAX_NAMED, 0))
        raise NotFoundError(f"there is no skill {name!r}; this library has {close or 'none'}")
    stored = store.skills.get_whole(store.skills.successor(stored.id).id)
    if stored.skill.kind != "composite":
        raise InputError(f"{name} is an atomic skill, which only acts inside an agent's run")
    return stored


def _task(
    stored: StoredSkill, params: dict[str, Any], secrets: Secrets
) -> tuple[Task, dict[str, str]]:
    """The task in the skill's own words, and the skill's values."""
    skill = stored.skill
    in_text = {name for text in (skill.task, *skill.directions) for name in template.names(text)}
    worded = [p.name for p in skill.parameters if p.secret and p.name in in_text]
    for secret in (*inputs.needed_secrets(skill), *worded):
        if secret not in secrets:
            raise InputError(f"the skill {stored.name} needs {secret!r} among the `secrets`")
    values = texts_of(secrets) | inputs.worded(skill, params)
    inputs.require_named(skill.task, values)
    text, *steps = (template.render(said, values) for said in (skill.task, *skill.directions))
    task = Task(text, None, params, secrets, None, steps)
    return task, task.values | values
