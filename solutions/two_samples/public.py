from collections.abc import Callable

import numpy as np
from scipy.stats import binom

from autograder.kit import Mistake, Scaled, Student, check, expect, fail

from . import reference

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
        lambda a, b: -reference.t(a, b),
        "The sign is reversed. Take x2's mean minus x1's.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: abs(reference.t(a, b)),
        "Keep the sign: t is negative when x1 has the larger mean.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, a.var(ddof=1)),
        "Only the spread of x1 counts in your pooled sd. Use that of x2 too.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, b.var(ddof=1)),
        "Only the spread of x2 counts in your pooled sd. Use that of x1 too.",
        credit=0.5,
    ),
    Mistake(lambda a, b: reference.welch(a, b), WELCH, credit=0.25),
    Mistake(lambda a, b: reference.welch(a, b, ddof=0), WELCH, credit=0.25),
    Mistake(
        lambda a, b: reference.t(
            a, b, ((len(a) - 1) * a.var() + (len(b) - 1) * b.var()) / reference.degrees(a, b)
        ),
        DDOF,
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, reference.weighted(a, b, 0.5, 0.5)),
        f"A plain average suits only equal sizes. {WEIGHTS}",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(
            a, b, reference.weighted(a, b, len(a), len(b)) / reference.degrees(a, b)
        ),
        WEIGHTS,
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(
            a, b, reference.weighted(a, b, len(a), len(b)) / (len(a) + len(b))
        ),
        WEIGHTS,
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(
            a, b, reference.weighted(a, b, len(b) - 1, len(a) - 1) / reference.degrees(a, b)
        ),
        f"The weights are swapped. {WEIGHTS}",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, reference.weighted(a, b, 0.5, 0.5, power=1) ** 2),
        f"You average the sds. Pool their squares. {WEIGHTS}",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, reference.pooled_power(a, b, 1) ** 2),
        "You average the sds. Pool their squares, then take the root.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, reference.pooled_power(a, b, 1)),
        "Square each sd before you pool them.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, reference.pooled_power(a, b, 4)),
        "A variance is already a squared sd. Do not square it again.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, reference.pooled(a, b) ** 2),
        "You use the pooled variance. Take its square root.",
        credit=0.5,
    ),
    Mistake(lambda a, b: reference.t(a, b, reference.pooled(a, b, lost=0)), DIVISOR, credit=0.5),
    Mistake(lambda a, b: reference.t(a, b, reference.pooled(a, b, lost=1)), DIVISOR, credit=0.5),
    Mistake(
        lambda a, b: reference.t(
            a, b, reference.squares(a) + reference.squares(b) / reference.degrees(a, b)
        ),
        "Put brackets round both weighted variances before you divide.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(
            a, b, (reference.squares(a) + reference.squares(b)) / len(a) + len(b) - 2
        ),
        "Put brackets round n1 + n2 - 2.",
        credit=0.5,
    ),
    Mistake(lambda a, b: reference.t(a, b, np.var([*a, *b], ddof=1)), ONE_HEAP, credit=0.25),
    Mistake(lambda a, b: reference.t(a, b, np.var([*a, *b])), ONE_HEAP, credit=0.25),
    Mistake(
        lambda a, b: reference.t(a, b) * reference.sizes(a, b) ** 0.5,
        f"You divide by the pooled sd alone. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b) * (reference.sizes(a, b) * (len(a) + len(b))) ** 0.5,
        f"1/(n1 + n2) is not 1/n1 + 1/n2. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b) / reference.sizes(a, b) ** 0.5,
        f"A square root is missing. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.gap(a, b) / reference.weighted(a, b, 1 / len(a), 1 / len(a)) ** 0.5,
        "You use n1 for both samples. Each has its own length.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.gap(a, b) / (reference.pooled(a, b) * 2 / len(a)) ** 0.5,
        f"The two sizes can differ. {SIZES}",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b) * reference.sizes(a, b),
        "Your t is multiplied by the root of the sizes, not divided. Multiply that root by the pooled "
        "sd, and put brackets round the whole SE: `a / b * c` multiplies by c.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: b.mean() - a.mean() / reference.se(a, b),
        "Put brackets round the difference before you divide it.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.two_sided(reference.t(a, b), reference.degrees(a, b)),
        "That is the p-value. Return the t statistic.",
        credit=0.25,
    ),
    Mistake(
        lambda a, b: (
            reference.t(a, b) * reference.sizes(a, b) ** 0.5 / (len(a) ** -0.5 + len(b) ** -0.5)
        ),
        "Add 1/n1 and 1/n2 first, and take one square root of their sum.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(a, b, 2 * reference.pooled_power(a, b, 1)),
        "`* 2` doubles each sd. For a square, write `** 2`.",
        credit=0.5,
    ),
    Mistake(
        lambda a, b: reference.t(
            a,
            b,
            ((len(a) - 1) * 4.261666667 + (len(b) - 1) * 4.744444444) / reference.degrees(a, b),
        ),
        "You use the sds of the notebook's seedlings. Work them out from x1 and x2.",
        credit=0.5,
    ),
    Mistake(
        reference.gap,
        "That is the difference in means. Divide it by its standard error.",
        credit=0.25,
    ),
    Mistake(reference.se, "That is the standard error. Divide the difference by it.", credit=0.25),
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
    expect(student.pooled_t).to_match(reference.t, on=SAMPLES, mistakes=WRONG_T)


