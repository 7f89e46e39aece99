"""Entries that the task does not spell out: a part of one of its dates, or a value off a screen."""

from collections.abc import Collection, Sequence
from itertools import product

from evoskill.learning.compiler import postcondition
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import to_template
from evoskill.model import template
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import DATE_ORDERS, DATE_PARTS, as_date, spell
from evoskill.model.template import Values
from evoskill.model.text import mentions
from evoskill.model.trajectory import Run

_ENTERED = ("fill", "select")


def with_copies(
    run: Run, moves: list[Operation], values: Values, constants: Collection[str]
) -> list[Operation]:
    """The moves, with a reading before each entry that repeats what one place on a screen shows."""
    moves, asked = list(moves), " ".join([run.task.text, *run.task.steps])
    for move in [m for m in moves if m.kind in _ENTERED and m.text and not m.step.screen.is_login]:
        at = next(i for i, other in enumerate(moves) if other is move)
        read = [m.step.value for m in moves[:at] if m.kind == "read"]
        given = mentions(asked, move.text) or template.names(to_template(move.text, values))
        if given or move.text in (*read, *constants) or move.kept:
            continue
        own = {m.target.ref for m in moves[: at + 1] if m.target and m.kind in _ENTERED}
        for i in reversed(range(at + 1)):
            screen = moves[i].first.screen
            others = screen.but(elements=[e for e in screen.elements if e.ref not in own])
            if source := postcondition.source(others, move.text):
                name = f"copied_{len(read) + 1}" if read else "copied"
                moves.insert(i, postcondition.reading(run, screen, source, name, move.text))
                break
    return moves


def readings_used(moves: Sequence[Operation], steps: list[SkillStep]) -> dict[str, str]:
    """Make each later entry of what was read depend on that reading. Returns those readings."""
    used = {}
    for i, (move, step) in enumerate(zip(moves, steps, strict=True)):
        text = move.step.value if move.kind == "read" else None
        for j in range(i + 1, len(steps)) if text else ():
            if text and steps[j].kind in _ENTERED and steps[j].value == template.literal(text):
                _derive(steps, j, template.slot(step.output))
                used[step.output] = text
    return used


def order_dates(steps: list[SkillStep], values: Values) -> None:
    """Where a date with slashes went into a field as ISO, that shows how to read it."""
    for (name, value), order in product(values.items(), DATE_ORDERS):
        for i, step in enumerate(steps):
            if step.kind in _ENTERED and step.value == spell(value, order):
                _derive(steps, i, template.slot(name, order))


def split_dates(steps: list[SkillStep], values: Values) -> None:
    """Where the day, the month and the year of a date each went into a field, say so."""
    for name, value in values.items():
        day = as_date(value)
        found: dict[tuple[str, str], int] = {}
        for part, spellings in DATE_PARTS.items() if day else ():
            for i, step in enumerate(steps):
                fitting = [s for s in spellings if spell(value, s) == step.value]
                if fitting and step.kind in _ENTERED and i not in found.values():
                    found[part, fitting[0]] = i
                    break
        if day is None or len(found) < len(DATE_PARTS):
            continue
        numeric = all(steps[i].value.isdigit() for i in found.values())
        if numeric and day.day == day.month:
            raise Unlearnable(
                f"Its date, {day}, does not show which field takes the day and which the month.",
                "Run the task once with another date.",
            )
        for (_, spelling), i in found.items():
            _derive(steps, i, template.slot(name, spelling))


def _derive(steps: list[SkillStep], at: int, slot: str) -> None:
    """The step enters `slot`, and the write that carries the entry carries that."""
    literal, target = steps[at].value, steps[at].target
    field = target.field if target else ""

    def carried(fields: dict[str, str]) -> dict[str, str]:
        names = [field] if field in fields else fields
        return fields | {name: slot for name in names if fields[name] == literal}

    steps[at] = steps[at].but(value=slot)
    for i in range(at, len(steps)):
        writes = [write.but(fields=carried(write.fields)) for write in steps[i].writes]
        steps[i] = steps[i].but(writes=writes)
