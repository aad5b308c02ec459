"""The first page, with what is left to do, and the addresses that every page uses."""

from collections import defaultdict

from flask import Blueprint, Response, abort, g, render_template, request, session, url_for

from autograder.classroom.gradebook.notices import HEADINGS, Notice, read_notices
from autograder.classroom.pages.names import code_name
from autograder.classroom.pages.report import FILE_NAME
from autograder.classroom.review import layout
from autograder.classroom.review.layout import IN_SECTION, book, select
from autograder.classroom.review.marking import TO_MARK, list_causes

views = Blueprint("overview", __name__)
MOST_LINES = 10
# The kinds of notice that come from a notebook's result. Others may quote paths and classmates.
ABOUT_A_RESULT = (
    *("fault", "stale_mark", "outdated", "lost_notebook", "answer_not_found", "package"),
    *("untouched", "limit", "lenient", "few_draws"),
)


@views.get("/")
def home() -> str:
    assignments = book.assignments()
    query = f"""SELECT :assignment AS assignment, :question AS question, count(*) AS size,
        coalesce(sum(waiting), 0) AS waiting FROM scores WHERE {TO_MARK} AND {IN_SECTION}"""
    tasks = [
        select(query, assignment=name, question=question.name)[0]
        for name, info in assignments.items()
        for question in info.questions
        if question.written
    ]
    overrides = select(f"SELECT student FROM scores WHERE stale AND NOT written AND {IN_SECTION}")
    return render_template(
        "home.html",
        assignments=assignments.values(),
        tasks=tasks,
        stale=len(overrides),
        causes=list_causes(),
        notices=_group_notices(),
        headings=HEADINGS,
        most=MOST_LINES,
    )


@views.get("/notices")
def notices() -> str:
    kind = request.args.get("kind", "")
    heading = HEADINGS.get(kind) or abort(404, layout.NOT_HERE)
    page = layout.Page(_group_notices()[kind])
    return render_template("notices.html", heading=heading, page=page)


def _group_notices() -> dict[str, list[Notice]]:
    """Give the notices of the chosen section by kind. Doubts have a list of their own."""
    found = read_notices(book)
    if g.section:
        own = {"", *(key for (key,) in select("SELECT key FROM people WHERE section = :section"))}
        found = [notice for notice in found if notice.student in own]
    if g.names.hidden:
        # The alphabet's order would tell who is who.
        found.sort(key=lambda notice: code_name(notice.student))
    by_kind = defaultdict(list)
    for notice in found:
        if notice.kind != "doubt":
            by_kind[notice.kind].append(notice)
    return by_kind


@views.app_template_global()
def word_notice(notice: Notice) -> str:
    if not g.names.hidden or not notice.text or notice.kind in ("caution", "rubric", "points"):
        return notice.text
    if notice.kind in ABOUT_A_RESULT:
        return str(g.names.text(notice.student, notice.assignment, notice.text))
    return "Show names to read this; it quotes the student's files."


@views.app_template_global()
def link_notice(notice: Notice) -> str:
    """Give the page on which a notice is dealt with; empty if there is none."""
    if notice.kind in ("points", "rubric"):
        return url_for("marking.rubric", assignment=notice.assignment, question=notice.other)
    code = code_name(notice.student)
    if notice.kind in (*ABOUT_A_RESULT, "missing"):
        return url_for("students.student", id=code, assignment=notice.assignment)
    return url_for("students.attempts", id=code) if notice.student else ""


@views.get("/report")
def report() -> Response:
    if not (path := book.folder / FILE_NAME).is_file():
        abort(404, g.publisher.problem or "The report is being written. Try again in a moment.")
    return layout.sandboxed(path.read_text(encoding="utf-8"))


@views.post("/view")
def choose_view() -> Response:
    """Choose a section, or whether names are hidden, for this browser."""
    for name in request.form.keys() & {"section", "names"}:
        session[name] = request.form[name]
    return layout.done(layout.read_back(url_for(".home")))


@views.get("/page.css")
def shared_style() -> Response:
    return Response(render_template("page.css"), mimetype="text/css")
