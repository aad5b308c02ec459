"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("what_varies", "capital", 'what_varies = "A"'),
    right("what_varies", "bracketed", 'what_varies = "(a)"'),
    wrong("what_varies", "chose-b", 'what_varies = "b"', hint="same coin"),
    wrong("what_varies", "chose-c", 'what_varies = "c"', hint="same coin"),
    wrong("what_varies", "chose-d", 'what_varies = "d"', hint="any toss"),
    right("mean_standard_error", "typed", "mean_standard_error = 1.6"),
    right("mean_standard_error", "sd-over-root-n", "mean_standard_error = 8 / np.sqrt(25)"),
    wrong(
        "mean_standard_error", "variance-as-sd", "mean_standard_error = 64 / 5", hint="not the sd"
    ),
    wrong(
        "mean_standard_error",
        "variance",
        "mean_standard_error = 64 / 25",
        hint="variance of the mean",
    ),
    wrong("mean_standard_error", "one-height", "mean_standard_error = 8", hint="one height"),
    wrong(
        "mean_standard_error",
        "sd-over-n",
        "mean_standard_error = 8 / 25",
        hint="Divide the variance",
    ),
    right(
        "doubled_medians",
        "table",
        """
        def doubled_medians(gap, n, studies):
            return 2 * np.median(gap * np.random.rand(studies, n), axis=1)
        """,
    ),
    right(
        "doubled_medians",
        "plain-python",
        """
        import random
        import statistics

        def doubled_medians(gap, n, studies):
            return [2 * statistics.median(random.uniform(0, gap) for _ in range(n)) for _ in range(studies)]
        """,
    ),
    right(
        "doubled_medians",
        "pandas",
        """
        import pandas as pd

        def doubled_medians(gap, n, studies):
            return pd.DataFrame(rng.uniform(0, gap, (n, studies))).median() * 2
        """,
    ),
    wrong(
        "doubled_medians",
        "not-doubled",
        """
        def doubled_medians(gap, n, studies):
            return np.array([np.median(rng.uniform(0, gap, n)) for _ in range(studies)])
        """,
        hint="Double it",
    ),
    wrong(
        "doubled_medians",
        "mean",
        """
        def doubled_medians(gap, n, studies):
            return np.array([2 * np.mean(rng.uniform(0, gap, n)) for _ in range(studies)])
        """,
        hint="`np.median`",
    ),
    wrong(
        "doubled_medians",
        "gap-12",
        """
        def doubled_medians(gap, n, studies):
            return np.array([2 * np.median(rng.uniform(0, 12, n)) for _ in range(studies)])
        """,
        hint="always 12",
    ),
    wrong(
        "doubled_medians",
        "five-waits",
        """
        def doubled_medians(gap, n, studies):
            return np.array([2 * np.median(rng.uniform(0, gap, 5)) for _ in range(studies)])
        """,
        hint="five waits",
    ),
    wrong(
        "doubled_medians",
        "whole-minutes",
        """
        def doubled_medians(gap, n, studies):
            return np.array([2 * np.median(rng.integers(0, gap, n)) for _ in range(studies)])
        """,
        hint="whole numbers",
    ),
    wrong(
        "doubled_medians",
        "one-data-set",
        """
        def doubled_medians(gap, n, studies):
            waits = rng.uniform(0, gap, n)
            return [2 * np.median(waits) for _ in range(studies)]
        """,
        hint="share one data set",
    ),
    wrong(
        "doubled_medians",
        "upper-middle",
        """
        def doubled_medians(gap, n, studies):
            return [2 * sorted(rng.uniform(0, gap, n))[n // 2] for _ in range(studies)]
        """,
        hint="halfway",
    ),
    right(
        "judge_estimates",
        "plain-python",
        """
        def judge_estimates(estimates, truth):
            count = len(estimates)
            card = {"mse": sum((e - truth) ** 2 for e in estimates) / count}
            card["average"] = sum(estimates) / count
            card["bias"] = card["average"] - truth
            card["variance"] = sum((e - card["average"]) ** 2 for e in estimates) / (count - 1)
            card["se"] = card["variance"] ** 0.5
            return card
        """,
    ),
    right(
        "judge_estimates",
        "pandas",
        """
        import pandas as pd

        def judge_estimates(estimates, truth):
            e = pd.Series(estimates)
            card = dict(average=e.mean(), bias=(e - truth).mean(), variance=e.var(), se=e.std())
            return pd.Series({**card, "mse": (e - truth).pow(2).mean()})
        """,
    ),
    wrong(
        "judge_estimates",
        "bias-reversed",
        """
        def judge_estimates(estimates, truth):
            average = np.mean(estimates)
            bias = truth - average
            variance = np.var(estimates, ddof=1)
            se = variance**0.5
            mse = np.mean((estimates - truth) ** 2)
            return dict(average=average, bias=bias, variance=variance, se=se, mse=mse)
        """,
        hint="minus the truth",
    ),
    wrong(
        "judge_estimates",
        "bias-unsigned",
        """
        def judge_estimates(estimates, truth):
            average = np.mean(estimates)
            bias = abs(average - truth)
            variance = np.var(estimates, ddof=1)
            se = variance**0.5
            mse = np.mean((estimates - truth) ** 2)
            return dict(average=average, bias=bias, variance=variance, se=se, mse=mse)
        """,
        hint="keeps its sign",
    ),
    wrong(
        "judge_estimates",
        "ddof-0",
        """
        def judge_estimates(estimates, truth):
            average = np.mean(estimates)
            bias = average - truth
            variance = np.var(estimates)
            se = variance**0.5
            mse = np.mean((estimates - truth) ** 2)
            return dict(average=average, bias=bias, variance=variance, se=se, mse=mse)
        """,
        hint="ddof=1",
    ),
    wrong(
        "judge_estimates",
        "se-over-root-s",
        """
        def judge_estimates(estimates, truth):
            average = np.mean(estimates)
            bias = average - truth
            variance = np.var(estimates, ddof=1)
            se = (variance / len(estimates)) ** 0.5
            mse = np.mean((estimates - truth) ** 2)
            return dict(average=average, bias=bias, variance=variance, se=se, mse=mse)
        """,
        hint="Do not divide",
    ),
    wrong(
        "judge_estimates",
        "mse-from-identity",
        """
        def judge_estimates(estimates, truth):
            average = np.mean(estimates)
            bias = average - truth
            variance = np.var(estimates, ddof=1)
            se = variance**0.5
            mse = bias**2 + variance
            return dict(average=average, bias=bias, variance=variance, se=se, mse=mse)
        """,
        hint="only near",
    ),
    wrong(
        "judge_estimates",
        "mse-around-average",
        """
        def judge_estimates(estimates, truth):
            average = np.mean(estimates)
            bias = average - truth
            variance = np.var(estimates, ddof=1)
            se = variance**0.5
            mse = np.mean((estimates - average) ** 2)
            return dict(average=average, bias=bias, variance=variance, se=se, mse=mse)
        """,
        hint="around the truth",
    ),
    wrong(
        "judge_estimates",
        "key-missing",
        """
        def judge_estimates(estimates, truth):
            average = np.mean(estimates)
            bias = average - truth
            variance = np.var(estimates, ddof=1)
            se = variance**0.5
            mse = np.mean((estimates - truth) ** 2)
            return dict(average=average, bias=bias, variance=variance, mse=mse)
        """,
        hint="has no entry",
    ),
    right("what_becomes_normal", "capital", 'what_becomes_normal = "D"'),
    right("what_becomes_normal", "bracketed", 'what_becomes_normal = "(d)"'),
    wrong("what_becomes_normal", "chose-a", 'what_becomes_normal = "a"', hint="lopsided"),
    wrong("what_becomes_normal", "chose-b", 'what_becomes_normal = "b"', hint="does not need"),
    wrong("what_becomes_normal", "chose-c", 'what_becomes_normal = "c"', hint="never reaches"),
    wrong(
        "doubled_medians",
        "rounded",
        """
        def doubled_medians(gap, n, studies):
            return 2 * np.median(rng.uniform(0, gap, (studies, n)), axis=1).round(3)
        """,
        hint="unrounded",
    ),
    wrong(
        "doubled_medians",
        "longest",
        """
        def doubled_medians(gap, n, studies):
            return 2 * np.max(rng.uniform(0, gap, (studies, n)), axis=1)
        """,
        hint="longest wait",
    ),
    wrong(
        "doubled_medians",
        "from-one",
        """
        def doubled_medians(gap, n, studies):
            return 2 * np.median(rng.uniform(1, gap, (studies, n)), axis=1)
        """,
        hint="start at 1",
    ),
    wrong(
        "three_estimates_mse",
        "around-average",
        "three_estimates_mse = np.var([3, 5, 10])",
        hint="around the truth",
    ),
    wrong(
        "judge_estimates",
        "tuple",
        """
        def judge_estimates(estimates, truth):
            average, variance = np.mean(estimates), np.var(estimates, ddof=1)
            bias, se, mse = average - truth, variance**0.5, np.mean((estimates - truth) ** 2)
            return average, bias, variance, se, mse
        """,
        hint="with a dict",
    ),
    wrong(
        "judge_estimates",
        "prints",
        """
        def judge_estimates(estimates, truth):
            average, variance = np.mean(estimates), np.var(estimates, ddof=1)
            bias, se, mse = average - truth, variance**0.5, np.mean((estimates - truth) ** 2)
            print(dict(average=average, bias=bias, variance=variance, se=se, mse=mse))
        """,
        hint="`return`",
        share=0.5,
    ),
    wrong(
        "judge_estimates",
        "extra-key",
        """
        def judge_estimates(estimates, truth):
            average, variance = np.mean(estimates), np.var(estimates, ddof=1)
            bias, se, mse = average - truth, variance**0.5, np.mean((estimates - truth) ** 2)
            return dict(average=average, bias=bias, variance=variance, se=se, mse=mse, S=5)
        """,
        hint="exactly the five",
    ),
    wrong(
        "judge_estimates",
        "rounded",
        """
        def judge_estimates(estimates, truth):
            average, variance = np.mean(estimates), np.var(estimates, ddof=1)
            bias, se, mse = average - truth, variance**0.5, np.mean((estimates - truth) ** 2)
            return dict(average=average, bias=bias, variance=variance, se=round(se, 3), mse=mse)
        """,
        hint="unrounded",
    ),
    wrong(
        "mean_standard_error",
        "mean-for-variance",
        "mean_standard_error = np.sqrt(170 / 25)",
        hint="170 is the mean",
    ),
    wrong(
        "doubled_medians",
        "list-doubled",
        """
        def doubled_medians(gap, n, studies):
            return 2 * [np.median(rng.uniform(0, gap, n)) for _ in range(studies)]
        """,
        hint="repeats it",
    ),
    wrong(
        "doubled_medians",
        "median-squared",
        """
        def doubled_medians(gap, n, studies):
            return np.array([np.median(rng.uniform(0, gap, n)) ** 2 for _ in range(studies)])
        """,
        hint="squares the median",
    ),
    wrong(
        "doubled_medians",
        "no-low",
        """
        def doubled_medians(gap, n, studies):
            return np.array([2 * np.median(rng.uniform(gap, n)) for _ in range(studies)])
        """,
        hint="low end",
    ),
    wrong(
        "mean_standard_error",
        "variance-earns-half",
        "mean_standard_error = 64 / 25",
        hint="variance of the mean",
        share=0.5,
    ),
    wrong(
        "doubled_medians",
        "undoubled-earns-half",
        "def doubled_medians(gap, n, studies): return np.median(rng.uniform(0, gap, (studies, n)), axis=1)",
        hint="Double it",
        share=0.5,
    ),
]
