"""Finding damaged skills and runs, and removing what is damaged."""

import gzip
import zlib
from collections.abc import Collection

from sqlmodel import Session, col, delete, select

from evoskill.model.action import Action
from evoskill.model.base import Data
from evoskill.model.evidence import Evidence
from evoskill.model.screen import Screen
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.store.maintenance.copy import record_tables
from evoskill.store.runs import packed
from evoskill.store.skills import rollback, transitions
from evoskill.store.skills.rows import hash_of
from evoskill.store.sql.database import Database, begin_epoch
from evoskill.store.sql.tables import FeedbackRow, GroundRow, RunRow, SkillRow, StepRow, VersionRow

_LOST = "Part of this run's record was damaged."
_BATCH = 200


def _parses_as(kind: type[Data], stored: str | bytes) -> bool:
    try:
        kind.model_validate_json(gzip.decompress(stored) if isinstance(stored, bytes) else stored)
    except (ValueError, OSError, EOFError, zlib.error):
        return False
    return True


def _is_intact(version: VersionRow) -> bool:
    unchanged = hash_of(version.body) == version.content_hash
    return unchanged and (not version.evidence or _parses_as(Evidence, version.evidence))


def damaged_skills(database: Database) -> dict[str, str]:
    """By id, the names of those with a version that is missing or fails its content hash."""
    with database.session() as session:
        versions = session.exec(select(VersionRow).execution_options(yield_per=_BATCH))
        intact = {(v.skill_id, v.version): _is_intact(v) for v in versions}
        bad = {skill_id for (skill_id, _), ok in intact.items() if not ok}
        return {
            row.id: row.name
            for row in session.exec(select(SkillRow).order_by(col(SkillRow.name)))
            if row.id in bad
            or any(n and (row.id, n) not in intact for n in (row.version, row.waiting))
        }


def repair_skills(database: Database, ids: Collection[str]) -> None:
    """Delete damaged versions. An earlier one becomes current, and runs once a person enables it.

    A skill with no intact version to fall back on is deleted.
    """
    with database.session(writing=True) as session:
        for row in session.exec(select(SkillRow).where(col(SkillRow.id).in_(ids))).all():
            versions = session.exec(select(VersionRow).where(VersionRow.skill_id == row.id)).all()
            intact = {v.version: v for v in versions if _is_intact(v)}
            earlier = [n for n in rollback.served_versions(session, row) if n in intact]
            if row.version not in intact and not earlier:
                _delete_skill(session, row.id)
                continue
            for table in (VersionRow, FeedbackRow, GroundRow):
                gone = (col(table.skill_id) == row.id) & col(table.version).not_in(intact)
                session.exec(delete(table).where(gone))
            if row.waiting not in intact:
                row.waiting, row.waiting_state = 0, ""
            if row.version not in intact:
                why = f"version {row.version} was damaged"
                ended = row.state in ("rejected", "retired")
                transitions.make_current(session, row, intact[max(earlier)], "suspect")
                row.state, row.reason = "retired" if ended else "suspect", why
                transitions.log(session, row, "repaired", why)
        session.connection().exec_driver_sql("DELETE FROM skill_notes")  # index all anew
        begin_epoch(session.connection())


def _delete_skill(session: Session, skill_id: str) -> None:
    adaptations = session.exec(select(SkillRow).where(SkillRow.family == skill_id)).all()
    for other in adaptations:
        other.family = "" if other is adaptations[0] else adaptations[0].id
    for table in reversed(record_tables()):
        if (column := table.c.get("id" if table.name == "skills" else "skill_id")) is not None:
            session.connection().execute(table.delete().where(column == skill_id))


def damaged_runs(database: Database) -> list[str]:
    with database.session() as session:
        runs = select(RunRow.id, RunRow.body, RunRow.final).execution_options(yield_per=_BATCH)
        steps = select(StepRow.run_id, StepRow.body).execution_options(yield_per=_BATCH)
        found = {
            id_
            for id_, body, final in session.exec(runs)
            if not (_parses_as(Run, body) and _parses_as(Screen, final))
        }
        return sorted(
            found | {id_ for id_, body in session.exec(steps) if not _parses_as(Step, body)}
        )


def repair_runs(database: Database, ids: Collection[str]) -> None:
    """Blank the damaged parts of runs, and mark each run so that nothing is learned from it."""
    with database.session(writing=True) as session:
        for row in session.exec(select(RunRow).where(col(RunRow.id).in_(ids))).all():
            run = Run(
                id=row.id, task=StoredTask(text="(lost)"), started=row.started,
                status="unverified", reason=_LOST,
            )  # fmt: skip
            run = Run.model_validate_json(row.body) if _parses_as(Run, row.body) else run
            run = run.but(unrecorded=[*run.unrecorded, _LOST])
            row.body, row.status = run.model_dump_json(exclude={"steps", "final"}), run.status
            row.final = row.final if _parses_as(Screen, row.final) else packed(Screen())
            row.studied = True
            for step in session.exec(select(StepRow).where(StepRow.run_id == row.id)).all():
                if not _parses_as(Step, step.body):
                    blank = Step(index=step.position, source="guard", action=Action(kind="wait"))
                    step.body = packed(blank.but(error=_LOST))
