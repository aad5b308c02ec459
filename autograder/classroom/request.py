"""What a run over a class is asked to do, and the course and autograders that it does that by."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.gradebook.database import FILE_NAME, Gradebook, open_gradebook
from autograder.classroom.gradebook.policy import POLICY_FILE, read_policy, read_policy_file
from autograder.classroom.lms.facts import Enrolment, Label
from autograder.course.adopted import read_autograder, read_autograders
from autograder.course.assignments import Course, find_course, packaged_course
from autograder.errors import UserError
from autograder.workers import available_cores

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """One assignment's work and class list, as an LMS's API gave them."""

    # The assignment's address. The run notes in the table `addresses` which assignment it is.
    url: str
    # By a name that is the same in every pull, what the LMS says of each file and where it is now.
    # A hand-in that is stored already may be left out, but only with all its files.
    files: Mapping[str, tuple[Label, Path]]
    enrolments: Sequence[Enrolment] = ()
    # Whether the LMS takes a late penalty by itself, if it says.
    deducts_for_lateness: bool | None = None
    # Whether the LMS hides who is who, so that its list is no roster.
    is_anonymous: bool = False


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to grade. With no paths and no deliveries, the folder is brought up to date."""

    out: Path
    paths: Sequence[Path] = ()
    deliveries: Sequence[Delivery] = ()
    # The assignments that the run is limited to, if it is.
    assignments: Sequence[str] = ()
    due: str = ""
    groups: Path | None = None
    roster: Path | None = None
    # The course that the folder is to have from now on.
    course: Path | None = None
    # Otter's zips and nbgrader's source folders, and the names of remembered ones to forget.
    autograders: Sequence[Path] = ()
    forget: Sequence[str] = ()
    # The most notebooks at a time. By default, one for each core and a few more while some stall.
    jobs: int | None = None
    unconfined: bool = False

    @property
    def workers(self) -> int:
        return self.jobs or available_cores()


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


def list_fingerprints(course: Course) -> dict[str, str]:
    """Give each assignment's fingerprint, unless its files are in the middle of an edit."""
    fingerprints = {}
    for name, assignment in course.assignments.items():
        with suppress(UserError, OSError):
            fingerprints[name] = assignment.fingerprint
    return fingerprints
