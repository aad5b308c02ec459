import numpy as np
import pandas as pd

import smac
from autograder.kit import Mistake, Student, check, expect

from . import reference

SNOW = smac.load_snow_dates()
# A made-up outbreak that crosses a new year, skips days, and has undated rows at either end and inside.
OUTBREAK = pd.DataFrame(
    {
        "date": pd.to_datetime(
            [None, "1848-12-27", "1848-12-30", None, "1849-01-02", "1849-01-03", "1849-01-09"]
        ),
        "attacks": [200, 3, 17, 400, 31, 9, 5],
        "deaths": [0, 1, 6, 2, 22, 0, 14],
    }
)
DATED = OUTBREAK.dropna().reset_index(drop=True)
RNG = np.random.default_rng(6)
PUMPS = pd.DataFrame(
    {
        "pump": [31, 4, 18, 9, 52, 2, 27],
        "label": [f"{letter} Street" for letter in "ABCDEFG"],
        "x": RNG.uniform(-5, 20, size=7),
        "y": RNG.uniform(0, 30, size=7),
    }
)
HOMES = RNG.uniform(-5, 30, size=(30, 2)).round(2).tolist()
HOMES += PUMPS[["x", "y"]].to_numpy().tolist()


@check("deadliest_day")
def most_deaths(student: Student) -> None:
    """The date with the most deaths."""
    expect(student.deadliest_day).to_equal(SNOW["date"][SNOW["deaths"].idxmax()])


@check("attacks_from")
def other_outbreak(student: Student) -> None:
    """Right for any start, and wherever the undated rows are."""
    starts = ["1849-01-02", "1849-01-09", "1848-12-31", "1848-12-01", "1849-02-01"]
    by_position = Mistake.when(
        lambda got, table, start: got >= 200 or got == reference.attacks_from(table[:-1], start),
        "An undated row need not be the last one. Choose rows by their date, not their position.",
    )
    expect(student.attacks_from).to_match(
        reference.attacks_from, on=[(OUTBREAK, start) for start in starts], mistakes=[by_position]
    )


@check("plot_daily_deaths", weight=2)
def other_dates(student: Student) -> None:
    """Another outbreak is drawn and coloured rightly, for another `start`."""
    plot = student.plot_daily_deaths.plot(DATED, "1849-01-03")
    expect(plot).to_show(DATED["date"], DATED["deaths"], styles=["stems", "bars"])
    fixed = Mistake([0] * len(DATED), "All days have one colour. Compare the dates with `start`.")
    expect(plot).to_colour(
        DATED["date"], DATED["deaths"], by=DATED["date"] >= "1849-01-03", mistakes=[fixed]
    )


@check("nearest_pump")
def other_pumps(student: Student) -> None:
    """Right for other pumps, numbered in any way, and for homes near and far."""
    counted = Mistake(
        lambda table, x, y: reference.nearest_pump(table.assign(pump=table.index + 1), x, y),
        "Pumps are not always numbered 1, 2, 3 and so on. Read the `pump` column.",
    )
    expect(student.nearest_pump).to_match(
        reference.nearest_pump, on=[(PUMPS, x, y) for x, y in HOMES], mistakes=[counted]
    )
