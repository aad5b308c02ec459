"""Change a question's rubric and its reused comments while marking."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, abort, g, jsonify, request
from pydantic import Field

from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.marks.scheme import Scheme
from autograder.classroom.review.saving import LONGEST_COMMENT, Request
from autograder.classroom.review.views.common import NOT_HERE, board, marker
from autograder.course.question import Question

views = Blueprint("schemes", __name__, url_prefix="/mark/<assignment>/<path:question>")


class Wording(Request):
    # None for a new item.
    id: int | None = Field(default=None, ge=0, lt=2**63)
    text: str = Field(default="", max_length=LONGEST_COMMENT)
    points: float = Field(default=0, strict=True)
    remove: bool = False


def written_question(assignment: str, name: str) -> Question:
    info = board().assignments.get(assignment) or abort(404, NOT_HERE)
    found = [each for each in info.questions if each.name == name and each.written]
    return found[0] if found else abort(404, NOT_HERE)


@views.post("/rubric")
def change_rubric(assignment: str, question: str) -> Response:
    asked = Wording.model_validate(request.get_json())
    with _changing(assignment, question) as scheme:
        if asked.id is None:
            scheme.add_item(asked.text, asked.points)
        elif asked.remove:
            scheme.remove_item(asked.id, marker())
        else:
            scheme.change_item(asked.id, asked.text, asked.points, marker())
    return jsonify(warning=g.publisher.problem)


@views.post("/comments")
def change_comment(assignment: str, question: str) -> Response:
    asked = Wording.model_validate(request.get_json())
    with _changing(assignment, question) as scheme:
        if asked.remove:
            scheme.forget_comment(asked.id or 0)
        else:
            scheme.reword_comment(asked.id or 0, asked.text, marker())
    return jsonify(warning=g.publisher.problem)


@contextmanager
def _changing(assignment: str, question: str) -> Iterator[Scheme]:
    asked = written_question(assignment, question)
    with open_marks(g.folder, write=True) as book:
        yield Scheme(book, assignment, asked)
    with board().current() as index:
        index.version += 1
