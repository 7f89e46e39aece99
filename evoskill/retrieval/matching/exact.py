"""Whether a task is the one that a skill does, and with which values."""

import re
from collections.abc import Collection, Sequence

from evoskill.language import sentences
from evoskill.language.conditions import HOME
from evoskill.language.lexicon import Meaning, languages_of
from evoskill.language.phrases import UNSPACED
from evoskill.language.wording import CONNECTIVE
from evoskill.model import lists, template
from evoskill.model.skill import ITEM, Parameter, Skill
from evoskill.model.spelling import as_date, as_number
from evoskill.model.stated_condition import has_condition_words
from evoskill.model.task import Task
from evoskill.model.text import QUOTATION_MARKS, is_quoted, squeeze

_ENDS_QUOTATION = re.compile(
    r"""["“”„「」『』«»]|'(?!\w).*(?<!\w)'|'[^\0-\x7f]+'"""
)  # O'Brien does not
_EXTRA_CJK_CHARACTERS = (
    2  # by which an unquoted value with no spaces may be longer than its example
)


def bind(skill: Skill, task: Task) -> dict[str, str] | None:
    """The values for the skill's parameters, or None if the task asks for anything else."""
    wordings = (skill.task, *skill.wordings)
    typed = {n for s in skill.steps if s.kind != "select" for n in template.names(s.value)}
    used = {n for s in skill.steps for text in s.uses() for n in template.names(text)}
    picked = used - typed - {s.each for s in skill.steps if ITEM in typed}
    found = (
        bind_wording(text, skill.directions, skill.parameters, task, picked) for text in wordings
    )
    return next((values for values in found if values is not None), None)


def bind_wording(
    text: str, directions: Sequence[str], parameters: Sequence[Parameter], task: Task,
    picked: Collection[str] = (),
) -> dict[str, str] | None:  # fmt: skip
    """The values with which one wording, `text`, says the same as the task, or None.

    `picked` names the parameters that only choose among what a screen shows. The screen confirms
    such a value, so it need not resemble the example.
    """
    forms = sentences.with_other_endings(text, task.text)
    found = (_bind_form(form, directions, parameters, task, picked) for form in forms)
    return next((values for values in found if values is not None), None)


def _bind_form(
    text: str, directions: Sequence[str], parameters: Sequence[Parameter], task: Task,
    picked: Collection[str],
) -> dict[str, str] | None:  # fmt: skip
    by_name = {parameter.name: parameter for parameter in parameters}
    list_parameters = {name: p for name, p in by_name.items() if p.separator}
    spans = {
        n: p.example for n, p in lists.spans(task.text, task.values).items() if n in list_parameters
    }
    given = lists.without_items(task.values, spans) | spans
    for name in [name for name in given if name not in by_name and f"{name}.0" in by_name]:
        # The skill enters the parts of "Park, Ada" in places of their own.
        given |= lists.split(given.pop(name), Parameter(name=name, separator=lists.COMMA))
    values = _values_from_params(text, task, by_name, given)
    if values is None:
        values = _values_from_text(text, task, by_name, given, picked)
    if values is None:
        return None
    items = {k: v for k, v in task.values.items() if k not in given}
    for name in (list_parameters.keys() & values.keys()) - spans.keys():
        items |= lists.split(values[name], list_parameters[name], text)
    values = task._secret_texts | items | values
    if any(p.pinned and values.get(p.name) != p.example for p in parameters):
        return None
    # Directions may hold values and steps that the text leaves out.
    if task.steps and not (
        len(directions) == len(task.steps)
        and all(_same_wording(a, b, values) for a, b in zip(directions, task.steps, strict=True))
    ):
        return None
    return values


def _same_wording(wording: str, text: str, values: dict[str, str]) -> bool:
    if template.matches(_trim(wording), _trim(text), values):
        return True
    generalised = template.generalise(squeeze(text), values)
    return (
        _slot_names(generalised) == _slot_names(wording)
        and template.gist(generalised) == template.gist(wording)
        and _significant_symbols(generalised) == _significant_symbols(wording)
    )


