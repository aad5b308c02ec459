"""Once a random function has failed, find the mistake behind its results."""

from collections.abc import Sequence

import numpy as np

from ...core.mistakes import Mistake, Pattern
from ...core.verdict import Failure
from .deviations import describe_repeats
from .fitting import closest_law, draw_more, fits_when_rounded
from .laws import Floats, Law
from .sampling import Sample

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
