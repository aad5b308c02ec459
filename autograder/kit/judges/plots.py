"""What a check can demand of a plot: the data that it shows, and what is added to them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NoReturn

import numpy as np
import pandas as pd

from ..answers import Plot
from ..protocol import COLOUR, WIDTH, Panel, X, Y
from ..verdicts import Facts, Failure, Mistakes
from ..wording import count, show
from . import marks
from .evidence import Floats
from .marks import Distribution, lift_limits

Style = Literal["points", "line", "bars", "stems"]
STYLES: tuple[Style, ...] = ("points", "line", "bars", "stems")
STYLE_WORDS = {"points": "separate points", "line": "a line", "bars": "bars", "stems": "stems"}
NO_X_VALUES = "Give the x values too, or 0, 1, 2... are used."
OTHER_NAMES = "The values stand at the wrong labels. Take both from one table, in one order."
UNSORTED = "A line joins the points in the order that they come in. Sort them by x first."
COVERED = "Put the bars side by side, or stack them with `bottom=`."
OUT_OF_VIEW = "The limits of the axes hide some of it. Widen them, or leave them unset."
ELSEWHERE = (
    "Some of what you add is on another figure than the data. `plt.show()` ends a figure, so it comes "
    "last; `plt.figure()`, `plt.subplots()` and a table's `.plot()` start one, so they come first."
)
SHADING = "Check where the shading starts and ends, and that it has the same heights as the curve."
TWO_ENDS = (
    "Choose two points that lie on that line, and join them with `plt.plot([x1, x2], [y1, y2])`: "
    "both x values come first."
)
Shows = Callable[[Panel], bool]


def find_data(plot: Plot, shows: Shows) -> set[int]:
    """Find the figures that show some data, which is where additions must be."""
    figures = {panel.figure for panel in plot.panels if shows(panel)}
    if not figures and is_drawn(plot, shows):
        raise Failure(f"{plot.call} draws the right data, but not all of it shows.", OUT_OF_VIEW)
    plot.data_figures.update(figures)
    return figures


def is_drawn(plot: Plot, shows: Shows) -> bool:
    """Whether any panel has it, in view or not."""
    return any(shows(lift_limits(panel)) for panel in plot.panels)


def refuse_marks(plot: Plot, problem: str, hint: str = "", fitting: Mistakes = ()) -> NoReturn:
    """Fail for marks that are wrong, with the known mistakes that they fit."""
    raise Failure(problem, hint, answer=plot.answer, symptom="plot", facts=Facts(fitting))


def is_added(plot: Plot, shows: Shows, problem: str) -> bool:
    """Whether an addition is on a figure with the data. It fails if it is anywhere else."""
    if any(map(shows, plot.data_panels)):
        return True
    if is_drawn(plot, shows):
        raise Failure(problem, ELSEWHERE if any(map(shows, plot.panels)) else OUT_OF_VIEW)
    return False


def demand_addition(plot: Plot, shows: Shows, problem: str, hint: str) -> None:
    if not is_added(plot, shows, problem):
        raise Failure(problem, ELSEWHERE if plot.has_strays else hint)


def demand_label(plot: Plot, axis: str) -> None:
    hint = f'Say what the axis shows, with `plt.{axis}label("...")`.'
    problem = f"{plot.call} has no label on its {axis} axis."
    demand_addition(plot, lambda panel: bool(getattr(panel, axis).label.strip()), problem, hint)
    if all(getattr(panel, axis).is_off for panel in plot.data_panels):
        raise Failure(f"The labels of {plot.call} don't show.", "Leave the axes switched on.")


def demand_histogram(plot: Plot, is_right: Callable[[Floats], bool]) -> list[Floats]:
    """Give no sets of bars if one of them is right, and otherwise all that there are."""
    if find_data(plot, lambda panel: any(map(is_right, marks.list_bar_sets(panel)))):
        return []
    sets = [bars for panel in plot.panels for bars in marks.list_bar_sets(lift_limits(panel))]
    if not any(bars[:, WIDTH].any() or len(bars) > 2 for bars in sets):
        raise Failure(f"{plot.call} has no bars.", "A histogram is drawn by `plt.hist`.")
    return sets


@dataclass(frozen=True)
class PlotExpectation:
    plot: Plot

    def to_show(
        self, x: Any, y: Any, *, styles: Sequence[Style] = STYLES, mistakes: Mistakes = ()
    ) -> None:
        """These points, among any others. A mistake is a pair `(x, y)`."""
        self.plot.judge("to_show", partial(_judge_points, self.plot, styles), (x, y), mistakes)

    def to_colour(self, x: Any, y: Any, *, by: Any, mistakes: Mistakes = ()) -> None:
        """These points, with one colour for each value in `by`. A mistake is another `by`."""
        # If other points are taken as right, these have no colours to look up.
        if not (assumed := self.plot.judging.assumed) or assumed.verb != "to_show":
            self.plot.judge("to_colour", partial(_judge_colours, self.plot, x, y), by, mistakes)

    def to_show_histogram(self, sample: Any, *, edges: Any = None, mistakes: Mistakes = ()) -> None:
        """With any bins, unless their `edges` are given."""
        judge = partial(_judge_histogram, self.plot, edges)
        self.plot.judge("to_show_histogram", judge, sample, mistakes)

    def to_show_boxes(self, samples: Mapping[Any, Any] | Sequence[Any]) -> None:
        """A box for each sample. In a dict, the keys are the labels that the boxes must have."""
        if not any(panel.boxes for panel in self.plot.panels):
            refuse_marks(
                self.plot, f"{self.plot.call} has no box plot.", "`plt.boxplot` draws one."
            )
        if isinstance(samples, Mapping):
            boxes = [(show(label), values, label) for label, values in samples.items()]
        else:
            listed = samples if np.ndim(next(iter(samples))) else [samples]
            boxes = [(f"sample {number}", values, None) for number, values in enumerate(listed, 1)]
        if not set.intersection(*(_find_box(self.plot, *box) for box in boxes)):
            refuse_marks(self.plot, f"{self.plot.call} spreads its boxes over several figures.")

    def to_show_line(self, intercept: float, slope: float, *, mistakes: Mistakes = ()) -> None:
        """A straight line of any length. A mistake is a pair `(intercept, slope)`."""
        line = f"intercept {show(intercept)} and slope {show(slope)}"
        problem = f"{self.plot.call} has no straight line with {line}."
        lines = [points for panel in self.plot.data_panels for points in marks.list_lines(panel)]
        hint = f"{_describe_line(lines[0])} {TWO_ENDS}" if len(lines) == 1 else TWO_ENDS
        judge = partial(_judge_addition, self.plot, marks.has_line, problem, hint, bool(lines))
        self.plot.judge("to_show_line", judge, (intercept, slope), mistakes)

    def to_mark(self, *, x: Any = None, y: Any = None, mistakes: Mistakes = ()) -> None:
        """A vertical line at `x`, a horizontal one at `y`, or both. A mistake is another place."""
        if x is None and y is None:
            raise ValueError("to_mark needs `x` or `y`")
        if x is not None:
            self._demand_guide("x", x, mistakes)
        if y is not None:
            self._demand_guide("y", y, mistakes)

    def _demand_guide(self, axis: str, value: Any, mistakes: Mistakes) -> None:
        plot = self.plot
        kind, command = ("vertical", "axvline") if axis == "x" else ("horizontal", "axhline")
        problem = f"{plot.call} has no {kind} line at {axis} = {show(value)}."
        hint = f"`plt.{command}` draws one."
        if drawn := [at for panel in plot.panels for at in marks.list_guides(panel, axis)]:
            hint = (
                f"Your line is somewhere else: at {show(drawn if drawn[1:] else drawn[0], 3, 40)}."
            )
        elif any(panel.vertical_lines or panel.horizontal_lines for panel in plot.panels):
            hint = f"Your line runs the other way. `plt.{command}` draws a {kind} one."
        shows = partial(marks.has_guide, axis=axis)
        judge = partial(_judge_addition, plot, shows, problem, hint, bool(drawn))
        plot.judge("to_mark", judge, value, mistakes)

    def to_shade(self, area: float, *, within: float, mistakes: Mistakes = ()) -> None:
        """A mistake is another area."""

        def shows(panel: Panel, area: float) -> bool:
            return abs(marks.measure_shading(panel) - area) <= within

        plot = self.plot
        problem, hint = f"{plot.call} has no shaded region.", "`plt.fill_between` shades one."
        areas = [area for area in map(marks.measure_shading, plot.data_panels) if area >= 0]
        if areas:
            problem = f"{plot.call} shades an area of {show(areas[0], 3)}, not {show(area, 3)}."
            hint = SHADING
        judge = partial(_judge_addition, plot, shows, problem, hint, bool(areas))
        plot.judge("to_shade", judge, area, mistakes)

    def to_use_scale(self, *, x: str = "linear", y: str = "linear") -> None:
        axis, scale = ("x", x) if self.plot.data_panels[0].x.scale != x else ("y", y)
        problem = f"The {axis} axis of {self.plot.call} should have a {scale} scale."
        hint = f'`plt.{axis}scale("{scale}")` sets it.'
        demand_addition(self.plot, lambda p: (p.x.scale, p.y.scale) == (x, y), problem, hint)

    def to_have_labels(self) -> None:
        demand_label(self.plot, "x")
        demand_label(self.plot, "y")

    def to_have_title(self, *words: Any) -> None:
        """A title, with these words in it."""
        plot, hint = self.plot, 'Say what the plot shows, with `plt.title("...")`.'
        demand_addition(plot, lambda panel: bool(panel.title), f"{plot.call} has no title.", hint)
        for word in words:
            if not any(_says(panel.title, word) for panel in plot.data_panels):
                raise Failure(f"The title of {plot.call} should say {show(word)}.")

    def to_have_legend(self, *entries: Any) -> None:
        plot = self.plot
        hint = "A legend needs both a `label=` on what you draw and a `plt.legend()` after it."
        demand_addition(plot, lambda panel: bool(panel.legend), f"{plot.call} has no legend.", hint)
        for entry in entries:
            if not any(_says(text, entry) for panel in plot.data_panels for text in panel.legend):
                raise Failure(f"The legend of {plot.call} has no entry for {show(entry)}.")

    def to_have_panels(self, number: int) -> None:
        figures = [figure for figure, _ in self.plot.places]
        if number not in map(figures.count, figures):
            has = count(max(map(figures.count, figures)), "panel")
            problem = f"{self.plot.call} has {has} with data; it should have {number}."
            hint = "Those are separate figures. One `plt.subplots` call makes panels in one figure."
            raise Failure(problem, hint if len(figures) == number else "")


def _judge_points(plot: Plot, styles: Sequence[Style], points: Any, mistakes: Mistakes) -> None:
    x, y = points
    has_points = partial(marks.has_points, x=x, y=y, styles=styles)
    if find_data(plot, lambda p: has_points(marks.drop_covered_bars(marks.drop_zigzags(p, x)))):
        return
    if is_drawn(plot, lambda panel: has_points(marks.drop_zigzags(panel, x))):
        raise Failure(f"{plot.call} has bars that are hidden behind others.", COVERED)
    if is_drawn(plot, has_points):
        raise Failure(f"{plot.call} has a line that goes back and forth.", UNSORTED)
    ways = [way for p in plot.panels for way in marks.find_colours(lift_limits(p), x, y, STYLES)]
    if any(np.isfinite(way).all() for way in ways):
        hint = f"Draw it as {' or '.join(STYLE_WORDS[style] for style in styles)}."
        raise Failure(f"{plot.call} draws the right data in another style.", hint)
    shown = max((int(np.isfinite(way).sum()) for way in ways), default=0)
    layers = [layer for panel in plot.panels for layer in marks.list_data_layers(panel)]
    drawn = len(np.unique(marks.join_rows(layers)[:, :2], axis=0))

    def fits(other_x: Any, other_y: Any) -> bool:
        """Whether these points are all there, and account for the plot as the right ones don't."""
        has_other = partial(marks.has_points, x=other_x, y=other_y, styles=STYLES)
        return len(other_x) >= max(shown, min(drawn, len(x))) and is_drawn(plot, has_other)

    fitting = [mistake for mistake in mistakes if mistake.is_example and fits(*mistake.wrong)]
    problem, hint = f"{plot.call} does not show the points x = {show(x)}, y = {show(y)}.", ""
    if fits(y, x):
        hint = "The axes are swapped. The horizontal values come first."
    elif fits(np.arange(len(y)), y):
        is_named = any(panel.x.names or panel.y.names for panel in plot.panels)
        hint = OTHER_NAMES if is_named else NO_X_VALUES
    elif shown >= len(x) / 2 and not fitting:
        problem += f" It shows {shown:,} of them. Look for what leaves the others out."
    refuse_marks(plot, problem, hint, sorted(fitting, key=lambda mistake: -len(mistake.wrong[0])))


