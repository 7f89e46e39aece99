"""Serving with an earlier version again, inside a transaction."""

from sqlmodel import Session, select

from evoskill.errors import InputError
from evoskill.store.skills import grounds, rows, transitions
from evoskill.store.skills.transitions import SERVED
from evoskill.store.sql.tables import SkillRow, VersionRow


def served_versions(session: Session, row: SkillRow) -> list[int]:
    """The versions that have served, and that nothing has been said against since. Oldest first."""
    served: dict[int, bool] = {}
    for event in transitions.events(session, row):
        is_rejection = event.kind == event.state == "rejected" and event.version == event.current
        if is_rejection or event.state in (*SERVED, "pending"):
            served[event.current] = event.state in SERVED
    standing = select(VersionRow.version).filter_by(skill_id=row.id, rejection="")
    return sorted(n for n in session.exec(standing) if served.get(n) and n != row.waiting)


def choices(session: Session, row: SkillRow) -> list[int]:
    """The versions that can be brought back, the oldest first."""
    unfinished = _was_on_its_way(session, row, rows.version_of(session, row))
    return sorted({*served_versions(session, row), *([row.version] if unfinished else [])})


def require_may_serve(session: Session, row: SkillRow, version: VersionRow) -> None:
    if why := grounds.obstacle(session, row, version):
        raise InputError(f"version {version.version} of {row.name} cannot serve: {why}")


def roll_back(session: Session, row: SkillRow, to: int | None) -> None:
    """Make an earlier version current again, with the merges that it has and no others."""
    served = served_versions(session, row)
    if to is None:
        to = max((number for number in served if number < row.version), default=None)
    if to is None:
        raise InputError(f"{row.name} has no earlier version that was ever in service")
    version, previous = rows.version_of(session, row, to), row.version
    require_may_serve(session, row, version)
    if to not in served and _was_on_its_way(session, row, version):
        row.code = ""
        before = transitions.state_before(session, row, "retired")
        transitions.change_state(session, row, before, kind="brought back")
        return
    if to not in served:
        raise InputError(f"version {to} of {row.name} was never in service, or has been rejected")
    if to == previous and row.state in SERVED:
        return
    transitions.withdraw(session, row, f"the skill was rolled back to version {to}")
    row.code = ""
    transitions.make_current(session, row, version, "active")
    detail = f"from version {previous}" if to != previous else "back in service"
    transitions.log(session, row, "rolled back", detail)
    restore_merged(session, row)


def _was_on_its_way(session: Session, row: SkillRow, version: VersionRow) -> bool:
    """Whether it was retired while on trial or waiting for approval, and can go on with that."""
    is_retired = row.state == "retired" and version.version == row.version
    return (
        is_retired
        and not (version.rejection or row.merged_into)
        and transitions.state_before(session, row, "retired") in ("pending", "trial")
    )


def restore_merged(session: Session, row: SkillRow) -> None:
    """Bring back the skills whose merge into it is no part of its current version."""
    current = rows.version_of(session, row)
    kept = {other.id for other in grounds.taken_over(session, row, current)}
    earlier = select(VersionRow.absorbs).where(
        VersionRow.skill_id == row.id, VersionRow.version <= row.version, VersionRow.rejection == ""
    )
    keys = set(session.exec(earlier))
    for other in session.exec(select(SkillRow).where(SkillRow.merged_into == row.id)).all():
        if other.id not in kept and other.key not in keys:
            why = rows.version_of(session, other).rejection
            before = transitions.state_before(session, other, "absorbed")
            transitions.set_state(other, "rejected" if why else before, why)
            transitions.log(session, other, "restored", f"its merge into {row.name} was undone")
