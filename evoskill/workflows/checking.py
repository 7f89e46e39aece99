"""All that can be found wrong with a workflow before its first write."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evoskill.errors import InputError, NotFoundError
from evoskill.model import template
from evoskill.model.spelling import SPELLINGS
from evoskill.workflows.definition import INNER, OUTER, Definition, Step
from evoskill.workflows.rows import row_references, rows_of
from evoskill.workflows.scope import Scope, filled, lookup, slots_in
from evoskill.workflows.tasks import TaskMaker, require_named

Functions = Mapping[str, Callable[..., Any]]


@contextmanager
def _at(step: Step) -> Iterator[None]:
    try:
        yield
    except (InputError, NotFoundError) as error:
        raise InputError(f"step `{step.title}`: {error}") from None


def check_names(definition: Definition) -> None:
    inputs = {*definition.inputs, *definition.defaults}
    if both := sorted(inputs & {*definition.secret_names}):
        raise InputError(f"{both[0]!r} is both an input and a secret")
    _require_known([definition.url or ""], inputs)
    known = _names_after(definition.steps, inputs)
    for given in definition.outputs.values():
        _require_known([given] if isinstance(given, str) else given, known)


def _names_after(steps: Sequence[Step], known: set[str]) -> set[str]:
    """The two sides of a branch may give one id, and later steps then get whichever ran."""
    for step in steps:
        with _at(step):
            _require_known(step.texts(*OUTER), known)
            _require_known(step.texts(*INNER), known | step.given.keys())
            if taken := sorted(known & {step.id, step.row if step.is_loop else None}):
                raise InputError(f"the name {taken[0]!r} is taken; give another `id` or `as`")
        _names_after(step.steps, known | {step.row})
        known = _names_after(step.then, known) | _names_after(step.otherwise, known)
        known |= {step.id} if step.id else set()
    return set(known)


def _require_known(texts: Iterable[str], known: set[str]) -> None:
    for name, spelling in slots_in(texts):
        if name.partition(".")[0] not in known:
            raise InputError(
                f"{{{name}}} is no input, row or earlier step's id"
                f" (there are: {', '.join(sorted(known)) or 'none'}; write {{{{ for a brace)"
            )
        if spelling not in (*SPELLINGS, "url"):
            raise InputError(f"{spelling!r} is none of {', '.join(SPELLINGS[1:])}")


def check_functions(definition: Definition, functions: Functions) -> None:
    for step in (step for step in definition.nested() if step.call):
        with _at(step):
            if not callable(function := functions.get(step.call or "")):
                names = ", ".join(sorted(functions)) or "none"
                raise InputError(f"no function of that name is registered (there are: {names})")
            try:
                inspect.signature(function).bind(**step.given)
            except TypeError as error:
                raise InputError(f"the function does not take these values: {error}") from None
            except ValueError:
                continue  # a built-in with no signature


def check_tasks(maker: TaskMaker) -> None:
    for step in (step for step in maker.definition.nested() if step.skill or step.task):
        with _at(step):
            if step.skill:
                maker.skill(step)
            maker.check_start(step)


def known_rows(definition: Definition, inputs: Scope, folder: Path) -> list[tuple[str, list[Any]]]:
    """The checked rows of each loop that is sure to run, where they are known at the start."""
    found = []
    for loop in (step for step in definition.steps if step.is_loop):
        roots = {slot.name.partition(".")[0] for slot in slots_in(loop.texts("each", "csv"))}
        earlier = definition.steps[: definition.steps.index(loop)]
        may_be_written = loop.csv and any(s.call for step in earlier for s in step.nested())
        if may_be_written or not roots <= inputs.keys():
            continue
        with _at(loop):
            rows = rows_of(loop, inputs, folder)
            _check_rows(loop, rows)
        found.append((loop.title, rows))
    return found


def _check_rows(loop: Step, rows: list[Any]) -> None:
    """Against the steps that each row meets: a row may lack what only a branch uses."""
    references = row_references(loop, loop.steps)
    wordings = [text for step in loop.steps for text in step.texts("task", "directions")]
    worded = [slot for slot in slots_in(wordings) if slot in references]
    for number, row in enumerate(rows, 1):
        scope = {loop.row: row}
        try:
            for slot in references:
                lookup(slot.name, scope)
                if slot.spelling:
                    filled(slot, scope)
            said = {slot.name: filled(slot, scope) for slot in worded}
            for text in wordings:
                require_named(text, dict.fromkeys(template.names(text), "later") | said)
        except InputError as error:
            raise InputError(f"{loop.row} {number}: {error}") from None
