from typing import Any

import numpy as np
from scipy.stats import norm

from selfcheck import Mistake, Student, check, expect, fail


LINES = [
    (np.array([0.0, 1, 3]), np.array([1.2, 1.1, 3.4]), 0.5, 0.8, 0.6),
    (np.array([-2, 0.5, 1, 4]), np.array([6, 1, 2.5, -3]), 2.0, -1.5, 1.8),
]
CANDIDATES = [
    (np.array([0.25, 0.5, 0.25]), np.array([0.04, 0.14, 0.48])),
    (np.array([3.0, 1.0]), np.array([0.2, 0.7])),
]
GRIDS = [
    (np.array([-1, 0.5, 2]), np.array([0.1, 0.3, 0.6])),
    (np.array([0.4, 0, -0.3, 1.5, -2]), np.array([0.1537, 0.2, 0.3463, 0.05, 0.25])),
]
TOO_TINY = "The product of so many densities is rounded to 0. Take the log of each one, and add."


@check("chance_fair")
def three_flips(student: Student) -> None:
    """The probability of the fair coin, given two heads and a tail."""
    divide = "Divide the fair coin's product by the total of all three."
    expect(student.chance_fair).to_equal(
        0.43859649,
        within=0.009,
        mistakes=[
            Mistake(0.2688, "That is for two heads alone. Multiply by the chance of a tail too."),
            Mistake(0.125, f"That is the likelihood: the flips given the coin. {divide}"),
            Mistake(0.4491, "That is the third coin. The fair one is the second, at position 1."),
            Mistake(0.1123, "That is the first coin. The fair one is the second, at position 1."),
            Mistake(
                1 / 3, "That is the prior. Weigh each coin by its chance of giving these flips."
            ),
            Mistake(
                0.6882,
                "That is the example's answer. Work it out again for the fair coin and these flips.",
            ),
            Mistake(
                0.1938, "That is for three heads. A tail has probability 1 minus that of heads."
            ),
            Mistake(0.7813, "The total is over all three coins, the fair one too."),
            Mistake(
                0.4032, "That total is for two heads alone. Work out all three products again."
            ),
            Mistake(43.86, "That is a percentage. Give a probability, from 0 to 1."),
            Mistake(0.0417, f"That is prior times likelihood. {divide}"),
        ],
    )


@check("point_log_density")
def one_point(student: Student) -> None:
    """The log density of the point."""
    expect(student.point_log_density).to_equal(
        -2.22579135,
        within=0.009,
        mistakes=[
            Mistake(0.108, "That is the density. `logpdf` gives its log."),
            Mistake(
                -18.2258,
                "Check the mean. It is the line's prediction, in which only beta multiplies x.",
            ),
            Mistake(-32.2258, "Pass y first, and then the line's prediction at x = 3 as the mean."),
            Mistake(-7.5326, "SciPy wants the standard deviation, so do not square sigma."),
            Mistake(
                -0.2258,
                "The mean is the line's prediction, with its intercept, and the value is y.",
            ),
            Mistake(-50.2258, "The mean is the line's prediction, alpha + beta * x."),
            Mistake(7, "That is the line's prediction. Go on to the log density of y around it."),
            Mistake(-1.4189, "Pass sigma as well, or SciPy takes it to be 1."),
        ],
    )


@check("line_log_likelihood")
def two_lines(student: Student) -> None:
    """Right for a rising line and for a falling one."""
    expect(student.line_log_likelihood).to_match(
        [-2.30767206165, -6.96247178008],
        on=LINES,
        mistakes=[
            Mistake(
                [1.43548964776, 0.718938890859],
                "You add the densities. Add their logs, from `logpdf`.",
                credit=0.5,
            ),
            Mistake(
                [0.0994925948058, 0.000946753513491],
                "That is the likelihood itself. Add up the log densities instead.",
                credit=0.25,
            ),
            Mistake(
                [-0.381279001393, 8.88638362373],
                "Logs are added, not multiplied.",
                credit=0.5,
            ),
            Mistake(
                [-0.76922402055, -1.74061794502],
                "That is the mean of the log densities. Return their sum.",
                credit=0.5,
            ),
            Mistake(
                [0.361506008963, -0.329978916725],
                "You add the densities and then take the log. Take each log first.",
                credit=0.5,
            ),
            Mistake(
                [-0.755335131661, -1.66104618576],
                "Only the last point counts. Add up all of them.",
                credit=0.5,
            ),
            Mistake(
                [-1.00220924242, -3.0237630745],
                "Use natural logs, from `logpdf` or `np.log`.",
                credit=0.5,
            ),
            Mistake(
                [-2.70112111628, -8.66680392971],
                "SciPy wants the standard deviation, so do not square sigma.",
                credit=0.5,
            ),
            Mistake(
                [-3.14681559961, -6.70700413282],
                "Pass sigma as well, or SciPy takes it to be 1.",
                credit=0.5,
            ),
            Mistake(
                [-3.18267206165, -41.3278267184],
                "alpha is the intercept, and beta is the slope that multiplies x.",
                credit=0.5,
            ),
            Mistake(
                [-4.7382276172, -11.7464223974],
                "Your predictions leave out the intercept, alpha.",
                credit=0.5,
            ),
            Mistake(
                [-43.641005395, -32.888397706],
                "Add beta times x to the intercept. Do not subtract it.",
                credit=0.5,
            ),
            Mistake(
                [-4.45267206165, -12.0164841258],
                "x and y are swapped. The line predicts y from x.",
                credit=0.5,
            ),
            Mistake(
                [-3.62711650609, -18.150743385],
                "Only beta multiplies x. Add alpha afterwards.",
                credit=0.5,
            ),
            Mistake(
                [-1.71044983943, -23.5905581998],
                "You score x. Find the density of each y around its prediction.",
                credit=0.5,
            ),
            Mistake(
                [[-1.08866846499, -0.463668464994, -0.755335131661], [-1.66104618576, -1.51637025984, -2.12400914872, -1.66104618576]],
                "That is one log density for each point. Add them up.",
                credit=0.5,
            ),
        ],
    )


