"""Once a random function has failed, find the mistake behind its results."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ...core.mistakes import Mistake, Pattern
from ...core.verdict import Failure
from .deviations import describe_repeats
from .evidence import Bets
from .laws import Law, law_for
from .sampling import Sample

# A wrong law is ruled out once the bets against it have grown this much.
RULED_OUT = math.log(1000)
LOOK_AT_DRAWS = "`print` the random draws of one small call, and follow them through by hand."


def diagnose(
    problem: str, samples: list[Sample], laws: list[Law], mistakes: Sequence[Mistake]
) -> tuple[str, str]:
    """Look at every size, since one mistake shows differently at each."""
    for sample in samples:
        _draw_more(sample, 10 if sample is samples[-1] or sample.reading.length else 60)
    seen = [sample for sample in samples if sample.calls]
    if all(sample.repeats for sample in seen):
        problem = describe_repeats(seen[-1])
        if hint := seen[0].answer.slip("seed"):
            return problem, hint
    fitting = [each for each in mistakes if _misfit(each, seen) < RULED_OUT]
    if any(callable(each.wrong) for each in fitting):
        # Two wrong laws can lie close together, and a wrong hint is worse than none.
        if seen[-1].values.size < 100:
            _draw_more(seen[-1], 100)
        misfits = [(_misfit(each, seen), each) for each in fitting if callable(each.wrong)]
        misfit, closest = min(misfits, key=lambda pair: pair[0])
        best = closest if misfit < RULED_OUT else None
        fitting = [each for each in fitting if each is best or not callable(each.wrong)]
    hint = fitting[0].hint if fitting else _usual_hint(samples, laws)
    return problem if hint else f"{problem} {LOOK_AT_DRAWS}", hint


def _draw_more(sample: Sample, calls: int) -> None:
    with suppress(Failure):
        sample.grow(calls, sample.seconds + sample.answer.judging.draw_seconds / 30)


def _misfit(mistake: Mistake, samples: list[Sample]) -> float:
    """The evidence against a mistake, as a logarithm."""
    if isinstance(mistake.wrong, Pattern):
        fits = all(mistake.wrong.fits(sample.values, sample.arguments) for sample in samples)
        return 0 if fits else math.inf
    if not callable(mistake.wrong):
        constant = mistake.is_example and all(
            np.allclose(s.values, mistake.wrong, 1e-3) for s in samples
        )
        return 0 if constant else math.inf
    evidence = 0.0
    for sample in samples:
        try:
            law, bets = law_for(mistake.wrong, sample.arguments), Bets()
        except (ArithmeticError, ValueError):
            continue
        if law.impossible(sample.values).any():
            return math.inf
        bets.against_law(law, sample.values)
        evidence += bets.evidence
    return evidence


def _usual_hint(samples: list[Sample], laws: list[Law]) -> str:
    """Slips that any simulation can have."""
    seen = [sample for sample in samples if sample.calls]
    answer = seen[0].answer
    if all(sample.repeats for sample in seen):
        return answer.slip("caret", "early_return", "reset", "discarded") or (
            "Nothing random changes from call to call. Make new random draws inside the function."
        )
    if any(sample.repeats and sample.calls[0].size > 3 for sample in seen):
        return answer.slip("seed")
    if hint := answer.slip():
        return hint
    pairs = [
        (sample.values, law) for sample, law in zip(samples, laws, strict=False) if sample.calls
    ]
    if not pairs or not all(np.isfinite(values).all() for values, _ in pairs):
        return ""
    if any(law.impossible(values).any() for values, law in pairs):
        for digits in range(1, 7):
            if all(np.allclose(v, np.round(law.nearest(v), digits), 0, 1e-12) for v, law in pairs):
                return "Your result is rounded. Return it unrounded."
    (first, first_law), (last, last_law) = pairs[0], pairs[-1]
    if first_law.sd > 5 * last_law.sd and 0 < first.std() < 2 * last.std() < 4 * first.std():
        return (
            "Your results vary just as much for a large size as for a small one. "
            "Make as many separate random draws as the size asks for."
        )
    return ""
