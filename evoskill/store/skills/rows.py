"""Finding, naming and reading the rows of skills, inside a transaction."""

import re
from hashlib import sha256
from typing import cast

from sqlmodel import Session, col, or_, select

from evoskill.errors import LibraryError, NotFoundError
from evoskill.language import sentences
from evoskill.model import template
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill, State, StateCode, StoredSkill
from evoskill.model.text import CJK
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import SkillRow, VersionRow

_NAME_WORDS = 5
_NAME_CHARACTERS = 16  # of a word in a script with no spaces


def body_of(skill: Skill) -> str:
    return skill.model_dump_json(exclude_defaults=True)


def hash_of(body: str) -> str:
    return sha256(body.encode()).hexdigest()


def stored(row: SkillRow, version: VersionRow) -> StoredSkill:
    """The skill at one version. Raises LibraryError if that fails its content hash."""
    if hash_of(version.body) != version.content_hash:
        raise LibraryError(
            f"skill {row.name} (version {version.version}) was edited after it was validated: "
            "it fails its content hash, and will not run"
        )
    current = version.version == row.version
    if current:
        state = row.state
    elif version.version == row.waiting:
        state = row.waiting_state
    else:
        state = "rejected" if version.rejection else "retired"
    return StoredSkill(
        id=row.id,
        name=row.name,
        version=version.version,
        skill=Skill.model_validate_json(version.body),
        content_hash=version.content_hash,
        state=cast(State, state),
        code=cast(StateCode, row.code if current else ""),
        reason=row.reason if current else version.rejection,
        evidence=Evidence.model_validate_json(version.evidence) if version.evidence else None,
        validated=version.validated,
        platform=version.platform,
        confidence=row.confidence if current else 0,
        successes=row.successes if current else 0,
        failures=row.failures if current else 0,
    )


def version_of(session: Session, row: SkillRow, number: int | None = None) -> VersionRow:
    version = session.get(VersionRow, (row.id, row.version if number is None else number))
    if version is None:
        raise NotFoundError(f"{row.name} has no version {number}")
    return version


def find(session: Session, name_or_id: str) -> SkillRow:
    named = session.exec(select(SkillRow).where(SkillRow.name == name_or_id)).first()
    return named or by_prefix(session, SkillRow, name_or_id, "skill")


def family_of(session: Session, row: SkillRow) -> list[SkillRow]:
    """A skill and its adaptations, the oldest version first."""
    root = row.family or row.id
    query = select(SkillRow).where(or_(SkillRow.id == root, SkillRow.family == root))
    return list(session.exec(query.order_by(col(SkillRow.version))))


def key_for(row: SkillRow, skill: Skill) -> str:
    """The key to store. An adaptation shares `Skill.key` with its original, so its id is added."""
    return f"{skill.key}@{row.id}" if row.family else skill.key


def row_of(session: Session, skill: Skill) -> SkillRow | None:
    """The row of which `skill` is a version. Among adaptations: that for its UI, or the newest."""
    waiting = select(SkillRow).join(VersionRow).where(
        SkillRow.waiting > 0, VersionRow.version == SkillRow.waiting,
        VersionRow.content_hash == hash_of(body_of(skill)),
    )  # fmt: skip
    if row := session.exec(waiting).first():
        return row
    adapted = (col(SkillRow.family) != "") & col(SkillRow.key).startswith(f"{skill.key}@")
    rows = session.exec(select(SkillRow).where(or_(SkillRow.key == skill.key, adapted))).all()

    def preference(row: SkillRow) -> tuple[bool, bool, int]:
        same_ui = version_of(session, row).fingerprint == skill.fingerprint
        return same_ui, row.state != "rejected", row.version

    return max(rows, key=preference, default=None)


def name_for(skill: Skill) -> str:
    """A name from the first words of the task, or of an atomic skill's cause and target."""
    text = " ".join(part for part in template.parse(skill.task) if isinstance(part, str))
    if skill.trigger and skill.is_lifted:
        return f"any-task-{skill.trigger.symptom}".replace(" ", "-")
    if skill.trigger:
        step = skill.steps[0]
        text = (
            f"{skill.cause or step.kind} {template.show(step.target.name) if step.target else ''}"
        )
    said, verb = sentences.main_words(text), sentences.verb_of(text).lower()
    kept = said[:_NAME_WORDS]
    if said and said[-1] in verb.split():  # a verb that comes last says the most
        kept[-1] = said[-1]
    short = (word[:_NAME_CHARACTERS] if re.match(f"[{CJK}]", word) else word for word in kept)
    return "-".join(short) or "skill"


def free_name(session: Session, stem: str) -> str:
    """The first of `stem`, `stem-2`, `stem-3` and so on that no skill has."""
    like = col(SkillRow.name).startswith(stem, autoescape=True)
    taken = set(session.exec(select(SkillRow.name).where(like)))
    names = (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)
