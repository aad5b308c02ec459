"""The pooled t-test in its parts, and the exact chance that it rejects."""

from functools import cache

import numpy as np
from scipy import special, stats

from autograder.kit import Scaled


def squares(x: np.ndarray) -> float:
    return float(np.sum((x - x.mean()) ** 2))


def pooled(x1: np.ndarray, x2: np.ndarray, lost: int = 2) -> float:
    """The pooled variance, with a divisor of n1 + n2 - lost."""
    return (squares(x1) + squares(x2)) / (len(x1) + len(x2) - lost)


def weighted(x1: np.ndarray, x2: np.ndarray, w1: float, w2: float, power: float = 2) -> float:
    """A weighted sum of this power of the two sample sds."""
    return float(w1 * x1.std(ddof=1) ** power + w2 * x2.std(ddof=1) ** power)


def degrees(x1: np.ndarray, x2: np.ndarray) -> int:
    return len(x1) + len(x2) - 2


def pooled_power(x1: np.ndarray, x2: np.ndarray, power: float) -> float:
    return weighted(x1, x2, len(x1) - 1, len(x2) - 1, power) / degrees(x1, x2)


def gap(x1: np.ndarray, x2: np.ndarray) -> float:
    return float(x2.mean() - x1.mean())


def sizes(x1: np.ndarray, x2: np.ndarray) -> float:
    return 1 / len(x1) + 1 / len(x2)


def se(x1: np.ndarray, x2: np.ndarray) -> float:
    return float(np.sqrt(pooled(x1, x2) * sizes(x1, x2)))


def t(x1: np.ndarray, x2: np.ndarray, variance: float | None = None) -> float:
    """With `variance`, that takes the place of the pooled one."""
    variance = pooled(x1, x2) if variance is None else variance
    return gap(x1, x2) / float(np.sqrt(variance * sizes(x1, x2)))


def welch(x1: np.ndarray, x2: np.ndarray, ddof: int = 1) -> float:
    return gap(x1, x2) / float(np.sqrt(x1.var(ddof=ddof) / len(x1) + x2.var(ddof=ddof) / len(x2)))


def right_of(t: float, df: float) -> float:
    return float(stats.t.sf(t, df))


def two_sided(t: float, df: float) -> float:
    return 2 * right_of(abs(t), df)


@cache
def rejection_chance(n1: int, n2: int, shift: float, sd1: float, level: float = 0.05) -> float:
    """For normal samples with means 0 and `shift`, and sds `sd1` and 1, at this level.

    The first sample's share of the two standardised sums of squares has a beta distribution.
    Given that share, t is a multiple of a noncentral t. Gauss-Jacobi quadrature averages over it.

    >>> round(rejection_chance(5, 25, 0, 1), 6)
    0.05
    >>> round(rejection_chance(10, 10, 1, 1), 3)
    0.562
    """
    df = n1 + n2 - 2
    nodes, weights = special.roots_jacobi(60, (n2 - 3) / 2, (n1 - 3) / 2)
    share = (1 + nodes) / 2
    true_se = np.sqrt(sd1**2 / n1 + 1 / n2)
    pooled_se = np.sqrt((sd1**2 * share + 1 - share) * (1 / n1 + 1 / n2))
    limit = stats.t.isf(level / 2, df) * pooled_se / true_se
    tails = sum(stats.nct.sf(limit, df, side * shift / true_se) for side in (1, -1))
    return float(np.average(tails, weights=weights))


def rejection_distribution(
    n1: int, n2: int, shift: float, sd1: float, studies: int, level: float = 0.05
) -> Scaled:
    return Scaled(stats.binom(studies, rejection_chance(n1, n2, shift, sd1, level)), 1 / studies)
