"""The lady tasting tea.

She knows how many cups had the milk poured first and picks that many. Her choices are therefore
not independent, and her score is hypergeometric, not binomial.
"""

from typing import Any

from smac._checks import Ints, Rng, whole_number
from smac.simulation.experiments import hypergeometric_counts, hypergeometric_distribution


def tea_distribution(cups: int = 8, milk_first: int = 4) -> Any:
    """SciPy's frozen distribution of how many milk-first cups a guesser finds.

    >>> 70 * tea_distribution().pmf([0, 1, 2, 3, 4])
    array([ 1., 16., 36., 16.,  1.])
    """
    return hypergeometric_distribution(milk_first, _tea_first(cups, milk_first), milk_first)


def tea_p_value(cups_correct: int, cups: int = 8, milk_first: int = 4) -> float:
    """The chance that a guesser labels at least `cups_correct` of all the cups rightly.

    Each milk-first cup that she misses costs two: cups correct = cups - 2 * missed.

    >>> round(70 * tea_p_value(6))
    17
    """
    found = tea_distribution(cups, milk_first)
    if whole_number("cups_correct", cups_correct) > cups:
        raise ValueError(f"She cannot get {cups_correct} of {cups} cups right.")
    most_missed = (cups - cups_correct) // 2
    return float(found.sf(milk_first - most_missed - 1))


def guess_tea(tastings: int, cups: int = 8, milk_first: int = 4, *, rng: Rng = None) -> Ints:
    """How many of all the cups a guesser labels rightly, in each of `tastings` tastings.

    >>> guess_tea(5, rng=1)
    array([4, 6, 4, 4, 4])
    """
    whole_number("tastings", tastings)
    tea_first = _tea_first(cups, milk_first)
    found = hypergeometric_counts(milk_first, tea_first, milk_first, tastings, rng=rng)
    return cups - 2 * (milk_first - found)


def _tea_first(cups: int, milk_first: int) -> int:
    if whole_number("milk_first", milk_first, minimum=1) >= whole_number("cups", cups):
        raise ValueError(f"milk_first must be less than cups ({cups}), not {milk_first}.")
    return cups - milk_first
