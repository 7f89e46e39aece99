"""One draft out of all the passing runs of a kind."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from evoskill.learning.compiler.composite import Draft, compile_run
from evoskill.learning.compiler.generalise import generalise_with
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.trajectory import Run

_MAX_RUNS = 6


def best_draft(
    runs: Sequence[Run],
    kind: TaskTemplate,
    origin: str,
    witnesses: Sequence[Run] = (),
    *,
    branching: bool = True,
) -> tuple[Draft, Run]:
    """The most general and then the shortest run is the base; the others correct it.

    `witnesses` may correct the base, but not be it. Where the runs entered different things that
    their tasks do not give, each may have read its entry off a screen.
    """
    compiled = partial(compile_run, origin=origin, branching=branching)
    draft, source = _merged(runs, kind, witnesses, compiled)
    if draft.disproved:
        entered = [{s.value or "" for s in run.steps} for run in (*runs, *witnesses)]
        with suppress(Unlearnable):
            copying = partial(compiled, constant=set.intersection(*entered))
            reader, run = _merged(runs, kind, witnesses, copying)
            if not (reader.disproved or reader.suspicion):
                return reader, run
    return draft, source


def _merged(
    runs: Sequence[Run],
    kind: TaskTemplate,
    witnesses: Sequence[Run],
    compiled: Callable[..., Draft],
) -> tuple[Draft, Run]:
    drafts, problems = [], []
    for run in [*runs, *witnesses][:_MAX_RUNS]:
        if (values := kind.values(run)) is None:
            continue
        try:
            drafts.append((compiled(run, kind, values), run))
        except Unlearnable as problem:
            problems.append(problem)
    if not drafts:
        raise (
            problems[0] if problems else Unlearnable("Its values cannot be told from its wording.")
        )

    def rank(pair: tuple[Draft, Run]) -> tuple[object, ...]:
        draft, run = pair
        steps = [step for step in draft.skill.steps if not step.login]
        pinned = sum(parameter.pinned for parameter in draft.skill.parameters)
        logs_in = len(steps) < len(draft.skill.steps)
        return (
            run in witnesses,
            not run.passed,
            pinned,
            not any(step.each for step in steps),
            not logs_in,
            len(steps),
            len(draft.doubtful),
        )

    (draft, source), *others = sorted(drafts, key=rank)
    for other, run in others:
        if run.passed:
            draft = generalise_with(draft, other)
    return draft, source
