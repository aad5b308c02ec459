"""Bayesian binomial-logit regression: y ~ Binomial(trials, p), logit(p) = intercept + slope x."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import Floats, check_positive, sample, whole_number

_POINTS_PER_AXIS = 301
_MOST_MASS_ON_EDGE = 1e-9


@dataclass(frozen=True)
class LogitPrior:
    """Independent normal priors with mean 0, on the log-odds at x = `centre` and on the slope.

    The defaults are those of the lecture's Stan program.
    """

    intercept_sd: float = 2.5
    slope_sd: float = 1.0
    centre: float = 0.0

    def __post_init__(self) -> None:
        check_positive("intercept_sd", self.intercept_sd)
        check_positive("slope_sd", self.slope_sd)
        if not np.isfinite(self.centre):
            raise ValueError(f"centre must be a finite number, not {self.centre!r}.")


@dataclass(frozen=True, eq=False)
class LogitPosterior:
    """Grid points (`intercept` at x = 0, `slope`) and their probabilities, as flat arrays."""

    intercept: Floats
    slope: Floats
    weights: Floats

    def mean(self) -> tuple[float, float]:
        """The posterior means of the intercept and the slope."""
        return float(self.weights @ self.intercept), float(self.weights @ self.slope)

    def std(self) -> tuple[float, float]:
        """The posterior sds of the intercept and the slope."""
        variances = np.cov([self.intercept, self.slope], aweights=self.weights, ddof=0).diagonal()
        return float(np.sqrt(variances[0])), float(np.sqrt(variances[1]))

    def chance(self, x: float) -> Floats:
        """p at x, for each grid point."""
        return scipy.special.expit(self.intercept + self.slope * x)

    def predictive(self, x: float, trials: int) -> Floats:
        """P(k successes at x) for k = 0..trials: the binomial, averaged over the posterior."""
        counts, p = range(whole_number("trials", trials) + 1), self.chance(x)
        return np.array([np.dot(self.weights, scipy.stats.binom.pmf(k, trials, p)) for k in counts])


def rstanarm_prior(x: ArrayLike) -> LogitPrior:
    """The default of R's `stan_glm`: x is centred, and the sds are 2.5 and 2.5 / sd(x).

    >>> rstanarm_prior([60, 70, 80])
    LogitPrior(intercept_sd=2.5, slope_sd=0.25, centre=70.0)
    """
    xs = sample("x", x, minimum=2)
    if np.ptp(xs) == 0:
        raise ValueError("Every x is the same, so the slope's prior has no scale.")
    return LogitPrior(2.5, 2.5 / float(xs.std(ddof=1)), float(xs.mean()))


def fit_binomial_logit(
    x: ArrayLike, successes: ArrayLike, trials: ArrayLike, prior: LogitPrior | None = None
) -> LogitPosterior:
    """The posterior on a grid, under `LogitPrior()` unless another prior is given.

    `trials` is one number, or one for each x. The grid is laid along the axes of the normal
    approximation at the mode, and is widened until its edge holds no mass.

    >>> posterior = fit_binomial_logit([-1, 0, 1], successes=[1, 2, 5], trials=6)
    >>> posterior.predictive(x=2, trials=2).round(2)
    array([0.05, 0.23, 0.72])
    """
    prior = prior or LogitPrior()
    xs, wins, tries = _binomial_data(x, successes, trials)
    # In units of the prior's sds, the prior is standard normal.
    design = np.column_stack([np.ones(xs.size), xs - prior.centre])
    design *= [prior.intercept_sd, prior.slope_sd]

    def log_posterior(theta: Floats) -> Floats:
        total = -np.sum(theta**2, axis=0) / 2
        for row, won, tried in zip(design, wins, tries, strict=True):
            log_odds = row @ theta
            total += won * log_odds - tried * np.logaddexp(0, log_odds)
        return np.asarray(total)

    def loss(theta: Floats) -> float:
        return -float(log_posterior(theta))

    # The mode only places the grid, and the simplex method is not upset by badly scaled x.
    mode = scipy.optimize.minimize(loss, np.zeros(2), method="Nelder-Mead", tol=1e-8).x
    p = scipy.special.expit(design @ mode)
    precision = (design.T * tries * p * (1 - p)) @ design + np.eye(2)
    theta, weights = _grid_around(mode, scipy.linalg.inv(precision), log_posterior)
    slope = prior.slope_sd * theta[1]
    return LogitPosterior(prior.intercept_sd * theta[0] - slope * prior.centre, slope, weights)


def _grid_around(
    mode: Floats, covariance: Floats, log_density: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    axes = np.linalg.cholesky(covariance)
    side = np.linspace(-1, 1, _POINTS_PER_AXIS)
    square = np.array(np.meshgrid(side, side)).reshape(2, -1)
    on_edge = np.abs(square).max(axis=0) == 1
    reach = 8.0
    while True:
        points = mode[:, None] + reach * axes @ square
        weights = scipy.special.softmax(log_density(points))
        if weights[on_edge].sum() <= _MOST_MASS_ON_EDGE:
            return points, weights
        reach *= 1.5


def _binomial_data(
    x: ArrayLike, successes: ArrayLike, trials: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """The distinct values of x, with the total successes and trials at each."""
    xs, wins = sample("x", x), sample("successes", successes)
    tries = sample("trials", np.full(xs.size, trials) if np.ndim(trials) == 0 else trials)
    if not xs.size == wins.size == tries.size:
        raise ValueError("x, successes and trials must have the same length.")
    if np.any((wins % 1 != 0) | (tries % 1 != 0) | (wins < 0) | (wins > tries)):
        raise ValueError("successes and trials must be whole numbers, 0 <= successes <= trials.")
    distinct, group = np.unique(xs, return_inverse=True)
    wins, tries = (np.bincount(group, counts).astype(np.float64) for counts in (wins, tries))
    return distinct, wins, tries
