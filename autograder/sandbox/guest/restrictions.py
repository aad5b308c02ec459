"""What a student's process gives up before it runs any of their code."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox.confinement.footprint import claimed_bytes
from autograder.sandbox.confinement.guards import Confinement, Guards
from autograder.sandbox.confinement.stand_ins import accept_attributes_in, adapt_libraries
from autograder.sandbox.wire.limits import CORES, MEGABYTE, MEMORY_HEADROOM, Limits

OPEN_FILES = 256
FIRST_TO_END = "1000"


def prepare_libraries(guards: Guards) -> None:
    """Once, in the template."""
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: CORES)
    if guards.confinement != Confinement():
        adapt_libraries()


def confine(guards: Guards, scratch: Path, limits: Limits) -> None:
    if sys.platform == "linux":
        # If the machine itself runs out of memory, the kernel ends this process and not the grader.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text(FIRST_TO_END)
    memory = claimed_bytes(psutil.Process())
    guards.apply(scratch)
    _set_limits(limits, memory)
    if guards.confinement.seccomp:
        accept_attributes_in(scratch)


def _set_limits(limits: Limits, memory_at_start: int) -> None:
    memory = memory_at_start + limits.memory_mb * MEGABYTE * MEMORY_HEADROOM
    # The grader times the code; the CPU limit only ends a process that has lost its grader.
    seconds = 3 * limits.notebook_seconds + limits.statement_seconds + limits.question_seconds
    for kind, amount in (
        (resource.RLIMIT_DATA, memory),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MEGABYTE + 1),
        (resource.RLIMIT_CPU, seconds + 60),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        # A limit that is already lower stays, and macOS takes none on memory.
        with suppress(ValueError):
            resource.setrlimit(kind, (int(amount), int(amount)))
