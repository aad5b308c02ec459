"""Kernel density estimates that match R's `density`."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from smac._checks import Floats, sample


def kde_bandwidth(values: ArrayLike) -> float:
    """R's default bandwidth, `bw.nrd0`: 0.9 min(sd, IQR / 1.34) n^(-1/5).

    The sd stands in when the IQR is 0.

    >>> round(kde_bandwidth([1, 2, 4, 7, 11, 16, 22, 29]), 4)
    5.9969
    """
    data = sample("values", values, minimum=2)
    if np.ptp(data) == 0:
        raise ValueError("Every value is the same, so there is no density to estimate.")
    sd = float(data.std(ddof=1))
    spread = min(sd, float(scipy.stats.iqr(data)) / 1.34) or sd
    return float(0.9 * spread * data.size**-0.2)


def kde(values: ArrayLike, at: ArrayLike) -> Floats:
    """The average of normal curves, one on each value, with sd `kde_bandwidth(values)`.

    >>> kde([1, 2, 4, 7, 11, 16, 22, 29], at=[0, 10]).round(4)
    array([0.0287, 0.0329])
    """
    data = sample("values", values, minimum=2)
    # SciPy takes the bandwidth as a multiple of the sd.
    estimate = scipy.stats.gaussian_kde(
        data, bw_method=kde_bandwidth(data) / float(data.std(ddof=1))
    )
    return np.asarray(estimate(sample("at", np.atleast_1d(at))), dtype=np.float64)
