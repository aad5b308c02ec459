"""Once results are wrong, find the mistake behind them."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from ..judges.compare import (
    SEQUENCE,
    Difference,
    Labelled,
    Standard,
    as_number,
    items_of,
    lacks_year,
    loosely,
)
from ..plain import BLANK, Opaque
from ..protocol import Arguments
from ..verdicts import Mistake, Pattern
from ..wording import show

SIGN = "Check what is subtracted from what."
# Slips that any calculation can have, by the factor that they put on its result.
FACTORS = {
    -1: f"The sign is reversed. {SIGN}",
    100: "It is 100 times too large. Give a share, not a percentage.",
    0.01: "It is 100 times too small. Give a percentage, not a share.",
}
OTHER_LABELS = "Your values stand under the wrong labels. Check where the labels come from."
ORDINALS = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class Attempts:
    """The student's results beside the right ones. A stored value is one result, of no arguments."""

    got: list[Any]
    right: list[Any]
    calls: list[Arguments]
    standard: Standard
    # What a mistake gives for the same calls, or None if it has no result for one of them.
    outputs_of: Callable[[Mistake], list[Any] | None]

    def match(self, outputs: Sequence[Any]) -> bool:
        return not any(map(self.standard.difference, self.got, outputs))


def known_mistake(attempts: Attempts, mistakes: Sequence[Mistake]) -> str:
    """The nearest example that gives every result, two that do together, or else a pattern."""
    form_only = attempts.standard.form_only
    attempts = replace(attempts, standard=replace(attempts.standard, form_only=False))
    examples = [(m, attempts.outputs_of(m)) for m in mistakes if m.is_example]
    fitting = [(m, outputs) for m, outputs in examples if outputs and attempts.match(outputs)]
    if fitting:
        return min(fitting, key=lambda each: _distance(attempts.got, each[1]))[0].hint
    if not form_only and (both := _two_slips(attempts, examples)):
        return both
    rows = zip(attempts.got, attempts.right, attempts.calls, strict=True)
    wrong = [
        (got, call)
        for got, right, call in rows
        if form_only or attempts.standard.difference(got, right)
    ]
    patterns = (each for each in mistakes if isinstance(each.wrong, Pattern))
    return next((m.hint for m in patterns if all(m.wrong.fits(*row) for row in wrong)), "")


def numbers_in(results: Sequence[Any] | None) -> Any:
    """All the numbers in the results, in one row; None if they hold anything else."""
    try:
        arrays = [np.ravel(each) for each in results or ()]
        is_numeric = all(each.dtype.kind in "iuf" for each in arrays)
        return np.concatenate(arrays).astype(float) if is_numeric else None
    except (ValueError, TypeError):
        return None


def _distance(got: list[Any], outputs: list[Any]) -> float:
    ours, theirs = numbers_in(outputs), numbers_in(got)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return 0
    # Rounding must not decide between two mistakes that give the same.
    with np.errstate(all="ignore"):
        return float(np.nansum(np.abs(ours - theirs)[~np.isclose(ours, theirs, 1e-6, 0)]))


def _two_slips(attempts: Attempts, examples: list[tuple[Mistake, list[Any] | None]]) -> str:
    """Two mistakes whose effects, multiplied or added, give just these results."""
    got, right = numbers_in(attempts.got), numbers_in(attempts.right)
    if got is None or right is None or got.shape != right.shape or not np.isfinite(got).all():
        return ""
    known = [(m.hint, numbers_in(outputs)) for m, outputs in examples]
    known = [(hint, each) for hint, each in known if each is not None and each.shape == got.shape]
    usual = [(hint, right * factor) for factor, hint in FACTORS.items()]
    # Some pair of many will hit a round number by chance, so a fit needs enough digits.
    digits = sum(map(_digits_of, np.unique(got)[:20].tolist()))
    if digits < 5 or any(np.allclose(got, each, 1e-6, 0) for _, each in usual):
        return ""
    pairs = [*itertools.combinations(known, 2)] if digits >= 8 else []
    with np.errstate(all="ignore"):
        for (first, one), (second, other) in [*pairs, *itertools.product(known, usual)]:
            both = (one * other / right, one + other - right)
            if first != second and any(np.allclose(got, each, 1e-6, 0) for each in both):
                return f"There are two slips. First: {first} Second: {second}"
    return ""


def _digits_of(number: float) -> int:
    """How many it takes to write it: 1/3 has two, and not the six that are shown."""
    fraction, decimals = Fraction(number).limit_denominator(100), f"{number:.6g}".strip("-0.")
    is_simple = fraction.denominator > 1 and math.isclose(fraction, number)
    return min(len(decimals), len(str(abs(fraction))) - 1) if is_simple else len(decimals)


def nearly_right_hint(attempts: Attempts) -> str:
    """For the right values under other labels, or with more beside them."""
    first = attempts.got[0]
    if all(isinstance(each, Labelled) for each in attempts.got):
        bare = [each.reset_index(drop=True) for each in attempts.got]
        return OTHER_LABELS if replace(attempts, got=bare).match(attempts.right) else ""
    if isinstance(first, dict):
        places = {key: f"Its entry {show(key, width=30)}" for key in list(first)[:5]}
    elif isinstance(first, list) and 1 < len(first) <= len(ORDINALS):
        places = {i: f"Its {ORDINALS[i]} item" for i in range(len(first))}
    else:
        return ""
    for key, words in places.items():
        try:
            if replace(attempts, got=[each[key] for each in attempts.got]).match(attempts.right):
                return f"That holds separate items. {words} is the answer: give that alone."
        except (TypeError, LookupError):
            continue
    return ""


