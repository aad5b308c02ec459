from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import binom, rv_discrete

from selfcheck import Mistake, Scaled, Student, Summary, check, expect, fail


# With only two different values, a resample's mean depends only on how many 10s it holds.
TWO_LEVELS = np.array([10, 2, 2, 2, 2, 2, 10])
ESTIMATES = [(np.array([7, 1, 12, 4, 30, 9]), 0.8), (np.array([0.31, -1.2, 2.547, 0.9]), 0.55)]
INTERVALS = [
    (np.array([1.0, 6, 2]), np.array([4.0, 9, 8]), 3),
    (np.array([5, 1, 0, 6, 2, 7, 5]), np.array([8, 5, 4, 9, 7, 8, 6]), 5),
]
# A resample's median is the group's low value or its high one, so there are four possible gaps.
CONTROL, TREATED = np.array([10, 17, 10]), np.array([5.125, 8, 5.125, 5.125, 5.125, 5.125, 5.125])
NO_REPLACEMENT = "Draw with replacement, by `rng.choice`, and use what you draw."
ONE_VALUE = "You draw only one value for each resample. Give `rng.choice` a `size`."


def how_many(*arguments: Any) -> int:
    return arguments[-1]


ONE_RESAMPLE = Mistake.when(
    lambda got, *arguments: (
        not np.ptp(got.reshape(-1, how_many(*arguments)), axis=1).any() and np.ptp(got) > 0
    ),
    "You resample only once. Draw afresh on each pass of the loop.",
)


def mean_of(size: int, share_of_tens: float = 2 / 7) -> Callable[..., Scaled]:
    return lambda *_: Scaled(binom(size, share_of_tens), 8 / size, 2)


def wrong_size(size: int, words: str) -> Mistake:
    return Mistake(
        mean_of(size), f"Your resamples have {words} values. Draw `len(values)` of them."
    )


WRONG_SIZES = {
    (): "That is one number. Return a whole resample, with as many values as there are.",
    (6,): "Your resample is one value short. Draw `len(values)` of them.",
    (5,): "Your resample always has 5 values. Draw `len(values)` of them.",
    (25,): "Your resample always has 25 values. Draw `len(values)` of them.",
}


@check("resample")
def drawn_with_replacement(student: Student) -> None:
    """Gives as many values as it gets, drawn with replacement."""
    if (shape := np.shape(np.array(student.resample(TWO_LEVELS), dtype=object))) in WRONG_SIZES:
        fail("`resample` of 7 values should give 7 values.", WRONG_SIZES[shape])
    expect(student.resample).to_follow(
        mean_of(7),
        on=[TWO_LEVELS],
        length=len,
        summary=Summary("the mean", lambda got, _: np.mean(got)),
        draws=60,
        mistakes=[
            Mistake(30 / 7, f"That holds the same values every time. {NO_REPLACEMENT}"),
            Mistake.when(
                lambda got, _: abs(got.mean() - 3) < 0.4 and np.ptp(got) > 0,
                "Those are positions. Draw from `values` itself.",
            ),
        ],
    )


@check("bootstrap_means")
def means_of_resamples(student: Student) -> None:
    """Gives one unrounded mean for each resample, and they vary as they should."""
    expect(student.bootstrap_means).to_follow(
        mean_of(7),
        on=[(TWO_LEVELS, 60)],
        length=how_many,
        draws=900,
        mistakes=[
            Mistake(30 / 7, f"That is the sample's own mean every time. {NO_REPLACEMENT}"),
            Mistake(mean_of(1), ONE_VALUE),
            wrong_size(60, "`reps`"),
            wrong_size(25, "25"),
            wrong_size(5, "5"),
            wrong_size(6, "too few"),
            wrong_size(8, "too many"),
            Mistake(mean_of(1, binom.sf(3, 7, 2 / 7)), "Those are medians. Take each mean."),
            Mistake(lambda *_: Scaled(binom(7, 2 / 7), 8, 14), "Those are totals. Take each mean."),
            Mistake(
                mean_of(7, 1 / 6),
                "The first or the last value is never drawn. Positions run from 0 to n - 1, "
                "and `rng.integers(0, n)` gives just those.",
            ),
            ONE_RESAMPLE,
            Mistake.when(
                lambda got, *_: 0.6 < np.isin(got, [2, 10]).mean() < 1,
                "You draw from your last resample. Draw from the original values each time.",
            ),
            Mistake.when(
                lambda got, *_: set(got) == {2, 3, 4, 5, 6, 7, 8, 10} & set(got) >= {3, 4, 5},
                "The means have lost their decimals. Keep them unrounded, in a list or `np.zeros(reps)`.",
            ),
            Mistake.when(
                lambda got, *_: (
                    abs(got.mean() - 3) < 0.2 and np.allclose(got * 7, np.round(got * 7))
                ),
                "You average positions. Use them to pick from `values`, and average what you pick.",
            ),
            Mistake.when(
                lambda got, *_: len(set(got)) == len(got),
                "Those come from a smooth curve. Draw each resample from the values themselves.",
            ),
        ],
    )


