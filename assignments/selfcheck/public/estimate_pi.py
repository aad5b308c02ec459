from typing import Any

import numpy as np
from scipy.stats import binom

from selfcheck import Mistake, Scaled, Student, check, expect

X = np.array([0.1, -0.6, 0.9, -0.8, 0.0, 0.65, -0.95, 0.3])
Y = np.array([0.2, 0.7, 0.8, -0.7, -0.9, 0.6, 0.5, 0.45])
INSIDE = np.array([True, True, False, False, True, True, False, True])


def darts(n: int, inside: float = 0.785398163397448, times: float = 4) -> Scaled:
    return Scaled(binom(n, inside), times / n)


MISTAKES = [
    Mistake(np.pi, "That is π itself. Throw the darts, and return what they give."),
    Mistake(
        4,
        "Every dart counts as inside. Check that the circle just fits the square, that you compare "
        "`x**2 + y**2` with the squared radius, and that you count only the hits, as `len` does not.",
    ),
    Mistake(lambda n: darts(n, times=1), "That is the share inside. Multiply it by 4.", credit=0.5),
    Mistake(
        lambda n: darts(n, times=n),
        "That is the number of darts inside. Use 4 × the share.",
        credit=0.5,
    ),
    Mistake(
        lambda n: darts(n, times=4 * n),
        "That is 4 × the number inside. Divide it by n.",
        credit=0.5,
    ),
    Mistake(
        lambda n: darts(n, times=4 / n),
        "You divide by n twice: `np.mean` has already done it once.",
        credit=0.5,
    ),
    Mistake(
        lambda n: darts(n, times=2), "That is 2 × the share. The square's area is 4.", credit=0.5
    ),
    Mistake(
        lambda n: darts(n, times=np.pi),
        "You multiply the share by π. Multiply by 4 to estimate π.",
        credit=0.25,
    ),
    Mistake(
        lambda n: darts(n, 0.25),
        "Only a quarter of your darts count as inside. Draw decimals with `rng.uniform`, not whole "
        "numbers, and test for the circle, not for the triangle of the example.",
        credit=0.25,
    ),
    Mistake(
        lambda n: darts(n, 0.1963495),
        "Your circle is too small for your square. With a radius of 1, draw from -1 to 1.",
        credit=0.5,
    ),
    Mistake(
        lambda n: darts(n, 0.3926991),
        "Your circle is too small. Compare `x**2 + y**2` with 1.",
        credit=0.5,
    ),
    Mistake(lambda n: darts(n, 5 / 6), "Only one of x and y is squared. Square both.", credit=0.5),
    Mistake(lambda n: darts(n, 2 / 3), "Only one of x and y is squared. Square both.", credit=0.5),
    Mistake(
        lambda n: darts(n, 0.2146018),
        "You count the darts outside the circle, not inside.",
        credit=0.5,
    ),
    Mistake(
        lambda n: darts(n, 0.5),
        "Your region is a triangle or a diamond. Square x and y.",
        credit=0.5,
    ),
    Mistake(lambda n: darts(n, 0.75), "Square x and y separately, and then add them.", credit=0.5),
    Mistake(
        lambda n: darts(n, 0.875), "Your region has a straight edge. Square x and y.", credit=0.5
    ),
    Mistake(
        lambda n: darts(n, 0.71875),
        "`* 2` doubles a number. Write `** 2` to square it.",
        credit=0.5,
    ),
    Mistake(
        lambda n: darts(n, 0.7071068),
        "Your x and y are the same numbers, so all darts lie on a diagonal. Draw each separately.",
    ),
    Mistake(
        lambda n: darts(n, 0.3934693),
        "Those are normal draws, which spill over the square. Use uniform ones.",
        credit=0.5,
    ),
    Mistake(
        lambda n: darts(1),
        "The result is always 0 or 4, as for a single dart. Throw a new dart on each pass.",
        credit=0.25,
    ),
    Mistake(
        lambda n: Scaled(darts(1).counts, 4 / n),
        "Only one dart counts. Start the hits at 0 above the loop, add to them inside it, and "
        "`return` after it.",
        credit=0.5,
    ),
    Mistake(
        lambda n: Scaled(darts(n + 1).counts, 4 / n),
        "You throw n + 1 darts, but divide by n. Throw exactly n.",
        credit=0.5,
    ),
    Mistake(
        lambda n: Scaled(binom(n - 1, 0.7853982), 4 / n),
        "It is as if one dart could never hit. Throw all n (`range(1, n)` leaves one out), and draw "
        "both x and y at random (`np.linspace` starts on the square's edge).",
        credit=0.5,
    ),
    Mistake.when(
        lambda got, n: np.any(got < 0) or (n < 100 and np.isnan(got).any()),
        "You average the darts' positions. Take the mean of the comparison itself.",
    ),
    Mistake.when(
        lambda got, n: n > 1 or (len(set(got)) == len(got) and np.ptp(got) > 1),
        "You average heights or distances. Count each dart as either inside or outside.",
    ),
]


