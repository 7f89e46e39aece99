"""The review queue, as a person meets it."""

from typing import TYPE_CHECKING

from evoskill.model.approval import ApprovalRequest
from evoskill.model.skill import StoredSkill

if TYPE_CHECKING:
    from evoskill.store.approvals import Queued
    from evoskill.store.store import Store

SECTIONS = {
    "waiting": "Waiting for you",
    "approved": "Approved for the next run of the task",
    "standing": "Standing approvals, for any values",
}


def is_open(queued: "Queued") -> bool:
    # An approved skill has been enabled: nothing of that request is left to use or withdraw.
    in_force = queued.state in SECTIONS and queued.request.kind == "action"
    return queued.state == "waiting" or in_force


def open_requests(store: "Store") -> list["Queued"]:
    """Those that wait, and approvals still in force. The oldest first."""
    return list(filter(is_open, store.approvals.listing(*SECTIONS)))


def scope(request: ApprovalRequest) -> str:
    """What a standing approval of it would cover."""
    return f"“{request.subject}” on {request.origin}, for any task and values"


def headline_and_steps(request: ApprovalRequest) -> tuple[str, str]:
    """The summary in two parts. A request about an action has no steps."""
    before, why, steps = request.summary.partition(f"({request.why}). ")
    return before + why.rstrip(". "), steps


def version_asked(store: "Store", request: ApprovalRequest) -> StoredSkill | None:
    """The very version that the request would enable, if the library has it."""
    from evoskill.runtime.lifecycle.feedback import enabling_request

    versions = store.skills.versions(request.skill) if request.kind == "enable_skill" else []
    return next((v for v in versions if enabling_request(v, "").subject == request.subject), None)
