"""Compare single values: numbers, text, dates and spans of time."""

import cmath
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser

from ..core.wording import show

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-12
NUMBER = (int, float, complex)
NEEDS_YEAR = "have the year too"
TIME = (np.datetime64, np.timedelta64)


def items_of(sequence: Any) -> list[Any]:
    if isinstance(sequence, list):
        return sequence
    array = np.asarray(sequence)
    return list(array) if array.dtype.kind in "Mm" or array.ndim > 1 else array.tolist()


def only_item(value: Any) -> Any:
    one = isinstance(value, np.ndarray | pd.Series) and value.size == 1
    return items_of(np.ravel(value))[0] if one else value


def as_number(value: Any) -> Any:
    """A number, also from an array of one; None for anything else."""
    value = only_item(value)
    return value if isinstance(value, NUMBER) else None


def close(got: complex, expected: complex, within: float | None = None) -> bool:
    """Forgives rounding. A whole number must be hit, so that an off-by-one never hides in it."""
    if got == expected or (got != got and expected != expected):
        return True
    try:
        gap, size = abs(got - expected), abs(expected)
        if not (cmath.isfinite(got) and cmath.isfinite(expected)):
            return False
    except OverflowError:
        return False
    if within is not None:
        return gap <= within * (1 + 1e-9)
    if isinstance(expected, int):
        # Past 2**53 a float can't hold a whole number exactly.
        return not isinstance(got, int) and gap <= max(min(1e-9 * max(size, 1), 0.25), 1e-15 * size)
    return gap <= max(RELATIVE_TOLERANCE * size, ABSOLUTE_TOLERANCE)


def surely_same(got: Any, expected: Any, within: float | None) -> Any:
    """For two arrays of one shape, where no closer look is needed."""
    kinds = got.dtype.kind + expected.dtype.kind
    if set(kinds) <= set("biuf") and (within is not None or kinds[1] == "f"):
        bound = RELATIVE_TOLERANCE * np.abs(expected) if within is None else within
        with np.errstate(all="ignore"):
            same = np.isfinite(expected) & (np.abs(got.astype(float) - expected) <= bound)
    elif kinds[0] == kinds[1] or set(kinds) <= set("biuf"):
        same = got == expected
    else:
        same = False
    return same | (pd.isna(got) & pd.isna(expected))


def wrong_type(got: Any, expected: Any) -> str:
    """Words that follow "it should", or none if `got` is of the right kind."""
    if isinstance(expected, bool) and as_number(got) not in (0, 1):
        return "be True or False"
    if isinstance(expected, NUMBER) and as_number(got) is None and expected == expected:
        return "be one number"
    if isinstance(expected, str) and not isinstance(got, str):
        return "be text in quotes"
    if isinstance(expected, np.datetime64) and lacks_year(got):
        return NEEDS_YEAR
    if isinstance(expected, np.datetime64) and not _dates(got):
        return "be a date"
    if isinstance(expected, np.timedelta64) and _span(got) is None:
        return "be a span of time"
    return ""


def same_scalar(got: Any, expected: Any, within: float | None, exact: bool) -> bool:
    if isinstance(expected, np.timedelta64):
        gap = abs(_span(got).total_seconds() - pd.Timedelta(expected).total_seconds())
        return bool(gap <= (2e-6 if within is None else within))
    if isinstance(expected, NUMBER):
        number = float("nan") if got is None else as_number(got)
        return number is not None and close(number, expected, within)
    if isinstance(expected, str):
        return bool(got == expected) if exact else loosely(got) == loosely(expected)
    if isinstance(expected, np.datetime64):
        return pd.Timestamp(expected) in _dates(got)
    if expected is None:
        return got is None
    raise TypeError(f"a check can't compare with {show(expected)}; give it plain data")


def loosely(text: str) -> str:
    return " ".join(text.split()).casefold()


def lacks_year(value: Any) -> bool:
    """Whether this is a date in words or numbers, with no year of four digits."""
    if not isinstance(value, str) or len(value) > 60 or re.search(r"\d{4}", value):
        return False
    try:
        return bool(parser.parse(value))
    except (ValueError, OverflowError):
        return False


def _dates(value: Any) -> list[Any]:
    """What it can mean: "2/9/1854" is a day in September or in February."""
    try:
        if isinstance(value, np.datetime64):
            return [pd.Timestamp(value)]
        if not isinstance(value, str) or len(value) > 60:
            return []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            either = (False,) if re.match(r"\s*\d{4}", value) else (False, True)
            return [pd.to_datetime(value, dayfirst=each).tz_localize(None) for each in either]
    except (ValueError, OverflowError):
        return []


def _span(value: Any) -> Any:
    """Also from text with a unit, such as "3 days"."""
    has_unit = isinstance(value, str) and len(value) < 60 and re.search(r"[a-z:]", value)
    try:
        return pd.Timedelta(value) if has_unit or isinstance(value, np.timedelta64) else None
    except (ValueError, OverflowError):
        return None
