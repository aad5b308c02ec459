from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import binom, hypergeom, rv_discrete

from selfcheck import Mistake, Scaled, Student, check, expect, fail


# With two values of x and two of y, the slope depends only on how many 9s land beside a 3.
TWO_LEVELS = np.array([1.0, 1, 1, 1, 3, 3, 3]), np.array([2.0, 9, 2, 2, 9, 9, 2])
NINES = hypergeom(7, 3, 3)
SLOPES = np.array([-0.9, -0.4, -0.3, -0.1, 0.0, 0.1, 0.2, 0.2, 0.5, 1.1])

# No other order of y ties with the observed slope, so rounding cannot change what is counted.
FALLING = (
    np.array([0.2, 1.8, 2.1, 2.3, 2.4, 4.6, 7.9, 32.4]),
    np.array([49.7, 1.3, 2.3, 2.4, 3.5, 1.9, 3.6, 1.1]),
)
RISING = (
    np.array([0.5, 2.0, 3.3, 5.3, 6.1, 8.9, 13.9, 26.6]),
    np.array([67.7, 68.8, 67.9, 26.4, 69.0, 68.5, 68.3, 66.2]),
)
# Three points each, in the one order that is steepest.
TRIPLES = np.array([0, 1, 4]) + np.random.default_rng(15).uniform(0, 0.5, size=(40, 2, 3))


UNSHUFFLED = "That is the observed slope every time. Shuffle y alone, and use the shuffled copy."
SWAPPED = "x and y are swapped. The slope is of y against x."
COVARIANCES = "Those are covariances. Divide by the variance of x."
DDOF = "`np.cov` divides by n - 1, and `np.var` by n. Give it `ddof=1`, or call `slope_of`."
CORRELATIONS = "Those are correlations. Return slopes."
INTERCEPTS = "Those are intercepts. `np.polyfit` gives the slope first."
REPLACEMENT = "You draw with replacement, so values repeat or go missing. Use `rng.permutation`."


def how_many(x: np.ndarray, y: np.ndarray, reps: int) -> int:
    return reps


def two_level_slope(times: float = 1) -> Callable[..., Scaled]:
    return lambda *_: Scaled(NINES, times * 49 / 24, times * -21 / 8)


def with_replacement(*_: Any) -> Scaled:
    """The slope's law if any number of 9s can land beside the 3s, and beside the 1s."""
    steps = np.subtract.outer(4 * np.arange(4), 3 * np.arange(5)).ravel()
    chances = np.outer(binom.pmf(range(4), 3, 3 / 7), binom.pmf(range(5), 4, 3 / 7)).ravel()
    distinct, places = np.unique(steps, return_inverse=True)
    return Scaled(rv_discrete(values=(distinct, np.bincount(places, chances))), 7 / 24)


def from_shuffles(slopes: np.ndarray) -> bool:
    """Whether each slope is one that some order of the y in `TWO_LEVELS` gives."""
    return on_steps(slopes + 21 / 8, 49 / 24) and -2.63 < slopes.min() <= slopes.max() < 3.51


ONE_SHUFFLE = Mistake.when(
    lambda got, x, y, reps: np.ptp(got[:reps]) == 0 < np.ptp(got),
    "You shuffle only once. Shuffle afresh for each slope.",
)


@check("shuffled_slopes")
def slopes_of_shuffles(student: Student) -> None:
    """Gives one slope for each shuffle, and they vary as they should."""
    expect(student.shuffled_slopes).to_follow(
        two_level_slope(),
        on=[(*TWO_LEVELS, 40)],
        length=how_many,
        mistakes=[
            Mistake(lambda *_: Scaled(binom(1, 1), 35 / 24), UNSHUFFLED, credit=0.5),
            Mistake(two_level_slope(4 / 49), SWAPPED, credit=0.5),
            Mistake(two_level_slope(24 / 7 / 6), COVARIANCES, credit=0.25),
            Mistake(two_level_slope(7 / 6), DDOF, credit=0.5),
            Mistake(two_level_slope(2 / 7), CORRELATIONS, credit=0.25),
            Mistake(lambda *_: Scaled(NINES, -91 / 24, 79 / 8), INTERCEPTS, credit=0.5),
            Mistake(with_replacement, REPLACEMENT, credit=0.5),
            ONE_SHUFFLE,
            # Results that true shuffles can give are no sign of the mistakes below.
            Mistake.when(
                lambda got, *_: np.ptp(got) > 0 and from_shuffles(got),
                "Some orders of y come up too often, and others seldom or never. Give every order "
                "the same chance, with `rng.permutation(y)`.",
            ),
            Mistake.when(
                lambda got, *_: (
                    np.ptp(got) > 0 and abs(got).max() < 1.751 and on_steps(got, 7 / 24)
                ),
                "You shuffle the positions 0, 1, 2, ... and take their slope. Shuffle `y` itself.",
            ),
            Mistake.when(
                lambda got, *_: got.min() >= 0 and np.ptp(got) > 0, "Keep the sign of each slope."
            ),
            Mistake.when(
                lambda got, *_: (
                    np.ptp(got) > 0 and on_steps(got, 7 / 24) and abs(got).max() > 1.751
                ),
                REPLACEMENT,
            ),
        ],
    )


