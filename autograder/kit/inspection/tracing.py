"""Watch one call: which functions it uses, and whether a loop really builds up its result.

A running total is a variable that grows inside a loop, but not as a counter does. To see
whether the result comes from it, the call is made again and the total is nudged part-way through.
A formula beside an idle loop does not notice the nudge.

A term that is collected and added up later changes the result too. Only a total carries the nudge
into its next value, and changes the result by as much whenever the nudge comes.
"""

import dis
import itertools
import math
import numbers
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from ..plain import plain
from ..protocol import Trace
from .source import Namespace

Variable = tuple[CodeType | None, str]
STEPS_BEFORE_NUDGE = 4
NUDGE = 1000
MAX_STEPS = 40
MAX_CONTAINER = 500
JUMPS = frozenset(dis.hasjrel + dis.hasjabs)


def trace_call(call: Callable[[], Any], namespace: Namespace) -> Trace:
    watcher = _Watcher(namespace)
    result = watcher.run(call)
    totals = [name for name, seen in watcher.history.items() if _is_running_total(seen, result)]
    accumulated = carried = False
    for total in totals:
        early = _Watcher(namespace, total)
        changed = early.run(call)
        if repr(changed) == repr(result):
            continue
        accumulated = True
        if _carries_the_nudge(early.history[total], watcher.history[total]):
            late = _Watcher(namespace, total, STEPS_BEFORE_NUDGE + 2).run(call)
            if carried := _alike(changed, late):
                break
    return Trace(
        sorted(watcher.library_calls),
        sorted(watcher.library_calls_in_loops),
        sorted(watcher.own_calls),
        watcher.looped,
        accumulated,
        carried,
    )


def _carries_the_nudge(nudged: list[float], usual: list[float]) -> bool:
    step = STEPS_BEFORE_NUDGE
    return len(nudged) > step and _alike(nudged[step], usual[step] + NUDGE)


def _alike(first: Any, second: Any) -> bool:
    if _is_number(first) and _is_number(second):
        return math.isclose(first, second)
    return repr(first) == repr(second)


@contextmanager
def _forgetting(namespace: Namespace) -> Iterator[None]:
    """Empty all caches, so that a function does its work each time and keeps no nudged result."""
    values = [value for name, value in namespace.items() if not name.startswith("_")]
    values += [
        default for f in values if type(f) is FunctionType for default in f.__defaults__ or ()
    ]
    memos = [(value, value.copy()) for value in values if type(value) is dict]
    caches = [value for value in values if type(value) is type(_loops)]
    for cache in caches:
        cache.cache_clear()
    try:
        yield
    finally:
        for cache in caches:
            cache.cache_clear()
        for memo, before in memos:
            memo.clear()
            memo.update(before)


@lru_cache(maxsize=64)
def _loops(code: CodeType) -> list[tuple[int, int]]:
    """Give the stretches of bytecode that a jump back repeats. Unlike source, it is always at hand."""
    if code.co_name.startswith("<"):
        return []
    jumps = [
        instruction for instruction in dis.get_instructions(code) if instruction.opcode in JUMPS
    ]
    back = [jump for jump in jumps if jump.argval <= jump.offset]
    return [(jump.argval, jump.offset) for jump in back if "NO_INTERRUPT" not in jump.opname]


def _is_running_total(values: list[Any], result: Any) -> bool:
    # The first value may be left over from an earlier call.
    steps = [round(after - before, 9) for before, after in itertools.pairwise(values[1:])]
    # Pairing the ends gives even steps too, but such a total ends near the result.
    reaches_result = _is_number(result) and result / 2 <= values[-1] <= result
    return len(steps if reaches_result else set(steps)) >= STEPS_BEFORE_NUDGE


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _holder(scope: Any, name: str) -> tuple[Any, Any] | None:
    """Where a variable keeps its number: in itself, or as the largest item of a container."""
    value = scope[name]
    if _is_number(value):
        return scope, name
    if not isinstance(value, list | np.ndarray | dict):
        value = {} if callable(value) else getattr(value, "__dict__", {})
    if getattr(value, "ndim", 1) != 1 or len(value) > MAX_CONTAINER:
        return None
    keys = [
        k for k in (value if isinstance(value, dict) else range(len(value))) if _is_number(value[k])
    ]
    return (value, max(reversed(keys), key=lambda key: abs(value[key]))) if keys else None


class _Watcher:
    def __init__(
        self, namespace: Namespace, nudged: Variable | None = None, step: int = STEPS_BEFORE_NUDGE
    ) -> None:
        self.namespace = namespace
        self.nudged = nudged
        self.step = step
        self.history: defaultdict[Variable, list[float]] = defaultdict(list)
        self.library_calls: set[str] = set()
        self.library_calls_in_loops: set[str] = set()
        self.own_calls: set[str] = set()
        self.looped = False
        self._lines_left = 3000

    def run(self, call: Callable[[], Any]) -> Any:
        tracer, profiler = sys.gettrace(), sys.getprofile()
        with _forgetting(self.namespace):
            sys.settrace(self._on_line)
            sys.setprofile(self._on_call)
            try:
                result = call()
            except Exception as error:
                result = type(error).__name__
            finally:
                sys.setprofile(profiler)
                sys.settrace(tracer)
        return plain(result)

    def _in_loop(self, frame: FrameType | None) -> bool:
        """Whether this line, or the student's line that called it, is in a `for` or `while`."""
        while frame and frame.f_globals is self.namespace:
            if any(start <= frame.f_lasti <= end for start, end in _loops(frame.f_code)):
                return True
            frame = frame.f_back
        return False

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call" and frame.f_globals is self.namespace:
            self.own_calls.add(frame.f_code.co_name)
            return
        caller = frame if event == "c_call" else frame.f_back
        if event in ("call", "c_call") and caller and caller.f_globals is self.namespace:
            name = function.__name__ if event == "c_call" else frame.f_code.co_name
            self.library_calls.add(name)
            if self._in_loop(caller):
                self.library_calls_in_loops.add(name)

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is not self.namespace or self._lines_left <= 0:
            return None
        if event == "line" and self._in_loop(frame):
            self.looped = True
            self._lines_left -= 1
            for variable, (holder, key) in self._numbers(frame):
                seen = self.history[variable]
                if len(seen) < MAX_STEPS and seen[-1:] != [holder[key]]:
                    seen.append(plain(holder[key]))
                    if variable == self.nudged and len(seen) == self.step:
                        holder[key] = holder[key] + NUDGE
                        seen[-1] = plain(holder[key])
        return self._on_line

    def _numbers(self, frame: FrameType) -> Iterator[tuple[Variable, tuple[Any, Any]]]:
        # Read once: before Python 3.13, a second read would undo the nudge.
        local = frame.f_locals
        for name in list(local):
            if found := _holder(local, name):
                yield (frame.f_code, name), found
        for name in frame.f_code.co_names:
            if name in self.namespace and (found := _holder(self.namespace, name)):
                yield (None, name), found
