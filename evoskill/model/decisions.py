"""Whether a skill evaluates the condition that its task states."""

from evoskill.model import template
from evoskill.model.skill import ENTRIES, Condition, Skill, SkillStep
from evoskill.model.stated_condition import StatedTest, stated_condition


def unevaluated_condition(skill: Skill) -> str | None:
    """The words of a condition in spite of which the skill would act. None if there is none."""
    if skill.trigger and not _chooses(skill):
        return None
    for wording in (skill.task, *skill.wordings):
        stated = stated_condition([wording, *skill.directions], skill.parameters, skill.steps)
        if stated and not (_has_own_branch(skill) or _evaluates(skill.steps, stated.test)):
            return stated.words
    return None


def _chooses(atomic: Skill) -> bool:
    """Whether an atomic skill does what only one side of a condition may call for."""
    replaces = atomic.trigger is not None and atomic.trigger.placement == "instead"
    return replaces or any(step.commits or step.kind in ENTRIES for step in atomic.steps)


def _has_own_branch(skill: Skill) -> bool:
    """Whether a person has written a test into it, which learning never does in this form."""
    tests = (test for step in skill.steps for test in step.conditions)
    return any(not test.compare and (test.says or test.value) for test in tests)


def _evaluates(steps: list[SkillStep], test: StatedTest | None) -> bool:
    """Whether the steps make the task's comparison, and write only under it.

    Where the wording cannot be read, the comparison is a person's, and is taken as it is.
    """
    read: set[str] = set()

    def is_it(condition: Condition | None) -> bool:
        if condition is None or not condition.compare or not template.names(condition.value) & read:
            return False
        stated = (test.operator, list(test.bounds)) if test else None
        return stated in (None, (condition.compare, condition.to))

    compared = False
    for step in steps:
        if is_it(step.requires):
            return True
        if is_it(step.when):
            compared = True
        elif step.commits:
            return False
        read.add(step.output)
    return compared
