"""The record of one change that a person made, with what it takes to undo it."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from evoskill.model.base import Data, new_id, now
from evoskill.model.trajectory import Correction, Run


class Position(Data):
    """Where one skill stands."""

    name: str
    version: int
    state: str
    code: str
    reason: str
    merged_into: str
    waiting: int
    waiting_state: str


class Snapshot(Data):
    """All that a decision can change about skills and requests, or the part that one did change."""

    skills: dict[str, Position] = {}
    uses: dict[str, tuple[str, int, int]] = {}
    """By skill id: its name, and how many runs count for and against it."""
    rejections: dict[str, str] = {}
    """By "SKILL_ID VERSION", why that version may not serve."""
    requests: dict[str, str] = {}
    """By id, the state."""
    aliases: dict[str, str] = {}
    """By "SKILL_ID KEY", the alias as JSON."""

    def without(self, other: "Snapshot") -> Self:
        """The entries that the other lacks, or has otherwise."""

        def own(name: str) -> dict[str, Any]:
            theirs = getattr(other, name)
            return {k: v for k, v in getattr(self, name).items() if theirs.get(k) != v}

        return self.but(**{name: own(name) for name in type(self).model_fields})


class Verdict(Data):
    """The fields of a run that a person's verdict replaces."""

    status: str
    judge: str
    code: str
    reason: str
    correction: Correction | None
    changed_unseen: bool

    @classmethod
    def of(cls, run: Run) -> "Verdict":
        return cls(**{name: getattr(run, name) for name in cls.model_fields})


class DecisionRecord(Data):
    """A verdict, an answer to a request, or a change to a skill."""

    id: str = Field(default_factory=new_id)
    at: datetime = Field(default_factory=now)
    who: str
    subject: str
    """The id of the run, the request or the skill."""
    summary: str
    consequences: list[str] = []
    form: str = ""
    """Equal for two submissions of one form."""
    before: Snapshot = Snapshot()
    after: Snapshot = Snapshot()
    verdict: Verdict | None = None
    """The one that it replaced."""
    settled: list[str] = []
    """The ids of the writes that were in doubt until then."""
    undone_by: str = ""
    undone_at: datetime | None = None

    @property
    def touched(self) -> set[str]:
        """The ids of what it changed."""
        sides = (self.before, self.after)
        return {self.subject, *(id_ for side in sides for id_ in (*side.skills, *side.requests))}
