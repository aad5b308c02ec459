from collections.abc import Callable

import numpy as np
from scipy.stats import binom, rv_discrete

from autograder.kit import Mistake, Scaled, Student, check, expect

from . import public, reference

RNG = np.random.default_rng(17)
ESTIMATES = RNG.gamma(2, 0.01, size=333) - 0.015
CENTRES = RNG.normal(-2.5, 1, size=91)
# Each group is a whole number of steps, and so is every mean and median of these sizes.
STEP = 1 / 960
FEW, FIVE = np.array([3, -8]), np.array([0.125, 4.5, -1.75, 30, 9.25])
THIRTY = np.repeat([-0.5, 2.25], [21, 9])


def law_of(results: np.ndarray) -> Scaled:
    """The law of one of these equally likely results."""
    steps, counts = np.unique(np.rint(results / STEP).astype(int), return_counts=True)
    return Scaled(rv_discrete(values=(steps, counts / counts.sum())), STEP)


def mean_law(values: np.ndarray, size: int, divisor: int = 0) -> Scaled:
    """The law of the total of `size` draws, divided by `divisor` or else by their number."""
    eighths, divisor = np.rint(8 * (values - values.min())).astype(int), divisor or size
    chances = np.polynomial.polynomial.polypow(np.bincount(eighths) / len(values), size)
    totals = np.flatnonzero(chances)
    counts = rv_discrete(values=(totals, chances[totals]))
    return Scaled(counts, 1 / 8 / divisor, values.min() * size / divisor)


def of_size(size: Callable[[int, int], int]) -> Mistake:
    """The mistake of drawing `size(len(values), reps)` values for each mean."""
    hint = "Your resamples have the wrong size. Draw `len(values)` values for each."
    return Mistake(lambda values, reps: mean_law(values, size(len(values), reps)), hint, credit=0.5)


WRONG_MEANS = [
    of_size(lambda n, reps: 1),
    of_size(lambda n, reps: 5),
    of_size(lambda n, reps: 25),
    of_size(lambda n, reps: n - 1),
    of_size(lambda n, reps: reps),
    Mistake(
        lambda values, _: mean_law(values, len(values), 1),
        "Those are totals, not means.",
        credit=0.5,
    ),
    Mistake(
        lambda values, _: mean_law(values[:-1], len(values)),
        "The last value is never drawn.",
        credit=0.5,
    ),
    Mistake(
        lambda values, _: Scaled(binom(1, 1), values.mean()),
        "Your resamples hold the same values every time. Draw with replacement.",
        credit=0.5,
    ),
    public.ONE_RESAMPLE,
]


def resampled(values: np.ndarray, size: int | None = None) -> np.ndarray:
    return np.median(reference.every_resample(values, size), axis=1)


def gap_law(control: np.ndarray, treated: np.ndarray) -> Scaled:
    """The law of the gap between one of these and one of those equally likely medians."""
    return law_of(np.subtract.outer(treated, control))


def gap_of_means(control: np.ndarray, treated: np.ndarray, reps: int) -> Scaled:
    return gap_law(*(reference.every_resample(group).mean(axis=1) for group in (control, treated)))


WRONG_GAPS = [
    Mistake(lambda c, t, _: gap_law(resampled(t), resampled(c)), public.SIGN, credit=0.5),
    Mistake(lambda c, t, _: gap_law(np.median(c), resampled(t)), public.SAME_CONTROL, credit=0.5),
    Mistake(lambda c, t, _: gap_law(resampled(c), np.median(t)), public.SAME_TREATED, credit=0.5),
    Mistake(
        lambda c, t, _: gap_law(resampled(c), resampled(t, len(c))), public.OWN_SIZE, credit=0.5
    ),
    Mistake(
        lambda c, t, _: gap_law(resampled(c, len(t)), resampled(t)), public.OWN_SIZE, credit=0.5
    ),
    Mistake(
        lambda c, t, _: gap_law(resampled(c, len(t)), resampled(t, len(c))),
        public.OWN_SIZE,
        credit=0.5,
    ),
    Mistake(lambda c, t, _: gap_law(c, t), public.ONE_VALUE, credit=0.5),
    Mistake(gap_of_means, "Those are gaps between means. Use `np.median`.", credit=0.5),
    Mistake(
        lambda c, t, _: gap_law(resampled(np.r_[c, t], len(c)), resampled(np.r_[c, t], len(t))),
        "You mix the two groups. Resample each from its own values only.",
        credit=0.25,
    ),
    public.ONE_RESAMPLE,
]


@check("bootstrap_means", if_printed=0.5)
def any_sample(student: Student) -> None:
    """Right for one resample and for many, of small samples and of larger ones."""
    means = expect(student.bootstrap_means)
    for calls, draws in [([(FIVE, 75), (THIRTY, 75)], 450), ([(FEW, 1)], 40)]:
        means.to_follow(
            lambda values, _: mean_law(values, len(values)),
            on=calls,
            length=public.how_many,
            draws=draws,
            mistakes=WRONG_MEANS,
        )
    if np.ptp(student.bootstrap_means(THIRTY, 20)) < 1e-9:
        means.to_draw(
            lambda _, reps: reps, on=[(THIRTY, 200)], hint="Draw a resample for each mean."
        )


@check("percentile_interval", if_printed=0.5)
def any_level(student: Student) -> None:
    """Right for whole numbers, for many small estimates, and for any level."""
    expect(student.percentile_interval).to_match(
        reference.percentile_interval,
        on=[(np.array([9, 2]), 0.5), (ESTIMATES, 0.95), (ESTIMATES, 0.6827), (CENTRES, 0.1)],
        mistakes=Mistake.roundings(reference.percentile_interval, credit=0.75),
    )


@check("share_covering", if_printed=0.5)
def any_intervals(student: Student) -> None:
    """Right for one interval and for many, and when all or none hold the truth."""
    expect(student.share_covering).to_match(
        reference.share_covering,
        on=[
            (np.array([0.5]), np.array([0.5]), 0.5),
            (np.array([1, -9]), np.array([2, -1]), 0),
            (CENTRES - 1.2, CENTRES + 0.9, -2.4),
        ],
        mistakes=Mistake.roundings(reference.share_covering, credit=0.75),
    )


@check("interval_meaning")
def about_the_method(student: Student) -> None:
    """What a 95% interval says."""
    expect(student.interval_meaning).to_choose(
        "b",
        mistakes=[
            Mistake(
                "a", "The interval is about a mean. The times of single workers vary far more."
            ),
            Mistake(
                "c", "New means gather round the truth, but the interval is centred on our mean."
            ),
            Mistake(
                "d", "We know the mean of our 25 workers exactly. The doubt is about the town."
            ),
        ],
    )


@check("median_gaps", if_printed=0.5)
def any_groups(student: Student) -> None:
    """Right for one replay and for many, whichever group is the larger."""
    for calls, draws in [
        ([(FEW, FIVE[:3], 60), (FIVE[1:], FEW, 60)], 300),
        ([(FEW, FIVE[:3], 1)], 20),
    ]:
        expect(student.median_gaps).to_follow(
            lambda control, treated, _: gap_law(resampled(control), resampled(treated)),
            on=calls,
            length=public.how_many,
            draws=draws,
            mistakes=WRONG_GAPS,
        )
