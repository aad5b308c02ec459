"""Turn a student's value into plain data, so that none of their code takes part in a comparison."""

import datetime
import decimal
import itertools
import math
import numbers
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_ITEMS = 100_000
MAX_DEPTH = 6
CHARACTERS_PER_ITEM = 10
MAX_INTEGER_BITS = 12_000
PLAIN_ARRAY_KINDS = "biufcMm"
# Marks labels that were sorted as categories or intervals, which their plain text does not show.
IN_OWN_ORDER = "in_own_order"
STANDARD_DTYPES = {"f": "f8", "c": "c16", "M": "M8[us]", "m": "m8[us]"}


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data, or is too large to come in one piece."""

    description: str
    # What the student's process keeps it under, if it does.
    key: str = ""
    # For what can be read in pages, its length.
    rows: int = 0


BLANK = Opaque("`...`")


class _TooLarge(Exception):
    pass


class Flattener:
    """Counts the items that it has copied, so that a caller can stop in time."""

    def __init__(self, keep: Callable[[object], str] = lambda _: "", room: int = MAX_ITEMS) -> None:
        self.items = 0
        self._keep = keep
        self._limit = self._room = room

    def plain(self, value: object) -> Any:
        self._room = self._limit
        try:
            return self._copy(value, 0)
        except _TooLarge:
            return Opaque(f"something with more than {MAX_ITEMS:,} items")
        finally:
            self.items += self._limit - self._room

    def _spend(self, items: int) -> None:
        self._room -= items
        if self._room < 0:
            raise _TooLarge

    def _copy(self, value: Any, depth: int) -> Any:
        self._spend(1)
        if value is None or type(value) in (float, bool):
            return value
        if type(value) is np.float64:
            return float(value)
        if (scalar := _copy_scalar(value)) is not None:
            return scalar
        if depth >= MAX_DEPTH and not isinstance(value, str):
            return Opaque("something nested very deeply")
        room = self._room
        try:
            return self._container(value, depth)
        except _TooLarge:
            # A large table inside a short list is left out alone; a long list is left out whole.
            if not (kind := _describe_pageable(value)) or (depth and room < self._limit / 2):
                raise
            self._room = room - self._limit // 100
            return Opaque(kind.format(len(value)), self._keep(value), len(value))

    def _container(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            self._spend(len(value) // CHARACTERS_PER_ITEM)
            return str.__str__(value)
        if type(value).__module__.startswith("polars."):
            value = _from_polars(value)
        if (table := self._from_pandas(value)) is not None:
            return table
        if isinstance(value, np.ndarray):
            self._spend(math.prod(max(size, 1) for size in value.shape))
            if 0 < value.ndim <= MAX_DEPTH and value.dtype.kind in PLAIN_ARRAY_KINDS:
                return _standard_array(value)
            return self._copy(value.tolist(), depth + 1)
        if isinstance(value, Mapping):
            return {self._label(key): self._copy(item, depth + 1) for key, item in value.items()}
        if isinstance(value, Set):
            return {self._label(item) for item in value}
        if isinstance(value, Sequence | Iterator | ValuesView):
            # All are drawn first, as `list` does: a generator may yield one list that it changes.
            items = list(itertools.islice(value, self._limit))
            return [self._copy(item, depth + 1) for item in items]
        kind = f"an object of type `{type(value).__name__[:40]}`"
        return Opaque("a function" if callable(value) else kind, self._keep(value))

    def _from_pandas(self, value: Any) -> Any:
        if (pd := _pandas()) is None:
            return None
        if isinstance(value, pd.DataFrame):
            self._spend(10 * value.shape[1])
            index = self._index(value.index)
            columns = {self._label(name): self._column(column) for name, column in value.items()}
            return _note_order(table_of(columns, index), value.index)
        if isinstance(value, pd.Series):
            index, column = self._index(value.index), self._column(value)
            series = pd.Series(column, index, column.dtype, self._label(value.name))
            return _note_order(series, value.index)
        if isinstance(value, pd.MultiIndex):
            return self._copy(list(value), 1)
        is_column = isinstance(value, pd.Index | pd.api.extensions.ExtensionArray)
        return self._column(value) if is_column else None

    def _index(self, index: Any) -> Any:
        levels = [self._column(index.get_level_values(i)) for i in range(index.nlevels)]
        return index_of(levels, [self._label(name) for name in index.names])

    def _column(self, column: Any) -> Any:
        self._spend(len(column))
        array = np.asarray(_convert_to_utc(column))
        if array.dtype.kind in PLAIN_ARRAY_KINDS:
            return _standard_array(array)
        cells = [
            item if type(item) in (str, float) else _copy_cell(item) for item in array.tolist()
        ]
        self._spend(sum(len(cell) for cell in cells if type(cell) is str) // CHARACTERS_PER_ITEM)
        return np.array(cells, dtype=object)

    def _label(self, key: Any, depth: int = 0) -> Any:
        """Copy a key, a member of a set or a name, as one cell or a tuple of them."""
        if isinstance(key, tuple) and depth < 2:
            return tuple(self._label(part, depth + 1) for part in key)
        label = _copy_cell(key)
        self._spend(1 + (len(label) // CHARACTERS_PER_ITEM if isinstance(label, str) else 0))
        return label


def plain(value: object) -> Any:
    return Flattener().plain(value)


def plain_in_full(value: object) -> Any:
    """Copy an instructor's own value as plain data, whatever its size."""
    return Flattener(room=sys.maxsize).plain(value)


