"""Whole messages over a socket, each with its length in front.

The grader is trusted, so its requests are pickles, and a check's arguments keep their types.
Replies are JSON. Decoding them trusts nothing: it is bounded, and builds only plain data.
"""

import base64
import dataclasses
import io
import json
import math
import pickle
import select
import socket
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from autograder.kit.plain import BLANK, MAX_ITEMS, STANDARD_DTYPES, Opaque, index_of, table_of

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 24
# Each separator can cost far more memory than its byte, so they are counted before parsing.
MAX_SEPARATORS = 10 * MAX_ITEMS
DTYPES = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f8", "c16", "M8[us]", "m8[us]"}
SCALARS = (type(None), bool, int, float)
CELLS = frozenset((*SCALARS, str, complex, np.datetime64, np.timedelta64))
# Whose functions and classes a request may name.
LIBRARIES = {*sys.stdlib_module_names, "numpy", "pandas", "pyarrow", "dateutil", "pytz"}
SHARED_MODULES = ("autograder.kit.protocol", "autograder.kit.plain", "autograder.sandbox.wire")
HEADER_BYTES = 4
TICK_MILLISECONDS = 40


class BadMessage(Exception):
    pass


class _RequestPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Refuse a function or class that the guest lacks, since a pickle holds only its name."""
        if isinstance(value, type | FunctionType):
            module = value.__module__
            if module.partition(".")[0] not in LIBRARIES and not module.startswith(SHARED_MODULES):
                raise TypeError(f"`{value.__name__}` is not plain data, so it can't be an argument")
        return NotImplemented


def pickle_request(message: Any) -> bytes:
    file = io.BytesIO()
    # Later protocols keep a read-only array read-only.
    _RequestPickler(file, protocol=4).dump(message)
    return file.getvalue()


def encode(message: Any) -> bytes:
    return json.dumps(_to_json(message), separators=(",", ":")).encode()


def decode(data: bytes) -> Any:
    if len(data) > MAX_BYTES or sum(map(data.count, (b",", b"[", b"{"))) > MAX_SEPARATORS:
        raise BadMessage("too large")
    try:
        return _from_json(json.loads(data.decode("ascii")), 0)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise BadMessage(str(error)[:200]) from None


def _to_json(value: Any) -> Any:
    """Whatever JSON has no form for is an object with one key, which names its kind."""
    if type(value) in SCALARS or isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return [i if type(i) in SCALARS or type(i) is str else _to_json(i) for i in value]
    if isinstance(value, dict):
        return {"dict": [_to_json([*value]), _to_json([*value.values()])]}
    if isinstance(value, set):
        return {"set": _to_json(list(value))}
    if isinstance(value, Opaque):
        return {"opaque": [value.description, value.key, value.rows]}
    if dataclasses.is_dataclass(value):
        return _to_json(vars(value))
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, np.datetime64):
        return {"date": int(value.astype("M8[us]").astype("i8"))}
    if isinstance(value, np.timedelta64):
        return {"span": int(value.astype("m8[us]").astype("i8"))}
    if isinstance(value, np.generic):
        return value.item()
    pd = sys.modules.get("pandas")
    if pd and isinstance(value, pd.DataFrame | pd.Series):
        index = value.index
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        if isinstance(value, pd.Series):
            return {"series": _to_json([levels, index.names, {value.name: value.to_numpy()}])}
        columns = {name: column.to_numpy() for name, column in value.items()}
        return {"table": _to_json([levels, index.names, columns])}
    array = np.asarray(value)
    array = array.astype(STANDARD_DTYPES.get(array.dtype.kind, array.dtype), copy=False)
    if array.dtype.str[1:] in DTYPES:
        raw = base64.b64encode(array.tobytes()).decode()
        return {"array": [array.dtype.str[1:], array.shape, raw]}
    if array.ndim and array.dtype.kind in "OU":
        return {"items": _to_json(array.tolist())}
    raise TypeError(f"a {type(value).__name__} is not plain data, so it can't be sent")


def _from_json(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if isinstance(value, list):
        return [
            item
            if type(item) in SCALARS or (type(item) is str and item.isascii())
            else _from_json(item, depth + 1)
            for item in value
        ]
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    return _build(kind, _from_json(content, depth + 1))


def _build(kind: str, content: Any) -> Any:
    match kind, content:
        case "dict", [list() as keys, list() as items]:
            return dict(zip(map(_label, keys), items, strict=True))
        case "set", list():
            return set(map(_label, content))
        case "opaque", [str() as words, str() as key, int() as rows] if rows >= 0:
            return BLANK if words == BLANK.description else Opaque(words[:60], key[:20], rows)
        case "complex", [float() | int() as real, float() | int() as imaginary]:
            return complex(real, imaginary)
        case "date", int():
            return np.datetime64(content, "us")
        case "span", int():
            return np.timedelta64(content, "us")
        case "array", [str() as dtype, list() as shape, str() as raw] if dtype in DTYPES:
            return _array(dtype, shape, base64.b64decode(raw, validate=True))
        case "items", list() if CELLS.issuperset(map(type, content)):
            return np.array(content, dtype=object)
        case "series" | "table", [list() as levels, list() as names, dict() as columns]:
            return _labelled(kind, levels, names, columns)
    raise ValueError(f"a malformed {kind}")


def _labelled(kind: str, levels: list[Any], names: list[Any], columns: dict[Any, Any]) -> Any:
    import pandas as pd  # late, because most students' processes never need it

    arrays = [*levels, *columns.values()]
    if not (
        0 < len(levels) == len(names)
        and len(arrays) <= MAX_ITEMS // 10
        and all(type(array) is np.ndarray and array.ndim == 1 for array in arrays)
        and len(set(map(len, arrays))) == 1
    ):
        raise ValueError(f"a malformed {kind}")
    index = index_of(levels, list(map(_label, names)))
    if kind == "table":
        return table_of(columns, index)
    ((name, column),) = columns.items()
    return pd.Series(column, index, column.dtype, name)


def _label(label: Any) -> Any:
    if type(label) is list:
        return tuple(map(_label, label))
    if type(label) not in CELLS:
        raise ValueError("a malformed label")
    return label


def _array(dtype: str, shape: list[Any], raw: bytes) -> Any:
    if not 1 <= len(shape) <= 6 or not all(type(size) is int and size >= 0 for size in shape):
        raise ValueError("a malformed shape")
    # An empty array can claim any number of rows.
    if math.prod(max(size, 1) for size in shape) > MAX_ITEMS:
        raise ValueError("too many items")
    return np.frombuffer(raw, dtype=dtype).reshape(shape).copy()


class Channel:
    """The student's end: it simply waits."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection

    def send(self, message: Any) -> None:
        self._write(encode(message))

    def _write(self, data: bytes) -> None:
        unsent = memoryview(len(data).to_bytes(HEADER_BYTES) + data)
        while unsent:
            self._wait(select.POLLOUT)
            unsent = unsent[self.connection.send(unsent) :]

    def receive(self) -> Any:
        return pickle.loads(self._read(int.from_bytes(self._read(HEADER_BYTES))))

    def _read(self, length: int) -> bytes:
        data = bytearray()
        while len(data) < length:
            self._wait(select.POLLIN)
            chunk = self.connection.recv(min(length - len(data), 2**20))
            if not chunk:
                raise EOFError
            data += chunk
        return bytes(data)

    def _wait(self, event: int) -> None:
        pass


class WatchedChannel(Channel):
    """The grader's end: while it waits it calls `watch`, which raises when a limit is passed."""

    def __init__(self, connection: socket.socket, watch: Callable[[], None]) -> None:
        super().__init__(connection)
        connection.setblocking(False)
        self._watch = watch
        self._poller = select.poll()

    def send(self, message: Any) -> None:
        self._write(pickle_request(message))

    def receive(self) -> Any:
        length = int.from_bytes(self._read(HEADER_BYTES))
        if length > MAX_BYTES:
            raise BadMessage("too large")
        return decode(self._read(length))

    def _wait(self, event: int) -> None:
        self._poller.register(self.connection, event)
        # Before each wait, so that a trickle of bytes is timed too; but not when bytes are ready,
        # since then it is the student's process that has been waiting.
        timeout = 0
        while not self._poller.poll(timeout):
            self._watch()
            timeout = TICK_MILLISECONDS
