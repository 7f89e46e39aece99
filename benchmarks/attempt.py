"""What is kept of one try at one task."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypedDict

from benchmarks.cache import Script

AUTHORS = ("skill", "both", "agent")


class Attempt(TypedDict):
    template: str
    passed: bool
    steps: int
    steps_done: int
    wrong_writes: dict[str, int]  # by author
    false_success: bool
    false_claim: bool
    agent_calls: int
    seconds: float
    dollars: float
    skills: list[str]  # that fired
    run_id: str
    why: str  # for whoever reads the journal
    script: Script | None  # of a pass by the agent alone, for the cache


def blame(
    wrong: Sequence[str], at_handover: Collection[str] | None, *, skill_acted: bool
) -> dict[str, int]:
    """Count wrong writes by author. `at_handover` is None if the agent was never called."""
    later = "both" if skill_acted else "agent"
    authors = ("skill" if at_handover is None or w in at_handover else later for w in wrong)
    return dict(Counter(authors))


def combine(tries: Sequence[Attempt]) -> Attempt:
    """Several tries as one attempt: the outcome of the last, and the costs and damage of all."""
    whole = tries[-1].copy()
    whole["steps_done"] = max(one["steps_done"] for one in tries)
    whole["wrong_writes"] = dict(sum((Counter(one["wrong_writes"]) for one in tries), Counter()))
    whole["agent_calls"] = sum(one["agent_calls"] for one in tries)
    whole["seconds"] = sum(one["seconds"] for one in tries)
    whole["dollars"] = sum(one["dollars"] for one in tries)
    return whole
