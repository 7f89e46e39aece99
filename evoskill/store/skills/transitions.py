"""How a skill moves between versions and states, inside a transaction. Each move is an event."""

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
    """Wanted for a new skill."""
    event: str = ""
    """What the history calls its arrival."""
    detail: str = ""


def log(session: Session, row: SkillRow, kind: str, detail: str = "", version: int = 0) -> None:
    event = EventRow(
        skill_id=row.id, at=now(), kind=kind, version=version or row.version, detail=detail,
        current=row.version, state=row.state,
    )  # fmt: skip
    session.add(event)


def set_state(row: SkillRow, state: str, reason: str = "", code: StateCode = "") -> None:
    row.state, row.reason, row.code, row.merged_into = state, reason, code, ""


def events(session: Session, row: SkillRow) -> Sequence[EventRow]:
    query = select(EventRow).where(EventRow.skill_id == row.id)
    return session.exec(query.order_by(col(EventRow.number))).all()


def enter(session: Session, entry: NewVersion) -> tuple[SkillRow, VersionRow]:
    skill, state = entry.skill, entry.state
    row, body = _row_for(session, entry), rows.body_of(skill)
    waiting = rows.version_of(session, row, row.waiting) if row.waiting else None
    settles = waiting is not None and waiting.body == body and row.waiting_state == "candidate"
    if waiting and settles and state == "candidate":
        return row, waiting
    version = waiting if waiting and settles else _new_version(session, row, entry)
    version.evidence = entry.evidence.model_dump_json() if entry.evidence else ""
    version.rejection = (entry.reason or "it was rejected") if state == "rejected" else ""
    version.validated, version.platform = now(), entry.platform
    session.add(version)
    if settles:
        row.waiting, row.waiting_state = 0, ""
    elif state != "rejected":
        withdraw(session, row, f"version {version.version} took its place")
    waits = state == "candidate" or (state == "pending" and bool(settles or entry.absorbs))
    if waits:
        row.waiting, row.waiting_state = version.version, state
    vacant = row.state == "rejected" or row.version == version.version
    if vacant or not (waits or state == "rejected"):
        make_current(session, row, version, state, entry.reason)
    kind = entry.event or ("validated" if settles else "adapted" if entry.adapts else "learned")
    said = (entry.detail, str(entry.evidence or ""), entry.reason)
    log(
        session, row, "rejected" if state == "rejected" else kind,
        "; ".join(filter(None, said)), version.version,
    )  # fmt: skip
    return row, version


def _row_for(session: Session, entry: NewVersion) -> SkillRow:
    skill = entry.skill
    if entry.into:
        row = rows.find(session, entry.into)
        _require_free_key(session, row, skill)
        return row
    name, family = entry.name or rows.name_for(skill), ""
    if entry.adapts:
        adapted = rows.find(session, entry.adapts)
        kin = rows.family_of(session, adapted)
        for other in kin:
            same_ui = rows.version_of(session, other).fingerprint == skill.fingerprint
            if other.family and other is not adapted and (same_ui or other.state == "rejected"):
                return other
        root = next(other for other in kin if not other.family)
        name, family = f"{root.name}-ui{len(kin) + 1}", root.id
    elif home := rows.home_of(session, skill):
        return home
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


def _new_version(session: Session, row: SkillRow, entry: NewVersion) -> VersionRow:
    """A skill and its adaptations count their versions together."""
    kin = [other.id for other in rows.family_of(session, row)]
    newest = select(func.max(VersionRow.version)).where(col(VersionRow.skill_id).in_(kin))
    skill, body = entry.skill, rows.body_of(entry.skill)
    return VersionRow(
        skill_id=row.id, version=(session.exec(newest).one() or 0) + 1, body=body,
        content_hash=rows.hash_of(body), evidence="", rejection="", risk=skill.risk,
        source_run=skill.source_run, validated=now(), platform="", fingerprint=skill.fingerprint,
        absorbs=entry.absorbs,
    )  # fmt: skip


def make_current(
    session: Session, row: SkillRow, version: VersionRow, state: str, reason: str = ""
) -> None:
    skill = rows.stored(row, version).skill
    _require_free_key(session, row, skill)
    row.version = version.version
    set_state(row, state, reason)
    row.key, row.kind, row.origin = rows.key_for(row, skill), skill.kind, skill.origin
    recount(session, row)
    if state == "active" and (other := absorbed_by(session, version)):
        retire(session, other, f"it was merged into {row.name}", "absorbed")
        other.merged_into = row.id


def absorbed_by(session: Session, version: VersionRow) -> SkillRow | None:
    query = select(SkillRow).where(SkillRow.key == version.absorbs, SkillRow.id != version.skill_id)
    return session.exec(query).first() if version.absorbs else None


def recount(session: Session, row: SkillRow) -> list[bool]:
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


def move(
    session: Session,
    row: SkillRow,
    state: str,
    reason: str = "",
    kind: str = "",
    code: StateCode = "",
) -> None:
    if (row.state, row.reason) != (state, reason):
        set_state(row, state, reason, code)
        log(session, row, kind or {"active": "enabled"}.get(state, state), reason)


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
    move(session, row, "retired", reason, kind, code)


def proven(session: Session, row: SkillRow) -> list[int]:
    """The versions that have served, and that no person has rejected since. The oldest first."""
    verdicts = {
        event.current: event.state in SERVED
        for event in events(session, row)
        if event.state in (*SERVED, "rejected")
    }
    return sorted(number for number, served in verdicts.items() if served)


def roll_back(session: Session, row: SkillRow, to: int | None) -> None:
    """Undoes the merges that came after that version, too."""
    served = proven(session, row)
    if to is None:
        to = max((number for number in served if number < row.version), default=None)
    if to is None:
        raise InputError(f"{row.name} has no earlier version that was ever in service")
    version, left = rows.version_of(session, row, to), row.version
    if to not in served:
        raise InputError(f"version {to} of {row.name} was never in service, or has been rejected")
    if to == left and row.state in SERVED:
        raise InputError(f"{row.name} is at version {to} already")
    withdraw(session, row, f"the skill was rolled back to version {to}")
    make_current(session, row, version, "active")
    log(session, row, "rolled back", f"from version {left}" if to != left else "back in service")
    for number in served:
        other = absorbed_by(session, rows.version_of(session, row, number))
        if to < number <= left and other and other.merged_into == row.id:
            before = next(e.state for e in reversed(events(session, other)) if e.kind != "absorbed")
            set_state(other, before)
            log(session, other, "restored", f"its merge into {row.name} was undone")
