"""Time a command on chosen cores, and watch its memory."""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import psutil

from autograder.course.assignments import Course
from autograder.sandbox.wire.limits import MEGABYTE

SMAC = Path(sys.executable).with_name("smac")
STARTED = re.compile(r"^(\S+ \S+) .* Grading .* as (\w+)$", re.MULTILINE)
# What was timed, and the figure.
Rows = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Timing:
    seconds: float
    # Of the command and all that it started. Other work on the machine hardly changes it.
    cpu_seconds: float
    output: str
    peak_mb: float

    def __str__(self) -> str:
        memory = f", {self.peak_mb:.0f} MB" if self.peak_mb else ""
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU){memory}"


def _children_cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _grader_mb(pid: int) -> float:
    """The grader, its workers and the template together, with shared pages counted once."""
    grader = psutil.Process(pid)
    # Students' processes have sessions of their own.
    sessions = {os.getsid(child.pid) for child in grader.children()}
    parts = [each for each in grader.children(recursive=True) if os.getsid(each.pid) in sessions]
    return float(sum(each.memory_full_info().pss for each in (grader, *parts)) / MEGABYTE)


def timed(
    command: Sequence[str | Path],
    cwd: Path,
    cores: int,
    watch_every: float = 0,
    exit_codes: Collection[int] = (0,),
    environment: Mapping[str, str] | None = None,
) -> Timing:
    """Memory is read every `watch_every` seconds, if at all."""
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    # So that each tool finds the kernel of its own environment.
    path = f"{Path(command[0]).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryFile("w+") as output:
        started, cpu_before, peak = time.perf_counter(), _children_cpu_seconds(), 0.0
        process = subprocess.Popen(
            command,
            cwd=cwd,
            stdout=output,
            stderr=output,
            env={**os.environ, "PATH": path, **(environment or {})},
            preexec_fn=lambda: os.sched_setaffinity(0, chosen),
        )
        while watch_every and process.poll() is None:
            with suppress(psutil.Error, ProcessLookupError):
                peak = max(peak, _grader_mb(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(watch_every)
        process.wait()
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if process.returncode not in exit_codes:
        raise RuntimeError(f"{command} failed:\n{text[-3000:]}")
    return Timing(seconds, _children_cpu_seconds() - cpu_before, text, peak)


def grade(
    course: Course, path: Path, out: str | Path, cores: int, watch_every: float = 0
) -> Timing:
    return timed([SMAC, "grade", path, "--out", out], course.root, cores, watch_every)


def read_starts(log: str) -> list[tuple[datetime, str]]:
    """Give the time and assignment of each notebook that `smac -v grade` says that it started."""
    return [(datetime.fromisoformat(time), name) for time, name in STARTED.findall(log)]
