"""The first page, with what is left to do, and the addresses that every page uses."""

from collections import defaultdict
from pathlib import Path

from flask import Blueprint, Response, abort, g, render_template, request, session, url_for

from autograder.classroom.gradebook.notices import HEADINGS, Notice, read_notices
from autograder.classroom.pages import report as class_report
from autograder.classroom.pages.environment import style_sheet
from autograder.classroom.pages.names import code_name
from autograder.classroom.review.layout import (
    IN_SECTION,
    NOT_HERE,
    done,
    get_book,
    read_back,
    read_paging,
    sandboxed,
)
from autograder.classroom.review.marking import TO_MARK, list_causes
from autograder.classroom.review.names import ABOUT_A_RESULT

views = Blueprint("overview", __name__)
MOST_LINES = 10


@views.get("/")
def home() -> str:
    book = get_book()
    query = f"""SELECT count(*), total(waiting) FROM scores
        WHERE assignment = :assignment AND question = :question AND {TO_MARK} AND {IN_SECTION}"""
    tasks: dict[str, list[tuple[str, int, int]]] = {}
    assignments = book.assignments()
    for name, info in assignments.items():
        tasks[name] = []
        for question in (question.name for question in info.questions if question.written):
            asked = {"assignment": name, "question": question, "section": g.section}
            count, left = book.run(query, asked).fetchone()
            tasks[name].append((question, count, int(left)))
    return render_template(
        "home.html",
        assignments=assignments.values(),
        tasks=tasks,
        left=sum(left for questions in tasks.values() for _, _, left in questions),
        causes=list_causes(),
        notices=_group_notices(),
        headings=HEADINGS,
        most=MOST_LINES,
    )


@views.get("/notices")
def notices() -> str:
    kind = request.args.get("kind", "")
    heading = HEADINGS.get(kind) or abort(404, NOT_HERE)
    found = _group_notices()[kind]
    page = read_paging(len(found))
    shown = found[page.start : page.stop]
    return render_template("notices.html", heading=heading, notices=shown, page=page)


def _group_notices() -> dict[str, list[Notice]]:
    """Give the notices of the chosen section by kind. Doubts have a list of their own."""
    found = read_notices(get_book())
    if g.section:
        rows = get_book().run("SELECT key FROM people WHERE section = ?", (g.section,))
        own = {"", *(key for (key,) in rows)}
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
def link_notice(notice: Notice) -> str:
    """Give the page on which a notice is dealt with; empty if there is none."""
    if notice.kind in ("points", "rubric"):
        return url_for("marking.rubric", assignment=notice.assignment, question=notice.other)
    if not notice.student:
        return ""
    if notice.kind in (*ABOUT_A_RESULT, "missing"):
        return url_for(
            "students.student", id=code_name(notice.student), assignment=notice.assignment
        )
    return url_for("students.attempts", id=code_name(notice.student))


@views.get("/pulse")
def pulse() -> str:
    """Give the layout alone, which has the warning that every page shows."""
    return render_template("layout.html")


@views.get("/report")
def report() -> Response:
    path: Path = get_book().folder / class_report.FILE_NAME
    if not path.is_file():
        abort(404, g.publisher.problem or "The report is being written. Try again in a moment.")
    return sandboxed(path.read_text(encoding="utf-8"))


@views.post("/view")
def choose_view() -> Response:
    """Choose a section, or whether names are hidden, for this browser."""
    session.update(
        {name: request.form[name] for name in ("section", "names") if name in request.form}
    )
    return done(read_back(url_for(".home")))


@views.get("/page.css")
def shared_style() -> Response:
    return Response(style_sheet(), mimetype="text/css")
