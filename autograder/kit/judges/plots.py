"""Judge a plot by the data that it shows, and by what is added to them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy
from dateutil import parser

from ..answers import Plot
from ..protocol import BASE, COLOUR, MAX_MARKS, WIDTH, Box, Panel, PlotAxis, PlotLayer, X, Y
from ..verdicts import Facts, Failure, Mistake, Mistakes
from ..wording import count, show
from .evidence import Floats

TOLERANCE = 1e-6
DateKey = tuple[Any, ...]
# What a label leaves out is filled in differently from these two.
DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def _as_dates(array: Any) -> Any:
    """Give the values as dates, if they are dates or spell them; otherwise None."""
    if (kind := pd.api.types.infer_dtype(array)) == "period":
        return pd.PeriodIndex(array).to_timestamp()
    if kind in ("datetime64", "datetime", "date", "string"):
        with suppress(ValueError):
            return pd.to_datetime(array, format="ISO8601", utc=True).tz_localize(None)
    return None


def coordinates(values: Any) -> Floats:
    """Turn numbers and dates into places, as Matplotlib does."""
    array = np.ravel(values)
    if (dates := _as_dates(array)) is not None:
        return np.asarray((dates - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1))
    return np.asarray(array, dtype=float)


def _are_years(array: Any) -> bool:
    return array.dtype.kind in "iuf" and bool(np.isin(array, range(1000, 3000)).all())


def list_placings(values: Any, axis: PlotAxis) -> Iterator[tuple[Floats, bool]]:
    """List each way in which the values can stand on this axis, and whether it is by their names."""
    array = np.asarray(values)
    if (axis.period or axis.has_dates) and _are_years(array):
        # A year may be drawn as its first day.
        array = (array.astype(int) - 1970).astype("M8[Y]").astype("M8[s]")
    if axis.period and (dates := _as_dates(array)) is not None:
        with suppress(ValueError, TypeError):
            yield np.asarray(dates.to_period(axis.period).asi8, float), False
    # Categories have no place but that of their names.
    with suppress(ValueError, TypeError):
        yield coordinates(array), False
    if not axis.names:
        return
    codes, distinct = pd.factorize(array)
    for found in _find_named_positions(distinct, axis.names):
        # A long axis labels only some of its bars, and the others follow in order.
        offsets = {position - i for i, position in enumerate(found) if position is not None}
        if len(offsets) == 1 and len(found) - found.count(None) >= 2:
            found = [i + min(offsets) for i in range(len(found))]
        if None not in found:
            yield np.array(found, float)[codes], True


def _find_named_positions(
    values: Any, names: list[tuple[float, str]]
) -> Iterator[list[float | None]]:
    """Find the position of each value's label, with the labels read as text or numbers, then as dates."""
    by_name = {_name_key(name): position for position, name in names}
    yield [by_name.get(_name_key(value)) for value in values]
    if (dates := _as_dates(values)) is None:
        return
    for day_first in (False, True):
        by_date = {_date_key(name, day_first): position for position, name in names}
        yield [next((by_date[k] for k in _date_keys(date) if k in by_date), None) for date in dates]


def _name_key(name: Any) -> float | str:
    text = str(name).strip().casefold()
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return text


def _date_key(name: str, day_first: bool) -> DateKey:
    """Give the year, month, day and time in a label, with None for what it leaves out, as "Sep 6" does."""
    try:
        one, other = (
            parser.parse(name, default=default, dayfirst=day_first) for default in DEFAULTS
        )
    except (ValueError, OverflowError):
        return ()
    pairs = zip(one.timetuple()[:3], other.timetuple()[:3], strict=True)
    return (*(part if part == again else None for part, again in pairs), one.time())


def _date_keys(date: Any) -> Iterator[DateKey]:
    """Yield the labels that can stand for a date, the fullest first."""
    year, month, day = date.year, date.month, date.day
    for parts in (
        (year, month, day),
        (None, month, day),
        (year, month, None),
        (None, month, None),
        (year, None, None),
    ):
        yield (*parts, date.time())


def within_limits(values: Any, axis: PlotAxis, reach: Any = 0.0) -> Any:
    margin = reach + 1e-9 * (axis.high - axis.low if axis.scale == "linear" else np.abs(values))
    return (axis.low - margin <= values) & (values <= axis.high + margin)


def orient_axes(panel: Panel, sideways: bool) -> tuple[PlotAxis, PlotAxis]:
    """Give the axis along which marks stand, and the one that measures them."""
    return (panel.y, panel.x) if sideways else (panel.x, panel.y)


def in_view(rows: Floats, panel: Panel, sideways: bool) -> Any:
    along, across = orient_axes(panel, sideways)
    tips = within_limits(rows[:, Y] + rows[:, BASE], across)
    is_empty_bar = (rows[:, WIDTH] > 0) & (rows[:, Y] == 0)
    return within_limits(rows[:, X], along, rows[:, WIDTH] * 0.499) & (tips | is_empty_bar)


def gather_rows(panel: Panel, kinds: Sequence[str], sideways: bool) -> Floats:
    layers = [layer for layer in panel.layers if layer.kind in kinds and layer.sideways == sideways]
    return finite(np.concatenate([np.zeros((0, 5)), *(layer.rows for layer in layers)]))


def finite(rows: Floats) -> Floats:
    return np.asarray(rows[(np.abs(rows) < 1e150).all(axis=1)])


