"""Judge what is added to a plot's data: lines, shading, scales and words."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.mistakes import Mistake
from ...core.plot import Plot
from ...core.verdict import Failure
from ...core.wording import count, show
from ...protocol.drawing import Panel, X, Y
from .data import OUT_OF_VIEW
from .positions import TOLERANCE, finite, placings, rows_of, within_limits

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


def _demand(plot: Plot, met: Callable[[Panel], bool], problem: str, hint: str) -> None:
    """An addition counts only on a figure that holds the data."""
    if not any(map(met, plot.data_panels)):
        elsewhere = plot.has_strays or any(map(met, plot.panels))
        raise Failure(problem, ELSEWHERE if elsewhere else hint)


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


def judge_line(plot: Plot, intercept: float, slope: float, mistakes: Sequence[Mistake]) -> None:
    if any(_has_line(panel, intercept, slope) for panel in plot.data_panels):
        return
    known = [Mistake((intercept, slope), OUT_OF_VIEW), *mistakes]
    hints = (
        m.hint for m in known for p in plot.panels if _has_line(p, m.wrong[0], m.wrong[1], True)
    )
    line = f"intercept {show(intercept)} and slope {show(slope)}"
    problem = f"{plot.call} has no straight line with {line}."
    hint = next(hints, "") or f"{_line_drawn(plot)} {TWO_ENDS}".strip()
    _demand(plot, lambda panel: _has_line(panel, intercept, slope), problem, hint)


def _line_drawn(plot: Plot) -> str:
    """What the line is instead, if the plot has just one."""
    layers = [each for panel in plot.data_panels for each in panel.layers if each.kind == "line"]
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
            for at, _ in placings([value], axis)
        )

    kind, command = ("vertical", "axvline") if name == "x" else ("horizontal", "axhline")
    if any(map(marked, plot.data_panels)):
        return
    if any(marked(panel, hidden_too=True) for panel in plot.panels):
        hint = OUT_OF_VIEW
    elif drawn := [at for panel in plot.panels for at in lines(panel)]:
        slip = plot.slip("one_line", "notebook_value", "ignores_argument")
        known = (m.hint for m in mistakes if any(marked(p, True, m.wrong) for p in plot.panels))
        at = show(drawn[0] if len(drawn) == 1 else drawn, 3, 40)
        hint = next(known, "") if not slip else ""
        hint = hint or f"Your line is somewhere else: at {at}. {slip}".strip()
    elif any(panel.vertical_lines or panel.horizontal_lines for panel in plot.panels):
        hint = f"Your line runs the other way. `plt.{command}` draws a {kind} one."
    else:
        hint = f"`plt.{command}` draws one."
    _demand(plot, marked, f"{plot.call} has no {kind} line at {name} = {show(value)}.", hint)


def judge_shading(plot: Plot, area: float, within: float, mistakes: Sequence[Mistake]) -> None:
    if areas := [each for each in map(_shaded_area, plot.data_panels) if each is not None]:
        problem = f"{plot.call} shades an area of {show(areas[0], 3)}, not {show(area, 3)}."
        known = (each.hint for each in mistakes if abs(each.wrong - areas[0]) <= within)
        hint = next(known, SHADING)
    else:
        problem, hint = f"{plot.call} has no shaded region.", "`plt.fill_between` shades one."

    def is_right(panel: Panel) -> bool:
        return (shaded := _shaded_area(panel)) is not None and abs(shaded - area) <= within

    _demand(plot, is_right, problem, hint)


def _shaded_area(panel: Panel) -> float | None:
    """That of the filled regions or, for want of one, of many thin bars or stems."""
    if panel.shaded:
        return sum(panel.shaded)
    strips = rows_of(panel, ["bars", "stems"], sideways=False)
    if len(places := np.unique(strips[:, X])) < FEWEST_STRIPS:
        return None
    return float(np.median(np.diff(places)) * np.abs(strips[:, Y]).sum())


def _demand_words(plot: Plot, met: Callable[[Panel], bool], problem: str, hint: str) -> None:
    if not any(map(met, plot.data_panels)):
        _demand(plot, met, problem, plot.slip("plot_words") or hint)


def judge_scale(plot: Plot, x: str, y: str) -> None:
    axis, scale = ("x", x) if plot.data_panels[0].x.scale != x else ("y", y)
    problem = f"The {axis} axis of {plot.call} should have a {scale} scale."
    hint = f'`plt.{axis}scale("{scale}")` sets it.'
    _demand_words(plot, lambda panel: (panel.x.scale, panel.y.scale) == (x, y), problem, hint)


def judge_label(plot: Plot, axis: str) -> None:
    hint = f'Say what the axis shows, with `plt.{axis}label("...")`.'
    problem = f"The {axis} axis of {plot.call} has no label."
    _demand_words(plot, lambda panel: bool(getattr(panel, axis).label.strip()), problem, hint)
    if all(getattr(panel, axis).is_off for panel in plot.data_panels):
        raise Failure(f"The labels of {plot.call} don't show.", "Leave the axes switched on.")


def _says(text: str, words: Any) -> bool:
    """Whether the words stand whole in the text, so that "female" does not say "male"."""
    wanted = r"\s+".join(map(re.escape, str(words).split()))
    plural = "(e?s)?" if re.search(r"[^\W\d]{3}$", str(words)) else ""
    return bool(re.search(rf"(?<![^\W_]){wanted}{plural}(?![^\W_])", text, re.IGNORECASE))


def judge_title(plot: Plot, words: Sequence[Any]) -> None:
    hint = 'Say what the plot shows, with `plt.title("...")`.'
    _demand_words(plot, lambda panel: bool(panel.title), f"{plot.call} has no title.", hint)
    for each in words:
        if not any(_says(panel.title, each) for panel in plot.data_panels):
            raise Failure(f"The title of {plot.call} should say {show(each)}.")


def judge_legend(plot: Plot, entries: Sequence[Any]) -> None:
    hint = "A legend needs both a `label=` on what you draw and a `plt.legend()` after it."
    _demand_words(plot, lambda panel: bool(panel.legend), f"{plot.call} has no legend.", hint)
    listed = [text for panel in plot.data_panels for text in panel.legend]
    for each in entries:
        if not any(_says(text, each) for text in listed):
            raise Failure(f"The legend of {plot.call} has no entry for {show(each)}.")


def judge_panels(plot: Plot, number: int) -> None:
    figures = [figure for figure, _ in plot.places]
    most = max(map(figures.count, figures))
    if number not in map(figures.count, figures):
        hint = "Those are separate figures. One `plt.subplots` call makes panels in one figure."
        problem = f"{plot.call} has {count(most, 'panel')} with data; it should have {number}."
        raise Failure(problem, hint if len(figures) == number else "")
