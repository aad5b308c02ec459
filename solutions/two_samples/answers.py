"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "pooled_t",
        "scipy",
        """
        def pooled_t(x1, x2):
            return stats.ttest_ind(x2, x1).statistic
        """,
    ),
    right(
        "pooled_t",
        "scipy-negated",
        """
        def pooled_t(x1, x2):
            t, p = stats.ttest_ind(x1, x2, equal_var=True)
            return -float(t)
        """,
    ),
    right(
        "pooled_t",
        "scipy-from-summaries",
        """
        def pooled_t(x1, x2):
            first, second = ((x.mean(), x.std(ddof=1), x.size) for x in (x1, x2))
            return stats.ttest_ind_from_stats(*second, *first)[0]
        """,
    ),
    right(
        "pooled_t",
        "plain-loops",
        """
        def pooled_t(x1, x2):
            means, squares = [], 0
            for x in (x1, x2):
                means.append(sum(x) / len(x))
                for value in x:
                    squares += (value - means[-1]) ** 2
            variance = squares / (len(x1) + len(x2) - 2)
            return (means[1] - means[0]) / (variance / len(x1) + variance / len(x2)) ** 0.5
        """,
    ),
    right(
        "pooled_t",
        "statistics-module",
        """
        from math import sqrt
        from statistics import mean, variance

        def pooled_t(x1, x2):
            x1, x2 = x1.tolist(), x2.tolist()
            n1, n2 = len(x1), len(x2)
            pooled = ((n1 - 1) * variance(x1) + (n2 - 1) * variance(x2)) / (n1 + n2 - 2)
            return (mean(x2) - mean(x1)) / sqrt(pooled * (n1 + n2) / (n1 * n2))
        """,
    ),
    right(
        "pooled_t",
        "pandas",
        """
        import pandas as pd

        def pooled_t(x1, x2):
            a, b = pd.Series(x1), pd.Series(x2)
            pooled = np.average([a.var(), b.var()], weights=[a.count() - 1, b.count() - 1])
            return (b.mean() - a.mean()) / np.sqrt(pooled * (1 / a.size + 1 / b.size))
        """,
    ),
    right(
        "pooled_t",
        "regression",
        """
        def pooled_t(x1, x2):
            fit = stats.linregress([0] * len(x1) + [1] * len(x2), np.concatenate([x1, x2]))
            return fit.slope / fit.stderr
        """,
    ),
    right(
        "pooled_t",
        "n-times-plain-variance",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1), np.var(x2)
            sp = np.sqrt((n1 * v1 + n2 * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
    ),
    right(
        "pooled_t",
        "centres-in-place",
        """
        def pooled_t(x1, x2):
            difference = x2.mean() - x1.mean()
            x1, x2 = x1.astype(float), x2.astype(float)
            x1 -= x1.mean()
            x2 -= x2.mean()
            pooled = (x1 @ x1 + x2 @ x2) / (x1.size + x2.size - 2)
            return difference / np.sqrt(pooled / x1.size + pooled / x2.size)
        """,
    ),
    wrong(
        "pooled_t",
        "scipy-order",
        """
        def pooled_t(x1, x2):
            return stats.ttest_ind(x1, x2).statistic
        """,
        hint="sign is reversed",
    ),
    wrong(
        "pooled_t",
        "whole-scipy-result",
        """
        def pooled_t(x1, x2):
            return stats.ttest_ind(x2, x1)
        """,
        hint="separate items",
    ),
    wrong(
        "pooled_t",
        "p-value",
        """
        def pooled_t(x1, x2):
            return t_test_p(x1, x2)
        """,
        hint="p-value",
    ),
    wrong(
        "pooled_t",
        "unsigned",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return abs(np.mean(x2) - np.mean(x1)) / se
        """,
        hint="Keep the sign",
    ),
    wrong(
        "pooled_t",
        "welch",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = np.sqrt(v1 / n1 + v2 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="Welch",
    ),
    wrong(
        "pooled_t",
        "ddof-0",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1), np.var(x2)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="ddof=1",
    ),
    wrong(
        "pooled_t",
        "plain-average",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt((v1 + v2) / 2)
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="only equal sizes",
    ),
    wrong(
        "pooled_t",
        "average-of-sds",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = (v1**0.5 + v2**0.5) / 2
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="average the sds",
    ),
    wrong(
        "pooled_t",
        "sds-not-squared",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.std(x1, ddof=1), np.std(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="Square each sd",
    ),
    wrong(
        "pooled_t",
        "variances-squared",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1**2 + (n2 - 1) * v2**2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="again",
    ),
    wrong(
        "pooled_t",
        "no-root",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = (((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="square root",
    ),
    wrong(
        "pooled_t",
        "divides-by-total",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="n1 + n2 - 2",
    ),
    wrong(
        "pooled_t",
        "divides-by-one-less",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 1))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="n1 + n2 - 2",
    ),
    wrong(
        "pooled_t",
        "weights-n",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt((n1 * v1 + n2 * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="size minus 1",
    ),
    wrong(
        "pooled_t",
        "weights-swapped",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v2, v1 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="swapped",
    ),
    wrong(
        "pooled_t",
        "one-heap",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.std(np.concatenate([x1, x2]), ddof=1)
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="all the values together",
    ),
    wrong(
        "pooled_t",
        "effect-size",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / sp
        """,
        hint="pooled sd alone",
    ),
    wrong(
        "pooled_t",
        "sizes-added",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / (n1 + n2))
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="is not 1/n1",
    ),
    wrong(
        "pooled_t",
        "equal-sizes",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(2 / n1)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="can differ",
    ),
    wrong(
        "pooled_t",
        "se-unbracketed",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / sp * np.sqrt(1 / n1 + 1 / n2)
        """,
        hint="whole SE",
    ),
    wrong(
        "pooled_t",
        "difference-unbracketed",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return np.mean(x2) - np.mean(x1) / se
        """,
        hint="round the difference",
    ),
    wrong(
        "pooled_t",
        "rounded",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return round((np.mean(x2) - np.mean(x1)) / se, 4)
        """,
        hint="unrounded",
    ),
    wrong(
        "pooled_t",
        "notebook-data",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(treated)
            v1, v2 = np.var(x1, ddof=1), np.var(treated, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(treated) - np.mean(x1)) / se
        """,
        hint="never uses",
    ),
    wrong(
        "pooled_t",
        "one-length",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x1)
            v1, v2 = np.var(x1, ddof=1), np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="own length",
    ),
    wrong(
        "pooled_t",
        "caret",
        """
        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            v1, v2 = np.std(x1, ddof=1) ^ 2, np.var(x2, ddof=1)
            sp = np.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
            se = sp * np.sqrt(1 / n1 + 1 / n2)
            return (np.mean(x2) - np.mean(x1)) / se
        """,
        hint="not a power",
    ),
    right(
        "pooled_p_value",
        "one-minus-cdf",
        """
        def pooled_p_value(t, n1, n2):
            return 2 * (1 - stats.t.cdf(np.abs(t), df=n1 + n2 - 2))
        """,
    ),
    right(
        "pooled_p_value",
        "two-tails",
        """
        def pooled_p_value(t, n1, n2):
            law = stats.t(n1 + n2 - 2)
            return law.cdf(-abs(t)) + law.sf(abs(t))
        """,
    ),
    wrong(
        "pooled_p_value",
        "one-tail",
        """
        def pooled_p_value(t, n1, n2):
            return stats.t.sf(abs(t), n1 + n2 - 2)
        """,
        hint="one tail",
    ),
    wrong(
        "pooled_p_value",
        "signed",
        """
        def pooled_p_value(t, n1, n2):
            return 2 * stats.t.sf(t, n1 + n2 - 2)
        """,
        hint="negative t",
    ),
    wrong(
        "pooled_p_value",
        "degrees",
        """
        def pooled_p_value(t, n1, n2):
            return 2 * stats.t.sf(abs(t), n1 + n2 - 1)
        """,
        hint="degrees of freedom",
    ),
    wrong(
        "pooled_p_value",
        "normal",
        """
        def pooled_p_value(t, n1, n2):
            return 2 * stats.norm.sf(abs(t))
        """,
        hint="normal curve",
    ),
    right(
        "share_rejected",
        "scipy-table",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            a, b = rng.normal(0, sd1, (n1, studies)), rng.normal(shift, 1, (n2, studies))
            return np.mean(stats.ttest_ind(a, b).pvalue < 0.05)
        """,
    ),
    right(
        "share_rejected",
        "plain-python",
        """
        import random

        def share_rejected(n1, n2, shift, sd1, studies):
            p_values = []
            while len(p_values) < studies:
                first = [random.gauss(0, sd1) for _ in range(n1)]
                p_values.append(t_test_p(first, [shift + random.gauss(0, 1) for _ in range(n2)]))
            return len([p for p in p_values if p <= 0.05]) / studies
        """,
    ),
    wrong(
        "share_rejected",
        "count",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) < 0.05
            return count
        """,
        hint="number of rejections",
    ),
    wrong(
        "share_rejected",
        "not-rejected",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) > 0.05
            return count / studies
        """,
        hint="above 0.05",
    ),
    wrong(
        "share_rejected",
        "variance",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, sd1**2, n1), rng.normal(shift, 1, n2)) < 0.05
            return count / studies
        """,
        hint="not its square",
    ),
    wrong(
        "share_rejected",
        "sd-ignored",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, 1, n1), rng.normal(shift, 1, n2)) < 0.05
            return count / studies
        """,
        hint="Give the first",
    ),
    wrong(
        "share_rejected",
        "sds-swapped",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, 1, n1), rng.normal(shift, sd1, n2)) < 0.05
            return count / studies
        """,
        hint="swapped",
    ),
    wrong(
        "share_rejected",
        "no-shift",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, sd1, n1), rng.normal(0, 1, n2)) < 0.05
            return count / studies
        """,
        hint="means are equal",
    ),
    wrong(
        "share_rejected",
        "level-0.5",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) < 0.5
            return count / studies
        """,
        hint="below 0.05",
    ),
    wrong(
        "share_rejected",
        "level-0.1",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            count = 0
            for _ in range(studies):
                count += t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) < 0.1
            return count / studies
        """,
        hint="below 0.05",
    ),
    wrong(
        "share_rejected",
        "one-study",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            a, b = rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)
            return np.mean([t_test_p(a, b) < 0.05 for _ in range(studies)])
        """,
        hint="new samples",
    ),
    right("missed_difference", "capital", 'missed_difference = "B"'),
    right("missed_difference", "bracketed", 'missed_difference = "(b)"'),
    wrong("missed_difference", "chose-a", 'missed_difference = "a"', hint="how often"),
    wrong("missed_difference", "chose-c", 'missed_difference = "c"', hint="assumes the null"),
    wrong("missed_difference", "chose-d", 'missed_difference = "d"', hint="many studies"),
    wrong("seedling_pooled_sd", "variance", "seedling_pooled_sd = 4.559", hint="square root"),
    wrong(
        "pooled_t",
        "sign-and-ddof",
        """
        def pooled_t(x1, x2):
            a, b = len(x1), len(x2)
            v = ((a - 1) * x1.var() + (b - 1) * x2.var()) / (a + b - 2)
            return (x1.mean() - x2.mean()) / np.sqrt(v / a + v / b)
        """,
        hint="two slips",
    ),
    wrong(
        "pooled_t",
        "whole-number-variances",
        """
        from statistics import mean, variance

        def pooled_t(x1, x2):
            n1, n2 = len(x1), len(x2)
            pooled = ((n1 - 1) * variance(x1) + (n2 - 1) * variance(x2)) / (n1 + n2 - 2)
            return (mean(x2) - mean(x1)) / np.sqrt(pooled / n1 + pooled / n2)
        """,
        hint="whole numbers",
    ),
    wrong(
        "pooled_p_value",
        "both-sides-added",
        """
        def pooled_p_value(t, n1, n2):
            return stats.t.sf(t, n1 + n2 - 2) + stats.t.sf(-t, n1 + n2 - 2)
        """,
        hint="whole curve",
    ),
    wrong(
        "share_rejected",
        "rounded-p-values",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            p = [t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) for _ in range(studies)]
            return np.mean(np.round(p, 2) < 0.05)
        """,
        hint="unrounded",
    ),
    wrong(
        "share_rejected",
        "one-tail-level",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            p = [t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) for _ in range(studies)]
            return np.mean(np.array(p) < 0.025)
        """,
        hint="another level",
    ),
    wrong(
        "share_rejected",
        "mean-p-value",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            p = [t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) for _ in range(studies)]
            return np.mean(p)
        """,
        hint="mean of them",
    ),
    wrong(
        "share_rejected",
        "one-study-short",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            p = [t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)) for _ in range(1, studies)]
            return sum(each < 0.05 for each in p) / studies
        """,
        hint="one study too few",
    ),
    wrong(
        "pooled_t",
        "x1-twice",
        """
        def pooled_t(x1, x2):
            a, b = len(x1), len(x2)
            s = np.sqrt(((a - 1) * x1.var(ddof=1) + (b - 1) * x1.var(ddof=1)) / (a + b - 2))
            return (x2.mean() - x1.mean()) / (s * np.sqrt(1 / a + 1 / b))
        """,
        hint="spread of x1",
    ),
    wrong(
        "pooled_p_value",
        "t-doubled",
        """
        def pooled_p_value(t, n1, n2):
            return stats.t.sf(2 * abs(t), n1 + n2 - 2)
        """,
        hint="Double the area",
    ),
    wrong(
        "pooled_p_value",
        "both-sizes",
        """
        def pooled_p_value(t, n1, n2):
            return 2 * stats.t.sf(abs(t), n1, n2)
        """,
        hint="both sizes",
    ),
    wrong(
        "share_rejected",
        "compare-outside",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            ps = []
            for _ in range(studies):
                ps.append(t_test_p(rng.normal(0, sd1, n1), rng.normal(shift, 1, n2)))
            return np.mean(ps) < 0.05
        """,
        hint="one comparison",
    ),
    wrong(
        "pooled_t",
        "sign-earns-half",
        "def pooled_t(x1, x2): return stats.ttest_ind(x1, x2).statistic",
        hint="sign is reversed",
        share=0.5,
    ),
    wrong(
        "pooled_p_value",
        "one-tail-earns-half",
        "def pooled_p_value(t, n1, n2): return stats.t.sf(abs(t), n1 + n2 - 2)",
        hint="one tail",
        share=0.5,
    ),
    wrong(
        "share_rejected",
        "no-sd1-earns-half",
        """
        def share_rejected(n1, n2, shift, sd1, studies):
            p = [t_test_p(rng.normal(0, 1, n1), rng.normal(shift, 1, n2)) for _ in range(studies)]
            return np.mean(np.array(p) < 0.05)
        """,
        share=0.5,
    ),
]
