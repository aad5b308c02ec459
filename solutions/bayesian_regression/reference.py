import numpy as np


def log_densities(
    x: np.ndarray, y: np.ndarray, alpha: float, beta: float, sigma: float
) -> np.ndarray:
    z = (y - alpha - beta * x) / sigma
    return -(z**2) / 2 - np.log(sigma * np.sqrt(2 * np.pi))


def line_log_likelihood(x: np.ndarray, y: np.ndarray, *line: float) -> float:
    return float(log_densities(x, y, *line).sum())


def products(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    return prior * likelihood


def posterior_weights(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    return prior * likelihood / (prior @ likelihood)


def chance_positive(values: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ (values > 0))
