"""One-dimensional posteriors on a grid."""

from collections.abc import Callable

import numpy as np
import scipy

from smac._checks import Floats, check_level
from smac.inference.intervals import Interval

_POINTS = 400
# A point whose log density is this far below the peak has a negligible share of the mass.
_NEGLIGIBLE = 30


def posterior_grid(
    log_density: Callable[[Floats], Floats], low: float, high: float
) -> tuple[Floats, Floats]:
    """Midpoints and their probabilities, on the part of (low, high) that holds the mass."""
    while True:
        edges = np.linspace(low, high, _POINTS + 1)
        points = (edges[:-1] + edges[1:]) / 2
        heights = log_density(points)
        kept = np.flatnonzero(heights >= heights.max() - _NEGLIGIBLE)
        first, last = max(int(kept[0]) - 1, 0), min(int(kept[-1]) + 2, _POINTS)
        if last - first > _POINTS / 2:
            return points, scipy.special.softmax(heights)
        low, high = edges[first], edges[last]


def central_interval(
    cdf: Callable[[float], float], centre: float, scale: float, level: float
) -> Interval:
    """The interval that leaves (1 - level) / 2 of a distribution on each side."""
    check_level("level", level)

    def quantile(p: float) -> float:
        reach = scale
        while not cdf(centre - reach) < p < cdf(centre + reach):
            reach *= 2
        return scipy.optimize.brentq(
            lambda value: cdf(value) - p, centre - reach, centre + reach, xtol=1e-9 * scale
        )

    return Interval(quantile((1 - level) / 2), quantile((1 + level) / 2))
