"""The pooled two-sample t-test."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from smac._checks import sample
from smac.inference.intervals import Estimate, Interval


@dataclass(frozen=True)
class PooledTest:
    """The test of equal means, for normal samples with equal variances."""

    difference: float
    pooled_sd: float
    se: float
    df: int
    t: float
    p_value: float

    def interval(self, level: float = 0.95) -> Interval:
        """The confidence interval for the second mean minus the first."""
        return Estimate(self.difference, self.se, self.df).interval(level)


def pooled_t_test(x1: ArrayLike, x2: ArrayLike) -> PooledTest:
    """Test mean(x2) - mean(x1) against 0, two-sided, on n1 + n2 - 2 degrees of freedom.

    Sp^2 = ((n1 - 1) s1^2 + (n2 - 1) s2^2) / (n1 + n2 - 2) and SE = Sp sqrt(1 / n1 + 1 / n2).

    >>> result = pooled_t_test([1, 2, 3], [4, 6])
    >>> result.difference, result.df, round(result.p_value, 4)
    (3.0, 3, 0.0653)
    """
    first, second = sample("x1", x1), sample("x2", x2)
    if np.ptp(first) == 0 and np.ptp(second) == 0:
        raise ValueError("Neither sample varies, so there is no pooled standard deviation.")
    df = first.size + second.size - 2
    pooled_sd = sqrt((first.size * first.var() + second.size * second.var()) / df)
    se = pooled_sd * sqrt(1 / first.size + 1 / second.size)
    difference = Estimate(float(second.mean() - first.mean()), se, df)
    return PooledTest(difference.value, pooled_sd, se, df, difference.t, difference.p_value)


def pooled_t(x1: ArrayLike, x2: ArrayLike) -> float:
    """The pooled t statistic, (mean(x2) - mean(x1)) / SE, for samples of any two sizes.

    >>> round(pooled_t([1, 2, 3], [4, 6]), 4)
    2.846
    """
    return pooled_t_test(x1, x2).t
