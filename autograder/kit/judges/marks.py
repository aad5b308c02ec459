"""Find data among the marks of one panel, however a library laid them out.

Marks outside the limits of the axes do not count. To find those too, use `lift_limits`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import scipy
from dateutil import parser

from ..protocol import BASE, COLOUR, MAX_MARKS, WIDTH, Box, Panel, PlotAxis, PlotLayer, X, Y
from .evidence import Floats

TOLERANCE = 1e-6
MAX_POINTS = MAX_MARKS // 4
MAX_BAR_SETS = 40
# Fewer bars or stems than this read as marks of their own, and not as shading.
FEWEST_STRIPS = 30
# A line of up to this many points beside bars is an error bar or its cap.
LONGEST_ERROR_BAR = 8
# What a date's label leaves out is filled in differently from these two.
DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))
# Whether a label gives the year, the month and the day. The fullest come first.
LABEL_FORMS = ((1, 1, 1), (0, 1, 1), (1, 1, 0), (0, 1, 0), (1, 0, 0))


def lift_limits(panel: Panel) -> Panel:
    x, y = (replace(axis, low=-np.inf, high=np.inf) for axis in (panel.x, panel.y))
    return replace(panel, x=x, y=y)


def orient_axes(panel: Panel, sideways: bool) -> tuple[PlotAxis, PlotAxis]:
    """Give the axis along which marks stand, and the one that measures them."""
    return (panel.y, panel.x) if sideways else (panel.x, panel.y)


def _within_limits(values: Any, axis: PlotAxis, reach: Any = 0.0) -> Any:
    margin = reach + 1e-9 * (axis.high - axis.low if axis.scale == "linear" else np.abs(values))
    return (axis.low - margin <= values) & (values <= axis.high + margin)


def _in_view(rows: Floats, panel: Panel, sideways: bool) -> Any:
    along, across = orient_axes(panel, sideways)
    tips = _within_limits(rows[:, Y] + rows[:, BASE], across)
    is_empty_bar = (rows[:, WIDTH] > 0) & (rows[:, Y] == 0)
    return _within_limits(rows[:, X], along, rows[:, WIDTH] * 0.499) & (tips | is_empty_bar)


def join_rows(layers: Sequence[PlotLayer]) -> Floats:
    """Put the layers' marks in one array, without those that have no finite place."""
    rows = np.concatenate([np.zeros((0, 5)), *(layer.rows for layer in layers)])
    return np.asarray(rows[(np.abs(rows) < 1e150).all(axis=1)])


def _gather_rows(panel: Panel, kinds: Sequence[str], sideways: bool) -> Floats:
    layers = [layer for layer in panel.layers if layer.kind in kinds]
    return join_rows([layer for layer in layers if layer.sideways == sideways])


def _as_dates(array: Any) -> Any:
    """Give the values as dates, if they are dates or spell them; otherwise None."""
    if (kind := pd.api.types.infer_dtype(array)) == "period":
        return pd.PeriodIndex(array).to_timestamp()
    if kind in ("datetime64", "datetime", "date", "string"):
        with suppress(ValueError):
            return pd.to_datetime(array, format="ISO8601", utc=True).tz_localize(None)
    return None


def as_coordinates(values: Any) -> Floats:
    """Turn numbers and dates into places, as Matplotlib does."""
    array = np.ravel(values)
    if (dates := _as_dates(array)) is not None:
        return np.asarray((dates - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1))
    return np.asarray(array, dtype=float)


