"""Compare plain data with what is expected: type, then shape, then value."""

import cmath
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from dateutil import parser

from ..plain import IN_OWN_ORDER, Opaque
from ..wording import count, show

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-12
NUMBER = (int, float, complex)
NEEDS_YEAR = "have the year too"
SEQUENCE = (list, np.ndarray, pd.Series)
Labelled = pd.Series | pd.DataFrame
Order = bool | str | Sequence[Any] | None


def list_items(sequence: Any) -> list[Any]:
    if isinstance(sequence, list):
        return sequence
    array = np.asarray(sequence)
    return list(array) if array.dtype.kind in "Mm" or array.ndim > 1 else array.tolist()


def unwrap_single(value: Any) -> Any:
    one = isinstance(value, np.ndarray | pd.Series) and value.size == 1
    return list_items(np.ravel(value))[0] if one else value


def as_number(value: Any) -> Any:
    """Give a number, also from an array of one; None for anything else."""
    value = unwrap_single(value)
    return value if isinstance(value, NUMBER) else None


def close(got: complex, expected: complex, within: float | None = None) -> bool:
    """Whether two numbers are equal but for rounding. No off-by-one can hide in a whole number."""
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


def mark_surely_same(got: Any, expected: Any, within: float | None) -> Any:
    """Mark where two arrays of one shape are so alike that no closer look is needed."""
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


def fold_text(text: str) -> str:
    return " ".join(text.split()).casefold()


def lacks_year(value: Any) -> bool:
    """Whether this is a date in words or numbers, with no year of four digits."""
    if not isinstance(value, str) or len(value) > 60 or re.search(r"\d{4}", value):
        return False
    try:
        return bool(parser.parse(value))
    except (ValueError, OverflowError):
        return False


def _read_dates(value: Any) -> list[Any]:
    """List the dates that it can mean: "2/9/1854" is a day in September or in February."""
    try:
        if isinstance(value, np.datetime64):
            return [pd.Timestamp(value)]
        if not isinstance(value, str) or len(value) > 60:
            return []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            either = (False,) if re.match(r"\s*\d{4}", value) else (False, True)
            return [
                pd.to_datetime(value, dayfirst=day_first, utc=True).tz_convert(None)
                for day_first in either
            ]
    except (ValueError, OverflowError):
        return []


def _read_span(value: Any) -> Any:
    """Read a span of time, also from text with a unit, such as "3 days"."""
    has_unit = isinstance(value, str) and len(value) < 60 and re.search(r"[a-z:]", value)
    try:
        return pd.Timedelta(value) if has_unit or isinstance(value, np.timedelta64) else None
    except (ValueError, OverflowError):
        return None


def make_label_key(label: Any) -> Any:
    """Make a key that is equal for labels that mean the same."""
    if isinstance(label, tuple):
        return tuple(map(make_label_key, label))
    if isinstance(label, np.datetime64 | np.timedelta64):
        label = pd.Index([label])[0]
    return None if label is pd.NaT or label != label else label


def _has_labels(value: Any) -> bool:
    """Whether it is a table or a Series with labels. Unnamed whole numbers are only row numbers."""
    if not isinstance(value, Labelled):
        return False
    return bool(value.index.dtype.kind not in "iu" or value.index.name is not None)


def relabel_like(expected: Any, got: Any) -> Any:
    """Label `got` as `expected` is, where it holds its labels as keys or in columns."""
    got = _move_labels(expected, got)
    if not (isinstance(got, Labelled) and isinstance(expected, Labelled)):
        return got
    # Reading the dates of a long table is slow.
    if got.index.identical(expected.index):
        return got
    names: Any = list(expected.index.names)
    if len(set(names)) == got.index.nlevels == len(names) > 1 and {*got.index.names} == {*names}:
        return got.reorder_levels(names)
    theirs, ours = _read_date_labels(got.index), _read_date_labels(expected.index)
    has_dates = any(isinstance(side.index, pd.DatetimeIndex) for side in (got, expected))
    if theirs is None or ours is None or not has_dates:
        return got
    # A month may be labelled by its first day or by its last.
    if all(dates.is_month_start.all() or dates.is_month_end.all() for dates in (theirs, ours)):
        theirs, ours = theirs.to_period("M"), ours.to_period("M")
    labels = dict(zip(ours, expected.index, strict=True))
    return got.set_axis(pd.Index([*map(labels.get, theirs, got.index)], name=got.index.name))


