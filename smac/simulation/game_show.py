"""The Monty Hall game."""

import numpy as np
import scipy

from smac._checks import Rng, whole_number
from smac.simulation.scaled_count import ScaledCount


def monty_hall(n: int, switch: bool, *, rng: Rng = None) -> float:
    """The share of `n` new games won by a player who always switches, or never does.

    The player picks one of three doors. The host, who knows where the car is, then opens another
    door with a goat. So a switch wins exactly when the first pick was wrong.

    >>> monty_hall(1000, switch=True, rng=1)
    0.661
    """
    whole_number("n", n, minimum=1)
    _check_switch(switch)
    car, pick = np.random.default_rng(rng).integers(3, size=(2, n))
    return float(np.mean(pick != car if switch else pick == car))


def monty_hall_distribution(n: int, switch: bool) -> ScaledCount:
    """The exact distribution of `monty_hall`: Binomial(n, p) / n, p = 2/3 or 1/3 for staying.

    >>> round(monty_hall_distribution(30, switch=True).mean(), 4)
    0.6667
    """
    whole_number("n", n, minimum=1)
    _check_switch(switch)
    return ScaledCount(scipy.stats.binom(n, 2 / 3 if switch else 1 / 3), 1 / n)


def _check_switch(switch: bool) -> None:
    # Any text is true, so "stay" would otherwise switch.
    if switch not in (True, False):
        raise ValueError(f"switch must be True or False, not {switch!r}.")
