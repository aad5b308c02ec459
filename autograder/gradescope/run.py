"""What `run_autograder` runs: grade the one submission in Gradescope's folder.

The public pass comes first and its part of the results is then fixed, so nothing that student
code learns from a hidden check, or does to the grader during one, can show before the due date.
What is printed is for the staff alone.

The container's time and memory are tighter than the assignment's own limits. Where they may have
cost a student points, the question goes to a person.
"""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from autograder.course.assignments import OwnAssignment
from autograder.disk import replacing
from autograder.errors import MachineError
from autograder.gradescope import results
from autograder.gradescope.upload import Container, Upload, read_contents, read_upload
from autograder.grading.engine import grade
from autograder.grading.result import Doubt, QuestionResult, Result
from autograder.grading.solution import list_checks
from autograder.kit.protocol import Limit
from autograder.notebooks.cells import Unreadable
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import (
    MEGABYTE,
    Limits,
    adopt_orphans,
    held_bytes,
    release_library_pages,
)
from autograder.workers import WorkerFailure, in_workers

# About the most that the grader's own processes take.
GRADER_MB = 320
# For the kernel's own needs, and for what is taken between two looks.
SPARE_MB = 64
# How fast code can fill memory. The less is free, the sooner the next look.
MB_PER_SECOND = 4_000
SHORTEST_WAIT, LONGEST_WAIT = 0.002, 0.25
# Where versions 2 and 1 of control groups count the processes ended for lack of memory.
KILL_COUNTS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")
HURRIED_SECONDS = {"statement_seconds": 2, "call_seconds": 1, "notebook_seconds": 6}
OUT_OF_TIME = "The notebook was too slow to finish here, so it was run under shorter time limits."
OUT_OF_MEMORY = "The notebook needed more memory than there is here."
REASONS = {"time": OUT_OF_TIME, "memory": OUT_OF_MEMORY}
# Shares of the container's time, by which each run must have ended.
PUBLIC_SHARES = (0.1, 0.22)
FULL_SHARES = (0.78, 0.93)
LAST_SHARE = 0.96


class MemoryGuard:
    """Ends a process of the student's before the container runs out of memory."""

    def __init__(self, container: Container, sandbox: Sandbox) -> None:
        self._most_mb = container.memory_mb - SPARE_MB
        self._trusted_groups = {os.getpgrp(), sandbox.group}
        self._kernels_kills = _read_kernels_kills()
        self._ended_one = False

    @property
    def ran_short(self) -> bool:
        """Whether any process was ended for lack of memory, from here or by the kernel."""
        return self._ended_one or _read_kernels_kills() != self._kernels_kills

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
        """Kill the student's newest process, which is a check's fork if there is one."""
        for process in sorted(processes, key=lambda p: (p.create_time(), p.pid), reverse=True):
            with suppress(psutil.Error, ProcessLookupError):
                alive = process.status() != psutil.STATUS_ZOMBIE
                if alive and os.getpgid(process.pid) not in self._trusted_groups:
                    process.kill()
                    self._ended_one = True
                    return


def _read_kernels_kills() -> list[str]:
    lines = []
    for path in KILL_COUNTS:
        with suppress(OSError):
            lines += Path(path).read_text().splitlines()
    return [line for line in lines if line.startswith("oom_kill ")]


@contextmanager
def nothing_left_running() -> Iterator[None]:
    """Kill every descendant at the end of the block. Orphans are adopted, so none is missed."""
    adopt_orphans()
    try:
        yield
    finally:
        with suppress(ChildProcessError):
            while True:
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass


@dataclass(frozen=True)
class Deadlines:
    """Moments on the monotonic clock: for a run under the usual limits, then for a hurried one."""

    usual: float
    hurried: float


def grade_in_time(
    upload: Upload,
    assignment: OwnAssignment,
    sandbox: Sandbox,
    container: Container,
    deadlines: Deadlines,
    *,
    public_only: bool,
) -> Result | None:
    """Grade under the usual limits, and else in a hurry. Gives None if neither run finishes."""
    own = assignment.master.limits
    # The kernel keeps this limit, so that a huge array fails before it is filled.
    usual = replace(own, memory_mb=min(own.memory_mb, int(container.memory_mb - GRADER_MB)))
    shorter: dict[str, Any] = {
        name: min(getattr(own, name), most) for name, most in HURRIED_SECONDS.items()
    }
    memory = MemoryGuard(container, sandbox)

    def grade_under(limits: Limits) -> Result:
        return grade(
            upload.notebook,
            assignment.with_limits(limits),
            sandbox,
            beside=upload.beside,
            public_only=public_only,
            pictures=False,
            alone=True,
        )

    if result := _run_until(deadlines.usual, partial(grade_under, usual), memory):
        squeezed = usual != own and Limit.MEMORY in result.limits_met
        return _doubt_scores(result, "memory") if squeezed or memory.ran_short else result
    result = _run_until(deadlines.hurried, partial(grade_under, replace(usual, **shorter)), memory)
    return result and _doubt_scores(result, "time")


