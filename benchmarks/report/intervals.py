"""Estimates with 95% intervals. Attempts at one template are alike, so the template is the unit."""

import random
from collections.abc import Callable, Sequence
from math import sqrt
from statistics import fmean, quantiles

Estimate = list[float]  # the value, then its bounds if it has any
Groups = Sequence[Sequence[float]]  # observations, by template

_Z = 1.96
_RESAMPLES = 2000


def share(groups: Groups) -> Estimate:
    """The mean of values from 0 to 1, with Wilson's interval for one observation a template.

    That errs on the wide side, and unlike a bootstrap it claims no certainty about 0% or 100%.
    """
    p, n = fmean(map(fmean, groups)), len(groups)
    centre, scale = p + _Z**2 / (2 * n), 1 + _Z**2 / n
    half = _Z * sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2))
    return _rounded(p, max(0, (centre - half) / scale), min(1, (centre + half) / scale))


def mean(groups: Groups) -> Estimate:
    means = [fmean(group) for group in groups]
    return _bootstrap(len(means), lambda drawn: fmean(means[i] for i in drawn))


def ratio(above: Groups, below: Groups) -> Estimate:
    """Of two totals, whose groups are paired."""
    tops, bottoms = list(map(sum, above)), list(map(sum, below))
    return _bootstrap(
        len(tops), lambda drawn: sum(tops[i] for i in drawn) / sum(bottoms[i] for i in drawn)
    )


def _bootstrap(count: int, statistic: Callable[[Sequence[int]], float]) -> Estimate:
    value = statistic(range(count))
    if count < 2:
        return _rounded(value)
    draw = random.Random(0)
    cuts = quantiles(
        (statistic(draw.choices(range(count), k=count)) for _ in range(_RESAMPLES)), n=40
    )
    return _rounded(value, cuts[0], cuts[-1])


def _rounded(*numbers: float) -> Estimate:
    return [round(number, 3) for number in numbers]
