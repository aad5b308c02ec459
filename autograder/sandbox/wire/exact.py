"""A check's arguments on their way to the student's process, with their types intact.

In the student's own kernel a function is handed the check's very tuple, date or table, so in
grading it must get the same. Only the student's end ever unpacks these.
"""

import base64
import datetime
import decimal
import fractions
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kit.protocol import Kept, Keywords

JSON_SCALARS = frozenset((type(None), bool, int, float, str))
# For each type, the arguments with which its constructor makes the value again.
RECIPES: dict[type, Callable[[Any], list[Any]]] = {
    **dict.fromkeys((tuple, set, frozenset, bytes), lambda value: [list(value)]),
    **dict.fromkeys((range, slice), lambda value: [value.start, value.stop, value.step]),
    **dict.fromkeys((decimal.Decimal, fractions.Fraction, complex), lambda value: [str(value)]),
    dict: lambda value: [list(map(list, value.items()))],
    datetime.date: lambda value: [value.year, value.month, value.day],
    datetime.timedelta: lambda value: [value.days, value.seconds, value.microseconds],
    Keywords: lambda value: [value.values],
    Kept: lambda value: [value.key, value.wording],
}
MAKERS: dict[str, Callable[..., Any]] = {kind.__name__: kind for kind in RECIPES} | {
    "datetime": datetime.datetime.fromisoformat,
    "time": datetime.time.fromisoformat,
    "raw": lambda dtype, shape, raw: np.frombuffer(bytearray(base64.b64decode(raw)), dtype).reshape(
        shape
    ),
    "objects": lambda shape, items: np.fromiter(items, object, len(items)).reshape(shape),
    "scalar": lambda array: array[()],
}


@dataclass(frozen=True)
class Exact:
    value: Any


def pack(value: Any) -> Any:
    """As JSON, in which an object names a maker and lists its arguments."""
    if type(value) in JSON_SCALARS:
        return value
    if type(value) is list:
        return [item if type(item) in JSON_SCALARS else pack(item) for item in value]
    maker, arguments = _recipe(value)
    return {maker: pack(arguments)}


def unpack(data: Any) -> Any:
    if type(data) is list:
        return [item if type(item) in JSON_SCALARS else unpack(item) for item in data]
    if type(data) is not dict:
        return data
    ((maker, arguments),) = data.items()
    return (MAKERS.get(maker) or _pandas_makers()[maker])(*unpack(arguments))


def _recipe(value: Any) -> tuple[str, list[Any]]:
    if type(value) in (datetime.datetime, datetime.time):
        return type(value).__name__, [value.isoformat()]
    if isinstance(value, np.generic):
        return "scalar", [np.asarray(value)]
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return "objects", [value.shape, value.ravel().tolist()]
        return "raw", [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]
    if (pd := sys.modules.get("pandas")) and (recipe := _pandas_recipe(value, pd)):
        return recipe
    for kind in type(value).__mro__:
        if kind in RECIPES:
            return kind.__name__, RECIPES[kind](value)
    raise TypeError(f"a {type(value).__name__} is not plain data, so it can't be an argument")


def _pandas_recipe(value: Any, pd: Any) -> tuple[str, list[Any]] | None:
    if value is pd.NA or value is pd.NaT:
        return "missing", ["NA" if value is pd.NA else "NaT"]
    if isinstance(value, pd.Timestamp | pd.Timedelta | pd.Period | pd.Interval):
        return "first", [pd.Index([value])]
    if isinstance(value, pd.DataFrame):
        columns = [_values(column) for _, column in value.items()]
        return "table", [columns, value.index, value.columns]
    if isinstance(value, pd.Series):
        return "series", [_values(value), value.index, value.name]
    if isinstance(value, pd.RangeIndex):
        return "positions", [value.start, value.stop, value.step, value.name]
    if isinstance(value, pd.MultiIndex):
        return "levels", [list(value.levels), list(value.codes), list(value.names)]
    if isinstance(value, pd.Index):
        is_dated = isinstance(value, pd.DatetimeIndex)
        return "index", [_values(value), value.name, value.freqstr if is_dated else None]
    if isinstance(value, pd.Categorical):
        return "categories", [value.codes, value.categories, value.ordered]
    if isinstance(value, pd.arrays.IntervalArray):
        return "intervals", [value.left, value.right, value.closed]
    if isinstance(value, pd.arrays.PeriodArray):
        return "periods", [value.asi8, value.freqstr]
    if isinstance(value, pd.arrays.DatetimeArray) and value.tz:
        return "zoned", [np.asarray(value.tz_convert(None)), str(value.tz)]
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return "column", [value.to_numpy(object, na_value=None), str(value.dtype)]
    return None


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _pandas_makers() -> dict[str, Callable[..., Any]]:
    import pandas  # late, because most students' processes never need it

    pd: Any = pandas

    def table(columns: list[Any], index: Any, names: Any) -> Any:
        numbered = {i: pd.Series(cells, dtype=cells.dtype) for i, cells in enumerate(columns)}
        return pd.DataFrame(numbered, range(len(index))).set_axis(index).set_axis(names, axis=1)

    def index(values: Any, name: Any, frequency: str | None) -> Any:
        if frequency:
            return pd.DatetimeIndex(values, frequency, name=name)
        return pd.Index(values, values.dtype, name=name, tupleize_cols=False)

    return {
        "missing": lambda name: getattr(pd, name),
        "first": lambda labels: labels[0],
        "table": table,
        "series": lambda values, index, name: pd.Series(values, index, values.dtype, name),
        "positions": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
        "levels": lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
        "index": index,
        "categories": pd.Categorical.from_codes,
        "intervals": pd.arrays.IntervalArray.from_arrays,
        "periods": lambda ordinals, unit: pd.PeriodIndex.from_ordinals(ordinals, freq=unit).array,
        "zoned": lambda times, zone: pd.DatetimeIndex(times, tz="UTC").tz_convert(zone).array,
        "column": pd.array,
    }