Style = Literal["points", "line", "bars", "stems"]
STYLES: tuple[Style, ...] = ("points", "line", "bars", "stems")
STYLE_WORDS = {"points": "separate points", "line": "a line", "bars": "bars", "stems": "stems"}
NO_X_VALUES = "Give the x values too, or 0, 1, 2... are used."
OTHER_NAMES = "The values stand at the wrong labels. Take both from one table, in one order."
OUT_OF_VIEW = "The limits of the axes hide some of it. Widen them, or leave them unset."


def _locate_points(
    panel: Panel, x: Any, y: Any, styles: Sequence[str]
) -> Iterator[tuple[Floats, Any, Any]]:
    """Yield the rows of marks, which are in view, and for each point the last row drawn at it or -1."""
    kinds = [*styles, *(["steps"] if "bars" in styles else [])]
    # Bars on their side may be asked for by category and length, or as they lie.
    for sideways, first, second in ((False, x, y), (True, x, y), (True, y, x)):
        if not len(rows := gather_rows(panel, kinds, sideways)):
            continue
        along, across = orient_axes(panel, sideways)
        seen = in_view(rows, panel, sideways)
        for xs, by_name in list_placings(first, along):
            for ys, _ in list_placings(second, across):
                drawn = rows[:, :2].copy()
                if by_name:
                    # Grouped bars and jittered points stand beside their label.
                    drawn[:, X] = _snap_to_labels(rows, xs, along)
                found = _find_last_marks(np.column_stack([xs, ys]), drawn)
                if (found < 0).any() and rows[:, WIDTH].any():
                    # With `align="edge"`, a bar starts at its value.
                    drawn[:, X] = rows[:, X] - rows[:, WIDTH] / 2
                    if (
                        (at_edges := _find_last_marks(np.column_stack([xs, ys]), drawn)) >= 0
                    ).all():
                        found = at_edges
                yield rows, seen, found


def _snap_to_labels(rows: Floats, wanted: Floats, axis: PlotAxis) -> Floats:
    """Give each mark's place, if it is moved to the label that it stands beside."""
    named, at = np.array([position for position, _ in axis.names]), rows[:, X]
    rounded = at.round() if np.all(named == named.round()) else at
    places = np.union1d(named, wanted)
    nearest = places[np.searchsorted((places[1:] + places[:-1]) / 2, at)]
    reach = np.diff(places).min() / 2 if len(places) > 1 else 0.5
    return np.where((rows[:, WIDTH] > 0) & (np.abs(at - nearest) <= reach), nearest, rounded)


def _find_last_marks(wanted: Floats, drawn: Floats) -> Any:
    unit = np.maximum(np.abs(wanted).max(axis=0, initial=0), 1e-12)
    # Where marks lie on one another, the last one is the one that shows.
    distinct, first = np.unique(drawn[::-1], axis=0, return_index=True)
    last = np.append(len(drawn) - 1 - first, -1)
    tree = scipy.spatial.KDTree(distinct / unit)
    near = tree.query(wanted / unit, [1, 2], distance_upper_bound=TOLERANCE)[1]
    return last[near].max(axis=1)


def _mark_drawable(x: Any, y: Any) -> Any:
    if len(x) != len(y) or len(x) > MAX_MARKS // 4:
        raise ValueError(f"x and y must have one length, of at most {MAX_MARKS // 4:,}")
    return ~(pd.isna(np.asarray(x)) | pd.isna(np.asarray(y)))


def _rises(x: Any) -> bool:
    try:
        return bool(np.all(np.diff(coordinates(x)) > 0))
    except (ValueError, TypeError):
        return False


def _zigzags(layer: PlotLayer, points: int) -> bool:
    """Whether it is a line through just so many points, which doubles back on its way."""
    steps = np.diff(layer.rows[:, X])
    return (
        layer.kind == "line" and len(steps) == points - 1 and steps.min(initial=0) < 0 < steps.max()
    )


def _measure_share(
    plot: Plot, x: Any, y: Any, styles: Sequence[str], any_way: bool = False
) -> float:
    """Give the largest share of the points that one panel shows: in view, and joined in their order."""
    keep = _mark_drawable(x, y)
    x, y = np.asarray(x)[keep], np.asarray(y)[keep]
    best = 0.0
    for panel in plot.panels:
        if not any_way and _rises(x):
            panel = replace(panel, layers=[e for e in panel.layers if not _zigzags(e, len(x))])
        for _, seen, found in _locate_points(panel, x, y, styles):
            best = max(best, float(np.mean((found >= 0) & (seen[found] | any_way))))
            if best == 1:
                return best
    return best


