"""What replay has shown about a skill."""

from typing import Literal

from evoskill.model.base import Data


class Trial(Data):
    """One task, replayed with the candidate and without it."""

    task: str
    variation: str = ""
    passed_without: bool | None = None
    passed_with: bool
    fired: bool
    agent_calls: int = 0
    detail: str = ""
    run: str = ""


class Evidence(Data):
    basis: Literal["sandbox", "recording", "person"]
    trials: list[Trial] = []
    varied: list[Trial] = []
    """Replays in changed environments. They record where it holds."""
    other_values: bool = False

    @classmethod
    def of_sandbox(cls, trials: list[Trial]) -> "Evidence":
        done = {trial.task for trial in trials if trial.passed_with and trial.fired}
        return cls(basis="sandbox", trials=trials, other_values=len(done) > 1)

    @property
    def weak(self) -> bool:
        return self.basis != "sandbox"

    @property
    def confidence(self) -> float:
        start = {"sandbox": 0.8, "recording": 0.55, "person": 0.4}[self.basis]
        return start if self.other_values else start - 0.1

    def __str__(self) -> str:
        if not self.trials:
            return "a person's correction (weaker)"
        passed = sum(trial.passed_with for trial in self.trials)
        said = f"{passed}/{len(self.trials)} in the {self.basis}" + " (weaker)" * self.weak
        stops = [trial.variation for trial in self.varied if not trial.passed_with]
        return f"{said}; stops with {', '.join(stops)}" if stops else said
