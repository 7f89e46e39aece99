"""Skills, their immutable versions, and how they have fared."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, func, or_, select

from evoskill.errors import InputError, LibraryError
from evoskill.model.base import now
from evoskill.model.confidence import is_suspect
from evoskill.model.evidence import Evidence
from evoskill.model.skill import IN_SERVICE, OUT_OF_USE, Skill, State, StateCode, StoredSkill
from evoskill.store.skills import grounds, outcomes, propagation, rollback, rows, transitions
from evoskill.store.skills.transitions import NewVersion
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import among
from evoskill.store.sql.tables import EventRow, FeedbackRow, SkillRow, VersionRow

log = logging.getLogger("evoskill")
USABLE: tuple[State, ...] = (*IN_SERVICE, "trial")
_REJECTED = "a person rejected it"
_USE_RESOLUTION = timedelta(hours=1)  # of the time of last use; it spares most runs a write
_MAX_IDLE_DAYS = 100_000  # many more would overflow a date
_USE_OUTDATED = (
    among(SkillRow.id, "ids"),
    or_(
        col(SkillRow.used).is_(None), col(SkillRow.used) < bindparam("since"),
        SkillRow.state == "dormant",
    ),
)  # fmt: skip
_ANY_USE_OUTDATED = select(SkillRow.id).where(*_USE_OUTDATED)


class Event(NamedTuple):
    """One entry in a skill's history."""

    at: datetime
    kind: str
    version: int
    detail: str
    who: str = ""


class Setback(NamedTuple):
    """A version that was rejected: by the gate, or for what a real task showed."""

    version: StoredSkill
    in_use: Literal["", "failed", "stopped"]
    at: datetime


