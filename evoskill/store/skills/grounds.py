"""What each version rests on, inside a transaction: verdicts, and the skills merged into it."""

from collections.abc import Collection, Iterator

from sqlmodel import Session, col, select

from evoskill.model.evidence import Evidence
from evoskill.model.precedence import Ground, takes_over
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run
from evoskill.store.skills import rows
from evoskill.store.sql.tables import EventRow, FeedbackRow, GroundRow, RunRow, SkillRow, VersionRow


def _live_run(session: Session, run_id: str) -> Run | None:
    query = select(RunRow.body).where(RunRow.id == run_id, RunRow.mode == "live")
    body = session.exec(query).first() if run_id else None
    return Run.model_validate_json(body) if body else None


def of(session: Session, skill_id: str, version: int) -> list[Ground]:
    query = select(GroundRow.body).filter_by(skill_id=skill_id, version=version)
    ordered = query.order_by(col(GroundRow.run_id))
    return [Ground.model_validate_json(body) for body in session.exec(ordered)]


def record(
    session: Session, row: SkillRow, version: VersionRow, skill: Skill,
    evidence: Evidence | None, runs: Collection[str],
) -> None:  # fmt: skip
    """Note the present verdicts of its runs, and of those of the versions that it was made from."""
    current = session.get(VersionRow, (row.id, row.version))
    parents = [current] if current and current.source_run == skill.source_run else []
    if other := merged_skill(session, version):
        parents.append(rows.version_of(session, other))
    inherited = [ground for v in parents for ground in of(session, v.skill_id, v.version)]
    standing = [ground.run for ground in inherited if not _loss(session, ground)]
    trials = [trial.run for trial in evidence.trials] if evidence else []
    for run_id in {skill.source_run, *runs, *trials, *standing}:
        run = _live_run(session, run_id)
        # A composite learns nothing from a failure, and a mend may be what a failure called for.
        if run and not (skill.kind == "composite" and run.status == "failed"):
            ground = Ground.of(run, searched=bool(evidence and not evidence.weak))
            body = ground.model_dump_json()
            session.merge(
                GroundRow(skill_id=row.id, version=version.version, run_id=run_id, body=body)
            )


def resting_on(session: Session, run_id: str) -> list[tuple[SkillRow, VersionRow]]:
    """The versions that rest on the run, the oldest of each skill first."""
    query = select(GroundRow.skill_id, GroundRow.version).where(GroundRow.run_id == run_id)
    return [
        (session.get_one(SkillRow, key[0]), version)
        for key in sorted(map(tuple, session.exec(query)))
        if (version := session.get(VersionRow, key))
    ]


def _loss(session: Session, ground: Ground) -> str | None:
    run = _live_run(session, ground.run)
    how = ground.lost_by(run) if run else None
    return how and f"it rests on run {ground.run}, which {how}"


def lost(session: Session, version: VersionRow) -> str | None:
    """The first of its grounds that no longer stands, in words."""
    losses = (_loss(session, ground) for ground in of(session, version.skill_id, version.version))
    return next(filter(None, losses), None)


def is_disowned(session: Session, version: VersionRow) -> bool:
    """Whether a run that it took for an example has since been marked as failed."""
    examples = (g for g in of(session, version.skill_id, version.version) if g.status != "failed")
    runs = (_live_run(session, ground.run) for ground in examples)
    return any(run and run.status == "failed" for run in runs)


def merged_skill(session: Session, version: VersionRow) -> SkillRow | None:
    """The skill that was merged into this version, if any."""
    query = select(SkillRow).where(SkillRow.key == version.absorbs, SkillRow.id != version.skill_id)
    return session.exec(query).first() if version.absorbs else None


def taken_over(session: Session, row: SkillRow, version: VersionRow) -> Iterator[SkillRow]:
    """The skills whose task the version does, by its own merge or by an earlier one."""
    merges = select(VersionRow).where(
        VersionRow.skill_id == row.id, VersionRow.absorbs != "",
        VersionRow.version <= version.version,
    )  # fmt: skip
    for merge in session.exec(merges).all():
        if (other := merged_skill(session, merge)) is None:
            continue
        skill = rows.stored(row, version).skill
        theirs = rows.stored(other, rows.version_of(session, other)).skill
        if merge is version or takes_over(skill, theirs):
            yield other


def obstacle(session: Session, row: SkillRow, version: VersionRow) -> str | None:
    """Why a person's word keeps the version from serving."""
    for other in taken_over(session, row, version):
        if other.code == "retired_by_person":
            return f"it also does the task of {other.name}, which a person retired"
    return lost(session, version) or _failed_trial(session, version)


def _failed_trial(session: Session, version: VersionRow) -> str | None:
    """A verdict that came while the skill was out of use could not end its trial then."""
    own = {"skill_id": version.skill_id}
    states = set(session.exec(select(EventRow.state).filter_by(current=version.version, **own)))
    if "trial" not in states or "active" in states:
        return None
    failures = select(FeedbackRow.run_id).filter_by(version=version.version, succeeded=False, **own)
    for run_id in session.exec(failures).all():
        run = _live_run(session, run_id)
        if run and run.status == "failed" and run.judge and run.stopped_skill != version.skill_id:
            return f"its trial failed in run {run_id}"
    return None