def _list_placings(values: Any, axis: PlotAxis) -> Iterator[tuple[Floats, bool]]:
    """List each way in which the values can stand on this axis, and whether it is by their names."""
    array, is_dated = np.asarray(values), axis.period or axis.has_dates
    if is_dated and array.dtype.kind in "iuf" and np.isin(array, range(1000, 3000)).all():
        # A year may be drawn as its first day.
        array = (array.astype(int) - 1970).astype("M8[Y]").astype("M8[s]")
    if axis.period and (dates := _as_dates(array)) is not None:
        with suppress(ValueError, TypeError):
            yield np.asarray(dates.to_period(axis.period).asi8, float), False
    # Categories have no place but that of their names.
    with suppress(ValueError, TypeError):
        yield as_coordinates(array), False
    if not axis.names:
        return
    codes, distinct = pd.factorize(array)
    for found in _find_names(distinct, axis):
        # A long axis labels only some of its bars, and the others follow in order.
        offsets = {position - i for i, position in enumerate(found) if position is not None}
        if len(offsets) == 1 and len(found) - found.count(None) >= 2:
            found = [i + min(offsets) for i in range(len(found))]
        if None not in found:
            yield np.array(found, float)[codes], True


def _find_names(values: Any, axis: PlotAxis) -> Iterator[list[float | None]]:
    """Find the position of each value's label, read as text or a number, and then as a date."""
    by_name = {read_name(name): position for position, name in axis.names}
    yield [by_name.get(read_name(value)) for value in values]
    if (dates := _as_dates(values)) is None:
        return
    keys = [[_make_date_key(date, form) for form in LABEL_FORMS] for date in dates]
    for day_first in (False, True):
        by_date = {_read_date(name, day_first): position for position, name in axis.names}
        yield [next((by_date[key] for key in own if key in by_date), None) for own in keys]


def read_name(name: Any) -> float | str:
    text = str(name).strip().casefold()
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return text


def _make_date_key(date: datetime, form: Sequence[int]) -> tuple[Any, ...]:
    """Give the time, and those of the year, month and day that `form` marks."""
    return date.time(), *np.multiply((date.year, date.month, date.day), form)


def _read_date(name: str, day_first: bool) -> tuple[Any, ...]:
    """Give the key of a label such as "Sep 6", which may leave out a part of its date."""
    try:
        one, other = (parser.parse(name, default=day, dayfirst=day_first) for day in DEFAULTS)
    except (ValueError, OverflowError):
        return ()
    return _make_date_key(one, np.equal(one.timetuple()[:3], other.timetuple()[:3]).tolist())


def mark_drawable(x: Any, y: Any) -> Any:
    if len(x) != len(y) or len(x) > MAX_POINTS:
        raise ValueError(f"x and y must have one length, of at most {MAX_POINTS:,}")
    return ~(pd.isna(np.asarray(x)) | pd.isna(np.asarray(y)))


def find_colours(panel: Panel, x: Any, y: Any, styles: Sequence[str]) -> Iterator[Floats]:
    """For each way to read the panel, give the colour of the mark at each point, or else `nan`."""
    keep = mark_drawable(x, y)
    x, y = np.asarray(x)[keep], np.asarray(y)[keep]
    kinds = [*styles, "steps"] if "bars" in styles else styles
    # Bars on their side may be asked for by category and length, or as they lie.
    for sideways, first, second in ((False, x, y), (True, x, y), (True, y, x)):
        rows = _gather_rows(panel, kinds, sideways)
        if not len(rows := rows[_in_view(rows, panel, sideways)]):
            continue
        along, across = orient_axes(panel, sideways)
        for xs, by_name in _list_placings(first, along):
            places = [_snap_to_labels(rows, xs, along) if by_name else rows[:, X]]
            if rows[:, WIDTH].any():
                # With `align="edge"`, a bar starts at its value.
                places.append(rows[:, X] - rows[:, WIDTH] / 2)
            for ys, _ in _list_placings(second, across):
                for at in places:
                    found = _find_last_marks(np.c_[xs, ys], np.c_[at, rows[:, Y]])
                    yield np.append(rows[:, COLOUR], np.nan)[found]


