import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect

from . import public

# Darts in every direction, half of them just inside or just outside the circle.
ANGLES = np.linspace(0.2, 6.2, 40)
RADII = np.resize([0.998, 1.002, 0.3, 0.8], 40)
X = np.append((RADII * np.cos(ANGLES)).clip(-1, 1), [0.95, -0.9, 0.75])
Y = np.append((RADII * np.sin(ANGLES)).clip(-1, 1), [0.9, 0.7, -0.85])
INSIDE = np.hypot(X, Y) < 1
WRONG_AREA = Mistake.when(
    lambda got, n: np.allclose(got * n / 4, np.round(got * n / 4)),
    "Darts land inside with the wrong probability. Draw x and y as decimals from the whole "
    "square, unrounded, and check the radius.",
)


@check("uniform_guess")
def middle(student: Student) -> None:
    """Close to the mean of uniform draws between -1 and 0."""
    lopsided = Mistake.when(lambda got: -1 < got < 0, "Uniform draws favour neither end.")
    expect(student.uniform_guess).to_equal((-1 + 0) / 2, within=0.05, mistakes=[lopsided])


@check("estimate_pi", if_printed=0.5)
def right_at_every_size(student: Student) -> None:
    """The circle's share is exactly right, for few darts and for many."""
    expect(student.estimate_pi).to_follow(
        smac.pi_distribution, on=[1, 7, 101, 10_007], mistakes=[*public.MISTAKES, WRONG_AREA]
    )


@check("plot_darts", weight=3)
def other_darts(student: Student) -> None:
    """Other darts are drawn rightly."""
    public.draw_darts(student, X, Y, INSIDE)


@check("plot_darts", weight=2)
def other_colours(student: Student) -> None:
    """They are coloured rightly, even close to the circle."""
    expect(public.draw_darts(student, X, Y, INSIDE)).to_colour(X, Y, by=INSIDE)


@check("darts_needed")
def square_root(student: Student) -> None:
    """How many more darts halve the error."""
    expect(student.darts_needed).to_choose(
        "d",
        mistakes=[
            Mistake("a", "Then 16 times the darts would cut the error to a 16th. It does not."),
            Mistake("b", "16 times the darts cut the error to a quarter, which is two halvings."),
            Mistake("c", "16 times the darts give two halvings. Split that into two equal steps."),
        ],
    )
