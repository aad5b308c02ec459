import pandas as pd

from selfcheck import Mistake, Student, check, expect

import pandas

COLUMNS = ["year", "posangle", "distance", "velocity"]
# A made-up star.
STAR = pd.DataFrame(
    [
        [1900, 90.0, 10.0, -1.0],
        [1910, 75.0, 7.0, -2.0],
        [1920, 45.0, 5.0, -4.125],
        [1925, 12.5, 3.0, -9.25],
    ],
    columns=COLUMNS,
)
STEADY_STAR = STAR.assign(year=[1900, 1910, 1920, 2025], velocity=[-1.0, -2.0, -2.0, -9.25])
EARLIER = "Those are the earlier years. Turn the comparison round."
MEDIAN = "That is the median, not the mean."
REPEATS = "Rows may have the same velocity. Each of them counts, so do not drop repeats."
LAST_YEAR = "The latest year is missing. Keep every row from `year` on, however late it is."


@check("virginis")
def is_a_table(student: Student) -> None:
    """`virginis` is a table with all the rows and columns, with none of the usual slips."""
    expect(student.virginis).to_look_like(
        pd.DataFrame(0.0, index=range(14), columns=COLUMNS),
        mistakes=[
            Mistake.when(
                lambda got: isinstance(got, str), "That is text. A variable's name takes no quotes."
            ),
            Mistake.when(
                lambda got: len(got) < 14, "Some rows are missing: `head` keeps only the first few."
            ),
            Mistake.when(
                lambda got: isinstance(got, pd.Series), "That is one column. Keep the whole table."
            ),
        ],
    )


@check("average_velocity")
def average_is_a_number(student: Student) -> None:
    """`average_velocity` is one number, with none of the usual slips."""
    expect(student.average_velocity).to_look_like(
        1.0,
        within=0.0005,
        mistakes=[
            Mistake(12.5807, "That is the mean distance. Use the `velocity` column."),
            Mistake.when(
                lambda got: got > 50, "That is the mean of another column. Use `velocity`."
            ),
            Mistake.when(lambda got: -0.6 < got < -0.5, MEDIAN),
            Mistake(-0.6879, "That is the whole angle over the whole time. Take the plain mean."),
            Mistake.when(
                lambda got: len(got) == 4, "That is a mean for every column. Pick one column first."
            ),
            Mistake.when(
                lambda got: got > 0, "Every velocity is negative, so their mean is. Keep the sign."
            ),
            Mistake.when(
                lambda got: got < -4.2,
                "That is beyond every velocity in the table. Is it the sum, and not the mean?",
            ),
        ],
    )


@check("early_distance")
def before_1750(student: Student) -> None:
    """The mean distance before 1750."""
    expect(student.early_distance).to_equal(
        16.77333333,
        mistakes=[
            Mistake(16.455, "1750 itself is not before 1750. Use `<`."),
            Mistake(11.031, "Those are the later years. Turn the comparison round."),
            Mistake(12.58071429, "That is the mean of all rows. Choose rows by `year` first."),
            Mistake(
                3 / 14, "That is the share of such rows. Put the comparison in `herschel[...]`."
            ),
            Mistake.when(
                lambda got: "distance" in got.index,
                "That is a mean for every column. Pick the `distance` column first.",
            ),
            Mistake(-0.35, "That is the velocity. Use the `distance` column."),
        ],
    )


