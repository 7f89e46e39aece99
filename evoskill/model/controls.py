"""What runs have shown of the controls that take a skill's parameters."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from evoskill.model import lists, template
from evoskill.model.redaction import MARKER
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ITEM, Skill, SkillStep
from evoskill.model.spelling import days_meant
from evoskill.model.target import Target
from evoskill.model.text import plain
from evoskill.model.trajectory import Run
from evoskill.model.urls import is_id

Kind = Literal["", "number", "boolean", "date", "file"]
_MAX_FIXED = 250  # a longer list may have been cut off when it was read
_KINDS: dict[str, Kind] = {"number": "number", "date": "date"}


class Control(NamedTuple):
    description: str = ""
    kind: Kind = ""
    options: tuple[str, ...] = ()
    """Those that it offered last."""
    is_fixed: bool = False
    """They were always the same, and are not records with ids, of which more may come."""


def controls_of(skill: Skill, runs: Sequence[Run]) -> dict[str, Control]:
    """By parameter. `runs` are passing runs of the skill's task, the oldest first."""
    found: dict[str, Control] = {}
    # A released version, whose runs have no code, did not record what an option submits. Its
    # lists may hold a prompt to choose, or records.
    current = [run for run in runs if run.code]
    screens = [step.screen for run in current or runs for step in run.steps]
    examples = {
        p.name: [*lists.split(p.example, p).values()] if p.separator else [p.example]
        for p in skill.parameters
        if p.example
    }
    for step in skill.steps:
        if (name := _parameter_of(step)) and name not in found and step.target:
            found[name] = _control(step, step.target, screens, examples.get(name, []))
    if not current:
        found = {name: control._replace(is_fixed=False) for name, control in found.items()}
    for name, value in (runs[0].task.params if runs else {}).items():
        known = found.get(name, Control())
        if isinstance(value, int | float) and not known.kind:
            found[name] = known._replace(kind="boolean" if isinstance(value, bool) else "number")
    return found


def _parameter_of(step: SkillStep) -> str:
    """The parameter that is the step's whole entry, or that names the radio button to choose."""
    is_radio = step.target is not None and step.target.role == "radio"
    text = step.value if step.kind in ("fill", "select", "upload") else ""
    match template.parse(
        (step.target.name or step.target.label) if step.target and is_radio else text
    ):
        case (template.Slot(name, _),):
            return step.each if name == ITEM else name
    return ""


def _control(
    step: SkillStep, target: Target, screens: Sequence[Screen], examples: Sequence[str]
) -> Control:
    label = "" if target.role == "radio" else template.show(target.name or target.label)
    if step.kind == "upload":
        return Control(f"{label}: the path of a file".removeprefix(": "), "file")
    seen = [group for screen in screens if (group := [*_alike(target, screen)])]
    offered = [_choices(group) for group in seen]
    kind = _KINDS.get(seen[-1][0].input, "") if seen else ""
    # A control may take the value in another form, as a list of months takes a date.
    known = {option.casefold() for choices in offered for option in choices}
    if known and not all(example.casefold() in known for example in examples):
        return Control()
    if kind == "number" and any(days_meant(example) for example in examples):
        return Control()
    options = tuple(o for o in offered[-1] if not MARKER.search(o)) if offered else ()
    are_records = bool(options) and all(is_id(c) and c != o for o, c in offered[-1].items())
    is_same = all(tuple(other) == options for other in offered)
    return Control(
        label.rstrip(":* "), kind, options,
        is_fixed=1 < len(options) <= _MAX_FIXED and is_same and not are_records,
    )  # fmt: skip


def _alike(target: Target, screen: Screen) -> Iterator[Element]:
    """The field, or each radio button of the group."""
    radios = {e.field for e in screen.elements if e.role == "radio"}
    for e in screen.elements:
        if target.role == "radio":
            is_it = e.role == "radio" and (e.field == target.field or len(radios) == 1)
            is_it = is_it and not e.column
        else:
            is_it = bool(e.input) and plain(e.title) == plain(target.name or target.label)
            is_it = is_it and target.field in ("", e.field)
        if is_it:
            yield e


def _choices(group: list[Element]) -> dict[str, str]:
    """What each option submits, by its text. A prompt to choose submits nothing."""
    if group[0].role == "radio":
        return {e.title: e.codes[0] if e.codes else e.title for e in group if e.title}
    field = group[0]
    pairs = zip(field.options, field.codes or field.options, strict=False)
    return {option: code for option, code in pairs if option and code}
