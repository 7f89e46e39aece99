"""What a decision changes, in sentences that name each skill and request."""

from collections.abc import Iterator

from evoskill.model import template
from evoskill.model.alias import Alias
from evoskill.model.decision_record import Position, Snapshot
from evoskill.model.skill import IN_SERVICE
from evoskill.model.text import quote, shorten
from evoskill.store.store import Store

_BECOMES = {
    "active": "serves", "dormant": "serves", "trial": "is on trial", "retired": "is retired",
    "suspect": "is suspect, and does not run", "pending": "waits for approval",
    "candidate": "waits to be validated", "rejected": "is out of use",
}  # fmt: skip
_REQUEST = {
    "waiting": "waits for an answer",
    "covered": "is covered by the standing approval, and passes when its task is run again",
    "approved": "is approved once",
    "standing": "is approved from now on",
    "rejected": "is rejected",
    "withdrawn": "is withdrawn",
}


def consequences(store: Store, before: Snapshot, after: Snapshot, subject: str) -> list[str]:
    """The snapshots hold only what differs. The subject's own request is left out."""
    said: list[str] = []
    for skill_id, now in sorted(after.skills.items(), key=lambda item: item[0] != subject):
        said += _of_skill(store, skill_id, before.skills.get(skill_id), now, after)
    return [
        *said,
        *_of_earlier_versions(store, before, after),
        *_of_uses(before, after),
        *_of_aliases(store, before, after),
        *_of_requests(store, after, subject),
    ]


def _of_skill(
    store: Store, skill_id: str, was: Position | None, now: Position, after: Snapshot
) -> Iterator[str]:
    name = now.name
    if was and (was.version, was.state) != (now.version, now.state) and now.state != "candidate":
        version = f" with version {now.version}, in place of version {was.version}"
        if was.version == now.version or now.state not in (*IN_SERVICE, "trial"):
            version = " again" if now.state in IN_SERVICE and was.state != "pending" else ""
        plain = not now.reason or now.reason.startswith("a person") or now.state == "pending"
        yield f"{name} {_BECOMES[now.state]}{version}" + ("." if plain else f": {now.reason}.")
    elif was and now.code and not was.code:
        yield f"{name} is {now.state}, and if it is learned again it waits for approval."
    if was and was.waiting not in (0, now.waiting, now.version):
        why = after.rejections.get(f"{skill_id} {was.waiting}", "")
        yield f"Version {was.waiting} of {name}, which waited, is dropped{why and ': '}{why}."
    if now.waiting and now.waiting != (was.waiting if was else 0):
        yield f"Version {now.waiting} of {name} {_BECOMES[now.waiting_state]}."
        key = store.skills.merges(skill_id).get(now.waiting)
        for other in store.skills.select(key=key) if key else ():
            yield f"Once that version serves, {other.name} is retired."


def _of_earlier_versions(store: Store, before: Snapshot, after: Snapshot) -> Iterator[str]:
    """Those that neither serve nor wait, and are only there to be rolled back to."""
    for key in sorted(before.rejections.keys() ^ after.rejections.keys()):
        skill_id, number = key.split()
        positions = filter(None, (before.skills.get(skill_id), after.skills.get(skill_id)))
        if all(int(number) not in (p.version, p.waiting) for p in positions):
            name, why = store.skills.get(skill_id).name, after.rejections.get(key)
            can = f"can no longer be brought back: {why}" if why else "is no longer withdrawn"
            yield f"Version {number} of {name} {can}."


def _of_uses(before: Snapshot, after: Snapshot) -> Iterator[str]:
    for skill_id, (name, successes, failures) in after.uses.items():
        was, now = before.skills.get(skill_id), after.skills.get(skill_id)
        if skill_id in before.uses and (was and was.version) == (now and now.version):
            _, had, had_failed = before.uses[skill_id]
            if successes > had or failures > had_failed:
                yield f"The run counts {'for' if successes > had else 'against'} {name}."
            else:
                yield f"The run no longer counts {'for' if successes < had else 'against'} {name}."


def _of_aliases(store: Store, before: Snapshot, after: Snapshot) -> Iterator[str]:
    for side, verb in ((before, "no longer answers"), (after, "also answers")):
        for alias in map(Alias.model_validate_json, side.aliases.values()):
            wording = quote(template.show(alias.wording), 200)
            yield f"{store.skills.get(alias.skill).name} {verb} to {wording}."


def _of_requests(store: Store, after: Snapshot, subject: str) -> Iterator[str]:
    for request_id, state in after.requests.items():
        request = store.approvals.get(request_id).request
        if request_id == subject:
            continue
        if request.kind == "action":
            about = f"for {quote(request.task, 200)} ({shorten(request.summary)})"
        else:
            version = request.subject.partition(":")[0]
            about = f"to enable version {version} of {store.skills.get(request.skill).name}"
        yield f"The request {about} {_REQUEST[state]}."
