"""Estimating pi by throwing darts at a square."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from smac._checks import Floats, Rng, whole_number
from smac.simulation.scaled_count import ScaledCount


@dataclass(frozen=True, eq=False)
class Darts:
    """Where darts landed in the square from -1 to 1."""

    x: Floats
    y: Floats

    @property
    def inside(self) -> NDArray[np.bool_]:
        """Which darts are in the unit circle: x^2 + y^2 < 1."""
        return self.x**2 + self.y**2 < 1

    @property
    def pi_estimate(self) -> float:
        """4 times the share inside, since the circle covers pi / 4 of the square."""
        return 4 * float(self.inside.mean())


def throw_darts(n: int, *, rng: Rng = None) -> Darts:
    """Throw `n` darts uniformly at the square from -1 to 1.

    >>> throw_darts(4, rng=1).inside
    array([ True,  True,  True,  True])
    """
    whole_number("n", n, minimum=1)
    x, y = np.random.default_rng(rng).uniform(-1, 1, size=(2, n))
    return Darts(x, y)


def estimate_pi(n: int, *, rng: Rng = None) -> float:
    """4 times the share of `n` new darts that land inside the circle.

    >>> estimate_pi(1000, rng=1)
    3.176
    """
    return throw_darts(n, rng=rng).pi_estimate


def pi_distribution(n: int) -> ScaledCount:
    """The exact distribution of `estimate_pi`: 4 Binomial(n, pi / 4) / n.

    >>> round(pi_distribution(1000).std(), 4)
    0.0519
    """
    whole_number("n", n, minimum=1)
    return ScaledCount(scipy.stats.binom(n, np.pi / 4), 4 / n)