def _judge_colours(plot: Plot, x: Any, y: Any, groups: Any, mistakes: Mistakes) -> None:
    keep = marks.mark_drawable(x, y)
    colourings = [
        colours
        for panel in plot.panels
        for style in STYLES
        for colours in marks.find_colours(lift_limits(panel), x, y, [style])
        if np.isfinite(colours).all()
    ]

    def is_coloured(by: Any) -> bool:
        codes = pd.factorize(np.asarray(by)[keep])[0]
        return any(np.array_equal(codes, pd.factorize(colours)[0]) for colours in colourings)

    if is_coloured(groups):
        return
    if not colourings:
        _judge_points(plot, STYLES, (x, y), ())
    wanted = len(set(np.asarray(groups)[keep].tolist()))
    used = max((len(set(colours)) for colours in colourings), default=1)
    layers = (layer.rows for panel in plot.panels for layer in panel.layers)
    if used == wanted:
        hint = "Some marks have another group's colour. Check the condition that picks the colour."
    elif used > wanted:
        hint = f"There are {used:,} colours for {count(wanted, 'group')}. Colour by the group."
    elif used == 1 and len({rows[0, COLOUR] for rows in layers if len(rows) == keep.sum()}) > 1:
        hint = "Each colour draws all of the points, so the last hides the rest. Pick each group's rows."
    else:
        hint = "Give each group one colour of its own, for instance by drawing them one by one."
    fitting = [mistake for mistake in mistakes if is_coloured(mistake.wrong)]
    refuse_marks(plot, f"{plot.call} has colours that do not tell the groups apart.", hint, fitting)


