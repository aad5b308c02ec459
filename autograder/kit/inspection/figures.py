"""Catch the figures that code makes, as Jupyter would show them, and turn them into plain data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, wraps
from typing import Any

import numpy as np
from matplotlib import collections, patches, pyplot, ticker
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryConverter, StrCategoryFormatter, UnitData
from matplotlib.colors import to_rgba_array
from matplotlib.container import BarContainer
from matplotlib.dates import DateLocator
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from ..plain import MAX_ITEMS
from ..protocol import MAX_MARKS, Box, Drawing, Panel, PlotAxis, PlotLayer


@contextmanager
def new_figures() -> Iterator[list[Figure]]:
    """Collect the figures that are made, also those that get closed, and show none of them."""
    made: list[Figure] = []
    start, show = Figure.__init__, pyplot.show

    def start_and_record(figure: Figure, *args: Any, **kwargs: Any) -> None:
        start(figure, *args, **kwargs)
        made.append(figure)

    Figure.__init__ = start_and_record  # type: ignore[method-assign,assignment]
    pyplot.show = lambda *args, **kwargs: None
    try:
        with _set_aside_open_figures():
            yield made
    finally:
        Figure.__init__, pyplot.show = start, show  # type: ignore[method-assign]


@contextmanager
def _set_aside_open_figures() -> Iterator[None]:
    """Keep the figures that are open from being drawn on or closed, and close all new ones."""
    registry: dict[int, Any] = {}
    if pyplot.get_fignums():
        # pyplot has no public way to take a figure back. Between cells, one is seldom open.
        from matplotlib._pylab_helpers import Gcf

        registry = Gcf.figs
    open_before = dict(registry)
    registry.clear()
    try:
        yield
    finally:
        pyplot.close("all")
        registry.update(open_before)


def close_surplus_figures(made: list[Figure]) -> None:
    """Close the figures if there are several. One may stay, since its axes are slow to make."""
    if len(made) > 1:
        pyplot.close("all")
        made.clear()


class ShownFigures:
    """A figure is described at the moment that it is shown: what comes later is not on it."""

    def __init__(self, made: list[Figure]) -> None:
        self._made = made
        self._panels: dict[int, list[Panel]] = {}
        self._changes: dict[int, list[Any]] = {}

    def show(self) -> None:
        for number, figure in enumerate(self._made):
            if number not in self._panels:
                self._panels[number] = describe(figure, number)
                self._changes[number] = _contents(figure)
        pyplot.close("all")

    def drawing(self, returned: object) -> Drawing:
        # Jupyter shows a figure that is returned, wherever it was made.
        if isinstance(returned, Figure) and returned not in self._made:
            self._made.append(returned)
        late = any(_contents(self._made[n]) != was for n, was in self._changes.items())
        self.show()
        empty = [self._made[number] for number, panels in self._panels.items() if not panels]
        strays = any(any(contents) for figure in empty for contents in _contents(figure))
        panels = [panel for of_figure in self._panels.values() for panel in of_figure]
        return Drawing(within_bounds(panels), has_strays=late or strays)


def _contents(figure: Figure) -> list[Any]:
    return [
        (
            axes.get_xlabel(),
            axes.get_ylabel(),
            axes.get_title(),
            len(axes.lines),
            bool(axes.get_legend()),
        )
        for axes in figure.axes
    ]


@contextmanager
def watching_figures(made: list[Figure]) -> Iterator[ShownFigures]:
    """Describe each figure as it is shown. Use it inside `new_figures`."""
    record_box_plots()
    shown, show = ShownFigures(made), pyplot.show
    # Not the bound method itself: on loading its backend, pyplot sets attributes on `show`.
    pyplot.show = lambda *args, **kwargs: shown.show()
    try:
        yield shown
    finally:
        pyplot.show = show


@cache
def record_box_plots() -> None:
    """From now on, have each Axes keep the parts of its box plots, which are otherwise mere lines."""
    draw_boxes = Axes.bxp

    # pyplot, pandas and seaborn all draw box plots with this method.
    @wraps(draw_boxes)
    def draw_and_record(axes: Axes, *args: Any, **kwargs: Any) -> Any:
        parts = draw_boxes(axes, *args, **kwargs)
        vars(axes).setdefault(BOX_PLOTS, []).append(parts)
        return parts

    Axes.bxp = draw_and_record  # type: ignore[method-assign,assignment]


def describe_cell_figures(shown: Iterable[Figure]) -> Drawing:
    """Describe the figures that cells have shown, each once."""
    figures = dict.fromkeys(shown)
    panels = [panel for number, figure in enumerate(figures) for panel in describe(figure, number)]
    return Drawing(within_bounds(panels))


BOX_PLOTS = "_selfcheck_box_plots"
# Of one cell's figures, the last so many are kept for a check to look at.
MAX_CELL_FIGURES = 12
MAX_PANELS = 36
MAX_LAYERS = 20_000
MAX_NAMES = 1_000
MAX_WORDS = 200


def describe(figure: Any, number: int) -> list[Panel]:
    """Describe a figure's panels. One that holds only labels or guide lines has none."""
    drawn = [
        axes
        for axes in figure.axes
        if axes.has_data() and axes.get_visible() and axes.get_label() != "<colorbar>"
    ]
    panels, holds_data = [], False
    for axes in drawn[:MAX_PANELS]:
        panels.append(panel := _empty_panel(axes, number))
        # What a 3D plot's artists hold is only its projection.
        holds_data |= axes.name == "3d" or add_marks(panel, axes)
    return panels if holds_data or number == 0 else []


