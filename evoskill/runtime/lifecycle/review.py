"""A person's answer to a request in the review queue."""

from evoskill.errors import InputError
from evoskill.model.approval import ApprovalRequest
from evoskill.model.text import quote, shorten
from evoskill.runtime.lifecycle.decisions import deciding
from evoskill.runtime.lifecycle.feedback import enabling_request
from evoskill.store.approvals import UNANSWERED, Decision
from evoskill.store.store import Store

_SAID = {"approved": "Approved once", "standing": "Approved from now on", "rejected": "Rejected"}


def decide(store: Store, request_id: str, answer: Decision) -> ApprovalRequest:
    """Record the answer, and enable or reject the skill if the request is about one."""
    with deciding(store) as decision:
        request, state, _ = store.approvals.get(request_id)
        if state == answer:
            return request
        if request.kind == "action":
            withdraws = answer == "rejected" and state not in UNANSWERED
            said = "Withdrew the approval of" if withdraws else f"{_SAID[answer]}:"
            task = quote(request.task, 200)
            decision.name(request.id, f"{said} {shorten(request.summary, 200)}, for {task}.")
        else:
            version = _decide_skill(store, request, state, answer)
            said = "Enabled" if answer == "approved" else "Rejected"
            name = store.skills.get(request.skill).name
            decision.name(request.id, f"{said} version {version} of {name}.")
        store.approvals.decide(request.id, answer)
    return request


def _decide_skill(store: Store, request: ApprovalRequest, state: str, answer: Decision) -> int:
    if answer == "standing":
        raise InputError("a standing approval is for an action; a skill is enabled once")
    if state in ("rejected", "withdrawn"):
        raise InputError(f"request {request.id} is already {state}")
    if state == "approved":  # a rejected version never serves again
        raise InputError(
            f"request {request.id} is already approved: `evoskill skills retire` takes its skill "
            "out of use"
        )
    version = int(request.subject.partition(":")[0])
    if answer == "approved":
        asked = enabling_request(store.skills.get(request.skill, version), "")
        if asked.subject != request.subject:
            raise InputError(f"version {version} is no longer what request {request.id} showed")
    store.skills.decide(request.skill, version, approved=answer == "approved")
    return version
