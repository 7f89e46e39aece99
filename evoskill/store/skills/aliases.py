"""The other wordings of skills. A skill's adaptations share them."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, or_
from sqlmodel import Session, col, select

from evoskill.model import template
from evoskill.model.alias import Alias
from evoskill.model.text import quote
from evoskill.store.skills import rows, transitions
from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import AliasRow, SkillRow


def by_skill(
    connection: Connection, ids: "Collection[str] | Select[Any]"
) -> dict[str, list[Alias]]:
    own = or_(col(AliasRow.skill_id) == SkillRow.id, col(AliasRow.skill_id) == SkillRow.family)
    query = select(SkillRow.id, AliasRow.body).where(own, col(SkillRow.id).in_(ids))
    found = defaultdict(list)
    for skill_id, body in connection.execute(query.order_by(col(AliasRow.key))):
        found[skill_id].append(Alias.model_validate_json(body))
    return found


class Aliases:
    """In a `frozen` library none is added or removed."""

    def __init__(self, database: Database, *, frozen: bool) -> None:
        self._database, self._frozen = database, frozen

    def of(self, ids: Collection[str]) -> dict[str, list[Alias]]:
        """By skill id."""
        if not ids:
            return defaultdict(list)
        with self._database.connection() as connection:
            return by_skill(connection, ids)

    def add(self, alias: Alias) -> None:
        if self._frozen or not alias.wording:
            return
        with self._database.session(writing=True) as session:
            if skill := session.get(SkillRow, alias.skill):
                root, key = skill.family or skill.id, rows.hash_of(alias.wording)
                if session.get(AliasRow, (root, key)) is None:
                    body = alias.model_dump_json(exclude_defaults=True)
                    session.add(AliasRow(skill_id=root, key=key, run_id=alias.run, body=body))
                    _log(session, alias, "alias added", f"by {alias.source}, in run {alias.run}")

    def withdraw(self, run_id: str, used: Alias | None) -> None:
        """Remove those that a failed run had proved, and the one by which it was served."""
        if self._frozen:
            return
        key = rows.hash_of(used.wording) if used else ""
        query = select(AliasRow).where(
            or_(col(AliasRow.run_id) == run_id, col(AliasRow.key) == key)
        )
        with self._database.session(writing=True) as session:
            for row in session.exec(query).all():
                alias = Alias.model_validate_json(row.body)
                if row.run_id == run_id or (used and used.skill == alias.skill):
                    session.delete(row)
                    _log(session, alias, "alias removed", f"run {run_id} is no success")


def withdraw_wordings(session: Session, retired: SkillRow) -> None:
    """Remove those by which another skill would go on doing the task of this one."""
    skill = rows.stored(retired, rows.version_of(session, retired)).skill
    if skill.kind != "composite" or skill.remainder:
        return
    others = select(SkillRow.id).where(
        SkillRow.origin == retired.origin, SkillRow.id != (retired.family or retired.id)
    )
    keys = [rows.hash_of(wording) for wording in (skill.task, *skill.wordings)]
    query = select(AliasRow).where(col(AliasRow.key).in_(keys), col(AliasRow.skill_id).in_(others))
    for row in session.exec(query).all():
        session.delete(row)
        why = f"a person retired {retired.name}"
        _log(session, Alias.model_validate_json(row.body), "alias removed", why)


def _log(session: Session, alias: Alias, kind: str, why: str) -> None:
    """The event also has each version indexed again."""
    if skill := session.get(SkillRow, alias.skill):
        for row in rows.family_of(session, skill):
            transitions.log(
                session, row, kind, f"{quote(template.show(alias.wording), 200)}, {why}"
            )