@check("line_log_likelihood")
def many_points(student: Student) -> None:
    """Right for a thousand points."""
    expect(student.line_log_likelihood).to_match(
        [-1401.3328083],
        on=[(np.linspace(0, 1, 1000), np.ones(1000), 0.5, 0.8, 1.6)],
        mistakes=[
            Mistake(
                [float("-inf")],
                TOO_TINY,
                credit=0.5,
            ),
            Mistake.raising(ValueError, TOO_TINY),
        ],
    )


@check("posterior_weights")
def few_candidates(student: Student) -> None:
    """Right for the notebook's table, and for a prior that does not add up to 1."""
    expect(student.posterior_weights).to_match(
        [[0.05, 0.35, 0.6], [0.461538461538, 0.538461538462]],
        on=CANDIDATES,
        mistakes=[
            Mistake(
                [[0.01, 0.07, 0.12], [0.6, 0.7]],
                "Those are the products. Divide them by their total.",
                credit=0.5,
            ),
            Mistake(
                [[0.174698795181, 0.385542168675, 0.439759036145], [0.65306122449, 0.34693877551]],
                "Multiply the prior by the likelihood. Only logs are added.",
                credit=0.5,
            ),
            Mistake(
                [[0.0606060606061, 0.212121212121, 0.727272727273], [0.222222222222, 0.777777777778]],
                "That leaves out the prior.",
                credit=0.25,
            ),
            Mistake(
                [[0.25, 0.5, 0.25], [0.75, 0.25]],
                "That leaves out the likelihood.",
                credit=0.25,
            ),
            Mistake(
                [[0.209949548813, 0.464060271222, 0.325990179965], [0.645338755608, 0.354661244392]],
                "The inputs are not logs, so they need no `np.exp`.",
                credit=0.5,
            ),
            Mistake(
                [0.2, 1.3],
                "That is the total. Divide each product by it.",
            ),
            Mistake(
                [[0.0151515151515, 0.106060606061, 0.181818181818], [0.666666666667, 0.777777777778]],
                "Divide by the total of the products, not of the likelihoods.",
                credit=0.5,
            ),
            Mistake(
                [[0.01, 0.07, 0.12], [0.15, 0.175]],
                "Divide by the total of the products, not of the priors.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, p, k: np.shape(got) == p.shape and 0.03 < abs(np.sum(got) - 1) < 90,
                "The results do not add up to 1. "
                "Work out the products, and divide by the total of these very products.",
            ),
            Mistake(
                [[0.0833333333333, 0.583333333333, 1.0], [0.857142857143, 1.0]],
                "Divide by the total of the products, not by the largest.",
                credit=0.5,
            ),
        ],
    )


@check("posterior_weights", weight=1)
def tiny_likelihoods(student: Student) -> None:
    """Right for tiny likelihoods."""
    tiny = np.array([3.0, 1.0]), np.array([2e-31, 7e-31])
    expect(student.posterior_weights).to_match([[0.461538461538, 0.538461538462]], on=[tiny])


def curves(plot: Any) -> list[np.ndarray]:
    layers = [layer for panel in plot.panels for layer in panel.layers if layer.kind == "line"]
    return [np.asarray(layer.rows, dtype=float)[:, :2].T for layer in layers if len(layer.rows) > 2]


def pieces_of_curve(plot: Any, mean: float, sd: float) -> list[np.ndarray]:
    """Demands the normal curve, in one piece or several, and gives each piece's x values."""
    pieces = [
        x for x, y in curves(plot) if np.allclose(y * sd, norm.pdf((x - mean) / sd), 0, 0.002)
    ]
    if not pieces:
        fail(
            f"{plot.call} does not draw the normal curve with mean {mean} and sd {sd}.",
            "`stats.norm.pdf(values, mean, sd)` gives its heights, and `plt.plot` joins them up.",
        )
    return pieces


