"""Read, page by page, what is too large to leave the student's process in one piece."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from ..protocol.plain import MAX_DEPTH, MAX_ITEMS, Opaque
from ..protocol.probe import Probe

# Of one value. Each page is a message within the channel's own bounds.
MAX_PAGES = 1_000
MAX_BYTES = 500 * 2**20


class _TooMuch(Exception):
    pass


def longest(data: Any) -> int:
    """The greatest length of anything in some plain data."""
    if isinstance(data, list | dict):
        items = data.values() if isinstance(data, dict) else data
        return max([len(data), *(longest(i) for i in items if type(i) not in (int, float))])
    if isinstance(data, np.ndarray | pd.DataFrame):
        return int(max(data.shape))
    return len(data) if isinstance(data, str | set | pd.Series) else 0


class Pages:
    def __init__(self, probe: Probe, most_rows: float) -> None:
        self._probe = probe
        self._most_rows = most_rows
        self._pages = self._bytes = 0

    def fill_in(self, data: Any, depth: int = 0) -> Any:
        """`data`, with each part that was left out read in, unless it has more rows than wanted."""
        if depth > MAX_DEPTH:
            return data
        if type(data) is list:
            return [self.fill_in(item, depth + 1) for item in data]
        if type(data) is dict:
            return {key: self.fill_in(item, depth + 1) for key, item in data.items()}
        if not (isinstance(data, Opaque) and 0 < data.rows <= self._most_rows):
            return data
        try:
            return _joined(self._read(data, depth))
        except (_TooMuch, TypeError, ValueError):
            return Opaque(f"{data.description}, which is more than a check can read")

    def _read(self, large: Opaque, depth: int) -> list[Any]:
        parts, start, rows = list[Any](), 0, 5 * MAX_ITEMS
        while start < large.rows:
            if self._pages >= MAX_PAGES or self._bytes > MAX_BYTES:
                raise _TooMuch
            page = self._probe.page(large.key, start, rows)
            self._pages, self._bytes = self._pages + 1, self._bytes + _bytes_of(page.data)
            if isinstance(page.data, Opaque) or page.rows < 1:
                raise _TooMuch
            parts.append(self.fill_in(page.data, depth + 1))
            start, rows = start + page.rows, page.rows
        return parts


def _bytes_of(data: Any) -> int:
    if isinstance(data, pd.DataFrame | pd.Series):
        return int(np.sum(data.memory_usage(deep=True)))
    if isinstance(data, dict):
        data = [*data, *data.values()]
    if isinstance(data, np.ndarray) and not data.dtype.hasobject:
        return data.nbytes
    is_container = isinstance(data, list | set | tuple | np.ndarray)
    return sys.getsizeof(data) + (sum(map(_bytes_of, data)) if is_container else 0)


def _joined(parts: list[Any]) -> Any:
    match parts[0]:
        case pd.DataFrame() | pd.Series():
            return pd.concat(parts)
        case np.ndarray():
            return np.concatenate(parts)
        case str():
            return "".join(parts)
        case dict():
            return {key: item for part in parts for key, item in dict(part).items()}
        case set():
            return set().union(*parts)
    return [item for part in parts for item in part]
