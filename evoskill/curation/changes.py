"""Editing, comparing, rolling back, retiring and regenerating a skill."""

from difflib import unified_diff

from evoskill.curation.vetting import same_content, vet
from evoskill.errors import InputError
from evoskill.model.precedence import EDIT
from evoskill.model.skill import Skill, StoredSkill
from evoskill.runtime.lifecycle.decisions import deciding
from evoskill.store.exchange.format import NamedSkill, dump_skill, parse_skill
from evoskill.store.skills.transitions import UNVALIDATED
from evoskill.store.store import Store

_LESSONS = 5


def newest(store: Store, name: str) -> StoredSkill:
    """The version that waits, if one does, and else the current one."""
    return next(iter(store.skills.waiting(name)), None) or store.skills.get(name)


def as_text(stored: StoredSkill) -> str:
    """With nothing removed, unlike an export."""
    return dump_skill(stored.name, stored.skill)


def edit(store: Store, name: str, data: bytes, source: str) -> StoredSkill | None:
    """The new candidate, or None if the text changes nothing. What serves goes on serving."""
    named = parse_skill(data, source)
    with deciding(store) as decision:
        base = newest(store, store.skills.get_whole(name).id)
        skill = _vetted(store, base, named, source)
        if same_content(skill, base.skill):
            return None
        decision.name(base.id, f"Edited {base.name}.")
        return store.skills.add(
            skill.but(proposer=EDIT, source_run=base.skill.source_run), None, "candidate",
            reason=UNVALIDATED, into=base.id, event="edited", detail=f"from version {base.version}",
        )  # fmt: skip


def _vetted(store: Store, base: StoredSkill, named: NamedSkill, source: str) -> Skill:
    if named.name != base.name:
        raise InputError(f"{source} is for {named.name}, not {base.name}; an edit keeps the name")
    if named.skill.kind != base.skill.kind:
        raise InputError(f"{source}: an edit cannot make {base.name} {named.skill.kind}")
    try:
        return vet(named.skill, store.skills.get(base.id).skill)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def difference(old: StoredSkill, new: StoredSkill, name: str = "") -> list[str]:
    """The lines of a unified diff. `name` stands for both names, which then do not show."""
    a, b = (dump_skill(name or s.name, s.skill).splitlines() for s in (old, new))
    before, after = (f"{stored.name} version {stored.version}" for stored in (old, new))
    return list(unified_diff(a, b, before, after, lineterm=""))


def last_change(store: Store, name: str, to: int | None = None) -> tuple[StoredSkill, StoredSkill]:
    """A version, by default the newest, after the one that it followed or adapts."""
    new = newest(store, name) if to is None else store.skills.get(name, to)
    own = store.skills.versions(new.id)
    earlier = [v for v in own if v.version < new.version]
    earlier = earlier or [kin for kin in store.skills.family(new.id) if kin.version < new.version]
    if not earlier:
        raise InputError(f"{new.name} has no version before {new.version} to compare it with")
    current = store.skills.get(new.id)
    if current.version < new.version:
        return current, new
    return max(earlier, key=lambda v: (v.state != "rejected", v.version)), new


def roll_back(store: Store, name: str, to: int | None = None) -> StoredSkill:
    """With a version waiting and none named, that one is dropped, and the current one stays."""
    with deciding(store) as decision:
        current, latest = store.skills.get(name), newest(store, name)
        if to is None and latest.version != current.version:
            decision.name(current.id, f"Dropped version {latest.version} of {current.name}.")
            store.skills.withdraw(current.id, "a person withdrew it")
            return current
        stored = store.skills.roll_back(current.id, to)
        said = f"Rolled {stored.name} back to version {stored.version}."
        decision.name(stored.id, f"Brought back {stored.name}." if to == current.version else said)
        return stored


def retire(store: Store, name: str, why: str = "") -> StoredSkill:
    """If it is ever learned again, it waits for approval."""
    with deciding(store) as decision:
        stored = store.skills.get(name)
        is_done = (stored.state, stored.code) == ("retired", "retired_by_person")
        if not is_done or store.skills.waiting(stored.id):
            decision.name(stored.id, f"Retired {stored.name}{why and ': '}{why.rstrip('.')}.")
            reason = "a person retired it" + (why and f": {why}")
            store.skills.retire(stored.id, reason, "retired_by_person")
        return store.skills.get(stored.id)


def regenerate(store: Store, name: str) -> list[str]:
    """Take it out of use, and have `learn` study its runs anew. Returns their ids."""
    stored = store.skills.get(name)
    lessons = [
        run.id
        for run in store.runs.summaries()
        if run.id == stored.skill.source_run
        or stored.name in run.taught
        or (stored.id in (*run.skills, run.stopped_skill) and not (run.passed and run.served_by))
    ][:_LESSONS]
    with deciding(store) as decision:
        decision.name(stored.id, f"Had {stored.name} learned anew.")
        store.skills.retire_to_relearn(stored.id)
        for run_id in lessons:
            store.runs.amend(run_id, studied=False, lesson="")
    return lessons
