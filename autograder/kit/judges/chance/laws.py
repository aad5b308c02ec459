"""The distribution that a random function should follow, cut into bins of known probability."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
# Bins an eighth of a standard deviation wide, out to six on each side.
BIN_EDGES = special.ndtr(np.linspace(-6, 6, 97))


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
        self.edges: Floats = np.unique(self._base.ppf(BIN_EDGES))
        if not np.isfinite(self.edges).all():
            raise ValueError("the law's parameters are not valid")
        if self.discrete and self._base.pmf(self.edges[0]) == 1:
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
def _cached_law(source: Callable[..., Any], arguments: tuple[Any, ...]) -> Law:
    return Law(source(*arguments))


def law_for(source: Callable[..., Any], arguments: tuple[Any, ...]) -> Law:
    simple = all(isinstance(each, int | float | str) for each in arguments)
    return _cached_law(source, arguments) if simple else Law(source(*arguments))
