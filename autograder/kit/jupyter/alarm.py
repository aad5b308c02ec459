"""Stop an endless loop in the student's own kernel, on any operating system."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..protocol import out_of_time


class _TimeUp(BaseException):
    """Not an Exception, so that the student's `except Exception` lets it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `Stopped` if the block runs for longer than this."""
    switch_off = _ring_from_a_thread(seconds)
    try:
        try:
            yield
        finally:
            switch_off()
    except _TimeUp:
        switch_off()
        raise out_of_time(seconds, "one call in this check") from None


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

    # A Python that runs in the browser can't start a thread, and so has no limit.
    with suppress(RuntimeError):
        threading.Thread(target=ring, daemon=True).start()
    return switch_off
