"""Trying a composite in changed environments. It may stop there, but never go wrong."""

from collections.abc import Callable, Sequence

from evoskill.learning.gate.decision import Attempt, TrialPair
from evoskill.settings import Variation

_WORDS: dict[Variation, str] = {
    "dark": "dark theme",
    "zoom": "125% zoom",
    "viewport": "another viewport",
    "slow": "slow network",
}


def run_variations(
    passed: TrialPair,
    variations: Sequence[Variation],
    attempt: Callable[[Sequence[Variation]], Attempt],
) -> list[TrialPair]:
    """The task of `passed` with all the changes at once, and one by one if it stops."""

    def trial(changes: Sequence[Variation]) -> TrialPair:
        words = ", ".join(_WORDS[change] for change in changes)
        return TrialPair(
            passed.task, [attempt(changes)], variation=words, required=False,
            number=passed.number, run=passed.run,
        )  # fmt: skip

    if not variations:
        return []
    together = trial(variations)
    (result,) = together.with_it
    if len(variations) == 1 or result.passed or result.went_wrong or result.timed_out:
        return [together]
    return [trial([change]) for change in variations]
