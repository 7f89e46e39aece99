"""Runs of replay jobs, and the result of each of their cases."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlmodel import Field, Session, col, func, select, update

from evoskill.model.base import new_id, now
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import Table

Ending = Literal["passed", "failed", "cancelled", "interrupted"]
FINISHED = ("passed", "failed")
_PICTURED_RUNS = 10
_HEADER = ("id", "name", "state", "started", "heartbeat", "owner", "total", "summary")


class JobRow(Table, table=True):
    __tablename__ = "jobs"

    id: str = Field(primary_key=True)
    name: str = Field(index=True)
    state: str
    started: datetime
    heartbeat: datetime
    owner: str
    total: int
    summary: str
    plan: str


class ResultRow(Table, table=True):
    __tablename__ = "job_results"

    job_id: str = Field(primary_key=True, foreign_key="jobs.id")
    case_id: str = Field(primary_key=True)
    body: str
    opening: bytes | None = None
    ending: bytes | None = None


class JobRun(NamedTuple):
    id: str
    name: str
    state: str
    started: datetime
    heartbeat: datetime
    owner: str
    """The one process that may carry it on."""
    total: int
    summary: str
    done: int


class Pictures(NamedTuple):
    opening: bytes | None = None
    ending: bytes | None = None


class Jobs:
    """A plan, a result and a summary are JSON, which only the jobs layer reads."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, plan: str, total: int) -> JobRun:
        row = JobRow(
            id=new_id(), name=name, state="running", started=now(), heartbeat=now(),
            owner=new_id(), total=total, summary="", plan=plan,
        )  # fmt: skip
        with self._database.session(writing=True) as session:
            session.add(row)
        return self.get(row.id)

    def get(self, id_or_name: str) -> JobRun:
        """A name stands for the latest run of that job."""
        if named := self.listing(id_or_name, limit=1):
            return named[0]
        with self._database.session() as session:
            return _runs(session, JobRow.id == by_prefix(session, JobRow, id_or_name, "job").id)[0]

    def listing(self, name: str | None = None, limit: int | None = None) -> list[JobRun]:
        """The newest first."""
        with self._database.session() as session:
            return _runs(session, True if name is None else JobRow.name == name, limit)

    def plan(self, job_id: str) -> str:
        with self._database.session() as session:
            return session.get_one(JobRow, job_id).plan

    def take_over(self, run: JobRun) -> JobRun | None:
        """None if the run has shown any sign of life since `run` was read."""
        with self._database.session(writing=True) as session:
            row = session.get_one(JobRow, run.id, with_for_update=True)
            if (row.owner, row.heartbeat, row.state) != (run.owner, run.heartbeat, run.state):
                return None
            row.owner, row.heartbeat, row.state = new_id(), now(), "running"
        return self.get(run.id)

    def beat(self, run: JobRun) -> bool:
        """False once it has been cancelled or taken over."""
        return self._change(run, heartbeat=now())

    def end(self, run: JobRun, state: Ending, summary: str = "") -> bool:
        ended = self._change(run, state=state, summary=summary, heartbeat=now())
        if ended and state in FINISHED:
            old = [r.id for r in self.listing(run.name) if r.state in FINISHED][_PICTURED_RUNS:]
            pictured = col(ResultRow.job_id).in_(old) & col(ResultRow.opening).is_not(None)
            with self._database.session(writing=True) as session:
                session.exec(update(ResultRow).where(pictured).values(opening=None, ending=None))
        return ended

    def _change(self, run: JobRun, **values: object) -> bool:
        held = (col(JobRow.id) == run.id) & (col(JobRow.owner) == run.owner)
        change = update(JobRow).where(held, col(JobRow.state) == "running").values(**values)
        with self._database.session(writing=True) as session:
            return session.exec(change).rowcount == 1

    def put_result(self, job_id: str, case_id: str, body: str, pictures: Pictures) -> bool:
        """The first result of a case stands. False for a later one."""
        with self._database.session(writing=True) as session:
            session.exec(select(JobRow.id).where(JobRow.id == job_id).with_for_update()).one()
            if session.get(ResultRow, (job_id, case_id)):
                return False
            session.add(ResultRow(job_id=job_id, case_id=case_id, body=body, **pictures._asdict()))
        return True

    def results(self, job_id: str) -> dict[str, str]:
        query = select(ResultRow.case_id, ResultRow.body).where(ResultRow.job_id == job_id)
        with self._database.session() as session:
            return dict(session.exec(query).all())

    def pictures(self, job_id: str, case_id: str) -> Pictures:
        with self._database.session() as session:
            row = session.get(ResultRow, (job_id, case_id))
            return Pictures(row.opening, row.ending) if row else Pictures()


def _runs(session: Session, condition: bool, limit: int | None = None) -> list[JobRun]:
    done = select(func.count()).where(ResultRow.job_id == JobRow.id).scalar_subquery()
    columns: list[Any] = [*(getattr(JobRow, name) for name in _HEADER), done]
    query = select(*columns).where(condition)
    return [
        JobRun(*row)
        for row in session.exec(query.order_by(col(JobRow.started).desc()).limit(limit))
    ]
