"""Whether two random functions that differ under one seed still have one distribution."""

import time
from typing import Any

import numpy as np

from autograder.authoring.audit.guest.observing import Version, same
from autograder.authoring.audit.guest.variations import Invocation

DRAWS, SECONDS, CALL_SECONDS = 1_600, 20, 1
# Standard errors between two means. A false alarm here only asks a person to look.
LARGEST_GAP = 4.5
# Draws that nearly always agree come from one recipe, so the rest are a true difference.
MOST_AGREEMENT = 0.9


def vary_alike(
    name: str, original: Version, changed: Version, calls: list[Invocation]
) -> tuple[bool, str]:
    """Both get the same seeds, so that even a small shift shows. No text means that they differ."""
    gaps: list[list[Any]] = [[] for _ in calls]
    start, agreed, draws = time.process_time(), 0, 0
    while draws < DRAWS and time.process_time() - start < SECONDS:
        for call, found in zip(calls, gaps, strict=True):
            draws += 1
            pair = [each.call(name, call, draws, CALL_SECONDS) for each in (original, changed)]
            if "error" in pair[0]:
                continue
            try:
                found.append(_features(pair[0]["result"]) - _features(pair[1]["result"]))
            except (KeyError, TypeError, ValueError):
                return False, ""
            agreed += same(pair[0]["result"], pair[1]["result"])
        if draws % (50 * len(calls)) == 0 and any(map(_is_shifted, gaps)):
            return False, ""
    if draws < DRAWS or agreed > MOST_AGREEMENT * draws or any(map(_is_shifted, gaps)):
        return False, ""
    return True, f"It draws in another way, but {draws:,} draws showed the same distribution."


def _features(result: Any) -> Any:
    values = np.array(result, dtype=float).ravel()
    if not np.isfinite(values).all():
        raise ValueError("not a number")
    if not values.size:
        return np.zeros(10)
    by_place = values @ np.linspace(-1, 1, values.size)
    basic = np.array([values.size, values.mean(), values.std(), values[0], by_place])
    return np.concatenate([basic, basic**2])


def _is_shifted(gaps: list[Any]) -> bool:
    table = np.array(gaps or [[0]])
    errors = table.std(axis=0) / np.sqrt(len(table))
    return bool((np.abs(table.mean(axis=0)) > LARGEST_GAP * errors + 1e-12).any())
