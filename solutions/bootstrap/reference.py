from itertools import product

import numpy as np

import smac


def percentile_interval(estimates: np.ndarray, level: float) -> list[float]:
    interval = smac.percentile_interval(estimates, level)
    return [interval.low, interval.high]


def share_covering(lows: np.ndarray, highs: np.ndarray, truth: float) -> float:
    return sum(truth in smac.Interval(*ends) for ends in zip(lows, highs, strict=True)) / len(lows)


def every_resample(values: np.ndarray, size: int | None = None) -> np.ndarray:
    """A row for each of the equally likely resamples, so the sample must be small."""
    return np.array(list(product(values.tolist(), repeat=size or len(values))))
