"""Say how a function's wrong results go with the right ones, where one rule links them all."""

import numpy as np

from ...core.wording import show
from ..compare import SEQUENCE
from ..scalars import items_of
from .hints import Attempts, numbers_in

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
