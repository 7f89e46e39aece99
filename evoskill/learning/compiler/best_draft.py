"""Pick one run of a task template as the base of a draft, and generalise it over the others."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from evoskill.learning.compiler.composite import Draft, compile_run
from evoskill.learning.compiler.generalise import generalise_with
from evoskill.learning.compiler.list_reads import with_empty_texts
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.trajectory import Run

_MAX_RUNS = 6


def best_draft(
    runs: Sequence[Run],
    task_template: TaskTemplate,
    origin: str,
    supporting_runs: Sequence[Run] = (),
    *,
    branching: bool = True,
    withheld: Collection[str] = (),
) -> tuple[Draft, Run]:
    """The draft and its base run, which is the most general and then the shortest one.

    `supporting_runs` help to generalise the base, but rank last as a base themselves. If the runs
    entered different values that their tasks do not give, they are compiled again on the
    assumption that each copied its value from a screen. The parameters in `withheld` are not
    looked for in the runs.
    """

    def compile_one(
        run: Run, values: dict[str, str], constant: Collection[str] | None = None
    ) -> Draft:
        used = {name: value for name, value in values.items() if name not in withheld}
        return compile_run(run, task_template, used, origin, constant=constant, branching=branching)

    draft, source = _generalised_draft(runs, task_template, supporting_runs, compile_one)
    if draft.disproved:
        entered = [{s.value or "" for s in run.steps} for run in (*runs, *supporting_runs)]
        with suppress(Unlearnable):
            copying = partial(compile_one, constant=set.intersection(*entered))
            with_copies, run = _generalised_draft(runs, task_template, supporting_runs, copying)
            if not (with_copies.disproved or with_copies.suspected_constant):
                return with_copies, run
    return draft, source


def _generalised_draft(
    runs: Sequence[Run],
    task_template: TaskTemplate,
    supporting_runs: Sequence[Run],
    compile_one: Callable[..., Draft],
) -> tuple[Draft, Run]:
    drafts, problems = [], []
    for run in [*runs, *supporting_runs][:_MAX_RUNS]:
        if (values := task_template.values(run)) is None:
            continue
        try:
            drafts.append((compile_one(run, values), run))
        except Unlearnable as problem:
            problems.append(problem)
    if not drafts:
        if problems:
            raise problems[0]
        raise Unlearnable("Its values cannot be told from its wording.")

    def rank(pair: tuple[Draft, Run]) -> tuple[object, ...]:
        """The lowest becomes the base."""
        draft, run = pair
        steps = [step for step in draft.skill.steps if not step.login]
        pinned = sum(parameter.pinned for parameter in draft.skill.parameters)
        logs_in = len(steps) < len(draft.skill.steps)
        return (
            run in supporting_runs,
            not run.passed,
            pinned,
            not any(step.each for step in steps),
            draft.skill.task != task_template.text,  # it has a list of one length only
            not logs_in,
            len(steps),
            len(draft.ambiguous_parameters),
        )

    (draft, source), *others = sorted(drafts, key=rank)
    for other, run in others:
        if run.passed:
            draft = generalise_with(draft, other)
    for run in (run for run in (*runs, *supporting_runs) if run.passed):
        if [] in run.outputs.values():
            values = task_template.values(run) or {}
            draft = replace(draft, skill=with_empty_texts(draft.skill, source, run, values))
    return draft, source
