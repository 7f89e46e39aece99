"""Parameters that only a comparison of runs reveals.

"Open Orders" and "Open Reviews" each click the control that they name, which gives the template
"Open {choice}".
"""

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
    """The run's template. A clicked name becomes {choice} if another run has another name there."""
    values, task = values_of(run), run.task.to_task()
    own_template = TaskTemplate.of(task, values)
    if not run.passed or task.params:
        return own_template
    writes = _write_signatures(run)
    peers = [
        other for other in others
        if other.passed and other.origin == run.origin and not other.task.params
        and _write_signatures(other) == writes and own_template.values(other) is None
    ]  # fmt: skip
    for chosen in _choices(run):
        names = [f"choice.{i}" for i in range(len(chosen))] if len(chosen) > 1 else ["choice"]
        rest = {name: value for name, value in values.items() if value not in chosen}
        if (len(chosen) == 1 and rest != values) or "choice" in rest:
            continue
        with_choice = TaskTemplate.of(task, rest | dict(zip(names, chosen, strict=True)))
        for other in peers:
            extracted = template.extract(with_choice.text, squeeze(other.task.text)) or {}
            path = re.split(lists.JOINERS[lists.PATH], extracted.get("choice", ""))
            if path in list(_choices(other)):
                return with_choice
    return own_template


def add_examples(task_template: TaskTemplate, run: Run) -> TaskTemplate:
    """The template with the run's values as further examples, if it passed with that wording."""
    extracted, own = template.extract(task_template.text, squeeze(run.task.text)), values_of(run)
    if run.task.params or not extracted or not run.passed:
        return task_template
    shown = {*own.values(), *(item for chosen in _choices(run) for item in chosen)}
    parameters = []
    for parameter in task_template.parameters:
        text = extracted.get(parameter.name, parameter.example)
        parts = [*lists.split(text, parameter).values()] if parameter.separator else [text]
        if parameter.name in extracted and not shown.issuperset(parts):
            return task_template
        examples = list(parameter.examples)
        if text != parameter.example and not parameter.secret:
            examples.append(text)
        parameters.append(parameter.but(examples=examples[:_MAX_EXAMPLES]))
    return replace(task_template, parameters=tuple(parameters))


def _write_signatures(run: Run) -> list[str]:
    return [write.signature for write in run.writes]


def _choices(run: Run) -> Iterator[list[str]]:
    """The menu path to each clicked control that the task names: ["Sales", "Orders"]."""
    text = squeeze(run.task.text)
    for step in run.steps:
        title = step.target.title if step.target and not step.target.input else ""
        if step.action.kind == "click" and mentions(text[1:], title):
            yield [*_menus(text[: text.rindex(title)], step), title]


def _menus(before: str, step: Step) -> list[str]:
    """The names of the controls with which `before` ends: "Open Sales > " gives ["Sales"]."""
    if (found := _BEFORE_ITEM.fullmatch(before)) is None:
        return []
    titles = (e.title for e in step.screen.controls if e.title and found[1].endswith(e.title))
    title = max(titles, key=len, default="")
    return [*_menus(found[1].removesuffix(title), step), title] if title else []
