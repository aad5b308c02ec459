from functools import cache

import numpy as np
from scipy.stats import binom, hypergeom

import smac
from autograder.kit import Mistake, Scaled, Student, check, expect

from . import public

# Only the observed order, 1 in 40,320, ties with the observed slope, so rounding cannot move the
# law. The outliers set it far from that of one tail, of a doubled tail and of drawing with
# replacement, so that a few hundred shuffles tell them apart.
FALLING = (
    np.array([0.5, 0.8, 1.1, 2.6, 4.9, 7.3, 20.5, 69.5]),
    np.array([46.5, 3.9, 4.6, 3.7, 3.8, 3.0, 3.3, 2.3]),
)
RISING = (
    np.array([11.0, 0.6, 46.2, 8.1, 11.1, 28.7, 4.9, 18.1]),
    np.array([67.5, 65.1, 65.8, 67.9, 15.6, 65.0, 66.7, 66.2]),
)
# No other order of these 40 points is as steep.
STEEPEST = np.arange(40.0) ** 2, np.arange(40.0) ** 3 / -1e3
# The same far above 0, with x below 1, where a slope that is not properly centred goes wrong.
OFF_CENTRE = STEEPEST[0] / 2_000, STEEPEST[1] + 100
# As in the draft, these are whole numbers, whose slopes are not.
WHOLE = np.array([4, 0, 0, 4, 0]), np.array([1, 1, 6, 6, 1])
SLOPES = smac.permuted_slopes(*RISING, 200, rng=15)


@cache
def exact_p(x: tuple[float, ...], y: tuple[float, ...]) -> float:
    return smac.exact_permutation_p_value(x, y)


def p_value_law(x: np.ndarray, y: np.ndarray, reps: int) -> Scaled:
    """As `smac.permutation_p_distribution`, but the orders are listed only once."""
    return Scaled(binom(reps, exact_p(tuple(x), tuple(y))), 1 / (reps + 1), 1 / (reps + 1))


def whole_number_slope(x: np.ndarray, y: np.ndarray, reps: int) -> Scaled:
    """It depends only on how many 6s land beside a 4."""
    return Scaled(hypergeom(5, 2, 2), 25 / 24, -5 / 6)


@check("shuffled_slopes")
def other_data(student: Student) -> None:
    """The slopes are right for other data, for whole numbers, and for a single shuffle."""
    slopes = expect(student.shuffled_slopes)
    no_decimals = Mistake.when(
        lambda got, *_: np.all(got == got.round()),
        "An array of whole numbers, such as `np.zeros_like(y)`, drops the decimals of the slopes.",
    )
    slopes.to_follow(
        whole_number_slope,
        on=[(*WHOLE, 1)],
        length=public.how_many,
        draws=60,
        mistakes=[no_decimals],
    )
    slopes.to_resemble(
        smac.permuted_slopes,
        on=[(*FALLING, 150)],
        length=public.how_many,
        draws=600,
        mistakes=[public.ONE_SHUFFLE],
    )


@check("plot_null_slopes")
def other_slopes(student: Student) -> None:
    """The histogram and the lines are right for other slopes."""
    # As in the draft, the observed slope is steeper than every shuffle's.
    observed = round(1.3 * abs(SLOPES).max(), 2)
    plot = student.plot_null_slopes.plot(SLOPES, observed)
    expect(plot).to_show_histogram(SLOPES)
    expect(plot).to_mark(x=observed)
    expect(plot).to_mark(x=-observed)


@check("permutation_p_value", weight=4)
def any_data(student: Student) -> None:
    """The p-value is right for other data, with few shuffles and with many."""
    p_value = expect(student.permutation_p_value)
    p_value.to_follow(
        p_value_law,
        on=[(*FALLING, 2), (*FALLING, 30), (*RISING, 36)],
        draws=24,
        mistakes=[public.WRONG_COUNT],
    )
    too_many = Mistake.when(
        lambda got, x, y, reps: got > 2 / (reps + 1),
        "No shuffle of these points is as steep. Shuffle all of y, and do not round the slopes.",
    )
    p_value.to_match(smac.permutation_p_value, on=[(*STEEPEST, 210)], mistakes=[too_many])
    uncentred = Mistake(
        lambda x, y, reps: 1, "Check your slope. Subtract the exact mean of x, or call `slope_of`."
    )
    p_value.to_match(smac.permutation_p_value, on=[(*OFF_CENTRE, 5)], mistakes=[uncentred])


@check("draft_p_meaning")
def chance_under_the_null(student: Student) -> None:
    """What the p-value says."""
    expect(student.draft_p_meaning).to_choose(
        "d",
        mistakes=[
            Mistake("a", "Every shuffle was a fair lottery. The p-value assumes fairness."),
            Mistake("b", "k counts whole shuffled lotteries, not birthdays."),
            Mistake("c", "The slope measures the size of the trend. The p-value does not."),
        ],
    )
