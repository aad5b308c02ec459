"""The first page, and what every page uses."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from flask import Blueprint, Response, abort, g, jsonify, render_template, request
from pydantic import Field

from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.pages.environment import style_sheet
from autograder.classroom.pages.report.page import FILE_NAME as REPORT
from autograder.classroom.results.attention import HEADINGS, Concern
from autograder.classroom.results.store import open_store
from autograder.classroom.review.board.index import ClassIndex
from autograder.classroom.review.board.rows import QuestionTopic
from autograder.classroom.review.guard import cookie_name, sandboxed
from autograder.classroom.review.saving import Request
from autograder.classroom.review.views.common import MARKER_COOKIE, NOT_HERE, board, paging
from autograder.classroom.review.views.marking import doubt_title

views = Blueprint("overview", __name__)
MOST_LINES = 10
ABOUT_ATTEMPTS = ("stray", "files", "names")
NO_STUDENT = {"policy": "The policy", "caution": "The autograder"}
YEAR_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class Line:
    label: str
    # Empty where there is no student to open.
    student: str
    assignment: str
    # Whether it is settled among the student's scores, and not their attempts.
    about_scores: bool
    text: str


class Naming(Request):
    name: str = Field(pattern=r"\S", max_length=60)


@views.get("/")
def home() -> str:
    with board().current() as index:
        assignments = [a for a in board().assignments.values() if index.lists[a.name, False]]
        queues = {
            (each.name, question.name): index.queue(QuestionTopic(each.name, question.name))
            for each in assignments
            for question in each.questions
            if question.written
        }
        doubts = index.doubts()
        return render_template(
            "home.html",
            assignments=assignments,
            notebooks={each.name: len(index.lists[each.name, False]) for each in assignments},
            queues=queues,
            doubts=[(doubt_title(queue), queue) for queue in doubts[:MOST_LINES]],
            more_doubts=doubts[MOST_LINES:],
            concerns=[
                (kind, heading, len(found), _lines(index, islice(found, MOST_LINES)))
                for kind, heading in HEADINGS.items()
                # Doubts have a list of their own.
                if kind != "doubt" and (found := index.concerns[kind])
            ],
        )


@views.get("/doubts")
def doubts() -> str:
    with board().current() as index:
        page = paging(len(found := index.doubts()))
        listed = [(doubt_title(queue), queue) for queue in found[page.start : page.stop]]
        return render_template("doubts.html", doubts=listed, page=page)


@views.get("/attention/<kind>")
def attention(kind: str) -> str:
    heading = HEADINGS.get(kind) or abort(404, NOT_HERE)
    with board().current() as index:
        page = paging(len(found := index.concerns[kind]))
        lines = _lines(index, islice(found, page.start, page.stop))
    return render_template("attention.html", heading=heading, lines=lines, page=page)


def _lines(index: ClassIndex, concerns: Iterable[Concern]) -> list[Line]:
    concerns = list(concerns)
    with open_store(g.folder) as store:
        keys = {(each.student, each.assignment) for each in concerns if g.names.hidden}
        sheets = board().sheets(store, keys)
    lines = []
    for each in concerns:
        key, code = (each.student, each.assignment), code_name(each.student)
        student = board().students.get(code)
        nobody = NO_STUDENT.get(each.kind, "The download")
        label, link = (g.names.label(student), code) if student else (nobody, "")
        about_scores = key in index.rows and each.kind not in ABOUT_ATTEMPTS
        text = g.names.concern(each, None if each.kind in ABOUT_ATTEMPTS else sheets.get(key))
        lines.append(Line(label, link, each.assignment, about_scores, text))
    return lines


@views.get("/pulse")
def pulse() -> Response:
    with board().current() as index:
        return jsonify(version=index.version, warning=g.publisher.problem)


@views.get("/report")
def report() -> Response:
    path: Path = g.folder / REPORT
    if not path.is_file():
        abort(404, g.publisher.problem or "The report is being written. Try again in a moment.")
    return sandboxed(path.read_text(encoding="utf-8"))


@views.post("/names/<any(hidden, shown):choice>")
def choose_names(choice: str) -> Response:
    response = jsonify({})
    response.set_cookie(cookie_name("names"), choice, httponly=True, samesite="Strict")
    return response


@views.post("/marker")
def give_name() -> Response:
    name = " ".join(Naming.model_validate(request.get_json()).name.split())
    response = jsonify(name=name)
    response.set_cookie(MARKER_COOKIE, quote(name), YEAR_SECONDS, httponly=True, samesite="Strict")
    return response


@views.get("/page.css")
def shared_style() -> Response:
    return Response(style_sheet(), mimetype="text/css")
