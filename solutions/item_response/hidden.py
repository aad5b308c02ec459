import numpy as np
from scipy.stats import binom

from autograder.kit import Mistake, Scaled, Student, Summary, check, expect

from . import public, reference

RNG = np.random.default_rng(20)
MIXED = RNG.permutation(np.repeat([1.7, -0.9], [90, 150]))
CHANCES = RNG.beta(3, 2, size=75)
TRUTH, ESTIMATES = np.array([0.4, -2.1, 3.0, 1.2, -0.5]), np.array([0.9, -1.4, 2.2, 1.3, -1.0])


def expect_group(
    student: Student, name: str, ability: float, difficulty: float, mean: float
) -> None:
    """Within a mixed class, those of one ability get a binomial number right."""
    group = np.flatnonzero(np.isclose(MIXED, ability))

    size, p = len(group), reference.chance_right(ability, difficulty, mean)

    def with_mean(mean_ability: float) -> object:
        return binom(size, reference.chance_right(ability, difficulty, mean_ability))

    expect(student.simulate_answers).to_follow(
        lambda *_: with_mean(mean),
        on=[(MIXED, difficulty, mean)],
        length=public.students,
        summary=Summary(f"the {name} students' number right", lambda got, *_: np.sum(got[group])),
        draws=80,
        mistakes=[
            Mistake(
                lambda *_: with_mean(0.75),
                "Use the mean ability that is given, not 0.75.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got, *_: np.ptp(got) > 0,
                public.OWN_ABILITY,
            ),
            Mistake(lambda *_: with_mean(0), "Your log-odds lack the mean ability.", credit=0.5),
            Mistake(lambda *_: with_mean(-mean), "You subtract the mean ability.", credit=0.5),
            Mistake(
                lambda *_: with_mean(MIXED.mean()), "You take the mean of `abilities`.", credit=0.5
            ),
            Mistake(
                lambda *_: with_mean(mean + 2 * difficulty), "You add the difficulty.", credit=0.5
            ),
            Mistake(lambda *_: binom(size, 1 - p), "Your 1 stands for a wrong answer.", credit=0.5),
            Mistake(
                lambda *_: Scaled(binom(1, p), size),
                "The class shares one draw. Make one for each student.",
                credit=0.5,
            ),
            Mistake(
                lambda *_: Scaled(binom(1, 1), size * p),
                "Those are the probabilities. Draw a 1 or a 0 with each.",
                credit=0.25,
            ),
        ],
    )


@check("right_then_wrong")
def product_of_two(student: Student) -> None:
    """The probability of one right answer and one wrong one."""
    easy, hard = (reference.chance_right(0.5, difficulty, 0.75) for difficulty in (-1, 2))
    expect(student.right_then_wrong).to_equal(
        easy * (1 - hard),
        within=0.005,
        mistakes=[
            Mistake(
                (1 - easy) * hard,
                "Right and wrong are swapped. A right answer has probability p.",
                credit=0.5,
            ),
            Mistake(
                easy * (1 - reference.chance_right(0.5, -2, 0.75)),
                "Subtract the hard question's difficulty.",
                credit=0.5,
            ),
            Mistake(easy - hard, "Put brackets round 1 - p before you multiply.", credit=0.5),
            Mistake(
                easy,
                "That is the first answer alone. Multiply by the second's probability.",
                credit=0.25,
            ),
            Mistake(
                1 - hard,
                "That is the second answer alone. Multiply by the first's probability.",
                credit=0.25,
            ),
            Mistake(easy * hard, public.BOTH_RIGHT, credit=0.5),
            Mistake(easy * reference.chance_right(1, -0.75, 0), public.ODDS_FROM_ONE, credit=0.5),
            Mistake(
                reference.chance_right(0.5, -1, 0) * (1 - reference.chance_right(0.5, 2, 0)),
                public.NO_MEAN,
                credit=0.5,
            ),
            Mistake(
                reference.chance_right(0.5, 1, 0.75) * (1 - hard), public.MINUS_MINUS, credit=0.5
            ),
            Mistake(
                easy + 1 - hard, "Both must happen, so multiply their probabilities.", credit=0.5
            ),
        ],
    )


@check("simulate_answers", if_printed=0.5)
def mixed_class(student: Student) -> None:
    """In a mixed class, strong and weak students each have their own chance."""
    expect_group(student, "strong", 1.7, difficulty=0.3, mean=-0.6)
    expect_group(student, "weak", -0.9, difficulty=-0.8, mean=1.9)


@check("nudge_difficulty", if_printed=0.5)
def any_class(student: Student) -> None:
    """Right for one student, for many, and when nobody is right."""
    expect(student.nudge_difficulty).to_match(
        reference.nudge_difficulty,
        on=[
            (0.6, np.array([0.45]), np.array([1])),
            (2.3, CHANCES[:7], np.zeros(7, dtype=int)),
            (-0.35, CHANCES, np.random.default_rng(1).binomial(1, 0.8, size=75)),
        ],
        mistakes=Mistake.roundings(reference.nudge_difficulty, credit=0.75),
    )


@check("plot_recovery", weight=3)
def other_questions(student: Student) -> None:
    """Other questions are drawn rightly."""
    public.draw_questions(student, TRUTH, ESTIMATES)


@check("plot_recovery", weight=2)
def other_line(student: Student) -> None:
    """The line y = x is there for them too."""
    expect(public.draw_questions(student, TRUTH, ESTIMATES)).to_show_line(0, 1)


@check("shift_everything")
def only_differences_count(student: Student) -> None:
    """What a stronger class and a harder exam do together."""
    cancel = "Put both changes into the log-odds: one is added, and the other subtracted."
    expect(student.shift_everything).to_choose(
        "a",
        mistakes=[
            Mistake("b", cancel),
            Mistake("c", cancel),
            Mistake("d", "Every student's log-odds change by the same amount. By how much?"),
        ],
    )
