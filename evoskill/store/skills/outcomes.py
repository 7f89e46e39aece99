"""What the runs that used a skill do to its state, inside a transaction."""

from sqlmodel import Session, select

from evoskill.model.confidence import is_suspect
from evoskill.model.skill import IN_SERVICE
from evoskill.store.skills import grounds, rows, transitions
from evoskill.store.skills.transitions import FAILED_IN_USE, STOPPED_IN_USE
from evoskill.store.sql.tables import FeedbackRow, SkillRow


def count(
    session: Session, row: SkillRow, use: FeedbackRow, succeeded: bool | None, *, stopped: bool
) -> None:
    """Give one use its verdict, or with None take it away, and move the skill accordingly.

    A skill on trial, or a partial one, is rejected at its first failure, or at the second in a row
    where it only `stopped`.
    """
    before = transitions.update_confidence(session, row)
    had_failed = use in session and not use.succeeded
    if succeeded is None:
        session.delete(use)
    else:
        use.succeeded = succeeded
        session.add(use)
    after = transitions.update_confidence(session, row)
    if use.version != row.version:
        return
    if _is_provisional(session, row):
        if succeeded is False and (not stopped or is_suspect(after)):
            _reject(session, row, use.run_id, stopped=stopped)
    elif row.state in IN_SERVICE and is_suspect(after):
        if succeeded is False and not had_failed:
            why = f"it failed twice in a row, last in run {use.run_id}"
            transitions.change_state(session, row, "suspect", why)
    elif had_failed and succeeded is not False:
        why = f"run {use.run_id} no longer counts against it"
        if row.state == "suspect" and is_suspect(before) and not is_suspect(after):
            transitions.set_state(row, "active")
            transitions.log(session, row, "forgiven", why)
        elif _was_ended_by(session, row, use):
            _resume(session, row, why)


def _is_provisional(session: Session, row: SkillRow) -> bool:
    skill = rows.stored(row, rows.version_of(session, row)).skill
    return row.state == "trial" or (row.state in IN_SERVICE and bool(skill.remainder))


def _reject(session: Session, row: SkillRow, run_id: str, *, stopped: bool) -> None:
    version = rows.version_of(session, row)
    if stopped:
        why = f"it stopped twice in a row, last in run {run_id}"
    elif rows.stored(row, version).skill.remainder:
        why = f"the agent failed after it in run {run_id}"
    else:
        why = f"its trial failed in run {run_id}"
    version.rejection = why
    kind = STOPPED_IN_USE if stopped else FAILED_IN_USE
    transitions.change_state(session, row, "rejected", why, kind)


def _was_ended_by(session: Session, row: SkillRow, use: FeedbackRow) -> bool:
    """Whether real tasks had it rejected, and neither this one nor a later one now tells so."""
    version = rows.version_of(session, row)
    ended = any(
        event.kind in (FAILED_IN_USE, STOPPED_IN_USE) and event.version == row.version
        for event in transitions.events(session, row)
    )
    failures = select(FeedbackRow.run_id).filter_by(
        skill_id=row.id, version=row.version, succeeded=False
    )
    since = session.exec(failures.where(FeedbackRow.at >= use.at)).first()
    blamed = any(run_id in version.rejection for run_id in session.exec(failures))
    return ended and bool(version.rejection) and row.state == "rejected" and not (since or blamed)


def _resume(session: Session, row: SkillRow, why: str) -> None:
    version = rows.version_of(session, row)
    if not grounds.obstacle(session, row, version):
        version.rejection = ""
        before = transitions.state_before(session, row, FAILED_IN_USE, STOPPED_IN_USE)
        transitions.make_current(session, row, version, before)
        transitions.log(session, row, "forgiven", why)