def _run_until(deadline: float, work: Callable[[], Result], memory: MemoryGuard) -> Result | None:
    """Work in a fork, which can be ended at any point. None if time or memory ran out."""

    def watch() -> float:
        if time.monotonic() >= deadline:
            raise TimeoutError
        return memory.look()

    try:
        ((_, outcome),) = in_workers(lambda _: work(), count=1, jobs=1, watch=watch)
    except TimeoutError:
        return None
    if not isinstance(outcome, WorkerFailure):
        return outcome
    if memory.ran_short:
        return None
    raise MachineError(outcome.cause)


def _doubt_scores(result: Result, lacking: str) -> Result:
    """Doubt each score that might be higher with more room. Full marks and untouched stubs stand."""
    reason = REASONS[lacking]

    def doubt_score(question: QuestionResult) -> QuestionResult:
        if question.outcome not in ("partial", "failed") or not question.possible:
            return question
        doubt = Doubt("container", lacking, reason, question.message, question.score or 0)
        return replace(question, score=None, outcome="needs_review", doubt=doubt)

    questions = tuple(map(doubt_score, result.questions))
    return replace(result, questions=questions, notes=(reason, *result.notes))


def rehearse(root: Path) -> None:
    """Grade the blank handout, so that an image that can't grade fails to build.

    This also leaves bytecode and Matplotlib's list of fonts in the image.
    """
    assignment = read_contents(root / "source").assignment
    with Sandbox(private=[root]) as sandbox:
        result = grade(assignment.handout, assignment, sandbox)
    errors = [error for cell in result.cells for error in cell.errors]
    problems = [error for error in errors if "ModuleNotFoundError" in error]
    problems += result.faults
    if problems:
        sys.exit("\n".join([f"This image can't grade {assignment.name}.", *problems]))
    print(f"Ready to grade {assignment.name}. Confinement: {result.confinement}")


def run(root: Path) -> None:
    started = time.monotonic()
    contents = read_contents(root / "source")
    assignment, container = contents.assignment, contents.container
    questions = assignment.master.questions
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("The grader ran out of time."))
    signal.setitimer(signal.ITIMER_REAL, LAST_SHARE * container.seconds)
    public_deadlines, full_deadlines = (
        Deadlines(*(started + share * container.seconds for share in shares))
        for shares in (PUBLIC_SHARES, FULL_SHARES)
    )
    try:
        upload = read_upload(root / "submission", contents)
    except Unreadable as error:
        _save(root, results.write_not_graded(questions, str(error)))
        print(f"{results.NOT_GRADED}: {error}")
        return
    with nothing_left_running(), Sandbox(private=[root]) as sandbox:
        print(f"Confinement: {sandbox.confinement}", flush=True)
        # Loaded once, and frozen, so that the forks which grade share these pages.
        list_checks(assignment, sandbox)
        gc.freeze()
        release_library_pages()
        grade = partial(grade_in_time, upload, assignment, sandbox, container)
        visible = results.list_public_tests(upload.notes, grade(public_deadlines, public_only=True))
        _save(root, results.write_unfinished(visible, questions, results.UNFINISHED))
        if full := grade(full_deadlines, public_only=False):
            _save(root, results.write_scores(visible, full, assignment.master.scale))
            print(*results.list_staff_lines(full), sep="\n")
        else:
            print(f"{results.NOT_GRADED}: the notebook did not finish in time.")


def _save(root: Path, written: bytes) -> None:
    """Save the results in one step, so that the file is whole whenever the container is stopped."""
    with replacing(root / "results" / "results.json") as draft:
        draft.write_bytes(written)


if __name__ == "__main__":
    command = rehearse if "--rehearse" in sys.argv else run
    command(Path(sys.argv[1]))
