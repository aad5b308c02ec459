"""Interval estimates."""

from dataclasses import dataclass

import scipy

from smac._checks import check_level


@dataclass(frozen=True)
class Interval:
    """The numbers from `low` to `high`, ends included.

    >>> 0.5 in Interval(0, 2), Interval(0, 2).width
    (True, 2)
    """

    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return bool(self.low <= value <= self.high)

    @property
    def width(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Estimate:
    """An estimate whose (value - truth) / se has a t distribution, or a normal one by default.

    >>> slope = Estimate(-0.22569, se=0.05106, df=364)
    >>> print(f"{slope.t:.2f} {slope.p_value:.1e} {slope.interval().high:.3f}")
    -4.42 1.3e-05 -0.125
    """

    value: float
    se: float
    df: float = float("inf")

    @property
    def t(self) -> float:
        """The statistic for the hypothesis that the truth is 0: value / se."""
        if self.se == 0:
            raise ValueError("The standard error is 0, so there is no t statistic.")
        return self.value / self.se

    @property
    def p_value(self) -> float:
        """Two-sided: 2 P(T > |t|)."""
        return 2 * float(scipy.stats.t.sf(abs(self.t), self.df))

    def interval(self, level: float = 0.95) -> Interval:
        """value +- t* se, where the central `level` of T lies within +- t*."""
        check_level("level", level)
        margin = float(scipy.stats.t.ppf((1 + level) / 2, self.df)) * self.se
        return Interval(self.value - margin, self.value + margin)
