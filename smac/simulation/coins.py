"""Coin flips and the law of large numbers."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import Floats, Rng, check_probability, whole_number
from smac.simulation.scaled_count import ScaledCount


def proportion_heads(n: int, p: float = 0.5, *, rng: Rng = None) -> float:
    """The share of heads in `n` new flips of a coin with P(heads) = p.

    >>> proportion_heads(1000, rng=1)
    0.507
    """
    whole_number("n", n, minimum=1)
    check_probability("p", p)
    return float(np.mean(np.random.default_rng(rng).random(n) < p))


def heads_distribution(n: int, p: float = 0.5) -> ScaledCount:
    """The exact distribution of `proportion_heads`: Binomial(n, p) / n.

    Its standard deviation is sqrt(p (1 - p) / n).

    >>> heads_distribution(100).std()
    0.05
    """
    whole_number("n", n, minimum=1)
    check_probability("p", p)
    return ScaledCount(scipy.stats.binom(n, p), 1 / n)


def proportions_by_size(sizes: ArrayLike, p: float = 0.5, *, rng: Rng = None) -> Floats:
    """The share of heads in a fresh sample of each size. It is not a running mean.

    >>> proportions_by_size([10, 100, 10_000], rng=1)
    array([0.5   , 0.62  , 0.4972])
    """
    flips = np.array([whole_number("each size", size, minimum=1) for size in np.ravel(sizes)])
    check_probability("p", p)
    return np.asarray(np.random.default_rng(rng).binomial(flips, p) / flips, dtype=np.float64)
