import numpy as np
import pandas as pd

import smac
from autograder.kit import Mistake, Student, check, expect

from . import reference

HERSCHEL = smac.load_virginis()
# A made-up star that turns back, so that no trick with the sign passes.
OTHER_STAR = pd.DataFrame(
    {
        "year": [1701, 1733, 1750, 1752, 1790, 1811, 1840],
        "posangle": np.linspace(200, 140, 7),
        "distance": np.linspace(4, 13, 7),
        "velocity": [-3.217, -1.409, -0.883, 0.0, 0.352, 2.771, 1.106],
    }
)
# Its velocities repeat, and it has a late year. The years rise, as in every table that students see.
THIRD_STAR = OTHER_STAR.assign(
    year=[1701, 1733, 1752, 1790, 1811, 1840, 2011],
    velocity=[0.352, -3.217, -0.883, -0.883, -2.771, -0.883, 1.409],
)
REPEATS = "Rows may have the same velocity. Each of them counts, so do not drop repeats."
LAST_YEAR = "The latest year is missing. Keep every row from `year` on, however late it is."


@check("virginis")
def whole_table(student: Student) -> None:
    """Holds Herschel's table, unchanged."""
    expect(student.virginis).to_equal(HERSCHEL)


@check("average_velocity")
def plain_mean(student: Student) -> None:
    """The plain mean of the 14 velocities."""
    velocity = HERSCHEL["velocity"]
    expect(student.average_velocity).to_equal(
        velocity.mean(),
        mistakes=[
            Mistake(velocity.sum() / 13, "There are 14 rows: their labels start at 0."),
            Mistake(velocity.head().mean(), "That is the mean of the first five rows. Use all 14."),
            Mistake(velocity[1:].mean(), "The first row is missing. Use all 14."),
            Mistake(velocity[:-1].mean(), "The last row is missing. Use all 14."),
            Mistake(round(velocity.mean()), "That is rounded. Leave it unrounded."),
        ],
    )


@check("velocity_since")
def other_star(student: Student) -> None:
    """Right for other stars, from their first year to their last."""
    expect(student.velocity_since).to_match(
        reference.velocity_since,
        on=[(OTHER_STAR, year) for year in (1840, 1752, 1751, 1733, 1650)],
        mistakes=[
            Mistake(lambda t, year: reference.velocity_since(t[t.year < 1840], year), LAST_YEAR)
        ],
    )
    expect(student.velocity_since).to_match(
        reference.velocity_since,
        on=[(THIRD_STAR, 1790), (THIRD_STAR, 1740)],
        mistakes=[
            Mistake(lambda t, year: (v := t[t.year >= year].velocity).sum() / v.nunique(), REPEATS),
            Mistake(lambda t, year: t[t.year >= year].velocity.unique().mean(), REPEATS),
            Mistake(lambda t, year: reference.velocity_since(t[:-1], year), LAST_YEAR),
        ],
    )


@check("plot_velocity", weight=3)
def other_plot(student: Student) -> None:
    """The plot is right for another star."""
    expect(student.plot_velocity.plot(OTHER_STAR)).to_show(
        OTHER_STAR["year"], OTHER_STAR["velocity"], styles=["line", "points"]
    )
