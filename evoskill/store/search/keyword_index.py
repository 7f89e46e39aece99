"""What retrieval looks skills up by. All of it is derived, and follows the skills' events."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select
from sqlmodel import Field, col

from evoskill.model.skill import Skill
from evoskill.store.search.summaries import CARDS, Query, SkillSummary, read_summaries
from evoskill.store.skills.repository import USABLE
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import among
from evoskill.store.sql.tables import EventRow, SkillRow, Table, VectorRow

KEYS = "keys"
"""The note that says up to which event the keys are current. Each vector space has one too."""


class KeyRow(Table, table=True):
    __tablename__ = "skill_keys"

    key: str = Field(primary_key=True)
    origin: str = Field(primary_key=True)
    skill_id: str = Field(primary_key=True, index=True)
    detail: str


class NoteRow(Table, table=True):
    __tablename__ = "skill_notes"

    name: str = Field(primary_key=True)
    value: str


class IndexRevision(NamedTuple):
    """How far the library has come."""

    event: int
    revision: int
    notes: dict[str, str]

    def is_current(self, note: str) -> bool:
        return int(self.notes.get(note, -1)) == self.event


def _digest(key: str) -> str:
    return blake2b(key.encode(errors="replace"), digest_size=10).hexdigest()


# Building a query costs more than running it, so those of every run are built once.
_USABLE = CARDS.where(col(SkillRow.state).in_(USABLE))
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
def _by_key(anywhere: bool, limit: int | None) -> Query:
    query = _USABLE.where(col(KeyRow.skill_id) == SkillRow.id, among(KeyRow.key, "keys"))
    return (query if anywhere else query.where(among(KeyRow.origin, "origins"))).limit(limit)


def _note(connection: Connection, name: str, value: str) -> None:
    connection.execute(delete(NoteRow).where(col(NoteRow.name) == name))
    connection.execute(insert(NoteRow).values(name=name, value=value))


def _stamp(connection: Connection) -> IndexRevision:
    event, revision = connection.execute(_LATEST).one()
    return IndexRevision(
        event or 0, revision or 0, {row.name: row.value for row in connection.execute(_NOTES)}
    )


def _changed(stamp: IndexRevision, note: str) -> Query:
    # A note from the future means that events were lost, as in a repair.
    if not 0 <= int(stamp.notes.get(note, -1)) <= stamp.event:
        return select(col(SkillRow.id))
    return select(col(EventRow.skill_id)).where(col(EventRow.number) > int(stamp.notes[note]))


class SkillIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._details: dict[str, tuple[int, dict[str, list[str]]]] = {}

    def stamp(self) -> IndexRevision:
        with self._database.connection() as connection:
            return _stamp(connection)

    def note(self, name: str, value: str) -> None:
        with self._database.connection(writing=True) as connection:
            _note(connection, name, value)

    def update_keys(self, keys_of: Callable[[Skill], Mapping[str, str]]) -> IndexRevision:
        """File the skills that have changed under their keys, each of which may hold a detail."""
        with self._database.connection(writing=True) as connection:
            stamp = _stamp(connection)
            changed = _changed(stamp, KEYS)
            rows = [
                {"key": _digest(key), "origin": c.skill.origin, "skill_id": c.id, "detail": detail}
                for c in read_summaries(connection, CARDS.where(col(SkillRow.id).in_(changed)))
                for key, detail in keys_of(c.skill).items()
            ]
            connection.execute(delete(KeyRow).where(col(KeyRow.skill_id).in_(changed)))
            if rows:
                connection.execute(insert(KeyRow), rows)
            _note(connection, KEYS, str(stamp.event))
            return _stamp(connection)

    def under(
        self, keys: Collection[str], origins: Collection[str] | None, limit: int | None = None
    ) -> list[SkillSummary]:
        """The usable skills that have one of the keys, the most trusted first."""
        given: dict[str, object] = {"keys": list(map(_digest, keys))}
        given |= {} if origins is None else {"origins": list(origins)}
        with self._database.connection() as connection:
            cards = read_summaries(connection, _by_key(origins is None, limit), **given)
            found = {card.id: card for card in cards}
        return sorted(found.values(), key=lambda card: (-card.confidence, card.name))

    def cards(self, ids: Collection[str]) -> dict[str, SkillSummary]:
        """Those of the skills that are usable."""
        if not ids:
            return {}
        with self._database.connection() as connection:
            return {card.id: card for card in read_summaries(connection, _BY_ID, ids=list(ids))}

    def details(self, key: str, stamp: IndexRevision) -> dict[str, list[str]]:
        """By origin, the distinct details under a key, whatever the skills' states."""
        if self._details.get(key, (-1,))[0] != stamp.event:
            query = select(col(KeyRow.origin), col(KeyRow.detail)).distinct()
            found = defaultdict(list)
            with self._database.connection() as connection:
                for origin, text in connection.execute(query.filter_by(key=_digest(key))):
                    found[origin].append(text)
            self._details[key] = (stamp.event, dict(found))
        return self._details[key][1]

    def changed_composites(self, stamp: IndexRevision, space: str) -> list[SkillSummary]:
        """The usable ones that have changed since the space was last brought up to date."""
        changed = col(SkillRow.id).in_(_changed(stamp, space))
        with self._database.connection() as connection:
            query = _USABLE.where(changed, col(SkillRow.kind) == "composite")
            return list(read_summaries(connection, query))

    def vectors(
        self, spaces: Collection[str], ids: Collection[str]
    ) -> dict[tuple[str, str], list[bytes]]:
        """By space and skill."""
        if not (spaces and ids):
            return defaultdict(list)
        with self._database.connection() as connection:
            return _vectors(connection, spaces, ids)

    def add_vectors(self, space: str, vectors: Sequence[tuple[str, bytes]]) -> None:
        """One that the skill has already, perhaps from another process, is left out."""
        if not vectors:
            return
        with self._database.connection(writing=True) as connection:
            held = _vectors(connection, [space], {id_ for id_, _ in vectors})
            rows = [
                {"skill_id": id_, "encoder": space, "vector": vector}
                for id_, vector in dict.fromkeys(vectors)
                if vector not in held[space, id_]
            ]
            if rows:
                connection.execute(insert(VectorRow), rows)


def _vectors(
    connection: Connection, spaces: Collection[str], ids: Collection[str]
) -> dict[tuple[str, str], list[bytes]]:
    found = defaultdict(list)
    given = {"spaces": list(spaces), "ids": list(ids)}
    for space, id_, vector in connection.execute(_VECTORS, given).all():
        found[space, id_].append(bytes(vector))
    return found
