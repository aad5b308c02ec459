import numpy as np

from autograder.kit import Mistake, Student, Summary, check, expect

from . import public

# Like a die's means, and for larger sizes than the notebook's, so that fixed axis limits hide them.
SIZES = np.geomspace(3, 50_000, 30).round().astype(int)
ESTIMATES = np.random.default_rng(2).normal(3.5, 1.7 / np.sqrt(SIZES))
UNSORTED = np.array([23, 2, 1])


@check("loop_result")
def hundredth_item(student: Student) -> None:
    """What `results[99]` holds."""
    expect(student.loop_result).to_choose(
        "c",
        mistakes=[
            Mistake("a", "A count would come from `np.sum`. The loop takes a mean."),
            Mistake("b", "Positions start at 0 but the sizes start at 1. What is `sizes[99]`?"),
            Mistake("d", "The mean is taken of `rolls == 6`, not of `rolls`."),
        ],
    )


@check("plot_convergence", weight=3)
def other_estimates(student: Student) -> None:
    """Other estimates are drawn rightly."""
    public.draw_estimates(student, SIZES, ESTIMATES, 3.5)


@check("plot_convergence", weight=2)
def other_truth(student: Student) -> None:
    """The line is right for another truth."""
    expect(public.draw_estimates(student, SIZES, ESTIMATES, 3.5)).to_mark(y=3.5)


@check("average_rolls", if_printed=0.5)
def any_sizes(student: Student) -> None:
    """Right for sizes that are out of order or repeated, and the die is fair."""
    sorted_first = Mistake(
        lambda sizes: public.mean_law(min(sizes)),
        "Keep the results in the order of `sizes`.",
        credit=0.5,
    )
    expect(student.average_rolls).to_follow(
        lambda sizes: public.mean_law(sizes[0]),
        on=[UNSORTED],
        length=len,
        summary=Summary("the first mean", lambda means, sizes: means[0]),
        draws=400,
        mistakes=[sorted_first],
    )
    public.expect_new_rolls(student, 3)
    # An unfair die can have the right mean. Single rolls show its faces.
    expect(student.average_rolls).to_follow(
        lambda sizes: public.mean_law(1),
        on=[np.full(100, 1)],
        length=len,
        draws=2500,
        mistakes=public.UNFAIR_DICE,
    )


@check("flips_needed")
def solves_for_n(student: Student) -> None:
    """The number of flips with a standard error of 0.002."""
    expect(student.flips_needed).to_equal(
        (0.5 / 0.002) ** 2,
        # Rounding up a float's last digit can add one flip.
        within=1,
        mistakes=[
            Mistake(0.5 / 0.002, "That is the square root of n. Square it.", credit=0.5),
            Mistake(
                2 * 0.5 / 0.002,
                "To undo a square root, square with `** 2`. `* 2` doubles.",
                credit=0.5,
            ),
            Mistake(
                (0.5 / 0.002) ** 0.5,
                "To undo a square root, square. You took another root.",
                credit=0.25,
            ),
            Mistake(
                0.5**2 / 0.002, "When you square the formula, square the 0.002 too.", credit=0.5
            ),
            Mistake(
                0.5 / 0.002**0.5, "0.002 is the standard error, not n. Solve the formula for n."
            ),
            Mistake(
                (0.5 / 0.02) ** 2, "That gives a standard error of 0.02, not 0.002.", credit=0.5
            ),
            Mistake(
                (0.5 / 0.0002) ** 2, "That gives a standard error of 0.0002, not 0.002.", credit=0.5
            ),
            Mistake(0.5 / 0.002**2, "When you square the formula, square the 0.5 too.", credit=0.5),
            Mistake(
                (1 / 0.002) ** 2,
                "That makes two standard errors 0.002. We asked for one.",
                credit=0.5,
            ),
        ],
    )
