"""Runs grouped by the kind of their task."""

from dataclasses import dataclass, field

from evoskill.learning.kinds import Kind
from evoskill.model.trajectory import Run


@dataclass
class Topic:
    kind: Kind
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

    def takes(self, run: Run) -> bool:
        return run.origin == self.origin and self.kind.values(run) is not None


def group(runs: list[Run]) -> list[Topic]:
    """A passing run shows the most about its task's values, so those set the kinds."""
    topics: list[Topic] = []
    for run in sorted(runs, key=lambda run: not run.passed):
        topic = next((topic for topic in topics if topic.takes(run)), None)
        if topic is None:
            topics.append(topic := Topic(Kind.of_run(run), run.origin))
        topic.runs.append(run)
    return topics
