"""The exact distribution of a share or a mean of counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smac._checks import Floats, check_positive


@dataclass(frozen=True)
class ScaledCount:
    """The distribution of `scale * count`, where `counts` is a frozen SciPy discrete distribution.

    >>> from scipy import stats
    >>> share = ScaledCount(stats.binom(4, 0.5), 1 / 4)
    >>> share.mean(), share.std()
    (0.5, 0.25)
    >>> share.pmf([0.25, 0.3]).round(4), share.cdf([0.25, 0.3]).round(4)
    (array([0.25, 0.  ]), array([0.3125, 0.3125]))
    """

    counts: Any  # SciPy has no public name for the type of a frozen distribution.
    scale: float

    def __post_init__(self) -> None:
        check_positive("scale", self.scale)

    def mean(self) -> float:
        """E(scale * count)."""
        return self.scale * float(self.counts.mean())

    def std(self) -> float:
        """The standard deviation of scale * count."""
        return self.scale * float(self.counts.std())

    def pmf(self, value: ArrayLike) -> Floats:
        """P(scale * count = value)."""
        probability: Floats = self.counts.pmf(self._as_count(value))
        return probability

    def cdf(self, value: ArrayLike) -> Floats:
        """P(scale * count <= value)."""
        probability: Floats = self.counts.cdf(np.floor(self._as_count(value)))
        return probability

    def _as_count(self, value: ArrayLike) -> Floats:
        # 0.3 / 0.1 is 2.9999999999999996, which must still count as 3.
        count = np.asarray(value, dtype=np.float64) / self.scale
        nearest = np.rint(count)
        return np.where(np.isclose(count, nearest, rtol=1e-12, atol=1e-9), nearest, count)
