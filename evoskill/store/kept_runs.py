"""The runs that skills rest on, and the others that are never pruned."""

from collections.abc import Iterator
from datetime import datetime

from sqlmodel import Session, col, func, or_, select

from evoskill.model.decision_record import DecisionRecord
from evoskill.model.evidence import Evidence
from evoskill.model.workflow import WorkflowStep
from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import (
    AliasRow,
    DecisionRow,
    FeedbackRow,
    GroundRow,
    JournalRow,
    RequestIdRow,
    SkillRow,
    VersionRow,
)
from evoskill.store.workflows import WorkflowRow, WorkflowStepRow

RUNS_PER_VERSION = 4
UNFINISHED = col(WorkflowRow.status).not_in(["success", "abandoned"])


def kept_runs(database: Database) -> set[str]:
    """The source and the first replayed runs of each version that waits or is current.

    An edit or a merge is validated against their recordings.
    A rejected one counts, since it is there to be mended, unless a person has rejected it.
    """
    is_current = (
        (col(VersionRow.version) == SkillRow.version)
        & (col(SkillRow.state) != "retired")
        & (col(SkillRow.code) == "")
    )
    query = select(VersionRow.source_run, VersionRow.evidence).join(SkillRow)
    query = query.where(or_(is_current, col(VersionRow.version) == SkillRow.waiting))
    kept: set[str] = set()
    with database.session() as session:
        for source, evidence in session.exec(query):
            trials = Evidence.model_validate_json(evidence).trials if evidence else []
            runs = dict.fromkeys(filter(None, (source, *(trial.run for trial in trials))))
            kept.update([*runs][:RUNS_PER_VERSION])
    return kept


def needed_runs(session: Session, judged_since: datetime) -> set[str]:
    """The runs that must stay whole. A verdict given after `judged_since` can yet be undone."""
    in_doubt = session.exec(select(JournalRow.run_id).where(col(JournalRow.in_doubt)))
    return {
        *in_doubt, *_under_skills(session), *_in_unfinished_workflows(session),
        *_judged(session, judged_since),
    }  # fmt: skip


def _under_skills(session: Session) -> Iterator[str]:
    for source, stored in session.exec(select(VersionRow.source_run, VersionRow.evidence)).all():
        yield source
        if stored:
            evidence = Evidence.model_validate_json(stored)
            yield from (trial.run for trial in (*evidence.trials, *evidence.varied))
    yield from session.exec(select(GroundRow.run_id))
    yield from session.exec(select(AliasRow.run_id))
    uses = select(FeedbackRow.run_id)
    yield from session.exec(uses.join(SkillRow).where(SkillRow.state == "trial"))
    latest = (
        select(FeedbackRow.skill_id, func.max(FeedbackRow.at).label("at"))
        .where(col(FeedbackRow.succeeded))
        .group_by(col(FeedbackRow.skill_id))
        .subquery()
    )
    is_latest = (latest.c.skill_id == FeedbackRow.skill_id) & (latest.c.at == FeedbackRow.at)
    yield from session.exec(uses.join(latest, is_latest))


def _in_unfinished_workflows(session: Session) -> Iterator[str]:
    bodies = session.exec(select(WorkflowStepRow.body).join(WorkflowRow).where(UNFINISHED)).all()
    for step in map(WorkflowStep.model_validate_json, bodies):
        if step.run_id:
            yield step.run_id
        elif step.request_id and (request := session.get(RequestIdRow, step.request_id)):
            yield request.run_id  # a kill came before the step was given its run


def _judged(session: Session, since: datetime) -> Iterator[str]:
    bodies = session.exec(select(DecisionRow.body).order_by(col(DecisionRow.number).desc())).all()
    for record in map(DecisionRecord.model_validate_json, bodies):
        if record.at < since:
            return
        yield record.subject
