"""One run of `smac grade`, from the paths given to the published results."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.classroom.intake.hand_ins import hand_ins
from autograder.classroom.intake.plan import plan
from autograder.classroom.intake.surveys import survey_all
from autograder.classroom.publish import publish
from autograder.classroom.results.marks import read_marks
from autograder.classroom.results.store import open_store
from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.sandbox.host.launcher import Sandbox

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    out: Path
    jobs: int
    unconfined: bool = False
    due: datetime | None = None


@dataclass(frozen=True)
class Counts:
    graded: int
    reused: int


def grade_class(
    paths: Sequence[Path],
    course: Course,
    options: Options,
    on_progress: Callable[[int, int], object],
    on_wait: Callable[[], object],
) -> Counts:
    out = options.out
    found = hand_ins(paths, out, course)
    log.info("Found %d hand-ins", len(found))
    if not any(hand_in.attempt for hand_in in found):
        raise UserError(f"There is nothing to grade in {', '.join(map(str, paths))}.")
    out.mkdir(parents=True, exist_ok=True)
    with _only_run(out, on_wait), open_store(out, create=True) as store, ExitStack() as stack:
        read_marks(out, "")  # a newer format must stop the run before it changes anything

        @cache
        def sandbox() -> Sandbox:
            private = [path.resolve() for path in (course.root, out, *paths)]
            return stack.enter_context(Sandbox(private=private, unconfined=options.unconfined))

        # Starting the sandbox at the first new file lets it warm up while the rest are read.
        findings = survey_all(found, course, store, options.jobs, on_new=sandbox)
        chosen = plan(found, findings, course, store, options.due)
        waiting = [
            choice
            for choice in chosen
            if not store.has_result(choice.submission, unconfined=options.unconfined)
        ]
        log.info("%d notebooks count, and %d of them need grading", len(chosen), len(waiting))
        if waiting:
            sandbox()  # a refusal must come before the commit, and leave the results as they were
        store.commit()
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
        publish(store)
    return Counts(len(waiting), len(chosen) - len(waiting))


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
