"""A skill's typed inputs: their JSON Schema, checking values against it, and the task they make."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from difflib import get_close_matches
from math import isfinite
from typing import Any

from evoskill.errors import InputError
from evoskill.model import lists, template
from evoskill.model.controls import Control
from evoskill.model.skill import Parameter, Skill
from evoskill.model.spelling import as_number, days_meant, numbers_meant
from evoskill.model.text import is_quoted, plain, quote

Schema = dict[str, Any]
_MAX_NAMED = 12  # options in a message, or among the examples
_TRUTH = {"true": True, "false": False}


def input_schema(skill: Skill, controls: Mapping[str, Control]) -> Schema:
    """`controls` has, by parameter, what runs have shown of the control that takes it."""
    given = [p for p in skill.parameters if not p.secret]
    return {
        "type": "object",
        "properties": {p.name: _property(p, controls.get(p.name, Control())) for p in given},
        "required": [p.name for p in given if not p.pinned],
        "additionalProperties": False,
    }


def _property(parameter: Parameter, control: Control) -> Schema:
    if parameter.pinned:
        return {"type": "string", "enum": [parameter.example], "default": parameter.example}
    examples = [*lists.split(parameter.example, parameter).values()] if parameter.separator else []
    one = _value(control, examples[0] if examples else parameter.example)
    found = {"type": "array", "items": one} if parameter.separator else one
    return found | ({"description": control.description} if control.description else {})


def _value(control: Control, example: str) -> Schema:
    if control.is_fixed:
        return {"type": "string", "enum": [*control.options]}
    if control.options:
        return {"type": "string", "examples": [*control.options[:_MAX_NAMED]]}
    if control.kind in ("number", "boolean"):
        return {"type": control.kind}
    if control.kind == "date" or days_meant(example):
        return {"type": "string", "format": "date"}
    return {"type": "string"} | ({"examples": [example]} if control.kind != "file" else {})


def checked(name: str, schema: Schema, values: object) -> dict[str, Any]:
    """The values as a task's parameters. Raises InputError. `name` is the skill's."""
    if not isinstance(values, Mapping):
        raise InputError(f"the values for {name} are a mapping, not {type(values).__name__}")
    properties = schema["properties"]
    for key in (key for key in values if key not in properties):
        has = ", ".join(properties) or "none"
        raise InputError(f"the skill {name} has no input {key!r}; it has {has}")
    given = {key: value for key, value in values.items() if value is not None}
    if missing := [key for key in schema["required"] if key not in given]:
        raise InputError(f"the skill {name} needs a value for {', '.join(map(repr, missing))}")
    return {
        key: _checked(f"the input {key!r} of {name}", wanted, given.get(key, wanted.get("default")))
        for key, wanted in properties.items()
    }


def _checked(what: str, wanted: Schema, value: object) -> object:
    if wanted["type"] == "array":
        items = value if isinstance(value, list | tuple) else [value]
        return [_checked(f"an item of {what}", wanted["items"], item) for item in items]
    if wanted["type"] == "boolean":
        if (truth := _TRUTH.get(str(value).lower())) is None:
            raise InputError(f"{what} is true or false")
        return truth
    if isinstance(value, date) and not isinstance(value, datetime):
        value = value.isoformat()
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        kind = "a number" if wanted["type"] == "number" else "text"
        raise InputError(f"{what} is {kind}, not {type(value).__name__}")
    if isinstance(value, float | Decimal):
        if not isfinite(value):
            raise InputError(f"{what} cannot be {value}")
        exact = Decimal(str(value))
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        value = f"{exact:f}" if "e" in str(value).lower() else value
    if "default" in wanted and str(value).strip().casefold() != wanted["default"].casefold():
        only = quote(wanted["default"])
        raise InputError(f"{what} can only be {only}, since the skill's steps do not depend on it")
    if "enum" in wanted:
        return _option(what, wanted["enum"], str(value))
    if wanted["type"] == "number" and as_number(str(value)) is None:
        raise InputError(f"{what} is a number, and {quote(str(value))} is none")
    if wanted.get("format") == "date" and not days_meant(str(value)):
        raise InputError(f"{what} is a date, such as 2027-04-30, and {quote(str(value))} is none")
    return value


def _option(what: str, options: Sequence[str], value: str) -> str:
    same = [option for option in options if option.casefold() == value.strip().casefold()]
    if value in options or len(same) == 1:
        return value if value in options else same[0]
    close = get_close_matches(plain(value), options, _MAX_NAMED, 0)
    shown = ", ".join(map(quote, options if len(options) <= _MAX_NAMED else close))
    raise InputError(
        f"{what} is one of {shown}, not {quote(value)}. If the application has gained that option, "
        "run the task once by its wording."
    )


def worded(skill: Skill, params: Mapping[str, Any]) -> dict[str, str]:
    """The values as a task's text has them."""
    values = {}
    for p in (p for p in skill.parameters if p.name in params):
        value = params[p.name]
        texts = [_text(skill, p, item) for item in (value if isinstance(value, list) else [value])]
        values[p.name] = _listed(texts, p) if isinstance(value, list) else texts[0]
    return values


def _text(skill: Skill, parameter: Parameter, value: object) -> str:
    """A skill that reads numbers as people write them could take 2.125 for 2125, but not 2.1250."""
    text = str(value)
    if isinstance(value, float | Decimal) and len(numbers_meant(text)) > 1:
        slots = [template.slot(parameter.name, how) for how in ("number", "number:,")]
        if any(slot in used for step in skill.steps for used in step.uses() for slot in slots):
            return f"{text}0"
    return text


def _listed(items: list[str], parameter: Parameter) -> str:
    if not parameter.separator:
        raise InputError(f"the skill's parameter {parameter.name!r} takes one value, not a list")
    between = {lists.COMMA: ", ", lists.PATH: " > "}.get(parameter.separator, parameter.separator)
    text = between.join(items) or "nothing"
    if list(lists.split(text, parameter).values()) != items:
        raise InputError(f"the items of {parameter.name!r} could not be told apart in the task")
    return text


def require_named(text: str, values: Mapping[str, str]) -> None:
    """An agent that is told "Delete the supplier " would have to guess."""
    for name in template.names(text):
        in_quotes = is_quoted(text, template.slot(name))
        if not values.get(name, "").strip() and not in_quotes:
            raise InputError(f"{{{name}}} is empty, and the task would not say what is meant")


def needed_secrets(skill: Skill) -> list[str]:
    """Those that it needs even when it is logged in."""
    for_login = skill.needs - skill.but(steps=[s for s in skill.steps if not s.login]).needs
    return [p.name for p in skill.parameters if p.secret and p.name not in for_login]


def start_of(skill: Skill) -> str:
    """The address at which it starts. Empty if that depends on the record."""
    if not skill.steps:  # a partial skill may be only a route
        return ""
    first = next((step for step in skill.steps if not step.login), skill.steps[0])
    path = "/" if first.kind == "navigate" and not first.scene.path else first.scene.path
    return skill.origin + template.render(path, {}) if path and not template.has_slots(path) else ""
