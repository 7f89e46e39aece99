"""The form of an atomic skill that holds for any application."""

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.skill import ANY_ORIGIN, IN_SERVICE, Skill, SkillStep, StoredSkill
from evoskill.model.target import Scene, Target
from evoskill.settings import Settings
from evoskill.store.store import Store

RECURRENCE = "recurrence"
"""The `proposer` of such a skill."""
_DECIDING = (
    wording.IRREVERSIBLE, wording.COSTLY, wording.CONSENT, wording.AFFIRM, wording.LOG_OUT,
)  # fmt: skip


def source_origins(store: Store, settings: Settings, general: Skill) -> set[str]:
    """The origins that taught a general skill, none of which can vouch for it."""
    _, alike = by_general_form(store).get(general.key, (general, []))
    return {origin for stored in alike for origin in settings.origins_like(stored.skill.origin)}


def by_general_form(store: Store) -> dict[str, tuple[Skill, list[StoredSkill]]]:
    """By key, each general form with the skills in service that have it."""
    found: dict[str, tuple[Skill, list[StoredSkill]]] = {}
    for stored in store.skills.select(states=IN_SERVICE, kind="atomic"):
        if general := general_form(stored.skill):
            found.setdefault(general.key, (general, []))[1].append(stored)
    return found


def general_form(skill: Skill) -> Skill | None:
    """The skill with only its controls' wording. None if it enters or decides anything."""
    trigger = skill.trigger
    if trigger is None or trigger.symptom or skill.origin == ANY_ORIGIN:
        return None
    if skill.writes or skill.risk is not Risk.READ_ONLY or not all(map(_is_harmless, skill.steps)):
        return None
    if trigger.hit and not _is_nameable(trigger.hit):
        return None
    needs_intent = trigger.placement == "instead" or not trigger.hit
    if (needs_intent and template.has_slots(trigger.intent)) or any(
        map(template.names, trigger.scene.says)
    ):
        return None
    # With no address or heading left, these words keep its hint off the screens of no concern.
    targets = (trigger.hit, skill.steps[0].target)
    says = list(dict.fromkeys([*trigger.scene.says, *(t.name for t in targets if t)]))
    if not says:
        return None
    return Skill(
        kind="atomic", origin=ANY_ORIGIN, task="", cause=skill.cause, proposer=RECURRENCE,
        source_run=skill.source_run,
        trigger=trigger.but(
            scene=Scene(says=says), hit=trigger.hit and _by_name(trigger.hit),
            intent=trigger.intent if needs_intent else "",
        ),
        steps=[
            SkillStep(kind=s.kind, target=s.target and _by_name(s.target), optional=s.optional)
            for s in skill.steps
        ],
    )  # fmt: skip


def _is_harmless(step: SkillStep) -> bool:
    if step.kind == "wait":
        return not (step.when or step.until_enabled)
    plain = SkillStep(kind=step.kind)
    special = ("button", "count", "modifiers", "dialogs", "downloads", "when", "each", "calls")
    return (
        step.kind in ("click", "hover")
        and all(getattr(step, name) == getattr(plain, name) for name in special)
        and step.target is not None
        and _is_nameable(step.target)
        and not any(pattern.search(step.target.name) for pattern in _DECIDING)
    )


def _is_nameable(target: Target) -> bool:
    """Whether its name alone identifies it on its screen."""
    return bool(target.name) and not (target.row or target.must or template.has_slots(target.name))


def _by_name(target: Target) -> Target:
    return Target(role=target.role, name=target.name, dialog=target.dialog and template.ANYTHING)
