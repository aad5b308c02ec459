import numpy as np

from selfcheck import Mistake, Student, check, expect

TIMES_TEN = "That multiplies by 10. A power is written with two stars, `**`."
FROM_ZERO = "Check your positions: Python counts from 0."
OVER_N = "That divides by n. Add `ddof=1` for the sample sd."
GAPS_AS_ZERO = "That counts each gap as a night of 0 hours. Leave the gaps out."
NO_FERRY = "You dropped the night on the ferry. A 0 is a real value, not a gap."


def as_stored(student: Student, two: list[int]) -> object:
    """The two days may also be kept in a dict, under any keys."""
    got = student.two_days.value
    return dict(zip(got, two, strict=True)) if isinstance(got, dict) and len(got) == 2 else two


@check("week_minutes")
def minutes_in_a_week(student: Student) -> None:
    """The number of minutes in a week."""
    expect(student.week_minutes).to_equal(
        10_080,
        mistakes=[
            Mistake(168, "Those are the hours. Each of them has 60 minutes."),
            Mistake(1440, "That is one day. A week has seven."),
            Mistake(420, "That is one hour of each day. A day has 24."),
            Mistake(91, "That adds the three numbers. Multiply them, with `*`."),
            Mistake(7200, "That is five days. A week has seven."),
            Mistake(5040, "That is 12 hours of each day. A day has 24."),
            Mistake(604_800, "Those are the seconds. Multiply by 60 only once."),
        ],
    )


@check("savings")
def savings_is_a_number(student: Student) -> None:
    """`savings` is one number, with none of the usual slips."""
    expect(student.savings).to_look_like(
        1.0,
        within=0.005,
        mistakes=[
            Mistake.when(lambda got: 4500 < got < 5500, TIMES_TEN),
            Mistake(500, "Nothing has grown. Put brackets around all of 1 + 4 / 100."),
            Mistake(700, "That leaves out the interest on the interest. Use the power."),
            Mistake.when(
                lambda got: got > 1e6,
                "That is a fortune. The power applies only to the bracket, and 4% is 4 / 100.",
            ),
        ],
    )


@check("two_days")
def two_numbers(student: Student) -> None:
    """`two_days` holds two numbers, with none of the usual slips."""
    expect(student.two_days).to_look_like(
        as_stored(student, [0, 0]),
        mistakes=[
            Mistake.when(lambda got: 17 < min(got) < 20 and max(got) > 24, FROM_ZERO),
            Mistake.when(
                lambda got: not isinstance(got, str) and len(got) > 2,
                "A colon picks a whole stretch of days. List just the two positions.",
            ),
            Mistake.when(
                lambda got: max(got) < 8,
                "Those are not temperatures. Use your positions to pick from `temperatures`.",
            ),
        ],
    )


@check("warm_days")
def some_temperatures(student: Student) -> None:
    """`warm_days` holds the right number of temperatures, with none of the usual slips."""
    expect(student.warm_days).to_look_like(
        [0, 0, 0, 0],
        mistakes=[
            Mistake.when(
                lambda got: len(got) == 0,
                "Nothing is kept. Pick from `temperatures`, and check the comparison.",
            ),
            Mistake.when(
                lambda got: set(np.ravel(got)) == {True, False},
                "That says which days are warm. Use it to pick the temperatures of those days.",
            ),
            Mistake.when(
                lambda got: len(got) == 7 and 14 in got,
                "That is the whole week. Pick from it with a comparison in square brackets.",
            ),
            Mistake.when(
                lambda got: np.size(got) > 1 and 0 < np.max(got) < 7,
                "Those are positions. Use the comparison to pick from `temperatures`.",
            ),
            Mistake.when(lambda got: 14 in got, "You kept the coldest day. Turn the sign round."),
            Mistake.when(
                lambda got: min(got) < 18, "You kept a day below 18 °C. Check the number."
            ),
            Mistake.when(
                lambda got: set(got) == {18}, "`==` keeps exactly 18. Warmer days count too."
            ),
            Mistake.when(
                lambda got: isinstance(got, int),
                "That is one number, such as a count. Keep the temperatures themselves.",
            ),
            Mistake.when(
                lambda got: min(got) > 18,
                "A day of exactly 18 °C counts too. Check your comparison.",
            ),
        ],
    )


@check("temperature_sd")
def sd_is_a_number(student: Student) -> None:
    """`temperature_sd` is one number, not rounded, with none of the usual slips."""
    expect(student.temperature_sd).to_look_like(
        1.0,
        within=0.005,
        mistakes=[
            Mistake(3.9175, OVER_N),
            Mistake(float("inf"), "`ddof` is what comes off n, and not n itself."),
            Mistake(1.8708, "That is the sd of `die`. Use `temperatures`."),
            Mistake(19.2857, "That is the mean. The sd comes from `np.std`."),
            Mistake.when(
                lambda got: got % 1 > 0 and got == round(got, 3),
                "That looks rounded. Leave it unrounded.",
            ),
        ],
    )


@check("mean_sleep")
def mean_is_a_number(student: Student) -> None:
    """`mean_sleep` is one number, with none of the usual slips."""
    expect(student.mean_sleep).to_look_like(
        1.0,
        within=0.005,
        mistakes=[
            Mistake(float("nan"), "The gaps make the mean unknown. Leave them out."),
            Mistake.when(lambda got: 4.1 < got < 4.6, GAPS_AS_ZERO),
            Mistake.when(lambda got: 7.7 < got < 8, NO_FERRY),
            Mistake(4.6667, "That is the mean of `scores`. Use `sleep`."),
        ],
    )


@check("dict_lookup")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.dict_lookup).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'week_minutes': False,
 'savings': False,
 'two_days': False,
 'warm_days': False,
 'temperature_sd': False,
 'mean_sleep': False,
 'dict_lookup': False}
PRACTICE = {'week_minutes': True}
HINTS = {'week_minutes': 'A week has 7 days, a day has 24 hours, and an hour has 60 '
                 'minutes. Multiply with `*`.',
 'two_days': 'Write the days from Monday to Sunday, and number them from 0. '
             'Then do as `die[[0, 5]]` does, with both pairs of square '
             'brackets.'}
