from typing import Any

import numpy as np
import pandas as pd

from autograder.kit import Mistake, Student, check, expect, fail

from . import reference

# A made-up outbreak, and made-up pumps.
DAYS = pd.DataFrame(
    {
        "date": pd.to_datetime(
            ["1854-09-06", None, "1854-09-07", "1854-09-08", "1854-09-09", None]
        ),
        "attacks": [8, 100, 4, 2, 11, 50],
        "deaths": [3, 0, 9, 7, 5, 0],
    }
)
DATED = DAYS.dropna().reset_index(drop=True)
LONG_OUTBREAK = DATED.assign(
    date=DATED["date"] + pd.to_timedelta([0, 0, 0, 60_000], "D"), attacks=[8, 4, 4, 11]
)
PUMPS = pd.DataFrame(
    {
        "pump": [21, 35, 28, 14],
        "label": ["Mill Lane", "Market", "Church", "Bridge"],
        "x": [3.0, 5.0, 1.0, 12.0],
        "y": [3.0, 0.0, 9.0, 6.0],
    }
)
HOMES = [(0.0, 0.0), (4.0, 8.0), (10.0, 8.0), (7.0, 1.0), (8.0, 4.5), (0.5, 5.0)]
UNDATED = 'Rows with no date are counted. "Not before" is not the same as "on or after".'
MINUS = "You subtract one squared gap from the other. Add them."
DISTANCE = "That is a distance. Return the number of the pump that is so near."
EARLIER = "Those are the earlier days. Turn the comparison round."
MOST_ATTACKS = "That day had the most attacks. Use `deaths`."
LAST_DAYS = "The latest days are missing. Keep every row from `start` on, however late it is."
DISTANCES = np.array([8.57, 8.58, 7.52, 8.32, 5.92, 4.17, 1.82, 2.9, 2.55, 4.5, 6.92, 6.37, 5.74])


@check("deadliest_day")
def is_a_date(student: Student) -> None:
    """`deadliest_day` is one date, with none of the usual slips."""
    expect(student.deadliest_day).to_look_like(
        np.datetime64("1854-01-01"),
        mistakes=[
            Mistake.when(
                lambda got: pd.Timestamp(got).is_month_start and pd.Timestamp(got).year == 1854,
                MOST_ATTACKS,
            ),
            Mistake(np.datetime64("1854-09-30"), "That is the last date, not the worst day."),
            Mistake.when(
                lambda got: 1800 < got < 1854,
                "Without quotes, Python subtracts. Write the date as text, with its year first.",
            ),
            Mistake.when(
                lambda got: 50 < got < 1000,
                "That is the number of deaths. Read the `date` of that row.",
            ),
            Mistake.when(
                lambda got: "deaths" in got.index, "That is the whole row. Read only its `date`."
            ),
            Mistake.when(
                lambda got: isinstance(got, int),
                "That may be the row's label. Use `.loc` to read the `date` in that row.",
            ),
        ],
    )


@check("attacks_from")
def small_outbreak(student: Student) -> None:
    """Right for a small table with undated rows."""
    expect(student.attacks_from).to_match(
        reference.attacks_from,
        on=[
            (DAYS, "1854-09-08"),
            (DAYS, "1854-09-07"),
            (DAYS, "1854-09-02"),
            (LONG_OUTBREAK, "1854-09-07"),
        ],
        mistakes=[
            Mistake(lambda t, start: t[~(t.date < start)].attacks.sum(), UNDATED, credit=0.5),
            Mistake(
                lambda t, start: t[:-1].attacks.sum() - t[t.date < start].attacks.sum(),
                "An undated row need not be the last one. Choose rows by their date, not their "
                "position.",
                credit=0.5,
            ),
            Mistake(
                lambda t, start: t[t.date > start].attacks.sum(),
                "The day `start` itself counts too. Use `>=`, not `>`.",
                credit=0.5,
            ),
            Mistake(
                lambda t, start: t[t.date >= start].deaths.sum(),
                "Those are the deaths. Add up the `attacks`.",
                credit=0.5,
            ),
            Mistake(lambda t, start: t[t.date < start].attacks.sum(), EARLIER, credit=0.5),
            Mistake(lambda t, start: t[t.date <= start].attacks.sum(), EARLIER, credit=0.5),
            Mistake(
                lambda t, start: (t.date >= start).sum(),
                "That is the number of days. Add up their `attacks`.",
                credit=0.25,
            ),
            Mistake(
                lambda t, start: t[t.date >= start].attacks.mean(),
                "That is the mean for a day. Take the sum.",
                credit=0.5,
            ),
            Mistake(
                lambda t, start: t[t.date == start].attacks.sum(),
                "That is one day only. Keep the later ones too.",
                credit=0.5,
            ),
            Mistake(
                lambda t, start: t.attacks.sum(),
                "That is the total of all rows. Add up only those that you keep.",
                credit=0.25,
            ),
            Mistake(
                lambda t, start: t.dropna().attacks.sum(),
                "That is the total of all dated rows. Keep only those from `start` on.",
                credit=0.25,
            ),
            Mistake(
                lambda t, start: reference.attacks_from(reference.SNOW, start),
                "You use the notebook's own table. Work from `table`.",
                credit=0.5,
            ),
            Mistake(
                lambda t, start: reference.attacks_from(t, "1854-09-08"),
                "Your date is fixed. Compare with `start`.",
                credit=0.5,
            ),
            Mistake(
                lambda t, start: reference.attacks_from(t[t.date <= "1854-09-30"], start),
                LAST_DAYS,
                credit=0.5,
            ),
            Mistake(
                lambda t, start: t[t.date >= start].attacks.unique().sum(),
                "Days may have the same number of attacks. Each counts, so do not drop repeats.",
                credit=0.5,
            ),
        ],
    )


