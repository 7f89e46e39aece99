"""How a skill moves between versions and states, inside a transaction. Each change is logged."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from evoskill.errors import InputError
from evoskill.model.base import new_id, now
from evoskill.model.confidence import confidence_after
from evoskill.model.evidence import Evidence
from evoskill.model.precedence import EDIT, IMPORT
from evoskill.model.skill import Skill, State, StateCode
from evoskill.store.skills import grounds, rows
from evoskill.store.sql.tables import EventRow, FeedbackRow, SkillRow, VersionRow

SERVED = ("active", "dormant", "suspect")
"""The states of a version that has been validated, and approved where that is needed."""
FAILED_IN_USE, STOPPED_IN_USE = "failed in use", "stopped in use"
"""The kinds of event with which real tasks end a trial, or a partial skill's service."""
WHO = "who"
"""The key in a session's `info` of the person whose decision it carries out."""
UNVALIDATED = "it does not run until it has been validated"


@dataclass(frozen=True)
class NewVersion:
    """A new version, and where it belongs."""

    skill: Skill
    evidence: Evidence | None
    state: State
    reason: str = ""
    platform: str = ""
    into: str = ""
    """The skill that it is a version of, whatever its key."""
    adapts: str = ""
    """The skill that it adapts to another UI. Both then serve."""
    absorbs: str = ""
    """The key of the skill that was merged into it."""
    name: str = ""
    """The preferred name, if it is a new skill."""
    event: str = ""
    """The kind of event to log, in place of the usual one."""
    detail: str = ""
    rests_on: Sequence[str] = ()
    """The ids of runs that it was made from, beside its source and those in its evidence."""


def log(session: Session, row: SkillRow, kind: str, detail: str = "", version: int = 0) -> None:
    """Add an event to the skill's history, by default about its current version."""
    event = EventRow(
        skill_id=row.id, at=now(), kind=kind, version=version or row.version, detail=detail,
        current=row.version, state=row.state, who=session.info.get(WHO, ""),
    )  # fmt: skip
    session.add(event)


def set_state(row: SkillRow, state: str, reason: str = "", code: StateCode = "") -> None:
    """Set the state without logging an event. That a person took the skill out is kept."""
    row.state, row.reason, row.code, row.merged_into = state, reason, code or row.code, ""


def events(session: Session, row: SkillRow) -> Sequence[EventRow]:
    query = select(EventRow).where(EventRow.skill_id == row.id)
    return session.exec(query.order_by(col(EventRow.number))).all()


def add_version(session: Session, new: NewVersion) -> tuple[SkillRow, VersionRow]:
    """Store a new version, or the verdict on the candidate that waits. Returns both rows."""
    skill, state = new.skill, new.state
    row, body = _row_for(session, new), rows.body_of(skill)
    waiting = rows.version_of(session, row, row.waiting) if row.waiting else None
    validates_waiting = (
        waiting is not None and waiting.body == body and row.waiting_state == "candidate"
    )
    if waiting and validates_waiting and state == "candidate":
        return row, waiting
    version = waiting if waiting and validates_waiting else _new_version(session, row, new)
    version.evidence = new.evidence.model_dump_json() if new.evidence else ""
    version.rejection = ""
    if state == "rejected":
        version.rejection = new.reason or "it was rejected"
    version.validated, version.platform = now(), new.platform
    session.add(version)
    grounds.record(session, row, version, skill, new.evidence, new.rests_on)
    if validates_waiting and skill.proposer in (EDIT, IMPORT) and state in ("active", "trial"):
        row.code = ""
    if validates_waiting:
        row.waiting, row.waiting_state = 0, ""
    elif state != "rejected":
        withdraw(session, row, f"version {version.version} took its place")
    waits = state == "candidate" or (state == "pending" and bool(validates_waiting or new.absorbs))
    if waits:
        row.waiting, row.waiting_state = version.version, state
    nothing_to_displace = row.state == "rejected" or row.version == version.version
    if nothing_to_displace or not (waits or state == "rejected"):
        make_current(session, row, version, state, new.reason)
    kind = _event_kind(new, validates_waiting)
    details = (new.detail, str(new.evidence or ""), new.reason)
    log(session, row, kind, "; ".join(filter(None, details)), version.version)
    return row, version


def _event_kind(new: NewVersion, validates_waiting: bool) -> str:
    if new.state == "rejected":
        return "rejected"
    if new.event:
        return new.event
    if validates_waiting:
        return "validated"
    return "adapted" if new.adapts else "learned"


