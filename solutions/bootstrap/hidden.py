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
OWN_SIZE = (
    "Resample each group at its own size: `len(control)` for one, `len(treated)` for the other."
)


def law_of(results: np.ndarray) -> Scaled:
    """The law of one of these equally likely results."""
    steps, counts = np.unique(np.rint(results / STEP).astype(int), return_counts=True)
    return Scaled(rv_discrete(values=(steps, counts / counts.sum())), STEP)


def mean_law(values: np.ndarray, reps: int) -> Scaled:
    if len(values) == len(THIRTY):
        return Scaled(binom(30, 0.3), 2.75 / 30, -0.5)
    return law_of(reference.every_resample(values).mean(axis=1))


def medians(values: np.ndarray, size: int | None = None) -> np.ndarray:
    return np.median(reference.every_resample(values, size), axis=1)


def gap_law(control: np.ndarray, treated: np.ndarray, reps: int, size: int | None = None) -> Scaled:
    return law_of(np.subtract.outer(medians(treated, size), medians(control, size)))


@check("bootstrap_means")
def any_sample(student: Student) -> None:
    """Right for one resample and for many, of small samples and of larger ones."""
    means = expect(student.bootstrap_means)
    means.to_follow(mean_law, on=[(FEW, 1)], length=public.how_many, draws=40)
    means.to_follow(
        mean_law,
        on=[(FIVE, 75), (THIRTY, 75)],
        length=public.how_many,
        draws=450,
        mistakes=[public.ONE_RESAMPLE],
    )


@check("percentile_interval")
def any_level(student: Student) -> None:
    """Right for whole numbers, for many small estimates, and for any level."""
    expect(student.percentile_interval).to_match(
        reference.percentile_interval,
        on=[(np.array([9, 2]), 0.5), (ESTIMATES, 0.95), (ESTIMATES, 0.6827), (CENTRES, 0.1)],
    )


@check("share_covering")
def any_intervals(student: Student) -> None:
    """Right for one interval and for many, and when all or none hold the truth."""
    expect(student.share_covering).to_match(
        reference.share_covering,
        on=[
            (np.array([0.5]), np.array([0.5]), 0.5),
            (np.array([1, -9]), np.array([2, -1]), 0),
            (CENTRES - 1.2, CENTRES + 0.9, -2.4),
        ],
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


@check("median_gaps")
def any_groups(student: Student) -> None:
    """Right for one replay and for many, whichever group is the larger."""
    gaps = expect(student.median_gaps)
    gaps.to_follow(
        gap_law,
        on=[(FEW, FIVE[:3], 60), (FIVE[1:], FEW, 60)],
        length=public.how_many,
        draws=300,
        mistakes=[
            Mistake(
                lambda control, treated, _: law_of(np.median(treated) - medians(control)),
                "The treated group is never resampled. Resample both.",
            ),
            Mistake(lambda *call: gap_law(*call, size=len(call[0])), OWN_SIZE),
            Mistake(lambda *call: gap_law(*call, size=len(call[1])), OWN_SIZE),
            public.ONE_RESAMPLE,
        ],
    )
    gaps.to_follow(gap_law, on=[(FEW, FIVE[:3], 1)], length=public.how_many, draws=20)
