import numpy as np
from scipy import stats

import smac


def sxx(x: np.ndarray) -> float:
    return float(np.sum((x - x.mean()) ** 2))


def sigma(x: np.ndarray, y: np.ndarray) -> float:
    return smac.least_squares(x, y).sigma


def slope(x: np.ndarray, y: np.ndarray) -> float:
    return smac.least_squares(x, y).slope.value


def intercept(x: np.ndarray, y: np.ndarray) -> float:
    return smac.least_squares(x, y).intercept.value


def se_from(residuals: np.ndarray, x: np.ndarray) -> float:
    """The slope's standard error, if these were the residuals."""
    return float(np.sqrt(residuals @ residuals / (len(x) - 2) / sxx(x)))


def absolute_residuals(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.abs(y - intercept(x, y) - slope(x, y) * x).sum())


def left_of(t: float, df: float) -> float:
    return float(stats.t.cdf(t, df))


def two_sided(t: float, df: float) -> float:
    return 2 * left_of(-abs(t), df)
