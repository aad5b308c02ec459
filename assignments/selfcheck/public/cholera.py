import numpy as np
import pandas as pd

from selfcheck import Mistake, Student, check, expect

# A made-up outbreak, and made-up pumps.
DAYS = pd.DataFrame(
    {
        "date": pd.to_datetime(["1854-09-06", "1854-09-07", "1854-09-08", "1854-09-09", None]),
        "attacks": [8, 4, 2, 1, 50],
        "deaths": [3, 9, 7, 5, 0],
    }
)
DATED = DAYS.head(4)
PUMPS = pd.DataFrame(
    {
        "pump": [1, 2, 3, 4],
        "label": ["Mill Lane", "Market", "Church", "Bridge"],
        "x": [3.0, 5.0, 1.0, 12.0],
        "y": [3.0, 0.0, 9.0, 6.0],
    }
)


@check("deadliest_day")
def is_a_date(student: Student) -> None:
    """`deadliest_day` is one date."""
    expect(student.deadliest_day).to_look_like(
        np.datetime64("1854-01-01"),
        mistakes=[
            Mistake(np.datetime64("1854-09-01"), "That day had the most attacks. Use `deaths`."),
            Mistake(np.datetime64("1854-09-30"), "That is the last date, not the worst day."),
            Mistake(127, "That is the number of deaths. Read the `date` of that row."),
            Mistake.when(
                lambda got: isinstance(got, int),
                "That may be the row's label. Use `.loc` to read the `date` in that row.",
            ),
        ],
    )


@check("attacks_from")
def small_outbreak(student: Student) -> None:
    """Right for a small table with one undated row."""
    expect(student.attacks_from).to_match(
        [3, 7],
        on=[(DAYS, "1854-09-08"), (DAYS, "1854-09-07")],
        mistakes=[
            Mistake(
                [53, 57],
                'The row with no date is counted. "Not before" is not the same as "on or after".',
            ),
            Mistake([1, 3], "The day `start` itself counts too. Use `>=`, not `>`."),
            Mistake([12, 21], "Those are the deaths. Add up the `attacks`."),
            Mistake([12, 8], "Those are the earlier days. Turn the comparison round."),
            Mistake([2, 3], "That is the number of days. Add up their `attacks`."),
            Mistake([2, 4], "That is one day only. Keep the later ones too."),
            Mistake([65, 65], "That is the total of all rows. Add up only those that you keep."),
            Mistake([55, 83], "You use the notebook's `days`. Work from `table`."),
            Mistake([3, 3], "Your date is fixed. Compare with `start`."),
        ],
    )


@check("plot_daily_deaths")
def draws_the_deaths(student: Student) -> None:
    """Draws each day's deaths above its date."""
    others = DATED.drop(index=2)
    expect(student.plot_daily_deaths.plot(DATED, "1854-09-08")).to_show(
        DATED["date"],
        DATED["deaths"],
        styles=["stems", "bars"],
        mistakes=[
            Mistake((DATED["date"], DATED["attacks"]), "Those are the attacks. Draw the deaths."),
            Mistake(
                (others["date"], others["deaths"]),
                "The day `start` is in neither group. Use `>=` for the later one.",
            ),
        ],
    )


@check("plot_daily_deaths", weight=1)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_daily_deaths.plot(DATED, "1854-09-08")).to_have_labels()


@check("plot_daily_deaths", weight=1)
def has_two_colours(student: Student) -> None:
    """Days before `start` have one colour; `start` and the days after it have another."""
    late = Mistake([0, 0, 0, 1], "The day `start` belongs with the later days. Use `<` and `>=`.")
    expect(student.plot_daily_deaths.plot(DATED, "1854-09-08")).to_colour(
        DATED["date"], DATED["deaths"], by=[0, 0, 1, 1], mistakes=[late]
    )


@check("nearest_pump")
def four_pumps(student: Student) -> None:
    """Right for four homes among four pumps."""
    expect(student.nearest_pump).to_match(
        [1, 3, 4, 2],
        on=[(PUMPS, 0.0, 0.0), (PUMPS, 4.0, 8.0), (PUMPS, 10.0, 8.0), (PUMPS, 7.0, 1.0)],
        mistakes=[
            Mistake([0, 2, 3, 1], "That is the row's label. Read the `pump` column in that row."),
            Mistake([4, 4, 2, 3], "That is the farthest pump. Look for the smallest distance."),
            Mistake(
                [2, 3, 4, 2], "That adds the two gaps. For a straight line, square each first."
            ),
            Mistake([1, 4, 4, 3], "You swap x and y. Compare x with x, and y with y."),
            Mistake([3, 1, 4, 2], "You use only x. The distance needs the gap in y too."),
            Mistake([2, 2, 2, 2], "The gaps are not squared. Write `** 2`, with two stars."),
            Mistake.when(
                lambda got, *_: isinstance(got, str),
                "That is the pump's name. Return its number, from the `pump` column.",
            ),
            Mistake.when(
                lambda got, *_: got % 1 > 0,
                "That is a distance. Return the number of the pump that is so near.",
            ),
            Mistake.when(
                lambda got, *_: got > 4,
                "This table has no such pump. Work from `table`, and return a pump's number.",
            ),
        ],
    )


# fmt: off
IS_WRITTEN = {'deadliest_day': False,
 'attacks_from': False,
 'plot_daily_deaths': False,
 'handle_effect': True,
 'nearest_pump': False}
