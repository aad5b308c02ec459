"""The Anchor Process, in which a recruit resembles their referrer, and the naive interval.

A starter's Y is N(mu, sigma^2). A recruit's is N(mu + rho (Y_referrer - mu), (1 - rho^2) sigma^2).
Every Y is then N(mu, sigma^2), and two respondents d referrals apart have correlation rho^d.
"""

from math import sqrt

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import (
    Floats,
    Rng,
    check_correlation,
    check_level,
    check_positive,
    sample,
    whole_number,
)
from smac.inference.intervals import Estimate, Interval
from smac.models.referrals import ReferralTree


def simulate_anchor(
    tree: ReferralTree, rho: float, mu: float = 0, sigma: float = 1, *, rng: Rng = None
) -> Floats:
    """One value per respondent: Y = mu + rho (Y_referrer - mu) + sigma sqrt(1 - rho^2) Z.

    >>> simulate_anchor(ReferralTree((None, 0, 0)), rho=0.8, mu=50, sigma=10, rng=1).round(1)
    array([53.5, 57.7, 54.7])
    """
    check_correlation("rho", rho)
    check_positive("sigma", sigma)
    z = np.random.default_rng(rng).standard_normal(len(tree))
    for i, referrer in enumerate(tree.referrers):
        if referrer is not None:
            z[i] = rho * z[referrer] + sqrt(1 - rho**2) * z[i]
    return mu + sigma * z


def anchor_correlation(tree: ReferralTree, rho: float) -> Floats:
    """The n x n matrix of rho^d(i, j), with 0 between people from different starters.

    >>> anchor_correlation(ReferralTree((None, 0, 0)), rho=0.5)[1]
    array([0.5 , 1.  , 0.25])
    """
    check_correlation("rho", rho)
    matrix = np.eye(len(tree))
    for i, referrer in zip(tree.recruits, tree.recruiters, strict=True):
        matrix[i, :i] = matrix[:i, i] = rho * matrix[referrer, :i]
    return matrix


def anchor_mean_variance(tree: ReferralTree, rho: float, sigma: float = 1) -> float:
    """The exact variance of the sample mean, in O(n).

    Respondent i's own noise enters the total with weight w_i = 1 + rho * (sum of w over i's
    recruits). So the variance is (sigma / n)^2 (starters' sum of w^2 + (1 - rho^2) the others').

    >>> from smac import referral_tree
    >>> round(anchor_mean_variance(referral_tree(), rho=0.8), 4)
    0.2362
    """
    check_correlation("rho", rho)
    check_positive("sigma", sigma)
    w = np.ones(len(tree))
    for i, referrer in zip(tree.recruits[::-1], tree.recruiters[::-1], strict=True):
        w[referrer] += rho * w[i]
    total = np.sum(w[tree.starters] ** 2) + (1 - rho**2) * np.sum(w[tree.recruits] ** 2)
    return float((sigma / len(tree)) ** 2 * total)


def naive_interval(y: ArrayLike, level: float = 0.95) -> Interval:
    """mean +- z s / sqrt(n), which treats the respondents as independent.

    >>> round(naive_interval([1, 2, 3, 6]).high, 3)
    5.117
    """
    values = sample("y", y, minimum=2)
    return Estimate(float(values.mean()), float(scipy.stats.sem(values))).interval(level)


def naive_coverage(tree: ReferralTree, rho: float, level: float = 0.95) -> float:
    """The exact chance that `naive_interval` contains mu. It takes O(n^3) time.

    The interval covers when (mean - mu)^2 - z^2 s^2 / n < 0, a quadratic form in normal values.

    >>> from smac import referral_tree
    >>> round(naive_coverage(referral_tree(), rho=0.8), 3)
    0.195
    """
    check_level("level", level)
    n = whole_number("The number of respondents", len(tree), minimum=2)
    z = scipy.stats.norm.ppf((1 + level) / 2)
    form = np.ones((n, n)) / n**2 - z**2 * (np.eye(n) - 1 / n) / (n * (n - 1))
    root = np.linalg.cholesky(anchor_correlation(tree, rho))
    return _chance_negative(np.linalg.eigvalsh(root.T @ form @ root))


def _chance_negative(weights: Floats) -> float:
    """P(sum of weights * Z^2 < 0) for independent standard normal Z, by Imhof's integral."""
    # In log u the integrand is smooth and dies out at both ends, so a plain sum is accurate.
    log_u, step = np.linspace(-30, 40, 1401, retstep=True)
    scaled = np.outer(np.exp(log_u), weights / np.abs(weights).max())
    angle = np.arctan(scaled).sum(axis=1) / 2
    decay = np.exp(-np.log1p(scaled**2).sum(axis=1) / 4)
    return float(0.5 - step * np.sum(np.sin(angle) * decay) / np.pi)
