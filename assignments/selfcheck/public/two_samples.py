from collections.abc import Callable

import numpy as np
from scipy.stats import binom

from selfcheck import Mistake, Scaled, Student, check, expect, fail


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
    Mistake(
        [-2.10194714924, 2.18371926027],
        "The sign is reversed. Take x2's mean minus x1's.",
        credit=0.5,
    ),
    Mistake(
        [2.10194714924, 2.18371926027],
        "Keep the sign: t is negative when x1 has the larger mean.",
        credit=0.5,
    ),
    Mistake(
        [2.7136021012, -1.87047513982],
        "Only the spread of x1 counts in your pooled sd. Use that of x2 too.",
        credit=0.5,
    ),
    Mistake(
        [1.9188064472, -4.17148843813],
        "Only the spread of x2 counts in your pooled sd. Use that of x1 too.",
        credit=0.5,
    ),
    Mistake([2.32379000772, -2.64350353969], WELCH, credit=0.25),
    Mistake([2.58655475232, -3.01935393119], WELCH, credit=0.25),
    Mistake(
        [2.2992853861, -2.46027221697],
        DDOF,
        credit=0.5,
    ),
    Mistake(
        [2.21564683763, -2.41370901093],
        f"A plain average suits only equal sizes. {WEIGHTS}",
        credit=0.5,
    ),
    Mistake(
        [1.9188064472, -1.93557715514],
        WEIGHTS,
        credit=0.5,
    ),
    Mistake(
        [2.12132034356, -2.23501198312],
        WEIGHTS,
        credit=0.5,
    ),
    Mistake(
        [2.3500483554, -2.73602797073],
        f"The weights are swapped. {WEIGHTS}",
        credit=0.5,
    ),
    Mistake(
        [2.2480215864, -2.58282438115],
        f"You average the sds. Pool their squares. {WEIGHTS}",
        credit=0.5,
    ),
    Mistake(
        [2.12641015183, -2.29187900642],
        "You average the sds. Pool their squares, then take the root.",
        credit=0.5,
    ),
    Mistake(
        [3.90724920905, -3.46844214012],
        "Square each sd before you pool them.",
        credit=0.5,
    ),
    Mistake(
        [0.592156525464, -0.808215234393],
        "A variance is already a squared sd. Do not square it again.",
        credit=0.5,
    ),
    Mistake(
        [0.615387112882, -0.908482126631],
        "You use the pooled variance. Take its square root.",
        credit=0.5,
    ),
    Mistake([2.32379000772, -2.52154180551], DIVISOR, credit=0.5),
    Mistake([2.21564683763, -2.35868638066], DIVISOR, credit=0.5),
    Mistake(
        [1.30357228388, -0.927499786681],
        "Put brackets round both weighted variances before you divide.",
        credit=0.5,
    ),
    Mistake(
        [1.28431092242, -1.86358570521],
        "Put brackets round n1 + n2 - 2.",
        credit=0.5,
    ),
    Mistake([1.81457513673, -1.76061987775], ONE_HEAP, credit=0.25),
    Mistake([1.90314245907, -1.88218182025], ONE_HEAP, credit=0.25),
    Mistake(
        [1.31746509848, -1.59476306415],
        f"You divide by the pooled sd alone. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        [4.36953740605, -4.51067110818],
        f"1/(n1 + n2) is not 1/n1 + 1/n2. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        [3.3535475234, -2.99018074528],
        f"A square root is missing. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        [1.96396101212, -2.78711109441],
        "You use n1 for both samples. Each has its own length.",
        credit=0.5,
    ),
    Mistake(
        [1.86317701022, -2.52154180551],
        f"The two sizes can differ. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        [0.825764951486, -1.16465027215],
        "Your t is multiplied by the root of the sizes, not divided. Multiply that root by the pooled "
        "sd, and put brackets round the whole SE: `a / b * c` multiplies by c.",
        credit=0.5,
    ),
    Mistake(
        [7.96385411777, -0.39066048521],
        "Put brackets round the difference before you divide it.",
        credit=0.5,
    ),
    Mistake(
        [0.0649128321701, 0.0716927735691],
        "That is the p-value. Return the t statistic.",
        credit=0.25,
    ),
    Mistake(
        [1.50059044413, -1.55652870368],
        "Add 1/n1 and 1/n2 first, and take one square root of their sum.",
        credit=0.5,
    ),
    Mistake(
        [2.7628424115, -2.45255895743],
        "`* 2` doubles each sd. For a square, write `** 2`.",
        credit=0.5,
    ),
    Mistake(
        [3.35347977709, -2.4959665142],
        "You use the sds of the notebook's seedlings. Work them out from x1 and x2.",
        credit=0.5,
    ),
    Mistake(
        [4.5, -3.83333333333],
        "That is the difference in means. Divide it by its standard error.",
        credit=0.25,
    ),
    Mistake([2.14087209644, 1.75541490295], "That is the standard error. Divide the difference by it.", credit=0.25),
]


