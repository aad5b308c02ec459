import numpy as np

from selfcheck import Mistake, Student, check, expect

ARRAYS = [np.array([3, 10, 8]), np.array([1, 2, 2, 4, 9]), np.array([5.53125, -1.0])]
SUM_OF_RAIN = "That is the sum of `rain`. Use `fib10`."
PRODUCT_OF_RAIN = "That is the product of `rain`. Use `fib10`."
FROM_THE_FIRST = "You subtract the first number from each. Subtract the one just before it."
WHOLE_NUMBERS = "The decimals are lost. Do not turn the differences into whole numbers."


@check("to_fahrenheit")
def three_temperatures(student: Student) -> None:
    """Right for three temperatures."""
    expect(student.to_fahrenheit).to_match(
        [50.0, 212.0, 27.5],
        on=[10, 100, -2.5],
        mistakes=[
            Mistake([75.6, 237.6, 53.1], "Multiply first, and then add the 32."),
            Mistake([18.0, 180.0, -4.5], "The 32 is missing."),
        ],
    )


@check("without_ends")
def trimmed(student: Student) -> None:
    """Right for arrays of two lengths."""
    expect(student.without_ends).to_match(
        [[10, 8], [1, 4, 4, 9]],
        on=[np.array([3, 10, 8, 5]), np.array([7, 1, 4, 4, 9, 2])],
        mistakes=[
            Mistake(
                [[10, 8, 5], [1, 4, 4, 9, 2]], "The last item is still there. End the slice at -1."
            ),
            Mistake([[3, 10, 8], [7, 1, 4, 4, 9]], "The first item is still there. Start at 1."),
            Mistake([[10, 8], [1, 4]], "That fits four items only. End the slice at -1."),
            Mistake([[10], [1, 4, 4]], "A slice leaves out its end, so -1 is enough."),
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
        [[7, -2], [1, 0, 2, 5], [-6.53125]],
        on=ARRAYS,
        mistakes=[
            Mistake(
                [[-7, 2], [-1, 0, -2, -5], [6.53125]],
                "The signs are the wrong way round. Take each number minus the one before it.",
                credit=0.5,
            ),
            Mistake(
                [[-5, 7, -2], [-8, 1, 0, 2, 5], [6.53125, -6.53125]],
                "Your first difference uses position -1, which is the last item. Start at position 1.",
                credit=0.5,
            ),
            Mistake(
                [[7, -2, -5], [1, 0, 2, 5, -8], [-6.53125, 6.53125]],
                "Your last difference wraps round to the first item. Leave that one out.",
                credit=0.5,
            ),
            Mistake(
                [[7], [1, 0, 2], []],
                "The last difference is missing. Check where your range or slice ends.",
                credit=0.5,
            ),
            Mistake(
                [[-2], [0, 2, 5], []],
                "The first difference is missing. Check where you start.",
                credit=0.5,
            ),
            Mistake(
                [[13, 18], [3, 4, 6, 13], [4.53125]], "Those are sums. A difference subtracts.", credit=0.5
            ),
            Mistake(
                [[30, 80], [2, 4, 8, 36], [-5.53125]], "Those are products. A difference subtracts.", credit=0.25
            ),
            Mistake(
                [[3.33333333333, 0.8], [2.0, 1.0, 2.0, 2.25], [-0.180790960452]],
                "Those are ratios. A difference subtracts; it does not divide.",
                credit=0.25,
            ),
            Mistake([[7, 5], [1, 1, 3, 8], [-6.53125]], FROM_THE_FIRST, credit=0.25),
            Mistake([[0, 7, 5], [0, 1, 1, 3, 8], [0.0, -6.53125]], FROM_THE_FIRST, credit=0.25),
            Mistake(
                [[2, 0], [-7, -7, -5, 0], [0.0]],
                "`values[-1]` is only the last number. A slice needs a colon, as in `values[:-1]`.",
                credit=0.5,
            ),
            Mistake(
                [[0, 7, 5], [0, 1, 1, 3, 8], [6.53125, 0.0]],
                "That subtracts the smallest, as the example does. Subtract the number just before.",
            ),
            Mistake([[0, 0], [0, 0, 0, 0], [0.0]], "Your two slices are the same. Shift one of them."),
            Mistake(
                [[5], [1, 2, 7], []],
                "Those numbers are two places apart. Subtract neighbours.",
                credit=0.5,
            ),
            Mistake(
                [[1.0, 1.0], [1.0, 1.0, 1.0, 1.0], [1.0]],
                "You subtract the positions. Subtract the numbers that stand at them.",
            ),
            Mistake(
                [[5, 2], [1, 0, 2, 5], [6.53125]],
                "You sort the numbers. Keep them in their order.",
                credit=0.5,
            ),
            Mistake(
                [[-2, 7], [5, 2, 0, 1], [-6.53125]],
                "The differences run backwards. Start with the first.",
                credit=0.5,
            ),
            Mistake(
                [[-9], [-1, 2, 3], []],
                "Those are differences of differences. Take them once.",
                credit=0.25,
            ),
            Mistake(
                [[7, 2], [1, 0, 2, 5], [6.53125]],
                "A fall is a negative difference. Keep the sign: do not use `abs`.",
                credit=0.5,
            ),
            Mistake(
                [[7, -2], [1, 2, 5], [-6.53125]],
                "Two equal neighbours have a difference of 0. Keep it in the result.",
                credit=0.5,
            ),
            Mistake(
                [[7, -2, 0], [1, 0, 2, 5, 0], [-6.53125, 0]],
                "There is an extra 0 at the end. The result is one item shorter than `values`.",
                credit=0.5,
            ),
            Mistake(
                [[0, 7, -2], [0, 1, 0, 2, 5], [0, -6.53125]],
                "There is an extra 0 at the start. The first number has no difference.",
                credit=0.5,
            ),
            Mistake(
                [[3, 7, -2], [1, 1, 0, 2, 5], [5.53125, -6.53125]],
                "Your result starts with the first number itself, which has no difference.",
                credit=0.5,
            ),
            Mistake(
                [[float("nan"), 7, -2], [float("nan"), 1, 0, 2, 5], [float("nan"), -6.53125]],
                "pandas puts `nan` where the first number has no difference. Leave that item out.",
                credit=0.5,
            ),
            Mistake(
                [[7, 3], [1, 1, 2, 2], [-6.53125]],
                "You shift the numbers along, which works only for Fibonacci numbers. Subtract.",
            ),
            Mistake(
                [[1, 0, 1, 1, 2, 3, 5, 8, 13], [1, 0, 1, 1, 2, 3, 5, 8, 13], [1, 0, 1, 1, 2, 3, 5, 8, 13]],
                "Those are the differences of `fib10`. Work from `values`.",
            ),
            Mistake([[7, -2], [1, 0, 2, 5], [-6]], WHOLE_NUMBERS, credit=0.5),
            Mistake([[7, -2], [1, 0, 2, 5], [-6]], WHOLE_NUMBERS, credit=0.5),
            Mistake([[7, -2], [1, 0, 2, 5], [-7.0]], WHOLE_NUMBERS, credit=0.5),
            Mistake([[10, 8], [2, 2, 4, 9], [-1.0]], "Those are the numbers themselves. Subtract the one before."),
            Mistake([[0, 0, 0], [0, 0, 0, 0, 0], [0.0, 0.0]], "You subtract each number from itself. Shift by one place."),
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
                [[6, -3], [0, -1, 1, 4], [-7.53125]],
                "The `- 1` belongs inside the square brackets, with the position.",
                credit=0.5,
            ),
        ],
    )


# fmt: off
IS_WRITTEN = {'to_fahrenheit': False,
 'fib_length': False,
 'fib_sum': False,
 'fib_product': False,
 'without_ends': False,
 'fib_diffs': False,
 'diff_pattern': True}
PRACTICE = {'to_fahrenheit': True, 'without_ends': True}
HINTS = {'to_fahrenheit': 'One line is enough. Start it with `return`, and then write '
                  'the calculation with the name `celsius` in it.',
 'without_ends': 'Use one slice of `values`. It starts at the second item, '
                 'which is position 1, and stops before the last item, which '
                 'is position -1.',
 'fib_diffs': 'For `[3, 10, 8]` you want `[10, 8]` minus `[3, 10]`. Which item '
              'does each of these two leave out? Write each as a slice that '
              'works for any length.'}
