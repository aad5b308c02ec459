"""Match the rows of two Series or tables: by their labels, or in any order."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ..protocol.plain import IN_OWN_ORDER

Labelled = pd.Series | pd.DataFrame


def label_key(label: Any) -> Any:
    """Equal for labels that mean the same."""
    if isinstance(label, tuple):
        return tuple(map(label_key, label))
    if isinstance(label, np.datetime64 | np.timedelta64):
        label = pd.Index([label])[0]
    return None if label is pd.NaT or label != label else label


def _is_positions(index: Any) -> bool:
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _is_named(index: Any) -> bool:
    return bool(index.dtype.kind not in "iu" or index.name is not None)


def _has_labels(value: Any) -> bool:
    """The row numbers that filtering or sorting leaves on a table or its column are not labels."""
    is_column = isinstance(value, pd.DataFrame) or value.name is not None
    return _is_named(value.index) or not (is_column or _is_positions(value.index))


def go_by_labels(got: Any, expected: Any) -> bool:
    if not (isinstance(got, Labelled) and isinstance(expected, Labelled)):
        return False
    if _has_labels(got) and _has_labels(expected):
        return True
    if not (got.index.dtype.kind in "iu" and expected.index.dtype.kind in "iu"):
        return False
    # The same numbers on both sides name the same rows, unless they merely count them.
    numbers = expected.index.sort_values()
    merely_count = _is_positions(numbers) and not (_is_named(got.index) or _is_named(numbers))
    return not merely_count and numbers.equals(got.index.sort_values())


def with_labels_of(expected: Any, got: Any) -> Any:
    """`got` labelled as `expected` is, where it holds its labels as keys or in columns."""
    got = _with_index(expected, got)
    if not (isinstance(got, Labelled) and isinstance(expected, Labelled)):
        return got
    # Spelling out the dates of a long table is slow.
    if got.index.identical(expected.index):
        return got
    names: Any = list(expected.index.names)
    if len(set(names)) == got.index.nlevels == len(names) > 1 and {*got.index.names} == {*names}:
        return got.reorder_levels(names)
    own_spellings = _spellings(got.index)
    for spelling in _spellings(expected.index):
        if _is_spelt(got.index, spelling):
            return got.rename(index=dict(zip(spelling, expected.index, strict=True)))
        # A month may be labelled by its first day or by its last.
        for own in own_spellings:
            if spelling.is_unique and _is_spelt(own, spelling):
                return got.set_axis(expected.index[spelling.get_indexer(own)])
    for own in own_spellings:
        if _is_spelt(expected.index, own):
            return got.set_axis(own)
    return got


def _is_spelt(index: Any, spelling: Any) -> bool:
    return bool(index.nlevels == 1 and index.dtype.kind == "O" and index.isin(spelling).all())


def _spellings(index: Any) -> list[Any]:
    """Labels that are whole days or months, as text. A period arrives as such text too."""
    if not isinstance(index, pd.DatetimeIndex) or not index.is_normalized:
        return []
    are_months = index.is_month_start.all() or index.is_month_end.all()
    return [index.strftime(form) for form in ("%Y-%m-%d", "%Y-%m")[: 1 + are_months]]


def _with_index(expected: Any, got: Any) -> Any:
    if isinstance(got, dict) and isinstance(expected, pd.Series) and got and _has_labels(expected):
        return pd.Series(list(got.values()), pd.Index(list(got)), object)
    if isinstance(got, pd.DataFrame) and isinstance(expected, Labelled):
        names = list(expected.index.names)
        if names == [None] and isinstance(expected, pd.Series) and _has_labels(expected):
            # The labels have no name to look for, so a table of two columns has them first.
            names = (
                list(got.columns[:1]) if got.shape[1] == 2 and not _is_named(got.index) else names
            )
        if list(got.index.names) != names and all(name in got.columns for name in names):
            return got.set_index(
                names, drop=isinstance(expected, pd.Series) and got.shape[1] > len(names)
            )
    return got


def as_one_column(table: pd.DataFrame) -> Any:
    """A table's only column, or its second labelled by its first, as `as_index=False` leaves them."""
    if table.shape[1] == 2 and not _has_labels(table) and not table.iloc[:, 0].duplicated().any():
        return table.iloc[:, 1].set_axis(table.iloc[:, 0])
    return table.iloc[:, 0] if table.shape[1] == 1 else table


def is_simply_sorted(expected: Any) -> bool:
    index = expected.index
    known = index.dropna() if index.nlevels == 1 else index
    return bool(expected.attrs.get(IN_OWN_ORDER) or known.is_monotonic_increasing)


def leaves_order_open(expected: Any) -> bool:
    """Whether there are labels in it, from which the meaning of its order has to be guessed."""
    if isinstance(expected, list | dict):
        items = expected.values() if isinstance(expected, dict) else expected
        return any(map(leaves_order_open, items))
    return isinstance(expected, Labelled) and len(expected) > 1 and _has_labels(expected)


def numbered_labels(index: Any) -> dict[tuple[Any, int], int]:
    """Each row's position, by its label and by how often that label has come up."""
    seen: Counter[Any] = Counter()
    positions = {}
    for position, label in enumerate(map(label_key, index)):
        seen[label] += 1
        positions[label, seen[label]] = position
    return positions


def sorted_rows(table: pd.DataFrame, columns: list[Any]) -> pd.DataFrame:
    """In an order that depends on the values alone."""
    arrays = [table[name].to_numpy() for name in columns]
    # Decimals differ by rounding, so they decide last, and first by their leading digits.
    exact = [a.astype(str) if a.dtype.hasobject else a for a in arrays if a.dtype.kind not in "iuf"]
    numbers = [each for each in arrays if each.dtype.kind in "iuf"]
    with np.errstate(over="ignore"):
        keys = [*exact, *(each.astype("f4") for each in numbers), *numbers]
    return table.iloc[np.lexsort(keys[::-1])] if keys else table


def sorting_key(item: Any, exact: bool) -> tuple[int, Any]:
    if isinstance(item, int | float | np.integer | np.floating) and item == item:
        return 0, item
    if isinstance(item, list | tuple | np.ndarray):
        return 1, [sorting_key(part, exact) for part in item]
    if isinstance(item, dict):
        return 1, sorted(sorting_key(entry, exact) for entry in item.items())
    return 2, str(item) if exact else " ".join(str(item).split()).casefold()
