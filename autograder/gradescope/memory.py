"""Keep all of the container's processes within its memory, the grader's own included.

Past that, the kernel would end one of them, or Gradescope the whole run.
"""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.gradescope.contents import Container
from autograder.sandbox.confinement.footprint import held_bytes
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import MEGABYTE

# About the most that the grader's own processes take.
GRADER_MB = 320
# For the kernel's own needs, and for what is taken between two looks.
SPARE_MB = 64
# How fast code can fill memory. The less is free, the sooner the next look.
MB_PER_SECOND = 4_000
SHORTEST_WAIT, LONGEST_WAIT = 0.002, 0.25
# Where versions 2 and 1 of control groups count the processes ended for lack of memory.
KILL_COUNTS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


def notebook_memory_mb(container: Container) -> int:
    """One process's limit, which the kernel keeps, so that a huge array fails before it is filled."""
    return int(container.memory_mb - GRADER_MB)


class MemoryGuard:
    def __init__(self, container: Container, sandbox: Sandbox) -> None:
        self._most_mb = container.memory_mb - SPARE_MB
        self._trusted_groups = {os.getpgrp(), sandbox.group}
        self._kernels_kills = _kernels_kills()
        self._ended_one = False

    @property
    def ran_short(self) -> bool:
        """Whether any process was ended for lack of memory, from here or by the kernel."""
        return self._ended_one or _kernels_kills() != self._kernels_kills

    def look(self) -> float:
        """End a process of the student's if too little is free. Gives the seconds to the next look."""
        below = psutil.Process().children(recursive=True)
        held = held_bytes([os.getpid(), *(process.pid for process in below)])
        # A kernel that can't split shared pages counts them many times, but knows its own total.
        machine = psutil.virtual_memory()
        free_mb = self._most_mb - min(held, machine.total - machine.available) / MEGABYTE
        if free_mb < 0:
            self._end_newest(below)
        return min(max(free_mb / MB_PER_SECOND, SHORTEST_WAIT), LONGEST_WAIT)

    def _end_newest(self, processes: list[psutil.Process]) -> None:
        """That is the copy in which a question is checked, if there is one; the notebook lives on."""
        for process in sorted(processes, key=lambda p: (p.create_time(), p.pid), reverse=True):
            with suppress(psutil.Error, ProcessLookupError):
                alive = process.status() != psutil.STATUS_ZOMBIE
                if alive and os.getpgid(process.pid) not in self._trusted_groups:
                    process.kill()
                    self._ended_one = True
                    return


def _kernels_kills() -> list[str]:
    lines = []
    for path in KILL_COUNTS:
        with suppress(OSError):
            lines += Path(path).read_text().splitlines()
    return [line for line in lines if line.startswith("oom_kill ")]
