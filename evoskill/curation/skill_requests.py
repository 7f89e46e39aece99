"""A skill's requests, for a person: what it writes, and what it lets through unchecked."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evoskill.curation.field_names import short_names
from evoskill.curation.run_requests import name_of
from evoskill.errors import EvoskillError
from evoskill.model import template
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.write import WriteSpec

if TYPE_CHECKING:
    from evoskill.store.store import Store

_ENCODED = {
    "decimal point": "the number {}, read with a decimal point",
    "decimal comma": "the number {}, read with a decimal comma",
    "cents": "{} in cents",
    "day": "the day {}",
    "midnight": "the start of the day {}",
    "markup": "{} as HTML",
    "file": "the name of the file {}",
    "item": "{} among others",
    "option": "the option for {}",
    "off": "off, or left out",
}


@dataclass(frozen=True)
class Declared:
    """A write of a skill, in words. Nothing is shortened: a person approves what they can see."""

    number: int
    step: SkillStep
    spec: WriteSpec

    @property
    def control(self) -> str:
        return self.step.describe()

    @property
    def reply(self) -> str:
        reply = self.spec.reply
        if reply is None:
            return ""
        onward = f" to {template.show(reply.location)}" if reply.location else ""
        return f"(expects {reply.status}{onward})"

    @property
    def fields(self) -> list[str]:
        """Those that carry the task's values come first."""
        spec, names = self.spec, short_names(self.spec.fields)
        ordered = sorted(spec.fields, key=lambda name: not template.names(spec.fields[name]))
        return [
            f"{template.show(names[name])} = {_value(spec.fields[name], spec.encodings.get(name))}"
            for name in ordered
        ]

    @property
    def keys(self) -> list[str]:
        return [
            f"{template.slot(slot)} is taken from its reply ({field or 'the whole body'})"
            for slot, field in self.spec.binds.items()
        ]

    @property
    def cautions(self) -> list[str]:
        """What the skill cannot check in this request."""
        said = [
            f'"{template.show(entry)}": not found in the request; checked on the screen only'
            for entry in self.spec.untraced
        ]
        partial = "The request is too large or too deep to be read whole; a part is not checked"
        return said + [partial] * self.spec.partial


def _value(text: str, encoding: str | None) -> str:
    is_slot = len(template.parse(text)) == 1 and template.names(text)
    shown = template.show(text) if is_slot else f'"{template.show(text)}"'
    return _ENCODED.get(encoding or "", "{}").format(shown)


def declared(skill: Skill) -> list[Declared]:
    """In order, except that those of a log-in or a search come last."""
    found = [
        Declared(number, step, spec)
        for number, step in enumerate(skill.steps, 1)
        for spec in step.writes
    ]
    return sorted(found, key=lambda write: write.step.login or write.step.searches)


def request_names(store: "Store", skill: Skill) -> dict[str, str]:
    """By kind of request, its name. A skill holds only a hash, and its source run has the rest."""
    with suppress(EvoskillError):
        steps = store.runs.get(skill.source_run).steps if skill.source_run else []
        return {write.identity: name_of(write) for step in steps for write in step.writes}
    return {}


def named(kinds: Iterable[str], names: Mapping[str, str] | None = None) -> Counter[str]:
    """How many of these kinds of request go by each name, or else by each method and path."""
    return Counter((names or {}).get(k) or template.show(k.rpartition(" ")[0]) for k in kinds)
