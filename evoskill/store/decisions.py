"""The log of people's decisions, and the snapshots by which they are previewed and undone."""

from sqlmodel import Session, col, func, select

from evoskill.errors import InputError
from evoskill.model.decision_record import DecisionRecord, Position, Snapshot
from evoskill.model.skill import OUT_OF_USE
from evoskill.store.approvals import UNANSWERED, update_cover
from evoskill.store.skills import rollback, rows, transitions
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import AliasRow, ApprovalRow, DecisionRow, SkillRow, VersionRow

_UNDONE = "a person undid the change that made it"


class Decisions:
    """What people have decided, in order."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, record: DecisionRecord) -> None:
        body = record.model_dump_json(exclude_defaults=True)
        with self._database.session(writing=True) as session:
            if row := session.get(DecisionRow, record.id):
                row.body = body
                return
            number = (session.exec(select(func.max(DecisionRow.number))).one() or 0) + 1
            session.add(DecisionRow(id=record.id, number=number, subject=record.subject, body=body))

    def get(self, decision_id: str) -> DecisionRecord:
        with self._database.session() as session:
            row = by_prefix(session, DecisionRow, decision_id, "change")
            return DecisionRecord.model_validate_json(row.body)

    def listing(
        self, limit: int | None = None, skip: int = 0, *, subject: str = "", after: str = ""
    ) -> list[DecisionRecord]:
        """The newest first. `after` is the id of one that all must be newer than."""
        query = select(DecisionRow.body).order_by(col(DecisionRow.number).desc())
        if subject:
            query = query.where(DecisionRow.subject == subject)
        if after:
            number = select(DecisionRow.number).where(DecisionRow.id == after)
            query = query.where(DecisionRow.number > number.scalar_subquery())
        with self._database.session() as session:
            bodies = session.exec(query.offset(skip).limit(limit))
            return [DecisionRecord.model_validate_json(body) for body in bodies]

    def count(self) -> int:
        with self._database.session() as session:
            return session.exec(select(func.count()).select_from(DecisionRow)).one()

    def snapshot(self) -> Snapshot:
        names = list(Position.model_fields)
        columns = [getattr(SkillRow, name) for name in ("id", "successes", "failures", *names)]
        rejected = select(VersionRow.skill_id, VersionRow.version, VersionRow.rejection)
        with self._database.session() as session:
            skills = session.exec(select(*columns)).all()
            rejections = session.exec(rejected.where(VersionRow.rejection != ""))
            aliases = session.exec(select(AliasRow.skill_id, AliasRow.key, AliasRow.body))
            return Snapshot(
                skills={s.id: Position(**dict(zip(names, s[3:], strict=True))) for s in skills},
                uses={s.id: (s.name, s.successes, s.failures) for s in skills},
                rejections={f"{id_} {number}": why for id_, number, why in rejections},
                requests=dict(session.exec(select(ApprovalRow.id, ApprovalRow.state)).all()),
                aliases={f"{id_} {key}": body for id_, key, body in aliases},
            )

    def restore(self, record: DecisionRecord) -> None:
        """Put its skills and requests back. Raises InputError if they have moved on since."""
        before, after = record.before, record.after
        with self._database.session(writing=True) as session:
            changed = [session.get_one(SkillRow, skill_id) for skill_id in after.skills]
            for row in changed:
                _require_unmoved(row, after.skills[row.id])
            for key in before.rejections.keys() | after.rejections.keys():
                skill_id, number = key.split()
                version = session.get_one(VersionRow, (skill_id, int(number)))
                version.rejection = before.rejections.get(key, "")
            for row in changed:
                _restore_skill(session, row, before.skills.get(row.id), after.skills[row.id])
                transitions.log(session, row, "undone", record.summary)
            for row in changed:
                rollback.restore_merged(session, row)
            for row in changed:
                for live in filter(
                    None, (row.waiting, 0 if row.state in OUT_OF_USE else row.version)
                ):
                    rollback.require_may_serve(session, row, rows.version_of(session, row, live))
            _restore_requests(session, record)


def _require_unmoved(row: SkillRow, left: Position) -> None:
    is_newer = row.version not in (left.version, left.waiting) or row.waiting not in (
        0,
        left.waiting,
    )
    has_ended = row.state in OUT_OF_USE and left.state not in (*OUT_OF_USE, "candidate")
    if is_newer or has_ended:
        raise InputError(
            f"{row.name} has changed since: it is at version {row.waiting or row.version}, and "
            f"{row.waiting_state or row.state}. `evoskill skills rollback {row.name} --to VERSION` "
            "goes back to any version that has served"
        )


def _restore_skill(session: Session, row: SkillRow, was: Position | None, left: Position) -> None:
    if left.waiting and left.waiting != (was.waiting if was else 0):
        made = rows.version_of(session, row, left.waiting)
        made.rejection = made.rejection or _UNDONE
    if was is None:
        row.waiting, row.waiting_state = 0, ""
        transitions.set_state(row, "rejected", _UNDONE)
        return
    if was.waiting != left.waiting:
        row.waiting, row.waiting_state = was.waiting, was.waiting_state
    is_own = was.but(waiting=0, waiting_state="") != left.but(waiting=0, waiting_state="")
    if not is_own and row.version == was.version:
        return
    state, reason = was.state, was.reason
    if not is_own:  # the version that it made has taken over, and this one had a life until then
        history = transitions.events(session, row)
        state = next(event.state for event in reversed(history) if event.current == was.version)
        reason = reason if state == was.state else ""
    row.version, row.code = was.version, was.code
    skill = rows.stored(row, rows.version_of(session, row)).skill
    transitions.set_state(row, state, reason)
    row.key, row.origin, row.merged_into = rows.key_for(row, skill), skill.origin, was.merged_into
    transitions.update_confidence(session, row)


def _restore_requests(session: Session, record: DecisionRecord) -> None:
    granted = ""
    for request_id, left in record.after.requests.items():
        row, was = session.get_one(ApprovalRow, request_id), record.before.requests.get(request_id)
        if row.state != left and request_id == record.subject:
            raise InputError(f"request {row.id} is already {row.state}")
        asked_anew = select(ApprovalRow.id).where(
            ApprovalRow.binding == row.binding, ApprovalRow.id != row.id,
            col(ApprovalRow.state).in_(UNANSWERED),
        )  # fmt: skip
        if row.state == left:
            is_spare = was in UNANSWERED and session.exec(asked_anew).first()
            row.state = "withdrawn" if is_spare or was is None else was
            granted = row.scope if row.state == "standing" else granted
    update_cover(session, granted)
