import numpy as np
from scipy.stats import beta, triang

from selfcheck import Mistake, Student, check, expect

ESTIMATES = np.array([3.0, 8.0, 4.0, 9.0, 6.0])


def middle(n: int, longest: float) -> object:
    """The law of the middle one of n uniform draws, for odd n."""
    return beta((n + 1) / 2, (n + 1) / 2, scale=longest)


def doubled(gap: float, n: int, studies: int) -> object:
    return triang(0.5, scale=2 * gap) if n == 2 else middle(n, 2 * gap)


def how_many(gap: float, n: int, studies: int) -> int:
    return studies


def entry(key: str, wrong: float, hint: str) -> Mistake:
    return Mistake.when(lambda got, *_: np.isclose(got[key], wrong), hint)


@check("what_varies")
def first_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.what_varies).to_be_one_of("a", "b", "c", "d")


@check("mean_standard_error")
def is_a_number(student: Student) -> None:
    """`mean_standard_error` is one number."""
    expect(student.mean_standard_error).to_look_like(
        1.0,
        mistakes=[
            Mistake(12.8, "64 is the variance, not the sd."),
            Mistake(2.56, "That is the variance of the mean. A standard error is an sd."),
            Mistake(8, "That is the sd of one height. A mean of 25 varies less."),
            Mistake(0.32, "Divide the variance by n, not the sd."),
        ],
    )


@check("doubled_medians")
def twice_the_median(student: Student) -> None:
    """Gives one estimate for each study, and they vary as twice the median does."""
    expect(student.doubled_medians).to_follow(
        doubled,
        on=[(10, 1, 40), (10, 15, 200)],
        length=how_many,
        draws=600,
        mistakes=[
            Mistake(lambda gap, n, _: middle(n, gap), "That is the median itself. Double it."),
            Mistake(lambda gap, n, _: middle(n, 24), "Your gap is always 12. Use `gap`."),
            Mistake(lambda gap, n, _: middle(5, 2 * gap), "You always draw five waits. Use `n`."),
            Mistake(
                lambda gap, n, _: middle(3 * n - 2, 2 * gap),
                "Those vary as twice the mean does. Use `np.median`.",
            ),
            Mistake.when(
                lambda got, gap, n, studies: np.ptp(got[:studies]) == 0,
                "All your studies share one data set. Draw new waits for each.",
            ),
            Mistake.when(
                lambda got, *_: np.all(got == got.round()),
                "Your estimates are whole numbers. Draw with `rng.uniform`, and do not round.",
            ),
        ],
    )


@check("judge_estimates")
def five_numbers(student: Student) -> None:
    """Gives the five numbers for a small example."""
    expect(student.judge_estimates).to_match(
        [{"average": 6.0, "bias": -1.5, "variance": 6.5, "se": 2.54950976, "mse": 7.45}],
        on=[(ESTIMATES, 7.5)],
        mistakes=[
            entry("bias", 1.5, "The bias is the average minus the truth, and keeps its sign."),
            entry("variance", 5.2, "The variance divides by S - 1: give `np.var` `ddof=1`."),
            entry("variance", 9.3125, "Take the variance around the average, not the truth."),
            entry("se", 2.28035085, "The SE divides by S - 1 too: give `np.std` `ddof=1`."),
            entry("se", 1.14017543, "The SE is the sd of the estimates. Do not divide it by √S."),
            entry("mse", 8.75, "Here bias² + variance is only near the MSE. Follow the table."),
            entry("mse", 5.2, "Take the MSE around the truth, not the average."),
            entry("mse", 9.3125, "The MSE divides by S, not by S - 1."),
            entry("mse", 2.25, "Square each error first, and then take the mean."),
        ],
    )


@check("what_becomes_normal")
def last_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.what_becomes_normal).to_be_one_of("a", "b", "c", "d")


# fmt: off
IS_WRITTEN = {'what_varies': False,
 'mean_standard_error': False,
 'doubled_medians': False,
 'judge_estimates': False,
 'better_estimator': True,
 'what_becomes_normal': False}