def _slot_names(wording: str) -> list[str]:
    return [part.name for part in template.parse(wording) if not isinstance(part, str)]


def _significant_symbols(wording: str) -> list[str]:
    """The question marks, signs, numbers and quotations, which `template.gist` would lose."""
    text = "".join(part for part in template.parse(wording) if isinstance(part, str))
    return re.findall(
        r'[?？<>＜＞≤≥≦≧⩽⩾=＝+%$€£¥₹!≠]|-?\d[\d.,]*\d|-?\d|"[^"]+"',
        text.replace('""', "").rstrip("!"),
    )


def _trim(text: str) -> str:
    return re.sub(r"[.。!！]$", "", sentences.without_courtesy(squeeze(text)))


def _values_from_params(
    text: str, task: Task, by_name: dict[str, Parameter], values: dict[str, str]
) -> dict[str, str] | None:
    """`values`, if the wording with them filled in is the task's text."""
    if not values or not values.keys() <= by_name.keys():
        return None
    return values if _same_wording(text, task.text, task._secret_texts | values) else None


def _values_from_text(
    text: str, task: Task, by_name: dict[str, Parameter], given: dict[str, str],
    picked: Collection[str],
) -> dict[str, str] | None:  # fmt: skip
    """The values extracted from the task's text. They must include every one that is `given`."""
    wording = _trim(text)
    values = template.extract(wording, _trim(task.text))
    if values is None or not set(given.values()) <= set(values.values()):
        return None
    if any(name in given and given[name] != value for name, value in values.items()):
        return None
    for name, value in values.items():
        in_quotes = is_quoted(wording, template.slot(name))
        if value in given.values() or (in_quotes and not _ENDS_QUOTATION.search(value)):
            continue
        if name not in by_name or not _fits(value, by_name[name], wording, picked=name in picked):
            return None
    return values


def _fits(value: str, parameter: Parameter, wording: str, *, picked: bool) -> bool:
    """Whether the value, or each item of a list, is plausible for the parameter."""
    items, examples = [value], [parameter.example, *parameter.examples]
    # Inside a value read from the text, one of these more likely starts a further instruction.
    connective = CONNECTIVE.of(HOME | languages_of(template.show(template.forget(wording))))
    if parameter.separator:
        items = [*lists.split(value, parameter, wording).values()]
        examples = [i for text in examples for i in lists.split(text, parameter, wording).values()]

    def item_fits(item: str) -> bool:
        if not item:
            return False
        if picked and re.fullmatch(r"[A-Za-z\d]+", item) and not connective.search(item):
            return True
        return any(
            _plausible(item, parameter.but(example=example), connective) for example in examples
        )

    return all(map(item_fits, items))


def _plausible(value: str, parameter: Parameter, connective: Meaning) -> bool:
    """Whether unquoted text is one value of this parameter's sort, and nothing more."""
    example = parameter.example
    if value != value.strip() or value[0] in QUOTATION_MARKS:
        return False
    if parameter.secret:
        return " " not in value
    for parse_as in (as_number, as_date):
        if parse_as(example) is not None:
            return parse_as(value) is not None
    if "@" in example:
        return re.fullmatch(r"[^\s@,;]+@[^\s@,;]+", value) is not None
    ours, theirs = ({found[0] for found in connective.finditer(t)} for t in (example, value))
    if theirs - ours:
        return False
    if has_condition_words(value) and value != example:
        return False
    if re.search(f"[{UNSPACED}]", value):
        return len(value) <= len(example) + _EXTRA_CJK_CHARACTERS
    if _is_title(example):
        return _is_title(value)
    return len(value.split()) <= len(example.split())


def _is_title(text: str) -> bool:
    return not any(word[0].islower() for word in text.split())
