"""Estimating the mean of the Anchor Process, with an interval that allows for the referrals."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import Floats, check_correlation, check_positive, sample
from smac.inference.intervals import Estimate, Interval
from smac.models._grid import central_interval, posterior_grid
from smac.models.referrals import ReferralTree

# Just short of arcsin(1), where the likelihood divides by zero.
_LARGEST_ANGLE = np.pi / 2 - 1e-4


@dataclass(frozen=True)
class AnchorFit:
    """Estimates of the three parameters, and an interval for mu."""

    mu: float
    rho: float
    sigma: float
    interval: Interval


def anchor_log_likelihood(
    y: ArrayLike, tree: ReferralTree, rho: float, mu: float = 0, sigma: float = 1
) -> float:
    """The sum of each respondent's normal log density, given their referrer's value.

    >>> round(anchor_log_likelihood([0, 0], ReferralTree((None, 0)), rho=0.6), 4)
    -1.6147
    """
    check_correlation("rho", rho)
    check_positive("sigma", sigma)
    gaps = _one_per_respondent(y, tree, minimum=1) - mu
    starters = scipy.stats.norm.logpdf(gaps[tree.starters], 0, sigma)
    recruits = scipy.stats.norm.logpdf(
        gaps[tree.recruits], rho * gaps[tree.recruiters], sigma * sqrt(1 - rho**2)
    )
    return float(np.sum(starters) + np.sum(recruits))


def anchor_gls(
    y: ArrayLike, tree: ReferralTree, rho: float, sigma: float | None = None
) -> Estimate:
    """The generalised least-squares estimate of mu when rho is known. Its interval is exact.

    With m starters, W = m + (n - m) (1 - rho) / (1 + rho), the standard error is sigma / sqrt(W),
    and the estimate is (starters' sum of Y + the others' sum of (Y - rho Y_referrer) / (1 + rho))
    / W. If sigma is not given it is estimated, on n - 1 degrees of freedom.

    >>> round(anchor_gls([1, 2, 4], ReferralTree((None, 0, 0)), rho=0.5).value, 4)
    2.6
    """
    check_correlation("rho", rho)
    values = _one_per_respondent(y, tree, minimum=2)
    mu, worth, squares = (float(part[0]) for part in _gls(values, tree, np.array([rho])))
    if sigma is None:
        df = len(tree) - 1
        return Estimate(mu, sqrt(squares / df / worth), df)
    check_positive("sigma", sigma)
    return Estimate(mu, sigma / sqrt(worth))


def fit_anchor(y: ArrayLike, tree: ReferralTree, level: float = 0.95) -> AnchorFit:
    """Estimate mu when rho and sigma are unknown too.

    Putting one estimate of rho into `anchor_gls` gives intervals that are too short. This averages
    its t distributions over rho instead, weighting each by the restricted (REML) likelihood
    (1 - rho^2)^(-(n - m) / 2) W^(-1/2) Q^(-(n - 1) / 2), where Q is the GLS sum of squares.
    That is the posterior under flat priors on mu, log(sigma) and arcsin(rho). The estimates are
    the GLS ones at the rho with the most weight.

    >>> from smac import referral_tree, simulate_anchor
    >>> tree = referral_tree()
    >>> fit = fit_anchor(simulate_anchor(tree, rho=0.8, mu=50, sigma=10, rng=1), tree)
    >>> round(fit.rho, 1), 50 in fit.interval
    (0.8, True)
    """
    values = _one_per_respondent(y, tree, minimum=3)
    if np.array_equal(values[tree.recruits], values[tree.recruiters]):
        raise ValueError("No recruit differs from their referrer, so rho cannot be estimated.")
    df = len(tree) - 1

    def log_weight(angle: Floats) -> Floats:
        _, worth, squares = _gls(values, tree, np.sin(angle))
        log_determinant = 2 * tree.recruits.size * np.log(np.cos(angle))
        return np.asarray(-(log_determinant + np.log(worth) + df * np.log(squares)) / 2)

    angles, weights = posterior_grid(log_weight, -_LARGEST_ANGLE, _LARGEST_ANGLE)
    mu, worth, squares = _gls(values, tree, np.sin(angles))
    se = np.sqrt(squares / df / worth)
    best = weights.argmax()

    def cdf(value: float) -> float:
        return float(weights @ scipy.special.stdtr(df, (value - mu) / se))

    return AnchorFit(
        mu=float(mu[best]),
        rho=float(np.sin(angles[best])),
        sigma=sqrt(squares[best] / df),
        interval=central_interval(cdf, float(mu[best]), float(se[best]), level),
    )


def _gls(y: Floats, tree: ReferralTree, rho: Floats) -> tuple[Floats, Floats, Floats]:
    """For each rho: the estimate of mu, the sample's worth W, and the sum of squares Q."""
    centre = y.mean()  # Centring keeps the digits that a large mean would cancel.
    starts, own, theirs = (
        y[who] - centre for who in (tree.starters, tree.recruits, tree.recruiters)
    )
    steps = own - theirs
    # Y - rho Y_referrer = step + (1 - rho) Y_referrer, so a few sums serve every rho.
    pull = 1 - rho
    innovation_sum = steps.sum() + pull * theirs.sum()
    innovation_squares = steps @ steps + 2 * pull * (steps @ theirs) + pull**2 * (theirs @ theirs)
    worth = starts.size + own.size * pull / (1 + rho)
    mu = (starts.sum() + innovation_sum / (1 + rho)) / worth
    squares = starts @ starts + innovation_squares / (1 - rho**2) - worth * mu**2
    return centre + mu, worth, squares


def _one_per_respondent(y: ArrayLike, tree: ReferralTree, minimum: int) -> Floats:
    values = sample("y", y, minimum)
    if values.size != len(tree):
        raise ValueError(f"y has {values.size} values but the tree has {len(tree)} respondents.")
    return values
