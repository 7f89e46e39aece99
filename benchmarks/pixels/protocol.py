"""One task: a demonstration, learning in a sandbox, and then the skill alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any, Protocol

from benchmarks.tasks import Verdict
from evoskill import Library, RunResult, Sandbox, Task, WrappedAgent

CONDITIONS = ("other values", "moved window", "125% scale", "dark theme")
SHOWN, GATED, REPLAYED = 0, (1, 2), (3, 4, 5, 6)
"""The seeds of the values. Each condition has its own."""


@dataclass(frozen=True)
class Attempt:
    result: RunResult
    verdict: Verdict


class Ground(Protocol):
    """An application with its tasks."""

    names: Sequence[str]
    agent: Any

    def settings(self, condition: str) -> dict[str, Any]: ...

    def task(self, name: str, seed: int) -> Task: ...

    def sandbox(self, name: str) -> Sandbox: ...

    def attempt(self, agent: WrappedAgent, name: str, seed: int, condition: str) -> Attempt:
        """On fresh data, and judged by what the application has stored."""


def measure(ground: Ground, name: str, folder: Path) -> dict[str, Any]:
    def library(condition: str = "", **more: Any) -> Library:
        # The gate does not try other looks, so the skill has met nothing but 100% and light.
        return Library(
            folder, gate_variations=[], gate_tasks=2, **ground.settings(condition), **more
        )

    with library() as learning:
        shown = ground.attempt(learning.wrap(ground.agent, approve=_yes), name, SHOWN, "")
        shown.result.mark(shown.verdict.passed)
        notes = [f"The demonstration failed. {shown.result.reason} {shown.verdict}"]
        learned = False
        if shown.verdict.passed:
            report = learning.learn(ground.sandbox(name), approve=_yes)
            learned = any(s.kind == "composite" and s.state == "active" for s in report.skills)
            notes = [s.reason for s in report.skills] + [note.why for note in report.notes]
    outcome: dict[str, Any] = {"learned": learned, "why": "" if learned else " ".join(notes)}
    for condition, seed in zip(CONDITIONS, REPLAYED, strict=True) if learned else ():
        with library(condition, frozen=True) as frozen:
            began = monotonic()
            attempt = ground.attempt(frozen.wrap(None, approve=_yes), name, seed, condition)
        passed, result = attempt.verdict.passed, attempt.result
        outcome[condition] = {
            "completed": passed,
            "status": result.status,
            "wrong_writes": list(attempt.verdict.wrong_writes),
            "seconds": round(monotonic() - began, 1),
            "why": "" if passed else result.reason,
        }
    return outcome


def _yes(request: object) -> bool:
    return True
