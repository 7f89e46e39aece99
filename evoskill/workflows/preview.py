"""The rows that are known before a workflow starts, checked, and as they will be used."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.conversion import for_skill, number_in, with_convention
from evoskill.model.skill import Skill
from evoskill.workflows.checking import at_step
from evoskill.workflows.definition import TESTS, Step
from evoskill.workflows.rows import row_references, rows_of
from evoskill.workflows.scope import Scope, as_text, evaluate, filled, holds, lookup, slots_in
from evoskill.workflows.tasks import TaskMaker, require_named


class KnownLoop(NamedTuple):
    title: str
    rows: list[Any]
    used: list[dict[str, str]]
    """For each row, what its steps make of it, by reference or by parameter."""
    notes: list[str]


def known_loops(maker: TaskMaker, inputs: Scope, folder: Path) -> list[KnownLoop]:
    """Each loop that is sure to run, and whose rows are known. Raises InputError for a bad row."""
    found, steps = [], maker.definition.steps
    inputs = with_convention(dict(inputs), maker.convention)
    for loop in (step for step in steps if step.is_loop):
        earlier = (s for step in steps[: steps.index(loop)] for s in step.nested())
        may_be_written = loop.csv and any(step.call for step in earlier)
        if may_be_written or not _is_known(loop.texts("each", "csv"), inputs):
            continue
        with at_step(loop):
            rows, notes = rows_of(loop, inputs, folder, maker.convention)
            trial = _Trial(maker, loop)
            used = [
                trial.of(number, {**inputs, loop.row: row}) for number, row in enumerate(rows, 1)
            ]
        found.append(KnownLoop(loop.title, rows, used, notes))
    return found


def _is_known(texts: Iterable[str], scope: Scope) -> bool:
    return all(slot.name.partition(".")[0] in scope for slot in slots_in(texts))


class _Trial:
    """Takes a row through the steps that it is sure to meet, and through no other branch."""

    def __init__(self, maker: TaskMaker, loop: Step) -> None:
        self._maker, self._loop, self._convention = maker, loop, maker.convention
        steps = {id(step): step for step in loop.nested()}
        self._references = cache(lambda key: row_references(loop, [steps[key]]))
        self._skill = cache(lambda key: maker.skill(steps[key]))

    def of(self, number: int, scope: Scope) -> dict[str, str]:
        try:
            return self._through(self._loop.steps, scope)
        except InputError as error:
            raise InputError(f"{self._loop.row} {number}: {error}") from None

    def _through(self, steps: Sequence[Step], scope: Scope) -> dict[str, str]:
        used: dict[str, str] = {}
        for step in steps:
            used |= self._referred_to(step, scope)
            if step.skill:
                used |= self._converted(step, self._skill(id(step)), scope)
            elif step.value is not None and _is_known(step.texts("value", *TESTS), scope):
                is_met = holds(step, scope, self._convention)
                if step.above or step.below:
                    value = as_text(evaluate(step.value, scope), step.title)
                    used[step.title] = number_in(value, self._convention) or value
                used |= self._through(step.then if is_met else step.otherwise, scope)
        return used

    def _referred_to(self, step: Step, scope: Scope) -> dict[str, str]:
        wordings, used, said = [*step.texts("task", "directions")], dict[str, str](), {}
        for slot in self._references(id(step)):
            is_text = not isinstance(lookup(slot.name, scope), dict | list)
            if is_text or slot.spelling or slot in slots_in(wordings):
                used[template.slot(*slot)] = said[slot.name] = filled(slot, scope)
        for text in wordings:
            require_named(text, dict.fromkeys(template.names(text), "later") | said)
        return used

    def _converted(self, step: Step, skill: Skill, scope: Scope) -> dict[str, str]:
        """The values that the skill will enter in another form than they are given in."""
        used: dict[str, str] = {}
        for name, text in step.given.items():
            is_known = isinstance(text, str) and _is_known([text], scope)
            if is_known and isinstance(value := evaluate(text, scope), str):
                entered = for_skill(skill, name, value, self._convention)
                used |= {f"{step.skill}: {name}": entered} if entered != value else {}
        return used
