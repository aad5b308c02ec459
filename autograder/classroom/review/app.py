"""The Flask application: its templates, its guard and how errors are told."""

from pathlib import Path
from urllib.parse import unquote

from flask import Flask, Response, g, jsonify, render_template, request
from jinja2 import StrictUndefined
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from autograder.classroom.copies.screen import blueprint as copies
from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.pages.environment import FILTERS
from autograder.classroom.review.board.board import Board
from autograder.classroom.review.guard import cookie_name, guard
from autograder.classroom.review.names import NameFilter
from autograder.classroom.review.publisher import Publisher
from autograder.classroom.review.views import attempts, marking, overview, schemes, students
from autograder.classroom.review.views.common import MARKER_COOKIE
from autograder.errors import UserError

LARGEST_REQUEST = 2**20


def make_app(folder: Path, token: str, publisher: Publisher, *, hide_names: bool = False) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(FILTERS, code_name=code_name)
    guard(app, token)
    for module in (overview, marking, schemes, students, attempts):
        app.register_blueprint(module.views)
    app.register_blueprint(copies)
    board = Board(folder, publisher)

    @app.before_request
    def prepare() -> None:
        g.folder, g.publisher, g.board, g.always_hidden = folder, publisher, board, hide_names
        chosen = request.cookies.get(cookie_name("names")) == "hidden"
        g.names = board.hiding if hide_names or chosen else NameFilter(hidden=False)
        # Taken before the page is made, so that a change meanwhile is not missed.
        g.version = board.version
        g.marker = unquote(request.cookies.get(MARKER_COOKIE, ""))

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Response | str, int]:
        return _told(error.description or error.name), error.code or 500

    @app.errorhandler(UserError)
    def mendable(error: UserError) -> tuple[Response | str, int]:
        return _told(str(error)), 400

    @app.errorhandler(ValidationError)
    def malformed(error: ValidationError) -> tuple[Response | str, int]:
        first = error.errors()[0]
        return _told(f"{' '.join(map(str, first['loc']))}: {first['msg']}."), 400

    return app


def _told(message: str) -> Response | str:
    if request.method == "POST":
        return jsonify(error=message)
    return render_template("error.html", message=message)
