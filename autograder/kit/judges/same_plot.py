"""Judge a plot by the solution's: read the data back out of that, and demand them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Plot
from ..protocol import COLOUR, WIDTH, Panel, PlotAxis, PlotLayer, X, Y
from ..verdicts import Failure
from ..wording import count
from . import marks, plots
from .evidence import Floats
from .marks import MAX_POINTS, Distribution, is_binned, list_data_layers, orient_axes
from .plots import PlotExpectation, Style, refuse_marks

# More colours than this are a scale, and not groups.
MOST_COLOURS = 10
# The styles that may stand for each kind of mark.
SAME_STYLES: dict[str, list[Style]] = {
    "points": ["points"],
    "line": ["line"],
    "bars": ["bars", "stems"],
}


def why_unreadable(panels: Sequence[Panel]) -> str:
    """Say why no plot can be judged against this one, in words that follow "the solution"."""
    if not all(panel.boxes or list_data_layers(panel) for panel in panels):
        return (
            "draws a kind of plot whose data can't be read, such as a pie, a heat map or a violin"
        )
    return "" if panels else "draws nothing"


def judge_same_plot(plot: Plot, solution: Sequence[Panel], coloured: bool = False) -> None:
    """Demand the data that the solution's plot shows, and labels on the axes that it labels."""
    if reason := why_unreadable(solution):
        raise ValueError(f"the solution {reason}")
    for panel in solution:
        if panel.boxes:
            PlotExpectation(plot).to_show_boxes(_read_boxes(panel))
        else:
            _judge_layers(plot, panel)
            _judge_guides(plot, panel)
        if coloured:
            _judge_colours(plot, panel)
    _refuse_surplus(plot, solution)
    if _has_overlaps(plot.data_panels) and not _has_overlaps(solution):
        raise Failure(f"The bars of {plot.call} cover one another.", plots.COVERED)
    judge_labels(plot, list_labelled(solution))


def list_labelled(panels: Sequence[Panel]) -> list[str]:
    """List the axes that have a label, by their names when bars and boxes stand upright."""
    axes = _name_upright_axes(panels)
    return [name for name in axes if any(getattr(p, axes[name]).label.strip() for p in panels)]


def judge_labels(plot: Plot, labelled: Sequence[str]) -> None:
    for name in labelled:
        plots.demand_label(plot, _name_upright_axes(plot.data_panels)[name])


def _name_upright_axes(panels: Sequence[Panel]) -> dict[str, str]:
    bars = [layer for panel in panels for layer in panel.layers if layer.kind == "bars"]
    boxes = [box for panel in panels for box in panel.boxes]
    lies_flat = any(layer.sideways for layer in bars) or any(box.sideways for box in boxes)
    return {"x": "y", "y": "x"} if lies_flat else {"x": "x", "y": "y"}


def _judge_layers(plot: Plot, solution: Panel) -> None:
    layers = list_data_layers(solution)
    if not any(is_binned(layer, solution) for layer in layers):
        layers = list_data_layers(marks.drop_covered_bars(solution))
    for layer in layers:
        if is_binned(layer, solution):
            if plots.demand_histogram(plot, partial(_count_the_same, solution=layer.rows)):
                problem = f"{plot.call} has bars that do not count the values that are asked for."
                refuse_marks(plot, problem)
        elif len(layers) > 1 and (line := _fit_line(layer, solution)):
            problem = f"{plot.call} has no straight line where one belongs."
            plots.demand_addition(plot, partial(marks.has_line, line=line), problem, plots.TWO_ENDS)
        else:
            _judge_points(plot, solution, layer, layers)


def _judge_guides(plot: Plot, solution: Panel) -> None:
    """Demand the lines that run from edge to edge, as an error bar does not."""
    for x, y in (points.T for points in marks.list_lines(solution) if len(points) == 2):
        if x[0] == x[1] and np.allclose(sorted(y), (solution.y.low, solution.y.high)):
            PlotExpectation(plot).to_mark(x=x[0])
        elif y[0] == y[1] and np.allclose(sorted(x), (solution.x.low, solution.x.high)):
            PlotExpectation(plot).to_mark(y=y[0])


