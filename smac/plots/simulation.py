"""Plots of simulated coins, darts and samples."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike
from scipy import stats

from smac._checks import check_positive, paired, sample
from smac.inference.density import kde
from smac.plots._style import BLACK, BLUE, SKY, VERMILION, labelled_axes
from smac.simulation.darts import Darts


def darts(thrown: Darts, *, ax: Axes | None = None) -> Axes:
    """The darts inside and outside the circle, with their estimate of pi."""
    ax = labelled_axes(ax, "x", "y")
    inside, size = thrown.inside, float(np.clip(10_000 / thrown.x.size, 0.5, 20))
    ax.scatter(thrown.x[inside], thrown.y[inside], size, BLUE, linewidths=0)
    ax.scatter(thrown.x[~inside], thrown.y[~inside], size, VERMILION, linewidths=0)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=BLACK))
    title = f"{inside.sum():,} of {inside.size:,} inside: π ≈ {thrown.pi_estimate:.3f}"
    ax.set(
        xlim=(-1, 1),
        ylim=(-1, 1),
        xticks=(-1, 0, 1),
        yticks=(-1, 0, 1),
        aspect="equal",
        title=title,
    )
    return ax


def convergence(
    sizes: ArrayLike,
    estimates: ArrayLike,
    truth: float,
    label: str = "Estimate",
    *,
    ax: Axes | None = None,
) -> Axes:
    """Estimates against their sample sizes on a log axis, with a line at the truth."""
    ns, values = paired(sizes, estimates, minimum=2)
    ax = labelled_axes(ax, "Sample size (log scale)", label)
    ax.semilogx(ns, values, color=BLUE, linewidth=0.6, label="Estimate")
    ax.axhline(truth, color=VERMILION, linestyle="--", label=f"Truth, {truth:.4g}")
    ax.legend()
    return ax


def sampling_distribution(
    estimates: ArrayLike, label: str = "Estimate", *, ax: Axes | None = None
) -> Axes:
    """A histogram with a dashed line at the mean. Estimates on a lattice get a bar per value."""
    values = sample("estimates", estimates)
    ax = labelled_axes(ax, label, "Number of studies")
    distinct, counts = np.unique(values.round(12), return_counts=True)
    # Ordinary bins would catch unequal numbers of lattice points, and show false spikes.
    if 1 < distinct.size <= min(100, values.size / 2):
        ax.bar(distinct, counts, width=0.9 * np.diff(distinct).min(), color=SKY)
    else:
        ax.hist(values, bins="auto", color=SKY, edgecolor="white")
    ax.axvline(values.mean(), color=BLACK, linestyle="--", label=f"Mean, {values.mean():.4g}")
    ax.legend()
    return ax


def sample_and_model(
    values: ArrayLike, mean: float, sd: float, label: str = "Value", *, ax: Axes | None = None
) -> Axes:
    """A sample's density estimate beside the normal model that produced it."""
    check_positive("sd", sd)
    data = sample("values", values, minimum=2)
    at = np.linspace(min(data.min(), mean - 4 * sd), max(data.max(), mean + 4 * sd), 300)
    ax = labelled_axes(ax, label, "Density")
    ax.plot(at, stats.norm.pdf(at, mean, sd), color=VERMILION, linestyle="--", label="Model")
    ax.plot(at, kde(data, at), color=BLUE, label=f"Sample of {data.size:,}")
    ax.legend()
    return ax