def _read_date_labels(index: Any) -> Any:
    """Give labels as dates if they are whole days or months. A period arrives as text."""
    if index.nlevels == 1 and index.dtype.kind == "O" and len(index):
        with suppress(ValueError):
            if all(re.fullmatch(r"\d{4}(-\d\d){1,2}", str(label)) for label in index):
                return pd.to_datetime(index, format="ISO8601")
    return index if isinstance(index, pd.DatetimeIndex) and index.is_normalized else None


def _move_labels(expected: Any, got: Any) -> Any:
    """Move `got`'s labels from its keys or columns to its index, or back, as `expected` has them."""
    if isinstance(got, dict) and isinstance(expected, pd.Series) and got and _has_labels(expected):
        index = pd.Index(list(got))
        # Keys are labels even if they are whole numbers.
        index.name = expected.index.name
        return pd.Series(list(got.values()), index, object)
    if not (isinstance(got, pd.DataFrame) and isinstance(expected, Labelled)):
        return got
    names = list(expected.index.names)
    if not _has_labels(expected):
        wanted = getattr(expected, "columns", ())
        are_columns = all(name in wanted and name not in got.columns for name in got.index.names)
        return got.reset_index() if are_columns else got
    if names == [None] and isinstance(expected, pd.Series):
        # The labels have no name to look for, so a table of two columns has them first.
        names = list(got.columns[:1]) if got.shape[1] == 2 and not _has_labels(got) else names
    if list(got.index.names) == names or not all(name in got.columns for name in names):
        return got
    return got.set_index(names, drop=isinstance(expected, pd.Series) and got.shape[1] > len(names))


def as_one_column(table: pd.DataFrame) -> Any:
    """Give a table's only column, or its second labelled by its first, as `as_index=False` leaves them."""
    if table.shape[1] == 2 and not _has_labels(table) and not table.iloc[:, 0].duplicated().any():
        return table.iloc[:, 1].set_axis(table.iloc[:, 0])
    return table.iloc[:, 0] if table.shape[1] == 1 else table


def is_simply_sorted(expected: Any) -> bool:
    index = expected.index
    known = index.dropna() if index.nlevels == 1 else index
    return bool(expected.attrs.get(IN_OWN_ORDER) or known.is_monotonic_increasing)


def _is_sorted_by_values(expected: Any) -> bool:
    if not isinstance(expected, pd.Series):
        return False
    known = expected.dropna()
    return bool(known.is_monotonic_increasing or known.is_monotonic_decreasing)


def leaves_order_open(expected: Any) -> bool:
    """Whether there are labels in it, from which the meaning of its order has to be guessed."""
    if isinstance(expected, list | dict):
        items = expected.values() if isinstance(expected, dict) else expected
        return any(map(leaves_order_open, items))
    return _has_labels(expected) and len(expected) > 1


def number_labels(index: Any) -> dict[tuple[Any, int], int]:
    """Give each row's position, by its label and by how often that label has come up."""
    seen: Counter[Any] = Counter()
    positions = {}
    for position, label in enumerate(map(make_label_key, index)):
        seen[label] += 1
        positions[label, seen[label]] = position
    return positions


def sort_rows(table: pd.DataFrame, columns: list[Any]) -> pd.DataFrame:
    """Sort the rows into an order that depends on the values alone."""
    arrays = [table[name].to_numpy() for name in columns]
    # Decimals differ by rounding, so they decide last, and first by their leading digits.
    exact = [a.astype(str) if a.dtype.hasobject else a for a in arrays if a.dtype.kind not in "iuf"]
    numbers = [array for array in arrays if array.dtype.kind in "iuf"]
    with np.errstate(over="ignore"):
        keys = [*exact, *(number.astype("f4") for number in numbers), *numbers]
    return table.iloc[np.lexsort(keys[::-1])] if keys else table


