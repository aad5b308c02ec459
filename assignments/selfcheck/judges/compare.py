"""Compare plain data with what is expected: type, then shape, then value."""

import cmath
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..core.wording import count, show

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-12
NUMBER = (int, float, complex)
SEQUENCE = (list, np.ndarray, pd.Series)


@dataclass(frozen=True)
class Difference:
    kind: Literal["type", "shape", "value"]
    # For a type or a shape, words that follow "it should": "be a number".
    demand: str = ""
    # Where in the value: "item 3", "column 'x', item 0".
    path: str = ""
    got: Any = None
    expected: Any = None


def as_number(value: Any) -> Any:
    """A number, also from an array of one; None for anything else."""
    value = _only_item(value)
    return value if isinstance(value, NUMBER) else None


def _only_item(value: Any) -> Any:
    one = isinstance(value, np.ndarray | pd.Series) and value.size == 1
    return _items(np.ravel(value))[0] if one else value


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


def difference(
    got: Any, expected: Any, within: float | None = None, *, form_only: bool = False
) -> Difference | None:
    """The first way in which `got` differs. Both are plain data."""
    if isinstance(expected, str | np.datetime64):
        got = _only_item(got)
    parts = _parts(got, expected)
    if isinstance(parts, Difference):
        return parts
    if parts is None:
        same = form_only or _same_scalar(got, expected, within)
        return None if same else Difference("value", got=got, expected=expected)
    for label, got_part, expected_part in parts:
        if found := difference(got_part, expected_part, within, form_only=form_only):
            path = f"{label}, {found.path}" if found.path else label
            return Difference(found.kind, found.demand, path, found.got, found.expected)
    return None


def _items(sequence: Any) -> list[Any]:
    if isinstance(sequence, list):
        return sequence
    array = np.asarray(sequence)
    return list(array) if array.dtype.kind == "M" or array.ndim > 1 else array.tolist()


def _parts(got: Any, expected: Any) -> list[tuple[str, Any, Any]] | Difference | None:
    """Pair the parts of a container; None for two single values of the same kind."""

    def wrong(kind: Literal["type", "shape"], demand: str) -> Difference:
        return Difference(kind, demand, got=got, expected=expected)

    if isinstance(expected, pd.DataFrame):
        if not isinstance(got, pd.DataFrame):
            return wrong("type", "be a table (a DataFrame)")
        if missing := [name for name in expected.columns if name not in got.columns]:
            return wrong("shape", f"have a column called {show(missing[0])}")
        if len(got) != len(expected):
            return wrong("shape", f"have {count(len(expected), 'row')}")
        return [(f"column {show(name)}", got[name], expected[name]) for name in expected.columns]
    if isinstance(expected, dict):
        labelled = got.to_dict() if isinstance(got, pd.Series) else got
        if not isinstance(labelled, dict):
            return wrong("type", "be a dict")
        if missing := [key for key in expected if key not in labelled]:
            return wrong("shape", f"have the key {show(missing[0])}")
        if extra := [key for key in labelled if key not in expected]:
            return wrong("shape", f"not have the key {show(extra[0])}")
        return [(f"entry {show(key)}", labelled[key], item) for key, item in expected.items()]
    if isinstance(expected, SEQUENCE):
        if isinstance(got, pd.DataFrame):
            got = got.iloc[:, 0] if got.shape[1] == 1 else got.to_numpy()
        if not isinstance(got, SEQUENCE):
            return wrong("type", "be a list or an array")
        if len(got) != len(expected):
            return wrong("shape", f"have {count(len(expected), 'item')}, not {len(got):,}")
        pairs = enumerate(zip(_items(got), _items(expected), strict=True))
        return [(f"position {index}", *pair) for index, pair in pairs]
    if isinstance(expected, bool) and as_number(got) not in (0, 1):
        return wrong("type", "be True or False")
    if isinstance(expected, NUMBER) and as_number(got) is None and expected == expected:
        return wrong("type", "be one number")
    if isinstance(expected, str) and not isinstance(got, str):
        return wrong("type", "be text in quotes")
    if isinstance(expected, np.datetime64) and _as_date(got) is None:
        return wrong("type", "be a date")
    return None


def _as_date(value: Any) -> str | None:
    try:
        return str(pd.Timestamp(value)) if isinstance(value, str | np.datetime64) else None
    except (ValueError, OverflowError):
        return None


def _same_scalar(got: Any, expected: Any, within: float | None) -> bool:
    if isinstance(expected, NUMBER):
        number = float("nan") if got is None else as_number(got)
        return number is not None and close(number, expected, within)
    if isinstance(expected, str):
        return " ".join(got.split()).casefold() == " ".join(expected.split()).casefold()
    if isinstance(expected, np.datetime64):
        return _as_date(got) == _as_date(expected)
    if expected is None:
        return got is None
    raise TypeError(f"a check can't compare with {show(expected)}; give it plain data")
