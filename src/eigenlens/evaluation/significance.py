"""Whether one method's errors differ from another's by more than chance."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from eigenlens.numerics.arrays import Array

LEVEL = 0.05


class Cases(NamedTuple):
    """Every test row of every split."""

    split: Array
    group: Array  # of the row; most rows are alone in theirs
    weight: Array  # its share in the mean error


class Outcome(NamedTuple):
    """What one method did in each case."""

    wrong: Array
    nearest: Array  # the training row that gave the label


def paired_test(cases: Cases, first: Outcome, second: Outcome) -> float:
    """The two-sided p for equal mean errors, by a t-test with a multiway clustered variance.

    Cases are not independent where they share a test row, a nearest training row or a split. Each
    of these adds its own variance (Cameron, Gelbach and Miller 2011), so no number of splits makes
    few rows look like many. With one split, and no training row used twice, it is McNemar's test.
    """
    from scipy.special import ndtr, stdtr

    differ = np.flatnonzero(first.wrong != second.wrong)
    if not len(differ):
        return 1.0
    gaps = cases.weight[differ] * np.where(first.wrong[differ], 1, -1)
    difference, independent = gaps.sum(), gaps @ gaps

    def clustered(keys: Array) -> float:
        # About zero, not about the mean, which holds the level even with very few clusters.
        return float((np.bincount(keys[differ], gaps) ** 2).sum())

    variance = clustered(cases.group)
    variance += sum(max(0, clustered(each.nearest) - independent) for each in (first, second))
    n_splits = cases.split[-1] + 1
    by_split = np.bincount(cases.split[differ], gaps, n_splits)
    between = n_splits * by_split.var(ddof=1) if n_splits > 1 else 0.0
    variance += max(0, between - independent + difference**2 / len(cases.split))
    if not variance:  # the gaps cancel within every cluster
        return 1.0
    t = abs(difference) / np.sqrt(variance)
    if not between:
        return float(2 * ndtr(-t))
    # Satterthwaite's degrees of freedom, since the splits' share is estimated from few of them.
    return float(2 * stdtr((n_splits - 1) * max(1, variance / between) ** 2, -t))


def holm(p_values: Array) -> Array:
    """Adjusted, so that the chance of any false finding is at most the level."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def against_the_first(cases: Cases, outcomes: Sequence[Outcome]) -> list[float]:
    """Each method's p against the winner, which comes first.

    Any method might have won, so the correction is for all pairs, and not only for the winner's.
    """
    p_values = np.array([paired_test(cases, *pair) for pair in combinations(outcomes, 2)])
    return [1.0, *holm(p_values)[: len(outcomes) - 1].tolist()]
