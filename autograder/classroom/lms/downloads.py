"""Read what a TA downloads from any LMS: the names in its zip, its gradebook, a list of the class."""

import re
from collections import defaultdict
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
    simplify,
    simplify_id,
)
from autograder.classroom.lms.formats import Download, GradebookFile, Row, Table, read_table
from autograder.errors import UserError
from autograder.notebooks.files import JUNK, File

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
# What a spreadsheet makes of a long number.
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)


def find_lms(name: str) -> Lms:
    """Give the LMS that is stored under this name. A plain folder's is empty."""
    return next(lms for lms in LMSS if lms.name == name)


def label_files(files: Sequence[File], top: Path, *, may_be_own: bool = False) -> dict[File, Label]:
    """Label the files that some LMS named, in the folder or zip `top`.

    If that `may_be_own`, a student's, then a loose pattern must fit several students.
    """
    labels: dict[File, Label] = {}
    files = [file for file in files if not file.name.startswith("__MACOSX/")]
    for module in DOWNLOADS:
        for folder, download in _find_downloads(module.NAME, files).items():
            labels.update(module.label_files(download, folder))
        files = [file for file in files if file not in labels]
    labels.update(nbgrader.label_files(files, top.name.removesuffix(".zip")))
    students = {student for label in labels.values() for student in label.students}
    is_loose = len(students) == 1 and students.pop().lms in (canvas.LMS.name, NO_LMS.name)
    return {} if may_be_own and is_loose and not canvas.is_download_name(top.name) else labels


def _find_downloads(pattern: re.Pattern[str], files: Sequence[File]) -> dict[str, Download]:
    """Group the files that match by the folder where the match starts, which is one download.

    The pattern goes from the start of a folder's or a file's name to the end of the path. The
    copies that Jupyter and macOS leave beside an LMS's files are left out.
    """
    found: dict[str, Download] = defaultdict(dict)
    for file in files:
        if match := pattern.search(file.name):
            own = match[0].lstrip("/")
            folder = file.name[: match.end() - len(own)]
            if not JUNK.search(folder + own.split("/")[0]):
                found[folder][file] = match
    return found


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
    if book and not (book.lms is moodle.LMS or book.find_columns() or table.has("SIS Login ID")):
        book = None
    enrolments = []
    for row in book.students if book else table.rows:
        student, group = _identify_student(row, book), row.read(*GROUP)
        if group and not student.key:
            raise UserError(f"{path}, line {row.line}: the member of {group} is not named.")
        if rounded := next(filter(ROUNDED.fullmatch, (student.key, student.lms_id)), ""):
            raise UserError(
                f"{path}, line {row.line}: a spreadsheet has rounded the id to {rounded}, which "
                "several students may share. Give the file as it was before."
            )
        if student.key and (student.lms, student.name) not in canvas.TEST_STUDENT:
            enrolments.append(Enrolment(student, group, book.read_status(row) if book else None))
    if not enrolments:
        raise UserError(f"{path} has no students.")
    if problem := find_clash((entry.student.key, entry.group) for entry in enrolments):
        raise UserError(f"{path}: {problem}")
    return list(dict.fromkeys(enrolments))


def _name_students(headings: Set[str]) -> bool:
    known = {*KEY, *NAME, *NAME_PARTS}
    return any(heading in known or ALIAS.fullmatch(heading) for heading in headings)


def _identify_student(row: Row, book: GradebookFile | None) -> Identity:
    """Read who a row is. A gradebook knows its LMS's id and name, and any other id is an alias."""
    own = set(map(simplify, (book.id_headings[0], *book.name_headings) if book else ()))
    headings = [
        name for name in (*KEY, *sorted(filter(ALIAS.fullmatch, row.indexes))) if name not in own
    ]
    aliases = row.read_all(*headings)
    name = row.read(*NAME) or " ".join(row.read_all(*NAME_PARTS))
    key = min(aliases, key=lambda alias: simplify_id(alias).isdigit(), default=name)
    if book:
        student = book.identify(row)
    elif user_id := row.read(canvas.USER_ID):
        student = canvas.identify(name or key, simplify_id(user_id))
    else:
        student = Identity(key, name or key)
    return replace(student, aliases=(*student.aliases, *aliases), section=row.read(*SECTION))
