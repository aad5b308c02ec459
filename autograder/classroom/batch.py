"""Grade the stored attempts that need it, in a pool of workers, and store each result as it comes."""

import gc
import importlib
import json
import logging
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

from autograder.classroom.copies import describe_work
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
from autograder.classroom.request import Request
from autograder.course.assignments import AdoptedAssignment, Course
from autograder.course.nbgrader import NbgraderAssignment
from autograder.disk import Files
from autograder.errors import UserError
from autograder.grading.result import Result
from autograder.notebooks.cells import Unreadable, read_notebook
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import release_free_heap, release_library_pages
from autograder.workers import WorkerFailure, in_workers

log = logging.getLogger(__name__)
# A worker gives back its free memory after this many notebooks.
TIDY_EVERY = 20
# An attempt with its notebook and the files beside it, since a fork can't use its parent's database.
Job = tuple[Attempt, bytes, Files]


@contextmanager
def sandbox_on_demand(
    request: Request, course: Course, scratch: Path
) -> Iterator[Callable[[], Sandbox]]:
    """Give a function that starts the sandbox once. A run with nothing new never calls it.

    Student code is kept from all that the run was given.
    """
    places = {course.root, request.out, scratch, request.groups, request.roster, *request.paths}
    places |= {assignment.folder for assignment in course.adopted.values()}
    for delivery in request.deliveries:
        places |= {path.parent for _, path in delivery.files.values()}
    with ExitStack() as stack:

        @cache
        def start_sandbox() -> Sandbox:
            private = sorted(place.resolve() for place in places if place and place.exists())
            return stack.enter_context(Sandbox(private=private, unconfined=request.unconfined))

        yield start_sandbox


def list_waiting(
    book: Gradebook, request: Request, course: Course, given: Collection[str]
) -> dict[str, str]:
    """For each result that is missing, faulty or outdated, give an attempt's id with its assignment.

    `given` has the ids of the attempts that this run found.
    """
    current = {}
    for name, info in book.assignments().items():
        with suppress(KeyError, UserError, OSError):
            if course.assignments[name].fingerprint == info.fingerprint:
                current[name] = info.fingerprint

    def needs_grading(attempt: Attempt) -> bool:
        wanted = attempt.id in given or attempt.assignment in (request.assignments or current)
        if attempt.problem or not (wanted and attempt.assignment in current):
            return False
        query = "SELECT fingerprint = ? AND NOT faulty, unconfined FROM results WHERE work = ?"
        stored = book.run(query, (current[attempt.assignment], attempt.work)).fetchone()
        is_current, was_unconfined = stored or (False, False)
        if not book.fetch_value("SELECT 1 FROM blobs WHERE digest = ?", attempt.digest):
            return False
        if not request.unconfined:
            return bool(was_unconfined or not is_current)
        # Trust in the files given is no trust in all the others that are stored.
        return not is_current and bool(not given or attempt.id in given or was_unconfined)

    waiting = filter(needs_grading, book.attempts())
    return dict({attempt.work: (attempt.id, attempt.assignment) for attempt in waiting}.values())


def _load_job(book: Gradebook, attempt_id: str) -> Job:
    attempt = book.attempt(attempt_id)
    assert attempt is not None
    return attempt, read_file(book, attempt.digest) or b"", read_beside(book, attempt)


def grade_attempts(
    book: Gradebook,
    request: Request,
    course: Course,
    waiting: Mapping[str, str],
    sandbox: Sandbox,
    on_progress: Callable[[int, int], object],
) -> None:
    """Grade the attempts that `list_waiting` gave."""
    # The engine is slow to import, and a run with nothing new does without it.
    from autograder.grading.engine import grade

    infos, ids, names = book.assignments(), list(waiting), set(waiting.values())
    # What is loaded before the workers fork need not be loaded by each.
    for name in names:
        with suppress(UserError):
            _ = course.assignments[name].checks
    if len(ids) > request.workers and "smac" in sys.modules:
        importlib.import_module("scipy.stats")
    turns = count(1)

    def load(task: int) -> Job:
        return _load_job(book, ids[task])

    def work(job: Job) -> Packed:
        attempt, data, beside = job
        log.info("Grading %r as %s", attempt.path, attempt.assignment)
        assignment = course.assignments[attempt.assignment]
        try:
            notebook, _ = read_notebook(attempt.file, data), assignment.checks
        except (Unreadable, UserError) as error:
            return pack_result(make_failed_result(infos[assignment.name], str(error)), attempt)
        result = grade(notebook, assignment, sandbox, beside=beside)
        if next(turns) % TIDY_EVERY == 0:
            release_free_heap()
        return pack_result(result, attempt, describe_work(result, notebook))

    if len(ids) > TIDY_EVERY:
        release_library_pages()
        release_free_heap()
    # Else each worker's collector would walk, and so copy, all that it inherits.
    gc.freeze()
    on_progress(0, len(ids))
    outcomes = in_workers(work, len(ids), request.workers, load, extra_workers=not request.jobs)
    with closing(outcomes):
        for done, (task, outcome) in enumerate(outcomes, start=1):
            attempt, info = book.attempt(ids[task]), infos[waiting[ids[task]]]
            assert attempt is not None
            if isinstance(outcome, WorkerFailure):
                cause = f"The grader failed on this notebook: {outcome.cause}."
                log.info("%r: %r", attempt.work, cause)
                outcome = pack_result(make_failed_result(info, cause), attempt)
            with transaction(book):
                record_result(
                    book,
                    attempt.work,
                    outcome,
                    fingerprint=info.fingerprint,
                    unconfined=request.unconfined,
                )
            on_progress(done, len(ids))
    for name in sorted(names & course.adopted.keys()):
        # These notices last until a run grades that assignment again.
        texts = list(_find_broken_tests(book, course.adopted[name], sandbox))
        with transaction(book):
            cautions = json.loads(book.setting("cautions") or "{}")
            book.save_setting("cautions", json.dumps(cautions | {name: texts}))


def run_public_checks(
    book: Gradebook, request: Request, course: Course, attempts: Sequence[Attempt]
) -> dict[str, Result]:
    """Run these attempts afresh with no hidden check, and give the results by the attempts' ids.

    An adopted assignment has none, since its tests can't be run apart from the hidden ones.
    """
    from autograder.grading.engine import grade

    if not (ids := [attempt.id for attempt in attempts if attempt.assignment in course.own]):
        return {}

    def check(job: Job) -> Result:
        attempt, data, beside = job
        notebook, assignment = read_notebook(attempt.file, data), course.own[attempt.assignment]
        return grade(notebook, assignment, sandbox, beside=beside, public_only=True, pictures=False)

    private = [course.root.resolve(), request.out.resolve()]
    with Sandbox(private=private, unconfined=request.unconfined) as sandbox:
        outcomes = in_workers(
            check, len(ids), request.workers, lambda task: _load_job(book, ids[task])
        )
        return {ids[task]: result for task, result in outcomes if isinstance(result, Result)}


def _find_broken_tests(
    book: Gradebook, assignment: AdoptedAssignment, sandbox: Sandbox
) -> Iterator[str]:
    """Describe each test that earned no one a point, and that the source's own solution fails."""
    from autograder.grading.adopted import try_solution

    query = "SELECT DISTINCT question FROM scores WHERE assignment = ? AND automatic > 0"
    unearned = {
        asked.name for asked in assignment.master.questions if asked.points and not asked.written
    }
    unearned -= set(book.fetch_column(query, assignment.name))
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
