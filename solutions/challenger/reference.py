import numpy as np
from scipy import special, stats

import smac

RINGS = 6


def flight_logs(
    x: np.ndarray, damaged: np.ndarray, alpha: float, beta: float, rings: int = RINGS
) -> np.ndarray:
    return stats.binom.logpmf(damaged, rings, special.expit(alpha + beta * x))


def rings_log_likelihood(x: np.ndarray, damaged: np.ndarray, alpha: float, beta: float) -> float:
    return float(flight_logs(x, damaged, alpha, beta).sum())


def without_coefficient(x: np.ndarray, damaged: np.ndarray, alpha: float, beta: float) -> float:
    ways = special.comb(RINGS, damaged)
    return rings_log_likelihood(x, damaged, alpha, beta) - float(np.log(ways).sum())


def all_of(p: np.ndarray, weights: np.ndarray, rings: int = RINGS) -> float:
    return float(weights @ p**rings)


def any_of(p: np.ndarray, weights: np.ndarray) -> float:
    return float(damage_counts(p, weights)[1:].sum())


def damage_counts(p: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The probabilities of 0 to 6 damaged rings."""
    posterior = smac.LogitPosterior(special.logit(p), np.zeros(len(p)), weights)
    return posterior.predictive(0, RINGS)
