"""Judge the plots that sum up a sample: histograms and box plots."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...core.mistakes import Mistake
from ...core.plot import Plot
from ...core.verdict import Failure
from ...core.wording import count, show
from ...protocol.drawing import BASE, COLOUR, WIDTH, Box, Panel, X, Y
from ..chance.laws import Floats
from .data import OUT_OF_VIEW
from .positions import (
    TOLERANCE,
    axes_of,
    coordinates,
    finite,
    in_view,
    placings,
    rows_of,
    within_limits,
)

MAX_BAR_SETS = 40


def _sample(values: Any) -> Floats:
    numbers = coordinates(values)
    return np.sort(numbers[np.isfinite(numbers)])


def _bar_sets(panel: Panel) -> Iterator[tuple[Floats, bool]]:
    """Each set of bars that could be one histogram, from left to right, and whether it is in view."""
    for sideways in (False, True):
        layers = [each for each in panel.layers if each.sideways == sideways]
        sets = [finite(each.rows) for each in layers if each.kind in ("bars", "steps")]
        del sets[MAX_BAR_SETS:]
        for kind in ("bars", "stems", "steps"):
            rows = rows_of(panel, [kind], sideways)
            # A second histogram, or a marker line, has another colour.
            colours = np.unique(rows[:, COLOUR])[:10]
            sets += [_skyline(rows), *(rows[rows[:, COLOUR] == colour] for colour in colours)]
        for rows in sets:
            if len(rows):
                seen = in_view(rows, panel, sideways) | (rows[:, Y] == 0)
                yield rows[np.argsort(rows[:, X])], bool(seen.all())


def _skyline(rows: Floats) -> Floats:
    """Bars that are stacked, or laid over one another, as single bars up to the highest top."""
    tops = rows.copy()
    tops[:, Y], tops[:, BASE] = rows[:, Y] + rows[:, BASE], 0
    tops = tops[np.argsort(-tops[:, Y])]
    places = np.round(tops[:, X] / (np.abs(tops[:, X]).max(initial=0) or 1), 12)
    return np.asarray(tops[np.unique(places, return_index=True)[1]])


def _span(rows: Floats) -> tuple[float, float]:
    centre, width = rows[:, X], rows[:, WIDTH]
    gaps = np.diff(centre)
    if np.allclose(gaps, (width[1:] + width[:-1]) / 2):
        return centre[0] - width[0] / 2, centre[-1] + width[-1] / 2
    # A bar that is narrower than its bin may stand anywhere in it.
    first, last = np.maximum(gaps[[0, -1]] - width[[0, -1]] / 2, width[[0, -1]] / 2)
    return centre[0] - first, centre[-1] + last


def _is_histogram(rows: Floats, ordered: Floats) -> bool:
    """Any bins will do, as counts or densities, with values on an edge counted on either side."""
    if not len(ordered) or len(rows) < min(3, 1 + int(np.count_nonzero(np.diff(ordered)))):
        return False
    centre, height, width = rows[:, :3].T
    margin = TOLERANCE * (np.abs(ordered).max() + 1e-9)
    fewest = np.searchsorted(ordered, (centre + width / 2)[:-1] - margin)
    most = np.searchsorted(ordered, (centre - width / 2)[1:] + margin)
    low, high = _span(rows)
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


def judge_histogram(plot: Plot, values: Any, edges: Any, mistakes: Sequence[Mistake]) -> None:
    sample = _sample(values)

    def counting(shown: Plot, ordered: Floats) -> Iterator[tuple[Floats, bool]]:
        sets = (each for panel in shown.panels for each in _bar_sets(panel))
        return (each for each in sets if _is_histogram(each[0], ordered))

    def is_right(shown: Plot) -> bool:
        # All in one bar says nothing of a sample that varies.
        return any(
            seen and _has_edges(rows, edges) and (np.count_nonzero(rows[:, Y]) > 1 or alike)
            for rows, seen in counting(shown, sample)
        )

    alike = edges is not None or np.ptp(sample) == 0
    if plot.note_data(is_right):
        return
    sets = [rows for panel in plot.panels for rows, _ in _bar_sets(panel)]
    if not any(rows[:, WIDTH].any() or len(rows) > 2 for rows in sets):
        raise Failure(f"{plot.call} has no bars.", "A histogram is drawn by `plt.hist`.")
    problem = f"The bars of {plot.call} do not count how often the values occur."
    # Bars of other data can happen to hold all of these values in one.
    if slip := plot.slip("notebook_value"):
        raise Failure(problem, slip)
    for rows, seen in counting(plot, sample):
        if not seen:
            raise Failure(f"{plot.call} draws the histogram, but not all of it shows.", OUT_OF_VIEW)
        if not _has_edges(rows, edges):
            problem = f"The bins of {plot.call} should have the edges {show(edges)}."
            raise Failure(problem, "Give `plt.hist` those edges as its `bins`.")
        raise Failure(problem, "All the values fall in one bar. Use narrower bins.")
    known = (each.hint for each in mistakes if any(counting(plot, _sample(each.wrong))))
    raise Failure(problem, next(known, "") or _about_the_bins(max(sets, key=len), sample))


def _about_the_bins(rows: Floats, sample: Floats) -> str:
    low, high = np.round(_span(rows), 12) + 0.0
    if len(rows) < 3:
        return f"A histogram of {count(len(rows), 'bar')} hides the shape. Use more bins."
    if _is_histogram(rows, sample[(low <= sample) & (sample <= high)]) or not rows[:, Y].any():
        return (
            f"Your bins run from {show(low, 3)} to {show(high, 3)}, but the values from "
            f"{show(sample[0], 3)} to {show(sample[-1], 3)}. What lies outside the bins is left out."
        )
    return "The bars count something else. Pass the values that the function is given, unchanged."


def _is_box_of(box: Box, values: Any) -> bool:
    quartiles = np.percentile(_sample(values), [25, 50, 75])
    return np.allclose(box.quartiles, quartiles, 0, TOLERANCE * np.abs(quartiles).max())


def _box_problem(plot: Plot, samples: Mapping[Any, Any] | Sequence[Any]) -> tuple[str, str] | None:
    boxes = [(panel, box) for panel in plot.panels for box in panel.boxes]
    if not boxes:
        return "has no box plot", "`plt.boxplot` draws one."
    named = isinstance(samples, Mapping)
    for label, values in samples.items() if isinstance(samples, Mapping) else enumerate(samples, 1):
        group = show(label) if named else f"sample {label}"
        if not (fitting := [(panel, box) for panel, box in boxes if _is_box_of(box, values)]):
            gaps = any(np.isnan(box.quartiles).any() for _, box in boxes)
            hint = (
                "A missing value leaves its box empty. Drop missing values first." if gaps else ""
            )
            return f"has no box with the median and quartiles of {group}", hint
        if named and not (fitting := [each for each in fitting if _is_under(label, *each)]):
            return (
                f"does not label the box of {group} with its name",
                "Label each box with its own group.",
            )
        if not any(
            within_limits(np.array(box.quartiles), axes_of(panel, box.sideways)[1]).all()
            and within_limits(box.position, axes_of(panel, box.sideways)[0])
            for panel, box in fitting
        ):
            return f"draws the box of {group}, but not all of it shows", OUT_OF_VIEW
    return None


def _is_under(label: Any, panel: Panel, box: Box) -> bool:
    ways = placings([label], axes_of(panel, box.sideways)[0])
    at_name = any(by_name and abs(at[0] - box.position) < 0.5 for at, by_name in ways)
    # A box in a panel of its own may be named by the title.
    return at_name or (len(panel.boxes) == 1 and str(label).casefold() in panel.title.casefold())


def judge_boxes(plot: Plot, samples: Mapping[Any, Any] | Sequence[Any]) -> None:
    if not isinstance(samples, Mapping) and np.ndim(next(iter(samples))) == 0:
        samples = [samples]
    if not plot.note_data(lambda one: _box_problem(one, samples) is None):
        problem, hint = _box_problem(plot, samples) or (
            "spreads its boxes over several figures",
            "",
        )
        raise Failure(f"{plot.call} {problem}.", hint)