def usual_hint(found: Difference) -> str:
    """Slips that show in any question's values."""
    got, expected = found.got, as_number(found.expected)
    if got is BLANK:
        return "There is still a `...` to fill in."
    if got is None:
        return "`None` is what `print` gives, and any function without `return`. Keep the value itself."
    if isinstance(got, Opaque) and got.description == "a function":
        return "To get a function's result, call it: put brackets after its name."
    if isinstance(got, Opaque) and got.description.endswith("GroupBy`"):
        return "`groupby` only forms the groups. Say what you want of each, such as `.mean()`."
    if isinstance(got, pd.DataFrame) and isinstance(found.expected, pd.DataFrame):
        lacking = {loosely(str(name)) for name in found.expected if name not in got}
        if near := [name for name in got if loosely(str(name)) in lacking]:
            return f"Yours is called {show(near[0], width=30)}. Letter case and spaces count."
    if found.kind == "order":
        return "The values and their labels are right. Read again how they should be sorted."
    if isinstance(found.expected, np.datetime64) and lacks_year(got):
        return 'Please write the date again with its year in full, as in "2001-12-31".'
    if isinstance(got, str) and isinstance(found.expected, str):
        alike = loosely(got) == loosely(found.expected)
        return "The texts differ only in letter case or spaces, and those count." if alike else ""
    if isinstance(found.expected, set) and isinstance(got, SEQUENCE):
        return "`set(...)` makes a set of these items."
    if found.kind == "type" and isinstance(found.expected, SEQUENCE):
        is_number = as_number(got) is not None
        return "That is one number. Collect all of the results, and keep them." if is_number else ""
    if expected is None:
        return ""
    if expected != expected:
        return "A value that is missing should stay missing, as `nan`." if found.path else ""
    if isinstance(got, str) and re.search(r"\d", got):
        return "That is text. Give the number itself, without quotes, `str` or an f-string."
    if isinstance(got, str):
        return "That is text. Have Python work out the number, and give that in place of words."
    if isinstance(got, list) and len(got) == 2 and _with_a_comma(got, expected):
        return "A comma makes two numbers. Write no commas in a number, and decimals with a point."
    if found.kind == "type" and isinstance(got, (*SEQUENCE, pd.DataFrame)) and not found.path:
        return "That holds separate items. Boil them down to the one number that is asked for."
    return _about_a_number(as_number(got), expected) if found.kind == "value" else ""


def _with_a_comma(pair: list[Any], expected: Any) -> bool:
    """Whether two whole numbers read as the expected one, as 1,000 and 0,5 do."""
    if not all(type(each) is int and abs(each) < 10**15 for each in pair) or pair[1] < 0:
        return False
    return expected in (float(f"{pair[0]}{pair[1]:03}"), float(f"{pair[0]}.{pair[1]}"))


def _about_a_number(got: Any, expected: Any) -> str:
    if type(got) not in (int, float) or type(expected) not in (int, float):
        return ""
    if got != got:
        return "`nan` means not a number. It comes from a missing value, 0 / 0 or a negative number's root."
    if max(abs(got), abs(expected)) > 1e300:
        return ""
    if Standard().difference(-got, expected) is None:
        return f"The size is right but the sign is not. {SIGN}"
    if 0 < expected < 1 and Standard().difference(got / 100, expected) is None:
        return FACTORS[100]
    if got and any(got == round(expected, digits) for digits in range(1, 7)):
        return "That is the right value, rounded. Leave it unrounded."
    return ""


# Fewer different results than this fit one of the rules by chance.
FEWEST_RESULTS = 3


def relation_hint(attempts: Attempts) -> str:
    """Only for a function, whose message shows a right result anyway."""
    if hint := _part_of_the_items(attempts):
        return hint
    got, right = numbers_in(attempts.got), numbers_in(attempts.right)
    if got is None or right is None or got.shape != right.shape:
        return ""
    if not np.isfinite([got, right]).all() or min(len(set(got)), len(set(right))) < FEWEST_RESULTS:
        return ""
    if np.allclose(got, right, 1e-9, 0):
        return ""
    largest = np.abs(right).argmax()
    with np.errstate(all="ignore"):
        factor, gap = got[largest] / right[largest], got[largest] - right[largest]
        times = f"{show(factor, 4)} times" if abs(factor) > 1 else f"1/{show(1 / factor, 4)} of"
        rules = [
            (-right, "has the wrong sign"),
            (1 - right, "is 1 minus the right one, so you work out the opposite"),
            (right**2, "is the square of the right one"),
            (np.sqrt(right), "is the square root of the right one"),
            (1 / right, "is 1 divided by the right one, so a division is upside down"),
            (np.abs(right), "has lost its sign"),
            (right * factor, f"is {times} the right one"),
            (right + gap, f"is {show(abs(gap), 4)} too {'large' if gap > 0 else 'small'}"),
        ]
        fitting = (words for values, words in rules if np.allclose(got, values, 1e-9, 0))
        return next((f"Each of your results {words}." for words in fitting), "")


def _part_of_the_items(attempts: Attempts) -> str:
    if not all(isinstance(each, SEQUENCE) for each in attempts.right):
        return ""
    parts = [
        (slice(0), "That is empty. `append` each result to the list that you return."),
        (slice(1, None), "The first item is missing. Check where you start."),
        (slice(-1), "The last item is missing. Check where you stop."),
        (slice(1), "That is only the first item. Keep one from each pass, and return them all."),
        (slice(-1, None), "That is only the last item. Keep one from each pass of the loop."),
        (slice(None, None, -1), "The items are right, but they run backwards."),
    ]
    fitting = (
        hint for part, hint in parts if attempts.match([items_of(r)[part] for r in attempts.right])
    )
    return next(fitting, "")
