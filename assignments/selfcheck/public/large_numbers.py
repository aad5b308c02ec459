from functools import cache
from typing import Any

import numpy as np
from scipy.stats import binom, chisquare, rv_discrete

from selfcheck import Mistake, Scaled, Student, Summary, check, expect, fail

SIZES = np.array([1, 10, 100, 1000])
ESTIMATES = np.array([1.0, 0.3, 0.46, 0.39])
TRUTH = 0.4
WHOLE = (
    "Every result is a whole number. Take the mean, unrounded. An array like `sizes` "
    "drops decimals, so collect the means in a list or in `np.zeros`."
)


@cache
def total_law(
    weights: tuple[int, ...], low: int = 1, high: int = 6, faces: tuple[float, ...] = ()
) -> rv_discrete:
    """The exact law of a total of dice, each of which counts as often as its weight says.

    The dice are fair, unless `faces` gives each face's chance.
    """
    chances = np.ones(1)
    for weight in weights:
        die = np.zeros(weight * high + 1)
        die[weight * low :: weight] = faces or 1 / (high - low + 1)
        chances = np.convolve(chances, die)
    totals = np.flatnonzero(chances)
    return rv_discrete(values=(totals, chances[totals]))


def mean_law(size: int, low: int = 1, high: int = 6) -> Scaled:
    return Scaled(total_law((1,) * size, low, high), 1 / size)


def all_rolls(sizes: np.ndarray) -> rv_discrete:
    return total_law((1,) * sum(sizes))


def highest_law(sizes: np.ndarray) -> rv_discrete:
    return rv_discrete(values=(range(1, 7), np.diff((np.arange(7) / 6) ** sizes[0])))


def rounded_law(sizes: np.ndarray) -> Scaled:
    """The mean of decimals from 1 to 6, each rounded to a face."""
    return Scaled(total_law((1,) * sizes[0], faces=(0.1, 0.2, 0.2, 0.2, 0.2, 0.1)), 1 / sizes[0])


