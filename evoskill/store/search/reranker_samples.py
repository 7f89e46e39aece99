"""What the re-ranker is fitted to: how skills scored for the runs that they took part in."""

import json
from collections.abc import Collection, Sequence

from sqlalchemy import func, select
from sqlmodel import Field, col

from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import FeedbackRow, SkillRow, Table


class SampleRow(Table, table=True):
    """The features of a skill, and then of each of its rivals."""

    __tablename__ = "skill_samples"

    encoder: str = Field(primary_key=True)
    skill_id: str = Field(primary_key=True)
    run_id: str = Field(primary_key=True)
    features: str


class Samples:
    """The re-ranker's training samples, one for each use of a skill and each encoder."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def unsampled(self, encoder: str, limit: int) -> list[tuple[str, str, bool]]:
        """The latest uses of composites that have no sample, as (skill id, run id, succeeded)."""
        sampled = select(SampleRow).filter_by(
            encoder=encoder, skill_id=FeedbackRow.skill_id, run_id=FeedbackRow.run_id
        )
        query = (
            select(
                col(FeedbackRow.skill_id), col(FeedbackRow.run_id), col(FeedbackRow.succeeded),
                sampled.exists(),
            )
            .where(col(FeedbackRow.skill_id) == SkillRow.id, col(SkillRow.kind) == "composite")
            .order_by(col(FeedbackRow.at).desc())
        )  # fmt: skip
        with self._database.connection() as connection:
            latest = connection.execute(query.limit(limit)).all()
        return [
            (skill, run, passed)
            for skill, run, passed, has_sample in reversed(latest)
            if not has_sample
        ]

    def verdicts_before(self, run_id: str, ids: Collection[str]) -> dict[str, list[bool]]:
        """By skill id, the verdicts that were recorded before any verdict on the run."""
        first_verdict = select(func.min(FeedbackRow.at)).where(col(FeedbackRow.run_id) == run_id)
        query = select(col(FeedbackRow.skill_id), col(FeedbackRow.succeeded))
        found: dict[str, list[bool]] = {id_: [] for id_ in ids}
        with self._database.connection() as connection:
            earlier = col(FeedbackRow.at) < first_verdict.correlate(None).scalar_subquery()
            for id_, verdict in connection.execute(
                query.where(col(FeedbackRow.skill_id).in_(ids), earlier)
            ):
                found[id_].append(verdict)
        return found

    def add(
        self, encoder: str, skill_id: str, run_id: str, features: Sequence[Sequence[float]]
    ) -> None:
        row = SampleRow(
            encoder=encoder, skill_id=skill_id, run_id=run_id, features=json.dumps(features)
        )
        with self._database.session(writing=True) as session:
            session.merge(row)

    def latest(self, encoder: str, limit: int) -> list[tuple[list[list[float]], bool]]:
        """The latest samples, each with its run's current verdict."""
        query = select(col(SampleRow.features), col(FeedbackRow.succeeded)).where(
            col(SampleRow.encoder) == encoder, col(SampleRow.skill_id) == FeedbackRow.skill_id,
            col(SampleRow.run_id) == FeedbackRow.run_id, col(SampleRow.features) != "[]",
        )  # fmt: skip
        with self._database.connection() as connection:
            rows = connection.execute(query.order_by(col(FeedbackRow.at).desc()).limit(limit))
            return [(json.loads(features), verdict) for features, verdict in rows]
