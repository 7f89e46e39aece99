"""What retrieval looks skills up by. All of it is derived, and follows the skills' events."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select
from sqlmodel import Field, col

from evoskill.model.skill import Skill
from evoskill.store.search.summaries import SUMMARIES, Query, SkillSummary, read_summaries
from evoskill.store.skills import aliases
from evoskill.store.skills.repository import USABLE
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import among
from evoskill.store.sql.tables import EventRow, SkillRow, Table, VectorRow

KEYS = "keys"
"""The note that says up to which event the keys are current. Each vector space has one too."""


class KeyRow(Table, table=True):
    """A look-up key of a skill, as a digest."""

    __tablename__ = "skill_keys"

    key: str = Field(primary_key=True)
    origin: str = Field(primary_key=True)
    skill_id: str = Field(primary_key=True, index=True)
    detail: str


class NoteRow(Table, table=True):
    """A named value that retrieval keeps: how far an index is current, or fitted weights."""

    __tablename__ = "skill_notes"

    name: str = Field(primary_key=True)
    value: str


class IndexRevision(NamedTuple):
    """The newest skill event and vector in the library, and its notes, at one moment."""

    last_event: int
    last_vector: int
    notes: dict[str, str]

    def is_current(self, note: str) -> bool:
        """Whether the index that `note` tracks has taken in every skill event."""
        return int(self.notes.get(note, -1)) == self.last_event


def _digest(key: str) -> str:
    return blake2b(key.encode(errors="replace"), digest_size=10).hexdigest()


# Building a query costs more than running it, so those of every run are built once.
_USABLE = SUMMARIES.where(col(SkillRow.state).in_(USABLE))
_BY_ID = _USABLE.where(among(SkillRow.id, "ids"))
_LATEST = select(
    select(func.max(EventRow.number)).scalar_subquery(),
    select(func.max(VectorRow.revision)).scalar_subquery(),
)
_NOTES = select(col(NoteRow.name), col(NoteRow.value))
_VECTORS = (
    select(col(VectorRow.encoder), col(VectorRow.skill_id), col(VectorRow.vector))
    .where(among(VectorRow.skill_id, "ids"), among(VectorRow.encoder, "spaces"))
    .order_by(col(VectorRow.revision))
)


@cache
def _by_key(any_origin: bool, limit: int | None) -> Query:
    query = _USABLE.where(col(KeyRow.skill_id) == SkillRow.id, among(KeyRow.key, "keys"))
    return (query if any_origin else query.where(among(KeyRow.origin, "origins"))).limit(limit)


def _set_note(connection: Connection, name: str, value: str) -> None:
    connection.execute(delete(NoteRow).where(col(NoteRow.name) == name))
    connection.execute(insert(NoteRow).values(name=name, value=value))


def _revision(connection: Connection) -> IndexRevision:
    event, vector = connection.execute(_LATEST).one()
    notes = {row.name: row.value for row in connection.execute(_NOTES)}
    return IndexRevision(event or 0, vector or 0, notes)


def _changed_ids(revision: IndexRevision, note: str) -> Query:
    """A query for the skills that have changed since the event that `note` records."""
    # A note beyond the last event means that events were lost, as in a repair.
    if not 0 <= int(revision.notes.get(note, -1)) <= revision.last_event:
        return select(col(SkillRow.id))
    return select(col(EventRow.skill_id)).where(col(EventRow.number) > int(revision.notes[note]))


class SkillIndex:
    """The look-up keys, vectors and notes of a library's skills, in SQL."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._details: dict[str, tuple[int, dict[str, list[str]]]] = {}

    def revision(self) -> IndexRevision:
        with self._database.connection() as connection:
            return _revision(connection)

    def set_note(self, name: str, value: str) -> None:
        with self._database.connection(writing=True) as connection:
            _set_note(connection, name, value)

    def update_keys(self, keys_of: Callable[[Skill], Mapping[str, str]]) -> IndexRevision:
        """Index the skills that have changed under their keys, each of which may hold a detail."""
        with self._database.connection(writing=True) as connection:
            revision = _revision(connection)
            changed = _changed_ids(revision, KEYS)
            said = aliases.by_skill(connection, changed)

            def with_aliases(c: SkillSummary) -> Skill:
                return c.skill.but(wordings=[*c.skill.wordings, *(a.wording for a in said[c.id])])

            rows = [
                {"key": _digest(key), "origin": c.skill.origin, "skill_id": c.id, "detail": detail}
                for c in read_summaries(connection, SUMMARIES.where(col(SkillRow.id).in_(changed)))
                for key, detail in keys_of(with_aliases(c)).items()
            ]
            connection.execute(delete(KeyRow).where(col(KeyRow.skill_id).in_(changed)))
            if rows:
                connection.execute(insert(KeyRow), rows)
            _set_note(connection, KEYS, str(revision.last_event))
            return _revision(connection)

    def find_by_keys(
        self, keys: Collection[str], origins: Collection[str] | None, limit: int | None = None
    ) -> list[SkillSummary]:
        """The usable skills that have one of the keys, the most trusted first."""
        parameters: dict[str, object] = {"keys": list(map(_digest, keys))}
        if origins is not None:
            parameters["origins"] = list(origins)
        with self._database.connection() as connection:
            summaries = read_summaries(connection, _by_key(origins is None, limit), **parameters)
            found = {summary.id: summary for summary in summaries}
        return sorted(found.values(), key=lambda summary: (-summary.confidence, summary.name))

    def find_in_any_state(self, keys: Collection[str], limit: int) -> list[SkillSummary]:
        """The skills of any origin that have one of the keys, whether or not they may run."""
        query = SUMMARIES.where(col(KeyRow.skill_id) == SkillRow.id, among(KeyRow.key, "keys"))
        with self._database.connection() as connection:
            return [*read_summaries(connection, query.limit(limit), keys=[*map(_digest, keys)])]

    def summaries(self, ids: Collection[str]) -> dict[str, SkillSummary]:
        """The usable skills among `ids`, by id."""
        if not ids:
            return {}
        with self._database.connection() as connection:
            return {
                summary.id: summary for summary in read_summaries(connection, _BY_ID, ids=list(ids))
            }

    def details(self, key: str, revision: IndexRevision) -> dict[str, list[str]]:
        """By origin, the distinct details under a key, whatever the skills' states."""
        cached = self._details.get(key)
        if cached is None or cached[0] != revision.last_event:
            query = select(col(KeyRow.origin), col(KeyRow.detail)).distinct()
            found = defaultdict(list)
            with self._database.connection() as connection:
                for origin, text in connection.execute(query.filter_by(key=_digest(key))):
                    found[origin].append(text)
            self._details[key] = (revision.last_event, dict(found))
        return self._details[key][1]

    def changed_composites(self, revision: IndexRevision, space: str) -> list[SkillSummary]:
        """The usable composites that have changed since the space was last brought up to date."""
        changed = col(SkillRow.id).in_(_changed_ids(revision, space))
        with self._database.connection() as connection:
            query = _USABLE.where(changed, col(SkillRow.kind) == "composite")
            return list(read_summaries(connection, query))

    def vectors(
        self, spaces: Collection[str], ids: Collection[str]
    ) -> dict[tuple[str, str], list[bytes]]:
        """The stored vectors, by space and skill id."""
        if not (spaces and ids):
            return defaultdict(list)
        with self._database.connection() as connection:
            return _vectors(connection, spaces, ids)

    def add_vectors(self, space: str, vectors: Sequence[tuple[str, bytes]]) -> None:
        """Store (skill id, vector) pairs, except those that any process has stored already."""
        if not vectors:
            return
        with self._database.connection(writing=True) as connection:
            stored = _vectors(connection, [space], {id_ for id_, _ in vectors})
            rows = [
                {"skill_id": id_, "encoder": space, "vector": vector}
                for id_, vector in dict.fromkeys(vectors)
                if vector not in stored[space, id_]
            ]
            if rows:
                connection.execute(insert(VectorRow), rows)


def _vectors(
    connection: Connection, spaces: Collection[str], ids: Collection[str]
) -> dict[tuple[str, str], list[bytes]]:
    found = defaultdict(list)
    parameters = {"spaces": list(spaces), "ids": list(ids)}
    for space, id_, vector in connection.execute(_VECTORS, parameters).all():
        found[space, id_].append(bytes(vector))
    return found
