"""The addresses of the review page."""

from pathlib import Path

from flask import Blueprint, Response, abort, g, jsonify, render_template, request, send_file
from pydantic import ValidationError

from autograder.classroom.pages import environment
from autograder.classroom.pages.report.page import FILE_NAME as REPORT
from autograder.classroom.results.attention import sheet_concerns
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store, open_store
from autograder.classroom.review import answers
from autograder.classroom.review.guard import SANDBOXED, cookie_name
from autograder.classroom.review.overview import overview
from autograder.classroom.review.saving import Marking, save, student_keys

views = Blueprint("review", __name__)
NOT_HERE = "These results have no such assignment, question or student."


@views.get("/")
def home() -> str:
    with open_store(g.folder) as store:
        found = overview(store, g.names)
        assignments = [each for each in store.assignments().values() if found.notebooks[each.name]]
    return render_template("home.html", overview=found, assignments=assignments)


@views.get("/mark/<assignment>/<question>")
def mark(assignment: str, question: str) -> str:
    with open_store(g.folder) as store:
        info = store.assignments().get(assignment) or abort(404, NOT_HERE)
        asked = [each for each in info.questions if each.name == question and each.written]
        if not asked:
            abort(404, NOT_HERE)
        written = [
            (sheet, score)
            for sheet in sheets(store, assignment=assignment)
            if (score := answers.score_of(sheet, question))
        ]
    groups = answers.groups((pair for pair in written if answers.to_read(pair[1])), g.names)
    data = {
        "assignment": assignment,
        "question": question,
        "groups": groups,
        "comments": answers.reusable_comments(groups),
    }
    blank = sum(score.outcome == "not_attempted" for _, score in written)
    return render_template("mark.html", assignment=info, question=asked[0], data=data, blank=blank)


@views.get("/students/<assignment>")
def students(assignment: str) -> str:
    with open_store(g.folder) as store:
        info = store.assignments().get(assignment) or abort(404, NOT_HERE)
        rows = [
            (g.names.label(sheet.student), sheet) for sheet in sheets(store, assignment=assignment)
        ]
    rows.sort(key=lambda row: row[0].casefold())
    return render_template("students.html", assignment=info, rows=rows, score_of=answers.score_of)


@views.get("/students/<assignment>/<student>")
def student(assignment: str, student: str) -> str:
    with open_store(g.folder) as store:
        sheet = _sheet(store, assignment, student)
    return render_template(
        "student.html",
        sheet=sheet,
        states=[answers.groups([(sheet, score)], g.names)[0] for score in sheet.scores],
        concerns=[g.names.concern(each, sheet) for each in sheet_concerns(sheet) if each.text],
    )


@views.get("/students/<assignment>/<student>/feedback")
def feedback(assignment: str, student: str) -> Response:
    with open_store(g.folder) as store:
        return _sandboxed(g.names.feedback_page(store, _sheet(store, assignment, student)))


@views.get("/report")
def report() -> Response:
    path: Path = g.folder / REPORT
    if not path.is_file():
        abort(404, g.publisher.problem or "The report is being written. Try again in a moment.")
    return _sandboxed(path.read_text(encoding="utf-8"))


@views.post("/marks")
def save_marks() -> Response:
    try:
        marking = Marking.model_validate(request.get_json())
    except ValidationError as error:
        first = error.errors()[0]
        abort(400, f"{' '.join(map(str, first['loc']))}: {first['msg']}.")
    changed: list[str] = []
    try:
        with open_store(g.folder) as store:
            saved = save(store, marking, g.names, changed)
    finally:
        if changed:
            g.publisher.follow(*changed)
    return jsonify(members=saved.members, conflicts=saved.conflicts, warning=g.publisher.problem)


@views.post("/names/<any(hidden, shown):choice>")
def choose_names(choice: str) -> Response:
    response = Response(status=204)
    response.set_cookie(cookie_name("names"), choice, httponly=True, samesite="Strict")
    return response


@views.get("/page.css")
def shared_style() -> Response:
    return send_file(Path(environment.__file__).with_name("templates") / "page.css")


def _sheet(store: Store, assignment: str, student: str) -> Sheet:
    found = list(sheets(store, student=student_keys(store).get(student, ""), assignment=assignment))
    return found[0] if found else abort(404, NOT_HERE)


def _sandboxed(page: str) -> Response:
    return Response(
        page.encode(errors="replace"),
        headers={"Content-Security-Policy": SANDBOXED},
        mimetype="text/html",
    )