def between(low: float, high: float) -> Callable[..., np.ndarray]:
    return lambda estimates, level: np.quantile(estimates, [low, high])


@check("percentile_interval")
def two_levels(student: Student) -> None:
    """Gives both ends, unrounded, at two different levels."""
    given_level = "Work out both ends from the level that is given."
    expect(student.percentile_interval).to_match(
        [[2.5, 21.0], [-0.18075, 1.435275]],
        on=ESTIMATES,
        mistakes=[
            Mistake(
                [[4.0, 12.0], [0.5165, 0.6935]],
                "You leave out 1 - level at each end. Each end gets only half of that.",
            ),
            Mistake(between(0.025, 0.975), given_level),
            Mistake(between(0.1, 0.9), given_level),
            Mistake(
                [[21.0, 2.5], [1.435275, -0.18075]],
                "Put the lower end first.",
            ),
            Mistake(
                [[9.0, 7.0], [1.188225, 0.04575]],
                "Put brackets round 1 - level before you halve it.",
            ),
            Mistake(
                [[7.0, 9.0], [0.04575, 1.188225]],
                "The level is the share that you keep, not the share that you leave out.",
            ),
            Mistake(
                [[0.1, 0.9], [0.225, 0.775]],
                "Those are the two shares. `np.quantile` finds the estimates that go with them.",
            ),
            Mistake.when(
                lambda got, estimates, level: np.isclose(got[1], np.quantile(estimates, level)),
                "Your upper end leaves out all of 1 - level. The two ends share that equally.",
            ),
            Mistake.when(
                lambda got, estimates, _: min(estimates) < got[1] <= np.quantile(estimates, 0.01),
                "`np.percentile` counts from 0 to 100. For shares from 0 to 1, use `np.quantile`.",
            ),
            Mistake.when(
                lambda got, estimates, _: np.isin(got, estimates).all(),
                "An end can lie between two estimates. Let `np.quantile` find it.",
            ),
            Mistake.raising(
                ValueError,
                "`np.quantile` takes the estimates first, and then a share from 0 to 1. "
                "`print` the shares that you pass: for a level of 0.8, they should be 0.1 and 0.9.",
            ),
        ],
    )


@check("narrower_interval")
def more_data(student: Student) -> None:
    """What makes an interval narrower."""
    expect(student.narrower_interval).to_choose(
        "c",
        mistakes=[
            Mistake(
                "a", "More resamples draw the same spread more exactly, but ask no new workers."
            ),
            Mistake("b", "The standard error shrinks only with the square root of n."),
        ],
    )