def within_bounds(panels: list[Panel]) -> list[Panel]:
    """Cut into pieces that a message can hold, and drop what is beyond its size."""
    marks, layers, piece = MAX_MARKS, MAX_LAYERS, MAX_ITEMS // 5
    for panel in panels[:MAX_PANELS]:
        kept = []
        # Outlines are guesses at bars, so real marks go first.
        for layer in sorted(panel.layers, key=lambda layer: layer.kind == "steps"):
            rows = layer.rows[: marks if layers > 0 else 0]
            kept += [replace(layer, rows=rows[i : i + piece]) for i in range(0, len(rows), piece)]
            marks, layers = marks - len(rows), layers - 1
        panel.layers[:] = kept
    return panels[:MAX_PANELS]


def _empty_panel(axes: Any, number: int) -> Panel:
    figure = axes.get_figure()
    axes.apply_aspect()
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    legends = [*(child for child in axes.get_children() if type(child) is Legend), *figure.legends]
    entries = [text for legend in legends if legend.get_visible() for text in legend.get_texts()]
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
    has_dates = isinstance(axis.get_major_locator(), DateLocator)
    return PlotAxis(label, _scale(axis), low, high, names, _period(axis), is_off, has_dates)


def _scale(axis: Any) -> str:
    """Name an axis's scale. Seaborn's objects give even the usual scales as functions."""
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
    if isinstance(axis.units, UnitData):
        # All categories, also those whose ticks were thinned out.
        ticks: Any = StrCategoryConverter.axisinfo(axis.units, axis)
        places = ticks.majloc()
        names = dict(zip(map(float, places), ticks.majfmt.format_ticks(places), strict=True))
    named = ticker.FixedFormatter | ticker.FuncFormatter | StrCategoryFormatter
    if isinstance(formatter, named):
        positions = np.asarray(axis.get_majorticklocs()).tolist()
        labels = zip(positions, formatter.format_ticks(positions), strict=True)
        names |= {float(position): str(label) for position, label in labels if label}
    return [(position, name[:60]) for position, name in names.items()]


MAX_GUIDES = 200
MAX_STEPS = 2_000


def add_marks(panel: Panel, axes: Any) -> bool:
    """Add the marks of some axes to their panel, and say whether any is more than a guide line."""
    lines, groups, shapes = (
        [artist for artist in artists if artist.get_visible() and np.any(artist.get_alpha() != 0)]
        for artists in (axes.lines, axes.collections, axes.patches)
    )
    for line in lines:
        _add_line(panel, axes, line)
    for collection in groups:
        _add_collection(panel, axes, collection)
    _add_patches(panel, axes, shapes)
    for parts in vars(axes).get(BOX_PLOTS, []):
        for box, median in zip(parts["boxes"], parts["medians"], strict=False):
            if median.axes is axes:
                _add_box(panel, box.get_path().vertices[:-1], median.get_xydata())
    by_data = [
        artist.get_transform().contains_branch(axes.transData) for artist in (*lines, *shapes)
    ]
    return bool(groups or axes.images or any(by_data))


