"""The static rules, which every candidate must meet, whoever proposed it."""

from collections.abc import Callable, Sequence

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
