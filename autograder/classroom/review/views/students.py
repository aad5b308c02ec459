"""The students of an assignment, and one student's scores and notebook."""

from flask import Blueprint, Response, abort, g, render_template, request

from autograder.classroom.pages.render.cells import notebook
from autograder.classroom.results.attention import sheet_concerns
from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.marks.scheme import Scheme
from autograder.classroom.results.store import open_store
from autograder.classroom.review import answers
from autograder.classroom.review.board.rows import row_of
from autograder.classroom.review.guard import sandboxed
from autograder.classroom.review.views.common import NOT_HERE, board, paging, sheet_named

views = Blueprint("students", __name__, url_prefix="/students/<assignment>")


@views.get("")
def students(assignment: str) -> str:
    search, hidden = request.args.get("search", ""), g.names.hidden
    with board().current() as index:
        info = board().assignments.get(assignment) or abort(404, NOT_HERE)
        listed = index.search(assignment, search, hidden=hidden)
        page = paging(len(listed))
        keys = [(student, assignment) for _, student, _ in listed[page.start : page.stop]]
    with open_store(g.folder) as store:
        found = board().sheets(store, keys)
    return render_template(
        "students.html",
        assignment=info,
        sheets=[found[key] for key in keys if key in found],
        score_of=answers.score_of,
        page=page,
        search=search,
    )


@views.get("/<student>")
def student(assignment: str, student: str) -> str:
    with open_store(g.folder) as store:
        sheet = sheet_named(store, assignment, student)
    with open_marks(g.folder) as book:
        standings = [answers.standing(book, sheet, score, g.names) for score in sheet.scores]
        rubrics = {
            each.name: Scheme(book, assignment, each).items() for each in sheet.assignment.questions
        }
    return render_template(
        "student.html",
        sheet=sheet,
        standings=standings,
        rubrics=rubrics,
        stamp=str(row_of(sheet).stamp),
        hide=g.names.hider(sheet),
        concerns=[
            g.names.concern(each, sheet)
            for each in sheet_concerns(sheet)
            if each.text and each.kind != "doubt"
        ],
    )


@views.get("/<student>/feedback")
def feedback(assignment: str, student: str) -> Response:
    with open_store(g.folder) as store:
        return sandboxed(g.names.feedback_page(store, sheet_named(store, assignment, student)))


@views.get("/<student>/notebook/<path:question>")
def whole_notebook(assignment: str, student: str, question: str) -> Response:
    """A piece of HTML for a page to show, with the question's answer marked."""
    with open_store(g.folder) as store:
        sheet = sheet_named(store, assignment, student)
        cells = g.names.cells(sheet, store.cells(sheet.submission))
    score = answers.score_of(sheet, question) or abort(404, NOT_HERE)
    return sandboxed(notebook(cells, score.automatic.answer_cells))
