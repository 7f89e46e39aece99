"""How use moves the trust in a skill."""

from collections.abc import Sequence


def confidence_after(start: float, outcomes: Sequence[bool]) -> float:
    confidence, streak, previous = start, 0, None
    for succeeded in outcomes:
        streak, previous = (streak + 1 if succeeded == previous else 1), succeeded
        if succeeded:
            confidence += (1 - confidence) * (0.25 if streak >= 3 else 0.08)
        else:
            confidence *= 0.4 if streak >= 2 else 0.85
    return round(confidence, 4)


def is_suspect(outcomes: Sequence[bool]) -> bool:
    return list(outcomes[-2:]) == [False, False]
