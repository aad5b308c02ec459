import numpy as np
import pandas as pd

import smac
from autograder.kit import Mistake, Student, check, expect

from . import public, reference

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

OWN_TABLE = "You use the notebook's own table. Work from `table`, and not from `herschel`."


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
            Mistake(velocity.sum() / 13, "There are 14 rows: their labels start at 0.", credit=0.5),
            Mistake(
                velocity.head().mean(),
                "That is the mean of the first five rows. Use all 14.",
                credit=0.5,
            ),
            Mistake(velocity[1:].mean(), "The first row is missing. Use all 14.", credit=0.5),
            Mistake(velocity[:-1].mean(), "The last row is missing. Use all 14.", credit=0.5),
            Mistake(round(velocity.mean()), "That is rounded. Leave it unrounded."),
            Mistake(
                -velocity.mean(),
                "Every velocity is negative, so their mean is. Keep the sign.",
                credit=0.5,
            ),
            Mistake(velocity.median(), public.MEDIAN, credit=0.25),
            Mistake(velocity.sum(), "That is the sum, and not the mean.", credit=0.25),
            *(
                Mistake(
                    HERSCHEL[name].mean(),
                    "That is the mean of another column. Use `velocity`.",
                    credit=0.25,
                )
                for name in ("distance", "posangle")
            ),
            Mistake(
                HERSCHEL.mean(),
                "That is a mean for every column. Pick one column first.",
                credit=0.5,
            ),
            *Mistake.roundings(velocity.mean(), credit=0.75),
        ],
    )


@check("velocity_since", if_printed=0.5)
def other_star(student: Student) -> None:
    """Right for other stars, from their first year to their last."""
    calls = [(OTHER_STAR, year) for year in (1840, 1752, 1751, 1733, 1650)]
    expect(student.velocity_since).to_match(
        reference.velocity_since,
        on=[*calls, (THIRD_STAR, 1790), (THIRD_STAR, 1740)],
        mistakes=[
            Mistake(
                lambda t, year: reference.velocity_since(HERSCHEL, year), OWN_TABLE, credit=0.5
            ),
            Mistake(
                lambda t, year: t.velocity[HERSCHEL.year >= year].mean(), OWN_TABLE, credit=0.5
            ),
            *Mistake.roundings(reference.velocity_since, credit=0.75),
        ],
    )


@check("plot_velocity", weight=3)
def other_plot(student: Student) -> None:
    """The plot is right for another star."""
    herschel = Mistake((HERSCHEL["year"], HERSCHEL["velocity"]), OWN_TABLE, credit=0.25)
    public.expect_velocities(student, OTHER_STAR, herschel)
