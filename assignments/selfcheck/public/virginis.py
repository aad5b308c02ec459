import pandas as pd

from selfcheck import Mistake, Student, check, expect

COLUMNS = ["year", "posangle", "distance", "velocity"]
# A made-up star.
STAR = pd.DataFrame(
    [
        [1900, 90.0, 10.0, -1.0],
        [1910, 75.0, 7.0, -2.0],
        [1920, 45.0, 5.0, -4.0],
        [1925, 12.5, 3.0, -9.0],
    ],
    columns=COLUMNS,
)


@check("virginis")
def is_a_table(student: Student) -> None:
    """`virginis` is a table with all the rows and columns."""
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
    """`average_velocity` is one number."""
    expect(student.average_velocity).to_look_like(
        1.0,
        within=0.0005,
        mistakes=[
            Mistake(12.5807, "That is the mean distance. Use the `velocity` column."),
            Mistake(-0.572, "That is the median, not the mean."),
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


@check("velocity_since")
def small_table(student: Student) -> None:
    """Right for a small table."""
    expect(student.velocity_since).to_match(
        [-5.0, -6.5, -4.0],
        on=[(STAR, 1910), (STAR, 1915), (STAR, 1900)],
        mistakes=[
            Mistake([-6.5, -6.5, -5.0], "The year itself counts too. Use `>=`, not `>`."),
            Mistake([-1.5, -1.5, -1.0], "Those are the earlier years. Turn the comparison round."),
            Mistake(
                [-4.0, -4.0, -4.0], "That is the mean of all rows. Average only those you keep."
            ),
            Mistake([-15, -13, -16], "That is the sum. Take the mean."),
            Mistake(
                [-3.75, -3.25, -4.0], "Divide by the number of rows that you keep, not of all."
            ),
            Mistake([-4.0, -6.5, -3.0], "That is the median, not the mean."),
            Mistake([5.0, 6.5, 4.0], "The velocities are negative. Keep the sign."),
            Mistake([5.0, 4.0, 6.25], "That is the mean distance. Use the `velocity` column."),
            Mistake([-2.0, float("nan"), -1.0], "That is one year only. Keep the later ones too."),
            Mistake(
                [float("nan")] * 3,
                "No rows are left. Work from `table` and `year`, not from `herschel`.",
            ),
        ],
    )


@check("plot_velocity")
def draws_the_velocity(student: Student) -> None:
    """Draws the table's velocities against its years."""
    angle = Mistake((STAR["year"], STAR["posangle"]), "That is the angle. Draw the velocity.")
    expect(student.plot_velocity.plot(STAR)).to_show(
        STAR["year"], STAR["velocity"], styles=["line", "points"], mistakes=[angle]
    )


@check("plot_velocity", weight=1)
def has_labels(student: Student) -> None:
    """Both axes have labels."""
    expect(student.plot_velocity.plot(STAR)).to_have_labels()


# fmt: off
IS_WRITTEN = {'virginis': False,
 'average_velocity': False,
 'velocity_since': False,
 'plot_velocity': False,
 'two_averages': True}
