"""What `learn` did."""

from collections.abc import Callable
from dataclasses import dataclass, field

from evoskill.model.skill import StoredSkill

Progress = Callable[[int, int, str], object]
"""Called with the kinds of task that are done, their total, and what is being tried."""
TRIAL_ADVICE = (
    "A skill on trial writes only what `approve` confirms. Without that hook the agent does the "
    "task, and the skill is compared with it. Judge such a run, and learn again."
)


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

    @classmethod
    def of(cls, stored: StoredSkill) -> "SkillOutcome":
        skill, evidence = stored.skill, str(stored.evidence)
        return cls(
            stored.id, stored.name, skill.kind, stored.state, skill.describe(), evidence,
            stored.reason,
        )  # fmt: skip


@dataclass(frozen=True)
class WaitingNote:
    """Why a candidate goes on waiting, and what would settle it."""

    id: str
    name: str
    version: int
    why: str
    remedy: str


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
    partial: list[SkillOutcome] = field(default_factory=list)
    """The skills for only a first part of a task, or for its route. Their runs have a note too."""
    drafts: list[SkillOutcome] = field(default_factory=list)
    """What the runs that the compiler refused have left to be mended. Their notes name them."""
    waiting: list[WaitingNote] = field(default_factory=list)
    """The edits, imports and merges that nothing could judge, and that are not on trial."""

    @property
    def admitted(self) -> list[SkillOutcome]:
        """The candidates that were not rejected: in service, waiting for approval, or on trial."""
        return [skill for skill in self.skills if skill.state != "rejected"]

    @property
    def on_trial(self) -> list[SkillOutcome]:
        """Those of `admitted` that real tasks have yet to prove."""
        return [skill for skill in self.skills if skill.state == "trial"]

    def __str__(self) -> str:
        lines = [
            f"{s.state}: {s.name} ({s.reason or s.evidence}). {s.description}" for s in self.skills
        ]
        if self.on_trial:
            lines.append(TRIAL_ADVICE)
        lines += [f"partial: {s.name}. {s.description}" for s in self.partial]
        lines += [
            f"waiting: {w.name}, version {w.version}. {w.why} {w.remedy}" for w in self.waiting
        ]
        lines += [f"run {n.run_id} taught nothing: {n.why} {n.remedy}".strip() for n in self.notes]
        return "\n".join(lines) or "There was nothing new to learn from."
