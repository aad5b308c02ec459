from functools import cache

from scipy.stats import binom

import smac
from autograder.kit import Mistake, Scaled, Student, check, expect

from . import public

# Each design has cups and milk-first cups; with it go all the scores that can happen.
DESIGNS = [(5, 2), (7, 5), (12, 6), (13, 4), (17, 9)]
TASTINGS = [
    (cups - 2 * missed, cups, milk_first)
    for cups, milk_first in DESIGNS
    for missed in range(min(milk_first, cups - milk_first) + 1)
]
P_VALUE = cache(smac.tea_p_value)


def share_with_k(k: int, n: int, p: float, reps: int) -> Scaled:
    return Scaled(binom(reps, binom.pmf(k, n, p)), 1 / reps)


def find_chance(event: str, k: int, n: int, p: float) -> float:
    return {
        "exact": binom.pmf(k, n, p),
        "more": binom.sf(k - 1, n, p),
        "fewer": binom.cdf(k, n, p),
        "fair": binom.pmf(k, n, 0.5),
        "failures": binom.pmf(k, n, 1 - p),
    }[event]


def cups_right(cups: int, milk_first: int) -> Scaled:
    return Scaled(smac.tea_distribution(cups, milk_first), 2, cups - 2 * milk_first)


@check("binomial_chance", weight=3, if_printed=0.5)
def any_case(student: Student) -> None:
    """Right for any k from 0 to n, and any p."""
    cases = [(1, 1, 0.37), (0, 6, 0.83), (3, 8, 0.0625), (9, 9, 0.62), (11, 18, 0.57)]
    expect(student.binomial_chance).to_match(
        binom.pmf, on=cases, mistakes=Mistake.roundings(binom.pmf, credit=0.75)
    )


@check("binomial_chance")
def larger_n(student: Student) -> None:
    """Right for a larger n."""
    # 21! is the first factorial beyond 64 bits. A larger n would stall an answer that lists outcomes.
    overflow = Mistake.when(
        lambda got, k, n, p: n > 20,
        "It is right for a small n, but not for this one. NumPy's whole numbers overflow in a "
        "long product, such as 21!, and Python's do not. Use `math.comb` or `math.factorial`.",
    )
    expect(student.binomial_chance).to_match(
        binom.pmf, on=[(2, 21, 0.13), (19, 21, 0.88)], mistakes=[overflow]
    )


@check("simulated_chance", if_printed=0.5)
def any_experiment(student: Student) -> None:
    """The chance is right for other experiments, and for any p."""
    rounded = [
        Mistake(
            lambda k, n, p, reps, digits=digits: share_with_k(k, n, round(p, digits), reps),
            f"Your trials use p only to {words}. Use p itself.",
            credit=0.5,
        )
        for digits, words in [(1, "one decimal"), (2, "whole percents")]
    ]
    coarse = Mistake.when(
        lambda got, k, n, p, reps: p > 0.01 or abs(got.mean() - binom.pmf(k, n, p)) > 0.1,
        public.COARSE,
    )
    expect(student.simulated_chance).to_follow(
        share_with_k,
        on=[(2, 6, 0.43, 211), (3, 3, 0.86, 211), (0, 40, 0.004, 211)],
        error=0.05,
        mistakes=[*public.list_miscounts(find_chance), *rounded, coarse],
    )


@check("guess_cups", if_printed=0.5)
def any_design(student: Student) -> None:
    """Right for an odd number of cups, and when most have the milk first."""
    expect(student.guess_cups).to_follow(
        cups_right, on=[(5, 1), (7, 5), (21, 8)], draws=300, mistakes=public.WRONG_GUESSERS
    )


@check("tea_p_value", if_printed=0.5)
def any_tasting(student: Student) -> None:
    """Right for every possible score of other tastings."""
    expect(student.tea_p_value).to_match(
        P_VALUE,
        on=TASTINGS,
        mistakes=[
            Mistake.when(
                lambda got, *tasting: 0 < abs(got / P_VALUE(*tasting) - 1) < 0.02,
                "That is close, but not exact. Calculate it: do not simulate, and do not round.",
            ),
            *Mistake.roundings(P_VALUE, credit=0.75),
        ],
    )
