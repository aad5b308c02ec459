"""Put into words why an answer failed.

The judges find facts. Each explainer below either makes a hint of them or passes, and the first
hint is the only one. `EXPLAINERS` lists them from certain causes to guesses.
"""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Judging
from ..judges.chance import WrongDraws, WrongForm, describe_repeats
from ..judges.compare import SEQUENCE, as_number, fold_text, lacks_year
from ..judges.expectations import MAX_REPORTED
from ..judges.results import WrongResults, gather_numbers
from ..plain import BLANK, Opaque, holds_keys
from ..protocol import Stopped
from ..verdicts import ROUNDED, Failure, Mistake, Pattern, Symptom
from ..wording import brief_hint, show
from .draws import draw_more, draw_picture, find_closest_mistake

# Runs the checks on a variant of the answer, and gives the first failure.
Retry = Callable[[Judging], Failure | None]

# For each symptom, the slips in the code that are sure to be a cause of it.
CERTAIN_SLIPS: dict[Symptom, tuple[str, ...]] = {
    "result": ("blank", "misread"),
    "constant": ("blank", "seed", "misread"),
    "crash": ("blank", "misread", "notebook_value", "whole_for_item"),
    "nothing": ("blank", "early_return"),
    "endless": ("endless",),
    "plot": ("blank", "misread", "notebook_value"),
    "mark": ("blank", "one_line", "notebook_value", "ignores_argument"),
    "weak_test": ("weak_assert",),
}
# These spoil almost any result, but right code can look the same.
LIKELY_SLIPS = (
    *("notebook_value", "early_return", "overwritten", "whole_for_item"),
    *("counted_twice", "repeated", "remembers", "discarded"),
)
# Variants are tried until they have had this many calls, so that a hint does not hang on the clock.
MOST_CALLS = 1500
# A fit to fewer digits than this is evidence only for a slight change.
TELLING_DIGITS = 4
# What a function that calls itself without end counts as.
ENDLESS_CALLS = 300
# Only a slow function meets this limit first.
REPAIR_SECONDS = 1.0
# A variant earns nothing, so the tests of chance may refuse a right one far more readily.
TRIAL_ALPHA = 1e-3
# Of many random variants that are only near, one would pass a quick test by luck.
RANDOM_TRIALS = 4
# Slips that any calculation can have, by the factor that they put on its result.
FACTORS: dict[float, str] = {
    -1: "The size is right but the sign is not. Check what is subtracted from what.",
    100: "That is a percentage, 100 times too large. Give a share, from 0 to 1.",
}
TWO_SLIPS = "There are two slips. First: {} Second: {}"
NAN = "`nan` means not a number. It comes from a missing value, 0 / 0 or a negative number's root."
ORDINALS = ("first", "second", "third", "fourth", "fifth")
BY_HAND = (
    "Work this case out by hand, and `print` each step of your function to see where they part."
)
LOOK_AT_DRAWS = "`print` the random draws of one small call, and follow them through by hand."


