"""Grade the stored attempts that need it, in a pool of workers, and store each result as it comes."""

import gc
import importlib
import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import record_result, transaction
from autograder.classroom.gradebook.records import Attempt
from autograder.classroom.gradebook.results import (
    Packed,
    make_failed_result,
    pack_result,
    read_beside,
    read_file,
)
from autograder.course.assignments import AdoptedAssignment, Course
from autograder.course.nbgrader import NbgraderAssignment
from autograder.disk import Files
from autograder.errors import UserError
from autograder.grading.adopted import try_solution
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


def grade_attempts(
    book: Gradebook,
    waiting: Sequence[tuple[str, str]],
    course: Course,
    sandbox: Sandbox,
    *,
    jobs: int,
    extra_workers: bool,
    unconfined: bool,
    on_progress: Callable[[int, int], object],
) -> None:
    """Grade attempts, which are given by their id and their assignment."""
    infos, names = book.assignments(), {assignment for _, assignment in waiting}
    broken = _load_checks(course, names)
    if len(waiting) > jobs and "smac" in sys.modules:
        # The library loads it on first use, which each worker would then do again.
        importlib.import_module("scipy.stats")

    def read_attempt(task: int) -> Attempt:
        attempt = book.attempt(waiting[task][0])
        assert attempt is not None
        return attempt

    def prepare(task: int) -> _Job:
        attempt = read_attempt(task)
        return _Job(attempt, read_file(book, attempt.digest) or b"", read_beside(book, attempt))

    def find_result(job: _Job) -> Result:
        name = job.attempt.assignment
        if name in broken:
            return make_failed_result(infos[name], broken[name])
        try:
            notebook = read_notebook(job.attempt.file, job.notebook)
            return grade(notebook, course.assignments[name], sandbox, beside=job.beside)
        except Unreadable as error:
            return make_failed_result(infos[name], str(error))

    turns = count(1)

    def work(job: _Job) -> Packed:
        log.info("Grading %r as %s", job.attempt.path, job.attempt.assignment)
        packed = pack_result(find_result(job), job.attempt)
        if next(turns) % TIDY_EVERY == 0:
            release_free_heap()
        return packed

    if len(waiting) > TIDY_EVERY:
        release_library_pages()
        release_free_heap()
    # Else each worker's collector would walk, and so copy, all that it inherits.
    gc.freeze()
    on_progress(0, len(waiting))
    outcomes = in_workers(work, len(waiting), jobs, prepare, extra_workers=extra_workers)
    with closing(outcomes):
        for done, (task, outcome) in enumerate(outcomes, start=1):
            attempt = read_attempt(task)
            info = infos[attempt.assignment]
            if isinstance(outcome, WorkerFailure):
                cause = f"The grader failed on this notebook: {outcome.cause}."
                log.info("%r: %r", attempt.work, cause)
                outcome = pack_result(make_failed_result(info, cause), attempt)
            with transaction(book):
                record_result(
                    book, attempt.work, outcome, fingerprint=info.fingerprint, unconfined=unconfined
                )
            on_progress(done, len(waiting))
    for name in sorted(names & course.adopted.keys()):
        # These notices last until a run grades that assignment again.
        texts = list(_find_broken_tests(book, course.adopted[name], sandbox))
        with transaction(book):
            cautions = json.loads(book.setting("cautions") or "{}")
            book.save_setting("cautions", json.dumps(cautions | {name: texts}))


def _load_checks(course: Course, names: set[str]) -> dict[str, str]:
    """Load the checks before the workers fork, and give the error of each assignment that has one."""
    broken = {}
    for name in sorted(names):
        try:
            _ = course.assignments[name].checks
        except UserError as error:
            broken[name] = f"This assignment's checks can't be loaded: {error}"
    return broken


def _find_broken_tests(
    book: Gradebook, assignment: AdoptedAssignment, sandbox: Sandbox
) -> Iterator[str]:
    """Describe each test that earned no one a point, and that the source's own solution fails."""
    query = "SELECT DISTINCT question FROM scores WHERE assignment = ? AND automatic > 0"
    unearned = {
        asked.name for asked in assignment.master.questions if asked.points and not asked.written
    }
    unearned -= {name for (name,) in book.run(query, (assignment.name,))}
    # Otter's zip holds no solution.
    if not unearned or not isinstance(assignment, NbgraderAssignment):
        return
    log.info("No one passes %s, so the source's solution is tried", ", ".join(sorted(unearned)))
    ((_, result),) = in_workers(lambda _: try_solution(assignment, sandbox), 1, 1)
    for question in result.questions if isinstance(result, Result) else ():
        if question.name in unearned and not question.score and question.outcome != "not_attempted":
            cause = question.doubt.message if question.doubt else question.message
            yield (
                f"No one passes `{question.name}`, and nor does the source's own solution. Mend "
                f"the source or install the versions that it was written for. {cause}"
            )
