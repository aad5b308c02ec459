"""Grade a notebook inside a container's time and memory.

Those are tighter than the assignment's own limits, and must not cost a student points: where they
may have, the question goes to a person.
"""

import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from autograder.course.assignments import Assignment
from autograder.course.master import Master
from autograder.gradescope.contents import Container
from autograder.gradescope.memory import MemoryGuard, notebook_memory_mb
from autograder.gradescope.upload import Upload
from autograder.grading.engine import grade
from autograder.grading.result import Doubt, QuestionResult, Result
from autograder.kit.protocol import Limit
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import Limits

HURRIED_SECONDS = {"statement_seconds": 2, "call_seconds": 1, "notebook_seconds": 6}
OUT_OF_TIME = "The notebook was too slow to finish here, so it was run under shorter time limits."
OUT_OF_MEMORY = "The notebook needed more memory than there is here."
REASONS = {"time": OUT_OF_TIME, "memory": OUT_OF_MEMORY}


@dataclass(frozen=True)
class Deadlines:
    """Moments on the monotonic clock: for a run under the usual limits, then for a hurried one."""

    usual: float
    hurried: float


@dataclass(frozen=True)
class _Limited(Assignment):
    limits: Limits

    @cached_property
    def master(self) -> Master:
        return replace(super().master, limits=self.limits)


def grade_in_time(
    upload: Upload,
    assignment: Assignment,
    sandbox: Sandbox,
    container: Container,
    deadlines: Deadlines,
    *,
    public_only: bool,
) -> Result | None:
    """None if not even the hurried run finishes."""
    own = assignment.master.limits
    usual = replace(own, memory_mb=min(own.memory_mb, notebook_memory_mb(container)))
    shorter = {name: min(getattr(own, name), most) for name, most in HURRIED_SECONDS.items()}
    memory = MemoryGuard(container, sandbox)

    def under(limits: Limits) -> Result:
        limited = _Limited(assignment.name, assignment.folder, assignment.handout_path, limits)
        return grade(
            upload.notebook,
            limited,
            sandbox,
            beside=upload.beside,
            public_only=public_only,
            pictures=False,
            alone=True,
        )

    if result := _run_until(deadlines.usual, partial(under, usual), memory):
        squeezed = usual != own and Limit.MEMORY in result.limits_met
        return _in_doubt(result, "memory") if squeezed or memory.ran_short else result
    result = _run_until(deadlines.hurried, partial(under, replace(usual, **shorter)), memory)
    return result and _in_doubt(result, "time")


def _run_until(deadline: float, work: Callable[[], Result], memory: MemoryGuard) -> Result | None:
    """In a fork, which can be ended at any point; the sandbox then ends the student's process."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    worker = context.Process(target=lambda: theirs.send(work()), daemon=True)
    with ours:
        with theirs:
            worker.start()
        try:
            while time.monotonic() < deadline:
                if ours.poll(memory.look()):
                    result: Result = ours.recv()
                    return result
            return None
        except EOFError:
            return None
        finally:
            worker.kill()
            worker.join()


def _in_doubt(result: Result, lacking: str) -> Result:
    """Full marks and untouched stubs stand. Any other score might be higher with more room."""
    reason = REASONS[lacking]

    def judged(question: QuestionResult) -> QuestionResult:
        if question.outcome not in ("partial", "failed") or not question.possible:
            return question
        doubt = Doubt("container", lacking, reason, question.message, question.score or 0)
        return replace(question, score=None, outcome="needs_review", doubt=doubt)

    questions = tuple(map(judged, result.questions))
    return replace(result, questions=questions, notes=(reason, *result.notes))