@check("share_covering")
def few_intervals(student: Student) -> None:
    """Right for a few intervals, some of which start or end at the truth."""
    at_an_end = (
        "An interval with an end exactly at the truth holds it. Use `<=` or `>=` for both ends."
    )
    expect(student.share_covering).to_match(
        [0.666666666667, 0.571428571429],
        on=INTERVALS,
        mistakes=[
            *(Mistake([2 / 3, hits / 7], at_an_end) for hits in (1, 2, 3)),
            Mistake(
                [2 / 300, 4 / 300], "There are not always 300 intervals. Divide by `len(lows)`."
            ),
            Mistake([2, 4], "That is the number of intervals. Turn it into a share."),
            Mistake(
                [1, 1],
                "Every interval counts. To hold the truth, both ends must be right: `&`. "
                "And `len` counts the False items too.",
            ),
            Mistake(
                [1 / 3, 3 / 7], "That is the share that miss. Count those that hold the truth."
            ),
            Mistake([2 / 3, 5 / 7], "You look at the lower end alone. Check the upper end too."),
            Mistake(
                [0, 2 / 7],
                "One comparison is the wrong way round. The truth should be at or below `highs`.",
            ),
            Mistake(
                [1 / 3, 4 / 7],
                "One comparison is the wrong way round. The truth should be at or above `lows`.",
            ),
            Mistake([1, 6 / 7], "You look at the upper end alone. Check the lower end too."),
            Mistake(
                [0, 0], "No interval counts. The truth should be above `lows` and below `highs`."
            ),
            Mistake([1 / 3, 2 / 7], "You divide by the number of ends. Each interval counts once."),
        ],
    )


@check("interval_meaning")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.interval_meaning).to_be_one_of("a", "b", "c", "d")


def gaps(control_size: int, treated_size: int, sign: int = 1) -> Callable[..., Scaled]:
    """The law of the gap, for resamples of these odd sizes. A size of 0 leaves a group as it is."""

    def law(*_: Any) -> Scaled:
        p = binom.sf(control_size // 2, control_size, 1 / 3)
        q = binom.sf(treated_size // 2, treated_size, 1 / 7)
        chances = [p * (1 - q), p * q, (1 - p) * (1 - q), (1 - p) * q]
        return Scaled(rv_discrete(values=([-95, -72, -39, -16], chances)), sign / 8)

    return law


@check("median_gaps")
def gaps_of_resamples(student: Student) -> None:
    """Gives one unrounded gap for each replay, for groups of different sizes."""
    expect(student.median_gaps).to_follow(
        gaps(3, 7),
        on=[(CONTROL, TREATED, 50)],
        length=how_many,
        mistakes=[
            Mistake(-4.875, f"That is the observed gap every time. {NO_REPLACEMENT}"),
            Mistake(
                gaps(3, 7, -1), "The sign is lost. Take the control median from the treated one."
            ),
            Mistake(
                gaps(0, 7),
                "The control median never changes. Resample both groups, on each pass of the loop.",
            ),
            Mistake(gaps(1, 1), ONE_VALUE),
            ONE_RESAMPLE,
            Mistake.when(
                lambda got, *_: 0.9 < np.mean(got == -4.875) < 1,
                "Your gaps hardly vary, as for resamples that are far too large. Resample each group "
                "at its own size.",
            ),
            Mistake.when(
                lambda got, *_: got.min() < 0 < got.max(),
                "You mix the two groups, or use the notebook's arrays. "
                "Resample `control` and `treated`, each from its own values only.",
            ),
            Mistake.when(
                lambda got, *_: len(set(got)) > 8 and abs(got.mean() + 6.8) < 1,
                "Those are gaps between means. Use `np.median`.",
            ),
        ],
    )


# fmt: off
IS_WRITTEN = {'resample': False,
 'bootstrap_means': False,
 'percentile_interval': False,
 'narrower_interval': False,
 'share_covering': False,
 'interval_meaning': False,
 'median_gaps': False,
 'trial_report': True}
PRACTICE = {'resample': True, 'narrower_interval': True}
HINTS = {'resample': 'Start from the line that makes `resampled` above. In place of 5, '
             'ask Python for the length of `values`.',
 'bootstrap_means': 'Start with an empty list. On each of `reps` passes of a '
                    'loop, draw a resample and append its mean.',
 'percentile_interval': 'First work out the share that is left out at one end. '
                        'For a level of 0.8 it must come to 0.1.',
 'narrower_interval': 'The width follows the standard error. What does the '
                      'formula for that depend on, and how?',
 'share_covering': 'An interval must start at or below the truth, and end at '
                   'or above it. The mean of `True` and `False` values is the '
                   'share that are true.',
 'median_gaps': 'Each pass of your loop needs two resamples, one from each '
                'group, and gives one gap.'}
