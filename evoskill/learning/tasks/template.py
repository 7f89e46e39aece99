"""Task templates, and inferring a task's parameters from one run."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from evoskill.language import sentences, wording
from evoskill.model import lists, template
from evoskill.model.code_boxes import PIECE
from evoskill.model.redaction import MARKER, marker
from evoskill.model.screen import Element
from evoskill.model.skill import Parameter
from evoskill.model.spelling import DATE, days_meant, numbers_meant, spellings
from evoskill.model.stated_condition import stated_condition
from evoskill.model.task import Task
from evoskill.model.text import CJK, mentions, plain, quoted, squeeze, whole, words
from evoskill.model.trajectory import Run, Step
from evoskill.retrieval.matching.exact import bind_wording

_CHOSEN_ROLES = ("option", "checkbox", "radio", "treeitem")
_AMOUNT = re.compile(r"\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))+")  # a field may take it in another form


@dataclass(frozen=True)
class TaskTemplate:
    """A task's wording with slots for its values, such as "Add the supplier {name}"."""

    text: str
    directions: tuple[str, ...]
    parameters: tuple[Parameter, ...]

    @classmethod
    def of(cls, task: Task, values: dict[str, str]) -> "TaskTemplate":
        """The template that results from taking `values` out of the task's text and directions."""
        listed = lists.spans(squeeze(task.text), values) if not task.steps else {}
        values = lists.without_items(values, listed) | {n: p.example for n, p in listed.items()}

        def with_slots(text: str) -> str:
            return template.generalise(squeeze(text), values, respelled=False)

        parameters = [
            Parameter(name=name, secret=True)
            if is_secret(value)
            else listed.get(name, Parameter(name=name, example=value))
            for name, value in values.items()
        ]
        return cls(with_slots(task.text), tuple(map(with_slots, task.steps)), tuple(parameters))

    @classmethod
    def of_run(cls, run: Run) -> "TaskTemplate":
        return cls.of(run.task.to_task(), values_of(run))

    @property
    def has_condition(self) -> bool:
        """Whether its wording may state a condition. Only its steps can show that it does not."""
        return stated_condition([self.text, *self.directions], self.parameters) is not None

    def bind(self, task: Task) -> dict[str, str] | None:
        """The task's values by parameter name, or None if the task is worded differently."""
        return bind_wording(self.text, self.directions, self.parameters, task)

    def values(self, run: Run) -> dict[str, str] | None:
        """Like `bind` for a run's task, with a marker for each secret that the run used."""
        values = self.bind(run.task.to_task())
        return None if values is None else _secrets(run) | values


def is_secret(value: str) -> bool:
    return MARKER.fullmatch(value) is not None


def _secrets(run: Run) -> dict[str, str]:
    """Each secret's marker, by name. A stored run holds the marker in place of the value."""
    texts = [run.task.text, *run.task.steps, *(step.action.text or "" for step in run.steps)]
    names = {name for text in texts for name in MARKER.findall(PIECE.sub(r"⟦\1⟧", text))}
    return {name: marker(name) for name in sorted(names)}


def values_of(run: Run) -> dict[str, str]:
    """The values that the run's task declares, or else inferred ones, and its secrets' markers."""
    task = run.task.to_task()
    declared = _with_items(task.values, run.steps) if not task.steps else task.values
    return _secrets(run) | (declared or infer_parameters(task.text, run.steps))


def _with_items(values: dict[str, str], steps: list[Step]) -> dict[str, str]:
    """The values, with a text such as "red, blue" as a list if the run used only its items."""
    used = {text for step in steps for text, _ in _candidates(step)}
    used |= {text for step in steps for text, _ in _parts(step)}
    used |= {step.target.title for step in steps if step.target}
    result: dict[str, str] = {}
    for name, value in values.items():
        items = lists.split(value, Parameter(name=name, separator=lists.COMMA))
        is_list = len(items) > 1 and used.issuperset(items.values()) and "." not in name
        is_whole = any(mentions(text, value) for text in used)
        result |= items if is_list and not is_whole else {name: value}
    return result


def infer_parameters(text: str, steps: list[Step]) -> dict[str, str]:
    """The parts of a task's text that are in quotes, or that the run typed, chose or looked up."""
    text = squeeze(text)
    found: dict[str, str] = {}
    dates = [date for date in DATE.findall(text) if days_meant(date)]
    amounts = [number for number in _AMOUNT.findall(text) if mentions(text, number)]

    def is_given(value: str) -> bool:
        if not mentions(text, value) or MARKER.search(value):
            return False
        return not text.startswith(value) or not _may_be_verb(value, text, steps)

    for step in steps:
        candidates = _candidates(step)
        if not any(is_given(value) for value, _ in candidates):
            candidates += _parts(step)
        for value, label in candidates:
            value = next((date for date in dates if value in spellings(date)), value)
            if step.target and step.target.takes_text and not mentions(text, value):
                value = next((number for number in amounts if value in spellings(number)), value)
            is_typed = step.target and step.target.takes_text
            if is_given(value) and (is_typed or not sentences.is_its_verb(value, text)):
                found.setdefault(value, label)
    # A row has the threshold on one side of a condition only, and both must get one template.
    stated = stated_condition([template.literal(text)], ())
    for bound in stated.test.bounds if stated and stated.test else ():
        if len(re.findall(whole(threshold := template.show(bound)), text)) == 1:
            found.pop(threshold, None)
    found |= {value: "date" for value in dates if value not in found}
    found |= {v: "value" for v in quoted(text) if v not in found and not MARKER.search(v)}
    found |= {v[0]: "position" for v in wording.ORDINAL.finditer(text) if v[0] not in found}
    values: dict[str, str] = {}
    longest = [v for v in found if not any(v != other and mentions(other, v) for other in found)]
    for value in sorted(longest, key=lambda value: _offset(text, value)):
        values[_unused_name(_name_from(found[value], value), values)] = value
    return _with_lists(text, values, found)


