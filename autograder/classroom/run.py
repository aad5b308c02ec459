"""One run over a class: find the hand-ins, store them, grade what needs it, and publish."""

import json
import logging
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.classroom import batch
from autograder.classroom.courses import (
    choose_course,
    list_libraries,
    remember_course,
    save_assignments,
)
from autograder.classroom.gradebook.database import FILE_NAME, open_gradebook
from autograder.classroom.gradebook.grades import recount, transaction
from autograder.classroom.gradebook.policy import save_policy_file
from autograder.classroom.intake import options
from autograder.classroom.intake.attempts import Intake
from autograder.classroom.intake.hand_ins import HandIn, close_zips, find_hand_ins, sort_files
from autograder.classroom.intake.surveys import survey_all
from autograder.classroom.lms.downloads import is_worksheet
from autograder.classroom.publish import claim_folder, publish
from autograder.classroom.request import Request, Run
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.notebooks.files import file_at

log = logging.getLogger(__name__)
# Its input ends when this process and its forks do, however they end.
CLEANER = ("/bin/sh", "-c", 'read _; command -p rm -rf -- "$1"', "sh")


def grade_class(
    request: Request,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    on_wait: Callable[[], object] = lambda: None,
) -> Run:
    """Take in what is given, grade every attempt that needs it, and write the tables and pages.

    It forks, so call it in a process with one thread. Runs into one folder take turns, and
    `on_wait` is called if this one has to wait.
    """
    out, run, jobs = request.out, Run(), request.workers
    lists = options.read_lists(request)
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        course = choose_course(request, scratch, run)
        hand_ins = _find_work(request, course, scratch)
        claim_folder(out)
        stack.enter_context(_taking_turns(out, on_wait))
        book = stack.enter_context(open_gradebook(out, create=True))
        # A commit is still whole after a kill, and a lost result is only graded again.
        book.run("PRAGMA synchronous = NORMAL")
        options.check_names(book, request, course)
        logged = book.fetch_value("SELECT count(*) FROM changes")

        with batch.sandbox_on_demand(request, course, scratch) as start_sandbox:
            # Starting the sandbox at the first new file lets it warm up while the rest are read.
            hand_ins = survey_all(hand_ins, course, book, jobs, on_new=start_sandbox)
            with transaction(book):
                intake = Intake(book, request, course, options.store_people(book, request, lists))
                intake.take_in(hand_ins)
                # For a large class these would be much to hold all through the grading.
                del hand_ins
                close_zips()
                course = save_assignments(book, request, course, intake.assignments)
                remember_course(book, request, course)
                options.store_rules(book, request, lists, intake)
                recount(book)
                waiting = batch.list_waiting(book, request, course, intake.ids)
                # A refusal must come before the commit, and leave the results alone.
                if waiting:
                    start_sandbox()
                if libraries := list_libraries(book, course, waiting):
                    start_sandbox().warm(libraries)
                save_policy_file(book, book.setting("policy"))
            log.info("%d notebooks need grading", len(waiting))
            try:
                if waiting:
                    batch.grade_attempts(
                        book, request, course, waiting, start_sandbox(), on_progress
                    )
            except BaseException:
                # Publish the results that are finished, unless the disk is what stopped us.
                with suppress(OSError):
                    publish(book, jobs)
                raise

        for name, number in sorted(intake.left_out.items()):
            run.notes.append(
                f"This run is not for {name}, so its hand-ins were left out: {number}."
            )
        for path in publish(book, jobs):
            run.notes.append(f"A file there was not as smac wrote it, and is kept as {path}.")
        run.graded, run.changes = len(waiting), list(islice(book.changes(), logged, None))
        query = """SELECT count(*) FROM (SELECT work FROM submissions WHERE counts EXCEPT
            SELECT work FROM submissions WHERE attempt IN (SELECT value FROM json_each(?)))"""
        run.reused = book.fetch_value(query, json.dumps(list(waiting)))
    return run


def _find_work(request: Request, course: Course, scratch: Path) -> list[HandIn]:
    paths = [path for path in request.paths if not is_worksheet(path)]
    if not (paths or request.deliveries or (request.out / FILE_NAME).is_file()):
        raise UserError(f"{request.out} holds no results to grade again. Give the paths to grade.")
    hand_ins = find_hand_ins(paths, request.out, course, scratch)
    if paths and not any(hand_in.student for hand_in in hand_ins):
        raise UserError(f"There is nothing to grade in {', '.join(map(str, paths))}.")
    for delivery in request.deliveries:
        files = [file_at(path, name) for name, (_, path) in delivery.files.items()]
        labels = {name: label for name, (label, _) in delivery.files.items()}
        hand_ins += sort_files(delivery.url, files, labels, zipped=True)
    log.info("Found %d hand-ins", len(hand_ins))
    return hand_ins


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private folder that is removed at the end of the block, or just after a kill."""
    folder = tempfile.mkdtemp(prefix="smac-zips-")
    # In a session of its own, a Ctrl-C or a closed terminal passes it by.
    with subprocess.Popen(
        [*CLEANER, folder], stdin=subprocess.PIPE, start_new_session=True
    ) as shell:
        try:
            yield Path(folder)
        finally:
            shell.communicate(b"\n")


@contextmanager
def _taking_turns(out: Path, on_wait: Callable[[], object]) -> Iterator[None]:
    """Hold the folder's lock, and call `on_wait` if another run has it."""
    lock = FileLock(out / ".grade.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        yield
