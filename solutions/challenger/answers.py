"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "plot_launches",
        "markers",
        """
        def plot_launches(temperature, damaged):
            plt.plot(temperature, damaged, "o")
            plt.xlabel("x")
            plt.ylabel("y")
            plt.show()
        """,
    ),
    right(
        "plot_launches",
        "pandas",
        """
        def plot_launches(temperature, damaged):
            pd.DataFrame({"Temperature": temperature, "Rings": damaged}).plot.scatter("Temperature", "Rings")
        """,
    ),
    wrong(
        "plot_launches",
        "damage-only",
        """
        def plot_launches(temperature, damaged):
            plt.scatter(temperature[damaged > 0], damaged[damaged > 0])
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="evidence too",
    ),
    wrong(
        "plot_launches",
        "swapped",
        """
        def plot_launches(temperature, damaged):
            plt.scatter(damaged, temperature)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="swapped",
    ),
    wrong(
        "plot_launches",
        "joined-up",
        """
        def plot_launches(temperature, damaged):
            plt.plot(temperature, damaged)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="separate points",
    ),
    wrong(
        "plot_launches",
        "no-labels",
        """
        def plot_launches(temperature, damaged):
            plt.scatter(temperature, damaged)
        """,
        hint="xlabel",
    ),
    right(
        "rings_log_likelihood",
        "by-hand",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            import math
            total = 0
            for warmth, k in zip(x, damaged):
                p = 1 / (1 + math.exp(-alpha - beta * warmth))
                total += math.log(math.comb(6, k) * p**k * (1 - p) ** (6 - k))
            return total
        """,
    ),
    right(
        "rings_log_likelihood",
        "log-of-each",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            return np.log(stats.binom(6, expit(alpha + beta * x)).pmf(damaged)).sum()
        """,
    ),
    wrong(
        "rings_log_likelihood",
        "no-expit",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            return np.sum(stats.binom.logpmf(damaged, 6, alpha + beta * x))
        """,
        hint="through `expit`",
    ),
    wrong(
        "rings_log_likelihood",
        "centred-again",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            return np.sum(stats.binom.logpmf(damaged, 6, expit(alpha + beta * (x - x.mean()))))
        """,
        hint="already",
    ),
    wrong(
        "rings_log_likelihood",
        "probabilities",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            p = expit(alpha + beta * x)
            return np.sum(stats.binom.pmf(damaged, 6, p))
        """,
        hint="Add their logs",
    ),
    wrong(
        "rings_log_likelihood",
        "count-and-rings-swapped",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            p = expit(alpha + beta * x)
            return np.sum(stats.binom.logpmf(6, damaged, p))
        """,
        hint="they come first",
    ),
    wrong(
        "rings_log_likelihood",
        "no-coefficient",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            p = expit(alpha + beta * x)
            return np.sum(damaged * np.log(p) + (6 - damaged) * np.log(1 - p))
        """,
        hint="coefficient",
    ),
    wrong(
        "rings_log_likelihood",
        "log-of-product",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            p = expit(alpha + beta * x)
            return np.log(np.prod(stats.binom.pmf(damaged, 6, p)))
        """,
        hint="rounded to 0",
    ),
    right(
        "chance_all_damaged",
        "loop",
        """
        def chance_all_damaged(p, weights):
            return sum(w * each**6 for each, w in zip(p, weights))
        """,
    ),
    right(
        "chance_all_damaged",
        "scipy",
        """
        def chance_all_damaged(p, weights):
            return np.average(stats.binom.pmf(6, 6, p), weights=weights)
        """,
    ),
    wrong(
        "chance_all_damaged",
        "plug-in",
        """
        def chance_all_damaged(p, weights):
            return np.sum(weights * p) ** 6
        """,
        hint="average p first",
    ),
    wrong(
        "chance_all_damaged",
        "unweighted",
        """
        def chance_all_damaged(p, weights):
            return np.mean(p**6)
        """,
        hint="equally",
    ),
    wrong(
        "chance_all_damaged",
        "mean-of-products",
        """
        def chance_all_damaged(p, weights):
            return np.mean(weights * p**6)
        """,
        hint="not their mean",
    ),
    wrong(
        "chance_all_damaged",
        "weight-in-the-power",
        """
        def chance_all_damaged(p, weights):
            return np.sum((weights * p) ** 6)
        """,
        hint="only p",
    ),
    right(
        "chance_any_damaged",
        "loop",
        """
        def chance_any_damaged(p, weights):
            none = 0
            for i in range(len(p)):
                none += weights[i] * (1 - p[i]) ** 6
            return 1 - none
        """,
    ),
    right(
        "chance_any_damaged",
        "scipy",
        """
        def chance_any_damaged(p, weights):
            return weights @ stats.binom.sf(0, 6, p)
        """,
    ),
    wrong(
        "chance_any_damaged",
        "plug-in",
        """
        def chance_any_damaged(p, weights):
            return 1 - (1 - weights @ p) ** 6
        """,
        hint="average p first",
    ),
    wrong(
        "chance_any_damaged",
        "none",
        """
        def chance_any_damaged(p, weights):
            return weights @ (1 - p) ** 6
        """,
        hint="its opposite",
    ),
    wrong(
        "chance_any_damaged",
        "not-all",
        """
        def chance_any_damaged(p, weights):
            return 1 - weights @ p**6
        """,
        hint="not all six",
    ),
    wrong(
        "chance_any_damaged",
        "exactly-one",
        """
        def chance_any_damaged(p, weights):
            return weights @ stats.binom.pmf(1, 6, p)
        """,
        hint="exactly one",
    ),
    wrong(
        "chance_any_damaged",
        "more-than-one",
        """
        def chance_any_damaged(p, weights):
            return weights @ stats.binom.sf(1, 6, p)
        """,
        hint="two or more",
    ),
    wrong(
        "plot_launches",
        "limits-hide-the-zeros",
        """
        def plot_launches(temperature, damaged):
            plt.scatter(temperature, damaged)
            plt.ylim(0.5, 6)
            plt.xlabel("Temperature")
            plt.ylabel("Damaged rings")
        """,
        hint="limits",
    ),
    wrong(
        "rings_log_likelihood",
        "average-off-again",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            return stats.binom.logpmf(damaged, 6, expit(alpha + beta * (x - 69.6))).sum()
        """,
        hint="already",
    ),
    wrong(
        "chance_all_damaged",
        "times-six",
        """
        def chance_all_damaged(p, weights):
            return np.sum(weights * p * 6)
        """,
        hint="`**`",
    ),
    right("cold_ring_chance", "two-decimals", "cold_ring_chance = 0.38"),
    wrong(
        "cold_ring_chance",
        "plain-temperature",
        "cold_ring_chance = expit(-3 - 0.1 * 44.6)",
        hint="minus the average",
    ),
    right("never_late", "two-decimals", "never_late = 0.55"),
    wrong("never_late", "plug-in", "never_late = 0.7**3", hint="average p first"),
    wrong(
        "rings_log_likelihood",
        "n-flights",
        """
        def rings_log_likelihood(x, damaged, alpha, beta):
            return np.sum(stats.binom.logpmf(damaged, len(x), expit(alpha + beta * x)))
        """,
        hint="number of flights",
    ),
    wrong(
        "chance_any_damaged",
        "brackets-left-out",
        """
        def chance_any_damaged(p, weights):
            return np.sum(1 - (1 - p) ** 6 * weights)
        """,
        hint="whole answer",
    ),
    wrong(
        "chance_any_damaged",
        "times-six",
        """
        def chance_any_damaged(p, weights):
            return np.sum((1 - (1 - p) * 6) * weights)
        """,
        hint="For a power",
    ),
    wrong(
        "chance_any_damaged",
        "weight-inside",
        """
        def chance_any_damaged(p, weights):
            return 1 - np.sum((1 - p * weights) ** 6)
        """,
        hint="weight comes last",
    ),
    wrong(
        "chance_any_damaged",
        "bracket",
        """
        def chance_any_damaged(p, weights):
            return np.sum(weights * 1 - (1 - p)**6)
        """,
        hint="in brackets",
    ),
    wrong(
        "plot_launches",
        "line-earns-half",
        """
        def plot_launches(temperature, damaged):
            plt.plot(temperature, damaged)
            plt.gca().set(xlabel="Temperature", ylabel="Damaged rings")
        """,
        hint="separate points",
        share=0.5,
    ),
    wrong(
        "chance_all_damaged",
        "mean-earns-half",
        "def chance_all_damaged(p, weights): return np.mean(p**6 * weights)",
        hint="not their mean",
        share=0.5,
    ),
]
