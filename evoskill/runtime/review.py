"""A person's answer to a request in the review queue."""

from evoskill.errors import InputError
from evoskill.model.approval import ApprovalRequest
from evoskill.runtime.feedback import enabling_request
from evoskill.store.approvals import Decision
from evoskill.store.store import Store

REFUSED_BY_PERSON = "a person rejected it"


def decide(store: Store, request_id: str, decision: Decision) -> ApprovalRequest:
    request = store.approvals.get(request_id).request
    if request.kind == "action":
        store.approvals.decide(request.id, decision)
        return request
    if decision == "standing":
        raise InputError("a standing approval is for an action; a skill is enabled once")
    stored = store.skills.get(request.skill)
    current = enabling_request(stored, "").subject == request.subject
    if not current and decision == "approved":
        raise InputError(f"{stored.name} has a newer version than the one in this request")
    store.approvals.decide(request.id, decision)
    if current and decision == "rejected":
        store.skills.set_state(stored.id, "rejected", REFUSED_BY_PERSON)
    elif current:
        store.skills.set_state(stored.id, "active")
    return request
