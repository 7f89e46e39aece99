"""Skills, their immutable versions, and how they have fared."""

import logging
from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import Any, cast

from sqlmodel import Session, col, func, select

from evoskill.errors import LibraryError
from evoskill.model import template
from evoskill.model.base import new_id, now
from evoskill.model.confidence import confidence_after, is_suspect
from evoskill.model.skill import Evidence, Skill, State, StoredSkill
from evoskill.model.text import words
from evoskill.store.database import Database
from evoskill.store.lookup import by_prefix
from evoskill.store.tables import FeedbackRow, SkillRow, VersionRow

log = logging.getLogger("evoskill")
USABLE: tuple[State, ...] = ("active", "trial")

_UNTELLING = ("the", "a", "an", "of", "to", "for", "with", "in", "on", "as", "and")


def _hash(body: str) -> str:
    return sha256(body.encode()).hexdigest()


def _stored(row: SkillRow, version: VersionRow) -> StoredSkill:
    if _hash(version.body) != version.content_hash:
        raise LibraryError(
            f"skill {row.name} (version {version.version}) was edited after it was validated: "
            "it fails its content hash, and will not run"
        )
    current = version.version == row.version
    return StoredSkill(
        id=row.id,
        name=row.name,
        version=version.version,
        skill=Skill.model_validate_json(version.body),
        content_hash=version.content_hash,
        state=cast(State, row.state) if current else "rejected" if version.rejection else "retired",
        reason=row.reason if current else version.rejection,
        evidence=Evidence.model_validate_json(version.evidence),
        validated=version.validated,
        platform=version.platform,
        confidence=row.confidence if current else 0,
        successes=row.successes if current else 0,
        failures=row.failures if current else 0,
    )


