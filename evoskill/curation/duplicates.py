"""Near-copies that are in the library already: finding them, merging them, and undoing that."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from evoskill.curation import changes
from evoskill.errors import InputError
from evoskill.learning.dedupe.merge import Merge
from evoskill.learning.dedupe.similarity import bucket_key, compare
from evoskill.model.skill import IN_SERVICE, StoredSkill
from evoskill.runtime.lifecycle.decisions import deciding
from evoskill.settings import Settings
from evoskill.store.skills.transitions import UNVALIDATED
from evoskill.store.store import Store


class Pair(NamedTuple):
    merge: Merge
    other: StoredSkill
    """The skill that would be retired."""

    @property
    def preview(self) -> list[str]:
        kept = self.merge.into
        merged = kept.but(skill=self.merge.skill, version=kept.version + 1)
        return changes.difference(kept, merged)[2:]


def duplicates(store: Store, settings: Settings) -> list[Pair]:
    """The pairs that can be merged. The more trusted of two is the one to keep."""
    groups: dict[tuple[str, str], list[StoredSkill]] = defaultdict(list)
    for stored in store.skills.select(states=IN_SERVICE):
        system = min(settings.origins_like(stored.skill.origin))
        groups[system, bucket_key(stored.skill)].append(stored)
    pairs = (
        Pair(Merge(kept, compare(kept.skill, other.skill)), other)
        for group in groups.values()
        for kept, other in combinations(group, 2)
    )
    return [pair for pair in pairs if not _objection(store, settings, pair)]


def plan(store: Store, settings: Settings, keep: str, other: str) -> Pair:
    kept, copy = store.skills.get_whole(keep), store.skills.get_whole(other)
    pair = Pair(Merge(kept, compare(kept.skill, copy.skill)), copy)
    if objection := _objection(store, settings, pair):
        raise InputError(f"{copy.name} cannot be merged into {kept.name}: {objection}")
    return pair


def _objection(store: Store, settings: Settings, pair: Pair) -> str:
    kept, other = pair.merge.into, pair.other
    if kept.id == other.id:
        return "they are one skill"
    if not settings.same_system(kept.skill.origin, other.skill.origin):
        return "they are for different origins"
    if pair.merge.similarity.objection:
        return pair.merge.similarity.objection
    if other.id in {kin.id for kin in store.skills.family(kept.id)}:
        return "they serve different UIs"
    for stored in (kept, other):
        if stored.state not in IN_SERVICE:
            return f"{stored.name} is {stored.state}"
    return ""


def merge(store: Store, pair: Pair) -> StoredSkill:
    """The result is a candidate. Both skills serve until it has been validated."""
    kept, other = pair.merge.into, pair.other
    with deciding(store) as decision:
        key, latest = store.skills.key(other.id), changes.newest(store, kept.id)
        if (
            latest.version > kept.version
            and store.skills.merges(kept.id).get(latest.version) == key
        ):
            return latest
        for stored in (kept, other):
            if waiting := store.skills.waiting(stored.id):
                raise InputError(
                    f"version {waiting[0].version} of {stored.name} waits already: validate it, or "
                    "drop it with `evoskill skills rollback`"
                )
            now = store.skills.get(stored.id)
            if now.version != stored.version or now.state not in IN_SERVICE:
                raise InputError(f"{stored.name} has changed since the preview: look again")
        decision.name(kept.id, f"Merged {other.name} into {kept.name}.")
        return store.skills.add(
            pair.merge.skill, None, "candidate", reason=UNVALIDATED, into=kept.id, absorbs=key,
            event="merged", detail=pair.merge.summary(other.name),
        )  # fmt: skip


def undo(store: Store, name: str) -> StoredSkill:
    """Only the newest version can be undone, since a later one may build on the merge."""
    latest = changes.newest(store, name)
    if latest.version not in store.skills.merges(latest.id):
        raise InputError(
            f"version {latest.version} of {latest.name} is no merge. `evoskill skills rollback "
            "--to VERSION` undoes all that came after a version."
        )
    return changes.roll_back(store, latest.id)
