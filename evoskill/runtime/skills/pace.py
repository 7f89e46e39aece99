"""How much of a page a step needs, and when the next step need wait no longer."""

from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ENTRIES, Skill, SkillStep
from evoskill.model.template import Values
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.locate.waiting import is_busy

_WHOLE_PAGE = ("read", "wait", "drag", "scroll")


def glances_at(skill: Skill, step: SkillStep | None) -> bool:
    """Whether a glance will do to find the step's target. None is the skill's end."""
    reads_rows = any(each.rows for each in skill.steps)
    may = skill.kind == "composite" and not reads_rows
    return may and step is not None and not needs_whole_page(step)


def needs_whole_page(step: SkillStep) -> bool:
    """Whether it picks a record, which must have no twin, or rests on a list in another way."""
    target = step.target
    picks = target and (target.nth or target.parent or target.row or target.parameters)
    watches_list = step.changes and step.kind == "fill"
    changes_unseen = step.risk is not Risk.READ_ONLY and not step.writes
    searches = step.seek or step.conditions or step.login
    return step.kind in _WHOLE_PAGE or bool(picks or watches_list or changes_unseen or searches)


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
