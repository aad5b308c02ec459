"""Plots of referral samples, interval coverage and item-response fits."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from smac._checks import sample, whole_number
from smac.inference.intervals import Interval
from smac.models.item_response import IrtFit
from smac.models.referrals import ReferralTree
from smac.plots._style import BLACK, BLUE, GREY, VERMILION, labelled_axes


def referral_sample(y: ArrayLike, tree: ReferralTree, *, ax: Axes | None = None) -> Axes:
    """Each respondent's value by wave, joined to their referrer's."""
    values = sample("y", y)
    if values.size != len(tree):
        raise ValueError(f"y has {values.size} values but the tree has {len(tree)} respondents.")
    wave = np.zeros(len(tree))
    for recruit, recruiter in zip(tree.recruits, tree.recruiters, strict=True):
        wave[recruit] = wave[recruiter] + 1
    ax = labelled_axes(ax, "Referrals from the starter", "Respondent's value")
    links = np.array([tree.recruiters, tree.recruits])
    ax.plot(wave[links], values[links], color=GREY, linewidth=0.5, zorder=0)
    ax.scatter(wave, values, 16, BLUE)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def intervals(estimates: Sequence[Interval], truth: float, *, ax: Axes | None = None) -> Axes:
    """One interval per study, marked by whether it contains the truth."""
    studies = whole_number("The number of intervals", len(estimates), minimum=1)
    low, high = np.transpose([(estimate.low, estimate.high) for estimate in estimates])
    covers = np.array([truth in estimate for estimate in estimates])
    ax = labelled_axes(ax, "Study", "Interval")
    for chosen, colour, label in ((covers, BLUE, "Covers"), (~covers, VERMILION, "Misses")):
        ax.vlines(np.flatnonzero(chosen) + 1, low[chosen], high[chosen], colour, label=label)
    ax.axhline(truth, color=BLACK, linestyle="--", linewidth=1, label="Truth")
    ax.set_title(f"{covers.sum()} of {studies} intervals contain the truth")
    ax.margins(y=0.15)
    ax.legend(loc="upper center", ncols=3)
    return ax


def difficulties(fit: IrtFit, *, ax: Axes | None = None) -> Axes:
    """Each question's difficulty, with two posterior sds on either side."""
    questions = np.arange(1, fit.difficulty.size + 1)
    ax = labelled_axes(ax, "Question", "Difficulty (log-odds, ± 2 sd)")
    ax.axhline(0, color=GREY, linewidth=1)
    ax.errorbar(questions, fit.difficulty, 2 * fit.difficulty_sd, fmt="o", color=BLUE)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax
