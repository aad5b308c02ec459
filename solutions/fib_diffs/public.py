import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect

ARRAYS = [np.array([3, 10, 8]), np.array([1, 2, 2, 4, 9]), np.array([5.53125, -1.0])]
SUM_OF_RAIN = "That is the sum of `rain`. Use `fib10`."
PRODUCT_OF_RAIN = "That is the product of `rain`. Use `fib10`."
FROM_THE_FIRST = "You subtract the first number from each. Subtract the one just before it."
WHOLE_NUMBERS = "The decimals are lost. Do not turn the differences into whole numbers."


@check("to_fahrenheit")
def three_temperatures(student: Student) -> None:
    """Right for three temperatures."""
    expect(student.to_fahrenheit).to_match(
        lambda celsius: 1.8 * celsius + 32,
        on=[10, 100, -2.5],
        mistakes=[
            Mistake(lambda celsius: 1.8 * (celsius + 32), "Multiply first, and then add the 32."),
            Mistake(lambda celsius: 1.8 * celsius, "The 32 is missing."),
        ],
    )


@check("without_ends")
def trimmed(student: Student) -> None:
    """Right for arrays of two lengths."""
    expect(student.without_ends).to_match(
        lambda values: values[1:-1],
        on=[np.array([3, 10, 8, 5]), np.array([7, 1, 4, 4, 9, 2])],
        mistakes=[
            Mistake(
                lambda values: values[1:], "The last item is still there. End the slice at -1."
            ),
            Mistake(lambda values: values[:-1], "The first item is still there. Start at 1."),
            Mistake(lambda values: values[1:3], "That fits four items only. End the slice at -1."),
            Mistake(lambda values: values[1:-2], "A slice leaves out its end, so -1 is enough."),
        ],
    )


@check("fib_length")
def length_is_a_number(student: Student) -> None:
    """`fib_length` is one number, with none of the usual slips."""
    last_item = Mistake(34, "That is the last item, not the number of items.")
    shape = Mistake.when(
        lambda got: len(got) == 1,
        "That is a list of one number, as `shape` gives. Give the number itself.",
    )
    expect(student.fib_length).to_look_like(1, mistakes=[last_item, shape])


@check("fib_sum")
def sum_is_a_number(student: Student) -> None:
    """`fib_sum` is one number, with none of the usual slips."""
    rain = Mistake.when(lambda got: 15 < got < 20, SUM_OF_RAIN)
    expect(student.fib_sum).to_look_like(1, mistakes=[rain])


@check("fib_product")
def product_is_a_number(student: Student) -> None:
    """`fib_product` is one number, with none of the usual slips."""
    rain = Mistake.when(lambda got: 200 < got < 300, PRODUCT_OF_RAIN)
    expect(student.fib_product).to_look_like(1, mistakes=[rain])