@check("pooled_t", weight=1)
def whole_numbers(student: Student) -> None:
    """Right for arrays of whole numbers."""
    decimals = (
        "It goes wrong for an array of whole numbers, which can hold no decimals. Start with "
        "`x1 = x1.astype(float)`, and the same for x2."
    )
    # The hint holds only for a function that is right for the same numbers as floats.
    expect(student.pooled_t).to_match(reference.t, on=[(np.array([1.0, 2, 4]), np.array([4.0, 7]))])
    expect(student.pooled_t).to_match(
        reference.t,
        on=[(np.array([1, 2, 4]), np.array([4, 7])), (np.array([9, 2]), np.array([3, 8, 8]))],
        mistakes=[Mistake.when(lambda *_: True, decimals)],
    )


@check("pooled_p_value")
def both_tails(student: Student) -> None:
    """Right for a positive and for a negative t."""
    one_tail = "That is one tail. A two-sided p-value counts both."
    degrees = "The degrees of freedom are n1 + n2 - 2."
    expect(student.pooled_p_value).to_match(
        lambda t, n1, n2: reference.two_sided(t, n1 + n2 - 2),
        on=[(2.1, 4, 7), (-0.8, 12, 9)],
        mistakes=[
            Mistake(
                lambda t, n1, n2: reference.right_of(abs(t), n1 + n2 - 2), one_tail, credit=0.5
            ),
            Mistake(lambda t, n1, n2: reference.right_of(t, n1 + n2 - 2), one_tail, credit=0.5),
            Mistake(lambda t, n1, n2: reference.right_of(-t, n1 + n2 - 2), one_tail, credit=0.5),
            Mistake(
                lambda t, n1, n2: reference.right_of(2 * abs(t), n1 + n2 - 2),
                "Double the area, not t.",
                credit=0.5,
            ),
            Mistake(
                lambda t, n1, n2: 2 * reference.right_of(abs(t) - n2, n1),
                "The degrees of freedom are one number, n1 + n2 - 2. Do not pass both sizes.",
                credit=0.5,
            ),
            Mistake(
                lambda t, n1, n2: 2 * reference.right_of(t, n1 + n2 - 2),
                "That fails for a negative t. Drop its sign first.",
                credit=0.5,
            ),
            Mistake(
                lambda t, n1, n2: 2 * reference.right_of(-t, n1 + n2 - 2),
                "That fails for a positive t: `cdf` looks left.",
                credit=0.5,
            ),
            Mistake(
                lambda t, n1, n2: 2 * reference.right_of(-abs(t), n1 + n2 - 2),
                "That is the large area on each side. You need the tail beyond `abs(t)`.",
                credit=0.5,
            ),
            Mistake(
                lambda t, n1, n2: 1 - reference.two_sided(t, n1 + n2 - 2),
                "That is the area between the tails. You need the tails.",
                credit=0.5,
            ),
            Mistake(
                lambda t, n1, n2: 1,
                "Those two areas make up the whole curve. Double the one to the right of `abs(t)`.",
            ),
            Mistake(lambda t, n1, n2: reference.two_sided(t, n1 + n2 - 1), degrees, credit=0.5),
            Mistake(lambda t, n1, n2: reference.two_sided(t, n1 + n2), degrees, credit=0.5),
            Mistake(lambda t, n1, n2: reference.two_sided(t, n1 - 1), degrees, credit=0.5),
            Mistake(lambda t, n1, n2: reference.two_sided(t, min(n1, n2) - 1), degrees, credit=0.5),
            Mistake(lambda t, n1, n2: reference.two_sided(t, 4), degrees, credit=0.5),
            Mistake(
                lambda t, n1, n2: reference.two_sided(n1 + n2 - 2, abs(t)),
                "`stats.t.sf` takes the value first, and then the degrees of freedom.",
                credit=0.5,
            ),
            Mistake(
                lambda t, n1, n2: reference.two_sided(t, np.inf),
                "That is the normal curve. Use the t distribution.",
                credit=0.25,
            ),
            Mistake(
                lambda t, n1, n2: 2 * reference.stats.t.pdf(t, n1 + n2 - 2),
                "`pdf` is the curve's height. You need an area.",
                credit=0.25,
            ),
            Mistake(
                lambda t, n1, n2: 2 - reference.right_of(-abs(t), n1 + n2 - 2),
                "Put brackets round the whole tail area before you double it.",
                credit=0.5,
            ),
            Mistake(lambda t, n1, n2: reference.two_sided(t, 13), degrees, credit=0.5),
            Mistake(lambda t, n1, n2: reference.two_sided(t, n1 + n2 + 2), degrees, credit=0.5),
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