@check("velocity_since")
def small_table(student: Student) -> None:
    """Right for a small table, and not rounded."""
    expect(student.velocity_since).to_match(
        [-5.125, -6.6875, -4.09375, -4.41666666667],
        on=[(STAR, 1910), (STAR, 1915), (STAR, 1900), (STEADY_STAR, 1905)],
        mistakes=[
            Mistake(
                [-6.6875, -6.6875, -5.125, -4.41666666667],
                "The year itself counts too. Use `>=`, not `>`.",
                credit=0.5,
            ),
            Mistake([-1.5, -1.5, -1.0, -1.0], EARLIER, credit=0.5),
            Mistake([-1.0, -1.5, float("nan"), -1.0], EARLIER, credit=0.5),
            Mistake(
                [-2.0, float("nan"), -1.0, float("nan")],
                "That is one year only. Keep the later ones too.",
                credit=0.5,
            ),
            Mistake(
                [-4.09375, -4.09375, -4.09375, -3.5625],
                "That is the mean of all rows. Compare with the `year` that your function is "
                "given, and average only the rows that this keeps.",
                credit=0.25,
            ),
            Mistake(
                [-15.375, -13.375, -16.375, -13.25],
                "That is the sum. Take the mean.",
                credit=0.5,
            ),
            Mistake(
                [-3.84375, -3.34375, -4.09375, -3.3125],
                "Divide by the number of rows that you keep, not of all.",
                credit=0.5,
            ),
            Mistake(
                [-4.125, -6.6875, -3.0625, -2.0],
                MEDIAN,
                credit=0.5,
            ),
            Mistake(
                [5.125, 6.6875, 4.09375, 4.41666666667],
                "The velocities are negative. Keep the sign.",
                credit=0.5,
            ),
            Mistake(
                [5.0, 4.0, 6.25, 5.0],
                "That is the mean distance. Use the `velocity` column.",
                credit=0.5,
            ),
            Mistake(
                [44.1666666667, 28.75, 55.625, 44.1666666667],
                "That is the mean angle. Use the `velocity` column.",
                credit=0.5,
            ),
            Mistake(
                [1918.33333333, 1922.5, 1913.75, 1951.66666667],
                "That is the mean year. Choose the rows by `year`, and average their `velocity`.",
                credit=0.25,
            ),
            Mistake(
                [pandas.Series([1918.33333333, 44.1666666667, 5.0, -5.125], index=pandas.Index(['year', 'posangle', 'distance', 'velocity'])), pandas.Series([1922.5, 28.75, 4.0, -6.6875], index=pandas.Index(['year', 'posangle', 'distance', 'velocity'])), pandas.Series([1913.75, 55.625, 6.25, -4.09375], index=pandas.Index(['year', 'posangle', 'distance', 'velocity'])), pandas.Series([1951.66666667, 44.1666666667, 5.0, -4.41666666667], index=pandas.Index(['year', 'posangle', 'distance', 'velocity']))],
                "That is a mean for every column. Pick the `velocity` column first.",
                credit=0.5,
            ),
            Mistake(
                [0.75, 0.5, 1.0, 0.75],
                "That is the share of rows that count. Put the comparison inside `table[...]`.",
                credit=0.25,
            ),
            Mistake.raising(
                KeyError,
                "There is no such row or column. Pick rows with a comparison inside `table[...]`, "
                "and a column by its name in quotes. `year` need not be one that the table lists.",
            ),
            Mistake.raising(
                IndexError,
                "There is no such row. `year` need not be one that the table lists, so compare "
                "with `>=`.",
            ),
            Mistake(
                [float("nan"), float("nan"), float("nan"), float("nan")],
                "No rows are left. Pick them by comparing the `year` column with `year`. Take "
                "them from `table`, and not from `herschel` or `virginis`.",
            ),
            Mistake(
                [-5.125, -6.6875, -4.09375, -6.625],
                REPEATS,
                credit=0.5,
            ),
            Mistake(
                [-5.125, -6.6875, -4.09375, -5.625], REPEATS, credit=0.5
            ),
            Mistake([-3.0625, -4.125, -2.375, -2.0], LAST_YEAR, credit=0.5),
            Mistake(
                [-5.125, -6.6875, -4.09375, -2.0],
                LAST_YEAR,
                credit=0.5,
            ),
        ],
    )


def expect_velocities(student: Student, star: pd.DataFrame, *more: Mistake) -> None:
    year, velocity = star["year"], star["velocity"]
    expect(student.plot_velocity.plot(star)).to_show(
        year,
        velocity,
        styles=["line", "points"],
        mistakes=[
            Mistake((year, star["posangle"]), "That is the angle. Draw the velocity.", credit=0.5),
            Mistake(
                (year, star["distance"]), "That is the distance. Draw the velocity.", credit=0.5
            ),
            Mistake((year, -velocity), "The velocities are negative. Keep the sign.", credit=0.5),
            Mistake(
                (velocity, year),
                "The axes are swapped. The horizontal values come first.",
                credit=0.5,
            ),
            Mistake(
                (star.index, velocity), "Give the x values too, or 0, 1, 2... are used.", credit=0.5
            ),
            *more,
        ],
    )


@check("plot_velocity")
def draws_the_velocity(student: Student) -> None:
    """Draws the table's velocities against its years."""
    expect_velocities(student, STAR)


@check("plot_velocity", weight=1)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_velocity.plot(STAR)).to_have_labels()


# fmt: off
IS_WRITTEN = {'virginis': False,
 'average_velocity': False,
 'early_distance': False,
 'velocity_since': False,
 'plot_velocity': False,
 'two_averages': True}
PRACTICE = {'early_distance': True}
HINTS = {'early_distance': 'Take two steps, as the example does. First store the rows '
                   'whose `year` is below 1750 under a name of your own. Then '
                   'pick the `distance` column of that smaller table, and take '
                   'its mean.',
 'velocity_since': 'Take the same two steps as in the practice question, with '
                   '`table` in place of `herschel`. In the comparison, '
                   '`"year"` in quotes is the column, and `year` without '
                   'quotes is the number that your function is given.'}