@check("shuffled_slopes")
def keeps_its_decimals(student: Student) -> None:
    """The slopes of whole numbers keep their decimals."""
    slopes = np.asarray(
        student.shuffled_slopes(np.array([4, 0, 0, 4, 0]), np.array([1, 1, 6, 6, 3]), 20)
    )
    if np.all(slopes == slopes.round()):
        fail(
            "For whole numbers, `shuffled_slopes` gave no slope with decimals.",
            "An array of whole numbers, such as `np.zeros_like(y)`, drops the decimals of the slopes.",
        )


@check("plot_null_slopes")
def draws_a_histogram(student: Student) -> None:
    """Draws a histogram of the slopes."""
    expect(student.plot_null_slopes.plot(SLOPES, -0.7)).to_show_histogram(SLOPES)


@check("plot_null_slopes", weight=3)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_null_slopes.plot(SLOPES, -0.7)).to_have_labels()


@check("plot_null_slopes", weight=3)
def marks_both_sides(student: Student) -> None:
    """Vertical lines stand at the observed slope and at its mirror image."""
    plot = student.plot_null_slopes.plot(SLOPES, -0.7)
    for side in (-0.7, 0.7):
        one_side = "Only one side has a line. Draw one at `observed` and one at `-observed`."
        expect(plot).to_mark(x=side, mistakes=[Mistake(-side, one_side)])


def counting(falling: float, rising: float) -> Callable[..., Scaled]:
    """The p-value's law, from the chance that a shuffle is counted in each of the data sets."""
    return lambda x, y, reps: Scaled(
        binom(reps, falling if x[0] == FALLING[0][0] else rising), 1 / (reps + 1), 1 / (reps + 1)
    )


RIGHT_COUNT = counting(6017 / 40320, 32902 / 40320)


def on_steps(p: np.ndarray, step: float) -> bool:
    return np.allclose(p / step, np.round(p / step), rtol=0, atol=1e-4)


ONE_SIDED = "Your test is one-sided. Compare the sizes of the slopes, with `abs` on both."

LESS_STEEP = "You count the shuffles that are less steep. Count those that are at least as steep."
BRACKETS = "Put brackets round both k + 1 and reps + 1."
UNCENTRED = "Check your slope. Subtract the exact mean of x, or call `slope_of`."