def _snap_to_labels(rows: Floats, wanted: Floats, axis: PlotAxis) -> Floats:
    """Move each mark to the label that it stands beside, as grouped bars and jittered points do."""
    named, at = np.array([position for position, _ in axis.names]), rows[:, X]
    rounded = at.round() if np.all(named == named.round()) else at
    places = np.union1d(named, wanted)
    nearest = places[np.searchsorted((places[1:] + places[:-1]) / 2, at)]
    reach = np.diff(places).min() / 2 if len(places) > 1 else 0.5
    return np.where((rows[:, WIDTH] > 0) & (np.abs(at - nearest) <= reach), nearest, rounded)


def _find_last_marks(wanted: Floats, drawn: Floats) -> Any:
    """Give the index of the mark that lies on top at each point, or -1."""
    unit = np.maximum(np.abs(wanted).max(axis=0, initial=0), 1e-12)
    distinct, first = np.unique(drawn[::-1], axis=0, return_index=True)
    last = np.append(len(drawn) - 1 - first, -1)
    tree = scipy.spatial.KDTree(distinct / unit)
    near = tree.query(wanted / unit, [1, 2], distance_upper_bound=TOLERANCE)[1]
    return last[near].max(axis=1)


def has_points(panel: Panel, x: Any, y: Any, styles: Sequence[str]) -> bool:
    return any(np.isfinite(colours).all() for colours in find_colours(panel, x, y, styles))


def drop_zigzags(panel: Panel, x: Any) -> Panel:
    """If `x` rises, leave out each line through just so many points that doubles back on its way."""
    x = np.asarray(x)[~pd.isna(np.asarray(x))]

    def zigzags(layer: PlotLayer) -> bool:
        steps = np.diff(layer.rows[:, X])
        return len(layer.rows) == len(x) > 2 and steps.min() < 0 < steps.max()

    with suppress(ValueError, TypeError):
        if np.all(np.diff(as_coordinates(x)) > 0):
            kept = [layer for layer in panel.layers if layer.kind != "line" or not zigzags(layer)]
            return replace(panel, layers=kept)
    return panel


def drop_covered_bars(panel: Panel, share: float = 0.999) -> Panel:
    """Leave out each bar that is behind another at this share of its length."""
    layers: list[PlotLayer] = []
    # For each place and width, the two ends of the solid bars that are in front.
    in_front: dict[tuple[Any, ...], list[tuple[float, float]]] = {}
    for layer in reversed(panel.layers):
        if layer.kind == "bars":
            kept = []
            for row in layer.rows[::-1].tolist():
                ends, spot = (row[BASE], row[BASE] + row[Y]), row[BASE] + share * row[Y]
                others = in_front.setdefault((layer.sideways, row[X], round(row[WIDTH], 9)), [])
                if not any(min(other) < spot < max(other) and other != ends for other in others):
                    kept.append(row)
                if layer.is_solid:
                    others.append(ends)
            layer = replace(layer, rows=np.reshape(kept[::-1], (-1, 5)))
        layers.append(layer)
    return replace(panel, layers=layers[::-1])


def list_data_layers(panel: Panel) -> list[PlotLayer]:
    """List the layers that hold data, without guides, error bars and the outlines of shading."""
    layers = [replace(layer, rows=join_rows([layer])) for layer in panel.layers]
    bars = [layer for layer in layers if layer.kind == "bars" and layer.rows[:, Y].any()]
    if any(is_binned(layer, panel) for layer in bars):
        # A curve over a histogram is each library's own estimate.
        return bars
    lines = [
        layer
        for layer in layers
        if layer.kind == "line"
        and len(layer.rows) > (LONGEST_ERROR_BAR if bars else 1)
        and (len(layer.rows) > 2 or np.ptp(layer.rows[:, :2], axis=0).all())
    ]
    points = [layer for layer in layers if layer.kind == "points" and len(layer.rows)]
    if not (bars or lines or points):
        return [layer for layer in layers if layer.kind == "steps" and len(layer.rows) > 2][:1]
    # What a violin has besides its shape is no plot of the data.
    return [] if panel.shaded and not (bars or lines) else [*bars, *points, *lines]