def judge_points(plot: Plot, styles: Sequence[Style], points: Any, mistakes: Mistakes) -> None:
    x, y = points
    if plot.note_data(lambda one: _measure_share(one, x, y, styles) == 1):
        return
    if _measure_share(plot, x, y, styles, any_way=True) == 1:
        if _rises(x) and any(_zigzags(e, len(x)) for panel in plot.panels for e in panel.layers):
            hint = "A line joins the points in the order that they come in. Sort them by x first."
            raise Failure(f"The line in {plot.call} goes back and forth.", hint)
        raise Failure(f"{plot.call} draws the right data, but not all of it shows.", OUT_OF_VIEW)
    if _measure_share(plot, x, y, STYLES, any_way=True) == 1:
        wanted = " or ".join(STYLE_WORDS[style] for style in styles)
        raise Failure(
            f"{plot.call} draws the right data in another style.", f"Draw it as {wanted}."
        )
    shown = round(_measure_share(plot, x, y, STYLES, any_way=True) * len(x))
    layers = [layer for panel in plot.panels for layer in _list_data_layers(panel)]
    drawn = len({(at, height) for layer in layers for at, height in layer.rows[:, :2].tolist()})

    def is_drawn(other_x: Any, other_y: Any) -> bool:
        """Whether these points are all there, and account for the plot as the right ones don't."""
        return (
            len(other_x) >= max(shown, min(drawn, len(x)))
            and _measure_share(plot, other_x, other_y, STYLES, any_way=True) == 1
        )

    fitting = [mistake for mistake in mistakes if mistake.is_example and is_drawn(*mistake.wrong)]
    problem, hint = f"{plot.call} does not show the points x = {show(x)}, y = {show(y)}.", ""
    if is_drawn(y, x):
        hint = "The axes are swapped. The horizontal values come first."
    elif is_drawn(np.arange(len(y)), y):
        is_named = any(axis.names for panel in plot.panels for axis in (panel.x, panel.y))
        hint = OTHER_NAMES if is_named else NO_X_VALUES
    elif shown >= len(x) / 2 and not fitting:
        problem += f" It shows {shown:,} of them. Look for what leaves the others out."
    plot.fail(problem, hint, sorted(fitting, key=lambda mistake: -len(mistake.wrong[0])))


def _list_colourings(plot: Plot, x: Any, y: Any) -> Iterator[Floats]:
    for panel in plot.panels:
        for styles in (["points"], ["bars"], ["stems"], ["line"]):
            for rows, _, found in _locate_points(panel, x, y, styles):
                if (found >= 0).all():
                    yield rows[found, COLOUR]


def _is_drawn_over(plot: Plot, points: int) -> bool:
    layers = (layer for panel in plot.panels for layer in panel.layers)
    return len({layer.rows[0, COLOUR] for layer in layers if len(layer.rows) == points > 0}) > 1


def judge_colours(plot: Plot, x: Any, y: Any, groups: Any, mistakes: Sequence[Mistake]) -> None:
    keep = _mark_drawable(x, y)
    colourings = list(_list_colourings(plot, np.asarray(x)[keep], np.asarray(y)[keep]))

    def coloured(by: Any) -> bool:
        codes = pd.factorize(np.asarray(by)[keep])[0]
        return any(np.array_equal(codes, pd.factorize(colouring)[0]) for colouring in colourings)

    if coloured(groups):
        return
    if not colourings:
        judge_points(plot, STYLES, (x, y), [])
    wanted = len(set(np.asarray(groups)[keep].tolist()))
    used = max((len(set(colouring)) for colouring in colourings), default=1)
    if used == wanted:
        usual = "Some marks have another group's colour. Check the condition that picks the colour."
    elif used > wanted:
        usual = f"There are {used:,} colours for {count(wanted, 'group')}. Colour by the group."
    elif used == 1 and _is_drawn_over(plot, len(colourings[0])):
        usual = "Each colour draws all of the points, so the last hides the rest. Pick each group's rows."
    else:
        usual = "Give each group one colour of its own, for instance by drawing them one by one."
    fitting = [mistake for mistake in mistakes if coloured(mistake.wrong)]
    plot.fail(f"{plot.call} has colours that do not tell the groups apart.", usual, fitting)


MAX_BAR_SETS = 40


def _sort_sample(values: Any) -> Floats:
    numbers = coordinates(values)
    return np.sort(numbers[np.isfinite(numbers)])


def _list_bar_sets(panel: Panel) -> Iterator[tuple[Floats, bool]]:
    """List each set of bars that could be one histogram, from left to right, and whether it is in view."""
    for sideways in (False, True):
        layers = [layer for layer in panel.layers if layer.sideways == sideways]
        sets = [finite(layer.rows) for layer in layers if layer.kind in ("bars", "steps")]
        del sets[MAX_BAR_SETS:]
        for kind in ("bars", "stems", "steps"):
            rows = gather_rows(panel, [kind], sideways)
            # A second histogram, or a marker line, has another colour.
            colours = np.unique(rows[:, COLOUR])[:10]
            sets += [_merge_bars(rows), *(rows[rows[:, COLOUR] == colour] for colour in colours)]
        for rows in sets:
            if len(rows):
                seen = in_view(rows, panel, sideways) | (rows[:, Y] == 0)
                yield rows[np.argsort(rows[:, X])], bool(seen.all())


def _merge_bars(rows: Floats) -> Floats:
    """Merge bars that are stacked, or laid over one another, into single bars up to the highest top."""
    tops = rows.copy()
    tops[:, Y], tops[:, BASE] = rows[:, Y] + rows[:, BASE], 0
    tops = tops[np.argsort(-tops[:, Y])]
    places = np.round(tops[:, X] / (np.abs(tops[:, X]).max(initial=0) or 1), 12)
    return np.asarray(tops[np.unique(places, return_index=True)[1]])


def _measure_span(rows: Floats) -> tuple[float, float]:
    centre, width = rows[:, X], rows[:, WIDTH]
    gaps = np.diff(centre)
    if np.allclose(gaps, (width[1:] + width[:-1]) / 2):
        return centre[0] - width[0] / 2, centre[-1] + width[-1] / 2
    # A bar that is narrower than its bin may stand anywhere in it.
    first, last = np.maximum(gaps[[0, -1]] - width[[0, -1]] / 2, width[[0, -1]] / 2)
    return centre[0] - first, centre[-1] + last


