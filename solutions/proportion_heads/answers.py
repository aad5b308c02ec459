"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("without_replacement", "capital", 'without_replacement = "B"'),
    right("without_replacement", "with-a-stop", 'without_replacement = "b."'),
    wrong("without_replacement", "half-and-half", 'without_replacement = "a"', hint="not five"),
    wrong("without_replacement", "two-flips", 'without_replacement = "d"', hint="never quietly"),
    wrong("without_replacement", "several", 'without_replacement = "ab"', hint="one of"),
    right(
        "proportion_heads",
        "from-import-randint",
        """
        from random import randint
        def proportion_heads(n):
            heads = tails = 0
            while heads + tails < n:
                if randint(1, 2) == 1:
                    heads += 1
                else:
                    tails += 1
            return heads / (heads + tails)
        """,
    ),
    right(
        "proportion_heads",
        "numpy-randint-mean",
        """
        import numpy as np

        def proportion_heads(n):
            return np.random.randint(0, 2, size=n).mean()
        """,
    ),
    right(
        "proportion_heads",
        "single-binomial-draw",
        """
        import numpy as np

        def proportion_heads(n):
            return np.random.binomial(n, 0.5) / n
        """,
    ),
    right(
        "proportion_heads",
        "new-generator-each-call",
        """
        import numpy as np

        def proportion_heads(n):
            return np.random.default_rng().integers(2, size=n).mean()
        """,
    ),
    right(
        "proportion_heads",
        "sign-of-normal",
        """
        import numpy as np

        def proportion_heads(n):
            return (np.random.standard_normal(n) > 0).sum() / n
        """,
    ),
    right(
        "proportion_heads",
        "secrets-bits",
        """
        import secrets

        def proportion_heads(n):
            return bin(secrets.randbits(n)).count("1") / n
        """,
    ),
    right(
        "proportion_heads",
        "slow-helper-np-append",
        """
        import numpy as np

        def flip():
            return np.random.choice([0, 1])

        def proportion_heads(n):
            flips = np.array([])
            for _ in np.arange(n):
                flips = np.append(flips, flip())
            return np.mean(flips)
        """,
    ),
    right(
        "proportion_heads",
        "prints-and-returns",
        """
        import random

        def proportion_heads(n):
            share = sum(round(random.random()) for _ in range(n)) / n
            print(f"{share:.1%} heads")
            return share
        """,
    ),
    right(
        "proportion_heads",
        "one-minus-tails",
        """
        import numpy as np

        def proportion_heads(n):
            return 1 - np.mean(np.random.rand(n) >= 0.5)
        """,
    ),
    right(
        "proportion_heads",
        "letters",
        """
        def proportion_heads(n):
            return np.mean(rng.choice(["H", "T"], size=n) == "H")
        """,
    ),
    right(
        "proportion_heads",
        "single-precision",
        """
        def proportion_heads(n):
            return rng.integers(2, size=n).astype(np.float32).mean()
        """,
    ),
    right(
        "proportion_heads",
        "array-of-one",
        """
        def proportion_heads(n):
            return rng.binomial(n, 0.5, size=1) / n
        """,
    ),
    right(
        "proportion_heads",
        "reseeds-from-the-system",
        """
        def proportion_heads(n):
            np.random.seed()
            return np.random.binomial(n, 0.5) / n
        """,
    ),
    wrong(
        "proportion_heads",
        "keeps-old-flips",
        """
        flips = []
        def proportion_heads(n):
            flips.extend(rng.integers(2, size=n))
            return np.mean(flips)
        """,
        hint="keeps growing",
    ),
    wrong(
        "proportion_heads",
        "fixed-seed-inside",
        """
        import numpy as np

        def proportion_heads(n):
            np.random.seed(42)
            return np.random.randint(0, 2, n).mean()
        """,
        hint="seed outside",
    ),
    wrong(
        "proportion_heads",
        "ignores-n",
        """
        import numpy as np

        def proportion_heads(n):
            return np.random.randint(0, 2, 1000).mean()
        """,
        hint="Flip n times",
    ),
    wrong(
        "proportion_heads",
        "denominator-loop-variable",
        """
        import random

        def proportion_heads(n):
            heads = 0
            for i in range(n):
                heads += random.randint(0, 1)
            return heads / i
        """,
        hint="Divide by n",
    ),
    wrong(
        "proportion_heads",
        "true-constant",
        """
        def proportion_heads(n):
            return 0.5
        """,
        hint="Flip the coins",
    ),
    wrong(
        "proportion_heads",
        "constant-plus-noise",
        """
        import random

        def proportion_heads(n):
            return 0.5 + random.uniform(-0.01, 0.01)
        """,
        hint="never uses `n`",
    ),
    wrong(
        "proportion_heads",
        "biased-055",
        """
        import numpy as np

        def proportion_heads(n):
            return (np.random.rand(n) < 0.55).mean()
        """,
        hint="wrong probability",
    ),
    wrong(
        "proportion_heads",
        "biased-049",
        """
        import numpy as np

        def proportion_heads(n):
            return (np.random.randint(1, 101, n) < 50).mean()
        """,
        hint="wrong probability",
    ),
    wrong(
        "proportion_heads",
        "stdlib-randint-inclusive",
        """
        import random

        def proportion_heads(n):
            return sum(random.randint(0, 2) == 1 for _ in range(n)) / n
        """,
        hint="three sides",
    ),
    wrong(
        "proportion_heads",
        "mean-of-uniforms",
        """
        import numpy as np

        def proportion_heads(n):
            return np.random.rand(n).mean()
        """,
        hint="average random decimals",
    ),
    wrong(
        "proportion_heads",
        "uniform-head-count",
        """
        import random

        def proportion_heads(n):
            return random.randint(0, n) / n
        """,
        hint="equally likely",
    ),
    wrong(
        "proportion_heads",
        "stale-global-flips",
        """
        import numpy as np

        flips = np.random.randint(0, 2, 1_000_000)
        def proportion_heads(n):
            return flips[:n].mean()
        """,
        hint="new random draws",
    ),
    wrong(
        "proportion_heads",
        "returns-count",
        """
        import numpy as np

        def proportion_heads(n):
            return np.random.binomial(n, 0.5)
        """,
        hint="number of heads",
    ),
    wrong(
        "proportion_heads",
        "floor-division",
        """
        import numpy as np

        def proportion_heads(n):
            return np.random.binomial(n, 0.5) // n
        """,
        hint="rounds down",
    ),
    wrong(
        "proportion_heads",
        "prints-only",
        """
        import numpy as np

        def proportion_heads(n):
            print(np.random.randint(0, 2, n).mean())
        """,
        hint="Use `return`",
        share=0.5,
    ),
    wrong(
        "proportion_heads",
        "rounded",
        """
        def proportion_heads(n):
            return round(rng.binomial(n, 0.5) / n, 2)
        """,
        hint="unrounded",
    ),
    wrong(
        "proportion_heads",
        "percentage",
        """
        def proportion_heads(n):
            return 100 * rng.binomial(n, 0.5) / n
        """,
        hint="percentage",
    ),
    wrong(
        "proportion_heads",
        "off-by-0.007",
        """
        def proportion_heads(n):
            return rng.binomial(n, 0.507) / n
        """,
        hint="wrong probability",
    ),
    wrong(
        "proportion_heads",
        "one-flip-short",
        """
        def proportion_heads(n):
            return sum(rng.integers(2) for _ in range(1, n)) / n
        """,
        hint="n - 1",
    ),
    wrong(
        "proportion_heads",
        "never-heads",
        """
        def proportion_heads(n):
            return rng.integers(0, 1, size=n).mean()
        """,
        hint="leave `b` out",
    ),
    wrong(
        "proportion_heads",
        "seeded-generator-inside",
        """
        def proportion_heads(n):
            return np.random.default_rng(1).integers(2, size=n).mean()
        """,
        hint="seed outside",
    ),
    wrong(
        "proportion_heads",
        "returns-the-flips",
        """
        def proportion_heads(n):
            return rng.integers(2, size=n)
        """,
        hint="yet to be averaged",
    ),
    right(
        "biased_heads",
        "uniform-below-p",
        """
        def biased_heads(n, p):
            import random
            return sum(random.random() < p for _ in range(n)) / n
        """,
    ),
    right(
        "biased_heads",
        "binomial",
        """
        def biased_heads(n, p):
            return rng.binomial(n, p) / n
        """,
    ),
    wrong(
        "biased_heads",
        "tails",
        """
        def biased_heads(n, p):
            return np.mean(rng.choice([0, 1], size=n, p=[p, 1 - p]))
        """,
        hint="share of tails",
    ),
    wrong(
        "biased_heads",
        "still-fair",
        """
        def biased_heads(n, p):
            return np.mean(rng.choice([0, 1], size=n))
        """,
        hint="still fair",
    ),
    wrong(
        "biased_heads",
        "count",
        """
        def biased_heads(n, p):
            return rng.binomial(n, p)
        """,
        hint="number of heads",
    ),
    wrong(
        "biased_heads",
        "returns-p",
        """
        def biased_heads(n, p):
            return p
        """,
        hint="never uses `n`",
    ),
    wrong(
        "biased_heads",
        "tenths",
        """
        def biased_heads(n, p):
            return np.mean(rng.integers(10, size=n) < round(10 * p))
        """,
        hint="one decimal",
    ),
    right(
        "plot_estimates",
        "default-bins-shown",
        """
        def plot_estimates(estimates):
            plt.hist(estimates)
            plt.xlabel("Share")
            plt.ylabel("Count")
            plt.show()
        """,
    ),
    right(
        "plot_estimates",
        "axes-density",
        """
        def plot_estimates(estimates):
            fig, ax = plt.subplots()
            ax.hist(estimates, bins=25, density=True, rwidth=0.8)
            ax.set(xlabel="Share", ylabel="Density")
            return fig
        """,
    ),
    right(
        "plot_estimates",
        "pandas",
        """
        def plot_estimates(estimates):
            import pandas as pd
            pd.Series(estimates).plot.hist().set_xlabel("Share")
        """,
    ),
    right(
        "plot_estimates",
        "bar-for-each-value",
        """
        def plot_estimates(estimates):
            values, counts = np.unique(estimates, return_counts=True)
            plt.bar(values, counts, width=0.05)
            plt.xlabel("Share")
            plt.ylabel("Count")
        """,
    ),
    right(
        "plot_estimates",
        "outline",
        """
        def plot_estimates(estimates):
            plt.hist(estimates, histtype="step")
            plt.xlabel("Share")
            plt.ylabel("Count")
        """,
    ),
    right(
        "plot_estimates",
        "stairs",
        """
        def plot_estimates(estimates):
            plt.stairs(*np.histogram(estimates))
            plt.xlabel("Share")
            plt.ylabel("Count")
        """,
    ),
    right(
        "plot_estimates",
        "seaborn",
        """
        import seaborn as sns

        def plot_estimates(estimates):
            sns.histplot(estimates, kde=True).set_xlabel("Share")
        """,
    ),
    wrong(
        "plot_estimates",
        "no-labels",
        """
        def plot_estimates(estimates):
            plt.hist(estimates)
        """,
        hint="xlabel",
    ),
    wrong(
        "plot_estimates",
        "line",
        """
        def plot_estimates(estimates):
            plt.plot(estimates)
            plt.xlabel("Share")
            plt.ylabel("Count")
        """,
        hint="plt.hist",
    ),
    wrong(
        "plot_estimates",
        "bar-for-each-estimate",
        """
        def plot_estimates(estimates):
            plt.bar(range(len(estimates)), estimates)
            plt.xlabel("Share")
            plt.ylabel("Count")
        """,
        hint="count something else",
    ),
    wrong(
        "plot_estimates",
        "other-data",
        """
        def plot_estimates(estimates):
            plt.hist(totals)
            plt.xlabel("Share")
            plt.ylabel("Count")
        """,
        hint="`totals`",
    ),
    wrong(
        "share_of_sixes",
        "no-six",
        "def share_of_sixes(n): return np.mean(rng.integers(1, 6, size=n) == 6)",
        hint="leaves `b` out",
    ),
    wrong(
        "proportion_heads",
        "ones-and-twos",
        "def proportion_heads(n): return np.mean(rng.integers(1, 3, size=n))",
        hint="1 and 2",
    ),
    wrong(
        "proportion_heads",
        "mean-of-letters",
        'def proportion_heads(n): return np.mean(rng.choice(["H", "T"], size=n))',
        hint="letters",
    ),
    wrong(
        "proportion_heads",
        "divides-twice",
        "def proportion_heads(n): return np.mean(rng.choice([1, 0], size=n)) / n",
        hint="twice",
    ),
    wrong(
        "biased_heads",
        "whole-percents",
        """
        import random

        def biased_heads(n, p):
            return sum(random.randint(0, 100) <= p * 100 for _ in range(n)) / n
        """,
        hint="whole percent",
    ),
    wrong(
        "biased_heads",
        "percents-rounded-down",
        "def biased_heads(n, p): return np.mean(rng.integers(1, 101, size=n) <= p * 100)",
        hint="whole percent",
    ),
    wrong(
        "biased_heads",
        "the-example",
        "def biased_heads(n, p): return np.mean(rng.choice([1, 0], size=n, p=[0.6, 0.4]))",
        hint="0.6",
    ),
    wrong(
        "plot_estimates",
        "bins-of-the-dice",
        """
        def plot_estimates(estimates):
            plt.hist(estimates, bins=np.arange(1.5, 13))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="Your bins run from",
    ),
    wrong(
        "plot_estimates",
        "bins-stop-early",
        """
        def plot_estimates(estimates):
            plt.hist(estimates, bins=np.arange(0, 1, 0.1))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="stop short of 1",
    ),
    wrong(
        "biased_heads",
        "times-p",
        """
        def biased_heads(n, p):
            return np.mean(rng.choice([1, 0], size=n)) * p
        """,
        hint="multiply a fair",
    ),
    wrong(
        "biased_heads",
        "p-minus-1",
        """
        def biased_heads(n, p):
            return np.mean(rng.choice([1, 0], size=n, p=[p, p - 1]))
        """,
        hint="below 0",
    ),
    wrong(
        "biased_heads",
        "choose-among-p",
        """
        def biased_heads(n, p):
            return np.mean(rng.choice([p, 1 - p], size=n))
        """,
        hint="themselves",
    ),
    wrong(
        "biased_heads",
        "thousandths",
        "def biased_heads(n, p): return np.mean(rng.random(n) < round(p, 3))",
        hint="rounds p",
    ),
    wrong(
        "share_of_sixes",
        "rounded-decimals",
        """
        def share_of_sixes(n):
            return np.mean(np.round(rng.uniform(1, 6, n)) == 6)
        """,
        hint="one time in ten",
    ),
    wrong(
        "proportion_heads",
        "ten-flips-over-n",
        "def proportion_heads(n): return np.sum(rng.choice([1, 0], size=10)) / n",
        hint="always flip 10",
        share=0.5,
    ),
    wrong(
        "biased_heads",
        "tails-earns-half",
        "def biased_heads(n, p): return np.mean(rng.random(n) > p)",
        hint="tails",
        share=0.5,
    ),
    wrong(
        "plot_estimates",
        "short-bins-earn-half",
        """
        def plot_estimates(estimates):
            plt.hist(estimates, bins=np.arange(0, 1, 0.1))
            plt.gca().set(xlabel="Share", ylabel="Count")
        """,
        hint="stop short",
        share=0.5,
    ),
    wrong(
        "biased_heads",
        "printed-p",
        """
        def biased_heads(n, p):
            print(p)
        """,
        share=0,
    ),
]
