"""Of the known mistakes, find the one that a random function's results fit best.

A wrong hint is worse than none. So a mistake must first stand up to many draws on its own, and
only then is it compared with its rivals.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..judges.evidence import Bets, Floats, Law, law_for
from ..judges.sampling import Sample, describe_repeats
from ..protocol import Arguments
from ..verdicts import Failure, Mistake, Pattern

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


LOOK_AT_DRAWS = "`print` the random draws of one small call, and follow them through by hand."
WRONG_CHANCE = (
    "The counting looks right, but a single trial succeeds with the wrong probability. "
    "Check the range that you draw from, and which draws count."
)
CERTAIN_SLIPS = (
    "notebook_value",
    "early_return",
    "reset",
    "repeated",
    "after_loop",
    "gives_none",
    "only_the_last",
    "counted_twice",
)
ALSO_ROUNDED = "Your result is also rounded. Return it unrounded."


def diagnose(
    problem: str, samples: list[Sample], laws: list[Law], mistakes: Sequence[Mistake]
) -> Failure:
    """Look at every size, since one mistake shows differently at each."""
    for sample in samples:
        draw_more(sample, 10 if sample is samples[-1] or sample.reading.length else 60)
    seen = [sample for sample in samples if sample.calls]
    if all(sample.repeats for sample in seen):
        problem = describe_repeats(seen[-1])
        if hint := seen[0].answer.slip("seed"):
            return Failure(problem, hint)
    if hint := samples[0].answer.slip("quoted", "idle_test"):
        return Failure(problem, hint)
    answer = samples[0].answer
    mistakes = answer.plausible(mistakes)
    wrong_laws = [each for each in mistakes if each.is_example and callable(each.wrong)]
    closest = closest_law(wrong_laws, seen)
    hint = next((each.hint for each in mistakes if each is closest or _shows(each, seen)), "")
    if not closest:
        # A pattern is only a guess at what the code shows for certain.
        if hint and not all(sample.repeats for sample in seen):
            hint = f"{hint} {answer.slip('ignores_argument')}".strip()
        hint = answer.slip(*CERTAIN_SLIPS) or hint
    if not closest and (both := fits_when_rounded(wrong_laws, seen)):
        hint = f"{both.hint} {ALSO_ROUNDED}"
    # A pattern or a constant result can come about in many ways, and so can the usual symptoms.
    is_vague = not (closest or answer.slip())
    hint = hint or _usual_hint(samples, laws)
    return Failure(problem, hint, is_vague=is_vague, advice=LOOK_AT_DRAWS)


def _shows(mistake: Mistake, samples: list[Sample]) -> bool:
    """Whether the results have a mistake's pattern, or are its constant."""
    if isinstance(mistake.wrong, Pattern):
        return all(mistake.wrong.fits(sample.values, sample.arguments) for sample in samples)
    is_constant = mistake.is_example and not callable(mistake.wrong)
    return is_constant and all(np.allclose(s.values, mistake.wrong, 1e-3) for s in samples)


def _usual_hint(samples: list[Sample], laws: list[Law]) -> str:
    """Slips that any simulation can have."""
    seen = [sample for sample in samples if sample.calls]
    answer = seen[0].answer
    if all(sample.repeats for sample in seen):
        return answer.slip("caret", "early_return", "reset", "discarded") or (
            "The result never changes. The function must make new random draws on each call, and "
            "its result must depend on them: `print` each step to see where they get lost."
        )
    if any(sample.repeats and sample.calls[0].size > 3 for sample in seen):
        return answer.slip("seed")
    if hint := answer.slip():
        return hint
    pairs = [
        (sample.values, law) for sample, law in zip(samples, laws, strict=False) if sample.calls
    ]
    if any(np.isnan(values).any() for values, _ in pairs):
        return (
            "`nan` comes from the square root of a negative number, 0 / 0 or the mean of nothing."
        )
    if not pairs or not all(np.isfinite(values).all() for values, _ in pairs):
        return ""
    if any(law.impossible(values).any() for values, law in pairs):
        for digits in range(1, 7):
            if all(np.allclose(v, np.round(law.nearest(v), digits), 0, 1e-12) for v, law in pairs):
                return "Your result is rounded. Return it unrounded."
        if _is_percentage(pairs):
            return "That is a percentage. Return a share, from 0 to 1."
    (first, first_law), (last, last_law) = pairs[0], pairs[-1]
    if first_law.sd > 5 * last_law.sd and 0 < first.std() < 2 * last.std() < 4 * first.std():
        return (
            "Your results vary just as much for a large size as for a small one. "
            "As many separate draws as the size asks for must count towards the result."
        )
    if not any(law.impossible(values).any() for values, law in pairs) and _is_biased(
        last, last_law
    ):
        return WRONG_CHANCE
    return ""


def _is_biased(values: Floats, law: Law) -> bool:
    """Whether these vary as counts of a binomial law's trials do, but around another mean."""
    if law.trials < 10 or len(values) < 6:
        return False
    counts = (values - law.shift) / law.scale
    chance = counts.mean() / law.trials
    sd = (law.trials * chance * (1 - chance)) ** 0.5
    is_off = abs(values.mean() - law.mean) > 4 * law.sd / len(values) ** 0.5
    return bool(is_off and sd / 3 < counts.std() < 2 * sd)


def _is_percentage(pairs: list[tuple[Floats, Law]]) -> bool:
    return any(values.max() > 1 for values, _ in pairs) and all(
        0 <= law.ends[0] <= law.ends[1] <= 1
        and abs(values.mean() / 100 - law.mean) <= 4 * law.sd / len(values) ** 0.5 + 0.005
        for values, law in pairs
    )
