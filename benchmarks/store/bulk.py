"""Thousands of skills at once, straight into the tables: admission is not what is measured."""

from collections.abc import Iterable

from sqlalchemy import insert

from evoskill.model.base import new_id, now
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill
from evoskill.store.skills.rows import body_of, hash_of
from evoskill.store.sql.tables import EventRow, SkillRow, VersionRow
from evoskill.store.store import Store


def insert_skills(store: Store, skills: Iterable[Skill], evidence: Evidence) -> None:
    heads, versions, events = [], [], []
    for skill in skills:
        id_, body, at = new_id(), body_of(skill), now()
        head = SkillRow(
            id=id_, key=id_, name=id_, kind=skill.kind, origin=skill.origin,
            version=1, state="active", used=at, confidence=evidence.confidence,
        )  # fmt: skip
        version = VersionRow(
            skill_id=id_, version=1, body=body, content_hash=hash_of(body), rejection="",
            evidence=evidence.model_dump_json(), risk=skill.risk, source_run="",
            validated=at, platform="", fingerprint="",
        )  # fmt: skip
        heads.append(head.model_dump())
        versions.append(version.model_dump())
        events.append(
            {"skill_id": id_, "at": at, "kind": "learned", "version": 1, "detail": "",
             "current": 1, "state": "active"}
        )  # fmt: skip
    with store.database.connection(writing=True) as connection:
        for table, rows in ((SkillRow, heads), (VersionRow, versions), (EventRow, events)):
            connection.execute(insert(table), rows)
