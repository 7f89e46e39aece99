"""What a loop goes over."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from evoskill.errors import InputError
from evoskill.language.locales import Convention, convention_of
from evoskill.model import template
from evoskill.model.conversion import with_convention
from evoskill.model.listing import INCOMPLETE
from evoskill.model.text import plain
from evoskill.workflows.definition import INNER, OUTER, Step
from evoskill.workflows.scope import Scope, evaluate, lookup, render, slots_in
from evoskill.workflows.tables.table import read_table


class Rows(NamedTuple):
    items: list[Any]
    notes: list[str]
    """How a file was read."""


def rows_of(step: Step, scope: Scope, folder: Path, convention: Convention) -> Rows:
    """A file that the workflow names lies beside it; one that an input names, where it is run."""
    notes: list[str] = []
    if step.csv is not None:
        given = isinstance(template.parse(step.csv)[0], template.Slot)
        path = (Path() if given else folder) / render(step.csv, scope)
        references = row_references(step, [s for one in step.steps for s in one.nested()])
        table = read_table(
            path, [reference.name.partition(".")[2] for reference in references],
            encoding=step.encoding, sheet=step.sheet, header=step.header, footer=step.footer,
            convention=convention_of(step.locale) if step.locale else convention,
        )  # fmt: skip
        for reference in references:
            lookup(reference.name, {step.row: dict.fromkeys(table.columns)})
        rows: Any = table.rows
        notes = table.notes
    else:
        _require_whole(step, scope)
        rows = evaluate(step.each, scope, lookup)
    if step.split and isinstance(rows, str):
        rows = [item.strip() for item in rows.split(step.split) if item.strip()]
    if not isinstance(rows, list):
        raise InputError(f"`{step.title}` needs a list, or text with `split`")
    if len(rows) > step.limit:
        raise InputError(f"`{step.title}` has {len(rows)} rows, and its `limit` is {step.limit}")
    return Rows(with_convention(rows, convention), notes)


def _require_whole(step: Step, scope: Scope) -> None:
    """A person may have settled a task whose list was read only in part."""
    for slot in slots_in([step.each] if isinstance(step.each, str) else []):
        holder, _, name = slot.name.rpartition(".")
        outputs = lookup(holder, scope) if holder else None
        short = outputs.get(INCOMPLETE) if isinstance(outputs, Mapping) else None
        if isinstance(short, list) and plain(name) in (plain(str(other)) for other in short):
            raise InputError(f"{{{slot.name}}} was not read to its end")


def row_references(loop: Step, steps: Iterable[Step]) -> list[template.Slot]:
    used = {slot for step in steps for slot in slots_in(step.texts(*OUTER, *INNER))}
    return sorted(slot for slot in used if slot.name.startswith(f"{loop.row}."))
