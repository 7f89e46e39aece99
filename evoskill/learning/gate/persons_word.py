"""What people have said against a candidate, whatever its replays show."""

from contextlib import suppress

from evoskill.errors import NotFoundError
from evoskill.learning.candidate import Candidate
from evoskill.learning.dedupe.similarity import bucket_key, compare
from evoskill.learning.tasks.template import values_of
from evoskill.model import precedence
from evoskill.model.precedence import EDIT, IMPORT, Ground
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.locate.match import find
from evoskill.store.skills.repository import USABLE
from evoskill.store.store import Store


def runs_behind(candidate: Candidate, *, in_sandbox: bool) -> list[Run]:
    """The live runs that it rests on. In a sandbox, replays vouch for all but its source."""
    runs = [candidate.source, *(() if in_sandbox else candidate.grounded_in)]
    return [run for run in runs if run and run.mode == "live"]


def is_outdated(store: Store, run: Run) -> bool:
    """Whether the run's verdict has changed since it was read."""
    with suppress(NotFoundError):
        return Ground.of(run).lost_by(store.runs.get(run.id)) is not None
    return False


def objection(store: Store, candidate: Candidate) -> str | None:
    """Why it may not enter service without a person's approval."""
    skills, skill = store.skills, candidate.skill
    if candidate.stored and skill.proposer in (EDIT, IMPORT):
        return None
    named = candidate.stored or candidate.serves_beside
    home = skills.get(named.id) if named else skills.find_existing(skill)
    if candidate.serves_beside and (
        why := _against_adaptation(store, candidate.serves_beside, skill)
    ):
        return why
    if home and home.state in (*USABLE, "suspect") and not (home.code or home.skill.remainder):
        is_as_it_serves = precedence.actions(skill) == precedence.actions(home.skill)
        return (
            None if is_as_it_serves else precedence.objection(skill, [], skills.disowned(home.id))
        )
    origins = store.settings.origins_like(skill.origin)
    taken_out = skills.select(origins=origins, kind=skill.kind, taken_out=True, partial=True)
    aliases = store.aliases.of([other.id for other in taken_out])
    alike = [
        other
        for other in taken_out
        if not other.skill.remainder
        and _is_alike(skill, other, [alias.wording for alias in aliases[other.id]])
    ]
    if home is None:
        return precedence.objection(skill, alike)
    own = [home, skills.successor(home.id)]
    own = [other for other in own if skill.remainder or not other.skill.remainder]
    return precedence.objection(skill, [*own, *alike], skills.disowned(home.id))


def _against_adaptation(store: Store, adapted: StoredSkill, skill: Skill) -> str | None:
    """An adaptation takes the place of an earlier one for its UI, or of one that was rejected."""
    replaced = [
        other
        for other in store.skills.family(adapted.id)
        if other.id != adapted.id
        and (other.skill.fingerprint == skill.fingerprint or other.state == "rejected")
    ]
    disowned = [old for other in replaced for old in store.skills.disowned(other.id)]
    return precedence.objection(skill, replaced, disowned)


def _is_alike(skill: Skill, other: StoredSkill, aliases: list[str]) -> bool:
    if precedence.shares_wording(skill, other.skill, aliases):
        return True
    return (
        bucket_key(other.skill) == bucket_key(skill) and not compare(other.skill, skill).objection
    )


def follows_correction(skill: Skill, run: Run) -> bool:
    """Whether the skill does as a person's correction of the run says, if there is one."""
    screen = run.steps[run.correction.step].screen if run.correction else Screen()
    values = bind(skill, run.task.to_task()) or values_of(run)
    targets = [step.target for step in skill.steps if step.target]
    found = [find(t, screen, values).element for t in targets if t.parameters <= values.keys()]
    return precedence.follows_correction(skill, run, [element for element in found if element])
