"""Run an assignment's own code in the sandbox."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from autograder.course.assignments import Assignment
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import StudentProcess, start_process
from autograder.sandbox.wire.limits import Limits


@contextmanager
def open_notebook(
    assignment: Assignment,
    sandbox: Sandbox,
    sources: Sequence[str],
    seed: str = "0",
    limits: Limits | None = None,
) -> Iterator[StudentProcess]:
    """Give a process that has the assignment's files, and has run these cells."""
    master = assignment.master
    files, code = master.files | master.grading_files, "\n".join(sources)
    with start_process(sandbox, limits or master.limits, files, seed, code) as process:
        for source in sources:
            process.run_cell(source)
        yield process
