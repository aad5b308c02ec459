import numpy as np
from scipy.stats import norm

from selfcheck import Mistake, Student, check, expect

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
            draws(56, 6, "The mean lacks its second part, the pull towards mu."),
            draws(54, 6, "The weights are swapped: rho goes with the referrer's value."),
            draws(70, 6, "The mean lies between the referrer's value and mu. Use both."),
            draws(106, 6, "mu needs its weight, 1 - rho."),
        ],
    )


@check("naive_interval")
def two_ends(student: Student) -> None:
    """Gives both ends for two small samples."""
    expect(student.naive_interval).to_match(
        [[0.919934641, 9.08006536], [43.8422711, 60.7291575]],
        on=SAMPLES,
        within=0.001,
        mistakes=[
            Mistake(
                [[1.66864058, 8.33135942], [44.4686048, 60.1028237]],
                "`np.std` divides by n unless you give it `ddof=1`.",
            ),
            Mistake(
                [[-2.0668805, 12.0668805], [29.9464633, 74.6249652]],
                "That is the spread of single values. Divide s by the square root of n.",
            ),
            Mistake(
                [[2.64437317, 7.35562683], [49.0943927, 55.4770359]],
                "Divide by the square root of n, not by n.",
            ),
            Mistake(
                [[4.50029609, 5.49970391], [50.7060907, 53.8653379]],
                "The notebook's `n` is 200. Use `len(y)`, the size of the sample that is given.",
            ),
            Mistake(
                [[2.918334, 7.081666], [47.9778351, 56.5935935]],
                "That is one standard error each way. Go 1.96 of them.",
            ),
            Mistake(
                [[9.08006536, 0.919934641], [60.7291575, 43.8422711]], "Put the lower end first."
            ),
        ],
    )


@check("referral_se")
def small_surveys(student: Student) -> None:
    """Right for surveys of two people and of four."""
    expect(student.referral_se).to_match(
        [9.48683298, 2.30824609],
        on=[(PAIR, 10, 0.8), (FOUR, 3, 0.6)],
        mistakes=[
            Mistake([90.0, 5.328], "That is the variance. Take its square root."),
            Mistake([9.0, 1.776], "Take the square root of the mean correlation."),
            Mistake([3.0, 1.3326665], "sigma goes outside the square root."),
            Mistake(
                [6.70820393, 1.15412304],
                "The mean over the table allows for n already. Do not divide by n again.",
            ),
            Mistake([18.973666, 9.23298435], "Take the mean of the correlations, not their sum."),
            Mistake(
                [13.4164079, 4.61649217],
                "The table has n × n entries, so its mean divides by n squared.",
            ),
            Mistake(
                [9.45741609, 2.18004665],
                "Raise rho to each entry first, and take the mean afterwards.",
            ),
            Mistake(
                [7.07106781, 2.99335799],
                "The power is upside down: raise rho to the number of steps.",
            ),
            Mistake([7.07106781, 1.5], "That is the naive standard error. Use rho and the steps."),
        ],
    )


@check("best_referral_design")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.best_referral_design).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'anchor_story': True,
 'recruit_value': False,
 'naive_interval': False,
 'referral_se': False,
 'best_referral_design': False}
