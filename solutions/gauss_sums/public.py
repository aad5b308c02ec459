import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect

SIZES = [1, 2, 3, 4, 7, 10, 150]
STOPS_EARLY = "Your sum stops at n - 1: `range(a, b)` and `np.arange(a, b)` leave `b` out."
TWO_SHORT = "Your sum stops at n - 2. To include n, a range must end at `n + 1`."
ONE_TOO_MANY = "Your sum goes on to n + 1. Check where it stops, and when the counter goes up."
LAST_FACTOR = "The last factor of the formula is 2n + 1."
BRACKETS = "Brackets are missing: Python multiplies and divides before it adds."
CAPPED = "Your sum never goes past 100. Make the numbers from `n`, not from `one_to_100`."


@check("one_to_100")
def a_hundred_numbers(student: Student) -> None:
    """`one_to_100` holds a hundred numbers, with none of the usual slips."""
    from_zero = Mistake.when(lambda got: got[0] == 0, "It starts at 0. Give the start, 1, as well.")
    short = Mistake.when(
        lambda got: got[-1] == 99 and len(got) > 90, "`np.arange(a, b)` leaves `b` out."
    )
    long = Mistake.when(lambda got: got[-1] == 101, "It goes on to 101. The last should be 100.")
    late = Mistake.when(lambda got: got[0] == 2, "It starts at 2. `np.arange(a, b)` includes `a`.")
    ends = Mistake.when(lambda got: len(got) == 2, "That is only the two ends. Use `np.arange`.")
    expect(student.one_to_100).to_look_like(
        [0] * 100, mistakes=[from_zero, short, long, late, ends]
    )


@check("gauss_sum")
def small_sums(student: Student) -> None:
    """Right for a few small n."""
    expect(student.gauss_sum).to_match(
        smac.gauss_sum,
        on=SIZES,
        mistakes=[
            Mistake(
                lambda n: smac.gauss_sum(n - 1),
                f"{STOPS_EARLY} Gauss's formula, too, has n + 1.",
                credit=0.5,
            ),
            Mistake(lambda n: sum(range(n - 1)), TWO_SHORT, credit=0.5),
            Mistake(lambda n: smac.gauss_sum(n + 1), ONE_TOO_MANY, credit=0.5),
            Mistake(
                lambda n: n * (n + 1), "That is twice the sum. The formula also halves.", credit=0.5
            ),
            Mistake(
                lambda n: n // 2 * (n + 1),
                "`//` rounds down, which loses a half when n is odd. Multiply first, then divide.",
                credit=0.5,
            ),
            Mistake(
                lambda n: (n + 1) // 2 * n,
                "`//` rounds down, which loses a half when n is even. Multiply first, then divide.",
                credit=0.5,
            ),
            Mistake(
                lambda n: n * n, "You add n on each pass. Add the loop's own variable.", credit=0.5
            ),
            Mistake.when(
                lambda got, n: got == n,
                "That is only n. Add each of the numbers to the total, not 1 or just the last.",
            ),
            Mistake(lambda n: n + 1, "That is only n + 1. Add all of the numbers from 1 to n."),
            Mistake(lambda n: n * n / 2, "The rectangle is n by n + 1, not n by n.", credit=0.5),
            Mistake(
                lambda n: (n + 1) / 2, "That is the mean of the numbers. Add them up.", credit=0.25
            ),
            Mistake(
                lambda n: smac.gauss_sum(n) - 1,
                "The 1 is missing. Your sum starts at 2.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.gauss_sum(n) + 1,
                "That is 1 too many. Start the total at 0, and keep a range's `+ 1` in its brackets.",
                credit=0.5,
            ),
            Mistake(
                lambda n: np.prod(range(1, n + 1)),
                "That multiplies the numbers. Add them.",
                credit=0.25,
            ),
            Mistake(smac.sum_of_squares, "That adds the squares. Add the numbers.", credit=0.25),
            Mistake(lambda n: n * n + 1 / 2, BRACKETS, credit=0.5),
            Mistake(lambda n: (n * n + 1) / 2, BRACKETS, credit=0.5),
            Mistake(lambda n: n * (n + 1 / 2), "Only n + 1 belongs in the brackets.", credit=0.5),
            Mistake(
                lambda n: min(t for t in map(smac.gauss_sum, range(n + 1)) if t >= n),
                "Your loop stops when the total reaches n. It should stop when the counter does.",
                credit=0.25,
            ),
            Mistake(lambda n: smac.gauss_sum(min(n, 100)), CAPPED, credit=0.25),
        ],
    )