@check("fib_diffs")
def small_arrays(student: Student) -> None:
    """Right for small arrays, with a fall, a repeat and decimals."""
    expect(student.fib_diffs).to_match(
        smac.fib_diffs,
        on=ARRAYS,
        mistakes=[
            Mistake(
                lambda v: -np.diff(v),
                "The signs are the wrong way round. Take each number minus the one before it.",
                credit=0.5,
            ),
            Mistake(
                lambda v: v - np.roll(v, 1),
                "Your first difference uses position -1, which is the last item. Start at position 1.",
                credit=0.5,
            ),
            Mistake(
                lambda v: np.roll(v, -1) - v,
                "Your last difference wraps round to the first item. Leave that one out.",
                credit=0.5,
            ),
            Mistake(
                lambda v: np.diff(v)[:-1],
                "The last difference is missing. Check where your range or slice ends.",
                credit=0.5,
            ),
            Mistake(
                lambda v: np.diff(v)[1:],
                "The first difference is missing. Check where you start.",
                credit=0.5,
            ),
            Mistake(
                lambda v: v[1:] + v[:-1], "Those are sums. A difference subtracts.", credit=0.5
            ),
            Mistake(
                lambda v: v[1:] * v[:-1], "Those are products. A difference subtracts.", credit=0.25
            ),
            Mistake(
                lambda v: v[1:] / v[:-1],
                "Those are ratios. A difference subtracts; it does not divide.",
                credit=0.25,
            ),
            Mistake(lambda v: v[1:] - v[0], FROM_THE_FIRST, credit=0.25),
            Mistake(lambda v: v - v[0], FROM_THE_FIRST, credit=0.25),
            Mistake(
                lambda v: v[1:] - v[-1],
                "`values[-1]` is only the last number. A slice needs a colon, as in `values[:-1]`.",
                credit=0.5,
            ),
            Mistake(
                lambda v: v - v.min(),
                "That subtracts the smallest, as the example does. Subtract the number just before.",
            ),
            Mistake(lambda v: v[1:] - v[1:], "Your two slices are the same. Shift one of them."),
            Mistake(
                lambda v: v[2:] - v[:-2],
                "Those numbers are two places apart. Subtract neighbours.",
                credit=0.5,
            ),
            Mistake(
                lambda v: np.ones(len(v) - 1),
                "You subtract the positions. Subtract the numbers that stand at them.",
            ),
            Mistake(
                lambda v: np.diff(np.sort(v)),
                "You sort the numbers. Keep them in their order.",
                credit=0.5,
            ),
            Mistake(
                lambda v: np.diff(v)[::-1],
                "The differences run backwards. Start with the first.",
                credit=0.5,
            ),
            Mistake(
                lambda v: np.diff(v, 2),
                "Those are differences of differences. Take them once.",
                credit=0.25,
            ),
            Mistake(
                lambda v: abs(np.diff(v)),
                "A fall is a negative difference. Keep the sign: do not use `abs`.",
                credit=0.5,
            ),
            Mistake(
                lambda v: [step for step in np.diff(v) if step],
                "Two equal neighbours have a difference of 0. Keep it in the result.",
                credit=0.5,
            ),
            Mistake(
                lambda v: [*np.diff(v), 0],
                "There is an extra 0 at the end. The result is one item shorter than `values`.",
                credit=0.5,
            ),
            Mistake(
                lambda v: [0, *np.diff(v)],
                "There is an extra 0 at the start. The first number has no difference.",
                credit=0.5,
            ),
            Mistake(
                lambda v: [v[0], *np.diff(v)],
                "Your result starts with the first number itself, which has no difference.",
                credit=0.5,
            ),
            Mistake(
                lambda v: [np.nan, *np.diff(v)],
                "pandas puts `nan` where the first number has no difference. Leave that item out.",
                credit=0.5,
            ),
            Mistake(
                lambda v: [v[1] - v[0], *v[:-2]],
                "You shift the numbers along, which works only for Fibonacci numbers. Subtract.",
            ),
            Mistake(
                lambda v: np.diff(smac.fibonacci(10)),
                "Those are the differences of `fib10`. Work from `values`.",
            ),
            Mistake(lambda v: np.diff(v).astype(int), WHOLE_NUMBERS, credit=0.5),
            Mistake(lambda v: np.diff(v.astype(int)), WHOLE_NUMBERS, credit=0.5),
            Mistake(lambda v: np.diff(v).round(), WHOLE_NUMBERS, credit=0.5),
            Mistake(lambda v: v[1:], "Those are the numbers themselves. Subtract the one before."),
            Mistake(lambda v: v - v, "You subtract each number from itself. Shift by one place."),
            Mistake.raising(
                ValueError,
                "If two slices have different lengths, make each one shorter than `values`, "
                "whatever its length. "
                "Count from the back, with -1, or leave an end out.",
            ),
            Mistake.raising(
                IndexError,
                "A position is out of range. Loop over positions, not over the values "
                "themselves, and stop where the last item has no neighbour.",
            ),
            Mistake(
                lambda v: np.diff(v) - 1,
                "The `- 1` belongs inside the square brackets, with the position.",
                credit=0.5,
            ),
        ],
    )
