"""A skill's current version as retrieval sees it. Its steps are read only if they are asked for."""

import logging
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from pydantic import ConfigDict
from sqlalchemy import Connection, Select, select
from sqlmodel import col

from evoskill.model.base import Data
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill
from evoskill.store.skills.rows import hash_of
from evoskill.store.sql.tables import SkillRow, VersionRow

log = logging.getLogger("evoskill")
Query: TypeAlias = "Select[*tuple[Any, ...]]"


class _Wordings(Data):
    """The wordings in a skill's JSON, which are much quicker to parse than its steps."""

    model_config = ConfigDict(extra="ignore")

    task: str
    wordings: tuple[str, ...] = ()
    remainder: tuple[str, ...] = ()


class SkillSummary(NamedTuple):
    """A skill's row and its current version, with the body and the evidence still as JSON."""

    id: str
    name: str
    kind: str
    state: str
    confidence: float
    successes: int
    failures: int
    evidence: str
    body: str

    @property
    def skill(self) -> Skill:
        return _parsed(self.body)

    @property
    def wordings(self) -> list[str]:
        """The wording of its task, then those that it took over in merges."""
        parsed = _Wordings.model_validate_json(self.body)
        return [parsed.task, *parsed.wordings]

    @property
    def is_partial(self) -> bool:
        return bool(_Wordings.model_validate_json(self.body).remainder)

    @property
    def validation(self) -> float:
        """The confidence that its validation gave it."""
        return _evidence(self.evidence).confidence if self.evidence else 0

    @property
    def shortcut(self) -> str:
        return _evidence(self.evidence).shortcut if self.evidence else ""


@lru_cache(maxsize=512)
def _parsed(body: str) -> Skill:
    return Skill.model_validate_json(body)


@lru_cache(maxsize=512)
def _evidence(evidence: str) -> Evidence:
    return Evidence.model_validate_json(evidence)


_COLUMNS = (
    SkillRow.id, SkillRow.name, SkillRow.kind, SkillRow.state, SkillRow.confidence,
    SkillRow.successes, SkillRow.failures, VersionRow.evidence, VersionRow.body,
    VersionRow.content_hash,
)  # fmt: skip
SUMMARIES: Query = select(*map(col, _COLUMNS)).where(
    col(VersionRow.skill_id) == SkillRow.id, col(VersionRow.version) == SkillRow.version
)


def read_summaries(
    connection: Connection, query: Query, **parameters: object
) -> Iterator[SkillSummary]:
    """The intact skills that `query` selects. It must be `SUMMARIES` with further conditions."""
    for *fields, content_hash in connection.execute(query, parameters).all():
        summary = SkillSummary._make(fields)
        if hash_of(summary.body) == content_hash:
            yield summary
        else:
            log.warning("skill %s fails its content hash, and will not run", summary.name)
