import numpy as np

from autograder.kit import Mistake, Student, check, expect

from . import public

TEMPERATURES = np.array([17, 21, 18, 14, 23, 26, 16])
RECORDED_SLEEP = [7.5, 6.0, 8.5, 0.0, 9.5]


@check("savings")
def compound_interest(student: Student) -> None:
    """What the account holds after ten years, to the penny."""
    expect(student.savings).to_equal(
        500 * 1.04**10,
        within=0.005,
        mistakes=[
            Mistake(
                500 * 1.04**10 - 500, "That is the interest alone. Keep the £500 in.", credit=0.5
            ),
            Mistake(1.04**10, "That is what £1 grows to. Multiply it by the 500.", credit=0.5),
            Mistake(500 + 1.04**10, "The 500 multiplies the rest. Write `*`, not `+`.", credit=0.5),
            Mistake(
                500 * 1.04,
                "That is after one year. Raise the bracket to the power 10.",
                credit=0.25,
            ),
            Mistake(500 * 1.04**9, "That is after nine years. The power is 10.", credit=0.5),
            Mistake(500 * 1.04**11, "That is after eleven years. The power is 10.", credit=0.5),
            Mistake(
                500 * 1.4**10, "1.4 stands for 40% a year. 4% is 4 / 100, or 0.04.", credit=0.5
            ),
            Mistake(500 * 1.004**10, "That is 0.4% a year. 4% is 4 / 100, or 0.04.", credit=0.5),
            Mistake(500 * 0.96**10, "That loses 4% a year. The bracket has a `+`.", credit=0.5),
            Mistake(0, "Nothing is left. Keep the 1 in the bracket, and divide only the 4 by 100."),
            Mistake(740, "That is rounded to whole pounds. Leave it unrounded.", credit=0.75),
            Mistake(500 * 1.04 * 10, public.TIMES_TEN, credit=0.5),
            Mistake(
                (500 * 1.04) ** 10,
                "The power applies only to the bracket, and not to the 500.",
                credit=0.5,
            ),
            Mistake(500 * 5**10, "That is 400% a year. 4% is 4 / 100, or 0.04.", credit=0.5),
            *Mistake.roundings(500 * 1.04**10, credit=0.75),
        ],
    )


@check("two_days")
def tuesday_and_friday(student: Student) -> None:
    """The temperatures of Tuesday and Friday."""
    expect(student.two_days).to_equal(
        public.as_stored(student, [21, 23]),
        mistakes=[
            Mistake(
                TEMPERATURES[[4, 1]],
                "Those are the right days, but Tuesday comes first.",
                credit=0.5,
            ),
            Mistake.when(
                lambda got: (
                    set(got.values() if isinstance(got, dict) else got) <= set(TEMPERATURES)
                ),
                "Those are other days. Monday is at position 0; count on from there.",
            ),
            Mistake(public.as_stored(student, [18, 26]), public.FROM_ZERO, credit=0.5),
            *(
                Mistake(
                    TEMPERATURES[days],
                    "One of the days is right. Monday is at position 0.",
                    credit=0.5,
                )
                for days in ([1, 3], [1, 5], [2, 4])
            ),
            Mistake(
                TEMPERATURES[1:5],
                "A colon picks a whole stretch of days. List just the two positions.",
                credit=0.25,
            ),
        ],
    )


@check("warm_days")
def at_least_18(student: Student) -> None:
    """The temperatures of 18 °C or more, in order."""
    warm = TEMPERATURES >= 18
    expect(student.warm_days).to_equal(
        TEMPERATURES[warm],
        mistakes=[
            Mistake(
                np.sort(TEMPERATURES[warm]),
                "Do not sort them. Keep the order of the week.",
                credit=0.5,
            ),
            Mistake(
                TEMPERATURES[TEMPERATURES > 18],
                "A day of exactly 18 °C counts too. Check your comparison.",
                credit=0.5,
            ),
            *(
                Mistake(
                    TEMPERATURES[cold], "You kept the coldest day. Turn the sign round.", credit=0.5
                )
                for cold in (~warm, TEMPERATURES <= 18)
            ),
            Mistake(
                warm,
                "That says which days are warm. Use it to pick the temperatures of those days.",
                credit=0.5,
            ),
            Mistake(
                np.flatnonzero(warm),
                "Those are positions. Use the comparison to pick from `temperatures`.",
                credit=0.25,
            ),
        ],
    )


@check("temperature_sd")
def sample_sd(student: Student) -> None:
    """The sample standard deviation of the week."""
    sd = TEMPERATURES.std(ddof=1)
    expect(student.temperature_sd).to_equal(
        sd,
        mistakes=[
            Mistake(
                TEMPERATURES[TEMPERATURES >= 18].std(ddof=1),
                "Use all seven temperatures.",
                credit=0.5,
            ),
            Mistake(sd**2, "That is the variance. The sd is its square root.", credit=0.5),
            Mistake(
                TEMPERATURES.var(),
                "That is a variance, divided by n. Divide by n - 1, and take the square root.",
                credit=0.25,
            ),
            Mistake(TEMPERATURES.std(ddof=2), "That divides by n - 2, not by n - 1.", credit=0.5),
            Mistake(
                sd**2 / 2,
                "`* 0.5` halves. For a square root, write `** 0.5` or `np.sqrt`.",
                credit=0.5,
            ),
            Mistake(
                np.abs(TEMPERATURES - TEMPERATURES.mean()).mean(),
                "That is the mean distance from the mean. The sd squares each distance first.",
            ),
            Mistake(
                sd / 7**0.5,
                "That is the sd divided by the root of n. Give the sd itself.",
                credit=0.5,
            ),
            Mistake(
                sd / 6**0.5, "The division by n - 1 belongs under the square root.", credit=0.5
            ),
            Mistake(
                (TEMPERATURES.var() - 1) ** 0.5,
                "Put brackets round n - 1 before you divide by it.",
                credit=0.5,
            ),
            Mistake(sd * 6**0.5, "The division by n - 1 is missing.", credit=0.5),
            Mistake(TEMPERATURES.std() - 1, "The 1 comes off n, not off the sd.", credit=0.5),
            Mistake(TEMPERATURES.std(), public.OVER_N, credit=0.5),
            *Mistake.roundings(sd, credit=0.75),
        ],
    )


@check("mean_sleep")
def recorded_nights(student: Student) -> None:
    """The mean of the nights that were recorded."""
    total = sum(RECORDED_SLEEP)
    expect(student.mean_sleep).to_equal(
        np.mean(RECORDED_SLEEP),
        mistakes=[
            Mistake(np.median(RECORDED_SLEEP), "That is the median, not the mean.", credit=0.25),
            Mistake(
                total, "That is the sum. Divide it by the number of nights recorded.", credit=0.25
            ),
            Mistake(total / 6, "That divides by 6, but five nights were recorded.", credit=0.5),
            Mistake(round(total / 5), "Use every recorded night, and leave the mean unrounded."),
            Mistake(total / 7, public.GAPS_AS_ZERO, credit=0.5),
            Mistake(total / 4, public.NO_FERRY, credit=0.5),
        ],
    )


@check("dict_lookup")
def key_then_position(student: Student) -> None:
    """Which expression gives the word."""
    expect(student.dict_lookup).to_choose(
        "a",
        mistakes=[
            Mistake("b", "Python counts from 0, so a list of two has no position 2."),
            Mistake("c", "A dict has no positions. Look things up by key."),
            Mistake("d", "Without quotes, Python looks for a variable called D."),
        ],
    )