def make_sorting_key(item: Any, exact: bool) -> tuple[int, Any]:
    if isinstance(item, int | float | np.integer | np.floating) and item == item:
        return 0, item
    if isinstance(item, list | tuple | np.ndarray):
        return 1, [make_sorting_key(part, exact) for part in item]
    if isinstance(item, dict):
        return 1, sorted(make_sorting_key(entry, exact) for entry in item.items())
    return 2, str(item) if exact else fold_text(str(item))


@dataclass(frozen=True)
class Difference:
    kind: Literal["type", "shape", "order", "value"]
    # For all but a value, words that follow "it should": "be a number".
    demand: str = ""
    # Where in the value: "position 3", "column 'x', position 0".
    path: str = ""
    got: Any = None
    expected: Any = None


@dataclass(frozen=True)
class Standard:
    """How alike two values must be."""

    within: float | None = None
    # Whether letter case and spaces count. By default they do in arrays and tables, which no one types.
    exact: bool | None = None
    # By default order counts, unless the expected labels are simply sorted.
    # Names of columns mean that the rows are sorted by those, and tied rows may come in any order.
    ordered: Order = None
    form_only: bool = False
    extra_columns: bool = False
    # Whether the value stands in an array or a table, where text is not a date or a span of time.
    in_table: bool = False

    def difference(self, got: Any, expected: Any) -> Difference | None:
        """Give the first way in which `got` differs. Both are plain data."""
        standard = self
        if isinstance(expected, (pd.DataFrame, dict, set, *SEQUENCE)):
            if isinstance(got, np.ndarray | Labelled):
                standard = replace(self, exact=self.exact is not False, in_table=True)
            found = standard._compare_containers(relabel_like(expected, got), expected)
        else:
            got = unwrap_single(got)
            found = self._compare_scalars(got, expected)
        return replace(found, got=got, expected=expected) if found and not found.path else found

    def _compare_scalars(self, got: Any, expected: Any) -> Difference | None:
        match expected:
            case np.datetime64() | np.timedelta64() if self.in_table and isinstance(got, str):
                return Difference("type", "be a date or a span of time, and not text")
            case bool() if as_number(got) not in (0, 1):
                return Difference("type", "be True or False")
            case int() | float() | complex() if expected != expected:
                is_same = got is None or (isinstance(got, NUMBER) and got != got)
            case int() | float() | complex():
                if not isinstance(got, NUMBER):
                    return Difference("type", "be one number")
                is_same = close(got, expected, self.within)
            case str():
                if not isinstance(got, str):
                    return Difference("type", "be text in quotes")
                is_same = got == expected if self.exact else fold_text(got) == fold_text(expected)
            case np.datetime64():
                if lacks_year(got) or not (dates := _read_dates(got)):
                    return Difference("type", NEEDS_YEAR if lacks_year(got) else "be a date")
                is_same = pd.Timestamp(expected) in dates
            case np.timedelta64():
                if (span := _read_span(got)) is None:
                    return Difference("type", "be a span of time")
                gap = abs(span.total_seconds() - pd.Timedelta(expected).total_seconds())
                is_same = gap <= (2e-6 if self.within is None else self.within)
            case _ if expected is None or self.form_only:
                is_same = got is None
            case _:
                raise TypeError(f"a check can't compare with {show(expected)}; give it plain data")
        return None if is_same or self.form_only else Difference("value")

    def _compare_containers(self, got: Any, expected: Any) -> Difference | None:
        if isinstance(got, Opaque) and got.rows:
            return Difference("shape", f"have {_count_rows(expected)}")
        if isinstance(expected, set):
            return self._compare_sets(got, expected)
        if isinstance(expected, dict):
            return self._compare_dicts(got, expected)
        if isinstance(expected, pd.DataFrame):
            if not isinstance(got, pd.DataFrame):
                return Difference("type", "be a table (a DataFrame)")
            allowed = got.columns if self.extra_columns else expected.index.names
            if demand := compare_columns(got, expected.columns, allowed):
                return Difference("shape", demand)
        elif isinstance(got, pd.DataFrame):
            if isinstance(expected, pd.Series) and got.shape[1] != 1:
                return Difference("shape", f"have one column of values, not {got.shape[1]:,}")
            got = got.iloc[:, 0] if got.shape[1] == 1 else got.to_numpy()
        elif isinstance(got, set) and self.ordered is False:
            got = list(got)
        elif not isinstance(got, SEQUENCE):
            kind = "a Series" if isinstance(expected, pd.Series) else "a list or an array"
            return Difference("type", f"be {kind}")
        return self._pair_rows(got, expected)

    def _pair_rows(self, got: Any, expected: Any) -> Difference | None:
        """Compare each row with the one that has its label or its position, and then their order."""
        if self.form_only and len(expected) == 0:
            # An example with no rows leaves their number open.
            return None
        if isinstance(self.ordered, Sequence) and isinstance(expected, Labelled):
            keys = [self.ordered] if isinstance(self.ordered, str) else self.ordered
            found = replace(self, ordered=False)._pair_rows(got, expected)
            return found or self._report_order(not self._is_sorted_alike(got, expected, keys))
        if _has_labels(got) and _has_labels(expected):
            return self._compare_by_labels(got, expected)
        if len(got) != len(expected):
            return Difference("shape", f"have {_count_rows(expected)}, not {len(got):,}")
        if self.ordered is False:
            got, expected = self._sort(got, expected), self._sort(expected, expected)
        return self._compare_rows(got, expected, None)

    def _compare_sets(self, got: Any, expected: set[Any]) -> Difference | None:
        if not isinstance(got, set):
            return Difference("type", "be a set")
        if len(got) != len(expected):
            return Difference("shape", f"have {count(len(expected), 'member')}, not {len(got):,}")
        members = [[_as_lists(member) for member in side] for side in (got, expected)]
        found = replace(self, ordered=True)._compare_rows(*(self._sort(m, m) for m in members))
        return found and Difference("value")

    def _compare_dicts(self, got: Any, expected: dict[Any, Any]) -> Difference | None:
        if isinstance(got, pd.DataFrame) and not any(name in expected for name in got.columns):
            got = as_one_column(got)
        if isinstance(got, pd.Series):
            got = dict(zip(got.index, list_items(got), strict=True))
        if not isinstance(got, dict):
            return Difference("type", "be a dict")
        got, expected = ({make_label_key(k): v for k, v in d.items()} for d in (got, expected))
        if missing := [key for key in expected if key not in got]:
            return Difference("shape", f"have the key {show(missing[0])}")
        if extra := [key for key in got if key not in expected]:
            return Difference("shape", f"not have the key {show(extra[0], width=30)}")
        for key in expected:
            if found := self.difference(got[key], expected[key]):
                return _prefix_path(f"entry {show(key)}", found)
        return self._report_order(self.ordered is True and list(got) != list(expected))

    def _compare_by_labels(self, got: Any, expected: Any) -> Difference | None:
        if got.index.equals(expected.index):
            return self._compare_rows(got, expected, expected.index)
        theirs, ours = (number_labels(side.index) for side in (got, expected))
        if missing := [label for label, times in ours if (label, times) not in theirs]:
            return Difference("shape", f"have a row with the label {show(missing[0])}")
        if extra := [label for label, times in theirs if (label, times) not in ours]:
            return Difference("shape", f"not have the extra label {show(extra[0], width=30)}")
        positions = [theirs[key] for key in ours]
        counts = not is_simply_sorted(expected) if self.ordered is None else self.ordered
        if found := self._compare_rows(got.iloc[positions], expected, expected.index):
            return found
        # In a Series that is sorted by its values, tied ones may come in any order.
        if _is_sorted_by_values(expected) and not self._compare_rows(got, expected):
            return None
        return self._report_order(bool(counts) and positions != sorted(positions))

    def _is_sorted_alike(self, got: Any, expected: Any, keys: Sequence[Any]) -> bool:
        """Whether the two, which have the same rows, run through these columns in one order."""
        for key in keys:
            if key in expected.index.names and _has_labels(expected) and key is not None:
                level = expected.index.names.index(key)
                if not _has_labels(got):
                    continue
                pair = [side.index.get_level_values(level) for side in (got, expected)]
            elif isinstance(expected, pd.Series):
                pair = [got, expected]
            else:
                pair = [got[key], expected[key]]
            if self._compare_rows(*(np.asarray(column) for column in pair)):
                return False
        return True

    def _report_order(self, is_wrong: bool) -> Difference | None:
        wrong = is_wrong and not self.form_only
        return Difference("order", "be in another order") if wrong else None

    def _sort(self, value: Any, expected: Any) -> Any:
        if isinstance(expected, pd.DataFrame):
            return sort_rows(value, list(expected.columns))
        return sorted(list_items(value), key=lambda item: make_sorting_key(item, bool(self.exact)))

    def _compare_rows(self, got: Any, expected: Any, index: Any = None) -> Difference | None:
        """Compare two things of one length. Messages name the rows by the labels in `index`."""
        if isinstance(expected, pd.DataFrame):
            for name in expected.columns:
                if found := self._compare_rows(got[name], expected[name], index):
                    return replace(found, path=f"column {show(name)}, {found.path}")
            return None
        rows: Any = range(len(expected))
        if not isinstance(got, list) and not isinstance(expected, list):
            got, expected = np.asarray(got), np.asarray(expected)
            if got.shape == expected.shape:
                same = mark_surely_same(got, expected, self.within)
                if self.form_only and {got.dtype.kind, expected.dtype.kind} <= set("iuf"):
                    return None
                rows = np.flatnonzero(~same.all(axis=tuple(range(1, same.ndim))))
        # Order is free among the rows, not within each.
        within_row = replace(self, ordered=None) if self.ordered is False else self
        for row in rows:
            pair = list_items(got[row : row + 1])[0], list_items(expected[row : row + 1])[0]
            if type(pair[0]) is type(pair[1]) in (int, float, str) and pair[0] == pair[1]:
                continue
            if self.form_only and type(pair[0]) is float and pair[0] != pair[0]:
                continue
            is_nested_table = isinstance(pair[1], Labelled)
            if found := (self if is_nested_table else within_row).difference(*pair):
                place = f"position {row}" if index is None else f"row {show(index[row])}"
                return _prefix_path(place, found)
        return None


def compare_columns(table: pd.DataFrame, wanted: Collection[Any], allowed: Collection[Any]) -> str:
    """Give words that follow "it should", if a table lacks a column or has one too many."""
    if missing := [name for name in wanted if name not in table.columns]:
        return f"have a column called {show(missing[0])}"
    known = {*wanted, *allowed}
    extra = [name for name in table.columns if name not in known]
    return f"not have the column {show(extra[0], width=30)}" if extra else ""


def _count_rows(value: Any) -> str:
    return count(len(value), "row" if isinstance(value, pd.DataFrame) else "item")


def _prefix_path(place: str, found: Difference) -> Difference:
    """Add an outer place to a difference's path. Two positions read as a row and a column."""
    if place.startswith("position") and re.fullmatch(r"position \d+", found.path):
        path = f"{place.replace('position', 'row')}, {found.path.replace('position', 'column')}"
    else:
        path = f"{place}, {found.path}" if found.path else place
    return replace(found, path=path)


def _as_lists(member: Any) -> Any:
    return [_as_lists(part) for part in member] if isinstance(member, tuple) else member
