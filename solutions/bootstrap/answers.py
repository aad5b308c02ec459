"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "resample",
        "positions",
        """
        def resample(values):
            return values[rng.integers(len(values), size=len(values))]
        """,
    ),
    right(
        "resample",
        "list",
        """
        def resample(values):
            import random
            return random.choices(list(values), k=len(values))
        """,
    ),
    wrong(
        "resample",
        "shuffle",
        """
        def resample(values):
            return rng.permutation(values)
        """,
        hint="with replacement",
    ),
    wrong(
        "resample",
        "five",
        """
        def resample(values):
            return rng.choice(values, size=5)
        """,
        hint="always has 5",
    ),
    right(
        "bootstrap_means",
        "table",
        """
        def bootstrap_means(values, reps):
            return rng.choice(values, (reps, len(values))).mean(axis=1)
        """,
    ),
    right(
        "bootstrap_means",
        "with-resample",
        """
        def bootstrap_means(values, reps):
            return [resample(values).mean() for _ in range(reps)]
        """,
    ),
    right(
        "bootstrap_means",
        "plain-python",
        """
        def bootstrap_means(values, reps):
            import random
            n = len(values)
            return [sum(random.choices(values, k=n)) / n for _ in range(reps)]
        """,
    ),
    right(
        "bootstrap_means",
        "pandas",
        """
        def bootstrap_means(values, reps):
            import pandas as pd
            column = pd.Series(values)
            return pd.Series([column.sample(frac=1, replace=True).mean() for _ in range(reps)])
        """,
    ),
    right(
        "bootstrap_means",
        "scipy",
        """
        def bootstrap_means(values, reps):
            from scipy import stats
            return stats.bootstrap((values,), np.mean, n_resamples=reps).bootstrap_distribution
        """,
    ),
    right(
        "bootstrap_means",
        "positions",
        """
        def bootstrap_means(values, reps):
            means = np.zeros(reps)
            for i in range(reps):
                means[i] = values[np.random.randint(0, len(values), len(values))].mean()
            return means
        """,
    ),
    wrong(
        "bootstrap_means",
        "shuffle",
        """
        def bootstrap_means(values, reps):
            return np.array([rng.permutation(values).mean() for _ in range(reps)])
        """,
        hint="with replacement",
    ),
    wrong(
        "bootstrap_means",
        "one-value",
        """
        def bootstrap_means(values, reps):
            return np.array([np.mean(rng.choice(values)) for _ in range(reps)])
        """,
        hint="only one value",
    ),
    wrong(
        "bootstrap_means",
        "size-reps",
        """
        def bootstrap_means(values, reps):
            return np.array([rng.choice(values, reps).mean() for _ in range(reps)])
        """,
        hint="`reps` values",
    ),
    wrong(
        "bootstrap_means",
        "size-25",
        """
        def bootstrap_means(values, reps):
            return np.array([rng.choice(values, 25).mean() for _ in range(reps)])
        """,
        hint="25 values",
    ),
    wrong(
        "bootstrap_means",
        "size-5",
        """
        def bootstrap_means(values, reps):
            return np.array([rng.choice(values, 5).mean() for _ in range(reps)])
        """,
        hint="5 values",
    ),
    wrong(
        "bootstrap_means",
        "medians",
        """
        def bootstrap_means(values, reps):
            return np.array([np.median(rng.choice(values, len(values))) for _ in range(reps)])
        """,
        hint="medians",
    ),
    wrong(
        "bootstrap_means",
        "sums",
        """
        def bootstrap_means(values, reps):
            return np.array([rng.choice(values, len(values)).sum() for _ in range(reps)])
        """,
        hint="totals",
    ),
    wrong(
        "bootstrap_means",
        "positions-averaged",
        """
        def bootstrap_means(values, reps):
            return np.array([rng.integers(0, len(values), len(values)).mean() for _ in range(reps)])
        """,
        hint="positions",
    ),
    wrong(
        "bootstrap_means",
        "never-the-last",
        """
        def bootstrap_means(values, reps):
            return np.array([values[rng.integers(0, len(values) - 1, len(values))].mean() for _ in range(reps)])
        """,
        hint="never drawn",
    ),
    wrong(
        "bootstrap_means",
        "normal",
        """
        def bootstrap_means(values, reps):
            return rng.normal(values.mean(), values.std() / len(values) ** 0.5, reps)
        """,
        hint="from the values themselves",
    ),
    wrong(
        "bootstrap_means",
        "once",
        """
        def bootstrap_means(values, reps):
            again = rng.choice(values, len(values))
            return np.array([again.mean() for _ in range(reps)])
        """,
        hint="only once",
    ),
    wrong(
        "bootstrap_means",
        "overwrites",
        """
        def bootstrap_means(values, reps):
            means = []
            for _ in range(reps):
                values = rng.choice(values, len(values))
                means.append(values.mean())
            return means
        """,
        hint="last resample",
    ),
    wrong(
        "bootstrap_means",
        "commutes",
        """
        def bootstrap_means(values, reps):
            return np.array([rng.choice(commutes, len(commutes)).mean() for _ in range(reps)])
        """,
        hint="`values`",
    ),
    wrong(
        "bootstrap_means",
        "rounded",
        """
        def bootstrap_means(values, reps):
            return np.array([round(rng.choice(values, len(values)).mean(), 2) for _ in range(reps)])
        """,
        hint="rounded",
    ),
    wrong(
        "bootstrap_means",
        "whole-numbers",
        """
        def bootstrap_means(values, reps):
            means = np.zeros(reps, dtype=int)
            for i in range(reps):
                means[i] = rng.choice(values, len(values)).mean()
            return means
        """,
        hint="decimals",
    ),
    wrong(
        "bootstrap_means",
        "seed-inside",
        """
        def bootstrap_means(values, reps):
            rng = np.random.default_rng(1)
            return np.array([rng.choice(values, len(values)).mean() for _ in range(reps)])
        """,
        hint="seed outside",
    ),
    right(
        "percentile_interval",
        "percentile",
        """
        def percentile_interval(estimates, level):
            return np.percentile(estimates, [50 - 50 * level, 50 + 50 * level])
        """,
    ),
    right(
        "percentile_interval",
        "pandas",
        """
        def percentile_interval(estimates, level):
            import pandas as pd
            return list(pd.Series(estimates).quantile([0.5 - level / 2, 0.5 + level / 2]))
        """,
    ),
    wrong(
        "percentile_interval",
        "whole-tail",
        """
        def percentile_interval(estimates, level):
            return np.quantile(estimates, [1 - level, level])
        """,
        hint="half of that",
    ),
    wrong(
        "percentile_interval",
        "always-95",
        """
        def percentile_interval(estimates, level):
            return np.quantile(estimates, [0.025, 0.975])
        """,
        hint="level that is given",
    ),
    wrong(
        "percentile_interval",
        "always-80",
        """
        def percentile_interval(estimates, level):
            return np.quantile(estimates, [0.1, 0.9])
        """,
        hint="level that is given",
    ),
    wrong(
        "percentile_interval",
        "percentile-of-shares",
        """
        def percentile_interval(estimates, level):
            return np.percentile(estimates, [(1 - level) / 2, (1 + level) / 2])
        """,
        hint="0 to 100",
    ),
    wrong(
        "percentile_interval",
        "upper-at-level",
        """
        def percentile_interval(estimates, level):
            return np.quantile(estimates, [(1 - level) / 2, level])
        """,
        hint="upper end",
    ),
    wrong(
        "percentile_interval",
        "reversed",
        """
        def percentile_interval(estimates, level):
            return np.quantile(estimates, [(1 + level) / 2, (1 - level) / 2])
        """,
        hint="lower end first",
    ),
    wrong(
        "percentile_interval",
        "no-brackets",
        """
        def percentile_interval(estimates, level):
            tail = 1 - level / 2
            return np.quantile(estimates, [tail, 1 - tail])
        """,
        hint="brackets",
    ),
    wrong(
        "percentile_interval",
        "shares",
        """
        def percentile_interval(estimates, level):
            return (1 - level) / 2, (1 + level) / 2
        """,
        hint="`np.quantile`",
    ),
    wrong(
        "percentile_interval",
        "by-position",
        """
        def percentile_interval(estimates, level):
            ordered = np.sort(estimates)
            k = int(len(ordered) * (1 - level) / 2)
            return ordered[k], ordered[-k - 1]
        """,
        hint="between two",
    ),
    right("narrower_interval", "capital", 'narrower_interval = "C"'),
    wrong("narrower_interval", "resamples", 'narrower_interval = "a"', hint="no new workers"),
    wrong("narrower_interval", "twice", 'narrower_interval = "b"', hint="square root"),
    right(
        "share_covering",
        "loop",
        """
        def share_covering(lows, highs, truth):
            hits = 0
            for low, high in zip(lows, highs):
                if low <= truth <= high:
                    hits += 1
            return hits / len(lows)
        """,
    ),
    right(
        "share_covering",
        "misses",
        """
        def share_covering(lows, highs, truth):
            return 1 - (np.sum(lows > truth) + np.sum(highs < truth)) / highs.size
        """,
    ),
    wrong(
        "share_covering",
        "strict",
        """
        def share_covering(lows, highs, truth):
            return np.mean((lows < truth) & (truth < highs))
        """,
        hint="exactly at the truth",
    ),
    wrong(
        "share_covering",
        "strict-above",
        """
        def share_covering(lows, highs, truth):
            return np.mean((lows <= truth) & (truth < highs))
        """,
        hint="exactly at the truth",
    ),
    wrong(
        "share_covering",
        "count",
        """
        def share_covering(lows, highs, truth):
            return np.sum((lows <= truth) & (truth <= highs))
        """,
        hint="number of intervals",
    ),
    wrong(
        "share_covering",
        "either",
        """
        def share_covering(lows, highs, truth):
            return np.mean((lows <= truth) | (truth <= highs))
        """,
        hint="both",
    ),
    wrong(
        "share_covering",
        "misses-counted",
        """
        def share_covering(lows, highs, truth):
            return np.mean((lows > truth) | (truth > highs))
        """,
        hint="miss",
    ),
    wrong(
        "share_covering",
        "one-end",
        """
        def share_covering(lows, highs, truth):
            return np.mean(lows <= truth)
        """,
        hint="upper end",
    ),
    wrong(
        "share_covering",
        "chained",
        """
        def share_covering(lows, highs, truth):
            return np.mean(lows <= truth <= highs)
        """,
        hint="(a < x) & (x < b)",
    ),
    wrong(
        "share_covering",
        "no-brackets",
        """
        def share_covering(lows, highs, truth):
            return np.mean(lows <= truth & truth <= highs)
        """,
        hint="brackets",
    ),
    wrong(
        "share_covering",
        "percent",
        """
        def share_covering(lows, highs, truth):
            return 100 * np.mean((lows <= truth) & (truth <= highs))
        """,
        hint="percentage",
    ),
    right("interval_meaning", "capital", 'interval_meaning = "B"'),
    wrong("interval_meaning", "workers", 'interval_meaning = "a"', hint="single workers"),
    wrong("interval_meaning", "new-means", 'interval_meaning = "c"', hint="centred on our"),
    wrong("interval_meaning", "own-mean", 'interval_meaning = "d"', hint="exactly"),
    right(
        "median_gaps",
        "tables",
        """
        def median_gaps(control, treated, reps):
            def medians(group):
                return np.median(rng.choice(group, (reps, len(group))), axis=1)

            return medians(treated) - medians(control)
        """,
    ),
    right(
        "median_gaps",
        "plain-python",
        """
        def median_gaps(control, treated, reps):
            from random import choices
            from statistics import median

            return [
                median(choices(treated, k=len(treated))) - median(choices(control, k=len(control)))
                for _ in range(reps)
            ]
        """,
    ),
    wrong(
        "median_gaps",
        "backwards",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.choice(treated, len(treated))
                second = rng.choice(control, len(control))
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="from the treated",
    ),
    wrong(
        "median_gaps",
        "means",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.choice(control, len(control))
                second = rng.choice(treated, len(treated))
                gaps.append(np.mean(second) - np.mean(first))
            return gaps
        """,
        hint="means",
    ),
    wrong(
        "median_gaps",
        "control-fixed",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = control
                second = rng.choice(treated, len(treated))
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="control median never",
    ),
    wrong(
        "median_gaps",
        "treated-fixed",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.choice(control, len(control))
                second = treated
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="treated group is never",
    ),
    wrong(
        "median_gaps",
        "shuffled",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.permutation(control)
                second = rng.permutation(treated)
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="with replacement",
    ),
    wrong(
        "median_gaps",
        "one-size",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.choice(control, len(control))
                second = rng.choice(treated, len(control))
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="its own size",
    ),
    wrong(
        "median_gaps",
        "other-size",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.choice(control, len(treated))
                second = rng.choice(treated, len(treated))
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="its own size",
    ),
    wrong(
        "median_gaps",
        "no-size",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.choice(control)
                second = rng.choice(treated)
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="only one value",
    ),
    wrong(
        "median_gaps",
        "pooled",
        """
        def median_gaps(control, treated, reps):
            both = np.concatenate([control, treated])
            gaps = []
            for _ in range(reps):
                first = rng.choice(both, len(control))
                second = rng.choice(both, len(treated))
                gaps.append(np.median(second) - np.median(first))
            return gaps
        """,
        hint="mix",
    ),
    wrong(
        "median_gaps",
        "unsigned",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                first = rng.choice(control, len(control))
                second = rng.choice(treated, len(treated))
                gaps.append(np.median(second) - np.median(first))
            return np.abs(gaps)
        """,
        hint="`abs`",
    ),
    wrong(
        "median_gaps",
        "once",
        """
        def median_gaps(control, treated, reps):
            first = rng.choice(control, len(control))
            second = rng.choice(treated, len(treated))
            return [np.median(second) - np.median(first) for _ in range(reps)]
        """,
        hint="only once",
    ),
    wrong(
        "share_covering",
        "above-both",
        """
        def share_covering(lows, highs, truth):
            return np.mean((truth >= lows) & (truth >= highs))
        """,
        hint="below `highs`",
    ),
    wrong(
        "share_covering",
        "below-both",
        """
        def share_covering(lows, highs, truth):
            return np.mean((truth <= lows) & (truth <= highs))
        """,
        hint="above `lows`",
    ),
    wrong(
        "median_gaps",
        "notebook-arrays",
        """
        def median_gaps(control, treated, reps):
            return np.array(
                [
                    np.median(rng.choice(treated_days, len(treated)))
                    - np.median(rng.choice(control_days, len(control)))
                    for _ in range(reps)
                ]
            )
        """,
        hint="only the length of `treated`",
    ),
    wrong(
        "share_covering",
        "no-index",
        """
        def share_covering(lows, highs, truth):
            hits = 0
            for i in range(len(lows)):
                if lows <= truth <= highs:
                    hits += 1
            return hits / len(lows)
        """,
        hint="lows[i]",
    ),
    wrong(
        "median_gaps",
        "size-reps-too",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                c = rng.choice(control, size=reps)
                t = rng.choice(treated, size=reps)
                gaps.append(np.median(t) - np.median(c))
            return np.array(gaps)
        """,
        hint="far too large",
    ),
    wrong(
        "bootstrap_means",
        "five-earns-half",
        "def bootstrap_means(values, reps): return rng.choice(values, (reps, 5)).mean(axis=1)",
        hint="5 values",
        share=0.5,
    ),
    wrong(
        "bootstrap_means",
        "shuffle-earns-half",
        "def bootstrap_means(values, reps): return [rng.permutation(values).mean() for _ in range(reps)]",
        hint="replacement",
        share=0.5,
    ),
    wrong(
        "bootstrap_means",
        "never-draws",
        "def bootstrap_means(values, reps): return np.full(reps, np.mean(values))",
        share=0,
    ),
    wrong(
        "percentile_interval",
        "whole-tail-earns-half",
        "def percentile_interval(x, level): return np.quantile(x, [1 - level, level])",
        hint="only half",
        share=0.5,
    ),
    wrong(
        "share_covering",
        "strict-earns-half",
        "def share_covering(lows, highs, t): return np.mean((lows < t) & (t < highs))",
        hint="exactly at the truth",
        share=0.5,
    ),
    wrong(
        "median_gaps",
        "size-of-the-control",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                a, b = rng.choice(control, len(control)), rng.choice(treated, len(control))
                gaps.append(np.median(b) - np.median(a))
            return gaps
        """,
        hint="its own size",
        share=0.5,
    ),
    wrong(
        "median_gaps",
        "treated-drifts",
        """
        def median_gaps(control, treated, reps):
            gaps = []
            for _ in range(reps):
                a, treated = rng.choice(control, len(control)), rng.choice(treated, len(treated))
                gaps.append(np.median(treated) - np.median(a))
            return gaps
        """,
        hint="last resample",
        share=0,
    ),
    wrong(
        "percentile_interval",
        "printed-ends",
        """
        def percentile_interval(estimates, level):
            low, high = np.quantile(estimates, [(1 - level) / 2, (1 + level) / 2])
            print(low, high)
        """,
        hint="Use `return`",
        share=0.5,
    ),
]
