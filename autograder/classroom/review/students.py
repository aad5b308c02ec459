"""The table of the class, and each student's scores, notebooks and attempts."""

import json
import unicodedata
from collections import defaultdict
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from functools import cache

from flask import Blueprint, Response, abort, g, render_template, request, url_for

from autograder.classroom.gradebook import decisions
from autograder.classroom.gradebook.counting import Term
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.notices import read_notices
from autograder.classroom.gradebook.people import find_student as find_joined
from autograder.classroom.gradebook.records import (
    WHY,
    AssignmentInfo,
    Decision,
    Person,
    Submission,
    make_digest,
)
from autograder.classroom.gradebook.results import read_graded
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
    find_student,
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


@dataclass(frozen=True)
class Cell:
    """Where one student stands on one assignment."""

    total: float | None = None
    # In place of a total: `waiting`, `not graded`, `unreadable`, `not counted`, `missing`,
    # `excused` or `not due`.
    state: str = ""
    late: bool = False

    @property
    def is_missing(self) -> bool:
        return self.state in ("missing", "unreadable", "not counted")


@dataclass(frozen=True)
class Row:
    person: Person
    cells: dict[str, Cell]
    total: float
    # The points of the assignments that have a total or are missing.
    possible: float


class Standings:
    """Reads where students stand, for those who are on screen."""

    def __init__(self) -> None:
        self._book, self._term = get_book(), Term(get_book())
        self.assignments = self._book.assignments()
        self.due = [name for name in self.assignments if self._is_due(name)]

    def _is_due(self, assignment: str) -> bool:
        """With no due time, an assignment is due once half of the class has handed it in."""
        if due := self._term.policy.rules(assignment).due:
            return due <= datetime.now(UTC)
        query = """SELECT 2 * count(*) >= (SELECT count(*) FROM people WHERE listed)
            FROM submissions WHERE assignment = ? AND counts"""
        return bool(self._book.fetch_value(query, assignment))

    def read_row(self, key: str) -> Row:
        person = self._book.person(key) or abort(404, NOT_HERE)
        query = """SELECT assignment, total, status, s.late FROM submissions AS s
            LEFT JOIN totals USING (student, assignment) WHERE student = ? AND +counts"""
        counted = {
            name: Cell(
                total, "not graded" if status == "not_graded" else "waiting" * (total is None), late
            )
            for name, total, status, late in self._book.run(query, (key,))
        }
        cells = {
            name: counted.get(name) or self.explain_gap(key, name) for name in self.assignments
        }
        settled = [
            name for name, cell in cells.items() if cell.total is not None or cell.is_missing
        ]
        total = sum(cell.total or 0 for cell in cells.values())
        return Row(person, cells, total, sum(self.assignments[name].points for name in settled))

    def explain_gap(self, key: str, assignment: str) -> Cell:
        """Say why a student has no attempt that counts."""
        query = "SELECT reason FROM submissions WHERE student = ? AND assignment = ?"
        reasons = {reason for (reason,) in self._book.run(query, (key, assignment))}
        query = """SELECT 1 FROM people JOIN enrolments ON person = key
            WHERE student = ? AND assignment = ? AND excused"""
        if self._book.fetch_value(query, key, assignment):
            return Cell(state="excused")
        if reasons:
            return Cell(
                state="unreadable" if reasons <= {"unreadable", "made_good"} else "not counted"
            )
        due = self._term.find_due(key, assignment)
        is_due = due <= datetime.now(UTC) if due else assignment in self.due
        return Cell(state="missing" if is_due else "not due")

    def read_sort_values(self, column: str) -> dict[str, float]:
        """Give the whole class's values in a column, as the last written totals have them."""
        values = {"due": json.dumps(self.due), "column": column}
        is_due = "assignment IN (SELECT value FROM json_each(:due))"
        sums = {
            "total": "total(total)",
            "late": "total(late)",
            "missing": f"-total({is_due})",
        }
        if column in sums:
            query = f"SELECT student, {sums[column]} FROM totals GROUP BY student"
        else:
            query = "SELECT student, total FROM totals WHERE 'of ' || assignment = :column AND total NOT NULL"
        return dict(self._book.run(query, values).fetchall())