def _is_histogram(rows: Floats, ordered: Floats) -> bool:
    """Whether the bars count the sample, in any bins. A value on an edge may go to either side."""
    if not len(ordered) or len(rows) < min(3, 1 + int(np.count_nonzero(np.diff(ordered)))):
        return False
    centre, height, width = rows[:, :3].T
    margin = TOLERANCE * (np.abs(ordered).max() + 1e-9)
    fewest = np.searchsorted(ordered, (centre + width / 2)[:-1] - margin)
    most = np.searchsorted(ordered, (centre - width / 2)[1:] + margin)
    low, high = _measure_span(rows)
    if ordered[0] < low - margin or ordered[-1] > high + margin:
        return False
    for mass in (height, height * width):
        if mass.sum() > 0:
            below = np.cumsum(mass)[:-1] / mass.sum() * len(ordered)
            if np.all((np.minimum(fewest, most) - 0.01 <= below) & (below <= most + 0.01)):
                return True
    return False


def _has_edges(rows: Floats, edges: Any) -> bool:
    if edges is None:
        return True
    at = coordinates(edges)
    middles = (at[:-1] + at[1:]) / 2
    return len(rows) == len(middles) and np.allclose(rows[:, X], middles, 0, 1e-6 * np.ptp(at))


def judge_histogram(plot: Plot, edges: Any, values: Any, mistakes: Sequence[Mistake]) -> None:
    sample = _sort_sample(values)

    def counting(shown: Plot, ordered: Floats) -> Iterator[tuple[Floats, bool]]:
        sets = (bars for panel in shown.panels for bars in _list_bar_sets(panel))
        return (bars for bars in sets if _is_histogram(bars[0], ordered))

    def is_right(shown: Plot) -> bool:
        # All in one bar says nothing of a sample that varies.
        return any(
            seen and _has_edges(rows, edges) and (np.count_nonzero(rows[:, Y]) > 1 or alike)
            for rows, seen in counting(shown, sample)
        )

    alike = edges is not None or np.ptp(sample) == 0
    if plot.note_data(is_right):
        return
    sets = [rows for panel in plot.panels for rows, _ in _list_bar_sets(panel)]
    if not any(rows[:, WIDTH].any() or len(rows) > 2 for rows in sets):
        raise Failure(f"{plot.call} has no bars.", "A histogram is drawn by `plt.hist`.")
    problem = f"The bars of {plot.call} do not count how often the values occur."
    for rows, seen in counting(plot, sample):
        if not seen:
            raise Failure(f"{plot.call} draws the histogram, but not all of it shows.", OUT_OF_VIEW)
        if not _has_edges(rows, edges):
            problem = f"The bins of {plot.call} should have the edges {show(edges)}."
            raise Failure(problem, "Give `plt.hist` those edges as its `bins`.")
        plot.fail(problem, "All the values fall in one bar. Use narrower bins.")
    fitting = [mistake for mistake in mistakes if any(counting(plot, _sort_sample(mistake.wrong)))]
    plot.fail(problem, _describe_bins(max(sets, key=len), sample), fitting)


def _describe_bins(rows: Floats, sample: Floats) -> str:
    low, high = np.round(_measure_span(rows), 12) + 0.0
    if len(rows) < 3:
        return f"A histogram of {count(len(rows), 'bar')} hides the shape. Use more bins."
    if _is_histogram(rows, sample[(low <= sample) & (sample <= high)]) or not rows[:, Y].any():
        return (
            f"Your bins run from {show(low, 3)} to {show(high, 3)}, but the values from "
            f"{show(sample[0], 3)} to {show(sample[-1], 3)}. What lies outside the bins is left out."
        )
    return "The bars count something else. Check which values you pass, and pass them unchanged."


def _is_box_of(panel: Panel, box: Box, values: Any) -> bool:
    sample = _sort_sample(values)
    ways = [np.percentile(sample, [25, 50, 75])]
    if orient_axes(panel, box.sideways)[1].scale == "log" and sample[0] > 0:
        # On a log scale, seaborn takes the quartiles of the logarithms.
        ways.append(np.exp(np.percentile(np.log(sample), [25, 50, 75])))
    return any(np.allclose(box.quartiles, way, 0, TOLERANCE * np.abs(way).max()) for way in ways)


def _find_box_problem(
    plot: Plot, samples: Mapping[Any, Any] | Sequence[Any]
) -> tuple[str, str] | None:
    boxes = [(panel, box) for panel in plot.panels for box in panel.boxes]
    if not boxes:
        return "has no box plot", "`plt.boxplot` draws one."
    named = isinstance(samples, Mapping)
    for label, values in samples.items() if isinstance(samples, Mapping) else enumerate(samples, 1):
        group = show(label) if named else f"sample {label}"
        if not (
            fitting := [(panel, box) for panel, box in boxes if _is_box_of(panel, box, values)]
        ):
            gaps = any(np.isnan(box.quartiles).any() for _, box in boxes)
            hint = (
                "A missing value leaves its box empty. Drop missing values first." if gaps else ""
            )
            return f"has no box with the median and quartiles of {group}", hint
        if named and not (fitting := [pair for pair in fitting if _is_under(label, *pair)]):
            return (
                f"does not label the box of {group} with its name",
                "Label each box with its own group.",
            )
        if not any(
            within_limits(np.array(box.quartiles), orient_axes(panel, box.sideways)[1]).all()
            and within_limits(box.position, orient_axes(panel, box.sideways)[0])
            for panel, box in fitting
        ):
            return f"draws the box of {group}, but not all of it shows", OUT_OF_VIEW
    return None


