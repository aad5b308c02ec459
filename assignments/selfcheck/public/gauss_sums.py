from selfcheck import Mistake, Student, check, expect

SIZES = [1, 2, 3, 4, 7, 10]
STOPS_EARLY = "Your sum stops at n - 1: `range(a, b)` and `np.arange(a, b)` leave `b` out."
ONE_TOO_MANY = "Your sum goes on to n + 1. Check where it stops, and when the counter goes up."


@check("one_to_100")
def a_hundred_numbers(student: Student) -> None:
    """`one_to_100` holds a hundred numbers."""
    from_zero = Mistake.when(lambda got: got[0] == 0, "It starts at 0. Give the start, 1, as well.")
    short = Mistake.when(lambda got: len(got) == 99, "`np.arange(a, b)` leaves `b` out.")
    expect(student.one_to_100).to_look_like([0] * 100, mistakes=[from_zero, short])


@check("gauss_sum")
def small_sums(student: Student) -> None:
    """Right for a few small n."""
    expect(student.gauss_sum).to_match(
        [1, 3, 6, 10, 28, 55],
        on=SIZES,
        mistakes=[
            Mistake([0, 1, 3, 6, 21, 45], STOPS_EARLY),
            Mistake([3, 6, 10, 15, 36, 66], ONE_TOO_MANY),
            Mistake([2, 6, 12, 20, 56, 110], "That is twice the sum. The formula also halves."),
            Mistake(
                [0, 3, 4, 10, 24, 55],
                "`//` rounds down, which loses a half when n is odd. Multiply first, then divide.",
            ),
            Mistake(
                [1, 2, 6, 8, 28, 50],
                "`//` rounds down, which loses a half when n is even. Multiply first, then divide.",
            ),
            Mistake([1, 4, 9, 16, 49, 100], "You add n on each pass. Add the loop's own variable."),
            Mistake.when(
                lambda got, n: got == n,
                "That is only n. Add each of the numbers to the total, not 1 or just the last.",
            ),
            Mistake([0.5, 2, 4.5, 8, 24.5, 50], "The rectangle is n by n + 1, not n by n."),
            Mistake([0, 2, 5, 9, 27, 54], "The 1 is missing. Your sum starts at 2."),
            Mistake([2, 4, 7, 11, 29, 56], "That is 1 too many. Start the total at 0."),
            Mistake([1, 2, 6, 24, 5040, 3628800], "That multiplies the numbers. Add them."),
            Mistake(
                [1.5, 4.5, 9.5, 16.5, 49.5, 100.5],
                "Brackets are missing: Python multiplies and divides before it adds.",
            ),
            Mistake(
                [1, 3, 3, 6, 10, 10],
                "Your loop stops when the total reaches n. It should stop when the counter does.",
            ),
        ],
    )


@check("gauss_at_100")
def gauss_is_a_number(student: Student) -> None:
    """`gauss_at_100` is one number."""
    brackets = Mistake(10000.5, "Put brackets around N + 1: Python multiplies before it adds.")
    whole = Mistake(10100, "That is the whole rectangle. The staircase is half of it.")
    expect(student.gauss_at_100).to_look_like(1, mistakes=[brackets, whole])


@check("sum_of_squares")
def small_squares(student: Student) -> None:
    """Right for a few small n."""
    expect(student.sum_of_squares).to_match(
        [1, 5, 14, 30, 140, 385],
        on=SIZES,
        mistakes=[
            Mistake([0, 1, 5, 14, 91, 285], STOPS_EARLY),
            Mistake([5, 14, 30, 55, 204, 506], ONE_TOO_MANY),
            Mistake(
                [1, 9, 36, 100, 784, 3025],
                "That is the square of the sum. Square each number first, and then add.",
            ),
            Mistake([1, 3, 6, 10, 28, 55], "That is the plain sum. Square each number first."),
            Mistake([2, 6, 12, 20, 56, 110], "`* 2` doubles a number. `** 2` squares it."),
            Mistake(
                [2, 6, 14, 30, 254, 2046],
                "Those are powers of 2. The square of k is `k ** 2`, not `2 ** k`.",
            ),
            Mistake(
                [1, 8, 27, 64, 343, 1000],
                "You add the square of n on every pass. Square the loop's own variable.",
            ),
            Mistake(
                [0, 5, 14, 27, 135, 378],
                "`//` rounds down too early. Multiply all three factors, and then divide by 6.",
            ),
        ],
    )


@check("squares_at_100")
def squares_is_a_number(student: Student) -> None:
    """`squares_at_100` is one number."""
    undivided = Mistake(2030100, "The formula also divides by 6.")
    brackets = Mistake(100 * 101 * 202 / 6, "The last factor is 2N + 1, not 2(N + 1).")
    expect(student.squares_at_100).to_look_like(1, mistakes=[undivided, brackets])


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
