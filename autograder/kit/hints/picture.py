"""A small SVG of a random function's results against the distribution that they should have.

It has no background, and its colours show on white and on black alike.
"""

import html
import math
from collections.abc import Callable

import numpy as np

from ..judges.evidence import Floats
from ..judges.sampling import Sample, WrongDraws
from ..wording import count, show

WIDTH, HEIGHT = 420, 150
LEFT, RIGHT, TOP, BASE = 24, 396, 42, 128
INK, YOURS, EXPECTED = "#7c7c7c", "#e07020", "#2a8fd4"
BARS = 40
# A histogram needs this many results. A slow function gets fewer, since grading waits for them.
DRAWS, DRAW_SECONDS = 200, 0.05
# Beyond this, the arithmetic of the axis overflows.
LARGEST = 1e150


def draw_picture(draws: WrongDraws) -> str:
    sample, right = draws.refused, draws.pilot
    if right is None:
        law = draws.laws[draws.samples.index(sample)]
        step = abs(law.scale) if law.discrete else 0.0
        return _draw_histograms(sample, law.quantiles(0.001, 0.999), step, law.chances)
    step = 1.0 if np.array_equal(right, np.round(right)) else 0.0
    ends = np.array([right.min(), right.max()])
    return _draw_histograms(
        sample, ends, step, lambda edges: np.histogram(right, edges)[0] / len(right)
    )


def _draw_histograms(
    sample: Sample, ends: Floats, step: float, chances: Callable[[Floats], Floats]
) -> str:
    if not sample.repeats:
        sample.grow_to_explain(math.ceil(DRAWS / max(sample.calls[0].size, 1)), DRAW_SECONDS)
    values = sample.values[np.abs(sample.values) < LARGEST]
    if not len(values) or not (np.abs(ends) < LARGEST).all():
        return ""
    edges = _choose_edges(values, float(ends.min()), float(ends.max()), step)
    if not (np.diff(edges) > 0).all():
        return ""
    yours, expected = np.histogram(values, edges)[0] / len(values), chances(edges)
    summary = sample.reading.summary
    title = f"{summary.name} of {sample.call}" if summary else sample.call
    return _write_svg(title.replace("`", ""), len(values), edges, yours, expected)


def _choose_edges(values: Floats, low: float, high: float, step: float) -> Floats:
    """Bars over both. Where the right values come in steps, each bar holds as many of those."""
    start, end = min(low, values.min()), max(high, values.max())
    width = (end - start) / (BARS - 2) or max(abs(start), 1) / BARS
    if step and width < step:
        # An odd number of bars to a step leaves room for values that fall between the steps.
        width = step / (min(int(step / width), 9) - 1 | 1)
    elif step:
        width = step * math.ceil(width / step)
    origin = low - min(step or width, width) / 2
    first = math.floor((start - origin) / width) - 1
    last = math.floor((end - origin) / width) + 2
    return np.asarray(origin + width * np.arange(first, last + 1, dtype=float))


def _choose_ticks(low: float, high: float) -> list[float]:
    """Up to five round numbers."""
    unit = 10 ** math.floor(math.log10((high - low) / 4))
    gap = next(unit * step for step in (1, 2, 5, 10) if (high - low) / (unit * step) < 5)
    return [gap * k for k in range(math.ceil(low / gap), math.floor(high / gap) + 1)]


def _write_text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def _write_svg(title: str, results: int, edges: Floats, yours: Floats, expected: Floats) -> str:
    def x(value: float) -> float:
        return float(LEFT + (RIGHT - LEFT) * (value - edges[0]) / (edges[-1] - edges[0]))

    def outline(shares: Floats) -> str:
        heights = (BASE - TOP) * shares / max(yours.max(), expected.max())
        # A single stray result must still show.
        heights = np.where(shares >= 1 / max(results, 1000), np.maximum(heights, 2), heights)
        steps = (
            f"V{BASE - h:.1f}H{x(edge):.1f}" for h, edge in zip(heights, edges[1:], strict=True)
        )
        return f"M{LEFT} {BASE}{''.join(steps)}V{BASE}"

    bars, line = f'fill="{YOURS}" fill-opacity=".8"', f'fill="none" stroke="{EXPECTED}"'
    ticks = _choose_ticks(edges[0], edges[-1])
    digits = next((d for d in range(4, 15) if len({show(t, d) for t in ticks}) == len(ticks)), 15)
    marks = "".join(f"M{x(tick):.1f} {BASE}v4" for tick in ticks)
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" ',
            f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13" fill="{INK}">',
            _write_text(LEFT, 13, title if len(title) < 56 else f"{title[:52]}..."),
            f'<path d="M{LEFT} 22h12v11h-12z" {bars}/>',
            _write_text(LEFT + 18, 32, f"your {count(results, 'result')}"),
            f'<path d="M190 22h12v11h-12z" {line} stroke-width="2"/>',
            _write_text(208, 32, "how they should fall"),
            f'<path d="{outline(yours)}" {bars}/>',
            f'<path d="{outline(expected)}" {line} stroke-width="2"/>',
            f'<path d="M{LEFT} {BASE}H{RIGHT}{marks}" stroke="{INK}" stroke-width="2"/>',
            *(
                _write_text(x(tick), BASE + 18, show(float(tick), digits), "middle")
                for tick in ticks
            ),
            "</svg>",
        ]
    )
