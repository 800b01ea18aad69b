"""Whether one method's errors differ from another's by more than chance."""

import numpy as np

from eigenlens.numerics.arrays import Array

LEVEL = 0.05


def corrected_t_test(differences: Array, n_test: float, n_train: float) -> float:
    """Nadeau and Bengio's two-sided p for paired errors on splits that share their rows.

    The plain t-test takes the splits for independent, so enough of them prove anything.
    """
    from scipy.special import stdtr

    n, mean = len(differences), differences.mean()
    # Errors are counts, so a few splits may agree exactly by chance; one row is the least spread.
    variance = max(differences.var(ddof=1), n_test**-2) * (1 / n + n_test / n_train)
    return float(2 * stdtr(n - 1, -abs(mean) / np.sqrt(variance)))


def mcnemar_test(first_wrong: Array, second_wrong: Array) -> float:
    """The exact two-sided p for two methods on the rows of one test set."""
    from scipy.special import bdtr

    only = int((first_wrong & ~second_wrong).sum()), int((second_wrong & ~first_wrong).sum())
    return min(1.0, 2 * float(bdtr(min(only), sum(only), 0.5)))
