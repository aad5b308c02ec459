"""Look at students' work: the class's table, each one's scores and attempts, and likely copies."""

import json
from dataclasses import astuple
from typing import Any

from flask import Blueprint, Response, abort, current_app, g, render_template, request, url_for

from autograder.classroom import copies
from autograder.classroom.gradebook import decisions
from autograder.classroom.gradebook.counting import Term
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.notices import read_notices
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Decision,
    Submission,
    from_json,
    make_digest,
)
from autograder.classroom.gradebook.results import read_cells, read_files, read_points
from autograder.classroom.gradebook.sheets import Sheet, make_sheets, read_sheet
from autograder.classroom.pages import feedback as feedback_page
from autograder.classroom.pages.names import code_name, simplify
from autograder.classroom.review import layout
from autograder.classroom.review.layout import book, done, find_student, here, select
from autograder.classroom.review.marking import MarkForm, save_mark
from autograder.errors import UserError
from autograder.notebooks.cells import read_notebook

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


def _read_row(key: str, points: dict[str, float], term: Term) -> dict[str, object]:
    """Give a student's grades and gaps, their total, and the points of what has a total or is owed."""
    rows = book.find("grades", student=key)
    grades = {row["assignment"]: row for row in rows if row["status"] is not None}
    gaps = {name: term.explain_gap(key, name) for name in points if name not in grades}
    totals = {name: row["total"] for name, row in grades.items() if row["total"] is not None}
    totals |= {name: 0 for name, gap in gaps.items() if gap.is_owed}
    possible = sum(points[name] for name in totals)
    return {"grades": grades, "gaps": gaps, "total": sum(totals.values()), "possible": possible}


def _list_students(term: Term) -> list[str]:
    """Give the keys of the students that the address asks for, by its search and in its order."""
    rows = select("SELECT key, name FROM people WHERE listed AND :section IN ('', section)")
    if (names := g.names).hidden:
        labels = {key: names.label(key).lower() for key, _ in rows}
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
    values = dict(book.run(query, due=due, column=column))
    return sorted(keys, key=lambda key: values.get(key, 0), reverse=descending)


@views.get("/students")
def table() -> str:
    """Show students by assignments or, for one assignment, by questions."""
    term = Term(book)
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
    key, info = find_student(), layout.find_assignment()
    if (sheet := read_sheet(book, key, info.name)) is None:
        gap = Term(book).explain_gap(key, info.name)
        return render_template("no_work.html", key=key, assignment=info, gap=gap)
    notices = [notice for notice in read_notices(book, key) if notice.assignment == info.name]
    return render_template(
        "student.html",
        key=key,
        sheet=g.names.sheet(sheet),
        forms=[MarkForm(sheet, score) for score in sheet.scores],
        notices=[notice for notice in notices if notice.kind not in ("doubt", "stale_mark")],
    )


@views.post("/student")
def override() -> Response:
    save_mark(together=False)
    return done(here(), f"`{request.args['question']}` is saved.")


@views.get("/feedback")
def feedback() -> Response:
    sheet = _find_sheet()
    return layout.sandboxed(feedback_page.render(g.names.sheet(sheet), _read_cells(sheet)))


@views.get("/notebook")
def notebook() -> str:
    sheet = _find_sheet()
    score = sheet.find_score(request.args.get("question", ""))
    return render_template(
        "notebook.html",
        sheet=sheet,
        cells=_read_cells(sheet),
        marked=score.automatic.answer_cells if score else (),
        back=layout.read_back(url_for(".attempts", id=code_name(sheet.student.key))),
    )


def _find_sheet() -> Sheet:
    """Give the sheet of the attempt that the address names, or else of the one that counts."""
    key, info = find_student(), layout.find_assignment()
    if "attempt" in request.args:
        return next(make_sheets(book, [_find_submission(key, request.args["attempt"])]))
    return _require_sheet(key, info.name)


def _require_sheet(key: str, assignment: str) -> Sheet:
    return read_sheet(book, key, assignment) or abort(404, layout.NOT_HERE)


def _read_cells(sheet: Sheet) -> Any:
    return g.names.cells(sheet, read_cells(book, sheet.submission.attempt))


# Attempts, and who is who


@views.get("/attempts")
def attempts() -> str:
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
    )


