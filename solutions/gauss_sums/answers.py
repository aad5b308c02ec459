"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("one_to_100", "range", "one_to_100 = range(1, 101)"),
    right("one_to_100", "linspace", "one_to_100 = np.linspace(1, 100, 100)"),
    wrong("one_to_100", "from-zero", "one_to_100 = np.arange(100)", hint="starts at 0"),
    wrong("one_to_100", "stops-early", "one_to_100 = np.arange(1, 100)", hint="leaves `b` out"),
    wrong("one_to_100", "backwards", "one_to_100 = np.arange(100, 0, -1)", hint="backwards"),
    right(
        "gauss_sum",
        "formula-true-division",
        """
        def gauss_sum(n):
            return n * (n + 1) / 2
        """,
    ),
    right(
        "gauss_sum",
        "mean-times-count",
        """
        def gauss_sum(n):
            middle = (1 + n) / 2
            return middle * n
        """,
    ),
    right(
        "gauss_sum",
        "for-loop-named-sum",
        """
        def gauss_sum(n):
            sum = 0
            for k in range(n):
                sum = sum + (k + 1)
            return sum
        """,
    ),
    right(
        "gauss_sum",
        "numpy-arange",
        """
        import numpy as np

        def gauss_sum(n):
            return np.arange(1, n + 1).sum()
        """,
    ),
    right(
        "gauss_sum",
        "pandas-series",
        """
        import pandas as pd

        def gauss_sum(n):
            return pd.Series(range(n + 1)).sum()
        """,
    ),
    right(
        "gauss_sum",
        "lambda-comb",
        """
        import math

        gauss_sum = lambda n: math.comb(n + 1, 2)
        """,
    ),
    right(
        "gauss_sum",
        "prints-and-returns",
        """
        def gauss_sum(n):
            answer = n * (n + 1) // 2
            print("The total up to", n, "is", answer)
            return answer

        gauss_sum(100)
        """,
    ),
    right(
        "gauss_sum",
        "renamed-parameter",
        '''
        def gauss_sum(last: int) -> int:
            """Add 1..last."""
            return last * (last + 1) // 2
        ''',
    ),
    right(
        "gauss_sum",
        "recursive",
        """
        def gauss_sum(n):
            return 0 if n == 0 else n + gauss_sum(n - 1)
        """,
    ),
    right(
        "gauss_sum",
        "recursive-from-one",
        """
        def gauss_sum(n):
            return 1 if n == 1 else n + gauss_sum(n - 1)
        """,
    ),
    right(
        "gauss_sum",
        "fraction",
        """
        def gauss_sum(n):
            from fractions import Fraction
            return Fraction(n * (n + 1), 2)
        """,
    ),
    right(
        "gauss_sum",
        "dots-left-in",
        """
        def gauss_sum(n):
            ...
            return sum(range(n + 1))
        """,
    ),
    right(
        "gauss_sum",
        "lazy-annotations",
        """
        from __future__ import annotations

        def gauss_sum(n: Whole):
            return n * (n + 1) // 2
        """,
    ),
    right(
        "gauss_sum",
        "cached-recursion",
        """
        import functools

        @functools.cache
        def gauss_sum(n):
            return n and n + gauss_sum(n - 1)
        """,
    ),
    wrong(
        "gauss_sum",
        "one-too-many",
        """
        def gauss_sum(n):
            k = acc = 0
            while k <= n:
                k += 1
                acc += k
            return acc
        """,
        hint="n + 1",
    ),
    wrong(
        "gauss_sum",
        "halves-first",
        """
        def gauss_sum(n):
            return (n // 2) * (n + 1)
        """,
        hint="rounds down",
    ),
    wrong(
        "gauss_sum",
        "forgets-to-halve",
        """
        def gauss_sum(n):
            return n * (n + 1)
        """,
        hint="twice",
    ),
    wrong(
        "gauss_sum",
        "prints-only",
        """
        def gauss_sum(n):
            print(n * (n + 1) // 2)
        """,
        hint="Use `return`",
        share=0.5,
    ),
    wrong(
        "gauss_sum",
        "returns-string",
        """
        def gauss_sum(n):
            return f"{n * (n + 1) // 2}"
        """,
        hint="That is text",
    ),
    wrong(
        "gauss_sum",
        "equals-plus-typo",
        """
        def gauss_sum(n):
            acc = 0
            for k in range(1, n + 1):
                acc =+ k
            return acc
        """,
        hint="`=+`",
    ),
    wrong(
        "gauss_sum",
        "total-used-as-counter",
        """
        def gauss_sum(n):
            acc, k = 0, 1
            while acc < n:
                acc += k
                k += 1
            return acc
        """,
        hint="when the counter does",
    ),
    wrong(
        "gauss_sum",
        "implicit-multiplication",
        """
        def gauss_sum(n):
            return n(n + 1) / 2
        """,
        hint="To multiply",
    ),
    wrong(
        "gauss_sum",
        "stops-early",
        """
        def gauss_sum(n):
            return sum(range(n))
        """,
        hint="stops at n - 1",
    ),
    wrong(
        "gauss_sum",
        "uses-the-array",
        """
        def gauss_sum(n):
            return np.sum(one_to_100[:n])
        """,
        hint="past 100",
    ),
    wrong(
        "gauss_sum",
        "overwrites-n",
        """
        def gauss_sum(n):
            n = 100
            return n * (n + 1) / 2
        """,
        hint="replace the `n`",
    ),
    wrong(
        "gauss_sum",
        "no-base-case",
        """
        def gauss_sum(n):
            return n + gauss_sum(n - 1)
        """,
        hint="without end",
    ),
    wrong(
        "gauss_sum",
        "off-by-one-when-large",
        """
        def gauss_sum(n):
            return n * (n + 1) / 2 + (n > 2000)
        """,
        hint="should give",
    ),
    right("gauss_at_100", "floor", "gauss_at_100 = 100 * 101 // 2"),
    right("gauss_at_100", "half-first", "gauss_at_100 = 0.5 * 100 * 101"),
    wrong("gauss_at_100", "brackets", "gauss_at_100 = 100 * 100 + 1 / 2", hint="brackets"),
    wrong("gauss_at_100", "not-halved", "gauss_at_100 = 100 * 101", hint="half of it"),
    wrong("gauss_at_100", "no-star", "gauss_at_100 = 100(100 + 1) / 2", hint="`*`"),
    right(
        "sum_of_squares",
        "list-append-then-sum",
        """
        def sum_of_squares(n):
            squares = []
            for k in range(n + 1):
                squares.append(k * k)
            return sum(squares)
        """,
    ),
    right(
        "sum_of_squares",
        "while-countdown",
        """
        def sum_of_squares(n):
            acc = 0
            while n:
                acc += n ** 2
                n -= 1
            return acc
        """,
    ),
    right(
        "sum_of_squares",
        "formula-true-division",
        """
        def sum_of_squares(n):
            return n * (n + 1) * (2 * n + 1) / 6
        """,
    ),
    right(
        "sum_of_squares",
        "expanded-polynomial",
        """
        def sum_of_squares(n):
            return n ** 3 / 3 + n ** 2 / 2 + n / 6
        """,
    ),
    right(
        "sum_of_squares",
        "numpy-dot",
        """
        import numpy as np

        def sum_of_squares(n):
            v = np.arange(1, n + 1)
            return v @ v
        """,
    ),
    right(
        "sum_of_squares",
        "map-helper",
        """
        def square(k):
            return k * k

        def sum_of_squares(n):
            return sum(map(square, range(1, n + 1)))
        """,
    ),
    right(
        "sum_of_squares",
        "np-append-slow",
        """
        import numpy as np

        def sum_of_squares(n):
            squares = np.array([])
            for k in np.arange(1, n + 1):
                squares = np.append(squares, k ** 2)
            return squares.sum()
        """,
    ),
    wrong(
        "sum_of_squares",
        "caret-is-xor",
        """
        def sum_of_squares(n):
            return sum(k ^ 2 for k in range(1, n + 1))
        """,
        hint="`^` is not a power",
    ),
    wrong(
        "sum_of_squares",
        "powers-of-two",
        """
        def sum_of_squares(n):
            return sum(2 ** k for k in range(1, n + 1))
        """,
        hint="powers of 2",
    ),
    wrong(
        "sum_of_squares",
        "squares-n-not-k",
        """
        def sum_of_squares(n):
            acc = 0
            for k in range(1, n + 1):
                acc += n ** 2
            return acc
        """,
        hint="square of n",
    ),
    wrong(
        "sum_of_squares",
        "floors-too-early",
        """
        def sum_of_squares(n):
            return n * (n + 1) // 6 * (2 * n + 1)
        """,
        hint="too early",
    ),
    wrong(
        "sum_of_squares",
        "reset-inside-loop",
        """
        def sum_of_squares(n):
            for k in range(n + 1):
                acc = 0
                acc += k * k
            return acc
        """,
        hint="above the loop",
    ),
    wrong(
        "sum_of_squares",
        "returns-the-squares",
        """
        def sum_of_squares(n):
            return [k * k for k in range(1, n + 1)]
        """,
        hint="yet to be added up",
    ),
    wrong(
        "sum_of_squares",
        "prints-only",
        """
        def sum_of_squares(n):
            print(sum(k * k for k in range(1, n + 1)))
        """,
        hint="Use `return`",
        share=0.5,
    ),
    wrong(
        "sum_of_squares",
        "int32-overflow",
        """
        import numpy as np

        def sum_of_squares(n):
            return np.sum(np.arange(1, n + 1) ** 2, dtype=np.int32)
        """,
        hint="overflows",
    ),
    right("squares_at_100", "floor", "squares_at_100 = 100 * 101 * 201 // 6"),
    right("squares_at_100", "expanded", "squares_at_100 = 100**3 / 3 + 100**2 / 2 + 100 / 6"),
    wrong("squares_at_100", "undivided", "squares_at_100 = 100 * 101 * 201", hint="divides by 6"),
    wrong(
        "squares_at_100", "last-factor", "squares_at_100 = 100 * 101 * 2 * 101 / 6", hint="2N + 1"
    ),
    wrong("squares_at_100", "halved", "squares_at_100 = 100 * 101 * 201 / 2", hint="not by 2"),
    right("what_checking_shows", "capital", 'what_checking_shows = "C"'),
    right("what_checking_shows", "bracketed", 'what_checking_shows = "(c)"'),
    wrong("what_checking_shows", "every-n", 'what_checking_shows = "a"', hint="proof"),
    wrong("what_checking_shows", "up-to-100", 'what_checking_shows = "b"', hint="never compared"),
    wrong("what_checking_shows", "no-quotes", "what_checking_shows = 3", hint="in quotes"),
    wrong("one_to_100", "two-ends", "one_to_100 = np.array([1, 100])", hint="two ends"),
    wrong(
        "gauss_sum",
        "from-two",
        "def gauss_sum(n): return np.sum(np.arange(2, n + 1))",
        hint="starts at 2",
    ),
    wrong(
        "sum_of_squares",
        "squares-the-end",
        "def sum_of_squares(n): return np.sum(np.arange(1, (n + 1) ** 2))",
        hint="end of the range",
    ),
    wrong(
        "sum_of_squares",
        "product",
        "def sum_of_squares(n): return np.prod(np.arange(1, n + 1) ** 2)",
        hint="multiplies",
    ),
    wrong(
        "squares_at_100",
        "no-brackets",
        "squares_at_100 = 100 * 101 * 2 * 100 + 1 / 6",
        hint="brackets",
    ),
    wrong(
        "one_to_100",
        "array-for-arange",
        "one_to_100 = np.array(1, 101)",
        hint="use `np.arange`",
    ),
    wrong(
        "gauss_sum",
        "one-added-outside",
        """
        def gauss_sum(n):
            return np.sum(np.arange(1, n)) + 1
        """,
        hint="in its brackets",
    ),
    wrong(
        "gauss_sum",
        "sum-of-ends",
        """
        def gauss_sum(n):
            return sum(1, n + 1)
        """,
        hint="two ends",
    ),
    wrong(
        "squares_at_100",
        "plus-for-times",
        "squares_at_100 = 100 * (100 + 1) + (2 * 100 + 1) / 6",
        hint="another sign than `+`",
    ),
    wrong(
        "one_to_100",
        "to-99-earns-half",
        "one_to_100 = np.arange(1, 100)",
        hint="leaves `b` out",
        share=0.5,
    ),
    wrong(
        "gauss_sum",
        "one-short-earns-half",
        "def gauss_sum(n): return sum(range(n))",
        hint="n - 1",
        share=0.5,
    ),
    wrong(
        "gauss_sum",
        "slice-of-a-hundred",
        "def gauss_sum(n): return np.sum(one_to_100[:n])",
        hint="past 100",
        share=0.25,
    ),
    wrong(
        "sum_of_squares",
        "caret-in-a-loop",
        "def sum_of_squares(n): return sum(k ^ 2 for k in range(1, n + 1))",
        hint="`^`",
        share=0.5,
    ),
    wrong(
        "squares_at_100",
        "wrong-bracket-earns-half",
        "squares_at_100 = 100 * 101 * 2 * 101 / 6",
        hint="2N + 1",
        share=0.5,
    ),
]
