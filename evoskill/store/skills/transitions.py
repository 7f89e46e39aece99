"""How a skill moves between versions and states, inside a transaction. Each change is logged."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from evoskill.errors import InputError
from evoskill.model.base import new_id, now
from evoskill.model.confidence import confidence_after
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill, State, StateCode
from evoskill.store.skills import rows
from evoskill.store.sql.tables import EventRow, FeedbackRow, SkillRow, VersionRow

SERVED = ("active", "dormant", "suspect")
"""The states of a version that has been validated, and approved where that is needed."""
FAILED_IN_USE, STOPPED_IN_USE = "failed in use", "stopped in use"
"""The kinds of event with which real tasks end a trial, or a partial skill's service."""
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


def log(session: Session, row: SkillRow, kind: str, detail: str = "", version: int = 0) -> None:
    """Add an event to the skill's history, by default about its current version."""
    event = EventRow(
        skill_id=row.id, at=now(), kind=kind, version=version or row.version, detail=detail,
        current=row.version, state=row.state,
    )  # fmt: skip
    session.add(event)


def set_state(row: SkillRow, state: str, reason: str = "", code: StateCode = "") -> None:
    """Set the state without logging an event."""
    row.state, row.reason, row.code, row.merged_into = state, reason, code, ""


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
    if state == "active" and (other := _merged_skill(session, version)):
        retire(session, other, f"it was merged into {row.name}", "absorbed")
        other.merged_into = row.id


def _merged_skill(session: Session, version: VersionRow) -> SkillRow | None:
    """The skill that was merged into this version, if any."""
    query = select(SkillRow).where(SkillRow.key == version.absorbs, SkillRow.id != version.skill_id)
    return session.exec(query).first() if version.absorbs else None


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
    if (row.state, row.reason) == (state, reason):
        return
    set_state(row, state, reason, code)
    usual_kind = "enabled" if state == "active" else state
    log(session, row, kind or usual_kind, reason)


def reject_in_use(session: Session, row: SkillRow, run_id: str, *, stopped: bool) -> None:
    """Reject the current version, which is on trial or partial, for what a real task showed."""
    version = rows.version_of(session, row)
    if stopped:
        why = f"it stopped twice in a row, last in run {run_id}"
    elif rows.stored(row, version).skill.remainder:
        why = f"the agent failed after it in run {run_id}"
    else:
        why = f"its trial failed in run {run_id}"
    version.rejection = why
    change_state(session, row, "rejected", why, STOPPED_IN_USE if stopped else FAILED_IN_USE)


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


def served_versions(session: Session, row: SkillRow) -> list[int]:
    """The versions that have served, and that no person has rejected since. The oldest first."""
    verdicts = {
        event.current: event.state in SERVED
        for event in events(session, row)
        if event.state in (*SERVED, "rejected")
    }
    return sorted(number for number, served in verdicts.items() if served)


def roll_back(session: Session, row: SkillRow, to: int | None) -> None:
    """Make an earlier version current again, and undo the merges that came after it."""
    served = served_versions(session, row)
    if to is None:
        to = max((number for number in served if number < row.version), default=None)
    if to is None:
        raise InputError(f"{row.name} has no earlier version that was ever in service")
    version, previous = rows.version_of(session, row, to), row.version
    if to not in served:
        raise InputError(f"version {to} of {row.name} was never in service, or has been rejected")
    if to == previous and row.state in SERVED:
        raise InputError(f"{row.name} is at version {to} already")
    withdraw(session, row, f"the skill was rolled back to version {to}")
    make_current(session, row, version, "active")
    detail = f"from version {previous}" if to != previous else "back in service"
    log(session, row, "rolled back", detail)
    for number in served:
        other = _merged_skill(session, rows.version_of(session, row, number))
        if to < number <= previous and other and other.merged_into == row.id:
            before = next(e.state for e in reversed(events(session, other)) if e.kind != "absorbed")
            set_state(other, before)
            log(session, other, "restored", f"its merge into {row.name} was undone")
