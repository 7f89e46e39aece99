"""The static rules, which every candidate must meet, whoever proposed it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from evoskill.learning.candidate import Candidate
from evoskill.learning.gate import grounding, lint, migration_checks

Rule = Callable[[Candidate], str | None]
"""Says how a candidate breaks the rule, or gives None."""

RULES: tuple[Rule, ...] = (
    lint.undeclared_parameter,
    lint.stored_secret,
    lint.unrequested_effect,
    lint.ignored_condition,
    grounding.unbound_parameter,
    grounding.ungrounded_target,
    grounding.prompt_injection,
    migration_checks.lost_check,
)

FILE_RULES = tuple(rule for rule in RULES if rule is not lint.ignored_condition)
"""Those that a file must meet to be opened. One that an earlier release wrote always opens."""


def check_rules(candidate: Candidate, rules: Sequence[Rule] = RULES) -> str | None:
    """How the candidate breaks the first rule that it breaks."""
    return next(filter(None, (rule(candidate) for rule in rules)), None)


def offending_step(candidate: Candidate, broken_rule: str) -> int | None:
    """The step with which it comes to break the rule. None if it does so with no step at all."""
    skill = candidate.skill
    for count in range(len(skill.steps) + 1):
        start = replace(candidate, skill=skill.but(steps=skill.steps[:count]))
        if any(rule(start) == broken_rule for rule in FILE_RULES):
            return count - 1 if count else None
    return None
