"""Runs of workflows. Whatever arrives here has been redacted."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, col, select

from evoskill.errors import InputError
from evoskill.model.workflow import WorkflowResult, WorkflowStep
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import Table

_MAX_IDENTITIES = 30  # identities of one run, since PostgreSQL indexes at most 2,700 bytes


class WorkflowRow(Table, table=True):
    """One run of a workflow, without its steps."""

    __tablename__ = "workflow_runs"

    id: str = Field(primary_key=True)
    started: datetime
    identity: str = Field(index=True)
    """Every identity that the run has had, separated by spaces."""
    status: str
    body: str


class WorkflowStepRow(Table, table=True):
    """The latest state of one step in a workflow's run."""

    __tablename__ = "workflow_steps"

    workflow_id: str = Field(primary_key=True, foreign_key="workflow_runs.id")
    position: int = Field(primary_key=True)
    body: str


class Workflows:
    """The stored runs of workflows, from which an unfinished one is resumed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, run: WorkflowResult, identity: str) -> None:
        """Store a new run. Raises if one of the same identity is unfinished: it would repeat."""
        unfinished = select(WorkflowRow.id).where(
            col(WorkflowRow.identity).contains(identity),
            col(WorkflowRow.status).not_in(["success", "abandoned"]),
        )
        with self._database.session(writing=True) as session:
            if other := session.exec(unfinished).first():
                raise InputError(
                    f"run {other} of {run.name} has the same inputs and is unfinished, so starting "
                    f"anew could repeat its writes: `evoskill workflow resume {other}`, or "
                    f"`evoskill workflow abandon {other}`"
                )
            body = run.model_dump_json(exclude={"steps"})
            session.add(
                WorkflowRow(
                    id=run.id, started=run.started, identity=identity, status=run.status, body=body
                )
            )

    def add_identity(self, run_id: str, identity: str) -> None:
        """Add the identity of corrected inputs: a new run with the old or the new would repeat."""
        with self._database.session(writing=True) as session:
            row = session.get_one(WorkflowRow, run_id)
            identities = [known for known in row.identity.split() if known != identity]
            row.identity = " ".join([*identities[:1], *identities[1:][-_MAX_IDENTITIES:], identity])

    def amend(self, run_id: str, **changes: Any) -> None:
        """Change fields of a run, unless it is over."""
        with self._database.session(writing=True) as session:
            row = session.get_one(WorkflowRow, run_id)
            if not (run := WorkflowResult.model_validate_json(row.body)).is_over:
                run = run.but(**changes)
                row.status, row.body = run.status, run.model_dump_json(exclude={"steps"})

    def abandon(self, run_id: str) -> WorkflowResult:
        self.amend(self.get(run_id).id, status="abandoned")
        return self.get(run_id)

    def put_step(self, run_id: str, step: WorkflowStep, over: WorkflowStep | None) -> bool:
        """Replace the stored step `over` with `step`.

        False if another process has changed that step, or has abandoned the run: do not go on.
        """
        status = select(WorkflowRow.status).where(WorkflowRow.id == run_id)
        with self._database.session(writing=True) as session:
            row = session.get(WorkflowStepRow, (run_id, step.position))
            stored = WorkflowStep.model_validate_json(row.body) if row else None
            abandoned = step.status == "running" and session.exec(status).one() == "abandoned"
            if abandoned or _version(stored) != _version(over):
                return False
            body = step.model_dump_json()
            session.merge(WorkflowStepRow(workflow_id=run_id, position=step.position, body=body))
        return True

    def get(self, run_id: str) -> WorkflowResult:
        with self._database.session() as session:
            row = by_prefix(session, WorkflowRow, run_id, "workflow run")
            query = select(WorkflowStepRow.body).where(WorkflowStepRow.workflow_id == row.id)
            bodies = session.exec(query.order_by(col(WorkflowStepRow.position)))
            steps = [WorkflowStep.model_validate_json(body) for body in bodies]
            return WorkflowResult.model_validate_json(row.body).but(steps=steps)

    def summaries(self, limit: int) -> list[WorkflowResult]:
        """Runs, the newest first, without their steps."""
        query = select(WorkflowRow.body).order_by(col(WorkflowRow.started).desc()).limit(limit)
        with self._database.session() as session:
            return [WorkflowResult.model_validate_json(body) for body in session.exec(query)]


def _version(step: WorkflowStep | None) -> object:
    """What differs after another process has changed the step."""
    return None if step is None else (step.started, step.status)
