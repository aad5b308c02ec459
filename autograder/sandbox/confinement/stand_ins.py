"""Let ordinary code work inside the confinement, with nothing more opened to it.

None of this is a guard: code that goes around a stand-in meets the kernel's refusal.
"""

import _multiprocessing  # type: ignore[import-not-found]
import ctypes
import errno
import mmap
import multiprocessing.heap
import multiprocessing.synchronize
import os
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from multiprocessing.context import BaseContext, DefaultContext
from pathlib import Path
from typing import Any

SEMAPHORE_BYTES = 64
_libc = ctypes.CDLL(None, use_errno=True)
REQUEST = struct.Struct("ii")


class _UnnamedSemaphore(_multiprocessing.SemLock):  # type: ignore[misc]
    """A named one is a file in /dev/shm, which all submissions would share. Forks inherit this."""

    _memory: mmap.mmap

    def __new__(cls, kind: int, value: int, maxvalue: int, *_: object, **__: object) -> Any:
        memory = mmap.mmap(-1, SEMAPHORE_BYTES)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        if _libc.sem_init(ctypes.c_void_p(address), 1, ctypes.c_uint(value)):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        semaphore = cls._rebuild(address, kind, maxvalue, None)
        semaphore._memory = memory
        return semaphore


def adapt_libraries() -> None:
    """Make multiprocessing and threadpoolctl do without /dev/shm and /proc. Call it in the template."""
    # Nothing public says where locks and shared values lie. The tests of ordinary code use both.
    vars(_multiprocessing)["SemLock"] = _UnnamedSemaphore
    # Only a fork inherits a semaphore with no name, so every way to start a process is a fork.
    fork = multiprocessing.get_context("fork")
    for owner in (multiprocessing, BaseContext, DefaultContext):
        setattr(owner, "get_context", lambda *_, **__: fork)  # noqa: B010
    # Shared values then lie in the temporary folder, which is the scratch folder.
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    with suppress(ImportError):
        import threadpoolctl  # type: ignore[import-untyped]

        # scikit-learn has it look in /proc for libraries to hold to one thread. They have just one.
        threadpoolctl.open = lambda _, *args, **kwargs: Path(os.devnull).open(*args, **kwargs)  # noqa: SIM115


def accept_attributes_in(scratch: Path) -> None:
    """Make `chmod`, `chown` and `utime` raise as usual, where the filter lets them pass in silence."""
    for name in ("chmod", "chown", "utime"):
        setattr(os, name, _ignored_in(scratch, getattr(os, name)))


def _ignored_in(scratch: Path, change: Callable[..., None]) -> Callable[..., None]:
    @wraps(change)
    def stand_in(path: Any, *_: object, dir_fd: int | None = None, **__: object) -> None:
        if isinstance(path, int) or dir_fd is not None:
            return
        if not Path(os.fsdecode(path)).resolve(strict=True).is_relative_to(scratch):
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), os.fspath(path))

    return stand_in


def send_signals_through(pipe: int) -> None:
    """Make `os.kill` ask the template to signal this process's own children."""
    kill = os.kill

    def kill_or_ask(pid: int, signal: int, /) -> None:
        try:
            kill(pid, signal)
        except PermissionError:
            if pid <= 0 or os.getpgid(pid) != os.getpgrp():
                raise
            os.write(pipe, REQUEST.pack(pid, signal))

    os.kill = kill_or_ask


def relay_signal(pipe: int, group: int) -> bool:
    """Send the signal that a student's process asks for, if it is within their group.

    Gives False once the pipe is of no more use.
    """
    request = os.read(pipe, REQUEST.size)
    if len(request) < REQUEST.size:
        return False
    pid, signal = REQUEST.unpack(request)
    with suppress(OSError):
        if pid > 0 and os.getpgid(pid) == group:
            os.kill(pid, signal)
    return True
