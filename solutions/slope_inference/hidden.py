from collections.abc import Callable

import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect

from .reference import sigma, sxx

SEEDLINGS = smac.least_squares([1, 2, 4, 5, 8, 10], [5, 3, 8, 6, 13, 11])
DRAFT = smac.load_draft_lottery()
LOTTERY = smac.least_squares(DRAFT.day_rank, DRAFT.draft_number)


def skewed(n: int, unit: float, slope: float, noise: float) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n)
    x = unit * (rng.exponential(size=n) - 0.4)
    return x, 7 + slope * x + noise * rng.exponential(size=n)


# The lottery's two columns have the same spread, which would hide a swap of x and y.
POINTS = [
    (np.array([4.0, -1.5, 0.5]), np.array([-2.0, 3.5, 4.0])),
    (np.array([3, 0, 3, 8, 1, 3, 12, 8]), np.array([7, 0, 7, 4, -3, 2, 19, 12])),
    (np.array([1990, 1994, 1995, 2003, 2011, 2012]), np.array([8.1, 7.4, 7.9, 5.2, 5.6, 3.9])),
    skewed(13, unit=0.02, slope=-40, noise=6),
    skewed(45, unit=300, slope=0.01, noise=0.7),
    skewed(701, unit=3, slope=-0.2, noise=25),
]


def times(factor: Callable[[int], float], hint: str) -> Mistake:
    """The right answer, off by a factor that depends on the number of points."""
    return Mistake(lambda x, y: smac.slope_se(x, y) * factor(len(x)), hint, credit=0.5)


def through_origin(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.sum((y - x * (x @ y) / (x @ x)) ** 2))


def find_p_value(slope: float, se: float, n: int) -> float:
    return smac.Estimate(slope, se, n - 2).p_value


ORIGIN = "Your line is forced through the origin. Fit an intercept too."
SPREAD_OF_Y = "You use the spread of y itself. Use the residuals, the gaps between y and the line."
SE_MISTAKES = [
    times(lambda n: (n - 2) ** 0.5, "Divide the sum of squared residuals by n - 2."),
    times(lambda n: (n - 2) ** -0.5, "n - 2 goes inside the square root, and only once."),
    times(lambda n: (n - 1) ** -0.5, "Divide by the square root of n - 1, and only once."),
    times(lambda n: n**-0.5, "You divide by the square root of n as well. Leave that step out."),
    times(
        lambda n: (n * (n - 2)) ** 0.5 / (n - 1),
        "Divide the sum of squared residuals by n - 2, and use `ddof=1` for the spread of x.",
    ),
    times(
        lambda n: ((n - 2) * (n - 1)) ** 0.5 / n,
        "Divide the sum of squared residuals by n - 2, and use the square root of n - 1 with x.",
    ),
    times(lambda n: ((n - 2) / 364) ** 0.5, "364 fits only the lottery. Take n from the arrays."),
    times(
        lambda n: ((n - 2) / 364 * (n - 1) / 365) ** 0.5,
        "366 fits only the lottery. Take n from the arrays.",
    ),
    times(lambda n: 1.96, "That is a margin of error. Return the standard error, without 1.96."),
    Mistake(
        lambda x, y: sigma(x, y) / sxx(x),
        "Take the square root of x's sum of squares before you divide by it.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: sigma(x, y) * (len(x) - 1) ** 0.5 / sxx(x),
        "You divide by the variance of x. Use its standard deviation.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: sigma(x, y) / (x @ x) ** 0.5,
        "Subtract the mean of x before you square: it is the spread of x that counts.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: sigma(x, y) / sxx(y) ** 0.5,
        "You divide by the spread of y, which gives the correlation's SE. Use the spread of x.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: sigma(x, y) / len(x) ** 0.5,
        "That is the formula for a mean. A slope's also depends on the spread of x.",
    ),
    Mistake(
        lambda x, y: sigma(x, y) / (len(x) - 1) ** 0.5,
        "The spread of x is missing from what you divide by.",
        credit=0.5,
    ),
    Mistake(lambda x, y: (sxx(y) / (len(x) - 2) / sxx(x)) ** 0.5, SPREAD_OF_Y, credit=0.25),
    Mistake(lambda x, y: (sxx(y) / (len(x) - 1) / len(x)) ** 0.5, SPREAD_OF_Y, credit=0.25),
    Mistake(
        lambda x, y: (through_origin(x, y) / (len(x) - 2) / sxx(x)) ** 0.5, ORIGIN, credit=0.25
    ),
    Mistake(
        lambda x, y: (through_origin(x, y) / (len(x) - 2) / (x @ x)) ** 0.5, ORIGIN, credit=0.25
    ),
    Mistake(
        lambda x, y: (through_origin(x, y) / (len(x) - 1) / (x @ x)) ** 0.5, ORIGIN, credit=0.25
    ),
    Mistake(
        lambda x, y: smac.least_squares(x, y).intercept.se,
        "That is the intercept's standard error, not the slope's.",
        credit=0.25,
    ),
    Mistake(
        lambda x, y: smac.least_squares(x, y).slope.t,
        "That is t, the slope divided by its standard error. Return the standard error.",
        credit=0.25,
    ),
    Mistake(
        lambda x, y: smac.least_squares(x, y).slope.p_value,
        "That is the p-value. Return the standard error.",
        credit=0.25,
    ),
    Mistake(
        lambda x, y: (np.sum((y - SEEDLINGS.predict(x)) ** 2) / (len(x) - 2) / sxx(x)) ** 0.5,
        "You use the seedlings' line. Fit a new one to x and y, inside the function.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(np.sort(x), y),
        "Sorting x breaks up the pairs. Leave both arrays in their order.",
        credit=0.5,
    ),
    Mistake(
        lambda x, y: smac.slope_se(np.sort(x), np.sort(y)),
        "Sorting breaks up the pairs. Leave both arrays in their order.",
        credit=0.5,
    ),
    *Mistake.roundings(smac.slope_se, credit=0.75),
    Mistake.when(
        lambda got, x, y: got > 0 and y.dtype.kind == "i",
        "It goes wrong for whole numbers. An array of whole numbers, such as `np.zeros_like(y)`, "
        "drops the decimals of whatever you store in it.",
    ),
    Mistake.when(
        lambda got, x, y: abs(got / smac.slope_se(x, y) - 1) > 1e-6 and got != round(got, 8),
        "Print each step for the seedlings, and compare it with the notebook: the residuals, "
        "their standard error, and then what you divide by. Round nothing on the way.",
    ),
]