@views.post("/attempts")
def decide() -> Response:
    key = book.find_student(find_student())
    form, kind = request.form, request.form["kind"]
    if g.names.hidden and kind in decisions.ABOUT_PEOPLE:
        raise UserError("Show names first: this is about who the student is.")
    with layout.change():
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
    typed = request.form["other"].strip()
    is_key = typed != key and book.person(typed)
    named = [typed] if is_key else [person.key for person in book.named(typed)]
    others = sorted(set(map(book.find_student, named)) - {key})
    if len(others) > 1:
        raise UserError(f"Several students have that name. Type one of: {', '.join(others)}.")
    if not others:
        raise UserError(f"There is no student `{typed}` apart from this one.")
    return others[0]


def _find_submission(key: str, code: str) -> Submission:
    """Find an attempt by the digest that pages know it by, since its id may hold a name."""
    own = {make_digest(found.attempt.id): found for found in book.submissions(student=key)}
    return own.get(code) or abort(404, "This is no longer one of this student's attempts.")


def _list_decisions(key: str) -> dict[str, Decision]:
    """Give the decisions about a student, by the digests that pages know them by."""
    return {make_digest(astuple(it)[:4]): it for it in decisions.list_decisions(book, key)}


# Likely copies. Nothing is compared until one of these pages is opened.

# The graded work that counts. A group's first member stands for the others.
CLASS_WORK = """SELECT min(student) AS student, work, fingerprint, faulty
    FROM submissions JOIN results USING (work) WHERE assignment = :assignment AND counts
    GROUP BY team, iif(team = '', student, '')"""


@views.get("/copies")
def pairs() -> str:
    assignments = list(book.assignments().values())
    info = assignments[0] if len(assignments) == 1 else None
    if "assignment" in request.args:
        info = layout.find_assignment()
    page = layout.Page(_find_pairs(info) if info else [])
    return render_template("copies/pairs.html", assignments=assignments, assignment=info, page=page)


@views.get("/pair")
def side_by_side() -> str:
    info, codes = layout.find_assignment(), {request.args["left"], request.args["right"]}
    found = (pair for pair in _find_pairs(info) if set(map(code_name, pair.students)) == codes)
    pair = next(found, None) or abort(404, "This pair is not among the likely copies.")
    sides = {key: _read_cells(_require_sheet(key, info.name)) for key in pair.students}

    def hide(text: str) -> str:
        """A copy may hold the name of either student."""
        for key in pair.students:
            text = g.names.text(key, info.name, text)
        return text

    def split_halves(match: copies.Match) -> list[list[tuple[str, bool]]]:
        one, other = map(hide, match.texts)
        return [copies.split_by_sharing(one, other), copies.split_by_sharing(other, one)]

    page = {"pair": pair, "sides": sides, "hide": hide, "split_halves": split_halves}
    return render_template("copies/side_by_side.html", assignment=info, **page)


def _find_pairs(info: AssignmentInfo) -> list[copies.Pair]:
    """Compare the class afresh only if other work counts now, or it was graded anew."""
    rows = select(CLASS_WORK, assignment=info.name)
    kept = current_app.extensions["copies"]
    if info.name not in kept or kept[info.name][0] != rows:
        # With names hidden, the alphabet's order must not show.
        shuffled = sorted(rows, key=lambda row: code_name(row["student"]))
        work = {key: _read_traits(key, work, info) for key, work, *_ in shuffled}
        kept[info.name] = rows, copies.find_copies(work, info.questions)
    # These may be one person, until a TA says that they are two.
    query = "SELECT student, other FROM class_notices WHERE kind = 'names'"
    unsure = set(map(frozenset, select(query)))
    return [pair for pair in kept[info.name][1] if frozenset(pair.students) not in unsure]


def _read_traits(student: str, work: str, info: AssignmentInfo) -> copies.Traits:
    traits = book.fetch_value("SELECT json FROM traits WHERE work = ?", work)
    if not traits:
        # Version 0.2.0 stored no traits, and 0.1.0 no files either.
        sheet = _require_sheet(student, info.name)
        attempt = sheet.submission.attempt
        data, _ = read_files(book, attempt)
        saved = read_notebook(attempt.file, data) if data else ()
        traits = copies.describe_work(sheet.result, saved, attempt.digest)
    return from_json(copies.Traits, traits)