def _is_under(label: Any, panel: Panel, box: Box) -> bool:
    ways = list_placings([label], orient_axes(panel, box.sideways)[0])
    at_name = any(by_name and abs(at[0] - box.position) < 0.5 for at, by_name in ways)
    # A box in a panel of its own may be named by the title.
    return at_name or (len(panel.boxes) == 1 and str(label).casefold() in panel.title.casefold())


def judge_boxes(plot: Plot, samples: Mapping[Any, Any] | Sequence[Any]) -> None:
    if not isinstance(samples, Mapping) and np.ndim(next(iter(samples))) == 0:
        samples = [samples]
    if not plot.note_data(lambda one: _find_box_problem(one, samples) is None):
        problem, hint = _find_box_problem(plot, samples) or (
            "spreads its boxes over several figures",
            "",
        )
        plot.fail(f"{plot.call} {problem}.", hint)


# Fewer bars or stems than this read as marks of their own, and not as shading.
FEWEST_STRIPS = 30
ELSEWHERE = (
    "Some of what you add is on another figure than the data. `plt.show()` ends a figure, so it comes "
    "last; `plt.figure()`, `plt.subplots()` and a table's `.plot()` start one, so they come first."
)
SHADING = "Check where the shading starts and ends, and that it has the same heights as the curve."
TWO_ENDS = (
    "Choose two points that lie on that line, and join them with `plt.plot([x1, x2], [y1, y2])`: "
    "both x values come first."
)


def _demand(
    plot: Plot,
    met: Callable[[Panel], bool],
    problem: str,
    hint: str,
    fitting: Mistakes | None = None,
) -> None:
    """Fail unless an addition is on a figure that holds the data.

    `fitting` is given where the addition can be wrong in many ways, and not merely be missing.
    """
    if any(map(met, plot.data_panels)):
        return
    if plot.has_strays or any(map(met, plot.panels)):
        raise Failure(problem, ELSEWHERE)
    raise Failure(problem, hint, facts=None if fitting is None else Facts(fitting))


def _has_line(panel: Panel, intercept: float, slope: float, hidden_too: bool = False) -> bool:
    for layer in panel.layers:
        x, y = finite(layer.rows)[:, :2].T
        is_line = layer.kind == "line" and len(set(x)) > 1
        if is_line and np.allclose(y, intercept + slope * x, 1e-5, 1e-9 * (1 + np.ptp(y))):
            ends = max(x.min(), panel.x.low), min(x.max(), panel.x.high)
            low, high = sorted(intercept + slope * end for end in ends)
            if hidden_too or (ends[0] < ends[1] and low <= panel.y.high and panel.y.low <= high):
                return True
    return False


def judge_line(plot: Plot, wanted: tuple[float, float], mistakes: Mistakes) -> None:
    intercept, slope = wanted
    if any(_has_line(panel, intercept, slope) for panel in plot.data_panels):
        return

    def is_drawn(line: tuple[float, float]) -> bool:
        return any(_has_line(panel, *line, hidden_too=True) for panel in plot.panels)

    line = f"intercept {show(intercept)} and slope {show(slope)}"
    problem = f"{plot.call} has no straight line with {line}."
    hint = (
        OUT_OF_VIEW
        if is_drawn((intercept, slope))
        else f"{_describe_line(plot)} {TWO_ENDS}".strip()
    )
    fitting = [mistake for mistake in mistakes if is_drawn(mistake.wrong)]
    _demand(plot, lambda panel: _has_line(panel, intercept, slope), problem, hint, fitting)


def _describe_line(plot: Plot) -> str:
    """Say what the line is instead, if the plot has just one."""
    layers = [layer for panel in plot.data_panels for layer in panel.layers if layer.kind == "line"]
    if len(layers) != 1 or len(rows := finite(layers[0].rows)[:, :2]) < 2:
        return ""
    if len(rows) == 2:
        start, end = (f"({show(x)}, {show(y)})" for x, y in rows.tolist())
        return f"Your line runs from {start} to {end}."
    return f"Your line joins {len(rows):,} points, where two are enough."


def judge_mark(plot: Plot, name: str, value: Any, mistakes: Sequence[Mistake]) -> None:
    def lines(panel: Panel) -> list[float]:
        return panel.vertical_lines if name == "x" else panel.horizontal_lines

    def marked(panel: Panel, hidden_too: bool = False, value: Any = value) -> bool:
        axis = getattr(panel, name)
        return any(
            np.isclose(lines(panel), at, TOLERANCE, 1e-9).any()
            and (hidden_too or within_limits(at[0], axis))
            for at, _ in list_placings([value], axis)
        )

    kind, command = ("vertical", "axvline") if name == "x" else ("horizontal", "axhline")
    if any(map(marked, plot.data_panels)):
        return
    problem = f"{plot.call} has no {kind} line at {name} = {show(value)}."
    if any(marked(panel, hidden_too=True) for panel in plot.panels):
        hint = OUT_OF_VIEW
    elif drawn := [at for panel in plot.panels for at in lines(panel)]:
        fitting = [m for m in mistakes if any(marked(p, True, m.wrong) for p in plot.panels)]
        at = show(drawn[0] if len(drawn) == 1 else drawn, 3, 40)
        hint = f"Your line is somewhere else: at {at}."
        raise Failure(problem, hint, answer=plot.answer, symptom="mark", facts=Facts(fitting))
    elif any(panel.vertical_lines or panel.horizontal_lines for panel in plot.panels):
        hint = f"Your line runs the other way. `plt.{command}` draws a {kind} one."
    else:
        hint = f"`plt.{command}` draws one."
    _demand(plot, marked, problem, hint)