def _judge_points(plot: Plot, solution: Panel, layer: PlotLayer, layers: list[PlotLayer]) -> None:
    rows = _drop_empty_bars(layer.rows[:: len(layer.rows) // MAX_POINTS + 1])
    # A line with markers may be drawn as either.
    twins = (other for other in layers if np.array_equal(other.rows[:, :2], layer.rows[:, :2]))
    styles = sorted({style for twin in twins for style in SAME_STYLES.get(twin.kind, plots.STYLES)})
    along, across = orient_axes(solution, layer.sideways)
    x = _read_axis(rows[:, X], along)
    y = rows[:, Y] if layer.kind == "bars" else _read_axis(rows[:, Y], across)
    # A period may be drawn at its last day, in place of its first.
    if along.period:
        last_days = pd.DatetimeIndex(x).to_period(along.period).to_timestamp(how="end").normalize()
        if any(marks.has_points(panel, last_days, y, styles) for panel in plot.panels):
            x = np.asarray(last_days)
    PlotExpectation(plot).to_show(x, y, styles=styles)


def _judge_colours(plot: Plot, solution: Panel) -> None:
    """Demand that points share a colour just where the solution's do, if it has a few groups."""
    layers = [layer for layer in list_data_layers(solution) if layer.kind == "points"]
    # Beside points that are coloured by group, others are additions, such as the groups' centres.
    rows = marks.join_rows([layer for layer in layers if np.ptp(layer.rows[:, COLOUR])] or layers)
    # Of points that lie on one another, any may be on top.
    _, first, repeats = np.unique(rows[:, :2], axis=0, return_index=True, return_counts=True)
    rows = rows[first[repeats == 1]][:MAX_POINTS]
    if 1 < len(set(rows[:, COLOUR])) <= MOST_COLOURS:
        x, y = _read_axis(rows[:, X], solution.x), _read_axis(rows[:, Y], solution.y)
        PlotExpectation(plot).to_colour(x, y, by=rows[:, COLOUR])


def _refuse_surplus(plot: Plot, solution: Sequence[Panel]) -> None:
    """Fail a plot that has more marks than the solution's, as one of unfiltered rows does."""

    def gather(panels: Sequence[Panel], kind: str) -> Floats:
        layers = [
            layer
            for panel in panels
            for layer in list_data_layers(panel)
            if layer.kind == kind and not (panel.boxes or is_binned(layer, panel))
            # A straight line beside the data is a guide, such as a diagonal.
            if not (len(panel.layers) > 1 and _fit_line(layer, panel))
        ]
        return _drop_empty_bars(marks.join_rows(layers))[:, :2]

    wanted = {kind: len(gather(solution, kind)) for kind in SAME_STYLES}
    # A fitted line may have any number of points, so lines count only where they are the data.
    for kind in ("points", "bars") if wanted["points"] or wanted["bars"] else ("line",):
        drawn = len(np.unique(gather(plot.data_panels, kind), axis=0))
        if 0 < wanted[kind] < drawn:
            has = count(drawn, "bar" if kind == "bars" else "point")
            refuse_marks(plot, f"{plot.call} shows {has}, where {wanted[kind]:,} belong.")


def _drop_empty_bars(rows: Floats) -> Floats:
    """Libraries differ in whether they draw a bar of no length."""
    return np.asarray(rows[(rows[:, Y] != 0) | (rows[:, WIDTH] == 0)])


def _has_overlaps(panels: Sequence[Panel]) -> bool:
    """Whether a bar starts behind another, as it does when `bottom` is forgotten."""
    uncovered = [layer for panel in panels for layer in marks.drop_covered_bars(panel, 1e-3).layers]
    layers = [layer for panel in panels for layer in panel.layers]
    return len(marks.join_rows(uncovered)) < len(marks.join_rows(layers))


def _fit_line(layer: PlotLayer, panel: Panel) -> tuple[float, float] | None:
    """Give the intercept and slope of a straight line over plain numbers."""
    x, y = layer.rows[:, :2].T
    is_plain = not (panel.x.period or panel.x.has_dates or marks.has_categories(x, panel.x))
    if layer.kind != "line" or np.ptp(x) == 0 or not is_plain:
        return None
    slope, intercept = map(float, np.polyfit(x, y, 1))
    is_straight = np.allclose(y, intercept + slope * x, 0, 1e-9 * np.ptp(y))
    return (intercept, slope) if is_straight else None


def _read_axis(positions: Floats, axis: PlotAxis) -> Any:
    """Turn places on an axis back into numbers, dates or names."""
    if axis.period:
        periods = pd.PeriodIndex.from_ordinals(positions.round().astype(int), freq=axis.period)
        return np.asarray(periods.to_timestamp())
    if axis.has_dates:
        return np.datetime64(0, "s") + (positions * 86_400_000).round().astype("m8[ms]")
    if not marks.has_categories(positions, axis):
        return positions
    names = np.array([name for _, name in axis.names], object)[positions.round().astype(int)]
    numbers = [marks.read_name(name) for name in names]
    return np.array(numbers) if all(isinstance(number, float) for number in numbers) else names


def _read_boxes(panel: Panel) -> dict[Any, Any] | list[Any]:
    """Make up a sample with each box's quartiles, under its name where names tell boxes apart."""
    samples = [np.repeat(box.quartiles, [2, 1, 2]) for box in panel.boxes]
    names = dict(orient_axes(panel, panel.boxes[0].sideways)[0].names)
    labels = [names.get(round(box.position), "") for box in panel.boxes]
    are_counted = labels == [str(number) for number in range(1, len(labels) + 1)]
    if are_counted or not all(labels) or len(set(labels)) < max(len(labels), 2):
        return samples
    return dict(zip(labels, samples, strict=True))


def _count_the_same(bars: Floats, solution: Floats) -> bool:
    """Whether two histograms can be of one sample, whatever their bins."""
    centre, height, width = solution[:, :3].T
    if len(np.flatnonzero(bars[:, Y])) < min(3, len(np.flatnonzero(height))):
        return False
    are_counts = [np.array_equal(own, own.round()) for own in (bars[:, Y], height)]
    if all(are_counts) and bars[:, Y].sum() != height.sum():
        return False
    is_density = not are_counts[1] and np.isclose(height @ width, 1)
    mass = height * width if is_density else height
    shares = np.r_[0, np.cumsum(mass)] / mass.sum()
    # Bins that are the same leave no doubt on which side of an edge a value lies.
    if len(bars) == len(solution) and np.allclose(bars[:, X], centre, 0, 1e-6 * np.ptp(centre)):
        width = np.zeros_like(width)
    return Distribution(centre - width / 2, centre + width / 2, shares, 1e-6).is_counted_by(bars)
