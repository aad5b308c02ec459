"""One run of `smac grade`, from the paths given to the published results."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.classroom.adopting import (
    adopted_in,
    course_for,
    libraries_for,
    remember_autograders,
)
from autograder.classroom.intake.class_zip import Zips, close_zips
from autograder.classroom.intake.hand_ins import HandIn, hand_ins
from autograder.classroom.intake.surveys import survey_all
from autograder.classroom.own_files import claim_folder
from autograder.classroom.plan import PolicyOptions, Waiting, check_policy, plan, waiting_work
from autograder.classroom.publish import publish
from autograder.classroom.results.marks import read_marks
from autograder.classroom.results.records import Change
from autograder.classroom.results.store import Store, open_store
from autograder.classroom.scratch import scratch_folder
from autograder.classroom.term.catching_up import settle_graded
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
    with scratch_folder() as scratch:
        course, lost = course_for(course, options.autograders, out, scratch)
        found = hand_ins(paths, out, course, Zips(scratch))
        log.info("Found %d hand-ins", len(found))
        if paths and not any(hand_in.student for hand_in in found):
            raise UserError(f"There is nothing to grade in {', '.join(map(str, paths))}.")
        claim_folder(out, create=bool(paths))
        private = (course.root, out, scratch, *paths, *(it.folder for it in adopted_in(course)))
        with _only_run(out, on_wait), open_store(out, create=True) as store:
            with _sandbox_on_demand(private, options.unconfined) as sandbox:
                waiting = _take_in(found, course, store, options, sandbox)
                if waiting:
                    _grade(waiting, course, store, options, sandbox(), on_progress)
            changes = settle_graded(store, {each.student for each in waiting})
            reused = len(store.counted_work().keys() - {each.work for each in waiting})
            return Run(len(waiting), reused, changes, publish(store), lost)


def _take_in(
    found: list[HandIn],
    course: Course,
    store: Store,
    options: Options,
    sandbox: Callable[[], Sandbox],
) -> list[Waiting]:
    """Store what is new, and give the attempts that need grading, with the sandbox ready for them.

    It empties `found`, which for a large class would be much to hold all through the grading.
    """
    # Marks in an older format are bound to the results before any of those changes.
    read_marks(store.folder, "")
    check_policy(store, course)
    # Starting the sandbox at the first new file lets it warm up while the rest are read.
    findings = survey_all(found, course, store, options.jobs, on_new=sandbox)
    with store.writing():
        surveyed = list(zip(found, findings, strict=True))
        given = plan(surveyed, course, store, options.settings, time.time())
        has_paths = bool(found)
        del found[:], findings, surveyed
        close_zips()
        waiting = waiting_work(store, course, given if has_paths else None, options.unconfined)
        remember_autograders(store, course)
        # A refusal must come before the commit, and leave the results alone.
        libraries = libraries_for(waiting, course, store)
        if waiting:
            sandbox()
        if libraries:
            sandbox().warm(libraries)
    log.info("%d notebooks need grading", len(waiting))
    return waiting


def _grade(
    waiting: Sequence[Waiting],
    course: Course,
    store: Store,
    options: Options,
    sandbox: Sandbox,
    on_progress: Callable[[int, int], object],
) -> None:
    """If it is stopped, the results that are finished are still published."""
    try:
        # These are slow to import, since they bring the engine.
        from autograder.classroom.batch import grade_all
        from autograder.classroom.cautions import note_cautions

        on_progress(0, len(waiting))
        grade_all(
            waiting,
            course,
            sandbox,
            store,
            jobs=options.jobs,
            unconfined=options.unconfined,
            on_progress=on_progress,
        )
        note_cautions(waiting, course, store, sandbox)
    except BaseException:
        store.rollback()
        with suppress(OSError):  # the disk may be what stopped us
            publish(store)
        raise


@contextmanager
def _sandbox_on_demand(
    private: Sequence[Path], unconfined: bool
) -> Iterator[Callable[[], Sandbox]]:
    """A run with nothing new never starts one."""
    with ExitStack() as stack:

        @cache
        def sandbox() -> Sandbox:
            places = [path.resolve() for path in private if path.exists()]
            return stack.enter_context(Sandbox(private=places, unconfined=unconfined))

        yield sandbox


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
