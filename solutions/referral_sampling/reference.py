import numpy as np


def around_the_mean(y: np.ndarray, margin: float) -> list[float]:
    return [np.mean(y) - margin, np.mean(y) + margin]


def naive_interval(y: np.ndarray, z: float = 1.96, ddof: int = 1) -> list[float]:
    return around_the_mean(y, z * (np.var(y, ddof=ddof) / len(y)) ** 0.5)


def referral_se(steps: np.ndarray, sigma: float, rho: float) -> float:
    return float(sigma * np.power(rho, steps).sum() ** 0.5 / len(steps))