def _judge_histogram(plot: Plot, edges: Any, values: Any, mistakes: Mistakes) -> None:
    right = Distribution.of_sample(values)

    def has_right_bins(bars: Floats) -> bool:
        if edges is None:
            # All in one bar says nothing of a sample that varies.
            return bool(np.count_nonzero(bars[:, Y]) > 1 or np.ptp(right.lows) == 0)
        at = marks.as_coordinates(edges)
        middles = (at[:-1] + at[1:]) / 2
        return len(bars) == len(middles) and np.allclose(bars[:, X], middles, 0, 1e-6 * np.ptp(at))

    sets = demand_histogram(plot, lambda bars: right.is_counted_by(bars) and has_right_bins(bars))
    if not sets:
        return
    problem = f"The bars of {plot.call} do not count how often the values occur."
    if any(map(right.is_counted_by, sets)):
        if edges is None:
            refuse_marks(plot, problem, "All the values fall in one bar. Use narrower bins.")
        problem = f"The bins of {plot.call} should have the edges {show(edges)}."
        raise Failure(problem, "Give `plt.hist` those edges as its `bins`.")
    fitting = [m for m in mistakes if any(map(Distribution.of_sample(m.wrong).is_counted_by, sets))]
    refuse_marks(plot, problem, _describe_bins(max(sets, key=len), right.lows), fitting)


