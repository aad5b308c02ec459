import numpy as np
from scipy import stats

from autograder.kit import Mistake, Student, check, expect, fail
from autograder.kit.verdicts import Failure

from . import public, reference

RNG = np.random.default_rng(18)
X = RNG.exponential(2, size=1000)
Y = 3 - 0.7 * X + RNG.normal(0, 2.2, size=1000)
VALUES = RNG.normal(-0.4, 1, size=60).round(1)
WEIGHTS = RNG.dirichlet(np.ones(60))


@check("line_log_likelihood", if_printed=0.5)
def any_line(student: Student) -> None:
    """Right for one point, for whole numbers and for a thousand points."""
    expect(student.line_log_likelihood).to_match(
        reference.line_log_likelihood,
        on=[
            (np.array([2.5]), np.array([-0.9]), -0.4, -0.22, 0.1),
            (np.array([4, 1, 7, 1, 3]), np.array([9, 2, 11, 5, 4]), 1.3, 1.6, 2.5),
            (X, Y, 2.6, -0.5, 1.9),
        ],
        mistakes=[
            Mistake.when(lambda got, *_: got == -np.inf, public.TOO_TINY),
            Mistake.raising(ValueError, public.TOO_TINY),
            *Mistake.roundings(reference.line_log_likelihood, credit=0.75),
        ],
    )


@check("posterior_weights", weight=6, if_printed=0.5)
def any_candidates(student: Student) -> None:
    """Right for one candidate, and for a prior of 0."""
    expect(student.posterior_weights).to_match(
        reference.posterior_weights,
        on=[
            (np.array([0.4]), np.array([0.03])),
            (np.array([2, 0, 5, 1]), np.array([0.3, 0.9, 0.07, 1.6])),
        ],
        mistakes=Mistake.roundings(reference.posterior_weights, credit=0.75),
    )


@check("posterior_weights")
def many_candidates(student: Student) -> None:
    """Right for many candidates with tiny likelihoods."""
    expect(student.posterior_weights).to_match(
        reference.posterior_weights, on=[(X[:60], 1e-30 * WEIGHTS)]
    )


@check("shade_positive", weight=2)
def other_bell(student: Student) -> None:
    """The curve or the area is right for another mean and standard deviation."""
    plot = student.shade_positive.plot(24, 30)
    try:
        public.pieces_of_curve(plot, 24, 30)
    except Failure:
        expect(plot).to_shade(stats.norm.sf(0, 24, 30), within=0.04)


@check("shade_positive")
def other_curves(student: Student) -> None:
    """The area is right for other means and standard deviations."""
    for mean, sd in [(0.1, 0.2), (4, 1), (24, 30)]:
        plot = student.shade_positive.plot(mean, sd)
        expect(plot).to_shade(stats.norm.sf(0, mean, sd), within=0.04)
    # Here only the far tail is shaded, so a missing end shows. A grid of 200 loses at most 0.0003.
    short = Mistake(0.0004, "The shading stops too soon. Take it to the right end of the curve.")
    expect(student.shade_positive.plot(-7.25, 2.5)).to_shade(
        0.0018, within=0.0007, mistakes=[short]
    )
    # Shading on its side has the same area, but stands far above this last, low curve.
    if min((panel.y.high for panel in plot.panels if panel.shaded), default=0) > 3 * sd:
        fail(
            f"The shading of {plot.call} is not under the curve.",
            "`plt.fill_between` takes the values first, and the curve's heights second.",
        )


@check("shade_positive")
def other_ranges(student: Student) -> None:
    """The curve is right, to 4 of those standard deviations on each side."""
    public.expect_whole_curve(student, 24, 30)


@check("chance_positive", if_printed=0.5)
def any_grid(student: Student) -> None:
    """Right when no value is positive, when all are, and for many in no order."""
    pair = np.array([0.35, 0.65])
    expect(student.chance_positive).to_match(
        reference.chance_positive,
        on=[(np.array([-2, 0]), pair), (np.array([0.001, 3]), pair), (VALUES, WEIGHTS)],
        mistakes=Mistake.roundings(reference.chance_positive, credit=0.75),
    )
