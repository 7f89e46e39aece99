"""Making a step optional: it is skipped when its screen or its target is not there."""

from evoskill.curation.mends.mend import (
    Mended,
    checked_values,
    is_asked_for,
    listed,
    slots_in,
    step_at,
    with_step,
)
from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.skill import ENTRIES, Skill, SkillStep


def required_steps(skill: Skill) -> list[int]:
    """The indexes of the steps that must find a target. `make_optional` may refuse one."""
    return [i for i, step in enumerate(skill.steps) if step.target and not step.optional]


def make_optional(skill: Skill, index: int) -> Mended:
    step = step_at(skill, index)
    if index not in required_steps(skill):
        raise InputError("It is optional already." if step.optional else "It has no target.")
    if objection := _objection(skill, step):
        raise InputError(objection)
    mended = with_step(skill, index, step.but(optional=True))
    if lost := checked_values(skill) - checked_values(mended):
        raise InputError(f"Only this step checks {listed(lost)}, and that would be skipped too.")
    if skill.kind == "composite" and all(other.optional for other in mended.steps):
        raise InputError("With no step left to take, the skill could succeed by doing nothing.")
    summary = f"Step {index + 1} is skipped when its screen or its target is not there."
    return Mended(mended, summary, _cautions(skill, index))


def _objection(skill: Skill, step: SkillStep) -> str:
    if step.commits or step.risk is not Risk.READ_ONLY:
        return "It makes a change, and the task would not be done without it."
    if step.output or step.downloads:
        return "It gets what the task asks for."
    if step.requires:
        return "It tests the task's condition."
    if used := slots_in(step.uses()):
        return f"It uses {listed(used)}, which would then be ignored."
    said = (step.value, step.target.name if step.target and step.kind == "check" else "")
    if step.kind in ENTRIES and any(is_asked_for(skill, text) for text in said):
        return "The task asks for this entry."
    return ""


def _cautions(skill: Skill, index: int) -> list[str]:
    step = skill.steps[index]
    cautions = ["It is also tried when a later step cannot find its target, as for a pop-up."]
    if step.kind not in ENTRIES:
        return ["The later steps go on without it, and only their own checks notice.", *cautions]
    writes = (write for later in skill.steps[index:] for write in later.writes)
    carried = (
        f"The write {write} must still carry {template.show(name)}, or the skill stops there."
        for write in writes
        for name, text in write.fields.items()
        if step.value and text == step.value
    )
    return [next(carried, "What follows is then done without this entry."), *cautions]