@dataclass(frozen=True)
class Case:
    """A failure, and all that can be brought to bear on it."""

    failure: Failure
    judging: Judging
    # The mistake for which the answer has earned credit.
    credited: Mistake | None = None
    retry: Retry | None = None
    # The failures of the checks behind it, if it is that of a requirement.
    later: Sequence["Case"] = ()

    @cached_property
    def results(self) -> WrongResults | None:
        return self.failure.facts if isinstance(self.failure.facts, WrongResults) else None

    @cached_property
    def numbers(self) -> tuple[Any, Any] | None:
        """All the student's results and the right ones, if they are finite numbers that pair up."""
        if not self.results or self.results.standard.form_only:
            return None
        got, right = gather_numbers(self.results.got), gather_numbers(self.results.right)
        is_paired = got is not None and right is not None and got.shape == right.shape
        return (got, right) if is_paired and got.any() and np.isfinite(got).all() else None

    @cached_property
    def factor(self) -> float:
        """The number that turns every right result into the student's, or else 1."""
        if not self.numbers:
            return 1
        got, right = self.numbers
        largest = np.abs(right).argmax()
        with np.errstate(all="ignore"):
            factor = got[largest] / right[largest]
            return float(f"{factor:.6g}") if np.allclose(got, right * factor, 1e-6, 0) else 1

    @cached_property
    def draws(self) -> WrongDraws | None:
        """With some calls at every size, since one mistake shows differently at each."""
        if not isinstance(draws := self.failure.facts, WrongDraws):
            return None
        for sample in draws.samples:
            draw_more(sample, 10 if sample is draws.samples[-1] or sample.reading.length else 60)
        return draws

    @cached_property
    def is_constant(self) -> bool:
        return self.draws is not None and all(sample.repeats for sample in self.draws.seen)

    @cached_property
    def slips(self) -> dict[str, str]:
        answer = self.failure.answer
        with suppress(Stopped, Failure):
            if answer and answer.look_up().kind == "function":
                return self.judging.probe.slips(answer.key)
        return {}

    def find_slip(self, *kinds: str) -> str:
        return brief_hint(next((self.slips[kind] for kind in kinds if kind in self.slips), ""))

    @cached_property
    def mistake(self) -> Mistake | None:
        """The check's known mistake that the answer has."""
        if not (facts := self.failure.facts):
            return None
        if self.credited and self.credited.hint in [m.hint for m in facts.find_mistakes()]:
            return self.credited
        if self.draws:
            # A law that has one likeliest value can stand for results that never change.
            is_guess = self.is_constant and name_pattern(self)
            return None if is_guess else find_closest_mistake(self.draws)
        return next(iter(facts.find_mistakes()), None)


def name_certain_slip(case: Case) -> str:
    crash, symptom = case.failure.crash, case.failure.symptom
    if crash and (crash.missing_name or crash.missing_module or crash.kind == "UnboundLocalError"):
        return ""
    # A seed can leave one size constant and not another, where each has its own way.
    repeats = case.draws and any(s.repeats and s.calls[0].size > 3 for s in case.draws.seen)
    return case.find_slip(*CERTAIN_SLIPS["constant" if case.is_constant or repeats else symptom])


def name_known_mistake(case: Case) -> str:
    mistakes = (other.mistake for other in (case, *case.later))
    return next((mistake.hint for mistake in mistakes if mistake), "")


def pass_on_finding(case: Case) -> str:
    """Give what the check, its judge or the error's own text can tell."""
    failure = case.failure
    if not (failure.hint and failure.crash) or failure.crash.missing_name:
        return failure.hint
    # An error's meaning leaves open where the slip is. A quick test of chance would pass variants
    # that are only near, so it must not outvote the error.
    place = "" if case.judging.tally.random_tests else point_at_slip(case)
    return f"{failure.hint} {place}".strip()


def name_two_mistakes(case: Case) -> str:
    """Name two mistakes whose effects, multiplied or added, give just these results."""
    # Some pair of many will hit a round number by chance, so a fit needs enough digits.
    if not (case.results and case.numbers) or case.factor in FACTORS:
        return ""
    got, right = case.numbers
    if (digits := _count_digits(got)) < 5:
        return ""
    known = [(mistake.hint, gather_numbers(outputs)) for mistake, outputs in case.results.examples]
    known = [(hint, wrong) for hint, wrong in known if np.shape(wrong) == got.shape]
    usual = [(hint, right * factor) for factor, hint in FACTORS.items()]
    pairs = [*itertools.combinations(known, 2)] if digits >= 8 else []
    with np.errstate(all="ignore"):
        for (first, one), (second, other) in [*pairs, *itertools.product(known, usual)]:
            both = (one * other / right, one + other - right)
            if first != second and any(np.allclose(got, wrong, 1e-6, 0) for wrong in both):
                return TWO_SLIPS.format(first, second)
    return ""


def _count_digits(numbers: Any) -> int:
    """Count those that it takes to write some numbers: 1/3 has two, and not the six that are shown."""
    digits = 0
    for number in np.unique(numbers[np.isfinite(numbers)])[:20].tolist():
        fraction, decimals = Fraction(number).limit_denominator(100), f"{number:.6g}".strip("-0.")
        is_simple = fraction.denominator > 1 and math.isclose(fraction, number)
        digits += min(len(decimals), len(str(abs(fraction))) - 1) if is_simple else len(decimals)
    return digits


