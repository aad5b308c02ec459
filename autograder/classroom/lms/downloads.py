"""Read what a TA downloads from any LMS: the names in its zip, its gradebook, a list of the class."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

from autograder.classroom.lms import blackboard, brightspace, canvas, gradescope, moodle, nbgrader
from autograder.classroom.lms.facts import (
    Enrolment,
    Identity,
    Label,
    Lms,
    bare,
    find_clash,
    simplify_id,
)
from autograder.classroom.lms.formats import GradebookFile, Row, Table, read_table
from autograder.errors import UserError
from autograder.notebooks.files import File

# Marks the zips that export writes, whose files are named just as a download's are.
FEEDBACK_COMMENT = b"Feedback from course staff, written by smac export."
NO_LMS = Lms("", "", portable_ids=True)
LMSS = (NO_LMS, blackboard.LMS, brightspace.LMS, canvas.LMS, gradescope.LMS, moodle.LMS)
# The first to know a name has the file, so the loosest pattern comes last.
DOWNLOADS = (gradescope, moodle, brightspace, blackboard, canvas)
GRADEBOOKS = (moodle.Worksheet, canvas.Grades, brightspace.Grades, blackboard.GradeCenter)

# The simplified headings of a list of the class. Of each kind, the first that has a value is used.
GROUP = ("groupname", "group", "teamname", "team")
SECTION = ("section", "sections", "sectionname")
NAME = ("name", "fullname", "studentname")
NAME_PARTS = ("firstname", "givenname", "lastname", "surname", "familyname")
KEY = ("student", "member", "loginid", "username", "userid", "id")
# The heading of any other column that names one student, such as `NetID`, `E-mail` or `GitHub`.
ALIAS = re.compile(
    r"(?!.*(group|team|section|course|class|phone|paid|valid)).*"
    r"(id|identifier|number|studentno|mail|mailaddress|user|username|login|github|handle)"
)


def find_lms(name: str) -> Lms:
    """Give the LMS that is stored under this name. A plain folder's is empty."""
    return next(lms for lms in LMSS if lms.name == name)


def label_files(files: Sequence[File], top: str = "") -> dict[str, Label]:
    """Label the files that some LMS named, by their names. `top` is their folder's own name."""
    found: dict[str, Label] = {}
    files = [file for file in files if not file.name.startswith("__MACOSX/")]
    for module in DOWNLOADS:
        found.update(module.label_files([file for file in files if file.name not in found]))
    found.update(nbgrader.label_files([file for file in files if file.name not in found], top))
    return found


def is_download_name(name: str) -> bool:
    """Say whether a zip's own name shows that it is an LMS's download."""
    return canvas.is_download_name(name)


def is_worksheet(path: Path) -> bool:
    """Say whether a file is an LMS's table of one assignment, which tells who is late."""
    if path.suffix.lower() != ".csv" or not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = re.split(r"[,;\t|\n]", file.read(4096))
    return moodle.Worksheet.fits({bare(cell) for cell in start})


def read_gradebook_file(path: Path) -> GradebookFile:
    """Read a gradebook, and tell from its headings which LMS it is from."""
    table = read_table(path, lambda headings: any(kind.fits(headings) for kind in GRADEBOOKS))
    if table is None or (book := _recognise_gradebook(table)) is None:
        raise UserError(
            f"{path} is neither Canvas's gradebook (Grades, Export), with the columns `Student` "
            "and `ID`, nor Moodle's grading worksheet in English (the assignment's Download "
            "grading worksheet), with `Identifier` and `Grade`, nor Blackboard's or "
            "Brightspace's. From a spreadsheet, save it as CSV UTF-8."
        )
    return book


def _recognise_gradebook(table: Table) -> GradebookFile | None:
    headings = table.header.indexes.keys()
    return next((kind(table) for kind in GRADEBOOKS if kind.fits(headings)), None)


def read_class_list(path: Path) -> list[Enrolment]:
    """Read a roster or a list of groups: an LMS's gradebook or worksheet, or any CSV of students."""
    if (table := read_table(path, _name_students)) is None:
        raise UserError(
            f"{path} needs a row of headings with one that names the students, such as `student`, "
            "`name`, `id`, `email` or `username`. An LMS's gradebook works as it is."
        )
    book = _recognise_gradebook(table)
    # A worksheet is still Moodle's when a TA has cut it down to the names and groups.
    if any(row.read("Identifier").startswith("Participant ") for row in table.rows):
        book = moodle.Worksheet(table)
    # A TA's own list may have the same first headings as an LMS's, but it has no grades.
    if book and (book.lms is moodle.LMS or book.find_columns() or table.has("SIS Login ID")):
        enrolments = [_add_own_columns(book, row) for row in book.students]
    else:
        enrolments = [entry for row in table.rows if (entry := _read_enrolment(table, row))]
    enrolments = [entry for entry in enrolments if entry.student.name not in canvas.TEST_STUDENT]
    if not enrolments:
        raise UserError(f"{path} has no students.")
    check_groups(path, enrolments)
    return list(dict.fromkeys(enrolments))


def _name_students(headings: Set[str]) -> bool:
    known = {*KEY, *NAME, *NAME_PARTS}
    return any(heading in known or ALIAS.fullmatch(heading) for heading in headings)


def _read_aliases(row: Row) -> tuple[str, ...]:
    others = sorted(filter(ALIAS.fullmatch, row.indexes))
    return tuple(dict.fromkeys(row.read_all(*KEY, *others)))


def _add_own_columns(book: GradebookFile, row: Row) -> Enrolment:
    """Read a gradebook's row, with any ids or group that a TA has added to it."""
    entry = book.read_enrolment(row)
    known = {*row.read_all(*book.id_headings, *book.name_headings)}
    added = [alias for alias in _read_aliases(row) if alias not in known]
    student = replace(entry.student, aliases=(*entry.student.aliases, *added))
    return replace(entry, student=student, group=row.read(*GROUP))


def _read_enrolment(table: Table, row: Row) -> Enrolment | None:
    aliases = _read_aliases(row)
    name = row.read(*NAME) or " ".join(row.read_all(*NAME_PARTS))
    group, section = row.read(*GROUP), row.read(*SECTION)
    key = min(aliases, key=lambda alias: simplify_id(alias).isdigit(), default=name)
    if user_id := row.read(canvas.USER_ID):
        return Enrolment(
            canvas.identify(name or key, simplify_id(user_id), aliases, section), group
        )
    if key:
        return Enrolment(Identity(key, name or key, aliases=aliases, section=section), group)
    if group:
        raise UserError(f"{table.path}, line {row.line}: the member of {group} is not named.")
    return None


def check_groups(path: Path, enrolments: Sequence[Enrolment]) -> None:
    if problem := find_clash((entry.student.key, entry.group) for entry in enrolments):
        raise UserError(f"{path}: {problem}")
