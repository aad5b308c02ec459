"""Weigh the evidence that draws do not follow a law, with a bound that holds at every size.

Each bet multiplies a stake of 1 by exp(t * score) / E[exp(t * score)] for each draw. For a right
answer every factor has mean 1, so by Ville's inequality the average stake ever reaches 1 / alpha
with probability at most alpha, whenever we look and whenever we stop.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .laws import Floats, Law

Flaw = Literal["high", "low", "wide", "narrow", "shape"]
SIZES = np.concatenate([2.0 ** np.arange(-7, 6), -(2.0 ** np.arange(-7, 6))])
CUTS = (0.1, 0.3, 0.5, 0.7, 0.9)
# The two tails together tell apart shapes that have the same centre and spread.
TAIL = 0.04


def _scores(probabilities: Floats) -> Floats:
    """A row each for the centre, the spread, the tails and every cut; a column for each bin."""
    middle = np.cumsum(probabilities) - probabilities / 2
    normal = special.ndtri(np.clip(middle, 1e-12, 1 - 1e-12))
    tails = (middle < TAIL) | (middle > 1 - TAIL)
    rows = np.array([normal, normal**2, tails, *(middle > cut for cut in CUTS)])
    rows -= (rows @ probabilities)[:, None]
    spread = np.sqrt(rows**2 @ probabilities)[:, None]
    return np.asarray(np.divide(rows, spread, out=np.zeros_like(rows), where=spread > 1e-6))


@lru_cache(maxsize=512)
def _log_factors(law: Law) -> Floats:
    """Indexed by score, size of bet and bin."""
    tilted = SIZES[None, :, None] * _scores(law.probabilities)[:, None, :]
    possible = law.probabilities > 0
    weighted = tilted[..., possible] + np.log(law.probabilities[possible])
    return np.asarray(tilted - np.logaddexp.reduce(weighted, axis=2, keepdims=True))


class Bets:
    """The logarithm of every bet's stake."""

    def __init__(self) -> None:
        self._stakes = np.zeros((3 + len(CUTS), len(SIZES)))

    def against_law(self, law: Law, values: Floats) -> None:
        counts = np.bincount(law.bins(values), minlength=len(law.probabilities))
        self._stakes += _log_factors(law) @ counts

    def against_sample(self, pilot: Floats, values: Floats, reference: Floats) -> None:
        """With no exact law, pair each draw with one of the reference.

        For a right answer a pair's difference in score is symmetric about 0, so
        exp(t * d) / cosh(t * d) has mean 1. The pilot, a separate sample, only sets the bins.
        """
        distinct = np.unique(np.round(np.quantile(pilot, np.linspace(0, 1, 33), method="lower"), 9))
        # Edges fall between the values, so that rounding never decides a bin.
        gaps = np.diff(distinct, append=distinct[-1] + 1e-3)
        edges = np.concatenate([[distinct[0] - 1e-3], distinct + gaps * (2**0.5 - 1)])

        def bins(sample: Floats) -> NDArray[np.intp]:
            return np.searchsorted(edges, sample)

        counts = np.bincount(bins(pilot), minlength=len(edges) + 1) + 0.5
        scores = _scores(counts / counts.sum())
        tilted = (
            SIZES[None, :, None] * (scores[:, bins(values)] - scores[:, bins(reference)])[:, None]
        )
        self._stakes += (np.log(2) - np.logaddexp(0, -2 * tilted)).sum(axis=2)

    @property
    def evidence(self) -> float:
        """The logarithm of the average stake."""
        return float(np.logaddexp.reduce(self._stakes, axis=None) - np.log(self._stakes.size))

    def reach(self, alpha: float) -> bool:
        return bool(self.evidence >= -np.log(alpha))

    @property
    def flaw(self) -> Flaw:
        """What the winning bets say is wrong. The centre is blamed first, then the spread."""
        best, rising = self._stakes.max(axis=1), SIZES[self._stakes.argmax(axis=1)] > 0
        if best[0] > best.max() / 2.5 and best[0] > best[1] / 2:
            return "high" if rising[0] else "low"
        if best[1] > best.max() / 4:
            return "wide" if rising[1] else "narrow"
        return "shape"


def rules_out_shift(law: Law, values: Floats, shift: float, miss: float) -> bool:
    """Wald's test that the mean is off by less than `shift`. It only ends sampling early."""
    size = shift / law.sd
    total = abs(float(np.sum(values - law.mean))) / law.sd
    return bool(len(values) * size**2 / 2 - size * total >= -np.log(miss))
