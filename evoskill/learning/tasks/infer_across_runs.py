"""Parameters that only a comparison of runs reveals.

"Open Orders" and "Open Reviews" each click the control that they name, which gives the template
"Open {choice}". "Copy the value of Country" and "Copy the value of City" each take the text beside
the caption that they name, which gives "Copy the value of {label}".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evoskill.learning.tasks.template import TaskTemplate, values_of
from evoskill.model import lists, template
from evoskill.model.text import is_telling, mentions, squeeze, whole
from evoskill.model.trajectory import Run, Step

_MAX_EXAMPLES = 4
_BEFORE_ITEM = re.compile(f"(.*?)(?:{lists.joiner(lists.PATH)})")


def infer_template(run: Run, others: Sequence[Run]) -> TaskTemplate:
    """The run's template. What it names becomes a slot if another run has another name there."""
    values, task = values_of(run), run.task.to_task()
    own_template = TaskTemplate.of(task, values)
    if not run.passed or task.params:
        return own_template
    peers = [
        other for other in others
        if other.passed and other.origin == run.origin and not other.task.params
        and own_template.values(other) is None
    ]  # fmt: skip
    for name, chosen in _named(run) if peers else ():
        names = [f"{name}.{i}" for i in range(len(chosen))] if len(chosen) > 1 else [name]
        rest = {key: value for key, value in values.items() if value not in chosen}
        if (len(chosen) == 1 and rest != values) or name in rest:
            continue
        wider = TaskTemplate.of(task, rest | dict(zip(names, chosen, strict=True)))
        separator = next((p.separator for p in wider.parameters if p.name == name), "")
        for other in peers:
            extracted = template.extract(wider.text, squeeze(other.task.text)) or {}
            theirs = re.split(
                lists.joiner(separator or lists.PATH, run.task.text), extracted.get(name, "")
            )
            alike = extracted and _write_alike(run, other, loops=separator == lists.COMMA)
            if alike and (name, theirs) in _named(other):
                return wider
    return own_template


def add_examples(task_template: TaskTemplate, run: Run) -> TaskTemplate:
    """The template with the run's values as further examples, if it passed with that wording."""
    extracted, own = template.extract(task_template.text, squeeze(run.task.text)), values_of(run)
    if run.task.params or not extracted or not run.passed:
        return task_template
    shown = {*own.values(), *(item for _, chosen in _named(run) for item in chosen)}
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


def _write_alike(a: Run, b: Run, *, loops: bool) -> bool:
    """Whether two runs send the same kinds of write. One that `loops` may repeat each."""
    ours, theirs = ([write.signature for write in run.writes] for run in (a, b))
    return set(ours) == set(theirs) if loops else ours == theirs


def _named(run: Run) -> Iterator[tuple[str, list[str]]]:
    """What the task names on the run's screens: a parameter's name, and its value or items."""
    choices = list(_choices(run))
    yield from (("choice", items) for items in (*_listed(run, choices), *choices))
    yield from (("label", [label]) for label in _labels(run))


def _listed(run: Run, choices: list[list[str]]) -> list[list[str]]:
    """The clicked controls that the task lists with commas: ["red", "blue"] for "red and blue"."""
    text = squeeze(run.task.text)
    titles = sorted({title for *_, title in choices}, key=len, reverse=True)
    one = "|".join(map(whole, titles))
    said = re.search(f"(?:{one})(?:(?:{lists.joiner(lists.COMMA, text)})(?:{one}))+", text)
    return [re.findall(one, said[0])] if titles and said else []


def _labels(run: Run) -> Iterator[str]:
    """As the task spells them, the captions beside the texts that the run read or copied."""
    text = squeeze(run.task.text)
    taken = {*map(str, run.outputs.values()), *(step.value or "" for step in run.steps)}
    taken = {value for value in taken if value and not mentions(text, value)}
    for screen in (*(step.screen for step in run.steps), run.final):
        for source in (e for e in screen.shown if e.name in taken):
            for caption in (source.label, *(cell.text for cell in screen.cells(source))):
                label = caption.rstrip(":： ")
                if is_telling(label) and (said := re.search(whole(label), text[1:], re.I)):
                    yield said[0]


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
