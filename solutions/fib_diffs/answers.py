"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("fib_length", "size", "fib_length = fib10.size"),
    right("fib_length", "shape", "fib_length = fib10.shape[0]"),
    wrong("fib_length", "last-position", "fib_length = 9", hint="last position"),
    wrong("fib_length", "last-item", "fib_length = fib10[-1]", hint="last item"),
    wrong("fib_length", "rain", "fib_length = len(rain)", hint="`rain`"),
    wrong("fib_length", "not-called", "fib_length = len", hint="call it"),
    right("fib_sum", "builtin", "fib_sum = sum(fib10)"),
    right("fib_sum", "cumsum", "fib_sum = fib10.cumsum()[-1]"),
    wrong("fib_sum", "rain", "fib_sum = np.sum(rain)", hint="`rain`"),
    wrong("fib_sum", "short-slice", "fib_sum = fib10[0:9].sum()", hint="last number"),
    wrong("fib_sum", "printed", "fib_sum = print(np.sum(fib10))", hint="`print`"),
    right("fib_product", "method", "fib_product = fib10.prod()"),
    right("fib_product", "float", "fib_product = np.prod(fib10 * 1.0)"),
    wrong("fib_product", "skips-zero", "fib_product = np.prod(fib10[1:])", hint="first number"),
    wrong("fib_product", "sum", "fib_product = np.sum(fib10)", hint="That is the sum"),
    wrong("fib_product", "rain", "fib_product = np.prod(rain)", hint="`rain`"),
    right(
        "fib_diffs",
        "slice-subtract",
        """
        def fib_diffs(fib):
            return fib[1:] - fib[:-1]
        """,
    ),
    right(
        "fib_diffs",
        "index-comprehension",
        """
        def fib_diffs(fib):
            return [fib[i] - fib[i - 1] for i in range(1, len(fib))]
        """,
    ),
    right(
        "fib_diffs",
        "pairwise-tuple",
        """
        import itertools

        def fib_diffs(fib):
            return tuple(b - a for a, b in itertools.pairwise(fib))
        """,
    ),
    right(
        "fib_diffs",
        "series-shift-tolist",
        """
        import pandas as pd

        def fib_diffs(fib):
            s = pd.Series(fib)
            return (s.shift(-1) - s).iloc[:-1].tolist()
        """,
    ),
    right(
        "fib_diffs",
        "np-append-item",
        """
        import numpy as np

        def fib_diffs(fib):
            out = np.array([])
            for i in np.arange(fib.size - 1):
                out = np.append(out, fib.item(i + 1) - fib.item(i))
            return out
        """,
    ),
    right(
        "fib_diffs",
        "roll-and-trim",
        """
        import numpy as np

        def fib_diffs(fib):
            return (np.roll(fib, -1) - fib)[:-1]
        """,
    ),
    right(
        "fib_diffs",
        "alias-of-np-diff",
        """
        import numpy as np

        fib_diffs = np.diff
        """,
    ),
    right(
        "fib_diffs",
        "prints-and-returns",
        """
        import numpy as np

        def fib_diffs(fib):
            steps = np.diff(fib)
            print("differences:", steps)
            return steps
        """,
    ),
    right(
        "fib_diffs",
        "generator",
        """
        def fib_diffs(values):
            return (b - a for a, b in zip(values, values[1:]))
        """,
    ),
    right(
        "fib_diffs",
        "in-place",
        """
        def fib_diffs(values):
            values[1:] -= values[:-1].copy()
            return values[1:]
        """,
    ),
    wrong(
        "fib_diffs",
        "fibonacci-identity",
        """
        import numpy as np

        def fib_diffs(fib):
            return np.concatenate([[fib[1] - fib[0]], fib[:-2]])
        """,
        hint="only for Fibonacci",
    ),
    wrong(
        "fib_diffs",
        "only-the-last",
        """
        def fib_diffs(values):
            for i in range(1, len(values)):
                step = values[i] - values[i - 1]
            return step
        """,
        hint="only the last one counts",
    ),
    wrong(
        "fib_diffs",
        "wraps-around",
        """
        def fib_diffs(fib):
            return [fib[i] - fib[i - 1] for i in range(len(fib))]
        """,
        hint="position -1",
    ),
    wrong(
        "fib_diffs",
        "drops-last-difference",
        """
        def fib_diffs(fib):
            return [fib[i] - fib[i - 1] for i in range(1, len(fib) - 1)]
        """,
        hint="last difference is missing",
    ),
    wrong(
        "fib_diffs",
        "trailing-zero",
        """
        import numpy as np

        def fib_diffs(fib):
            out = np.zeros(len(fib))
            out[:-1] = fib[1:] - fib[:-1]
            return out
        """,
        hint="extra 0 at the end",
    ),
    wrong(
        "fib_diffs",
        "ratios",
        """
        def fib_diffs(fib):
            return fib[1:] / fib[:-1]
        """,
        hint="ratios",
    ),
    wrong(
        "fib_diffs",
        "values-as-indices",
        """
        def fib_diffs(fib):
            return [fib[v + 1] - fib[v] for v in fib[:-1]]
        """,
        hint="Loop over positions",
    ),
    wrong(
        "fib_diffs",
        "uses-global-array",
        """
        import numpy as np

        fibonacci = np.array([1, 1, 2, 3, 5, 8, 13, 21, 34, 55])
        def fib_diffs(fib):
            return np.diff(fibonacci)
        """,
        hint="never uses `fib`",
    ),
    wrong(
        "fib_diffs",
        "mutable-default-list",
        """
        def fib_diffs(fib, out=[]):
            for i in range(1, len(fib)):
                out.append(fib[i] - fib[i - 1])
            return out
        """,
        hint="earlier calls",
    ),
    wrong(
        "fib_diffs",
        "backwards",
        """
        def fib_diffs(values):
            return values[:-1] - values[1:]
        """,
        hint="wrong way round",
    ),
    wrong(
        "fib_diffs",
        "absolute",
        """
        def fib_diffs(values):
            return np.abs(np.diff(values))
        """,
        hint="Keep the sign",
    ),
    wrong(
        "fib_diffs",
        "pandas-nan",
        """
        def fib_diffs(values):
            import pandas as pd
            return pd.Series(values).diff()
        """,
        hint="`nan`",
    ),
    wrong(
        "fib_diffs",
        "whole-numbers",
        """
        def fib_diffs(values):
            return np.diff(values).astype(int)
        """,
        hint="decimals are lost",
    ),
    wrong(
        "fib_diffs",
        "returns-in-loop",
        """
        def fib_diffs(values):
            steps = []
            for i in range(1, len(values)):
                steps.append(values[i] - values[i - 1])
                return steps
        """,
        hint="inside the loop",
    ),
    wrong(
        "fib_diffs",
        "unequal-slices",
        """
        def fib_diffs(values):
            return values[1:] - values
        """,
        hint="different lengths",
    ),
    right("to_fahrenheit", "fraction", "def to_fahrenheit(celsius): return celsius * 9 / 5 + 32"),
    wrong(
        "to_fahrenheit",
        "prints",
        "def to_fahrenheit(celsius): print(celsius * 1.8 + 32)",
        hint="Use `return`",
    ),
    wrong(
        "without_ends", "one-end", "def without_ends(values): return values[1:]", hint="last item"
    ),
    right("fib_sum", "identity", "fib_sum = fib(11) - 1"),
    wrong(
        "fib_diffs",
        "no-colon",
        "def fib_diffs(values): return values[1:] - values[-1]",
        hint="needs a colon",
    ),
    wrong(
        "fib_diffs",
        "the-example",
        "def fib_diffs(values): return above_lowest(values)",
        hint="the smallest",
    ),
    wrong(
        "fib_diffs",
        "fib10",
        "def fib_diffs(values): return fib10[1:] - fib10[:-1]",
        hint="Work from `values`",
    ),
    wrong(
        "fib_diffs",
        "prepends-zero",
        "def fib_diffs(values): return np.diff(values, prepend=0)",
        hint="first number itself",
    ),
    wrong(
        "fib_diffs",
        "rounded",
        "def fib_diffs(values): return np.diff(values).round(2)",
        hint="unrounded",
    ),
    wrong(
        "fib_diffs",
        "append-not-stored",
        """
        def fib_diffs(values):
            steps = np.array([])
            for i in range(1, len(values)):
                np.append(steps, values[i] - values[i - 1])
            return steps
        """,
        hint="thrown away",
    ),
    wrong("fib_length", "shape-as-length", "fib_length = fib10.shape", hint="as `shape` gives"),
    wrong(
        "fib_diffs",
        "fixed-length",
        """
        def fib_diffs(values):
            return values[1:10] - values[0:9]
        """,
        hint="whatever its length",
    ),
    wrong("fib_sum", "rain-earns-a-quarter", "fib_sum = np.sum(rain)", hint="`rain`", share=0.25),
    wrong(
        "fib_diffs",
        "turned-round-earns-half",
        "def fib_diffs(values): return values[:-1] - values[1:]",
        hint="wrong way round",
        share=0.5,
    ),
    wrong(
        "fib_diffs",
        "idle-earns-nothing",
        "def fib_diffs(values): return values[1:]",
        hint="themselves",
        share=0,
    ),
    wrong(
        "fib_diffs",
        "printed-slices",
        """
        def fib_diffs(values):
            print(values[1:] - values[:-1])
        """,
        hint="Use `return`",
        share=0.5,
    ),
]
