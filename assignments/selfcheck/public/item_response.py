from typing import Any

import numpy as np
from scipy.stats import binom

from selfcheck import Mistake, Student, Summary, check, expect


# Equal abilities, so that the number of right answers is binomial.
CLASS = [(np.full(100, 0.4), 1.5, 0.6)]
GUESSES = [
    (0.0, np.array([0.9, 0.6, 0.7, 0.5]), np.array([1, 0, 0, 1])),
    (-1.2, np.array([0.8137, 0.4, 0.95, 0.7, 0.6, 0.85]), np.array([1, 1, 1, 0, 1, 1])),
]
TRUTH = np.array([-1.2, 0.1, 0.7, 1.9])
ESTIMATES = np.array([-0.9, -0.2, 1.0, 1.6])
OWN_ABILITY = (
    "Each student's chance comes from their own ability, through `expit`. "
    "Keep the answers in the students' order."
)
MINUS_MINUS = "Subtracting a difficulty of -1 adds 1."
NO_MEAN = "Add the mean ability to the log-odds too."
ODDS_FROM_ONE = "Take the probability from 1, after `expit`, and not the log-odds."
BOTH_RIGHT = "That is both right. A wrong answer has probability 1 - p."


def students(abilities: np.ndarray, *_: float) -> int:
    return len(abilities)


def right_with(p: float, hint: str) -> Mistake:
    return Mistake(lambda *_: binom(100, p), hint)


@check("right_then_wrong")
def is_a_probability(student: Student) -> None:
    """`right_then_wrong` is a probability, and none of the usual slips."""
    expect(student.right_then_wrong).to_look_like(
        0.0,
        within=0.01,
        mistakes=[
            Mistake.when(lambda got: 0.26 < got < 0.3, BOTH_RIGHT),
            Mistake(-0.29, "A wrong answer has probability 1 - p, not -p."),
            Mistake.when(lambda got: 0.75 < got < 0.8, ODDS_FROM_ONE),
            Mistake.when(lambda got: 0.65 < got < 0.7, NO_MEAN),
            Mistake.when(lambda got: 0.36 < got < 0.4, MINUS_MINUS),
            Mistake.when(
                lambda got: not 0 <= got <= 1,
                "A probability is from 0 to 1. Use `expit` for each answer, and multiply.",
            ),
        ],
    )


@check("simulate_answers")
def equal_students(student: Student) -> None:
    """In a class of equal students, the number of right answers varies as it should."""
    expect(student.simulate_answers).to_follow(
        lambda *_: binom(100, 0.377540669),
        on=CLASS,
        length=students,
        summary=Summary("the number of right answers", lambda got, *_: np.sum(got)),
        draws=60,
        mistakes=[
            Mistake(
                37.7540669,
                "Those are the probabilities. Use them to draw a 1 or a 0 for each student.",
            ),
            Mistake(
                0, "Nobody is ever right. Draw each answer at random, without rounding its chance."
            ),
            right_with(0.622459, "Right and wrong are swapped. A 1 should have probability p."),
            right_with(0.606531, "`np.exp` does not turn log-odds into a chance. Use `expit`."),
            right_with(0.924142, "Subtract the difficulty: a harder question lowers the chance."),
            right_with(0.331812, "`mean_ability` is given. It is not the mean of `abilities`."),
            right_with(0.24974, "The mean ability is missing from the log-odds."),
            right_with(0.154465, "Add the mean ability: a stronger class has better chances."),
            right_with(0.413382, "Use the mean ability that is given, not 0.75."),
            Mistake(
                lambda *_: binom(10_000, 0.377540669),
                "Each student answers once, so the first argument of `rng.binomial` is 1.",
            ),
            Mistake.when(
                lambda got, *_: set(got) == {0, 100},
                "The whole class shares one draw. Make a separate draw for each student.",
            ),
        ],
    )


@check("simulate_answers")
def own_abilities(student: Student) -> None:
    """In a class of very strong and very weak students, each answers by their own ability."""
    own = Mistake.when(lambda *_: True, OWN_ABILITY)
    expect(student.simulate_answers).to_follow(
        lambda *_: binom(20, 1),
        on=[(np.tile([40.0, -40.0], 20), 0.5, 0.25)],
        length=students,
        summary=Summary("the strong students' number right", lambda got, *_: np.sum(got[::2])),
        draws=4,
        mistakes=[own],
    )


