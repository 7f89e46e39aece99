"""What a composite's trials can be too few, or too alike, to settle."""

from collections.abc import Sequence

from evoskill.learning.compiler import hardcoded_values
from evoskill.learning.compiler.composite import Draft
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.trajectory import Run


def unsettled_value(
    draft: Draft, template: TaskTemplate, sources: Sequence[Run], passed: Sequence[Run]
) -> str | None:
    """A value that may be built in, and that the draft's `passed` replays did not vary."""
    done = {run.task.text for run in passed}
    untried = {run.task.text for run in sources} - done
    if draft.suspected_constant and (len(done) < 2 or (draft.disproved and untried)):
        return f"{draft.suspected_constant} {hardcoded_values.REMEDY}"
    for name in sorted(draft.ambiguous_parameters):
        if all((template.values(run) or {}).get(name) == draft.values[name] for run in passed):
            return (
                f"The value of {name!r} was entered twice, and only a task with another "
                "value can show whether both are the parameter."
            )
    return None
