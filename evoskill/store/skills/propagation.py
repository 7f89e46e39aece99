"""Carrying a changed verdict or a retirement over to the versions that it concerns."""

from sqlmodel import Session, col, select

from evoskill.errors import InputError
from evoskill.model.skill import OUT_OF_USE
from evoskill.store.skills import aliases, grounds, rollback, rows, transitions
from evoskill.store.sql.tables import RunRow, SkillRow, VersionRow

WITHDRAWN, REINSTATED = "verdict changed", "verdict restored"
"""Kinds of event."""


def follow_verdict(session: Session, run_id: str, *, dry_run: bool) -> list[SkillRow]:
    """Withdraw the versions that have lost this ground, and reinstate those that have it again.

    Returns their skills.
    """
    concerned = {}
    for row, version in grounds.resting_on(session, run_id):
        why = grounds.lost(session, version)
        if why and not version.rejection:
            concerned[row.id] = row
            if not dry_run:
                _withdraw(session, row, version, why)
        elif not why and _is_withdrawn(session, row, version):
            concerned[row.id] = row
            if not dry_run:
                _reinstate(session, row, version, run_id)
    return list(concerned.values())


def _withdraw(session: Session, row: SkillRow, version: VersionRow, why: str) -> None:
    """The other runs that it rested on may teach it anew, so they are studied again."""
    for ground in grounds.of(session, row.id, version.version):
        if run := session.get(RunRow, ground.run):
            run.studied = False
    if version.version == row.waiting:
        transitions.withdraw(session, row, why, WITHDRAWN)
        return
    version.rejection = why
    if version.version == row.version and row.state not in OUT_OF_USE:
        transitions.set_state(row, "rejected", why)
    transitions.update_confidence(session, row)
    transitions.log(session, row, WITHDRAWN, why, version.version)


def _is_withdrawn(session: Session, row: SkillRow, version: VersionRow) -> bool:
    mark = (WITHDRAWN, version.version, version.rejection)
    return any((e.kind, e.version, e.detail) == mark for e in transitions.events(session, row))


def _reinstate(session: Session, row: SkillRow, version: VersionRow, run_id: str) -> None:
    number, history = version.version, transitions.events(session, row)
    at = max(i for i, e in enumerate(history) if (e.kind, e.version) == (WITHDRAWN, number))
    before = history[at - 1]
    has_waited = before.state == "candidate" or all(e.current != number for e in history)
    is_overtaken = any(e.kind in ("retired", "absorbed", "rolled back") for e in history[at:])
    if has_waited and (is_overtaken or number < row.version or row.waiting):
        return
    if grounds.obstacle(session, row, version):
        return
    was_taken_out = number == row.version and row.reason == version.rejection
    version.rejection = ""
    if has_waited:
        row.waiting, row.waiting_state = number, "pending" if version.evidence else "candidate"
    if was_taken_out:
        transitions.set_state(row, before.state)
    transitions.update_confidence(session, row)
    transitions.log(session, row, REINSTATED, f"run {run_id} has its verdict again", number)


def follow_retirement(session: Session, retired: SkillRow) -> None:
    """Drop or undo each merge and alias by which another skill would do the task of this one."""
    aliases.withdraw_wordings(session, retired)
    merging = select(VersionRow.skill_id).where(VersionRow.absorbs == retired.key)
    query = select(SkillRow).where(col(SkillRow.id).in_(merging), SkillRow.id != retired.id)
    why = f"a person retired {retired.name}, which was merged into it"

    def has_it(row: SkillRow, number: int) -> bool:
        return retired in grounds.taken_over(session, row, rows.version_of(session, row, number))

    for row in session.exec(query).all():
        if row.waiting and has_it(row, row.waiting):
            transitions.withdraw(session, row, why)
        if row.state in OUT_OF_USE or not has_it(row, row.version):
            continue
        earlier = [n for n in rollback.served_versions(session, row) if n < row.version]
        if not earlier or has_it(row, earlier[-1]) or not rows.version_of(session, row).absorbs:
            raise InputError(
                f"{retired.name} was merged into {row.name}, which now does its task. Retire "
                f"{row.name}, or first roll it back to a version from before the merge"
            )
        rollback.roll_back(session, row, earlier[-1])
