"""Choose the course and autograders that grade a results folder, and store its assignments."""

import json
import logging
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.classroom.gradebook.database import FILE_NAME, Gradebook, open_gradebook
from autograder.classroom.gradebook.grades import rescoring
from autograder.classroom.gradebook.marks import Rubric
from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.classroom.gradebook.results import read_beside, read_file
from autograder.classroom.request import Request, Run
from autograder.course.adopted import read_autograder, read_autograders
from autograder.course.assignments import Assignment, Course, find_course, packaged_course
from autograder.course.support import is_installed, libraries_to_load, package_of
from autograder.errors import UserError
from autograder.notebooks.cells import Cells, Unreadable, read_notebook

log = logging.getLogger(__name__)
MOST_SAMPLED = 15
MOST_WARMED = 250
# Stood in for, loaded in every template, or holding answers.
NEVER_WARMED = ("otter", "selfcheck", "google", "smac", "autograder", "numpy", "IPython")
OWN_COURSE_LIBRARIES = ("pandas", "scipy.stats", "scipy.optimize", "seaborn")


def choose_course(request: Request, scratch: Path, run: Run) -> Course:
    """Give the folder's course, with the autograders that this run and earlier ones were given."""
    remembered_root, remembered = "", {}
    if (request.out / FILE_NAME).is_file():
        with open_gradebook(request.out) as book:
            remembered_root = book.setting("course")
            remembered = json.loads(book.setting("autograders") or "{}")
    if unknown := set(request.forget) - remembered.keys():
        known = ", ".join(remembered) or "none"
        raise UserError(f"{request.out} remembers no autograder `{min(unknown)}`. It has: {known}.")
    root = _choose_root(request, remembered_root)
    log.info("The course is in %s", root)
    adopted = {given.name: given for given in read_autograders(request.autograders, scratch)}
    own = {} if request.autograders else Course(root).assignments
    for name in sorted(remembered.keys() - adopted.keys() - set(request.forget)):
        advice = f"To use the course's own, give --forget {name}."
        try:
            found = read_autograder(Path(remembered[name]), scratch)
        except (UserError, OSError) as error:
            lost = f"{name} was left as it is. Give its --autograder again: {error}"
            if name in own:
                raise UserError(f"{lost} {advice}") from None
            run.notes.append(lost)
            continue
        adopted.setdefault(found.name, found)
        if name in own:
            run.notes.append(f"{name} is graded by {remembered[name]}. {advice}")
    return Course(root, adopted, has_own=not request.autograders)


def _choose_root(request: Request, remembered: str) -> Path:
    """Give the course's folder. A results folder changes its course only by `--course`."""
    if request.course:
        if not (given := find_course(request.course) if request.course.is_dir() else None):
            raise UserError(f"{request.course} is not part of a course.")
        return given.root
    packaged, here = packaged_course().root.resolve(), find_course(Path.cwd())
    current = here.root if here else packaged
    if not remembered:
        return current
    found = find_course(Path(remembered))
    if found is None or str(found.root) != remembered:
        raise UserError(
            f"{request.out} was graded by the course in {remembered}, which is gone, so nothing was "
            "changed. Say where it is now with --course DIR."
        )
    if current not in (found.root, packaged):
        raise UserError(
            f"{request.out} was graded by the course in {remembered}, and you are in another, so "
            f"nothing was changed. To grade it by this one from now on, add --course {current}."
        )
    return found.root


def remember_course(book: Gradebook, request: Request, course: Course) -> None:
    """Store which course and autograders grade this folder.

    The packaged course moves with each install, so it is stored as no course at all.
    """
    paths = json.loads(book.setting("autograders") or "{}")
    paths = {name: path for name, path in paths.items() if name not in request.forget}
    paths |= {name: str(assignment.folder) for name, assignment in course.adopted.items()}
    book.save_setting("autograders", json.dumps(paths))
    if request.course or book.assignments().keys() & course.own.keys():
        is_packaged = course.root == packaged_course().root.resolve()
        book.save_setting("course", "" if is_packaged else str(course.root))


def save_assignments(book: Gradebook, request: Request, course: Course, found: set[str]) -> Course:
    """Store each assignment that has work as it is now. Give the course as its students have it."""
    stored = book.assignments()
    names = found | set(request.assignments or stored)
    adopted = dict(course.adopted)
    for name in names & adopted.keys():
        ids = [
            attempt.id
            for attempt in book.attempts()
            if attempt.assignment == name and attempt.worked
        ]
        adopted[name] = adopted[name].as_handed_out([cells for cells, _ in _read_sample(book, ids)])
    course = replace(course, adopted=adopted)
    # The new ones come first, since the edit of another has its students' work counted again.
    for name in sorted(names & course.assignments.keys(), key=lambda name: (name in stored, name)):
        # A master of another week that is being edited must not hold up this week's grading.
        with suppress(*(() if name in found else (UserError, OSError))):
            assignment = course.assignments[name]
            if name not in stored or stored[name].fingerprint != assignment.fingerprint:
                _save_assignment(book, assignment, stored.get(name))
    return course


def _save_assignment(book: Gradebook, assignment: Assignment, old: AssignmentInfo | None) -> None:
    master = assignment.master
    info = AssignmentInfo(
        name=assignment.name,
        title=master.title,
        questions=master.questions,
        fingerprint=assignment.fingerprint,
        scale=master.scale,
    )
    # What else has changed shows in the results, as they come.
    is_rescored = old and _list_scoring(old) != _list_scoring(info)
    with rescoring(book, info.name, "The master was edited", None if is_rescored else ()):
        book.save_assignment(info, math.inf if master.order is None else master.order)
        for question in info.questions:
            if question.written:
                Rubric(book, info.name, question.name).follow_master(question)


def _list_scoring(info: AssignmentInfo) -> object:
    return info.scale, [(asked.name, asked.rubric) for asked in info.questions if asked.written]


def list_libraries(book: Gradebook, course: Course, waiting: Mapping[str, str]) -> list[str]:
    """Give the modules to load once for the class, if an adopted assignment is among its work."""
    names = set(waiting.values())
    if not names & course.adopted.keys():
        return []
    modules = set(OWN_COURSE_LIBRARIES if names - course.adopted.keys() else ())
    for name in names & course.adopted.keys():
        ids = [attempt for attempt, assignment in waiting.items() if assignment == name]
        modules |= libraries_to_load(course.adopted[name], _read_sample(book, ids))
    # They load outside the confinement, and a private module such as `__main__` may be a program.
    public = (module for module in modules if not re.search(r"(^|\.)_", module))
    warmed = sorted(
        name for name in public if package_of(name) not in NEVER_WARMED and is_installed(name)
    )
    # pandas loads this only at its first plot.
    plots = ["pandas.plotting._matplotlib"] * any(package_of(name) == "pandas" for name in warmed)
    return [*plots, *warmed, "doctest"][:MOST_WARMED]


def _read_sample(book: Gradebook, ids: Sequence[str]) -> list[tuple[Cells, list[str]]]:
    """Give some of these attempts' cells, each with the names of the files beside it."""
    sample = []
    for attempt in filter(None, map(book.attempt, ids[:: math.ceil(len(ids) / MOST_SAMPLED) or 1])):
        with suppress(Unreadable):
            cells = read_notebook(attempt.file, read_file(book, attempt.digest) or b"")
            sample.append((cells, list(read_beside(book, attempt))))
    return sample
