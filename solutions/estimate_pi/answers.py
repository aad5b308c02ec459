"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("uniform_guess", "near", "uniform_guess = -0.52"),
    right(
        "uniform_guess", "simulated", "uniform_guess = np.mean(rng.uniform(-1, 0, size=100_000))"
    ),
    wrong("uniform_guess", "positive", "uniform_guess = 0.5", hint="between -1 and 0"),
    wrong("uniform_guess", "zero", "uniform_guess = 0", hint="between -1 and 0"),
    wrong("uniform_guess", "lopsided", "uniform_guess = -0.3", hint="neither end"),
    right(
        "estimate_pi",
        "full-square-sqrt-while",
        """
        from math import *
        from random import *
        def estimate_pi(n):
            hits = thrown = 0
            while thrown < n:
                thrown += 1
                if sqrt(uniform(-1, 1) ** 2 + uniform(-1, 1) ** 2) < 1:
                    hits += 1
            return hits / thrown * 4
        """,
    ),
    right(
        "estimate_pi",
        "numpy-matrix-norm",
        """
        import numpy as np

        def estimate_pi(n):
            darts = np.random.rand(n, 2)
            return 4 * np.count_nonzero(np.linalg.norm(darts, axis=1) < 1) / n
        """,
    ),
    right(
        "estimate_pi",
        "under-the-curve",
        """
        import numpy as np

        def estimate_pi(n):
            xs, ys = np.random.rand(n), np.random.rand(n)
            return 4 * sum(ys <= np.sqrt(1 - xs ** 2)) / n
        """,
    ),
    right(
        "estimate_pi",
        "counts-misses",
        """
        import numpy as np

        def estimate_pi(n):
            misses = (np.random.rand(n) ** 2 + np.random.rand(n) ** 2 > 1).sum()
            return 4 * (1 - misses / n)
        """,
    ),
    right(
        "estimate_pi",
        "global-seeded-generator",
        """
        import numpy as np

        rng = np.random.default_rng(7)
        RADIUS = 10
        def estimate_pi(n):
            xs, ys = rng.uniform(-RADIUS, RADIUS, (2, n))
            return 4 * np.mean(xs ** 2 + ys ** 2 <= RADIUS ** 2)
        """,
    ),
    right(
        "estimate_pi",
        "prints-error-against-math-pi",
        """
        import math
        import numpy as np

        def estimate_pi(n):
            guess = 4 * np.mean(np.hypot(np.random.rand(n), np.random.rand(n)) <= 1)
            print("off by", abs(guess - math.pi))
            return guess
        """,
    ),
    right(
        "estimate_pi",
        "plots-inside",
        """
        import numpy as np
        import matplotlib.pyplot as plt

        def estimate_pi(n):
            xs, ys = np.random.rand(2, n)
            inside = xs ** 2 + ys ** 2 <= 1
            plt.scatter(xs, ys, c=inside, s=2)
            plt.show()
            return 4 * inside.mean()
        """,
    ),
    right(
        "estimate_pi",
        "complex-numbers",
        """
        def estimate_pi(n):
            return 4 * np.mean(abs(rng.random(n) + 1j * rng.random(n)) < 1)
        """,
    ),
    wrong(
        "estimate_pi",
        "ignores-n",
        """
        import numpy as np

        def estimate_pi(n):
            xs, ys = np.random.rand(2, 10000)
            return 4 * np.mean(xs ** 2 + ys ** 2 <= 1)
        """,
        hint="never uses `n`",
    ),
    wrong(
        "estimate_pi",
        "one-dart-too-many",
        """
        import numpy as np

        def estimate_pi(n):
            xs, ys = np.random.rand(2, n + 1)
            return 4 * np.sum(xs ** 2 + ys ** 2 <= 1) / n
        """,
        hint="n + 1 darts",
    ),
    wrong(
        "estimate_pi",
        "true-constant",
        """
        import math

        def estimate_pi(n):
            return math.pi
        """,
        hint="Throw the darts",
    ),
    wrong(
        "estimate_pi",
        "constant-plus-noise",
        """
        import math
        import random

        def estimate_pi(n):
            return math.pi + random.gauss(0, 0.01)
        """,
        hint="never uses `n`",
    ),
    wrong(
        "estimate_pi",
        "same-x-and-y",
        """
        import numpy as np

        def estimate_pi(n):
            xs = ys = np.random.rand(n)
            return 4 * np.mean(xs ** 2 + ys ** 2 <= 1)
        """,
        hint="diagonal",
    ),
    wrong(
        "estimate_pi",
        "regular-grid",
        """
        import math
        import numpy as np

        def estimate_pi(n):
            side = math.isqrt(n)
            xs, ys = np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2)
            return 4 * np.mean(xs ** 2 + ys ** 2 <= 1)
        """,
        hint="new random draws",
    ),
    wrong(
        "estimate_pi",
        "mean-arc-height",
        """
        import numpy as np

        def estimate_pi(n):
            return 4 * np.sqrt(1 - np.random.rand(n) ** 2).mean()
        """,
        hint="average heights",
    ),
    wrong(
        "estimate_pi",
        "forgets-to-square",
        """
        import numpy as np

        def estimate_pi(n):
            xs, ys = np.random.rand(2, n)
            return 4 * np.mean(xs + ys <= 1)
        """,
        hint="Square x and y",
    ),
    wrong(
        "estimate_pi",
        "radius-not-squared",
        """
        import numpy as np

        def estimate_pi(n):
            xs, ys = np.random.uniform(-0.5, 0.5, (2, n))
            return 4 * np.mean(xs ** 2 + ys ** 2 <= 0.5)
        """,
        hint="squared radius",
    ),
    wrong(
        "estimate_pi",
        "dart-outside-loop",
        """
        import random

        def estimate_pi(n):
            a, b, hits = random.random(), random.random(), 0
            for _ in range(n):
                hits += a * a + b * b <= 1
            return 4 * hits / n
        """,
        hint="new dart on each pass",
    ),
    wrong(
        "estimate_pi",
        "caret-is-xor",
        """
        import numpy as np

        def estimate_pi(n):
            xs, ys = np.random.rand(2, n)
            return 4 * np.mean((xs ^ 2) + (ys ^ 2) <= 1)
        """,
        hint="`^` is not a power",
    ),
    wrong(
        "estimate_pi",
        "forgets-the-4",
        """
        def estimate_pi(n):
            return np.mean(rng.random(n) ** 2 + rng.random(n) ** 2 < 1)
        """,
        hint="Multiply it by 4",
    ),
    wrong(
        "estimate_pi",
        "counts-outside",
        """
        def estimate_pi(n):
            return 4 * np.mean(rng.random(n) ** 2 + rng.random(n) ** 2 > 1)
        """,
        hint="outside the circle",
    ),
    wrong(
        "estimate_pi",
        "doubles",
        """
        def estimate_pi(n):
            x, y = rng.uniform(-1, 1, (2, n))
            return 4 * np.mean(x * 2 + y * 2 < 1)
        """,
        hint="doubles",
    ),
    wrong(
        "estimate_pi",
        "coarse-grid",
        """
        def estimate_pi(n):
            x, y = rng.integers(0, 21, (2, n)) / 20
            return 4 * np.mean(x**2 + y**2 <= 1)
        """,
        hint="wrong probability",
    ),
    wrong(
        "estimate_pi",
        "rounded",
        """
        def estimate_pi(n):
            return round(4 * np.mean(rng.random(n) ** 2 + rng.random(n) ** 2 < 1), 3)
        """,
        hint="unrounded",
    ),
    wrong(
        "estimate_pi",
        "one-binomial-draw",
        "def estimate_pi(n): return 4 * rng.binomial(n, np.pi / 4) / n",
        hint="Throw each dart",
    ),
    wrong(
        "estimate_pi",
        "coins-that-know-pi",
        "def estimate_pi(n): return 4 * np.mean(rng.random(n) < np.pi / 4)",
        hint="already knows",
    ),
    right(
        "plot_darts",
        "colour-map-and-circle",
        """
        def plot_darts(x, y):
            plt.scatter(x, y, c=np.hypot(x, y) <= 1)
            turn = np.linspace(0, 7, 100)
            plt.plot(np.cos(turn), np.sin(turn))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ),
    right(
        "plot_darts",
        "markers-one-by-one",
        """
        def plot_darts(x, y):
            for a, b in zip(x, y):
                plt.plot(a, b, "bo" if a * a + b * b < 1 else "r.")
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ),
    right(
        "plot_darts",
        "drawn-over",
        """
        def plot_darts(x, y):
            inside = x**2 + y**2 < 1
            plt.scatter(x, y)
            plt.scatter(x[inside], y[inside])
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ),
    right(
        "plot_darts",
        "pandas",
        """
        def plot_darts(x, y):
            import pandas as pd
            pd.DataFrame({"x": x, "y": y}).plot.scatter("x", "y", c=np.where(x**2 + y**2 < 1, "blue", "orange"))
        """,
    ),
    wrong(
        "plot_darts",
        "one-colour",
        """
        def plot_darts(x, y):
            plt.scatter(x, y)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="one colour of its own",
    ),
    wrong(
        "plot_darts",
        "joined-up",
        """
        def plot_darts(x, y):
            plt.plot(x, y)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="separate points",
    ),
    wrong(
        "plot_darts",
        "swapped",
        """
        def plot_darts(x, y):
            plt.scatter(y, x, c=x**2 + y**2 < 1)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="swapped",
    ),
    wrong(
        "plot_darts",
        "coloured-by-the-line",
        """
        def plot_darts(x, y):
            plt.scatter(x, y, c=y < x / 2)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="Check the condition",
    ),
    right("darts_needed", "capital", 'darts_needed = "D"'),
    right("darts_needed", "spaced", 'darts_needed = " d "'),
    wrong("darts_needed", "twice", 'darts_needed = "a"', hint="16th"),
    wrong("darts_needed", "sixteen", 'darts_needed = "b"', hint="two halvings"),
    wrong("darts_needed", "the-number", "darts_needed = 4", hint="in quotes"),
    wrong(
        "estimate_pi",
        "with-the-darts",
        """
        def estimate_pi(n):
            a, b = rng.uniform(-1, 1, (2, n))
            return 4 * np.mean(a * a + b * b < 1), a, b
        """,
        hint="first",
    ),
    wrong(
        "estimate_pi",
        "whole-numbers",
        """
        def estimate_pi(n):
            x, y = rng.integers(-1, 1, (2, n))
            return 4 * np.mean(x**2 + y**2 < 1)
        """,
        hint="not whole numbers",
    ),
    wrong(
        "plot_darts",
        "diamond",
        """
        def plot_darts(x, y):
            plt.scatter(x, y, c=abs(x) + abs(y) < 1)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="diamond",
    ),
    wrong(
        "plot_darts",
        "only-inside",
        """
        def plot_darts(x, y):
            inside = x**2 + y**2 < 1
            plt.scatter(x[inside], y[inside])
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="Draw the others",
    ),
    wrong(
        "plot_darts",
        "throws-its-own",
        """
        def plot_darts(x, y):
            x = rng.uniform(-1, 1, 100)
            y = rng.uniform(-1, 1, 100)
            plt.scatter(x, y, c=x**2 + y**2 < 1)
        """,
        hint="you replace the `x`",
    ),
    wrong("uniform_guess", "decimal-comma", "uniform_guess = -0, 5", hint="not a comma"),
    wrong(
        "estimate_pi",
        "notebook-arrays",
        """
        def estimate_pi(n):
            x = rng.uniform(-1, 1, n)
            y = rng.uniform(-1, 1, n)
            return 4 * np.mean(xs**2 + ys**2 < 1)
        """,
        hint="is the notebook's",
    ),
    wrong(
        "estimate_pi",
        "evenly-spaced-x",
        """
        def estimate_pi(n):
            x = np.linspace(-1, 1, n)
            y = rng.uniform(-1, 1, n)
            return 4 * np.mean(x**2 + y**2 < 1)
        """,
        hint="both x and y at random",
    ),
    wrong(
        "estimate_pi",
        "share-earns-half",
        "def estimate_pi(n): return np.mean(rng.random(n) ** 2 + rng.random(n) ** 2 < 1)",
        hint="by 4",
        share=0.5,
    ),
    wrong(
        "plot_darts",
        "one-colour-earns-half",
        """
        def plot_darts(x, y):
            plt.scatter(x, y)
            plt.gca().set(xlabel="x", ylabel="y")
        """,
        hint="colour",
        share=0.5,
    ),
    wrong(
        "estimate_pi",
        "returns-after-one-dart",
        """
        def estimate_pi(n):
            hits = 0
            for _ in range(n):
                hits += rng.uniform(-1, 1) ** 2 + rng.uniform(-1, 1) ** 2 < 1
                return 4 * hits / n
        """,
        share=0.5,
    ),
]