def _row_for(session: Session, new: NewVersion) -> SkillRow:
    """The row of the skill that the version belongs to, created if there is none."""
    skill = new.skill
    if new.into:
        row = rows.find(session, new.into)
        _require_free_key(session, row, skill)
        return row
    name, family = new.name or rows.name_for(skill), ""
    if new.adapts:
        adapted = rows.find(session, new.adapts)
        relatives = rows.family_of(session, adapted)
        for other in relatives:
            same_ui = rows.version_of(session, other).fingerprint == skill.fingerprint
            if other.family and other is not adapted and (same_ui or other.state == "rejected"):
                return other
        root = next(other for other in relatives if not other.family)
        name, family = f"{root.name}-ui{len(relatives) + 1}", root.id
    elif existing := rows.row_of(session, skill):
        return existing
    row = SkillRow(
        id=new_id(), key="", name=rows.free_name(session, name), kind=skill.kind,
        origin=skill.origin, version=0, state="rejected", family=family,
    )  # fmt: skip
    row.key = rows.key_for(row, skill)
    session.add(row)
    session.flush()
    return row


def _require_free_key(session: Session, row: SkillRow, skill: Skill) -> None:
    same = select(SkillRow).where(SkillRow.key == rows.key_for(row, skill), SkillRow.id != row.id)
    if other := session.exec(same).first():
        raise InputError(f"that would make {row.name} the same skill as {other.name}")


def _new_version(session: Session, row: SkillRow, new: NewVersion) -> VersionRow:
    """A row with the next version number, which a skill and its adaptations count together."""
    relatives = [other.id for other in rows.family_of(session, row)]
    newest = select(func.max(VersionRow.version)).where(col(VersionRow.skill_id).in_(relatives))
    skill, body = new.skill, rows.body_of(new.skill)
    return VersionRow(
        skill_id=row.id, version=(session.exec(newest).one() or 0) + 1, body=body,
        content_hash=rows.hash_of(body), evidence="", rejection="", risk=skill.risk,
        source_run=skill.source_run, validated=now(), platform="", fingerprint=skill.fingerprint,
        absorbs=new.absorbs,
    )  # fmt: skip


def make_current(
    session: Session, row: SkillRow, version: VersionRow, state: str, reason: str = ""
) -> None:
    """Make `version` the current one. An active merge retires the skill that went into it."""
    skill = rows.stored(row, version).skill
    _require_free_key(session, row, skill)
    row.version = version.version
    set_state(row, state, reason)
    row.key, row.kind, row.origin = rows.key_for(row, skill), skill.kind, skill.origin
    update_confidence(session, row)
    if state == "active" and (other := grounds.merged_skill(session, version)):
        absorb(session, row, other)


def absorb(session: Session, row: SkillRow, other: SkillRow) -> None:
    """Retire a skill whose task `row` now does."""
    retire(session, other, f"it was merged into {row.name}", "absorbed")
    other.merged_into = row.id


def update_confidence(session: Session, row: SkillRow) -> list[bool]:
    """Work out the confidence anew. Returns the current version's outcomes, the oldest first."""
    query = select(FeedbackRow.succeeded).where(
        FeedbackRow.skill_id == row.id, FeedbackRow.version == row.version
    )
    outcomes = list(session.exec(query.order_by(col(FeedbackRow.at))))
    version = rows.version_of(session, row)
    row.confidence = 0
    if version.evidence and not version.rejection:
        start = Evidence.model_validate_json(version.evidence).confidence
        row.confidence = confidence_after(start, outcomes)
    row.successes, row.failures = outcomes.count(True), outcomes.count(False)
    return outcomes


def change_state(
    session: Session,
    row: SkillRow,
    state: str,
    reason: str = "",
    kind: str = "",
    code: StateCode = "",
) -> None:
    """Set the state and log it, unless neither the state nor the reason changes."""
    if (row.state, row.reason) == (state, reason) and code in ("", row.code):
        return
    set_state(row, state, reason, code)
    usual_kind = "enabled" if state == "active" else state
    log(session, row, kind or usual_kind, reason)


def withdraw(
    session: Session, row: SkillRow, reason: str, kind: str = "withdrawn", code: StateCode = ""
) -> None:
    """Give up the version that waits, if one does."""
    if number := row.waiting:
        rows.version_of(session, row, number).rejection = reason
        row.waiting, row.waiting_state = 0, ""
        if number == row.version:
            set_state(row, "rejected", reason, code)
        log(session, row, kind, reason, number)


def retire(
    session: Session, row: SkillRow, reason: str, kind: str = "retired", code: StateCode = ""
) -> None:
    withdraw(session, row, reason)
    change_state(session, row, "retired", reason, kind, code)


def state_before(session: Session, row: SkillRow, *kinds: str) -> str:
    """The state that the skill had before its latest event of those kinds; else its first."""
    history = events(session, row)
    at = max((index for index, event in enumerate(history) if event.kind in kinds), default=0)
    return history[max(at - 1, 0)].state
