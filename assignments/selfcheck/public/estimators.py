import numpy as np
import pandas as pd
from scipy.stats import beta, triang

from selfcheck import Mistake, Student, check, expect, fail

ESTIMATES = np.array([3, 8, 4, 9, 7])
KEYS = ["average", "bias", "variance", "se", "mse"]
HALFWAY = "For an even n, the median lies halfway between the two middle values."


def middle(n: int, longest: float, shortest: float = 0) -> object:
    """The law of the median of n uniform draws, for 2 or an odd n."""
    if n == 2:
        return triang(0.5, shortest, longest - shortest)
    return beta((n + 1) / 2, (n + 1) / 2, shortest, longest - shortest)


def doubled(gap: float, n: int, studies: int) -> object:
    return middle(n, 2 * gap)


def how_many(gap: float, n: int, studies: int) -> int:
    return studies


WRONG_ESTIMATES = [
    Mistake(lambda gap, n, _: middle(n, gap), "That is the median itself. Double it.", credit=0.5),
    Mistake(
        lambda gap, n, _: middle(n, gap / 2),
        "That is half of the median. Double it instead.",
        credit=0.5,
    ),
    Mistake(lambda gap, n, _: middle(n, 24), "Your gap is always 12. Use `gap`.", credit=0.5),
    Mistake(
        lambda gap, n, _: middle(5, 2 * gap), "You always draw five waits. Use `n`.", credit=0.5
    ),
    Mistake(
        lambda gap, n, _: middle(n, 2),
        "Your waits go from 0 to 1. Let them go up to `gap`.",
        credit=0.5,
    ),
    Mistake(
        lambda gap, n, _: middle(n, 2 * n),
        "Your waits go up to n. Let them go up to `gap`.",
        credit=0.5,
    ),
    Mistake(
        lambda gap, n, _: middle(n, 2 * gap + 2),
        "Your waits go up to `gap + 1`. `rng.uniform` needs no extra 1.",
        credit=0.5,
    ),
    Mistake(
        lambda gap, n, _: middle(n, 2 * gap, shortest=2),
        "Your waits start at 1. A wait can be as short as 0.",
        credit=0.5,
    ),
    Mistake(
        lambda gap, n, _: middle(1, 2 * gap),
        "Those vary as twice one wait does. Draw n waits, and take their median.",
        credit=0.25,
    ),
    Mistake(
        lambda gap, n, studies: middle(studies, 2 * gap),
        "Each of your data sets has `studies` waits. It should have n.",
        credit=0.5,
    ),
    *(
        Mistake(
            lambda gap, n, _, times=times: beta(n, 1, scale=times * gap),
            "You take the longest wait. Take the median, with `np.median`, and double it.",
            credit=0.25,
        )
        for times in (1, 2)
    ),
    Mistake(
        lambda gap, n, _: middle(3 * n - 2, 2 * gap),
        "Those vary as twice the mean does. Use `np.median`.",
        credit=0.5,
    ),
    Mistake(lambda gap, n, _: beta(n // 2 + 1, (n + 1) // 2, scale=2 * gap), HALFWAY, credit=0.5),
    Mistake(lambda gap, n, _: beta((n + 1) // 2, n // 2 + 1, scale=2 * gap), HALFWAY, credit=0.5),
    Mistake.when(
        lambda got, gap, n, studies: studies > 1 and np.ptp(got[:studies]) == 0 < np.ptp(got),
        "All your studies share one data set. Draw new waits for each.",
    ),
    Mistake.when(
        lambda got, gap, *_: (
            2 * gap < got.max() <= gap**2
            and got.min() >= 0
            and abs(np.sqrt(got).mean() / gap - 0.5) < 0.08
        ),
        "`** 2` squares the median. To double it, write `* 2`.",
    ),
    Mistake.when(
        lambda got, *_: np.all(got == got.round()),
        "Your estimates are whole numbers. Draw with `rng.uniform`, and do not round.",
    ),
]
ROUNDED = Mistake.when(
    lambda got, *_: np.ptp(got) > 0 and np.all(got == got.round(8)),
    "Your estimates are rounded. Return them unrounded.",
)


@check("what_varies")
def first_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.what_varies).to_be_one_of("a", "b", "c", "d")


@check("mean_standard_error")
def is_a_number(student: Student) -> None:
    """`mean_standard_error` is one number, with none of the usual slips."""
    expect(student.mean_standard_error).to_look_like(
        1.0,
        mistakes=[
            Mistake(8, "That is the sd of one height. A mean of 25 varies less."),
            Mistake(64, "That is the variance of one height. A mean of 25 varies less."),
        ],
    )


@check("doubled_medians")
def twice_the_median(student: Student) -> None:
    """Gives one estimate for each study, and they vary as twice the median does."""
    expect(student.doubled_medians).to_follow(
        doubled,
        on=[(4, 1, 20), (6, 2, 50), (10, 15, 50)],
        length=how_many,
        draws=200,
        mistakes=[*WRONG_ESTIMATES, ROUNDED],
    )
    if ROUNDED.wrong.fits(estimates := np.asarray(student.doubled_medians(10, 3, 20))):
        whole = np.all(estimates == estimates.round())
        hint = (WRONG_ESTIMATES[-1] if whole else ROUNDED).hint
        fail("`doubled_medians(10, 3, 20)` gave estimates with few or no decimals.", hint)


@check("three_estimates_mse")
def around_the_truth(student: Student) -> None:
    """The MSE of 3, 5 and 10, for a truth of 7."""
    expect(student.three_estimates_mse).to_equal(
        29 / 3,
        within=0.05,
        mistakes=[
            Mistake(26 / 3, "Take the MSE around the truth, not the average."),
            Mistake(29 / 2, "The MSE divides by S, not by S - 1."),
            Mistake(14, "Here bias² + variance is only near the MSE. Follow the table."),
            Mistake(23, "Put brackets round the whole sum before you divide it."),
            Mistake(1, "Square each error first, and then take the mean."),
            Mistake(3, "Square each error, and do not just drop its sign."),
            Mistake(-1, "That is the bias. Square each error before you take the mean."),
            Mistake(
                13, "That is the variance. Take the squares around the truth, and divide by S."
            ),
            Mistake((29 / 3) ** 0.5, "That is the root of the MSE. Leave the root out."),
            Mistake(
                -11 / 3,
                "`-4**2` is -16. Put brackets round a negative number before you square it.",
            ),
            Mistake(27, "Square each error first, and then add them up."),
            Mistake(-5 / 3, "In Python `^` is not a power. Write `x ** 2` for a square."),
            Mistake(29, "That is the sum of the squares. Divide it by S."),
        ],
    )


@check("judge_estimates")
def gives_a_dict(student: Student) -> None:
    """Returns a dict."""
    card = student.judge_estimates(ESTIMATES, 7.5)
    call = "`judge_estimates(np.array([3, 8, 4, 9, 7]), 7.5)`"
    keys = ", ".join(f'"{key}"' for key in KEYS)
    if not isinstance(card, dict | pd.Series):
        fail(f"{call} should give a dict.", f"Use `return`, with a dict that has the keys {keys}.")
    if not any(isinstance(key, str) for key in dict(card)):
        fail(f"The keys of {call} are not text.", f"Write each key in quotes: {keys}.")


@check("judge_estimates")
def five_numbers(student: Student) -> None:
    """Gives the five numbers for a small example."""
    bias = "The bias is the average minus the truth, and keeps its sign."
    around_average = "Take the variance around the average, not the truth."
    around_truth = "Take the MSE around the truth, not the average."
    over_root = "The SE is the sd of the estimates. Do not divide it by √S."
    expect(student.judge_estimates(ESTIMATES, 7.5)).each.to_equal(
        {"average": 6.2, "bias": -1.3, "variance": 6.7, "se": 6.7**0.5, "mse": 7.05},
        mistakes={
            "average": [
                Mistake(7, "That is the median. The average is the mean."),
                Mistake(6, "The average is not a whole number. Divide with `/`."),
            ],
            "bias": [Mistake(1.3, bias)],
            "variance": [
                Mistake(5.36, "The variance divides by S - 1: give `np.var` `ddof=1`."),
                Mistake(8.8125, around_average),
                Mistake(7.05, around_average),
                Mistake(4.36, "`a / S - 1` subtracts 1 at the end. Put brackets round S - 1."),
                Mistake(26.8, "That is the sum of the squares. Divide it by S - 1."),
                Mistake(6.7**0.5, "That is the sd. The variance is its square."),
                Mistake(0, "The distances always add up to 0. Square each one first."),
            ],
            "se": [
                Mistake(
                    5.36**0.5,
                    "The SE is the root of a variance that divides by S - 1, as `ddof=1` does.",
                ),
                Mistake((6.7 / 5) ** 0.5, over_root),
                Mistake((5.36 / 5) ** 0.5, over_root),
                Mistake(6.7, "That is the variance. Take its square root."),
                Mistake(6.7 / 2, "`** 1/2` halves a number. Write `** 0.5`, or use `np.sqrt`."),
            ],
            "mse": [
                Mistake(8.39, "Here bias² + variance is only near the MSE. Follow the table."),
                Mistake(5.36, around_truth),
                Mistake(6.7, around_truth),
                Mistake(8.8125, "The MSE divides by S, not by S - 1."),
                Mistake(
                    1.69,
                    "That is the bias squared. Square each estimate's own error, and then take the mean.",
                ),
                Mistake(8.45, "Square each error first, and then add them up."),
                Mistake(
                    1.69 / 5,
                    "That is the average's error alone. Square the error of each estimate.",
                ),
                Mistake(-50.05, "Put brackets round estimate - truth before you square it."),
                Mistake(35.25, "That is the sum of the squared errors. Divide it by S."),
                Mistake(7.05**0.5, "That is the root of the MSE. Leave the root out."),
                Mistake(-2.6, "`* 2` doubles. For a square, write `** 2`."),
                Mistake(-1.3, "Square each error before you take the mean."),
                Mistake(2.1, "Square each error, and do not just drop its sign."),
            ],
        },
    )


@check("judge_estimates", weight=1)
def no_other_keys(student: Student) -> None:
    """Has no keys but the five."""
    card = dict(student.judge_estimates(ESTIMATES, 7.5))
    if len(card) > len(KEYS):
        extra = next(key for key in card if key not in KEYS)
        fail(f"Your dict has the key {extra!r} too.", "Return exactly the five keys in the table.")


@check("what_becomes_normal")
def last_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.what_becomes_normal).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'what_varies': False,
 'mean_standard_error': False,
 'doubled_medians': False,
 'three_estimates_mse': False,
 'judge_estimates': False,
 'better_estimator': True,
 'what_becomes_normal': False}
PRACTICE = {'three_estimates_mse': True}
HINTS = {'three_estimates_mse': 'This time measure from the truth, 7. Square the three '
                        'distances, add them, and divide by 3.'}
