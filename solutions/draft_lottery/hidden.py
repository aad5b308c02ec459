from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from scipy.stats import binom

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
WHOLE = tuple(np.random.default_rng(15).geometric(0.1, size=(2, 30)))
SLOPES = smac.permuted_slopes(*RISING, 200, rng=15)
# As in the draft, the observed slope is steeper than every shuffle's.
OBSERVED = round(1.3 * abs(SLOPES).max(), 2)


@cache
def exact_p(x: tuple[float, ...], y: tuple[float, ...]) -> float:
    return smac.exact_permutation_p_value(x, y)


def p_value_law(x: np.ndarray, y: np.ndarray, reps: int) -> Scaled:
    """As `smac.permutation_p_distribution`. No shuffle of the 40 points is steep enough."""
    chance = exact_p(tuple(x), tuple(y)) if len(x) < 40 else 0
    return Scaled(binom(reps, chance), 1 / (reps + 1), 1 / (reps + 1))


def find_slopes(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    dx = x - x.mean()
    return np.dot(rows, dx) / np.dot(dx, dx)


def turned(into: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Simulate what `into(slopes, x, y)` makes of the right slopes."""
    return lambda x, y, reps, rng: into(smac.permuted_slopes(x, y, reps, rng=rng), x, y)


WRONG_SLOPES = [
    Mistake(lambda x, y, reps, rng: np.full(reps, find_slopes(x, y)), public.UNSHUFFLED),
    Mistake(
        lambda x, y, reps, rng: find_slopes(x, rng.choice(y, (reps, len(y)))), public.REPLACEMENT
    ),
    Mistake(turned(lambda b, x, y: b * x.var() / y.var()), public.SWAPPED),
    Mistake(turned(lambda b, x, y: b * x.var(ddof=1)), public.COVARIANCES),
    Mistake(turned(lambda b, x, y: b * len(x) / (len(x) - 1)), public.DDOF),
    Mistake(turned(lambda b, x, y: b * x.std() / y.std()), public.CORRELATIONS),
    Mistake(turned(lambda b, x, y: y.mean() - b * x.mean()), public.INTERCEPTS),
]


@cache
def list_orders(size: int) -> np.ndarray:
    """List every order of a few points, or a sample of the orders of many."""
    if size <= 8:
        return np.array(list(permutations(range(size))))
    return np.random.default_rng(15).random((200, size)).argsort()


def counting(counts: Callable[..., Any], hint: str) -> Mistake:
    """The mistake of counting the shuffles for which `counts(slope, observed)` is true."""

    def law(x: np.ndarray, y: np.ndarray, reps: int) -> Scaled:
        chance = np.mean(counts(find_slopes(x, y[list_orders(len(y))]), find_slopes(x, y)))
        return Scaled(binom(reps, chance), 1 / (reps + 1), 1 / (reps + 1))

    return Mistake(law, hint, credit=0.5)


def on_average(mistake: Mistake) -> Mistake:
    """Turn a wrong law into its mean, for data on which it leaves nothing to chance."""

    def mean(*call: Any) -> float:
        law = mistake.wrong(*call)
        return law.shift + law.scale * law.counts.mean()

    return replace(mistake, wrong=mean)


ONE_TAIL = "You count one tail only. Compare the sizes of both slopes."
WRONG_P_VALUES = [
    *public.list_miscounts(p_value_law),
    counting(lambda b, seen: b >= seen, ONE_TAIL),
    counting(lambda b, seen: b <= seen, ONE_TAIL),
    counting(lambda b, seen: b >= abs(seen), ONE_TAIL),
    counting(
        lambda b, seen: abs(b) >= seen, "The observed slope can be negative. Take its size too."
    ),
    counting(lambda b, seen: abs(b) <= abs(seen), public.LESS_STEEP),
]


@check("shuffled_slopes", if_printed=0.5)
def other_data(student: Student) -> None:
    """The slopes are right for other data, for whole numbers, and for a single shuffle."""
    slopes, mistakes = expect(student.shuffled_slopes), [*WRONG_SLOPES, public.ONE_SHUFFLE]
    slopes.to_resemble(
        smac.permuted_slopes,
        on=[(*WHOLE, 1)],
        length=public.how_many,
        draws=60,
        mistakes=WRONG_SLOPES,
    )
    slopes.to_resemble(
        smac.permuted_slopes,
        on=[(*FALLING, 150)],
        length=public.how_many,
        draws=600,
        mistakes=mistakes,
    )
    if np.ptp(student.shuffled_slopes(*FALLING, 20)) == 0:
        slopes.to_draw(
            lambda x, y, reps: reps, on=[(*FALLING, 200)], hint="Shuffle `y` for each slope."
        )


@check("plot_null_slopes", weight=4)
def other_slopes(student: Student) -> None:
    """The histogram is right for other slopes."""
    expect(student.plot_null_slopes.plot(SLOPES, OBSERVED)).to_show_histogram(SLOPES)


@check("plot_null_slopes", weight=2)
def other_lines(student: Student) -> None:
    """The lines are right for another observed slope."""
    plot = student.plot_null_slopes.plot(SLOPES, OBSERVED)
    expect(plot).to_show_histogram(SLOPES)
    expect(plot).to_mark(x=OBSERVED)
    expect(plot).to_mark(x=-OBSERVED)


@check("permutation_p_value", weight=4, if_printed=0.5)
def any_data(student: Student) -> None:
    """The p-value is right for other data, with few shuffles and with many."""
    p_value = expect(student.permutation_p_value)
    p_value.to_follow(
        p_value_law,
        on=[(*FALLING, 2), (*FALLING, 30), (*RISING, 36)],
        draws=24,
        mistakes=[*WRONG_P_VALUES, public.WRONG_COUNT],
    )
    fixed = list(map(on_average, WRONG_P_VALUES))
    too_many = Mistake.when(
        lambda got, x, y, reps: got > 2 / (reps + 1),
        "No shuffle of these points is as steep. Shuffle all of y, and do not round the slopes.",
    )
    p_value.to_match(smac.permutation_p_value, on=[(*STEEPEST, 210)], mistakes=[too_many, *fixed])
    uncentred = Mistake(lambda x, y, reps: 1, public.UNCENTRED)
    p_value.to_match(smac.permutation_p_value, on=[(*OFF_CENTRE, 5)], mistakes=[uncentred, *fixed])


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
