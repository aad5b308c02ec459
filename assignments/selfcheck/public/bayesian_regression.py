import numpy as np

from selfcheck import Mistake, Student, check, expect

LINES = [
    (np.array([0.0, 1, 3]), np.array([1.2, 1.1, 3.4]), 0.5, 0.8, 0.6),
    (np.array([-2, 0.5, 1, 4]), np.array([6, 1, 2.5, -3]), 2.0, -1.5, 1.8),
]
CANDIDATES = [
    (np.array([0.25, 0.5, 0.25]), np.array([0.04, 0.14, 0.48])),
    (np.array([3.0, 1.0]), np.array([0.2, 0.9])),
]
GRIDS = [
    (np.array([-1, 0.5, 2]), np.array([0.1, 0.3, 0.6])),
    (np.array([0.4, 0, -0.3, 1.5, -2]), np.array([0.15, 0.2, 0.35, 0.05, 0.25])),
]


@check("line_log_likelihood")
def two_lines(student: Student) -> None:
    """Right for a rising line and for a falling one."""
    expect(student.line_log_likelihood).to_match(
        [-2.30767206, -6.96247178],
        on=LINES,
        mistakes=[
            Mistake(
                [1.43548965, 0.718938891], "You add the densities. Add their logs, from `logpdf`."
            ),
            Mistake(
                [0.0994925948, 0.000946753513],
                "That is the likelihood itself. Add up the log densities instead.",
            ),
            Mistake([-0.381279001, 8.88638362], "Logs are added, not multiplied."),
            Mistake(
                [-0.769224021, -1.74061795],
                "That is the mean of the log densities. Return their sum.",
            ),
            Mistake(
                [-2.70112112, -8.66680393],
                "SciPy wants the standard deviation, so do not square sigma.",
            ),
            Mistake([-3.1468156, -6.70700413], "Pass sigma as well, or SciPy takes it to be 1."),
            Mistake(
                [-3.18267206, -41.3278267],
                "alpha is the intercept, and beta is the slope that multiplies x.",
            ),
            Mistake([-4.73822762, -11.7464224], "Your predictions leave out the intercept, alpha."),
            Mistake([-4.45267206, -12.0164841], "x and y are swapped. The line predicts y from x."),
        ],
    )


@check("posterior_weights")
def few_candidates(student: Student) -> None:
    """Right for the notebook's table, and for a prior that does not add up to 1."""
    expect(student.posterior_weights).to_match(
        [[0.05, 0.35, 0.6], [0.4, 0.6]],
        on=CANDIDATES,
        mistakes=[
            Mistake(
                [[0.01, 0.07, 0.12], [0.6, 0.9]],
                "Those are the products. Divide them by their total.",
            ),
            Mistake(
                [[0.174698795, 0.385542169, 0.439759036], [0.62745098, 0.37254902]],
                "Multiply the prior by the likelihood. Only logs are added.",
            ),
            Mistake(
                [[0.0606060606, 0.212121212, 0.727272727], [0.181818182, 0.818181818]],
                "That leaves out the prior.",
            ),
            Mistake(
                [[0.0151515152, 0.106060606, 0.181818182], [0.545454545, 0.818181818]],
                "Divide by the total of the products, not of the likelihoods.",
            ),
            Mistake(
                [[0.0833333333, 0.583333333, 1.0], [0.666666667, 1.0]],
                "Divide by the total of the products, not by the largest.",
            ),
        ],
    )


@check("shade_positive")
def shades_the_area(student: Student) -> None:
    """Shades the area to the right of 0 under the normal curve with mean 1 and sd 1."""
    expect(student.shade_positive.plot(1, 1)).to_shade(0.841, within=0.04)


@check("shade_positive", weight=1)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.shade_positive.plot(1, 1)).to_have_labels()


@check("chance_positive")
def small_grids(student: Student) -> None:
    """Right for two small grids, one of which includes 0."""
    expect(student.chance_positive).to_match(
        [0.9, 0.2],
        on=GRIDS,
        mistakes=[
            Mistake([0.9, 0.4], "A value of exactly 0 does not count: use `>`."),
            Mistake(
                [0.666666667, 0.4], "That counts every candidate equally. Add up their weights."
            ),
            Mistake([2.5, 1.9], "You add the values. Add the weights that go with them."),
            Mistake([1.35, 0.135], "Add the weights alone, without multiplying by the values."),
            Mistake([0.45, 0.1], "That is the mean of those weights. Return their total."),
            Mistake([0.1, 0.6], "That is the weight below 0, not above."),
            Mistake([1.0, 1.0], "Every weight is positive. Pick the candidates by their values."),
        ],
    )


# fmt: off
IS_WRITTEN = {'line_log_likelihood': False,
 'posterior_weights': False,
 'shade_positive': False,
 'chance_positive': False,
 'sleep_verdict': True}
