"""Stop an endless loop in the student's own kernel, on any operating system."""

import ctypes
import dis
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from ..protocol import out_of_time


class _TimeUp(BaseException):
    """Not an Exception, so that the student's `except Exception` lets it through."""


@contextmanager
def time_limit(seconds: float, what: str = "one call in this check") -> Iterator[None]:
    try:
        switch_off = _ring_from_a_thread(seconds)
    except RuntimeError:
        # A Python that runs in the browser can't start a thread.
        switch_off = _watch_each_line(seconds)
    try:
        try:
            yield
        finally:
            switch_off()
    except _TimeUp:
        switch_off()
        raise out_of_time(seconds, what) from None


def _ring_from_a_thread(seconds: float) -> Callable[[], None]:
    thread, done = ctypes.c_ulong(threading.get_ident()), threading.Event()
    ringing = threading.Lock()

    def ring() -> None:
        wait = seconds
        while not done.wait(wait):
            with ringing:
                if not done.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_TimeUp))
            wait = 0.2

    def switch_off() -> None:
        # A ring that is under way must land in here, not in whatever runs next.
        with ringing:
            done.set()

    threading.Thread(target=ring, daemon=True).start()
    return switch_off


@lru_cache(maxsize=256)
def _jumps_on_the_spot(code: CodeType) -> bool:
    """Whether it has a loop like `while True: pass`, which before 3.12 starts no new line."""
    return any("JUMP" in op.opname and op.argval == op.offset for op in dis.get_instructions(code))


def _watch_each_line(seconds: float) -> Callable[[], None]:
    """Look at the clock on each line of the notebook's own code. This slows that code down."""
    deadline, before = time.monotonic() + seconds, sys.gettrace()

    def watch(frame: FrameType, event: str, _: object) -> Any:
        if event == "call":
            if frame.f_globals.get("__name__") != "__main__":
                return None
            frame.f_trace_opcodes = _jumps_on_the_spot(frame.f_code)
        elif time.monotonic() > deadline:
            raise _TimeUp
        return watch

    sys.settrace(watch)
    return lambda: sys.settrace(before)
