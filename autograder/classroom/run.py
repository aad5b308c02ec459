"""One run over a class: find the hand-ins, store them, grade what needs it, and publish."""

import logging
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.classroom.batch import Batch
from autograder.classroom.gradebook.database import FILE_NAME, open_gradebook
from autograder.classroom.gradebook.grades import recount, transaction
from autograder.classroom.gradebook.policy import save_policy_file
from autograder.classroom.gradebook.records import Change
from autograder.classroom.intake.attempts import Intake
from autograder.classroom.intake.hand_ins import (
    HandIn,
    find_hand_ins,
    open_zip,
    sort_files,
    survey_all,
)
from autograder.classroom.intake.lists import ClassLists
from autograder.classroom.lms.downloads import is_worksheet
from autograder.classroom.publish import claim_folder, publish
from autograder.classroom.request import Request, check_names, choose_course
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.notebooks.files import file_at

log = logging.getLogger(__name__)
# Its input ends when this process and its forks do, however they end.
CLEANER = ("/bin/sh", "-c", 'read _; command -p rm -rf -- "$1"', "sh")


@dataclass
class Run:
    """What a run did."""

    graded: int = 0
    reused: int = 0
    changes: list[Change] = field(default_factory=list)
    # What the TA should know about this run, in whole sentences.
    notes: list[str] = field(default_factory=list)


def grade_class(request: Request, on_progress: Callable[[int, int], object]) -> Run:
    """Take in what is given, grade every attempt that needs it, and write the tables and pages.

    It forks, so call it in a process with one thread. Runs into one folder take turns.
    """
    out, jobs = request.out, request.workers
    run, lists = Run(), ClassLists(request)
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        course = choose_course(request, scratch, run.notes)
        hand_ins = _find_work(request, course, scratch)
        claim_folder(out)
        lock = FileLock(out / ".grade.lock")
        try:
            stack.enter_context(lock.acquire(blocking=False))
        except Timeout:
            log.warning("Waiting for another `smac grade` to finish with %s.", out)
            stack.enter_context(lock)
        book = stack.enter_context(open_gradebook(out, create=True))
        # A commit is still whole after a kill, and a lost result is only graded again.
        book.run("PRAGMA synchronous = NORMAL")
        check_names(book, request, course)
        logged = book.count_changes()

        with Batch(book, request, course, scratch) as batch:
            # Starting the sandbox at the first new file lets it warm up while the rest are read.
            survey_all(hand_ins, course, book, jobs, on_new=lambda: batch.sandbox)
            with transaction(book):
                intake = Intake(book, request, course)
                intake.take_in(hand_ins, lists.store_people(book))
                # For a large class these would be much to hold all through the grading.
                del hand_ins
                open_zip.cache_clear()
                batch.store_course(intake.found)
                lists.store_rules(book, intake)
                recount(book)
                # The sandbox may refuse, and that must come before the commit.
                waiting = batch.prepare(intake.found)
                save_policy_file(book)
            try:
                if waiting:
                    batch.grade(waiting, on_progress)
            except BaseException:
                # Publish the results that are finished, unless the disk is what stopped us.
                with suppress(OSError):
                    publish(book, jobs)
                raise

        for name, count in sorted(intake.left_out.items()):
            run.notes.append(f"This run is not for {name}, so its hand-ins were left out: {count}.")
        for path in publish(book, jobs):
            run.notes.append(f"A file there was not as smac wrote it, and is kept as {path}.")
        counted = set(book.fetch_column("SELECT work FROM submissions WHERE counts"))
        run.reused = len(counted - {attempt.work for attempt in waiting})
        run.graded, run.changes = len(waiting), book.changes(logged)
    return run


def _find_work(request: Request, course: Course, scratch: Path) -> list[HandIn]:
    paths = [path for path in request.paths if not is_worksheet(path)]
    if not (paths or request.deliveries or (request.out / FILE_NAME).is_file()):
        raise UserError(f"{request.out} holds no results to grade again. Give the paths to grade.")
    hand_ins = find_hand_ins(paths, request.out, course, scratch)
    if paths and not any(hand_in.student.key for hand_in in hand_ins):
        raise UserError(f"There is nothing to grade in {', '.join(map(str, paths))}.")
    for delivery in request.deliveries:
        labels = {file_at(path, name): label for name, (label, path) in delivery.files.items()}
        hand_ins += sort_files(delivery.url, labels)
    log.info("Found %d hand-ins", len(hand_ins))
    return hand_ins


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private folder that is removed at the end of the block, or just after a kill."""
    folder = tempfile.mkdtemp(prefix="smac-zips-")
    # In a session of its own, a Ctrl-C or a closed terminal passes it by.
    shell = subprocess.Popen([*CLEANER, folder], stdin=subprocess.PIPE, start_new_session=True)
    try:
        yield Path(folder)
    finally:
        shell.communicate(b"\n")
