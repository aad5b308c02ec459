"""The page that a student gets back."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from markupsafe import Markup

from autograder.classroom.gradebook.cases import Gap
from autograder.classroom.gradebook.records import WHY, AssignmentInfo, Person, Submission, to_json
from autograder.classroom.gradebook.sheets import Sheet
from autograder.classroom.pages.environment import templates, write_page
from autograder.classroom.pages.render import Allowance, markdown, python_source, some_cells
from autograder.grading.result import CellResult, QuestionResult


def page_path(folder: Path, student: Person, assignment: str) -> Path:
    return folder / "feedback" / student.folder / f"{assignment}.html"


def unread_page_path(folder: Path, student: Person) -> Path:
    """Give the path of the page for files that could not be read, and for missing work."""
    return page_path(folder, student, "not-graded")


def prepare() -> None:
    """Load all that rendering needs, so that forked workers don't each do so."""
    for name in ("feedback.html", "base.html", "page.css", "notebook.css", "feedback.css"):
        templates().get_template(name)
    markdown("$x$")
    python_source("x")
    _layout_digest()


def render(sheet: Sheet, cells: Sequence[CellResult]) -> str:
    allowance = Allowance()

    def answer(result: QuestionResult) -> Markup:
        return render_answer(sheet.assignment, result, cells, allowance)

    page = templates().get_template("feedback.html")
    return _first_line(sheet) + page.render(sheet=sheet, cells=cells, answer=answer, why=WHY)


def render_answer(
    assignment: AssignmentInfo,
    result: QuestionResult,
    cells: Sequence[CellResult],
    allowance: Allowance | None = None,
) -> Markup:
    """Render an answer's cells with what they printed and drew. It is empty if there is none."""
    if own := [cells[at] for at in result.answer_cells if at < len(cells)]:
        return some_cells(own, allowance)
    if not result.answer.strip():
        return Markup()
    # An old result does not say which cells hold the answer, and its question may have gone.
    question = assignment.find_question(result.name)
    is_prose = question.is_prose if question else result.written
    return markdown(result.answer) if is_prose else python_source(result.answer)


def write(folder: Path, sheet: Sheet, page: str) -> None:
    write_page(page_path(folder, sheet.student, sheet.assignment.name), page)


def is_current(folder: Path, sheet: Sheet) -> bool:
    """Whether the page on disk was made from this very sheet."""
    try:
        with page_path(folder, sheet.student, sheet.assignment.name).open("rb") as file:
            return file.readline() == _first_line(sheet).encode()
    except FileNotFoundError:
        return False


def write_unread(
    folder: Path, student: Person, unread: Sequence[Submission], gaps: Sequence[Gap] = ()
) -> None:
    """Write the page for a student's unreadable files and missing work, or else remove it."""
    path = unread_page_path(folder, student)
    owed = [gap for gap in gaps if gap.is_owed and gap.state != "unreadable"]
    if not (unread or owed):
        path.unlink(missing_ok=True)
        return
    page = templates().get_template("not_graded.html")
    write_page(path, "<!doctype html>\n" + page.render(student=student, unread=unread, gaps=owed))


def _first_line(sheet: Sheet) -> str:
    """Give a digest of what a page shows, by which a missed update is seen and mended later.

    The cells are not in it, since they follow from the work and the fingerprint.
    """
    attempt = sheet.submission.attempt
    submission = {**vars(sheet.submission), "attempt": [attempt.work, attempt.file]}
    scores = [replace(score, etag="") for score in sheet.scores]
    shown = [sheet.student.name, submission, scores, sheet.result.notes, sheet.fingerprint]
    # A whole number comes back from the gradebook as a float.
    values = json.loads(to_json(shown), parse_int=float)
    text = json.dumps([_layout_digest(), _assignment_digest(sheet.assignment), values])
    return f"<!doctype html><!-- {_digest(text.encode())} -->\n"


@lru_cache
def _assignment_digest(assignment: AssignmentInfo) -> str:
    prompts = [
        (asked.name, asked.prompt, asked.part_of, asked.is_prose) for asked in assignment.questions
    ]
    return _digest(ascii((assignment.title, prompts, assignment.without_points)).encode())


@cache
def _layout_digest() -> str:
    """Digest the templates and the renderer, so that an upgrade brings old pages up to date."""
    here = Path(__file__).parent
    files = sorted([*here.glob("templates/*.*"), here / "render.py"])
    return _digest(b"".join(file.read_bytes() for file in files))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
