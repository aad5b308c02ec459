"""A figure's panels: their axes, words and marks."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.category import StrCategoryFormatter
from matplotlib.legend import Legend

from ...protocol.drawing import MAX_MARKS, Panel, PlotAxis
from ...protocol.plain import MAX_ITEMS
from .marks import add_marks

MAX_PANELS = 36
MAX_LAYERS = 20_000
MAX_NAMES = 1_000
MAX_WORDS = 200


def describe(figure: Any, number: int, box_plots: list[dict[str, Any]]) -> list[Panel]:
    """Nothing, for a figure that holds no data but only labels or guide lines."""
    drawn = [
        axes
        for axes in figure.axes
        if axes.has_data() and axes.get_visible() and axes.get_label() != "<colorbar>"
    ]
    panels, holds_data = [], False
    for axes in drawn[:MAX_PANELS]:
        panels.append(panel := _empty_panel(axes, number))
        holds_data |= add_marks(panel, axes, box_plots)
    return panels if holds_data or number == 0 else []


def within_bounds(panels: list[Panel]) -> list[Panel]:
    """Cut into pieces that a message can hold, and drop what is beyond its size."""
    marks, layers, piece = MAX_MARKS, MAX_LAYERS, MAX_ITEMS // 5
    for panel in panels[:MAX_PANELS]:
        kept = []
        # Outlines are guesses at bars, so real marks go first.
        for layer in sorted(panel.layers, key=lambda each: each.kind == "steps"):
            rows = layer.rows[: marks if layers > 0 else 0]
            kept += [replace(layer, rows=rows[i : i + piece]) for i in range(0, len(rows), piece)]
            marks, layers = marks - len(rows), layers - 1
        panel.layers[:] = kept
    return panels[:MAX_PANELS]


def _empty_panel(axes: Any, number: int) -> Panel:
    figure = axes.get_figure()
    axes.apply_aspect()
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    legends = [*(each for each in axes.get_children() if type(each) is Legend), *figure.legends]
    entries = [text for each in legends if each.get_visible() for text in each.get_texts()]
    corner = axes.get_position(original=True)
    return Panel(
        number,
        # From the top down, and then from the left.
        (round(1 - float(corner.y1), 3), round(float(corner.x0), 3)),
        _axis(axes.xaxis, axes.get_xlim(), figure.get_supxlabel()),
        _axis(axes.yaxis, axes.get_ylim(), figure.get_supylabel()),
        " ".join([*titles, figure.get_suptitle()]).strip()[:MAX_WORDS],
        [text.get_text()[:MAX_WORDS] for text in entries[:50]],
    )


def _axis(axis: Any, limits: tuple[float, float], shared_label: str) -> PlotAxis:
    label = (axis.get_label_text() or shared_label)[:MAX_WORDS]
    low, high = sorted(map(float, limits))
    names, is_off = _names(axis)[:MAX_NAMES], not axis.axes.axison
    return PlotAxis(label, _scale(axis), low, high, names, _period(axis), is_off)


def _scale(axis: Any) -> str:
    """Seaborn's objects give even the usual scales as functions."""
    if (name := str(axis.get_scale())) != "function":
        return name
    with np.errstate(all="ignore"):
        first, second = np.diff(np.ravel(axis.get_transform().transform(np.array([1.0, 10, 100]))))
        return {10.0: "linear", 1.0: "log"}.get(round(float(second / first), 6), name)


def _period(axis: Any) -> str:
    period = getattr(axis.get_major_formatter(), "freq", None)
    if period is None:
        return ""
    import pandas as pd  # loaded already, since only its own formatters have a period

    return str(pd.Period(ordinal=0, freq=period).freqstr)


def _names(axis: Any) -> list[tuple[float, str]]:
    formatter, names = axis.get_major_formatter(), {}
    if categories := getattr(axis.units, "_mapping", None):
        names = {float(position): str(name) for name, position in categories.items()}
    named = ticker.FixedFormatter | ticker.FuncFormatter | StrCategoryFormatter
    if isinstance(formatter, named):
        positions = np.asarray(axis.get_majorticklocs()).tolist()
        labels = zip(positions, formatter.format_ticks(positions), strict=True)
        names |= {float(position): str(label) for position, label in labels if label}
    return [(position, name[:60]) for position, name in names.items()]
