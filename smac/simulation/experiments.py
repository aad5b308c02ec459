"""Bernoulli, binomial, hypergeometric and Poisson experiments.

R, NumPy and SciPy each order these arguments differently, so here they have plain names.
"""

from typing import Any

import numpy as np
import scipy

from smac._checks import Floats, Ints, Rng, check_positive, check_probability, whole_number
from smac.simulation.scaled_count import ScaledCount


def bernoulli_trials(n: int, p: float, *, rng: Rng = None) -> Ints:
    """`n` independent trials, each 1 with probability p and otherwise 0.

    >>> bernoulli_trials(5, 0.5, rng=1)
    array([1, 1, 0, 1, 0])
    """
    return binomial_counts(1, p, whole_number("n", n), rng=rng)


def binomial_counts(n: int, p: float, experiments: int, *, rng: Rng = None) -> Ints:
    """The successes in `n` trials, once per experiment: P(k) = C(n, k) p^k (1 - p)^(n - k).

    >>> binomial_counts(5, 0.5, experiments=4, rng=1)
    array([3, 4, 1, 4])
    """
    whole_number("n", n)
    check_probability("p", p)
    return np.random.default_rng(rng).binomial(n, p, whole_number("experiments", experiments))


def hypergeometric_counts(
    good: int, bad: int, drawn: int, experiments: int, *, rng: Rng = None
) -> Ints:
    """The good items among `drawn` taken without replacement, once per experiment.

    >>> hypergeometric_counts(good=7, bad=13, drawn=5, experiments=4, rng=1)
    array([1, 4, 2, 1])
    """
    _check_urn(good, bad, drawn)
    whole_number("experiments", experiments)
    return np.random.default_rng(rng).hypergeometric(good, bad, drawn, experiments)


def hypergeometric_distribution(good: int, bad: int, drawn: int) -> Any:
    """SciPy's frozen distribution: P(k) = C(good, k) C(bad, drawn - k) / C(good + bad, drawn).

    >>> print(hypergeometric_distribution(good=7, bad=13, drawn=5).pmf(2).round(4))
    0.3874
    """
    _check_urn(good, bad, drawn)
    return scipy.stats.hypergeom(good + bad, good, drawn)


def poisson_counts(mu: float, n: int, *, rng: Rng = None) -> Ints:
    """`n` independent counts with mean mu: P(k) = exp(-mu) mu^k / k!.

    >>> poisson_counts(5, 4, rng=1)
    array([7, 3, 4, 4])
    """
    check_positive("mu", mu)
    return np.random.default_rng(rng).poisson(mu, whole_number("n", n))


def sample_means(mu: float, n: int, studies: int, *, rng: Rng = None) -> Floats:
    """The means of `studies` new Poisson(mu) samples, each of size `n`.

    >>> sample_means(5, 10, studies=3, rng=1)
    array([5.2, 5.4, 5.8])
    """
    n, studies = whole_number("n", n, minimum=1), whole_number("studies", studies)
    means: Floats = poisson_counts(mu, studies * n, rng=rng).reshape(studies, n).mean(axis=1)
    return means


def sample_mean_distribution(mu: float, n: int) -> ScaledCount:
    """The exact distribution of one of `sample_means`: Poisson(n mu) / n, with sd sqrt(mu / n).

    >>> round(sample_mean_distribution(5, 13).std(), 4)
    0.6202
    """
    check_positive("mu", mu)
    whole_number("n", n, minimum=1)
    return ScaledCount(scipy.stats.poisson(n * mu), 1 / n)


def _check_urn(good: int, bad: int, drawn: int) -> None:
    total = whole_number("good", good) + whole_number("bad", bad)
    if whole_number("drawn", drawn, minimum=1) > total:
        raise ValueError(f"Cannot draw {drawn} of {total} items without replacement.")
