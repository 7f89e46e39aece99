"""The review queue."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from sqlmodel import Session, case, col, func, select, update

from evoskill.errors import InputError
from evoskill.model.approval import ApprovalRequest
from evoskill.model.base import now
from evoskill.model.precedence import Answer, is_rejected
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import ApprovalRow

Decision = Literal["approved", "standing", "rejected"]
UNANSWERED = ("waiting", "covered")
"""A request is covered while a standing approval would let it pass. It can still be rejected."""


class Queued(NamedTuple):
    """A request in the review queue, with its state and when it was queued."""

    request: ApprovalRequest
    state: str
    at: datetime


def _queued(row: ApprovalRow) -> Queued:
    request = ApprovalRequest.model_validate_json(row.body).but(screenshot=row.screenshot)
    return Queued(request, row.state, row.at)


def _standing_scopes(session: Session) -> set[str]:
    return set(session.exec(select(ApprovalRow.scope).filter_by(state="standing")))


def _answers(session: Session, bindings: Collection[str]) -> list[Answer]:
    """In order of time, those to any request that was rejected or has one of these bindings."""
    rejected = select(ApprovalRow.binding).where(ApprovalRow.state == "rejected")
    answered = select(ApprovalRow.body, ApprovalRow.state).where(
        col(ApprovalRow.binding).in_(rejected) | col(ApprovalRow.binding).in_(bindings),
        col(ApprovalRow.state).in_(["approved", "standing", "used", "rejected"]),
    )
    given = case(
        (col(ApprovalRow.state) == "rejected", ApprovalRow.rejected), else_=ApprovalRow.granted
    )
    return [
        Answer(asked, state != "rejected")
        for body, state in session.exec(answered.order_by(func.coalesce(given, ApprovalRow.at)))
        if (asked := ApprovalRequest.model_validate_json(body)).kind == "action"
    ]


def _stands(session: Session, forms: Collection[ApprovalRequest]) -> bool:
    """Whether a standing approval covers a request, and no rejection outranks that.

    An answer to one of its `forms` is an answer to all.
    """
    if _standing_scopes(session).isdisjoint(form.scope for form in forms):
        return False
    own = {form.binding for form in forms}
    answers = _answers(session, own)
    for form in forms:
        granted = Answer(form, approved=True)
        if is_rejected(
            form, [granted if a.approved and a.request.binding in own else a for a in answers]
        ):
            return False
    return True


def update_cover(session: Session, granted: str = "") -> None:
    """Let wait again what is no longer covered, and cover what waits in the `granted` scope."""
    concerned = (col(ApprovalRow.state) == "covered") | (
        (col(ApprovalRow.state) == "waiting") & (ApprovalRow.scope == granted)
    )
    if found := session.exec(select(ApprovalRow).where(concerned)).all():
        scopes, answers = _standing_scopes(session), _answers(session, {r.binding for r in found})
        for row in found:
            stands = row.scope in scopes and not is_rejected(_queued(row).request, answers)
            row.state = "covered" if stands else "waiting"


class Approvals:
    """Requests for a person's approval, and the answers to them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def queue(self, request: ApprovalRequest) -> str:
        """Queue a request and return its id. One that is already waiting is not queued again."""
        same = select(ApprovalRow).where(
            ApprovalRow.binding == request.binding, col(ApprovalRow.state).in_(UNANSWERED)
        )
        with self._database.session(writing=True) as session:
            row = session.exec(same).first() or ApprovalRow(
                id=request.id, at=now(), binding=request.binding, scope=request.scope,
                state="waiting", body=request.model_dump_json(), screenshot=request.screenshot,
            )  # fmt: skip
            row.state = "waiting"
            session.add(row)
            return row.id

    def use(self, *forms: ApprovalRequest, standing_counts: bool = True, asked: str = "") -> bool:
        """Whether a request is approved. This uses up a single approval, but no standing one.

        `forms` are the request as each release words it. A standing approval that was given on
        the queued request `asked` always counts.
        """
        same = update(ApprovalRow).where(col(ApprovalRow.binding).in_([f.binding for f in forms]))
        with self._database.session(writing=True) as session:
            row = session.get(ApprovalRow, asked) if asked else None
            is_own = row is not None and row.state == "standing"
            stands = (standing_counts or is_own) and _stands(session, forms)
            states = ("approved", "covered") if stands else ("approved",)
            spent = same.where(col(ApprovalRow.state).in_(states))
            return session.exec(spent.values(state="used")).rowcount > 0 or stands

    def has_granted(self, skill: str, origin: str, task: str) -> bool:
        """Whether an unused approval covers an action of the skill of that name in this task."""
        return any(
            (request.kind, request.skill, request.origin) == ("action", skill, origin)
            and (state == "standing" or request.task == task)
            for request, state, _ in self.listing("approved", "standing")
        )

    def listing(self, *states: str) -> list[Queued]:
        query = select(ApprovalRow).where(col(ApprovalRow.state).in_(states))
        with self._database.session() as session:
            return [_queued(row) for row in session.exec(query.order_by(col(ApprovalRow.at)))]

    def get(self, request_id: str) -> Queued:
        with self._database.session() as session:
            return _queued(by_prefix(session, ApprovalRow, request_id, "request"))

    def decide(self, request_id: str, decision: Decision) -> None:
        """Record a person's answer. An approval can be changed until it has been used."""
        with self._database.session(writing=True) as session:
            row = by_prefix(session, ApprovalRow, request_id, "request")
            if row.state in ("used", "rejected", "withdrawn") and row.state != decision:
                raise InputError(f"request {row.id} is already {row.state}")
            if decision == "rejected":
                row.rejected = now()
            elif row.state in UNANSWERED:
                row.granted = now()
            row.state = decision
            update_cover(session, row.scope if decision == "standing" else "")

    def withdraw(self, skill_id: str, keep: Collection[str] = ()) -> None:
        """Close the waiting requests to enable a skill, except for the subjects in `keep`."""
        with self._database.session(writing=True) as session:
            for row in session.exec(select(ApprovalRow).where(ApprovalRow.state == "waiting")):
                request = _queued(row).request
                enables_skill = request.kind == "enable_skill" and request.skill == skill_id
                if enables_skill and request.subject not in keep:
                    row.state = "withdrawn"