@check("seedling_pooled_sd")
def between_the_sds(student: Student) -> None:
    """The pooled sd of the two groups of seedlings."""
    expect(student.seedling_pooled_sd).to_equal(
        2.13512545,
        within=0.005,
        mistakes=[
            Mistake(4.5588, "That is the pooled variance. Take its square root."),
            Mistake(4.1082, "Put brackets round n1 + n2 - 2."),
            Mistake(2.1089, f"The weights are swapped. {WEIGHTS}"),
            Mistake(4.5648, "A variance is already a squared sd. Do not square it again."),
            Mistake(2.2916, WEIGHTS),
            Mistake(2.1213, f"A plain average suits only equal sizes. {WEIGHTS}"),
            Mistake(4.9222, "Put brackets round both weighted variances before you divide."),
            Mistake(0.5922, "The division belongs inside the square root."),
            Mistake(1.9903, f"One of two things is amiss. {DDOF} {DIVISOR}"),
            Mistake(2.5471, ONE_HEAP),
            Mistake(0.679, "Put brackets round each n - 1 before you multiply by it."),
            Mistake(1.4610, "Square each sd before you pool them."),
        ],
    )


@check("pooled_t")
def unequal_sizes(student: Student) -> None:
    """Right for samples of different sizes, whichever has the larger mean."""
    expect(student.pooled_t).to_match([2.10194714924, -2.18371926027], on=SAMPLES, mistakes=WRONG_T)


@check("pooled_t", weight=1)
def whole_numbers(student: Student) -> None:
    """Right for arrays of whole numbers."""
    decimals = (
        "It goes wrong for an array of whole numbers, which can hold no decimals. Start with "
        "`x1 = x1.astype(float)`, and the same for x2."
    )
    # The hint holds only for a function that is right for the same numbers as floats.
    expect(student.pooled_t).to_match([1.98448527789], on=[(np.array([1.0, 2, 4]), np.array([4.0, 7]))])
    expect(student.pooled_t).to_match(
        [1.98448527789, 0.246432029045],
        on=[(np.array([1, 2, 4]), np.array([4, 7])), (np.array([9, 2]), np.array([3, 8, 8]))],
        mistakes=[Mistake.when(lambda *_: True, decimals)],
    )


@check("pooled_p_value")
def both_tails(student: Student) -> None:
    """Right for a positive and for a negative t."""
    one_tail = "That is one tail. A two-sided p-value counts both."
    degrees = "The degrees of freedom are n1 + n2 - 2."
    expect(student.pooled_p_value).to_match(
        [0.0651182824122, 0.433599874638],
        on=[(2.1, 4, 7), (-0.8, 12, 9)],
        mistakes=[
            Mistake(
                [0.0325591412061, 0.216799937319], one_tail, credit=0.5
            ),
            Mistake([0.0325591412061, 0.783200062681], one_tail, credit=0.5),
            Mistake([0.967440858794, 0.216799937319], one_tail, credit=0.5),
            Mistake(
                [0.00115334625327, 0.0630475545936],
                "Double the area, not t.",
                credit=0.5,
            ),
            Mistake(
                [1.99195600811, 1.99999708259],
                "The degrees of freedom are one number, n1 + n2 - 2. Do not pass both sizes.",
                credit=0.5,
            ),
            Mistake(
                [0.0651182824122, 1.56640012536],
                "That fails for a negative t. Drop its sign first.",
                credit=0.5,
            ),
            Mistake(
                [1.93488171759, 0.433599874638],
                "That fails for a positive t: `cdf` looks left.",
                credit=0.5,
            ),
            Mistake(
                [1.93488171759, 1.56640012536],
                "That is the large area on each side. You need the tail beyond `abs(t)`.",
                credit=0.5,
            ),
            Mistake(
                [0.934881717588, 0.566400125362],
                "That is the area between the tails. You need the tails.",
                credit=0.5,
            ),
            Mistake(
                [1, 1],
                "Those two areas make up the whole curve. Double the one to the right of `abs(t)`.",
            ),
            Mistake([0.0620772442022, 0.433110878258], degrees, credit=0.5),
            Mistake([0.0596003196081, 0.432667950035], degrees, credit=0.5),
            Mistake([0.12656520255, 0.440645687966], degrees, credit=0.5),
            Mistake([0.12656520255, 0.446813334115], degrees, credit=0.5),
            Mistake([0.103653286318, 0.468527135562], degrees, credit=0.5),
            Mistake(
                [0.0103829863105, 0.058909453414],
                "`stats.t.sf` takes the value first, and then the degrees of freedom.",
                credit=0.5,
            ),
            Mistake(
                [0.0357288411256, 0.423710797167],
                "That is the normal curve. Use the t distribution.",
                credit=0.25,
            ),
            Mistake(
                [0.10567431747, 0.565391747177],
                "`pdf` is the curve's height. You need an area.",
                credit=0.25,
            ),
            Mistake(
                [1.03255914121, 1.21679993732],
                "Put brackets round the whole tail area before you double it.",
                credit=0.5,
            ),
            Mistake([0.0558126042713, 0.438085877058], degrees, credit=0.5),
            Mistake([0.0558126042713, 0.431896505415], degrees, credit=0.5),
        ],
    )


