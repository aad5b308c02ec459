"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("loop_result", "capital", 'loop_result = "C"'),
    right("loop_result", "with-a-stop", 'loop_result = "c."'),
    wrong("loop_result", "count", 'loop_result = "a"', hint="takes a mean"),
    wrong("loop_result", "from-one", 'loop_result = "b"', hint="sizes[99]"),
    wrong("loop_result", "faces", 'loop_result = "d"', hint="rolls == 6"),
    right(
        "plot_convergence",
        "semilogx",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.semilogx(sizes, estimates)
            plt.plot(sizes, [truth] * len(sizes))
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
    ),
    right(
        "plot_convergence",
        "axes",
        """
        def plot_convergence(sizes, estimates, truth):
            fig, ax = plt.subplots()
            ax.scatter(sizes, estimates)
            ax.hlines(truth, min(sizes), max(sizes))
            ax.set(xscale="log", xlabel="Size", ylabel="Estimate")
        """,
    ),
    wrong(
        "plot_convergence",
        "linear",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.plot(sizes, estimates)
            plt.axhline(truth)
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="xscale",
    ),
    wrong(
        "plot_convergence",
        "both-log",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.loglog(sizes, estimates)
            plt.axhline(truth)
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="yscale",
    ),
    wrong(
        "plot_convergence",
        "logs-taken",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.plot(np.log10(sizes), estimates)
            plt.axhline(truth)
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="not its logs",
    ),
    wrong(
        "plot_convergence",
        "no-line",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.plot(sizes, estimates)
            plt.xscale("log")
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="axhline",
    ),
    wrong(
        "plot_convergence",
        "always-a-half",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.plot(sizes, estimates)
            plt.axhline(0.5)
            plt.xscale("log")
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="never uses `truth`",
    ),
    wrong(
        "plot_convergence",
        "no-labels",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.plot(sizes, estimates)
            plt.axhline(truth)
            plt.xscale("log")
        """,
        hint="xlabel",
    ),
    right(
        "average_rolls",
        "plain-python",
        """
        def average_rolls(sizes):
            import random
            means = []
            for size in sizes:
                total = 0
                for _ in range(size):
                    total += random.randint(1, 6)
                means.append(total / size)
            return means
        """,
    ),
    right(
        "average_rolls",
        "filled-array",
        """
        def average_rolls(sizes):
            means = np.zeros(len(sizes))
            for i in range(len(sizes)):
                means[i] = rng.choice([1, 2, 3, 4, 5, 6], size=sizes[i]).mean()
            return means
        """,
    ),
    right(
        "average_rolls",
        "series",
        """
        def average_rolls(sizes):
            return pd.Series(sizes).map(lambda n: np.random.randint(1, 7, n).mean())
        """,
    ),
    right(
        "average_rolls",
        "multinomial",
        """
        def average_rolls(sizes):
            return rng.multinomial(sizes, [1 / 6] * 6) @ np.arange(1, 7) / sizes
        """,
    ),
    right(
        "average_rolls",
        "one-roll-at-a-time",
        """
        def average_rolls(sizes):
            return [np.mean([rng.choice(6) + 1 for _ in range(n)]) for n in sizes]
        """,
    ),
    wrong(
        "average_rolls",
        "no-six",
        """
        def average_rolls(sizes):
            return [rng.integers(1, 6, size=n).mean() for n in sizes]
        """,
        hint="never shows a 6",
    ),
    wrong(
        "average_rolls",
        "from-zero",
        """
        def average_rolls(sizes):
            return [rng.integers(6, size=n).mean() for n in sizes]
        """,
        hint="0 to 5",
    ),
    wrong(
        "average_rolls",
        "seven",
        """
        def average_rolls(sizes):
            import random
            return [np.mean([random.randint(1, 7) for _ in range(n)]) for n in sizes]
        """,
        hint="show a 7",
    ),
    wrong(
        "average_rolls",
        "total",
        """
        def average_rolls(sizes):
            return [rng.integers(1, 7, size=n).sum() for n in sizes]
        """,
        hint="total of the rolls",
    ),
    wrong(
        "average_rolls",
        "sixes",
        """
        def average_rolls(sizes):
            return [np.mean(rng.integers(1, 7, size=n) == 6) for n in sizes]
        """,
        hint="share of sixes",
    ),
    wrong(
        "average_rolls",
        "constant",
        """
        def average_rolls(sizes):
            return [3.5 for n in sizes]
        """,
        hint="Roll the die",
    ),
    wrong(
        "average_rolls",
        "rounded",
        """
        def average_rolls(sizes):
            return [round(rng.integers(1, 7, size=n).mean(), 2) for n in sizes]
        """,
        hint="unrounded",
    ),
    wrong(
        "average_rolls",
        "position-as-size",
        """
        def average_rolls(sizes):
            return [rng.integers(1, 7, size=i + 1).mean() for i in range(len(sizes))]
        """,
        hint="single roll",
    ),
    wrong(
        "average_rolls",
        "running-mean",
        """
        def average_rolls(sizes):
            rolls = rng.integers(1, 7, size=max(sizes))
            return [rolls[:n].mean() for n in sizes]
        """,
        hint="running mean",
    ),
    wrong(
        "average_rolls",
        "sorted",
        """
        def average_rolls(sizes):
            return [rng.integers(1, 7, size=n).mean() for n in sorted(sizes)]
        """,
        hint="order of `sizes`",
    ),
    wrong(
        "average_rolls",
        "one-sample-per-size",
        """
        def average_rolls(sizes):
            means = {n: rng.integers(1, 7, size=n).mean() for n in sizes}
            return [means[n] for n in sizes]
        """,
        hint="Equal sizes",
    ),
    wrong(
        "average_rolls",
        "seed-inside",
        """
        def average_rolls(sizes):
            rng = np.random.default_rng(1)
            return [rng.integers(1, 7, size=n).mean() for n in sizes]
        """,
        hint="seed outside",
    ),
    wrong(
        "average_rolls",
        "early-return",
        """
        def average_rolls(sizes):
            means = []
            for n in sizes:
                means.append(rng.integers(1, 7, size=n).mean())
                return means
        """,
        hint="inside the loop",
    ),
    right("flips_needed", "typed", "flips_needed = 62_500"),
    right("flips_needed", "rounded-up", "flips_needed = int(np.ceil(0.25 / 0.002**2))"),
    wrong("flips_needed", "no-square", "flips_needed = 0.5 / 0.002", hint="square root"),
    wrong(
        "flips_needed", "half-not-squared", "flips_needed = 0.5 / 0.002**2", hint="square the 0.5"
    ),
    wrong("flips_needed", "two-errors", "flips_needed = 250_000", hint="two standard errors"),
    wrong("error_at_400", "no-root", "error_at_400 = 0.5 / 400", hint="square root"),
    wrong(
        "average_rolls",
        "highest",
        "def average_rolls(sizes): return [highest_roll(n) for n in sizes]",
        hint="highest roll",
    ),
    wrong(
        "average_rolls",
        "integer-array",
        """
        def average_rolls(sizes):
            means = np.zeros_like(sizes)
            for i, n in enumerate(sizes):
                means[i] = rng.integers(1, 7, size=n).mean()
            return means
        """,
        hint="drops decimals",
    ),
    wrong(
        "flips_needed", "another-root", "flips_needed = np.sqrt(0.5 / 0.002)", hint="another root"
    ),
    wrong(
        "average_rolls",
        "decimals",
        "def average_rolls(sizes): return [rng.uniform(1, 6, size=n).mean() for n in sizes]",
        hint="are decimals",
    ),
    wrong(
        "average_rolls",
        "total-not-reset",
        """
        def average_rolls(sizes):
            total, means = 0, []
            for n in sizes:
                total += rng.integers(1, 7, size=n).sum()
                means.append(total / n)
            return means
        """,
        hint="carries over",
    ),
    wrong(
        "plot_convergence",
        "line-of-no-length",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.semilogx(sizes, estimates)
            plt.hlines(truth, sizes[0], sizes[0])
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="axhline",
    ),
    wrong(
        "average_rolls",
        "index-as-size",
        """
        def average_rolls(sizes):
            return [np.mean(rng.integers(1, 7, size=i + 1)) for i in range(len(sizes))]
        """,
        hint="not its position",
    ),
    wrong(
        "flips_needed",
        "plugs-as-n",
        "flips_needed = 0.5 / np.sqrt(0.002)",
        hint="Solve the formula",
    ),
    wrong(
        "average_rolls",
        "rounded-decimals",
        """
        def average_rolls(sizes):
            return [np.round(rng.uniform(1, 6, n)).mean() for n in sizes]
        """,
        hint="half as often",
    ),
    wrong(
        "average_rolls",
        "humped-die",
        """
        def average_rolls(sizes):
            return [np.mean(1 + rng.binomial(5, 0.5, n)) for n in sizes]
        """,
        hint="not fair",
    ),
    wrong(
        "plot_convergence",
        "limits-of-a-share",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.semilogx(sizes, estimates)
            plt.axhline(truth)
            plt.ylim(0, 1)
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="limits",
    ),
    wrong(
        "plot_convergence",
        "limits-of-the-coin",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.semilogx(sizes, estimates)
            plt.axhline(truth)
            plt.xlim(1, 10_000)
            plt.xlabel("Size")
            plt.ylabel("Estimate")
        """,
        hint="limits",
    ),
    wrong(
        "average_rolls",
        "no-six-earns-half",
        "def average_rolls(sizes): return [rng.integers(1, 6, size=n).mean() for n in sizes]",
        hint="never shows a 6",
        share=0.5,
    ),
    wrong(
        "flips_needed", "root-earns-half", "flips_needed = 0.5 / 0.002", hint="Square it", share=0.5
    ),
    wrong(
        "plot_convergence",
        "line-of-the-example",
        """
        def plot_convergence(sizes, estimates, truth):
            plt.semilogx(sizes, estimates)
            plt.axhline(1 / 6)
            plt.gca().set(xlabel="Size", ylabel="Estimate")
        """,
        hint="`truth`",
        share=0.5,
    ),
]
