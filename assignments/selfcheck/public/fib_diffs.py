import numpy as np

from selfcheck import Mistake, Student, check, expect

ARRAYS = [np.array([3, 10, 8]), np.array([1, 2, 4, 8]), np.array([5.5, -1.0])]
BACKWARDS = "The signs are the wrong way round. Take each number minus the one before it."
WRAPS = "Your first difference uses position -1, which is the last item. Start at position 1."
ONE_SHORT = "The last difference is missing. Check where your range or slice ends."


@check("fib_length")
def length_is_a_number(student: Student) -> None:
    """`fib_length` is one number."""
    last_position = Mistake(9, "That is the last position. Counting from 0 leaves it one short.")
    last_item = Mistake(34, "That is the last item, not the number of items.")
    expect(student.fib_length).to_look_like(1, mistakes=[last_position, last_item])


@check("fib_sum")
def sum_is_a_number(student: Student) -> None:
    """`fib_sum` is one number."""
    rain = Mistake(18, "That is the sum of `rain`. Use `fib10`.")
    no_last = Mistake(54, "The last number is missing. Add up the whole array.")
    expect(student.fib_sum).to_look_like(1, mistakes=[rain, no_last])


@check("fib_product")
def product_is_a_number(student: Student) -> None:
    """`fib_product` is one number."""
    rain = Mistake(240, "That is the product of `rain`. Use `fib10`.")
    no_first = Mistake(2227680, "You left out the first number. Multiply all of them.")
    expect(student.fib_product).to_look_like(1, mistakes=[rain, no_first])


@check("fib_diffs")
def small_arrays(student: Student) -> None:
    """Right for three small arrays."""
    expect(student.fib_diffs).to_match(
        [[7, -2], [1, 2, 4], [-6.5]],
        on=ARRAYS,
        mistakes=[
            Mistake([[-7, 2], [-1, -2, -4], [6.5]], BACKWARDS),
            Mistake([[-5, 7, -2], [-7, 1, 2, 4], [6.5, -6.5]], WRAPS),
            Mistake([[7], [1, 2], []], ONE_SHORT),
            Mistake([[-2], [2, 4], []], "The first difference is missing. Check where you start."),
            Mistake([[13, 18], [3, 6, 12], [4.5]], "Those are sums. A difference subtracts."),
            Mistake(
                [[7, 5], [1, 3, 7], [-6.5]],
                "You subtract the first number from each. Subtract the one just before it.",
            ),
            Mistake([[5, 2], [1, 2, 4], [6.5]], "You sort the numbers. Keep them in their order."),
            Mistake([[-9], [1, 2], []], "Those are differences of differences. Take them once."),
            Mistake(
                [[7, 2], [1, 2, 4], [6.5]],
                "A fall is a negative difference. Keep the sign: do not use `abs`.",
            ),
            Mistake(
                [[7, -2, 0], [1, 2, 4, 0], [-6.5, 0]],
                "There is an extra 0 at the end. The result is one item shorter than `values`.",
            ),
            Mistake(
                [[0, 7, -2], [0, 1, 2, 4], [0, -6.5]],
                "There is an extra 0 at the start. The first number has no difference.",
            ),
            Mistake(
                [[np.nan, 7, -2], [np.nan, 1, 2, 4], [np.nan, -6.5]],
                "pandas puts `nan` where the first number has no difference. Leave that item out.",
            ),
            Mistake(
                [[10 / 3, 0.8], [2, 2, 2], [-1 / 5.5]],
                "Those are ratios. A difference subtracts; it does not divide.",
            ),
            Mistake(
                [[7, 3], [1, 1, 2], [-6.5]],
                "You shift the numbers along, which works only for Fibonacci numbers. Subtract.",
            ),
            Mistake(
                [[7, -2], [1, 2, 4], [-6]],
                "The decimals are lost. Do not turn the differences into whole numbers.",
            ),
            Mistake.raising(
                IndexError,
                "A position is out of range. Loop over positions, not over the values "
                "themselves, and stop where the last item has no neighbour.",
            ),
        ],
    )


# fmt: off
IS_WRITTEN = {'fib_length': False,
 'fib_sum': False,
 'fib_product': False,
 'fib_diffs': False,
 'diff_pattern': True}
