import numpy as np

from selfcheck import Mistake, Student, check, expect

POINTS = [
    (np.array([1.0, 2, 4, 7, 11]), np.array([3.0, 8, 6, 15, 17])),
    (np.array([6.5, 2, 9, 3.5, 12, 5, 2]), np.array([20, 41, 18.5, 26, 4, 33, 30])),
]
SE_MISTAKES = [
    Mistake(
        [0.275740925, 0.54313833],
        "Divide the sum of squared residuals by n - 2, not n - 1. If you use `np.std`, "
        "the residuals need `ddof=2`, and x needs `ddof=1`.",
    ),
    Mistake(
        [0.246630181, 0.502848383],
        "Divide the sum of squared residuals by n - 2. A mean, or a plain `np.std`, divides by n.",
    ),
    Mistake(
        [0.355980004, 0.642649939],
        "`np.std(x)` divides by n. The sample standard deviation of x needs `ddof=1`.",
    ),
    Mistake(
        [0.284784003, 0.550842805],
        "The sample standard deviation of x goes with the square root of n - 1, not of n.",
    ),
    Mistake(
        [0.367654567, 0.651765996],
        "n - 2 belongs to the residuals only. The standard deviation of x goes with the square root of n - 1.",
    ),
    Mistake(
        [2.58667916, 5.45074658],
        "That is the residual standard error, the spread of the points. Go on to step 3.",
    ),
    Mistake([0.10137741, 0.353999095], "That is the slope's variance. Take its square root."),
    Mistake(
        [0.823593976, 3.24307556],
        "Your estimate of sigma is still a variance. Take its square root.",
    ),
    Mistake(
        [0.14715883, 0.058516734],
        "x and y are swapped. Fit the line that predicts y from x, and use the spread of x.",
    ),
    Mistake(
        [0.63679639, 1.45739307], "The square root of n - 1 is missing from what you divide by."
    ),
    Mistake(
        [1.27359278, 3.56986938],
        "You multiply by the square root of n - 1. Put brackets round all that you divide by.",
    ),
    Mistake(
        [1.42555241, 33.3212032],
        "The slope and intercept are swapped: `np.polyfit` gives the slope first.",
    ),
    Mistake([0.570879729, 5.35459312], "Your fitted values leave out the intercept."),
    Mistake(
        [2.69748656, 5.0366971], "Subtract the whole fitted value from y: put brackets round it."
    ),
    Mistake(
        [0.735465221, 1.30177184],
        "You use the spread of y itself. Use the residuals, the gaps between y and the line.",
    ),
    Mistake([1.36363636, -2.89787234], "That is the slope itself. Return its standard error."),
    Mistake.when(
        lambda got, x, y: abs(got) < 1e-6,
        "Residuals always add up to 0. Square each one before you add them.",
    ),
]


@check("seedling_noise")
def noise_is_a_number(student: Student) -> None:
    """`seedling_noise` is one number, and none of the usual slips."""
    expect(student.seedling_noise).to_look_like(
        0.0,
        within=0.01,
        mistakes=[
            Mistake(1.69230284, "You divide by n, as a mean or `np.std` does. Divide by n - 2."),
            Mistake(
                1.85382487, "You divide by n - 1. A line uses up two points, so divide by n - 2."
            ),
            Mistake(0.0, "Residuals always add up to 0. Square each one before you add them."),
        ],
    )


@check("slope_se")
def small_data_sets(student: Student) -> None:
    """Right for a rising line and for a falling one."""
    expect(student.slope_se).to_match([0.318398195, 0.59497823], on=POINTS, mistakes=SE_MISTAKES)


@check("slope_p_value")
def either_sign(student: Student) -> None:
    """Right for a negative slope and for a positive one."""
    expect(student.slope_p_value).to_match(
        [0.0654412026, 0.245695796],
        on=[(-0.9, 0.4, 8), (3.0, 2.5, 20)],
        mistakes=[
            Mistake([0.0327206013, 0.122847898], "That is one tail. Count both."),
            Mistake(
                [0.0327206013, 0.877152102],
                "That is the area to the left of t. Count both tails, whatever the sign of t.",
            ),
            Mistake(
                [0.0654412026, 1.7543042],
                "That works only for a negative t. Use `abs`, so that the sign does not matter.",
            ),
            Mistake(
                [1.9345588, 0.245695796],
                "That works only for a positive t. Use `abs`, so that the sign does not matter.",
            ),
            Mistake(
                [1.9345588, 1.7543042],
                "`cdf` is the area to the left. The tail beyond a positive t is to the right.",
            ),
            Mistake([0.0591981175, 0.244888925], "A line has n - 2 degrees of freedom, not n - 1."),
            Mistake([0.0545673058, 0.244161608], "A line has n - 2 degrees of freedom, not n."),
            Mistake(
                [0.0244489453, 0.23013934],
                "That uses the normal curve. Use the t distribution, whose tails are heavier.",
            ),
            Mistake([-2.25, 1.2], "That is t. Go on to the area of the tails beyond it."),
        ],
    )


@check("table_reading")
def five_numbers(student: Student) -> None:
    """`table_reading` has a number for each of the five keys."""
    keys = ["beta_0", "beta_1", "sigma", "se_beta_0", "se_beta_1"]
    expect(student.table_reading).to_look_like(
        dict.fromkeys(keys, 0.0),
        mistakes=[
            Mistake.when(
                lambda got: got["beta_1"] > 0,
                "The line falls. Take the slope from the row named after x, with its sign.",
            ),
            Mistake.when(
                lambda got: got["sigma"] < 20,
                "Single draft numbers stray much further than that. "
                "sigma is the spread of the points, not of an estimate.",
            ),
        ],
    )


@check("broken_condition")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.broken_condition).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'seedling_noise': False,
 'slope_se': False,
 'slope_p_value': False,
 'table_reading': False,
 'broken_condition': False,
 'small_r_squared': True}
