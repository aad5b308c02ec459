"""Put values and calls into short words."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ..protocol.plain import Opaque
from ..protocol.probe import Arguments

MAX_SHOWN = 10


def show(value: Any, digits: int = 6) -> str:
    if isinstance(value, np.generic) and not isinstance(value, np.datetime64):
        value = value.item()
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, float):
        whole = math.isfinite(value) and value.is_integer() and abs(value) < 1e15
        return str(int(value)) if whole else f"{value:.{digits}g}"
    if isinstance(value, np.datetime64):
        return str(value).removesuffix("T00:00:00.000000")
    if isinstance(value, pd.DataFrame):
        return f"a table of {count(len(value), 'row')}"
    if isinstance(value, dict):
        items = [f"{show(key)}: {show(item, digits)}" for key, item in _head(list(value.items()))]
        return _clip("{" + _join(items, len(value)) + "}")
    if isinstance(value, list | tuple | np.ndarray | pd.Series):
        head = _head(value.to_numpy() if isinstance(value, pd.Series) else value)
        return _clip("[" + _join([show(item, digits) for item in head], len(value)) + "]")
    return _clip(repr(value), 60)


def show_call(name: str, arguments: Arguments) -> str:
    shown = [f"np.array({show(a)})" if isinstance(a, np.ndarray) else show(a) for a in arguments]
    return f"`{name}({', '.join(shown)})`"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _head(items: Any) -> Any:
    return items if len(items) <= MAX_SHOWN else items[: MAX_SHOWN // 2]


def _join(items: list[str], length: int) -> str:
    return ", ".join(items) + (f", ... {length - len(items):,} more" if length > len(items) else "")


def _clip(text: str, width: int = 160) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
