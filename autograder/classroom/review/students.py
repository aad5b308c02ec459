"""The table of the class, and each student's scores, notebooks and attempts."""

import json
from dataclasses import astuple, dataclass

from flask import Blueprint, Response, abort, g, render_template, request, url_for

from autograder.classroom.gradebook import decisions
from autograder.classroom.gradebook.cases import Term
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.notices import read_notices
from autograder.classroom.gradebook.records import WHY, Decision, Submission, make_digest
from autograder.classroom.gradebook.results import read_cells, read_points
from autograder.classroom.gradebook.sheets import Sheet, make_sheets, read_sheet
from autograder.classroom.pages import feedback as feedback_page
from autograder.classroom.pages.names import code_name, make_pseudonym, simplify
from autograder.classroom.review import layout
from autograder.classroom.review.layout import done, find_student, get_book, here, select
from autograder.classroom.review.marking import MarkForm, save_mark
from autograder.errors import UserError

views = Blueprint("students", __name__)


# Tables

# For each column, every student's value to sort by. It is 0 for one who is not listed.
SORT_VALUES = {
    "total": "SELECT student, total(total) FROM grades GROUP BY student",
    "late": "SELECT student, count(*) FROM grades WHERE late GROUP BY student",
    "missing": """SELECT student, -count(status) FROM grades
        WHERE assignment IN (SELECT value FROM json_each(:due)) GROUP BY student""",
    # No total comes before a total of 0.
    "assignment": """SELECT student, total + 1 FROM grades
        WHERE 'of ' || assignment = :column AND total NOT NULL""",
}


@dataclass(frozen=True)
class Standing:
    """Where one student stands on one assignment."""

    # What is shown if there is no total.
    state: str
    total: float | None = None
    late: bool = False
    is_missing: bool = False


def _read_row(key: str, points: dict[str, float], term: Term) -> dict[str, object]:
    """Give a student's cells, their total, and the points of what has a total or is missing."""
    cells = {}
    for row in (row for row in term.book.find("grades", student=key) if row["status"] is not None):
        state = "not graded" if row["status"] == "not_graded" else "waiting"
        cells[row["assignment"]] = Standing(state, row["total"], row["late"])
    for gap in [term.explain_gap(key, name) for name in points if name not in cells]:
        cells[gap.assignment] = Standing(gap.state, is_missing=gap.is_owed)
    final = [name for name, cell in cells.items() if cell.total is not None or cell.is_missing]
    total = sum(cell.total or 0 for cell in cells.values())
    return {"cells": cells, "total": total, "possible": sum(points[name] for name in final)}


def _list_students(term: Term) -> list[str]:
    """Give the keys of the students that the address asks for, by its search and in its order."""
    rows = select("SELECT key, name FROM people WHERE listed AND :section IN ('', section)")
    if g.names.hidden:
        labels = {key: make_pseudonym(key).lower() for key, _ in rows}
    else:
        labels = {key: simplify(f"{key} {name}") for key, name in rows}
    keys = sorted(labels, key=labels.__getitem__)
    for word in simplify(request.args.get("search", "")).split():
        keys = [key for key in keys if word in labels[key]]
    column, descending = request.args.get("sort", "name"), "descending" in request.args
    if column == "name":
        return keys[::-1] if descending else keys
    query = SORT_VALUES.get(column, SORT_VALUES["assignment"])
    due = json.dumps(term.due_by_now if column == "missing" else [])
    values = dict(term.book.run(query, due=due, column=column))
    return sorted(keys, key=lambda key: values.get(key, 0), reverse=descending)


@views.get("/students")
def table() -> str:
    """Show students by assignments or, for one assignment, by questions."""
    book, term = get_book(), Term(get_book())
    page = layout.Page(_list_students(term))
    if "assignment" not in request.args:
        points = {name: info.points for name, info in book.assignments().items()}
        rows = [(book.person(key), _read_row(key, points, term)) for key in page.items]
        return render_template("class.html", points=points, rows=rows, page=page)
    info = layout.find_assignment()
    sheets = [(book.person(key), read_sheet(book, key, info.name)) for key in page.items]
    return render_template("assignment.html", assignment=info, rows=sheets, term=term, page=page)


# One student's scores


@views.get("/student")
def student() -> str:
    key, info, book = find_student(), layout.find_assignment(), get_book()
    if (sheet := read_sheet(book, key, info.name)) is None:
        gap = Term(book).explain_gap(key, info.name)
        return render_template("no_work.html", key=key, assignment=info, gap=gap, reasons=WHY)
    notices = [notice for notice in read_notices(book, key) if notice.assignment == info.name]
    return render_template(
        "student.html",
        key=key,
        sheet=g.names.sheet(sheet),
        forms=[MarkForm(sheet, score) for score in sheet.scores],
        notices=[notice for notice in notices if notice.kind not in ("doubt", "stale_mark")],
        reasons=WHY,
    )


