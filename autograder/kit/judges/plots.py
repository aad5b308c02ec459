"""Judge a plot by its data, scales and labels. One of its panels must meet each demand."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from scipy.spatial import KDTree

from ..core.mistakes import Mistake
from ..core.student import Plot
from ..core.verdict import Failure
from ..core.wording import show
from ..protocol.probe import Panel
from .chance.laws import Floats

Style = Literal["points", "line", "bars", "stems"]
STYLES: tuple[Style, ...] = ("points", "line", "bars", "stems")
STYLE_WORDS = {"points": "separate points", "line": "a line", "bars": "bars", "stems": "stems"}
TOLERANCE = 1e-6


def _coordinates(values: Any) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind in "MO":
        from matplotlib import dates  # late, since the grader needs Matplotlib for nothing else

        array = dates.date2num(array)
    return np.asarray(array, dtype=float)


def _rows(panel: Panel, styles: Sequence[str]) -> Floats:
    rows = [row for layers in panel.layers if layers.kind in styles for row in layers.rows]
    table = np.array(rows, dtype=float).reshape(-1, 4)
    return np.asarray(table[(np.abs(table) < 1e150).all(axis=1)])


def _matches(panel: Panel, x: Any, y: Any, styles: Sequence[str]) -> list[Floats] | None:
    """For each point, the rows drawn at it; None unless all are drawn."""
    wanted, rows = np.column_stack([_coordinates(x), _coordinates(y)]), _rows(panel, styles)
    if not len(rows):
        return None
    unit = np.maximum(np.abs(wanted).max(axis=0), 1e-12)
    near = KDTree(rows[:, :2] / unit).query_ball_point(wanted / unit, TOLERANCE, return_sorted=True)
    return [rows[indices] for indices in near] if all(near) else None


def _shows(plot: Plot, x: Any, y: Any, styles: Sequence[str]) -> bool:
    return any(_matches(panel, x, y, styles) for panel in plot.panels)


def judge_data(
    plot: Plot, x: Any, y: Any, styles: Sequence[Style], mistakes: Sequence[Mistake]
) -> None:
    if _shows(plot, x, y, styles):
        return
    if _shows(plot, x, y, STYLES):
        wanted = " or ".join(STYLE_WORDS[style] for style in styles)
        raise Failure(
            f"{plot.call} draws the right data in another style.", f"Draw it as {wanted}."
        )
    known = [*mistakes, Mistake((y, x), "The axes are swapped. The horizontal values come first.")]
    known.append(Mistake((np.arange(len(y)), y), "Give the x values too, or 0, 1, 2... are used."))
    hint = next(
        (each.hint for each in known if _shows(plot, each.wrong[0], each.wrong[1], STYLES)), ""
    )
    advice = "" if hint else " Draw all the values that the function is given."
    raise Failure(
        f"{plot.call} does not show the points x = {show(x)}, y = {show(y)}.{advice}", hint
    )


def judge_line(plot: Plot, intercept: float, slope: float, mistakes: Sequence[Mistake]) -> None:
    def drawn(intercept: float, slope: float) -> bool:
        lines = [m.rows for panel in plot.panels for m in panel.layers if m.kind == "line"]
        points = [np.array(rows)[:, :2].T for rows in lines if len({row[0] for row in rows}) > 1]
        return any(np.allclose(y, intercept + slope * x, 1e-5, 1e-9) for x, y in points)

    if not drawn(intercept, slope):
        hint = next((each.hint for each in mistakes if drawn(*each.wrong)), "")
        line = f"intercept {show(intercept)} and slope {show(slope)}"
        raise Failure(f"{plot.call} has no straight line with {line}.", hint)


def _coloured(plot: Plot, x: Any, y: Any, groups: Any) -> bool:
    for panel in plot.panels:
        for style in ("points", "bars", "stems"):
            if matched := _matches(panel, x, y, [style]):
                # Where marks lie on one another, the last one is the one that shows.
                colours = [rows[-1, 3] for rows in matched]
                pairs = set(zip(np.asarray(groups).tolist(), colours, strict=True))
                if len(pairs) == len(set(colours)) == len({group for group, _ in pairs}):
                    return True
    return False


def judge_colours(plot: Plot, x: Any, y: Any, groups: Any, mistakes: Sequence[Mistake]) -> None:
    if not _coloured(plot, x, y, groups):
        usual = "Give each group one colour of its own, for instance by drawing them one by one."
        hint = next((each.hint for each in mistakes if _coloured(plot, x, y, each.wrong)), usual)
        raise Failure(f"The colours in {plot.call} do not tell the groups apart.", hint)


def _bar_sets(panel: Panel) -> Iterator[Floats]:
    for style in ("bars", "stems"):
        rows = _rows(panel, [style])
        yield rows
        # A second histogram, or a marker line, has another colour.
        yield from (rows[rows[:, 3] == colour] for colour in np.unique(rows[:, 3])[:10])


def _is_histogram(rows: Floats, values: Floats) -> bool:
    """Any bins will do, as counts or densities, with values on an edge counted on either side."""
    if len(rows) < min(3, len(np.unique(values))):
        return False
    centre, height, width, _ = rows[np.argsort(rows[:, 0])].T
    ordered, margin = np.sort(values), TOLERANCE * (np.abs(values).max() + 1e-9)
    fewest = np.searchsorted(ordered, (centre + width / 2)[:-1] - margin)
    most = np.searchsorted(ordered, (centre - width / 2)[1:] + margin)
    # Bars drawn narrower than their bins reach half-way to their neighbours.
    reach = max(np.diff(centre).max(initial=0), width.max()) / 2 + margin
    if ordered[0] < centre[0] - reach or ordered[-1] > centre[-1] + reach:
        return False
    for mass in (height, height * width):
        if mass.sum() > 0:
            below = np.cumsum(mass)[:-1] / mass.sum() * len(values)
            if np.all((np.minimum(fewest, most) - 0.01 <= below) & (below <= most + 0.01)):
                return True
    return False


def judge_histogram(plot: Plot, values: Any, mistakes: Sequence[Mistake]) -> None:
    bar_sets = [rows for panel in plot.panels for rows in _bar_sets(panel) if len(rows)]

    def drawn(sample: Any) -> bool:
        return any(_is_histogram(rows, _coordinates(sample)) for rows in bar_sets)

    if not bar_sets:
        raise Failure(f"{plot.call} has no bars.", "A histogram is drawn by `plt.hist`.")
    if not drawn(values):
        problem = f"The bars of {plot.call} do not count how often the values occur."
        usual = "Pass the values that the function is given to `plt.hist`, with several bins."
        raise Failure(problem, next((each.hint for each in mistakes if drawn(each.wrong)), usual))


def judge_mark(plot: Plot, x: Any, y: Any) -> None:
    for axis, value in (("x", x), ("y", y)):
        if value is None:
            continue
        lines = [p.vertical_lines if axis == "x" else p.horizontal_lines for p in plot.panels]
        at = _coordinates([value])[0]
        if not any(np.isclose(line, at, TOLERANCE, 1e-9) for each in lines for line in each):
            kind, command = ("vertical", "axvline") if axis == "x" else ("horizontal", "axhline")
            hint = "Your line is somewhere else." if any(lines) else f"`plt.{command}` draws one."
            raise Failure(f"{plot.call} has no {kind} line at {axis} = {show(value)}.", hint)


def judge_shading(plot: Plot, area: float, within: float) -> None:
    areas = [sum(region[2] for region in panel.shaded) for panel in plot.panels if panel.shaded]
    if not areas:
        raise Failure(f"{plot.call} has no shaded region.", "`plt.fill_between` shades one.")
    if not any(abs(each - area) <= within for each in areas):
        problem = f"{plot.call} shades an area of {show(areas[0], 3)}, not {show(area, 3)}."
        raise Failure(problem, "Check where the shading starts and ends.")


def judge_scale(plot: Plot, x: str, y: str) -> None:
    if not any((panel.x_scale, panel.y_scale) == (x, y) for panel in plot.panels):
        axis, scale = ("x", x) if plot.panels[0].x_scale != x else ("y", y)
        problem = f"The {axis} axis of {plot.call} should have a {scale} scale."
        raise Failure(problem, f'`plt.{axis}scale("{scale}")` sets it.')


def judge_labels(plot: Plot) -> None:
    for axis in ("x", "y"):
        if not any(getattr(panel, f"{axis}_label").strip() for panel in plot.panels):
            hint = f'Say what the axis shows, with `plt.{axis}label("...")`.'
            raise Failure(f"The {axis} axis of {plot.call} has no label.", hint)
