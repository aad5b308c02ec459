"""Judge the points that a plot shows, and their colours."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy

from ...core.mistakes import Mistake
from ...core.plot import Plot
from ...core.verdict import Failure
from ...core.wording import count, show
from ...protocol.drawing import COLOUR, MAX_MARKS, WIDTH, Panel, PlotAxis, PlotLayer, X
from ..chance.laws import Floats
from .positions import TOLERANCE, axes_of, coordinates, in_view, placings, rows_of

Style = Literal["points", "line", "bars", "stems"]
STYLES: tuple[Style, ...] = ("points", "line", "bars", "stems")
STYLE_WORDS = {"points": "separate points", "line": "a line", "bars": "bars", "stems": "stems"}
NO_X_VALUES = "Give the x values too, or 0, 1, 2... are used."
OTHER_NAMES = "The values stand at the wrong labels. Take both from one table, in one order."
OUT_OF_VIEW = "The limits of the axes hide some of it. Widen them, or leave them unset."


def _ways(panel: Panel, x: Any, y: Any, styles: Sequence[str]) -> Iterator[tuple[Floats, Any, Any]]:
    """The rows of marks, which are in view, and for each point the last row drawn at it or -1."""
    kinds = [*styles, *(["steps"] if "bars" in styles else [])]
    # Bars on their side may be asked for by category and length, or as they lie.
    for sideways, first, second in ((False, x, y), (True, x, y), (True, y, x)):
        if not len(rows := rows_of(panel, kinds, sideways)):
            continue
        along, across = axes_of(panel, sideways)
        seen = in_view(rows, panel, sideways)
        for xs, by_name in placings(first, along):
            for ys, _ in placings(second, across):
                drawn = rows[:, :2].copy()
                if by_name:
                    # Grouped bars and jittered points stand beside their label.
                    drawn[:, X] = _at_labels(rows, xs, along)
                found = _last_at(np.column_stack([xs, ys]), drawn)
                if (found < 0).any() and rows[:, WIDTH].any():
                    # With `align="edge"`, a bar starts at its value.
                    drawn[:, X] = rows[:, X] - rows[:, WIDTH] / 2
                    if ((at_edges := _last_at(np.column_stack([xs, ys]), drawn)) >= 0).all():
                        found = at_edges
                yield rows, seen, found


def _at_labels(rows: Floats, wanted: Floats, axis: PlotAxis) -> Floats:
    """Each mark's place, if it is moved to the label that it stands beside."""
    named, at = np.array([position for position, _ in axis.names]), rows[:, X]
    rounded = at.round() if np.all(named == named.round()) else at
    places = np.union1d(named, wanted)
    nearest = places[np.searchsorted((places[1:] + places[:-1]) / 2, at)]
    reach = np.diff(places).min() / 2 if len(places) > 1 else 0.5
    return np.where((rows[:, WIDTH] > 0) & (np.abs(at - nearest) <= reach), nearest, rounded)


def _last_at(wanted: Floats, drawn: Floats) -> Any:
    unit = np.maximum(np.abs(wanted).max(axis=0, initial=0), 1e-12)
    # Where marks lie on one another, the last one is the one that shows.
    distinct, first = np.unique(drawn[::-1], axis=0, return_index=True)
    last = np.append(len(drawn) - 1 - first, -1)
    tree = scipy.spatial.KDTree(distinct / unit)
    near = tree.query(wanted / unit, [1, 2], distance_upper_bound=TOLERANCE)[1]
    return last[near].max(axis=1)


def _drawable(x: Any, y: Any) -> Any:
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


def _share(plot: Plot, x: Any, y: Any, styles: Sequence[str], any_way: bool = False) -> float:
    """The largest share of the points that one panel shows: in view, and joined in their order."""
    keep = _drawable(x, y)
    x, y = np.asarray(x)[keep], np.asarray(y)[keep]
    best = 0.0
    for panel in plot.panels:
        if not any_way and _rises(x):
            panel = replace(panel, layers=[e for e in panel.layers if not _zigzags(e, len(x))])
        for _, seen, found in _ways(panel, x, y, styles):
            best = max(best, float(np.mean((found >= 0) & (seen[found] | any_way))))
            if best == 1:
                return best
    return best


