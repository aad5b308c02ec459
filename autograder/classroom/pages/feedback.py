"""The page that a student gets back."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from markupsafe import Markup

from autograder.classroom.gradebook.counting import Gap
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Attempt,
    Person,
    make_digest,
    to_json,
)
from autograder.classroom.gradebook.sheets import Sheet
from autograder.classroom.pages import render as html
from autograder.grading.result import CellResult, QuestionResult


def page_path(folder: Path, student: Person, assignment: str) -> Path:
    return folder / "feedback" / student.folder / f"{assignment}.html"


def render(sheet: Sheet, cells: Sequence[CellResult]) -> str:
    def answer(result: QuestionResult) -> Markup:
        return render_answer(sheet.assignment, result, pick_answer_cells(result, cells))

    page = html.JINJA.get_template("feedback.html")
    return _make_first_line(sheet) + page.render(sheet=sheet, cells=cells, answer=answer)


def pick_answer_cells(result: QuestionResult, cells: Sequence[CellResult]) -> list[CellResult]:
    return [cells[at] for at in result.answer_cells if at < len(cells)]


def render_answer(
    assignment: AssignmentInfo, result: QuestionResult, own_cells: Sequence[CellResult]
) -> Markup:
    """Render an answer's cells with what they printed and drew. It is empty if there is none."""
    if own_cells or not result.answer.strip():
        return html.render_cells(own_cells)
    # An old result does not say which cells hold the answer, and its question may have gone.
    question = assignment.find_question(result.name)
    is_prose = question.is_prose if question else result.written
    return html.markdown(result.answer) if is_prose else html.python_source(result.answer)


def write(folder: Path, sheet: Sheet, cells: Sequence[CellResult]) -> None:
    html.write_page(page_path(folder, sheet.student, sheet.assignment.name), render(sheet, cells))


def is_current(folder: Path, sheet: Sheet) -> bool:
    """Whether the page on disk was made from this very sheet."""
    try:
        with page_path(folder, sheet.student, sheet.assignment.name).open("rb") as file:
            return file.readline() == _make_first_line(sheet).encode()
    except FileNotFoundError:
        return False


def write_not_graded(
    folder: Path, student: Person, lacking: list[str], unread: list[Attempt], gaps: list[Gap]
) -> None:
    """Remove the pages of the `lacking` assignments, and tell of unreadable files and missing work."""
    for name in (*lacking, "not-graded"):
        page_path(folder, student, name).unlink(missing_ok=True)
    owed = [gap for gap in gaps if gap.is_owed and gap.state != "unreadable"]
    if unread or owed:
        page = html.render_page("not_graded.html", student=student, unread=unread, gaps=owed)
        html.write_page(page_path(folder, student, "not-graded"), page)


def _make_first_line(sheet: Sheet) -> str:
    """Give a digest of what a page shows, by which a missed update is seen and mended later.

    The cells are not in it, since they follow from the work and the fingerprint.
    """
    attempt = sheet.submission.attempt
    submission = {**vars(sheet.submission), "attempt": [attempt.work, attempt.file]}
    scores = [replace(score, etag="") for score in sheet.scores]
    shown = [sheet.student.name, submission, scores, sheet.result.notes, sheet.fingerprint]
    digest = make_digest(_digest_frame(sheet.assignment), to_json(shown))
    return f"<!doctype html><!-- {digest} -->\n"


@lru_cache
def _digest_frame(assignment: AssignmentInfo) -> str:
    """Digest what all pages of an assignment share: its text, the templates and the renderer."""
    files = [*sorted(html.TEMPLATES.glob("*.*")), Path(html.__file__)]
    prompts = [(one.name, one.prompt, one.part_of, one.is_prose) for one in assignment.questions]
    layout = [file.read_bytes() for file in files]
    return make_digest(layout, assignment.title, prompts, assignment.without_points)
