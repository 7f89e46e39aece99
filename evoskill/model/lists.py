"""Lists among a task's values, and the loops that go through them.

A list `colours` is the text "red, blue" in the task, and the values `colours.0` and `colours.1`.
"""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import Any, TypeVar

from pydantic import BaseModel

from evoskill.language import conditions, lexicon, wording
from evoskill.model import template
from evoskill.model.skill import ITEM, Parameter, SkillStep
from evoskill.model.template import Values
from evoskill.model.template import items_of as items_of
from evoskill.model.text import CJK, QUOTATION_MARKS

T = TypeVar("T")
COMMA, PATH = ",", ">"
SEPARATORS = (COMMA, PATH)
_MARKS = QUOTATION_MARKS.replace("'", "")


def joiner(separator: str, sentence: str = "") -> str:
    """A pattern for what stands between two items. The last may follow the sentence's "and"."""
    if separator != COMMA:
        return r"\s*[>›→]\s*" if separator == PATH else re.escape(separator)
    own = lexicon.listed("list_and", {*conditions.HOME, *lexicon.languages_of(sentence)})
    spaced = "|".join(re.escape(word) for word in own if not re.match(f"[{CJK}]", word))
    unspaced = "|".join(re.escape(word) for word in own if re.match(f"[{CJK}]", word))
    return rf"\s*[,，、]\s*(?:(?:{spaced}) )?| (?:{spaced}) |{unspaced}"


def split(text: str, parameter: Parameter, sentence: str = "") -> dict[str, str]:
    """The items of a list, as values. `sentence` is the task that it stands in."""
    between = joiner(parameter.separator, sentence)
    outside_quotes = rf'(?:{between})(?=(?:[^"]*"[^"]*")*[^"]*$)(?![^“„]*”|[^«]*»|[^「]*」)'
    outside_quotes += "(?![^„]*“)" if "„" in text else ""
    items = [] if wording.NO_ITEMS.fullmatch(text) else re.split(outside_quotes, text)
    return {
        f"{parameter.name}.{i}": item.strip().strip(_MARKS).strip() for i, item in enumerate(items)
    }


def spans(text: str, values: Values) -> dict[str, Parameter]:
    """The lists among `values` that `text` spells out in order, each with that as its example."""
    found: dict[str, Parameter] = {}
    for name in {key.removesuffix(".0") for key in values if key.endswith(".0")}:
        items = [f"[{_MARKS}]?{re.escape(item)}[{_MARKS}]?" for item in items_of(name, values)]
        for separator in SEPARATORS:
            if said := re.search(f"(?:{joiner(separator, text)})".join(items), text):
                found.setdefault(name, Parameter(name=name, example=said[0], separator=separator))
    return found


def without_items(values: Values, lists: Collection[str]) -> dict[str, str]:
    return {k: v for k, v in values.items() if k.rpartition(".")[0] not in lists}


def rewritten(data: T, change: Callable[[str], str]) -> T:
    """A copy of a record, with each of its texts that has a slot changed."""
    value: Any = data
    if isinstance(data, BaseModel):
        value = data.model_copy(update={k: rewritten(v, change) for k, v in vars(data).items()})
    elif isinstance(data, dict):
        value = {rewritten(key, change): rewritten(item, change) for key, item in data.items()}
    elif isinstance(data, list):
        value = [rewritten(item, change) for item in data]
    elif isinstance(data, str) and template.names(data):
        value = change(data)
    result: T = value
    return result


def renamed(step: SkillStep, old: str, new: str) -> SkillStep:
    return rewritten(step, lambda text: template.rename(text, {old: new}))


def unrolled(
    steps: Sequence[SkillStep], parameters: Sequence[Parameter], values: Values
) -> list[SkillStep]:
    """The steps, with each loop's written out for every item. A task's size bounds it."""
    paths = {p.name for p in parameters if p.separator == PATH}
    flat: list[SkillStep] = []
    for name, group in groupby(steps, key=lambda step: step.each):
        body = list(group)
        if not name or not (name in values or f"{name}.0" in values):
            flat += body
            continue
        last = len(items_of(name, values)) - 1
        for i in range(last + 1):
            turn = [renamed(step, ITEM, f"{name}.{i}").but(each="") for step in body]
            if name in paths and i < last:  # a menu on the way is only opened
                turn = [SkillStep(kind="hover", target=s.target, scene=s.scene) for s in turn]
            flat += turn
    return flat
