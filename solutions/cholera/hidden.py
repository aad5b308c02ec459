import itertools

import numpy as np
import pandas as pd

from autograder.kit import Mistake, Student, check, expect

from . import public, reference

# A made-up outbreak that crosses a new year, skips days, and has undated rows at either end and inside.
OUTBREAK = pd.DataFrame(
    {
        "date": pd.to_datetime(
            [None, "1848-12-27", "1848-12-30", None, "1849-01-02", "1849-01-03", "1849-01-09"]
        ),
        "attacks": [200, 3, 17, 400, 31, 9, 5],
        "deaths": [0, 1, 6, 2, 22, 8, 14],
    }
)
DATED = OUTBREAK.dropna().reset_index(drop=True)
# Its counts repeat, and it has a late day. The dates rise, as in the table that students see.
LATER_YEARS = pd.DataFrame(
    {
        "date": pd.to_datetime(["1854-09-03", "1854-10-02", "1866-07-21", "2010-10-22", None]),
        "attacks": [5, 12, 12, 70, 300],
        "deaths": [1, 3, 4, 9, 0],
    }
)
RNG = np.random.default_rng(6)
PUMPS = pd.DataFrame(
    {
        "pump": [31, 4, 18, 9, 52, 2, 27],
        "label": [f"{letter} Street" for letter in "ABCDEFG"],
        "x": RNG.uniform(6, 18, size=7),
        "y": RNG.uniform(5, 18, size=7),
    }
)
HOMES = [
    *RNG.uniform(6, 18, size=(12, 2)).round(2).tolist(),
    [9, 14],
    [PUMPS["x"][6], PUMPS["y"][6]],
]
# A slightly wrong distance shows for homes that are almost halfway between two pumps.
for one, other in itertools.pairwise(PUMPS[["x", "y"]].to_numpy()):
    HOMES += [(one + share * (other - one)).round(3).tolist() for share in (0.495, 0.505)]


@check("deadliest_day")
def most_deaths(student: Student) -> None:
    """The date with the most deaths."""
    dates, row = reference.SNOW["date"], reference.SNOW["deaths"].idxmax()
    late = Mistake(dates[row + 1], "That is one row too far. Use the label from `idxmax` as it is.")
    fewest = Mistake(
        dates[reference.SNOW["deaths"].idxmin()],
        "That day had the fewest deaths. Use `idxmax`.",
        credit=0.25,
    )
    expect(student.deadliest_day).to_equal(
        dates[row],
        mistakes=[
            late,
            fewest,
            Mistake(dates[reference.SNOW["attacks"].idxmax()], public.MOST_ATTACKS, credit=0.25),
            Mistake(
                row,
                "That is the row's label. Use `.loc` to read the `date` in that row.",
                credit=0.5,
            ),
            Mistake(
                reference.SNOW["deaths"].max(),
                "That is the number of deaths. Read the `date` of that row.",
                credit=0.25,
            ),
        ],
    )


@check("attacks_from", if_printed=0.5)
def other_outbreak(student: Student) -> None:
    """Right for any start, and wherever the undated rows are."""
    starts = ["1849-01-02", "1849-01-09", "1848-12-31", "1848-12-01", "1849-02-01"]
    calls = [(OUTBREAK, start) for start in starts]
    calls += [(LATER_YEARS, "1854-09-01"), (LATER_YEARS, "1854-10-02")]
    mask = Mistake(
        lambda t, start: t.attacks[reference.SNOW.date >= start].sum(),
        "You compare the dates of `days`. Take them from `table`.",
        credit=0.5,
    )
    cut_off = [
        Mistake(
            lambda t, start, end=end: reference.attacks_from(t[t.date <= end], start),
            public.LAST_DAYS,
            credit=0.5,
        )
        for end in ("1854-09-30", "1854-12-31", "2000-01-01")
    ]
    expect(student.attacks_from).to_match(
        reference.attacks_from, on=calls, mistakes=[*cut_off, mask]
    )


@check("plot_daily_deaths", weight=3)
def other_dates(student: Student) -> None:
    """Another outbreak is drawn rightly."""
    public.draw_deaths(student, DATED, "1849-01-03")


@check("plot_daily_deaths", weight=2)
def other_colours(student: Student) -> None:
    """It is coloured rightly, for another `start`."""
    plot = public.draw_deaths(student, DATED, "1849-01-03")
    fixed = Mistake([0] * len(DATED), "All days have one colour. Compare the dates with `start`.")
    expect(plot).to_colour(
        DATED["date"], DATED["deaths"], by=DATED["date"] >= "1849-01-03", mistakes=[fixed]
    )


@check("nearest_pump", if_printed=0.5)
def other_pumps(student: Student) -> None:
    """Right for other pumps, numbered in any way, and for homes all over the map."""
    expect(student.nearest_pump).to_match(
        reference.nearest_pump, on=[(PUMPS, x, y) for x, y in HOMES]
    )