def is_binned(layer: PlotLayer, panel: Panel) -> bool:
    """Whether these are bars that touch, on an axis of numbers."""
    if layer.kind not in ("bars", "steps") or len(layer.rows) < 2:
        return False
    centre, width = layer.rows[:, X], layer.rows[:, WIDTH]
    touch = np.allclose(np.diff(centre), (width[1:] + width[:-1]) / 2, 1e-6, 0)
    return touch and not has_categories(centre, orient_axes(panel, layer.sideways)[0])


def has_categories(positions: Floats, axis: PlotAxis) -> bool:
    """Whether each mark stands beside a name at a whole number, as categories are laid out."""
    named = [position for position, _ in axis.names]
    is_numbered = bool(named) and named == list(range(len(named))) and not axis.period
    return is_numbered and bool(np.isin(positions.round(), named).all())


def sort_sample(values: Any) -> Floats:
    numbers = as_coordinates(values)
    return np.sort(numbers[np.isfinite(numbers)])


@dataclass(frozen=True)
class Distribution:
    """A sample, as far as it is known: groups of its values in order, each between two bounds."""

    lows: Floats
    highs: Floats
    # The share of the sample below each group, and then 1.
    shares: Floats
    tolerance: float

    @staticmethod
    def of_sample(values: Any) -> "Distribution":
        sample = sort_sample(values)
        shares = np.linspace(0, 1, len(sample) + 1)
        return Distribution(sample, sample, shares, 0.01 / max(len(sample), 1))

    def is_counted_by(self, bars: Floats) -> bool:
        """Whether the bars can be its histogram. A value on an edge may go to either side."""
        if not len(self.lows) or len(bars) < min(3, len(np.unique(self.lows))):
            return False
        centre, height, width = bars[:, :3].T
        low, high = measure_span(bars)
        margin = TOLERANCE * (np.abs(self.highs).max() + 1e-9)
        # Each edge between two bins lies in the gap between their bars, which may also overlap.
        starts = np.minimum((centre + width / 2)[:-1], (centre - width / 2)[1:])
        starts, ends = np.r_[low, starts, high], np.r_[low, (centre - width / 2)[1:], high]
        least = self.shares[np.searchsorted(self.highs, starts - margin)] - self.tolerance
        most = self.shares[np.searchsorted(self.lows, ends + margin)] + self.tolerance
        # The heights are counts or densities.
        masses = (mass for mass in (height, height * width) if mass.sum() > 0)
        belows = (np.r_[0, np.cumsum(mass)] / mass.sum() for mass in masses)
        return any(np.all((least <= below) & (below <= most)) for below in belows)


def list_bar_sets(panel: Panel) -> Iterator[Floats]:
    """List each set of bars that is in view and could be one histogram, from left to right."""
    for sideways in (False, True):
        layers = [layer for layer in panel.layers if layer.sideways == sideways]
        sets = [join_rows([layer]) for layer in layers if layer.kind in ("bars", "steps")]
        del sets[MAX_BAR_SETS:]
        for kind in ("bars", "stems", "steps"):
            rows = _gather_rows(panel, [kind], sideways)
            # A second histogram, or a marker line, has another colour.
            colours = np.unique(rows[:, COLOUR])[:10]
            sets += [_merge_bars(rows), *(rows[rows[:, COLOUR] == colour] for colour in colours)]
        for rows in sets:
            if len(rows) and (_in_view(rows, panel, sideways) | (rows[:, Y] == 0)).all():
                yield rows[np.argsort(rows[:, X])]


