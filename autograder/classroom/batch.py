"""Grade the notebooks that need it, storing each result as it comes."""

import gc
import importlib
import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count

from autograder.classroom.pages import feedback
from autograder.classroom.plan import Waiting
from autograder.classroom.results.archive import Packed, pack
from autograder.classroom.results.marks import Mark, read_marks
from autograder.classroom.results.records import Attempt, Person, Submission
from autograder.classroom.results.sheets import make_sheet, not_graded
from autograder.classroom.results.store import Store
from autograder.classroom.results.writing import publishing
from autograder.course.assignments import Course
from autograder.disk import Files
from autograder.errors import UserError
from autograder.grading.engine import grade
from autograder.grading.result import Result
from autograder.notebooks.cells import Unreadable, read_notebook
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import release_free_heap, release_library_pages
from autograder.workers import WorkerFailure, in_workers

log = logging.getLogger(__name__)
# A worker gives back its free memory after this many notebooks.
TIDY_EVERY = 20


@dataclass(frozen=True)
class _Job:
    """All that a worker needs, since a fork can't use its parent's database."""

    attempt: Attempt
    notebook: bytes
    beside: Files
    # If the attempt counts, whose page to write while the result is at hand.
    page: tuple[Person, Submission, dict[str, Mark]] | None


def grade_all(
    waiting: Sequence[Waiting],
    course: Course,
    sandbox: Sandbox,
    store: Store,
    *,
    jobs: int,
    unconfined: bool,
    on_progress: Callable[[int, int], object],
) -> None:
    assignments = store.assignments()
    broken = _load_checks(course, {each.assignment for each in waiting})
    feedback.prepare()
    if len(waiting) > jobs and "smac" in sys.modules:
        # The library loads it on first use, which each worker would then do again.
        importlib.import_module("scipy.stats")

    def prepare(task: int) -> _Job:
        attempt, page = store.archive.attempt(waiting[task].id), None
        assert attempt is not None
        student, name = store.student(attempt.student), attempt.assignment
        submission = store.submissions(attempt.student).get(name)
        if student and submission and submission.work == attempt.work:
            marks = read_marks(store.folder, student.key).get((student.key, name), {})
            page = student, replace(submission, fingerprint=assignments[name].fingerprint), marks
        notebook = store.archive.read(attempt.digest) or b""
        return _Job(attempt, notebook, store.archive.read_beside(attempt), page)

    def result_of(job: _Job) -> Result:
        name = job.attempt.assignment
        if name in broken:
            return not_graded(assignments[name], broken[name])
        try:
            notebook = read_notebook(job.attempt.file, job.notebook)
            return grade(notebook, course.assignments[name], sandbox, beside=job.beside)
        except Unreadable as error:
            return not_graded(assignments[name], str(error))

    turns = count(1)

    def work(job: _Job) -> Packed:
        log.info("Grading %r as %s", job.attempt.path, job.attempt.assignment)
        result = result_of(job)
        if job.page:
            student, submission, marks = job.page
            sheet = make_sheet(student, assignments[result.assignment], submission, result, marks)
            page = feedback.render(sheet, result.cells)
            with publishing(store.folder):
                feedback.write(store.folder, sheet, page)
        if next(turns) % TIDY_EVERY == 0:
            release_free_heap()
        return pack(result)

    if len(waiting) > TIDY_EVERY:
        release_library_pages()
        release_free_heap()
    # Else each worker's collector would walk, and so copy, all that it inherits.
    gc.freeze()
    with closing(in_workers(work, len(waiting), jobs, prepare)) as outcomes:
        for done, (task, outcome) in enumerate(outcomes, start=1):
            assignment = assignments[waiting[task].assignment]
            if isinstance(outcome, WorkerFailure):
                cause = f"The grader failed on this notebook: {outcome.cause}."
                log.info("%r: %r", waiting[task].work, cause)
                outcome = pack(not_graded(assignment, cause))
            store.archive.save_result(
                waiting[task].work, assignment.fingerprint, outcome, unconfined
            )
            store.commit()
            on_progress(done, len(waiting))


def _load_checks(course: Course, names: set[str]) -> dict[str, str]:
    """Load checks once, before the workers fork. A broken file costs only its own assignment."""
    broken = {}
    for name in sorted(names):
        try:
            _ = course.assignments[name].checks
        except UserError as error:
            broken[name] = f"This assignment's checks can't be loaded: {error}"
    return broken