def draw_deaths(student: Student, table: pd.DataFrame, start: str) -> Any:
    """Demand each day's deaths at its date, in any style, and give the plot."""
    date, deaths, attacks = table["date"], table["deaths"], table["attacks"]
    early, other = date < start, date != start
    slips = [
        (date, attacks, "Those are the attacks. Draw the deaths."),
        (date, deaths.where(early, attacks), "The later days show the attacks. Draw the deaths."),
        (date, attacks.where(early, deaths), "The earlier days show the attacks. Draw the deaths."),
        (
            date[early],
            deaths[early],
            "Only the days before `start` are there. Draw the later ones too.",
        ),
        (
            date[~early],
            deaths[~early],
            "Only the days from `start` on are there. Draw the earlier ones too.",
        ),
        (
            date[other],
            deaths[other],
            "The day `start` is in neither group. Use `>=` for the later one.",
        ),
    ]
    plot = student.plot_daily_deaths.plot(table, start)
    mistakes = [Mistake((x, y), hint, credit=0.5) for x, y, hint in slips]
    expect(plot).to_show(date, deaths, mistakes=mistakes)
    return plot


@check("plot_daily_deaths")
def draws_the_deaths(student: Student) -> None:
    """Draws each day's deaths at its date."""
    draw_deaths(student, DATED, "1854-09-08")


@check("plot_daily_deaths", weight=30)
def has_stems(student: Student) -> None:
    """The deaths stand above their dates, as stems or bars."""
    plot = student.plot_daily_deaths.plot(DATED, "1854-09-08")
    expect(plot).to_show(DATED["date"], DATED["deaths"], styles=["stems", "bars"])
    layers = [layer for panel in plot.data_panels for layer in panel.layers]
    if all(layer.sideways for layer in layers if layer.kind in ("stems", "bars", "steps")):
        fail("The deaths lie beside their dates, not above them.", "The dates go on the x axis.")
    # Matplotlib counts days from 1970, so a plain number lands a century after the outbreak.
    if all(panel.x.low < -40_000 and panel.x.high > 0 for panel in plot.data_panels):
        fail(
            "The x axis runs on to 1970, so the days can't be told apart.",
            "One of your calls has plain numbers for x. Give the dates first in every call.",
        )


@check("plot_daily_deaths", weight=15)
def is_readable(student: Student) -> None:
    """Both axes have labels, and stems start at 0."""
    plot = student.plot_daily_deaths.plot(DATED, "1854-09-08")
    expect(plot).to_have_labels()
    feet = [foot for panel in plot.data_panels for foot in panel.stem_feet]
    has_bars = any(layer.kind == "bars" for panel in plot.data_panels for layer in panel.layers)
    # A log axis has no 0, and a line that marks the day may start anywhere.
    has_zero = all(panel.y.scale == "linear" for panel in plot.data_panels)
    if has_zero and not has_bars and feet.count(0) < len(DATED) <= len(feet):
        fail("Not every stem starts at 0.", "`plt.vlines(x, 0, y)` draws from 0 up to each value.")


