"""Weigh the evidence that draws do not follow a law, with a bound that holds at every size.

Each bet multiplies a stake of 1 by exp(t * score) / E[exp(t * score)] for each draw. For a right
answer every factor has mean 1, so by Ville's inequality the average stake ever reaches 1 / alpha
with probability at most alpha, whenever we look and whenever we stop.
"""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
import scipy
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Bins an eighth of a standard deviation wide, out to six on each side.
BIN_EDGES = np.linspace(-6, 6, 97)


@dataclass(frozen=True)
class Scaled:
    """The law of `shift + scale * count`, for a count with a frozen SciPy distribution."""

    counts: Any
    scale: float
    shift: float = 0.0


class Law:
    """Wraps a frozen SciPy distribution, or anything with `counts` and `scale`."""

    def __init__(self, source: Any) -> None:
        scaled = hasattr(source, "counts")
        self._base = source.counts if scaled else source
        if not hasattr(self._base, "ppf"):
            raise TypeError(f"a law is a frozen SciPy distribution or a Scaled one, not {source!r}")
        self.scale = float(source.scale) if scaled else 1.0
        self.shift = float(getattr(source, "shift", 0.0)) if scaled else 0.0
        self.discrete = hasattr(self._base, "pmf")
        # A law made by `rv_discrete(values=...)` lists its values, and may skip whole numbers.
        self._listed = getattr(self._base, "xk", None)
        low, high = self._base.support()
        self._support = float(low), float(high)
        self.edges: Floats = np.unique(self._base.ppf(scipy.special.ndtr(BIN_EDGES)))
        if not np.isfinite(self.edges).all():
            raise ValueError("the law's parameters are not valid")
        if self.discrete and len(self.edges) == 1 and self._base.pmf(self.edges[0]) == 1:
            # SciPy gives a binomial with p = 0 or 1 its full range.
            self._support = float(self.edges[0]), float(self.edges[0])
        below = np.concatenate([[0], self._base.cdf(self.edges), [1]])
        self.probabilities: Floats = np.clip(np.diff(below), 0, None)

    @cached_property
    def mean(self) -> float:
        return self.shift + self.scale * float(self._base.mean())

    @cached_property
    def sd(self) -> float:
        return abs(self.scale) * float(self._base.std())

    @property
    def ends(self) -> list[float]:
        return sorted(self.shift + self.scale * end for end in self._support)

    @property
    def trials(self) -> int:
        """The number of trials behind a binomial count, and 0 for any other law."""
        name = getattr(getattr(self._base, "dist", None), "name", "")
        return int(self._support[1] - self._support[0]) if name == "binom" else 0

    def lowest_values(self, most: int) -> list[float]:
        """Up to `most` of the values that a discrete law can give."""
        if self._listed is not None:
            return sorted((self.shift + self.scale * self._listed).tolist())[:most]
        steps = int(min(most, self._support[1] - self._support[0] + 1))
        return [self.ends[0] + abs(self.scale) * step for step in range(steps)]

    def _counts(self, values: Floats) -> Floats:
        return (values - self.shift) / self.scale

    def nearest(self, values: Floats) -> Floats:
        """The closest values that the law can give."""
        counts = np.round(self._counts(values)) if self.discrete else self._counts(values)
        if (listed := self._listed) is not None:
            counts = listed[np.searchsorted((listed[1:] + listed[:-1]) / 2, self._counts(values))]
        return np.asarray(self.shift + self.scale * np.clip(counts, *self._support))

    def impossible(self, values: Floats) -> NDArray[np.bool_]:
        """Which values the law never gives. The margin allows for single-precision floats."""
        with np.errstate(all="ignore"):
            margin = 1e-6 * abs(self.scale) + 5e-7 * np.abs(values)
            return ~np.isfinite(values) | (np.abs(values - self.nearest(values)) > margin)

    def log_likelihood(self, values: Floats) -> float:
        """The logarithm of the chance of these values, each read to about six decimals."""
        counts = self._counts(self.nearest(values))
        with np.errstate(all="ignore"):
            if self.discrete:
                return float(np.sum(self._base.logpmf(np.round(counts))))
            return float(np.sum(self._base.logpdf(counts) + np.log(1e-6 / abs(self.scale))))

    def quantiles(self, *shares: float) -> Floats:
        return np.asarray(self.shift + self.scale * self._base.ppf(shares))

    def chances(self, edges: Floats) -> Floats:
        """The chance of falling between each two neighbouring edges."""
        return np.asarray(np.abs(np.diff(self._base.cdf(self._counts(edges)))))

    def bins(self, values: Floats) -> NDArray[np.intp]:
        counts = self._counts(self.nearest(values))
        return np.searchsorted(self.edges, np.round(counts) if self.discrete else counts)


@lru_cache(maxsize=1024)
def _cached_law(source: Callable[..., Any], pickled_arguments: bytes) -> Law:
    """Arrays can't be a cache's key, but their pickles can."""
    return Law(source(*pickle.loads(pickled_arguments)))


def law_for(source: Callable[..., Any], arguments: tuple[Any, ...]) -> Law:
    small = all(
        isinstance(argument, int | float | str | np.ndarray) and np.size(argument) <= 1000
        for argument in arguments
    )
    return _cached_law(source, pickle.dumps(arguments)) if small else Law(source(*arguments))


Flaw = Literal["high", "low", "wide", "narrow", "shape"]
SIZES = np.concatenate([2.0 ** np.arange(-7, 6), -(2.0 ** np.arange(-7, 6))])
CUTS = (0.1, 0.3, 0.5, 0.7, 0.9)
# The two tails together tell apart shapes that have the same centre and spread.
TAIL = 0.04


def _score_bins(probabilities: Floats) -> Floats:
    """A row each for the centre, the spread, the tails and every cut; a column for each bin."""
    middle = np.cumsum(probabilities) - probabilities / 2
    normal = scipy.special.ndtri(np.clip(middle, 1e-12, 1 - 1e-12))
    tails = (middle < TAIL) | (middle > 1 - TAIL)
    rows = np.array([normal, normal**2, tails, *(middle > cut for cut in CUTS)])
    rows -= (rows @ probabilities)[:, None]
    spread = np.sqrt(rows**2 @ probabilities)[:, None]
    return np.asarray(np.divide(rows, spread, out=np.zeros_like(rows), where=spread > 1e-6))


@lru_cache(maxsize=512)
def _compute_log_factors(law: Law) -> Floats:
    """Indexed by score, size of bet and bin."""
    tilted = SIZES[None, :, None] * _score_bins(law.probabilities)[:, None, :]
    possible = law.probabilities > 0
    weighted = tilted[..., possible] + np.log(law.probabilities[possible])
    return np.asarray(tilted - np.logaddexp.reduce(weighted, axis=2, keepdims=True))


class Bets:
    """The logarithm of every bet's stake."""

    def __init__(self) -> None:
        self._stakes = np.zeros((3 + len(CUTS), len(SIZES)))

    def against_law(self, law: Law, values: Floats) -> None:
        counts = np.bincount(law.bins(values), minlength=len(law.probabilities))
        self._stakes += _compute_log_factors(law) @ counts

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
        scores = _score_bins(counts / counts.sum())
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
