"""What a student's process gives up before it runs any of their code."""

import resource
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox.confinement.guards import Guards
from autograder.sandbox.wire.limits import MEGABYTE, MEMORY_HEADROOM, Limits

OPEN_FILES = 256


def confine(guards: Guards, scratch: Path, limits: Limits) -> None:
    _set_limits(limits)
    guards.apply(scratch)


def _set_limits(limits: Limits) -> None:
    memory = psutil.Process().memory_info().vms + limits.memory_mb * MEGABYTE * MEMORY_HEADROOM
    # The grader times the code; the CPU limit only ends a process that has lost its grader.
    seconds = 3 * limits.notebook_seconds + limits.statement_seconds + limits.question_seconds
    for kind, amount in (
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MEGABYTE + 1),
        (resource.RLIMIT_CPU, seconds + 60),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        # A limit that is already lower stays, and macOS takes none on memory.
        with suppress(ValueError):
            resource.setrlimit(kind, (int(amount), int(amount)))
