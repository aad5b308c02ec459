"""Turn a student's value into plain data, so that none of their code takes part in a comparison."""

import datetime
import decimal
import itertools
import math
import numbers
import sys
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_ITEMS = 100_000
MAX_DEPTH = 6
MAX_TEXT = 2_000
MAX_INTEGER_BITS = 12_000
PLAIN_ARRAY_KINDS = "biufcM"


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data. It equals no right answer."""

    description: str


BLANK = Opaque("`...`")


class _TooLarge(Exception):
    pass


class Flattener:
    """Counts the items that it has copied, so that a caller can stop in time."""

    def __init__(self) -> None:
        self.items = 0
        self._room = 0

    def plain(self, value: object) -> Any:
        self._room = MAX_ITEMS
        try:
            return self._copy(value, 0)
        except _TooLarge:
            return Opaque(f"something with more than {MAX_ITEMS:,} items")
        finally:
            self.items += MAX_ITEMS - self._room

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
        if isinstance(value, str):
            self._spend(min(len(value), MAX_TEXT) // 20)
            return str.__getitem__(value, slice(MAX_TEXT))
        if (scalar := _scalar(value)) is not None:
            return scalar
        if depth >= MAX_DEPTH:
            return Opaque("something nested very deeply")
        if (table := self._from_pandas(value)) is not None:
            return table
        if isinstance(value, np.ndarray):
            self._spend(math.prod(max(size, 1) for size in value.shape))
            if 0 < value.ndim <= MAX_DEPTH and value.dtype.kind in PLAIN_ARRAY_KINDS:
                return _standard_array(value)
            return self._copy(value.tolist(), depth + 1)
        if isinstance(value, Mapping):
            self._spend(len(value))
            return {_label(key): self._copy(item, depth + 1) for key, item in value.items()}
        if isinstance(value, Sequence | Iterator | ValuesView):
            return [self._copy(item, depth + 1) for item in itertools.islice(value, MAX_ITEMS)]
        if callable(value):
            return Opaque("a function")
        return Opaque(f"an object of type `{type(value).__name__[:60]}`")

    def _from_pandas(self, value: Any) -> Any:
        if (pd := _pandas()) is None:
            return None
        if isinstance(value, pd.DataFrame):
            self._spend(10 * value.shape[1])
            columns = {_label(name): self._column(column) for name, column in value.items()}
            return pd.DataFrame(columns, index=self._column(value.index))
        if isinstance(value, pd.Series):
            return pd.Series(self._column(value), index=self._column(value.index))
        is_column = isinstance(value, pd.Index | pd.api.extensions.ExtensionArray)
        return self._column(value) if is_column else None

    def _column(self, column: Any) -> Any:
        self._spend(len(column))
        array = np.asarray(column)
        if array.dtype.kind in PLAIN_ARRAY_KINDS:
            return _standard_array(array)
        return [_cell(item) for item in array]


def plain(value: object) -> Any:
    return Flattener().plain(value)


def _pandas() -> Any:
    """Only if it is loaded: otherwise no value can be its own, and forks are cheaper without it."""
    return sys.modules.get("pandas")


def _standard_array(array: Any) -> Any:
    wide = {"f": "f8", "c": "c16", "M": "M8[us]"}
    return np.array(array, dtype=wide.get(array.dtype.kind, array.dtype.newbyteorder("=")))


def _scalar(value: Any) -> Any:
    if value is Ellipsis:
        return BLANK
    if (pd := _pandas()) and (value is pd.NA or value is pd.NaT):
        return float("nan")
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.timedelta64):
        return Opaque("a span of time")
    if isinstance(value, numbers.Integral):
        whole = int(value)
        return whole if whole.bit_length() <= MAX_INTEGER_BITS else Opaque("an enormous number")
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    if isinstance(value, numbers.Complex):
        return complex(value)
    if isinstance(value, datetime.datetime):
        value = value.replace(tzinfo=None)
    if isinstance(value, datetime.date | np.datetime64):
        return np.datetime64(value).astype("M8[us]")
    return None


def _cell(value: Any) -> Any:
    scalar = _scalar(value)
    if value is None or (scalar is not None and not isinstance(scalar, Opaque)):
        return scalar
    return str(value)[:100]


def _label(key: Any) -> Any:
    label = _cell(key)
    return label if isinstance(label, str | int | float) else str(label)
