"""Means with 95% intervals."""

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
_AT_ONCE = 100
#: A score for each question, under a key that begins with the number of its paragraph.
Points = dict[tuple[int, ...], float]


class Estimate(NamedTuple):
    """A mean and its 95% interval.

    Args:
        mean: The mean.
        low: The interval's lower end.
        high: Its upper end.
        n: The number of values.
    """

    mean: float
    low: float
    high: float
    n: int


def bootstrap(values: Iterable[float], groups: Iterable[Hashable], seed: int = 0) -> Estimate:
    """Estimate a mean by resampling whole groups.

    Args:
        values: A score for each question. For a paired comparison, pass the differences.
        groups: Each value's group, such as its paragraph, whose questions' scores are correlated.
        seed: Fixes the resamples.

    Returns:
        An `Estimate`. One group gives no interval: its ends are NaN.
    """
    numbers: dict[Hashable, int] = {}
    members = [numbers.setdefault(group, len(numbers)) for group in groups]
    scores = np.fromiter(values, float)
    if not members or len(members) != len(scores):
        raise ValueError(f"{len(scores)} values and {len(members)} groups: give one or more, as many of each")
    if len(numbers) == 1:
        return Estimate(float(scores.mean()), math.nan, math.nan, len(scores))
    sums, sizes = np.bincount(members, scores), np.bincount(members)
    random = np.random.default_rng(abs(seed))
    draws = (random.integers(len(sums), size=(_AT_ONCE, len(sums))) for _ in range(RESAMPLES // _AT_ONCE))
    low, high = np.percentile([sums[draw].sum(1) / sizes[draw].sum(1) for draw in draws], [2.5, 97.5])
    return Estimate(float(scores.mean()), float(low), float(high), len(scores))


def mean_of(points: Points, seed: int) -> Estimate:
    """Estimate the questions' mean score, by resampling whole paragraphs."""
    return bootstrap(points.values(), (key[0] for key in points), seed)


def minus(first: Points, second: Points) -> Points:
    """Subtract question by question, which makes the comparison a paired one."""
    return {key: score - second[key] for key, score in first.items() if key in second}
