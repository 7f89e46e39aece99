"""Reading a library a page at a time."""

import gzip
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import col, func, or_, select

from evoskill.errors import NotFoundError
from evoskill.model.screen import Screen
from evoskill.model.trajectory import Run, Step
from evoskill.store.kept_runs import UNFINISHED
from evoskill.store.runs import FINAL, PRUNED
from evoskill.store.skills import rollback, rows
from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import ApprovalRow, FeedbackRow, RunRow, SkillRow, StepRow
from evoskill.store.workflows import WorkflowRow

_IDS_AT_ONCE = 5000  # a statement takes only so many parameters


class RunEntry(NamedTuple):
    """As much of a run as is needed to count it and to put it in order."""

    id: str
    started: datetime
    status: str


class Use(NamedTuple):
    """A run in which a skill was used, and its verdict."""

    run_id: str
    at: datetime
    succeeded: bool


def _live(
    query: Any, statuses: Collection[str], since: datetime | None, until: datetime | None
) -> Any:
    """The query for live runs, the newest first. `until` itself is left out."""
    query = query.where(RunRow.mode == "live")
    if statuses:
        query = query.where(col(RunRow.status).in_(statuses))
    if since:
        query = query.where(RunRow.started >= since)
    if until:
        query = query.where(RunRow.started < until)
    return query.order_by(col(RunRow.started).desc(), col(RunRow.id))


def _skills_like(words: str) -> list[Any]:
    columns = (col(SkillRow.name), col(SkillRow.origin))
    return [
        or_(*(column.icontains(word, autoescape=True) for column in columns))
        for word in words.split()
    ]


class Listings:
    """Read-only pages and counts of runs, skills and requests."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _all(self, query: Any) -> list[Any]:
        with self._database.session() as session:
            return list(session.exec(query))

    def run_counts(self) -> dict[str, int]:
        """The number of live runs, by status."""
        query = select(RunRow.status, func.count()).where(RunRow.mode == "live")
        return dict(self._all(query.group_by(col(RunRow.status))))

    def runs(
        self,
        limit: int,
        skip: int = 0,
        *,
        status: str = "",
        since: datetime | None = None,
        mentioning: str = "",
    ) -> list[Run]:
        """Live runs without their steps, the newest first.

        `mentioning` is looked for anywhere in a run's JSON, so it may match more than was meant.
        """
        query = _live(select(RunRow.body), [status] if status else [], since, None)
        if mentioning:
            query = query.where(col(RunRow.body).contains(mentioning, autoescape=True))
        return [Run.model_validate_json(b) for b in self._all(query.offset(skip).limit(limit))]

    def entries(
        self, statuses: Collection[str] = (), since: datetime | None = None,
        until: datetime | None = None, limit: int | None = None,
    ) -> list[RunEntry]:  # fmt: skip
        """Live runs, the newest first. No record is read."""
        query = _live(select(RunRow.id, RunRow.started, RunRow.status), statuses, since, until)
        return [RunEntry(*row) for row in self._all(query.limit(limit))]

    def scan(
        self, statuses: Collection[str] = (), since: datetime | None = None,
        until: datetime | None = None,
    ) -> Iterator[Run]:  # fmt: skip
        """The runs of `entries`, without their steps."""
        bodies = self._all(_live(select(RunRow.body), statuses, since, until))
        return map(Run.model_validate_json, bodies)

    def summaries(self, ids: Collection[str]) -> dict[str, Run]:
        """The runs among `ids` that this library has. An imported skill names others."""
        wanted, bodies = list(ids), []
        for at in range(0, len(wanted), _IDS_AT_ONCE):
            among = col(RunRow.id).in_(wanted[at : at + _IDS_AT_ONCE])
            bodies += self._all(select(RunRow.body).where(among, RunRow.mode != PRUNED))
        return {run.id: run for run in map(Run.model_validate_json, bodies)}

    def screen(self, run_id: str, index: int) -> Screen:
        """The screen before a step, or the last one. The id must be whole."""
        step = select(StepRow.body).where(StepRow.run_id == run_id, StepRow.position == index)
        last = select(RunRow.final).where(RunRow.id == run_id)
        found = self._all(last if index == FINAL else step)
        if not found:
            raise NotFoundError(f"there is no such screen of run {run_id!r}")
        body = gzip.decompress(found[0])
        if index == FINAL:
            return Screen.model_validate_json(body)
        return Step.model_validate_json(body).screen

    def skill_counts(self, words: str = "") -> dict[str, int]:
        """The number of skills whose name or origin has each of `words`, by state."""
        query = select(SkillRow.state, func.count()).where(*_skills_like(words))
        return dict(self._all(query.group_by(col(SkillRow.state))))

    def skill_ids(self, limit: int, skip: int, *, state: str = "", words: str = "") -> list[str]:
        """One page of skill ids, the most trusted first."""
        query = select(SkillRow.id).where(*_skills_like(words))
        if state:
            query = query.where(SkillRow.state == state)
        query = query.order_by(col(SkillRow.confidence).desc(), col(SkillRow.name))
        return self._all(query.offset(skip).limit(limit))

    def skill_states(self) -> dict[str, str]:
        """Each skill's state, by its name."""
        return dict(self._all(select(SkillRow.name, SkillRow.state)))

    def skill_origins(self) -> list[str]:
        return self._all(select(SkillRow.origin).distinct())

    def uses(self, skill_id: str, version: int) -> list[Use]:
        """The verdicts that made the version's confidence, the oldest first."""
        query = select(FeedbackRow.run_id, FeedbackRow.at, FeedbackRow.succeeded).where(
            FeedbackRow.skill_id == skill_id, FeedbackRow.version == version
        )
        return [Use(*row) for row in self._all(query.order_by(col(FeedbackRow.at)))]

    def proven(self, skill_id: str) -> list[int]:
        """The versions to which the skill can be rolled back, the oldest first."""
        with self._database.session() as session:
            return rollback.choices(session, rows.find(session, skill_id))

    def unstudied(self) -> int:
        query = select(func.count()).where(RunRow.mode == "live", ~col(RunRow.studied))
        return int(self._all(query)[0])

    def oldest_request(self) -> datetime | None:
        """When the request was queued that has waited longest."""
        query = select(ApprovalRow.at).where(ApprovalRow.state == "waiting")
        return next(iter(self._all(query.order_by(col(ApprovalRow.at)).limit(1))), None)

    def unfinished_workflows(self) -> dict[str, str]:
        """By id, the status of each workflow run that is not over, the oldest first."""
        query = select(WorkflowRow.id, WorkflowRow.status).order_by(col(WorkflowRow.started))
        return dict(self._all(query.where(UNFINISHED)))

    def database_bytes(self) -> int:
        if file := self._database.file:
            return file.stat().st_size
        return int(self._all(select(func.pg_database_size(func.current_database())))[0])

    def waiting_requests(self) -> int:
        query = select(func.count()).where(ApprovalRow.state == "waiting")
        return int(self._all(query)[0])