def name_likely_slip(case: Case) -> str:
    return case.find_slip(*LIKELY_SLIPS)


def name_pattern(case: Case) -> str:
    """Give the hint of the first `Mistake.when` that fits, or of a random function's constant."""
    if results := case.results:
        # What is true of the one number from a function's one call may well be chance.
        is_one_number = len(results.got) == 1 and as_number(results.got[0]) is not None
        is_telling = not (is_one_number and any(results.calls))
        return next((mistake.hint for mistake in results.find_patterns() if is_telling), "")
    if not (draws := case.draws):
        return ""
    for mistake in draws.mistakes:
        if isinstance(mistake.wrong, Pattern):
            fits = [mistake.wrong.fits(sample.values, sample.arguments) for sample in draws.seen]
        elif mistake.is_example and not callable(mistake.wrong):
            fits = [np.allclose(sample.values, mistake.wrong, 1e-3) for sample in draws.seen]
        else:
            continue
        if all(fits):
            return mistake.hint
    return ""


def name_ignored_argument(case: Case) -> str:
    return case.find_slip("ignores_argument")


def pick_out_answer(case: Case) -> str:
    """Say which item is the answer, where it comes along with others."""
    results, facts = case.results, case.failure.facts
    first = results.got[0] if results else facts.got if isinstance(facts, WrongForm) else None
    if isinstance(first, dict):
        places = {key: f"Its entry {show(key, width=30)}" for key in list(first)[:5]}
    elif isinstance(first, list) and 1 < len(first) <= len(ORDINALS):
        places = {index: f"Its {ORDINALS[index]} item" for index in range(len(first))}
    else:
        return ""

    def is_answer(key: Any) -> bool:
        if not results:
            # Of a random result, only the kind is known.
            return isinstance(facts, WrongForm) and type(first[key]) is type(facts.example) is float
        try:
            return replace(results, got=[got[key] for got in results.got]).match(results.right)
        except (TypeError, LookupError):
            return False

    keys = [key for key in places if is_answer(key)]
    if len(keys) != 1 or (results and results.standard.form_only):
        return ""
    return f"That holds separate items. {places[keys[0]]} is the answer: give that alone."


def _find_mismatch(case: Case) -> tuple[Any, Any] | None:
    """Give the first part of the result that is wrong, and what should stand there."""
    if isinstance(facts := case.failure.facts, WrongForm):
        return facts.got, facts.example
    difference = case.results.difference if case.results else None
    return (difference.got, difference.expected) if difference else None


def name_wrong_kind(case: Case) -> str:
    if not (mismatch := _find_mismatch(case)):
        return ""
    got, expected = mismatch
    if got is BLANK:
        return "There is still a `...` to fill in."
    if got is None:
        return "`None` is what `print` gives, and any function without `return`. Keep the value itself."
    if isinstance(got, Opaque) and got.description == "a function":
        return "To get a function's result, call it: put brackets after its name."
    if isinstance(expected, np.datetime64) and lacks_year(got):
        return 'Please write the date again with its year in full, as in "2001-12-31".'
    if isinstance(got, str) and isinstance(expected, str) and fold_text(got) == fold_text(expected):
        return "The texts differ only in letter case, spaces or line breaks, and those count."
    if isinstance(got, str) and type(expected) in (int, float) and re.search(r"\d", got):
        return "That is text. Give the number itself, without quotes, `str` or an f-string."
    return ""


def name_near_miss(case: Case) -> str:
    """Name what turns every right result into the student's: rounding, a sign or a percentage."""
    if case.draws:
        return _name_near_draws(case.draws)
    if not (results := case.results) or results.standard.form_only:
        return ""
    differences = filter(None, map(results.standard.difference, results.got, results.right))
    pairs = [(as_number(found.got), found.expected) for found in differences]
    if all(type(got) is float and got != got for got, _ in pairs):
        return NAN
    if case.numbers:
        # A difference tells only of the first item that is off.
        items = zip(*(numbers.ravel().tolist() for numbers in case.numbers), strict=True)
        pairs += [(got, right) for got, right in items if got and not math.isclose(got, right)]
    if all(_is_rounded(got, right) for got, right in pairs):
        return ROUNDED
    is_share = case.numbers and np.abs(case.numbers[1]).max() <= 1
    return FACTORS.get(case.factor, "") if case.factor != 100 or is_share else ""


