"""The bootstrap: let the sample stand in for the population, and draw new samples from it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from smac._checks import Floats, Rng, check_level, sample, whole_number
from smac.inference.intervals import Interval

Statistic = Callable[[Floats], float | np.floating]


def bootstrap(values: ArrayLike, statistic: Statistic, reps: int, *, rng: Rng = None) -> Floats:
    """The statistic of each of `reps` resamples: n of the n values, drawn with replacement.

    >>> bootstrap([2, 4, 9, 5], np.mean, reps=3, rng=1)
    array([5.75, 3.5 , 3.75])
    """
    data = sample("values", values)
    whole_number("reps", reps, minimum=1)
    generator = np.random.default_rng(rng)
    picks = (generator.integers(data.size, size=data.size) for _ in range(reps))
    return np.array([statistic(data[each]) for each in picks], dtype=np.float64)


def bootstrap_differences(
    x1: ArrayLike, x2: ArrayLike, statistic: Statistic, reps: int, *, rng: Rng = None
) -> Floats:
    """statistic(x2) - statistic(x1), `reps` times, with each group resampled on its own.

    >>> bootstrap_differences([1, 1], [4, 4, 4], np.median, reps=2)
    array([3., 3.])
    """
    generator = np.random.default_rng(rng)
    first = bootstrap(sample("x1", x1), statistic, reps, rng=generator)
    return bootstrap(sample("x2", x2), statistic, reps, rng=generator) - first


def percentile_interval(estimates: ArrayLike, level: float = 0.95) -> Interval:
    """The middle `level` of the estimates: from quantile (1 - level) / 2 to (1 + level) / 2.

    >>> percentile_interval(range(101), level=0.5)
    Interval(low=25.0, high=75.0)
    """
    check_level("level", level)
    low, high = np.quantile(sample("estimates", estimates), [(1 - level) / 2, (1 + level) / 2])
    return Interval(float(low), float(high))
