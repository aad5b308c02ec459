import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect

from . import reference

POINTS = [
    (np.array([1.0, 2, 4, 7, 11]), np.array([3.0, 8, 6, 15, 17])),
    (np.array([6.5, 2, 9, 3.5, 12, 5, 2]), np.array([20, 41, 18.5, 26, 4, 33, 30])),
    (np.array([2, 5, 6, 10]), np.array([7, 3, 9, 20])),
]
SE_MISTAKES = [
    Mistake(
        lambda x, y: smac.slope_se(x, y) * ((len(x) - 2) / (len(x) - 1)) ** 0.5,
        "Divide the sum of squared residuals by n - 2, not n - 1. If you use `np.std`, "
        "the residuals need `ddof=2`, and x needs `ddof=1`.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) * ((len(x) - 2) / len(x)) ** 0.5,
        "Divide the sum of squared residuals by n - 2. A mean, or a plain `np.std`, divides by n.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) * (len(x) / (len(x) - 1)) ** 0.5,
        "`np.std(x)` divides by n. The sample standard deviation of x needs `ddof=1`.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) * ((len(x) - 1) / len(x)) ** 0.5,
        "The sample standard deviation of x goes with the square root of n - 1, not of n.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) * ((len(x) - 1) / (len(x) - 2)) ** 0.5,
        "n - 2 belongs to the residuals only. The standard deviation of x goes with the square root of n - 1.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.sigma(x, y),
        "That is the residual standard error, the spread of the points. Go on to step 3.",
        credit=0.25,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) ** 2,
        "That is the slope's variance. Take its square root.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) * reference.sigma(x, y),
        "Your estimate of sigma is still a variance. Take its square root.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(y, x),
        "x and y are swapped. Fit the line that predicts y from x, and use the spread of x.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) * (len(x) - 1) ** 0.5,
        "The square root of n - 1 is missing from what you divide by.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(x, y) * (len(x) - 1),
        "You multiply by the square root of n - 1. Put brackets round all that you divide by.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.se_from(
            y - reference.slope(x, y) - reference.intercept(x, y) * x, x
        ),
        "The slope and intercept are swapped: `np.polyfit` gives the slope first.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.se_from(y - reference.slope(x, y) * x, x),
        "Your fitted values leave out the intercept.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.se_from(
            y - reference.intercept(x, y) + reference.slope(x, y) * x, x
        ),
        "Subtract the whole fitted value from y: put brackets round it.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.se_from(y - y.mean(), x) * ((len(x) - 2) / (len(x) - 1)) ** 0.5,
        "You use the spread of y itself. Use the residuals, the gaps between y and the line.",
        credit=0.25,
    ),
    Mistake(
        lambda x, y: (
            smac.slope_se(x, y)
            * np.sqrt((len(x) - 2) * (1 / len(x) - 2 / (len(x) - 2) / reference.sigma(x, y) ** 2))
        ),
        "Put brackets round n - 2.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.se_from(reference.intercept(x, y) + reference.slope(x, y) * x, x),
        "You square the fitted values. A residual is y minus its fitted value.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.absolute_residuals(x, y) / (len(x) - 2) / reference.sxx(x) ** 0.5,
        "Square each residual, and take the root at the end. Do not just drop their signs.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: reference.slope(x, y), "That is the slope itself. Return its standard error."
    ),
    Mistake.when(
        lambda got, x, y: abs(got) < 1e-6 or np.isnan(got),
        "Residuals always add up to 0. Square each one before you add them.",
    ),
    Mistake.when(
        lambda got, x, y: got > 0 and y.dtype.kind == "i",
        "It goes wrong for whole numbers. An array of whole numbers, such as `np.zeros_like(y)`, "
        "drops the decimals of whatever you store in it.",
    ),
]


@check("seedling_noise")
def noise_is_a_number(student: Student) -> None:
    """`seedling_noise` is one number, and not 0."""
    expect(student.seedling_noise).to_look_like(
        0.0,
        within=0.01,
        mistakes=[
            Mistake(0.0, "Residuals always add up to 0. Square each one before you add them."),
        ],
    )


