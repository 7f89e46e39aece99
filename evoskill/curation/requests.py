"""The review queue, as a person meets it."""

import re
from typing import TYPE_CHECKING

from evoskill.curation.field_names import is_context
from evoskill.model import template
from evoskill.model.approval import ApprovalRequest
from evoskill.model.skill import StoredSkill
from evoskill.model.text import is_telling, mentions

if TYPE_CHECKING:
    from evoskill.store.approvals import Queued
    from evoskill.store.store import Store

SECTIONS = {
    "waiting": "Waiting for you",
    "covered": "Covered by a standing approval, unless you reject them",
    "approved": "Approved for the next run of the task",
    "standing": "Standing approvals, for any values",
}
# The forms of a subject. Approvals hash it, so every release has written the same.
_TRIAL = ", with a skill on trial"
_REQUEST = re.compile(r"([A-Z]+) (/.*?) [0-9a-f]{8}\b ?(.*?)((?:, which run .*)?)")
_CONTROL = re.compile(r"(.*) on (/.*)")


def is_open(queued: "Queued") -> bool:
    # An approved skill has been enabled: nothing of that request is left to use or withdraw.
    in_force = queued.state in SECTIONS and queued.request.kind == "action"
    return queued.state == "waiting" or in_force


def open_requests(store: "Store") -> list["Queued"]:
    """Those that wait, and approvals still in force. The oldest first."""
    return list(filter(is_open, store.approvals.listing(*SECTIONS)))


def scope(request: ApprovalRequest) -> str:
    """What a standing approval of it would cover, and on which pages."""
    subject = request.subject.removesuffix(_TRIAL)
    when = f"{request.subject.removeprefix(subject)}, for any task, record and values"
    what, where = f"“{subject}”", f"every page of {request.origin}"
    # An agent's own question is its summary too, and a wording for a skill follows that one's name.
    is_free_text = subject == request.summary or subject.startswith(f"{request.skill} for ")
    if not is_free_text and (sent := _REQUEST.fullmatch(subject)):
        method, path, action, doubt = sent.groups()
        named = f" ({action})" if action else ""
        return f"the request {method} {template.show(path)}{named}{doubt}, from {where}{when}"
    if not is_free_text and (pressed := _CONTROL.fullmatch(subject)):
        what, path = f"“{pressed[1]}”", pressed[2]
        pages = "every page like" if template.has_slots(path) else "the page"
        where = f"{pages} {template.show(path)} of {request.origin}, whatever its query"
    return f"{what} on {where}{when}"


def values_and_context(request: ApprovalRequest) -> tuple[dict[str, str], dict[str, str]]:
    """All of its values, in two parts. Those that the task's text has lead the first."""

    def is_asked(name: str) -> bool:
        value = request.values[name]
        return mentions(request.task, value) and (is_telling(value) or not is_context(name))

    # An empty object sets nothing. It is how a call names the fields that it wants back.
    around = {n: v for n, v in request.values.items() if is_context(n) or v == "{}"}
    context = {name: value for name, value in around.items() if not is_asked(name)}
    own = sorted((n for n in request.values if n not in context), key=lambda n: not is_asked(n))
    return {name: request.values[name] for name in own}, context


def headline_and_steps(request: ApprovalRequest) -> tuple[str, str]:
    """The summary in two parts. A request about an action has no steps."""
    before, why, steps = request.summary.partition(f"({request.why}). ")
    return before + why.rstrip(". "), steps


def version_asked(store: "Store", request: ApprovalRequest) -> StoredSkill | None:
    """The very version that the request would enable, if the library has it."""
    from evoskill.runtime.lifecycle.feedback import enabling_request

    versions = store.skills.versions(request.skill) if request.kind == "enable_skill" else []
    return next((v for v in versions if enabling_request(v, "").subject == request.subject), None)