def judge_shading(plot: Plot, within: float, area: float, mistakes: Sequence[Mistake]) -> None:
    if areas := [
        shaded for shaded in map(_measure_shading, plot.data_panels) if shaded is not None
    ]:
        problem = f"{plot.call} shades an area of {show(areas[0], 3)}, not {show(area, 3)}."
        hint, fitting = SHADING, [m for m in mistakes if abs(m.wrong - areas[0]) <= within]
    else:
        fitting = []
        problem, hint = f"{plot.call} has no shaded region.", "`plt.fill_between` shades one."

    def is_right(panel: Panel) -> bool:
        return (shaded := _measure_shading(panel)) is not None and abs(shaded - area) <= within

    _demand(plot, is_right, problem, hint, fitting)


def _measure_shading(panel: Panel) -> float | None:
    """Measure the area of the filled regions or, for want of one, of many thin bars or stems."""
    if panel.shaded:
        return sum(panel.shaded)
    strips = gather_rows(panel, ["bars", "stems"], sideways=False)
    if len(places := np.unique(strips[:, X])) < FEWEST_STRIPS:
        return None
    return float(np.median(np.diff(places)) * np.abs(strips[:, Y]).sum())


def judge_scale(plot: Plot, x: str, y: str) -> None:
    axis, scale = ("x", x) if plot.data_panels[0].x.scale != x else ("y", y)
    problem = f"The {axis} axis of {plot.call} should have a {scale} scale."
    hint = f'`plt.{axis}scale("{scale}")` sets it.'
    _demand(plot, lambda panel: (panel.x.scale, panel.y.scale) == (x, y), problem, hint)


def judge_label(plot: Plot, axis: str) -> None:
    hint = f'Say what the axis shows, with `plt.{axis}label("...")`.'
    problem = f"{plot.call} has no label on its {axis} axis."
    _demand(plot, lambda panel: bool(getattr(panel, axis).label.strip()), problem, hint)
    if all(getattr(panel, axis).is_off for panel in plot.data_panels):
        raise Failure(f"The labels of {plot.call} don't show.", "Leave the axes switched on.")


def _says(text: str, words: Any) -> bool:
    """Whether the words stand whole in the text, so that "female" does not say "male"."""
    wanted = r"\s+".join(map(re.escape, str(words).split()))
    plural = "(e?s)?" if re.search(r"[^\W\d]{3}$", str(words)) else ""
    return bool(re.search(rf"(?<![^\W_]){wanted}{plural}(?![^\W_])", text, re.IGNORECASE))


def judge_title(plot: Plot, words: Sequence[Any]) -> None:
    hint = 'Say what the plot shows, with `plt.title("...")`.'
    _demand(plot, lambda panel: bool(panel.title), f"{plot.call} has no title.", hint)
    for word in words:
        if not any(_says(panel.title, word) for panel in plot.data_panels):
            raise Failure(f"The title of {plot.call} should say {show(word)}.")


def judge_legend(plot: Plot, entries: Sequence[Any]) -> None:
    hint = "A legend needs both a `label=` on what you draw and a `plt.legend()` after it."
    _demand(plot, lambda panel: bool(panel.legend), f"{plot.call} has no legend.", hint)
    listed = [text for panel in plot.data_panels for text in panel.legend]
    for entry in entries:
        if not any(_says(text, entry) for text in listed):
            raise Failure(f"The legend of {plot.call} has no entry for {show(entry)}.")


def judge_panels(plot: Plot, number: int) -> None:
    figures = [figure for figure, _ in plot.places]
    most = max(map(figures.count, figures))
    if number not in map(figures.count, figures):
        hint = "Those are separate figures. One `plt.subplots` call makes panels in one figure."
        problem = f"{plot.call} has {count(most, 'panel')} with data; it should have {number}."
        raise Failure(problem, hint if len(figures) == number else "")


# What a plot must show to be the same as another: each judges one of the other's sets of marks.
Demand = Callable[[Plot], None]
# A line of up to this many points beside bars is an error bar or its cap.
LONGEST_ERROR_BAR = 8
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
    if not panels:
        return "draws nothing"
    if not all(_list_demands(panel) for panel in panels):
        return (
            "draws a kind of plot whose data can't be read, such as a pie, a heat map or a violin"
        )
    return ""


def judge_same_plot(plot: Plot, solution: Sequence[Panel], coloured: bool = False) -> None:
    """Demand the data that the solution's plot shows, and labels on the axes that it labels."""
    if reason := why_unreadable(solution):
        raise ValueError(f"the solution {reason}")
    for panel in solution:
        for demand in _list_demands(panel):
            demand(plot)
        if coloured:
            _judge_same_colours(plot, panel)
    _refuse_surplus(plot, solution)
    judge_labels(plot, list_labelled(solution))


def list_labelled(panels: Sequence[Panel]) -> list[str]:
    """List the axes that have a label, by their names when bars and boxes stand upright."""
    upright = zip("xy", "yx" if _lies_flat(panels) else "xy", strict=True)
    return [name for name, own in upright if any(getattr(p, own).label.strip() for p in panels)]