def whole_law(sizes: np.ndarray) -> rv_discrete:
    """The mean of the rolls without its decimals."""
    totals = all_rolls(sizes[:1])
    return rv_discrete(values=(range(1, 7), np.bincount(totals.xk // sizes[0], totals.pk)[1:]))


def uneven_faces(got: np.ndarray, sizes: np.ndarray) -> bool:
    """Single rolls clearly favour some faces. Larger sizes need only give means of whole numbers."""
    if sizes[0] > 1:
        return np.allclose(got * sizes[0], np.round(got * sizes[0]))
    counts = [np.sum(got == face) for face in range(1, 7)]
    return sum(counts) == len(got) > max(counts) and chisquare(counts).pvalue < 1e-3


UNFAIR_DICE = [
    Mistake(
        rounded_law,
        "Your die shows 1 and 6 half as often as the other faces, as rounded decimals do. "
        "Use `rng.integers`.",
        credit=0.5,
    ),
    Mistake.when(
        uneven_faces,
        "Your die is not fair: some faces come up more often than others.",
    ),
]
TOTAL = Summary("the total of all the rolls", lambda means, sizes: means @ sizes)


@check("loop_result")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.loop_result).to_be_one_of("a", "b", "c", "d")


def draw_estimates(student: Student, sizes: np.ndarray, estimates: np.ndarray, truth: float) -> Any:
    """Demand the estimates at their sizes, and give the plot."""
    hint = "Give `sizes` itself as the x values, not its logs or its positions. Then set the scale."
    places = np.log(sizes), np.log10(sizes), np.arange(len(sizes))
    plot = student.plot_convergence.plot(sizes, estimates, truth)
    expect(plot).to_show(
        sizes,
        estimates,
        styles=["line", "points"],
        mistakes=[
            *(Mistake((x, estimates), hint, credit=0.5) for x in places),
            Mistake(
                (estimates, sizes),
                "The axes are swapped. The horizontal values come first.",
                credit=0.5,
            ),
        ],
    )
    return plot


@check("plot_convergence")
def draws_the_estimates(student: Student) -> None:
    """Draws the estimates against the sizes."""
    draw_estimates(student, SIZES, ESTIMATES, TRUTH)
    # Limits that suit one set of estimates would hide these.
    draw_estimates(student, 60 * SIZES, 10 * ESTIMATES, 10 * TRUTH)


@check("plot_convergence", weight=30)
def has_a_log_axis(student: Student) -> None:
    """The horizontal axis, and only that one, has a log scale."""
    expect(student.plot_convergence.plot(SIZES, ESTIMATES, TRUTH)).to_use_scale(x="log")


@check("plot_convergence", weight=10)
def marks_the_truth(student: Student) -> None:
    """There is a horizontal line at the truth."""
    expect(student.plot_convergence.plot(SIZES, ESTIMATES, TRUTH)).to_mark(y=TRUTH)


@check("plot_convergence", weight=15)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_convergence.plot(SIZES, ESTIMATES, TRUTH)).to_have_labels()


@check("average_rolls")
def one_size(student: Student) -> None:
    """For one size, varies as the mean of that many rolls does."""
    expect(student.average_rolls).to_follow(
        lambda sizes: mean_law(sizes[0]),
        on=[np.array([1]), np.array([7])],
        length=len,
        mistakes=[
            Mistake(
                3.5, "3.5 is what we expect on average. Roll the die, and return what it gives."
            ),
            Mistake(
                lambda sizes: mean_law(sizes[0], high=5),
                "Your die never shows a 6: `rng.integers(a, b)` leaves `b` out.",
                credit=0.5,
            ),
            Mistake(
                lambda sizes: mean_law(sizes[0], high=7),
                "Your die can show a 7: `random.randint(a, b)` includes `b`.",
                credit=0.5,
            ),
            Mistake(
                lambda sizes: mean_law(sizes[0], low=0, high=5),
                "Your die runs from 0 to 5. Its faces should be 1 to 6.",
                credit=0.5,
            ),
            Mistake(
                lambda sizes: mean_law(sizes[0], low=0),
                "Your die can show a 0. Its faces should be 1 to 6.",
                credit=0.5,
            ),
            Mistake(
                lambda sizes: mean_law(sizes[0], low=2),
                "Your die never shows a 1. Its faces should be 1 to 6.",
                credit=0.5,
            ),
            Mistake(
                lambda sizes: mean_law(sizes[0] + 1),
                "You roll once too often. Roll exactly as many times as the size says.",
                credit=0.5,
            ),
            Mistake(
                highest_law,
                "That is the highest roll, as in the example. Take the mean of the rolls.",
                credit=0.25,
            ),
            Mistake(
                lambda sizes: all_rolls(sizes[:1]),
                "That is the total of the rolls. Take their mean.",
                credit=0.5,
            ),
            Mistake(
                lambda sizes: Scaled(binom(sizes[0], 1 / 6), 1 / sizes[0]),
                "That is the share of sixes. Take the mean of the faces themselves.",
                credit=0.25,
            ),
            Mistake(
                lambda sizes: mean_law(1),
                "Each result is a single roll. Roll as many times as the size says: the item of `sizes`, "
                "not its position.",
                credit=0.25,
            ),
            *UNFAIR_DICE,
            Mistake(whole_law, WHOLE, credit=0.5),
            Mistake.when(
                lambda got, sizes: np.all(got % 1 == 0) and np.ptp(got) > 0,
                WHOLE,
            ),
            Mistake.when(
                lambda got, sizes: len(set(got)) == len(got),
                "Your rolls are decimals. A die shows whole numbers, so use `rng.integers`.",
            ),
            Mistake.raising(
                IndexError,
                "A position is out of range. `for n in sizes` gives the sizes themselves, not "
                "their positions.",
            ),
        ],
    )


@check("average_rolls")
def new_rolls_for_each_size(student: Student) -> None:
    """Each size gets new rolls of its own."""
    # With the sizes 5 to 9, shared rolls count five times over, and the later ones less often.
    shared = Mistake(
        lambda sizes: total_law((5, 5, 5, 5, 5, 4, 3, 2, 1)),
        "Your samples share their rolls, as in a running mean. Roll afresh for each size.",
    )
    carried = Mistake.when(
        lambda totals, sizes: np.mean(totals) > 6 * sum(sizes),
        "Your total carries over from one size to the next. Start it at 0 for each size.",
    )
    expect(student.average_rolls).to_follow(
        all_rolls,
        on=[np.array([7, 5, 9, 6, 8])],
        length=len,
        summary=TOTAL,
        mistakes=[shared, carried],
    )


def expect_new_rolls(student: Student, size: int) -> None:
    if np.ptp(student.average_rolls(np.full(40, size))) == 0:
        fail(
            f"For 40 sizes that are all {size}, `average_rolls` gave the same mean 40 times.",
            "Equal sizes get the same result. Roll afresh for each item of `sizes`.",
        )


@check("average_rolls")
def equal_sizes(student: Student) -> None:
    """Equal sizes get new rolls too."""
    expect_new_rolls(student, 4)


@check("error_at_400")
def four_hundred_flips(student: Student) -> None:
    """The standard error for 400 flips."""
    expect(student.error_at_400).to_equal(
        0.025,
        mistakes=[
            Mistake(0.00125, "The square root is missing."),
            Mistake(0.0025, "The formula starts from 0.5. The 0.05 is its result for 100 flips."),
            Mistake(
                0.0125, "Four times the flips don't give a quarter of the error. Use the formula."
            ),
            Mistake(0.05, "That is for 100 flips, or two standard errors for 400. Give just one."),
            Mistake((0.5 / 400) ** 0.5, "Only n belongs under the square root."),
        ],
    )


@check("flips_needed")
def is_a_number(student: Student) -> None:
    """`flips_needed` is one number, with none of the usual slips."""
    not_a_count = Mistake.when(
        lambda got: got < 1, "That is less than one flip. Solve the formula for n."
    )
    comma = Mistake.when(
        lambda got: len(got) == 2, "A comma makes two numbers. Write the number without one."
    )
    expect(student.flips_needed).to_look_like(1, mistakes=[not_a_count, comma])


# fmt: off
IS_WRITTEN = {'loop_in_words': True,
 'loop_result': False,
 'plot_convergence': False,
 'average_rolls': False,
 'error_at_400': False,
 'flips_needed': False}
PRACTICE = {'error_at_400': True}
HINTS = {'plot_convergence': 'Copy the cell above into your function, without '
                     '`plt.show()`. Use the three parameters in place of '
                     '`sizes`, `results` and `1 / 6`, and add the line that '
                     'sets the scale.',
 'average_rolls': 'First write a small function like `highest_roll` that '
                  'returns the mean of `n` rolls. Then have `average_rolls` '
                  'call it for each `n` in `sizes`, with a list comprehension.',
 'error_at_400': 'Put 400 in place of n in the formula above. `np.sqrt` takes '
                 'the square root.',
 'flips_needed': 'Work backwards in two steps. What must 0.5 be divided by to '
                 'give 0.002? That number is the square root of the number of '
                 'flips.'}
