import numpy as np

from selfcheck import Mistake, Student, check, expect


POINTS = [
    (np.array([1.0, 2, 4, 7, 11]), np.array([3.0, 8, 6, 15, 17])),
    (np.array([6.5, 2, 9, 3.5, 12, 5, 2]), np.array([20, 41, 18.5, 26, 4, 33, 30])),
    (np.array([2, 5, 6, 10]), np.array([7, 3, 9, 20])),
]
SE_MISTAKES = [
    Mistake(
        [0.275740925238, 0.543138329996, 0.736947687704],
        "Divide the sum of squared residuals by n - 2, not n - 1. If you use `np.std`, "
        "the residuals need `ddof=2`, and x needs `ddof=1`.",
        credit=0.5,
    ),
    Mistake(
        [0.246630181205, 0.502848382867, 0.638215418812],
        "Divide the sum of squared residuals by n - 2. A mean, or a plain `np.std`, divides by n.",
        credit=0.5,
    ),
    Mistake(
        [0.355980003772, 0.642649938703, 1.04220141471],
        "`np.std(x)` divides by n. The sample standard deviation of x needs `ddof=1`.",
        credit=0.5,
    ),
    Mistake(
        [0.284784003017, 0.550842804603, 0.781651061032],
        "The sample standard deviation of x goes with the square root of n - 1, not of n.",
        credit=0.5,
    ),
    Mistake(
        [0.367654566984, 0.651765995995, 1.10542153156],
        "n - 2 belongs to the residuals only. The standard deviation of x goes with the square root of n - 1.",
        credit=0.5,
    ),
    Mistake(
        [2.58667916273, 5.4507465817, 5.16520951298],
        "That is the residual standard error, the spread of the points. Go on to step 3.",
        credit=0.25,
    ),
    Mistake(
        [0.101377410468, 0.353999094613, 0.814637841618],
        "That is the slope's variance. Take its square root.",
        credit=0.5,
    ),
    Mistake(
        [0.823593976007, 3.24307555537, 4.6619781344],
        "Your estimate of sigma is still a variance. Take its square root.",
        credit=0.5,
    ),
    Mistake(
        [0.147158829541, 0.0585167339653, 0.186200078789],
        "x and y are swapped. Fit the line that predicts y from x, and use the spread of x.",
        credit=0.5,
    ),
    Mistake(
        [0.636796389652, 1.45739307247, 1.56330212206],
        "The square root of n - 1 is missing from what you divide by.",
        credit=0.5,
    ),
    Mistake(
        [1.2735927793, 3.56986938221, 2.707718703],
        "You multiply by the square root of n - 1. Put brackets round all that you divide by.",
        credit=0.5,
    ),
    Mistake(
        [1.4255524132, 33.3212032034, 3.35600335094],
        "The slope and intercept are swapped: `np.polyfit` gives the slope first.",
        credit=0.5,
    ),
    Mistake(
        [0.570879728793, 5.35459311923, 0.913304219452],
        "Your fitted values leave out the intercept.",
        credit=0.5,
    ),
    Mistake(
        [2.69748656328, 5.03669710173, 5.76548491623],
        "Subtract the whole fitted value from y: put brackets round it.",
        credit=0.5,
    ),
    Mistake(
        [0.735465220734, 1.30177184217, 1.27113181119],
        "You use the spread of y itself. Use the residuals, the gaps between y and the line.",
        credit=0.25,
    ),
    Mistake(
        [0.174709518853, 0.478567350451, 0.588430300476],
        "Put brackets round n - 2.",
        credit=0.5,
    ),
    Mistake(
        [1.74501783257, 3.43646912605, 2.72293404106],
        "You square the fitted values. A residual is y minus its fitted value.",
        credit=0.5,
    ),
    Mistake(
        [0.390908734989, 0.666265765772, 1.15382291452],
        "Square each residual, and take the root at the end. Do not just drop their signs.",
        credit=0.5,
    ),
    Mistake(
        [1.36363636364, -2.89787234043, 1.79389312977], "That is the slope itself. Return its standard error."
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
    expect(student.slope_se).to_match([0.318398194826, 0.594978230369, 0.902572900999], on=POINTS, mistakes=SE_MISTAKES)


@check("slope_p_value")
def either_sign(student: Student) -> None:
    """Right for a negative slope and for a positive one."""
    expect(student.slope_p_value).to_match(
        [0.0654412025857, 0.245695795606, 0.0128208865915],
        on=[(-0.9, 0.4, 8), (3.0, 2.5, 20), (0.5, 0.2, 400)],
        mistakes=[
            Mistake(
                [0.0327206012929, 0.122847897803, 0.00641044329573],
                "That is one tail. Count both.",
                credit=0.5,
            ),
            Mistake(
                [0.0327206012929, 0.877152102197, 0.993589556704],
                "That is the area to the left of t. Count both tails, whatever the sign of t.",
                credit=0.5,
            ),
            Mistake(
                [0.0654412025857, 1.75430420439, 1.98717911341],
                "That works only for a negative t. Use `abs`, so that the sign does not matter.",
                credit=0.5,
            ),
            Mistake(
                [1.93455879741, 0.245695795606, 0.0128208865915],
                "That works only for a positive t. Use `abs`, so that the sign does not matter.",
                credit=0.5,
            ),
            Mistake(
                [1.93455879741, 1.75430420439, 1.98717911341],
                "`cdf` is the area to the left. The tail beyond a positive t is to the right.",
                credit=0.5,
            ),
            Mistake(
                [0.0591981174678, 0.244888925321, 0.0128198741313],
                "A line has n - 2 degrees of freedom, not n - 1.",
                credit=0.5,
            ),
            Mistake(
                [0.0545673057999, 0.244161607684, 0.0128188667634],
                "A line has n - 2 degrees of freedom, not n.",
                credit=0.5,
            ),
            Mistake(
                [-1.9454326942, -1.75583839232, -1.98718113324],
                "The - 2 belongs inside the brackets, with n.",
                credit=0.5,
            ),
            Mistake(
                [0.0244489453101, 0.230139340443, 0.0124193306516],
                "That uses the normal curve. Use the t distribution, whose tails are heavier.",
                credit=0.25,
            ),
            Mistake(
                [-2.25, 1.2, 2.5],
                "That is t. Go on to the area of the tails beyond it.",
                credit=0.25,
            ),
            Mistake(
                [0.967279398707, 0.122847897803, 0.00641044329573],
                "That is the area to the right of t. Count both tails, whatever the sign of t.",
                credit=0.5,
            ),
            Mistake(
                [0.402795234054, 0.00768541214031, 0.617351402995],
                "Divide the slope by its standard error first, to get t.",
                credit=0.5,
            ),
            Mistake(
                [0.672303306812, 0.415578242986, 0.68937110977],
                "t is the slope divided by its standard error, not the reverse.",
                credit=0.5,
            ),
            Mistake(
                [0.000706592622428, 4.22875378184e-05, 1.1292386447e-173],
                "`se` is already a standard error. Do not divide it by the root of n.",
                credit=0.5,
            ),
            Mistake(
                [0.0250456783377, 0.230919774988, 0.0128586417722],
                "364 fits only the lottery. Take the degrees of freedom from n.",
                credit=0.5,
            ),
            Mistake(
                [0.934558797414, 0.754304204394, 0.987179113409],
                "That is the area between the tails. You need the tails.",
                credit=0.5,
            ),
            Mistake(
                [1, 1, 1],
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


# fmt: off
IS_WRITTEN = {'seedling_noise': False,
 'seedling_slope_se': False,
 'slope_se': False,
 'slope_p_value': False,
 'table_reading': False,
 'broken_condition': False,
 'small_r_squared': True}
PRACTICE = {'seedling_slope_se': True}
HINTS = {'seedling_slope_se': 'Divide the residual standard error by the product of '
                      'two things: `np.std(water, ddof=1)`, and the square '
                      'root of 5. Put brackets round that product.'}