def _in_data_units(axes: Any, transform: Any, points: Any) -> Any:
    xy: Any = np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).reshape(-1, 2)
    if transform is axes.transData:
        return xy
    moved = (transform - axes.transData).transform(xy)
    if not transform.contains_branch(axes.transData):
        # Where one coordinate is in data units already, keep it exact.
        moved = np.where(np.isclose(moved, xy, 1e-12, 1e-12), xy, moved)
    return moved


def _add_layer(
    panel: Panel,
    kind: Any,
    xy: Any,
    colours: Any,
    width: Any = 0.0,
    base: Any = 0.0,
    sideways: bool = False,
) -> None:
    rgb = to_rgba_array(colours)[:, :3] if len(colours) else np.zeros((0, 3))
    rows = np.empty((len(xy), 5))
    rows[:, :2], rows[:, 2], rows[:, 4] = xy, width, base
    rows[:, 3] = np.resize(np.round(rgb * 255) @ [65536, 256, 1], len(xy))
    panel.layers.append(PlotLayer(kind, rows, sideways))


def _add_straight(panel: Panel, xy: Any) -> None:
    for axis, lines in enumerate((panel.vertical_lines, panel.horizontal_lines)):
        is_straight = len(xy) >= 2 and np.ptp(xy[:, axis]) == 0 < np.ptp(xy[:, 1 - axis])
        if is_straight and len(lines) < MAX_GUIDES:
            lines.append(float(xy[0, axis]))


def _add_stems(panel: Panel, segments: list[Any], colours: Any) -> None:
    ends = np.array([segment[[0, -1]] for segment in segments]).reshape(-1, 2, 2)
    colours = np.resize(to_rgba_array(colours), (len(ends), 4))
    for sideways, stems in ((False, ends), (True, ends[:, :, ::-1])):
        if (upright := stems[:, 0, 0] == stems[:, 1, 0]).any():
            tips = stems[np.arange(len(stems)), np.abs(stems[:, :, 1]).argmax(axis=1)]
            _add_layer(panel, "stems", tips[upright], colours[upright], sideways=sideways)
            if not sideways:
                heights = stems[upright, :, 1]
                feet = heights[np.arange(len(heights)), np.abs(heights).argmin(axis=1)]
                panel.stem_feet.extend(feet[: MAX_GUIDES - len(panel.stem_feet)].tolist())


def _add_line(panel: Panel, axes: Any, line: Any) -> None:
    transform, colour = line.get_transform(), [line.get_color()]
    xy = _in_data_units(axes, transform, line.get_xydata())
    if line.get_linestyle() != "None":
        _add_straight(panel, xy)
        _add_layer(panel, "line", xy, colour)
        if len(xy) == 2 and transform == axes.transData:
            _add_stems(panel, [xy], colour)
        _add_steps(panel, _in_data_units(axes, transform, line.get_path().vertices), colour)
    if str(line.get_marker()) not in ("None", "none", "", " "):
        hollow = str(line.get_markerfacecolor()) == "none"
        face = line.get_markeredgecolor() if hollow else line.get_markerfacecolor()
        _add_layer(panel, "points", xy, [face])


def _add_collection(panel: Panel, axes: Any, collection: Any) -> None:
    collection.update_scalarmappable()
    faces = collection.get_facecolor()
    colours = faces if len(faces) else collection.get_edgecolor()
    if isinstance(collection, collections.PathCollection):
        xy = _in_data_units(axes, collection.get_offset_transform(), collection.get_offsets())
        if (shows := _can_be_seen(axes, collection, len(xy))).any():
            _add_layer(panel, "points", xy[shows], np.resize(colours, (len(xy), 4))[shows])
    elif isinstance(collection, collections.LineCollection | collections.PolyCollection):
        transform = collection.get_transform()
        paths = [path.vertices for path in collection.get_paths() if np.size(path.vertices)]
        outlines = [_in_data_units(axes, transform, path) for path in paths]
        if isinstance(collection, collections.LineCollection):
            _add_stems(panel, outlines, collection.get_edgecolor())
            for segment in outlines[:MAX_GUIDES]:
                _add_straight(panel, segment)
            return
        for outline in outlines[:MAX_GUIDES]:
            _add_shading(panel, outline)
            _add_steps(panel, outline, colours[:1])