@check("seedling_slope_se")
def for_the_seedlings(student: Student) -> None:
    """The standard error of the seedlings' slope."""
    # With more decimals, `seedling_noise` could be worked back from it.
    expect(student.seedling_slope_se).to_equal(
        0.27,
        within=0.005,
        mistakes=[
            Mistake(0.29, "The sample standard deviation of x needs `ddof=1`."),
            Mistake(0.26, "That is for a known sigma of 2. Use your `seedling_noise`."),
            Mistake(
                0.245,
                "Check what you divide by: the sd of the water, times the square root of n - 1.",
            ),
            Mistake(
                0.3, "n - 2 belongs to the residuals only. Here it is the square root of n - 1."
            ),
            Mistake(0.12, "Take the square root of n - 1."),
            Mistake(0.6, "The square root of n - 1 is missing from what you divide by."),
            Mistake(0.185, "You divide by the mean of x. Use its standard deviation."),
            Mistake(0.077, "You divide by the variance of x. Use its standard deviation."),
            Mistake(1.34, "Put brackets round all that you divide by."),
        ],
    )


@check("slope_se")
def small_data_sets(student: Student) -> None:
    """Right for a rising line, a falling one, and whole numbers."""
    expect(student.slope_se).to_match(smac.slope_se, on=POINTS, mistakes=SE_MISTAKES)


@check("slope_p_value")
def either_sign(student: Student) -> None:
    """Right for a negative slope and for a positive one."""
    expect(student.slope_p_value).to_match(
        lambda b, se, n: reference.two_sided(b / se, n - 2),
        on=[(-0.9, 0.4, 8), (3.0, 2.5, 20), (0.5, 0.2, 400)],
        mistakes=[
            Mistake(
                lambda b, se, n: reference.two_sided(b / se, n - 2) / 2,
                "That is one tail. Count both.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.left_of(b / se, n - 2),
                "That is the area to the left of t. Count both tails, whatever the sign of t.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: 2 * reference.left_of(b / se, n - 2),
                "That works only for a negative t. Use `abs`, so that the sign does not matter.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: 2 * reference.left_of(-b / se, n - 2),
                "That works only for a positive t. Use `abs`, so that the sign does not matter.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: 2 * reference.left_of(abs(b / se), n - 2),
                "`cdf` is the area to the left. The tail beyond a positive t is to the right.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(b / se, n - 1),
                "A line has n - 2 degrees of freedom, not n - 1.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(b / se, n),
                "A line has n - 2 degrees of freedom, not n.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(b / se, n) - 2,
                "The - 2 belongs inside the brackets, with n.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(b / se, np.inf),
                "That uses the normal curve. Use the t distribution, whose tails are heavier.",
                credit=0.25,
            ),
            Mistake(
                lambda b, se, n: b / se,
                "That is t. Go on to the area of the tails beyond it.",
                credit=0.25,
            ),
            Mistake(
                lambda b, se, n: reference.left_of(-b / se, n - 2),
                "That is the area to the right of t. Count both tails, whatever the sign of t.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(b, n - 2),
                "Divide the slope by its standard error first, to get t.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(se / b, n - 2),
                "t is the slope divided by its standard error, not the reverse.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(b / se * n**0.5, n - 2),
                "`se` is already a standard error. Do not divide it by the root of n.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: reference.two_sided(b / se, 364),
                "364 fits only the lottery. Take the degrees of freedom from n.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: 1 - reference.two_sided(b / se, n - 2),
                "That is the area between the tails. You need the tails.",
                credit=0.5,
            ),
            Mistake(
                lambda b, se, n: 1,
                "Those two areas make up the whole curve. Double the one to the right of `abs(t)`.",
            ),
            Mistake.when(
                lambda got, slope, se, n: n > 30 and got != round(got, 8),
                "Use the t distribution with n - 2 degrees of freedom, however large n is.",
            ),
        ],
    )


@check("table_reading")
def five_numbers(student: Student) -> None:
    """`table_reading` has a number for each of the five keys, with none of the usual slips."""
    keys = ["beta_0", "beta_1", "sigma", "se_beta_0", "se_beta_1"]
    falling = Mistake.when(
        lambda got: got > 0,
        "The line falls. Take the slope from the row named after x, with its sign.",
    )
    wide = Mistake.when(
        lambda got: got < 20,
        "Single draft numbers stray much further than that. "
        "sigma is the spread of the points, not of an estimate, and is no share as R-squared is.",
    )
    expect(student.table_reading).each.to_look_like(
        dict.fromkeys(keys, 0.0), mistakes={"beta_1": [falling], "sigma": [wide]}
    )


@check("broken_condition")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.broken_condition).to_be_one_of("a", "b", "c", "d")