def _list_students(standings: Standings) -> tuple[list[str], Paging]:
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
        values = standings.read_sort_values(column)
        # No total at all comes before a total of 0.
        lowest = 0 if column in ("missing", "late", "total") else -1
        keys.sort(key=lambda key: values.get(key, lowest), reverse=descending)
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
    standings = Standings()
    keys, page = _list_students(standings)
    if "assignment" not in request.args:
        rows = [standings.read_row(key) for key in keys]
        return render_template(
            "class.html", assignments=standings.assignments, rows=rows, page=page
        )
    info, book = find_assignment(), get_book()
    counted = (each for key in keys for each in book.submissions(key, info.name, where="+counts"))
    sheets = {sheet.student.key: sheet for sheet in make_sheets(book, counted)}
    return render_template(
        "assignment.html",
        assignment=info,
        people=[book.person(key) for key in keys],
        sheets=sheets,
        gaps={key: standings.explain_gap(key, info.name) for key in keys if key not in sheets},
        page=page,
    )


# One student's scores


@views.get("/student")
def student() -> str:
    person, info, book = find_student(), find_assignment(), get_book()
    sheet = read_sheet(book, person.key, info.name)
    if sheet is None:
        return _render_gap(person, info)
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


def _render_gap(person: Person, info: AssignmentInfo) -> str:
    """Say what a student handed in for an assignment at which no attempt of theirs counts."""
    instead = [
        submission
        for submission in get_book().submissions(person.key)
        if submission.attempt.assignment in ("", info.name)
        or info.name in submission.attempt.download_for
    ]
    cell = Standings().explain_gap(person.key, info.name)
    page = {"key": person.key, "assignment": info, "cell": cell, "instead": instead, "reasons": WHY}
    return render_template("no_work.html", **page)


@views.post("/student")
def override() -> Response:
    save_mark(together=False)
    return done(here(), f"`{request.args['question']}` is saved.")


@views.get("/feedback")
def feedback() -> Response:
    sheet = read_sheet(get_book(), find_student().key, find_assignment().name)
    return sandboxed(g.names.render_feedback(sheet or abort(404, NOT_HERE)))


@views.get("/notebook")
def notebook() -> str:
    """Show the attempt that the address names, or else the one that counts."""
    person, info, book = find_student(), find_assignment(), get_book()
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
    person, book = find_student(), get_book()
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
        graded={attempt.id: read_graded(book, attempt.work) for attempt in own},
        notices=[] if g.names.hidden else read_notices(book, person.key),
        can_split=len({(attempt.student, attempt.place) for attempt in own}) > 1,
        decided=decided,
        reasons=WHY,
    )


@views.post("/attempts")
def decide() -> Response:
    person, kind = find_student(), request.form["kind"]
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
    key = find_joined(book, person.key)
    # A split that is taken back leaves no one of this name.
    is_left = book.fetch_value("SELECT listed FROM people WHERE key = ?", key)
    return done(here(id=code_name(key)) if is_left else url_for("overview.home"), "Saved.")


def _decide_on_attempt(person: Person, kind: str) -> None:
    book, attempt = get_book(), _find_submission(person, request.form["attempt"]).attempt.id
    if kind == "choose":
        decisions.choose_attempt(book, person.key, attempt)
    elif kind in ("accept", "dismiss"):
        decisions.give_verdict(book, attempt, accept=kind == "accept")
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
    named = {find_joined(book, other.key) for other in book.named(typed)} - {person.key}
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
    """An attempt's id may hold a name, so pages know it by its digest."""
    own = {make_digest(found.attempt.id): found for found in get_book().submissions(person.key)}
    return own.get(code) or abort(404, "This is no longer one of this student's attempts.")


def _name_decision(decision: Decision) -> str:
    return make_digest(astuple(decision)[:4])


def _find_decision(person: Person) -> Decision:
    for decision in decisions.decisions_about(get_book(), person.key):
        if _name_decision(decision) == request.form["decision"]:
            return decision
    raise Conflict("Someone has taken that back already.")
