"""Of the known mistakes, find the one that a random function's results fit best.

A wrong hint is worse than none. So a mistake must first stand up to many draws on its own, and
only then is it compared with its rivals.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...core.mistakes import Mistake
from ...protocol.probe import Arguments
from .evidence import Bets
from .laws import Floats, Law, law_for
from .sampling import Sample

# The evidence, as a logarithm, that rules a mistake out, and the lead that settles a contest.
RULED_OUT = math.log(10_000)
CLEAR_LEAD = math.log(10_000)
# Any law fits a handful of draws. This many show a spread that is off by a fifth.
DRAWS_TO_TRUST = 1000
# One count of many trials says much, so fewer of those will do.
COUNTS_TO_TRUST = 100
MOST_DRAWS = 16_000
Simulated = Callable[[Callable[..., Any], Arguments, int], Floats]


def draw_more(sample: Sample, calls: int) -> None:
    sample.grow_to_explain(calls, sample.answer.judging.draw_seconds / 30)


def _draw_until(sample: Sample, draws: int) -> None:
    draw_more(sample, math.ceil(draws / max(sample.calls[0].size, 1)))


def _laws(mistake: Mistake, samples: list[Sample]) -> Iterator[tuple[Sample, Law]]:
    for sample in samples:
        try:
            yield sample, law_for(mistake.wrong, sample.arguments)
        except (ArithmeticError, ValueError):
            # A wrong law may have no meaning for some arguments.
            continue


def _stands(mistake: Mistake, samples: list[Sample], digits: int | None = None) -> bool:
    """With `digits`, whether it stands for results that were rounded to that many."""
    evidence = []
    for sample, law in _laws(mistake, samples):
        values, bets = sample.values, Bets()
        if digits is not None:
            values = law.nearest(values)
            if not np.allclose(np.round(values, digits), sample.values, 0, 1e-9):
                return False
        if law.impossible(values).any():
            return False
        bets.against_law(law, values)
        evidence.append(bets.evidence)
    # A good fit at one size must not make up for a poor one at another.
    return bool(evidence) and max(*evidence, sum(evidence)) < RULED_OUT


def _likelihoods(rivals: list[Mistake], samples: list[Sample]) -> list[float]:
    laws = [dict(_laws(each, samples)) for each in rivals]
    shared = [sample for sample in samples if all(sample in each for each in laws)]
    return [sum(each[s].log_likelihood(s.values) for s in shared) for each in laws]


def closest_law(mistakes: Sequence[Mistake], samples: list[Sample]) -> Mistake | None:
    rivals = [each for each in mistakes if _stands(each, samples)]
    if not rivals:
        return None
    trials = max((law.trials for _, law in _laws(rivals[0], samples[-1:])), default=0)
    draws = COUNTS_TO_TRUST if trials > 20 else DRAWS_TO_TRUST
    most = MOST_DRAWS * draws // DRAWS_TO_TRUST
    while True:
        _draw_until(samples[-1], draws)
        if not (rivals := [each for each in rivals if _stands(each, samples)]):
            return None
        fits = _likelihoods(rivals, samples)
        best = int(np.argmax(fits))
        # A rival that ties is the same law at these sizes, and no number of draws will part them.
        close = any(1e-3 < fits[best] - each < CLEAR_LEAD for each in fits)
        if not close or draws >= most or samples[-1].values.size < draws:
            return next(
                m for m, fit in zip(rivals, fits, strict=True) if not fits[best] - fit > 1e-3
            )
        draws *= 4


def fits_when_rounded(mistakes: Sequence[Mistake], samples: list[Sample]) -> Mistake | None:
    """A known mistake whose results have then been rounded."""
    values = np.concatenate([sample.values for sample in samples])
    if not mistakes or not np.isfinite(values).all() or all(s.repeats for s in samples):
        return None
    # Whole numbers are left out: nearly any law of small values rounds to the same 0s and 1s.
    digits = next((d for d in range(5) if np.allclose(np.round(values, d), values, 0, 1e-9)), None)
    if digits is None or (digits == 0 and np.abs(values).max() < 10):
        return None
    if any(_stands(each, samples, digits) for each in mistakes):
        _draw_until(samples[-1], COUNTS_TO_TRUST)
    fitting = [each for each in mistakes if _stands(each, samples, digits)]
    return fitting[int(np.argmax(_likelihoods(fitting, samples)))] if fitting else None


def closest_simulation(sample: Sample, mistakes: Sequence[Mistake], simulated: Simulated) -> str:
    """The hint of the wrong simulation that is most like the sample, if any is like it."""
    examples = [each for each in mistakes if each.is_example]
    if not examples or sample.repeats:
        return ""
    _draw_until(sample, DRAWS_TO_TRUST // 2)
    values, fits = np.sort(sample.values), []
    if not np.isfinite(values).all():
        return ""
    for mistake in examples:
        wrong, bets = simulated(mistake.wrong, sample.arguments, 2 * len(values)), Bets()
        bets.against_sample(wrong[::2], sample.values, wrong[1::2])
        if bets.evidence < RULED_OUT:
            # How far the sorted results lie from the sorted simulated ones, on average.
            fits.append((np.abs(values - np.sort(wrong)[::2]).mean(), mistake.hint))
    return min(fits, key=lambda fit: fit[0])[1] if fits else ""
