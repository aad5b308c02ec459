"""Fibonacci numbers and the sums that have a closed form."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smac._checks import whole_number

_FIBONACCI_IN_INT64 = 93


def fibonacci(count: int) -> NDArray[Any]:
    """The first `count` Fibonacci numbers: F(0) = 0, F(1) = 1, F(n) = F(n-1) + F(n-2).

    Past 93 numbers the array holds Python ints, because F(93) overflows 64 bits.

    >>> fibonacci(10)
    array([ 0,  1,  1,  2,  3,  5,  8, 13, 21, 34])
    """
    numbers = []
    current, following = 0, 1
    for _ in range(whole_number("count", count)):
        numbers.append(current)
        current, following = following, current + following
    return np.array(numbers, dtype=np.int64 if count <= _FIBONACCI_IN_INT64 else object)


def fib_diffs(values: ArrayLike) -> NDArray[Any]:
    """Successive differences of any numbers: d[i] = values[i + 1] - values[i].

    >>> fib_diffs(fibonacci(10))
    array([ 1,  0,  1,  1,  2,  3,  5,  8, 13])
    """
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"values must be one-dimensional, but its shape is {array.shape}.")
    return np.diff(array)


def gauss_sum(n: int) -> int:
    """1 + 2 + ... + n = n (n + 1) / 2.

    >>> gauss_sum(100)
    5050
    """
    n = whole_number("n", n)
    return n * (n + 1) // 2


def sum_of_squares(n: int) -> int:
    """1^2 + 2^2 + ... + n^2 = n (n + 1) (2n + 1) / 6.

    >>> sum_of_squares(100)
    338350
    """
    n = whole_number("n", n)
    return n * (n + 1) * (2 * n + 1) // 6


def sum_evens(n: int) -> int:
    """The even numbers from 1 to n inclusive: 2 + 4 + ... + 2m = m (m + 1), with m = n // 2.

    >>> sum_evens(100), sum_evens(7)
    (2550, 12)
    """
    return 2 * gauss_sum(whole_number("n", n) // 2)
