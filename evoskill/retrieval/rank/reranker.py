"""Orders candidates: a logistic model of whether a skill will do the task."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_REGULARISATION = 0.25
"""How firmly the weights stay at `PRIOR`: a few runs move them a little, hundreds decide."""
_NEWTON_STEPS = 30
_STEP_SIZES = (1, 0.3, 0.1, 0.01, 0)


class Features(NamedTuple):
    """A candidate's score on each recall path, its success rate and its validation confidence."""

    meaning: float
    screen: float
    trajectories: float
    reuse: float
    validation: float


class Weights(NamedTuple):
    """The model: a weight for each feature, and a bias."""

    features: Features
    bias: float

    def score(self, features: Features) -> float:
        """The probability that the skill will do the task."""
        log_odds = self.bias + sum(w * x for w, x in zip(self.features, features, strict=True))
        return float(1 / (1 + np.exp(-log_odds)))


PRIOR = Weights(Features(meaning=9, screen=3, trajectories=1, reuse=1, validation=1), bias=-11)


def success_rate(successes: int, failures: int) -> float:
    """The smoothed share of successes: 0.5 for a skill that has not been used."""
    return (successes + 1) / (successes + failures + 2)


def fit(examples: Sequence[tuple[Sequence[float], bool]]) -> Weights:
    """The likeliest weights given the examples and the prior, by Newton's method."""
    prior = np.array([*PRIOR.features, PRIOR.bias], dtype=float)
    x = np.array([[*features, 1] for features, _ in examples], dtype=float).reshape(-1, len(prior))
    y = np.array([worked for _, worked in examples], dtype=float)

    def loss(w: np.ndarray) -> float:
        return float(
            np.sum(np.logaddexp(0, x @ w) - y * (x @ w))
            + _REGULARISATION / 2 * np.sum((w - prior) ** 2)
        )

    weights = prior
    for _ in range(_NEWTON_STEPS):
        p = np.exp(-np.logaddexp(0, -x @ weights))
        gradient = x.T @ (p - y) + _REGULARISATION * (weights - prior)
        hessian = (x.T * p * (1 - p)) @ x + _REGULARISATION * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        # Where the feedback is far from the prior, a whole step overshoots.
        weights = min((weights - step * size for size in _STEP_SIZES), key=loss)
    # However odd the feedback, a better match or a better record never counts against a skill.
    return Weights(Features(*np.maximum(weights[:-1], 0).round(4).tolist()), float(weights[-1]))