def holds_keys(data: Any) -> bool:
    """Whether a part of this plain data was left in the student's process."""
    if type(data) in (list, dict):
        return any(map(holds_keys, data.values() if type(data) is dict else data))
    return type(data) is Opaque and bool(data.key)


def index_of(levels: list[Any], names: list[Any]) -> Any:
    import pandas as pd

    if len(levels) == 1:
        return pd.Index(levels[0], levels[0].dtype, name=names[0])
    return pd.MultiIndex.from_arrays(levels, names=names)


def table_of(columns: dict[Any, Any], index: Any) -> Any:
    import pandas as pd

    # Told the dtype, pandas does not go through every cell to guess one.
    numbered = {i: pd.Series(cells, dtype=cells.dtype) for i, cells in enumerate(columns.values())}
    table = pd.DataFrame(numbered, index=pd.RangeIndex(len(index)))
    table.index, table.columns = index, pd.Index(np.fromiter(columns, object), dtype="object")
    return table


def _note_order(copy: Any, index: Any) -> Any:
    if (
        index.nlevels > 1 or not isinstance(index.dtype, np.dtype)
    ) and index.is_monotonic_increasing:
        copy.attrs[IN_OWN_ORDER] = True
    return copy


def _pandas() -> Any:
    """Give pandas if it is loaded. If not, no value is its own, and forks are cheaper without it."""
    return sys.modules.get("pandas")


def _from_polars(value: Any) -> Any:
    """Convert a table column by column, since `to_pandas` needs a package that may be missing."""
    import pandas as pd

    if type(value).__name__ == "DataFrame":
        return pd.DataFrame({column.name: column.to_numpy() for column in value.get_columns()})
    return value.to_numpy() if type(value).__name__ == "Series" else value


def _convert_to_utc(column: Any) -> Any:
    """Turn times with a zone into UTC, which is how plain data holds an instant."""
    has_zone = getattr(column.dtype, "tz", None) is not None
    return getattr(column, "dt", column).tz_convert(None) if has_zone else column


def _describe_pageable(value: Any) -> str:
    """Give words for a value that can be cut into pages, with a place for its length."""
    pd = _pandas()
    if pd and isinstance(value, pd.DataFrame):
        return "a table of {:,} rows"
    if isinstance(value, str):
        return "a text of {:,} characters"
    kinds = (list, tuple, range, np.ndarray, dict, set, *((pd.Series, pd.Index) if pd else ()))
    return "{:,} items" if isinstance(value, kinds) and getattr(value, "ndim", 1) != 0 else ""


def _standard_array(array: Any) -> Any:
    return np.array(array, STANDARD_DTYPES.get(array.dtype.kind, array.dtype.newbyteorder("=")))


def _copy_scalar(value: Any) -> Any:
    if value is Ellipsis:
        return BLANK
    if (pd := _pandas()) and (value is pd.NA or value is pd.NaT):
        return float("nan")
    if isinstance(value, np.datetime64 | np.timedelta64) and np.isnat(value):
        return float("nan")
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return np.timedelta64(value).astype("m8[us]")
    if isinstance(value, numbers.Integral):
        whole = int(value)
        return whole if whole.bit_length() <= MAX_INTEGER_BITS else Opaque("an enormous number")
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    if isinstance(value, numbers.Complex):
        return complex(value)
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    if isinstance(value, datetime.date | np.datetime64):
        return np.datetime64(value).astype("M8[us]")
    return None


def _copy_cell(value: Any) -> Any:
    scalar = _copy_scalar(value)
    if value is None or (scalar is not None and not isinstance(scalar, Opaque)):
        return scalar
    if (pd := _pandas()) and isinstance(value, pd.Interval):
        # The band from 0.0 to 5.0 is the band from 0 to 5.
        return re.sub(r"\.0\b", "", str(value))
    return str.__str__(str(value))
