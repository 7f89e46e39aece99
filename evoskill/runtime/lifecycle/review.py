"""A person's answer to a request in the review queue."""

from evoskill.errors import InputError
from evoskill.model.approval import ApprovalRequest
from evoskill.runtime.lifecycle.feedback import enabling_request, withdraw_stale_requests
from evoskill.store.approvals import Decision
from evoskill.store.store import Store


def decide(store: Store, request_id: str, decision: Decision) -> ApprovalRequest:
    """Record the answer, and enable or reject the skill if the request is about one."""
    request, state, _ = store.approvals.get(request_id)
    if request.kind == "action":
        store.approvals.decide(request.id, decision)
        return request
    if decision == "standing":
        raise InputError("a standing approval is for an action; a skill is enabled once")
    if state in ("rejected", "withdrawn"):
        raise InputError(f"request {request.id} is already {state}")
    if state == "approved" and decision == "rejected":  # a rejected version never serves again
        raise InputError(
            f"request {request.id} is already approved: `evoskill skills retire` takes its skill "
            "out of use"
        )
    version = int(request.subject.partition(":")[0])
    if decision == "approved":
        asked = enabling_request(store.skills.get(request.skill, version), "")
        if asked.subject != request.subject:
            raise InputError(f"version {version} is no longer what request {request.id} showed")
    store.skills.decide(request.skill, version, approved=decision == "approved")
    store.approvals.decide(request.id, decision)
    withdraw_stale_requests(store, request.skill)
    return request