def _describe_bins(bars: Floats, sample: Floats) -> str:
    if len(bars) < 3:
        return f"A histogram of {count(len(bars), 'bar')} hides the shape. Use more bins."
    low, high = np.round(marks.measure_span(bars), 12) + 0.0
    inside = Distribution.of_sample(sample[(low <= sample) & (sample <= high)])
    if inside.is_counted_by(bars) or not bars[:, Y].any():
        return (
            f"Your bins run from {show(low, 3)} to {show(high, 3)}, but the values from "
            f"{show(sample[0], 3)} to {show(sample[-1], 3)}. What lies outside the bins is left out."
        )
    return "The bars count something else. Check which values you pass, and pass them unchanged."


def _find_box(plot: Plot, name: str, values: Any, label: Any) -> set[int]:
    """Find the figures that have the box of one sample. It fails if none has."""
    has_box = partial(marks.has_box, sample=marks.sort_sample(values))
    if figures := find_data(plot, partial(has_box, label=label)):
        return figures
    if is_drawn(plot, has_box):
        problem = f"{plot.call} does not label the box of {name} with its name."
        refuse_marks(plot, problem, "Label each box with its own group.")
    has_gaps = any(np.isnan(box.quartiles).any() for panel in plot.panels for box in panel.boxes)
    hint = "A missing value leaves its box empty. Drop missing values first." if has_gaps else ""
    refuse_marks(plot, f"{plot.call} has no box with the median and quartiles of {name}.", hint)


def _judge_addition(
    plot: Plot,
    shows: Callable[[Panel, Any], bool],
    problem: str,
    hint: str,
    is_attempted: bool,
    right: Any,
    mistakes: Mistakes,
) -> None:
    """Judge a line or shading, which can be missing, or be there and be wrong."""

    def showing(value: Any) -> Shows:
        return lambda panel: shows(panel, value)

    if not is_attempted:
        demand_addition(plot, showing(right), problem, hint)
    elif not is_added(plot, showing(right), problem):
        fitting = [mistake for mistake in mistakes if is_drawn(plot, showing(mistake.wrong))]
        raise Failure(problem, hint, answer=plot.answer, symptom="mark", facts=Facts(fitting))


def _describe_line(points: Floats) -> str:
    if len(points) != 2:
        return f"Your line joins {len(points):,} points, where two are enough."
    start, end = (f"({show(x)}, {show(y)})" for x, y in points.tolist())
    return f"Your line runs from {start} to {end}."


def _says(text: str, words: Any) -> bool:
    """Whether the words stand whole in the text, so that "female" does not say "male"."""
    wanted = r"\s+".join(map(re.escape, str(words).split()))
    plural = "(e?s)?" if re.search(r"[^\W\d]{3}$", str(words)) else ""
    return bool(re.search(rf"(?<![^\W_]){wanted}{plural}(?![^\W_])", text, re.IGNORECASE))