def judge_labels(plot: Plot, labelled: Sequence[str]) -> None:
    for name, own in zip("xy", "yx" if _lies_flat(plot.data_panels) else "xy", strict=True):
        if name in labelled:
            judge_label(plot, own)


def _lies_flat(panels: Sequence[Panel]) -> bool:
    bars = [layer for panel in panels for layer in panel.layers if layer.kind == "bars"]
    boxes = [box for panel in panels for box in panel.boxes]
    return any(layer.sideways for layer in bars) or any(box.sideways for box in boxes)


def _list_demands(panel: Panel) -> list[Demand]:
    if panel.boxes:
        return [partial(judge_boxes, samples=_read_boxes(panel))]
    layers = _list_data_layers(panel)
    demands: list[Demand] = []
    for layer in layers:
        if _is_binned(layer, panel):
            demands.append(partial(_judge_same_histogram, solution=layer.rows))
        elif layer.kind == "line" and len(layers) > 1 and (line := _fit_line(layer.rows, panel)):
            demands.append(partial(_judge_same_line, line=line))
        else:
            demands.append(partial(_judge_same_points, layer=layer, panel=panel, others=layers))
    guides = (layer.rows[:, :2].T for layer in panel.layers if layer.kind == "line")
    for x, y in (guide for guide in guides if demands and guide.shape == (2, 2)):
        # A guide runs from edge to edge, as an error bar does not.
        if x[0] == x[1] and np.allclose(sorted(y), (panel.y.low, panel.y.high)):
            demands.append(partial(judge_mark, name="x", value=x[0], mistakes=()))
        elif y[0] == y[1] and np.allclose(sorted(x), (panel.x.low, panel.x.high)):
            demands.append(partial(judge_mark, name="y", value=y[0], mistakes=()))
    return demands


def _list_data_layers(panel: Panel) -> list[PlotLayer]:
    """List the layers that hold data, without guides, error bars and the outlines of shading."""
    layers = [replace(layer, rows=finite(layer.rows)) for layer in panel.layers]
    bars = [layer for layer in layers if layer.kind == "bars" and layer.rows[:, Y].any()]
    if any(_is_binned(layer, panel) for layer in bars):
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


def _is_binned(layer: PlotLayer, panel: Panel) -> bool:
    """Whether these are bars that touch, on an axis of numbers."""
    if layer.kind not in ("bars", "steps") or len(layer.rows) < 2:
        return False
    centre, width = layer.rows[:, X], layer.rows[:, WIDTH]
    touch = np.allclose(np.diff(centre), (width[1:] + width[:-1]) / 2, 1e-6, 0)
    return touch and not _has_categories(centre, orient_axes(panel, layer.sideways)[0])


def _fit_line(rows: Floats, panel: Panel) -> tuple[float, float] | None:
    """Give the intercept and slope of points that lie on one straight line over plain numbers."""
    x, y = rows[:, :2].T
    if np.ptp(x) == 0 or panel.x.period or panel.x.has_dates or _has_categories(x, panel.x):
        return None
    slope, intercept = map(float, np.polyfit(x, y, 1))
    return (
        (intercept, slope) if np.allclose(y, intercept + slope * x, 0, 1e-9 * np.ptp(y)) else None
    )


def _has_categories(positions: Floats, axis: PlotAxis) -> bool:
    """Whether each mark stands beside a name at a whole number, as categories are laid out."""
    named = [position for position, _ in axis.names]
    is_numbered = bool(named) and named == list(range(len(named))) and not axis.period
    return is_numbered and bool(np.isin(positions.round(), named).all())


def _read_axis(positions: Floats, axis: PlotAxis) -> list[Any]:
    """Turn places on an axis back into numbers, dates or names. A period has two readings."""
    if axis.period:
        periods = pd.PeriodIndex.from_ordinals(positions.round().astype(int), freq=axis.period)
        return [periods.to_timestamp(), periods.to_timestamp(how="end").normalize()]
    if axis.has_dates:
        return [np.datetime64(0, "s") + (positions * 86_400_000).round().astype("m8[ms]")]
    if not _has_categories(positions, axis):
        return [positions]
    names = np.array([name for _, name in axis.names], object)[positions.round().astype(int)]
    keys = [_name_key(name) for name in names]
    return [np.array(keys) if all(isinstance(key, float) for key in keys) else names]


def _read_boxes(panel: Panel) -> dict[Any, Any] | list[Any]:
    """Make up a sample with each box's quartiles, under its name where names tell boxes apart."""
    samples = [np.repeat(box.quartiles, [2, 1, 2]) for box in panel.boxes]
    names = dict(orient_axes(panel, panel.boxes[0].sideways)[0].names)
    labels = [names.get(round(box.position), "") for box in panel.boxes]
    are_counted = labels == [str(number) for number in range(1, len(labels) + 1)]
    if are_counted or not all(labels) or len(set(labels)) < max(len(labels), 2):
        return samples
    return dict(zip(labels, samples, strict=True))