def _is_rounded(got: Any, right: Any) -> bool:
    if not got or type(right) is not float:
        return False
    return any(got == round(right, digits) for digits in range(1, 7))


def _name_near_draws(draws: WrongDraws) -> str:
    pairs = [(s.values, law) for s, law in zip(draws.samples, draws.laws, strict=False) if s.calls]
    if any(np.isnan(sample.values).any() for sample in draws.seen):
        return NAN
    if all(sample.repeats for sample in draws.seen):
        return ""
    if not all(np.isfinite(values).all() for values, _ in pairs):
        return ""
    if not any(law.impossible(values).any() for values, law in pairs):
        return ""
    for digits in range(1, 7):
        if all(np.allclose(v, np.round(law.nearest(v), digits), 0, 1e-12) for v, law in pairs):
            return "Your result is rounded. Return it unrounded."
    is_percentage = any(values.max() > 1 for values, _ in pairs) and all(
        0 <= law.ends[0] <= law.ends[1] <= 1
        and abs(values.mean() / 100 - law.mean) <= 4 * law.sd / len(values) ** 0.5 + 0.005
        for values, law in pairs
    )
    return FACTORS[100] if is_percentage else ""


def _count_distinct(results: WrongResults) -> int:
    return len({_spell_out(result) for result in results.right})


def _count_right_digits(results: WrongResults | None) -> float:
    """Count the digits that a change must get right. Few of them can be hit by chance."""
    if not results or _count_distinct(results) > 1:
        return math.inf
    if isinstance(right := results.right[0], bool):
        return 0
    numbers = gather_numbers([right])
    return len(_spell_out(right)) // 4 if numbers is None else _count_digits(numbers)


def point_at_slip(case: Case) -> str:
    """Try the checks on the student's own code with one small change, and point at what passes."""
    judging, answer, probe = case.judging, case.failure.answer, case.judging.probe
    names = [answer.name] if answer and answer.name in judging.found else list(judging.found)
    if not case.retry or case.failure.cause != "wrong" or len(names) != 1:
        return ""
    if not (digits := _count_right_digits(case.results)):
        return ""
    name, found = names[0], judging.found[names[0]]
    is_judged_value = name in judging.tally.value_checked and not holds_keys(found.value)
    if found.kind != "function" and not is_judged_value:
        return ""
    deadline, calls = probe.seconds + REPAIR_SECONDS, 0
    try:
        variants = probe.variants(name)
    except Stopped:
        return ""
    for variant in variants:
        if calls > MOST_CALLS or (calls and probe.seconds > deadline):
            break
        is_telling = variant.is_slight or digits >= TELLING_DIGITS
        if not is_telling or variant.found.kind != found.kind or holds_keys(variant.found.value):
            continue
        names_found = {**judging.found, name: variant.found}
        for _ in range(RANDOM_TRIALS if judging.tally.random_tests else 1):
            trial = judging.start_again(is_trial=True, alpha=TRIAL_ALPHA, found=names_found)
            if failure := case.retry(trial):
                break
        if failure is None:
            # The first variant is the code as it stands, and has no hint.
            hints = [brief_hint(hint) for hint in variant.hints[:2]]
            return TWO_SLIPS.format(*hints) if len(hints) == 2 else "".join(hints)
        calls += trial.tally.calls or found.kind == "function"
        if failure.crash and failure.crash.kind == "RecursionError":
            calls += ENDLESS_CALLS
        if failure.cause == "limit":
            break
    return ""


def name_common_factor(case: Case) -> str:
    """Say by what factor all results are off. Results of one call, or only two, prove nothing."""
    if (factor := case.factor) == 1 or not case.results or _count_distinct(case.results) < 3:
        return ""
    times = f"{show(factor, 4)} times" if abs(factor) > 1 else f"1/{show(1 / factor, 4)} of"
    return f"Each of your results is {times} the right one."


