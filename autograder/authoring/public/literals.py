"""Write a function's result as Python that gives the same value."""

import datetime
import math
import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd


class Unwritable(Exception):
    """The value is not plain data; the text names its type."""


class Literals:
    """Floats keep `digits` digits. `modules` collects what the text needs to have imported."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.modules: set[str] = set()

    def write(self, value: Any) -> str:
        match value:
            case pd.DataFrame():
                columns = self.write({name: list(column) for name, column in value.items()})
                return self._call("pandas.DataFrame", columns, *self._index(value.index))
            case pd.Series():
                return self._call(
                    "pandas.Series", self.write(list(value)), *self._index(value.index)
                )
            case np.ndarray() if value.ndim == 0:
                return self.write(value[()])
            case np.ndarray() if value.ndim > 1:
                return self._call("numpy.array", self.write([list(row) for row in value]))
            case Mapping():
                pairs = (f"{self.write(key)}: {self.write(item)}" for key, item in value.items())
                return f"{{{', '.join(pairs)}}}"
            case Set():
                # A set's own order changes from one run of Python to the next.
                return f"{{{', '.join(sorted(map(self.write, value)))}}}" if value else "set()"
            case tuple():
                return f"({self._items(value)}{',' * (len(value) == 1)})"
            case Iterable() if not isinstance(value, str | bytes):
                return f"[{self._items(value)}]"
        return self._scalar(value)

    def _scalar(self, value: Any) -> str:
        match value:
            case _ if value is pd.NA or value is pd.NaT:
                return self.write(math.nan)
            case _ if value is Ellipsis:
                return "..."
            case None | bytes():
                return repr(value)
            case str():
                return repr(str(value))
            case bool() | np.bool_():
                return repr(bool(value))
            case datetime.date() | np.datetime64():
                return self._call("pandas.Timestamp", repr(str(pd.Timestamp(value))))
            case datetime.timedelta() | np.timedelta64():
                return self._call("pandas.Timedelta", repr(str(pd.Timedelta(value))))
            case pd.Interval():
                return self._call(
                    "pandas.Interval", self._items([value.left, value.right, value.closed])
                )
            case pd.Period():
                return self._call("pandas.Period", self._items([str(value), value.freqstr]))
            case numbers.Integral():
                return repr(int(value))
            case numbers.Real() | Decimal():
                number = float(f"{float(value):.{self.digits}g}")
                return repr(number) if math.isfinite(number) else f'float("{number}")'
            case numbers.Complex():
                return f"complex({self._items([value.real, value.imag])})"
        raise Unwritable(type(value).__name__)

    def _items(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self.write, values))

    def _index(self, index: Any) -> list[str]:
        if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
            return []
        labels = [self.write(list(index))]
        if any(name is not None for name in index.names):
            labels.append(
                f"name={self.write(tuple(index.names) if index.nlevels > 1 else index.name)}"
            )
        return [f"index={self._call('pandas.Index', *labels)}"]

    def _call(self, function: str, *arguments: str) -> str:
        self.modules.add(function.partition(".")[0])
        return f"{function}({', '.join(arguments)})"
