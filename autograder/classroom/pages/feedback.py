"""The page that a student gets back."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from autograder.classroom.pages.environment import templates
from autograder.classroom.results.records import FileRecord, Person
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.writing import replacing_text
from autograder.grading.result import CellResult


def page_path(folder: Path, student: Person, assignment: str) -> Path:
    return folder / "feedback" / student.folder / f"{assignment}.html"


def unread_page_path(folder: Path, student: Person) -> Path:
    """The page for files that could not be read, and so belong to no assignment."""
    return page_path(folder, student, "not-graded")


def render(sheet: Sheet, cells: Sequence[CellResult]) -> str:
    return _first_line(sheet) + templates().get_template("feedback.html").render(
        sheet=sheet, cells=cells
    )


def write(folder: Path, sheet: Sheet, page: str) -> None:
    with replacing_text(page_path(folder, sheet.student, sheet.assignment.name)) as file:
        file.write(page)


def is_current(folder: Path, sheet: Sheet) -> bool:
    """Whether the page on disk was made from this very sheet."""
    try:
        with page_path(folder, sheet.student, sheet.assignment.name).open("rb") as file:
            return file.readline() == _first_line(sheet).encode()
    except FileNotFoundError:
        return False


def write_unread(folder: Path, student: Person, records: Sequence[FileRecord]) -> None:
    path = unread_page_path(folder, student)
    if not records:
        path.unlink(missing_ok=True)
        return
    page = templates().get_template("not_graded.html").render(student=student, records=records)
    with replacing_text(path) as file:
        file.write(f"<!doctype html>\n{page}")


def _first_line(sheet: Sheet) -> str:
    """A page carries a digest of what it shows, so a missed update is seen and mended later."""
    submission = {**vars(sheet.submission), "path": "", "attempt": 0}
    scores = [
        (score.score is None, float(score.score or 0), score.message, score.revision)
        for score in sheet.scores
    ]
    shown = (sheet.student.name, submission, scores, sheet.result.notes)
    return f"<!doctype html><!-- {hashlib.sha256(ascii(shown).encode()).hexdigest()[:32]} -->\n"