def judge_data(
    plot: Plot, x: Any, y: Any, styles: Sequence[Style], mistakes: Sequence[Mistake]
) -> None:
    if plot.note_data(lambda one: _share(one, x, y, styles) == 1):
        return
    if _share(plot, x, y, styles, any_way=True) == 1:
        if _rises(x) and any(_zigzags(e, len(x)) for panel in plot.panels for e in panel.layers):
            hint = "A line joins the points in the order that they come in. Sort them by x first."
            raise Failure(f"The line in {plot.call} goes back and forth.", hint)
        raise Failure(f"{plot.call} draws the right data, but not all of it shows.", OUT_OF_VIEW)
    if _share(plot, x, y, STYLES, any_way=True) == 1:
        wanted = " or ".join(STYLE_WORDS[style] for style in styles)
        raise Failure(
            f"{plot.call} draws the right data in another style.", f"Draw it as {wanted}."
        )
    known = [*mistakes, Mistake((y, x), "The axes are swapped. The horizontal values come first.")]
    is_named = any(axis.names for panel in plot.panels for axis in (panel.x, panel.y))
    known.append(Mistake((np.arange(len(y)), y), OTHER_NAMES if is_named else NO_X_VALUES))
    examples = [each for each in known if each.is_example]
    fitting = [each for each in examples if _share(plot, *each.wrong, STYLES, True) == 1]  # type: ignore[call-arg]
    # The mistake that accounts for the most points, unless more of the right ones are there.
    shown = round(_share(plot, x, y, STYLES, any_way=True) * len(x))
    best = max(fitting, key=lambda each: len(each.wrong[0]), default=None)
    hint = best.hint if best and len(best.wrong[0]) >= shown else ""
    problem = f"{plot.call} does not show the points x = {show(x)}, y = {show(y)}."
    if not hint and shown >= len(x) / 2:
        problem += f" It shows {shown:,} of them. Look for what leaves the others out."
    elif not hint:
        problem += " Compare your plot with the values that the function is given."
    raise Failure(problem, hint or plot.slip())


def _colourings(plot: Plot, x: Any, y: Any) -> Iterator[Floats]:
    for panel in plot.panels:
        for styles in (["points"], ["bars"], ["stems"], ["line"]):
            for rows, _, found in _ways(panel, x, y, styles):
                if (found >= 0).all():
                    yield rows[found, COLOUR]


def _drawn_over(plot: Plot, points: int) -> bool:
    layers = (layer for panel in plot.panels for layer in panel.layers)
    return len({layer.rows[0, COLOUR] for layer in layers if len(layer.rows) == points > 0}) > 1


def judge_colours(plot: Plot, x: Any, y: Any, groups: Any, mistakes: Sequence[Mistake]) -> None:
    keep = _drawable(x, y)
    colourings = list(_colourings(plot, np.asarray(x)[keep], np.asarray(y)[keep]))

    def coloured(by: Any) -> bool:
        codes = pd.factorize(np.asarray(by)[keep])[0]
        return any(np.array_equal(codes, pd.factorize(each)[0]) for each in colourings)

    if coloured(groups):
        return
    if not colourings:
        judge_data(plot, x, y, STYLES, [])
    wanted = len(set(np.asarray(groups)[keep].tolist()))
    used = max((len(set(each)) for each in colourings), default=1)
    if used == wanted:
        usual = "Some marks have another group's colour. Check the condition that picks the colour."
    elif used > wanted:
        usual = f"There are {used:,} colours for {count(wanted, 'group')}. Colour by the group."
    elif used == 1 and _drawn_over(plot, len(colourings[0])):
        usual = "Each colour draws all of the points, so the last hides the rest. Pick each group's rows."
    else:
        usual = "Give each group one colour of its own, for instance by drawing them one by one."
    hint = next((each.hint for each in mistakes if coloured(each.wrong)), usual)
    raise Failure(f"The colours in {plot.call} do not tell the groups apart.", hint)