@check("nudge_difficulty")
def small_classes(student: Student) -> None:
    """Right for a first guess of 0, and for a later guess."""
    expect(student.nudge_difficulty).to_match(
        [0.35, -0.99452],
        on=GUESSES,
        mistakes=[
            Mistake(
                [0.35, 0.20548],
                "That is the nudge alone. Add it to the current difficulty.",
                credit=0.5,
            ),
            Mistake(
                [0.35, -1.47452],
                "The prior's pull is missing: subtract the difficulty on top of the fraction.",
                credit=0.5,
            ),
            Mistake(
                [0.35, -1.95452],
                "The prior pulls towards 0: subtract the difficulty on top of the fraction.",
                credit=0.5,
            ),
            Mistake(
                [-0.35, -0.44548],
                "Take observed from expected: too few right answers mean a harder question.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, d, p, y: np.shape(got) == p.shape,
                "That is a number for each student. Add up the chances, and the answers, first.",
            ),
            Mistake(
                [0.35, -0.27452],
                "Only the nudge is divided. Add the current difficulty outside the fraction.",
                credit=0.5,
            ),
            Mistake(
                [0.466666666667, -0.971688888889],
                "n is the number of students, not of right answers. Use `len`.",
                credit=0.5,
            ),
            Mistake(
                [0.0875, -0.765753333333],
                "Expected and observed are sums, not means.",
                credit=0.5,
            ),
            Mistake(
                [-0.65, -1.39452],
                "Observed is the number of right answers, not the number of students.",
                credit=0.5,
            ),
            Mistake(
                [0.00921052631579, -1.19324078947],
                "76 fits only a class of 300. Take n from the arrays.",
                credit=0.5,
            ),
            Mistake(
                [1.04375, -0.178595833333],
                "Put brackets round all that you divide by.",
                credit=0.5,
            ),
            Mistake(
                [1.7, 0.142466666667],
                "The + 1 belongs inside the brackets that you divide by.",
                credit=0.5,
            ),
            Mistake(
                [0.7, -0.857533333333],
                "What you divide by lacks its + 1.",
                credit=0.5,
            ),
            Mistake(
                [0.875, -0.771916666667],
                "Divide n by 4 first, and add 1 afterwards.",
                credit=0.5,
            ),
            Mistake(
                [0.7, -1.4063],
                "Put brackets round the whole top of the fraction.",
                credit=0.5,
            ),
            Mistake(
                [-0.35, -1.40548],
                "You subtract the nudge. Add it to the current difficulty.",
                credit=0.5,
            ),
        ],
    )


@check("next_chance")
def averaged_over_levels(student: Student) -> None:
    """Her probability of a right answer, averaged over her possible levels."""
    one_level = (
        "That is for one level only. Find the chance at every level, and average with the weights."
    )
    expect(student.next_chance).to_equal(
        0.43443901,
        within=0.001,
        mistakes=[
            Mistake(0.4378, one_level),
            Mistake(0.4237, one_level),
            Mistake(
                0.0106,
                "The weights add up to 1 already, so take the sum of the products, not their mean.",
            ),
            Mistake(3.1691, "`ability_products` do not add up to 1. Use `ability_weights`."),
            Mistake(0.8137, "Subtract the difficulty: a harder question lowers the chance."),
            Mistake(
                -0.3075, "Those are log-odds. Put each level's through `expit` before you average."
            ),
            Mistake(0.2438, "That is for the hard question. The new one has difficulty 1."),
            Mistake(19.2911, "Multiply each level's chance by its weight, from `ability_weights`."),
            Mistake(0.4705, "That counts every level equally. Use `ability_weights`."),
            Mistake(0.2865, "Add the mean ability, 0.75, to the log-odds too."),
        ],
    )


def draw_questions(student: Student, truth: np.ndarray, estimates: np.ndarray) -> Any:
    """Demand each question at its place, in any style, and give the plot."""
    swapped = Mistake(
        (estimates, truth), "The axes are swapped. The horizontal values come first.", credit=0.5
    )
    plot = student.plot_recovery.plot(truth, estimates)
    expect(plot).to_show(truth, estimates, mistakes=[swapped])
    return plot


@check("plot_recovery")
def draws_the_questions(student: Student) -> None:
    """Draws each question at its place."""
    draw_questions(student, TRUTH, ESTIMATES)


@check("plot_recovery", weight=30)
def has_points(student: Student) -> None:
    """The questions are separate points."""
    expect(student.plot_recovery.plot(TRUTH, ESTIMATES)).to_show(
        TRUTH, ESTIMATES, styles=["points"]
    )


@check("plot_recovery", weight=10)
def has_the_line(student: Student) -> None:
    """Draws the line y = x."""
    fitted = Mistake(
        [0.0563909774, 0.84962406],
        "That is the fitted line. Draw the line on which the estimate equals the truth.",
    )
    example = Mistake(
        [1.75, 0.25], "That is the example's line. On yours, y equals x at both ends."
    )
    expect(student.plot_recovery.plot(TRUTH, ESTIMATES)).to_show_line(
        0, 1, mistakes=[fitted, example]
    )


@check("plot_recovery", weight=15)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_recovery.plot(TRUTH, ESTIMATES)).to_have_labels()


@check("shift_everything")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.shift_everything).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'right_then_wrong': False,
 'simulate_answers': False,
 'nudge_difficulty': False,
 'next_chance': False,
 'plot_recovery': False,
 'shift_everything': False,
 'compare_years': True}
PRACTICE = {'next_chance': True}
HINTS = {'right_then_wrong': 'Find p for each question from the formula. The first '
                     'answer has probability p, and the second 1 - p.',
 'simulate_answers': 'The formula for p works on the whole array of abilities '
                     'at once. Then draw as for the three towns.',
 'nudge_difficulty': 'Give names to expected, observed and n first. Put '
                     'brackets round the top of the fraction, and round the '
                     'bottom.',
 'next_chance': 'Work out the chance at each of the `levels`. Then multiply by '
                '`ability_weights`, and add up.',
 'plot_recovery': 'On the line y = x, a point has the same number across and '
                  'up. So give `plt.plot` the same numbers twice.'}
