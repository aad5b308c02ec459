"""A student who has searched the web, and uses pandas and SciPy wherever they fit."""

import numpy as np
import pandas as pd
from scipy import stats


def fib_diffs(values):
    return np.ediff1d(values)


def gauss_sum(n):
    return pd.Series(range(1, n + 1)).sum()


def proportion_heads(n):
    return (pd.Series(["H", "T"]).sample(n, replace=True) == "H").mean()


def biased_heads(n, p):
    return stats.bernoulli.rvs(p, size=n).mean()


def estimate_pi(n):
    darts = pd.DataFrame(stats.uniform.rvs(-1, 2, size=(n, 2)), columns=["x", "y"])
    return 4 * (darts["x"] ** 2 + darts["y"] ** 2 < 1).mean()


def average_rolls(sizes):
    return np.array([stats.randint.rvs(1, 7, size=n).mean() for n in sizes])


def simulated_chance(k, n, p, reps):
    return pd.Series(stats.binom.rvs(n, p, size=reps)).eq(k).mean()


def guess_cups(cups, milk_first):
    return cups - 2 * (milk_first - stats.hypergeom.rvs(cups, milk_first, milk_first))


def monty_hall(n, switch):
    games = pd.DataFrame(stats.randint.rvs(1, 4, size=(n, 2)), columns=["car", "pick"])
    stay_wins = games["car"] == games["pick"]
    return (~stay_wins if switch else stay_wins).mean()


def doubled_medians(gap, n, studies):
    return 2 * pd.DataFrame(stats.uniform.rvs(0, gap, size=(n, studies))).median().to_numpy()


def pooled_t(x1, x2):
    return stats.ttest_ind(x2, x1).statistic


def share_rejected(n1, n2, shift, sd1, studies):
    first = stats.norm.rvs(0, sd1, size=(n1, studies))
    second = stats.norm.rvs(shift, 1, size=(n2, studies))
    return (stats.ttest_ind(first, second).pvalue < 0.05).mean()


def sample_means(mu, n, studies):
    return stats.poisson.rvs(mu, size=(studies, n)).mean(axis=1)


def slope_se(x, y):
    return stats.linregress(x, y).stderr
