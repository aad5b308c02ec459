import pandas as pd

from autograder.kit import Mistake, Student, check, expect

from . import reference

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
        reference.velocity_since,
        on=[(STAR, 1910), (STAR, 1915), (STAR, 1900), (STEADY_STAR, 1905)],
        mistakes=[
            Mistake(
                lambda t, year: t[t.year > year].velocity.mean(),
                "The year itself counts too. Use `>=`, not `>`.",
                credit=0.5,
            ),
            Mistake(lambda t, year: t[t.year <= year].velocity.mean(), EARLIER, credit=0.5),
            Mistake(lambda t, year: t[t.year < year].velocity.mean(), EARLIER, credit=0.5),
            Mistake(
                lambda t, year: t[t.year == year].velocity.mean(),
                "That is one year only. Keep the later ones too.",
                credit=0.5,
            ),
            Mistake(
                lambda t, year: t.velocity.mean(),
                "That is the mean of all rows. Compare with the `year` that your function is "
                "given, and average only the rows that this keeps.",
                credit=0.25,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].velocity.sum(),
                "That is the sum. Take the mean.",
                credit=0.5,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].velocity.sum() / len(t),
                "Divide by the number of rows that you keep, not of all.",
                credit=0.5,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].velocity.median(),
                MEDIAN,
                credit=0.5,
            ),
            Mistake(
                lambda t, year: -reference.velocity_since(t, year),
                "The velocities are negative. Keep the sign.",
                credit=0.5,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].distance.mean(),
                "That is the mean distance. Use the `velocity` column.",
                credit=0.5,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].posangle.mean(),
                "That is the mean angle. Use the `velocity` column.",
                credit=0.5,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].year.mean(),
                "That is the mean year. Choose the rows by `year`, and average their `velocity`.",
                credit=0.25,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].mean(),
                "That is a mean for every column. Pick the `velocity` column first.",
                credit=0.5,
            ),
            Mistake(
                lambda t, year: (t.year >= year).mean(),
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
                lambda t, year: float("nan"),
                "No rows are left. Pick them by comparing the `year` column with `year`. Take "
                "them from `table`, and not from `herschel` or `virginis`.",
            ),
            Mistake(
                lambda t, year: (v := t[t.year >= year].velocity).sum() / v.nunique(),
                REPEATS,
                credit=0.5,
            ),
            Mistake(
                lambda t, year: t[t.year >= year].velocity.unique().mean(), REPEATS, credit=0.5
            ),
            Mistake(lambda t, year: reference.velocity_since(t[:-1], year), LAST_YEAR, credit=0.5),
            Mistake(
                lambda t, year: reference.velocity_since(t[t.year <= 2000], year),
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