def rejecting(size: float, power: float) -> Callable[..., Scaled]:
    """The law for the two designs below, from the chance of a rejection in each."""
    return lambda n1, n2, shift, sd1, studies: Scaled(
        binom(studies, power if shift else size), 1 / max(studies, 1)
    )


RIGHT_RATES = rejecting(0.2371751798, 0.6512327917)
WRONG_LEVEL = "You reject at another level. The p-value must be below 0.05."
DESIGNS = [(4, 16, 0, 2.5, 1), (4, 16, 0, 2.5, 47), (18, 5, 2.2, 2, 47)]
WRONG_RATES = [
    Mistake(
        lambda *design: RIGHT_RATES(*design).counts,
        "That is the number of rejections. Divide it by `studies`.",
    ),
    Mistake(
        lambda *design: RIGHT_RATES(*design[:4], 1),
        "The result is always 0 or 1, as for one study. Draw new samples for each study.",
    ),
    Mistake(
        lambda *design: Scaled(RIGHT_RATES(*design[:4], design[4] - 1).counts, 1 / design[4]),
        "You run one study too few: `range(1, studies)` leaves one out.",
    ),
    Mistake(
        lambda *design: Scaled(RIGHT_RATES(*design[:4], design[4] + 1).counts, 1 / design[4]),
        "You run one study too many. Check where your loop starts and stops.",
    ),
    Mistake(
        lambda *design: Scaled(RIGHT_RATES(*design).counts, 1 / design[4], 1 / design[4]),
        "You count one rejection too many. Start the count at 0.",
    ),
    Mistake.when(
        lambda got, *design: (
            np.ptp(got) > 0
            and got.max() < 1
            and not np.isclose(got * design[4], np.round(got * design[4]), 0, 1e-6).any()
        ),
        "That looks like a p-value, or a mean of them. Count the studies with p below 0.05.",
    ),
    Mistake(rejecting(0.763, 0.349), "You count the p-values above 0.05, not those below."),
    Mistake(rejecting(0.05, 0.986), "Both of your samples have sd 1. Give the first `sd1`."),
    Mistake(rejecting(0.05, 0.544), "Only the first sample has sd `sd1`. The second has 1."),
    Mistake(
        rejecting(0.004, 0.827),
        "The sizes or the sds are swapped. The sample of size `n1` has sd `sd1`.",
    ),
    Mistake(rejecting(0.366, 0.101), "`rng.normal` takes the sd itself, not its square."),
    Mistake(rejecting(0.134, 0.91), "`sd1` is already an sd. Do not take its root."),
    Mistake(rejecting(0.237, 0.007), "Your two means are equal. Give the second `shift`."),
    Mistake(rejecting(0.059, 0.871), "That is Welch's test. Use the pooled one, `t_test_p`."),
    Mistake(rejecting(0.065, 0.981), "Both of your samples have size `n1`. Use `n2` too."),
    Mistake(rejecting(0.115, 0.298), WRONG_LEVEL),
    Mistake(rejecting(0.174, 0.486), WRONG_LEVEL),
    Mistake(rejecting(0.321, 0.808), WRONG_LEVEL),
    Mistake(rejecting(0.689, 0.992), WRONG_LEVEL),
]


@check("share_rejected")
def size_and_power(student: Student) -> None:
    """Varies as the share of rejections does, with and without a true difference."""
    if isinstance(got := student.share_rejected(4, 16, 0, 2.5, 2), bool):
        fail(
            f"`share_rejected(4, 16, 0, 2.5, 2)` gave {got}; it should give a share.",
            "That is the result of one comparison. Compare each study's p-value with 0.05 first, "
            "and take the share of the studies afterwards.",
        )
    expect(student.share_rejected).to_follow(
        RIGHT_RATES,
        on=DESIGNS,
        error=0.12,
        mistakes=WRONG_RATES,
    )


@check("missed_difference")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.missed_difference).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'seedling_pooled_sd': False,
 'pooled_t': False,
 'pooled_p_value': False,
 'share_rejected': False,
 'missed_difference': False,
 'unequal_spread': True}
PRACTICE = {'seedling_pooled_sd': True}
HINTS = {'seedling_pooled_sd': '`np.var(untreated, ddof=1)` is the square of the first '
                       'sd. The weights are 5 and 8, and `np.sqrt` comes last.'}
