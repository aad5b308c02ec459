import numpy as np

from selfcheck import Mistake, Student, check, expect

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
        [1, 3, 6, 10, 28, 55, 11325],
        on=SIZES,
        mistakes=[
            Mistake(
                [0, 1, 3, 6, 21, 45, 11175],
                f"{STOPS_EARLY} Gauss's formula, too, has n + 1.",
                credit=0.5,
            ),
            Mistake([0, 0, 1, 3, 15, 36, 11026], TWO_SHORT, credit=0.5),
            Mistake([3, 6, 10, 15, 36, 66, 11476], ONE_TOO_MANY, credit=0.5),
            Mistake(
                [2, 6, 12, 20, 56, 110, 22650], "That is twice the sum. The formula also halves.", credit=0.5
            ),
            Mistake(
                [0, 3, 4, 10, 24, 55, 11325],
                "`//` rounds down, which loses a half when n is odd. Multiply first, then divide.",
                credit=0.5,
            ),
            Mistake(
                [1, 2, 6, 8, 28, 50, 11250],
                "`//` rounds down, which loses a half when n is even. Multiply first, then divide.",
                credit=0.5,
            ),
            Mistake(
                [1, 4, 9, 16, 49, 100, 22500], "You add n on each pass. Add the loop's own variable.", credit=0.5
            ),
            Mistake.when(
                lambda got, n: got == n,
                "That is only n. Add each of the numbers to the total, not 1 or just the last.",
            ),
            Mistake([2, 3, 4, 5, 8, 11, 151], "That is only n + 1. Add all of the numbers from 1 to n."),
            Mistake([0.5, 2.0, 4.5, 8.0, 24.5, 50.0, 11250.0], "The rectangle is n by n + 1, not n by n.", credit=0.5),
            Mistake(
                [1.0, 1.5, 2.0, 2.5, 4.0, 5.5, 75.5], "That is the mean of the numbers. Add them up.", credit=0.25
            ),
            Mistake(
                [0, 2, 5, 9, 27, 54, 11324],
                "The 1 is missing. Your sum starts at 2.",
                credit=0.5,
            ),
            Mistake(
                [2, 4, 7, 11, 29, 56, 11326],
                "That is 1 too many. Start the total at 0, and keep a range's `+ 1` in its brackets.",
                credit=0.5,
            ),
            Mistake(
                [1, 2, 6, 24, 5040, 3628800, 0],
                "That multiplies the numbers. Add them.",
                credit=0.25,
            ),
            Mistake([1, 5, 14, 30, 140, 385, 1136275], "That adds the squares. Add the numbers.", credit=0.25),
            Mistake([1.5, 4.5, 9.5, 16.5, 49.5, 100.5, 22500.5], BRACKETS, credit=0.5),
            Mistake([1.0, 2.5, 5.0, 8.5, 25.0, 50.5, 11250.5], BRACKETS, credit=0.5),
            Mistake([1.5, 5.0, 10.5, 18.0, 52.5, 105.0, 22575.0], "Only n + 1 belongs in the brackets.", credit=0.5),
            Mistake(
                [1, 3, 3, 6, 10, 10, 153],
                "Your loop stops when the total reaches n. It should stop when the counter does.",
                credit=0.25,
            ),
            Mistake([1, 3, 6, 10, 28, 55, 5050], CAPPED, credit=0.25),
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
        [1, 5, 14, 30, 140, 385, 1136275],
        on=SIZES,
        mistakes=[
            Mistake([0, 1, 5, 14, 91, 285, 1113775], STOPS_EARLY, credit=0.5),
            Mistake([0, 0, 1, 5, 55, 204, 1091574], TWO_SHORT, credit=0.5),
            Mistake([5, 14, 30, 55, 204, 506, 1159076], ONE_TOO_MANY, credit=0.5),
            Mistake(
                [1, 9, 36, 100, 784, 3025, 128255625],
                "That is the square of the sum, or the sum of the cubes. Square each number "
                "first, and then add.",
                credit=0.5,
            ),
            Mistake(
                [1, 3, 6, 10, 28, 55, 11325], "That is the plain sum. Square each number first.", credit=0.25
            ),
            Mistake(
                [2, 6, 12, 20, 56, 110, 22650],
                "`* 2` doubles a number. `** 2` squares it.",
                credit=0.5,
            ),
            Mistake(
                [1, 10, 45, 136, 1225, 5050, 253136250],
                "You square n, and add every number up to that. Square the numbers, not the end.",
                credit=0.5,
            ),
            Mistake(
                [6, 36, 120, 300, 2016, 7260, 259931400],
                "You square the end of the range. Put `** 2` after the bracket of `np.arange`.",
                credit=0.5,
            ),
            Mistake(
                [2, 6, 14, 30, 254, 2046, 2854495385411919762116571938898990272765493246],
                "Those are powers of 2. The square of k is `k ** 2`, not `2 ** k`.",
                credit=0.25,
            ),
            Mistake(
                [1, 8, 27, 64, 343, 1000, 3375000],
                "You add the square of n on every pass. Square the loop's own variable.",
                credit=0.5,
            ),
            Mistake(
                [0, 4, 13, 29, 139, 384, 1136274],
                "The 1 is missing. Your sum starts at 2.",
                credit=0.5,
            ),
            Mistake(
                [2, 6, 15, 31, 141, 386, 1136276],
                "That is 1 too many. Start the total at 0.",
                credit=0.5,
            ),
            Mistake(
                [1, 4, 36, 576, 25401600, 13168189440000, 0],
                "That multiplies the squares. Add them.",
                credit=0.25,
            ),
            Mistake(
                [1.0, 2.5, 4.66666666667, 7.5, 20.0, 38.5, 7575.16666667],
                "That is the mean of the squares. Add them up.",
                credit=0.25,
            ),
            Mistake(
                [6, 30, 84, 180, 840, 2310, 6817650], "The formula also divides by 6.", credit=0.5
            ),
            Mistake(
                [3, 15, 42, 90, 420, 1155, 3408825],
                "This formula divides by 6, not by 2.",
                credit=0.5,
            ),
            Mistake([0.333333333333, 3.0, 10.0, 23.3333333333, 121.333333333, 348.333333333, 1128725.0], LAST_FACTOR, credit=0.5),
            Mistake([1.33333333333, 6.0, 16.0, 33.3333333333, 149.333333333, 403.333333333, 1140050.0], LAST_FACTOR, credit=0.5),
            Mistake([1.0, 4.0, 10.0, 20.0, 84.0, 220.0, 573800.0], LAST_FACTOR, credit=0.5),
            Mistake(
                [0, 5, 14, 27, 135, 378, 1136275],
                "`//` rounds down too early. Multiply all three factors, and then divide by 6.",
                credit=0.5,
            ),
            Mistake(
                [1, 4, 9, 16, 49, 100, 22500],
                "That is only the last square. Add up all of them. In a loop, start the total "
                "above the loop, and add to it on each pass.",
                credit=0.25,
            ),
            Mistake([1, 5, 14, 30, 140, 385, 338350], CAPPED, credit=0.25),
            Mistake(
                [3, 3, 4, 10, 26, 55, 11325],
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


# fmt: off
IS_WRITTEN = {'one_to_100': False,
 'gauss_sum': False,
 'gauss_at_100': False,
 'sum_of_squares': False,
 'squares_at_100': False,
 'what_checking_shows': False}
HINTS = {'gauss_sum': 'Start from `factorial`. Which number should your run start at, '
              'and which NumPy function adds where `np.prod` multiplies?',
 'sum_of_squares': 'Take three steps. Make the array of the numbers from 1 to '
                   '`n`, square the whole array with `** 2`, and only then add '
                   'up.'}
