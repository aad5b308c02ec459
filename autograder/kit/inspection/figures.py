"""Describe a Matplotlib figure by its data, however it was drawn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import collections, patches, pyplot
from matplotlib._pylab_helpers import Gcf
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from ..protocol.probe import Panel, PlotLayer

MAX_ROWS = 20_000
MAX_PANELS = 6


@contextmanager
def new_figures() -> Iterator[list[Figure]]:
    """Collect the figures that are made, also those that get closed, and show none of them."""
    made: list[Figure] = []
    start, show, open_before = Figure.__init__, pyplot.show, Gcf.figs.copy()

    def start_and_record(figure: Figure, *args: Any, **kwargs: Any) -> None:
        start(figure, *args, **kwargs)
        made.append(figure)

    Gcf.figs.clear()
    Figure.__init__ = start_and_record  # type: ignore[method-assign,assignment]
    pyplot.show = lambda *args, **kwargs: None
    try:
        yield made
    finally:
        Figure.__init__, pyplot.show = start, show  # type: ignore[method-assign]
        Gcf.destroy_all()
        Gcf.figs.update(open_before)


def close_surplus_figures(made: list[Figure]) -> None:
    """One may stay for the next call to draw on, since making its axes is most of a plot's cost."""
    if len(made) > 1:
        Gcf.destroy_all()
        made.clear()


def describe(figures: list[Figure]) -> list[Panel]:
    drawn = [axes for figure in figures for axes in figure.axes if axes.has_data()]
    return [_panel(axes) for axes in drawn if axes.get_label() != "<colorbar>"][:MAX_PANELS]


def _marks(kind: Any, points: Any, colours: Any, widths: Any = 0.0) -> PlotLayer:
    xy: Any = np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).reshape(-1, 2)
    rgb = to_rgba_array(colours)[:, :3] if len(colours) else np.zeros((0, 3))
    codes = np.resize((np.round(rgb * 255) @ [65536, 256, 1]).astype(int), len(xy))
    rows = zip(*xy.T.tolist(), np.resize(widths, len(xy)).tolist(), codes.tolist(), strict=True)
    return PlotLayer(kind, list(rows))


def _panel(axes: Any) -> Panel:
    figure = axes.get_figure()
    panel = Panel(
        axes.get_xlabel() or figure.get_supxlabel(),
        axes.get_ylabel() or figure.get_supylabel(),
        axes.get_xscale(),
        axes.get_yscale(),
        *([], [], [], []),
    )
    for line in axes.lines:
        _add_line(panel, axes, line)
    for collection in axes.collections:
        _add_collection(panel, collection)
    for patch in axes.patches:
        _add_patch(panel, patch)
    room, kept = MAX_ROWS, []
    for layers in panel.layers:
        if room > 0 and layers.rows:
            kept.append(PlotLayer(layers.kind, layers.rows[:room]))
            room -= len(layers.rows) + 3
    panel.layers[:] = kept
    return panel


def _add_straight(panel: Panel, xy: Any) -> None:
    if len(xy) >= 2 and np.ptp(xy[:, 0]) == 0:
        panel.vertical_lines.append(float(xy[0, 0]))
    elif len(xy) >= 2 and np.ptp(xy[:, 1]) == 0:
        panel.horizontal_lines.append(float(xy[0, 1]))


def _tip(stem: Any) -> Any:
    return max(stem, key=lambda end: abs(end[1]))


def _add_line(panel: Panel, axes: Any, line: Any) -> None:
    xy = np.asarray(line.get_xydata(), dtype=float)
    if hasattr(line, "get_slope"):
        # `axline` has no points of its own: take where it meets the edges.
        axes.autoscale_view()
        xy = (line.get_transform() - axes.transData).transform(xy)
    elif line.get_transform() != axes.transData:
        _add_straight(panel, xy)
        return
    if line.get_linestyle() != "None":
        _add_straight(panel, xy)
        panel.layers.append(_marks("line", xy, [line.get_color()]))
        if len(xy) == 2 and xy[0, 0] == xy[1, 0]:
            panel.layers.append(_marks("stems", _tip(xy), [line.get_color()]))
    if str(line.get_marker()) not in ("None", "none", "", " "):
        hollow = str(line.get_markerfacecolor()) == "none"
        colour = line.get_markeredgecolor() if hollow else line.get_markerfacecolor()
        panel.layers.append(_marks("points", xy, [colour]))


def _add_collection(panel: Panel, collection: Any) -> None:
    collection.update_scalarmappable()
    if isinstance(collection, collections.PathCollection):
        faces = collection.get_facecolor()
        colours = faces if len(faces) else collection.get_edgecolor()
        panel.layers.append(_marks("points", collection.get_offsets(), colours))
    elif isinstance(collection, collections.LineCollection):
        segments = [segment for segment in collection.get_segments()[:MAX_ROWS] if len(segment)]
        tips = [_tip(s) for s in segments if np.ptp(s[:, 0]) == 0]
        panel.layers.append(_marks("stems", tips, collection.get_color()))
        for segment in segments[:20]:
            _add_straight(panel, segment)
    elif isinstance(collection, collections.PolyCollection):
        for path in collection.get_paths()[:20]:
            _add_shading(panel, path.vertices)


def _add_shading(panel: Panel, outline: Any) -> None:
    if len(outline):
        x, y = outline.T
        area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
        panel.shaded.append((float(x.min()), float(x.max()), float(area)))


def _add_bars(panel: Panel, edges: Any, heights: Any, colour: Any) -> None:
    tops = np.column_stack([(edges[:-1] + edges[1:]) / 2, heights])
    panel.layers.append(_marks("bars", tops, [colour], np.abs(np.diff(edges))))


def _add_patch(panel: Panel, patch: Any) -> None:
    colour = patch.get_facecolor()
    if isinstance(patch, patches.Rectangle):
        if patch.get_data_transform() == getattr(patch.axes, "transData", None):
            box = patch.get_bbox()
            _add_bars(panel, np.array([box.x0, box.x1]), [box.height], colour)
    elif isinstance(patch, patches.StepPatch):
        heights, edges, _ = patch.get_data()
        _add_bars(panel, edges, heights, colour)
    elif isinstance(patch, patches.Polygon):
        outline = np.asarray(patch.get_xy())
        _add_shading(panel, outline)
        # The outline of a histogram climbs and runs by turns, from left to right.
        steps = outline[: np.argmax(outline[:, 0]) + 1]
        starts, ends = steps[1::2], steps[2::2]
        if len(starts) == len(ends) > 0 and np.array_equal(starts[:, 1], ends[:, 1]):
            _add_bars(panel, steps[::2, 0], ends[:, 1], colour)
