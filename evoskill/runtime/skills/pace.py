"""How much of a page a step needs, and when the next step need wait no longer."""

from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ENTRIES, Skill, SkillStep
from evoskill.model.template import Values
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.locate.waiting import is_busy
from evoskill.surfaces.protocol import Sought

_WHOLE_PAGE = ("read", "wait", "drag", "scroll")


def sought_by(skill: Skill, values: Values) -> Sought:
    """The texts by which a skill can name a record. None if it must always see every row."""
    if skill.kind != "composite" or any(step.rows for step in skill.steps):
        return None
    secrets = {p.name for p in skill.parameters if p.secret}
    return sorted(value for name, value in values.items() if name not in secrets and value)


def needs_whole_page(step: SkillStep) -> bool:
    """Whether it rests on rows that have none of the task's values, or on a row being absent."""
    target = step.target
    by_others = target and (target.nth or target.parent or (target.row and not target.parameters))
    watches_list = step.changes and step.kind == "fill"
    changes_unseen = step.risk is not Risk.READ_ONLY and not step.writes
    searches = step.seek or step.conditions or step.login
    return step.kind in _WHOLE_PAGE or bool(by_others or watches_list or changes_unseen or searches)


def may_follow(
    step: SkillStep, following: SkillStep, before: Screen, now: Screen, values: Values, *,
    reacted: bool,
) -> bool:  # fmt: skip
    """Whether the next step can be taken, though the page has not yet been still for long.

    A target that was there before may belong to what the page is about to replace.
    """
    if step.writes or step.optional_writes or step.dialogs or step.downloads or step.tentative:
        return False
    if (target := usable_target(following, now, values)) is None:
        return False
    is_entry = step.kind in ENTRIES and not step.changes
    if is_entry and not reacted and (following.kind in ENTRIES or following.writes):
        return True
    return needs_no_script(following, target) and not usable_target(following, before, values)


def usable_target(step: SkillStep, screen: Screen, values: Values) -> Element | None:
    if step.target is None or step.conditions or step.optional or needs_whole_page(step):
        return None
    if is_busy(screen) or scenes.mismatch(step.scene, screen, values):
        return None
    match = find(step.target, screen, values, strict=bool(step.writes))
    return match.element if match.state == "found" else None


def needs_no_script(step: SkillStep, target: Element) -> bool:
    """A new button may be wired up a moment later. A link works, and an entry is read back."""
    is_link = target.href.startswith("http") and "#" not in target.href and not step.writes
    return is_link or (step.kind == "fill" and step.read_back and not step.writes)