def _judge_same_points(plot: Plot, layer: PlotLayer, panel: Panel, others: list[PlotLayer]) -> None:
    rows = layer.rows[:: len(layer.rows) // (MAX_MARKS // 4) + 1]
    if layer.kind == "bars":
        # Libraries differ in whether they draw a bar of no length.
        rows = rows[rows[:, Y] != 0]
    # A line with markers may be drawn as either.
    twins = (other for other in others if np.array_equal(other.rows[:, :2], layer.rows[:, :2]))
    styles = list(dict.fromkeys(s for twin in twins for s in SAME_STYLES.get(twin.kind, STYLES)))
    along, across = orient_axes(panel, layer.sideways)
    y = rows[:, Y] if layer.kind == "bars" else _read_axis(rows[:, Y], across)[0]
    readings = _read_axis(rows[:, X], along)
    x = next((x for x in readings if _measure_share(plot, x, y, styles) == 1), readings[0])
    judge_points(plot, styles, (np.asarray(x), np.asarray(y)), ())


def _judge_same_line(plot: Plot, line: tuple[float, float]) -> None:
    problem = f"{plot.call} has no straight line where one belongs."
    _demand(plot, lambda panel: _has_line(panel, *line), problem, TWO_ENDS)


def _judge_same_colours(plot: Plot, solution: Panel) -> None:
    """Demand that points share a colour just where the solution's do, if it has a few groups."""
    layers = [layer.rows for layer in _list_data_layers(solution) if layer.kind == "points"]
    # Beside points that are coloured by group, others are additions, such as the groups' centres.
    grouped = [rows for rows in layers if np.ptp(rows[:, COLOUR])]
    rows = np.concatenate([np.zeros((0, 5)), *(grouped or layers)])
    # Of points that lie on one another, any may be on top.
    _, first, repeats = np.unique(rows[:, :2], axis=0, return_index=True, return_counts=True)
    rows = rows[first[repeats == 1]][: MAX_MARKS // 4]
    if 1 < len(set(rows[:, COLOUR])) <= MOST_COLOURS:
        x, y = _read_axis(rows[:, X], solution.x)[0], _read_axis(rows[:, Y], solution.y)[0]
        judge_colours(plot, x, y, rows[:, COLOUR], ())


def _refuse_surplus(plot: Plot, solution: Sequence[Panel]) -> None:
    """Fail a plot that has more marks than the solution's, as one of unfiltered rows does."""

    def gather(panels: Sequence[Panel], kind: str) -> Floats:
        layers = [
            layer
            for panel in panels
            for layer in _list_data_layers(panel)
            if layer.kind == kind and not (panel.boxes or _is_binned(layer, panel))
            # A straight line beside the data is a guide, such as a diagonal.
            if not (kind == "line" and len(panel.layers) > 1 and _fit_line(layer.rows, panel))
        ]
        rows = np.concatenate([np.zeros((0, 5)), *(layer.rows for layer in layers)])
        return np.asarray(rows[rows[:, Y] != 0, :2] if kind == "bars" else rows[:, :2])

    wanted = {kind: len(gather(solution, kind)) for kind in SAME_STYLES}
    # A fitted line may have any number of points, so lines count only where they are the data.
    for kind in ("points", "bars") if wanted["points"] or wanted["bars"] else ("line",):
        drawn = len(np.unique(gather(plot.data_panels, kind), axis=0))
        if 0 < wanted[kind] < drawn:
            noun = "bar" if kind == "bars" else "point"
            plot.fail(f"{plot.call} shows {count(drawn, noun)}, where {wanted[kind]:,} belong.")


def _judge_same_histogram(plot: Plot, solution: Floats) -> None:
    def is_right(shown: Plot) -> bool:
        sets = (rows for panel in shown.panels for rows, seen in _list_bar_sets(panel) if seen)
        return any(_count_the_same(rows, solution) for rows in sets)

    if plot.note_data(is_right):
        return
    if not any(rows[:, WIDTH].any() for panel in plot.panels for rows, _ in _list_bar_sets(panel)):
        raise Failure(f"{plot.call} has no bars.", "A histogram is drawn by `plt.hist`.")
    plot.fail(f"{plot.call} has bars that do not count the values that are asked for.")


def _count_the_same(bars: Floats, solution: Floats) -> bool:
    """Whether two histograms can be of one sample, whatever their bins."""
    filled, own_filled = (int(np.count_nonzero(rows[:, Y])) for rows in (bars, solution))
    if filled < min(3, own_filled) or len(bars) < 2:
        return False
    (edges, shares, total), (own_edges, own_shares, own_total) = map(_accumulate, (bars, solution))
    if total and own_total and total != own_total:
        return False
    margin = TOLERANCE * np.abs(own_edges).max()
    if len(edges) == len(own_edges) and np.allclose(edges, own_edges, 0, margin):
        return np.allclose(shares, own_shares, 0, 1e-9)
    # The share below an edge lies between the solution's shares at the edges on either side.
    padded = np.concatenate([[0], own_shares, [1]])
    least = padded[np.searchsorted(own_edges, edges - margin)]
    most = padded[np.searchsorted(own_edges, edges + margin) + 1]
    return bool(np.all((least - 1e-9 <= shares) & (shares <= most + 1e-9)))


def _accumulate(bars: Floats) -> tuple[Floats, Floats, int]:
    """Give a histogram's edges, the share below each, and its number of values if it shows counts."""
    centre, height, width = bars[:, :3].T
    low, high = _measure_span(bars)
    edges = np.concatenate(
        [[low], (centre + width / 2 + np.roll(centre - width / 2, -1))[:-1] / 2, [high]]
    )
    is_counted = np.array_equal(height, height.round())
    is_density = not is_counted and np.isclose(height @ np.diff(edges), 1)
    mass = height * np.diff(edges) if is_density else height
    shares = np.concatenate([[0], np.cumsum(mass)]) / mass.sum()
    return edges, shares, int(height.sum()) if is_counted else 0
