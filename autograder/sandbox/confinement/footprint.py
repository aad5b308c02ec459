"""Measure the memory that processes really hold, and make an idle one hold less."""

import ctypes
import mmap
from collections.abc import Iterable
from contextlib import suppress

import psutil


def claimed_bytes(process: psutil.Process) -> int:
    """Memory that it may write to. Libraries reserve gigabytes of addresses that they never use."""
    memory = process.memory_info()
    # Only Linux tells these apart.
    return int(getattr(memory, "data", memory.vms))


def held_bytes(pids: Iterable[int]) -> int:
    """What these processes hold together, with each page split among all that share it."""
    total = 0
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            try:
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
            except psutil.AccessDenied:
                total += process.memory_info().rss
    return total


def release_free_heap() -> None:
    """glibc keeps what was freed below the top of its heap. Other C libraries lack this call."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def release_library_pages() -> None:
    """Most of a library's file is read once, at import. What is needed again comes back by itself."""
    if not psutil.LINUX:
        return
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
    for region in psutil.Process().memory_maps(grouped=False):
        # The loader writes to some parts before it makes them read-only. Those must stay.
        as_on_disk = "w" not in region.perms and not region.anonymous and not region.swap
        if as_on_disk and region.rss and region.path.startswith("/"):
            start, end = (int(address, 16) for address in region.addr.split("-"))
            madvise(start, end - start, mmap.MADV_DONTNEED)