@check("plot_daily_deaths", weight=10)
def has_two_colours(student: Student) -> None:
    """Days before `start` have one colour; `start` and the days after it have another."""
    late = Mistake([0, 0, 0, 1], "The day `start` belongs with the later days. Use `<` and `>=`.")
    expect(student.plot_daily_deaths.plot(DATED, "1854-09-08")).to_colour(
        DATED["date"], DATED["deaths"], by=[0, 0, 1, 1], mistakes=[late]
    )


@check("pump_distances")
def thirteen_distances(student: Student) -> None:
    """The distance from the home to each pump."""
    squared = Mistake.when(
        lambda got: np.allclose(np.sqrt(got), DISTANCES, atol=0.01), "The square root is missing."
    )
    homes = Mistake.when(lambda got: len(got) == 578, "Those are the `deaths`. Use the `pumps`.")
    expect(student.pump_distances).to_equal(DISTANCES, within=0.01, mistakes=[squared, homes])


@check("nearest_pump")
def four_pumps(student: Student) -> None:
    """Right for a few homes among four pumps, which are not numbered in order."""
    expect(student.nearest_pump).to_match(
        reference.nearest_pump,
        on=[(PUMPS, x, y) for x, y in HOMES],
        mistakes=[
            Mistake(
                lambda t, x, y: reference.nearest_pump(t.assign(pump=t.index), x, y),
                "That is the row's label. Read the `pump` column in that row.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: reference.nearest_pump(t.assign(pump=t.index + 1), x, y),
                "Pumps are not always numbered 1, 2, 3 and so on, as those of `pumps` are. Take the "
                "number from the `pump` column of `table`.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: reference.nearest_pump(reference.SOHO_PUMPS, x, y),
                "You use the notebook's `pumps`. Work from `table`.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.pump[np.hypot(t.x - x, t.y - y).idxmax()],
                "That is the farthest pump. Look for the smallest distance.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.pump[(abs(t.x - x) + abs(t.y - y)).idxmin()],
                "That adds the two gaps. For a straight line, square each first.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.pump[abs(t.x - x + t.y - y).idxmin()],
                "You add the gaps and then square. Square each gap first.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: reference.nearest_pump(t, y, x),
                "You swap x and y. Compare x with x, and y with y.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: reference.nearest_pump(t, -x, -y),
                "You add the home's position to the pump's. A gap is a difference.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: reference.nearest_pump(t, x, x),
                "You use the home's x for both gaps. The second needs its y.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.pump[abs(t.x - x).idxmin()],
                "You use only x. The distance needs the gap in y too.",
                credit=0.25,
            ),
            Mistake(
                lambda t, x, y: t.pump[abs(t.y - y).idxmin()],
                "You use only y. The distance needs the gap in x too.",
                credit=0.25,
            ),
            Mistake(
                lambda t, x, y: t.pump[(abs(t.x - x) + (t.y - y) ** 2).idxmin()],
                "The square root covers only the first gap. Put both inside its brackets.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.pump.iloc[-1],
                "That is the table's last pump, wherever the home is. A search must compare each "
                "distance with the smallest one so far.",
            ),
            Mistake.raising(
                KeyError,
                "The table has no such row or column. `table.loc[row, column]` takes the label that "
                '`idxmin` gives, and a column in quotes: "pump", "x" or "y".',
            ),
            Mistake(
                lambda t, x, y: t.pump[((t.x - x) ** 2 - (t.y - y) ** 2).idxmin()],
                MINUS,
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.pump[np.sqrt((t.x - x) ** 2 - (t.y - y) ** 2).idxmin()],
                MINUS,
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.pump[(t.x + t.y).idxmin()],
                "It is always the same pump. Are the gaps squared? Write `** 2`, with two stars, "
                "after the brackets of each gap.",
                credit=0.5,
            ),
            Mistake(
                lambda t, x, y: t.label[np.hypot(t.x - x, t.y - y).idxmin()],
                "That is the pump's name. Return its number, from the `pump` column.",
                credit=0.5,
            ),
            Mistake(lambda t, x, y: np.hypot(t.x - x, t.y - y).min(), DISTANCE, credit=0.5),
            Mistake.when(
                lambda got, *_: got % 1 > 0,
                DISTANCE,
            ),
            Mistake.when(
                lambda got, *_: "pump" in got.index,
                "That is the whole row. Return only its `pump`.",
            ),
        ],
    )
