"""Monte Carlo studies of estimators: bias, variance and mean squared error."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from smac._checks import Floats, Rng, sample, whole_number

Data = TypeVar("Data")


@dataclass(frozen=True, eq=False)
class EstimatorStudy:
    """S estimates of one known truth."""

    estimates: Floats
    truth: float

    @property
    def average(self) -> float:
        return float(self.estimates.mean())

    @property
    def bias(self) -> float:
        """average - truth."""
        return self.average - self.truth

    @property
    def variance(self) -> float:
        """sum((estimate - average)^2) / (S - 1)."""
        return float(self.estimates.var(ddof=1))

    @property
    def se(self) -> float:
        """The estimator's standard error: sqrt(variance)."""
        return float(np.sqrt(self.variance))

    @property
    def mse(self) -> float:
        """sum((estimate - truth)^2) / S, which is bias^2 + variance (S - 1) / S."""
        return float(np.mean((self.estimates - self.truth) ** 2))


def summarize_estimates(estimates: ArrayLike, truth: float) -> EstimatorStudy:
    """The study of estimates that you already have.

    >>> study = summarize_estimates([4, 5, 9], truth=5)
    >>> study.bias, study.variance
    (1.0, 7.0)
    """
    return EstimatorStudy(sample("estimates", estimates, minimum=2), truth)


def study_estimator(
    draw: Callable[[np.random.Generator], Data],
    estimator: Callable[[Data], float],
    truth: float,
    studies: int,
    *,
    rng: Rng = None,
) -> EstimatorStudy:
    """Apply `estimator` to each of `studies` data sets made by `draw(rng)`.

    >>> study = study_estimator(lambda rng: rng.normal(size=5), np.var, 1, studies=4000, rng=1)
    >>> round(study.bias, 1)  # dividing by n instead of n - 1
    -0.2
    """
    whole_number("studies", studies, minimum=2)
    generator = np.random.default_rng(rng)
    return summarize_estimates([estimator(draw(generator)) for _ in range(studies)], truth)


def relative_efficiency(first: EstimatorStudy, second: EstimatorStudy) -> float:
    """MSE(first) / MSE(second). Below 1, the first estimator is the better one.

    >>> relative_efficiency(summarize_estimates([4, 6], 5), summarize_estimates([3, 7], 5))
    0.25
    """
    if second.mse == 0:
        raise ValueError("The second estimator has no error, so the ratio does not exist.")
    return first.mse / second.mse
