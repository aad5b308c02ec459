"""Measure a submission's processes from outside, and stop them at a limit.

Time is CPU time while any of them can run, and clock time while they all sleep. Waiting for a
busy CPU is neither, so the load on the machine does not change a grade.
"""

import errno
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.errors import MachineError
from autograder.kit.protocol import Crash, Limit, Stopped
from autograder.sandbox.wire.limits import (
    MEGABYTE,
    MEMORY_HEADROOM,
    Limits,
    claimed_bytes,
    held_bytes,
)

LOOK_SECONDS = 0.035
# A longer gap between looks means that the grader itself was held up.
LONGEST_SLEEP_CHARGED = 0.1
# A full or broken disk, or no room for another process or open file. No limit of ours gives these.
MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EAGAIN, errno.ENFILE)


class Watchdog:
    def __init__(self, pid: int, scratch: Path, limits: Limits) -> None:
        self.seconds = 0.0
        # Processes that are held still during a check, and so not measured.
        self.paused: set[int] = set()
        # These linger in the group until they are reaped, through no fault of the code that runs next.
        self._killed: set[int] = set()
        # The notebook's process leads the group that holds all of them.
        self.group = pid
        self.scratch = scratch
        self.limits = limits
        self._over_memory = Stopped(
            f"needed more than {limits.memory_mb:g} MB, the memory limit",
            "Use smaller arrays, and look for a list that grows for ever.",
            Limit.MEMORY,
        )
        self._over_disk = Stopped(
            f"wrote more than {limits.disk_mb:g} MB or {limits.disk_files:,} files, the disk limit",
            "Look for a loop that keeps writing.",
            Limit.DISK,
        )
        self._process = psutil.Process(pid)
        self._start_resident = self._process.memory_info().rss
        self._start_claimed = claimed_bytes(self._process)
        self._start_bytes, self._start_files = 0, 0
        self._start_bytes, self._start_files = self._disk_use()
        self._cpu: dict[int, float] = {}
        self._last_look = self._deadline = 0.0
        self._overrun = Stopped("", "")

    def allow(self, seconds: float, overrun: Stopped) -> None:
        """Start the clock for one request."""
        self._deadline, self._overrun = self.seconds + seconds, overrun
        self._last_look = time.monotonic()

    def members(self) -> set[int]:
        found = set()
        for pid in psutil.pids():
            try:
                if os.getpgid(pid) == self.group:
                    found.add(pid)
            except OSError:
                continue
        self._killed &= found
        return found - self._killed

    def kill_all_but(self, spared: set[int]) -> None:
        # A fork that was under way can add one more after they are listed.
        while others := self.members() - spared:
            self._killed |= others
            send_signal(others, signal.SIGKILL)

    @property
    def has_threads(self) -> bool:
        with suppress(psutil.Error):
            return self._process.num_threads() > 1
        return False

    def watch(self) -> None:
        """Called while waiting for an answer; raises Stopped at any limit."""
        elapsed = time.monotonic() - self._last_look
        if elapsed < LOOK_SECONDS:
            return
        self._last_look += elapsed
        cpu, memory, tasks, running = 0.0, 0, 0, False
        members = self.members() - self.paused
        for pid in members:
            with suppress(psutil.Error), (process := psutil.Process(pid)).oneshot():
                used = sum(process.cpu_times()[:4])
                cpu += used - self._cpu.get(pid, 0.0)
                self._cpu[pid] = used
                running = running or _can_run(process)
                memory += max(process.memory_info().rss - self._start_resident, 0)
                tasks += process.num_threads()
        self.seconds += min(cpu, elapsed) if running else min(elapsed, LONGEST_SLEEP_CHARGED)
        if tasks > self.limits.processes:
            what = f"started more than {self.limits.processes} processes or threads, the limit"
            raise Stopped(what, "This course needs none.", Limit.PROCESSES)
        most = self.limits.memory_mb * MEGABYTE * MEMORY_HEADROOM
        # The quick sum counts what a pool's processes share once for each of them.
        if memory > most and (len(members) == 1 or held_bytes(members) > most):
            raise self._over_memory
        self._check_disk(sum(map(_deleted_bytes, members)))
        if self.seconds > self._deadline:
            raise self._overrun

    def check_crash(self, crash: Crash) -> None:
        """Raise if an exception shows a limit that the kernel enforces, or a fault of the machine."""
        if crash.errno in MACHINE_ERRORS:
            raise MachineError(f"the machine failed: {os.strerror(crash.errno)}")
        if crash.kind.endswith("MemoryError"):
            raise self._over_memory
        if crash.errno == errno.EFBIG:
            raise self._over_disk

    def check_holdings(self) -> None:
        """Raise Stopped if what the notebook keeps between statements passes a limit."""
        with suppress(psutil.Error):
            held = claimed_bytes(self._process) - self._start_claimed
            if held > self.limits.memory_mb * MEGABYTE:
                raise self._over_memory
        self._check_disk(0)

    def _check_disk(self, deleted: int) -> None:
        size, files = self._disk_use()
        if size + deleted > self.limits.disk_mb * MEGABYTE or files > self.limits.disk_files:
            raise self._over_disk

    def _disk_use(self) -> tuple[int, int]:
        size, files, folders = -self._start_bytes, -self._start_files, [str(self.scratch)]
        while folders and files <= self.limits.disk_files:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        files += 1
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        else:
                            size += entry.stat(follow_symlinks=False).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                # A folder that can't be measured could hold any amount.
                return size, self.limits.disk_files + 1
        return size, files


def send_signal(pids: set[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _can_run(process: psutil.Process) -> bool:
    """Say whether any of a process's threads is running or waits for a CPU."""
    if process.status() == psutil.STATUS_RUNNING:
        return True
    if process.num_threads() > 1 and psutil.LINUX:
        for thread in process.threads():
            with suppress(psutil.Error):
                if psutil.Process(thread.id).status() == psutil.STATUS_RUNNING:
                    return True
    return False


def _deleted_bytes(pid: int) -> int:
    """Add up the files that a process has open and has deleted, which still fill the disk."""
    total = 0
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
        for entry in entries:
            status = entry.stat()
            total += status.st_size if status.st_nlink == 0 else 0
    return total
