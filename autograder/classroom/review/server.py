"""Serve the review page on loopback."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from autograder.classroom.results.marks import read_marks
from autograder.classroom.results.store import open_store
from autograder.classroom.review.app import make_app
from autograder.classroom.review.publisher import Publisher
from autograder.errors import UserError

LOOPBACK = "127.0.0.1"


class QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A line for each request would bury the address."""


@contextmanager
def serving(
    folder: Path, port: int, *, hide_names: bool = False
) -> Iterator[tuple[BaseWSGIServer, str]]:
    """A server that is listening, and the address with its token."""
    with open_store(folder):
        read_marks(folder, "")  # a newer format is refused here, and not page by page
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(f"Port {port} can't be used: {cause}. Leave out --port.") from None
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    with listener, Publisher(folder) as publisher:
        app = make_app(folder, token, publisher, hide_names=hide_names)
        server = make_server(
            LOOPBACK, port, app, threaded=True, request_handler=QuietHandler, fd=listener.fileno()
        )
        with server, suppress(KeyboardInterrupt):
            yield server, f"http://{LOOPBACK}:{port}/?token={token}"
