"""Messages as JSON. Decoding trusts nothing: it is bounded, and builds only plain data."""

import base64
import dataclasses
import json
import math
import sys
from typing import Any

import numpy as np

from autograder.kit.protocol.plain import BLANK, MAX_ITEMS, Opaque

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 24
# Each separator can cost far more memory than its byte, so they are counted before parsing.
MAX_SEPARATORS = 10 * MAX_ITEMS
DTYPES = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f8", "c16", "M8[us]"}
SCALARS = (type(None), bool, int, float)


class BadMessage(Exception):
    pass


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
        return [item if type(item) in SCALARS else _to_json(item) for item in value]
    if isinstance(value, dict):
        return {"dict": [[_to_json(key), _to_json(item)] for key, item in value.items()]}
    if isinstance(value, Opaque):
        return {"opaque": value.description}
    if dataclasses.is_dataclass(value):
        return _to_json(vars(value))
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, np.datetime64):
        return {"date": int(value.astype("M8[us]").astype("i8"))}
    if isinstance(value, np.generic):
        return value.item()
    pd = sys.modules.get("pandas")
    if pd and isinstance(value, pd.DataFrame):
        return {"table": _to_json([value.index, dict(value.items())])}
    if pd and isinstance(value, pd.Series):
        return {"series": _to_json([value.index, value.to_numpy()])}
    array = np.asarray(value)
    array = array.astype({"f": "f8", "M": "M8[us]"}.get(array.dtype.kind, array.dtype), copy=False)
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
        return [item if type(item) in SCALARS else _from_json(item, depth + 1) for item in value]
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    return _build(kind, _from_json(content, depth + 1))


def _build(kind: str, content: Any) -> Any:
    match kind, content:
        case "dict", list() if all(_is_entry(entry) for entry in content):
            return dict(content)
        case "opaque", str():
            return BLANK if content == BLANK.description else Opaque(content[:200])
        case "complex", [float() | int() as real, float() | int() as imaginary]:
            return complex(real, imaginary)
        case "date", int():
            return np.datetime64(content, "us")
        case "array", [str() as dtype, list() as shape, str() as raw] if dtype in DTYPES:
            return _array(dtype, shape, base64.b64decode(raw, validate=True))
        case "items", list() if all(_is_cell(item) for item in content):
            return np.array(content, dtype=object)
        case "series" | "table", [np.ndarray(ndim=1) as index, values]:
            return _labelled(kind, index, values)
    raise ValueError(f"a malformed {kind}")


def _labelled(kind: str, index: Any, values: Any) -> Any:
    import pandas as pd  # late, because most students' processes never need it

    match kind, values:
        case "series", np.ndarray(ndim=1):
            return pd.Series(values, index=index)
        case "table", dict() if all(type(column) is pd.Series for column in values.values()):
            if len(values) <= MAX_ITEMS // 10:
                return pd.DataFrame({n: c.to_numpy() for n, c in values.items()}, index=index)
    raise ValueError(f"a malformed {kind}")


def _is_entry(entry: Any) -> bool:
    return isinstance(entry, list) and len(entry) == 2 and type(entry[0]) in (*SCALARS, str)


def _is_cell(item: Any) -> bool:
    return type(item) in (*SCALARS, str, complex, np.datetime64)


def _array(dtype: str, shape: list[Any], raw: bytes) -> Any:
    if not 1 <= len(shape) <= 6 or not all(type(size) is int and size >= 0 for size in shape):
        raise ValueError("a malformed shape")
    # An empty array can claim any number of rows.
    if math.prod(max(size, 1) for size in shape) > MAX_ITEMS:
        raise ValueError("too many items")
    return np.frombuffer(raw, dtype=dtype).reshape(shape).copy()
