"""Runs of replay jobs, and the result of each of their cases."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlmodel import Field, Session, col, func, select, update

from evoskill.model.base import new_id, now
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import Table

EndState = Literal["passed", "failed", "cancelled", "interrupted"]
FINISHED = ("passed", "failed")
_RUNS_WITH_SCREENSHOTS = 10  # of each job; older runs keep only their results
_RUN_COLUMNS = ("id", "name", "state", "started", "heartbeat", "owner", "total", "summary")


class JobRow(Table, table=True):
    """One run of a replay job."""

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
    """The result of one case in a job's run, with its screenshots."""

    __tablename__ = "job_results"

    job_id: str = Field(primary_key=True, foreign_key="jobs.id")
    case_id: str = Field(primary_key=True)
    body: str
    opening: bytes | None = None
    ending: bytes | None = None


class JobRun(NamedTuple):
    """A job's run without its plan. `done` of its `total` cases have a result."""

    id: str
    name: str
    state: str
    started: datetime
    heartbeat: datetime
    owner: str
    """A token of the one process that may continue it."""
    total: int
    summary: str
    done: int


class Pictures(NamedTuple):
    """The first and the last screenshot of a case."""

    opening: bytes | None = None
    ending: bytes | None = None


class Jobs:
    """The stored runs of jobs. Plans, results and summaries are JSON that the jobs layer reads."""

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
        """The latest run of the job with this name, or else the run with this id."""
        if named := self.listing(id_or_name, limit=1):
            return named[0]
        with self._database.session() as session:
            return _runs(session, JobRow.id == by_prefix(session, JobRow, id_or_name, "job").id)[0]

    def listing(self, name: str | None = None, limit: int | None = None) -> list[JobRun]:
        """The runs of one job or of all, the newest first."""
        with self._database.session() as session:
            return _runs(session, True if name is None else JobRow.name == name, limit)

    def plan(self, job_id: str) -> str:
        with self._database.session() as session:
            return session.get_one(JobRow, job_id).plan

    def take_over(self, run: JobRun) -> JobRun | None:
        """The run with a new owner, or None if it has changed since `run` was read."""
        with self._database.session(writing=True) as session:
            row = session.get_one(JobRow, run.id, with_for_update=True)
            if (row.owner, row.heartbeat, row.state) != (run.owner, run.heartbeat, run.state):
                return None
            row.owner, row.heartbeat, row.state = new_id(), now(), "running"
        return self.get(run.id)

    def beat(self, run: JobRun) -> bool:
        """Record a heartbeat. False once the run has been cancelled or taken over."""
        return self._update_if_owned(run, heartbeat=now())

    def end(self, run: JobRun, state: EndState, summary: str = "") -> bool:
        """End the run and drop old runs' screenshots. False if it was ended or taken over."""
        ended = self._update_if_owned(run, state=state, summary=summary, heartbeat=now())
        if ended and state in FINISHED:
            old = [r.id for r in self.listing(run.name) if r.state in FINISHED][
                _RUNS_WITH_SCREENSHOTS:
            ]
            with_screenshots = col(ResultRow.job_id).in_(old) & col(ResultRow.opening).is_not(None)
            with self._database.session(writing=True) as session:
                session.exec(
                    update(ResultRow).where(with_screenshots).values(opening=None, ending=None)
                )
        return ended

    def _update_if_owned(self, run: JobRun, **values: object) -> bool:
        owned = (col(JobRow.id) == run.id) & (col(JobRow.owner) == run.owner)
        change = update(JobRow).where(owned, col(JobRow.state) == "running").values(**values)
        with self._database.session(writing=True) as session:
            return session.exec(change).rowcount == 1

    def put_result(self, job_id: str, case_id: str, body: str, pictures: Pictures) -> bool:
        """Store a case's result. False if it has one already, which stands."""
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
    columns: list[Any] = [*(getattr(JobRow, name) for name in _RUN_COLUMNS), done]
    query = select(*columns).where(condition)
    return [
        JobRun(*row)
        for row in session.exec(query.order_by(col(JobRow.started).desc()).limit(limit))
    ]
