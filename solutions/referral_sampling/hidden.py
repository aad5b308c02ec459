from collections.abc import Callable

import numpy as np
from scipy import stats

import smac
from autograder.kit import Mistake, Student, check, expect

# With one starter, rho^d at rho = 1/2 gives back the number of steps d.
TREES = {
    len(tree): (tree, np.rint(-np.log2(smac.anchor_correlation(tree, 0.5))).astype(int))
    for tree in [
        smac.referral_tree(n, 1, recruits) for n, recruits in [(1, 1), (5, 1), (9, 4), (40, 2)]
    ]
}


def recruit(referrer_value: float, mu: float, sigma: float, rho: float) -> object:
    return stats.norm(mu + rho * (referrer_value - mu), sigma * (1 - rho**2) ** 0.5)


def with_mean(mean: Callable[[float, float, float], float], hint: str) -> Mistake:
    """The mistake of drawing around `mean(referrer_value, mu, rho)`."""
    return Mistake(
        lambda v, mu, sigma, rho: stats.norm(mean(v, mu, rho), sigma * (1 - rho**2) ** 0.5),
        hint,
        credit=0.5,
    )


def with_sd(sd: Callable[[float, float], float], hint: str) -> Mistake:
    """The mistake of drawing with the standard deviation `sd(sigma, rho)`."""
    return Mistake(
        lambda v, mu, sigma, rho: stats.norm(mu + rho * (v - mu), sd(sigma, rho)), hint, credit=0.5
    )


WRONG_RECRUITS = [
    with_sd(lambda s, rho: s**2 * (1 - rho**2), "You pass the variance, and not its root."),
    with_sd(lambda s, rho: s, "Your sd is the population's."),
    with_sd(lambda s, rho: s * (1 - rho**2), "Your square root leaves out 1 - rho**2."),
    with_sd(
        lambda s, rho: s**2 * (1 - rho**2) ** 0.5, "Your square root leaves out sigma squared."
    ),
    with_sd(lambda s, rho: s * (1 - rho) ** 0.5, "You do not square rho."),
    with_sd(lambda s, rho: (s * (1 - rho**2)) ** 0.5, "You do not square sigma."),
    with_sd(lambda s, rho: s * (1 - rho), "You square all of 1 - rho."),
    with_sd(lambda s, rho: s * (1 + rho**2) ** 0.5, "You add rho**2 to 1."),
    with_sd(lambda s, rho: (1 - rho**2) ** 0.5, "Your variance lacks sigma squared."),
    with_mean(lambda v, mu, rho: rho * v, "Your mean lacks the pull towards mu."),
    with_mean(lambda v, mu, rho: rho * mu + (1 - rho) * v, "Your two weights are swapped."),
    with_mean(lambda v, mu, rho: v, "Your draws centre on the referrer's value."),
    with_mean(lambda v, mu, rho: mu, "Your draws centre on mu."),
    with_mean(lambda v, mu, rho: rho * v + 1 - rho * mu, "Your 1 - rho lacks its brackets."),
    with_mean(lambda v, mu, rho: rho * v - (1 - rho) * mu, "You subtract the pull towards mu."),
    with_mean(lambda v, mu, rho: rho * v + mu, "Your mu lacks its weight."),
]


def naive_ends(y: np.ndarray) -> list[float]:
    interval = smac.naive_interval(y)
    return [interval.low, interval.high]


def exact_se(steps: np.ndarray, sigma: float, rho: float) -> float:
    tree, _ = TREES[len(steps)]
    return smac.anchor_mean_variance(tree, rho, sigma) ** 0.5


@check("recruit_value", if_printed=0.5)
def other_populations(student: Student) -> None:
    """Right for other populations, with no homophily, some and a great deal."""
    expect(student.recruit_value).to_follow(
        recruit,
        on=[(9.0, 4.0, 2.5, 0.0), (-0.3, 0.2, 0.05, 0.35), (12.0, 40.0, 7.0, 0.999)],
        mistakes=WRONG_RECRUITS,
    )


@check("naive_interval", if_printed=0.5)
def other_samples(student: Student) -> None:
    """Right for two values, for negative ones, and for many small ones."""
    many = np.random.default_rng(4).exponential(0.3, size=150)
    # The margin lets 1.959964 stand for 1.96, and is far too tight for rounding or for 2.
    expect(student.naive_interval).to_match(
        naive_ends,
        on=[np.array([3, 4]), np.array([-1.5, 0.25, -0.7, 0.25, -2.0]), many],
        within=3e-5,
        mistakes=Mistake.roundings(naive_ends, credit=0.75),
    )


@check("referral_se", if_printed=0.5)
def any_tree(student: Student) -> None:
    """Right for one person, a chain and branching surveys, and when rho is 0."""
    settings = [(1, 2.5, 0.4), (5, 0.3, 0.95), (9, 6.0, 0.0), (40, 17.0, 0.55)]
    expect(student.referral_se).to_match(
        exact_se,
        on=[(TREES[n][1], sigma, rho) for n, sigma, rho in settings],
        mistakes=Mistake.roundings(exact_se, credit=0.75),
    )


@check("best_referral_design")
def many_steps_apart(student: Student) -> None:
    """Which way of recruiting gives the smallest standard error."""
    expect(student.best_referral_design).to_choose(
        "b",
        mistakes=[
            Mistake(
                "a", "Then everyone is within two steps of everyone else, so all are much alike."
            ),
            Mistake(
                "c", "Correlations shrink with each step. Another rule puts people further apart."
            ),
            Mistake("d", "The standard error depends on the steps between people, not only on n."),
        ],
    )
