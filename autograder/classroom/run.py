"""One run of `smac grade`, from the paths given to the published results."""

import logging
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir

from filelock import FileLock, Timeout

from autograder.classroom.adopting import (
    adopted_in,
    course_for,
    libraries_for,
    remember_autograders,
)
from autograder.classroom.intake.class_zip import Zips
from autograder.classroom.intake.hand_ins import hand_ins
from autograder.classroom.intake.surveys import survey_all
from autograder.classroom.own_files import claim_folder
from autograder.classroom.plan import PolicyOptions, check_policy, plan, waiting_work
from autograder.classroom.publish import publish
from autograder.classroom.results.marks import open_marks, read_marks
from autograder.classroom.results.marks.formats import FILE_NAME as MARKS
from autograder.classroom.results.marks.scheme import follow_masters
from autograder.classroom.results.records import Change
from autograder.classroom.results.store import Store, open_store
from autograder.classroom.term.changes import report_changes
from autograder.classroom.term.settle import Term, settle
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.sandbox.host.launcher import Sandbox

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    out: Path
    jobs: int
    unconfined: bool = False
    settings: PolicyOptions = field(default_factory=PolicyOptions)
    # Otter's zips and nbgrader's source folders.
    autograders: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Run:
    graded: int
    reused: int
    changes: list[Change]
    # Files of the TA's that stood where ours go, under their new names.
    moved: list[Path]
    # Why an autograder that an earlier run was given can't be read now.
    lost: list[str]


def grade_class(
    paths: Sequence[Path],
    course: Course,
    options: Options,
    on_progress: Callable[[int, int], object],
    on_wait: Callable[[], object],
) -> Run:
    """Take in what is under `paths`, if any, and grade every attempt that needs it."""
    out = options.out
    with ExitStack() as stack:
        # Made only when a zip must be unpacked, since a killed run can't remove it.
        scratch = Path(gettempdir(), f"smac-zips-{token_hex(16)}")
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        course, lost = course_for(course, options.autograders, out, scratch)
        sources = [each.folder for each in adopted_in(course)]
        found = hand_ins(paths, out, course, Zips(scratch))
        log.info("Found %d hand-ins", len(found))
        if paths and not any(hand_in.student for hand_in in found):
            raise UserError(f"There is nothing to grade in {', '.join(map(str, paths))}.")
        claim_folder(out, create=bool(paths))
        stack.enter_context(_only_run(out, on_wait))
        store = stack.enter_context(open_store(out, create=True))
        # Marks in an older format are bound to the results before any of those changes.
        read_marks(out, "")
        check_policy(store, course)

        @cache
        def sandbox() -> Sandbox:
            places = (course.root, out, scratch, *paths, *sources)
            private = [path.resolve() for path in places if path.exists()]
            return stack.enter_context(Sandbox(private=private, unconfined=options.unconfined))

        # Starting the sandbox at the first new file lets it warm up while the rest are read.
        findings = survey_all(found, course, store, options.jobs, on_new=sandbox)
        with store.writing():
            surveyed = list(zip(found, findings, strict=True))
            given = plan(surveyed, course, store, options.settings, time.time())
            waiting = waiting_work(store, course, given if paths else None, options.unconfined)
            remember_autograders(store, course)
            # A refusal must come before the commit, and leave the results alone.
            libraries = libraries_for(waiting, course, store)
            if waiting:
                sandbox()
            if libraries:
                sandbox().warm(libraries)
        del found, findings, surveyed, given
        log.info("%d notebooks need grading", len(waiting))
        try:
            if waiting:
                from autograder.classroom.batch import grade_all  # slow: it imports the engine

                on_progress(0, len(waiting))
                grade_all(
                    waiting,
                    course,
                    sandbox(),
                    store,
                    jobs=options.jobs,
                    unconfined=options.unconfined,
                    on_progress=on_progress,
                )
        except BaseException:
            store.rollback()
            with suppress(OSError):  # the disk may be what stopped us
                publish(store)
            raise
        changes = _finish(store, {each.student for each in waiting})
        graded = {each.work for each in waiting}
        reused = len(store.counted_work().keys() - graded)
        return Run(len(waiting), reused, changes, publish(store), lost)


def _finish(store: Store, graded: Collection[str]) -> list[Change]:
    """Settle again, since new results can say which attempt is the best."""
    if (store.folder / MARKS).exists():
        with open_marks(store.folder, write=True) as book:
            follow_masters(book, store.assignments().values())
    with store.writing():
        term = Term(store)
        shared = term.decisions.all or any(it.groups for it in term.policy.assignments.values())
        settle(store, store.students(unlisted=True) if shared and graded else sorted(graded))
        return report_changes(store, partial(_why_it_counts, term))


def _why_it_counts(term: Term, student: str, assignment: str) -> str:
    history = term.histories(student).get(assignment)
    if history and (counted := history.counted):
        return f"{counted.attempt.file}, from {counted.attempt.place}, counts now. {counted.why}"
    if history:
        return f"No attempt counts now. {history.standings[-1].why}"
    if (joined := term.decisions.joined(student)) != student:
        return f"Course staff joined this name to {joined}, whose work it is now."
    return "The work is now that of another student, or of a group's members."


@contextmanager
def _only_run(out: Path, on_wait: Callable[[], object]) -> Iterator[None]:
    """Runs into one folder take turns."""
    lock = FileLock(out / ".grade.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        yield
