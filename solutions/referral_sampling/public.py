import numpy as np
from scipy.stats import norm

from autograder.kit import Mistake, Student, check, expect, fail

from . import reference

SAMPLES = [np.array([2.0, 4, 9]), np.array([41.0, 55, 48, 62, 50, 39, 71])]
PAIR = np.array([[0, 1], [1, 0]])
FOUR = np.array([[0, 1, 1, 2], [1, 0, 2, 1], [1, 2, 0, 3], [2, 1, 3, 0]])


def draws(mean: float, sd: float, hint: str) -> Mistake:
    return Mistake(lambda *_: norm(mean, sd), hint)


@check("recruit_value")
def worked_example(student: Student) -> None:
    """Has mean 66 and standard deviation 6 in the notebook's example."""
    expect(student.recruit_value).to_follow(
        lambda *_: norm(66, 6),
        on=[(70, 50, 10, 0.8)],
        draws=1000,
        mistakes=[
            Mistake(66, "That is the recruit's mean. Return a random draw around it."),
            draws(66, 36, "You pass the variance. `rng.normal` wants its square root."),
            draws(
                66,
                10,
                "A recruit varies less than the population does. Use the formula for the variance.",
            ),
            draws(66, 3.6, "Take the square root of the whole variance, 1 - rho**2 included."),
            draws(66, 4.472, "The variance has rho squared in it, not rho."),
            draws(66, 1.897, "The variance has sigma squared in it, not sigma."),
            draws(66, 2, "Square rho alone, before you take it from 1."),
            draws(66, 8, "The variance has 1 - rho**2 in it, not rho**2."),
            draws(66, 12.806, "Take rho**2 away from 1. Do not add it."),
            draws(56, 6, "The mean lacks its second part, the pull towards mu."),
            draws(54, 6, "The weights are swapped: rho goes with the referrer's value."),
            draws(70, 6, "The mean lies between the referrer's value and mu. Use both."),
            draws(17, 6, "Put brackets round 1 - rho before you multiply it by mu."),
            draws(
                50, 6, "Those centre on mu. Draw around the recruit's own mean, from the formula."
            ),
            draws(66, 0.6, "The variance lacks its second part, sigma squared."),
            draws(6, 66, "`rng.normal` takes the mean first, and then the sd."),
            draws(46, 6, "The pull towards mu is added, and its weight is 1 - rho."),
            draws(106, 6, "mu needs its weight, 1 - rho."),
        ],
    )


@check("recruit_value")
def second_example(student: Student) -> None:
    """Has mean 14 and standard deviation 2 for another population."""
    expect(student.recruit_value).to_follow(lambda *_: norm(14, 2), on=[(10, 20, 2.5, 0.6)])


@check("recruit_value")
def not_rounded(student: Student) -> None:
    """The value is not rounded."""
    values = np.hstack([student.recruit_value(70, 50, 10, 0.8) for _ in range(4)]).astype(float)
    if np.allclose(values, values.round(6), 0, 1e-12):
        fail(f"`recruit_value(70, 50, 10, 0.8)` gave {values[0]}.", "Return the draw unrounded.")


@check("naive_interval")
def two_ends(student: Student) -> None:
    """Gives both ends, unrounded, for two small samples."""
    expect(student.naive_interval).to_match(
        reference.naive_interval,
        on=SAMPLES,
        within=0.0002,
        mistakes=[
            Mistake(
                lambda y: reference.naive_interval(y, 1.96 * (1 - 1 / len(y)) ** 0.5),
                "`np.std` divides by n unless you give it `ddof=1`.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 1.96 * len(y) ** 0.5),
                "That is the spread of single values. Divide s by the square root of n.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 1.96 / len(y) ** 0.5),
                "Divide by the square root of n, not by n.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 1.96 * len(y)),
                "Divide by the square root of n. Do not multiply by it.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 1.96 * (len(y) / (len(y) - 1)) ** 0.5),
                "Divide by the square root of n itself. Only s uses n - 1.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 1.96 * (len(y) / 200) ** 0.5),
                "The notebook's `n` is 200. Use `len(y)`, the size of the sample that is given.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 1),
                "That is one standard error each way. Go 1.96 of them.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 2),
                "That is two standard errors each way. Go 1.96 of them.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, y: np.isclose(got[0], got[1]),
                "Both ends are the same. Subtract the margin for one, and add it for the other.",
            ),
            Mistake(
                lambda y: (y.mean() + np.array([-1.96, 1.96])) * y.std(ddof=1) / len(y) ** 0.5,
                "Only 1.96 is multiplied by the standard error, not the mean. Check your brackets.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, y: np.shape(got) == (2, len(y)),
                "Each end is a whole array. Use the mean of `y` and its length, not `y` itself.",
            ),
            Mistake(
                lambda y: reference.naive_interval(y, -1.96), "Put the lower end first.", credit=0.5
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 1.96 * np.std(y, ddof=1)),
                "That uses the variance. s is the standard deviation, from `np.std`.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y, 19.6 / np.std(y, ddof=1)),
                "The notebook's `sigma` is the population's. Work out s from `y`.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y - np.mean(y) + 50),
                "The notebook's `mu` is the truth, which a survey does not know. Use the mean of `y`.",
                credit=0.5,
            ),
            Mistake(
                lambda y: reference.naive_interval(y - np.mean(y)),
                "Those are the margins alone. Add each to the mean of `y`.",
                credit=0.25,
            ),
        ],
    )


