"""Monte Carlo studies of tests and intervals: size, power and coverage."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from typing import TypeVar

import numpy as np

from smac._checks import Rng, check_level, sample, whole_number
from smac.inference.intervals import Interval

Data = TypeVar("Data")


@dataclass(frozen=True)
class SimulatedRate:
    """How often something happened in a number of simulated studies."""

    hits: int
    studies: int

    @property
    def rate(self) -> float:
        return self.hits / self.studies

    @property
    def se(self) -> float:
        """The Monte Carlo standard error: sqrt(rate (1 - rate) / studies)."""
        return sqrt(self.rate * (1 - self.rate) / self.studies)


def rejection_rate(
    draw: Callable[[np.random.Generator], Data],
    p_value: Callable[[Data], float],
    studies: int,
    alpha: float = 0.05,
    *,
    rng: Rng = None,
) -> SimulatedRate:
    """How often `p_value(draw(rng))` is at most alpha.

    This is the test's size if `draw` obeys the null hypothesis, and its power if not.

    >>> from scipy import stats
    >>> def t_test(x): return stats.ttest_1samp(x, 0).pvalue
    >>> rejection_rate(lambda rng: rng.normal(1, 1, size=10), t_test, studies=100, rng=1)
    SimulatedRate(hits=80, studies=100)
    """
    whole_number("studies", studies, minimum=1)
    check_level("alpha", alpha)
    generator = np.random.default_rng(rng)
    p_values = sample("p_value's result", [p_value(draw(generator)) for _ in range(studies)])
    return SimulatedRate(int(np.sum(p_values <= alpha)), studies)


def coverage(
    draw: Callable[[np.random.Generator], Data],
    interval: Callable[[Data], Interval],
    truth: float,
    studies: int,
    *,
    rng: Rng = None,
) -> SimulatedRate:
    """How often `interval(draw(rng))` contains the truth.

    >>> def one_sd_around(y): return Interval(y - 1, y + 1)
    >>> coverage(lambda rng: rng.normal(), one_sd_around, truth=0, studies=1000, rng=1).rate
    0.699
    """
    whole_number("studies", studies, minimum=1)
    generator = np.random.default_rng(rng)
    hits = 0
    for _ in range(studies):
        result = interval(draw(generator))
        # `in` on a (low, high) tuple would test for equality and report no coverage.
        if not isinstance(result, Interval):
            raise ValueError(f"interval must return an Interval(low, high), not {result!r}.")
        hits += truth in result
    return SimulatedRate(hits, studies)
