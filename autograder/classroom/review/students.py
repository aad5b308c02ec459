"""The table of the class, and each student's scores, notebooks and attempts."""

import json
import unicodedata
from collections import defaultdict
from dataclasses import astuple, dataclass
from functools import cache

from flask import Blueprint, Response, abort, g, render_template, request, url_for

from autograder.classroom.gradebook import decisions
from autograder.classroom.gradebook.cases import Gaps
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.notices import read_notices
from autograder.classroom.gradebook.people import find_student
from autograder.classroom.gradebook.records import (
    WHY,
    AssignmentInfo,
    Decision,
    Person,
    Submission,
    make_digest,
)
from autograder.classroom.gradebook.results import read_points
from autograder.classroom.gradebook.sheets import make_sheets, read_sheet
from autograder.classroom.pages.names import code_name, make_pseudonym
from autograder.classroom.review.layout import (
    NOT_HERE,
    Choice,
    Paging,
    Refusal,
    change,
    done,
    find_assignment,
    find_person,
    get_book,
    here,
    read_back,
    read_paging,
    sandboxed,
)
from autograder.classroom.review.marking import MarkForm, save_mark
from autograder.errors import UserError

views = Blueprint("students", __name__)


# Tables

# For each column, every student's value to sort by. It is 0 for one who is not listed.
SORT_VALUES = {
    "total": "SELECT student, total(total) FROM totals GROUP BY student",
    "late": "SELECT student, count(*) FROM totals WHERE late GROUP BY student",
    "missing": """SELECT student, -count(*) FROM submissions
        WHERE counts AND assignment IN (SELECT value FROM json_each(:due)) GROUP BY student""",
    # No total comes before a total of 0.
    "assignment": """SELECT student, total + 1 FROM totals
        WHERE 'of ' || assignment = :column AND total NOT NULL""",
}


@dataclass(frozen=True)
class Cell:
    """Where one student stands on one assignment."""

    total: float | None = None
    # What is shown if there is no total.
    state: str = ""
    late: bool = False
    is_missing: bool = False


@dataclass(frozen=True)
class Row:
    person: Person
    cells: dict[str, Cell]
    total: float
    # The points of the assignments that have a total or are missing.
    possible: float


def _read_row(key: str, assignments: dict[str, AssignmentInfo], gaps: Gaps) -> Row:
    query = """SELECT assignment, total, status, s.late FROM submissions AS s
        LEFT JOIN totals USING (student, assignment) WHERE student = ? AND +counts"""
    counted = {row[0]: row[1:] for row in get_book().run(query, (key,))}
    cells = {}
    for name in assignments:
        if name in counted:
            total, status, late = counted[name]
            cells[name] = Cell(total, "not graded" if status == "not_graded" else "waiting", late)
        else:
            gap = gaps.explain(key, name)
            cells[name] = Cell(state=gap.state, is_missing=gap.is_owed)
    final = [name for name, cell in cells.items() if cell.total is not None or cell.is_missing]
    return Row(
        person=get_book().person(key) or abort(404, NOT_HERE),
        cells=cells,
        total=sum(cell.total or 0 for cell in cells.values()),
        possible=sum(assignments[name].points for name in final),
    )


def _list_students(gaps: Gaps) -> tuple[list[str], Paging]:
    """Give the keys on the page that the address asks for, with its search and its order."""
    query = "SELECT key, name FROM people WHERE listed AND :section IN ('', section)"
    people = get_book().run(query, {"section": g.section})
    if g.names.hidden:
        labels = {key: _make_searchable(make_pseudonym(key)) for key, _ in people}
    else:
        labels = {key: _make_searchable(f"{key} {name}") for key, name in people}
    keys = sorted(labels, key=labels.__getitem__)
    for word in _make_searchable.__wrapped__(request.args.get("search", "")).split():
        keys = [key for key in keys if word in labels[key]]
    column, descending = request.args.get("sort", "name"), "descending" in request.args
    if column != "name":
        asked = {"due": json.dumps(gaps.due), "column": column}
        values = dict(get_book().run(SORT_VALUES.get(column, SORT_VALUES["assignment"]), asked))
        keys.sort(key=lambda key: values.get(key, 0), reverse=descending)
    elif descending:
        keys.reverse()
    page = read_paging(len(keys))
    return keys[page.start : page.stop], page