def _can_be_seen(axes: Any, points: Any, count: int) -> Any:
    """Mark the points that have a size, and a face or an edge that stands out from an empty background."""
    others = (collection for collection in axes.collections if type(collection) is not type(points))
    is_empty = not (axes.images or axes.patches or any(others))
    stands_out = np.zeros(count, bool)
    for colours in (points.get_facecolor(), points.get_edgecolor()):
        rgba = np.resize(colours, (count, 4))
        differs = np.abs(rgba[:, :3] - axes.get_facecolor()[:3]).max(axis=1, initial=0) > 0.01
        stands_out |= (rgba[:, 3] > 0) & (differs | (not is_empty))
    return stands_out & (np.resize(points.get_sizes(), count) > 0)


def _add_shading(panel: Panel, outline: Any) -> None:
    x, y = np.clip(outline, (panel.x.low, panel.y.low), (panel.x.high, panel.y.high)).T
    if len(panel.shaded) < MAX_GUIDES:
        panel.shaded.append(float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2))


def _add_steps(panel: Panel, outline: Any, colour: Any) -> None:
    """Add the bars that an outline encloses, if it only climbs and runs as a histogram does."""
    moves = np.diff(outline, axis=0) != 0
    # The move that closes a shape may be slanted.
    if not 3 <= len(moves) <= 4 * MAX_STEPS or moves.all(axis=1).sum() > 1:
        return
    for sideways, (x, y) in ((False, outline.T), (True, outline.T[::-1])):
        edges: Any = np.unique(x)
        heights = np.zeros(max(edges.size - 1, 0))
        for run in np.flatnonzero((np.diff(y) == 0) & (np.diff(x) != 0)):
            left, right = np.searchsorted(edges, np.sort(x[run : run + 2]))
            heights[left:right] = np.maximum(heights[left:right], y[run])
        tops = np.column_stack([(edges[:-1] + edges[1:]) / 2, heights])
        _add_layer(panel, "steps", tops, colour, np.diff(edges), sideways=sideways)


def _add_patches(panel: Panel, axes: Any, shapes: list[Any]) -> None:
    containers = [container for container in axes.containers if isinstance(container, BarContainer)]
    owners = {id(bar): container for container in containers for bar in container}
    bar_sets: dict[int, list[Any]] = {}
    for patch in shapes:
        if isinstance(patch, patches.Rectangle):
            if patch.get_data_transform() == axes.transData:
                bar_sets.setdefault(id(owners.get(id(patch))), []).append(patch)
        elif isinstance(patch, patches.Polygon | patches.StepPatch):
            outline = _in_data_units(axes, patch.get_transform(), patch.get_path().vertices)
            _add_steps(panel, outline, [patch.get_facecolor()])
            if patch.get_fill():
                _add_shading(panel, outline)
    for bars in sorted(bar_sets.values(), key=lambda bars: bars[0].get_zorder()):
        sideways = getattr(owners.get(id(bars[0])), "orientation", "") == "horizontal"
        boxes = np.array([bar.get_bbox().bounds for bar in bars], dtype=float)
        start, base, width, length = boxes[:, [1, 0, 3, 2]].T if sideways else boxes.T
        tops = np.column_stack([start + width / 2, length])
        colours = [bar.get_facecolor() if bar.get_fill() else bar.get_edgecolor() for bar in bars]
        _add_layer(panel, "bars", tops, colours, np.abs(width), base, sideways)
        is_solid = all(bar.get_facecolor()[3] == 1 for bar in bars)
        panel.layers[-1] = replace(panel.layers[-1], is_solid=is_solid)


def _add_box(panel: Panel, corners: Any, median: Any) -> None:
    sideways = bool(median[0, 0] == median[1, 0])
    across, along = (1, 0) if sideways else (0, 1)
    # A box starts at one quartile and is half way round at the other. A notch may reach past both.
    low, high = sorted(float(corners[i, along]) for i in (0, len(corners) // 2))
    if len(panel.boxes) < MAX_GUIDES:
        quartiles = (low, float(median[0, along]), high)
        panel.boxes.append(Box(float(median[:, across].mean()), quartiles, sideways))
