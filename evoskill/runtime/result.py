"""What a run hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evoskill.model.retry import is_safe_to_retry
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
        self.code: str = run.code
        """A stable word for why it ended, such as "no_skill" or "not_found"."""
        self.reason: str = run.reason
        self.safe_to_retry: bool = is_safe_to_retry(run)
        """Nothing was written, or can have been."""
        self.closest: str = run.closest
        """If no skill took the task: which came closest, and why it did not fit."""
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
        self.status, self.code, self.reason = run.status, run.code, run.reason

    def to_dict(self) -> dict[str, Any]:
        """What a model or a queue needs to know of it, as plain data."""
        names = ("run_id", "status", "code", "reason", "safe_to_retry", "outputs")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return f"RunResult({self.run_id}, {self.status}: {self.reason})"
