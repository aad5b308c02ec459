"""Store a run's assignments, grade the attempts that need it, and store each result as it comes."""

import gc
import importlib
import json
import logging
import math
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TypeVar

from autograder.classroom.copies import describe_work
from autograder.classroom.gradebook import results
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import record_result, transaction
from autograder.classroom.gradebook.marks import record_assignment
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt
from autograder.classroom.request import Request, list_fingerprints
from autograder.course.assignments import AdoptedAssignment, Course, packaged_course
from autograder.course.nbgrader import NbgraderAssignment
from autograder.course.support import is_installed, libraries_to_load, package_of
from autograder.disk import Files
from autograder.errors import UserError
from autograder.grading.result import Result
from autograder.notebooks.cells import Cells, Unreadable, read_notebook
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import release_free_heap, release_library_pages
from autograder.workers import WorkerFailure, in_workers

log = logging.getLogger(__name__)
T = TypeVar("T")
# A worker gives back its free memory after this many notebooks.
TIDY_EVERY = 20
MOST_SAMPLED = 15
MOST_WARMED = 250
# Stood in for, loaded in every template, or holding answers.
NEVER_WARMED = ("otter", "selfcheck", "google", "smac", "autograder", "numpy", "IPython")
OWN_COURSE_LIBRARIES = ("pandas", "scipy.stats", "scipy.optimize", "seaborn")
# An attempt with its notebook and the files beside it, since a fork can't use its parent's database.
Job = tuple[Attempt, bytes, Files]