@views.post("/student")
def override() -> Response:
    save_mark(together=False)
    return done(here(), f"`{request.args['question']}` is saved.")


@views.get("/feedback")
def feedback() -> Response:
    sheet = _find_sheet()
    cells = g.names.cells(sheet, read_cells(get_book(), sheet.submission.attempt))
    return layout.sandboxed(feedback_page.render(g.names.sheet(sheet), cells))


@views.get("/notebook")
def notebook() -> str:
    sheet = _find_sheet()
    score = sheet.find_score(request.args.get("question", ""))
    return render_template(
        "notebook.html",
        sheet=sheet,
        cells=g.names.cells(sheet, read_cells(get_book(), sheet.submission.attempt)),
        marked=score.automatic.answer_cells if score else (),
        back=layout.read_back(url_for(".attempts", id=code_name(sheet.student.key))),
    )


def _find_sheet() -> Sheet:
    """Give the sheet of the attempt that the address names, or else of the one that counts."""
    key, info, book = find_student(), layout.find_assignment(), get_book()
    if "attempt" in request.args:
        return next(make_sheets(book, [_find_submission(key, request.args["attempt"])]))
    return read_sheet(book, key, info.name) or abort(404, layout.NOT_HERE)


# Attempts, and who is who


@views.get("/attempts")
def attempts() -> str:
    book = get_book()
    # The address may be that of a name which has since been joined to another.
    key = book.find_student(find_student())
    submissions = list(book.submissions(student=key))
    own = [submission.attempt for submission in submissions]
    by_assignment: dict[str, list[Submission]] = {name: [] for name in book.assignments()}
    for submission in submissions:
        by_assignment.setdefault(submission.attempt.assignment, []).append(submission)
    decided = {
        code: decisions.describe_decision(book, decision)
        for code, decision in _list_decisions(key).items()
        if not (g.names.hidden and decision.kind in (*decisions.ABOUT_PEOPLE, "time"))
    }
    return render_template(
        "attempts.html",
        key=key,
        assignments=book.assignments(),
        by_assignment=by_assignment,
        automatic={attempt.id: read_points(book, attempt.work) for attempt in own},
        notices=[] if g.names.hidden else read_notices(book, key),
        can_split=len({(attempt.student, attempt.place) for attempt in own}) > 1,
        decided=decided,
        reasons=WHY,
    )


@views.post("/attempts")
def decide() -> Response:
    key, form, kind = get_book().find_student(find_student()), request.form, request.form["kind"]
    if g.names.hidden and kind in decisions.ABOUT_PEOPLE:
        raise UserError("Show names first: this is about who the student is.")
    with layout.change() as book:
        if kind == "join":
            try:
                decisions.join_students(book, _find_other(key), key, confirmed="confirmed" in form)
            except decisions.NeedsConfirmation as question:
                raise layout.Refusal(str(question), "Join them", confirmed="yes") from None
        elif kind == "apart":
            decisions.keep_apart(book, key, _find_other(key))
        elif kind == "take_back":
            if not (decision := _list_decisions(key).get(form["decision"])):
                raise Conflict("Someone has taken that back already.")
            decisions.take_back(book, decision)
        else:
            submission = _find_submission(key, form["attempt"])
            decisions.decide_on_attempt(book, submission, kind, form.get("time", ""))
    key = book.find_student(key)
    # A split that is taken back leaves no one of this name.
    is_left = book.find("people", key=key, listed=True)
    return done(here(id=code_name(key)) if is_left else url_for("overview.home"), "Saved.")


def _find_other(key: str) -> str:
    """Give the student whose key, or else whose name, was typed on this student's page."""
    book, typed = get_book(), request.form["other"].strip()
    named = sorted({book.find_student(other.key) for other in book.named(typed)} - {key})
    if book.person(typed) and (typed != key or not named):
        return book.find_student(typed)
    if len(named) != 1:
        several = f"Several students have that name. Type one of: {', '.join(named)}."
        raise UserError(several if named else f"There is no student `{typed}`.")
    return named[0]


def _find_submission(key: str, code: str) -> Submission:
    """Find an attempt by the digest that pages know it by, since its id may hold a name."""
    own = {make_digest(found.attempt.id): found for found in get_book().submissions(student=key)}
    return own.get(code) or abort(404, "This is no longer one of this student's attempts.")


def _list_decisions(key: str) -> dict[str, Decision]:
    """Give the decisions about a student, by the digests that pages know them by."""
    return {make_digest(astuple(it)[:4]): it for it in decisions.list_decisions(get_book(), key)}
