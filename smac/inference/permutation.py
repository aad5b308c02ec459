"""The permutation test for a slope."""

from itertools import permutations

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import Floats, Rng, paired, whole_number
from smac.simulation.scaled_count import ScaledCount

_MOST_POINTS_TO_ENUMERATE = 9


def permuted_slopes(x: ArrayLike, y: ArrayLike, reps: int, *, rng: Rng = None) -> Floats:
    """The null distribution: the least-squares slope after each of `reps` shuffles of y.

    >>> permuted_slopes([0, 1, 2, 3], [1, 3, 2, 6], reps=3, rng=1).round(2)
    array([ 1.4, -0.8, -1. ])
    """
    weights, ys = _slope_terms(x, y)
    whole_number("reps", reps, minimum=1)
    generator = np.random.default_rng(rng)
    return np.array([weights @ generator.permutation(ys) for _ in range(reps)])


def permutation_p_value(x: ArrayLike, y: ArrayLike, reps: int, *, rng: Rng = None) -> float:
    """Two-sided: (k + 1) / (reps + 1), where k shuffles give a slope at least as steep.

    The 1 counts the observed order, so the p-value is never 0.

    >>> permutation_p_value(range(20), range(20), reps=999, rng=1)
    0.001
    """
    as_steep = _count_as_steep(permuted_slopes(x, y, reps, rng=rng), *_slope_terms(x, y))
    return (as_steep + 1) / (reps + 1)


def exact_permutation_p_value(x: ArrayLike, y: ArrayLike) -> float:
    """The share of all n! orders of y whose slope is at least as steep, for n up to 9.

    >>> round(24 * exact_permutation_p_value([1, 2, 3, 4], [2, 3, 5, 9]))
    2
    """
    weights, ys = _slope_terms(x, y)
    if ys.size > _MOST_POINTS_TO_ENUMERATE:
        raise ValueError(f"{ys.size} points have too many orders to list; use permutation_p_value.")
    slopes = np.array(list(permutations(ys.tolist()))) @ weights
    return _count_as_steep(slopes, weights, ys) / len(slopes)


def permutation_p_distribution(x: ArrayLike, y: ArrayLike, reps: int) -> ScaledCount:
    """The exact distribution of `permutation_p_value`, for n up to 9.

    It is (1 + Binomial(reps, p)) / (reps + 1), where p is the exact p-value.

    >>> round(permutation_p_distribution([1, 2, 3, 4], [2, 3, 5, 9], reps=99).mean(), 4)
    0.0925
    """
    whole_number("reps", reps, minimum=1)
    return ScaledCount(
        scipy.stats.binom(reps, exact_permutation_p_value(x, y), loc=1), 1 / (reps + 1)
    )


def _slope_terms(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Weights and centred y, such that the slope is weights @ y in any order of y."""
    xs, ys = paired(x, y, minimum=2)
    dx = xs - xs.mean()
    return dx / (dx @ dx), ys - ys.mean()


def _count_as_steep(slopes: Floats, weights: Floats, ys: Floats) -> int:
    # Slopes that tie on paper can differ in their last bits, and must all count.
    rounding = 1e-10 * np.linalg.norm(weights) * np.linalg.norm(ys)
    return int(np.sum(np.abs(slopes) >= abs(weights @ ys) - rounding))
