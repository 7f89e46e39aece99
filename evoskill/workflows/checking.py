"""All that can be found wrong with a workflow before its first write."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from evoskill.errors import InputError, NotFoundError
from evoskill.model.spelling import SPELLINGS
from evoskill.workflows.definition import INNER, OUTER, Definition, Step
from evoskill.workflows.scope import slots_in
from evoskill.workflows.tasks import TaskMaker

Functions = Mapping[str, Callable[..., Any]]


@contextmanager
def at_step(step: Step) -> Iterator[None]:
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
        with at_step(step):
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
        with at_step(step):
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
        with at_step(step):
            if step.skill:
                maker.skill(step)
            maker.check_start(step)
