from collections.abc import Callable

import numpy as np
from scipy.stats import binom

from selfcheck import Mistake, Scaled, Student, check, expect

SAMPLES = [
    (np.array([4.0, 7, 5, 10]), np.array([9.0, 6, 14, 11, 8, 17, 12])),
    (np.array([6.5, 9, 4.5, 12, 8]), np.array([3.0, 5.5, 4])),
]
DDOF = "NumPy's `var` and `std` divide by n. Give them `ddof=1` for a sample."
WELCH = "That is Welch's statistic, which keeps the two variances apart. Pool them first."
WEIGHTS = "Weight each variance by its own sample's size minus 1."
ONE_HEAP = (
    "You take the sd of all the values together. Take each sample's variance, and pool those."
)
SIZES = "Multiply the pooled sd by the square root of (1/n1 + 1/n2) to get the standard error."
DIVISOR = "The pooled variance divides by n1 + n2 - 2."
WRONG_T = [
    Mistake([-2.10194715, 2.18371926], "The sign is reversed. Take x2's mean minus x1's."),
    Mistake([2.10194715, 2.18371926], "Keep the sign: t is negative when x1 has the larger mean."),
    Mistake([2.32379001, -2.64350354], WELCH),
    Mistake([-2.32379001, 2.64350354], WELCH),
    Mistake([2.58655475, -3.01935393], WELCH),
    Mistake([2.29928539, -2.46027222], DDOF),
    Mistake([2.21564684, -2.41370901], f"A plain average suits only equal sizes. {WEIGHTS}"),
    Mistake([1.91880645, -1.93557716], WEIGHTS),
    Mistake([2.12132034, -2.23501198], WEIGHTS),
    Mistake([2.35004836, -2.73602797], f"The weights are swapped. {WEIGHTS}"),
    Mistake([2.24802159, -2.58282438], f"You average the sds. Pool their squares. {WEIGHTS}"),
    Mistake(
        [2.12641015, -2.29187901], "You average the sds. Pool their squares, then take the root."
    ),
    Mistake([3.90724921, -3.46844214], "Square each sd before you pool them."),
    Mistake(
        [0.592156525, -0.808215234], "A variance is already a squared sd. Do not square it again."
    ),
    Mistake([0.615387113, -0.908482127], "You use the pooled variance. Take its square root."),
    Mistake([2.32379001, -2.52154181], DIVISOR),
    Mistake([2.21564684, -2.35868638], DIVISOR),
    Mistake([1.81457514, -1.76061988], ONE_HEAP),
    Mistake([1.90314246, -1.88218182], ONE_HEAP),
    Mistake([1.3174651, -1.59476306], f"You divide by the pooled sd alone. {SIZES}"),
    Mistake([4.36953741, -4.51067111], f"1/(n1 + n2) is not 1/n1 + 1/n2. {SIZES}"),
    Mistake([3.35354752, -2.99018075], f"A square root is missing. {SIZES}"),
    Mistake([1.96396101, -2.78711109], "You use n1 for both samples. Each has its own length."),
    Mistake([1.86317701, -2.52154181], f"The two sizes can differ. {SIZES}"),
    Mistake(
        [0.825764951, -1.16465027], "`a / b * c` multiplies by c. Put brackets round the whole SE."
    ),
    Mistake([7.96385412, -0.390660485], "Put brackets round the difference before you divide it."),
    Mistake([0.0649128322, 0.0716927736], "That is the p-value. Return the t statistic."),
    Mistake(
        [4.5, -3.83333333], "That is the difference in means. Divide it by its standard error."
    ),
    Mistake([2.1408721, 1.7554149], "That is the standard error. Divide the difference by it."),
]


@check("pooled_t")
def unequal_sizes(student: Student) -> None:
    """Right for samples of different sizes, whichever has the larger mean."""
    expect(student.pooled_t).to_match([2.10194715, -2.18371926], on=SAMPLES, mistakes=WRONG_T)


