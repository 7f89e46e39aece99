"""The matcher, which picks a skill for a task in free words, and the checks on its answer."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import BaseModel

from evoskill.errors import InputError
from evoskill.model import inputs, template
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.redaction import MARKER
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import mentions, quote, quoted, squeeze, whole
from evoskill.model.trajectory import Usage
from evoskill.providers.language_model import LanguageModel
from evoskill.providers.prompts import render
from evoskill.retrieval.catalog import SkillInfo

_MAX_STEPS_TEXT = 1500


class Offer(NamedTuple):
    """A skill on the matcher's shortlist."""

    id: str
    info: SkillInfo
    skill: Skill
    options: Mapping[str, tuple[str, ...]]
    """By parameter, those that its control has listed."""


@dataclass(frozen=True)
class Choice:
    """A matcher's answer. With no `name`, `objection` may say why."""

    name: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    objection: str = ""
    usage: Usage = field(default_factory=Usage)


# The model's answer. These have no docstrings, since Pydantic would send them to the model.
class _Value(BaseModel):
    name: str
    value: str


class _Answer(BaseModel):
    skill: str
    asked_but_not_done: list[str]
    done_but_not_asked: list[str]
    values: list[_Value]


def ask_model(model: LanguageModel, task: Task, offers: Sequence[Offer]) -> Choice:
    """Raises ModelError."""
    skills = [
        {
            "name": offer.info.name,
            "description": offer.info.description,
            "steps": offer.skill.describe()[:_MAX_STEPS_TEXT],
            "inputs": offer.info.input_schema["properties"],
        }
        for offer in offers
    ]
    shown = {"request": {"text": task.text, "values": task.params}, "skills": skills}
    reply = model.ask(
        _Answer,
        system=render("evoskill.retrieval", "matcher.md"),
        text=json.dumps(shown, ensure_ascii=False, default=str),
    )
    answer, given = reply.value, dict[str, list[str]]()
    for which, found in (
        ("the task also asks for", answer.asked_but_not_done),
        ("the task does not ask for", answer.done_but_not_asked),
    ):
        if found and answer.skill:
            objection = f"{quote(answer.skill)} differs: {which} {quote(found[0], 200)}"
            return Choice(objection=objection, usage=reply.usage)
    for entry in answer.values:
        given.setdefault(entry.name, []).append(entry.value)
    values = {name: items if len(items) > 1 else items[0] for name, items in given.items()}
    return Choice(answer.skill, values, usage=reply.usage)


def ask_function(
    answer: Callable[[Task, list[SkillInfo]], object], task: Task, offers: Sequence[Offer]
) -> Choice:
    """Raises InputError for an answer of the wrong form."""
    match answer(task, [offer.info for offer in offers]):
        case None:
            return Choice()
        case (str(name), Mapping() as values):
            return Choice(name, values)
    raise InputError("a matcher returns None, or a skill's name and a mapping of its values")


def verified(choice: Choice, task: Task, offer: Offer) -> dict[str, Any]:
    """The choice's values as a task's parameters. Raises InputError, which says why not."""
    skill, text = offer.skill, squeeze(task.text)
    params = inputs.checked(choice.name, offer.info.input_schema, choice.values)
    flat = Task(text, params=params).values
    pinned = {p.name for p in skill.parameters if p.pinned}
    for key, value in flat.items():
        name = key if key in params else key.rpartition(".")[0]
        is_given = value in task.values.values() or _stands_in(text, value)
        is_listed = value in offer.options.get(name, ()) and name not in pinned
        if MARKER.search(value) or not (is_given or is_listed):
            raise InputError(f"its value for {name!r}, {quote(value)}, is not in the task")
        if not is_given and (other := _named_option(offer, name, text, [*flat.values()])):
            raise InputError(f"its value for {name!r} is {quote(value)}, not {quote(other)}")
    if left := _unused(task, skill, [*flat.values()]):
        raise InputError(f"{choice.name} has no use for {quote(left)}")
    wording = template.generalise(text, inputs.worded(skill, params), respelled=False)
    if said := unevaluated_condition(skill.but(task=wording, wordings=[])):
        raise InputError(f"{choice.name} does not evaluate {quote(said)}")
    return params


def _stands_in(text: str, value: str) -> bool:
    """Whole: the 5 of "-5" does not, nor the ann of "ann@example.com"."""
    if not value.strip():
        return False
    if value[0].isdigit():
        return re.search(rf"(?<!−)(?<!(?<!\w)-)(?<!(?<!\w)\.){whole(value)}", text) is not None
    return re.search(rf"(?<!\w[-@._]){whole(value)}(?![-@._]\w)", text) is not None


def _named_option(offer: Offer, name: str, text: str, values: Sequence[str]) -> str | None:
    """An option that the task names in full, and that none of the values accounts for."""
    own = template.show(template.forget(offer.skill.task))
    for option in offer.options.get(name, ()):
        if mentions(text, option) and not any(mentions(said, option) for said in (own, *values)):
            return option
    return None


def _unused(task: Task, skill: Skill, values: Sequence[str]) -> str | None:
    """A parameter, quotation or number of the task that neither a value nor the skill has."""
    own, rest = template.show(template.forget(skill.task)), MARKER.sub(" ", squeeze(task.text))
    used = {value.casefold() for value in values}
    for given in (*task.values.values(), *quoted(rest)):
        if given.strip() and given.casefold() not in used and not mentions(own, given):
            return given
    for value in sorted(values, key=len, reverse=True):
        rest = re.sub(whole(value), " ", rest) if value.strip() else rest
    numbers = set(re.findall(r"\d+", own))
    return next((n for n in re.findall(r"\d+", rest) if n not in numbers), None)
