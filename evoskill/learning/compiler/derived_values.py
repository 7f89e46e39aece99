"""Entries that the task does not spell out: parts of its dates, and values copied from a screen."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

from evoskill.learning.compiler import postcondition
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import to_template
from evoskill.model import template
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import DATE_ORDERS, DATE_PARTS, as_date, spell
from evoskill.model.template import Values
from evoskill.model.text import mentions, words
from evoskill.model.trajectory import Run

_ENTERED = ("fill", "select")


def with_kept_text(ops: list[Operation], values: Values) -> list[Operation]:
    """The operations, in which a field that held "user" and got "user,{group}" was added to.

    That fixed text is then required of the field, since another record's may hold more.
    """

    def adds(op: Operation) -> bool:
        if op.kind != "fill" or op.kept or not (op.target and op.target.title and op.target.value):
            return False
        text, held = to_template(op.text, values), op.target.value
        fixed = "".join(part for part in template.parse(text) if isinstance(part, str))
        return bool(template.names(text)) and mentions(fixed, held) and words(fixed) == words(held)

    return [replace(op, kept=op.target.value) if op.target and adds(op) else op for op in ops]


def with_copies(
    run: Run, ops: list[Operation], values: Values, constants: Collection[str]
) -> list[Operation]:
    """The operations, with a read before each entry whose text one element of a screen showed."""
    ops, asked = list(ops), " ".join([run.task.text, *run.task.steps])
    for op in [o for o in ops if o.kind in _ENTERED and o.text and not o.step.screen.is_login]:
        at = next(i for i, other in enumerate(ops) if other is op)
        read = [o.step.value for o in ops[:at] if o.kind == "read"]
        given = mentions(asked, op.text) or template.names(to_template(op.text, values))
        if given or op.text in (*read, *constants) or op.kept:
            continue
        own = {o.target.ref for o in ops[: at + 1] if o.target and o.kind in _ENTERED}
        for i in reversed(range(at + 1)):
            screen = ops[i].first.screen
            others = screen.but(elements=[e for e in screen.elements if e.ref not in own])
            if source := postcondition.element_showing(others, op.text):
                name = f"copied_{len(read) + 1}" if read else "copied"
                ops.insert(i, postcondition.read_operation(run, screen, source, name, op.text))
                break
    return ops


def link_reads(ops: Sequence[Operation], steps: list[SkillStep]) -> dict[str, str]:
    """Make each entry of a text that was read earlier use that read's slot, in place.

    Returns the text of each read that is now used, by its output name.
    """
    used = {}
    for i, (op, step) in enumerate(zip(ops, steps, strict=True)):
        text = op.step.value if op.kind == "read" else None
        if not text:
            continue
        for j in range(i + 1, len(steps)):
            if steps[j].kind in _ENTERED and steps[j].value == template.literal(text):
                _use_slot(steps, j, template.slot(step.output))
                used[step.output] = text
    return used


def order_dates(steps: list[SkillStep], values: Values) -> None:
    """Record, in place, whether the task's "03/04/2025" has the day or the month first.

    A step that entered the date in ISO form shows which.
    """
    for (name, value), order in product(values.items(), DATE_ORDERS):
        for i, step in enumerate(steps):
            if step.kind in _ENTERED and step.value == spell(value, order):
                _use_slot(steps, i, template.slot(name, order))


def split_dates(steps: list[SkillStep], values: Values) -> None:
    """Where a date's day, month and year each went into a field, give those steps slots."""
    for name, value in values.items():
        day = as_date(value)
        if day is None:
            continue
        found: dict[tuple[str, str], int] = {}
        for part, spellings in DATE_PARTS.items():
            for i, step in enumerate(steps):
                fitting = [s for s in spellings if spell(value, s) == step.value]
                if fitting and step.kind in _ENTERED and i not in found.values():
                    found[part, fitting[0]] = i
                    break
        if len(found) < len(DATE_PARTS):
            continue
        numeric = all(steps[i].value.isdigit() for i in found.values())
        if numeric and day.day == day.month:
            raise Unlearnable(
                f"Its date, {day}, does not show which field takes the day and which the month.",
                "Run the task once with another date.",
            )
        for (_, spelling), i in found.items():
            _use_slot(steps, i, template.slot(name, spelling))


def _use_slot(steps: list[SkillStep], at: int, slot: str) -> None:
    """Replace a step's literal value with `slot`, there and in the writes that carry it."""
    literal, target = steps[at].value, steps[at].target
    field = target.field if target else ""

    def carried(fields: dict[str, str]) -> dict[str, str]:
        names = [field] if field in fields else fields
        return fields | {name: slot for name in names if fields[name] == literal}

    steps[at] = steps[at].but(value=slot)
    for i in range(at, len(steps)):
        writes = [write.but(fields=carried(write.fields)) for write in steps[i].writes]
        steps[i] = steps[i].but(writes=writes)
