"""Find the known mistake that a random function's results fit best, and draw those results.

A wrong hint is worse than none. So a mistake must first stand up to many draws on its own, and
only then is it compared with its rivals.
"""

import html
import math
from collections.abc import Callable, Sequence

import numpy as np

from ..judges.chance import Sample, WrongDraws, fits_samples, list_laws
from ..judges.evidence import Bets, Floats
from ..verdicts import Mistake
from ..wording import count, show

# The evidence, as a logarithm, that rules a mistake out, and the lead that decides a contest.
RULED_OUT = math.log(10_000)
CLEAR_LEAD = math.log(10_000)
# Any law fits a handful of draws. This many show a spread that is off by a fifth.
DRAWS_TO_TRUST = 1000
# One count of many trials says much, so fewer of those will do.
COUNTS_TO_TRUST = 100
MOST_DRAWS = 16_000


def find_closest_mistake(draws: WrongDraws) -> Mistake | None:
    if draws.simulated:
        return _find_closest_simulation(draws.refused, draws.rivals, draws.simulated)
    return _find_closest_law(draws.rivals, draws.seen)


def draw_more(sample: Sample, calls: int) -> None:
    sample.grow_to_explain(calls, sample.answer.judging.draw_seconds / 30)


def _draw_until(sample: Sample, draws: int) -> None:
    draw_more(sample, math.ceil(draws / max(sample.calls[0].size, 1)))


def _likelihoods(rivals: list[Mistake], samples: list[Sample]) -> list[float]:
    laws = [dict(list_laws(rival, samples)) for rival in rivals]
    shared = [sample for sample in samples if all(sample in law for law in laws)]
    return [sum(law[s].log_likelihood(s.values) for s in shared) for law in laws]


def _find_closest_law(mistakes: Sequence[Mistake], samples: list[Sample]) -> Mistake | None:
    rivals = [mistake for mistake in mistakes if fits_samples(mistake, samples, RULED_OUT)]
    if not rivals:
        return None
    trials = max((law.trials for _, law in list_laws(rivals[0], samples[-1:])), default=0)
    draws = COUNTS_TO_TRUST if trials > 20 else DRAWS_TO_TRUST
    most = MOST_DRAWS * draws // DRAWS_TO_TRUST
    while True:
        _draw_until(samples[-1], draws)
        if not (rivals := [rival for rival in rivals if fits_samples(rival, samples, RULED_OUT)]):
            return None
        fits = _likelihoods(rivals, samples)
        best = int(np.argmax(fits))
        # A rival that ties is the same law at these sizes, and no number of draws will part them.
        close = any(1e-3 < fits[best] - fit < CLEAR_LEAD for fit in fits)
        if not close or draws >= most or samples[-1].values.size < draws:
            return next(
                m for m, fit in zip(rivals, fits, strict=True) if not fits[best] - fit > 1e-3
            )
        draws *= 4


def _find_closest_simulation(
    sample: Sample, examples: list[Mistake], simulated: Callable[..., Floats]
) -> Mistake | None:
    """Find the wrong simulation that is most like the sample, if any is like it."""
    if not examples or sample.repeats:
        return None
    _draw_until(sample, DRAWS_TO_TRUST // 2)
    values, fits = np.sort(sample.values), []
    if not np.isfinite(values).all():
        return None
    for mistake in examples:
        wrong, bets = simulated(mistake.wrong, sample.arguments, 2 * len(values)), Bets()
        bets.against_sample(wrong[::2], sample.values, wrong[1::2])
        if bets.evidence < RULED_OUT:
            # How far the sorted results lie from the sorted simulated ones, on average.
            fits.append((np.abs(values - np.sort(wrong)[::2]).mean(), mistake))
    return min(fits, key=lambda fit: fit[0])[1] if fits else None


# The picture has no background, and its colours show on white and on black alike.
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
