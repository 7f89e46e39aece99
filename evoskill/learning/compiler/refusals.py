"""What the compiler refuses in a run. It raises the first, or notes them all and goes on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from evoskill.learning.compiler.operations import Operation
from evoskill.learning.errors import Unlearnable
from evoskill.model.skill import SkillStep

Check = Callable[[list[Operation], list[SkillStep]], str | None]
"""Objects to steps by raising Unlearnable, or by returning why."""


class Refusal(NamedTuple):
    """One reason why a run gives no faithful skill."""

    why: str
    at: int | None
    """The index of the run's input that it is about. In a `Draft`, that of the skill's step."""


class Refusals:
    """The refusals of one compilation. Unless it is `lenient`, the first is raised."""

    def __init__(self, *, lenient: bool = False) -> None:
        self.lenient = lenient
        self.noted: list[Refusal] = []

    @contextmanager
    def noting(self, at: int | None = None) -> Iterator[None]:
        """A stage that may be left out. `at` is the input that it works on."""
        try:
            yield
        except Unlearnable as problem:
            if not self.lenient:
                raise
            self.noted.append(Refusal(problem.why, at))

    def check(self, check: Check, ops: list[Operation], steps: list[SkillStep]) -> str:
        """What the check returns. If lenient, each step that it objects to is noted."""
        if not self.lenient:
            return check(ops, steps) or ""
        cleared: list[int] = []
        for index, op in enumerate(ops):
            tried = [*cleared, index]
            with self.noting(op.step.index):
                if why := check([ops[i] for i in tried], [steps[i] for i in tried]):
                    raise Unlearnable(why)
                cleared = tried
        with suppress(Unlearnable):
            return check(ops, steps) or ""
        return ""

    def by_step(self, inputs: Sequence[int]) -> list[Refusal]:
        """The noted ones, each at its step. `inputs` has the index of each step's input.

        An input that became no step is shown at the step before it.
        """

        def step(at: int) -> int:
            earlier = (i for i, own in enumerate(inputs) if own <= at)
            return max(earlier, key=inputs.__getitem__, default=0)

        return [Refusal(why, None if at is None else step(at)) for why, at in self.noted]
