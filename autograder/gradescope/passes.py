"""Grade a notebook inside a container's time and memory.

Those are tighter than the assignment's own limits, and must not cost a student points: where they
may have, the question is left not graded.
"""

import multiprocessing
import time
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.course.assignments import Assignment
from autograder.course.master import Master
from autograder.gradescope.contents import Container
from autograder.grading.engine import grade
from autograder.grading.result import QuestionResult, Result
from autograder.kit.protocol.probe import Limit
from autograder.notebooks.cells import Cells
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import MEMORY_HEADROOM, Limits

# What the grader's own processes take, with room to spare.
GRADER_MB = 360
# A notebook holds up to its limit, and the copy that is checked can take as much again and more.
COPIES_OF_NOTEBOOK = 1 + MEMORY_HEADROOM
HURRIED_SECONDS = {"statement_seconds": 2, "call_seconds": 1, "notebook_seconds": 6}
OUT_OF_TIME = "The notebook was too slow to finish here, so it was run under shorter time limits."
OUT_OF_MEMORY = "The notebook needed more memory than there is here."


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


def notebook_memory_mb(container: Container) -> int:
    return int((container.memory_mb - GRADER_MB) / COPIES_OF_NOTEBOOK)


def grade_in_time(
    notebook: Cells,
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

    def attempt(limits: Limits, deadline: float) -> Result | None:
        limited = _Limited(assignment.name, assignment.folder, assignment.handout_path, limits)
        return _grade_until(deadline, notebook, limited, sandbox, public_only)

    if result := attempt(usual, deadlines.usual):
        squeezed = usual != own and Limit.MEMORY in result.limits_met
        return _in_doubt(result, OUT_OF_MEMORY) if squeezed else result
    result = attempt(replace(usual, **shorter), deadlines.hurried)
    return result and _in_doubt(result, OUT_OF_TIME)


def _grade_until(
    deadline: float, notebook: Cells, assignment: Assignment, sandbox: Sandbox, public_only: bool
) -> Result | None:
    """In a fork, which can be ended at any point; the sandbox then ends the student's process."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)

    def work() -> None:
        theirs.send(grade(notebook, assignment, sandbox, public_only=public_only, pictures=False))

    worker = context.Process(target=work, daemon=True)
    with ours:
        with theirs:
            worker.start()
        try:
            return ours.recv() if ours.poll(max(deadline - time.monotonic(), 0)) else None
        except EOFError:
            return None
        finally:
            worker.kill()
            worker.join()


def _in_doubt(result: Result, reason: str) -> Result:
    """Full marks and untouched stubs stand. Any other score might be higher with more room."""

    def judged(question: QuestionResult) -> QuestionResult:
        if question.outcome not in ("partial", "failed"):
            return question
        message = f"{reason} {question.message}"
        return replace(question, score=None, outcome="not_graded", message=message)

    questions = tuple(map(judged, result.questions))
    return replace(result, questions=questions, notes=(reason, *result.notes))