@check("pooled_p_value")
def both_tails(student: Student) -> None:
    """Right for a positive and for a negative t."""
    one_tail = "That is one tail. A two-sided p-value counts both."
    degrees = "The degrees of freedom are n1 + n2 - 2."
    expect(student.pooled_p_value).to_match(
        [0.0651182824, 0.433599875],
        on=[(2.1, 4, 7), (-0.8, 12, 9)],
        mistakes=[
            Mistake([0.0325591412, 0.216799937], one_tail),
            Mistake([0.0325591412, 0.783200063], one_tail),
            Mistake(
                [0.0651182824, 1.56640013], "That fails for a negative t. Drop its sign first."
            ),
            Mistake([1.93488172, 0.433599875], "That fails for a positive t: `cdf` looks left."),
            Mistake([1.93488172, 1.56640013], "`cdf` is the area to the left. You need the tail."),
            Mistake([0.0620772442, 0.433110878], degrees),
            Mistake([0.0596003196, 0.43266795], degrees),
            Mistake(
                [0.0357288411, 0.423710797], "That is the normal curve. Use the t distribution."
            ),
            Mistake([0.105674317, 0.565391747], "`pdf` is the curve's height. You need an area."),
        ],
    )


def rejecting(size: float, power: float) -> Callable[..., Scaled]:
    """The law for the two designs below, from the chance of a rejection in each."""
    return lambda n1, n2, shift, sd1, studies: Scaled(
        binom(studies, power if shift else size), 1 / studies
    )


RIGHT_RATES = rejecting(0.2371751798, 0.6512327917)
WRONG_LEVEL = "You reject at another level. The p-value must be below 0.05."


@check("share_rejected")
def size_and_power(student: Student) -> None:
    """Varies as the share of rejections does, with and without a true difference."""
    expect(student.share_rejected).to_follow(
        RIGHT_RATES,
        on=[(4, 16, 0, 2.5, 1), (4, 16, 0, 2.5, 60), (18, 5, 2.2, 2, 70)],
        draws=14,
        mistakes=[
            Mistake(
                lambda *design: RIGHT_RATES(*design).counts,
                "That is the number of rejections. Divide it by `studies`.",
            ),
            Mistake(
                lambda *design: RIGHT_RATES(*design[:4], 1),
                "The result is always 0 or 1, as for one study. Draw new samples for each study.",
            ),
            Mistake(rejecting(0.763, 0.349), "You count the p-values above 0.05, not those below."),
            Mistake(
                rejecting(0.05, 0.986), "Both of your samples have sd 1. Give the first `sd1`."
            ),
            Mistake(
                rejecting(0.05, 0.544), "Only the first sample has sd `sd1`. The second has 1."
            ),
            Mistake(
                rejecting(0.004, 0.827),
                "The sizes or the sds are swapped. The sample of size `n1` has sd `sd1`.",
            ),
            Mistake(rejecting(0.366, 0.101), "`rng.normal` takes the sd itself, not its square."),
            Mistake(rejecting(0.134, 0.91), "`sd1` is already an sd. Do not take its root."),
            Mistake(rejecting(0.237, 0.007), "Your two means are equal. Give the second `shift`."),
            Mistake(
                rejecting(0.059, 0.871), "That is Welch's test. Use the pooled one, `t_test_p`."
            ),
            Mistake(rejecting(0.065, 0.981), "Both of your samples have size `n1`. Use `n2` too."),
            Mistake(rejecting(0.115, 0.298), WRONG_LEVEL),
            Mistake(rejecting(0.321, 0.808), WRONG_LEVEL),
            Mistake(rejecting(0.689, 0.992), WRONG_LEVEL),
        ],
    )


@check("missed_difference")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.missed_difference).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'pooled_t': False,
 'pooled_p_value': False,
 'share_rejected': False,
 'missed_difference': False,
 'unequal_spread': True}
