"""Put values and calls into short words."""

import math
from typing import Any

import numpy as np
import pandas as pd

from .plain import Opaque
from .protocol import Arguments, Crash, Kept, split

MAX_SHOWN = 10
# What the student's process says is quoted in one short line: it may be made of hidden inputs.
QUOTED_WIDTH = 80
LINE_WIDTH = 60
HINT_WIDTH = 220


def show(value: Any, digits: int = 6, width: int = 120) -> str:
    return _clip(_put_in_words(value, digits), width)


def quote(value: Any, digits: int = 6) -> str:
    """Show a value that comes from the student's process."""
    return show(value, digits, QUOTED_WIDTH)


def _put_in_words(value: Any, digits: int) -> str:
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return str(value).replace("T", " ").removesuffix(".000000").removesuffix(" 00:00:00")
    if isinstance(value, np.timedelta64 | pd.Timedelta):
        span = value.to_pytimedelta() if isinstance(value, pd.Timedelta) else value.item()
        return str(span).removesuffix(", 0:00:00")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Opaque | Kept):
        return one_line(value.description) if isinstance(value, Opaque) else value.wording
    if isinstance(value, float):
        whole = math.isfinite(value) and value.is_integer() and abs(value) < 1e15
        return str(int(value)) if whole else f"{value:.{digits}g}"
    if isinstance(value, pd.DataFrame):
        return f"a table of {count(len(value), 'row')}"
    if isinstance(value, pd.Series) and (value.index.dtype.kind not in "iu" or value.index.name):
        return _show_entries(list(_take_first(value).items()), len(value), digits)
    if isinstance(value, dict):
        return _show_entries(_take_first(list(value.items())), len(value), digits)
    if isinstance(value, set) and value:
        return (
            "{" + _join(_take_first(sorted(show(item, digits) for item in value)), len(value)) + "}"
        )
    if isinstance(value, list | tuple | np.ndarray | pd.Series):
        head = _take_first(value.to_numpy() if isinstance(value, pd.Series) else value)
        items = _join([show(item, digits) for item in head], len(value))
        return f"({items})" if isinstance(value, tuple) and len(value) != 1 else f"[{items}]"
    return _clip(repr(value), LINE_WIDTH)


def _show_entries(head: list[tuple[Any, Any]], length: int, digits: int) -> str:
    return "{" + _join([f"{show(key)}: {show(item, digits)}" for key, item in head], length) + "}"


def show_call(name: str, arguments: Arguments) -> str:
    def argument(value: Any) -> str:
        return f"np.array({show(value)})" if isinstance(value, np.ndarray) else show(value)

    by_position, by_name = split(arguments)
    shown = [*map(argument, by_position), *(f"{k}={argument(v)}" for k, v in by_name.items())]
    return f"`{name}({', '.join(shown)})`"


def one_line(text: str, width: int = LINE_WIDTH) -> str:
    return _clip(next(iter(text.strip().splitlines()), ""), width)


def brief_hint(hint: str) -> str:
    """Shorten a hint that was made in the student's process, where it may quote their names and code."""
    pieces = hint.split("`")
    pieces[1::2] = [f"{code[:18]}...{code[-18:]}" if code[40:] else code for code in pieces[1::2]]
    return one_line("`".join(pieces), HINT_WIDTH)


def brief_crash(crash: Crash) -> Crash:
    """Cut a crash to its kind, its place and one line: the hint, or else the start of its text."""
    text = "" if crash.hint else one_line(crash.text)
    return Crash(
        one_line(crash.kind, 30), text, one_line(crash.where, 30), "", brief_hint(crash.hint)
    )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _take_first(items: Any) -> Any:
    return items if len(items) <= MAX_SHOWN else getattr(items, "iloc", items)[: MAX_SHOWN // 2]


def _join(items: list[str], length: int) -> str:
    return ", ".join(items) + (f", ... {length - len(items):,} more" if length > len(items) else "")


def _clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