@check("cousin_correlation")
def four_steps(student: Student) -> None:
    """The correlation between persons 4 and 7."""
    recount = "Count the referrals again: go up from 4 to person 0, and then down to 7."
    expect(student.cousin_correlation).to_equal(
        0.4096,
        within=0.006,
        mistakes=[
            *(Mistake(0.8**steps, recount) for steps in (1, 2, 3, 5, 6, 7)),
            Mistake(4, "That is the number of steps. Raise rho to it."),
            Mistake(4**0.8, "The power is upside down: raise rho to the number of steps."),
            Mistake(3.2, "Raise rho to the number of steps, with `**`."),
        ],
    )


@check("chain_steps")
def three_people(student: Student) -> None:
    """The table of steps for Ann, Bo and Cy."""
    expect(student.chain_steps).to_equal(
        np.array([[0, 1, 2], [1, 0, 1], [2, 1, 0]]),
        mistakes=[
            Mistake(
                [[0, 1, 1], [1, 0, 2], [1, 2, 0]],
                "There Ann recruited both. It was Bo who recruited Cy.",
            ),
            Mistake(
                [[0, 1, 1], [1, 0, 1], [1, 1, 0]],
                "Ann did not recruit Cy. Count the referrals that link them.",
            ),
            Mistake.when(
                lambda got: np.diag(got).any() and np.shape(got) == (3, 3),
                "Each person is 0 steps from themself.",
            ),
            Mistake.when(
                lambda got: np.shape(got) == (3, 3) and np.any(np.transpose(got) != got),
                "It is as many steps from one person to another as it is back. Check each pair both ways.",
            ),
            Mistake.when(
                lambda got: np.shape(got) != (3, 3) and np.ndim(got) > 0,
                "Three people need three rows of three, each row in brackets of its own.",
            ),
            Mistake([[0, 1, 0], [1, 0, 1], [0, 1, 0]], "Ann and Cy are linked too, by way of Bo."),
        ],
    )


@check("referral_se")
def small_surveys(student: Student) -> None:
    """Right for surveys of two people and of four."""
    expect(student.referral_se).to_match(
        reference.referral_se,
        on=[(PAIR, 10, 0.8), (FOUR, 3, 0.6)],
        mistakes=[
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) ** 2,
                "That is the variance. Take its square root.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) ** 2 / sigma,
                "Take the square root of the mean correlation.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) / sigma**0.5,
                "sigma goes outside the square root.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) * sigma,
                "Outside the square root, sigma is not squared.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) / sigma,
                "Multiply by sigma too.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) / len(d) ** 0.5,
                "The mean over the table allows for n already. Do not divide by n again.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) * len(d),
                "Take the mean of the correlations, not their sum.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) * len(d) ** 0.5,
                "The table has n × n entries, so its mean divides by n squared.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: reference.referral_se(d, sigma, rho) * len(d) / 200,
                "The notebook's `n` is 200. Take the size from `steps`.",
                credit=0.5,
            ),
            Mistake(
                lambda d, sigma, rho: sigma / len(d) ** 0.5,
                "That is the naive standard error. Use rho and the steps.",
            ),
            Mistake(
                lambda steps, sigma, rho: sigma * rho ** (steps.mean() / 2),
                "Raise rho to each entry first, and take the mean afterwards.",
                credit=0.5,
            ),
            Mistake(
                lambda steps, sigma, rho: sigma * (steps**rho).mean() ** 0.5,
                "The power is upside down: raise rho to the number of steps.",
                credit=0.5,
            ),
            Mistake(
                lambda steps, sigma, rho: sigma * (steps * rho).mean() ** 0.5,
                "You multiply rho by the steps. Raise it to them, with `**`.",
                credit=0.5,
            ),
            Mistake(
                lambda steps, sigma, rho: sigma * (rho ** (steps / 2)).mean(),
                "Take the mean first, and its square root afterwards.",
                credit=0.5,
            ),
        ],
    )


@check("best_referral_design")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.best_referral_design).to_be_one_of("a", "b", "c", "d")
