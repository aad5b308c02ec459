import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect

from . import public

SKEWED = np.random.default_rng(12).exponential(3, size=41)


def judge(student: Student, estimates: np.ndarray, truth: float) -> None:
    study = smac.summarize_estimates(estimates, truth)
    right = {key: getattr(study, key) for key in public.KEYS}
    expect(student.judge_estimates(estimates, truth)).each.to_equal(right)


@check("what_varies")
def only_the_estimate(student: Student) -> None:
    """What changes from one sample to the next."""
    same_coin = "It is the same coin, so its probability of heads has not changed."
    expect(student.what_varies).to_choose(
        "a",
        mistakes=[
            Mistake("b", same_coin),
            Mistake("c", same_coin),
            Mistake("d", "The model describes how any toss arises, in this sample or the next."),
        ],
    )


@check("mean_standard_error")
def root_of_the_variance(student: Student) -> None:
    """The standard error of the mean of 25 heights."""
    expect(student.mean_standard_error).to_equal(
        8 / 25**0.5,
        mistakes=[
            Mistake(12.8, "64 is the variance, not the sd.", credit=0.5),
            Mistake(
                2.56, "That is the variance of the mean. A standard error is an sd.", credit=0.5
            ),
            Mistake(0.32, "Divide the variance by n, not the sd.", credit=0.5),
            Mistake(
                (64 / 24) ** 0.5, "The variance of a mean divides by n, not by n - 1.", credit=0.5
            ),
            Mistake(
                1.28, "`** 1/2` halves a number. Write `** 0.5`, or use `np.sqrt`.", credit=0.5
            ),
            Mistake(
                (64 / 5) ** 0.5,
                "Five heights were the example's. Use this question's n.",
                credit=0.5,
            ),
            Mistake(1.8, "81 was the example's variance. Use this question's.", credit=0.5),
            Mistake(
                40, "A mean varies less than one height. Divide the variance by n.", credit=0.25
            ),
            Mistake(0.625, "That is upside down. Divide the variance by n.", credit=0.25),
            Mistake(
                (170 / 25) ** 0.5, "170 is the mean, which plays no part. Start from the variance."
            ),
            Mistake(34, "170 is the mean, which plays no part. Start from the variance."),
        ],
    )


@check("doubled_medians", if_printed=0.5)
def other_gaps_and_sizes(student: Student) -> None:
    """Right for other gaps, for an even number of waits, and for a single study."""

    expect(student.doubled_medians).to_follow(
        public.doubled,
        on=[(1.5, 3, 1), (7.5, 2, 100), (31.0, 21, 100)],
        length=public.how_many,
        draws=600,
        mistakes=public.WRONG_ESTIMATES,
    )


@check("judge_estimates", if_printed=0.5)
def two_estimates(student: Student) -> None:
    """Right for just two estimates."""
    judge(student, np.array([1.5, 4.25]), 2.0)


@check("judge_estimates")
def too_high(student: Student) -> None:
    """Right for many estimates that are too high."""
    judge(student, SKEWED, 1.2)


@check("judge_estimates", weight=2)
def too_low(student: Student) -> None:
    """Right for small and negative estimates that are too low."""
    judge(student, -SKEWED[:9] / 50, 0.3)


@check("what_becomes_normal")
def the_mean_does(student: Student) -> None:
    """What the central limit theorem promises."""
    expect(student.what_becomes_normal).to_choose(
        "d",
        mistakes=[
            Mistake("a", "More calls only show the lopsided shape more clearly."),
            Mistake("b", "The theorem does not need the draws themselves to be normal."),
            Mistake("c", "The standard error shrinks as n grows, but it never reaches 0."),
        ],
    )