@check("seedling_noise")
def residual_standard_error(student: Student) -> None:
    """The seedlings' residual standard error."""
    expect(student.seedling_noise).to_equal(
        SEEDLINGS.sigma,
        within=0.005,
        mistakes=[
            Mistake(
                SEEDLINGS.sigma * (4 / 6) ** 0.5,
                "You divide by n, as a mean or `np.std` does. Divide by n - 2.",
                credit=0.5,
            ),
            Mistake(
                SEEDLINGS.sigma * (4 / 5) ** 0.5,
                "You divide by n - 1. A line uses up two points, so divide by n - 2.",
                credit=0.5,
            ),
            Mistake(
                (4 * SEEDLINGS.sigma**2 / 6 - 2) ** 0.5, "Put brackets round n - 2.", credit=0.5
            ),
            Mistake(
                2 * SEEDLINGS.sigma,
                "Divide the sum of the squares by n - 2 before the root.",
                credit=0.5,
            ),
            Mistake(2, "That is the sigma of the simulation, or too rough. Use `residuals`."),
            Mistake(1.565, "Square each residual, and do not just drop its sign.", credit=0.25),
            Mistake(2.1, "That is too rough. Give two decimals or more.", credit=0.75),
            Mistake(SEEDLINGS.sigma**2, "That is the variance. Take its square root.", credit=0.5),
            Mistake(SEEDLINGS.sigma / 2, "n - 2 goes inside the square root.", credit=0.5),
        ],
    )


@check("slope_se", if_printed=0.5)
def any_points(student: Student) -> None:
    """Right for few points and many, whole numbers, repeated values, and any units."""
    expect(student.slope_se).to_match(smac.slope_se, on=POINTS, mistakes=SE_MISTAKES)


@check("slope_p_value", if_printed=0.5)
def any_slope(student: Student) -> None:
    """Right for a slope of 0, for few points and many, and far out in the tails."""
    expect(student.slope_p_value).to_match(
        find_p_value,
        on=[(0.0, 1.5, 10), (7.0, 0.6, 3), (-0.013, 0.021, 47), (52.0, 11.0, 900), (-2.9, 0.7, 31)],
        mistakes=[
            Mistake.when(
                lambda got, slope, se, n: n > 30 and got != round(got, 8),
                "Use the t distribution with n - 2 degrees of freedom, however large n is.",
            ),
            *Mistake.roundings(find_p_value, credit=0.75),
        ],
    )


@check("table_reading")
def reads_the_table(student: Student) -> None:
    """Each number is from the right place in the table."""
    printed = {
        "beta_0": round(LOTTERY.intercept.value, 5),
        "beta_1": round(LOTTERY.slope.value, 5),
        "sigma": round(LOTTERY.sigma, 1),
        "se_beta_0": round(LOTTERY.intercept.se, 5),
        "se_beta_1": round(LOTTERY.slope.se, 5),
    }
    hints = {
        "beta_0": "The line's height is under Estimate, in the row of the intercept.",
        "beta_1": "The slope is under Estimate, in the row named after x. Keep its sign and digits.",
        "sigma": "The spread of the points is the residual standard error, below the coefficients.",
        "se_beta_0": "The intercept's SE is under Std. Error, in the row of the intercept.",
        "se_beta_1": "The slope's SE is under Std. Error, in the row named after x.",
    }
    rounded = "That is rounded. Type all of the digits that the table shows."
    expect(student.table_reading).each.to_equal(
        printed,
        # Three significant digits will do, and still tell the slope's SE from R-squared.
        within={key: 0.002 * abs(number) for key, number in printed.items()},
        mistakes={
            key: [
                *(Mistake(round(printed[key], digits), rounded) for digits in (1, 2)),
                Mistake.when(lambda got: isinstance(got, int | float), hint),
            ]
            for key, hint in hints.items()
        },
    )


@check("broken_condition")
def fan_shape(student: Student) -> None:
    """What a fan of residuals shows."""
    expect(student.broken_condition).to_choose(
        "d",
        mistakes=[
            Mistake("a", "A curve would bend the band of residuals. This band stays centred on 0."),
            Mistake("b", "The residuals lie below 0 as much as above it."),
            Mistake("c", "Compare the band's width at low incomes and at high ones."),
        ],
    )