def _may_be_verb(opening: str, text: str, steps: list[Step]) -> bool:
    """Whether a task's first words say what to do, and a button or an option only repeats them."""
    rest = text.removeprefix(opening)
    if not words(rest):
        return True
    if sentences.ends_with_verb(rest):
        return False
    chosen = (
        said
        for step in steps
        if step.target and not step.target.takes_text
        for said in (step.target.title if step.target.role != "link" else "", step.value)
    )
    return opening in chosen or sentences.has_verb(sentences.verb_of(opening))


def _name_from(label: str, value: str) -> str:
    """A parameter's name. A field's caption may be the task's text itself."""
    own = set(words(value))
    said = " ".join(word for word in words(label) if word not in own)
    return "_".join(re.sub(f"(?<=[{CJK}]) (?=[{CJK}])", "", said).split()[:3])[:40] or "value"


def _unused_name(stem: str, taken: Collection[str]) -> str:
    """The first of "city", "city_2", "city_3" and so on that is not taken."""
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return name


def _with_lists(text: str, values: dict[str, str], labels: dict[str, str]) -> dict[str, str]:
    """Turn values with one label that the text joins with commas into a list: tag.0, tag.1."""
    listed: dict[str, str] = {}
    for _, group in groupby(values, key=lambda name: labels[values[name]]):
        names = list(group)
        items = {f"{names[0]}.{i}": values[name] for i, name in enumerate(names)}
        is_list = (
            len(names) > 1 and labels[values[names[0]]] != "value" and lists.spans(text, items)
        )
        listed |= items if is_list else {name: values[name] for name in names}
    return listed


def _offset(text: str, value: str) -> int:
    found = re.search(whole(value), text)
    return found.start() if found else text.index(value)


def _candidates(step: Step) -> list[tuple[str, str]]:
    """(text, label) for each text of a step that may be a value. The label names the parameter."""
    target = step.target
    if target is None or step.error or step.seeking:
        return []
    if target.input:
        entered = step.action.kind in ("type", "fill", "select") or step.value != target.value
        texts = [(step.action.text or "").strip(), step.value or ""] if entered else []
        return [(text, target.title) for text in texts if text]
    numbered = re.fullmatch(r"\D+ #?\d+", target.title) and not target.submits
    if (target.role in _CHOSEN_ROLES or numbered) and not target.column:
        return [(target.title, "choice")]
    # A link in a menu names a kind of thing, such as "Orders"; one with an id names a record.
    if not target.row or (target.href and not target.column and not _has_id(target.href)):
        return []
    found = [(cell.text, _column_name(cell.column, target)) for cell in step.screen.cells(target)]
    # An agent that clicked the wrong row still said which one it wanted.
    found += [(text, "record") for text in (target.title, step.action.intent) if not text.islower()]
    return [(text, name) for text, name in found if len(text) > 1]


def _parts(step: Step) -> list[tuple[str, str]]:
    """Like `_candidates`, for values inside a text: the items of "user,staff", or a row's number.

    A word of the screen's own wording is no value, nor is a number that other rows have too.
    """
    target, screen = step.target, step.screen
    if target is None or step.error or step.seeking:
        return []
    if target.input:
        entered = step.value or step.action.text or ""
        items = [item.strip() for item in re.split(r"[,;|]", entered)]
        own = plain(" ".join([target.value, *(e.title for e in screen.shown if not e.row)]))
        new = [item for item in items if words(item) and not mentions(own, plain(item))]
        is_list = len(items) > 1 and not (numbers_meant(entered) or days_meant(entered))
        return [(item, target.title) for item in new] if is_list else []
    found = []
    for cell in screen.cells(target):
        column = [c.text for row in screen.rows.values() for c in row if c.column == cell.column]
        numbers = re.findall(r"(?<![\w.,:/-])\d+(?![\w.,:/-])", cell.text)
        if len(numbers) == 1 and sum(mentions(text, numbers[0]) for text in column) == 1:
            found.append((numbers[0], _column_name(cell.column, target)))
    return found


def _column_name(column: str, target: Element) -> str:
    return column.partition("/")[0] if target.column and not column.startswith("#") else "record"


def _has_id(url: str) -> bool:
    return re.search(r"[/=]\d+(?:[/&]|$)", url.partition("//")[2].partition("/")[2]) is not None