def list_miscounts(law: Callable[..., Scaled]) -> list[Mistake]:
    """List the slips in shuffling `reps` times, and in turning the count into a p-value."""

    def rescaled(
        scale: Callable[[int], float], shift: Callable[[int], float]
    ) -> Callable[..., Scaled]:
        return lambda x, y, reps: Scaled(law(x, y, reps).counts, scale(reps), shift(reps))

    return [
        Mistake(
            rescaled(lambda reps: 1 / reps, lambda reps: 0),
            "That is k / reps. Add 1 to both, to count the observed order.",
            credit=0.5,
        ),
        Mistake(
            rescaled(lambda reps: 1 / (reps + 1), lambda reps: 0),
            "That is k / (reps + 1). Add 1 to k as well.",
            credit=0.5,
        ),
        Mistake(
            rescaled(lambda reps: 1 / reps, lambda reps: 1 / reps),
            "That is (k + 1) / reps. Add 1 to reps as well.",
            credit=0.5,
        ),
        Mistake(
            rescaled(lambda reps: 1 / (reps * (reps + 1)), lambda reps: 1 / (reps + 1)),
            "Your k is a share of the shuffles. Count them, with `np.sum`.",
            credit=0.5,
        ),
        Mistake(
            rescaled(lambda reps: 1, lambda reps: 0),
            "That is the count k. Turn it into a p-value.",
            credit=0.5,
        ),
        Mistake(rescaled(lambda reps: 1, lambda reps: 1 / reps + 1), BRACKETS, credit=0.5),
        Mistake(rescaled(lambda reps: 1, lambda reps: 1 / (reps + 1)), BRACKETS, credit=0.5),
        Mistake(rescaled(lambda reps: 1 / reps, lambda reps: 1 / reps + 1), BRACKETS, credit=0.5),
        Mistake(
            rescaled(lambda reps: 1 / (reps + 1), lambda reps: 2 / (reps + 1)),
            "You add 1 to k twice. Start the count at 0, and add the 1 only once.",
            credit=0.5,
        ),
        Mistake(
            lambda x, y, reps: Scaled(law(x, y, reps - 1).counts, *[1 / (reps + 1)] * 2),
            "You shuffle only reps - 1 times: `range(1, reps)` leaves one out.",
            credit=0.5,
        ),
        Mistake(
            lambda x, y, reps: Scaled(law(x, y, reps + 1).counts, *[1 / (reps + 1)] * 2),
            "You shuffle reps + 1 times. The extra 1 is the observed order, not another shuffle.",
            credit=0.5,
        ),
        Mistake(
            lambda x, y, reps: Scaled(law(x, y, 1).counts, reps / (reps + 1), 1 / (reps + 1)),
            "You shuffle only once. Shuffle afresh on each pass of the loop.",
            credit=0.25,
        ),
    ]


WRONG_P_VALUES = [
    *list_miscounts(RIGHT_COUNT),
    Mistake.when(
        lambda got, x, y, reps: got.min() > 4 and on_steps(got, 1 / (reps + 1)),
        "You count far more shuffles than `reps`. Shuffle `reps` times.",
    ),
    *(
        Mistake(counting(*chances), ONE_SIDED)
        for chances in [(0.024, 0.566), (0.976, 0.566), (0.976, 0.434), (0.125, 0.566)]
    ),
    Mistake(
        counting(0.024, 0.434),
        "Either your test is one-sided, and needs `abs` on both slopes, or it compares intercepts: "
        "`np.polyfit` gives the slope first.",
    ),
    Mistake.when(
        lambda got, x, y, reps: np.all(got == 1) == (x[0] == FALLING[0][0]) and got.max() <= 1,
        f"Every shuffle counts when the slope is negative. {ONE_SIDED}",
    ),
    Mistake(
        counting(0.674, 0.738),
        "You compare with the draft's own slope. Find the observed slope from `x` and `y`.",
    ),
    Mistake(counting(0.851, 0.184), LESS_STEEP),
    *(
        Mistake(counting(*chances), REPLACEMENT)
        for chances in [(0.252, 0.555), (0.456, 0.846), (0.392, 0.575)]
    ),
    Mistake(
        1,
        "Every shuffle counts as steep enough, so the pairs are not being broken up. Shuffle y "
        "and only y, and take the slope of the shuffled copy.",
    ),
    Mistake.when(
        lambda got, x, y, reps: (
            on_steps(got[got < 1], 2 / (reps + 1)) and 0 < got.min() <= got.max() <= 2
        ),
        "You double one tail. Count the slopes that are at least as steep in either direction.",
    ),
    Mistake.when(
        lambda got, x, y, reps: on_steps(got, 1 / reps),
        "You divide by reps. Add 1 to both k and reps, to count the observed order.",
    ),
    Mistake.when(
        lambda got, x, y, reps: np.ptp(got) == 0 and not on_steps(got, 1 / (reps + 1)),
        "That comes from a formula or from a fixed list of orders. Count random shuffles.",
    ),
]
WRONG_COUNT = Mistake.when(
    lambda got, x, y, reps: on_steps(got, 1 / (reps + 1)) and (reps < 10 or np.ptp(got) > 0),
    "Shuffles are counted too often or too seldom. Find the observed slope before you shuffle, "
    "shuffle all of y and only y, and compare the sizes of least-squares slopes.",
)


