"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "recruit_value",
        "standard-library",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            import random
            return mu + rho * (referrer_value - mu) + random.gauss(0, 1) * sigma * (1 - rho * rho) ** 0.5
        """,
    ),
    right(
        "recruit_value",
        "scipy",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            from scipy import stats
            return stats.norm.rvs(mean, np.sqrt((1 - rho**2) * sigma**2))
        """,
    ),
    right(
        "recruit_value",
        "array-of-one",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return np.random.normal(mean, sigma * np.sqrt(1 - rho**2), size=1)
        """,
    ),
    wrong(
        "recruit_value",
        "variance",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return rng.normal(mean, (1 - rho**2) * sigma**2)
        """,
        hint="pass the variance",
    ),
    wrong(
        "recruit_value",
        "population-sd",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return rng.normal(mean, sigma)
        """,
        hint="varies less",
    ),
    wrong(
        "recruit_value",
        "no-root",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return rng.normal(mean, sigma * (1 - rho**2))
        """,
        hint="whole variance",
    ),
    wrong(
        "recruit_value",
        "rho-not-squared",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return rng.normal(mean, sigma * np.sqrt(1 - rho))
        """,
        hint="rho squared",
    ),
    wrong(
        "recruit_value",
        "no-mu",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            return rng.normal(rho * referrer_value, sigma * np.sqrt(1 - rho**2))
        """,
        hint="towards mu",
    ),
    wrong(
        "recruit_value",
        "swapped-weights",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            return rng.normal(rho * mu + (1 - rho) * referrer_value, sigma * np.sqrt(1 - rho**2))
        """,
        hint="swapped",
    ),
    wrong(
        "recruit_value",
        "no-draw",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return mean
        """,
        hint="random draw",
    ),
    wrong(
        "recruit_value",
        "seed-inside",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return np.random.default_rng(1).normal(mean, sigma * np.sqrt(1 - rho**2))
        """,
        hint="seed outside",
    ),
    wrong(
        "recruit_value",
        "example-sd",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            mean = rho * referrer_value + (1 - rho) * mu
            return rng.normal(mean, 6)
        """,
        hint="never uses `sigma`",
    ),
    right(
        "naive_interval",
        "scipy",
        """
        def naive_interval(y):
            from scipy import stats
            return stats.norm.interval(0.95, np.mean(y), stats.sem(y))
        """,
    ),
    right(
        "naive_interval",
        "plain-python",
        """
        def naive_interval(y):
            n = len(y)
            m = sum(y) / n
            se = (sum((v - m) ** 2 for v in y) / (n - 1) / n) ** 0.5
            return [m - 1.96 * se, m + 1.96 * se]
        """,
    ),
    right(
        "naive_interval",
        "array",
        """
        def naive_interval(y):
            return y.mean() + np.array([-1.96, 1.96]) * y.std(ddof=1) / y.size**0.5
        """,
    ),
    wrong(
        "naive_interval",
        "plain-std",
        """
        def naive_interval(y):
            margin = 1.96 * np.std(y) / np.sqrt(len(y))
            return np.mean(y) - margin, np.mean(y) + margin
        """,
        hint="ddof=1",
    ),
    wrong(
        "naive_interval",
        "sd-not-se",
        """
        def naive_interval(y):
            margin = 1.96 * np.std(y, ddof=1)
            return np.mean(y) - margin, np.mean(y) + margin
        """,
        hint="single values",
    ),
    wrong(
        "naive_interval",
        "over-n",
        """
        def naive_interval(y):
            margin = 1.96 * np.std(y, ddof=1) / len(y)
            return np.mean(y) - margin, np.mean(y) + margin
        """,
        hint="not by n",
    ),
    wrong(
        "naive_interval",
        "one-se",
        """
        def naive_interval(y):
            margin = np.std(y, ddof=1) / np.sqrt(len(y))
            return np.mean(y) - margin, np.mean(y) + margin
        """,
        hint="1.96",
    ),
    wrong(
        "naive_interval",
        "survey-size",
        """
        def naive_interval(y):
            margin = 1.96 * np.std(y, ddof=1) / np.sqrt(n)
            return np.mean(y) - margin, np.mean(y) + margin
        """,
        hint="`len(y)`",
    ),
    right(
        "referral_se",
        "loops",
        """
        def referral_se(steps, sigma, rho):
            total = 0
            for row in steps:
                for d in row:
                    total += rho**d
            return sigma * total**0.5 / len(steps)
        """,
    ),
    right(
        "referral_se",
        "covariances",
        """
        def referral_se(steps, sigma, rho):
            return np.sqrt((sigma**2 * np.power(rho, steps)).sum() / steps.size)
        """,
    ),
    wrong(
        "referral_se",
        "variance",
        """
        def referral_se(steps, sigma, rho):
            return sigma**2 * np.mean(rho**steps)
        """,
        hint="variance",
    ),
    wrong(
        "referral_se",
        "over-n-again",
        """
        def referral_se(steps, sigma, rho):
            return sigma * np.sqrt(np.mean(rho**steps) / len(steps))
        """,
        hint="again",
    ),
    wrong(
        "referral_se",
        "mean-steps",
        """
        def referral_se(steps, sigma, rho):
            return sigma * np.sqrt(rho ** np.mean(steps))
        """,
        hint="each entry first",
    ),
    wrong(
        "referral_se",
        "upside-down",
        """
        def referral_se(steps, sigma, rho):
            return sigma * np.sqrt(np.mean(steps**rho))
        """,
        hint="upside down",
    ),
    wrong(
        "referral_se",
        "naive",
        """
        def referral_se(steps, sigma, rho):
            return sigma / np.sqrt(len(steps))
        """,
        hint="naive",
    ),
    right("best_referral_design", "capital", 'best_referral_design = "B"'),
    right("best_referral_design", "in-brackets", 'best_referral_design = "(b)"'),
    wrong("best_referral_design", "star", 'best_referral_design = "a"', hint="two steps"),
    wrong("best_referral_design", "as-before", 'best_referral_design = "c"', hint="further apart"),
    wrong("best_referral_design", "only-n", 'best_referral_design = "d"', hint="not only on n"),
    wrong(
        "recruit_value",
        "square-outside-brackets",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            return rng.normal(rho * referrer_value + (1 - rho) * mu, np.sqrt((1 - rho) ** 2 * sigma**2))
        """,
        hint="Square rho alone",
    ),
    wrong(
        "recruit_value",
        "rho-squared-alone",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            return rng.normal(rho * referrer_value + (1 - rho) * mu, sigma * rho)
        """,
        hint="1 - rho**2",
    ),
    wrong(
        "recruit_value",
        "rounded",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            return round(rng.normal(rho * referrer_value + (1 - rho) * mu, sigma * np.sqrt(1 - rho**2)), 2)
        """,
        hint="unrounded",
    ),
    wrong(
        "naive_interval",
        "two",
        """
        def naive_interval(y):
            half = 2 * y.std(ddof=1) / len(y) ** 0.5
            return y.mean() - half, y.mean() + half
        """,
        hint="two standard errors",
    ),
    wrong(
        "naive_interval",
        "population-sd",
        """
        def naive_interval(y):
            half = 1.96 * sigma / len(y) ** 0.5
            return y.mean() - half, y.mean() + half
        """,
        hint="`sigma`",
    ),
    wrong(
        "naive_interval",
        "true-mean",
        """
        def naive_interval(y):
            half = 1.96 * y.std(ddof=1) / len(y) ** 0.5
            return mu - half, mu + half
        """,
        hint="`mu`",
    ),
    wrong(
        "naive_interval",
        "variance",
        """
        def naive_interval(y):
            half = 1.96 * y.var(ddof=1) / len(y) ** 0.5
            return y.mean() - half, y.mean() + half
        """,
        hint="variance",
    ),
    wrong(
        "referral_se",
        "times",
        """
        def referral_se(steps, sigma, rho):
            return sigma * np.sqrt(np.mean(rho * steps))
        """,
        hint="`**`",
    ),
    wrong(
        "referral_se",
        "root-first",
        """
        def referral_se(steps, sigma, rho):
            return sigma * np.mean(np.sqrt(rho**steps))
        """,
        hint="mean first",
    ),
    wrong(
        "referral_se",
        "survey-size",
        """
        def referral_se(steps, sigma, rho):
            return sigma * np.sqrt(np.sum(rho**steps)) / n
        """,
        hint="is 200",
        share=0.5,
    ),
    right("cousin_correlation", "two-decimals", "cousin_correlation = 0.41"),
    wrong(
        "cousin_correlation", "two-steps", "cousin_correlation = 0.8**2", hint="Count the referrals"
    ),
    right("chain_steps", "lists", "chain_steps = [[0, 1, 2], [1, 0, 1], [2, 1, 0]]"),
    wrong(
        "chain_steps",
        "direct-links",
        "chain_steps = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])",
        hint="by way of Bo",
    ),
    wrong(
        "recruit_value",
        "brackets-left-out",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            return rng.normal(rho * referrer_value + 1 - rho * mu, np.sqrt((1 - rho**2) * sigma**2))
        """,
        hint="round 1 - rho",
    ),
    wrong(
        "recruit_value",
        "doubles-for-squares",
        """
        def recruit_value(referrer_value, mu, sigma, rho):
            return rng.normal(
                rho * referrer_value + (1 - rho) * mu, np.sqrt((1 - rho * 2) * sigma * 2)
            )
        """,
        hint="negative number",
    ),
    wrong(
        "chain_steps",
        "asymmetric",
        "chain_steps = np.array([[0,1,2],[1,0,2],[2,1,0]])",
        hint="both ways",
    ),
    wrong(
        "recruit_value",
        "variance-earns-half",
        "def recruit_value(v, mu, sigma, rho): return rng.normal(rho * v + (1 - rho) * mu, (1 - rho**2) * sigma**2)",
        hint="variance",
        share=0.5,
    ),
    wrong(
        "naive_interval",
        "no-ddof-earns-half",
        "def naive_interval(y): return np.mean(y) + np.array([-1.96, 1.96]) * np.std(y) / np.sqrt(len(y))",
        hint="ddof",
        share=0.5,
    ),
    wrong(
        "referral_se",
        "sum-earns-half",
        "def referral_se(steps, sigma, rho): return sigma * np.sqrt(np.sum(rho**steps))",
        hint="not their sum",
        share=0.5,
    ),
]
