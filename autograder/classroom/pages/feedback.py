"""The page that a student gets back."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from markupsafe import Markup

from autograder.classroom.pages.environment import templates
from autograder.classroom.pages.prompts import prompt_of
from autograder.classroom.pages.render.cells import Allowance, some_cells
from autograder.classroom.pages.render.prose import markdown
from autograder.classroom.pages.render.text import python_source
from autograder.classroom.results.records import AssignmentInfo, FileRecord, Person
from autograder.classroom.results.sheets import Sheet
from autograder.classroom.results.writing import replacing_text
from autograder.grading.result import CellResult, QuestionResult


def page_path(folder: Path, student: Person, assignment: str) -> Path:
    return folder / "feedback" / student.folder / f"{assignment}.html"


def unread_page_path(folder: Path, student: Person) -> Path:
    """The page for files that could not be read, and so belong to no assignment."""
    return page_path(folder, student, "not-graded")


def prepare() -> None:
    """Load all that rendering needs, so that forked workers don't each do so."""
    for name in ("feedback.html", "base.html", "page.css", "notebook.css", "feedback.css"):
        templates().get_template(name)
    markdown("$x$")
    python_source("x")
    _layout_digest()


def render(sheet: Sheet, cells: Sequence[CellResult]) -> str:
    # An outdated result may be for a question that has since gone.
    questions = {each.name: each for each in sheet.assignment.questions}
    allowance = Allowance()

    def answer(result: QuestionResult) -> Markup:
        if own := [cells[at] for at in result.answer_cells if at < len(cells)]:
            return some_cells(own, allowance)
        question = questions.get(result.name)
        if not result.answer.strip():
            return Markup()
        is_prose = question.is_prose if question else result.written
        return markdown(result.answer) if is_prose else python_source(result.answer)

    prompts = {name: prompt_of(each) for name, each in questions.items()}
    page = templates().get_template("feedback.html")
    return _first_line(sheet) + page.render(
        sheet=sheet, cells=cells, prompts=prompts, answer=answer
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
    """A page carries a digest of what it shows, so a missed update is seen and mended later.

    The cells are not in it, since they follow from the submission's digest and fingerprint.
    """
    submission = {**vars(sheet.submission), "path": "", "order": 0}
    shown = [sheet.student.name, submission, sheet.scores, sheet.result.notes]
    # A whole number comes back from the store as a float.
    values = json.loads(json.dumps(shown, default=vars), parse_int=float)
    text = json.dumps([_layout_digest(), _assignment_digest(sheet.assignment), values])
    return f"<!doctype html><!-- {_digest(text.encode())} -->\n"


@lru_cache
def _assignment_digest(assignment: AssignmentInfo) -> str:
    prompts = [
        (each.name, each.prompt, each.part_of, each.is_prose) for each in assignment.questions
    ]
    return _digest(ascii((assignment.title, prompts)).encode())


@cache
def _layout_digest() -> str:
    """So that an upgrade brings old pages up to date."""
    here = Path(__file__).parent
    files = sorted([*here.glob("templates/*.*"), *here.glob("render/*.py")])
    return _digest(b"".join(file.read_bytes() for file in files))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