@check("gauss_at_100")
def gauss_is_a_number(student: Student) -> None:
    """`gauss_at_100` is one number."""
    expect(student.gauss_at_100).to_look_like(1)


@check("sum_of_squares")
def small_squares(student: Student) -> None:
    """Right for a few small n."""
    expect(student.sum_of_squares).to_match(
        smac.sum_of_squares,
        on=SIZES,
        mistakes=[
            Mistake(lambda n: smac.sum_of_squares(n - 1), STOPS_EARLY, credit=0.5),
            Mistake(lambda n: sum(k * k for k in range(n - 1)), TWO_SHORT, credit=0.5),
            Mistake(lambda n: smac.sum_of_squares(n + 1), ONE_TOO_MANY, credit=0.5),
            Mistake(
                lambda n: smac.gauss_sum(n) ** 2,
                "That is the square of the sum, or the sum of the cubes. Square each number "
                "first, and then add.",
                credit=0.5,
            ),
            Mistake(
                smac.gauss_sum, "That is the plain sum. Square each number first.", credit=0.25
            ),
            Mistake(
                lambda n: 2 * smac.gauss_sum(n),
                "`* 2` doubles a number. `** 2` squares it.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.gauss_sum(n * n),
                "You square n, and add every number up to that. Square the numbers, not the end.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.gauss_sum((n + 1) ** 2 - 1),
                "You square the end of the range. Put `** 2` after the bracket of `np.arange`.",
                credit=0.5,
            ),
            Mistake(
                lambda n: 2 ** (n + 1) - 2,
                "Those are powers of 2. The square of k is `k ** 2`, not `2 ** k`.",
                credit=0.25,
            ),
            Mistake(
                lambda n: n**3,
                "You add the square of n on every pass. Square the loop's own variable.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.sum_of_squares(n) - 1,
                "The 1 is missing. Your sum starts at 2.",
                credit=0.5,
            ),
            Mistake(
                lambda n: smac.sum_of_squares(n) + 1,
                "That is 1 too many. Start the total at 0.",
                credit=0.5,
            ),
            Mistake(
                lambda n: np.prod(range(1, n + 1)) ** 2,
                "That multiplies the squares. Add them.",
                credit=0.25,
            ),
            Mistake(
                lambda n: smac.sum_of_squares(n) / n,
                "That is the mean of the squares. Add them up.",
                credit=0.25,
            ),
            Mistake(
                lambda n: 6 * smac.sum_of_squares(n), "The formula also divides by 6.", credit=0.5
            ),
            Mistake(
                lambda n: 3 * smac.sum_of_squares(n),
                "This formula divides by 6, not by 2.",
                credit=0.5,
            ),
            Mistake(lambda n: n * (n + 1) * (2 * n - 1) / 6, LAST_FACTOR, credit=0.5),
            Mistake(lambda n: n * (n + 1) * (2 * n + 2) / 6, LAST_FACTOR, credit=0.5),
            Mistake(lambda n: n * (n + 1) * (n + 2) / 6, LAST_FACTOR, credit=0.5),
            Mistake(
                lambda n: n * (n + 1) // 6 * (2 * n + 1),
                "`//` rounds down too early. Multiply all three factors, and then divide by 6.",
                credit=0.5,
            ),
            Mistake(
                lambda n: n * n,
                "That is only the last square. Add up all of them. In a loop, start the total "
                "above the loop, and add to it on each pass.",
                credit=0.25,
            ),
            Mistake(lambda n: smac.sum_of_squares(min(n, 100)), CAPPED, credit=0.25),
            Mistake(
                lambda n: sum(k ^ 2 for k in range(1, n + 1)),
                "In Python `^` is not a power. Write `** 2` for a square.",
                credit=0.5,
            ),
        ],
    )


@check("squares_at_100")
def squares_is_a_number(student: Student) -> None:
    """`squares_at_100` is one number."""
    expect(student.squares_at_100).to_look_like(1)


@check("what_checking_shows")
def is_a_choice(student: Student) -> None:
    """Your answer is one of the choices."""
    expect(student.what_checking_shows).to_be_one_of("a", "b", "c", "d")