def _merge_bars(rows: Floats) -> Floats:
    """Merge bars that are stacked, or laid over one another, into single bars up to the highest top."""
    tops = rows.copy()
    tops[:, Y], tops[:, BASE] = rows[:, Y] + rows[:, BASE], 0
    tops = tops[np.argsort(-tops[:, Y])]
    places = np.round(tops[:, X] / (np.abs(tops[:, X]).max(initial=0) or 1), 12)
    return np.asarray(tops[np.unique(places, return_index=True)[1]])


def measure_span(bars: Floats) -> tuple[float, float]:
    """Give a histogram's outer edges. A bar that is narrower than its bin may stand anywhere in it."""
    centre, half = bars[[0, -1], X], bars[[0, -1], WIDTH] / 2
    gaps = np.diff(bars[:, X])
    if not np.allclose(gaps, (bars[1:, WIDTH] + bars[:-1, WIDTH]) / 2):
        half = np.maximum(gaps[[0, -1]] - half, half)
    return centre[0] - half[0], centre[1] + half[1]


def has_box(panel: Panel, sample: Floats, label: Any = None) -> bool:
    """Whether a box has the median and quartiles of a sorted sample, and this label if one is given."""
    for box in panel.boxes:
        along, across = orient_axes(panel, box.sideways)
        ways = [np.percentile(sample, [25, 50, 75])]
        if across.scale == "log" and sample[0] > 0:
            # On a log scale, seaborn takes the quartiles of the logarithms.
            ways.append(np.exp(np.percentile(np.log(sample), [25, 50, 75])))
        if (
            any(np.allclose(box.quartiles, way, 0, TOLERANCE * np.abs(way).max()) for way in ways)
            and _within_limits(np.array(box.quartiles), across).all()
            and _within_limits(box.position, along)
            and (label is None or _is_labelled(box, panel, label))
        ):
            return True
    return False


def _is_labelled(box: Box, panel: Panel, label: Any) -> bool:
    ways = _list_placings([label], orient_axes(panel, box.sideways)[0])
    at_name = any(by_name and abs(at[0] - box.position) < 0.5 for at, by_name in ways)
    # A box in a panel of its own may be named by the title.
    return at_name or (len(panel.boxes) == 1 and str(label).casefold() in panel.title.casefold())


def list_lines(panel: Panel) -> list[Floats]:
    """List the points of each line."""
    return [join_rows([layer])[:, :2] for layer in panel.layers if layer.kind == "line"]


def has_line(panel: Panel, line: tuple[float, float]) -> bool:
    """Whether a piece of the straight line with this intercept and slope is in view."""
    intercept, slope = line
    for x, y in (points.T for points in list_lines(panel)):
        if len(set(x)) > 1 and np.allclose(y, intercept + slope * x, 1e-5, 1e-9 * (1 + np.ptp(y))):
            ends = max(x.min(), panel.x.low), min(x.max(), panel.x.high)
            low, high = sorted(intercept + slope * end for end in ends)
            if ends[0] < ends[1] and low <= panel.y.high and panel.y.low <= high:
                return True
    return False


def list_guides(panel: Panel, axis: str) -> list[float]:
    """List the places of the straight lines that cross the x or the y axis at a right angle."""
    return panel.vertical_lines if axis == "x" else panel.horizontal_lines


def has_guide(panel: Panel, value: Any, axis: str) -> bool:
    return any(
        np.isclose(list_guides(panel, axis), at, TOLERANCE, 1e-9).any()
        and _within_limits(at[0], getattr(panel, axis))
        for at, _ in _list_placings([value], getattr(panel, axis))
    )


def measure_shading(panel: Panel) -> float:
    """Measure the area of the filled regions, or else of many thin bars or stems, or give `nan`."""
    if panel.shaded:
        return sum(panel.shaded)
    strips = _gather_rows(panel, ["bars", "stems"], sideways=False)
    if len(places := np.unique(strips[:, X])) < FEWEST_STRIPS:
        return np.nan
    return float(np.median(np.diff(places)) * np.abs(strips[:, Y]).sum())
