"""What a run hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evoskill.model.trajectory import Run, Shadow, Usage

Marker = Callable[[str, bool, int | None, str | None], Run]


@dataclass(frozen=True)
class SentWrite:
    """A write that left the browser, redacted, with its outcome."""

    method: str
    url: str
    fields: dict[str, str]
    outcome: str


class RunResult:
    """The outcome of one run: its status, outputs, writes and cost."""

    def __init__(self, run: Run, marker: Marker) -> None:
        self._marker = marker
        self.run_id: str = run.id
        self.status: str = run.status
        """"success", "failed", "unverified", "unknown" or "needs_approval"."""
        self.reason: str = run.reason
        self.outputs: dict[str, Any] = run.outputs
        self.writes = [SentWrite(w.method, w.url, w.fields, w.outcome) for w in run.writes]
        self.skills: list[str] = run.skills
        """Ids of the skills that fired."""
        self.agent_calls: int = run.agent_calls
        self.usage: Usage = run.usage
        self.seconds: float = run.seconds
        self.shadow: Shadow | None = run.shadow

    def mark(self, success: bool, *, step: int | None = None, instead: str | None = None) -> None:
        """Give a person's verdict.

        For a failure, `step` (from 1) is the one that went wrong, and `instead` names the control
        that it should have used.
        """
        run = self._marker(self.run_id, bool(success), step, instead)
        self.status, self.reason = run.status, run.reason

    def __repr__(self) -> str:
        return f"RunResult({self.run_id}, {self.status}: {self.reason})"