class Batch(ExitStack):
    """Runs stored attempts inside a `with` block, at the end of which the sandbox stops."""

    def __init__(self, book: Gradebook, request: Request, course: Course, scratch: Path) -> None:
        super().__init__()
        self.book, self.request, self.course, self.scratch = book, request, course, scratch

    @cached_property
    def sandbox(self) -> Sandbox:
        """It starts when first needed, and keeps student code from all that the run was given."""
        request = self.request
        places = {self.course.root, self.scratch, request.out, request.groups, request.roster}
        places |= {*request.paths, *(one.folder for one in self.course.adopted.values())}
        for delivery in request.deliveries:
            places |= {path.parent for _, path in delivery.files.values()}
        private = sorted(place.resolve() for place in places if place and place.exists())
        return self.enter_context(Sandbox(private=private, unconfined=request.unconfined))

    def store_course(self, found: Sequence[Attempt]) -> None:
        """Store the course, and each assignment that has work. `found` are this run's attempts."""
        book, request, adopted = self.book, self.request, dict(self.course.adopted)
        stored, given = book.assignments(), {attempt.assignment for attempt in found}
        names = (given | set(request.assignments or stored)) & self.course.assignments.keys()
        for name in names & adopted.keys():
            sample = self._sample(name, [one for one in book.attempts() if one.worked])
            adopted[name] = adopted[name].as_handed_out([cells for cells, _ in sample])
        self.course = course = replace(self.course, adopted=adopted)
        # The new ones come first, since the edit of another has its students' work counted again.
        for name in sorted(names - stored.keys()) + sorted(names & stored.keys()):
            try:
                fingerprint = course.assignments[name].fingerprint
                if name in stored and stored[name].fingerprint == fingerprint:
                    continue
                master = course.assignments[name].master
                info = AssignmentInfo(
                    name, master.title, master.questions, fingerprint, master.scale
                )
                record_assignment(book, info, math.inf if master.order is None else master.order)
            except (UserError, OSError):
                # A master of another week that is being edited must not hold up this week's grading.
                if name in given:
                    raise

        paths = json.loads(book.setting("autograders") or "{}")
        paths = {name: path for name, path in paths.items() if name not in request.forget}
        paths |= {name: str(assignment.folder) for name, assignment in adopted.items()}
        book.save("settings", name="autograders", value=json.dumps(paths))
        if request.course or book.assignments().keys() & course.own.keys():
            # The packaged course moves with each install, so it is stored as no course at all.
            is_packaged = course.root == packaged_course().root.resolve()
            book.save("settings", name="course", value="" if is_packaged else str(course.root))

    def prepare(self, found: Sequence[Attempt]) -> list[Attempt]:
        """List an attempt for each result that is missing, faulty or outdated, and get ready for them."""
        book, request, given = self.book, self.request, {attempt.id for attempt in found}
        stored = {(name, info.fingerprint) for name, info in book.assignments().items()}
        current = dict(stored & list_fingerprints(self.course).items())
        waiting = {}
        query = "SELECT fingerprint = ? AND NOT faulty, unconfined FROM results WHERE work = ?"
        for attempt in book.attempts():
            name, is_given = attempt.assignment, attempt.id in given
            is_wanted = name in current and (is_given or name in (request.assignments or current))
            is_kept = book.fetch_value("SELECT 1 FROM blobs WHERE digest = ?", attempt.digest)
            if attempt.problem or not (is_wanted and is_kept):
                continue
            result = book.run(query, current[name], attempt.work).fetchone()
            is_current, was_unconfined = result or (False, False)
            # Trust in the files given is no trust in all the others that are stored.
            may_run = not (request.unconfined and given) or is_given or was_unconfined
            if may_run and (not is_current or (was_unconfined and not request.unconfined)):
                waiting[attempt.work] = attempt
        if attempts := list(waiting.values()):
            self.sandbox.warm(self._list_libraries(attempts))
        return attempts

    def _list_libraries(self, waiting: Sequence[Attempt]) -> list[str]:
        """Give the modules to load once for the class, if an adopted assignment is among its work."""
        names, adopted = {attempt.assignment for attempt in waiting}, self.course.adopted
        if names.isdisjoint(adopted):
            return []
        modules = set(OWN_COURSE_LIBRARIES if names - adopted.keys() else ())
        for name in names & adopted.keys():
            modules |= libraries_to_load(adopted[name], self._sample(name, waiting))
        # They load outside the confinement, and a private module such as `__main__` may be a program.
        public = sorted(name for name in modules if not re.search(r"(^|\.)_", name))
        warmed = [
            one for one in public if package_of(one) not in NEVER_WARMED and is_installed(one)
        ]
        # pandas loads this only at its first plot.
        plots = ["pandas.plotting._matplotlib"] if "pandas" in map(package_of, warmed) else []
        return [*plots, *warmed, "doctest"][:MOST_WARMED]

    def _sample(self, name: str, attempts: Sequence[Attempt]) -> list[tuple[Cells, list[str]]]:
        """Give the cells of some attempts at an assignment, with the names of the files beside each."""
        own, sample = [attempt for attempt in attempts if attempt.assignment == name], []
        for attempt in own[:: math.ceil(len(own) / MOST_SAMPLED) or 1]:
            with suppress(Unreadable):
                data, beside = results.read_files(self.book, attempt)
                sample.append((read_notebook(attempt.file, data), list(beside)))
        return sample

    def grade(self, waiting: Sequence[Attempt], on_progress: Callable[[int, int], object]) -> None:
        # The engine is slow to import, and a run with nothing new does without it.
        from autograder.grading.engine import grade

        book, request, course, turns = self.book, self.request, self.course, count(1)
        infos, names = book.assignments(), {attempt.assignment for attempt in waiting}
        # What is loaded before the workers fork need not be loaded by each.
        for name in names:
            with suppress(UserError):
                _ = course.assignments[name].checks
        if len(waiting) > request.workers and "smac" in sys.modules:
            importlib.import_module("scipy.stats")

        def pack(attempt: Attempt, outcome: Result | str, traits: str = "") -> results.Packed:
            """Make the rows of a result, or of what prevented one."""
            info = infos[attempt.assignment]
            if isinstance(outcome, str):
                outcome = results.make_failed_result(info, outcome)
            return results.pack_result(
                outcome, attempt, info.fingerprint, request.unconfined, traits
            )

        def work(job: Job) -> results.Packed:
            attempt, data, beside = job
            log.info("Grading %r as %s", attempt.path, attempt.assignment)
            assignment = course.assignments[attempt.assignment]
            try:
                notebook = read_notebook(attempt.file, data)
                _ = assignment.checks
            except (Unreadable, UserError) as error:
                return pack(attempt, str(error))
            result = grade(notebook, assignment, self.sandbox, beside=beside)
            if next(turns) % TIDY_EVERY == 0:
                release_free_heap()
            return pack(attempt, result, describe_work(result, notebook))

        if len(waiting) > TIDY_EVERY:
            release_library_pages()
            release_free_heap()
        # Else each worker's collector would walk, and so copy, all that it inherits.
        gc.freeze()
        on_progress(0, len(waiting))
        for done, (attempt, outcome) in enumerate(self._run(work, waiting), start=1):
            if isinstance(outcome, WorkerFailure):
                log.info("%r: %r", attempt.work, outcome.cause)
                outcome = pack(attempt, f"The grader failed on this notebook: {outcome.cause}.")
            with transaction(book):
                record_result(book, attempt.work, outcome)
            on_progress(done, len(waiting))
        # These notices last until a run grades that assignment again.
        cautions = json.loads(book.setting("cautions") or "{}")
        for name in names & course.adopted.keys():
            cautions[name] = list(self._find_broken_tests(course.adopted[name]))
        with transaction(book):
            book.save("settings", name="cautions", value=json.dumps(cautions, sort_keys=True))

    def run_public_checks(self, attempts: Collection[Attempt]) -> dict[Attempt, Result]:
        """Run these afresh with no hidden check. An adopted assignment's tests can't be run apart."""
        from autograder.grading.engine import grade

        def check(job: Job) -> Result:
            attempt, data, beside = job
            notebook, own = read_notebook(attempt.file, data), self.course.own[attempt.assignment]
            return grade(
                notebook, own, self.sandbox, beside=beside, public_only=True, pictures=False
            )

        own = [attempt for attempt in attempts if attempt.assignment in self.course.own]
        outcomes = self._run(check, own) if own else ()
        return {attempt: result for attempt, result in outcomes if isinstance(result, Result)}

    def _run(
        self, work: Callable[[Job], T], attempts: Sequence[Attempt]
    ) -> Iterator[tuple[Attempt, T | WorkerFailure]]:
        def load(task: int) -> Job:
            return attempts[task], *results.read_files(self.book, attempts[task])

        # The workers share it, so it starts before they do.
        _ = self.sandbox
        jobs = self.request.workers
        pool = in_workers(work, len(attempts), jobs, load, extra_workers=not self.request.jobs)
        return ((attempts[task], outcome) for task, outcome in self.enter_context(closing(pool)))

    def _find_broken_tests(self, assignment: AdoptedAssignment) -> Iterator[str]:
        """Describe each test that earned no one a point, and that the source's own solution fails."""
        from autograder.grading.adopted import try_solution

        query = "SELECT DISTINCT question FROM scores WHERE assignment = ? AND automatic > 0"
        unearned = {
            one.name for one in assignment.master.questions if one.points and not one.written
        }
        unearned -= set(self.book.fetch_column(query, assignment.name))
        # Otter's zip holds no solution.
        if not unearned or not isinstance(assignment, NbgraderAssignment):
            return
        log.info("No one passes %s, so the source's solution is tried", ", ".join(sorted(unearned)))
        ((_, result),) = in_workers(lambda _: try_solution(assignment, self.sandbox), 1, 1)
        for tried in result.questions if isinstance(result, Result) else ():
            if tried.name in unearned and not tried.score and tried.outcome != "not_attempted":
                cause = tried.doubt.message if tried.doubt else tried.message
                yield (
                    f"No one passes `{tried.name}`, and nor does the source's own solution. Mend "
                    f"the source or install the versions that it was written for. {cause}"
                )