WRONG_FRACTIONS: list[tuple[Callable[[int, int], float], str]] = [
    (lambda k, reps: k + 1 / reps + 1, BRACKETS),
    (lambda k, reps: k + 1 / (reps + 1), BRACKETS),
    (lambda k, reps: (k + 1) / reps + 1, BRACKETS),
    (lambda k, reps: (k / reps + 1) / (reps + 1), "Your k is a share. Count, with `np.sum`."),
    (lambda k, reps: (k + 1) / 1001, "reps is not always 1,000. It is the number of slopes."),
    (lambda k, reps: (k + 1) / reps, "That is (k + 1) / reps. Add 1 to reps as well."),
    (lambda k, reps: k / (reps + 1), "That is k / (reps + 1). Add 1 to k as well."),
    (lambda k, reps: k, "That is the count k. Turn it into a p-value."),
]


@check("p_from_slopes")
def counts_the_steep_ones(student: Student) -> None:
    """Right for a negative and for a positive observed slope, and with a tie."""
    expect(student.p_from_slopes).to_match(
        [0.6, 0.454545454545],
        on=[(np.array([0.5, -2.6, 2, -1.1]), -2), (SLOPES, 0.35)],
        mistakes=[
            Mistake(
                [0.4, 0.454545454545],
                "A tie counts as at least as steep. Compare with `>=`, not `>`.",
            ),
            Mistake([0.8, 0.272727272727], ONE_SIDED),
            Mistake([0.4, 0.818181818182], ONE_SIDED),
            *(Mistake([p(2, 4), p(4, 10)], hint) for p, hint in WRONG_FRACTIONS),
            Mistake(
                [0.4 / 5, 1.3 / 11], "You add up the steep slopes themselves. Count them instead."
            ),
            *(Mistake([k / 5, 7 / 11], LESS_STEEP) for k in (3, 4)),
            Mistake([0.4, 0.272727272727], ONE_SIDED),
            Mistake([1.0, 0.454545454545], ONE_SIDED),
            Mistake(
                [0.5, 0.4],
                "That is k / reps. Add 1 to both, to count the observed order.",
            ),
        ],
    )


@check("permutation_p_value")
def two_sided_p_value(student: Student) -> None:
    """Varies as (k + 1) / (reps + 1) does, for a falling and for a rising line."""
    expect(student.permutation_p_value).to_follow(
        RIGHT_COUNT,
        on=[(*FALLING, 1), (*RISING, 1), (*RISING, 16), (*FALLING, 22)],
        draws=20,
        mistakes=[*WRONG_P_VALUES, WRONG_COUNT],
    )


@check("permutation_p_value")
def far_from_zero(student: Student) -> None:
    """Right for 30 points far above 0, of which no shuffle is as steep."""
    x = np.linspace(0, 0.9, 30)
    uncentred = Mistake(1, UNCENTRED)
    expect(student.permutation_p_value).to_follow(
        lambda *_: Scaled(binom(1, 1), 1 / 4),
        on=[(x, 200 - 50 * x**2, 3)],
        draws=4,
        mistakes=[uncentred],
    )


@check("permutation_p_value", weight=1)
def ties_count(student: Student) -> None:
    """A shuffle that is exactly as steep as the observed slope counts."""
    # Rounding can hide a tie from a right answer in one data set, but not in all of them.
    p_values = (student.permutation_p_value(x, y, 29) for x, y in TRIPLES)
    if all(isinstance(p, float) and np.isclose(p, 1 / 30) for p in p_values):
        fail(
            "With three points, one shuffle in six is the observed order, but none was counted.",
            "A tie counts as at least as steep. Compare with `>=`, not `>`.",
        )


@check("draft_p_meaning")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.draft_p_meaning).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'shuffled_slopes': False,
 'plot_null_slopes': False,
 'p_from_slopes': False,
 'permutation_p_value': False,
 'draft_p_meaning': False,
 'draft_verdict': True}
PRACTICE = {'p_from_slopes': True}
HINTS = {'p_from_slopes': 'Compare `abs(slopes)` with `abs(observed)`, using `>=`. '
                  '`np.sum` counts the `True` values, and `len` gives the '
                  'number of shuffles.'}
