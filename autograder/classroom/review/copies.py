"""The review's pages of likely copies. Nothing is compared until one of them is opened."""

from flask import Blueprint, abort, current_app, g, render_template, request

from autograder.classroom import copies
from autograder.classroom.gradebook.records import AssignmentInfo, from_json
from autograder.classroom.gradebook.results import read_cells, read_files
from autograder.classroom.gradebook.sheets import Sheet, read_sheet
from autograder.classroom.pages.names import code_name
from autograder.classroom.review.layout import NOT_HERE, Page, find_assignment, get_book, select
from autograder.notebooks.cells import read_notebook

views = Blueprint("copies", __name__)
# The graded work that counts. A group's first member stands for the others.
CLASS_WORK = """SELECT min(student) AS student, work, fingerprint, faulty
    FROM submissions JOIN results USING (work) WHERE assignment = :assignment AND counts
    GROUP BY team, iif(team = '', student, '')"""


@views.get("/copies")
def pairs() -> str:
    assignments = list(get_book().assignments().values())
    info = assignments[0] if len(assignments) == 1 else None
    if "assignment" in request.args:
        info = find_assignment()
    page = Page(_find_pairs(info) if info else [])
    return render_template("copies/pairs.html", assignments=assignments, assignment=info, page=page)


@views.get("/pair")
def side_by_side() -> str:
    info, codes = find_assignment(), {request.args["left"], request.args["right"]}
    found = (pair for pair in _find_pairs(info) if set(map(code_name, pair.students)) == codes)
    pair = next(found, None) or abort(404, "This pair is not among the likely copies.")
    sides = {}
    for key in pair.students:
        sheet = _read_sheet(key, info)
        sides[key] = g.names.cells(sheet, read_cells(get_book(), sheet.submission.attempt))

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
    kept = current_app.extensions.setdefault("copies", {})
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
    traits = get_book().fetch_value("SELECT json FROM traits WHERE work = ?", work)
    if not traits:
        # Version 0.2.0 stored no traits, and 0.1.0 no files either.
        sheet = _read_sheet(student, info)
        attempt = sheet.submission.attempt
        data, _ = read_files(get_book(), attempt)
        saved = read_notebook(attempt.file, data) if data else ()
        traits = copies.describe_work(sheet.result, saved, attempt.digest)
    return from_json(copies.Traits, traits)


def _read_sheet(student: str, info: AssignmentInfo) -> Sheet:
    return read_sheet(get_book(), student, info.name) or abort(404, NOT_HERE)