def describe_symptom(case: Case) -> str:
    """Say what an answer with this symptom lacks, whatever the cause."""
    if case.failure.symptom == "nothing":
        return (
            "End the function with `return` and a value, whichever way its `if`s go. "
            "Methods such as `sort` and `append` give `None`."
        )
    if case.draws and case.is_constant and not case.draws.refused.reading.summary:
        return (
            "The result never changes. The function must make new random draws on each call, and "
            "its result must depend on them: `print` each step to see where they get lost."
        )
    got, expected = _find_mismatch(case) or (None, None)
    if as_number(got) is not None and isinstance(expected, SEQUENCE):
        return "That is one number. Collect all of the results, and keep them."
    is_several = isinstance(got, (*SEQUENCE, pd.DataFrame)) and as_number(got) is None
    if is_several and type(expected) in (int, float):
        return "That holds separate items. Boil them down to the one number that is asked for."
    return ""


def pass_on_later_finding(case: Case) -> str:
    """Give what a check behind the failed requirement can tell, such as a rule that is broken."""
    failures = (later.failure for later in case.later if later.failure.cause == "wrong")
    return next((f"{failure.problem} {failure.hint}" for failure in failures if failure.hint), "")


EXPLAINERS: tuple[Callable[[Case], str], ...] = (
    name_certain_slip,
    name_known_mistake,
    pass_on_finding,
    name_two_mistakes,
    name_likely_slip,
    name_pattern,
    pick_out_answer,
    name_wrong_kind,
    name_near_miss,
    name_ignored_argument,
    point_at_slip,
    name_common_factor,
    describe_symptom,
    pass_on_later_finding,
)


def find_hint(case: Case) -> str:
    if parts := case.failure.parts[:MAX_REPORTED]:
        hints = (find_hint(replace(case, failure=part, later=())) for part in parts)
        return " ".join(dict.fromkeys(filter(None, hints)))
    if case.failure.cause in ("absent", "stub"):
        return case.failure.hint
    return next(filter(None, (explain(case) for explain in EXPLAINERS)), "")


def explain_failure(case: Case) -> tuple[str, str, str]:
    """Give the problem, the hint and the picture that a student sees."""
    problem, hint = case.failure.problem, find_hint(case)
    if case.draws:
        problem = describe_repeats(case.draws.seen[-1]) if case.is_constant else problem
        return problem if hint else f"{problem} {LOOK_AT_DRAWS}", hint, draw_picture(case.draws)
    # Only a call with a few numbers can be worked out by hand.
    is_small = case.results and all(case.results.calls) and " more" not in problem
    is_workable = is_small and "a table of" not in problem
    return f"{problem} {BY_HAND}" if is_workable and not hint else problem, hint, ""


def identify_mistake(case: Case) -> str:
    """Give a text that is the same for answers that are wrong in the same way, if that is known."""
    if case.failure.cause != "wrong":
        return ""
    if case.failure.parts:
        signs = [identify_mistake(replace(case, failure=part)) for part in case.failure.parts]
        return repr(signs) if all(signs) else ""
    return case.mistake.hint if case.mistake else digest_results(case.failure)


def digest_results(failure: Failure) -> str:
    """Spell out the wrong results to six digits. A failure with no facts is all in its words."""
    if isinstance(failure.facts, WrongResults) and failure.answer:
        return f"{failure.answer.name}: {_spell_out(failure.facts.got)}"
    return "" if failure.facts else f"{failure.problem} {failure.hint}"


def _spell_out(value: Any) -> str:
    if isinstance(value, pd.DataFrame | pd.Series):
        return str(value.iloc[:1000].to_csv(float_format="%.6g")) + str(len(value))
    if isinstance(value, list | np.ndarray):
        return f"{[_spell_out(item) for item in value[:1000]]}{len(value)}"
    if isinstance(value, dict | set):
        items = value.items() if isinstance(value, dict) else dict.fromkeys(value).items()
        return str(sorted(f"{key!r}: {_spell_out(item)}" for key, item in items))
    return value if isinstance(value, str) else show(value)
