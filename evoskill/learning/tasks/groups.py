"""Runs grouped by task template and origin."""

from dataclasses import dataclass, field

from evoskill.learning.tasks.infer_across_runs import add_examples, infer_template
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.trajectory import Run

_COMPARED_RUNS = 200  # each run is compared with this many of the newest


@dataclass
class TaskGroup:
    """The runs of one task template on one origin."""

    template: TaskTemplate
    origin: str
    runs: list[Run] = field(default_factory=list)
    """Those not yet studied, the newest first."""
    earlier: list[Run] = field(default_factory=list)
    """Passing runs that were studied before, and still serve as second examples."""
    searched: set[str] = field(default_factory=set)
    """`Run.searched` of the earlier runs."""
    is_covered: bool = False
    """An admitted skill does this task, and none of the runs shows it falling short."""

    @property
    def failed(self) -> list[Run]:
        return [run for run in self.runs if run.status == "failed"]

    @property
    def passed(self) -> list[Run]:
        return [run for run in (*self.runs, *self.earlier) if run.passed]

    @property
    def sources(self) -> list[Run]:
        """What a skill may be compiled from. A sandbox's check can vouch for an unjudged run."""
        return [
            *self.passed,
            *(run for run in self.runs if run.status == "unverified" and run.steps),
        ]

    def matches(self, run: Run) -> bool:
        return run.origin == self.origin and self.template.values(run) is not None


def group_runs(runs: list[Run]) -> list[TaskGroup]:
    """A passing run shows the most about its task's values, so those set the templates."""
    groups: list[TaskGroup] = []
    unparametrised = [run for run in runs if not run.task.params][:_COMPARED_RUNS]
    templates = {run.id: infer_template(run, unparametrised) for run in runs}

    def rank(run: Run) -> tuple[bool, bool, bool]:
        lists = any(p.separator for p in templates[run.id].parameters)
        return not run.passed, not run.steps, not lists

    for run in sorted(runs, key=rank):
        for group in (group for group in groups if group.origin == run.origin):
            group.template = add_examples(group.template, run)
        found = next((group for group in groups if group.matches(run)), None)
        if found is None:
            groups.append(found := TaskGroup(templates[run.id], run.origin))
        found.runs.append(run)
    return groups
