"""A run's steps in words, as a hint for the next agent."""

from collections.abc import Sequence
from itertools import groupby

from evoskill.learning.tasks.slots import to_template, to_template_strict
from evoskill.model import template
from evoskill.model.screen import Element
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.model.trajectory import Step
from evoskill.model.urls import path_of

_MAX_LINES = 40
_NOT_GIVEN = "what this task calls for"
_SILENT = ("hover", "scroll", "wait", "mouse_up")


def describe_route(steps: Sequence[Step], values: Values) -> list[str]:
    """One template a step. What was entered is told only where it is one of the task's values."""
    lines = (
        _describe(step, values)
        for step in steps
        if step.action.kind not in _SILENT and step.source != "guard" and not step.error
    )
    route = [line for line, _ in groupby(lines)]
    return route if len(route) <= _MAX_LINES else [*route[:_MAX_LINES], "and so on"]


def _describe(step: Step, values: Values) -> str:
    action, target = step.action, _name(step.target, values)
    kind = "drag" if action.kind == "mouse_down" else action.kind.replace("_", " ")
    if kind in ("fill", "type", "select") or (kind == "press" and len(action.key or "") == 1):
        text = to_template(action.text or step.value or "", values)
        entry = f'"{text}"' if template.names(text) and text.isprintable() else _NOT_GIVEN
        return f"{'choose' if kind == 'select' else 'enter'} {entry}" + (target and f" in {target}")
    if kind == "press":
        return f"press {template.literal(action.key or '')}" + (target and f" in {target}")
    if kind == "navigate":
        return f"open {to_template_strict(quote(path_of(action.url or '')), values)}"
    return f"{kind} {target}".strip()


def _name(element: Element | None, values: Values) -> str:
    """A control in a table is known by its column, since its text may be the example's record."""
    if element is None or element.role == "blank":
        return ""
    name = to_template_strict(quote(element.title), values) if element.title else ""
    if element.column and not template.names(name):
        return (
            f"the {element.role} under {template.literal(quote(element.column))} in the right row"
        )
    return f"{element.role} {name}" if name else f"an unnamed {element.role}"