@check("uniform_guess")
def guess_is_a_number(student: Student) -> None:
    """`uniform_guess` is one number that such a mean could be."""
    comma = Mistake.when(
        lambda got: len(got) == 2, "Python writes decimals with a point, not a comma."
    )
    outside = Mistake.when(
        lambda got: not -1 < got < 0, "Every draw lies between -1 and 0, so their mean does too."
    )
    expect(student.uniform_guess).to_look_like(0.0, mistakes=[comma, outside])


@check("estimate_pi")
def random_darts(student: Student) -> None:
    """Varies as 4 times the share of n darts inside the circle does."""
    expect(student.estimate_pi).to_follow(darts, on=[1, 10, 499], mistakes=MISTAKES)


@check("estimate_pi")
def throws_the_darts(student: Student) -> None:
    """Draws a random x and y for each dart."""
    # A function that throws one dart has a slip of its own, and takes no short cut.
    if np.isin(student.estimate_pi(1000), [0, 4 / 1000, 4]).all():
        return
    expect(student.estimate_pi).to_draw(
        lambda n: 2 * n,
        on=[1000],
        hint="Throw each dart: draw its x and its y, and see whether it is inside. "
        "A draw that is told the chance of a hit already knows π.",
    )


def draw_darts(student: Student, x: np.ndarray, y: np.ndarray, inside: np.ndarray) -> Any:
    """Demand each dart at its place, in any style, and give the plot."""
    one_group = "Only the darts on one side of the circle are there. Draw the others too."
    mistakes = [Mistake((x[kept], y[kept]), one_group, credit=0.5) for kept in (inside, ~inside)]
    swapped = Mistake((y, x), "The axes are swapped. The horizontal values come first.", credit=0.5)
    plot = student.plot_darts.plot(x, y)
    expect(plot).to_show(x, y, mistakes=[*mistakes, swapped])
    return plot


@check("plot_darts")
def draws_the_darts(student: Student) -> None:
    """Draws each dart at its place."""
    draw_darts(student, X, Y, INSIDE)


@check("plot_darts", weight=30)
def has_points(student: Student) -> None:
    """The darts are separate points."""
    expect(student.plot_darts.plot(X, Y)).to_show(X, Y, styles=["points"])


@check("plot_darts", weight=15)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_darts.plot(X, Y)).to_have_labels()


@check("plot_darts", weight=10)
def has_two_colours(student: Student) -> None:
    """Darts inside the circle have one colour, and those outside another."""
    expect(student.plot_darts.plot(X, Y)).to_colour(
        X,
        Y,
        by=INSIDE,
        mistakes=[
            Mistake(abs(X) + abs(Y) < 1, "Your colours mark out a diamond. Square x and y."),
            Mistake(X + Y < 1, "Your colours part along a straight line. Square x and y."),
            Mistake(X * 2 + Y * 2 < 1, "`* 2` doubles a number. Write `** 2` to square it."),
            Mistake((X + Y) ** 2 < 1, "Square x and y separately, and then add them."),
            Mistake(
                Y < X / 2, "Check the condition: that is the line of the example, not the circle."
            ),
        ],
    )


@check("darts_needed")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.darts_needed).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'uniform_guess': False,
 'estimate_pi': False,
 'plot_darts': False,
 'darts_needed': False}
HINTS = {'estimate_pi': 'Follow the first three lines of the triangle example, inside '
                'your function. Change the range of the draws, their number '
                'and the condition. Then multiply the share by 4.',
 'plot_darts': 'Store the condition for being inside under a name, as the '
               'triangle example does with `below`. Then copy its two '
               '`plt.scatter` lines, with the `x` and `y` that your function '
               'is given.'}
