"""From a step to the task that the wrapped agent is given."""

import re
from collections import ChainMap
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote as url_quote
from urllib.parse import urljoin

from evoskill.errors import InputError
from evoskill.language.locales import Convention, convention_of
from evoskill.model import template
from evoskill.model.inputs import needed_secrets, start_of, worded
from evoskill.model.inputs import require_named as require_named
from evoskill.model.secret import Secrets, texts_of
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.template import Slot
from evoskill.store.store import Store
from evoskill.workflows.definition import Definition, Step
from evoskill.workflows.scope import Scope, as_text, evaluate, filled, render, slots_in


@dataclass(frozen=True)
class TaskMaker:
    definition: Definition
    store: Store
    secrets: Secrets

    @property
    def convention(self) -> Convention:
        return convention_of(self.definition.locale or self.store.settings.locale)

    def skill(self, step: Step) -> Skill:
        """Its version of this moment, which must take what the step gives."""
        stored = self.store.skills.get_whole(step.skill or "")
        skill, name = stored.skill, stored.name
        if skill.kind != "composite":
            raise InputError(f"{name} is an atomic skill, which only acts inside an agent's run")
        taken = {p.name for p in skill.parameters if not p.secret}
        if unknown := sorted(step.given.keys() - taken):
            has = ", ".join(sorted(taken)) or "none"
            raise InputError(f"the skill {name} has no parameter {unknown[0]!r}; it has {has}")
        for secret in needed_secrets(skill):
            if secret not in self._secrets(step):
                raise InputError(f"the skill {name} needs {secret!r} among the `secrets`")
        for p in skill.parameters:
            if not (p.secret or p.pinned or p.name in step.given):
                raise InputError(f"the skill {name} needs {p.name!r} in `with`")
        return skill

    def request(self, step: Step, scope: Scope) -> dict[str, Any]:
        """What the step asks for, apart from how any version of a skill words it."""
        given = {name: _flat(value, name) for name, value in evaluate(step.given, scope).items()}
        inner = ChainMap(given, dict(scope))
        said = (step.task or "", *step.directions)
        slots = slots_in(said)
        ends = [name.rpartition(".")[2] for name in {*given, *(slot.name for slot in slots)}]
        params = dict(given)
        for slot in slots:
            end = slot.name.rpartition(".")[2]
            name = end if ends.count(end) == 1 and not end.isdigit() else slot.name
            params[re.sub(r"\W+", "_", name) if name not in given else name] = filled(slot, inner)
        for text in said:
            require_named(text, {slot.name: filled(slot, inner) for slot in slots})
        return {
            "skill": step.skill,
            "said": [render(text, inner) for text in said],
            "url": self._address(step.url, inner),
            "params": params,
        }

    def task(self, step: Step, scope: Scope) -> Task:
        request, secrets = self.request(step, scope), self._secrets(step)
        params, said, url = request["params"], request["said"], request["url"]
        inner = ChainMap({name: params[name] for name in step.given}, dict(scope))
        if step.skill:
            skill = self.skill(step)
            params = {p.name: p.example for p in skill.parameters if p.pinned} | params
            values = texts_of(secrets) | worded(skill, params)
            require_named(skill.task, values)
            said = [template.render(text, values) for text in (skill.task, *skill.directions)]
            url = urljoin(start_of(skill), url) if "://" not in url else url
        expect = step.expect and _rendered(step.expect.model_dump(exclude_defaults=True), inner)
        return Task(said[0], url, params, secrets, expect, said[1:])

    def check_start(self, step: Step) -> None:
        """Each step opens an address of its own, so none depends on a page that a stop loses."""
        if not (step.url or self.definition.url or (step.skill and start_of(self.skill(step)))):
            raise InputError("it needs a `url`, of its own or of the workflow's")

    def _secrets(self, step: Step) -> Secrets:
        names = self.definition.secrets if step.secrets is None else step.secrets
        return {name: self.secrets[name] for name in names}

    def _address(self, url: str | None, scope: Scope) -> str:
        """Only an input may be a whole address. What a page or a row gave cannot leave the site."""
        inputs = {*self.definition.inputs, *self.definition.defaults}

        def address(text: str) -> str:
            first = template.parse(text)[:1]

            def fill(slot: Slot, scope: Scope) -> str:
                value = filled(slot, scope)
                if (slot in first and slot.name in inputs) or slot.spelling == "url":
                    return value
                if not value.strip("."):
                    raise InputError(f"{{{slot.name}}} is empty or dots, and names no page")
                return url_quote(value, safe="")

            return render(text, scope, fill)

        return urljoin(address(self.definition.url or ""), address(url or ""))


def _flat(value: object, name: str) -> str | list[str]:
    if isinstance(value, list):
        return [as_text(item, f"an item of {name!r}") for item in value]
    return as_text(value, repr(name))


def _rendered(expected: Any, scope: Scope, *, in_field: bool = False) -> Any:
    if isinstance(expected, dict):
        return {
            key: _rendered(item, scope, in_field=in_field or key == "fields")
            for key, item in expected.items()
        }
    if isinstance(expected, list):
        return [_rendered(item, scope) for item in expected]
    if not isinstance(expected, str):
        return expected
    if not (text := render(expected, scope)).strip() and not in_field:
        raise InputError(f"the expected {expected!r} is empty, and would prove nothing")
    return text
