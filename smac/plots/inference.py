"""Plots of fitted lines and of tail areas."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy import stats

from smac._checks import check_positive, paired, sample
from smac.inference.intervals import Estimate
from smac.inference.regression import least_squares
from smac.plots._style import BLACK, BLUE, SKY, VERMILION, labelled_axes


def regression_line(
    x: ArrayLike, y: ArrayLike, x_label: str = "x", y_label: str = "y", *, ax: Axes | None = None
) -> Axes:
    """The points and their least-squares line."""
    xs, ys = paired(x, y, minimum=3)
    fit, ends = least_squares(xs, ys), [xs.min(), xs.max()]
    ax = labelled_axes(ax, x_label, y_label)
    ax.scatter(xs, ys, 14, BLUE)
    ax.plot(ends, fit.predict(ends), color=VERMILION, linewidth=2)
    ax.set_title(f"Intercept {fit.intercept.value:.4g}, slope {fit.slope.value:.4g}")
    return ax


def residuals(x: ArrayLike, y: ArrayLike, x_label: str = "x", *, ax: Axes | None = None) -> Axes:
    """The residuals against x, which form an even band when the line's conditions hold."""
    xs, ys = paired(x, y, minimum=3)
    ax = labelled_axes(ax, x_label, "Residual")
    ax.scatter(xs, least_squares(xs, ys).residuals, 14, BLUE)
    ax.axhline(0, color=VERMILION, linestyle="--")
    return ax


def likelihood_surface(x: ArrayLike, y: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Contours of a line's normal likelihood, as a share of its peak at least squares."""
    xs, ys = paired(x, y, minimum=3)
    fit, reach = least_squares(xs, ys), np.linspace(-3.5, 3.5, 201)
    check_positive("The residual standard error", fit.sigma)
    da, db = np.meshgrid(fit.intercept.se * reach, fit.slope.se * reach)
    extra_sse = xs.size * da**2 + 2 * da * db * xs.sum() + db**2 * (xs @ xs)
    ax = labelled_axes(ax, "Intercept", "Slope")
    contours = ax.contourf(
        fit.intercept.value + da,
        fit.slope.value + db,
        np.exp(-extra_sse / (2 * fit.sigma**2)),
        levels=[0.01, 0.2, 0.4, 0.6, 0.8, 1],
        cmap="Blues",
    )
    ax.figure.colorbar(contours, ax=ax, label="Likelihood, as a share of the peak")
    ax.scatter(fit.intercept.value, fit.slope.value, color=VERMILION, label="Least squares")
    ax.legend()
    return ax


def normal_area(mean: float = 1, sd: float = 1, *, ax: Axes | None = None) -> Axes:
    """P(theta > 0) as the area under a normal density."""
    check_positive("sd", sd)
    law, at = stats.norm(mean, sd), mean + sd * np.linspace(-4, 4, 801)
    ax = labelled_axes(ax, "θ", "Density")
    ax.plot(at, law.pdf(at), color=BLUE)
    ax.fill_between(at[at >= 0], law.pdf(at[at >= 0]), color=SKY)
    ax.set(title=f"P(θ > 0) = {law.sf(0):.3f}", ylim=(0, None))
    return ax


def null_distribution(
    statistics: ArrayLike, observed: float, label: str = "Slope", *, ax: Axes | None = None
) -> Axes:
    """Statistics simulated under the null hypothesis, shaded beyond the observed on both sides."""
    values = sample("statistics", statistics)
    reach = 1.15 * max(np.abs(values).max(), abs(observed))
    ax = labelled_axes(ax, f"{label} under the null hypothesis", "Number of shuffles")
    ax.hist(values, bins="auto", color=SKY, edgecolor="white")
    _mark_tails(ax, observed, reach)
    return ax


def t_test(estimate: Estimate, *, ax: Axes | None = None) -> Axes:
    """An estimate's t statistic on its null distribution, with the two-sided p-value."""
    reach = 1.15 * max(4, abs(estimate.t))
    at = np.linspace(-reach, reach, 801)
    ax = labelled_axes(ax, f"t, on {estimate.df:g} degrees of freedom", "Density")
    ax.plot(at, stats.t.pdf(at, estimate.df), color=BLUE)
    ax.set(title=f"Two-sided p = {estimate.p_value:.3g}", ylim=(0, None))
    _mark_tails(ax, estimate.t, reach)
    return ax


def _mark_tails(ax: Axes, observed: float, reach: float) -> None:
    ax.axvline(observed, color=BLACK, label=f"Observed, {observed:.3g}")
    ax.axvspan(-reach, -abs(observed), color=VERMILION, alpha=0.2, label="As extreme")
    ax.axvspan(abs(observed), reach, color=VERMILION, alpha=0.2)
    ax.set_xlim(-reach, reach)
    ax.legend(loc="upper right")