def expect_whole_curve(student: Student, mean: float, sd: float) -> None:
    """Demands the curve to 4 sds on each side."""
    plot = student.shade_positive.plot(mean, sd)
    z = (np.concatenate(pieces_of_curve(plot, mean, sd)) - mean) / sd
    if z.min() > -3.75 or z.max() < 3.75:
        fail(
            f"The curve of {plot.call} runs from {z.min():.1f} to {z.max():.1f} sds from the mean.",
            "Work out both ends from `mean` and `sd`, so that it reaches 4 sds on each side.",
        )


@check("shade_positive", weight=16)
def reaches_far_enough(student: Student) -> None:
    """Draws the curve to 4 standard deviations on each side."""
    expect_whole_curve(student, 2, 1.5)


@check("shade_positive", weight=16)
def shades_the_area(student: Student) -> None:
    """Shades the area to the right of 0 under the normal curve with mean 1 and sd 1."""
    plot = student.shade_positive.plot(1, 1)
    half = (
        "That is half of a bell. Either the shading starts at the mean instead of at 0, or its "
        "heights are worked out without `mean` and `sd`."
    )
    expect(plot).to_shade(
        0.841,
        within=0.04,
        mistakes=[
            Mistake(0.5, half),
            Mistake(0.159, "That is the area to the left of 0. Shade to the right."),
            Mistake(1, "That is the whole area. Shade only from 0 to the right."),
            Mistake(
                0.625,
                "The shading has the heights of other values. Work them out from those that you shade.",
            ),
        ],
    )


@check("shade_positive", weight=12)
def is_readable(student: Student) -> None:
    """Both axes have labels, and the curve has 200 points or more."""
    plot = student.shade_positive.plot(2, 1.5)
    expect(plot).to_have_labels()
    if 0 < (points := sum(len(x) for x, _ in curves(plot))) < 200:
        fail(f"Your curve has {points} points.", "Ask `np.linspace` for 200 or more.")


@check("chance_positive")
def small_grids(student: Student) -> None:
    """Right for two small grids, one of which includes 0."""
    expect(student.chance_positive).to_match(
        [0.9, 0.2037],
        on=GRIDS,
        mistakes=[
            Mistake(
                [0.9, 0.4037],
                "A value of exactly 0 does not count: use `>`.",
                credit=0.5,
            ),
            Mistake(
                [0.666666666667, 0.4],
                "That counts every candidate equally. Add up their weights.",
                credit=0.25,
            ),
            Mistake(
                [2.0, 2.0],
                "That is the number of candidates. Add up their weights.",
            ),
            Mistake(
                [1.5, -0.4],
                "You add all the values. Compare the values with 0, and add up their weights.",
            ),
            Mistake(
                [2.5, 1.9],
                "You add the values. Add the weights that go with them.",
                credit=0.25,
            ),
            Mistake(
                [1.35, 0.13648],
                "Add the weights alone, without multiplying by the values.",
                credit=0.5,
            ),
            Mistake(
                [0.45, 0.10185],
                "That is the mean of those weights. Return their total.",
                credit=0.5,
            ),
            Mistake(
                [0.1, 0.5963],
                "That is the weight below 0, not above.",
                credit=0.5,
            ),
            Mistake(
                [0.1, 0.7963],
                "That is the weight at 0 or below, not above.",
                credit=0.5,
            ),
            Mistake(
                [1.0, 1.0],
                "Every weight is positive. Pick the candidates by their values.",
            ),
        ],
    )


# fmt: off
IS_WRITTEN = {'chance_fair': False,
 'point_log_density': False,
 'line_log_likelihood': False,
 'posterior_weights': False,
 'shade_positive': False,
 'chance_positive': False,
 'sleep_verdict': True}
PRACTICE = {'chance_fair': True, 'point_log_density': True}
HINTS = {'chance_fair': 'Only the likelihood changes. A tail has probability `1 - '
                'coins`, and the probabilities of the three flips multiply.',
 'point_log_density': 'First find what the line predicts at that x. The '
                      'prediction is the mean that `logpdf` needs.',
 'line_log_likelihood': 'Do what you did for one point, with the arrays `x` '
                        'and `y` in place of 3 and 6. Then add up the results.',
 'posterior_weights': 'Follow the table from left to right. `*` multiplies two '
                      'arrays item by item.',
 'shade_positive': 'Follow the cell that shades the prior for sigma. Work out '
                   'the ends of `whole` and `part` from `mean` and `sd`, and '
                   'use `stats.norm.pdf`.',
 'chance_positive': 'Use a comparison on `values` to pick from `weights`, and '
                    'add up what you picked.'}