@cache
def _make_searchable(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@views.get("/students")
def table() -> str:
    """Show students by assignments or, for one assignment, by questions."""
    book, gaps = get_book(), Gaps(get_book())
    keys, page = _list_students(gaps)
    if "assignment" not in request.args:
        assignments = book.assignments()
        rows = [_read_row(key, assignments, gaps) for key in keys]
        return render_template("class.html", assignments=assignments, rows=rows, page=page)
    info = find_assignment()
    counted = (found for key in keys for found in book.submissions(key, info.name, where="+counts"))
    sheets = {sheet.student.key: sheet for sheet in make_sheets(book, counted)}
    return render_template(
        "assignment.html",
        assignment=info,
        people=[book.person(key) for key in keys],
        sheets=sheets,
        gaps={key: gaps.explain(key, info.name) for key in keys if key not in sheets},
        page=page,
    )


# One student's scores


@views.get("/student")
def student() -> str:
    person, info, book = find_person(), find_assignment(), get_book()
    sheet = read_sheet(book, person.key, info.name)
    if sheet is None:
        gap = Gaps(book).explain(person.key, info.name)
        return render_template(
            "no_work.html", key=person.key, assignment=info, gap=gap, reasons=WHY
        )
    shown = g.names.sheet(sheet)
    notices = [
        notice
        for notice in read_notices(book, person.key)
        if notice.assignment == info.name and notice.kind not in ("doubt", "stale_mark")
    ]
    return render_template(
        "student.html",
        key=person.key,
        sheet=shown,
        forms=[MarkForm(sheet, score) for score in sheet.scores],
        notices=notices,
        reasons=WHY,
    )


@views.post("/student")
def override() -> Response:
    save_mark(together=False)
    return done(here(), f"`{request.args['question']}` is saved.")


@views.get("/feedback")
def feedback() -> Response:
    sheet = read_sheet(get_book(), find_person().key, find_assignment().name)
    return sandboxed(g.names.render_feedback(sheet or abort(404, NOT_HERE)))


@views.get("/notebook")
def notebook() -> str:
    """Show the attempt that the address names, or else the one that counts."""
    person, info, book = find_person(), find_assignment(), get_book()
    if "attempt" in request.args:
        sheet = next(make_sheets(book, [_find_submission(person, request.args["attempt"])]))
    else:
        sheet = read_sheet(book, person.key, info.name) or abort(404, NOT_HERE)
    score = sheet.find_score(request.args.get("question", ""))
    return render_template(
        "notebook.html",
        sheet=sheet,
        cells=g.names.cells(sheet),
        marked=score.automatic.answer_cells if score else (),
        back=read_back(url_for(".attempts", id=code_name(person.key))),
    )


# Attempts, and who is who


@views.get("/attempts")
def attempts() -> str:
    person, book = find_person(), get_book()
    assignments = book.assignments()
    by_assignment: dict[str, list[Submission]] = defaultdict(
        list, {name: [] for name in assignments}
    )
    for submission in book.submissions(person.key):
        by_assignment[submission.attempt.assignment].append(submission)
    own = [submission.attempt for listed in by_assignment.values() for submission in listed]
    decided = [
        (_name_decision(decision), decisions.describe_decision(book, decision))
        for decision in decisions.decisions_about(book, person.key)
        if not (g.names.hidden and decision.kind in (*decisions.ABOUT_PEOPLE, "time"))
    ]
    return render_template(
        "attempts.html",
        key=person.key,
        assignments=assignments,
        by_assignment=by_assignment,
        automatic={attempt.id: read_points(book, attempt.work) for attempt in own},
        notices=[] if g.names.hidden else read_notices(book, person.key),
        can_split=len({(attempt.student, attempt.place) for attempt in own}) > 1,
        decided=decided,
        reasons=WHY,
    )


@views.post("/attempts")
def decide() -> Response:
    person, kind = find_person(), request.form["kind"]
    if g.names.hidden and kind in decisions.ABOUT_PEOPLE:
        raise UserError("Show names first: this is about who the student is.")
    with change() as book:
        if kind == "join":
            _join(person)
        elif kind == "apart":
            decisions.keep_apart(book, person.key, request.form["other"])
        elif kind == "take_back":
            decisions.take_back(book, _find_decision(person))
        else:
            _decide_on_attempt(person, kind)
    key = find_student(book, person.key)
    # A split that is taken back leaves no one of this name.
    is_left = book.fetch_value("SELECT listed FROM people WHERE key = ?", key)
    return done(here(id=code_name(key)) if is_left else url_for("overview.home"), "Saved.")


def _decide_on_attempt(person: Person, kind: str) -> None:
    book, attempt = get_book(), _find_submission(person, request.form["attempt"]).attempt.id
    if kind == "choose":
        decisions.choose_attempt(book, person.key, attempt)
    elif kind in ("accept", "dismiss"):
        decisions.decide_acceptance(book, attempt, accept=kind == "accept")
    elif kind == "time":
        decisions.set_time(book, attempt, request.form["time"])
    elif kind == "split":
        decisions.split_off(book, attempt)
    elif kind == "together":
        decisions.keep_together(book, attempt)
    else:
        abort(400)


def _join(person: Person) -> None:
    book, typed = get_book(), request.form["other"].strip()
    named = {find_student(book, other.key) for other in book.named(typed)} - {person.key}
    if book.person(typed) and typed != person.key:
        named = {typed}
    if len(named) > 1:
        raise UserError(
            f"Several students have that name. Type one of: {', '.join(sorted(named))}."
        )
    try:
        confirmed = bool(request.form.get("confirmed"))
        decisions.join_students(book, min(named, default=typed), person.key, confirmed=confirmed)
    except decisions.NeedsConfirmation as question:
        raise Refusal(str(question), Choice("Join them", {"confirmed": "yes"})) from None


def _find_submission(person: Person, code: str) -> Submission:
    """Find an attempt by the digest that pages know it by, since its id may hold a name."""
    own = {make_digest(found.attempt.id): found for found in get_book().submissions(person.key)}
    return own.get(code) or abort(404, "This is no longer one of this student's attempts.")


def _name_decision(decision: Decision) -> str:
    return make_digest(astuple(decision)[:4])


def _find_decision(person: Person) -> Decision:
    for decision in decisions.decisions_about(get_book(), person.key):
        if _name_decision(decision) == request.form["decision"]:
            return decision
    raise Conflict("Someone has taken that back already.")
