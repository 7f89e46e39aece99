"""What `learn` did."""

from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[int, int, str], object]
"""Called with the kinds of task that are done, their total, and what is being tried."""


@dataclass(frozen=True)
class SkillOutcome:
    """What became of one candidate."""

    id: str
    name: str
    kind: str
    """"atomic" or "composite"."""
    state: str
    """"active", "pending" (waits for approval), "trial" or "rejected"."""
    description: str
    evidence: str
    reason: str = ""


@dataclass(frozen=True)
class RunNote:
    """Why a run taught nothing, and what would change that."""

    run_id: str
    task: str
    why: str
    remedy: str = ""


@dataclass
class LearnReport:
    """What one `learn` admitted, rejected and passed over, and what that cost."""

    skills: list[SkillOutcome] = field(default_factory=list)
    """Every candidate that reached the gate, the rejected ones included."""
    notes: list[RunNote] = field(default_factory=list)
    replays: int = 0
    agent_runs: int = 0
    cost: float = 0
    """US dollars that the agent and the judge spent on models."""
    seconds: float = 0

    @property
    def admitted(self) -> list[SkillOutcome]:
        return [skill for skill in self.skills if skill.state != "rejected"]

    def __str__(self) -> str:
        lines = [
            f"{s.state}: {s.name} ({s.reason or s.evidence}). {s.description}" for s in self.skills
        ]
        lines += [f"run {n.run_id} taught nothing: {n.why} {n.remedy}".strip() for n in self.notes]
        return "\n".join(lines) or "There was nothing new to learn from."
