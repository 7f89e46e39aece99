"""What belongs to the record that a run happened to work on, and so is no condition of a skill."""

from collections.abc import Collection

from evoskill.learning.tasks.slots import to_template, to_template_strict
from evoskill.model import template
from evoskill.model.template import Values
from evoskill.model.text import is_telling
from evoskill.model.trajectory import Run

_OWN = "record "  # no parameter's name has a space


def record_texts(run: Run, values: Values) -> set[str]:
    """The other cells of the rows that the task's values picked, and its form's other entries."""
    texts: set[str] = set()
    for step in run.steps:
        if (target := step.target) is None:
            continue
        cells = [cell.text for cell in step.screen.cells(target) if target.column]
        named = any(template.names(to_template_strict(text, values)) for text in cells)
        if named:
            commands = {e.name for e in step.screen.controls if e.role == "button"}
            texts |= {text for text in cells if text not in commands and text != target.name}
        if step.sent and texts:
            texts |= {e.value for e in step.screen.controls if e.takes_text}
    return {t for t in texts if is_telling(t) and not template.names(to_template(t, values))}


def without_record(text: str, values: Values, of_record: Collection[str]) -> str:
    """The text as a template, in which the record's own texts may be any."""
    own = {f"{_OWN}{number}": part for number, part in enumerate(sorted(of_record))}
    general = template.generalise(text, {**values, **own}, respelled=False)
    if own.keys().isdisjoint(template.names(general)):
        return to_template(text, values)
    loose = template.rename(general, dict.fromkeys(own, "*"))
    return loose if loose != template.ANYTHING else to_template(text, values)
