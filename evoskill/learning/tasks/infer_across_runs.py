"""Values that only several runs can show: where their texts differ, and their deeds with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evoskill.learning.tasks.template import TaskTemplate, values_of
from evoskill.model import lists, template
from evoskill.model.text import mentions, squeeze
from evoskill.model.trajectory import Run, Step

_MAX_EXAMPLES = 4
_BEFORE_ITEM = re.compile(f"(.*?)(?:{lists.JOINERS[lists.PATH]})")


def infer_template(run: Run, others: Sequence[Run]) -> TaskTemplate:
    """The run's kind, in which a control's name is a value if another run has another there."""
    values, task = values_of(run), run.task.to_task()
    plain = TaskTemplate.of(task, values)
    peers = [
        other for other in others
        if other.passed and other.origin == run.origin and not other.task.params
        and _deeds(other) == _deeds(run) and plain.values(other) is None
    ]  # fmt: skip
    for chosen in _choices(run) if run.passed and not task.params else ():
        names = [f"choice.{i}" for i in range(len(chosen))] if len(chosen) > 1 else ["choice"]
        rest = {name: value for name, value in values.items() if value not in chosen}
        if (len(chosen) == 1 and rest != values) or "choice" in rest:
            continue
        bolder = TaskTemplate.of(task, rest | dict(zip(names, chosen, strict=True)))
        for other in peers:
            said = (template.extract(bolder.text, squeeze(other.task.text)) or {}).get("choice", "")
            if re.split(lists.JOINERS[lists.PATH], said) in list(_choices(other)):
                return bolder
    return plain


def add_examples(kind: TaskTemplate, run: Run) -> TaskTemplate:
    """The kind, with the values of a run that has its very wording as further examples."""
    said, own = template.extract(kind.text, squeeze(run.task.text)), values_of(run)
    if run.task.params or not said or not run.passed:
        return kind
    shown = {*own.values(), *(item for chosen in _choices(run) for item in chosen)}
    parameters = []
    for parameter in kind.parameters:
        text = said.get(parameter.name, parameter.example)
        parts = [*lists.split(text, parameter).values()] if parameter.separator else [text]
        if parameter.name in said and not shown.issuperset(parts):
            return kind
        new = text != parameter.example and not parameter.secret
        examples = [*parameter.examples, *[text] * new][:_MAX_EXAMPLES]
        parameters.append(parameter.but(examples=examples))
    return replace(kind, parameters=tuple(parameters))


def _deeds(run: Run) -> list[str]:
    return [write.signature for write in run.writes]


def _choices(run: Run) -> Iterator[list[str]]:
    """Each clicked control that the text names, after the menus that the text puts before it."""
    text = squeeze(run.task.text)
    for step in run.steps:
        title = step.target.title if step.target and not step.target.input else ""
        if step.action.kind == "click" and mentions(text[1:], title):
            yield [*_menus(text[: text.rindex(title)], step), title]


def _menus(before: str, step: Step) -> list[str]:
    if (found := _BEFORE_ITEM.fullmatch(before)) is None:
        return []
    titles = (e.title for e in step.screen.controls if e.title and found[1].endswith(e.title))
    title = max(titles, key=len, default="")
    return [*_menus(found[1].removesuffix(title), step), title] if title else []
