"""Bayesian linear regression.

y ~ N(alpha + X beta, sigma), with alpha ~ N(0, 1), each beta ~ N(0, 1) and sigma ~ Exponential(1).
The priors suit data on a scale of about 1, so standardise other data first.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import Floats, sample
from smac.inference.intervals import Interval
from smac.models._grid import central_interval, posterior_grid

_LOG_SIGMA_RANGE = (-20.0, 20.0)


@dataclass(frozen=True, eq=False)
class NormalMixture:
    """The posterior of one coefficient: normal curves averaged with `weights`."""

    weights: Floats
    means: Floats
    sds: Floats

    def mean(self) -> float:
        return float(self.weights @ self.means)

    def std(self) -> float:
        return float(np.sqrt(self.weights @ (self.sds**2 + (self.means - self.mean()) ** 2)))

    def cdf(self, value: float) -> float:
        """P(coefficient <= value), so that P(coefficient > 0) is 1 - cdf(0)."""
        return float(self.weights @ scipy.special.ndtr((value - self.means) / self.sds))

    def interval(self, level: float = 0.95) -> Interval:
        """The central interval that holds `level` of the posterior."""
        return central_interval(self.cdf, self.mean(), self.std(), level)


@dataclass(frozen=True, eq=False)
class LinearPosterior:
    """The posterior of alpha, of each beta, and the mean and sd of sigma's."""

    intercept: NormalMixture
    slopes: tuple[NormalMixture, ...]
    sigma: float
    sigma_sd: float


def fit_bayesian_linear(x: ArrayLike, y: ArrayLike) -> LinearPosterior:
    """The posterior for one predictor, or for a matrix with one column per predictor.

    Given sigma, the coefficients are exactly normal with precision Z'Z / sigma^2 + I, where
    Z = [1 X], and y ~ N(0, ZZ' + sigma^2 I). So only sigma needs a grid.

    >>> posterior = fit_bayesian_linear([-2, -1, 0, 1, 2], [-1.1, 0.2, 0.1, 1.3, 1.6])
    >>> round(posterior.slopes[0].mean(), 2), round(1 - posterior.slopes[0].cdf(0), 2)
    (0.63, 0.99)
    """
    ys = sample("y", y)
    design = _design_matrix(x, ys.size)
    rows, columns = design.shape
    # Along the singular vectors of Z the coefficients are independent, whatever sigma is.
    left, singular, right = np.linalg.svd(design, full_matrices=rows < columns)
    along = left.T @ ys
    leftover = np.sum((ys - left @ along) ** 2)

    def log_density(log_sigma: Floats) -> Floats:
        sigma = np.exp(log_sigma)
        spread = singular**2 + sigma[:, None] ** 2
        in_span = np.sum(np.log(spread) + along**2 / spread, axis=1)
        off_span = 2 * (rows - singular.size) * log_sigma + leftover / sigma**2
        return np.asarray(-(in_span + off_span) / 2 - sigma + log_sigma)

    log_sigma, weights = posterior_grid(log_density, *_LOG_SIGMA_RANGE)
    if max(weights[0], weights[-1]) > 1e-6:
        raise ValueError("sigma is off the grid: y is an exact line in x, or needs rescaling.")
    sigma = np.exp(log_sigma)
    # With fewer rows than columns, the directions that the data miss keep their prior.
    singular, along = (np.pad(part, (0, columns - part.size)) for part in (singular, along))
    spread = singular**2 + sigma[:, None] ** 2
    means = (singular * along / spread) @ right
    sds = np.sqrt((sigma[:, None] ** 2 / spread) @ right**2)
    intercept, *slopes = (NormalMixture(weights, means[:, k], sds[:, k]) for k in range(columns))
    sigma_mean = float(weights @ sigma)
    sigma_sd = float(np.sqrt(weights @ (sigma - sigma_mean) ** 2))
    return LinearPosterior(intercept, tuple(slopes), sigma_mean, sigma_sd)


def _design_matrix(x: ArrayLike, rows: int) -> Floats:
    predictors = np.asarray(x, dtype=np.float64)
    if predictors.ndim not in (1, 2) or len(predictors) != rows:
        raise ValueError(f"x needs one row for each y ({rows}), not shape {predictors.shape}.")
    if not np.isfinite(predictors).all():
        raise ValueError("x has a missing or infinite value.")
    return np.column_stack([np.ones(rows), predictors])