class Skills:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        skill: Skill,
        evidence: Evidence,
        state: State,
        *,
        reason: str = "",
        platform: str = "",
    ) -> StoredSkill:
        """Store a new version. A rejected one never displaces a version that was admitted."""
        body = skill.model_dump_json(exclude_defaults=True)
        with self._database.session(writing=True) as session:
            row = session.exec(select(SkillRow).where(SkillRow.key == skill.key)).first()
            if row is None:
                row = SkillRow(
                    id=new_id(), key=skill.key, name=_free_name(session, skill), kind=skill.kind,
                    origin=skill.origin, gist=template.gist(skill.task), version=0,
                    state="rejected",
                )  # fmt: skip
                session.add(row)
                session.flush()
            newest = select(func.max(VersionRow.version)).where(VersionRow.skill_id == row.id)
            version = VersionRow(
                skill_id=row.id,
                version=(session.exec(newest).one() or 0) + 1,
                body=body,
                content_hash=_hash(body),
                evidence=evidence.model_dump_json(),
                rejection=reason if state == "rejected" else "",
                risk=skill.risk,
                logs_in=any(step.login for step in skill.steps),
                source_run=skill.source_run,
                validated=now(),
                platform=platform,
                fingerprint=skill.fingerprint,
            )
            session.add(version)
            if state != "rejected" or row.state == "rejected":
                row.version, row.state, row.reason = version.version, state, reason
                row.confidence = 0 if state == "rejected" else evidence.confidence
                row.successes = row.failures = 0
            return _stored(row, version)

    def get(self, name_or_id: str) -> StoredSkill:
        with self._database.session() as session:
            row = _find(session, name_or_id)
            return _stored(row, session.get_one(VersionRow, (row.id, row.version)))

    def versions(self, name_or_id: str) -> list[StoredSkill]:
        with self._database.session() as session:
            row = _find(session, name_or_id)
            query = select(VersionRow).where(VersionRow.skill_id == row.id)
            return [_stored(row, v) for v in session.exec(query.order_by(col(VersionRow.version)))]

    def select(
        self,
        *,
        states: Sequence[State] | None = None,
        origins: Collection[str] | None = None,
        ids: Collection[str] | None = None,
        **equal: Any,
    ) -> list[StoredSkill]:
        """Current versions, the most trusted first. `equal` names columns of either table."""
        current = (col(VersionRow.skill_id) == SkillRow.id) & (
            col(VersionRow.version) == SkillRow.version
        )
        query = select(SkillRow, VersionRow).join(VersionRow, current)
        for column, among in (("state", states), ("origin", origins), ("id", ids)):
            if among is not None:
                query = query.where(col(getattr(SkillRow, column)).in_(among))
        for name, value in equal.items():
            table = SkillRow if name in SkillRow.model_fields else VersionRow
            query = query.where(getattr(table, name) == value)
        found = []
        with self._database.session() as session:
            order = (col(SkillRow.confidence).desc(), col(SkillRow.name))
            for row, version in session.exec(query.order_by(*order)):
                try:
                    found.append(_stored(row, version))
                except LibraryError as error:
                    log.warning("%s", error)
        return found

    def damaged(self) -> list[str]:
        """The names of the skills of which a version fails its content hash."""
        query = select(SkillRow.name, VersionRow).join(VersionRow)
        with self._database.session() as session:
            rows = session.exec(query)
            return sorted({name for name, v in rows if _hash(v.body) != v.content_hash})

    def has_composites(self) -> bool:
        query = select(SkillRow.id).where(SkillRow.kind == "composite", SkillRow.state == "active")
        with self._database.session() as session:
            return session.exec(query.limit(1)).first() is not None

    def set_state(self, skill_id: str, state: State, reason: str = "") -> None:
        with self._database.session(writing=True) as session:
            row = session.get_one(SkillRow, skill_id)
            row.state, row.reason = state, reason

    def record(self, skill_id: str, run_id: str, *, succeeded: bool) -> StoredSkill:
        """Count a run for or against the skill. A later verdict on the same run replaces it."""
        with self._database.session(writing=True) as session:
            row = session.get_one(SkillRow, skill_id, with_for_update=True)
            version = session.get_one(VersionRow, (row.id, row.version))
            feedback = session.get(FeedbackRow, (skill_id, run_id)) or FeedbackRow(
                skill_id=skill_id, run_id=run_id, version=row.version, at=now(), succeeded=succeeded
            )
            feedback.succeeded = succeeded
            session.add(feedback)
            query = select(FeedbackRow.succeeded).where(
                FeedbackRow.skill_id == skill_id, FeedbackRow.version == row.version
            )
            history = list(session.exec(query.order_by(col(FeedbackRow.at))))
            start = Evidence.model_validate_json(version.evidence).confidence
            row.confidence = confidence_after(start, history)
            row.successes, row.failures = history.count(True), history.count(False)
            if row.state == "trial" and not succeeded:  # `learn` admits one that succeeded
                row.state, row.reason = "rejected", f"its trial failed in run {run_id}"
            elif row.state == "active" and not succeeded and is_suspect(history):
                row.state, row.reason = "suspect", f"it failed twice in a row, last in run {run_id}"
            return _stored(row, version)


def _find(session: Session, name_or_id: str) -> SkillRow:
    named = session.exec(select(SkillRow).where(SkillRow.name == name_or_id)).first()
    return named or by_prefix(session, SkillRow, name_or_id, "skill")


def _free_name(session: Session, skill: Skill) -> str:
    text = " ".join(part for part in template.parse(skill.task) if isinstance(part, str))
    if skill.trigger:
        step = skill.steps[0]
        text = (
            f"{skill.cause or step.kind} {template.show(step.target.name) if step.target else ''}"
        )
    kept = [word for word in words(text) if word not in _UNTELLING]
    stem = "-".join(kept[:5]) if text.isascii() else "".join(kept)[:16]
    stem = stem or "skill"
    taken = set(session.exec(select(SkillRow.name).where(col(SkillRow.name).startswith(stem))))
    names = (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)
