"""Of the known mistakes, find the one that a random function's results fit best.

A wrong hint is worse than none. So a mistake must first stand up to many draws on its own, and
only then is it compared with its rivals.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..judges.evidence import Bets, Floats
from ..judges.sampling import Sample, WrongDraws, list_laws, stands
from ..verdicts import Mistake

# The evidence, as a logarithm, that rules a mistake out, and the lead that settles a contest.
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
    rivals = [mistake for mistake in mistakes if stands(mistake, samples, RULED_OUT)]
    if not rivals:
        return None
    trials = max((law.trials for _, law in list_laws(rivals[0], samples[-1:])), default=0)
    draws = COUNTS_TO_TRUST if trials > 20 else DRAWS_TO_TRUST
    most = MOST_DRAWS * draws // DRAWS_TO_TRUST
    while True:
        _draw_until(samples[-1], draws)
        if not (rivals := [rival for rival in rivals if stands(rival, samples, RULED_OUT)]):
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
