import numpy as np

import smac
from autograder.kit import Mistake, Student, check, expect

from . import public

FIB10 = smac.fibonacci(10)
ARRAYS = [
    np.array([4, 4]),
    np.array([9, 2, 2, 15, -3]),
    np.array([0.25, -1.5, 7.125, 7.0]),
    smac.fibonacci(40),
    np.random.default_rng(1).normal(50, 20, size=101),
]


@check("fib_length")
def length(student: Student) -> None:
    """The number of items in `fib10`."""
    expect(student.fib_length).to_equal(
        len(FIB10),
        mistakes=[
            Mistake(7, "That is the length of `rain`. Use `fib10`.", credit=0.25),
            Mistake(9, "That is the last position. Counting from 0 leaves it one short."),
            Mistake(11, "That is one too many. `len` counts every item, the 0 among them."),
            Mistake(
                5, 'That counts the letters of "fib10". A variable takes no quotes.', credit=0.5
            ),
            Mistake(FIB10.sum(), "That is the sum. `len` counts the items."),
        ],
    )


@check("fib_sum")
def total(student: Student) -> None:
    """The sum of `fib10`."""
    expect(student.fib_sum).to_equal(
        FIB10.sum(),
        mistakes=[
            Mistake(
                45,
                "That is the sum of the positions 0 to 9. Add the numbers in `fib10`.",
                credit=0.25,
            ),
            Mistake(
                FIB10[:-1].sum(), "The last number is missing. Add up the whole array.", credit=0.5
            ),
            Mistake(143, "That goes on to 55, but `fib10` starts at 0 and ends at 34."),
            Mistake(FIB10.mean(), "That is the mean. Add the numbers up."),
            Mistake(len(FIB10), "That is the number of items. Add them up."),
            Mistake(0, "That is the product. A sum adds the numbers."),
            Mistake(18, public.SUM_OF_RAIN, credit=0.25),
            Mistake(
                FIB10[2:].sum(), "Your sum starts too late. Add up the whole array.", credit=0.5
            ),
        ],
    )


@check("fib_product")
def product(student: Student) -> None:
    """The product of `fib10`."""
    added = Mistake(FIB10.sum(), "That is the sum. A product multiplies the numbers.")
    no_first = Mistake(
        FIB10[1:].prod(), "You left out the first number. Multiply all of them.", credit=0.5
    )
    expect(student.fib_product).to_equal(
        FIB10.prod(), mistakes=[added, no_first, Mistake(240, public.PRODUCT_OF_RAIN, credit=0.25)]
    )


@check("fib_diffs", if_printed=0.5)
def any_array(student: Student) -> None:
    """Right for long arrays, decimals, falls and repeats."""
    expect(student.fib_diffs).to_match(
        smac.fib_diffs, on=ARRAYS, mistakes=Mistake.roundings(smac.fib_diffs, credit=0.75)
    )