class Skills:
    """A library's skills. In a `frozen` library, changes raise and uses are not recorded."""

    def __init__(self, database: Database, *, frozen: bool = False) -> None:
        self._database, self.frozen = database, frozen

    def require_unfrozen(self) -> None:
        if self.frozen:
            raise LibraryError(
                "the library is frozen, so its skills cannot change: see the setting `frozen` "
                "(EVOSKILL_FROZEN)"
            )

    @contextmanager
    def _changing(self, name_or_id: str) -> Iterator[tuple[Session, SkillRow]]:
        self.require_unfrozen()
        with self._database.session(writing=True) as session:
            yield session, rows.find(session, name_or_id)

    def add(
        self, skill: Skill, evidence: Evidence | None, state: State, **details: str
    ) -> StoredSkill:
        """Store a new version, or the verdict on a candidate.

        `details` are fields of `NewVersion`. Neither a rejected version nor a candidate displaces
        one that was admitted.
        """
        return self.add_all([NewVersion(skill, evidence, state, **details)])[0]

    def add_all(self, entries: Sequence[NewVersion]) -> list[StoredSkill]:
        """Store several versions in one transaction."""
        self.require_unfrozen()
        with self._database.session(writing=True) as session:
            return [rows.stored(*transitions.add_version(session, entry)) for entry in entries]

    def get(self, name_or_id: str, version: int | None = None) -> StoredSkill:
        with self._database.session() as session:
            row = rows.find(session, name_or_id)
            return rows.stored(row, rows.version_of(session, row, version))

    def get_whole(self, name_or_id: str) -> StoredSkill:
        """As `get`, for a use in which a partial skill would pass for the whole task."""
        stored = self.get(name_or_id)
        if stored.skill.remainder:
            raise InputError(f"{stored.name} is a partial skill: it only helps an agent to start")
        return stored

    def find_existing(self, skill: Skill) -> StoredSkill | None:
        """The stored skill of which `add` would make this a version, if any."""
        with self._database.session() as session:
            row = rows.row_of(session, skill)
            return rows.stored(row, rows.version_of(session, row)) if row else None

    def versions(self, name_or_id: str) -> list[StoredSkill]:
        with self._database.session() as session:
            row = rows.find(session, name_or_id)
            query = select(VersionRow).where(VersionRow.skill_id == row.id)
            ordered = session.exec(query.order_by(col(VersionRow.version)))
            return [rows.stored(row, version) for version in ordered]

    def family(self, name_or_id: str) -> list[StoredSkill]:
        """The skill and its adaptations to other UIs, the oldest version first."""
        with self._database.session() as session:
            relatives = rows.family_of(session, rows.find(session, name_or_id))
            return [rows.stored(row, rows.version_of(session, row)) for row in relatives]

    def history(self, name_or_id: str) -> list[Event]:
        with self._database.session() as session:
            found = transitions.events(session, rows.find(session, name_or_id))
            return [Event(e.at, e.kind, e.version, e.detail, e.who) for e in found]

    def setbacks(self, name_or_id: str) -> list[Setback]:
        """The skill's rejected versions, the oldest first."""
        kinds: dict[str, Literal["", "failed", "stopped"]] = {
            "rejected": "",
            transitions.FAILED_IN_USE: "failed",
            transitions.STOPPED_IN_USE: "stopped",
        }
        found = (
            Setback(self.get(name_or_id, event.version), kinds[event.kind], event.at)
            for event in self.history(name_or_id)
            if event.kind in kinds
        )
        # The verdict that ended its trial may have been taken back.
        return [
            s for s in found if not s.in_use or (s.version.reason and s.version.state in OUT_OF_USE)
        ]

    def disowned(self, name_or_id: str) -> list[Skill]:
        """Its versions that were made from a passing run which is now marked as failed."""
        with self._database.session() as session:
            row = rows.find(session, name_or_id)
            query = select(VersionRow).where(VersionRow.skill_id == row.id)
            versions = session.exec(query.where(VersionRow.rejection != "")).all()
            return [rows.stored(row, v).skill for v in versions if grounds.is_disowned(session, v)]

    def last_served(self, name_or_id: str) -> StoredSkill | None:
        """The newest version that has been in service, and that nothing has been said against."""
        with self._database.session() as session:
            row = rows.find(session, name_or_id)
            served = rollback.served_versions(session, row)
            return rows.stored(row, rows.version_of(session, row, served[-1])) if served else None

    def last_success(self, skill_id: str) -> str:
        """The id of the latest passing run that it took part in. Empty if there is none."""
        query = select(FeedbackRow.run_id).filter_by(skill_id=skill_id, succeeded=True)
        with self._database.session() as session:
            return session.exec(query.order_by(col(FeedbackRow.at).desc()).limit(1)).first() or ""

    def successor(self, name_or_id: str) -> StoredSkill:
        """The skill, or the one that it has been merged into."""
        with self._database.session() as session:
            row, seen = rows.find(session, name_or_id), set[str]()
            while row.merged_into not in seen and (into := session.get(SkillRow, row.merged_into)):
                seen.add(row.id)
                row = into
            return rows.stored(row, rows.version_of(session, row))

    def key(self, name_or_id: str) -> str:
        """The stored key: `Skill.key`, followed for an adaptation by its id."""
        with self._database.session() as session:
            return rows.find(session, name_or_id).key

    def merges(self, name_or_id: str) -> dict[int, str]:
        """By version, the key of the skill that was merged into it."""
        with self._database.session() as session:
            query = select(VersionRow.version, VersionRow.absorbs).where(
                VersionRow.skill_id == rows.find(session, name_or_id).id, VersionRow.absorbs != ""
            )
            return dict(session.exec(query).all())

    def select(
        self,
        *,
        states: Sequence[State] | None = None,
        origins: Collection[str] | None = None,
        ids: Collection[str] | None = None,
        partial: bool = False,
        taken_out: bool = False,
        **equal: Any,
    ) -> list[StoredSkill]:
        """Current versions, the most trusted first. `equal` names columns of either table.

        A skill for only a part of its task is left out, unless `partial` is set. With
        `taken_out`, only those that a person has retired or rejected.
        """
        where: list[Any] = [VersionRow.version == SkillRow.version]
        if taken_out:
            where.append(SkillRow.code != "")
        for column, wanted in (("state", states), ("origin", origins), ("id", ids)):
            if wanted is not None:
                where.append(col(getattr(SkillRow, column)).in_(wanted))
        for name, value in equal.items():
            table = SkillRow if name in SkillRow.model_fields else VersionRow
            where.append(getattr(table, name) == value)
        return [s for s in self._load(*where) if partial or not s.skill.remainder]

    def waiting(self, name_or_id: str | None = None) -> list[StoredSkill]:
        """Candidates, and those of them that have passed and wait for a person's approval."""
        where = [SkillRow.waiting > 0, VersionRow.version == SkillRow.waiting]
        if name_or_id:
            where.append(SkillRow.id == self.get(name_or_id).id)
        return self._load(*where)

    def _load(self, *where: Any) -> list[StoredSkill]:
        query = select(SkillRow, VersionRow).join(VersionRow).where(*where)
        found = []
        with self._database.session() as session:
            order = (col(SkillRow.confidence).desc(), col(SkillRow.name))
            for row, version in session.exec(query.order_by(*order)):
                try:
                    found.append(rows.stored(row, version))
                except LibraryError as error:
                    log.warning("%s", error)
        return found

    def has_composites(self) -> bool:
        query = select(SkillRow.id).where(
            SkillRow.kind == "composite", col(SkillRow.state).in_(IN_SERVICE)
        )
        with self._database.session() as session:
            return session.exec(query.limit(1)).first() is not None

    def set_state(self, skill_id: str, state: State, reason: str = "") -> None:
        with self._changing(skill_id) as (session, row):
            transitions.change_state(session, row, state, reason)

    def decide(self, skill_id: str, version: int, *, approved: bool) -> None:
        """Apply a person's answer to one version: the current one, or the one that waits."""
        with self._changing(skill_id) as (session, row):
            waits = version == row.waiting and row.waiting_state == "pending"
            if approved:
                rollback.require_may_serve(session, row, rows.version_of(session, row, version))
                row.code = ""
            if waits and not approved:
                transitions.withdraw(session, row, _REJECTED, "rejected", "rejected_by_person")
            elif waits:
                row.waiting, row.waiting_state = 0, ""
                enabled = rows.version_of(session, row, version)
                transitions.make_current(session, row, enabled, "active")
                transitions.log(session, row, "enabled")
            elif version == row.version and row.state not in ("candidate", "retired"):
                if approved:
                    transitions.change_state(session, row, "active")
                else:
                    transitions.change_state(
                        session, row, "rejected", _REJECTED, code="rejected_by_person"
                    )
            elif approved:
                raise InputError(f"{row.name} has a newer version than that, or has been retired")

    def withdraw(self, skill_id: str, reason: str) -> None:
        """Give up the version that waits."""
        with self._changing(skill_id) as (session, row):
            transitions.withdraw(session, row, reason)

    def retire(self, skill_id: str, reason: str, code: StateCode = "") -> None:
        with self._changing(skill_id) as (session, row):
            transitions.retire(session, row, reason, code=code)
            if code:
                propagation.follow_retirement(session, row)

    def retire_to_relearn(self, skill_id: str) -> None:
        """Retire it so that a new version needs no approval on that account."""
        with self._changing(skill_id) as (session, row):
            row.code = ""
            transitions.retire(session, row, "it is to be learned anew")

    def follow_verdict(self, run_id: str) -> list[StoredSkill]:
        """Withdraw or reinstate what rests on the run. Returns the skills that this concerns.

        A frozen library only returns them.
        """
        with self._database.session(writing=True) as session:
            concerned = propagation.follow_verdict(session, run_id, dry_run=self.frozen)
            return [rows.stored(row, rows.version_of(session, row)) for row in concerned]

    def roll_back(self, skill_id: str, to: int | None = None) -> StoredSkill:
        """Serve with an earlier version again: by default the last that served before this."""
        with self._changing(skill_id) as (session, row):
            rollback.roll_back(session, row, to)
            return rows.stored(row, rows.version_of(session, row))

    def record(
        self, skill_id: str, run_id: str, *, succeeded: bool, began: datetime | None = None,
        stopped: bool = False,
    ) -> StoredSkill:  # fmt: skip
        """Count a run for or against the version that was current when the run `began`.

        A later verdict on the same run replaces it. `stopped` says that it wrote nothing wrong.
        """
        if self.frozen:
            return self.get(skill_id)
        with self._database.session(writing=True) as session:
            row = session.get_one(SkillRow, skill_id)
            current_then = select(EventRow.current).where(
                EventRow.skill_id == row.id, EventRow.at <= (began or now())
            )
            latest = current_then.order_by(col(EventRow.number).desc()).limit(1)
            version = session.exec(latest).first()
            feedback = session.get(FeedbackRow, (skill_id, run_id)) or FeedbackRow(
                skill_id=skill_id, run_id=run_id, version=version or row.version, at=now(),
                succeeded=succeeded,
            )  # fmt: skip
            outcomes.count(session, row, feedback, succeeded, stopped=stopped)
            return rows.stored(row, rows.version_of(session, row))

    def forget_run(self, run_id: str, *, keep: Collection[str]) -> None:
        """Stop counting a run for or against any skill but those in `keep`."""
        if self.frozen:
            return
        uses = select(FeedbackRow).where(FeedbackRow.run_id == run_id)
        with self._database.session(writing=True) as session:
            for use in session.exec(uses.where(col(FeedbackRow.skill_id).not_in(keep))).all():
                row = session.get_one(SkillRow, use.skill_id)
                outcomes.count(session, row, use, None, stopped=False)

    def discount_failures(self, skill_id: str, run_ids: Collection[str], why: str) -> StoredSkill:
        """Stop counting failures that were not the skill's own, as on a UI that it is not for."""
        with self._changing(skill_id) as (session, row):
            failures = delete(FeedbackRow).where(
                col(FeedbackRow.skill_id) == row.id, col(FeedbackRow.run_id).in_(run_ids),
                ~col(FeedbackRow.succeeded),
            )  # fmt: skip
            if session.exec(failures).rowcount:
                left = transitions.update_confidence(session, row)
                if row.state == "suspect" and not is_suspect(left):
                    transitions.set_state(row, "active")
                transitions.log(session, row, "forgiven", why)
            return rows.stored(row, rows.version_of(session, row))

    def note_use(self, ids: Collection[str]) -> None:
        """Record that a task or a scene called for these skills. A dormant one wakes."""
        if self.frozen or not ids:
            return
        parameters = {"ids": list(ids), "since": now() - _USE_RESOLUTION}
        with self._database.connection() as connection:
            if connection.execute(_ANY_USE_OUTDATED, parameters).first() is None:
                return
        with self._database.session(writing=True) as session:
            for row in session.exec(
                select(SkillRow).where(*_USE_OUTDATED), params=parameters
            ).all():
                row.used = now()
                if row.state == "dormant":
                    transitions.change_state(session, row, "active", kind="woke")

    def sweep(self, days: float, *, dry_run: bool = False) -> list[str]:
        """Make dormant the skills neither used nor changed for `days`. Returns their names."""
        if not dry_run:
            self.require_unfrozen()
        since = now() - timedelta(days=min(days, _MAX_IDLE_DAYS))
        changed = select(func.count()).where(EventRow.skill_id == SkillRow.id, EventRow.at >= since)
        idle = select(SkillRow).where(
            SkillRow.state == "active", changed.scalar_subquery() == 0,
            or_(col(SkillRow.used).is_(None), col(SkillRow.used) < since),
        )  # fmt: skip
        with self._database.session(writing=True) as session:
            found = session.exec(idle.order_by(col(SkillRow.name))).all()
            if not dry_run:
                reason = f"nothing called for it in {days:g} days"
                for row in found:
                    transitions.change_state(session, row, "dormant", reason)
            return [row.name for row in found]
