"""What replay has shown about a skill."""

from typing import Literal

from evoskill.model.base import Data

Basis = Literal["sandbox", "recording", "person", "live"]
"""What judged a skill. "live" is a real task on which a composite was on trial."""


class Trial(Data):
    """One task, replayed with the candidate and without it. None means that it was not run."""

    task: str
    variation: str = ""
    passed_without: bool | None = None
    passed_with: bool
    fired: bool
    went_wrong: bool = False
    """A composite wrote wrongly, or ran to its end and had not done the task."""
    agent_calls: int = 0
    detail: str = ""
    run: str = ""
    """The live run that this was, or whose recording was replayed."""


class Evidence(Data):
    basis: Basis
    trials: list[Trial] = []
    varied: list[Trial] = []
    """Replays in changed environments. They record where it holds."""
    other_values: bool = False
    doubtful_step: int | None = None
    """The step, from 0, for which it was refused, or at which a replay stopped."""
    shortcut: str = ""
    """An address, without its origin, from which a replay did the task without its first steps."""

    @property
    def weak(self) -> bool:
        return self.basis != "sandbox"

    @property
    def confidence(self) -> float:
        start = {"sandbox": 0.8, "recording": 0.55, "live": 0.55, "person": 0.4}[self.basis]
        return start if self.other_values else start - 0.1

    def __str__(self) -> str:
        if not self.trials:
            return "a person's correction (weaker)" if self.basis == "person" else "not replayed"
        passed = sum(trial.passed_with for trial in self.trials)
        where = "on real tasks" if self.basis == "live" else f"in the {self.basis}"
        said = f"{passed}/{len(self.trials)} {where}" + " (weaker)" * self.weak
        stops = [trial.variation for trial in self.varied if not trial.passed_with]
        return f"{said}; stops with {', '.join(stops)}" if stops else said
