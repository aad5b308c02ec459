"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("seedling_noise", "ddof-2", "seedling_noise = np.std(residuals, ddof=2)"),
    right(
        "seedling_noise",
        "two-decimals",
        "seedling_noise = round((sum(r * r for r in residuals) / 4) ** 0.5, 2)",
    ),
    wrong("seedling_noise", "plain-std", "seedling_noise = np.std(residuals)", hint="divide by n,"),
    wrong(
        "seedling_noise", "sample-sd", "seedling_noise = np.std(residuals, ddof=1)", hint="n - 1"
    ),
    wrong(
        "seedling_noise",
        "variance",
        "seedling_noise = np.sum(residuals**2) / 4",
        hint="square root",
    ),
    wrong(
        "seedling_noise",
        "sum-then-square",
        "seedling_noise = np.sqrt(np.sum(residuals) ** 2 / 4)",
        hint="Square each",
    ),
    right(
        "slope_se",
        "plain-python",
        """
        def slope_se(x, y):
            import math
            n = len(x)
            mx, my = sum(x) / n, sum(y) / n
            sxx = sxy = sse = 0
            for i in range(n):
                sxx += (x[i] - mx) ** 2
                sxy += (x[i] - mx) * (y[i] - my)
            for a, b in zip(x, y):
                sse += (b - my - sxy / sxx * (a - mx)) ** 2
            return math.sqrt(sse / (n - 2) / sxx)
        """,
    ),
    right(
        "slope_se",
        "linregress",
        """
        def slope_se(x, y):
            return stats.linregress(x, y).stderr
        """,
    ),
    right(
        "slope_se",
        "polyfit-covariance",
        """
        def slope_se(x, y):
            return np.sqrt(np.polyfit(x, y, 1, cov=True)[1][0, 0])
        """,
    ),
    right(
        "slope_se",
        "matrices",
        """
        def slope_se(x, y):
            X = np.column_stack([np.ones(len(x)), x])
            inverse = np.linalg.inv(X.T @ X)
            e = y - X @ inverse @ X.T @ y
            return np.sqrt(e @ e / (len(x) - 2) * inverse[1, 1])
        """,
    ),
    right(
        "slope_se",
        "lstsq-array-of-one",
        """
        def slope_se(x, y):
            sse = np.linalg.lstsq(np.vander(x, 2), y, rcond=None)[1]
            return np.sqrt(sse / (len(x) - 2) / (len(x) * np.var(x)))
        """,
    ),
    right(
        "slope_se",
        "pandas",
        """
        def slope_se(x, y):
            table = pd.DataFrame({"x": x, "y": y})
            e = table.y - table.x.cov(table.y) / table.x.var() * table.x
            return e.std(ddof=2) / table.x.std() / (len(table) - 1) ** 0.5
        """,
    ),
    right(
        "slope_se",
        "from-the-correlation",
        """
        def slope_se(x, y):
            r = np.corrcoef(x, y)[0, 1]
            return y.std() / x.std() * np.sqrt((1 - r**2) / (x.size - 2))
        """,
    ),
    right(
        "slope_se",
        "statistics-module",
        """
        def slope_se(x, y):
            import statistics
            x, y = [float(a) for a in x], [float(b) for b in y]
            b1, b0 = statistics.linear_regression(x, y)
            sse = sum((b - b0 - b1 * a) ** 2 for a, b in zip(x, y))
            return (sse / (len(x) - 2) / (len(x) - 1)) ** 0.5 / statistics.stdev(x)
        """,
    ),
    right(
        "slope_se",
        "raw-sums",
        """
        def slope_se(x, y):
            n = len(x)
            sxx = (x * x).sum() - x.sum() ** 2 / n
            sxy = (x * y).sum() - x.sum() * y.sum() / n
            syy = (y * y).sum() - y.sum() ** 2 / n
            return ((syy - sxy**2 / sxx) / (n - 2) / sxx) ** 0.5
        """,
    ),
    right(
        "slope_se",
        "population-sd-with-root-n",
        """
        def slope_se(x, y):
            e = y - np.poly1d(np.polyfit(x, y, 1))(x)
            return np.std(e, ddof=2) / (np.std(x) * np.sqrt(len(x)))
        """,
    ),
    right(
        "slope_se",
        "polynomial-class-and-prints",
        """
        def slope_se(x, y):
            line = np.polynomial.Polynomial.fit(x, y, 1)
            se = np.linalg.norm(y - line(x)) / np.linalg.norm(x - x.mean()) / np.sqrt(len(x) - 2)
            print("SE:", se)
            return float(se)
        """,
    ),
    right(
        "slope_se",
        "slope-over-t",
        """
        def slope_se(x, y):
            r = stats.pearsonr(x, y)[0]
            return np.polyfit(x, y, 1)[0] / (r * np.sqrt((len(x) - 2) / (1 - r**2)))
        """,
    ),
    right(
        "slope_se",
        "statsmodels",
        """
        def slope_se(x, y):
            import statsmodels.api as sm
            return sm.OLS(y, sm.add_constant(x)).fit().bse[1]
        """,
    ),
    right(
        "slope_se",
        "curve-fit",
        """
        def slope_se(x, y):
            from scipy.optimize import curve_fit
            return np.sqrt(curve_fit(lambda x, a, b: a + b * x, x, y)[1][1, 1])
        """,
    ),
    wrong(
        "slope_se",
        "residuals-over-n-minus-1",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.std(e, ddof=1) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="n - 2, not n - 1",
    ),
    wrong(
        "slope_se",
        "residuals-over-n",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.mean(e**2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="divides by n.",
    ),
    wrong(
        "slope_se",
        "plain-std-twice",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.std(e) / (np.std(x) * np.sqrt(n - 1))
        """,
        hint="n - 2",
    ),
    wrong(
        "slope_se",
        "two-wrong-divisors",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.std(e, ddof=1) / (np.std(x) * np.sqrt(n - 1))
        """,
        hint="n - 2",
    ),
    wrong(
        "slope_se",
        "population-sd-of-x",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x) * np.sqrt(n - 1))
        """,
        hint="needs `ddof=1`",
    ),
    wrong(
        "slope_se",
        "root-n",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n))
        """,
        hint="not of n",
    ),
    wrong(
        "slope_se",
        "root-n-minus-2",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 2))
        """,
        hint="residuals only",
    ),
    wrong(
        "slope_se",
        "residual-se",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2))
        """,
        hint="step 3",
    ),
    wrong(
        "slope_se",
        "variance",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sum(e**2) / (n - 2) / np.sum((x - x.mean()) ** 2)
        """,
        hint="slope's variance",
    ),
    wrong(
        "slope_se",
        "sigma-squared",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sum(e**2) / (n - 2) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="still a variance",
    ),
    wrong(
        "slope_se",
        "no-root-n",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / np.std(x, ddof=1)
        """,
        hint="is missing",
    ),
    wrong(
        "slope_se",
        "no-brackets",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / np.std(x, ddof=1) * np.sqrt(n - 1)
        """,
        hint="brackets",
    ),
    wrong(
        "slope_se",
        "variance-of-x",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.var(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="variance of x",
    ),
    wrong(
        "slope_se",
        "uncentred-x",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / np.sqrt(np.sum(x**2))
        """,
        hint="Subtract the mean",
    ),
    wrong(
        "slope_se",
        "no-root-of-sxx",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / np.sum((x - x.mean()) ** 2)
        """,
        hint="sum of squares",
    ),
    wrong(
        "slope_se",
        "divides-by-sd-of-y",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(y, ddof=1) * np.sqrt(n - 1))
        """,
        hint="Use the spread of x",
    ),
    wrong(
        "slope_se",
        "se-of-a-mean",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / np.sqrt(n)
        """,
        hint="for a mean",
    ),
    wrong(
        "slope_se",
        "sum-then-square",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e) ** 2 / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="Square each",
    ),
    wrong(
        "slope_se",
        "lottery-df",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sqrt(np.sum(e**2) / 364) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="only the lottery",
    ),
    wrong(
        "slope_se",
        "absolute-residuals",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b0 + b1 * x)
            return np.sum(np.abs(e)) / (n - 2) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="Square each residual",
    ),
    wrong(
        "slope_se",
        "intercept-first",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - (b1 + b0 * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="slope first",
    ),
    wrong(
        "slope_se",
        "no-intercept",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - b1 * x
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="leave out the intercept",
    ),
    wrong(
        "slope_se",
        "fitted-without-brackets",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = y - b0 + b1 * x
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="whole fitted value",
    ),
    wrong(
        "slope_se",
        "whole-number-residuals",
        """
        def slope_se(x, y):
            n = len(x)
            b1, b0 = np.polyfit(x, y, 1)
            e = np.zeros_like(y)
            for i in range(n):
                e[i] = y[i] - b0 - b1 * x[i]
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="drops the decimals",
    ),
    wrong(
        "slope_se",
        "through-the-origin",
        """
        def slope_se(x, y):
            n = len(x)
            e = y - x * np.sum(x * y) / np.sum(x * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="origin",
    ),
    wrong(
        "slope_se",
        "statsmodels-without-a-constant",
        """
        def slope_se(x, y):
            import statsmodels.api as sm
            return sm.OLS(y, x).fit().bse[0]
        """,
        hint="origin",
    ),
    wrong(
        "slope_se",
        "seedlings-line",
        """
        def slope_se(x, y):
            n = len(x)
            e = y - (intercept + slope * x)
            return np.sqrt(np.sum(e**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="seedlings' line",
    ),
    wrong(
        "slope_se",
        "centres-whole-numbers-in-place",
        """
        def slope_se(x, y):
            x -= x.mean()
            return stats.linregress(x, y).stderr
        """,
        hint="decimals in place",
    ),
    wrong(
        "slope_se",
        "sd-of-y",
        """
        def slope_se(x, y):
            return np.std(y, ddof=1) / (np.std(x, ddof=1) * np.sqrt(len(x) - 1))
        """,
        hint="spread of y itself",
    ),
    wrong(
        "slope_se",
        "swapped",
        """
        def slope_se(x, y):
            return stats.linregress(y, x).stderr
        """,
        hint="swapped",
    ),
    wrong(
        "slope_se",
        "the-slope",
        """
        def slope_se(x, y):
            return np.polyfit(x, y, 1)[0]
        """,
        hint="slope itself",
    ),
    wrong(
        "slope_se",
        "intercept-se",
        """
        def slope_se(x, y):
            return stats.linregress(x, y).intercept_stderr
        """,
        hint="intercept's",
    ),
    wrong(
        "slope_se",
        "p-value",
        """
        def slope_se(x, y):
            return stats.linregress(x, y)[3]
        """,
        hint="p-value",
    ),
    wrong(
        "slope_se",
        "t",
        """
        def slope_se(x, y):
            return np.polyfit(x, y, 1)[0] / stats.linregress(x, y).stderr
        """,
        hint="That is t",
    ),
    wrong(
        "slope_se",
        "correlation-se",
        """
        def slope_se(x, y):
            return np.sqrt((1 - np.corrcoef(x, y)[0, 1] ** 2) / (len(x) - 2))
        """,
        hint="correlation's",
    ),
    wrong(
        "slope_se",
        "sorted",
        """
        def slope_se(x, y):
            return stats.linregress(sorted(x), sorted(y)).stderr
        """,
        hint="pairs",
    ),
    wrong(
        "slope_se",
        "rounded",
        """
        def slope_se(x, y):
            return round(stats.linregress(x, y).stderr, 4)
        """,
        hint="unrounded",
    ),
    wrong(
        "slope_se",
        "rounded-to-6",
        """
        def slope_se(x, y):
            return round(stats.linregress(x, y).stderr, 6)
        """,
        hint="unrounded",
    ),
    wrong(
        "slope_se",
        "seedling-data",
        """
        def slope_se(x, y):
            return stats.linregress(water, height).stderr
        """,
        hint="never uses",
    ),
    wrong(
        "slope_se",
        "typed-constant",
        """
        def slope_se(x, y):
            return 0.05106
        """,
        hint="never uses",
    ),
    wrong(
        "slope_se",
        "both-standard-errors",
        """
        def slope_se(x, y):
            return np.sqrt(np.diag(np.polyfit(x, y, 1, cov=True)[1]))
        """,
        hint="one number",
    ),
    wrong(
        "slope_se",
        "prints-only",
        """
        def slope_se(x, y):
            print(stats.linregress(x, y).stderr)
        """,
        hint="Use `return`",
        share=0.5,
    ),
    right(
        "slope_p_value",
        "one-minus-cdf",
        """
        def slope_p_value(slope, se, n):
            return 2 * (1 - stats.t.cdf(abs(slope) / se, df=n - 2))
        """,
    ),
    right(
        "slope_p_value",
        "both-tails",
        """
        def slope_p_value(slope, se, n):
            t = abs(slope / se)
            law = stats.t(n - 2)
            return law.cdf(-t) + law.sf(t)
        """,
    ),
    right(
        "slope_p_value",
        "f-test",
        """
        def slope_p_value(slope, se, n):
            return stats.f.sf((slope / se) ** 2, 1, n - 2)
        """,
    ),
    wrong(
        "slope_p_value",
        "one-tail",
        """
        def slope_p_value(slope, se, n):
            return stats.t.sf(abs(slope / se), n - 2)
        """,
        hint="one tail",
    ),
    wrong(
        "slope_p_value",
        "negative-only",
        """
        def slope_p_value(slope, se, n):
            return 2 * stats.t.cdf(slope / se, n - 2)
        """,
        hint="only for a negative",
    ),
    wrong(
        "slope_p_value",
        "positive-only",
        """
        def slope_p_value(slope, se, n):
            return 2 * stats.t.sf(slope / se, n - 2)
        """,
        hint="only for a positive",
    ),
    wrong(
        "slope_p_value",
        "n-minus-1",
        """
        def slope_p_value(slope, se, n):
            return 2 * stats.t.sf(abs(slope / se), n - 1)
        """,
        hint="not n - 1",
    ),
    wrong(
        "slope_p_value",
        "normal",
        """
        def slope_p_value(slope, se, n):
            return 2 * stats.norm.sf(abs(slope / se))
        """,
        hint="normal curve",
    ),
    wrong(
        "slope_p_value",
        "normal-when-large",
        """
        def slope_p_value(slope, se, n):
            law = stats.norm() if n > 30 else stats.t(n - 2)
            return 2 * law.sf(abs(slope / se))
        """,
        hint="however large",
    ),
    right(
        "table_reading",
        "three-digits",
        "table_reading = dict(beta_0=225, beta_1=-0.226, sigma=103, se_beta_0=10.8, se_beta_1=0.0511)",
    ),
    right(
        "table_reading",
        "more-digits",
        "table_reading = dict(beta_0=224.9134, beta_1=-0.2256861, sigma=103.2112, se_beta_0=10.812, se_beta_1=0.051062)",
    ),
    wrong(
        "table_reading",
        "no-sign",
        "table_reading = dict(beta_0=224.91, beta_1=0.2257, sigma=103.2, se_beta_0=10.81, se_beta_1=0.05106)",
        hint="with its sign",
    ),
    wrong(
        "table_reading",
        "se-for-sigma",
        "table_reading = dict(beta_0=224.91, beta_1=-0.2257, sigma=10.81, se_beta_0=103.2, se_beta_1=0.05106)",
        hint="spread of the points",
    ),
    wrong(
        "table_reading",
        "r-squared-for-se",
        "table_reading = dict(beta_0=224.91, beta_1=-0.2257, sigma=103.2, se_beta_0=10.81, se_beta_1=0.05093)",
        hint="Std. Error",
    ),
    wrong(
        "table_reading",
        "t-for-slope",
        "table_reading = dict(beta_0=224.91, beta_1=-4.42, sigma=103.2, se_beta_0=10.81, se_beta_1=0.05106)",
        hint="Estimate",
    ),
    wrong(
        "table_reading",
        "one-left-blank",
        "table_reading = dict(beta_0=224.91, beta_1=-0.2257, sigma=103.2, se_beta_0=..., se_beta_1=0.05106)",
        hint="`...`",
    ),
    right("broken_condition", "capital", 'broken_condition = "D"'),
    right("broken_condition", "in-brackets", 'broken_condition = "(d)"'),
    wrong("broken_condition", "curve", 'broken_condition = "a"', hint="bend"),
    wrong("broken_condition", "mean", 'broken_condition = "b"', hint="below 0"),
    wrong("broken_condition", "fine", 'broken_condition = "c"', hint="width"),
    wrong(
        "seedling_noise",
        "no-brackets",
        "seedling_noise = np.sqrt(np.sum(residuals**2) / 6 - 2)",
        hint="brackets",
    ),
    wrong(
        "seedling_slope_se",
        "plain-std",
        "seedling_slope_se = seedling_noise / (np.std(water) * np.sqrt(5))",
        hint="ddof=1",
    ),
    wrong(
        "slope_p_value",
        "slope-for-t",
        "def slope_p_value(slope, se, n): return 2 * stats.t.sf(abs(slope), n - 2)",
        hint="standard error first",
    ),
    wrong(
        "table_reading",
        "in-quotes",
        """
        table_reading = dict(
            beta_0="224.91341", beta_1="-0.22569", sigma="103.2", se_beta_0="10.81202", se_beta_1="0.05106"
        )
        """,
        hint="without quotes",
    ),
    wrong(
        "slope_se",
        "bracket-n-2",
        """
        def slope_se(x, y):
            n = len(x)
            slope, intercept = np.polyfit(x, y, 1)
            res = y - (intercept + slope * x)
            sigma = np.sqrt(np.sum(res**2) / n - 2)
            return sigma / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="brackets round n - 2",
    ),
    wrong(
        "seedling_noise",
        "over-n-earns-half",
        "seedling_noise = np.std(residuals)",
        hint="n - 2",
        share=0.5,
    ),
    wrong(
        "slope_se",
        "line-of-the-seedlings",
        """
        def slope_se(x, y):
            n, gaps = len(x), y - (intercept + slope * x)
            return np.sqrt(np.sum(gaps**2) / (n - 2)) / (np.std(x, ddof=1) * np.sqrt(n - 1))
        """,
        hint="seedlings' line",
        share=0.5,
    ),
    wrong(
        "slope_p_value",
        "no-abs-earns-half",
        "def slope_p_value(slope, se, n): return 2 * stats.t.sf(slope / se, n - 2)",
        hint="`abs`",
        share=0.5,
    ),
]
