"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "shuffled_slopes",
        "table",
        """
        def shuffled_slopes(x, y, reps):
            dx = x - x.mean()
            return rng.permuted(np.tile(y, (reps, 1)), axis=1) @ dx / (dx @ dx)
        """,
    ),
    right(
        "shuffled_slopes",
        "in-place",
        """
        def shuffled_slopes(x, y, reps):
            slopes = []
            for _ in range(reps):
                np.random.shuffle(y)
                slopes.append(np.cov(x, y)[0, 1] / np.var(x, ddof=1))
            return slopes
        """,
    ),
    wrong(
        "shuffled_slopes",
        "replacement",
        """
        def shuffled_slopes(x, y, reps):
            return np.array([slope_of(x, rng.choice(y, len(y))) for _ in range(reps)])
        """,
        hint="with replacement",
    ),
    wrong(
        "shuffled_slopes",
        "swapped",
        """
        def shuffled_slopes(x, y, reps):
            return np.array([slope_of(rng.permutation(y), x) for _ in range(reps)])
        """,
        hint="swapped",
    ),
    wrong(
        "shuffled_slopes",
        "unshuffled",
        """
        def shuffled_slopes(x, y, reps):
            return np.array([slope_of(x, y) for _ in range(reps)])
        """,
        hint="observed slope every time",
    ),
    wrong(
        "shuffled_slopes",
        "correlation",
        """
        def shuffled_slopes(x, y, reps):
            return np.array([np.corrcoef(x, rng.permutation(y))[0, 1] for _ in range(reps)])
        """,
        hint="correlations",
    ),
    wrong(
        "shuffled_slopes",
        "intercept",
        """
        def shuffled_slopes(x, y, reps):
            return np.array([np.polyfit(x, rng.permutation(y), 1)[1] for _ in range(reps)])
        """,
        hint="intercepts",
    ),
    wrong(
        "shuffled_slopes",
        "unsigned",
        """
        def shuffled_slopes(x, y, reps):
            return np.abs([slope_of(x, rng.permutation(y)) for _ in range(reps)])
        """,
        hint="Keep the sign",
    ),
    wrong(
        "shuffled_slopes",
        "once",
        """
        def shuffled_slopes(x, y, reps):
            y = rng.permutation(y)
            return [slope_of(x, y) for _ in range(reps)]
        """,
        hint="only once",
    ),
    right(
        "plot_null_slopes",
        "unshaded",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(observed)
            plt.axvline(-observed)
            plt.xlabel("Slope")
            plt.ylabel("Shuffles")
        """,
    ),
    right(
        "plot_null_slopes",
        "axes",
        """
        def plot_null_slopes(slopes, observed):
            _, ax = plt.subplots()
            ax.hist(slopes, bins=40, density=True)
            ax.vlines([-abs(observed), abs(observed)], 0, 1)
            ax.axvspan(abs(observed), 2, alpha=0.2)
            ax.set(xlabel="Slope", ylabel="Density")
        """,
    ),
    wrong(
        "plot_null_slopes",
        "one-line",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(observed)
            plt.xlabel("Slope")
            plt.ylabel("Shuffles")
        """,
        hint="no vertical line",
    ),
    wrong(
        "plot_null_slopes",
        "draft-slope",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(draft_slope)
            plt.axvline(-draft_slope)
            plt.xlabel("Slope")
            plt.ylabel("Shuffles")
        """,
        hint="is the notebook's",
    ),
    wrong(
        "plot_null_slopes",
        "no-label",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(observed)
            plt.axvline(-observed)
            plt.ylabel("Shuffles")
        """,
        hint="xlabel",
    ),
    wrong(
        "plot_null_slopes",
        "line-plot",
        """
        def plot_null_slopes(slopes, observed):
            plt.plot(slopes)
            plt.axvline(observed)
            plt.axvline(-observed)
            plt.xlabel("Slope")
            plt.ylabel("Shuffles")
        """,
        hint="plt.hist",
    ),
    right(
        "permutation_p_value",
        "tolerance",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed) - 1e-12:
                    k += 1
            return (k + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "strict-with-tolerance",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) > abs(observed) * (1 - 1e-9):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "shuffles-x",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(np.random.permutation(x), y)
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "slope-of-x-on-y",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(y, x)
            k = 0
            for _ in range(reps):
                slope = slope_of(rng.permutation(y), x)
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "slow-linregress",
        """
        from scipy.stats import linregress

        def permutation_p_value(x, y, reps):
            observed = linregress(x, y).slope
            k = 0
            for _ in range(reps):
                slope = linregress(x, rng.choice(y, len(y), replace=False)).slope
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "correlation",
        """
        def permutation_p_value(x, y, reps):
            observed = np.corrcoef(x, y)[0, 1]
            k = 0
            for _ in range(reps):
                slope = np.corrcoef(x, rng.permutation(y))[0, 1]
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "polyfit-against-a-table",
        """
        def permutation_p_value(x, y, reps):
            dx = x - x.mean()
            slopes = rng.permuted(np.tile(y, (reps, 1)), axis=1) @ dx / (dx @ dx)
            return (np.sum(np.abs(slopes) >= abs(np.polyfit(x, y, 1)[0])) + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "plain-python-in-place",
        """
        import random

        def permutation_p_value(x, y, reps):
            centre, ys = sum(x) / len(x), list(y)
            sizes = []
            for _ in range(reps + 1):
                sizes.append(abs(sum((a - centre) * b for a, b in zip(x, ys))))
                random.shuffle(ys)
            return sum(size >= sizes[0] for size in sizes) / len(sizes)
        """,
    ),
    right(
        "permutation_p_value",
        "pandas",
        """
        def permutation_p_value(x, y, reps):
            xs, ys = pd.Series(x), pd.Series(y)
            null = pd.Series([xs.cov(ys.sample(frac=1, ignore_index=True)) for _ in range(reps)])
            return (null.abs().ge(abs(xs.cov(ys))).sum() + 1) / (reps + 1)
        """,
    ),
    right(
        "permutation_p_value",
        "scipy-on-the-size",
        """
        from scipy.stats import permutation_test

        def permutation_p_value(x, y, reps):
            return permutation_test(
                (y,), lambda v: abs(slope_of(x, v)), permutation_type="pairings",
                n_resamples=reps, alternative="greater",
            ).pvalue
        """,
    ),
    right(
        "permutation_p_value",
        "polyfit-of-many-columns",
        """
        def permutation_p_value(x, y, reps):
            orders = np.argsort(rng.random((len(y), reps)), axis=0)
            k = np.count_nonzero(np.polyfit(x, y[orders], 1)[0] ** 2 >= slope_of(x, y) ** 2)
            return (1 + k) / (1 + reps)
        """,
    ),
    wrong(
        "permutation_p_value",
        "floored-mean",
        """
        def permutation_p_value(x, y, reps):
            dx = x - x.sum() // len(x)
            k = sum(abs(dx @ rng.permutation(y)) >= abs(dx @ y) for _ in range(reps))
            return (k + 1) / (reps + 1)
        """,
        hint="exact mean",
    ),
    wrong(
        "permutation_p_value",
        "k-over-reps",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return k / reps
        """,
        hint="k / reps",
    ),
    wrong(
        "permutation_p_value",
        "k-over-reps-plus-1",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return k / (reps + 1)
        """,
        hint="Add 1 to k",
    ),
    wrong(
        "permutation_p_value",
        "k-plus-1-over-reps",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / reps
        """,
        hint="Add 1 to reps",
    ),
    wrong(
        "permutation_p_value",
        "no-brackets",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return k + 1 / reps + 1
        """,
        hint="brackets",
    ),
    wrong(
        "permutation_p_value",
        "count",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return k
        """,
        hint="count k",
    ),
    wrong(
        "permutation_p_value",
        "never-zero",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return max(k, 1) / reps
        """,
        hint="Add 1",
    ),
    wrong(
        "permutation_p_value",
        "upper-tail",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if slope >= observed:
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="one-sided",
    ),
    wrong(
        "permutation_p_value",
        "lower-tail",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if slope <= observed:
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="one-sided",
    ),
    wrong(
        "permutation_p_value",
        "observed-tail",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if slope * np.sign(observed) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="one-sided",
    ),
    wrong(
        "permutation_p_value",
        "abs-on-shuffles",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= observed:
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="can be negative",
    ),
    wrong(
        "permutation_p_value",
        "abs-on-observed",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if slope >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="one-sided",
    ),
    wrong(
        "permutation_p_value",
        "less-steep",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) <= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="less steep",
    ),
    wrong(
        "permutation_p_value",
        "strict",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) > abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="A tie counts",
    ),
    wrong(
        "permutation_p_value",
        "doubled-tail",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if slope * np.sign(observed) >= abs(observed):
                    k += 1
            return min(1, 2 * (k + 1) / (reps + 1))
        """,
        hint="double one tail",
    ),
    wrong(
        "permutation_p_value",
        "scipy-two-sided",
        """
        from scipy.stats import permutation_test

        def permutation_p_value(x, y, reps):
            return permutation_test(
                (y,), lambda v: slope_of(x, v), permutation_type="pairings", n_resamples=reps
            ).pvalue
        """,
        hint="double one tail",
    ),
    wrong(
        "permutation_p_value",
        "resamples-y",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.choice(y, len(y)))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="with replacement",
    ),
    wrong(
        "permutation_p_value",
        "resamples-x",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(rng.choice(x, len(x)), y)
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="with replacement",
    ),
    wrong(
        "permutation_p_value",
        "shuffles-pairs",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                order = rng.permutation(len(y))
                slope = slope_of(x[order], y[order])
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="only y",
    ),
    wrong(
        "permutation_p_value",
        "shuffle-discarded",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                rng.permutation(y)
                slope = slope_of(x, y)
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="thrown away",
    ),
    wrong(
        "permutation_p_value",
        "shuffles-once",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k, shuffled = 0, rng.permutation(y)
            for _ in range(reps):
                slope = slope_of(x, shuffled)
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="only once",
    ),
    wrong(
        "permutation_p_value",
        "observed-after-shuffle",
        """
        def permutation_p_value(x, y, reps):
            rng.shuffle(y)
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="before you shuffle",
    ),
    wrong(
        "permutation_p_value",
        "intercepts",
        """
        def permutation_p_value(x, y, reps):
            observed = np.polyfit(x, y, 1)[1]
            k = 0
            for _ in range(reps):
                slope = np.polyfit(x, rng.permutation(y), 1)[1]
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="slope first",
    ),
    wrong(
        "permutation_p_value",
        "draft-slope",
        """
        def permutation_p_value(x, y, reps):
            observed = draft_slope
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="observed slope",
    ),
    wrong(
        "permutation_p_value",
        "one-shuffle-over",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps + 1):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="reps + 1 times",
    ),
    wrong(
        "permutation_p_value",
        "one-shuffle-short",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(1, reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="reps - 1",
    ),
    wrong(
        "permutation_p_value",
        "ignores-reps",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            reps = 1000
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="replace the `reps`",
    ),
    wrong(
        "permutation_p_value",
        "seed-inside",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k, rng = 0, np.random.default_rng(0)
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return (k + 1) / (reps + 1)
        """,
        hint="seed outside",
    ),
    wrong(
        "permutation_p_value",
        "rounded",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return round((k + 1) / (reps + 1), 4)
        """,
        hint="unrounded",
    ),
    wrong(
        "permutation_p_value",
        "t-test",
        """
        from scipy.stats import linregress

        def permutation_p_value(x, y, reps):
            return linregress(x, y).pvalue
        """,
        hint="from a formula",
    ),
    wrong(
        "permutation_p_value",
        "text",
        """
        def permutation_p_value(x, y, reps):
            observed = slope_of(x, y)
            k = 0
            for _ in range(reps):
                slope = slope_of(x, rng.permutation(y))
                if abs(slope) >= abs(observed):
                    k += 1
            return f"p = {(k + 1) / (reps + 1)}"
        """,
        hint="That is text",
    ),
    right("draft_p_meaning", "capital", 'draft_p_meaning = "D"'),
    right("draft_p_meaning", "bracketed", 'draft_p_meaning = "(d)"'),
    wrong("draft_p_meaning", "chose-a", 'draft_p_meaning = "a"', hint="assumes fairness"),
    wrong("draft_p_meaning", "chose-b", 'draft_p_meaning = "b"', hint="not birthdays"),
    wrong("draft_p_meaning", "chose-c", 'draft_p_meaning = "c"', hint="size of the trend"),
    wrong(
        "p_from_slopes",
        "strict",
        """
        def p_from_slopes(slopes, observed):
            return (sum(abs(slopes) > abs(observed)) + 1) / (len(slopes) + 1)
        """,
        hint="A tie counts",
    ),
    wrong(
        "shuffled_slopes",
        "whole-number-array",
        """
        def shuffled_slopes(x, y, reps):
            slopes = np.zeros_like(y, shape=reps)
            for i in range(reps):
                slopes[i] = slope_of(x, rng.permutation(y))
            return slopes
        """,
        hint="drops the decimals",
    ),
    wrong(
        "plot_null_slopes",
        "one-call",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(observed, -observed)
            plt.xlabel("s")
            plt.ylabel("n")
        """,
        hint="once for each line",
    ),
    wrong(
        "plot_null_slopes",
        "notebook-slope",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(draft_slope)
            plt.axvline(-draft_slope)
            plt.xlabel("s")
            plt.ylabel("n")
        """,
        hint="is the notebook's",
    ),
    wrong(
        "permutation_p_value",
        "mean-as-k",
        """
        def permutation_p_value(x, y, reps):
            s = np.array([slope_of(x, rng.permutation(y)) for _ in range(reps)])
            k = np.mean(abs(s) >= abs(slope_of(x, y)))
            return (k + 1) / (reps + 1)
        """,
        hint="share of the shuffles",
    ),
    wrong(
        "permutation_p_value",
        "draft-slope",
        """
        def permutation_p_value(x, y, reps):
            s = np.array([slope_of(x, rng.permutation(y)) for _ in range(reps)])
            k = np.sum(abs(s) >= abs(draft_slope))
            return (k + 1) / (reps + 1)
        """,
        hint="draft's own slope",
    ),
    wrong(
        "shuffled_slopes",
        "positions",
        """
        def shuffled_slopes(x, y, reps):
            slopes = []
            for _ in range(reps):
                s = rng.permutation(len(y))
                slopes.append(slope_of(x, s))
            return np.array(slopes)
        """,
        hint="positions",
    ),
    wrong(
        "plot_null_slopes",
        "one-line-too",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(observed)
            plt.xlabel("Slope")
            plt.ylabel("Count")
        """,
        hint="Only one side",
    ),
    wrong(
        "p_from_slopes",
        "brackets-too",
        """
        def p_from_slopes(slopes, observed):
            k = np.sum(abs(slopes) >= abs(observed))
            return k + 1 / len(slopes) + 1
        """,
        hint="brackets round both",
    ),
    wrong(
        "shuffled_slopes",
        "rolled",
        """
        def shuffled_slopes(x, y, reps):
            return np.array([slope_of(x, np.roll(y, k)) for k in rng.integers(0, len(y), reps)])
        """,
        hint="Some orders",
    ),
    wrong(
        "plot_null_slopes",
        "limits-of-the-slopes",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(observed)
            plt.axvline(-observed)
            plt.xlim(min(slopes), max(slopes))
            plt.xlabel("Slope")
            plt.ylabel("Shuffles")
        """,
        hint="limits",
    ),
    wrong(
        "shuffled_slopes",
        "shuffle-unused",
        """
        def shuffled_slopes(x, y, reps):
            slopes = []
            for _ in range(reps):
                shuffled = rng.permutation(y)
                slopes.append(slope_of(x, y))
            return np.array(slopes)
        """,
        hint="observed slope every time",
        share=0.5,
    ),
    wrong(
        "shuffled_slopes",
        "never-shuffles",
        "def shuffled_slopes(x, y, reps): return np.full(reps, slope_of(x, y))",
        share=0,
    ),
    wrong(
        "shuffled_slopes",
        "choice-earns-half",
        "def shuffled_slopes(x, y, reps): return [slope_of(x, rng.choice(y, len(y))) for _ in range(reps)]",
        hint="replacement",
        share=0.5,
    ),
    wrong(
        "permutation_p_value",
        "plain-share-earns-half",
        """
        def permutation_p_value(x, y, reps):
            slopes, seen = shuffled_slopes(x, y, reps), slope_of(x, y)
            return np.mean(abs(slopes) >= abs(seen))
        """,
        hint="k / reps",
        share=0.5,
    ),
    wrong(
        "permutation_p_value",
        "no-abs-earns-half",
        """
        def permutation_p_value(x, y, reps):
            slopes, seen = shuffled_slopes(x, y, reps), slope_of(x, y)
            return (np.sum(abs(slopes) >= seen) + 1) / (reps + 1)
        """,
        share=0.5,
    ),
    wrong(
        "plot_null_slopes",
        "one-side-earns-half",
        """
        def plot_null_slopes(slopes, observed):
            plt.hist(slopes)
            plt.axvline(observed)
            plt.gca().set(xlabel="Slope", ylabel="Shuffles")
        """,
        hint="one side",
        share=0.5,
    ),
]
