import numpy as np
from scipy.stats import norm

from selfcheck import Mistake, Student, check, expect, fail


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
        [[0.91993464104638, 9.08006535895362], [43.84227107021663, 60.72915750121194]],
        on=SAMPLES,
        within=0.0002,
        mistakes=[
            Mistake(
                [[1.6686405844527141, 8.331359415547286], [44.46860484551837, 60.1028237259102]],
                "`np.std` divides by n unless you give it `ddof=1`.",
                credit=0.5,
            ),
            Mistake(
                [[-2.066880499909418, 12.066880499909418], [29.946463328411948, 74.62496524301662]],
                "That is the spread of single values. Divide s by the square root of n.",
                credit=0.5,
            ),
            Mistake(
                [[2.6443731666968606, 7.355626833303139], [49.09439272038538, 55.47703585104319]],
                "Divide by the square root of n, not by n.",
                credit=0.5,
            ),
            Mistake(
                [[-7.24019607686086, 17.24019607686086], [-6.818388222769279, 111.38981679419786]],
                "Divide by the square root of n. Do not multiply by it.",
                credit=0.5,
            ),
            Mistake(
                [[0.0029608766790714114, 9.997039123320928], [43.165753272152386, 61.40567529927618]],
                "Divide by the square root of n itself. Only s uses n - 1.",
                credit=0.5,
            ),
            Mistake(
                [[4.500296087667907, 5.499703912332093], [50.70609070186063, 53.86533786956794]],
                "The notebook's `n` is 200. Use `len(y)`, the size of the sample that is given.",
                credit=0.5,
            ),
            Mistake(
                [[2.9183340005338674, 7.081665999466132], [47.97783509413385, 56.59359347729472]],
                "That is one standard error each way. Go 1.96 of them.",
                credit=0.5,
            ),
            Mistake(
                [[0.8366680010677348, 9.163331998932264], [43.66995590255341, 60.90147266887516]],
                "That is two standard errors each way. Go 1.96 of them.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, y: np.isclose(got[0], got[1]),
                "Both ends are the same. Subtract the margin for one, and add it for the other.",
            ),
            Mistake(
                [[6.3282646383770444, 14.488395356284283], [216.79709737285077, 233.6839838038461]],
                "Only 1.96 is multiplied by the standard error, not the mean. Check your brackets.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, y: np.shape(got) == (2, len(y)),
                "Each end is a whole array. Use the mean of `y` and its length, not `y` itself.",
            ),
            Mistake(
                [[9.08006535895362, 0.91993464104638], [60.72915750121194, 43.84227107021663]], "Put the lower end first.", credit=0.5
            ),
            Mistake(
                [[-9.710884858951662, 19.710884858951662], [-43.94908006874174, 148.5205086401703]],
                "That uses the variance. s is the standard deviation, from `np.std`.",
                credit=0.5,
            ),
            Mistake(
                [[-6.316065276116666, 16.316065276116667], [44.87761061473343, 59.69381795669514]],
                "The notebook's `sigma` is the population's. Work out s from `y`.",
                credit=0.5,
            ),
            Mistake(
                [[45.91993464104638, 54.08006535895362], [41.55655678450235, 58.44344321549765]],
                "The notebook's `mu` is the truth, which a survey does not know. Use the mean of `y`.",
                credit=0.5,
            ),
            Mistake(
                [[-4.08006535895362, 4.08006535895362], [-8.443443215497652, 8.443443215497656]],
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
        [9.48683298051, 2.3082460874],
        on=[(PAIR, 10, 0.8), (FOUR, 3, 0.6)],
        mistakes=[
            Mistake(
                [90.0, 5.328],
                "That is the variance. Take its square root.",
                credit=0.5,
            ),
            Mistake(
                [9.0, 1.776],
                "Take the square root of the mean correlation.",
                credit=0.5,
            ),
            Mistake(
                [3.0, 1.33266649992],
                "sigma goes outside the square root.",
                credit=0.5,
            ),
            Mistake(
                [94.8683298051, 6.9247382622],
                "Outside the square root, sigma is not squared.",
                credit=0.5,
            ),
            Mistake(
                [0.948683298051, 0.769415362467],
                "Multiply by sigma too.",
                credit=0.5,
            ),
            Mistake(
                [6.7082039325, 1.1541230437],
                "The mean over the table allows for n already. Do not divide by n again.",
                credit=0.5,
            ),
            Mistake(
                [18.973665961, 9.2329843496],
                "Take the mean of the correlations, not their sum.",
                credit=0.5,
            ),
            Mistake(
                [13.416407865, 4.6164921748],
                "The table has n × n entries, so its mean divides by n squared.",
                credit=0.5,
            ),
            Mistake(
                [0.0948683298051, 0.046164921748],
                "The notebook's `n` is 200. Take the size from `steps`.",
                credit=0.5,
            ),
            Mistake(
                [7.07106781187, 1.5],
                "That is the naive standard error. Use rho and the steps.",
            ),
            Mistake(
                [9.45741609003, 2.18004664599],
                "Raise rho to each entry first, and take the mean afterwards.",
                credit=0.5,
            ),
            Mistake(
                [7.07106781187, 2.99335799316],
                "The power is upside down: raise rho to the number of steps.",
                credit=0.5,
            ),
            Mistake(
                [6.32455532034, 2.59807621135],
                "You multiply rho by the steps. Raise it to them, with `**`.",
                credit=0.5,
            ),
            Mistake(
                [9.472135955, 2.24570550348],
                "Take the mean first, and its square root afterwards.",
                credit=0.5,
            ),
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
 'cousin_correlation': False,
 'chain_steps': False,
 'referral_se': False,
 'best_referral_design': False}
PRACTICE = {'cousin_correlation': True, 'chain_steps': True}
HINTS = {'recruit_value': 'Work out the mean, then the variance, and then its square '
                  'root. Try them on the numbers above before you draw.',
 'naive_interval': 'Work out the margin once, with `len(y)` for n. Then take '
                   'it from the mean, and add it to the mean.',
 'cousin_correlation': 'Draw the five people, join each to their referrer, and '
                       'count the lines on the way from 4 to 7.',
 'chain_steps': 'The first row holds the steps from Ann to Ann, to Bo and to '
                'Cy.',
 'referral_se': 'Work from the inside out. First make the table of '
                'correlations, and then boil it down to one number.'}
