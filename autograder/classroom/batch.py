"""Grade the notebooks that need it, storing each result as it comes."""

import gc
import logging
from collections.abc import Callable, Sequence
from contextlib import closing

from autograder.classroom.intake.choice import Choice
from autograder.classroom.pages import feedback
from autograder.classroom.pages.environment import templates
from autograder.classroom.results.marks import read_marks
from autograder.classroom.results.sheets import make_sheet, not_graded
from autograder.classroom.results.store import Packed, Store, pack
from autograder.classroom.results.writing import publishing
from autograder.classroom.workers import WorkerFailure, in_workers
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.grading.engine import grade
from autograder.grading.result import Result
from autograder.notebooks.cells import Unreadable
from autograder.sandbox.host.launcher import Sandbox
from autograder.submissions.findings import files_beside, load

log = logging.getLogger(__name__)


def grade_all(
    choices: Sequence[Choice],
    course: Course,
    sandbox: Sandbox,
    store: Store,
    *,
    jobs: int,
    unconfined: bool,
    on_progress: Callable[[int, int], object],
) -> None:
    students, assignments, marks = store.students(), store.assignments(), read_marks(store.folder)
    broken = _load_checks(course, {choice.submission.assignment for choice in choices})
    templates().get_template("feedback.html")

    def result_of(choice: Choice) -> Result:
        name = choice.submission.assignment
        if name in broken:
            return not_graded(assignments[name], broken[name])
        try:
            notebook = load(choice.copy.entry.hand_in.files, choice.copy.finding)
            beside = files_beside(choice.copy.entry.hand_in.files, choice.copy.finding)
            return grade(notebook, course.assignments[name], sandbox, beside=beside)
        except Unreadable as error:
            return not_graded(assignments[name], str(error))

    def work(task: int) -> Packed:
        submission = choices[task].submission
        student = students[submission.student]
        log.info("Grading %r as %s", submission.path, submission.assignment)
        result, name = result_of(choices[task]), submission.assignment
        own_marks = marks.get((student.key, name), {})
        sheet = make_sheet(student, assignments[name], submission, result, own_marks)
        page = feedback.render(sheet, result.cells)
        with publishing(store.folder):
            feedback.write(store.folder, sheet, page)
        return pack(result)

    # Else each worker's collector would walk, and so copy, all that it inherits.
    gc.freeze()
    with closing(in_workers(work, len(choices), jobs)) as outcomes:
        for done, (task, outcome) in enumerate(outcomes, start=1):
            submission = choices[task].submission
            if isinstance(outcome, WorkerFailure):
                cause = f"The grader failed on this notebook: {outcome.cause}."
                log.info("%r: %r", submission.path, cause)
                outcome = pack(not_graded(assignments[submission.assignment], cause))
            store.save_result(submission, outcome, unconfined=unconfined)
            store.commit()
            on_progress(done, len(choices))


def _load_checks(course: Course, names: set[str]) -> dict[str, str]:
    """Load checks once, before the workers fork. A broken file costs only its own assignment."""
    broken = {}
    for name in sorted(names):
        try:
            _ = course.assignments[name].checks
        except UserError as error:
            broken[name] = f"This assignment's checks can't be loaded: {error}"
    return broken
