from selfcheck import Mistake, Student, check, expect


@check("savings")
def savings_is_a_number(student: Student) -> None:
    """`savings` is one number."""
    expect(student.savings).to_look_like(
        1.0,
        within=0.005,
        mistakes=[
            Mistake(5200, "That multiplies by 10. A power is written with two stars, `**`."),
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
    """`two_days` holds two numbers."""
    expect(student.two_days).to_look_like(
        [0, 0],
        mistakes=[
            Mistake([18, 26], "Those are Wednesday and Saturday. Python counts from 0."),
            Mistake.when(
                lambda got: len(got) > 2,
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
    """`warm_days` holds the right number of temperatures."""
    expect(student.warm_days).to_look_like(
        [0, 0, 0, 0],
        mistakes=[
            Mistake.when(
                lambda got: set(got) == {True, False},
                "That says which days are warm. Put it inside `temperatures[...]` to keep them.",
            ),
            Mistake.when(lambda got: 14 in got, "You kept the coldest day. Turn the sign round."),
            Mistake.when(
                lambda got: min(got) > 18, "A day of exactly 18 °C counts too. Use `>=`, not `>`."
            ),
        ],
    )


@check("temperature_sd")
def sd_is_a_number(student: Student) -> None:
    """`temperature_sd` is one number."""
    expect(student.temperature_sd).to_look_like(
        1.0,
        within=0.005,
        mistakes=[
            Mistake(3.9175, "That divides by n. Add `ddof=1` for the sample sd."),
            Mistake(1.8708, "That is the sd of `die`. Use `temperatures`."),
            Mistake.when(
                lambda got: got > 12,
                "That is more than the gap from coldest to warmest. Use `np.std`, or take the "
                "square root if you work by hand.",
            ),
        ],
    )


@check("mean_sleep")
def mean_is_a_number(student: Student) -> None:
    """`mean_sleep` is one number."""
    expect(student.mean_sleep).to_look_like(
        1.0,
        within=0.005,
        mistakes=[
            Mistake(float("nan"), "The gaps make the mean unknown. Leave them out."),
            Mistake(
                4.5, "That counts each gap as a night of 0 hours. Divide by the nights recorded."
            ),
            Mistake(7.875, "You dropped the night on the ferry. A 0 is a real value, not a gap."),
            Mistake(4.6667, "That is the mean of `scores`. Use `sleep`."),
        ],
    )


@check("dict_lookup")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.dict_lookup).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'savings': False,
 'two_days': False,
 'warm_days': False,
 'temperature_sd': False,
 'mean_sleep': False,
 'dict_lookup': False}
