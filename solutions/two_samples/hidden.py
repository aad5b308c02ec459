from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import binom

import smac
from autograder.kit import Mistake, Scaled, Student, check, expect

from . import reference

_rng = np.random.default_rng(13)
SAMPLES = [
    (np.array([1.0, 4.0]), np.array([2.5, 9.0, 7.0])),
    (np.array([3.0, -1.5, 3.0, 0.0, 8.0]), np.array([-4.0, -2.5])),
    (np.array([2.0, 6.0, 7.0]), np.array([1.0, 1.5, 4.0])),
    (np.array([5.0, 5.0, 5.0]), np.array([4.0, 9.0, 6.0, 11.0])),
    (_rng.normal(0.002, 0.001, size=9), _rng.normal(0.001, 0.0002, size=14)),
    (_rng.exponential(40, size=120), _rng.normal(150, 9, size=37)),
]


def redesigned(change: Callable[..., tuple[float, ...]]) -> Callable[..., Scaled]:
    """The law if each study has the design `change(n1, n2, shift, sd1)`."""
    return lambda *call: reference.rejection_distribution(*change(*call[:4]), call[4])


def recounted(law: Callable[[float, int], Scaled]) -> Callable[..., Scaled]:
    """The law that `law(chance, studies)` makes of the right chance of a rejection."""
    return lambda *call: law(reference.rejection_chance(*call[:4]), call[4])


WRONG_RATES = [
    Mistake(
        recounted(lambda p, n: Scaled(binom(n, p), 1)),
        "That counts the rejections. Give a share.",
        credit=0.5,
    ),
    Mistake(
        recounted(lambda p, n: Scaled(binom(n, p), 100 / n)),
        "That is a percentage. Give a share.",
        credit=0.5,
    ),
    Mistake(
        recounted(lambda p, n: Scaled(binom(n, 1 - p), 1 / n)),
        "You count the large p-values.",
        credit=0.5,
    ),
    Mistake(
        recounted(lambda p, n: Scaled(binom(1, p), 1)),
        "All your studies share their samples.",
        credit=0.5,
    ),
    Mistake(
        recounted(lambda p, n: Scaled(binom(1, p), 1 / n)),
        "Only one of your studies counts.",
        credit=0.5,
    ),
    Mistake(
        redesigned(lambda n1, n2, d, sd: (n1, n2, d, 1)), "Your first sample has sd 1.", credit=0.5
    ),
    Mistake(
        redesigned(lambda n1, n2, d, sd: (n1, n2, d / sd, 1)),
        "Your second sample has sd `sd1`.",
        credit=0.5,
    ),
    Mistake(
        redesigned(lambda n1, n2, d, sd: (n2, n1, d, sd)),
        "Your sizes or sds are swapped.",
        credit=0.5,
    ),
    Mistake(redesigned(lambda n1, n2, d, sd: (n1, n2, d, sd**2)), "You square `sd1`.", credit=0.5),
    Mistake(
        redesigned(lambda n1, n2, d, sd: (n1, n2, d, sd**0.5)),
        "You take the root of `sd1`.",
        credit=0.5,
    ),
    Mistake(
        redesigned(lambda n1, n2, d, sd: (n1, n2, 0, sd)),
        "Your two samples have one mean.",
        credit=0.5,
    ),
    Mistake(
        redesigned(lambda n1, n2, d, sd: (n1, n1, d, sd)),
        "Your second sample has size `n1`.",
        credit=0.5,
    ),
    *(
        Mistake(
            partial(reference.rejection_distribution, level=level),
            "You reject at another level. The p-value, unrounded, must be below 0.05.",
            credit=0.5,
        )
        for level in (0.005, 0.01, 0.025, 0.045, 0.055, 0.1, 0.5)
    ),
    Mistake.when(
        lambda got, *design: np.allclose(got * design[-1], np.round(got * design[-1])),
        "Studies reject with the wrong probability. Check each sample against the table, and that "
        "the two-sided p-value must be below 0.05.",
    ),
]


def two_sided(t: float, n1: int, n2: int) -> float:
    return smac.Estimate(t, se=1, df=n1 + n2 - 2).p_value


@check("pooled_t", weight=3, if_printed=0.5)
def any_two_samples(student: Student) -> None:
    """Right for short and long samples, with zeros, repeats, and small and negative values."""
    expect(student.pooled_t).to_match(
        smac.pooled_t, on=SAMPLES, mistakes=Mistake.roundings(smac.pooled_t, credit=0.75)
    )


@check("pooled_p_value", if_printed=0.5)
def any_t(student: Student) -> None:
    """Right for other statistics and sizes."""
    expect(student.pooled_p_value).to_match(
        two_sided,
        on=[(-1.3, 2, 3), (0.0, 5, 8), (3.4, 31, 6), (-4.2, 50, 75)],
        mistakes=Mistake.roundings(two_sided, credit=0.75),
    )


@check("share_rejected", if_printed=0.5)
def other_designs(student: Student) -> None:
    """The size and the power are right for other designs."""
    # With so large a first sample, t hardly varies. In the first two designs it lies right at the
    # 5% limit, so that even a level of 0.055 moves the chance by more than a tenth.
    designs = [
        (1200, 2, 139, 100, 41),
        (1200, 2, -139, 100, 41),
        (3, 14, 0, 4, 41),
        (12, 3, -1.5, 0.3, 41),
    ]
    expect(student.share_rejected).to_follow(
        reference.rejection_distribution, on=designs, error=0.1, mistakes=WRONG_RATES
    )


@check("missed_difference")
def low_power(student: Student) -> None:
    """What a large p-value from a small study shows."""
    expect(student.missed_difference).to_choose(
        "b",
        mistakes=[
            Mistake("a", "See how often 8 in each group find a true difference of 0.8."),
            Mistake("c", "A p-value assumes the null hypothesis. It is not the chance of it."),
            Mistake("d", "The size is a rate over many studies, not the result of one."),
        ],
    )
