"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "trip_times",
        "plain-python",
        """
        import random

        def trip_times(km, sd, trips):
            return [km / 100 + random.gauss(0, sd) for _ in range(trips)]
        """,
    ),
    right(
        "trip_times",
        "scipy",
        """
        def trip_times(km, sd, trips):
            return stats.norm(km / 100, sd).rvs(trips)
        """,
    ),
    wrong(
        "trip_times",
        "variance",
        """
        def trip_times(km, sd, trips):
            return rng.normal(km / 100, sd**2, trips)
        """,
        hint="not its square",
    ),
    wrong(
        "trip_times",
        "distance",
        """
        def trip_times(km, sd, trips):
            return rng.normal(km, sd, trips)
        """,
        hint="centre on the distance",
    ),
    wrong(
        "trip_times",
        "floor",
        """
        def trip_times(km, sd, trips):
            return rng.normal(km // 100, sd, trips)
        """,
        hint="rounds down",
    ),
    wrong(
        "trip_times",
        "sd-1",
        """
        def trip_times(km, sd, trips):
            return rng.normal(km / 100, 1, trips)
        """,
        hint="always 1",
    ),
    wrong(
        "trip_times",
        "deterministic",
        """
        def trip_times(km, sd, trips):
            return np.full(trips, km / 100)
        """,
        hint="Add the normal",
    ),
    wrong(
        "trip_times",
        "one-draw",
        """
        def trip_times(km, sd, trips):
            return np.full(trips, km / 100) + rng.normal(0, sd)
        """,
        hint="share one draw",
    ),
    right("bent_coin_model", "capital", 'bent_coin_model = "C"'),
    right("bent_coin_model", "bracketed", 'bent_coin_model = "(c)"'),
    wrong("bent_coin_model", "chose-a", 'bent_coin_model = "a"', hint="lottery ticket"),
    wrong("bent_coin_model", "chose-b", 'bent_coin_model = "b"', hint="doubt"),
    wrong("bent_coin_model", "chose-d", 'bent_coin_model = "d"', hint="comes first"),
    right("spot_the_estimand", "capital", 'spot_the_estimand = "A"'),
    right("spot_the_estimand", "bracketed", 'spot_the_estimand = "(a)"'),
    wrong("spot_the_estimand", "chose-b", 'spot_the_estimand = "b"', hint="the estimate"),
    wrong("spot_the_estimand", "chose-c", 'spot_the_estimand = "c"', hint="the estimator"),
    wrong("spot_the_estimand", "chose-d", 'spot_the_estimand = "d"', hint="the data"),
    right(
        "sample_means",
        "rows",
        """
        def sample_means(mu, n, studies):
            return rng.poisson(mu, (studies, n)).mean(axis=1)
        """,
    ),
    right(
        "sample_means",
        "columns",
        """
        def sample_means(mu, n, studies):
            return np.random.poisson(lam=mu, size=(n, studies)).mean(axis=0)
        """,
    ),
    right(
        "sample_means",
        "list",
        """
        def sample_means(mu, n, studies):
            return [sum(rng.poisson(mu, n)) / n for _ in range(studies)]
        """,
    ),
    right(
        "sample_means",
        "filled-in",
        """
        def sample_means(mu, n, studies):
            means = np.zeros(studies)
            for i in range(studies):
                means[i] = np.random.default_rng().poisson(mu, n).mean()
            return means
        """,
    ),
    right(
        "sample_means",
        "total-in-one-draw",
        """
        def sample_means(mu, n, studies):
            return rng.poisson(mu * n, studies) / n
        """,
    ),
    right(
        "sample_means",
        "pandas-groups",
        """
        def sample_means(mu, n, studies):
            answers = pd.Series(rng.poisson(mu, n * studies))
            return answers.groupby(answers.index // n).mean()
        """,
    ),
    right(
        "sample_means",
        "slow-scipy-one-by-one",
        """
        def sample_means(mu, n, studies):
            means = np.array([])
            for _ in range(studies):
                means = np.append(means, np.mean([stats.poisson.rvs(mu) for _ in range(n)]))
            return means
        """,
    ),
    right(
        "sample_means",
        "own-poisson",
        """
        import random

        def arrivals(mu):
            count, clock = 0, random.expovariate(mu)
            while clock < 1:
                count, clock = count + 1, clock + random.expovariate(mu)
            return count

        def sample_means(mu, n, studies):
            return [sum(arrivals(mu) for _ in range(n)) / n for _ in range(studies)]
        """,
    ),
    right(
        "sample_means",
        "single-precision",
        """
        def sample_means(mu, n, studies):
            return rng.poisson(mu, (studies, n)).astype(np.float32).mean(axis=1)
        """,
    ),
    right(
        "sample_means",
        "column",
        """
        def sample_means(mu, n, studies):
            return rng.poisson(mu, (studies, n)).mean(axis=1, keepdims=True)
        """,
    ),
    wrong(
        "sample_means",
        "wrong-axis",
        """
        def sample_means(mu, n, studies):
            return rng.poisson(mu, (studies, n)).mean(axis=0)
        """,
        hint="`axis`",
    ),
    wrong(
        "sample_means",
        "no-axis",
        """
        def sample_means(mu, n, studies):
            return rng.poisson(mu, (studies, n)).mean()
        """,
        hint="one number",
    ),
    wrong(
        "sample_means",
        "raw-answers",
        """
        def sample_means(mu, n, studies):
            return rng.poisson(mu, (studies, n))
        """,
        hint="separate answers",
    ),
    wrong(
        "sample_means",
        "returns-inside-loop",
        """
        def sample_means(mu, n, studies):
            means = []
            for _ in range(studies):
                means.append(rng.poisson(mu, n).mean())
                return means
        """,
        hint="inside the loop",
    ),
    wrong(
        "sample_means",
        "totals",
        """
        def sample_means(mu, n, studies):
            return np.array([np.sum(rng.poisson(mu, n)) for _ in range(studies)])
        """,
        hint="totals",
    ),
    wrong(
        "sample_means",
        "medians",
        """
        def sample_means(mu, n, studies):
            return np.array([np.median(rng.poisson(mu, n)) for _ in range(studies)])
        """,
        hint="not the median",
    ),
    wrong(
        "sample_means",
        "one-answer",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.poisson(mu)) for _ in range(studies)])
        """,
        hint="single answers",
    ),
    wrong(
        "sample_means",
        "mu-5",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.poisson(5, n)) for _ in range(studies)])
        """,
        hint="always 5",
    ),
    wrong(
        "sample_means",
        "n-13",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.poisson(mu, 13)) for _ in range(studies)])
        """,
        hint="13 answers",
    ),
    wrong(
        "sample_means",
        "2000-studies",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.poisson(mu, n)) for _ in range(2000)])
        """,
        hint="2,000",
    ),
    wrong(
        "sample_means",
        "one-study-short",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.poisson(mu, n)) for _ in range(1, studies)])
        """,
        hint="One study is missing",
    ),
    wrong(
        "sample_means",
        "whole-mu",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.poisson(int(mu), n)) for _ in range(studies)])
        """,
        hint="round `mu` down",
    ),
    wrong(
        "sample_means",
        "size-studies",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.poisson(mu, studies)) for _ in range(studies)])
        """,
        hint="should have n",
    ),
    wrong(
        "sample_means",
        "rounded",
        """
        def sample_means(mu, n, studies):
            return np.array([round(rng.poisson(mu, n).mean(), 3) for _ in range(studies)])
        """,
        hint="unrounded",
    ),
    wrong(
        "sample_means",
        "seed-inside",
        """
        def sample_means(mu, n, studies):
            rng = np.random.default_rng(1236)
            return np.array([np.mean(rng.poisson(mu, n)) for _ in range(studies)])
        """,
        hint="seed outside",
    ),
    wrong(
        "sample_means",
        "seed-for-each-study",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(np.random.default_rng(i).poisson(mu, n)) for i in range(studies)])
        """,
        hint="seed outside",
    ),
    wrong(
        "sample_means",
        "normal-answers",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.normal(mu, mu**0.5, n)) for _ in range(studies)])
        """,
        hint="`rng.poisson`",
    ),
    wrong(
        "sample_means",
        "binomial-answers",
        """
        def sample_means(mu, n, studies):
            return np.array([np.mean(rng.binomial(20, mu / 20, n)) for _ in range(studies)])
        """,
        hint="`rng.poisson`",
    ),
    wrong(
        "sample_means",
        "central-limit",
        """
        def sample_means(mu, n, studies):
            return rng.normal(mu, np.sqrt(mu / n), studies)
        """,
        hint="`rng.poisson`",
    ),
    wrong(
        "sample_means",
        "one-sample",
        """
        def sample_means(mu, n, studies):
            answers = rng.poisson(mu, n)
            return np.array([answers.mean() for _ in range(studies)])
        """,
        hint="share one sample",
    ),
    wrong(
        "sample_means",
        "integer-array",
        """
        def sample_means(mu, n, studies):
            means = np.arange(studies)
            for i in range(studies):
                means[i] = rng.poisson(mu, n).mean()
            return means
        """,
        hint="keep its decimals",
    ),
    wrong(
        "sample_means",
        "answers-pile-up",
        """
        def sample_means(mu, n, studies):
            answers, means = [], []
            for _ in range(studies):
                answers.extend(rng.poisson(mu, n))
                means.append(np.mean(answers))
            return means
        """,
        hint="n new answers",
    ),
    wrong(
        "sample_means",
        "overlapping-samples",
        """
        def sample_means(mu, n, studies):
            answers = rng.poisson(mu, n * studies)
            return [answers[i : i + n].mean() for i in range(studies)]
        """,
        hint="its own n new answers",
    ),
    wrong(
        "sample_means",
        "resamples-one-class",
        """
        def sample_means(mu, n, studies):
            answers = rng.poisson(mu, n)
            return [rng.choice(answers, n).mean() for _ in range(studies)]
        """,
        hint="`rng.poisson`",
    ),
    wrong(
        "sample_means",
        "theory",
        """
        def sample_means(mu, n, studies):
            return np.full(studies, mu)
        """,
        hint="Draw the answers",
    ),
    right(
        "plot_study_means",
        "axes",
        """
        def plot_study_means(means, edges):
            _, ax = plt.subplots()
            ax.hist(means, edges, density=True)
            ax.vlines(means.mean(), 0, 1)
            ax.set(xlabel="Mean", ylabel="Density")
        """,
    ),
    right(
        "plot_study_means",
        "pandas-own-bins",
        """
        def plot_study_means(means, edges):
            pd.Series(means).plot.hist(bins=edges).set_xlabel("Mean")
            plt.axvline(sum(means) / len(means))
            plt.show()
        """,
    ),
    wrong(
        "plot_study_means",
        "line-at-5",
        """
        def plot_study_means(means, edges):
            plt.hist(means, bins=edges)
            plt.axvline(5)
            plt.xlabel("Mean")
            plt.ylabel("Studies")
        """,
        hint="always at 5",
    ),
    wrong(
        "plot_study_means",
        "horizontal",
        """
        def plot_study_means(means, edges):
            plt.hist(means, bins=edges)
            plt.axhline(np.mean(means))
            plt.xlabel("Mean")
            plt.ylabel("Studies")
        """,
        hint="axvline",
    ),
    wrong(
        "plot_study_means",
        "no-label",
        """
        def plot_study_means(means, edges):
            plt.hist(means, bins=edges)
            plt.axvline(np.mean(means))
            plt.xlabel("Mean")
        """,
        hint="ylabel",
    ),
    wrong(
        "plot_study_means",
        "line-plot",
        """
        def plot_study_means(means, edges):
            plt.plot(means)
            plt.axvline(np.mean(means))
            plt.xlabel("Mean")
            plt.ylabel("Studies")
        """,
        hint="plt.hist",
    ),
    wrong(
        "trip_times",
        "uniform",
        "def trip_times(km, sd, trips): return km / 100 + rng.uniform(-sd * 3**0.5, sd * 3**0.5, trips)",
        hint="not a bell",
    ),
    wrong(
        "trip_times",
        "rounded",
        "def trip_times(km, sd, trips): return rng.normal(km / 100, sd, trips).round(4)",
        hint="unrounded",
    ),
    wrong(
        "trip_times",
        "sd-first",
        "def trip_times(km, sd, trips): return rng.normal(sd, km / 100, trips)",
        hint="mean first",
    ),
    wrong(
        "trip_times",
        "upside-down",
        "def trip_times(km, sd, trips): return rng.normal(100 / km, sd, trips)",
        hint="divided by the speed",
    ),
    wrong(
        "one_study",
        "total",
        "def one_study(mu, n): return sum(rng.poisson(mu, n))",
        hint="the total",
    ),
    wrong(
        "plot_study_means",
        "ignores-edges",
        """
        def plot_study_means(means, edges):
            plt.hist(means)
            plt.axvline(np.mean(means))
            plt.xlabel("Mean")
            plt.ylabel("Studies")
        """,
        hint="edges",
    ),
    wrong(
        "plot_study_means",
        "array-to-axvline",
        """
        def plot_study_means(means, edges):
            plt.hist(means, bins=edges)
            plt.axvline(means)
            plt.xlabel("m")
            plt.ylabel("n")
        """,
        hint="one line",
    ),
    wrong(
        "trip_times",
        "size-before-sd",
        """
        def trip_times(km, sd, trips):
            return rng.normal(km / 100, trips, sd)
        """,
        hint="comes last",
    ),
    wrong(
        "one_study",
        "median",
        """
        def one_study(mu, n):
            answers = rng.poisson(mu, size=n)
            return np.median(answers)
        """,
        hint="not the median",
    ),
    wrong(
        "trip_times",
        "size-inside-loop",
        """
        def trip_times(km, sd, trips):
            times = []
            for i in range(trips):
                times.append(rng.normal(km / 100, sd, trips))
            return np.array(times)
        """,
        hint="not both",
    ),
    wrong(
        "sample_means",
        "returns-m",
        """
        def sample_means(mu, n, studies):
            means = []
            for i in range(studies):
                m = np.mean(rng.poisson(mu, size=n))
                means.append(m)
            return np.array(m)
        """,
        hint="never use it",
    ),
    wrong(
        "trip_times",
        "variance-earns-half",
        "def trip_times(km, sd, trips): return rng.normal(km / 100, sd**2, trips)",
        hint="not its square",
        share=0.5,
    ),
    wrong(
        "sample_means",
        "totals-earn-half",
        "def sample_means(mu, n, studies): return rng.poisson(mu, (studies, n)).sum(axis=1)",
        hint="totals",
        share=0.5,
    ),
    wrong(
        "plot_study_means",
        "own-bins-earn-half",
        """
        def plot_study_means(means, edges):
            plt.hist(means)
            plt.axvline(np.mean(means))
            plt.gca().set(xlabel="Mean", ylabel="Studies")
        """,
        hint="edges",
        share=0.5,
    ),
    wrong(
        "plot_study_means",
        "median-earns-half",
        """
        def plot_study_means(means, edges):
            plt.hist(means, bins=edges)
            plt.axvline(np.median(means))
            plt.gca().set(xlabel="Mean", ylabel="Studies")
        """,
        hint="median",
        share=0.5,
    ),
]
