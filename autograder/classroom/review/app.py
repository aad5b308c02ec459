"""The Flask application: its templates, its guard and how errors are told."""

from pathlib import Path

from flask import Flask, Response, g, jsonify, render_template, request
from jinja2 import StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.pages.environment import with_code
from autograder.classroom.results.writing import number
from autograder.classroom.review.guard import cookie_name, guard
from autograder.classroom.review.names import NameFilter
from autograder.classroom.review.publisher import Publisher
from autograder.classroom.review.views import views
from autograder.errors import UserError

LARGEST_REQUEST = 8 * 2**20
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def make_app(folder: Path, token: str, publisher: Publisher, *, hide_names: bool = False) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        number=number, with_code=with_code, markdown=_markdown, code_name=code_name
    )
    guard(app, token)
    app.register_blueprint(views)

    @app.before_request
    def prepare() -> None:
        g.folder, g.publisher = folder, publisher
        choice = request.cookies.get(cookie_name("names"))
        g.names = NameFilter(hidden=choice == "hidden" if choice else hide_names)

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Response | str, int]:
        return _told(error.description or error.name), error.code or 500

    @app.errorhandler(UserError)
    def mendable(error: UserError) -> tuple[Response | str, int]:
        return _told(str(error)), 400

    return app


def _told(message: str) -> Response | str:
    if request.method == "POST":
        return jsonify(error=message)
    return render_template("error.html", message=message)


def _markdown(text: str) -> Markup:
    """For the instructor's text only; a student's is never Markdown."""
    return Markup(MARKDOWN.render(text))
