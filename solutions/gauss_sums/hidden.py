import smac
from autograder.kit import Mistake, Student, check, expect

# In steps below 500, since Python 3.12 lets a cached recursive function go no deeper in one call.
SIZES = [5, 6, 8, 9, 11, 12, 13, 25, 64, 99, 100, 101, 257, 600, 1000, 1401, 1800, 2150, 2503]


def wrapped(total: int, bits: int) -> int:
    return (total + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


@check("one_to_100")
def the_numbers(student: Student) -> None:
    """The whole numbers from 1 to 100, in order."""
    expect(student.one_to_100).to_equal(
        list(range(1, 101)),
        mistakes=[
            Mistake(list(range(100, 0, -1)), "The numbers run backwards. Start at 1.", credit=0.5),
            Mistake(
                list(range(1, 100)), "It stops at 99: `np.arange(a, b)` leaves `b` out.", credit=0.5
            ),
            Mistake(list(range(1, 102)), "It goes on to 101. The last should be 100.", credit=0.5),
            *(
                Mistake(list(range(end)), "It starts at 0. Give the start, 1, as well.", credit=0.5)
                for end in (100, 101)
            ),
        ],
    )


@check("gauss_sum", if_printed=0.5)
def any_n(student: Student) -> None:
    """Right for odd, even and large n."""
    expect(student.gauss_sum).to_match(smac.gauss_sum, on=SIZES)


@check("gauss_at_100")
def gauss_value(student: Student) -> None:
    """Gauss's formula at N = 100."""
    brackets = "Put brackets around N + 1: Python multiplies and divides before it adds."
    expect(student.gauss_at_100).to_equal(
        smac.gauss_sum(100),
        mistakes=[
            Mistake(smac.gauss_sum(99), "The formula has N + 1, not N - 1.", credit=0.5),
            Mistake(100 * 100 / 2, "The rectangle is N by N + 1, not N by N.", credit=0.5),
            Mistake(
                100 * 101, "That is the whole rectangle. The staircase is half of it.", credit=0.5
            ),
            Mistake(100 * 100 + 1 / 2, brackets, credit=0.5),
            Mistake((100 * 100 + 1) / 2, brackets, credit=0.5),
            Mistake(100 * (100 + 1 / 2), "Only N + 1 belongs in the brackets.", credit=0.5),
            Mistake(smac.gauss_sum(101), "That is the formula at N = 101. Use 100.", credit=0.5),
            Mistake(smac.gauss_sum(10), "That is the formula at N = 10. Use 100.", credit=0.25),
        ],
    )


@check("sum_of_squares", if_printed=0.5)
def squares_for_any_n(student: Student) -> None:
    """Right for odd, even and large n."""
    overflow = Mistake(
        lambda n: wrapped(smac.sum_of_squares(n), bits=32),
        "The total overflows a 32-bit integer. Use 64-bit integers, or Python's own.",
        credit=0.75,
    )

    expect(student.sum_of_squares).to_match(smac.sum_of_squares, on=SIZES, mistakes=[overflow])


@check("squares_at_100")
def squares_value(student: Student) -> None:
    """The formula for squares at N = 100."""
    right = smac.sum_of_squares(100)
    brackets = "Put brackets around N + 1 and around 2N + 1: Python multiplies before it adds."
    expect(student.squares_at_100).to_equal(
        right,
        mistakes=[
            Mistake(6 * right, "The formula also divides by 6.", credit=0.5),
            Mistake(3 * right, "This formula divides by 6, not by 2.", credit=0.5),
            Mistake(100 * 101 * 202 / 6, "The last factor is 2N + 1, not 2(N + 1).", credit=0.5),
            Mistake(100 * 101 * 199 / 6, "The last factor is 2N + 1, not 2N - 1.", credit=0.5),
            Mistake(100 * 101 * 200 / 6, "The last factor is 2N + 1, not 2N.", credit=0.5),
            Mistake(100 * 101 * 103 / 6, "2N means 2 times N, so write `2 * 100`.", credit=0.5),
            Mistake(100 * 101 * 2101 / 6, "2N means 2 times N, so write `2 * 100`.", credit=0.5),
            Mistake(100 * 101 * 10_001 / 6, "2N means 2 times N, not N squared.", credit=0.5),
            Mistake(100 * 99 * 201 / 6, "The middle factor is N + 1, not N - 1.", credit=0.5),
            Mistake(100 * 101 * 2 * 100 + 1 / 6, brackets, credit=0.5),
            Mistake((100 * 101 * 2 * 100 + 1) / 6, brackets, credit=0.5),
            Mistake(100 * 100 + 1 * 2 * 100 + 1 / 6, brackets, credit=0.5),
            Mistake(smac.sum_of_squares(99), "That is the sum up to 99. Use N = 100.", credit=0.5),
            Mistake(smac.gauss_sum(100), "That is Gauss's first formula. Use the one for squares."),
            Mistake(smac.gauss_sum(100) ** 2, "That is the square of the sum. Use the formula."),
        ],
    )


@check("what_checking_shows")
def one_case(student: Student) -> None:
    """What one matching case shows."""
    expect(student.what_checking_shows).to_choose(
        "c",
        mistakes=[
            Mistake(
                "a", "A wrong formula can match at one N by luck. Only a proof covers every N."
            ),
            Mistake("b", "The smaller N were never compared. Only the final totals were."),
            Mistake("d", "Computers add whole numbers of this size exactly."),
        ],
    )
