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
# The groups differ so much in size and level that a resample of the wrong size shows at once.
FEW, MANY = np.array([10, 30, 10]), np.arange(33, 48) / 8
NO_REPLACEMENT = "Draw with replacement, by `rng.choice`, and use what you draw."
ONE_VALUE = "You draw only one value for each resample. Give `rng.choice` a `size`."
UPPER_END = "Your upper end leaves out all of 1 - level. The two ends share that equally."
PERCENT = "`np.percentile` counts from 0 to 100. For shares from 0 to 1, use `np.quantile`."
AT_AN_END = "An interval with an end exactly at the truth holds it. Use `<=` or `>=` for both ends."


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
                credit=0.5,
            ),
            Mistake(between(0.025, 0.975), given_level, credit=0.5),
            Mistake(between(0.1, 0.9), given_level, credit=0.5),
            Mistake(
                [[21.0, 2.5], [1.435275, -0.18075]],
                "Put the lower end first.",
                credit=0.5,
            ),
            Mistake(
                [[9.0, 7.0], [1.188225, 0.04575]],
                "Put brackets round 1 - level before you halve it.",
                credit=0.5,
            ),
            Mistake(
                [[7.0, 9.0], [0.04575, 1.188225]],
                "The level is the share that you keep, not the share that you leave out.",
                credit=0.5,
            ),
            Mistake(
                [[0.1, 0.9], [0.225, 0.775]],
                "Those are the two shares. `np.quantile` finds the estimates that go with them.",
                credit=0.25,
            ),
            Mistake.when(
                lambda got, estimates, level: np.isclose(got[1], np.quantile(estimates, level)),
                UPPER_END,
            ),
            Mistake.when(
                lambda got, estimates, _: min(estimates) < got[1] <= np.quantile(estimates, 0.01),
                PERCENT,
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
            Mistake(
                [[2.5, 12.0], [-0.18075, 0.6935]],
                UPPER_END,
                credit=0.5,
            ),
            Mistake(
                [[1.015, 1.135], [-1.1898075, -1.1648925]],
                PERCENT,
                credit=0.5,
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
    expect(student.share_covering).to_match(
        [0.666666666667, 0.571428571429],
        on=INTERVALS,
        mistakes=[
            Mistake(
                [0.666666666667, 0.142857142857], AT_AN_END, credit=0.5
            ),
            Mistake(
                [0.666666666667, 0.428571428571], AT_AN_END, credit=0.5
            ),
            Mistake(
                [0.666666666667, 0.285714285714], AT_AN_END, credit=0.5
            ),
            Mistake(
                [0.00666666666667, 0.0133333333333],
                "There are not always 300 intervals. Divide by `len(lows)`.",
                credit=0.5,
            ),
            Mistake(
                [2.0, 4.0],
                "That is the number of intervals. Turn it into a share.",
                credit=0.5,
            ),
            Mistake(
                [66.6666666667, 57.1428571429],
                "That is a percentage. Give a share, from 0 to 1.",
                credit=0.5,
            ),
            Mistake(
                [1, 1],
                "Every interval counts, even one that misses. Count only those for which both ends are right.",
            ),
            Mistake(
                [0.333333333333, 0.428571428571],
                "That is the share that miss. Count those that hold the truth.",
                credit=0.5,
            ),
            Mistake(
                [0.666666666667, 0.714285714286],
                "You look at the lower end alone. Check the upper end too.",
                credit=0.25,
            ),
            Mistake(
                [0.0, 0.285714285714],
                "One comparison is the wrong way round. The truth should be at or below `highs`.",
                credit=0.5,
            ),
            Mistake(
                [0.333333333333, 0.571428571429],
                "One comparison is the wrong way round. The truth should be at or above `lows`.",
                credit=0.5,
            ),
            Mistake(
                [1.0, 0.857142857143],
                "You look at the upper end alone. Check the lower end too.",
                credit=0.25,
            ),
            Mistake(
                [0, 0], "No interval counts. The truth should be above `lows` and below `highs`."
            ),
            Mistake(
                [0.333333333333, 0.285714285714],
                "You divide by the number of ends. Each interval counts once.",
                credit=0.5,
            ),
        ],
    )


@check("interval_meaning")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.interval_meaning).to_be_one_of("a", "b", "c", "d")


def median_chances(values: np.ndarray, size: int) -> np.ndarray:
    """The chance that each sorted value is the median of an odd number of draws. 0 draws none."""
    if not size:
        return np.arange(len(values)) == len(values) // 2
    return np.diff(binom.sf(size // 2, size, np.linspace(0, 1, len(values) + 1)))


def gaps(sizes: Callable[[int, int], tuple[int, int]], sign: int = 1) -> Callable[..., Scaled]:
    """The law of the gap, if `sizes` turns the groups' sizes into those of their resamples."""

    def law(control: np.ndarray, treated: np.ndarray, reps: int) -> Scaled:
        m, n = sizes(len(control), len(treated))
        chances = np.outer(median_chances(treated, n), median_chances(control, m)).ravel()
        eighths = np.rint(8 * np.subtract.outer(np.sort(treated), np.sort(control))).astype(int)
        distinct, places = np.unique(eighths.ravel(), return_inverse=True)
        totals = np.bincount(places, chances)
        return Scaled(rv_discrete(values=(distinct[totals > 0], totals[totals > 0])), sign / 8)

    return law


OWN_SIZE = (
    "Resample each group at its own size: `len(control)` for one, `len(treated)` for the other."
)
SIGN = "The sign is lost. Take the control median from the treated one."
SAME_CONTROL = "The control median never changes. Resample both groups, on each pass of the loop."
SAME_TREATED = "The treated group is never resampled. Resample both, on each pass of the loop."


@check("median_gaps")
def from_the_groups(student: Student) -> None:
    """Each replay starts from the groups themselves."""
    for groups in [(MANY, np.array([4, 4])), (np.array([4, 4]), MANY)]:
        got = student.median_gaps(*groups, 400)
        is_row = (
            isinstance(got, list | np.ndarray)
            and len(got) == 400
            and all(isinstance(gap, float) for gap in got)
        )
        if is_row and np.ptp(got) > 0 == np.ptp(got[-100:]):
            fail(
                "Over 400 replays, the gaps of `median_gaps` settled on one value.",
                "You draw from your last resample. Draw from the original groups each time.",
            )


@check("median_gaps")
def gaps_of_resamples(student: Student) -> None:
    """Gives one unrounded gap for each replay, for groups of different sizes."""
    expect(student.median_gaps).to_follow(
        gaps(lambda m, n: (m, n)),
        on=[(FEW, MANY, 100), (MANY, FEW, 100)],
        length=how_many,
        draws=800,
        mistakes=[
            Mistake(
                gaps(lambda m, n: (0, 0)), f"That is the observed gap every time. {NO_REPLACEMENT}"
            ),
            Mistake(gaps(lambda m, n: (m, n), sign=-1), SIGN),
            Mistake(gaps(lambda m, n: (0, n)), SAME_CONTROL),
            Mistake(gaps(lambda m, n: (m, 0)), SAME_TREATED),
            Mistake(gaps(lambda m, n: (m, m)), OWN_SIZE),
            Mistake(gaps(lambda m, n: (n, n)), OWN_SIZE),
            Mistake(gaps(lambda m, n: (n, m)), OWN_SIZE),
            Mistake(gaps(lambda m, n: (1, 1)), ONE_VALUE),
            ONE_RESAMPLE,
            Mistake.when(
                lambda got, *_: got.min() < 0 < got.max(),
                "You mix the two groups, or use the notebook's arrays. "
                "Resample `control` and `treated`, each from its own values only.",
            ),
            Mistake.when(
                lambda got, *_: np.mean(abs(got) > 8) < 0.1 < np.ptp(got),
                "Your gaps hardly vary, as for resamples that are far too large. Resample each group "
                "at its own size.",
            ),
            Mistake.when(
                lambda got, *_: len(set(got)) > 30 and abs(abs(got.mean()) - 11.7) < 1,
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
