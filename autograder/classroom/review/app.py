"""Put the review's pages together as a Flask application, and serve it."""

import logging
import re
import socket
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import waitress
from flask import Flask, g, render_template, request, session
from flask.typing import ResponseReturnValue
from jinja2 import FileSystemLoader
from werkzeug.exceptions import HTTPException, InternalServerError

from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.grades import apply_policy, transaction
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.records import make_digest
from autograder.classroom.pages import render
from autograder.classroom.pages.names import NameFilter, code_name
from autograder.classroom.review import access, layout, marking, overview, students, week
from autograder.classroom.review.publisher import Publisher
from autograder.errors import UserError

LARGEST_REQUEST = 2**20
ADDRESS = re.compile(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(/[^?#]*)?")
THREADS = 8
# A browser keeps up to six open.
MOST_CONNECTIONS = 500


class Site(Flask):
    def url_for(self, /, endpoint: str, **values: Any) -> str:
        """Give a relative address, so that it works under any path of a proxy."""
        return "." + super().url_for(endpoint, **values).removeprefix(request.script_root)

    def dispatch_request(self) -> ResponseReturnValue:
        """Run a view with the gradebook open. A page sees all of it at one moment."""
        if request.endpoint == "static":
            return super().dispatch_request()
        with (
            open_gradebook(self.config["FOLDER"]) as book,
            book.reading() if request.method == "GET" else nullcontext(),
        ):
            g.book = book
            hidden = self.config["HIDE_NAMES"] or session.get("names") == "hidden"
            g.names = NameFilter(book, hidden)
            section = session.get("section", "")
            g.section = section if section and section in layout.list_sections() else ""
            g.polling = request.headers.get("HX-Trigger") == "poll"
            g.live_parts = []
            g.publisher, g.holds = self.extensions["publisher"], self.extensions["holds"]
            if g.polling and g.publisher.problem:
                g.publisher.follow()
            return super().dispatch_request()


def make_app(folder: Path, publisher: Publisher, url: str = "", hide_names: bool = False) -> Flask:
    """Make the review's application. `url` is its address behind a proxy, and ends with a slash."""
    app = Site(__name__)
    app.extensions.update(publisher=publisher, holds=marking.Holds(), job=None, copies={})
    with access.changing_team(folder) as team:
        app.secret_key = team.cookie_key
    app.config.update(
        FOLDER=folder,
        PUBLIC_URL=url,
        HIDE_NAMES=hide_names,
        STARTED=int(time.time()),
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
        # Cookies ignore ports, and two reviews may be open at once.
        SESSION_COOKIE_NAME=f"smac-{make_digest(team.cookie_key)[:8]}",
        # With no path, a browser keeps the cookie for the one under which it sees the review.
        APPLICATION_ROOT="",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=url.startswith("https:"),
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=180),
    )
    loader = FileSystemLoader([Path(__file__).with_name("templates"), render.TEMPLATES])
    app.jinja_options = {**render.OPTIONS, "loader": loader}
    app.jinja_env.filters.update(render.FILTERS, code_name=code_name, digest=make_digest)
    for helper in (layout.here, layout.live, layout.list_sections):
        app.add_template_global(helper)
    app.before_request(week.allow_uploads)
    app.before_request(access.admit)
    app.after_request(access.restrict)
    for pages in (overview, marking, students, week, access):
        app.register_blueprint(pages.views)
    app.register_error_handler(HTTPException, _refuse)
    app.register_error_handler(UserError, _refuse)
    return app


def _refuse(error: HTTPException | UserError) -> tuple[str, int]:
    if isinstance(error, InternalServerError):
        message, status = "The review failed to do that. Its terminal says why.", 500
    elif isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 500
    else:
        message, status = str(error), 409 if isinstance(error, Conflict) else 400
    choice = error if isinstance(error, layout.Refusal) else None
    return render_template("refusal.html", message=message, choice=choice), status


def serve(
    folder: Path, announce: Callable[[str], None], host: str, port: int, url: str, hide_names: bool
) -> None:
    """Serve until Ctrl+C. `announce` is given the owner's link, once that works."""
    if url and not ADDRESS.fullmatch(url):
        raise UserError("--url needs the whole address, such as https://example.edu/marking/.")
    url = url and url.rstrip("/") + "/"
    # In an empty folder, the first work can come in through the browser.
    is_new = folder.is_dir() and not any(folder.iterdir())
    with open_gradebook(folder, create=is_new) as book, transaction(book):
        apply_policy(book)
    with access.changing_team(folder) as team:
        # With no port given, the last review's is taken if it is free, so that links still work.
        listener = _listen(host, [port] if port else [team.port, 0])
        team.port = port or team.port or listener.getsockname()[1]
    with listener, closing(Publisher(folder)) as publisher:
        app = make_app(folder, publisher, url, hide_names)
        # It warns whenever a request has to wait, which would bury the link.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        with suppress(KeyboardInterrupt):
            address = url or f"http://127.0.0.1:{listener.getsockname()[1]}/"
            announce(f"{address}?token={team.links[0].token}")
            waitress.serve(
                app,
                sockets=[listener],
                threads=THREADS,
                connection_limit=MOST_CONNECTIONS,
                max_request_body_size=week.LARGEST_UPLOAD,
                asyncore_use_poll=True,
                # A proxy may pass its path on, or take it off.
                url_prefix=urlsplit(url).path.rstrip("/"),
            )
        if job := app.extensions["job"]:
            job.stop()


def _listen(host: str, ports: list[int]) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server((host, port))
        except OSError as error:
            cause = error.strerror
    raise UserError(f"Port {port} can't be used: {cause}. Choose another, or leave out --port.")
