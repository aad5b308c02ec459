"""Plots of the lectures' data sets."""

from datetime import date

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from smac import datasets
from smac.models.bayes_binomial import LogitPosterior, fit_binomial_logit, rstanarm_prior
from smac.plots._style import BLACK, BLUE, GREY, SKY, VERMILION, labelled_axes

_HANDLE_REMOVED = date(1854, 9, 8)
_MAP_BANDWIDTH = 0.5
_RINGS = 6
_LAUNCH_TEMPERATURE = 36


def virginis(*, ax: Axes | None = None) -> Axes:
    """The position angle of gamma Virginis by year, with Herschel's velocities as tangents."""
    orbit = datasets.load_virginis()
    ax = labelled_axes(ax, "Year", "Position angle (degrees)")
    ax.plot(orbit.year, orbit.posangle, "o", color=BLUE, label="Herschel's values")
    years = np.array([[-2], [2]])
    tangents = ax.plot(
        orbit.year.to_numpy() + years,
        orbit.posangle.to_numpy() + years * orbit.velocity.to_numpy(),
        color=VERMILION,
    )
    tangents[0].set_label("Angular velocity")
    ax.legend()
    return ax


def cholera_deaths(*, ax: Axes | None = None) -> Axes:
    """Deaths by day, before and after the Broad Street pump lost its handle."""
    table = datasets.load_snow_dates().dropna()
    day, deaths = table.date.dt.date.to_numpy(), table.deaths.to_numpy()
    before = day < _HANDLE_REMOVED
    ax = labelled_axes(ax, "Date in 1854", "Deaths")
    for days, colour, marker, label in (
        (before, VERMILION, "o", "Before 8 September"),
        (~before, BLUE, "s", "From 8 September, when\nthe pump handle came off"),
    ):
        ax.vlines(day[days], 0, deaths[days], color=colour)
        ax.plot(day[days], deaths[days], marker, color=colour, markersize=4, label=label)
    weekly = day[6::7]  # One tick falls on the day the handle came off.
    ax.set_xticks(weekly, [f"{tick.day} {tick:%b}" for tick in weekly])
    ax.legend()
    return ax


def cholera_map(*, ax: Axes | None = None) -> Axes:
    """Snow's map: streets, deaths, contours of the deaths' density, and the named pumps."""
    deaths, pumps = datasets.load_snow_deaths(), datasets.load_snow_pumps()
    ax = labelled_axes(ax, "West to east (map units)", "South to north (map units)")
    for _, street in datasets.load_snow_streets().groupby("street"):
        ax.plot(street.x, street.y, color=GREY, linewidth=0.5, zorder=0)
    ax.scatter(deaths.x, deaths.y, 5, VERMILION, linewidths=0, label="Death")
    at = np.linspace(7, 19, 120)
    across, up = (
        stats.norm.pdf(at[:, None], deaths[axis].to_numpy(), _MAP_BANDWIDTH) for axis in "xy"
    )
    ax.contour(at, at, up @ np.transpose(across), levels=5, colors=BLACK, linewidths=0.5)
    ax.scatter(pumps.x, pumps.y, 45, BLUE, marker="^", label="Pump", zorder=3)
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5}
    for name, x, y in zip(pumps.label, pumps.x, pumps.y, strict=True):
        ax.text(x, y - 0.4, name, fontsize=7, ha="center", va="top", bbox=backing)
    ax.set_aspect("equal")
    ax.legend(loc="upper left")
    return ax


def challenger(posterior: LogitPosterior | None = None, *, ax: Axes | None = None) -> Axes:
    """Damaged O-rings by temperature, and a posterior curve (by default with rstanarm's priors)."""
    launches = datasets.load_orings()
    if posterior is None:
        prior = rstanarm_prior(launches.temperature)
        posterior = fit_binomial_logit(launches.temperature, launches.damaged, _RINGS, prior)
    at = np.linspace(30, 82, 40)
    mean, low, high = np.transpose([_expected_damage(posterior, degrees) for degrees in at])
    ax = labelled_axes(ax, "Temperature at launch (°F)", f"Damaged O-rings, of {_RINGS}")
    ax.plot(at, mean, color=BLUE, label="Expected number")
    ax.fill_between(at, low, high, color=SKY, alpha=0.4, label="90% interval for that number")
    ax.scatter(launches.temperature, launches.damaged, color=BLACK, alpha=0.6, label="Launch")
    ax.axvline(_LAUNCH_TEMPERATURE, color=VERMILION, linestyle="--", label="Challenger's launch")
    ax.legend()
    return ax


def _expected_damage(posterior: LogitPosterior, temperature: float) -> tuple[float, float, float]:
    """Its posterior mean, and its 5% and 95% quantiles."""
    damage, weights = _RINGS * posterior.chance(temperature), posterior.weights
    low, high = np.quantile(damage, [0.05, 0.95], weights=weights, method="inverted_cdf")
    return float(weights @ damage), float(low), float(high)
