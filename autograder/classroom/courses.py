"""Choose the course and autograders that grade a results folder, and store its assignments."""

import json
import logging
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.classroom.gradebook.database import FILE_NAME, Gradebook, open_gradebook
from autograder.classroom.gradebook.marks import record_assignment
from autograder.classroom.gradebook.policy import POLICY_FILE, read_policy, read_policy_file
from autograder.classroom.gradebook.records import AssignmentInfo, Attempt
from autograder.classroom.gradebook.results import read_files
from autograder.classroom.request import Request
from autograder.course.adopted import read_autograder, read_autograders
from autograder.course.assignments import Course, find_course, packaged_course
from autograder.course.support import is_installed, libraries_to_load, package_of
from autograder.errors import UserError
from autograder.notebooks.cells import Cells, Unreadable, read_notebook

log = logging.getLogger(__name__)
MOST_SAMPLED = 15
MOST_WARMED = 250
# Stood in for, loaded in every template, or holding answers.
NEVER_WARMED = ("otter", "selfcheck", "google", "smac", "autograder", "numpy", "IPython")
OWN_COURSE_LIBRARIES = ("pandas", "scipy.stats", "scipy.optimize", "seaborn")


def choose_course(request: Request, scratch: Path, notes: list[str]) -> Course:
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
            notes.append(lost)
            continue
        adopted.setdefault(found.name, found)
        if name in own:
            notes.append(f"{name} is graded by {remembered[name]}. {advice}")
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


def check_names(book: Gradebook, request: Request, course: Course) -> None:
    """Refuse a faulty policy, and a policy or an option that names an unknown assignment."""
    known, listing = {*course.assignments, *book.assignments()}, ", ".join(course.assignments)
    in_policy = read_policy(book, read_policy_file(book)).assignments.keys()
    if unknown := in_policy - known - Course(course.root).assignments.keys():
        path = book.folder / POLICY_FILE
        raise UserError(
            f"{path} names `{min(unknown)}`, which is none of this course's: {listing}."
        )
    if unknown := set(request.assignments) - known:
        raise UserError(f"There is no assignment `{min(unknown)}`. This course has: {listing}.")


def store_course(book: Gradebook, request: Request, course: Course, found: list[Attempt]) -> Course:
    """Store the course, and each assignment that has work. Give the course as its students have it."""
    stored, given = book.assignments(), {attempt.assignment for attempt in found}
    names, adopted = given | set(request.assignments or stored), dict(course.adopted)
    for name in names & adopted.keys():
        worked = [one for one in book.attempts() if one.assignment == name and one.worked]
        adopted[name] = adopted[name].as_handed_out([cells for cells, _ in _sample(book, worked)])
    course = replace(course, adopted=adopted)
    # The new ones come first, since the edit of another has its students' work counted again.
    for name in sorted(names & course.assignments.keys(), key=lambda name: (name in stored, name)):
        # A master of another week that is being edited must not hold up this week's grading.
        with suppress(*(() if name in given else (UserError, OSError))):
            fingerprint = course.assignments[name].fingerprint
            if name not in stored or stored[name].fingerprint != fingerprint:
                master = course.assignments[name].master
                info = AssignmentInfo(
                    name, master.title, master.questions, fingerprint, master.scale
                )
                record_assignment(book, info, math.inf if master.order is None else master.order)

    paths = json.loads(book.setting("autograders") or "{}")
    paths = {name: path for name, path in paths.items() if name not in request.forget}
    paths |= {name: str(assignment.folder) for name, assignment in adopted.items()}
    book.save("settings", name="autograders", value=json.dumps(paths))
    if request.course or book.assignments().keys() & course.own.keys():
        # The packaged course moves with each install, so it is stored as no course at all.
        is_packaged = course.root == packaged_course().root.resolve()
        book.save("settings", name="course", value="" if is_packaged else str(course.root))
    return course


def list_libraries(book: Gradebook, course: Course, waiting: Sequence[Attempt]) -> list[str]:
    """Give the modules to load once for the class, if an adopted assignment is among its work."""
    names = {attempt.assignment for attempt in waiting}
    if not names & course.adopted.keys():
        return []
    modules = set(OWN_COURSE_LIBRARIES if names - course.adopted.keys() else ())
    for name in names & course.adopted.keys():
        sample = _sample(book, [attempt for attempt in waiting if attempt.assignment == name])
        modules |= libraries_to_load(course.adopted[name], sample)
    # They load outside the confinement, and a private module such as `__main__` may be a program.
    public = sorted(module for module in modules if not re.search(r"(^|\.)_", module))
    warmed = [
        name for name in public if package_of(name) not in NEVER_WARMED and is_installed(name)
    ]
    # pandas loads this only at its first plot.
    plots = ["pandas.plotting._matplotlib"] * any(package_of(name) == "pandas" for name in warmed)
    return [*plots, *warmed, "doctest"][:MOST_WARMED]


def _sample(book: Gradebook, attempts: Sequence[Attempt]) -> list[tuple[Cells, list[str]]]:
    """Give some of these attempts' cells, each with the names of the files beside it."""
    sample = []
    for attempt in attempts[:: math.ceil(len(attempts) / MOST_SAMPLED) or 1]:
        with suppress(Unreadable):
            data, beside = read_files(book, attempt)
            sample.append((read_notebook(attempt.file, data), list(beside)))
    return sample
