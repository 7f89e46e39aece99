"""The review queue."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from sqlmodel import col, select, update

from evoskill.errors import InputError
from evoskill.model.approval import ApprovalRequest
from evoskill.model.base import now
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import ApprovalRow

Decision = Literal["approved", "standing", "rejected"]


class Queued(NamedTuple):
    """A request in the review queue, with its state and when it was queued."""

    request: ApprovalRequest
    state: str
    at: datetime


def _queued(row: ApprovalRow) -> Queued:
    request = ApprovalRequest.model_validate_json(row.body).but(screenshot=row.screenshot)
    return Queued(request, row.state, row.at)


class Approvals:
    """Requests for a person's approval, and the answers to them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def queue(self, request: ApprovalRequest) -> str:
        """Queue a request and return its id. One that is already waiting is not queued again."""
        same = select(ApprovalRow).where(
            ApprovalRow.binding == request.binding, ApprovalRow.state == "waiting"
        )
        with self._database.session(writing=True) as session:
            row = session.exec(same).first() or ApprovalRow(
                id=request.id, at=now(), binding=request.binding, scope=request.scope,
                state="waiting", body=request.model_dump_json(), screenshot=request.screenshot,
            )  # fmt: skip
            session.add(row)
            return row.id

    def use(self, request: ApprovalRequest, *, standing_counts: bool = True) -> bool:
        """Whether the request is approved. This uses up a single approval, but no standing one."""
        standing = select(ApprovalRow.id).where(
            ApprovalRow.scope == request.scope, ApprovalRow.state == "standing"
        )
        single = update(ApprovalRow).where(
            col(ApprovalRow.binding) == request.binding, col(ApprovalRow.state) == "approved"
        )
        with self._database.session(writing=True) as session:
            if standing_counts and session.exec(standing).first():
                return True
            return session.exec(single.values(state="used")).rowcount > 0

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
            if row.state in ("used", "rejected", "withdrawn"):
                raise InputError(f"request {row.id} is already {row.state}")
            row.state = decision

    def withdraw(self, skill_id: str, keep: Collection[str] = ()) -> None:
        """Close the waiting requests to enable a skill, except for the subjects in `keep`."""
        with self._database.session(writing=True) as session:
            for row in session.exec(select(ApprovalRow).where(ApprovalRow.state == "waiting")):
                request = _queued(row).request
                enables_skill = request.kind == "enable_skill" and request.skill == skill_id
                if enables_skill and request.subject not in keep:
                    row.state = "withdrawn"
