import numpy as np
from scipy.stats import binom

from autograder.kit import Mistake, Student, Summary, check, expect

from . import public, reference

RNG = np.random.default_rng(20)
MIXED = RNG.permutation(np.repeat([1.7, -0.9], [90, 150]))
CHANCES = RNG.beta(3, 2, size=75)


def expect_group(
    student: Student, name: str, ability: float, difficulty: float, mean: float
) -> None:
    """Within a mixed class, those of one ability get a binomial number right."""
    group = np.flatnonzero(np.isclose(MIXED, ability))

    def with_mean(mean_ability: float) -> object:
        return binom(len(group), reference.chance_right(ability, difficulty, mean_ability))

    expect(student.simulate_answers).to_follow(
        lambda *_: with_mean(mean),
        on=[(MIXED, difficulty, mean)],
        length=public.students,
        summary=Summary(f"the {name} students' number right", lambda got, *_: np.sum(got[group])),
        draws=80,
        mistakes=[
            Mistake(lambda *_: with_mean(0.75), "Use the mean ability that is given, not 0.75."),
            Mistake.when(
                lambda got, *_: np.ptp(got) > 0,
                "Each student's chance comes from their own ability, through `expit`. "
                "Keep the answers in the students' order.",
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
                (1 - easy) * hard, "Right and wrong are swapped. A right answer has probability p."
            ),
            Mistake(
                easy * (1 - reference.chance_right(0.5, -2, 0.75)),
                "Subtract the hard question's difficulty.",
            ),
            Mistake(easy - hard, "Put brackets round 1 - p before you multiply."),
            Mistake(easy, "That is the first answer alone. Multiply by the second's probability."),
            Mistake(
                1 - hard, "That is the second answer alone. Multiply by the first's probability."
            ),
        ],
    )


@check("simulate_answers")
def mixed_class(student: Student) -> None:
    """In a mixed class, strong and weak students each have their own chance."""
    expect_group(student, "strong", 1.7, difficulty=0.3, mean=-0.6)
    expect_group(student, "weak", -0.9, difficulty=-0.8, mean=1.9)


@check("nudge_difficulty")
def any_class(student: Student) -> None:
    """Right for one student, for many, and when nobody is right."""
    expect(student.nudge_difficulty).to_match(
        reference.nudge_difficulty,
        on=[
            (0.6, np.array([0.45]), np.array([1])),
            (2.3, CHANCES[:7], np.zeros(7, dtype=int)),
            (-0.35, CHANCES, np.random.default_rng(1).binomial(1, 0.8, size=75)),
        ],
    )


@check("plot_recovery", weight=2)
def other_questions(student: Student) -> None:
    """Other questions are drawn rightly."""
    truth, estimates = np.array([0.4, -2.1, 3.0, 1.2, -0.5]), np.array([0.9, -1.4, 2.2, 1.3, -1.0])
    plot = student.plot_recovery.plot(truth, estimates)
    expect(plot).to_show(truth, estimates, styles=["points"])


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
