"""What one submission may use, and how its memory is measured."""

import ctypes
import mmap
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import psutil

MEGABYTE = 2**20
# A process may briefly hold this much more than its limit, so that what runs next has room.
MEMORY_HEADROOM = 1.25
# How many cores student code is told of. A pool with a worker for each of 64 would pass the limit
# on processes, so that the machine would decide the grade.
CORES = 4
PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Limits:
    """What one submission may use. Seconds are CPU time plus sleep; waiting for a busy CPU is free."""

    statement_seconds: float = 60
    call_seconds: float = 10
    question_seconds: float = 60
    notebook_seconds: float = 240
    memory_mb: float = 2048
    output_characters: int = 20_000
    plots: int = 30
    disk_mb: float = 200
    disk_files: int = 2_000
    processes: int = 64
    file_mb: float = 50
    cells: int = 2_000
    zip_files: int = 1_000
    zip_mb: float = 200
    # Absolute paths of folders that student code may read, such as one of shared data.
    readable_folders: tuple[str, ...] = ()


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


def adopt_orphans() -> None:
    """Have this process's orphaned descendants become its children, so that it can wait for them."""
    if psutil.LINUX:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def release_free_heap() -> None:
    """Give freed memory back to the system, which glibc does not do by itself."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def release_library_pages() -> None:
    """Drop the libraries' file pages, most of which are read only at import. They come back if needed."""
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
