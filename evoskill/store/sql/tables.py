"""The SQL schema. A change here needs a migration in migrations/versions."""

from datetime import datetime

from sqlalchemy import MetaData
from sqlalchemy.orm import registry
from sqlmodel import Field, SQLModel


class Table(SQLModel, registry=registry(metadata=MetaData())):
    """The base of all tables. Its own registry keeps them out of a host's SQLModel.metadata."""


class RunRow(Table, table=True):
    """A run without its steps. `body` is its JSON, and `final` its last screen, gzipped."""

    __tablename__ = "runs"

    id: str = Field(primary_key=True)
    started: datetime = Field(index=True)
    mode: str
    status: str = Field(index=True)
    studied: bool = Field(default=False, index=True)
    body: str
    final: bytes


class StepRow(Table, table=True):
    """One step of a run, as gzipped JSON."""

    __tablename__ = "steps"

    run_id: str = Field(primary_key=True, foreign_key="runs.id")
    position: int = Field(primary_key=True)
    body: bytes


class SkillRow(Table, table=True):
    """What changes about a skill. What it does is in its versions."""

    __tablename__ = "skills"

    id: str = Field(primary_key=True)
    key: str = Field(unique=True)
    name: str = Field(unique=True)
    kind: str
    origin: str = Field(index=True)
    version: int
    state: str
    code: str = ""
    """That a person took it out. This stays, whatever its state, until a person brings it back."""
    reason: str = ""
    merged_into: str = ""
    """The id of the skill whose merge retired this one."""
    confidence: float = 0
    successes: int = 0
    failures: int = 0
    waiting: int = 0
    """The version that awaits validation or approval, or 0. It may be the current one."""
    waiting_state: str = ""
    family: str = Field(default="", index=True)
    """For an adaptation to another UI, the id of the skill that was learned first."""
    used: datetime | None = None


class EventRow(Table, table=True):
    """One entry in a skill's history."""

    __tablename__ = "skill_events"

    number: int | None = Field(default=None, primary_key=True)
    skill_id: str = Field(foreign_key="skills.id", index=True)
    at: datetime
    kind: str
    version: int
    detail: str
    current: int
    """The skill's current version afterwards."""
    state: str
    """The skill's state afterwards."""
    who: str = ""
    """The person whose decision it followed from, if any."""


class VersionRow(Table, table=True):
    """One version of a skill. Its body never changes; validation sets evidence and verdict."""

    __tablename__ = "skill_versions"

    skill_id: str = Field(primary_key=True, foreign_key="skills.id")
    version: int = Field(primary_key=True)
    body: str
    content_hash: str
    evidence: str
    rejection: str
    risk: str
    source_run: str
    validated: datetime
    platform: str
    fingerprint: str
    absorbs: str = ""
    """For a merge, the key of the skill that went into it."""


class GroundRow(Table, table=True):
    """A verdict on a live run that a version rests on. `body` is a `Ground` as JSON."""

    __tablename__ = "skill_grounds"

    skill_id: str = Field(primary_key=True, foreign_key="skills.id")
    version: int = Field(primary_key=True)
    run_id: str = Field(primary_key=True, index=True)
    body: str


class DecisionRow(Table, table=True):
    """One change that a person made. `body` is a `Decision` as JSON."""

    __tablename__ = "decisions"

    id: str = Field(primary_key=True)
    number: int = Field(unique=True)
    subject: str = Field(index=True)
    body: str


class VectorRow(Table, table=True):
    """One vector of a skill. `encoder` holds the name of its vector space."""

    __tablename__ = "skill_vectors"

    revision: int | None = Field(default=None, primary_key=True)
    skill_id: str = Field(foreign_key="skills.id", index=True)
    encoder: str
    vector: bytes


class FeedbackRow(Table, table=True):
    """The verdict on one use of a skill's version."""

    __tablename__ = "skill_feedback"

    skill_id: str = Field(primary_key=True, foreign_key="skills.id")
    run_id: str = Field(primary_key=True)
    version: int
    at: datetime
    succeeded: bool


class JournalRow(Table, table=True):
    """One live write, and what is known of its outcome."""

    __tablename__ = "journal"

    id: str = Field(primary_key=True)
    run_id: str = Field(index=True)
    at: datetime
    origin: str
    request: str
    digest: str
    outcome: str
    in_doubt: bool = Field(index=True)


class ApprovalRow(Table, table=True):
    """One request in the review queue."""

    __tablename__ = "approvals"

    id: str = Field(primary_key=True)
    at: datetime
    binding: str = Field(index=True)
    scope: str = Field(index=True)
    state: str
    body: str
    screenshot: bytes | None = None
    granted: datetime | None = None
    rejected: datetime | None = None
    """Kept apart, so that an approval has its own time again when its withdrawal is undone."""


class RequestIdRow(Table, table=True):
    """A caller's id for one request, and the latest run that was made for it."""

    __tablename__ = "request_ids"

    id: str = Field(primary_key=True)
    digest: str
    """Of what was asked."""
    run_id: str
    may_write: bool


class AliasRow(Table, table=True):
    """Another wording for a skill's task, and for that of its adaptations."""

    __tablename__ = "skill_aliases"

    skill_id: str = Field(primary_key=True, foreign_key="skills.id")
    key: str = Field(primary_key=True)
    run_id: str
    body: str
